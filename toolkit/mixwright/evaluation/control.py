"""The shuffled-response control: a sound procedure finds nothing in a response that is pure chance."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..stats.scores import scores
from ..workers import Workers
from .jobs import Job, carry_out_all
from .scoring import Scored
from .tuning import with_options


def shuffled(y: Floats, groups: Ints, random: np.random.Generator) -> Floats:
    """Each group gets another group's mean, and its rows get other rows' deviations.

    Replicates stay alike, so folds that split them still score above zero, as they did on the real response.
    """
    positions = np.unique(groups, return_inverse=True)[1]
    means = np.bincount(positions, y) / np.bincount(positions)
    return random.permutation(means)[positions] + random.permutation(y - means[positions])


def control_scores(responses: list[Scored], workers: Workers) -> list[float]:
    """Each response's out-of-fold R² after shuffling, by its leading model on the first repeat's splits."""
    batches = [_jobs(scored) for scored in responses]
    outcomes = iter(carry_out_all([job for jobs in batches for job in jobs], workers, "Shuffled control"))
    results = []
    for jobs in batches:
        pairs = np.vstack([np.hstack([job.data.Y, next(outcomes).predicted])[job.split.test] for job in jobs])
        pairs = pairs[~np.isnan(pairs).any(axis=1)]
        results.append(scores(pairs[:, 0], pairs[:, 1])["r2"] if len(pairs) else np.nan)
    return results


def _jobs(scored: Scored) -> list[Job]:
    plan, name = scored.plan, next(iter(scored.used_weights))
    y, random = scored.y.copy(), np.random.default_rng(plan.seed)
    y[scored.measured] = shuffled(y[scored.measured], plan.true_groups[scored.measured], random)
    model = with_options(plan.models[name], scored.singles[name].options)
    return [Job(model, replace(plan.data, Y=y[:, None]), split) for split in plan.splits if split.repeat == 1]
