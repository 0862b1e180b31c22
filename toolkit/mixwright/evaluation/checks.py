"""Checks of trust. Each passes, fails or does not apply, and holds numbers only; the report words them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from ..arrays import Floats, Ints
from ..models.space import Dimension, Range
from ..stats.replicates import pure_error
from ..study.schema import Schema

# Residual tests run many times in a report, so they ask for stronger evidence than the usual 0.05.
LEVEL = 0.01
LEAK_R2 = 0.995
EXACT_R2 = 1 - 1e-14
LARGEST_GAP = 0.25
LARGEST_LOSS = 0.2


@dataclass(frozen=True)
class Verdict:
    """`value` is what was found, `limit` what it was held against, and `subject` the factor or model."""

    status: Literal["pass", "fail", "not applicable"]
    value: float = np.nan
    limit: float = np.nan
    subject: str = ""


NOT_APPLICABLE = Verdict("not applicable")


def verdict(fails: bool | np.bool_, value: float, limit: float, subject: str = "") -> Verdict:
    if np.isnan(value):
        return NOT_APPLICABLE
    return Verdict("fail" if fails else "pass", float(value), float(limit), subject)


def beats_mean(skilful: bool, p: float) -> Verdict:
    return verdict(not skilful, p, 0.05)


def shuffled_control(shuffled_r2: float, rows: int) -> Verdict:
    limit = max(0.05, 6 / rows)  # Chance alone gives a small table an R² of a few times 1/n.
    return verdict(shuffled_r2 > limit, shuffled_r2, limit)


def leaking_factor(X: Floats, y: Floats, schema: Schema) -> Verdict:
    """A number that alone fixes the response, along a line or any rising or falling curve."""
    # A designed setting has a few levels. What leaks is another measurement, which has many values.
    candidates = [j for j in np.flatnonzero(schema.numeric) if len(np.unique(X[:, j])) >= 8]
    if not candidates or len(schema.names) == 1:
        return NOT_APPLICABLE
    r2 = [max(np.corrcoef(X[:, j], y)[0, 1] ** 2, stats.spearmanr(X[:, j], y)[0] ** 2) for j in candidates]
    return verdict(max(r2) > LEAK_R2, max(r2), LEAK_R2, schema.names[candidates[int(np.argmax(r2))]])


def overfitting(train_r2: float, r2: float) -> Verdict:
    return verdict(train_r2 - r2 > LARGEST_GAP, train_r2 - r2, LARGEST_GAP)


def parameter_count(counts: dict[str, int | None], rows: int) -> Verdict:
    known = {name: count for name, count in counts.items() if count is not None}
    if not known:
        return NOT_APPLICABLE
    largest = max(known, key=lambda name: known[name])
    return verdict(known[largest] > rows, known[largest], rows, largest)


def at_edge(dimension: Dimension, value: float) -> bool:
    """Within 2% of an end of its range."""
    return isinstance(dimension, Range) and not 0.02 < dimension.position(value) < 0.98


def tuned_edge(tuned: pd.DataFrame) -> Verdict:
    """From the searched options of the models in use: model, option, value, at_edge."""
    if tuned.empty:
        return NOT_APPLICABLE
    edges = tuned[tuned["at_edge"].astype(bool)]
    subject = ", ".join(f"{row.model} {row.option}" for row in edges.itertuples())
    return verdict(len(edges) > 0, len(edges), 0, subject)


def normal_residuals(errors: Floats, groups: Ints) -> Verdict:
    """Shapiro–Wilk on one row of each group, since the test needs independent rows."""
    independent = errors[np.unique(groups, return_index=True)[1]][:5000]
    if len(independent) < 8 or not np.ptp(independent):
        return NOT_APPLICABLE
    p = stats.shapiro(independent / np.ptp(independent)).pvalue
    return verdict(p < LEVEL, p, LEVEL)


def residual_trend(errors: Floats, X: Floats, groups: Ints, schema: Schema) -> Verdict:
    """Errors that rise, fall or curve along a number, or differ for a level.

    Score tests with a variance summed over groups, and Bonferroni's adjustment.
    """
    positions = np.unique(groups, return_inverse=True)[1]
    tests = []
    for name, count, x in zip(schema.names, schema.counts, X.T, strict=True):
        ranks = stats.rankdata(x) - (len(x) + 1) / 2
        for term in [x == level for level in range(count)] or [ranks, ranks**2]:
            sums = np.bincount(positions, (errors - errors.mean()) * (term - term.mean()))
            if sums.any():
                tests.append((2 * stats.norm.sf(abs(sums.sum()) / np.linalg.norm(sums)), name))
    if not tests or positions.max() < 11:
        return NOT_APPLICABLE
    p, name = min(tests)
    return verdict(p * len(tests) < LEVEL, min(1.0, p * len(tests)), LEVEL, name)


def kept_correlations(response: str, measured: pd.DataFrame, predicted: pd.DataFrame) -> Verdict:
    """Whether the predictions keep each clear correlation (|r| ≥ 0.3) with another response.

    Predictions carry no noise, so a stronger correlation is to be expected and is no fault.
    """
    was, now = (frame.corr(min_periods=8)[response].drop(response) for frame in (measured, predicted))
    lost = (was.abs() - now.fillna(0) * np.sign(was))[was.abs() >= 0.3]
    if lost.empty:
        return NOT_APPLICABLE
    return verdict(lost.max() > LARGEST_LOSS, lost.max(), LARGEST_LOSS, str(lost.idxmax()))


def replicate_scatter(rmse: float, X: Floats, y: Floats) -> Verdict:
    """Fails where the error is over twice the scatter, or so far under it that chance cannot explain it."""
    sd, df = pure_error(X, y)
    if df < 3 or not sd > 0:
        return NOT_APPLICABLE
    least = np.sqrt(stats.f.ppf(LEVEL, len(y), df))
    return verdict(not least <= rmse / sd <= 2, rmse / sd, least if rmse / sd < 1 else 2)
