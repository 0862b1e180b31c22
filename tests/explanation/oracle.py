"""SHAP values and interactions straight from their definitions, sharing no code with the package."""

from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd


def brute_force(predict, X, background):
    """Values (n, p), interactions (n, p, p) and the baseline, for one response and data frames."""
    n, p = X.shape
    rows = X.iloc[np.repeat(np.arange(n), len(background))].reset_index(drop=True)
    others = background.iloc[np.tile(np.arange(len(background)), n)].reset_index(drop=True)
    sets = [frozenset(each) for size in range(p + 1) for each in combinations(range(p), size)]
    hybrids = [pd.DataFrame({c: (rows if j in s else others)[c] for j, c in enumerate(X)}) for s in sets]
    outputs = np.asarray(predict(pd.concat(hybrids, ignore_index=True)), dtype=float)
    worth = dict(zip(sets, outputs.reshape(len(sets), n, -1).mean(axis=2), strict=True))
    values, pairs = np.zeros((n, p)), np.zeros((n, p, p))
    for s in sets:
        outside = [i for i in range(p) if i not in s]
        for i in outside:
            weight = factorial(len(s)) * factorial(p - len(s) - 1) / factorial(p)
            values[:, i] += weight * (worth[s | {i}] - worth[s])
        for i, j in combinations(outside, 2):
            weight = factorial(len(s)) * factorial(p - len(s) - 2) / (2 * factorial(p - 1))
            pairs[:, i, j] += weight * (worth[s | {i, j}] - worth[s | {i}] - worth[s | {j}] + worth[s])
    pairs += pairs.transpose(0, 2, 1)
    pairs[:, range(p), range(p)] = values - pairs.sum(axis=2)
    return values, pairs, worth[frozenset()][0]


def assert_exact(found, predict, X, background, tolerance):
    values, interactions, baseline = brute_force(predict, X, background)
    assert found.exact
    np.testing.assert_allclose(found.values, values, rtol=0, atol=tolerance)
    np.testing.assert_allclose(found.interactions, interactions, rtol=0, atol=tolerance)
    np.testing.assert_allclose(found.baseline, baseline, rtol=0, atol=tolerance)


def mixes(rows=80, category=True, seed=0):
    """Synthetic rows whose response has a three-way term."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"a": rng.uniform(1, 3, rows), "b": rng.normal(size=rows), "c": rng.integers(0, 4, rows)}
    )
    level = rng.integers(0, 3, rows)
    X["binder"] = pd.Categorical.from_codes(level, ["soft", "hard", "aged"]) if category else level * 1.0
    return X, (X.a * X.b * X.c + np.sin(2 * X.a) + 2 * (level == 1) * X.b + level).to_numpy()
