"""The scores of a user's own predictions."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import MixwrightError, quoted
from .columns import checked_frame
from .scores import scores

LABELLED = (pd.Series, pd.DataFrame)


def metrics(measured: Any, predicted: Any) -> pd.DataFrame:
    """n, r2, rmse, mae, mape, bias, and p50, p90, p95 and max of |error|.

    Two vectors give one row. Two tables give one row for each column of `measured`, named in `response`;
    data frames are matched by column name. R² is 1 − SSE/SST, MAPE is in per cent of the measured value,
    and bias is predicted − measured. An undefined score is NaN.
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
