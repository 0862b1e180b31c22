"""What is computed for the model in use, once its SHAP values have ranked the factors."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...models.base import Training
from ...models.fitted import FittedModel
from ...models.trees import Forest
from ...space.values import code_of
from ...study.dataset import Dataset
from . import FOREST_TREES, SHUFFLES, ExplainSettings, SurfaceMap
from .curves import Slicer, Ties, shape_of
from .plan import ShapJob

CURVES = 6
AGREEING = 0.5  # The correlation between two models' curves below which they tell different stories.
MOST_SHUFFLED_ROWS = 500

Frames = Iterator[tuple[str, pd.DataFrame]]  # Each with the name of its field of Explanations.


MOST_ROWS_A_TREE = 2000


@dataclass(frozen=True)
class Viewing:
    dataset: Dataset
    job: ShapJob
    ranked: list[str]


def views(task: Viewing) -> list[tuple[str, pd.DataFrame]]:
    settings, X = ExplainSettings.of(task.dataset.spec), task.job.sample.X
    slicer = Slicer(task.job.model.fitted, Ties(task.dataset.schema, X), X[task.job.background])
    curve = cache(slicer.curve)
    curves = [curve(name) for name in dict.fromkeys(settings.dependence or task.ranked[:CURVES])]
    frames = [("other_importances", _importances(task)), ("partial_dependence", pd.concat(curves))]
    frames += _effects(task, slicer, curve)
    axes = [name for name in task.ranked if slicer.is_axis(name)]
    default = [SurfaceMap(x=axes[0], y=axes[1])] if len(axes) > 1 else []
    asked = default if settings.surfaces is None else settings.surfaces
    surfaces = [each for each in asked if each.x in axes and each.y in axes]
    frames += [
        ("pair_dependence", slicer.pair(*pair)) for pair in dict.fromkeys((s.x, s.y) for s in surfaces)
    ]
    for number, surface in enumerate(surfaces, start=1):
        frames += [
            (name, own.assign(surface=number))
            for name, own in _surface(task.dataset, slicer, surface, follow=settings.surfaces is None)
        ]
    return [(name, frame.assign(model=task.job.model.name)) for name, frame in frames]


def _effects(task: Viewing, slicer: Slicer, curve: Callable[[str], pd.DataFrame]) -> Frames:
    """What can be said of each leading factor, and which factors move with it."""
    parts = {name for names in slicer.ties.totals for name in names}
    rows = []
    for name in (name for k, name in enumerate(task.ranked) if k < CURVES or name in parts):
        mean, levels = curve(name)["mean"], curve(name)["level"]
        theirs = (replace(slicer, fitted=rival).curve(name)["mean"] for rival in task.job.rivals)
        agreed = np.ptp(mean) > 0 and all(np.ptp(own) > 0 and mean.corr(own) >= AGREEING for own in theirs)
        shape = "highest" if name in slicer.schema.levels else shape_of(mean.to_numpy())
        level, tied = levels[mean.idxmax()], bool(slicer.ties.partners(name))
        if tied and name not in parts and _contradicted(task, name, shape):
            shape = ""
        rows.append((name, shape, level, np.ptp(mean), agreed, tied, name in parts))
        if tied:
            yield "moving_together", pd.DataFrame({"partner": slicer.ties.together(name)}).assign(factor=name)
    yield (
        "effects",
        pd.DataFrame(rows, columns=["factor", "shape", "level", "height", "agreed", "tied", "in_total"]),
    )


def _contradicted(task: Viewing, factor: str, shape: str) -> bool:
    """Whether the measurements clearly go the other way, so that all rests on how its partners move."""
    sample, sign = task.job.sample, {"rises": 1, "falls": -1}.get(shape)
    if sign is None:
        return False
    x, y = sample.X[:, task.dataset.schema.names.index(factor)], sample.y
    return bool(sign * np.corrcoef(x, y)[0, 1] < -2 / np.sqrt(len(y)))  # Two standard errors.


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


@dataclass(frozen=True)
class Following(Ties):
    """Numbers that cannot be set alone lie on their least-squares plane over a map's axes.

    Held fixed, they would leave the map a sliver of recipes that could be made.
    """

    def followers(self, axes: Collection[str]) -> list[str]:
        numbers = [name for name in self.schema.names if name not in (*axes, *self.schema.levels)]
        return [name for name in numbers if self.partners(name)]

    def moved(self, rows: Floats, values: dict[str, Floats]) -> Floats:
        axes, rest = (
            [self.schema.names.index(name) for name in own] for own in (values, self.followers(values))
        )
        rows, centre = rows.copy(), self.X.mean(axis=0)
        slopes = np.linalg.lstsq((self.X - centre)[:, axes], (self.X - centre)[:, rest])[0]
        rows[:, axes] = np.column_stack(list(values.values()))
        plane = centre[rest] + (rows - centre)[:, axes] @ slopes
        rows[:, rest] = plane.clip(self.X[:, rest].min(axis=0), self.X[:, rest].max(axis=0))
        return rows


def _surface(dataset: Dataset, slicer: Slicer, surface: SurfaceMap, follow: bool) -> Frames:
    """A map that the study asks for holds every other factor, as it says."""
    moving = [surface.x, surface.y]
    if follow:
        ties = Following(dataset.schema, slicer.ties.X)
        slicer, moving = replace(slicer, ties=ties), [*moving, *ties.followers(moving)]
    names, levels, held = dataset.schema.names, dataset.schema.levels, dataset.schema.typical(slicer.ties.X)
    for name, value in surface.at.items():
        held[names.index(name)] = code_of(dataset.schema, name, value, f"explain.surfaces.at.{name}")
    yield "surface_maps", slicer.surface(surface.x, surface.y, held, ExplainSettings.of(dataset.spec).grid)
    words = [
        levels[name][int(code)] if name in levels else "" for name, code in zip(names, held, strict=True)
    ]
    settings = pd.DataFrame({"factor": names, "value": held, "level": words})
    yield "surface_settings", settings[~settings.factor.isin(moving)]


def permutation_rises(model: FittedModel, X: Floats, y: Floats, shuffles: int, seed: int) -> Floats:
    """(shuffles, p): how much the RMSE rises when one factor's values are shuffled among the rows."""
    rng = np.random.default_rng(seed)

    def rmse(rows: Floats) -> float:
        return float(np.sqrt(np.mean((model.predict(rows) - y) ** 2)))

    shuffled, alone = (X[rng.permutation(len(X))] for _ in range(shuffles)), np.eye(X.shape[1], dtype=bool)
    return np.array([[rmse(np.where(own, each, X)) for own in alone] for each in shuffled]) - rmse(X)
