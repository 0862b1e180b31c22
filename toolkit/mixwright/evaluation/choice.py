"""`auto`: picks a model, or a weighted blend of a few, from out-of-fold errors."""

import numpy as np
from scipy.optimize import nnls

from ..arrays import Floats

SHARPNESS = 4
EVEN_AT_GROUPS = 400
LEAST_WEIGHT = 0.07


def choose(errors: Floats, favour: Floats, groups: int) -> Floats:
    """Weights in hundredths that sum to 1, from each model's errors (models, rows).

    Fitted weights profit from errors that cancel, but follow the noise of a small table. Weights from each
    model's own error are steadier. So the first count for more as the groups grow. A blend is harder to
    explain than one model, so small weights are dropped.
    """
    scaled = errors / (np.abs(errors).max() or 1)
    trust = groups / (groups + EVEN_AT_GROUPS)
    weights = trust * _fitted(scaled) + (1 - trust) * _by_own_error(scaled, favour)
    weights[weights < min(LEAST_WEIGHT, weights.max())] = 0
    hundredths = np.round(100 * weights / weights.sum())
    hundredths[weights.argmax()] += 100 - hundredths.sum()
    return hundredths / 100


def _by_own_error(errors: Floats, favour: Floats) -> Floats:
    loss = np.square(errors).mean(axis=1) + 1e-30
    weights = favour * (loss.min() / loss) ** SHARPNESS
    return weights / weights.sum()


def _fitted(errors: Floats) -> Floats:
    """The blend with the least squared error. A row of ones fixes the sum, up to a factor."""
    columns = errors.T / (np.linalg.norm(errors, axis=1).min() + 1e-12)
    weights = nnls(np.vstack([columns, np.ones(len(errors))]), np.append(np.zeros(len(columns)), 1))[0]
    return weights / weights.sum()
