"""One unit of work: tune a model if asked, fit it to a split's training rows, and predict."""

import hashlib
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..models.base import Fit, Model, Training
from ..models.foreign import Own
from ..workers import Workers
from .folds import Split
from .steadiness import swing
from .tuners import Tuner
from .tuning import Objective, training_of, with_options


@dataclass(frozen=True)
class Job:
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
        options = self.model.title if isinstance(self.model, Own) else vars(self.model)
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
class Outcome:
    """`predicted` has NaN for the training rows, unless the fit is kept. `inner` comes from tuning."""

    predicted: Floats
    swings: tuple[float, ...] = ()  # For each response; see `steadiness`.
    inner: Floats | None = None
    options: dict[str, Any] = field(default_factory=dict)
    fits: int = 1
    seconds: float = 0.0
    fit: Fit | None = None
    history: pd.DataFrame | None = None
    error: str = ""


def carry_out(job: Job) -> Outcome:
    try:
        return _outcome(job)
    except MemoryError:
        raise  # It says nothing about the model, so it must not be cached as the model's failure.
    except Exception as error:  # One model's failure is reported, and the others go on.
        reason = " ".join(str(error).split("Stack trace")[0].split())[:300]
        return Outcome(np.full(job.data.Y.shape, np.nan), error=reason or type(error).__name__)


def _outcome(job: Job) -> Outcome:
    start, options, inner, fits = time.perf_counter(), {}, None, 1
    if job.tuner:
        objective = Objective(job.model, job.data, job.split, job.tuner.space(job.model))
        job.tuner.search(objective)
        options, inner, fits = objective.best, objective.out_of_fold(), objective.fits + 1
    fit = with_options(job.model, options).train(training_of(job.data, job.split))
    wanted = ~job.split.train | job.keeps_fit
    predicted = np.full(job.data.Y.shape, np.nan)
    predicted[wanted] = fit.surrogate.predict(job.data.X[wanted])
    if not np.isfinite(predicted[wanted]).all():
        raise ArithmeticError("it predicted values that are not finite")
    seconds, kept = time.perf_counter() - start, fit if job.keeps_fit else None
    history = fit.history if (job.split.repeat, job.split.fold) == (1, 1) else None
    return Outcome(predicted, _swings(fit, job), inner, options, fits, seconds, kept, history)


def _swings(fit: Fit, job: Job) -> tuple[float, ...]:
    samples = [job.data.take(job.split.train).response(k) for k in range(job.data.Y.shape[1])]
    return tuple(swing(fit.surrogate.output(k), s.X, s.Y) if len(s.X) else 0.0 for k, s in enumerate(samples))


def carry_out_all(jobs: list[Job], workers: Workers, label: str) -> list[Outcome]:
    """The outcome of each job, in order. Jobs that are alike are carried out once."""
    distinct = {job.identity: job for job in reversed(jobs)}  # The first of each kind.
    # Searches and final fits take longest, so they start first and no core is left waiting at the end.
    ordered = sorted(distinct.values(), key=lambda job: (job.tuner is None, not job.keeps_fit))
    outcomes = workers.map(carry_out, ordered, label, key=_cache_key)
    by_identity = {job.identity: outcome for job, outcome in zip(ordered, outcomes, strict=True)}
    return [by_identity[job.identity] for job in jobs]


def _cache_key(job: Job) -> object:
    if isinstance(job.model, Own):
        return None  # We cannot see the code of the user's estimator, so a cached fit of it could be stale.
    return job.identity, job.split.repeat == 1, job.split.fold == 1  # Only the first split keeps loss curves.
