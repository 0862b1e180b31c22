"""Data frames as CSV files that come back exactly, and that no spreadsheet takes for formulas."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from ..study.cells import escape_cell, unescape_cell


def as_csv(frame: pd.DataFrame) -> str:
    """At full precision, with names and text escaped."""
    escaped = {
        escape_cell(str(name)): column
        if pd.api.types.is_numeric_dtype(column)
        else _each(column, escape_cell)
        for name, column in frame.items()
    }
    return pd.DataFrame(escaped).to_csv(index=False, lineterminator="\n")


def write_frame(frame: pd.DataFrame, path: Path) -> list[str]:
    """Returns the kind of each column, which `read_frame` needs."""
    text = as_csv(frame)
    # Excel reads UTF-8 only after a byte-order mark. ASCII needs none, and other readers prefer none.
    path.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    return [_kind(column) for _, column in frame.items()]


def read_frame(path: Path, kinds: list[str]) -> pd.DataFrame:
    if not kinds:
        return pd.DataFrame()
    # Read as text and parsed by Python, which gives back every digit under any version of pandas.
    frame = pd.read_csv(path, encoding="utf-8-sig", dtype=object, na_filter=False, skip_blank_lines=False)
    pairs = zip(frame.items(), kinds, strict=True)
    return pd.DataFrame(
        {unescape_cell(name): _parsed(cells.to_numpy(), kind) for (name, cells), kind in pairs}
    )


def _parsed(cells: np.ndarray, kind: str) -> np.ndarray | pd.Series:
    if kind == "bool":
        return cells == "True"
    if kind in ("float", "text or missing"):
        cells = np.where(cells == "", np.nan, cells)
    if "text" in kind:
        return _each(pd.Series(cells, dtype=object), unescape_cell).infer_objects()
    return cells.astype({"float": np.float64, "int": np.int64}[kind])


def _kind(column: pd.Series) -> str:
    kind = {"f": "float", "i": "int", "u": "int", "b": "bool"}.get(column.infer_objects().dtype.kind)
    return kind or ("text or missing" if column.isna().any() else "text")


def _each(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Changes each distinct text once, since long tidy frames repeat a few names."""
    codes, values = pd.factorize(column.to_numpy(dtype=object))
    changed = [change(value) if isinstance(value, str) else value for value in values]
    return pd.Series(np.array([*changed, np.nan], dtype=object)[codes], column.index)
