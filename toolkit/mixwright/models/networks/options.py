"""Checks of a network's options, each of which returns the value as a plain Python one."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...errors import MixwrightError, quoted

WIDEST = 4096
MOST_STEPS = 1_000_000


class Options:
    """Reads the options of `model` by name."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def whole(self, name: str, low: int, high: int) -> int:
        value = getattr(self.model, name)
        self._require(_is_whole(value, low, high), name, f"a whole number from {low} to {high:,}")
        return int(value)

    def positive(self, name: str) -> float:
        value = getattr(self.model, name)
        self._require(_is_number(value, math.inf) and value > 0, name, "a number above 0")
        return float(value)

    def at_least_zero(self, name: str) -> float:
        value = getattr(self.model, name)
        self._require(_is_number(value, math.inf), name, "a number of at least 0")
        return float(value)

    def share(self, name: str) -> float:
        value = getattr(self.model, name)
        self._require(_is_number(value, 1), name, "a number of at least 0 and below 1")
        return float(value)

    def flag(self, name: str) -> bool:
        value = getattr(self.model, name)
        self._require(isinstance(value, bool | np.bool_), name, "true or false")
        return bool(value)

    def choice(self, name: str, choices: Sequence[str]) -> str:
        value = getattr(self.model, name)
        self._require(isinstance(value, str) and value in choices, name, f"one of {quoted(choices)}")
        return str(value)

    def widths(self, name: str) -> tuple[int, ...]:
        values = _items(getattr(self.model, name))
        fine = 1 <= len(values) <= 20 and all(_is_whole(value, 1, WIDEST) for value in values)
        self._require(fine, name, f"a list of 1 to 20 whole numbers from 1 to {WIDEST:,}, such as [64, 32]")
        return tuple(int(value) for value in values)

    def rates(self, name: str, count: int, leading: int) -> tuple[float, ...]:
        """`count` shares, from a list of them all or from one number for the `leading` ones."""
        given = getattr(self.model, name)
        values = _items(given) or [given if k < leading else 0 for k in range(count)]
        fine = len(values) == count and all(_is_number(value, 1) for value in values)
        self._require(fine, name, f"a number of at least 0 and below 1, or a list of {count}, one a layer")
        return tuple(float(value) for value in values)

    def seed(self) -> int:
        """`random_state`, or a fresh seed if that is None."""
        if self.model.random_state is None:
            return int(np.random.default_rng().integers(2**32))
        return self.whole("random_state", 0, 2**32 - 1)

    def _require(self, fine: bool, name: str, expected: str) -> None:
        if not fine:
            found = getattr(self.model, name)
            raise MixwrightError(
                f'The option {name} of "{self.model.name}" must be {expected}, not {found!r}.'
            )


def _is_whole(value: Any, low: int, high: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high


def _is_number(value: Any, below: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < below


def _items(value: Any) -> list[Any]:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    return list(value) if isinstance(value, list | tuple) else []
