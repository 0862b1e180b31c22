"""The recipes that a search may propose, and how any point is moved to one of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats
from ..stats.domain import Slabs
from ..study.choices import Choices
from .equalities import Equality, settled

FEW = 12


@dataclass(frozen=True)
class Space:
    """Each factor's choices. Points are drawn into `slabs`, and recipes keep the `equalities` exactly."""

    choices: tuple[Choices, ...]
    numeric: Bools
    slabs: Slabs
    equalities: tuple[Equality, ...] = ()

    @cached_property
    def low(self) -> Floats:
        return np.array([each.low for each in self.choices])

    @cached_property
    def high(self) -> Floats:
        return np.array([each.high for each in self.choices])

    @cached_property
    def coarse(self) -> list[int]:
        """The factors with so few choices that a small mutation would be rounded away."""
        return [
            j
            for j, each in enumerate(self.choices)
            if each.count > 1 and (each.count <= FEW or not self.numeric[j])
        ]

    @property
    def size(self) -> int:
        return math.prod(each.count for each in self.choices)

    def holding(self, values: dict[int, float]) -> "Space":
        """The same space with some factors fixed."""
        choices = (Choices.among([values[j]]) if j in values else each for j, each in enumerate(self.choices))
        return replace(self, choices=tuple(choices))

    def everything(self) -> Floats:
        grids = np.meshgrid(*(each.values() for each in self.choices if each.count > 1), indexing="ij")
        X = np.tile(self.low, (self.size, 1))
        X[:, self.low < self.high] = np.reshape(grids, (-1, self.size)).T
        return X

    def random(self, count: int, rng: np.random.Generator) -> Floats:
        X = rng.uniform(self.low, self.high, (count, len(self.choices)))
        return self.redrawn(X, 1.0, rng)

    def redrawn(self, X: Floats, chance: float, rng: np.random.Generator) -> Floats:
        """Each coarse factor is, by `chance`, given any of its choices."""
        X = X.copy()
        for j in self.coarse:
            rows = np.flatnonzero(rng.random(len(X)) < chance)
            X[rows, j] = rng.choice(self.choices[j].values(), len(rows))
        return X

    def recipes(self, X: Floats) -> Floats:
        """The points as they will be printed: drawn inside, rounded, and with their totals made exact."""
        X = self._drawn_in(X.clip(self.low, self.high))
        X = np.column_stack([each.nearest(column) for each, column in zip(self.choices, X.T, strict=True)])
        return settled(X, self.equalities, self.choices) if self.equalities else X

    def _drawn_in(self, X: Floats) -> Floats:
        """Projects onto one slab after another. A factor that is pressed against its bound stays there."""
        ease = np.where(self.numeric, self.high - self.low, 0) ** 2
        for _ in range(6):
            moved = False
            for weights, low, high in zip(self.slabs.weights, self.slabs.low, self.slabs.high, strict=True):
                along = X @ weights
                gaps = along.clip(low, high) - along
                if len(rows := np.flatnonzero(np.abs(gaps) > 1e-6 * math.sqrt(weights**2 @ ease))):
                    X[rows], moved = self._shifted(X[rows], gaps[rows], weights, ease), True
            if not moved:
                break
        return X

    def _shifted(self, X: Floats, gaps: Floats, weights: Floats, ease: Floats) -> Floats:
        rising = np.outer(gaps, weights) > 0
        direction = weights * ease * np.where(rising, self.high > X, self.low < X)
        reach = direction @ weights
        length = np.divide(gaps, reach, out=np.zeros(len(X)), where=reach > 0)
        return (X + length[:, None] * direction).clip(self.low, self.high)


def joined(rows: Sequence[tuple[Floats, float, float]], factors: int) -> Slabs:
    """From (weights, low, high) of each."""
    table = np.reshape([[*weights, low, high] for weights, low, high in rows], (-1, factors + 2))
    return Slabs(table[:, :-2], table[:, -2], table[:, -1])
