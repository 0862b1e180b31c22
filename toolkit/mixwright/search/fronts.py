"""The arithmetic of Pareto fronts. `F` is (n, m): n points with m objectives, all to be minimised."""

from collections.abc import Mapping
from typing import Any

import moocore
import numpy as np
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from scipy.spatial import KDTree

from ..arrays import Bools, Floats, Ints
from ..study.spec import Goal

REFERENCE = 1.1  # Beyond the worst scaled value of 1, so that the extremes add volume too.


def objectives(columns: Any, goals: Mapping[str, Goal]) -> Floats:
    """From a frame or a mapping of columns. A target becomes the distance from it."""
    return np.column_stack(
        [minimised(np.asarray(columns[name], dtype=float), goal) for name, goal in goals.items()]
    )


def minimised(values: Floats, goal: Goal) -> Floats:
    if isinstance(goal, str):
        return -values if goal == "max" else values
    return np.abs(values - goal)


def undominated(F: Floats, keep_ties: bool = False) -> Bools:
    """Of equal points, the first is kept, or all with `keep_ties`."""
    if len(F) == 0:
        return np.zeros(0, dtype=bool)
    kept = F[:, 0] == F.min() if F.shape[1] == 1 else moocore.is_nondominated(F, keep_weakly=True)
    if not keep_ties:
        positions = np.flatnonzero(kept)
        kept = np.isin(np.arange(len(F)), positions[np.unique(F[positions], axis=0, return_index=True)[1]])
    return np.asarray(kept)


def ranks(F: Floats) -> Ints:
    """0 for the front, 1 for the front of what is left, and so on."""
    if F.shape[1] == 1 or len(F) == 0:
        return np.unique(F[:, 0], return_inverse=True)[1]
    return moocore.pareto_rank(F).astype(np.int64)


def crowding(F: Floats) -> Floats:
    """Deb's crowding distance, which is infinite at the ends of each objective that varies."""
    return np.asarray(calc_crowding_distance(F)) if len(F) > 2 else np.full(len(F), np.inf)


def scaled(F: Floats, among: Floats | None = None) -> Floats:
    """0 at the best and 1 at the worst value of each objective in `among`, or in F itself."""
    among = F if among is None else among
    span = np.ptp(among, axis=0)
    return (F - among.min(axis=0)) / np.where(span > 0, span, 1)


def hypervolume(Z: Floats) -> float:
    """Of scaled points, up to REFERENCE. Where the exact value would take long, it is estimated."""
    count, goals = Z.shape
    if count == 0 or goals == 1:
        return float(REFERENCE - Z.min(initial=REFERENCE))
    reference = np.full(goals, REFERENCE)
    if count ** (goals - 2) <= 1e8:
        return float(moocore.hypervolume(Z, ref=reference))
    return float(moocore.hv_approx(Z, ref=reference, nsamples=4096))


def spacing(Z: Floats) -> float | None:
    """Schott's spacing: the SD of each point's city-block distance to its nearest neighbour. 0 is even."""
    return float(KDTree(Z).query(Z, k=2, p=1)[0][:, 1].std(ddof=1)) if len(Z) > 2 else None


def ideal_distance(Z: Floats, weights: Floats) -> Floats:
    """√Σ w z², with the weights scaled to a mean of 1, so that equal weights give the Euclidean distance."""
    return np.sqrt(Z**2 @ (weights / weights.mean()))


def chosen(F: Floats, weights: Floats) -> list[int]:
    """The balanced point, then the best for each objective. A tie goes to the more balanced point."""
    distance = ideal_distance(scaled(F), weights)
    return [int(distance.argmin()), *(int(np.lexsort((distance, column))[0]) for column in F.T)]


def spread_out(Z: Floats, size: int, fixed: list[int]) -> Ints:
    """`fixed`, then again and again the point that is farthest from those taken."""
    taken, distance = list(fixed), np.full(len(Z), np.inf)
    for turn in range(size):
        if turn == len(taken):
            taken.append(int(distance.argmax()))
        distance = np.minimum(distance, ((Z - Z[taken[turn]]) ** 2).sum(axis=1))
        distance[taken[turn]] = -1
    return np.array(taken)


def thinned(F: Floats, size: int, weights: Floats, method: str = "spread") -> Ints:
    """The positions of `size` points, or more if the chosen points alone are more.

    The worst point of each objective stays too while there is room, so that the scale does not change.
    """
    if len(F) <= size:
        return np.arange(len(F))
    best = list(dict.fromkeys(chosen(F, weights)))
    fixed = list(dict.fromkeys([*best, *F.argmax(axis=0).tolist()]))[: max(size, len(best))]
    # Dropping the most crowded point, one at a time, is quadratic, so it starts from a thousand or so.
    kept = spread_out(scaled(F), min(len(F), size if method == "spread" else size + 1000), fixed)
    while len(kept) > max(size, len(fixed)):
        kept = np.delete(kept, len(fixed) + crowding(F[kept])[len(fixed) :].argmin())
    return np.sort(kept)
