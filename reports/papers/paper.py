"""One paper's study, on the real records if they are there and on stand-ins if not."""

import os
import tomllib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

import mixwright as mw
from mixwright.stages.compare.cross_validation import FitJob, FitResult, run_jobs
from mixwright.stages.compare.plan import ComparePlan, make_plan
from mixwright.studyfile.loading import merged

from .printed import DATA, printed
from .stand_ins import MARK
from .values import Claim, Value, from_records

STUDIES = Path(__file__).parents[1] / "studies"
RECORDS = DATA / "records"


class Paper:
    """Everything is computed when it is first asked for, and kept in mixwright's cache."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.study = self.variant()
        self.dataset = self.study.dataset
        self.spec, self.frame = self.dataset.spec, self.dataset.frame

    def variant(self, **overrides: Any) -> mw.Study:
        """The paper's study, with some of its keys changed."""
        keys = merged(budget(self.name), overrides) | self._records
        return mw.Study(STUDIES / f"{self.name}.toml", **keys)

    @cached_property
    def _records(self) -> dict[str, Any]:
        found = [path for kind in ("csv", "xlsx") if (path := RECORDS / f"{self.name}.{kind}").exists()]
        if len(found) > 1:
            raise mw.MixwrightError(
                f"data/records has {found[0].name} and {found[1].name}. Keep one of them."
            )
        return {"data": str(found[0]), "synthetic": MARK in mw.read(found[0])} if found else {}

    @cached_property
    def results(self) -> mw.Results:
        has_goals = any(response.goal for response in self.spec.responses.values())
        return self.study.run(only=None if has_goals else "describe,compare,explain")

    @cached_property
    def plan(self) -> ComparePlan:
        """The rows, splits and models of the compare stage."""
        return make_plan(self.dataset, {})

    def refitted(self, jobs: Sequence[tuple[Any, Any]], label: str) -> list[FitResult]:
        """Each model with its tuner, on the first split. Unlike the stage, it predicts every row."""
        plan = self.plan
        tasks = [FitJob(model, plan.data, plan.splits[0], tuner, keeps_fit=True) for model, tuner in jobs]
        outcomes = run_jobs(tasks, self.study.workers, label)
        if error := next((outcome.error for outcome in outcomes if outcome.error), None):
            raise mw.MixwrightError(f"{label} failed: {error}")
        return outcomes

    def chosen(self, roles: dict[str, str]) -> pd.DataFrame:
        """Our recipe for each of the paper's names. One recipe may hold several roles."""
        designs = self.results.designs
        rows = [designs[designs["role"].str.contains(role, regex=False)].iloc[0] for role in roles.values()]
        return pd.DataFrame(rows, index=list(roles)).assign(role=list(roles))

    def printed(self, name: str, labels: int = 1, skip: int = 1) -> pd.DataFrame:
        return printed(self.name, name, labels, skip)

    def audit(self) -> pd.DataFrame:
        return mw.audit(*sorted((DATA / "printed" / self.name).glob("*.csv")))

    def stated(self, quantity: str) -> Claim:
        """A number from the paper's prose."""
        row = self.printed("statements").loc[quantity]
        return Claim(row["Value"], row["Qualifier"])

    def statements(self, compare: Callable[..., Value], ours: dict[str, Any]) -> dict[str, Value]:
        """`compare` of each statement and ours, labelled with its section of the paper."""
        sections = self.printed("statements")["Section"]
        return {f"{key}, §{sections[key]}": compare(self.stated(key), own) for key, own in ours.items()}

    def ours(self, printed: str | Claim, value: float | str) -> Value:
        return from_records(printed, value, self.spec.synthetic)

    def calibrated(self, printed: str | Claim, value: float | str) -> Value:
        return from_records(printed, value, self.spec.synthetic, calibrated=True)


def budget(paper: str) -> dict[str, Any]:
    """What the active Quarto profile changes in a paper's study."""
    budgets = tomllib.loads((STUDIES / "budgets.toml").read_text(encoding="utf-8"))
    active = [name for name in os.environ.get("QUARTO_PROFILE", "").split(",") if name in budgets]
    return budgets[active[0]].get(paper, {}) if active else {}
