"""A study, stage by stage or all at once."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from . import cache
from .errors import MixwrightError, unknown
from .explanation.checks import check_explain
from .results import STAGES, Results
from .storage.folder import data_hash
from .storage.swap import check_destination
from .study.dataset import Dataset
from .study.design_checks import check_design
from .study.loading import from_file, from_frame
from .workers import Workers

if TYPE_CHECKING:
    from .design.stage import Designs
    from .evaluation.comparison import Comparison
    from .explanation.stored import Explanations
    from .stats.description import Description

T = TypeVar("T")
FORMATS = ("html", "docx", "pdf")


class Study:
    """A table, and what its columns are. Each stage is computed once, when it is first asked for.

    `source` is a study file, or a data frame with the keys of a study file as keywords:
    `Study(frame, factors=["Cement", "Water"], responses={"Strength": {"goal": "max"}})`.
    `estimators` adds scikit-learn estimators of your own to the comparison, by name. `jobs` is the number
    of cores (all by default), and `cluster` the address of a Dask scheduler.
    """

    def __init__(
        self,
        source: str | PathLike[str] | pd.DataFrame,
        *,
        estimators: Mapping[str, Any] | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        progress: bool = True,
        **keys: Any,
    ) -> None:
        self.workers = Workers(jobs, cluster, progress)
        self.estimators = dict(estimators or {})
        if isinstance(source, pd.DataFrame):
            self.dataset = from_frame(source, **keys)
        else:
            self.dataset = from_file(source, **keys)
        check_design(self.dataset)
        check_explain(self.dataset)
        self._done: dict[str, Any] = {}

    def __repr__(self) -> str:
        spec = self.dataset.spec
        sizes = (
            f"{len(self.dataset.frame)} rows, {len(spec.factors)} factors, {len(spec.responses)} responses"
        )
        return f"<Study of {sizes}>"

    def describe(self) -> "Description":
        """Summary statistics, correlations, PCA, replicate scatter and the response surfaces."""

        def compute() -> "Description":
            from .stats.description import describe_study

            return describe_study(self.dataset)

        return self._stage("describe", "Describing the data", compute)

    def compare(self) -> "Comparison":
        """Cross-validated scores of every model, the checks, and the fitted models with their intervals."""
        from .evaluation.stage import compare_study

        return self._stage(
            "compare", "Comparing models", lambda: compare_study(self.dataset, self.workers, self.estimators)
        )

    def explain(self) -> "Explanations":
        """SHAP values and interactions, importances and partial dependence."""
        from .explanation.stage import explain_study

        comparison = self._unless_skipped("explain")
        arguments = (self.dataset, comparison.predictor, comparison.surrogates, self.workers)
        return self._stage("explain", "Explaining the models", lambda: explain_study(*arguments))

    def design(self) -> "Designs":
        """The Pareto-optimal recipes and their statistics."""
        from .design.stage import design_study

        arguments = (self.dataset, self._unless_skipped("design").predictor, self.workers)
        return self._stage("design", "Searching for recipes", lambda: design_study(*arguments))

    def run(
        self,
        out: str | PathLike[str] | None = None,
        *,
        only: str | Iterable[str] | None = None,
        formats: str | Iterable[str] = "html",
    ) -> Results:
        """Every stage, or `only` some. With `out`, it writes the results folder and the report there.

        If no recipe meets the study's limits, the other stages are written before that error is raised.
        """
        stages, wanted = _listed(only or STAGES, STAGES, "stage"), _formats(formats)
        if out is not None:
            check_destination(Path(out), self.dataset.sources)
        results, refusal = self._results(stages)
        if out is not None:
            from .publishing import publish

            publish(results, Path(out), wanted, self.workers)
        cache.trim()
        if refusal:
            kept = f' The other stages\' results are in "{out}".' if out is not None else ""
            raise MixwrightError(refusal + kept)
        return results

    def _results(self, stages: list[str]) -> tuple[Results, str]:
        """With the reason why the search for recipes failed, if it did."""
        needs_models, refusal = stages != ["describe"], ""
        done: dict[str, Any] = {}
        skipped: dict[str, str] = {}
        for stage in STAGES:
            if stage in stages or (stage == "compare" and needs_models):
                if reason := self._why_skipped(stage):
                    skipped[stage] = reason
                    continue
                try:
                    done[stage] = getattr(self, stage)()
                except MixwrightError as error:
                    if stage != "design":
                        raise
                    skipped[stage] = refusal = str(error)
        return Results.of(self.dataset, done, skipped, self._data_hash), refusal

    def _why_skipped(self, stage: str) -> str | None:
        if stage == "explain" and not self.compare().models:
            return "Nothing is explained, because no response could be modelled."
        if stage == "design":
            from .design.stage import why_skipped

            return why_skipped(self.dataset, self.compare().predictor)
        return None

    def _unless_skipped(self, stage: str) -> "Comparison":
        if reason := self._why_skipped(stage):
            raise MixwrightError(reason)
        return self.compare()

    def _stage(self, stage: str, doing: str, compute: Callable[[], T]) -> T:
        def announced() -> T:
            self.workers.say(f"{doing}…")
            return compute()

        if stage not in self._done:
            # We cannot see the code of the user's estimators, so what rests on them could be stale.
            cached = stage == "describe" or not self.estimators
            key = cache.key_of(stage, self._data_hash, _inputs(self.dataset, stage))
            self._done[stage] = cache.remembered(key, announced) if cached else announced()
        return self._done[stage]

    @cached_property
    def _data_hash(self) -> str:
        return data_hash(self.dataset)


def run(
    study: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    only: str | Iterable[str] | None = None,
    formats: str | Iterable[str] = "html",
    **options: Any,
) -> Results:
    """Run a study file. `options` are those of Study, such as `effort="quick"` or `jobs=1`."""
    return Study(study, **options).run(out, only=only, formats=formats)


def _inputs(dataset: Dataset, stage: str) -> str:
    """The settings that a stage's numbers depend on: not captions, and not those of later stages."""
    wording: Any = {"__all__": {"label", "unit"}}
    ignored: dict[str, Any] = dict.fromkeys(("title", "credit", "synthetic", "data"), True)
    ignored |= dict.fromkeys(("factors", "responses", "descriptors", "formulas"), wording)
    if stage != "design":
        ignored |= dict.fromkeys(("design", "constraints", "formulas"), True)
        aims = {"__all__": {"label", "unit", "goal", "min", "max", "step", "fixed"}}
        ignored |= {"factors": aims, "responses": aims}
    if stage != "explain":
        ignored["explain"] = True
    return dataset.spec.model_dump_json(exclude=ignored)


def _listed(given: str | Iterable[str], known: Iterable[str], what: str) -> list[str]:
    names = [name.strip().lower() for name in (given.split(",") if isinstance(given, str) else given)]
    for name in set(names) - set(known):
        raise unknown(what, name, known)
    return [name for name in known if name in names]


def _formats(given: str | Iterable[str]) -> list[str]:
    return [name for name in _listed(given, (*FORMATS, "none"), "format") if name != "none"]
