"""Constraints as numbers that a search can reduce: 0 where one is met, and more the worse it is missed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..study.expression import Constraint, Expression, Step
from ..study.rules import limit
from .equalities import Equality

UNDEFINED = 1e3  # The violation where arithmetic fails, as in a division by zero.


@dataclass(frozen=True)
class Demand:
    """A constraint, with the `scale` of its excess among the studied rows and the `slack` of round-off."""

    constraint: Constraint
    scale: float
    slack: float

    def violation(self, columns: dict[str, Floats]) -> Floats:
        excess, relation = self.constraint.excess.evaluate(columns), self.constraint.relation
        excess = np.abs(excess) if relation == "=" else excess
        beyond = excess + self.slack if relation in ("<", ">") else excess - self.slack
        return np.nan_to_num((beyond / self.scale).clip(0, UNDEFINED), nan=UNDEFINED)

    def miss(self, columns: dict[str, Floats]) -> str:
        """Words for how the first row fails."""
        sides = (self.constraint.left, self.constraint.right)
        values = [
            f"{side.evaluate(columns)[0]:.6g}".replace("nan", "no value") for side in sides if side.names
        ]
        return f'"{self.constraint.text}" (the closest recipe gives {" against ".join(values)})'


def violations(demands: Sequence[Demand], columns: dict[str, Floats]) -> Floats:
    return sum((each.violation(columns) for each in demands), np.zeros(len(next(iter(columns.values())))))


def misses(demands: Sequence[Demand], columns: dict[str, Floats]) -> str:
    return " and ".join(each.miss(columns) for each in demands if each.violation(columns)[0] > 0)


def demand_of(constraint: Constraint, studied: dict[str, Floats]) -> Demand:
    """An equality gets more slack, since a third of a total has no last decimal."""
    # Each column is turned by another offset, or a relation that the data keep would have no spread.
    columns = {name: np.roll(values, offset) for offset, (name, values) in enumerate(studied.items())}
    sides = np.abs([constraint.left.evaluate(columns), constraint.right.evaluate(columns)])
    size = float(np.median(sides[sides > 0])) if (sides > 0).any() else 1.0
    excess = constraint.excess.evaluate(columns)
    spread = float(np.ptp(excess[np.isfinite(excess)])) if np.isfinite(excess).any() else 0.0
    slack = size * (1e-6 if constraint.relation == "=" else 1e-13)
    return Demand(constraint, max(spread, 0.01 * size), slack)


def as_constraint(equality: Equality, names: Sequence[str]) -> Constraint:
    steps: list[Step] = [("number", 0.0)]
    for j in equality.members:
        steps += [("name", names[j]), ("number", float(equality.weights[j])), ("apply", "*"), ("apply", "+")]
    text = f"{equality.written(names)}, as in every row of the data"
    return Constraint(text, Expression(tuple(steps)), "=", Expression((("number", equality.total),)))


def trusted_range(measured: Floats, r2: float) -> list[float]:
    """The predictions that are believed: the measured range, and more the better the model is.

    A search seeks out a weak model's errors, such as a slump taller than the cone. The margin is a tenth of
    the range times (SD / RMSE − 1), which is 4% at R² = 0.5 and 90% at 0.99.
    """
    unexplained = np.clip(np.nan_to_num(1 - r2, nan=1), 1e-12, 1)
    margin = 0.1 * np.ptp(measured) * (1 / math.sqrt(unexplained) - 1)
    return [float(measured.min() - margin), float(measured.max() + margin)]


def believed(response: str, low: float, high: float) -> list[Demand]:
    """Their small scale makes these outweigh the study's limits, so an impossible limit gets the blame."""
    reason = ", which is as far beyond its measurements as its model is trusted"
    size = max(abs(low), abs(high)) or 1.0
    ends = (limit(response, ">=", low, reason), limit(response, "<=", high, reason))
    return [Demand(each, 0.01 * (high - low or size), 1e-9 * size) for each in ends]
