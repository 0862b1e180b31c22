"""Early stopping: which rows it watches, and keeping the best weights."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ...arrays import Bools
from ..base import Training
from .backprop import Layers, Pass
from .descent import finite
from .scaled import Rows


def held_out(data: Training, share: float, random: np.random.Generator) -> Bools:
    """Whole groups in random order, until they hold `share` of the rows.

    A group is passed over if it would leave a response with too few values to learn from: under half of
    what `share` leaves on average. So a single group gives no row at all.
    """
    group = np.unique(data.groups, return_inverse=True)[1]
    known = np.column_stack([np.bincount(group, weights=column) for column in ~np.isnan(data.Y).T])
    spare = known.sum(axis=0) * (1 + share) / 2
    sizes, wanted, chosen = np.bincount(group), share * len(group), []
    for candidate in random.permutation(len(sizes)):
        if wanted > 0 and (known[candidate] <= spare).all():
            chosen.append(candidate)
            spare -= known[candidate]
            wanted -= sizes[candidate]
    return np.isin(group, chosen)


def stop_early(
    layers: Layers, losses: Iterable[float], watched: Rows, patience: int
) -> tuple[Sequence[float], Sequence[float]]:
    """Draws epochs from `losses` until `patience` in a row bring no lower mean squared error on `watched`.

    However training ends, `layers` is left with the best weights. Returns both curves.
    """
    run, values = Pass(layers, len(watched)), watched.values
    training, errors = [], []
    best, best_error, waited = layers.parameters.copy(), math.inf, 0
    for loss in losses:
        training.append(loss)
        errors.append(finite(run.squared_error(watched.inputs, watched.targets, watched.known) / values))
        if errors[-1] < best_error:
            best[:], best_error, waited = layers.parameters, errors[-1], 0
        elif (waited := waited + 1) >= patience:
            break
    layers.parameters[:] = best
    return training, errors
