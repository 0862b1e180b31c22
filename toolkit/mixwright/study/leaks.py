"""Columns that were computed from each other."""

from itertools import combinations

import numpy as np
import pandas as pd

from ..arrays import Floats

_ROWS = 500
_FEWEST_VALUES = 8
# The share of variance that rounding may leave unexplained. Products and ratios magnify it.
_LINEAR, _PRODUCT = 1e-6, 1e-3


def copies(target: pd.Series, others: pd.DataFrame) -> list[str]:
    """The columns of `others` that are `target` on another scale."""
    y = target.to_numpy(dtype=float)
    return [str(name) for name, x in others.items() if _is_line(x.to_numpy(dtype=float), y)]


def made_from(target: pd.Series, others: pd.DataFrame) -> list[tuple[str, str]]:
    """The pairs of `others` whose product, ratio, sum or difference is `target`, times some constant."""
    rows = np.flatnonzero(target.notna())
    rows = rows[:: len(rows) // _ROWS + 1]
    y, columns = (
        target.to_numpy(dtype=float)[rows],
        dict(zip(others, others.to_numpy(float)[rows].T, strict=True)),
    )
    with np.errstate(all="ignore"):
        return [(a, b) for a, b in combinations(columns, 2) if _combine_to(columns[a], columns[b], y)]


def parts_of(target: pd.Series, others: pd.DataFrame) -> list[str]:
    """Two or more columns of `others` that add up to `target`, if there are any."""
    complete = target.notna() & others.notna().all(axis=1)
    y, X = target[complete].to_numpy(dtype=float)[:_ROWS], others[complete].to_numpy(dtype=float)[:_ROWS]
    if not 2 <= X.shape[1] < len(y) / 2:
        return []
    scale = max(np.abs(X).max(), np.abs(y).max()) or 1.0
    X, y = X / scale, y / scale
    parts = np.linalg.lstsq(X, y)[0].round() == 1
    # A few rows may have an ingredient that has no column.
    adds_up = parts.sum() > 1 and np.quantile((y - X[:, parts].sum(axis=1)) ** 2, 0.95) < _PRODUCT * y.var()
    return list(others.columns[parts]) if adds_up else []


def _combine_to(a: Floats, b: Floats, y: Floats) -> bool:
    found = any(_unexplained(x, y) < _PRODUCT for x in (a * b, a / b, b / a))
    found = found or any(_unexplained(x, y) < _LINEAR for x in (a + b, a - b))
    # Where one of the two hardly varies, the other would pair with anything.
    return found and min(_unexplained(a, y), _unexplained(b, y)) > 10 * _PRODUCT


def _is_line(x: Floats, y: Floats) -> bool:
    both = np.isfinite(x) & np.isfinite(y)
    return bool(both.any()) and _unexplained(x[both] - x[both].mean(), y[both] - y[both].mean()) < _LINEAR


def _unexplained(x: Floats, y: Floats) -> float:
    """The share of the variance of y that the best multiple of x leaves, or 1 if too few rows can tell."""
    both = np.isfinite(x) & np.isfinite(y)
    x, y = x[both], y[both]
    if len(np.unique(y)) < _FEWEST_VALUES or not x.any():
        return 1.0
    x, y = x / np.abs(x).max(), y / np.abs(y).max()
    return float(np.mean((y - x * (x @ y) / (x @ x)) ** 2) / y.var())
