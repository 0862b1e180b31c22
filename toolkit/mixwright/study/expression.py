"""Parsed arithmetic, held as steps for a stack so that evaluating it runs no text and needs no recursion."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Floats

FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "max": np.maximum,
    "min": np.minimum,
    "sqrt": np.sqrt,
}
OPERATIONS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negate": np.negative,
    "==": np.equal,
    "!=": np.not_equal,
    **FUNCTIONS,
}
Step = tuple[Literal["number", "name", "apply"], Any]


@dataclass(frozen=True)
class Expression:
    """`steps` are in postfix order."""

    steps: tuple[Step, ...]

    @property
    def names(self) -> set[str]:
        return {value for kind, value in self.steps if kind == "name"}

    def evaluate(self, columns: Mapping[str, Floats]) -> Floats:
        """One value for each row of `columns`, with NaN where the arithmetic has no finite result."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for kind, value in self.steps:
                if kind == "apply":
                    count = OPERATIONS[value].nin
                    stack[-count:] = [OPERATIONS[value](*stack[-count:]) * 1.0]
                else:
                    stack.append(columns[value] if kind == "name" else value)
        result = stack[0] + np.zeros(len(next(iter(columns.values()))))
        return np.where(np.isfinite(result), result, np.nan)

    def degree(self, degrees: Mapping[str, float]) -> float:
        """0 for a constant, 1 for a linear expression and more otherwise, given the degree of each name."""
        stack: list[float] = []
        for kind, value in self.steps:
            if kind == "apply":
                count = OPERATIONS[value].nin
                stack[-count:] = [_degree_of(value, stack[-count:])]
            else:
                stack.append(degrees[value] if kind == "name" else 0)
        return stack[0]


def _degree_of(operation: str, degrees: list[float]) -> float:
    if operation in ("+", "-", "negate") or (operation == "/" and degrees[1] == 0):
        return max(degrees)
    if operation == "*":
        return sum(degrees)
    return math.inf if any(degrees) else 0


@dataclass(frozen=True)
class Constraint:
    """`left` `relation` `right`, where the relation is one of <=, <, =, > and >=. `text` is as written."""

    text: str
    left: Expression
    relation: str
    right: Expression

    @property
    def excess(self) -> Expression:
        """Positive where an inequality is broken, and 0 where an equality holds."""
        small, large = (self.right, self.left) if ">" in self.relation else (self.left, self.right)
        return Expression((*small.steps, *large.steps, ("apply", "-")))
