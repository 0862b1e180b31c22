"""The studied region: every blend of real runs, and so every total, ratio and linear bound that they keep."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..stats.groups import is_designed, joined, settings_of

FLAGGED = 0.05  # The share of new runs from the same campaign that the flag is set to mark.
# In shares of the factors' ranges. Less is about how well a lab sets a factor; 1 is an unstudied combination.
LEAST_REACH, MOST_REACH = 0.05, 0.9
TIED = 0.01  # A level is tied to its settings if a random assignment would hardly ever confine it so.
MOST_CORNERS = 400  # Of a hull. Its outermost runs span nearly all of it.
MOST_HELD_OUT = 200
# Along an axis in which the runs hardly vary, such as a mixture's total, this much is put down to rounding,
# and the axis counts as this wide at least. Both are in shares of the factors' ranges.
ROUNDING, THINNEST = 0.005, 0.02
_PINNED = 30.0  # The weight of a factor which must not move.


@dataclass(frozen=True)
class Region:
    """Of the studied rows `X` (n, p), in factor codes. `counts` is Schema.counts.

    Distances count a number by its share of the studied range, and likewise each principal axis: a total that
    varied little is soon left behind. The region is the convex hull of the rows, with three amendments. A
    factor that was crossed with every other, as in a factorial or an orthogonal array, is free within its
    range. A category that the data tie to other settings has a hull for each level. Two ingredients that
    never met are not combined. Each breach of the last two counts as 1.
    """

    X: Floats
    counts: tuple[int, ...]
    groups: Ints | None = None

    def distance(self, X: Floats, blends: Bools | None = None) -> Floats:
        """0 inside the region. A row with a gap is far from it. `blends` are known to be blends of runs."""
        gaps = np.isnan(X)
        X = np.where(gaps, self.X[0], X)
        Z, distances = self._scaled(X), np.zeros(len(X))
        for rows, corners in self._by_cell(X):
            rows = rows if blends is None or corners is None else rows & ~blends
            points = Z[rows][:, self._blended]
            distances[rows] = (
                1 if corners is None else np.linalg.norm(_onto(corners, points) - points, axis=1)
            )
        # A hull of the outermost runs only may leave a few others just outside.
        if len(self.X) > MOST_CORNERS and (outside := distances > 0).any():
            distances[outside] = np.minimum(distances[outside], self.nearest(X[outside])[0])
        distances = np.maximum(distances, _overshoot(Z[:, self._blended], *self._extents))
        beyond = np.linalg.norm((Z - Z.clip(0, 1))[:, self._numeric & ~self._blended], axis=1)
        strange = sum(~np.isin(X[:, j], self.X[:, j]) for j in np.flatnonzero(~self._numeric))
        unmet = sum((X[:, a] > 0) & (X[:, b] > 0) for a, b in self._never_met)
        return np.hypot(distances, beyond) + strange + unmet + gaps.sum(axis=1)

    def extrapolated(self, X: Floats) -> Bools:
        return self.distance(X) > self.reach

    def has_levels(self, row: Floats) -> bool:
        """Whether any part of the region has this row's levels."""
        studied = (row[~self._numeric] == self.X[:, ~self._numeric]).any(axis=0).all()
        return bool(studied) and tuple(row[self._tied].tolist()) in self._corners

    @property
    def has_exclusions(self) -> bool:
        """Whether some level keeps to its own settings, or some ingredients never met."""
        return bool(self._tied.any() or self._never_met)

    @cached_property
    def reach(self) -> float:
        """The distance past which a row is flagged: how far outside the others the studied groups lie.

        A design has no such stragglers. Its region is what was planned.
        """
        if is_designed(self.X, self._numeric):
            return LEAST_REACH
        settings, Z = settings_of(self.X), self._scaled(self.X)[:, self._blended]
        groups = (
            settings
            if self.groups is None
            else joined(settings, np.unique(self.groups, return_inverse=True)[1])
        )
        cells, distances = settings_of(self.X * self._tied), []
        for row in np.random.default_rng(0).permutation(len(Z))[:MOST_HELD_OUT]:
            others, point = self._outermost & (groups != groups[row]), Z[[row]]
            if (alike := others & (cells == cells[row])).any():
                off_hull = float(np.linalg.norm(_onto(Z[alike], point) - point))
                distances.append(max(off_hull, _overshoot(point, *_extents_of(Z[others]))[0]))
            else:
                distances.append(1.0)
        return float(np.clip(np.quantile(distances, 1 - FLAGGED, method="higher"), LEAST_REACH, MOST_REACH))

    def drawn_in(self, X: Floats, pinned: Bools) -> Floats:
        """Each row moved to the nearest blend of studied rows with its levels. What is `pinned` stays."""
        Z, weights = self._unmixed(self._scaled(X)), np.where(pinned, _PINNED, 1)[self._blended]
        for rows, corners in self._by_cell(X):
            if corners is not None:
                cells = np.ix_(rows, self._blended)
                Z[cells] = _onto(corners * weights, Z[cells] * weights) / weights
        return np.where(self._blended, self._low + self._unmixed(Z) * self.span, X)

    def are_near(self, X: Floats, drawn: Floats, slack: float) -> Bools:
        """Which rows lie within `slack` of the hull, going by where they were `drawn` in to."""
        moves = ((X - drawn) / self.span)[:, self._blended]
        # Leaving out an ingredient takes a blend off the hull again.
        return (np.linalg.norm(moves, axis=1) <= slack) & (not self._never_met)

    def nearest(self, X: Floats) -> tuple[Floats, Ints]:
        """The distance to the nearest studied row, and its position.

        Another level of a category counts as 1.
        """
        points, studied = self._with_levels(X), self._studied
        step = max(16, 200_000 // len(studied))  # A matrix product stays quick with many factors.
        blocks = (
            (studied**2).sum(axis=1) - 2 * points[k : k + step] @ studied.T
            for k in range(0, len(X) or 1, step)
        )
        found = np.concatenate([block.argmin(axis=1) for block in blocks])
        return np.linalg.norm(points - studied[found], axis=1), found

    def plain(self) -> dict[str, object]:
        """All that `extrapolated` rests on, for explorer/assets/region.js, which repeats `distance`."""
        return {
            "X": self.X,
            "low": self._low,
            "span": self.span,
            "numeric": self._numeric,
            "blended": np.flatnonzero(self._blended),
            "tied": np.flatnonzero(self._tied),
            "hulls": [{"levels": cell, "corners": own} for cell, own in sorted(self._corners.items())],
            "extents": dict(zip(("axes", "low", "high"), self._extents, strict=True)),
            "rounding": ROUNDING,
            "thinnest": THINNEST,
            "neverMet": self._never_met,
            "partial": len(self.X) > MOST_CORNERS,
            "reach": self.reach,
        }

    @cached_property
    def span(self) -> Floats:
        return np.where(np.ptp(self.X, axis=0) > 0, np.ptp(self.X, axis=0), 1.0)

    @cached_property
    def _low(self) -> Floats:
        return self.X.min(axis=0)

    @cached_property
    def _numeric(self) -> Bools:
        return np.array(self.counts) == 0

    @cached_property
    def _studied(self) -> Floats:
        return self._with_levels(self.X)

    def _scaled(self, X: Floats) -> Floats:
        return (X - self._low) / self.span

    def _with_levels(self, X: Floats) -> Floats:
        levels = [(X[:, [j]] == np.arange(count)) / np.sqrt(2) for j, count in enumerate(self.counts)]
        return np.hstack([self._scaled(X)[:, self._numeric], *levels])

    @cached_property
    def _crossed(self) -> Bools:
        """Whether each end or level of a factor was run with each end or level of every other."""
        ends = [
            (x[:, None] == (np.unique(x) if count else np.unique([x.min(), x.max()]))) * 1.0
            for x, count in zip(self.X.T, self.counts, strict=True)
        ]
        owners, marks = np.repeat(range(len(ends)), [own.shape[1] for own in ends]), np.hstack(ends)
        missed = (marks.T @ marks == 0) & (owners[:, None] != owners)
        return np.bincount(owners, missed.any(axis=1)) == 0

    @cached_property
    def _blended(self) -> Bools:
        return self._numeric & ~self._crossed

    @cached_property
    def _tied(self) -> Bools:
        """The categories whose levels were each run at their own settings."""
        rows = np.unique(self.X, axis=0)
        return np.array(
            [
                bool(count) and not free and _is_confined(rows, j, self._numeric)
                for j, (count, free) in enumerate(zip(self.counts, self._crossed, strict=True))
            ]
        )

    @cached_property
    def _never_met(self) -> list[tuple[int, int]]:
        """Pairs of ingredients, which are numbers that some runs go without."""
        used = self.X > 0
        ingredients = np.flatnonzero(self._numeric & (self._low == 0) & used.any(axis=0)).tolist()
        return [(a, b) for a, b in combinations(ingredients, 2) if not (used[:, a] & used[:, b]).any()]

    def _unmixed(self, Z: Floats) -> Floats:
        """Of two ingredients that never met, the lesser is left out."""
        for a, b in self._never_met:
            Z[np.arange(len(Z)), np.where(Z[:, a] < Z[:, b], a, b)] = 0
        return Z

    @cached_property
    def _outermost(self) -> Bools:
        """The rows that span the hulls: each distinct one or, of too many, those most often extreme."""
        Z, cells = self._scaled(self.X)[:, self._blended], settings_of(self.X * self._tied)
        kept = np.isin(
            np.arange(len(Z)), np.unique(np.column_stack([cells, Z]), axis=0, return_index=True)[1]
        )
        directions = np.random.default_rng(0).normal(size=(5 * MOST_CORNERS, Z.shape[1]))
        for cell in np.flatnonzero(np.bincount(cells, kept) > MOST_CORNERS):
            rows = np.flatnonzero(kept & (cells == cell))
            own = Z[rows]
            wins = np.bincount([np.argmax(own @ each) for each in directions], minlength=len(rows))
            wins[[*own.argmin(axis=0), *own.argmax(axis=0)]] = len(directions)
            kept[rows[np.argsort(-wins, kind="stable")[MOST_CORNERS:]]] = False
        return kept

    @cached_property
    def _corners(self) -> dict[tuple[float, ...], Floats]:
        X = self.X[self._outermost]
        levels, Z = X[:, self._tied], self._scaled(X)[:, self._blended]
        return {cell: Z[(levels == cell).all(axis=1)] for cell in set(map(tuple, levels.tolist()))}

    @cached_property
    def _extents(self) -> tuple[Floats, Floats, Floats]:
        return _extents_of(self._scaled(self.X)[:, self._blended])

    def _by_cell(self, X: Floats) -> Iterator[tuple[Bools, Floats | None]]:
        """The rows with each combination of tied levels, and the corners of its hull if it was studied."""
        levels = X[:, self._tied]
        for cell in set(map(tuple, levels.tolist())):
            yield (levels == cell).all(axis=1), self._corners.get(cell)


def _is_confined(rows: Floats, j: int, numeric: Bools) -> bool:
    """Whether some level of category j keeps to part of another factor's range or levels, beyond chance."""
    chances = []
    for own in (rows[:, j] == level for level in np.unique(rows[:, j])):
        for k, x in enumerate(rows.T):
            within = (x >= x[own].min()) & (x <= x[own].max()) if numeric[k] else np.isin(x, x[own])
            if k != j and numeric[k] and np.array_equal(x == 0, own):
                return True  # A control, such as no fibre at a dose of 0, however few its runs.
            # The level's own rows set the ends, so only the others could have fallen outside.
            free = own.sum() - (min(2, len(np.unique(x[own]))) if numeric[k] else len(np.unique(x[own])))
            chances.append(1.0 if k == j else own.sum() * within.mean() ** free)
    return bool(min(chances) * len(chances) < TIED)


def _extents_of(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The principal axes (d, d) of `points` (n, d), as columns, with the least and the most along each."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    along = points @ axes
    return axes, along.min(axis=0), along.max(axis=0)


def _overshoot(points: Floats, axes: Floats, low: Floats, high: Floats) -> Floats:
    """How far each point lies past the ends of any axis, as a share of that axis's length."""
    along = points @ axes
    past = np.abs(along - along.clip(low, high)) - ROUNDING
    return np.max(past / np.maximum(high - low, THINNEST), axis=1, initial=0)


def _onto(corners: Floats, points: Floats) -> Floats:
    """The nearest blend of `corners` (m, d) to each of `points` (n, d)."""
    if not corners.shape[1]:
        return points
    from .hull import nearest_blends  # A design has nothing to blend, and need not wait for numba.

    return nearest_blends(np.array(corners.T, order="C"), np.array(points, order="C"))
