"""The model in use along one or two factors, and two measures of importance that owe nothing to SHAP."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...models.base import Training
from ...models.fitted import FittedModel
from ...models.trees import Forest
from ...schema import Schema
from ...shap.values import BAND
from ...space.values import code_of
from ...study.dataset import Dataset
from . import FOREST_TREES, SHUFFLES, ExplainSettings, SurfaceMap
from .plan import ShapJob

CURVES = 6
MOST_SHUFFLED_ROWS = 500

Frames = Iterator[tuple[str, pd.DataFrame]]  # Each with the name of its field of Explanations.

CURVE_POINTS = 20
PAIR_POINTS = 12

MOST_ROWS_A_TREE = 2000


@dataclass(frozen=True)
class Slicer:
    """One response's model, with the codes of its studied rows `X` and of the background."""

    fitted: FittedModel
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
        return _grid_frame(x, y, points).assign(
            predicted=self.fitted.predict(rows),
            sd=self.fitted.member_sd(rows),
            extrapolated=self.fitted.region.extrapolated(rows),
        )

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


@dataclass(frozen=True)
class Viewing:
    dataset: Dataset
    job: ShapJob
    ranked: list[str]


def views(task: Viewing) -> list[tuple[str, pd.DataFrame]]:
    settings, X = ExplainSettings.of(task.dataset.spec), task.job.sample.X
    slicer = Slicer(task.job.model.fitted, task.dataset.schema, X, X[task.job.background])
    curves = [slicer.curve(name) for name in dict.fromkeys(settings.dependence or task.ranked[:CURVES])]
    frames = [("other_importances", _importances(task)), ("partial_dependence", pd.concat(curves))]
    axes = [name for name in task.ranked if slicer.is_axis(name)]
    default = [SurfaceMap(x=axes[0], y=axes[1])] if len(axes) > 1 else []
    asked = default if settings.surfaces is None else settings.surfaces
    surfaces = [each for each in asked if each.x in axes and each.y in axes]
    frames += [
        ("pair_dependence", slicer.pair(*pair)) for pair in dict.fromkeys((s.x, s.y) for s in surfaces)
    ]
    for number, surface in enumerate(surfaces, start=1):
        frames += [
            (name, own.assign(surface=number)) for name, own in _surface(task.dataset, slicer, surface)
        ]
    return [(name, frame.assign(model=task.job.model.name)) for name, frame in frames]


def _importances(task: Viewing) -> pd.DataFrame:
    spec, schema, sample = task.dataset.spec, task.dataset.schema, task.job.sample
    settings = ExplainSettings.of(spec)
    trees, shuffles = (
        settings.forest_trees or FOREST_TREES[spec.effort],
        settings.shuffles or SHUFFLES[spec.effort],
    )
    rows = np.random.default_rng(spec.seed).permutation(len(sample.y))[:MOST_SHUFFLED_ROWS]
    rises = permutation_rises(task.job.model.fitted, sample.X[rows], sample.y[rows], shuffles, spec.seed)
    forest = Forest(trees, random_state=spec.seed)
    columns = {
        "factor": schema.names,
        "forest": forest.importances(
            Training(schema, sample.X, sample.y[:, None], sample.groups), MOST_ROWS_A_TREE
        ),
        "permutation": rises.mean(axis=0),
        "permutation_sd": rises.std(axis=0, ddof=1),
    }
    return pd.DataFrame(columns).assign(trees=trees, shuffles=shuffles, shuffled_rows=len(rows))


def _surface(dataset: Dataset, slicer: Slicer, surface: SurfaceMap) -> Frames:
    names, levels, held = dataset.schema.names, dataset.schema.levels, dataset.schema.typical(slicer.X)
    for name, value in surface.at.items():
        held[names.index(name)] = code_of(dataset.schema, name, value, f"explain.surfaces.at.{name}")
    yield "surface_maps", slicer.surface(surface.x, surface.y, held, ExplainSettings.of(dataset.spec).grid)
    words = [
        levels[name][int(code)] if name in levels else "" for name, code in zip(names, held, strict=True)
    ]
    settings = pd.DataFrame({"factor": names, "value": held, "level": words})
    yield "surface_settings", settings[~settings.factor.isin([surface.x, surface.y])]


def _crossed(xs: Floats, ys: Floats) -> Floats:
    return np.column_stack([each.ravel() for each in np.meshgrid(xs, ys)])


def _grid_frame(x: str, y: str, points: Floats) -> pd.DataFrame:
    return pd.DataFrame({"x_factor": x, "y_factor": y, "x": points[:, 0], "y": points[:, 1]})


def permutation_rises(model: FittedModel, X: Floats, y: Floats, shuffles: int, seed: int) -> Floats:
    """(shuffles, p): how much the RMSE rises when one factor's values are shuffled among the rows."""
    rng = np.random.default_rng(seed)

    def rmse(rows: Floats) -> float:
        return float(np.sqrt(np.mean((model.predict(rows) - y) ** 2)))

    shuffled, alone = (X[rng.permutation(len(X))] for _ in range(shuffles)), np.eye(X.shape[1], dtype=bool)
    return np.array([[rmse(np.where(own, each, X)) for own in alone] for each in shuffled]) - rmse(X)
