"""A paper's method at work on one table. Nothing here, nor in any paper's ours.py, reads a printed number."""

import inspect
import os
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone

import mixwright as mw
from mixwright import cache
from mixwright.stages import STAGES
from mixwright.stages.base import Inputs
from mixwright.stages.compare.cross_validation import FitJob, FitResult, run_jobs, tuner_for
from mixwright.stages.compare.plan import make_plan
from mixwright.studyfile.loading import merged

from .records import MARK, records_of

T = TypeVar("T")
STUDIES = Path(__file__).parents[1] / "studies"


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads((STUDIES / f"{name}.toml").read_text(encoding="utf-8"))


def budget(part: str, profile: str | None = None) -> dict[str, Any]:
    """What a Quarto profile, by default the active one, sets for a paper's study or for the "pages"."""
    budgets = _toml("budgets")
    names = [profile] if profile else os.environ.get("QUARTO_PROFILE", "").split(",")
    active: dict[str, Any] = next((budgets[name] for name in names if name in budgets), {})
    return merged(budgets["default"].get(part, {}), active.get(part, {}))


class Run:
    """Everything is computed when it is first asked for, and kept in mixwright's cache."""

    def __init__(self, source: Path | pd.DataFrame, keys: dict[str, Any]) -> None:
        self._source, self._keys = source, keys
        self.study = mw.Study(source, **keys)
        self.dataset = self.study.dataset
        self.spec, self.frame = self.dataset.spec, self.dataset.frame

    @classmethod
    def of(cls, paper: str, profile: str | None = None) -> Self:
        """On the real records if they are there, and on the stand-ins if not."""
        if (records := records_of(paper)) is None:
            return cls(STUDIES / f"{paper}.toml", budget(paper, profile))
        keys = {key: own for key, own in _toml(paper).items() if key != "data"}
        return cls(records, merged(keys, budget(paper, profile)) | {"synthetic": MARK in records})

    def variant(self, **keys: Any) -> Self:
        return type(self)(self._source, merged(self._keys, keys))

    def on_example(self, example: str) -> Self:
        """The same method, with the model in use alone and one split or set of folds, on a bundled table."""
        keys = self.spec.model_dump(include={"seed", "compare", "design"}, exclude_unset=True)
        options = {self.model: self.settings.options.get(self.model, {})}
        keys["compare"] |= {"models": [self.model], "options": options, "repeats": 1, "compare_tuning": []}
        keys.get("design", {}).pop("baseline", None)
        return type(self)(Path(str(files("mixwright") / "examples" / f"{example}.toml")), keys)

    @cached_property
    def plan(self) -> Any:
        """The rows, splits and models of the compare stage."""
        return make_plan(self.dataset, {})

    @property
    def settings(self) -> Any:
        return self.plan.settings

    @property
    def model(self) -> str:
        """The name of the one in use."""
        return str(self.settings.use)

    @property
    def searches(self) -> bool:
        """Whether the method goes on to recipes."""
        return self.stage_settings("design").population is not None

    def stage_settings(self, stage: str) -> Any:
        return getattr(self.spec, stage)

    @cached_property
    def results(self) -> mw.Results:
        """A method that searches does so with the network that was scored, and explains that one too."""
        if not self.searches:
            return self.study.run(only="describe,compare,explain")
        contents = self.study.run(only="describe,compare").contents
        later = {
            "compare": self._frozen,
            "explain": self._on_frozen("explain", self.spec.seed),
            "design": self.search,
        }
        return mw.Results(replace(contents, stages=contents.stages | later))

    @cached_property
    def search(self) -> Any:
        """The design stage's result."""
        return self.searched_with(self.spec.seed)

    def searched_with(self, seed: int) -> Any:
        """The same network, searched with any seed."""
        return self._on_frozen("design", seed)

    @cached_property
    def network(self) -> Any:
        """The surrogate of the model in use, as it was fitted to the first split's training rows."""
        return self.on_first_split([self.model])[0].fit.surrogate  # type: ignore[union-attr]

    @cached_property
    def _frozen(self) -> Any:
        """The comparison with that network, where mixwright's own way is to refit it to all rows."""
        comparison, use = self.study.compare(), self.model
        models = {
            name: own
            | {use: replace(own[use], surrogate=self.network.output(self.plan.responses.index(name)))}
            for name, own in comparison.models.items()
        }
        return replace(comparison, models=models)

    def _on_frozen(self, stage: str, seed: int) -> Any:
        def compute() -> Any:
            self.study.workers.say(f"{STAGES[stage].doing}…")
            dataset = self.variant(seed=seed).dataset
            return STAGES[stage].compute(Inputs(dataset, {"compare": self._frozen}, self.study.workers))

        return self.remembered(compute, stage, seed)

    def remembered(self, compute: Callable[[], T], *arguments: object) -> T:
        """By the study, the data, `arguments`, and the code of this module and of `compute`'s."""
        code = [Path(path).read_bytes() for path in (__file__, inspect.getfile(compute))]
        study = self.spec.model_dump_json(exclude={"data", "synthetic"}), self.frame.to_csv()
        return cache.remembered(cache.key_of(compute.__qualname__, code, study, arguments), compute)

    def on_first_split(self, names: Sequence[str], options: Sequence[dict] = ({},)) -> list[FitResult]:
        """Each joint model with each set of options. Unlike the stage, it predicts the training rows too."""
        plan = self.plan
        jobs = [
            FitJob(
                _with(plan.models[name], own), plan.data, plan.splits[0], self._tuner(name), keeps_fit=True
            )
            for name in names
            for own in options
        ]
        return self._done(jobs, "Networks of the first split")

    def held_out(self, name: str) -> np.ndarray:
        """(splits, rows, responses): a model's predictions for each split's test rows, and otherwise NaN.

        The stage would make six times the fits, for a blend of models and for intervals that no paper has.
        """
        plan, model, tuner = self.plan, self.plan.models[name], self._tuner(name)
        columns = np.arange(len(plan.responses)).reshape((1, -1) if model.joint else (-1, 1))
        parts = [replace(plan.data, Y=plan.data.Y[:, own]) for own in columns]
        models = [model] * len(parts)
        if tuner and not self.settings.nested:
            jobs = [FitJob(model, data, plan.whole, tuner, keeps_fit=True) for data in parts]
            models, tuner = (
                [_with(model, each.options) for each in self._done(jobs, "Fitting to all rows")],
                None,
            )
        jobs = [
            FitJob(*part, split, tuner) for split in plan.splits for part in zip(models, parts, strict=True)
        ]
        outcomes = iter(self._done(jobs, "Cross-validating"))
        predicted = np.array([np.hstack([next(outcomes).predicted for _ in parts]) for _ in plan.splits])
        return np.where(np.array([split.test for split in plan.splits])[..., None], predicted, np.nan)

    def _tuner(self, name: str) -> Any:
        return tuner_for(self.plan, name, str(self.settings.tuning))

    def _done(self, jobs: list[FitJob], label: str) -> list[FitResult]:
        outcomes = run_jobs(jobs, self.study.workers, label)
        if error := next((outcome.error for outcome in outcomes if outcome.error), None):
            raise mw.MixwrightError(f"{label} failed: {error}")
        return outcomes

    def scores(self, predicted: np.ndarray) -> pd.DataFrame:
        """By response, from (rows, responses) or (splits, rows, responses). NaN is passed over."""
        measured, rows = np.broadcast_to(self.plan.data.Y, predicted.shape), {}
        for k, name in enumerate(self.plan.responses):
            known = ~np.isnan(measured[..., k] + predicted[..., k])
            rows[name] = mw.metrics(measured[..., k][known], predicted[..., k][known]).iloc[0]
        return pd.DataFrame(rows).T.rename_axis("response")

    def chosen(self, roles: dict[str, str]) -> pd.DataFrame:
        """Our recipe for each of the paper's names. One recipe may hold several roles."""
        designs = self.search.designs
        rows = [designs[designs["role"].str.contains(role, regex=False)].iloc[0] for role in roles.values()]
        return pd.DataFrame(rows, index=list(roles)).assign(role=list(roles))


def _with(model: Any, options: dict[str, Any]) -> Any:
    return clone(model).set_params(**options)
