"""Runs every model over every split, and sorts the predictions by response."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..models.base import Model, Training
from ..models.surrogate import Surrogate
from ..workers import Workers
from .jobs import Job, Outcome, carry_out_all
from .plan import Plan
from .tuners import Tuner
from .tuning import with_options


@dataclass(frozen=True)
class Record:
    """How one model, tuned one way, did on one response.

    `outer` and `inner` are (splits, rows), with NaN where a row was not scored: a split's predictions for its
    test rows, and for its training rows from its inner folds. The other fields are of the fit to all rows.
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
class Contender:
    name: str
    tuning: str
    model: Model
    tuner: Tuner | None
    responses: tuple[str, ...]
    data: Training


Records = dict[tuple[str, str, str], Record | str]  # By response, model and tuning. A str says what failed.


def cross(plan: Plan, workers: Workers) -> Records:
    contenders = _contenders(plan)
    finals = [Job(each.model, each.data, plan.whole, each.tuner, keeps_fit=True) for each in contenders]
    wholes = carry_out_all(finals, workers, "Fitting to all rows")
    batches = [_scoring_jobs(plan, each, whole) for each, whole in zip(contenders, wholes, strict=True)]
    outcomes = iter(carry_out_all([job for batch in batches for job in batch], workers, "Cross-validating"))
    records: Records = {}
    for contender, whole, batch in zip(contenders, wholes, batches, strict=True):
        scored = [next(outcomes) for _ in batch]
        error = next((outcome.error for outcome in (whole, *scored) if outcome.error), "")
        for column, response in enumerate(contender.responses):
            key = (response, contender.name, contender.tuning)
            records[key] = error or _record(plan, whole, scored, column)
    return records


def tuner_for(plan: Plan, name: str, method: str) -> Tuner | None:
    settings = plan.settings
    fixed = tuple(settings.options.get(name, ()))
    trials, ga = settings.trials if method == "optuna" else None, settings.ga if method == "ga" else None
    tuner = Tuner(method, fixed, trials or 0, ga, plan.seed)
    return tuner if tuner.applies_to(plan.models[name]) else None


def _contenders(plan: Plan) -> list[Contender]:
    contenders = []
    for name, model in plan.models.items():
        rivals = plan.settings.compare_tuning if model.space else []
        together = (
            [list(range(len(plan.responses)))] if model.joint else [[k] for k in range(len(plan.responses))]
        )
        for method in dict.fromkeys([str(plan.settings.tuning), *rivals]):
            for columns in together:
                data = replace(plan.data, Y=plan.data.Y[:, columns])
                responses = tuple(plan.responses[k] for k in columns)
                contenders.append(
                    Contender(name, method, model, tuner_for(plan, name, method), responses, data)
                )
    return contenders


def _scoring_jobs(plan: Plan, contender: Contender, whole: Outcome) -> list[Job]:
    """A job for each split, then one for each inner split unless tuning already makes those predictions."""
    if whole.error:
        return []
    model, tuner = contender.model, contender.tuner
    if not plan.settings.nested:
        model, tuner = with_options(model, whole.options), None
    rival = contender.tuning != plan.settings.tuning  # It is only scored, and takes no part in `auto`.
    inner = [] if tuner or rival else [replace(fold, repeat=0) for each in plan.splits for fold in each.inner]
    return [Job(model, contender.data, split, tuner) for split in (*plan.splits, *inner)]


def _record(plan: Plan, whole: Outcome, scored: list[Outcome], column: int) -> Record:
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
    return Record(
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
