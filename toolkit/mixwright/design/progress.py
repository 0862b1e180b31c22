"""How the search converged, and how much its result depends on the seed."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..arrays import Floats
from . import fronts
from .nsga2 import Points, Run
from .space import Space

Runs = dict[tuple[str, int], Run]  # By scenario and seed.


def convergence(runs: Runs) -> pd.DataFrame:
    """The hypervolume of each generation's population, scaled by the extremes of all generations and runs.

    With more than four goals each value is costly, so every tenth generation and the last stand for all.
    """
    seen = [F for run in runs.values() for F in run.history if len(F)]
    ends = np.vstack([end for F in seen for end in (F.min(axis=0), F.max(axis=0))])
    ends = np.array([ends.min(axis=0), ends.max(axis=0)])
    records = [
        (scenario, seed, generation, fronts.hypervolume(fronts.scaled(F, ends)))
        for (scenario, seed), run in runs.items()
        for generation, F in enumerate(run.history, start=1)
        if F.shape[1] <= 4 or generation % 10 == 1 or generation == len(run.history)
    ]
    return pd.DataFrame(records, columns=["scenario", "seed", "generation", "hypervolume"])


def between_seeds(runs: Runs, weights: Floats, space: Space) -> pd.DataFrame:
    """Each seed's own front, before any screen, against the front of all seeds and on that front's scale.

    `front_distance` is the mean distance from a pooled point to the seed's nearest (the inverted generational
    distance). `balanced_shift` is the largest difference in a factor between the two balanced recipes, as a
    share of its searched range, where another level counts as 1.
    """
    pooled = Points.joined(*(run.front for run in runs.values())).front()
    Z = fronts.scaled(pooled.F)
    balanced, span = pooled.X[fronts.ideal_distance(Z, weights).argmin()], space.high - space.low
    records = []
    for seed in dict.fromkeys(seed for _, seed in runs):
        own = Points.joined(*(run.front for key, run in runs.items() if key[1] == seed)).front()
        if len(own.X) == 0:
            records.append((seed, 0, 0.0, np.nan, np.nan))
            continue
        points = fronts.scaled(own.F, pooled.F)
        moves = np.abs(own.X[fronts.ideal_distance(points, weights).argmin()] - balanced)
        shift = np.where(space.numeric, moves / np.where(span > 0, span, 1), moves > 0).max()
        records.append(
            (seed, len(points), fronts.hypervolume(points), KDTree(points).query(Z)[0].mean(), shift)
        )
    return pd.DataFrame(
        records, columns=["seed", "points", "hypervolume", "front_distance", "balanced_shift"]
    )
