"""From a dataset to a Comparison."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...stats.groups import settings_of
from ...stats.pairs import holm
from ..base import Inputs
from . import CompareSettings, Comparison
from .bad_cells import refuse_bad_cells
from .checking import run_checks
from .cross_validation import ByCandidate, CVPredictions, Preparations, cross_validate
from .plan import ComparePlan, make_plan
from .scales import check_scale
from .scoring import ResponseScores


def compute(inputs: Inputs) -> Comparison:
    dataset, workers = inputs.dataset, inputs.workers
    if CompareSettings.of(dataset.spec).safeguards:
        refuse_bad_cells(dataset)
    for response in dataset.spec.responses:
        if len((sample := dataset.sample(response)).y):
            check_scale(dataset.spec, response, sample.y, settings_of(sample.X))
    plan = make_plan(dataset, inputs.estimators)
    prepared = Preparations(plan, workers)
    records = cross_validate(plan, prepared, workers) if plan.responses else {}
    candidates = [
        ResponseScores(plan, name, _singles(plan, records, name), prepared.outer[name])
        for name in plan.responses
    ]
    responses = [scored for scored in candidates if not _unusable(scored)]
    failures = [(*key[:2], f"it failed: {error}") for key, error in records.items() if isinstance(error, str)]
    unusable = [(scored.response, "", reason) for scored in candidates if (reason := _unusable(scored))]
    return Comparison(
        metrics=(scored.table for scored in responses),
        fold_metrics=(frame for scored in responses for frame in _fold_metrics(scored)),
        predictions=(scored.predictions(name) for scored in responses for name in scored.records),
        pairwise=map(_pairwise, responses),
        choices=(row for scored in responses for row in _choices(scored)),
        checks=run_checks(responses, workers),
        tuned=(scored.tuned for scored in responses),
        tuning=(row for scored in responses for row in _tuning(scored, records)),
        losses=(frame for scored in responses for frame in _losses(scored)),
        splits=_splits(plan),
        not_modelled=dict.fromkeys([*plan.skipped, *failures, *unusable]),
        scales=map(_scale, responses),
        settings=plan.settings,
        small_design=plan.small_design,
        split_settings=plan.split_settings,
        schema=dataset.schema,
        models={scored.response: scored.fitted() for scored in responses},
    )


def _singles(plan: ComparePlan, records: ByCandidate, response: str) -> dict[str, CVPredictions]:
    found = {name: records[response, name, str(plan.settings.tuning)] for name in plan.models}
    return {name: record for name, record in found.items() if isinstance(record, CVPredictions)}


def _unusable(scored: ResponseScores) -> str:
    if "mean" not in scored.singles or not scored.tests:
        return "its few rows all fall on one side of the split; use k-fold or another seed"
    if scored.used not in ("auto", *scored.singles):
        return f'the model that compare.use names, "{scored.used}", failed'
    return ""


def _fold_metrics(scored: ResponseScores) -> Iterator[pd.DataFrame]:
    for name, record in scored.records.items():
        yield scored.fold_scores(record).assign(response=scored.response, model=name)


def _pairwise(scored: ResponseScores) -> pd.DataFrame:
    pairs = combinations(scored.records, 2)
    frame = pd.DataFrame({"first": a, "second": b, **scored.difference(a, b)} for a, b in pairs)
    return frame.assign(response=scored.response, p_holm=holm(frame["p"].to_numpy()))


def _choices(scored: ResponseScores) -> Iterator[tuple]:
    for name, in_folds in zip(scored.singles, scored.split_weights.mean(axis=0), strict=True):
        yield scored.response, name, scored.weights.get(name, 0.0), in_folds


def _tuning(scored: ResponseScores, records: ByCandidate) -> Iterator[dict[str, Any]]:
    settings = scored.plan.settings
    if not settings.compare_tuning and settings.tuning not in ("ga", "optuna"):
        return
    for name in (name for name, model in scored.plan.models.items() if model.space):
        for method in dict.fromkeys([*settings.compare_tuning, str(settings.tuning)]):
            if isinstance(record := records[scored.response, name, method], CVPredictions):
                cost = {"fits": record.fits, "seconds": record.seconds}
                yield (
                    {"response": scored.response, "model": name, "tuning": method}
                    | scored.pooled_scores(record)
                    | cost
                )


def _losses(scored: ResponseScores) -> Iterator[pd.DataFrame]:
    """A joint model has one set of curves for all responses, listed once under an empty response."""
    for name, record in scored.singles.items():
        joint = scored.plan.models[name].joint
        if record.history is not None and not (joint and scored.response != scored.plan.responses[0]):
            yield record.history.assign(response="" if joint else scored.response, model=name)


def _splits(plan: ComparePlan) -> Iterator[tuple[int, ...]]:
    for split in plan.splits:
        validation = 0 if split.validation is None else split.validation.sum()
        yield split.repeat, split.fold, int(split.train.sum()), int(validation), int(split.test.sum())


def _scale(scored: ResponseScores) -> tuple:
    final, plan = scored.prepared[-1], scored.plan
    incomplete = ~plan.complete & ~np.isnan(plan.data.Y[:, plan.responses.index(scored.response)])
    limits = [limit if np.isfinite(limit) else np.nan for limit in (final.scale.low, final.scale.high)]
    return scored.response, final.scale.link, *limits, final.censored, final.filled, incomplete.sum()
