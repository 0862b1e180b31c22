"""How close predictions come to measurements, and whether two models can be told apart."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, stdtr

from ..arrays import Bools, Floats, Ints
from ..errors import MixwrightError, quoted
from ..frames import checked_frame

LEAST_USEFUL_R2 = 0.2  # Below it, a model's errors are less than a tenth smaller than those of the mean.
LUCK = 0.05
CLOSE = (
    0.2  # The share of predictions this near their measurement is the a20 index of the concrete literature.
)

SCORES = ("r2", "rmse", "mae", "mape", "bias", "p50", "p90", "p95", "max")

LABELLED = (pd.Series, pd.DataFrame)


def scores(measured: Floats, predicted: Floats) -> dict[str, float]:
    """The scores of `SCORES` for two complete arrays (n,), with n of at least 1. NaN means undefined.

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
    return dict(zip(SCORES, map(float, values), strict=True))


def is_close(measured: Floats, predicted: Floats) -> Bools:
    """Within CLOSE of the measured value, ends included."""
    return np.abs(predicted - measured) <= (CLOSE + 1e-12) * np.abs(measured)


def metrics(measured: pd.DataFrame | ArrayLike, predicted: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """n, r2, rmse, mae, mape, bias, and p50, p90, p95 and max of |error|.

    Two vectors give one row. Two tables give one row for each column of `measured`, named in `response`;
    data frames are matched by column name. R² is 1 − SSE/SST, MAPE is in per cent of the measured value,
    and bias is predicted − measured. An undefined score is NaN.

    >>> mw.metrics([10, 20, 30], [11, 19, 31])[["n", "r2", "rmse"]]
       n     r2  rmse
    0  3  0.985   1.0
    """
    truth, guess = _table(measured, "measured"), _table(predicted, "predicted")
    if len(truth) != len(guess):
        raise MixwrightError(f"There are {len(truth)} measured values but {len(guess)} predicted ones.")
    if isinstance(measured, LABELLED) and isinstance(predicted, LABELLED):
        _check_aligned(truth.index, guess.index)
    guess = _matched(truth, guess, isinstance(measured, pd.DataFrame) and isinstance(predicted, pd.DataFrame))
    rows = [
        {"n": len(truth), **scores(_values(truth[one], "measured"), _values(guess[other], "predicted"))}
        for one, other in zip(truth, guess, strict=True)
    ]
    table = pd.DataFrame(rows)
    if np.ndim(measured) == 2:
        table.insert(0, "response", list(truth.columns))
    return table


def _table(values: Any, role: str) -> pd.DataFrame:
    if np.ndim(np.asarray(values, dtype=object)) not in (1, 2) or not len(values):
        raise MixwrightError(f"The {role} values must be a vector or a table with at least one row.")
    return checked_frame(values)


def _check_aligned(measured: pd.Index, predicted: pd.Index) -> None:
    if not measured.equals(predicted):
        raise MixwrightError(
            "The measured and predicted values have different pandas indexes, so their rows may not belong "
            "together. Use predicted.loc[measured.index] to pair them by label, or predicted.to_numpy() to "
            "pair them by position."
        )


def _matched(truth: pd.DataFrame, guess: pd.DataFrame, by_name: bool) -> pd.DataFrame:
    if by_name and set(truth) <= set(guess):
        return guess[truth.columns]
    if truth.shape[1] != guess.shape[1] or (by_name and truth.shape[1] > 1):
        raise MixwrightError(
            f"The measured columns are {quoted(truth)}, but the predicted ones are {quoted(guess)}. "
            "Give one predicted column for each measured one, under the same name."
        )
    return guess


def _values(column: pd.Series, role: str) -> Floats:
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        name = "" if str(column.name).isdigit() else f' of "{column.name}"'
        raise MixwrightError(
            f'The {role} values{name} must all be finite numbers, but row {bad[0] + 1} holds "'
            f'{column.iloc[bad[0]]}" ({len(bad)} such in all). Drop those rows from both sides.'
        )
    return values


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


def chance_by_luck(r2: float, groups: int) -> float:
    """That predictions unrelated to so many independent measurements correlate well enough for this R²."""
    return float(betainc((groups - 2) / 2, 0.5, 1 - r2)) if groups > 2 and r2 > 0 else 1.0


def least_usable_r2(groups: int) -> float:
    """The one rule behind every verdict: a model must be worth using, and beyond what luck would give."""
    by_luck = 1 - float(betaincinv((groups - 2) / 2, 0.5, LUCK)) if groups > 2 else math.inf
    return max(LEAST_USEFUL_R2, by_luck)
