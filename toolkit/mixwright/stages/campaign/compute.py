"""The best measurements by batch, each batch against what the earlier ones predicted, and the outlook."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...errors import MixwrightError
from ...helpers import thread_pools
from ...search import fronts
from ...space.domain import domain_beside
from ...space.rules import violations
from ..base import Inputs
from ..compare import CompareSettings
from . import WORTHWHILE, Campaign, measured_batches
from .acquisition import Aims, Improvement, batch
from .beliefs import Learner

MOST_AHEAD = 12  # Runs in the outlook. Each is a search of its own, and later ones add little.
MOST_FORECAST = 12  # The latest batches, each of which takes a fit of every response.

Records = list[tuple[Any, ...]]


def compute(inputs: Inputs) -> Campaign:
    dataset = inputs.dataset
    aims, coverage = Aims(dataset), CompareSettings.of(dataset.spec).coverage
    # Each row's batch from 0, and −1 for a row with no measurement.
    order, names = pd.factorize(measured_batches(dataset).reindex(dataset.frame.index))
    ahead = min(int(np.sum(order == order.max())), MOST_AHEAD)
    with thread_pools().limit(limits=1):
        forecasts = list(_forecasts(aims, order, list(names), coverage))
        ahead, chance = _outlook(aims, ahead)
    batches, best, runs = _progress(aims, order, list(names))
    found: dict[str, Any] = {
        "batches": batches,
        "best": best,
        "runs": runs,
        "forecasts": forecasts,
        "accuracy": [_accuracy(each) for each in forecasts],
    }
    return Campaign(
        **found, goals=aims.rules.goals, coverage=coverage, next_runs=ahead, chance_of_gain=chance
    )


def _progress(aims: Aims, order: Ints, names: list[str]) -> tuple[Records, Records, list[pd.DataFrame]]:
    """Only runs that keep the study's rules and, as measured, its limits can be the best."""
    dataset, goals, measured = aims.dataset, aims.rules.goals, aims.measured
    met = aims.permitted(dataset.X) & (violations(aims.limits, measured) == 0) & (order >= 0)
    F = fronts.objectives(measured, goals) if goals else np.full((len(order), 1), np.nan)
    whole = np.isfinite(F).all(axis=1) & (order >= 0)
    Z = fronts.scaled(F, F[whole]) if whole.any() else F
    batches: Records = []
    best: Records = []
    for k, name in enumerate(names):
        so_far = met & (order <= k)
        front = _front(F, so_far & whole)
        volume = fronts.hypervolume(Z[front]) if goals else np.nan
        batches.append((name, np.sum(order == k), np.sum(met & (order == k)), front.sum(), volume))
        for goal, own in zip(goals, F.T, strict=False):
            rows = np.flatnonzero(so_far & np.isfinite(own))
            best.append((name, goal, measured[goal][rows[own[rows].argmin()]] if len(rows) else np.nan))
    shared: dict[str, Any] = {
        "batch": np.array(names)[order],
        "row": dataset.frame.index,
        "met": met,
        "front": front,
    }
    runs = [
        pd.DataFrame(shared | {"goal": goal, "value": measured[goal]})[
            (order >= 0) & np.isfinite(measured[goal])
        ]
        for goal in goals
    ]
    return batches, best, runs


def _front(F: np.ndarray, among: Bools) -> Bools:
    front = among.copy()
    front[among] = fronts.undominated(F[among], keep_ties=True)
    return front


def _forecasts(aims: Aims, order: Ints, names: list[str], coverage: float) -> Iterator[pd.DataFrame]:
    """By the models that `suggest` uses, fitted to the earlier batches alone."""
    dataset = aims.dataset
    learner, complete = Learner(dataset, dataset.complete), ~np.isnan(dataset.X).any(axis=1)
    for k in range(1, len(names))[-MOST_FORECAST:]:
        for response, belief in learner.beliefs((order >= 0) & (order < k)).items():
            y = aims.measured[response]
            if (rows := (order == k) & complete & ~np.isnan(y)).any():
                predicted, low, high = belief.with_interval(dataset.X[rows], coverage)
                yield pd.DataFrame(
                    {"predicted": predicted, "low": low, "high": high, "measured": y[rows]}
                ).assign(
                    batch=names[k],
                    row=dataset.frame.index[rows],
                    response=response,
                    inside=(low <= y[rows]) & (y[rows] <= high),
                )


def _accuracy(forecasts: pd.DataFrame) -> tuple[Any, ...]:
    errors, first = forecasts["predicted"] - forecasts["measured"], forecasts.iloc[0]
    inside, rmse = forecasts["inside"].sum(), np.sqrt((errors**2).mean())
    return first["batch"], first["response"], len(errors), inside, errors.mean(), rmse


def _outlook(aims: Aims, count: int) -> tuple[int, float | None]:
    """How many runs `suggest` would pick, and the share of draws in which they gain what is worthwhile."""
    dataset, rng = aims.dataset, np.random.default_rng(aims.dataset.spec.seed)
    with suppress(MixwrightError):  # The study allows no run, which the search for recipes reports.
        if aims.rules.goals and len(dataset.complete):
            domain = domain_beside(dataset)
            if aims.can_steer(beliefs := Learner(dataset, domain.sample).beliefs()):
                criterion = Improvement(aims, beliefs, rng)
                if len(X := batch(criterion, domain, dataset.complete, count, rng)[0]):
                    before, after = criterion.hypervolumes(X)
                    margin = WORTHWHILE * (before if len(aims.rules.goals) > 1 else 1)
                    return len(X), float(np.mean(after - before > margin))
    return 0, None
