"""Correlation coefficients of complete columns, with their p-values and intervals."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
import scipy  # It loads each of its parts on first use, and scipy.stats is slow to load.

from ..arrays import Floats
from .groups import Groups

METHODS = ("pearson", "spearman", "kendall")
CONFIDENCE = 0.95

# Comparing all pairs of rows at once is quadratic; past this, sorting each pair of columns is quicker.
ALL_PAIRS_ROWS = 500
# The most rows for which a p-value without ties is exact, as in R's cor.test.
EXACT_ROWS = {"spearman": 9, "kendall": 49}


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


def kendall_matrix(ranks: Floats) -> Floats:
    """Tau-b (p, p) of columns (n, p), none of them constant."""
    n, p = ranks.shape
    if n <= ALL_PAIRS_ROWS:
        small, (first, second) = ranks.astype(np.float32), np.triu_indices(n, 1)
        signs = np.sign(small[first] - small[second])
        agreement = (signs.T @ signs).astype(float)
        return agreement / np.sqrt(np.outer(np.diag(agreement), np.diag(agreement)))
    tau = np.eye(p)
    for i, j in combinations(range(p), 2):
        tau[i, j] = tau[j, i] = scipy.stats.kendalltau(ranks[:, i], ranks[:, j]).statistic
    return tau


def kendall_variance(ranks: Floats) -> Floats:
    """The variance (p, p) of tau-b over all orders of the rows, which allows for ties."""
    n = len(ranks)
    untied_pairs = 2 * (scipy.stats.rankdata(ranks, "min", axis=0) - 1).sum(axis=0)
    triples = ((2 * ranks - n - 1) ** 2).sum(axis=0) / untied_pairs - 1
    return (4 * np.outer(triples, triples) / (n - 2) + 2) / (n * (n - 1))


def exact_p(method: str, r: Floats, n: int) -> Floats:
    """The share of all orders of n untied rows whose coefficient is at least as far from zero as `r`."""
    shares = _kendall_shares(n) if method == "kendall" else _spearman_shares(n)
    steps = np.rint((1 - np.abs(r)) / 2 * (len(shares) - 1)).astype(int)
    return np.minimum(1.0, 2 * np.cumsum(shares)[steps])


@cache
def _kendall_shares(n: int) -> Floats:
    """The chance of each number of discordant pairs."""
    return np.convolve(_kendall_shares(n - 1), np.full(n, 1 / n)) if n else np.ones(1)


@cache
def _spearman_shares(n: int) -> Floats:
    """The chance of each sum of squared differences in rank."""
    orders = np.fromiter(permutations(range(n)), dtype=(np.int8, n))
    return np.bincount(((orders - np.arange(n)) ** 2).sum(axis=1)) / len(orders)
