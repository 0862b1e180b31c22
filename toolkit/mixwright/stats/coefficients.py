"""Correlation coefficients of complete columns, with their p-values and intervals."""

import numpy as np
import scipy  # It loads each of its parts on first use, and scipy.stats is slow to load.

from ..arrays import Floats
from .grouping import Groups
from .ranks import EXACT_ROWS, exact_p, kendall_matrix, kendall_variance

METHODS = ("pearson", "spearman", "kendall")
CONFIDENCE = 0.95


def unit_columns(X: Floats) -> Floats:
    """Columns centred and scaled to length 1, so that their products are correlations."""
    centred = X - X.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0)


def tested_correlations(X: Floats, groups: Groups, method: str) -> Floats:
    """r, p, low and high, stacked as (4, p, p), of columns (n, p) that vary over three rows or more."""
    values = X if method == "pearson" else scipy.stats.rankdata(X, axis=0)
    Z = unit_columns(values)
    r = np.clip(kendall_matrix(values) if method == "kendall" else Z.T @ Z, -1, 1)
    worth = groups.effective_rows(Z)
    # A perfect correlation divides by zero, and too few rows take the root of a negative: both are meant.
    with np.errstate(divide="ignore", invalid="ignore"):
        p = _p(method, r, values, worth, groups)
        return np.stack([r, p, *_interval(method, r, worth)])


def _p(method: str, r: Floats, values: Floats, worth: Floats, groups: Groups) -> Floats:
    n = groups.rows
    if method == "kendall":
        variance = kendall_variance(values) * _untied_variance(worth) / _untied_variance(n)
        p = np.where(worth > 2, 2 * scipy.special.ndtr(-np.abs(r) / np.sqrt(variance)), np.nan)
    else:
        p = 2 * scipy.special.stdtr(worth - 2, -np.abs(r) * np.sqrt((worth - 2) / (1 - r**2)))
    if method == "pearson":
        return p
    if groups.count == n <= EXACT_ROWS[method]:
        untied = np.diff(np.sort(values, axis=0), axis=0).all(axis=0)
        p = np.where(np.outer(untied, untied), exact_p(method, r, n), p)
    # No order of the rows is rarer than one in n!, whatever the approximation says.
    return np.maximum(p, np.minimum(1, 2 / scipy.special.gamma(worth + 1)))


def _untied_variance(n: Floats | int) -> Floats | float:
    return (4 * n + 10) / (9 * n * (n - 1))


def _interval(method: str, r: Floats, worth: Floats) -> tuple[Floats, Floats]:
    """Fisher's z, with Bonett and Wright's variance for Spearman and Fieller's for Kendall."""
    scale = 1 + r**2 / 2 if method == "spearman" else 0.437 if method == "kendall" else 1.0
    lost = 4 if method == "kendall" else 3
    variance = np.where(worth > lost + 1e-9, scale / (worth - lost), np.nan)
    half = scipy.special.ndtri((1 + CONFIDENCE) / 2) * np.sqrt(variance)
    return np.tanh(np.arctanh(r) - half), np.tanh(np.arctanh(r) + half)
