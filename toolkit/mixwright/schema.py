"""Factors as one matrix of floats, which is how every model, explainer and search sees them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints
from .errors import MixwrightError, quoted, unknown


@dataclass(frozen=True)
class Schema:
    """The factors' names, and each category's levels in order.

    In a matrix of codes (n, p), a number stands for itself and a category for its level's position.
    """

    names: tuple[str, ...]
    levels: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Schema":
        """Columns that do not hold numbers are categories; a pandas Categorical keeps its order."""
        levels = {
            str(name): tuple(str(level) for level in column.astype("category").cat.categories)
            for name, column in frame.items()
            if not pd.api.types.is_numeric_dtype(column)
        }
        return cls(tuple(str(name) for name in frame.columns), levels)

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of levels of each factor, with 0 for a number."""
        return tuple(len(self.levels.get(name, ())) for name in self.names)

    @property
    def numeric(self) -> Bools:
        return np.array(self.counts) == 0

    def typical(self, X: Floats) -> Floats:
        """(p,): each number's lower median, which is a studied value, and each category's commonest level."""
        codes = np.quantile(X, 0.5, axis=0, method="lower")
        for j in np.flatnonzero(~self.numeric):
            codes[j] = np.bincount(X[:, j].astype(int)).argmax()
        return codes

    def codes(self, frame: pd.DataFrame) -> Floats:
        """The factors of `frame`, found by name, as (n, p). A missing value becomes NaN."""
        columns = {str(name): column for name, column in frame.items()}
        if absent := [name for name in self.names if name not in columns]:
            raise MixwrightError(f"The table lacks {quoted(absent)}. Its columns are {quoted(columns)}.")
        return np.column_stack([self._coded(name, columns[name]) for name in self.names])

    def frame(self, codes: Floats) -> pd.DataFrame:
        """The inverse of `codes`."""
        return pd.DataFrame({name: self._decoded(name, codes[:, j]) for j, name in enumerate(self.names)})

    def _coded(self, name: str, column: pd.Series) -> Floats:
        if name not in self.levels:
            return column.to_numpy(dtype=float, na_value=np.nan)
        positions = pd.Index(self.levels[name]).get_indexer(column.astype(str))
        strange = column[(positions < 0) & column.notna().to_numpy()]
        if len(strange):
            raise unknown(f"level of {name}:", strange.iloc[0], self.levels[name])
        return np.where(positions < 0, np.nan, positions)

    def _decoded(self, name: str, codes: Floats) -> Floats | pd.Categorical:
        if name not in self.levels:
            return codes
        return pd.Categorical.from_codes(np.nan_to_num(codes, nan=-1).astype(int), self.levels[name])


@dataclass(frozen=True)
class Sample:
    """The rows that have every factor and one response, as arrays."""

    rows: Ints  # 1-based among the data rows
    X: Floats  # (n, p) codes; see Schema
    y: Floats
    groups: Ints
