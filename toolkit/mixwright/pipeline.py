"""A study, stage by stage or all at once."""

import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import cache
from .errors import MixwrightError, unknown
from .frames import StageResult
from .helpers import thread_pools
from .results import Results, Rows
from .stages import SETTINGS, STAGES
from .stages.base import Inputs, Stage
from .storage.folder import data_hash, write_contents, write_frame
from .storage.swap import check_destination, check_replaceable, replacing
from .study.dataset import Dataset
from .study.spec import ROLES
from .studyfile.loading import from_file, from_frame, merged
from .workers import Workers

if TYPE_CHECKING:
    from .planning.suggestions import Suggestion
    from .report.document import Document
    from .shap.values import Explanations
    from .stages.compare import Comparison
    from .stages.describe import Description
    from .stages.design import Designs

FORMATS = ("html", "docx", "pdf")


class Study:
    """A table, and what its columns are. Each stage is computed once, when it is first asked for.

    `source` is a study file, or a data frame with the keys of a study file as keywords:
    `Study(frame, factors=["Cement", "Water"], responses={"Strength": {"goal": "max"}})`.
    `estimators` adds scikit-learn estimators of your own to the comparison, by name. `jobs` is the number
    of cores (all by default), and `cluster` the address of a Dask scheduler.

    >>> runs = pd.DataFrame({"Water": [150, 170, 190], "Strength": [50, 45, 37]})
    >>> mw.Study(runs, factors="Water", responses="Strength").describe().summary["mean"].tolist()
    [170.0, 44.0]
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
        for stage in STAGES.values():
            stage.check(self.dataset)
        self._done: dict[str, Any] = {}

    def __repr__(self) -> str:
        spec = self.dataset.spec
        sizes = (
            f"{len(self.dataset.frame)} rows, {len(spec.factors)} factors, {len(spec.responses)} responses"
        )
        return f"<Study of {sizes}>"

    def describe(self) -> "Description":
        """Summary statistics, correlations, PCA, replicate scatter and the response surfaces."""
        return self.stage("describe")

    def compare(self) -> "Comparison":
        """Cross-validated scores of every model, the checks, and the fitted models with their intervals."""
        return self.stage("compare")

    def explain(self) -> "Explanations":
        """SHAP values and interactions, importances and partial dependence."""
        return self.stage("explain")

    def design(self) -> "Designs":
        """The Pareto-optimal recipes and their statistics."""
        return self.stage("design")

    def suggest(
        self, n: int = 8, *, candidates: Rows | None = None, out: str | PathLike[str] | None = None
    ) -> pd.DataFrame:
        """The next `n` runs to make, with their predictions. See `mixwright.suggest`."""
        return self._suggestion(n, candidates).delivered(out, self.workers)

    def _suggestion(self, n: int, candidates: Rows | None) -> "Suggestion":
        from .planning.suggestions import Suggestion

        return Suggestion(self.dataset, n, candidates)

    def stage(self, name: str) -> Any:
        """One stage's result."""
        if name not in self._done:
            self._done[name] = self._computed(STAGES[name])
        return self._done[name]

    def run(
        self,
        out: str | PathLike[str] | None = None,
        *,
        only: str | Iterable[str] | None = None,
        formats: str | Iterable[str] = "html",
    ) -> Results:
        """Every stage, or `only` some. With `out`, it writes the results folder and the report there.

        If a stage that builds on others fails, as where no recipe meets the limits, the rest are written
        before its error is raised.
        """
        stages, wanted = _listed(only or STAGES, STAGES, "stage"), _formats(formats)
        if out is not None:
            check_destination(Path(out), self.dataset.sources)
            check_replaceable(Path(out))
        results, refusal = self._results(stages, drawn=out is not None)
        if out is not None:
            publish(results, Path(out), wanted, self.workers)
        cache.trim()
        if refusal:
            kept = f' The other stages\' results are in "{out}".' if out is not None else ""
            raise MixwrightError(refusal + kept)
        return results

    def _results(self, names: list[str], drawn: bool) -> tuple[Results, str]:
        """With the error of a stage that failed, if one did.

        `drawn` says that their figures will be wanted.
        """
        names = [name for name in names if STAGES[name].applies(self.dataset)] or names
        wanted = {*names, *(needed for name in names for needed in STAGES[name].needs)}
        done, skipped, refusal, begun = dict[str, Any](), {}, "", set[str]()
        for stage in (stage for stage in STAGES.values() if stage.name in wanted):
            if drawn and stage.needs and not self.estimators:
                # Much of a later stage is for this process alone, so a helper has time for earlier figures.
                for name in done.keys() - begun:
                    self.workers.ahead(partial(_draw, name, self.dataset, done[name]))
                begun = set(done)
            if reason := stage.why_skipped(self._inputs(stage)):
                skipped[stage.name] = reason
                continue
            try:
                done[stage.name] = self.stage(stage.name)
            except MixwrightError as error:
                if not stage.needs:
                    raise
                skipped[stage.name] = refusal = str(error)
        return Results.of(self.dataset, done, skipped, self._data_hash), refusal

    def _inputs(self, stage: Stage) -> Inputs:
        return Inputs(
            self.dataset, {name: self.stage(name) for name in stage.needs}, self.workers, self.estimators
        )

    def _computed(self, stage: Stage) -> StageResult:
        inputs = self._inputs(stage)
        if reason := stage.why_skipped(inputs):
            raise MixwrightError(reason)

        def announced() -> StageResult:
            self.workers.say(f"{stage.doing}…")
            # As in a task. On a busy machine, threads that wait for each other are ten times slower, too.
            with thread_pools().limit(limits=1):
                return stage.compute(inputs)

        # We cannot see the code of a user's estimator, and a fit that failed may work another time.
        if self.estimators or self.workers.unkept:
            return announced()
        # A result may name rows, files and cells, so where the data stand counts too.
        places = list(self.dataset.frame.index), self.dataset.origins
        key = cache.key_of(stage.name, self._data_hash, places, _keys_for(self.dataset, stage))
        return cache.remembered(key, announced, lambda _: not self.workers.unkept)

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
    """Run a study file. `options` are those of Study, such as `effort="quick"` or `jobs=1`.

    >>> study = mw.init(example="slump")
    Copied ...
    >>> len(mw.run(study, only="describe", progress=False).data)
    103
    """
    return Study(study, **options).run(out, only=only, formats=formats)


def suggest(
    source: Rows,
    n: int = 8,
    *,
    candidates: Rows | None = None,
    out: str | PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The next `n` runs to make, the most promising first, by Bayesian optimisation.

    `source` and `options` are those of Study. Each row has the factors, an empty cell for each response, its
    `predicted`, `low` and `high`, the `chance` of meeting the limits, and `why` it was picked. With
    `candidates`, a file or a data frame, the runs are rows of it, under its own index. With `out`, they are
    also written as the lab's sheet, a new .xlsx or .csv file.

    >>> lab = pd.DataFrame({"Heat": [40, 50, 70, 80], "Yield": [31, 52, 55, 36]})
    >>> keys = {"factors": {"Heat": {"step": 10}}, "responses": {"Yield": {"goal": "max"}}}
    >>> mw.suggest(lab, n=1, progress=False, **keys)["Heat"].tolist()
    [60.0]
    """
    return _within_bounds(source, options).suggest(n, candidates=candidates, out=out)


def suggestion(study: Path, n: int, candidates: Path | None) -> "Suggestion":
    """For the command line, which shows more than the runs."""
    return _within_bounds(study, {})._suggestion(n, candidates)


def _within_bounds(source: Rows, options: dict[str, Any]) -> Study:
    """Recipes must lie among the studied runs by default, but a suggestion may lie wholly beyond them."""
    return Study(source, **merged(options, {"design": {"region": "box"}}))


def _keys_for(dataset: Dataset, stage: Stage) -> str:
    """The study's keys that a stage's numbers depend on: not captions, and not those of other stages."""
    used = [STAGES[name].settings for name in (stage.name, *stage.needs)]
    unused = [
        "title",
        "credit",
        "synthetic",
        "data",
        *(table for table in SETTINGS if SETTINGS[table] not in used),
    ]
    ignored = set[str]()  # Constraints and formulas may call a column by its label.
    if not stage.uses_aims:
        unused += ["constraints", "formulas"]
        ignored = {"label", "unit", "goal", "min", "max", "step", "fixed"}
    excluded: dict[str, Any] = {role: {"__all__": ignored} for role in (*ROLES, "formulas")}
    return dataset.spec.model_dump_json(exclude=excluded | dict.fromkeys(unused, True))


def _listed(given: str | Iterable[str], known: Iterable[str], what: str) -> list[str]:
    names = [name.strip().lower() for name in (given.split(",") if isinstance(given, str) else given)]
    for name in set(names) - set(known):
        raise unknown(what, name, known)
    return [name for name in known if name in names]


def _formats(given: str | Iterable[str]) -> list[str]:
    return [name for name in _listed(given, (*FORMATS, "none"), "format") if name != "none"]


def _draw(stage: str, dataset: Dataset, result: StageResult) -> None:
    """Into the cache, where `publish` finds them."""
    from .figures.style import Plot
    from .report.exhibits import drawn
    from .stages.report import as_the_study_asks

    plots = [block for block in STAGES[stage].section(dataset, result).body if isinstance(block, Plot)]
    drawn([as_the_study_asks(dataset.spec, plot) for plot in plots], Workers())


def publish(results: Results, out: Path, formats: list[str], workers: Workers) -> None:
    from .report.exhibits import write_exhibits

    document = results.document()
    workers.say("Writing tables and figures…")
    try:
        with replacing(out) as (folder, manifest):
            write_exhibits(document, folder, workers, partial(_write_results, results, folder, manifest))
            failure = _rendered(document, folder, formats, workers) if formats else None
    except OSError as error:
        raise MixwrightError(
            f'Could not write "{out}": {error}. Any earlier results there are untouched.'
        ) from None
    if failure:
        raise MixwrightError(
            f'The results, tables and figures are in "{out}", but not every report. {failure}'
        )


def _write_results(results: Results, folder: Path, manifest: dict[str, Any]) -> None:
    from .tables.writers import excel

    manifest |= write_contents(results.contents, folder)
    for section in results.sections.values():
        for name, sheet in section.sheets.items():
            write_frame(sheet, folder / f"{name}.csv")
            # Where the decimal mark is a comma, Excel opens a CSV file as one column.
            (folder / f"{name}.xlsx").write_bytes(excel.form(sheet, name))


def publish_confirmation(dataset: Dataset, confirmed: pd.DataFrame, out: Path) -> None:
    from .figures.confirmation import confirmation_plot
    from .report.document import Block, Document
    from .report.exhibits import write_exhibits
    from .stages.classical.figures import outside_parity
    from .stages.classical.tables import outside_table
    from .stages.design.confirmation import scores_of
    from .tables.designs import confirmation_table

    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise MixwrightError(f'"{out}" exists already. Choose a new or empty folder for the confirmation.')
    out.mkdir(parents=True, exist_ok=True)
    write_frame(confirmed, out / "confirmation.csv")
    write_frame(scores := scores_of(confirmed), out / "scores.csv")
    exhibits: list[Block] = [
        confirmation_table(dataset, confirmed),
        confirmation_plot(dataset.spec, confirmed),
        outside_table(dataset.spec, scores, confirmed["coverage"].iloc[0]),
        outside_parity(dataset.spec, confirmed, scores),
    ]
    write_exhibits(Document("Confirmation", exhibits, synthetic=dataset.spec.synthetic), out, Workers())


def _rendered(document: "Document", folder: Path, formats: list[str], workers: Workers) -> Exception | None:
    """A report that cannot be made must not cost the user the results, so its error is returned."""
    from .report.quarto import missing_quarto, render

    if formats != ["html"] and (advice := missing_quarto()):
        warnings.warn(advice, stacklevel=5)
        formats = [kind for kind in formats if kind == "html"]
    workers.say("Rendering the report…")
    try:
        render(document, folder, formats, workers)
    except (MixwrightError, OSError) as error:
        return error
    return None
