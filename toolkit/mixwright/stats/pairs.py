"""Correlations between every pair of a table's columns."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints
from ..errors import MixwrightError, unknown
from ..frames import checked_frame, floats, numbers_of, with_indicators
from .coefficients import METHODS, tested_correlations
from .groups import Groups

PAIRS = {"x": str, "y": str, "method": str, "r": float, "p": float, "n": int}
PAIRS |= {**floats("low", "high", "p_holm"), "groups": int}


def correlations(
    frame: pd.DataFrame,
    methods: str | Sequence[str] = METHODS,
    group: str | ArrayLike | None = None,
    categories: bool = False,
) -> pd.DataFrame:
    """Each pair of numeric columns, once for each method: x, y, method, r, p, n, low, high, p_holm, groups.

    A pair uses the rows that have both values. `low` and `high` bound a 95% interval, and `p_holm` is
    adjusted over the pairs of one method. `group` is a column's name, a list of names or a label for each
    row: p-values and intervals then allow for the likeness of rows within a group. With `categories`, each
    level of a category joins in as a 0/1 column. What cannot be computed, as for a constant, is NaN.

    >>> runs = pd.DataFrame({"Water": [1, 2, 3, 4, 5], "Slump": [2, 1, 4, 3, 5]})
    >>> mw.correlations(runs, "pearson")[["x", "y", "r", "p"]].round(3)
           x      y    r      p
    0  Water  Slump  0.8  0.104
    """
    chosen = _checked_methods(methods)
    table, labels = _without_groups(checked_frame(frame), group)
    return pair_table(numbers_of(with_indicators(table) if categories else table, least=2), labels, chosen)


def pair_table(numbers: pd.DataFrame, labels: Ints, methods: Sequence[str] = METHODS) -> pd.DataFrame:
    X, names = numbers.to_numpy(), numbers.columns.to_numpy()
    first, second = np.triu_indices(len(names), 1)
    tests, counts = _matrices(X, labels, methods)
    n, groups = counts[:, first, second]
    tables = []
    for method, (r, p, low, high) in zip(methods, tests[..., first, second], strict=True):
        values = (names[first], names[second], method, r, p, n, low, high, holm(p), groups)
        tables.append(pd.DataFrame(dict(zip(PAIRS, values, strict=True))))
    return pd.concat(tables, ignore_index=True)


def correlation_matrix(pairs: pd.DataFrame, method: str = "pearson", value: str = "r") -> pd.DataFrame:
    """One column of a table of pairs (x, y, r, and perhaps method) as a symmetric matrix with 1 inside."""
    if "method" in pairs:
        if method not in set(pairs["method"]):
            raise unknown("method", method, pairs["method"].unique())
        pairs = pairs[pairs["method"] == method]
    names = pd.Index(pd.unique(pairs[["x", "y"]].to_numpy().ravel()))
    first, second = names.get_indexer(pairs["x"]), names.get_indexer(pairs["y"])
    matrix = np.where(np.eye(len(names)), 1.0, np.nan)
    matrix[first, second] = matrix[second, first] = pairs[value].to_numpy(dtype=float)
    return pd.DataFrame(matrix, index=names, columns=names)


def _matrices(X: Floats, labels: Ints, methods: Sequence[str]) -> tuple[Floats, Ints]:
    """The tests (methods, 4, p, p), and the numbers of rows and of groups (2, p, p)."""
    p = X.shape[1]
    tests, counts = np.full((len(methods), 4, p, p), np.nan), np.zeros((2, p, p), dtype=np.int64)
    for rows, columns in _blocks(~np.isnan(X)):
        block, groups = X[:, columns][rows], Groups(labels[rows])
        counts[:, columns[:, None], columns] = [[[groups.rows]], [[groups.count]]]
        varies = (block != block[:1]).any(axis=0)
        if groups.rows >= 3 and varies.sum() >= 2:
            results = [tested_correlations(block[:, varies], groups, method) for method in methods]
            tests[:, :, columns[varies, None], columns[varies]] = results
    return tests, counts


def _blocks(present: Bools) -> Iterator[tuple[Bools, Ints]]:
    """Complete blocks of rows and columns. The last block that holds a pair has all of that pair's rows."""
    patterns: dict[bytes, list[int]] = {}
    for j, column in enumerate(present.T):
        patterns.setdefault(column.tobytes(), []).append(j)
    couples = sorted(combinations_with_replacement(patterns.values(), 2), key=lambda two: two[0] == two[1])
    for one, other in couples:
        yield present[:, one[0]] & present[:, other[0]], np.union1d(one, other)


def _checked_methods(methods: str | Sequence[str]) -> list[str]:
    chosen = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for method in chosen or [""]:
        if method not in METHODS:
            raise unknown("correlation method", method, METHODS)
    return chosen


def _without_groups(table: pd.DataFrame, group: Any) -> tuple[pd.DataFrame, Ints]:
    """The table less the columns that name groups, and each row's group. An unlabelled row stands alone."""
    alone = -1 - np.arange(len(table))
    if group is None:
        return table, alone
    given = [group] if np.isscalar(group) else list(group)
    if len(given) == len(table) and not all(isinstance(name, str) and name in table for name in given):
        if isinstance(group, pd.Series) and not group.index.equals(table.index):
            raise MixwrightError("The group labels and the table have different pandas indexes. Align them.")
        keys, names = pd.DataFrame({"group": given}), []
    else:
        names = _group_columns(table, given)
        keys = table[names]
    labels = keys.groupby(list(keys), observed=True).ngroup().to_numpy(dtype=float)
    return table.drop(columns=names), np.where(np.isnan(labels), alone, labels).astype(np.int64)


def _group_columns(table: pd.DataFrame, given: list[Any]) -> list[str]:
    if not 0 < len(given) <= table.shape[1]:
        raise MixwrightError(
            f"group must name columns or give a label for each of the {len(table)} rows, "
            f"but it has {len(given)} entries."
        )
    for name in map(str, given):
        if name not in table:
            raise unknown("group column", name, table.columns)
    return [str(name) for name in given]


def holm(p: ArrayLike) -> Floats:
    """Holm's adjustment of p-values (m,). A NaN stays NaN and does not count as a test."""
    raw = np.asarray(p, dtype=float)
    count = np.count_nonzero(~np.isnan(raw))
    order = np.argsort(raw)[:count]
    adjusted = np.full(raw.shape, np.nan)
    adjusted[order] = np.minimum(1.0, np.maximum.accumulate(raw[order] * np.arange(count, 0, -1)))
    return adjusted
