"""The user's rows and background in one table, from which hybrids are drawn with their types intact."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import MixwrightError, quoted

Table: TypeAlias = pd.DataFrame | np.ndarray


@dataclass(frozen=True)
class Pool:
    """`table` has the `count` explained rows and then the background.

    In a matrix of *picks*, each cell holds the row of `table` that it is taken from.
    """

    table: Table
    count: int

    @classmethod
    def of(cls, X: Table, background: Table) -> "Pool":
        if isinstance(X, pd.DataFrame):
            return cls(_stacked(X, _aligned(background, X)), len(X))
        _check_width(background, X)
        return cls(np.concatenate([X, np.asarray(background)]), len(X))

    @cached_property
    def frame(self) -> pd.DataFrame:
        if isinstance(self.table, pd.DataFrame):
            return self.table.rename(columns=str)
        return pd.DataFrame(self.table).infer_objects().rename(columns=lambda j: f"x{j}")

    @cached_property
    def picks(self) -> Floats:
        """Of the table itself. Equal values get the same pick, so that repeated hybrids can be found."""
        codes = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in self.frame.items()]
        return np.column_stack([np.unique(own, return_index=True)[1][own] for own in codes]).astype(float)

    def take(self, picks: Floats) -> Table:
        """The same kind of table as the user's own."""
        rows = picks.astype(np.intp)
        if isinstance(self.table, np.ndarray):
            return np.take_along_axis(self.table, rows, axis=0)
        columns = [
            pd.Series(column.array.take(rows[:, j]), dtype=column.dtype, copy=False)
            for j, (_, column) in enumerate(self.table.items())
        ]
        return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(self.table.columns, axis=1)

    def shown(self) -> pd.DataFrame:
        """The explained rows, in which every column that does not hold numbers is a Categorical."""
        words = [name for name, column in self.frame.items() if column.dtype.kind not in "iuf"]
        return self.frame.astype(dict.fromkeys(words, "category")).iloc[: self.count]


def checked_table(table: Any, name: str) -> Table:
    if hasattr(table, "toarray"):
        raise MixwrightError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if not isinstance(table, pd.DataFrame):
        table = np.asarray(table)
    if table.ndim != 2 or 0 in table.shape:
        raise MixwrightError(
            f"{name} must be a table with rows and columns, but its shape is {table.shape}. "
            f"For one row of a data frame, pass {name}.iloc[[0]]."
        )
    if isinstance(table, pd.DataFrame) and (names := table.columns.map(str)).has_duplicates:
        raise MixwrightError(
            f"{name} has more than one column called {quoted(set(names[names.duplicated()]))}."
        )
    return table


def _check_width(background: Table, X: Table) -> None:
    if background.shape[1] != X.shape[1]:
        raise MixwrightError(f"The background has {background.shape[1]} columns, but X has {X.shape[1]}.")


def _aligned(background: Table, X: pd.DataFrame) -> pd.DataFrame:
    if isinstance(background, np.ndarray):
        _check_width(background, X)
        return pd.DataFrame(background, columns=X.columns).infer_objects()
    if absent := [name for name in X.columns if name not in background.columns]:
        raise MixwrightError(f"The background lacks {quoted(absent)}. Its columns are {quoted(background)}.")
    return background[X.columns]


def _stacked(X: pd.DataFrame, background: pd.DataFrame) -> pd.DataFrame:
    table = pd.concat([X, background], ignore_index=True)
    for name, column in X.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            # X's own levels keep their positions, which some models read in place of the names.
            extra = pd.Index(background[name].dropna().astype(object).unique()).difference(
                column.cat.categories
            )
            kind = column.cat.add_categories(extra).dtype if len(extra) else column.dtype
            table[name] = table[name].astype(object).astype(kind)
        elif column.dtype.kind in "iuf" and table[name].dtype.kind not in "iuf":
            raise MixwrightError(
                f'"{name}" holds numbers in X, but {background[name].dtype} in the background.'
            )
    return table
