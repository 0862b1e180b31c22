"""A study's goals, formulas, constraints and limits, and the penalty for breaking one."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TypeVar

import numpy as np

from ..arrays import Floats
from ..errors import MixwrightError, unknown
from ..reading.cells import shown
from ..schema import Schema
from ..stats.collinearity import Equality
from ..study.dataset import Dataset
from ..study.spec import Goal, Spec
from .formula import Constraint, Expression, Labels, Names, Step, parse_constraint, parse_formula

T = TypeVar("T")

UNDEFINED = 1e3  # The violation where arithmetic fails, as in a division by zero.


def goals_of(spec: Spec) -> dict[str, Goal]:
    parts = [*spec.responses.items(), *spec.formulas.items(), *spec.factors.items()]
    return {name: goal for name, part in parts if (goal := part.goal) is not None}  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Rules:
    """`limits` come from the min and max of responses and formulas. `numbers` names the numeric factors."""

    goals: dict[str, Goal]
    formulas: dict[str, Expression]
    constraints: tuple[Constraint, ...]
    limits: tuple[Constraint, ...]
    responses: tuple[str, ...]
    numbers: tuple[str, ...]

    @classmethod
    def of(cls, spec: Spec, schema: Schema) -> "Rules":
        levels, labels = schema.levels, labels_of(spec)
        names = {name: levels.get(name, ()) for name in [*spec.factors, *spec.responses]}
        for name in levels:  # A listed level that no row has yet may be named, and gets a code of its own.
            names[name] = tuple(dict.fromkeys([*levels[name], *map(shown, spec.factors[name].levels or ())]))
        formulas = {}
        for name, formula in spec.formulas.items():
            formulas[name] = parsed(parse_formula, formula.formula, names, labels, f'formula "{name}" =')
            names[name] = ()
        constraints = [
            c
            for text in spec.constraints
            for c in parsed(parse_constraint, text, names, labels, "constraint")
        ]
        numbers = tuple(name for name in spec.factors if name not in levels)
        return cls(
            goals_of(spec), formulas, tuple(constraints), _limits(spec), tuple(spec.responses), numbers
        )

    def responses_behind(self, names: Iterable[str]) -> list[str]:
        """The responses that `names` are, or are computed from."""
        needed = set(names)
        for name in reversed(self.formulas):
            needed |= self.formulas[name].names if name in needed else set()
        return [name for name in self.responses if name in needed]

    @property
    def advised_by(self) -> list[str]:
        """The responses whose predictions decide which recipes are recommended."""
        named = [name for each in (*self.constraints, *self.limits) for name in each.excess.names]
        return self.responses_behind([*self.goals, *named])

    def with_formulas(self, columns: Mapping[str, Floats]) -> dict[str, Floats]:
        """`columns` and every formula that can be computed from them."""
        known = dict(columns)
        for name, formula in self.formulas.items():
            if formula.names <= known.keys():
                known[name] = formula.evaluate(known)
        return known

    def is_linear(self, expression: Expression) -> bool:
        """Whether it is linear in the numeric factors, and depends on nothing else."""
        degrees: dict[str, float] = dict.fromkeys(self.numbers, 1)
        for name, formula in [*self.formulas.items(), ("", expression)]:
            degree = degrees[name] = formula.degree(dict.fromkeys(formula.names, math.inf) | degrees)
        return degree <= 1

    def columns_of(self, dataset: Dataset) -> dict[str, Floats]:
        """The factors, responses and formulas of the studied rows."""
        measured = {name: dataset.frame[name].to_numpy(dtype=float) for name in self.responses}
        return self.with_formulas(dict(zip(dataset.schema.names, dataset.X.T, strict=True)) | measured)


def labels_of(spec: Spec) -> Labels:
    """Each label, alone and with its unit, that belongs to one name only."""
    names = [*spec.factors, *spec.responses, *spec.descriptors, *spec.formulas]
    pairs = dict.fromkeys((label, name) for name in names for label in (spec.label(name), spec.heading(name)))
    counts = Counter(label for label, _ in pairs)
    return {label: name for label, name in pairs if counts[label] == 1}


def parsed(parse: Callable[[str, Names, Labels], T], text: str, names: Names, labels: Labels, what: str) -> T:
    try:
        return parse(text, names, labels)
    except MixwrightError as error:
        shown = text if len(text) <= 120 else text[:120] + "…"
        raise MixwrightError(f'Cannot read the {what} "{shown}". {error}') from None


def _limits(spec: Spec) -> tuple[Constraint, ...]:
    bounds = [(name, each.min, each.max) for name, each in spec.responses.items()]
    bounds += [(name, each.min, each.max) for name, each in spec.formulas.items()]
    return tuple(
        limit(name, relation, value)
        for name, low, high in bounds
        for relation, value in ((">=", low), ("<=", high))
        if value is not None
    )


def limit(name: str, relation: str, value: float, reason: str = "") -> Constraint:
    sides = Expression((("name", name),)), Expression((("number", value),))
    return Constraint(f"{name} {relation} {value:.6g}{reason}", sides[0], relation, sides[1])


@dataclass(frozen=True)
class Penalty:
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


def violations(demands: Sequence[Penalty], columns: dict[str, Floats]) -> Floats:
    return sum((each.violation(columns) for each in demands), np.zeros(len(next(iter(columns.values())))))


def misses(demands: Sequence[Penalty], columns: dict[str, Floats]) -> str:
    return " and ".join(each.miss(columns) for each in demands if each.violation(columns)[0] > 0)


def penalty_of(constraint: Constraint, studied: dict[str, Floats]) -> Penalty:
    """An equality gets more slack, since a third of a total has no last decimal."""
    # Each column is turned by another offset, or a relation that the data keep would have no spread.
    columns = {name: np.roll(values, offset) for offset, (name, values) in enumerate(studied.items())}
    sides = np.abs([constraint.left.evaluate(columns), constraint.right.evaluate(columns)])
    size = float(np.median(sides[sides > 0])) if (sides > 0).any() else 1.0
    excess = constraint.excess.evaluate(columns)
    spread = float(np.ptp(excess[np.isfinite(excess)])) if np.isfinite(excess).any() else 0.0
    slack = size * (5e-5 if constraint.relation == "=" else 1e-13)
    return Penalty(constraint, max(spread, 0.01 * size), slack)


def as_constraint(equality: Equality, names: Sequence[str]) -> Constraint:
    steps: list[Step] = [("number", 0.0)]
    for j in equality.members:
        steps += [("name", names[j]), ("number", float(equality.weights[j])), ("apply", "*"), ("apply", "+")]
    text = f"{equality.written(names)}, as in every row of the data"
    return Constraint(text, Expression(tuple(steps)), "=", Expression((("number", equality.total),)))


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
