"""The [design] and [formulas] tables of a study file."""

from typing import Annotated, Literal

from pydantic import Field

from .section import Goal, Section


class Formula(Section):
    """A quantity computed from factors, responses and the formulas above it, such as a cost."""

    formula: str
    label: str | None = None
    unit: str | None = None
    goal: Goal | None = None
    min: float | None = None
    max: float | None = None


class DesignSettings(Section):
    """How recipes are searched for. A `population` or `seeds` of None follows the study's effort.

    Without `generations`, a run stops once `patience` generations have added less than the share `tolerance`
    to its hypervolume. `crossover` is a chance per pair of parents, and `mutation` a chance per factor.
    """

    region: Literal["studied", "box"] = "studied"
    limits: Literal["search", "screen"] = "search"
    categories: Literal["auto", "scenarios", "mixed"] = "auto"
    keep: Literal["all", "final"] = "all"
    size: Annotated[int, Field(ge=1)] | Literal["all"] = 100
    thinning: Literal["spread", "crowding"] = "spread"
    weights: dict[str, float] = {}
    baseline: dict[str, str | float] = {}
    replicates: int = Field(3, ge=1, le=100)
    seeds: int | None = Field(None, ge=1, le=100)
    population: int | None = Field(None, ge=4, le=2000)
    generations: int | None = Field(None, ge=1, le=2000)
    patience: int = Field(20, ge=1)
    tolerance: float = Field(0.002, ge=0, lt=1)
    crossover: float = Field(0.9, ge=0, le=1)
    crossover_index: float = Field(15, ge=0, le=1000)
    mutation: float | None = Field(None, ge=0, le=1)
    mutation_index: float = Field(20, ge=0, le=1000)
