"""What is computed for the model in use, once its SHAP values have ranked the factors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evaluation.predictor import Fitted
from ..study.choices import code_of
from ..study.dataset import Dataset
from ..study.explain_settings import Surface
from .importances import forest_importance, permutation_rises
from .plan import SIZES, Job
from .slices import Slicer

CURVES = 6
MOST_SHUFFLED_ROWS = 500

Frames = Iterator[tuple[str, pd.DataFrame]]  # Each with the name of its field of Explanations.


@dataclass(frozen=True)
class Viewing:
    dataset: Dataset
    job: Job
    fitted: Fitted
    ranked: list[str]


def views(task: Viewing) -> list[tuple[str, pd.DataFrame]]:
    settings, X = task.dataset.spec.explain, task.job.sample.X
    slicer = Slicer(task.fitted, task.dataset.schema, X, X[task.job.background])
    curves = [slicer.curve(name) for name in dict.fromkeys(settings.dependence or task.ranked[:CURVES])]
    frames = [("other_importances", _importances(task)), ("partial_dependence", pd.concat(curves))]
    axes = [name for name in task.ranked if slicer.is_axis(name)]
    default = [Surface(x=axes[0], y=axes[1])] if len(axes) > 1 else []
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
    sizes = SIZES[spec.effort]
    trees, shuffles = spec.explain.forest_trees or sizes.forest_trees, spec.explain.shuffles or sizes.shuffles
    rows = np.random.default_rng(spec.seed).permutation(len(sample.y))[:MOST_SHUFFLED_ROWS]
    rises = permutation_rises(task.job.model.surrogate, sample.X[rows], sample.y[rows], shuffles, spec.seed)
    columns = {
        "factor": schema.names,
        "forest": forest_importance(sample.X, sample.y, schema.counts, trees, spec.seed),
        "permutation": rises.mean(axis=0),
        "permutation_sd": rises.std(axis=0, ddof=1),
    }
    return pd.DataFrame(columns).assign(trees=trees, shuffles=shuffles, shuffled_rows=len(rows))


def _surface(dataset: Dataset, slicer: Slicer, surface: Surface) -> Frames:
    names, levels, held = dataset.schema.names, dataset.schema.levels, slicer.middle()
    for name, value in surface.at.items():
        held[names.index(name)] = code_of(dataset, name, value, f"explain.surfaces.at.{name}")
    yield "surface_maps", slicer.surface(surface.x, surface.y, held, dataset.spec.explain.grid)
    words = [
        levels[name][int(code)] if name in levels else "" for name, code in zip(names, held, strict=True)
    ]
    settings = pd.DataFrame({"factor": names, "value": held, "level": words})
    yield "surface_settings", settings[~settings.factor.isin([surface.x, surface.y])]
