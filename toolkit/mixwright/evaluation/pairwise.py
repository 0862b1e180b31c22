"""Whether two models can be told apart."""

import numpy as np
from scipy.special import stdtr

from ..arrays import Floats, Ints


def corrected_t_test(differences: Floats, test_over_train: float) -> tuple[float, float]:
    """t and its two-sided p, by Nadeau and Bengio's corrected resampled t-test.

    Splits share training rows, so the variance of their mean is (1/J + n_test/n_train)·s², not s²/J.
    """
    count, mean = len(differences), differences.mean()
    if count < 2:
        return np.nan, np.nan
    variance = (1 / count + test_over_train) * differences.var(ddof=1)
    if variance == 0:
        return (0.0, 1.0) if mean == 0 else (np.copysign(np.inf, mean), 0.0)
    t = mean / np.sqrt(variance)
    return float(t), float(2 * stdtr(count - 1, -abs(t)))


def compare_errors(first: Floats, second: Floats, groups: Ints) -> dict[str, float]:
    """From errors (splits, rows) with NaN where a row was not scored. `difference` is in RMSE.

    Several splits are compared by their RMSEs. A single split has only its test rows to go by, so it gets a
    paired t-test of their groups' squared errors.
    """
    scored = ~np.isnan(first)
    if (splits := scored.any(axis=1)).sum() > 1:
        rmse = [np.sqrt(np.nanmean(errors[splits] ** 2, axis=1)) for errors in (first, second)]
        tested = scored[splits].sum(axis=1).mean()
        t, p = corrected_t_test(rmse[0] - rmse[1], tested / max(len(groups) - tested, 1))
    else:
        rmse = [np.sqrt(np.mean(errors[scored] ** 2)) for errors in (first, second)]
        positions = np.unique(groups[scored.any(axis=0)], return_inverse=True)[1]
        t, p = corrected_t_test(np.bincount(positions, first[scored] ** 2 - second[scored] ** 2), 0)
    return {"difference": float(np.mean(rmse[0] - rmse[1])), "t": t, "p": p}
