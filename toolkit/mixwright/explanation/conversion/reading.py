"""What the readers of users' models share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...arrays import Floats
from ...models.surrogate import Form
from ..calling import library

Step = Callable[[Any], Any]


class NotExact(Exception):
    """The model does something that no form does, so it is explained through its predictions."""


@dataclass(frozen=True)
class Reading:
    """form(steps(table)) @ mixing. Each column that the steps put out depends on one column of the table.

    Constant offsets are left out, because they move the baseline and no SHAP value.
    """

    form: Form
    mixing: Floats = field(default_factory=lambda: np.ones((1, 1)))
    steps: tuple[Step, ...] = ()

    def inputs(self, table: Any) -> Floats:
        for step in self.steps:
            table = step(table)
        return numbers(table)


def require(condition: object) -> None:
    if not condition:
        raise NotExact


def kind(model: object) -> str:
    """The name of a library's own class. A user's subclass may compute anything, so it has none."""
    return type(model).__name__ if library(model) in ("sklearn", "xgboost") else ""


def dense(table: Any) -> Any:
    return table.toarray() if hasattr(table, "toarray") else table


def numbers(table: Any) -> Floats:
    """Each library has its own rule for a missing value or a word, and a form has none."""
    try:
        array = np.asarray(dense(table), dtype=float)
    except (TypeError, ValueError):
        raise NotExact from None
    require(np.isfinite(array).all())
    return array


def mixed(readings: Iterable[Reading], matrix: Floats) -> list[Reading]:
    return [replace(each, mixing=each.mixing @ matrix) for each in readings]


def scaled(readings: Iterable[Reading], factor: float | Floats) -> list[Reading]:
    return [replace(each, mixing=each.mixing * factor) for each in readings]


def after(steps: Iterable[Step], readings: Iterable[Reading]) -> list[Reading]:
    first = tuple(steps)
    return [replace(each, steps=first + each.steps) for each in readings]


def one_for_each(forms: list[Any]) -> list[Reading]:
    """From one form for each response."""
    return [Reading(form, np.eye(len(forms))[[k]]) for k, form in enumerate(forms)]
