"""`auto`: picks a model, or a weighted blend of a few, from out-of-fold errors."""

import numpy as np

from ..arrays import Floats

SHARPNESS = 4.0
LEAST_SHARE = 0.2


def choose(errors: Floats, favour: Floats, groups: int) -> Floats:
    """Weights in hundredths that sum to 1, from each model's errors (models, rows).

    A model's weight is its `favour` over a power of its squared error. Taking the winner, or fitting the
    weights, follows the noise of a few dozen groups and predicts worse. More groups make the power higher, so
    that the errors count for more. A blend is harder to explain than one model, so small weights are dropped.
    """
    loss = np.square(errors / (np.abs(errors).max() or 1)).mean(axis=1) + 1e-30
    weights = favour * (loss.min() / loss) ** (SHARPNESS * np.sqrt(max(1, groups / 100)))
    weights[weights < LEAST_SHARE * weights.max()] = 0
    hundredths = np.round(100 * weights / weights.sum())
    hundredths[weights.argmax()] += 100 - hundredths.sum()
    return hundredths / 100
