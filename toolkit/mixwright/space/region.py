"""Where the data can speak: inside the studied ranges and near the studied combinations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..stats.collinearity import total_spread, weak_directions

_NOISE = 1e-9
_ALWAYS_CLOSE = 0.25  # A step of a five-level design, in shares of a range.
_THINNEST = 0.01  # In standard deviations of the factors: room for a mixture that was written to 3 decimals.


@dataclass(frozen=True)
class Slabs:
    """The rows x with low <= weights @ x <= high, for `weights` (k, p)."""

    weights: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Region:
    """The region around the studied rows `X` (n, p), in factor codes. `counts` is Schema.counts.

    A row is inside if its levels were studied, its numbers are within their studied ranges, it is within
    the studied range of each `thin` combination of factors, and a studied row is within `reach` of it.
    """

    X: Floats
    counts: tuple[int, ...]

    def nearest(self, X: Floats) -> tuple[Floats, Ints]:
        """The distance to the nearest studied row, and its position.

        A number counts by its share of the studied range, and another level of a category counts as 1.
        """
        points, (studied, positions) = self._scaled(X), self._distinct
        found = np.concatenate([block.argmin(axis=1) for block in self._remoteness(points)])
        return np.linalg.norm(points - studied[found], axis=1), positions[found]

    def extrapolated(self, X: Floats) -> Bools:
        return ~(self.excess(X, self.reach) == 0)

    def excess(self, X: Floats, reach: float) -> Floats:
        """How far each row is outside, in shares of the studied ranges: 0 inside, NaN for a missing value."""
        low, high = self._ranges
        along = X @ self.thin.weights.T
        gaps = [
            np.maximum(low - X, X - high) / self._span,
            np.maximum(self.thin.low - along, along - self.thin.high),
            self.nearest(X)[0][:, None] - reach,
            *(~np.isin(X[:, [j]], levels) for j, levels in self._levels.items()),
        ]
        return np.maximum(np.hstack(gaps) - _NOISE, 0).sum(axis=1)

    @cached_property
    def reach(self) -> float:
        """How far from every studied row a row may be before it counts as extrapolated."""
        return self._spacing(0.98)  # So that one new row in fifty from the same campaign is flagged.

    @cached_property
    def close(self) -> float:
        """A shorter reach for a search, which would otherwise end at the very limit of what is accepted."""
        # The loneliest quarter of the rows are no evidence that their surroundings were studied.
        return max(self._spacing(0.75), min(self.reach, _ALWAYS_CLOSE))

    def _spacing(self, share: float) -> float:
        """The distance within which a `share` of the studied rows have company.

        It is at least the half diagonal of the widest gaps, which covers each cell of a factorial design.
        """
        gaps = np.diff(np.sort(self.X, axis=0), axis=0).max(axis=0, initial=0) / self._span
        usual = np.quantile(self._company, share, method="lower")
        return float(max(usual, np.linalg.norm(gaps[self._varying]) / 2))

    @cached_property
    def _company(self) -> Floats:
        """For up to 1,000 studied rows, the distance that takes in two others, as one is often a repeat.

        With three numbers or more it also takes in a row that differs in more than one of them: the same
        mix at another age says nothing of how far apart the mixes are.
        """
        studied = self._distinct[0]
        points, last = studied[:: -(-len(studied) // 1000)], min(12, len(studied) - 1)
        near = np.vstack([block.argpartition(last)[:, : last + 1] for block in self._remoteness(points)])
        offsets = studied[near] - points[:, None]
        distances = np.linalg.norm(offsets, axis=2)
        unlike = (np.count_nonzero(offsets, axis=2) > 1) & (self._varying.sum() > 2)
        other = np.nan_to_num(np.where(unlike, distances, np.inf).min(axis=1), posinf=0)
        return np.maximum(np.sort(distances)[:, min(2, last)], other)

    @cached_property
    def thin(self) -> Slabs:
        """The combinations of factors that the data hardly vary, such as a total mass, with their ranges."""
        weights = np.unique(np.reshape(list(self._thin_directions()), (-1, len(self.counts))), axis=0)
        weights /= np.linalg.norm(weights * self._span, axis=1, keepdims=True)
        along = self.X @ weights.T
        low, high = along.min(axis=0), along.max(axis=0)
        spare = np.maximum(
            _THINNEST * np.linalg.norm(weights * self.X.std(axis=0), axis=1) - (high - low) / 2, 0
        )
        return Slabs(weights, low - spare, high + spare)

    def _thin_directions(self) -> Iterator[Floats]:
        varying, rows = self._varying, self.X[self._distinct[1]]
        if varying.sum() < 2:
            return
        spread = rows.std(axis=0)
        # Half of the least variance that independent factors show by chance (Marchenko and Pastur's edge).
        limit = max(0.5 * max(0, 1 - np.sqrt(varying.sum() / len(rows))) ** 2, _NOISE)
        for vector in weak_directions(rows[:, varying], limit):
            loadings = np.zeros(len(varying))
            loadings[varying] = vector * np.sign(vector.sum() or 1)
            yield loadings / np.where(varying, spread, 1)
            # Ingredients that fill a volume also have a narrow plain total, which is what a reader checks.
            for parts in (loadings > 0.1, varying):
                if total_spread(rows[:, parts]) < 0.5:
                    yield parts.astype(float)

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats]:
        return self.X.min(axis=0), self.X.max(axis=0)

    @cached_property
    def _span(self) -> Floats:
        low, high = self._ranges
        return np.where(high > low, high - low, 1.0)

    @cached_property
    def _varying(self) -> Bools:
        return (np.array(self.counts) == 0) & (self._ranges[1] > self._ranges[0])

    @cached_property
    def _levels(self) -> dict[int, Floats]:
        return {j: np.unique(self.X[:, j]) for j, count in enumerate(self.counts) if count}

    @cached_property
    def _distinct(self) -> tuple[Floats, Ints]:
        """The scaled studied rows without repeats, and where each first occurs."""
        positions = np.sort(np.unique(self.X, axis=0, return_index=True)[1])
        return self._scaled(self.X[positions]), positions

    @cached_property
    def _products(self) -> Floats:
        studied = self._distinct[0]
        return np.vstack([-2 * studied.T, (studied**2).sum(axis=1)])

    def _scaled(self, X: Floats) -> Floats:
        numbers = ((X - self._ranges[0]) / self._span)[:, np.array(self.counts) == 0]
        levels = [(X[:, [j]] == np.arange(self.counts[j])) / np.sqrt(2) for j in self._levels]
        return np.hstack([numbers, *levels])

    def _remoteness(self, points: Floats) -> Iterator[Floats]:
        """Blocks of squared distances to the studied rows, less each point's own squared length.

        A matrix product stays quick with many factors, where a k-d tree does not.
        """
        padded = np.column_stack([points, np.ones(len(points))])
        step = max(16, 200_000 // self._products.shape[1])
        return (padded[start : start + step] @ self._products for start in range(0, len(points) or 1, step))
