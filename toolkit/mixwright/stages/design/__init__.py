"""The design stage: recipes worth making, from a study and its fitted models."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ...errors import MixwrightError, quoted, unknown
from ...frames import StageResult, counts, floats, interval_columns, stored
from ...models.fitted import Predictor
from ...search import CHANGES, COUNTS, RANGES, TRADEOFFS, SearchPlan
from ...space.rules import Rules, check_weights
from ...space.values import allowed_values, code_of
from ...stats.groups import is_designed
from ...study.dataset import Dataset
from ...study.spec import Goal, Spec
from ..base import Stage, StageSettings, by_effort
from ..compare import CompareSettings

POPULATION, MOST_GENERATIONS, SEEDS = by_effort(60, 100, 200), by_effort(400, 600, 1000), by_effort(1, 3, 5)
DEFAULT_SIZE = 100  # Of the front: enough to draw it.
FIXED_COLUMNS = ("chance", "role", "extrapolated", "nearest_row", "nearest_distance", "ideal_distance")


class DesignSettings(StageSettings):
    """How recipes are searched for. A `population` or `seeds` of None follows the study's effort.

    Without `generations`, a run stops once `patience` generations have added less than the share `tolerance`
    to its hypervolume. `crossover` is a chance per pair of parents, and `mutation` a chance per factor.
    """

    table = "design"
    naming_columns = ("baseline", "weights")

    region: Literal["studied", "box"] = "studied"
    limits: Literal["search", "screen"] = "search"
    categories: Literal["auto", "scenarios", "mixed"] = "auto"
    keep: Literal["all", "final"] = "all"
    chance: float = Field(0.8, ge=0, lt=1)
    size: Annotated[int, Field(ge=1)] | Literal["all"] | None = None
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


@dataclass(frozen=True)
class Designs(StageResult):
    """The recommended recipes and the statistics of their search. docs/design.md describes every column."""

    # The columns of these two follow the study's own.
    designs: pd.DataFrame = stored("designs")
    design_baseline: pd.DataFrame = stored("design_baseline")
    design_changes: pd.DataFrame = stored("design_changes", **CHANGES)
    design_counts: pd.DataFrame = stored("design_counts", **COUNTS)
    design_ranges: pd.DataFrame = stored("design_ranges", **RANGES)
    design_tradeoffs: pd.DataFrame = stored("design_tradeoffs", **TRADEOFFS)
    design_convergence: pd.DataFrame = stored(
        "design_convergence", scenario=str, **counts("seed", "generation"), hypervolume=float
    )
    design_seeds: pd.DataFrame = stored(
        "design_seeds",
        **counts("seed", "points"),
        **floats("hypervolume", "front_distance", "balanced_shift"),
    )
    design_space: pd.DataFrame = stored(
        "design_space", factor=str, **floats("low", "high", "step"), choices=int
    )
    goals: dict[str, Goal] = stored("goals")
    hypervolume: float = stored("hypervolume")
    spacing: float | None = stored("spacing")
    coverage: float = stored("coverage")
    unskilled: list[str] = stored("unskilled")  # Responses behind the advice with no usable model.
    extrapolated: list[str] = stored("extrapolated")  # Responses not measured near some of the recipes.
    beyond_measured: list[str] = stored("beyond_measured")  # Those that a chosen recipe takes past the data.
    equalities: list[str] = stored("equalities")  # Found in the data.
    # What the recipes were held to: less than the study asks where none reaches that, and 0 for no such rule.
    least_chance: float = stored("least_chance")
    plan: SearchPlan = stored("plan")
    seeds: list[int] = stored("seeds")

    def _main(self) -> tuple[str, pd.DataFrame]:
        return "designs", self.designs.filter(["role", *self.goals, "chance"]).head()

    unsettled: int = stored("unsettled")  # Runs that were still improving at their last generation.


def check_design(dataset: Dataset) -> None:
    """Raises a MixwrightError for a bad constraint, formula, bound, baseline, weight or column name."""
    spec, settings = dataset.spec, DesignSettings.of(dataset.spec)
    _check_formula_names(spec)
    rules = Rules.of(dataset.spec, dataset.schema)
    _check_constraints(rules)
    _check_factors(dataset, rules.goals)
    check_weights(settings.weights, rules.goals)
    for name, value in settings.baseline.items():
        if name not in spec.factors:
            raise unknown("factor in design.baseline:", name, spec.factors)
        code_of(dataset.schema, name, value, f"design.baseline.{name}")
    _check_columns(spec, "predictions", ["extrapolated"])
    if rules.goals:
        _check_columns(spec, "recipes", [*spec.formulas, *FIXED_COLUMNS])


def _check_formula_names(spec: Spec) -> None:
    for name in spec.formulas:
        if name in {*spec.factors, *spec.responses, *spec.descriptors}:
            raise MixwrightError(f'The formula "{name}" has the name of a column. Give it a name of its own.')


def _check_constraints(rules: Rules) -> None:
    for constraint in rules.constraints:
        if not constraint.excess.names:
            raise MixwrightError(f'The constraint "{constraint.text}" names no factor, response or formula.')
        if constraint.relation == "=" and not rules.is_linear(constraint.excess):
            raise MixwrightError(
                f'The constraint "{constraint.text}" is an equality, so it must be linear in numeric '
                "factors. Multiply a ratio out (A = 0.45 * B), or give a range (0.44 <= A / B <= 0.46). "
                "For a response, set its goal to the target value."
            )


def _check_factors(dataset: Dataset, goals: Collection[str]) -> None:
    stuck, boxed = set(), DesignSettings.of(dataset.spec).region == "box"
    for (name, factor), codes in zip(dataset.spec.factors.items(), dataset.X.T, strict=True):
        given = [key for key in ("goal", "min", "max", "step") if getattr(factor, key) is not None]
        if given and name in dataset.schema.levels:
            raise MixwrightError(
                f'factors.{name}.{given[0]} needs a number, but "{name}" is a category. '
                "Use `fixed` to pick one level, or a formula to give each level a cost."
            )
        if name in dataset.schema.levels and factor.fixed in (factor.levels or ()):
            continue  # The level may be yet to be suggested.
        studied = codes[~np.isnan(codes)]
        if len(studied) and allowed_values(dataset.spec, dataset.schema, name, studied, boxed).count == 1:
            stuck.add(name)
    if goals and stuck.issuperset(goals):
        raise MixwrightError(
            f"Every goal is on a factor that has just one value to choose from ({quoted(goals)}), so no "
            "recipe is better than another. Give a goal to a response, or to a factor that varies."
        )


def _check_columns(spec: Spec, table: str, added: list[str]) -> None:
    bounds = [end for name in spec.responses for end in interval_columns(name)]
    columns = Counter([*spec.factors, *spec.responses, *bounds, *added])
    if clashes := [name for name, count in columns.items() if count > 1]:
        raise MixwrightError(
            f'The table of {table} needs the name "{clashes[0]}" for a column of its own. Rename that column '
            "in the data and in the study; its `label` can keep the old name."
        )


def why_skipped(dataset: Dataset, predictor: Predictor) -> str | None:
    """A sentence on why no recipes can be searched for, or None if they can."""
    rules = Rules.of(dataset.spec, dataset.schema)
    if not rules.goals:
        return (
            'No recipes were searched for, because the study has no goal. Add goal = "max", goal = "min" or '
            "a target such as goal = 40 to a response, a factor or a formula."
        )
    if absent := [name for name in rules.advised_by if name not in predictor.models]:
        return (
            f"No recipes were searched for, because a goal or a limit rests on {quoted(absent)}, which could "
            "not be modelled. Add rows in which it varies, or remove that goal or limit."
        )
    weak = [name for name in rules.responses_behind(rules.goals) if not predictor.models[name].skilful]
    if weak and CompareSettings.of(dataset.spec).safeguards and not _is_saturated(dataset):
        return (
            f"No recipes were searched for, because a goal rests on {quoted(weak)}, which has no usable "
            "model. Remove that goal, or add runs."
        )
    for name, levels in dataset.schema.levels.items():
        if (fixed := dataset.spec.factors[name].fixed) not in (None, *levels):
            return (
                f'No recipes were searched for, because "{name}" is fixed at "{fixed}", which no run has had.'
            )
    if not len(dataset.complete):
        return "No recipes were searched for, because no row has a value for every factor."
    return None


def _is_saturated(dataset: Dataset) -> bool:
    """Such a design, as an L9 of four factors, can spare no run for a test, yet was made to pick levels."""
    X = dataset.complete
    effects = sum(len(np.unique(column)) - 1 for column in X.T)
    return 1 + effects >= len(X) and is_designed(X, dataset.schema.numeric)


STAGE = Stage(
    "design",
    "Searching for recipes",
    Designs,
    DesignSettings,
    needs=("compare",),
    uses_aims=True,
    check=check_design,
    why_skipped=lambda inputs: why_skipped(inputs.dataset, inputs.results["compare"].predictor),
)
