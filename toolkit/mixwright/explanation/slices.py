"""A model seen along one or two factors: partial dependence and response surfaces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..evaluation.predictor import Fitted
from ..study.schema import Schema

CURVE_POINTS = 20
PAIR_POINTS = 12
BAND = (0.1, 0.9)


@dataclass(frozen=True)
class Slicer:
    """One response's model, with the codes of its studied rows `X` and of the background."""

    fitted: Fitted
    schema: Schema
    X: Floats
    background: Floats

    def curve(self, factor: str) -> pd.DataFrame:
        """factor, value (a category's position), level, mean, low, high.

        The band holds the middle of the background rows' own curves, once each is shifted to the same
        average. It has no width where the factor interacts with no other.
        """
        values = self._points(factor, CURVE_POINTS)
        curves = self._each_row([factor], values[:, None])
        low, high = np.quantile(curves - curves.mean(axis=0) + curves.mean(), BAND, axis=1)
        levels = self.schema.levels.get(factor)
        words = [levels[int(value)] for value in values] if levels else ""
        columns = {"value": values, "level": words, "mean": curves.mean(axis=1), "low": low, "high": high}
        return pd.DataFrame({"factor": factor, **columns})

    def pair(self, x: str, y: str) -> pd.DataFrame:
        """x_factor, y_factor, x, y, mean: the partial dependence on two numbers."""
        points = _crossed(self._points(x, PAIR_POINTS), self._points(y, PAIR_POINTS))
        return _grid_frame(x, y, points).assign(mean=self._each_row([x, y], points).mean(axis=1))

    def surface(self, x: str, y: str, held: Floats, side: int) -> pd.DataFrame:
        """x_factor, y_factor, x, y, predicted, sd (among an ensemble's members), extrapolated."""
        points = _crossed(*(np.linspace(own.min(), own.max(), side) for own in map(self._studied, (x, y))))
        rows = self._placed([x, y], points, held[None])
        members = [member.predict(rows)[:, 0] for member in self.fitted.members]
        return _grid_frame(x, y, points).assign(
            predicted=self.fitted.predict(rows),
            sd=np.std(members, axis=0, ddof=1) if len(members) > 1 else np.nan,
            extrapolated=self.fitted.domain.extrapolated(rows),
        )

    def middle(self) -> Floats:
        """(p,): each number's lower median, which is a studied value, and each category's commonest level."""
        codes = np.quantile(self.X, 0.5, axis=0, method="lower")
        for j in np.flatnonzero(~self.schema.numeric):
            codes[j] = np.bincount(self.X[:, j].astype(int)).argmax()
        return codes

    def is_axis(self, factor: str) -> bool:
        return factor not in self.schema.levels and bool(np.ptp(self._studied(factor)))

    def _studied(self, factor: str) -> Floats:
        return self.X[:, self.schema.names.index(factor)]

    def _points(self, factor: str, count: int) -> Floats:
        """The studied values if they are few, and otherwise even steps over their range."""
        values = np.unique(self._studied(factor))
        few = len(values) <= count or factor in self.schema.levels
        return values if few else np.linspace(values[0], values[-1], count)

    def _placed(self, factors: Sequence[str], points: Floats, rows: Floats) -> Floats:
        """Every one of `rows` at the first point, then at the second, and so on."""
        placed = np.tile(rows, (len(points), 1))
        placed[:, [self.schema.names.index(name) for name in factors]] = points.repeat(len(rows), axis=0)
        return placed

    def _each_row(self, factors: Sequence[str], points: Floats) -> Floats:
        """(points, background rows)."""
        return np.array(
            [self.fitted.predict(self._placed(factors, own[None], self.background)) for own in points]
        )


def _crossed(xs: Floats, ys: Floats) -> Floats:
    return np.column_stack([each.ravel() for each in np.meshgrid(xs, ys)])


def _grid_frame(x: str, y: str, points: Floats) -> pd.DataFrame:
    return pd.DataFrame({"x_factor": x, "y_factor": y, "x": points[:, 0], "y": points[:, 1]})
