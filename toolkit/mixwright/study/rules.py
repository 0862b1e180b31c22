"""A study's goals, formulas, constraints and limits, parsed."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from ..arrays import Floats
from ..errors import MixwrightError
from .dataset import Dataset
from .expression import Constraint, Expression
from .formula import Names, parse_constraint, parse_formula
from .section import Goal
from .spec import Spec

T = TypeVar("T")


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
    def of(cls, dataset: Dataset) -> "Rules":
        spec, levels = dataset.spec, dataset.schema.levels
        names = {name: levels.get(name, ()) for name in [*spec.factors, *spec.responses]}
        formulas = {}
        for name, formula in spec.formulas.items():
            formulas[name] = _parsed(parse_formula, formula.formula, names, f'formula "{name}" =')
            names[name] = ()
        constraints = [
            c for text in spec.constraints for c in _parsed(parse_constraint, text, names, "constraint")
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


def _parsed(parse: Callable[[str, Names], T], text: str, names: Names, what: str) -> T:
    try:
        return parse(text, names)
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
