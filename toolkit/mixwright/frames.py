"""Data frames in and out: the checks on a user's table, and the columns of our own."""

import textwrap
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from .errors import MixwrightError, quoted

Columns = dict[str, type]  # Each with its type: str, int, float, bool, or object for a mixture.

_GLANCE = {"max_rows": 12, "max_cols": 10, "float_format": "{:.4g}".format, "show_dimensions": "truncate"}


def checked_frame(frame: Any) -> pd.DataFrame:
    """Anything that makes a data frame, with text for column names, none of them repeated."""
    try:
        table = pd.DataFrame(frame).rename(columns=str).infer_objects()
    except (TypeError, ValueError):
        raise _not_a_frame(frame) from None
    require_distinct(table.columns)
    return table


def require_distinct(names: pd.Index, table: str = "The table") -> None:
    if names.has_duplicates:
        repeated = quoted(names[names.duplicated()].unique())
        raise MixwrightError(f"{table} has more than one column named {repeated}. Give each its own name.")


def require_frame(frame: Any) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise _not_a_frame(frame)


def require_rows_and_columns(table: Any, name: str) -> None:
    if np.ndim(table) != 2 or 0 in np.shape(table):
        raise MixwrightError(
            f"{name} must be a table with rows and columns, but its shape is {np.shape(table)}. "
            f"For one row of a data frame, pass {name}.iloc[[0]]."
        )


def _not_a_frame(value: Any) -> MixwrightError:
    return MixwrightError(
        f"Expected a data frame, but got {type(value).__name__}. mixwright.read(path) reads a file."
    )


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


def matching(frame: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values in these columns."""
    return frame[np.all([frame[column] == value for column, value in values.items()], axis=0)]


def interval_columns(name: str) -> tuple[str, str]:
    """The columns that hold the two ends of a prediction's interval."""
    return f"{name} low", f"{name} high"


def change_column(name: str) -> str:
    return f"{name} change"


def row_names(frame: pd.DataFrame, factors: Collection[str]) -> list[str]:
    """The rows' own names: an index of words, else a leading column that tells them apart, else a count."""
    leading = [frame[name] for name in takewhile(lambda name: name not in factors, frame.columns)]
    texts = [
        column for name, column in frame.items() if name not in factors and column.dtype.kind not in "iufb"
    ]
    own = [] if pd.api.types.is_numeric_dtype(frame.index) else [frame.index.to_series()]
    names = next(
        (each for each in (*own, *leading, *texts) if each.is_unique and each.notna().all()),
        range(1, len(frame) + 1),
    )
    return [str(name).removesuffix(".0") for name in names]


def floats(*names: str) -> Columns:
    return dict.fromkeys(names, float)


def counts(*names: str) -> Columns:
    return dict.fromkeys(names, int)


def tidy_frame(columns: Columns, content: pd.DataFrame | Iterable[Any]) -> pd.DataFrame:
    """A frame with exactly these columns, even if it is empty. `content` is a frame, frames, or rows."""
    pieces = [content] if isinstance(content, pd.DataFrame) else list(content)
    if pieces and isinstance(pieces[0], pd.DataFrame):
        frame = pd.concat(pieces, ignore_index=True)
    else:
        frame = pd.DataFrame(pieces, columns=list(columns))
    frame = frame[list(columns)]
    # Converting a column takes long even where it has nothing to do.
    wrong = {
        name: kind
        for (name, kind), dtype in zip(columns.items(), frame.dtypes, strict=True)
        if not _is_of(dtype, kind)
    }
    return (frame.astype(wrong) if wrong else frame).infer_objects()


def _is_of(dtype: Any, kind: type) -> bool:
    return str(dtype) == {str: "str", float: "float64", int: "int64", bool: "bool"}.get(kind)


def stored(name: str, /, **columns: type) -> Any:
    """Declares a field of a StageResult: its name in a results folder and, for a frame, its columns.

    The name belongs to the folder's format, so it stays when the field is renamed.
    """
    return field(metadata={"name": name, "columns": columns})


def stored_with_arrays(name: str) -> Any:
    """As `stored`, for fitted models and their like, which go to models.json and models.npz."""
    return field(metadata={"name": name, "arrays": True})


class Brief:
    """A dataclass of frames that prints the start of its main one, and names all that it holds."""

    def __init_subclass__(cls) -> None:
        # `dataclass` would otherwise give each subclass a repr that spells out every frame and array.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def _main(self) -> tuple[str, pd.DataFrame]:
        return next((name, own) for name, own in vars(self).items() if isinstance(own, pd.DataFrame))

    def _holds(self) -> str:
        return f"Attributes: {', '.join(name for name in vars(self) if not name.startswith('_'))}."

    def __repr__(self) -> str:
        name, frame = self._main()
        shown = frame.to_string(index=False, line_width=100, **_GLANCE)
        return f"{type(self).__name__}.{name}\n{shown}\n\n{textwrap.fill(self._holds(), 100)}"

    def _repr_html_(self) -> str:
        name, frame = self._main()
        shown = frame.to_html(index=False, **_GLANCE)
        return f"<p><code>{type(self).__name__}.{name}</code></p>{shown}<p>{self._holds()}</p>"


@dataclass(frozen=True, repr=False)
class StageResult(Brief):
    """What a stage found. A frame with declared columns may be given as anything that `tidy_frame` takes."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if columns := each.metadata.get("columns"):
                object.__setattr__(self, each.name, tidy_frame(columns, getattr(self, each.name)))

    def frames(self) -> dict[str, pd.DataFrame]:
        """By their stored names."""
        own = (each for each in fields(self) if each.type is pd.DataFrame)
        return {each.metadata["name"]: getattr(self, each.name) for each in own}
