"""What a stage is.

A stage is a folder. Its `__init__.py` declares its settings, its result and its `STAGE`, and imports nothing
slow, since loading a study or a results folder needs those. `compute.py` has `compute(inputs)`, and
`section.py` has `section(dataset, result)`. Both are imported on first use.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import Field

from ..arrays import Ints
from ..frames import StageResult
from ..stats.groups import alike, is_designed, replicates_are_runs
from ..study.dataset import Dataset
from ..study.spec import Effort, Keys, Spec
from ..text import counted
from ..workers import Workers

if TYPE_CHECKING:
    from ..report.document import Section

T = TypeVar("T")


def by_effort(quick: T, standard: T, thorough: T) -> dict[Effort, T]:
    """A default that follows the study's effort."""
    return {"quick": quick, "standard": standard, "thorough": thorough}


class StageSettings(Keys):
    """A stage's `table` in the study file. The keys in `naming_columns` mean nothing for other data."""

    table: ClassVar[str]
    naming_columns: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def of(cls, spec: Spec) -> Self:
        return getattr(spec, cls.table, None) or cls()


class ReportSettings(StageSettings):
    """`main` names the tables and figures of the report's main part. The rest go to its supplement."""

    table = "report"

    main: list[str] | None = None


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


def size_of(dataset: Dataset, noun: str = "row") -> str:
    """As in: 17 rows at 13 settings, or 96 rows in 81 independent groups."""
    rows, groups, runs = (
        len(dataset.frame),
        dataset.groups.nunique(),
        len(np.unique(independent_runs(dataset))),
    )
    if groups == rows:
        return counted(rows, noun)
    within = (
        f"at {counted(groups, 'setting')}" if runs == rows else f"in {counted(groups, 'independent group')}"
    )
    return f"{counted(rows, noun)} {within}"
