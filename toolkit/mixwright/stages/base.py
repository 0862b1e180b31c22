"""What a stage is.

A stage is a folder. Its `__init__.py` declares its settings, its result and its `STAGE`, and imports nothing
slow, since loading a study or a results folder needs those. `compute.py` has `compute(inputs)`, and
`section.py` has `section(dataset, result)`. Both are imported on first use.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from itertools import groupby
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import Field

from ..arrays import Ints
from ..frames import StageResult
from ..stats.groups import alike, is_designed, replicates_are_runs
from ..study.dataset import Dataset
from ..study.spec import Effort, Keys, Spec
from ..text import counted, listed
from ..workers import Workers

if TYPE_CHECKING:
    from ..report.document import Section

T = TypeVar("T")
MOST_ROWS_NAMED = 12


def by_effort(quick: T, standard: T, thorough: T) -> dict[Effort, T]:
    """A default that follows the study's effort."""
    return {"quick": quick, "standard": standard, "thorough": thorough}


class StageSettings(Keys):
    """A stage's `table` in the study file. The keys in `naming_columns` mean nothing for other data."""

    table: ClassVar[str]
    naming_columns: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def of(cls, spec: Spec) -> Self:
        return getattr(spec, cls.table)


class ReportSettings(StageSettings):
    """`main` names the tables and figures of the report's main part. The rest go to its supplement.

    The `explorer` of the HTML report holds every run, which an author may not want to pass on.
    """

    table = "report"

    main: list[str] | None = None
    explorer: bool = True


class FigureSettings(StageSettings):
    """How figures are drawn. `size` is that of their text, in points."""

    table = "figures"

    font: str | None = Field(None, min_length=1)
    size: float | None = Field(None, ge=4, le=24)
    width_mm: float | None = Field(None, ge=50, le=400)
    dpi: int | None = Field(None, ge=72, le=1200)


@dataclass(frozen=True)
class Inputs:
    """All that a stage may use. `results` are those of the stages that it needs, by name."""

    dataset: Dataset
    results: Mapping[str, Any]
    workers: Workers
    estimators: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Stage:
    """`check` finds mistakes in a study before anything is fitted. `why_skipped` is a sentence, or None.

    `uses_aims` says that its numbers depend on goals, limits, constraints and formulas. Unless it
    `applies` to a study, a run leaves it out without a word.
    """

    name: str
    doing: str
    result: type[StageResult]
    settings: type[StageSettings] | None = None
    needs: tuple[str, ...] = ()
    uses_aims: bool = False
    check: Callable[[Dataset], None] = lambda dataset: None
    applies: Callable[[Dataset], bool] = lambda dataset: True
    why_skipped: Callable[[Inputs], str | None] = lambda inputs: None

    def compute(self, inputs: Inputs) -> StageResult:
        return import_module(f".{self.name}.compute", __package__).compute(inputs)

    def section(self, dataset: Dataset, result: StageResult) -> "Section":
        return import_module(f".{self.name}.section", __package__).section(dataset, result)


def independent_runs(dataset: Dataset) -> Ints:
    """What a test counts as one piece of evidence: a group or, in a designed experiment, each replicate."""
    if dataset.stated_groups is not None and is_designed(dataset.complete, dataset.schema.numeric):
        return dataset.stated_groups.to_numpy()
    joined = dataset.spec.group or not len(dataset.complete) or repeats_are_copies(dataset)
    if joined or not replicates_are_runs(dataset.complete, dataset.schema.numeric):
        return dataset.groups.to_numpy()
    return np.arange(len(dataset.frame))


def repeats_are_copies(dataset: Dataset) -> bool:
    """Whether repeated settings always repeat their measurements too, as rows pasted twice do."""
    factors = dataset.frame[list(dataset.spec.factors)]
    return bool(alike(dataset.frame[[*factors, *dataset.spec.responses]]).max() == alike(factors).max())


def size_of(dataset: Dataset, noun: str = "run") -> str:
    """As in: 17 runs at 13 settings or, where the study joins runs, 168 runs in 60 independent sets."""
    rows, groups = len(dataset.frame), dataset.groups.nunique()
    if groups == rows:
        return counted(rows, noun)
    if groups == alike(dataset.frame[list(dataset.spec.factors)]).max() + 1:
        return f"{counted(rows, noun)} at {counted(groups, 'setting')}"
    return f"{counted(rows, noun)} in {counted(groups, 'independent set')}"


def data_rows(numbers: Iterable[int]) -> str:
    """As in: data rows 3, 7 and 12 to 15, which count from 1 below the header. Many are only counted."""
    rows = sorted(numbers)
    spans = [[row for _, row in own] for _, own in groupby(enumerate(rows), lambda pair: pair[1] - pair[0])]
    words = [word for own in spans for word in ([f"{own[0]} to {own[-1]}"] if len(own) > 2 else own)]
    if len(words) > MOST_ROWS_NAMED:
        return f"{len(rows):,} runs, which results/left_out.csv lists"
    return f"data row{'s' if len(rows) > 1 else ''} {listed(words)}"
