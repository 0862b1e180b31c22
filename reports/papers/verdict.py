"""All of one paper's comparisons, and what they come to."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from mixwright.tables import Table

from .inverse_design import tables as inverse_design
from .multiscale import tables as multiscale
from .paper import Cause, Departure, Paper
from .printed import Transcript
from .rubber_aging import tables as rubber_aging
from .run import Run, budget
from .side_by_side import SideBySide
from .values import Status

PAPERS = {
    "sbs-inverse-design": inverse_design.CONTENTS,
    "sbs-multiscale": multiscale.CONTENTS,
    "rubber-aging": rubber_aging.CONTENTS,
}
AUDIT = {"agrees": Status.FOLLOWS, "disagrees": Status.CONFLICTS, "cannot tell": Status.UNSURE}
BUDGET_WORDS = {
    "compare.trials": "Optuna's trials",
    "compare.repeats": "Repeated splits",
    "compare.options.ann.max_epochs": "Most epochs of the ANN",
    "explain.rows": "Rows that SHAP explains",
    "explain.other_rows": "Rows that SHAP explains for the other models",
    "explain.background": "Background rows of SHAP",
}
# The tables of printed settings have these, and a departure counts once.
PRINTED_BUDGETS = r"compare\.(ga\.|folds|options\.(dnn|rf|svr|xgboost|ann\.width|.*iterations))|design\."


class Verdict:
    """Each part is computed when it is first asked for."""

    def __init__(self, name: str) -> None:
        self.name, self.contents = name, PAPERS[name]
        self.paper = Paper(Transcript(name), Run.of(name))

    @cached_property
    def arithmetic(self) -> SideBySide:
        return self.contents.arithmetic(self.paper.printed)

    @cached_property
    def results(self) -> dict[str, SideBySide]:
        """Real records are run with several seeds, so that chance is not taken for a difference."""
        run = self.paper.run
        further = range(1, 1 if run.spec.synthetic else budget("pages")["seeds"])
        others = [replace(self.paper, run=run.variant(seed=run.spec.seed + k)) for k in further]
        tables = (build(self.paper).with_seeds([*map(build, others)]) for build in self.contents.results)
        return {table.name: table for table in tables}

    @cached_property
    def settings(self) -> dict[str, SideBySide]:
        return {table.name: table for table in (build(self.paper) for build in self.contents.settings)}

    @cached_property
    def manuscript(self) -> dict[str, Table]:
        """The paper's tables with our results, by their numbers."""
        tables = self.contents.manuscript(self.paper)
        return {
            str(table.number): replace(table, synthetic=self.paper.run.spec.synthetic) for table in tables
        }

    @cached_property
    def audit(self) -> pd.DataFrame:
        findings = self.paper.printed.audit()
        # The check "table" says only that no other applies to a file.
        return findings[~findings["check"].isin(["table", *self.contents.unaudited])]

    @cached_property
    def checks(self) -> list[tuple[str, Status]]:
        """The name and the status of every check that needs no records: ours, and the audit's."""
        own = [(f"{group}: {label}", value.status) for group, label, value in self.arithmetic.labelled()]
        audit = self.audit
        names = audit["check"] + ": " + audit["place"]
        return own + list(zip(names, audit["verdict"].map(AUDIT), strict=True))

    @cached_property
    def causes(self) -> list[tuple[Cause, int]]:
        """Each with its count of failed checks. A check that no cause covers stands for itself."""
        known = self.contents.causes(self.paper.printed)
        counts = Counter(
            next((cause for cause in known if re.search(cause.covers, name)), Cause(name, "", ""))
            for name, status in self.checks
            if status == Status.CONFLICTS
        )
        return counts.most_common()

    @cached_property
    def tally(self) -> Counter[Status]:
        """Of the checks that need no records."""
        return Counter(status for _, status in self.checks)

    @cached_property
    def tally_of_results(self) -> Counter[Status]:
        return Counter(value.status for table in self.results.values() for value in table.values())

    @cached_property
    def departures(self) -> list[Departure]:
        """Every way in which this run is not the paper's."""
        run = self.paper.run
        records = [Departure("Records", "Measured", "Synthetic stand-ins")] if run.spec.synthetic else []
        changed = [
            Departure(f"{group} {label}".strip(), value.printed, value.shown)
            for table in self.settings.values()
            for group, label, value in table.labelled()
            if value.status == Status.CHANGED
        ]
        return [*records, *changed, *self._reduced(), *self.contents.departures(run)]

    def _reduced(self) -> Iterator[Departure]:
        """Where the paper prints no budget, the profile "full" stands for it."""
        stages = {"compare", "explain", "design"}
        runs = self.paper.run, Run.of(self.name, "full")
        ours, full = (dict(_flat(run.spec.model_dump(include=stages))) for run in runs)
        for key, own in ours.items():
            if own != full.get(key) and not re.match(PRINTED_BUDGETS, key):
                stand_in = f"Not printed; the full budget has {full.get(key) or 'the default'}"
                yield Departure(BUDGET_WORDS.get(key, key), stand_in, f"Reduced to {own}")


def _flat(keys: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, own in keys.items():
        yield from _flat(own, f"{prefix}{key}.") if isinstance(own, Mapping) else [(f"{prefix}{key}", own)]
