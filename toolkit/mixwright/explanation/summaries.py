"""What the SHAP values of several rows and models come to."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..stats.grouping import Groups
from .result import Explanation

LEVEL = 0.95


def importance(explanation: Explanation, groups: Ints, resamples: int, seed: int) -> pd.DataFrame:
    """factor, importance, share, low, high, rank, trend, highest; largest first.

    `trend` is Spearman's correlation between a number and its SHAP values. `highest` is the level of a
    category whose SHAP values are highest on average.
    """
    table = explanation.importance()
    order = [explanation.position(name) for name in table.factor]
    low, high = _interval(np.abs(explanation.values[:, order]), Groups(groups), resamples, seed)
    pairs = [(explanation.data.iloc[:, j], explanation.values[:, j]) for j in order]
    return table.assign(
        low=low,
        high=high,
        rank=table.importance.rank(ascending=False, method="min").astype(int),
        trend=[np.nan if _is_category(own) else _spearman(own.to_numpy(), values) for own, values in pairs],
        highest=[_highest(own, values) if _is_category(own) else "" for own, values in pairs],
    )


def rank_agreement(explanations: Mapping[str, Explanation]) -> pd.DataFrame:
    """model, other, spearman: how alike each pair of models orders the factors."""
    sizes = {model: np.abs(each.values).mean(axis=0) for model, each in explanations.items()}
    records = [
        (model, other, _spearman(sizes[model], sizes[other])) for model, other in combinations(sizes, 2)
    ]
    return pd.DataFrame(records, columns=["model", "other", "spearman"]).astype({"spearman": float})


def _interval(sizes: Floats, groups: Groups, resamples: int, seed: int) -> Floats:
    """Percentiles (2, p) of the column means over resamples of whole groups."""
    if groups.count < 2:
        return np.full((2, sizes.shape[1]), np.nan)
    rng, sums = np.random.default_rng(seed), groups.sums(sizes)
    draws = (rng.integers(groups.count, size=groups.count) for _ in range(resamples))
    tallies = (np.bincount(draw, minlength=groups.count) for draw in draws)
    means = [tally @ sums / (tally @ groups.sizes) for tally in tallies]
    return np.quantile(means, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)


def _spearman(first: Floats, second: Floats) -> float:
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return np.nan
    return float(pd.Series(first).rank().corr(pd.Series(second).rank()))


def _is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _highest(levels: pd.Series, values: Floats) -> str:
    return str(pd.Series(values, index=levels.index).groupby(levels, observed=True).mean().idxmax())
