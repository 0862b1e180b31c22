"""How close predictions come to measurements."""

import math

import numpy as np

from ..arrays import Floats

NAMES = ("r2", "rmse", "mae", "mape", "bias", "p50", "p90", "p95", "max")


def scores(measured: Floats, predicted: Floats) -> dict[str, float]:
    """The scores of `NAMES` for two complete arrays (n,), with n of at least 1. NaN means undefined.

    R² is 1 − SSE/SST, and is undefined for constant measurements. MAPE is in per cent of the measured value,
    and is undefined if one is zero. Bias is the mean of predicted − measured. The percentiles and the maximum
    are those of |error|, interpolated linearly.
    """
    errors = predicted - measured
    sizes, mse = np.abs(errors), np.mean(errors**2)
    # The range is exactly zero for a constant, where the variance may be left with rounding noise.
    r2 = 1 - mse / np.var(measured) if np.ptp(measured) else math.nan
    mape = 100 * np.mean(sizes / np.abs(measured)) if np.all(measured) else math.nan
    percentiles = np.quantile(sizes, [0.5, 0.9, 0.95, 1.0])
    values = (r2, np.sqrt(mse), sizes.mean(), mape, errors.mean(), *percentiles)
    return dict(zip(NAMES, map(float, values), strict=True))
