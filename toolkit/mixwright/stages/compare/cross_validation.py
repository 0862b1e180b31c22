"""Fits every model to every split, a job each, and sorts the predictions by response."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...models.base import Fit, Model, Training, UserModel
from ...models.fitted import off_data_spread
from ...models.surrogate import Surrogate
from ...workers import Workers
from .folds import Split
from .plan import ComparePlan
from .preparation import Prepared, factors_for, prepare
from .tuning import Objective, Tuner, training_of, with_options


@dataclass(frozen=True)
class FitJob:
    """`data.Y` has one response, or all of them for a joint model."""

    model: Model
    data: Training
    split: Split
    tuner: Tuner | None = None
    keeps_fit: bool = False

    @cached_property
    def identity(self) -> str:
        """The same for two jobs that must give the same outcome. The test rows play no part in it."""
        folds = [self.split, *(self.split.inner if self.tuner else ())]
        masks = [fold.train for fold in folds] + [fold.test for fold in folds[1:]]
        masks += [fold.validation for fold in folds if fold.validation is not None]
        masks += [] if self.split.among is None else [self.split.among]
        options = self.model.title if isinstance(self.model, UserModel) else vars(self.model)
        described = (
            self.model.name,
            options,
            self.tuner,
            self.keeps_fit,
            self.data.schema.counts,
            len(folds),
        )
        digest = hashlib.sha256(repr(described).encode())
        for array in (self.data.X, self.data.Y, self.data.groups, *masks):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


@dataclass(frozen=True)
class FitResult:
    """`predicted` has NaN for the training rows, unless the fit is kept. `inner` comes from tuning."""

    predicted: Floats
    swings: tuple[float, ...] = ()  # For each response; see off_data_spread.
    inner: Floats | None = None
    options: dict[str, Any] = field(default_factory=dict)
    fits: int = 1
    seconds: float = 0.0
    fit: Fit | None = None
    history: pd.DataFrame | None = None
    error: str = ""


def run_job(job: FitJob) -> FitResult:
    try:
        return _fit_and_predict(job)
    except MemoryError:
        raise  # It says nothing about the model.
    except Exception as error:  # One model's failure is reported, and the others go on.
        reason = " ".join(str(error).split("Stack trace")[0].split())[:300]
        return FitResult(np.full(job.data.Y.shape, np.nan), error=reason or type(error).__name__)


def _fit_and_predict(job: FitJob) -> FitResult:
    start, options, inner, fits = time.perf_counter(), {}, None, 1
    if job.tuner:
        objective = Objective(job.model, job.data, job.split, job.tuner.space(job.model))
        job.tuner.search(objective)
        options, inner, fits = objective.best, objective.out_of_fold(), objective.fits + 1
    model, training = with_options(job.model, options), training_of(job.data, job.split)
    wanted = ~job.split.train | job.keeps_fit
    if job.split.among is not None:
        wanted &= job.split.among
    predicted = np.full(job.data.Y.shape, np.nan)
    first = (job.split.repeat, job.split.fold) == (1, 1)
    # Of an inner fold's fit, only the predictions are read.
    fit = model.train(training) if job.keeps_fit or job.split.inner or first else None
    X = job.data.X[wanted]
    predicted[wanted] = fit.surrogate.predict(X) if fit else model.trial(training, X)
    if not np.isfinite(predicted[wanted]).all():
        raise ArithmeticError("it predicted values that are not finite")
    seconds, kept = time.perf_counter() - start, fit if job.keeps_fit else None
    history = fit.history if fit and first else None
    return FitResult(
        predicted,
        _swings(fit, job) if fit and job.split.inner else (),
        inner,
        options,
        fits,
        seconds,
        kept,
        history,
    )


def _swings(fit: Fit, job: FitJob) -> tuple[float, ...]:
    samples = [job.data.take(job.split.train).response(k) for k in range(job.data.Y.shape[1])]
    return tuple(
        off_data_spread(fit.surrogate.output(k).predict, s.X, s.Y) if len(s.X) else 0.0
        for k, s in enumerate(samples)
    )


def run_jobs(jobs: list[FitJob], workers: Workers, label: str) -> list[FitResult]:
    """The outcome of each job, in order. Jobs that are alike are carried out once."""
    distinct = {job.identity: job for job in reversed(jobs)}  # The first of each kind.
    # Searches and final fits take longest, so they start first and no core is left waiting at the end.
    ordered = sorted(distinct.values(), key=lambda job: (job.tuner is None, not job.keeps_fit))
    outcomes = workers.map(run_job, ordered, label, key=_cache_key, keep=lambda result: not result.error)
    by_identity = {job.identity: outcome for job, outcome in zip(ordered, outcomes, strict=True)}
    return [by_identity[job.identity] for job in jobs]


def _cache_key(job: FitJob) -> object:
    if isinstance(job.model, UserModel):
        return None  # We cannot see the code of the user's estimator, so a cached fit of it could be stale.
    return job.identity, job.split.repeat == 1, job.split.fold == 1  # Only the first split keeps loss curves.


@dataclass(frozen=True)
class CVPredictions:
    """How one model, tuned one way, did on one response.

    `outer` and `inner` are (splits, rows), with NaN where a row was not scored: a split's predictions for its
    test rows, and for its training rows from its inner folds. They are on the scale
    that the split prepared. The other fields are of the fit to all rows.
    """

    outer: Floats
    inner: Floats
    fitted: Floats
    surrogate: Surrogate
    members: tuple[Surrogate, ...]
    swings: tuple[float, ...] = ()  # Of each split's fit, and last of the fit to all rows.
    parameters: int | None = None
    options: dict[str, Any] = field(default_factory=dict)
    history: pd.DataFrame | None = None
    fits: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Candidate:
    name: str
    tuning: str
    model: Model
    tuner: Tuner | None
    responses: tuple[str, ...]


ByCandidate = dict[
    tuple[str, str, str], CVPredictions | str
]  # By response, model and tuning. A str says what failed.


class Preparations:
    """Each response's rows as prepared for each split, and last for the fit to all rows."""

    def __init__(self, plan: ComparePlan, workers: Workers) -> None:
        self.plan, self.splits = plan, (*plan.splits, plan.whole)
        tasks = [(response, split.train) for response in plan.responses for split in self.splits]
        found = iter(workers.map(partial(_prepared, plan), tasks, "Choosing scales"))
        self.outer = {response: [next(found) for _ in self.splits] for response in plan.responses}
        # An inner fold of two splits is prepared once if they chose the same scale, and so is fitted once.
        inner = {
            (response, fold.train.tobytes(), own.scale): (response, fold.train, own.scale, False)
            for response in plan.responses
            for split, own in zip(plan.splits, self.outer[response], strict=False)
            for fold in (() if plan.small_design else split.inner)
        }
        self._inner = dict(
            zip(
                inner,
                workers.map(partial(_prepared, plan), list(inner.values()), "Preparing folds"),
                strict=True,
            )
        )
        self._factors = cache(lambda train: factors_for(plan, np.frombuffer(train, dtype=bool)))

    def data(self, responses: Sequence[str], index: int, fold: Split | None = None) -> Training:
        """For the split at `index`, or for one of its inner folds."""
        train, own = (
            (fold or self.splits[index]).train.tobytes(),
            [self.outer[name][index] for name in responses],
        )
        if fold:
            own = [self._inner[name, train, each.scale] for name, each in zip(responses, own, strict=True)]
        return replace(self._factors(train), Y=np.column_stack([each.y for each in own]))


def _prepared(plan: ComparePlan, task: tuple) -> Prepared:
    return prepare(plan, *task)


def cross_validate(plan: ComparePlan, prepared: Preparations, workers: Workers) -> ByCandidate:
    candidates = _candidates(plan)
    finals = [
        FitJob(each.model, prepared.data(each.responses, -1), plan.whole, each.tuner, keeps_fit=True)
        for each in candidates
    ]
    wholes = run_jobs(finals, workers, "Fitting to all rows")
    batches = [
        _scoring_jobs(plan, prepared, each, whole) for each, whole in zip(candidates, wholes, strict=True)
    ]
    outcomes = iter(run_jobs([job for batch in batches for job in batch], workers, "Cross-validating"))
    records: ByCandidate = {}
    for candidate, whole, batch in zip(candidates, wholes, batches, strict=True):
        scored = [next(outcomes) for _ in batch]
        error = next((outcome.error for outcome in (whole, *scored) if outcome.error), "")
        for column, response in enumerate(candidate.responses):
            key = (response, candidate.name, candidate.tuning)
            records[key] = error or _record(plan, whole, scored, column)
    return records


def tuner_for(plan: ComparePlan, name: str, method: str) -> Tuner | None:
    settings = plan.settings
    fixed = tuple(settings.options.get(name, ()))
    trials, ga = settings.trials if method == "optuna" else None, settings.ga if method == "ga" else None
    tuner = Tuner(method, fixed, trials or 0, ga, plan.seed)
    return tuner if tuner.applies_to(plan.models[name]) else None


def _candidates(plan: ComparePlan) -> list[Candidate]:
    candidates = []
    for name, model in plan.models.items():
        rivals = plan.settings.compare_tuning if model.space else []
        together = (
            [list(range(len(plan.responses)))] if model.joint else [[k] for k in range(len(plan.responses))]
        )
        for method in dict.fromkeys([str(plan.settings.tuning), *rivals]):
            for columns in together:
                responses = tuple(plan.responses[k] for k in columns)
                candidates.append(Candidate(name, method, model, tuner_for(plan, name, method), responses))
    return candidates


def _scoring_jobs(
    plan: ComparePlan, prepared: Preparations, candidate: Candidate, whole: FitResult
) -> list[FitJob]:
    """A job for each split, then one for each inner split unless tuning already makes those predictions."""
    if whole.error:
        return []
    model, tuner = candidate.model, candidate.tuner
    if not plan.settings.nested:
        model, tuner = with_options(model, whole.options), None
    rival = candidate.tuning != plan.settings.tuning  # It is only scored, and takes no part in `auto`.
    jobs = [
        FitJob(model, prepared.data(candidate.responses, k), split, tuner)
        for k, split in enumerate(plan.splits)
    ]
    if not (tuner or rival or plan.small_design):
        inner = [(k, fold) for k, split in enumerate(plan.splits) for fold in split.inner]
        jobs += [
            FitJob(model, prepared.data(candidate.responses, k, fold), replace(fold, repeat=0))
            for k, fold in inner
        ]
    return jobs


def _record(plan: ComparePlan, whole: FitResult, scored: list[FitResult], column: int) -> CVPredictions:
    assert whole.fit is not None
    count = len(plan.splits)
    outer, inner = np.full((2, count, len(plan.rows)), np.nan)
    rest = iter(scored[count:])
    for index, (split, outcome) in enumerate(zip(plan.splits, scored, strict=False)):
        outer[index, split.test] = outcome.predicted[split.test, column]
        if outcome.inner is not None:
            inner[index] = outcome.inner[:, column]
        elif len(scored) > count:
            for fold in split.inner:
                inner[index, fold.test] = next(rest).predicted[fold.test, column]
    fit, counted = whole.fit, [*scored[:count], whole]
    return CVPredictions(
        outer,
        inner,
        fitted=whole.predicted[:, column],
        surrogate=fit.surrogate.output(column),
        members=tuple(member.output(column) for member in fit.members),
        swings=tuple(each.swings[column] for each in counted),
        parameters=fit.parameters,
        options=whole.options,
        history=scored[0].history,
        fits=sum(each.fits for each in counted),
        seconds=sum(each.seconds for each in counted),
    )
