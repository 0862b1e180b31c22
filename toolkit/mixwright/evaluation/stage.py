"""The compare stage: from a dataset to a Comparison."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..stats.scores import NAMES as SCORES
from ..stats.significance import holm
from ..study.dataset import Dataset
from ..workers import Workers
from . import checks
from .comparison import Comparison
from .control import control_scores
from .crossing import Record, Records, cross
from .plan import Plan, make_plan
from .scoring import Scored

_SPREADS = [f"{key}_sd" for key in SCORES]
_TRUST = ["train_r2", "half_width", "coverage", "p_mean", "skilful"]
COLUMNS = {
    "metrics": ["response", "model", *SCORES, *_SPREADS, "n", "groups", *_TRUST],
    "fold_metrics": ["response", "model", "repeat", "fold", "n", *SCORES],
    "predictions": ["response", "model", "repeat", "fold", "row", "measured", "predicted"],
    "pairwise": ["response", "first", "second", "difference", "t", "p", "p_holm"],
    "choices": ["response", "model", "weight", "fold_weight"],
    "checks": ["response", "check", "status", "value", "limit", "subject"],
    "tuned": ["response", "model", "option", "value", "at_edge"],
    "tuning": ["response", "model", "tuning", "r2", "r2_sd", "rmse", "rmse_sd", "fits", "seconds"],
    "losses": ["response", "model", "member", "step", "curve", "loss"],
    "splits": ["repeat", "fold", "train", "validation", "test"],
    "not_modelled": ["response", "model", "reason"],
}


def compare_study(dataset: Dataset, workers: Workers, estimators: dict[str, Any] | None = None) -> Comparison:
    plan = make_plan(dataset, estimators or {})
    records = cross(plan, workers) if plan.responses else {}
    candidates = [Scored(plan, response, _singles(plan, records, response)) for response in plan.responses]
    responses = [scored for scored in candidates if not _unusable(scored)]
    tuned = _frame("tuned", (row for scored in responses for row in _tuned(scored)))
    failures = [(*key[:2], f"it failed: {error}") for key, error in records.items() if isinstance(error, str)]
    unusable = [(scored.response, "", reason) for scored in candidates if (reason := _unusable(scored))]
    return Comparison(
        metrics=_stacked("metrics", (scored.table for scored in responses)),
        fold_metrics=_stacked(
            "fold_metrics", (frame for scored in responses for frame in _fold_metrics(scored))
        ),
        predictions=_stacked("predictions", (s.predictions(name) for s in responses for name in s.records)),
        pairwise=_stacked("pairwise", map(_pairwise, responses)),
        choices=_frame("choices", (row for scored in responses for row in _choices(scored))),
        checks=_frame("checks", _checks(responses, tuned, workers)),
        tuned=tuned,
        tuning=_frame("tuning", (row for scored in responses for row in _tuning(scored, records))),
        losses=_stacked("losses", (frame for scored in responses for frame in _losses(scored))),
        splits=_frame("splits", _splits(plan)),
        not_modelled=_frame("not_modelled", dict.fromkeys([*plan.skipped, *failures, *unusable])),
        settings=plan.settings.model_dump(mode="json"),
        schema=dataset.schema,
        models={scored.response: scored.fitted() for scored in responses},
    )


def _frame(name: str, rows: Iterable[Any]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=COLUMNS[name])


def _stacked(name: str, frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(list(frames) or [_frame(name, [])], ignore_index=True)[COLUMNS[name]]


def _singles(plan: Plan, records: Records, response: str) -> dict[str, Record]:
    found = {name: records[response, name, str(plan.settings.tuning)] for name in plan.models}
    return {name: record for name, record in found.items() if isinstance(record, Record)}


def _unusable(scored: Scored) -> str:
    if "mean" not in scored.singles or not scored.tests:
        return "its few rows all fall on one side of the split; use k-fold or another seed"
    if scored.used not in ("auto", *scored.singles):
        return f'the model that compare.use names, "{scored.used}", failed'
    return ""


def _fold_metrics(scored: Scored) -> Iterator[pd.DataFrame]:
    for name, record in scored.records.items():
        yield scored.fold_scores(record).assign(response=scored.response, model=name)


def _pairwise(scored: Scored) -> pd.DataFrame:
    pairs = combinations(scored.records, 2)
    frame = pd.DataFrame({"first": a, "second": b, **scored.difference(a, b)} for a, b in pairs)
    return frame.assign(response=scored.response, p_holm=holm(frame["p"].to_numpy()))


def _choices(scored: Scored) -> Iterator[tuple]:
    for name, in_folds in zip(scored.singles, scored.split_weights.mean(axis=0), strict=True):
        yield scored.response, name, scored.weights.get(name, 0.0), in_folds


def _tuned(scored: Scored) -> Iterator[tuple]:
    searched = scored.plan.settings.tuning != "light"  # A short list has no range to be at the edge of.
    for name, record in scored.singles.items():
        space = scored.plan.models[name].space
        for option, value in record.options.items():
            yield (
                scored.response,
                name,
                option,
                float(value),
                searched and checks.at_edge(space[option], value),
            )


def _tuning(scored: Scored, records: Records) -> Iterator[dict[str, Any]]:
    settings = scored.plan.settings
    if not settings.compare_tuning and settings.tuning not in ("ga", "optuna"):
        return
    for name in (name for name, model in scored.plan.models.items() if model.space):
        for method in dict.fromkeys([*settings.compare_tuning, str(settings.tuning)]):
            if isinstance(record := records[scored.response, name, method], Record):
                cost = {"fits": record.fits, "seconds": record.seconds}
                yield (
                    {"response": scored.response, "model": name, "tuning": method}
                    | scored.pooled_scores(record)
                    | cost
                )


def _losses(scored: Scored) -> Iterator[pd.DataFrame]:
    """A joint model has one set of curves for all responses, listed once under an empty response."""
    for name, record in scored.singles.items():
        joint = scored.plan.models[name].joint
        if record.history is not None and not (joint and scored.response != scored.plan.responses[0]):
            yield record.history.assign(response="" if joint else scored.response, model=name)


def _splits(plan: Plan) -> Iterator[tuple[int, ...]]:
    for split in plan.splits:
        validation = 0 if split.validation is None else split.validation.sum()
        yield split.repeat, split.fold, int(split.train.sum()), int(validation), int(split.test.sum())


def _out_of_fold(scored: Scored) -> pd.Series:
    """The first repeat's prediction of each row, by the model in use."""
    first = [split.repeat == 1 for split in scored.plan.splits]
    return pd.Series(np.fmax.reduce(scored.records[scored.used].outer[first])).where(scored.measured)


def _checks(responses: list[Scored], tuned: pd.DataFrame, workers: Workers) -> Iterator[dict[str, Any]]:
    predicted = pd.DataFrame({scored.response: _out_of_fold(scored) for scored in responses})
    measured = pd.DataFrame({scored.response: scored.y for scored in responses}).where(predicted.notna())
    for scored, control in zip(responses, control_scores(responses, workers), strict=True):
        plan, response, schema = scored.plan, scored.response, scored.plan.data.schema
        row = scored.table.set_index("model").loc[scored.used]
        X, y, tested = (
            plan.data.X[scored.measured],
            scored.y[scored.measured],
            predicted[response].notna().to_numpy(),
        )
        errors, groups = (predicted - measured)[response].to_numpy()[tested], plan.true_groups[tested]
        errors = errors * (row["r2"] < checks.EXACT_R2)  # Round-off has no distribution or trend to test.
        in_use = tuned[(tuned["response"] == response) & tuned["model"].isin(scored.used_weights)]
        counts = {name: scored.singles[name].parameters for name in scored.used_weights}
        verdicts = {
            "beats_mean": checks.beats_mean(row["skilful"], row["p_mean"]),
            "shuffled_control": checks.shuffled_control(control, max(1, int(tested.sum()))),
            "leaking_factor": checks.leaking_factor(X, y, schema),
            "overfitting": checks.overfitting(row["train_r2"], row["r2"]),
            "parameter_count": checks.parameter_count(counts, len(y)),
            "tuned_edge": checks.tuned_edge(in_use[:0] if plan.settings.tuning == "light" else in_use),
            "normal_residuals": checks.normal_residuals(errors, groups),
            "residual_trend": checks.residual_trend(errors, plan.data.X[tested], groups, schema),
            "kept_correlations": checks.kept_correlations(response, measured, predicted),
            "replicate_scatter": checks.replicate_scatter(row["rmse"], X, y),
        }
        yield from ({"response": response, "check": name, **asdict(each)} for name, each in verdicts.items())
