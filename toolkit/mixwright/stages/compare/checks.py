"""Checks of trust. Each passes, fails or does not apply."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import scipy  # It loads each of its parts on first use, and scipy.stats is slow to load.

from ...arrays import Floats, Ints
from ...reading.cells import some
from ...schema import Schema
from ...stats.accuracy import least_usable_r2, scores
from ...stats.collinearity import FEWEST_VALUES, line_r2
from ...stats.groups import FEWEST_GROUPS, pure_error
from ...stats.leaks import giving_away
from ...workers import Workers
from .cross_validation import FitJob, run_jobs
from .folds import trial_rows
from .preparation import factors_for
from .scoring import ResponseScores
from .tuning import with_options

# Residual tests run many times in a report, so they ask for stronger evidence than the usual 0.05.
LEVEL = 0.01
LEAK_R2 = 0.995  # No setting explains a measurement so well, since a lab's own noise is larger.
HEAVIEST_CLEAN_TAIL = (
    15  # Degrees of freedom. Errors of real, clean tables have heavier tails than normal ones.
)
EXACT_R2 = 1 - 1e-14
LARGEST_GAP = 0.25  # In R². Forests show gaps near 0.2 while they predict well.
LARGEST_LOSS = 0.2  # In r: twice its standard error at 100 rows.


@dataclass(frozen=True)
class Outcome:
    """`value` is what was found, `limit` what it was held against, and `subject` the factor or model."""

    status: Literal["pass", "fail", "not applicable"]
    value: float = np.nan
    limit: float = np.nan
    subject: str = ""


NOT_APPLICABLE = Outcome("not applicable")


def outcome(fails: bool | np.bool_, value: float, limit: float, subject: str = "") -> Outcome:
    if np.isnan(value):
        return NOT_APPLICABLE
    return Outcome("fail" if fails else "pass", float(value), float(limit), subject)


def beats_mean(skilful: bool, r2: float, groups: int) -> Outcome:
    return outcome(not skilful, r2, least_usable_r2(groups))


def shuffled_control(shuffled_r2: float, rows: int) -> Outcome:
    limit = max(0.05, 6 / rows)  # Chance alone gives a small table an R² of a few times 1/n.
    return outcome(shuffled_r2 > limit, shuffled_r2, limit)


def leaking_factor(X: Floats, y: Floats, schema: Schema) -> Outcome:
    """A number that alone fixes the response along a rising or falling curve, or several that compute it."""
    candidates = np.flatnonzero(schema.numeric & (np.ptp(X, axis=0) > 0))
    if not len(candidates) or len(schema.names) == 1:
        return NOT_APPLICABLE
    if len(together := giving_away(X, y, schema)) > 1:
        return outcome(True, 1.0, LEAK_R2, ", ".join(together))
    ranks = scipy.stats.rankdata
    r2 = np.array([max(line_r2(X[:, j], y), line_r2(ranks(X[:, j]), ranks(y))) for j in candidates])
    # A designed setting has a few levels. What leaks is another measurement, which has many values.
    leaks = (r2 > LEAK_R2) & [len(np.unique(X[:, j])) >= FEWEST_VALUES for j in candidates]
    worst = np.argmax(r2 + leaks)
    return outcome(leaks.any(), r2[worst], LEAK_R2, schema.names[candidates[worst]])


def overfitting(train_r2: float, r2: float) -> Outcome:
    return outcome(train_r2 - r2 > LARGEST_GAP, train_r2 - r2, LARGEST_GAP)


def parameter_count(counts: dict[str, int | None], rows: int) -> Outcome:
    known = {name: count for name, count in counts.items() if count is not None}
    if not known:
        return NOT_APPLICABLE
    largest = max(known, key=lambda name: known[name])
    return outcome(known[largest] > rows, known[largest], rows, largest)


def tuned_edge(tuned: pd.DataFrame) -> Outcome:
    """From the searched options of the models in use: model, option, value, at_edge."""
    if tuned.empty:
        return NOT_APPLICABLE
    edges = tuned[tuned["at_edge"].astype(bool)]
    subject = ", ".join(f"{row.model} {row.option}" for row in edges.itertuples())
    return outcome(len(edges) > 0, len(edges), 0, subject)


def normal_residuals(errors: Floats, groups: Ints) -> Outcome:
    """Shapiro–Wilk on one row of each group, since the test needs independent rows."""
    independent = errors[np.unique(groups, return_index=True)[1]][:5000]
    if len(independent) < 8 or not np.ptp(independent):
        return NOT_APPLICABLE
    p = scipy.stats.shapiro(independent / np.ptp(independent)).pvalue
    return outcome(p < LEVEL, p, LEVEL)


def residual_trend(errors: Floats, X: Floats, groups: Ints, schema: Schema) -> Outcome:
    """Errors that rise, fall or curve along a number, or differ for a level.

    Score tests with a variance summed over groups, and Bonferroni's adjustment.
    """
    positions = np.unique(groups, return_inverse=True)[1]
    tests = []
    for name, count, x in zip(schema.names, schema.counts, X.T, strict=True):
        ranks = scipy.stats.rankdata(x) - (len(x) + 1) / 2
        for term in [x == level for level in range(count)] or [ranks, ranks**2]:
            sums = np.bincount(positions, (errors - errors.mean()) * (term - term.mean()))
            if sums.any():
                tests.append((2 * scipy.stats.norm.sf(abs(sums.sum()) / np.linalg.norm(sums)), name))
    if not tests or positions.max() < 11:
        return NOT_APPLICABLE
    p, name = min(tests)
    return outcome(p * len(tests) < LEVEL, min(1.0, p * len(tests)), LEVEL, name)


def outliers(sizes: pd.Series, df: float) -> Outcome:
    """From each row's error in units of its own scale, by row number. Bonferroni's adjustment."""
    if len(sizes) < FEWEST_GROUPS or not sizes.any():
        return NOT_APPLICABLE
    # Each is held against the spread of the others, which it would otherwise inflate.
    others = np.sqrt(np.maximum((sizes**2).sum() - sizes**2, 1e-300) / (len(sizes) - 1))
    p = (2 * len(sizes) * scipy.special.stdtr(df, -sizes.abs() / others)).clip(upper=1).sort_values()
    return outcome(p.iloc[0] < LEVEL, p.iloc[0], LEVEL, some([str(row) for row in p.index[p < LEVEL]]))


def drift(errors: Floats, X: Floats, y: Floats, groups: Ints) -> Outcome:
    """Errors that rise or fall down the table, as when an instrument changes during the runs."""
    table = np.column_stack([np.arange(len(y)), errors, y, X, (X - X.mean(axis=0)) ** 2])
    order, errors, y, *terms = pd.DataFrame(table).groupby(groups).mean().to_numpy().T
    basis = np.column_stack([np.ones(len(order)), *terms])
    free = order - basis @ np.linalg.lstsq(basis, order)[0]
    # A table that was sorted, by the factors or the response, is not in the order of its runs.
    sorted_ = free.var() < order.var() / 3 or line_r2(order, scipy.stats.rankdata(y)) > 0.9
    if len(order) < 12 or not errors.any() or sorted_ or _in_series(np.column_stack(terms[: X.shape[1]])):
        return NOT_APPLICABLE
    p = scipy.stats.spearmanr(free, errors).pvalue
    return outcome(p < LEVEL, p, LEVEL)


def _in_series(X: Floats) -> bool:
    """Whether a factor stays as it was in the row above far more often than in a random order."""
    by_chance = [np.mean(pd.Series(x).map(pd.Series(x).value_counts()) - 1) / (len(x) - 1) for x in X.T]
    repeats = (X[1:] == X[:-1]).sum(axis=0)
    return bool((scipy.stats.binom.sf(repeats - 1, len(X) - 1, by_chance) < LEVEL / X.shape[1]).any())


def kept_correlations(response: str, measured: pd.DataFrame, predicted: pd.DataFrame) -> Outcome:
    """Whether the predictions keep each clear correlation (|r| ≥ 0.3) with another response.

    Predictions carry no noise, so a stronger correlation is to be expected and is no fault.
    """
    was, now = (frame.corr(min_periods=8)[response].drop(response) for frame in (measured, predicted))
    lost = (was.abs() - now.fillna(0) * np.sign(was))[was.abs() >= 0.3]
    if lost.empty:
        return NOT_APPLICABLE
    return outcome(lost.max() > LARGEST_LOSS, lost.max(), LARGEST_LOSS, str(lost.idxmax()))


def replicate_scatter(rmse: float, X: Floats, y: Floats) -> Outcome:
    """Fails where chance cannot explain that the error is under the scatter, or over twice it."""
    sd, df = pure_error(X, y)
    if df < 3 or not sd > 0:
        return NOT_APPLICABLE
    least, most = np.sqrt(scipy.stats.f.ppf([LEVEL, 1 - LEVEL], len(y), df))
    most = max(2, most)
    return outcome(not least <= rmse / sd <= most, rmse / sd, least if rmse / sd < 1 else most)


def shuffled(y: Floats, groups: Ints, random: np.random.Generator) -> Floats:
    """Each group gets another group's mean, and its rows get other rows' deviations.

    Replicates stay alike, so folds that split them still score above zero, as they did on the real response.
    """
    positions = np.unique(groups, return_inverse=True)[1]
    means = np.bincount(positions, y) / np.bincount(positions)
    return random.permutation(means)[positions] + random.permutation(y - means[positions])


def control_scores(responses: list[ResponseScores], workers: Workers) -> list[float]:
    """Each response's out-of-fold R² after shuffling, by its leading model on the first repeat's splits."""
    batches = [_jobs(scored) for scored in responses]
    outcomes = iter(run_jobs([job for jobs in batches for job in jobs], workers, "Shuffled control"))
    results = []
    for jobs in batches:
        pairs = np.vstack([np.hstack([job.data.Y, next(outcomes).predicted])[job.split.test] for job in jobs])
        pairs = pairs[~np.isnan(pairs).any(axis=1)]
        results.append(scores(pairs[:, 0], pairs[:, 1])["r2"] if len(pairs) else np.nan)
    return results


def _jobs(scored: ResponseScores) -> list[FitJob]:
    plan, name = scored.plan, next(iter(scored.used_weights))
    y, random = np.where(scored.measured, scored.prepared[-1].y, np.nan), np.random.default_rng(plan.seed)
    y[scored.measured] = shuffled(y[scored.measured], plan.true_groups[scored.measured], random)
    model, data = (
        with_options(plan.models[name], scored.singles[name].options),
        factors_for(plan, plan.whole.train),
    )
    tried = trial_rows(scored.measured * 1, plan.seed)
    splits = (split.within(tried) for split in plan.splits if split.repeat == 1)
    return [FitJob(model, replace(data, Y=y[:, None]), split) for split in splits]
