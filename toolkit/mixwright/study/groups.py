"""Which rows must stay in one fold."""

import numpy as np
import pandas as pd

from ..arrays import Ints


def alike(table: pd.DataFrame) -> Ints:
    """A number for each row, from 0, shared by equal rows. A row of nothing but gaps equals no other."""
    if table.columns.empty:
        return np.zeros(len(table), dtype=np.int64)
    codes = np.column_stack([pd.factorize(_rounded(column))[0] for _, column in table.items()])
    empty = (codes < 0).all(axis=1)
    codes[empty, 0] = -2 - np.arange(empty.sum())
    return pd.factorize(np.unique(codes, axis=0, return_inverse=True)[1].ravel())[0]


def joined(first: Ints, second: Ints) -> Ints:
    """Numbers shared by the rows that a chain of equal `first` or equal `second` numbers connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = 2 * len(first)
    links = coo_array((np.ones(len(first)), (first, second + len(first))), shape=(size, size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _rounded(column: pd.Series) -> pd.Series:
    """0.1 + 0.2 is the same setting as 0.3."""
    if not pd.api.types.is_float_dtype(column):
        return column
    mantissa, exponent = np.frexp(column.to_numpy())
    return pd.Series(np.ldexp(np.round(mantissa * 2.0**44), exponent - 44))
