"""The SHAP values of a study's models, and what they come to."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints
from ...errors import unknown
from ...models.fitted import FittedModel, Predictor
from ...schema import Schema
from ...shap import engine
from ...shap.values import LEVEL, Explanations, ShapValues
from ...stats.groups import Groups
from ...study.dataset import Dataset
from ...workers import Workers
from ..base import Inputs
from ..compare import Comparison
from . import ExplainSettings
from .plan import ShapJob, jobs_of
from .views import Frames, Viewing, views


def compute(inputs: Inputs) -> Explanations:
    comparison: Comparison = inputs.results["compare"]
    singles = {response: _singles(comparison, response) for response in comparison.models}
    return explain_study(inputs.dataset, comparison.predictor, singles, inputs.workers)


def explain_another(dataset: Dataset, comparison: Comparison, response: str, model: str) -> ShapValues:
    """A compared model that the run did not explain, against the same background."""
    if model not in (singles := _singles(comparison, response)):
        raise unknown("compared model", model, singles)
    job = jobs_of(dataset, response, comparison.predictor.models[response], singles, also=model)[-1]
    spec, names = dataset.spec, (*dataset.schema.names, response)
    return replace(
        _explained(dataset.schema, spec.seed, job),
        labels={name: spec.label(name) for name in names},
        units={name: spec.unit(name) for name in names},
    )


def _singles(comparison: Comparison, response: str) -> dict[str, FittedModel]:
    return {name: model for name, model in comparison.models[response].items() if name != "auto"}


def explain_study(
    dataset: Dataset,
    predictor: Predictor,
    compared: Mapping[str, Mapping[str, FittedModel]],
    workers: Workers,
) -> Explanations:
    """`compared` has each response's compared models by name, refitted to all of its rows."""
    models = predictor.models
    jobs = [job for name in models for job in jobs_of(dataset, name, models[name], compared.get(name, {}))]
    found = workers.map(partial(_explained, dataset.schema, dataset.spec.seed), jobs, "SHAP values")
    done = list(zip(jobs, found, strict=True))
    viewings = [
        Viewing(dataset, job, list(each.importance().factor)) for job, each in done if job.model.in_use
    ]
    pieces = defaultdict(list)
    for viewing, seen in zip(viewings, workers.map(views, viewings, "Partial dependence"), strict=True):
        own = [(job, each) for job, each in done if job.response == viewing.job.response]
        for name, frame in [*_frames(dataset, own), *seen]:
            pieces[name].append(frame.assign(response=viewing.job.response))
    frames = [each.name for each in fields(Explanations) if each.type is pd.DataFrame]
    unskilful = [response for response, fitted in models.items() if not fitted.skilful]
    return Explanations(**{name: pieces[name] for name in frames}, unskilful=unskilful)


def _explained(schema: Schema, seed: int, job: ShapJob) -> ShapValues:
    X, background, model = job.sample.X[job.rows], job.sample.X[job.background], job.model.fitted
    pieces = engine.pieces_of(model.surrogate, X, background)
    found = engine.attribute(pieces, (len(X), X.shape[1], 1), X.shape[1] <= engine.MOST_ENUMERATED, seed)
    data = schema.frame(X).set_axis(job.sample.rows[job.rows])
    values = found.of_output(0, job.response, model.on_link_scale(background).mean(), data, len(background))
    passes = (model.scale.held(values.predictions) != values.predictions).any() and model.scale.link == "none"
    return replace(values, scale="uncensored" if passes else model.scale.link)


def _frames(dataset: Dataset, done: list[tuple[ShapJob, ShapValues]]) -> Frames:
    """Of one response's models."""
    yield "rank_agreement", rank_agreement({job.model.name: each for job, each in done})
    for job, each in done:
        for name, frame in _model_frames(dataset, job, each):
            yield name, frame.assign(model=job.model.name)


def _model_frames(dataset: Dataset, job: ShapJob, explanation: ShapValues) -> Frames:
    groups = job.sample.groups[job.rows]
    importance = _importance(
        explanation, groups, ExplainSettings.of(dataset.spec).bootstrap, dataset.spec.seed
    )
    yield "explained_models", _how(job, explanation)
    yield "shap" if job.model.in_use else "shap_others", explanation.to_frame()
    yield "shap_interactions", _interactions(explanation)
    yield "shap_importance", importance
    if job.model.in_use:
        pairs, top = explanation.interaction_strengths(), importance.importance[0] or 1
        yield "interaction_strengths", pairs.assign(relative=pairs.strength / top)


def _how(job: ShapJob, explanation: ShapValues) -> pd.DataFrame:
    record = {
        "label": job.model.fitted.label,
        **{key: getattr(job.model, key) for key in ("in_use", "swing", "erratic", "as_good")},
        **{key: getattr(explanation, key) for key in ("method", "exact", "baseline", "scale")},
        "rows": len(job.rows),
        "groups": len(np.unique(job.sample.groups[job.rows])),
        "background": len(job.background),
        "available": len(job.sample.rows),
    }
    return pd.DataFrame([record])


def _interactions(explanation: ShapValues) -> pd.DataFrame:
    """The diagonal and the cells above it."""
    rows, names = explanation.data.index, explanation.data.columns
    first, second = np.triu_indices(len(names))
    columns = {
        "row": rows.repeat(len(first)),
        "factor": names[np.tile(first, len(rows))],
        "partner": names[np.tile(second, len(rows))],
        "interaction": explanation.interactions[:, first, second].ravel(),
    }
    return pd.DataFrame(columns)


def _importance(explanation: ShapValues, groups: Ints, resamples: int, seed: int) -> pd.DataFrame:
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


def rank_agreement(explanations: Mapping[str, ShapValues]) -> pd.DataFrame:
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
    means, step = [], max(1, 100_000 // groups.count)
    for start in range(0, resamples, step):
        draws = rng.integers(groups.count, size=(min(step, resamples - start), groups.count))
        places = draws + groups.count * np.arange(len(draws))[:, None]
        tallies = np.bincount(places.ravel(), minlength=draws.size).reshape(draws.shape) * 1.0
        means += list(tallies @ sums / (tallies @ groups.sizes)[:, None])
    return np.quantile(means, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)


def _spearman(first: Floats, second: Floats) -> float:
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return np.nan
    return float(pd.Series(first).rank().corr(pd.Series(second).rank()))


def _is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _highest(levels: pd.Series, values: Floats) -> str:
    return str(pd.Series(values, index=levels.index).groupby(levels, observed=True).mean().idxmax())
