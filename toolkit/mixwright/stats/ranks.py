"""Kendall's tau-b, and the distributions of rank correlations between unrelated columns."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
import scipy  # It loads each of its parts on first use, and scipy.stats is slow to load.

from ..arrays import Floats

# Comparing all pairs of rows at once is quadratic; past this, sorting each pair of columns is quicker.
ALL_PAIRS_ROWS = 500
# The most rows for which a p-value without ties is exact, as in R's cor.test.
EXACT_ROWS = {"spearman": 9, "kendall": 49}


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
