"""Values between R and Python; R/crossing.R is the other half.

reticulate's conversion of data frames depends on the versions of pandas and pyarrow, so a frame crosses as
{".frame": names, "columns": [...], "rows": labels}. A column is an array of numbers or truth values, or
{"codes", "levels", "kind"}, where codes count from 1 and 0 is a missing value. A dict with names
beyond ASCII crosses as {".keys", "values"}.
"""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

FRAME, KEYS = ".frame", ".keys"
LARGEST_INTEGER = 2**31 - 1  # reticulate lets a larger one overflow.


def from_r(value: Any) -> Any:
    """A whole number becomes an int, since R users type 5 and not 5L."""
    if isinstance(value, dict) and KEYS in value:
        return dict(zip(value[KEYS], from_r(value["values"]), strict=True))
    if isinstance(value, dict):
        return _frame_from_r(value) if FRAME in value else {key: from_r(item) for key, item in value.items()}
    if isinstance(value, list):
        return [from_r(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        # R's NA is a signalling NaN, at which NumPy's arithmetic warns. The copy is also ours to keep.
        return np.where(np.isnan(value), np.nan, value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def to_r(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _frame_to_r(value)
    if isinstance(value, dict) and not all(map(str.isascii, value)):
        return {KEYS: list(value), "values": to_r(list(value.values()))}
    if isinstance(value, dict):
        return {key: to_r(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_r(item) for item in value]
    return float(value) if isinstance(value, int) and abs(value) > LARGEST_INTEGER else value


def parts_of(result: Any) -> dict[str, Any]:
    """A dataclass's fields by name."""
    return {field.name: getattr(result, field.name) for field in fields(result)}


def _frame_from_r(parts: dict[str, Any]) -> pd.DataFrame:
    rows, names = parts["rows"], parts[FRAME]
    index = pd.RangeIndex(1, rows + 1) if isinstance(rows, int) else pd.Index(rows)
    distinct = len(set(names)) == len(names)
    columns = zip(names if distinct else range(len(names)), parts["columns"], strict=True)
    frame = pd.DataFrame({name: _column_from_r(column) for name, column in columns}, index)
    return frame if distinct else frame.set_axis(names, axis="columns")


def _column_from_r(column: Any) -> Any:
    if isinstance(column, np.ndarray):
        return from_r(column) if column.dtype.kind == "f" else column.astype(np.int64)
    codes, kind = column["codes"] - 1, column["kind"]
    if kind == "logical":
        return pd.arrays.BooleanArray(codes == 1, codes < 0) if (codes < 0).any() else codes == 1
    if kind == "text":
        return np.array([*column["levels"], None], dtype=object)[codes]
    return pd.Categorical.from_codes(codes, column["levels"], ordered=kind == "ordered")


def _frame_to_r(frame: pd.DataFrame) -> dict[str, Any]:
    index = frame.index
    counted = isinstance(index, pd.RangeIndex) and index.start in (0, 1) and index.step == 1
    return {
        FRAME: [str(name) for name in frame.columns],
        "columns": [_column_to_r(column) for _, column in frame.items()],
        "rows": len(frame) if counted or frame.empty else {"labels": _column_to_r(index.to_series())},
    }


def _column_to_r(column: pd.Series) -> Any:
    kind = column.dtype.kind
    if isinstance(column.dtype, np.dtype) and kind in "fb":
        return column.to_numpy()
    if kind in "iuf":
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        return (
            numbers.astype(np.int32) if kind != "f" and (abs(numbers) <= LARGEST_INTEGER).all() else numbers
        )
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _coded(column.cat.codes, column.cat.categories, "ordered" if column.cat.ordered else "factor")
    codes, levels = pd.factorize(column.to_numpy())
    return _coded(codes, levels, "logical" if kind == "b" else "text")


def _coded(codes: Any, levels: Any, kind: str) -> dict[str, Any]:
    return {"codes": np.asarray(codes, dtype=np.int32) + 1, "levels": list(map(str, levels)), "kind": kind}
