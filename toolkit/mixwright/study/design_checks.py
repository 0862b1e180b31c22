"""Finds mistakes in what a study asks of its recipes, before anything is fitted."""

from collections import Counter
from collections.abc import Collection, Mapping
from numbers import Real

import numpy as np

from ..errors import MixwrightError, quoted, unknown
from .choices import choices_of, code_of
from .dataset import Dataset
from .rules import Rules
from .spec import Spec

FIXED_COLUMNS = ("role", "extrapolated", "nearest_row", "nearest_distance", "ideal_distance")


def check_design(dataset: Dataset) -> None:
    """Raises a MixwrightError for a bad constraint, formula, bound, baseline, weight or column name."""
    spec = dataset.spec
    _check_formula_names(spec)
    rules = Rules.of(dataset)
    _check_constraints(rules)
    _check_factors(dataset, rules.goals)
    check_weights(spec.design.weights, rules.goals)
    for name, value in spec.design.baseline.items():
        if name not in spec.factors:
            raise unknown("factor in design.baseline:", name, spec.factors)
        code_of(dataset, name, value, f"design.baseline.{name}")
    _check_columns(spec, "predictions", ["extrapolated"])
    if rules.goals:
        _check_columns(spec, "recipes", [*spec.formulas, *FIXED_COLUMNS])


def check_weights(weights: Mapping[str, float], goals: Collection[str]) -> None:
    for name, weight in weights.items():
        if name not in goals:
            raise unknown("goal in weights:", name, goals)
        if not (isinstance(weight, Real) and 0 <= float(weight) < np.inf):
            raise MixwrightError(
                f'The weight of "{name}" must be a number of 0 or more, but it is {weight!r}.'
            )
    if weights and not any(weights.get(name, 1) for name in goals):
        raise MixwrightError("The weights are all 0. Give at least one goal a positive weight.")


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
    stuck = set()
    for (name, factor), codes in zip(dataset.spec.factors.items(), dataset.X.T, strict=True):
        given = [key for key in ("goal", "min", "max", "step") if getattr(factor, key) is not None]
        if given and name in dataset.schema.levels:
            raise MixwrightError(
                f'factors.{name}.{given[0]} needs a number, but "{name}" is a category. '
                "Use `fixed` to pick one level, or a formula to give each level a cost."
            )
        if len(studied := codes[~np.isnan(codes)]) and choices_of(dataset, name, studied).count == 1:
            stuck.add(name)
    if goals and stuck.issuperset(goals):
        raise MixwrightError(
            f"Every goal is on a factor that has just one value to choose from ({quoted(goals)}), so no "
            "recipe is better than another. Give a goal to a response, or to a factor that varies."
        )


def _check_columns(spec: Spec, table: str, added: list[str]) -> None:
    bounds = [f"{name} {side}" for name in spec.responses for side in ("low", "high")]
    columns = Counter([*spec.factors, *spec.responses, *bounds, *added])
    if clashes := [name for name, count in columns.items() if count > 1]:
        raise MixwrightError(
            f'The table of {table} needs the name "{clashes[0]}" for a column of its own. Rename that column '
            "in the data and in the study; its `label` can keep the old name."
        )
