"""A model along one or two factors, on rows that could exist, and the shape of such a curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...models.fitted import FittedModel
from ...schema import Schema
from ...shap.values import BAND
from ...space.region import Region
from ...stats.collinearity import HELD
from ...stats.ties import inseparable, mixtures

CURVE_POINTS = 20
PAIR_POINTS = 12
MOST_MOVED = 128
NEIGHBOURS = 0.2  # The share of the rows, nearest in a tied factor, that each step of its curve rests on.
TOGETHER = 0.7  # The correlation from which one factor's curve is half another's.
WIGGLE = 0.1  # A turn of less than this share of a curve's height is not worth a word.


@dataclass(frozen=True)
class Ties:
    """Of the studied rows `X`: the factors that cannot be set alone."""

    schema: Schema
    X: Floats

    @cached_property
    def totals(self) -> dict[tuple[str, ...], float]:
        return mixtures(self.X, self.schema)

    @cached_property
    def sets(self) -> list[list[str]]:
        return inseparable(self.X, self.schema)

    def partners(self, factor: str) -> list[str]:
        own = {name for names in (*self.sets, *self.totals) if factor in names for name in names}
        return [name for name in self.schema.names if name in own - {factor}]

    def together(self, factor: str) -> list[str]:
        """The partners that follow it closely. A mixture's other parts only make room for it."""
        parts = {name for names in self.totals if factor in names for name in names}
        frame = pd.get_dummies(self.schema.frame(self.X), prefix_sep="\0", dtype=float).corr().abs()
        owners = frame.index.str.partition("\0").get_level_values(0)
        closest = frame[owners == factor].max().groupby(owners).max()
        return [name for name in self.partners(factor) if name not in parts and closest[name] >= TOGETHER]

    def moved(self, rows: Floats, values: dict[str, Floats]) -> Floats:
        """With these values. The other parts of a mixture keep their proportions, and fill its total."""
        rows, position = rows.copy(), self.schema.names.index
        for name, own in values.items():
            rows[:, position(name)] = own
        for parts, total in self.totals.items():
            if values.keys() & parts and (rest := [position(name) for name in parts if name not in values]):
                shares = np.where(
                    rows[:, rest].any(axis=1, keepdims=True), rows[:, rest], self.X[:, rest].mean(axis=0)
                )
                left = total - sum(own for name, own in values.items() if name in parts)
                rows[:, rest] = shares * (left / shares.sum(axis=1))[:, None]
        return rows

    def followed(self, rows: Floats, factor: str, value: float | Floats) -> Floats:
        """With this value, and its numeric partners moved no more than their ties to it demand."""
        names = self.schema.names
        parts = {name for own in self.totals if factor in own for name in own}
        j, rows = names.index(factor), rows.copy()
        free = [names.index(name) for name in self.partners(factor) if name not in parts]
        if free := [k for k in free if self.schema.numeric[k] and np.ptp(self.X[:, k])]:
            own = self.X[:, free]
            shifted = rows[:, free] + np.outer(value - rows[:, j], _least_moves(self.X[:, [j, *free]]))
            rows[:, free] = shifted.clip(own.min(axis=0), own.max(axis=0))
        return self.moved(rows, {factor: np.full(len(rows), value)})


def _least_moves(X: Floats) -> Floats:
    """(p − 1,): how far each other column of `X` (n, p) moves for a unit of the first.

    It is their regression on the first, as if all combinations that varied freely had varied alike. So a
    concrete keeps its volume, but its water is not credited with the cement that happened to come with it.
    """
    variances, vectors = np.linalg.eigh(np.corrcoef(X.T))
    along = (vectors * np.minimum(variances, HELD)) @ vectors[0] * X.std(axis=0)
    return along[1:] / along[0]


def shape_of(curve: Floats) -> str:
    """rises, falls, peaks or dips, or "" for a curve that is flat or does more than one of those."""
    slack = WIGGLE * np.ptp(curve)

    def climbs(part: Floats) -> bool:
        return bool((np.maximum.accumulate(part) - part).max() <= slack)

    top, bottom = curve.argmax(), curve.argmin()
    shapes = {
        "rises": climbs(curve),
        "falls": climbs(-curve),
        "peaks": climbs(curve[: top + 1]) and climbs(-curve[top:]),
        "dips": climbs(-curve[: bottom + 1]) and climbs(curve[bottom:]),
    }
    return next((name for name, fits in shapes.items() if fits and slack), "")


@dataclass(frozen=True)
class Slicer:
    """One response's model, with its studied rows and the codes of the background."""

    fitted: FittedModel
    ties: Ties
    background: Floats

    @property
    def schema(self) -> Schema:
        return self.ties.schema

    def curve(self, factor: str) -> pd.DataFrame:
        """factor, value (a category's position), level, mean, low, high.

        The band holds the middle of the background rows' own curves, once each is shifted to the same
        average. It has no width where the factor interacts with no other, or is tied to others.
        """
        values = self._points(factor, CURVE_POINTS)
        if self.ties.partners(factor):
            low = high = mean = self._accumulated(factor, values)
        else:
            curves, scale = self._each_row([factor], values[:, None]), self.fitted.scale
            band = np.quantile(curves - curves.mean(axis=0) + curves.mean(), BAND, axis=1)
            mean, (low, high) = curves.mean(axis=1), band.clip(scale.low, scale.high)
        levels = self.schema.levels.get(factor)
        words = [levels[int(value)] for value in values] if levels else ""
        columns = {"value": values, "level": words, "mean": mean, "low": low, "high": high}
        return pd.DataFrame({"factor": factor, **columns})

    def pair(self, x: str, y: str) -> pd.DataFrame:
        """x_factor, y_factor, x, y, mean: the partial dependence on two numbers.

        Tied factors have no mean at a pair of values that the runs never came near.
        """
        points = _crossed(self._points(x, PAIR_POINTS), self._points(y, PAIR_POINTS))
        mean = self._each_row([x, y], points).mean(axis=1)
        if y in self.ties.partners(x):
            studied = Region(np.column_stack([self._studied(x), self._studied(y)]), (0, 0))
            mean[studied.extrapolated(points)] = np.nan
        return _grid_frame(x, y, points).assign(mean=mean)

    def surface(self, x: str, y: str, held: Floats, side: int) -> pd.DataFrame:
        """x_factor, y_factor, x, y, predicted, sd (among an ensemble's members), extrapolated."""
        points = _crossed(*(np.linspace(own.min(), own.max(), side) for own in map(self._studied, (x, y))))
        rows = self._placed([x, y], points, held[None])
        return _grid_frame(x, y, points).assign(
            predicted=self.fitted.predict(rows),
            sd=self.fitted.member_sd(rows),
            extrapolated=self.fitted.region.extrapolated(rows),
        )

    def is_axis(self, factor: str) -> bool:
        return factor not in self.schema.levels and bool(np.ptp(self._studied(factor)))

    def _studied(self, factor: str) -> Floats:
        return self.ties.X[:, self.schema.names.index(factor)]

    def _points(self, factor: str, count: int) -> Floats:
        """The studied values if they are few, and otherwise even steps over their range.

        From three values on, the steps between them show where a curve turns.
        """
        values = np.unique(self._studied(factor))
        if factor in self.schema.levels or len(values) < 3:
            return values
        if len(values) > count:
            return np.linspace(values[0], values[-1], count)
        parts = (count - 1) // (len(values) - 1)
        return np.interp(np.arange(parts * (len(values) - 1) + 1) / parts, range(len(values)), values)

    def _accumulated(self, factor: str, values: Floats) -> Floats:
        """Accumulated local effects (Apley and Zhu, 2020) of a tied factor, whose partners follow it.

        Each step moves only the rows that are near it already, so that the model is never asked about others.
        """
        X, own, model = self.ties.X, self._studied(factor), self.fitted
        if factor in self.schema.levels:
            return np.array([model.predict(X[own == code][:MOST_MOVED]).mean() for code in values])
        nearby = []
        for start, end in pairwise(values):
            distances = np.abs(own - (start + end) / 2)
            near = X[distances <= max(np.quantile(distances, NEIGHBOURS), end - start) * (1 + 1e-9)]
            nearby.append(near[:: 1 + len(near) // MOST_MOVED])
        step = np.repeat(np.arange(len(nearby)), [len(near) for near in nearby])
        rows = np.vstack([X[:0], *nearby])
        before, after = (
            model.on_link_scale(self.ties.followed(rows, factor, values[k])) for k in (step, step + 1)
        )
        curve = np.append(0, np.cumsum(np.bincount(step, after - before) / np.bincount(step)))
        level = model.on_link_scale(self.background).mean() - np.interp(own, values, curve).mean()
        return model.scale.response(curve + level)

    def _placed(self, factors: Sequence[str], points: Floats, rows: Floats) -> Floats:
        """Every one of `rows` at the first point, then at the second, and so on."""
        values = dict(zip(factors, points.repeat(len(rows), axis=0).T, strict=True))
        return self.ties.moved(np.tile(rows, (len(points), 1)), values)

    def _each_row(self, factors: Sequence[str], points: Floats) -> Floats:
        """(points, background rows)."""
        return np.array(
            [self.fitted.predict(self._placed(factors, own[None], self.background)) for own in points]
        )


def _crossed(xs: Floats, ys: Floats) -> Floats:
    return np.column_stack([each.ravel() for each in np.meshgrid(xs, ys)])


def _grid_frame(x: str, y: str, points: Floats) -> pd.DataFrame:
    return pd.DataFrame({"x_factor": x, "y_factor": y, "x": points[:, 0], "y": points[:, 1]})
