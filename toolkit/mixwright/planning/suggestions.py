"""The next runs of a study: its candidates and levels, the batch with its predictions, and words on it."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import MixwrightError, quoted
from ..frames import interval_columns, require_frame
from ..helpers import thread_pools
from ..reading.cells import folded
from ..reading.levels import categorical, level_named
from ..space.domain import Domain, domain_beside
from ..space.region import Region
from ..stages.campaign.acquisition import Aims, Criterion, Improvement, Learning, batch, keys_of
from ..stages.campaign.beliefs import FEWEST_ROWS, Belief, Learner
from ..stages.compare import CompareSettings
from ..stages.compare.bad_cells import BadCell, bad_cells, described
from ..stages.compare.scales import check_scale
from ..stats.groups import settings_of
from ..study.dataset import Dataset, counterpart, new_rows, read_as, with_materials
from ..study.spec import Spec
from ..tables.layout import Column
from ..tables.table import Table
from ..text import counted, listed, percent
from ..workers import Workers
from . import exhibits
from .sheet import Source, all_selected, lab_sheet, write_sheet

MOST_SUGGESTED = 200  # Two plates of 96 wells. A larger batch learns nothing from itself, and is a plan.
REASONS = {
    "improve": "predicted to {aim}",
    "explore": "not predicted to {aim}, but uncertain enough to try",
    "limits": "picked to meet the limits, which no run so far is predicted to",
    "learn": "placed where the models would learn most",
    "spread": "spread out from the runs so far",
}


class Suggestion:
    """`runs` is the lab's sheet, with predictions."""

    spec: Spec
    runs: pd.DataFrame
    _dataset: Dataset
    _aims: Aims
    _beliefs: dict[str, Belief]
    _coverage: float
    _listed: bool
    _confined: bool  # To the studied region.
    _others: list[str]  # The candidates' columns that the study does not use.

    def __init__(self, dataset: Dataset, n: int, candidates: Source) -> None:
        if isinstance(n, bool) or not (isinstance(n, Integral) and 1 <= n <= MOST_SUGGESTED):
            raise MixwrightError(f"n must be a whole number from 1 to {MOST_SUGGESTED}, but it is {n!r}.")
        if not isinstance(candidates, str | PathLike | None):
            require_frame(candidates)
        if not len(dataset.complete):
            raise MixwrightError("No row has every factor. Fill them in, or choose the first runs with plan.")
        self.spec, self._listed = dataset.spec, candidates is not None
        self._coverage = CompareSettings.of(self.spec).coverage
        # Threads change the order of sums, and with it which of two equal runs is chosen.
        with thread_pools().limit(limits=1):
            dataset = _with_levels(dataset, candidates)
            self._dataset, trusted = _checked(dataset)
            self._aims = Aims(self._dataset)
            pool = None if candidates is None else _pool(self._aims, candidates)
            among = domain_beside(trusted) if pool is None else dataset.schema.codes(pool)
            self._confined = isinstance(among, Domain) and bool(among.space.regions)
            X, words = self._picked(among, int(n))
            self.runs = self._sheet(X, words, None if pool is None else _rows_at(pool, among, X))
        if len(X) < n:
            _note(f"Only {counted(len(X), 'run is', 'runs are')} left that nobody has made or begun.")
        if not all_selected(self.spec, self.runs):
            _note(
                f"The study uses only rows that meet {quoted(self.spec.where)}. See that the new sheet does."
            )

    def _picked(self, among: Domain | Floats, n: int) -> tuple[Floats, list[str]]:
        dataset = self._dataset
        rng = np.random.default_rng([self.spec.seed, len(dataset.frame)])
        points = rng.permutation(among.sample if isinstance(among, Domain) else among)
        learner = Learner(dataset, points)
        self._beliefs = beliefs = learner.beliefs()
        self._unknown = [name for name in self.spec.responses if name not in beliefs]
        criterion: Criterion
        if self._aims.can_steer(beliefs):
            criterion = Improvement(self._aims, beliefs, rng, self._listed)
        else:
            pupils = learner.pupils(beliefs, self.spec.responses)
            criterion = Learning(pupils, points, "learn" if beliefs else "spread", rng)
        X, words = batch(criterion, among, dataset.complete, n, rng)
        if not len(X):
            kind = "candidate" if self._listed else "run that the study allows"
            raise MixwrightError(f"Every {kind} has been made or is in progress, so none is left to suggest.")
        return X, words

    def _sheet(self, X: Floats, words: list[str], rows: pd.DataFrame | None) -> pd.DataFrame:
        dataset, spec = self._dataset, self.spec
        sheet = lab_sheet(spec, dataset.schema.frame(X), earlier=dataset)
        bands = {name: each.with_interval(X, self._coverage) for name, each in self._beliefs.items()}
        columns = self._aims.columns(X, {name: band[0] for name, band in bands.items()})
        added: dict[str, Any] = {}
        for name in spec.responses:
            band = bands.get(name, np.full((3, len(X)), np.nan))
            added.update(zip((_predicted(name), *interval_columns(name)), band, strict=True))
        added |= {_predicted(name): columns.get(name, np.nan) for name in spec.formulas}
        if self._aims.limits:
            added["chance"] = self._aims.chance(self._beliefs, X)
        measured = dataset.X[~dataset.in_progress & ~np.isnan(dataset.X).any(axis=1)]
        added["extrapolated"] = (
            Region(measured, dataset.schema.counts).extrapolated(X) if len(measured) else True
        )
        added["why"] = words
        taken = set(map(folded, sheet.columns))
        if clashes := [name for name in added if folded(name) in taken]:
            raise MixwrightError(
                f'The sheet needs the name "{clashes[0]}" for a column of its own. Rename that column in the '
                "data and in the study; its `label` can keep the old name."
            )
        sheet = pd.concat([sheet, pd.DataFrame(added, sheet.index)], axis=1)
        if rows is None:
            return sheet
        taken |= set(map(folded, added))
        self._others = [name for name in rows.columns if folded(name) not in taken]
        return pd.concat([sheet.set_axis(rows.index), rows[self._others]], axis=1)

    def summary(self) -> str:
        dataset, spec = self._dataset, self.spec
        pending = int(dataset.in_progress.sum())
        measured = int(dataset.frame[list(spec.responses)].notna().any(axis=1).sum())
        allowed = f" and {pending} in progress" if pending else ""
        aim = "extend the front" if len(self._aims.rules.goals) > 1 else "better the best so far"
        reasons = Counter(REASONS[word].format(aim=aim) for word in self.runs["why"])
        kinds = "; ".join(f"{count} {reason}" for reason, count in reasons.items())
        words = [f"{counted(len(self.runs), 'run')} to follow {measured} measured{allowed}: {kinds}."]
        if self._unknown:
            words.append(
                f"There is no model yet of {listed(map(spec.label, self._unknown))}, which takes "
                f"{FEWEST_ROWS} runs that differ. No goal or limit that needs one has steered the batch."
            )
        if self._confined:
            words.append(
                "The factors went together in the runs so far, so these stay among those runs. To go "
                "further, give a factor a min or max beyond them."
            )
        if beyond := int(self.runs["extrapolated"].sum()):
            words.append(
                f"{counted(beyond, 'run lies', 'runs lie')} outside what has been measured. These are "
                "experiments and not recommendations: check that each can be made safely."
            )
        return " ".join(words)

    def runs_table(self) -> Table:
        table = exhibits.runs_table(self.spec, "Suggested runs, the most promising first", self.runs)
        texts = self.runs[self._others].select_dtypes(exclude="number") if self._listed else []
        return replace(table, columns=[*table.columns, *(Column(name, name, kind="text") for name in texts)])

    def tables(self) -> list[Table]:
        """What each run is predicted to give, and why it was picked."""
        spec, runs = self.spec, self.runs
        columns = [Column(runs.columns[0], runs.columns[0], kind="count")]
        for name in (
            name for name in (*spec.responses, *spec.formulas) if runs[_predicted(name)].notna().any()
        ):
            interval = interval_columns(name) if name in spec.responses else None
            columns.append(Column(_predicted(name), spec.label(name), spec.unit(name), interval=interval))
        note = f"In brackets is the {percent(self._coverage)} prediction interval." if self._beliefs else ""
        if "chance" in runs:
            runs = runs.assign(chance=100 * runs["chance"].clip(upper=0.99))  # No run is certain.
            columns.append(Column("chance", "Chance", "%", decimals=0))
            note += " Chance is that the run meets all limits on the responses."
        columns += [Column("extrapolated", "Extrapolated", kind="text"), Column("why", "Why", kind="text")]
        caption = "Predictions for the suggested runs"
        return [Table("suggestions", caption, runs, columns, note.strip(), synthetic=spec.synthetic)]

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the lab's sheet as a new .xlsx or .csv file."""
        runs = self.runs.assign(extrapolated=self.runs["extrapolated"].map({True: "yes", False: "no"}))
        ends = (end for name in self.spec.responses for end in interval_columns(name))
        for name in runs.filter(
            [*map(_predicted, [*self.spec.responses, *self.spec.formulas]), *ends, "chance"]
        ):
            runs[name] = [float(f"{value:.5g}") for value in runs[name]]  # More digits would be noise.
        return write_sheet(runs, Path(path), self.spec, [self.summary(), *self.tables()])

    def delivered(self, out: str | PathLike[str] | None, workers: Workers) -> pd.DataFrame:
        if out is not None:
            self.save(out)
        if workers.progress:
            workers.say(self.summary())
        return self.runs


def _predicted(name: str) -> str:
    return f"{name} predicted"


def _note(text: str) -> None:
    warnings.warn(text, stacklevel=2)


def _with_levels(dataset: Dataset, candidates: Source) -> Dataset:
    """With the levels that no row has yet: the study's, or else those of the candidates."""
    spec = dataset.spec
    levels = {name: own for name in dataset.schema.levels if (own := spec.factors[name].levels)}
    if candidates is not None and (unstated := dataset.schema.levels.keys() - levels.keys()):
        reading = with_materials(read_as(candidates, spec), spec)
        for name in unstated:
            known, column = dataset.schema.levels[name], counterpart(reading, spec, name)
            found = categorical(column)[0].categories if column else []
            if new := [level for level in found if level_named(level, known) is None]:
                _note(f'The candidates have {quoted(new)} for "{name}", which no run has had yet.')
                levels[name] = [*known, *new]
    widened = {name: dataset.frame[name].cat.set_categories(own) for name, own in levels.items()}
    return replace(dataset, frame=dataset.frame.assign(**widened)) if levels else dataset


def _checked(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """The rows to learn from, and those that may set a factor's range.

    A value that stands far out may be the find that a campaign is for, so it is learnt from as it is. A code
    for no value is not, and no doubtful cell widens a range.
    """
    cells = list(bad_cells(dataset)) if CompareSettings.of(dataset.spec).safeguards else []
    for cell in {(cell.column, cell.value): cell for cell in cells}.values():
        used = "It is left out here." if np.isnan(cell.meant) else "It is used as it stands."
        _note(f"{described(dataset, cell)} {used}")
    learnt = _without(dataset, [cell for cell in cells if np.isnan(cell.meant)])
    for response in dataset.spec.responses:
        if len((sample := learnt.sample(response)).y):
            check_scale(dataset.spec, response, sample.y, settings_of(sample.X))
    return learnt, _without(dataset, cells)


def _without(dataset: Dataset, cells: Sequence[BadCell]) -> Dataset:
    if not cells:
        return dataset
    frame = dataset.frame.copy()
    for cell in cells:
        frame.loc[cell.row, cell.column] = np.nan
    return replace(dataset, frame=frame)


def _pool(aims: Aims, candidates: str | PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    """The candidates that may be made. What they hold for a response or a descriptor is never read."""
    dataset, spec = aims.dataset, aims.dataset.spec
    if not isinstance(candidates, pd.DataFrame):
        pool = new_rows(candidates, dataset, list(spec.factors))
    elif _is_plain(candidates, dataset):
        pool = candidates.rename(columns=str)
    else:
        pool = new_rows(candidates, dataset, list(spec.factors)).set_axis(candidates.index)
    kept = aims.permitted(dataset.schema.codes(pool))
    fault = "a factor's value, or breaking the study's bounds, levels or constraints"
    if not kept.any():
        raise MixwrightError(f"No candidate is left after those lacking {fault}. Add some, or relax those.")
    if not kept.all():
        _note(f"Left out {np.sum(~kept)} of {len(pool)} candidates, for lacking {fault}.")
    return pool[kept]


def _is_plain(frame: pd.DataFrame, dataset: Dataset) -> bool:
    """Whether it has numbers under the factors' own names. Reading each cell costs more than a fit."""
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    simple = len(frame) and frame.columns.is_unique and not (dataset.schema.levels or dataset.spec.missing)
    return bool(simple) and all(kinds.get(name, "O") in "if" for name in dataset.spec.factors)


def _rows_at(pool: pd.DataFrame, codes: Any, X: Floats) -> pd.DataFrame:
    """The first candidate with each run's settings."""
    keys = keys_of(codes)
    return pool.iloc[[keys.index(key) for key in keys_of(X)]]
