"""The door to the statistics: a user's table becomes named columns of floats."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted


def checked_frame(frame: Any) -> pd.DataFrame:
    """`frame` with text for column names, none of them repeated."""
    try:
        table = pd.DataFrame(frame).rename(columns=str).infer_objects()
    except (TypeError, ValueError):
        raise MixwrightError(
            f"Expected a data frame, but got {type(frame).__name__}. mixwright.read(path) reads a file."
        ) from None
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise MixwrightError(f"Several columns are named {quoted(repeated)}. Give each its own name.")
    return table


def numbers_of(frame: pd.DataFrame, least: int = 0) -> pd.DataFrame:
    """The columns that hold numbers or truth values, as floats. There must be `least` of them."""
    numbers = frame.select_dtypes(["number", "bool"], exclude=["timedelta", "complex"]).astype(float)
    if numbers.shape[1] < least:
        others = frame.columns.difference(numbers.columns, sort=False)
        hint = f" These hold something else: {quoted(others)}." if len(others) else ""
        raise MixwrightError(
            f"The table needs {least} or more columns of numbers, but it has {numbers.shape[1]}.{hint}"
        )
    if len(infinite := numbers.columns[np.isinf(numbers.to_numpy()).any(axis=0)]):
        raise MixwrightError(f"{quoted(infinite)} holds an infinite value. Correct it, or leave it empty.")
    return numbers


def with_indicators(frame: pd.DataFrame) -> pd.DataFrame:
    """Each category replaced by a 0/1 column for each of its levels, named "category = level"."""
    categories = frame.select_dtypes(["category", "string", "object"]).columns
    parts = [_indicators(column) if name in categories else column for name, column in frame.items()]
    return checked_frame(pd.concat(parts, axis=1))


def _indicators(column: pd.Series) -> pd.DataFrame:
    dummies = pd.get_dummies(column, prefix=str(column.name), prefix_sep=" = ", dtype=float)
    return dummies.where(column.notna(), axis=0)
