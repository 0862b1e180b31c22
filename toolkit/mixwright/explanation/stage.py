"""The explain stage of a study."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from ..evaluation.predictor import Predictor
from ..models.surrogate import Surrogate
from ..study.dataset import Dataset
from ..study.schema import Schema
from ..workers import Workers
from . import engine, summaries
from .checks import check_explain
from .plan import Job, jobs_of
from .result import Explanation
from .stored import COLUMNS, Explanations, joined
from .views import Frames, Viewing, views

__all__ = ["Explanations", "explain_study"]


def explain_study(
    dataset: Dataset, predictor: Predictor, compared: Mapping[str, Mapping[str, Surrogate]], workers: Workers
) -> Explanations:
    """`compared` has each response's compared models by name, refitted to all of its rows."""
    check_explain(dataset)
    models = predictor.models
    jobs = [job for name in models for job in jobs_of(dataset, name, models[name], compared.get(name, {}))]
    found = workers.map(partial(_explained, dataset.schema, dataset.spec.seed), jobs, "SHAP values")
    done = list(zip(jobs, found, strict=True))
    viewings = [
        Viewing(dataset, job, models[job.response], list(each.importance().factor))
        for job, each in done
        if job.model.in_use
    ]
    pieces = defaultdict(list)
    for viewing, seen in zip(viewings, workers.map(views, viewings, "Partial dependence"), strict=True):
        own = [(job, each) for job, each in done if job.response == viewing.job.response]
        for name, frame in [*_frames(dataset, own), *seen]:
            pieces[name].append(frame.assign(response=viewing.job.response))
    unskilful = [response for response, fitted in models.items() if not fitted.skilful]
    return Explanations(**{name: joined(name, pieces[name]) for name in COLUMNS}, unskilful=unskilful)


def _explained(schema: Schema, seed: int, job: Job) -> Explanation:
    X, background, surrogate = job.sample.X[job.rows], job.sample.X[job.background], job.model.surrogate
    pieces = engine.pieces_of(surrogate, X, background)
    found = engine.attribute(pieces, (len(X), X.shape[1], 1), X.shape[1] <= engine.MOST_ENUMERATED, seed)
    data = schema.frame(X).set_axis(job.sample.rows[job.rows])
    return found.explanation(0, job.response, surrogate.predict(background).mean(), data, len(background))


def _frames(dataset: Dataset, done: list[tuple[Job, Explanation]]) -> Frames:
    """Of one response's models."""
    yield "rank_agreement", summaries.rank_agreement({job.model.name: each for job, each in done})
    for job, each in done:
        for name, frame in _model_frames(dataset, job, each):
            yield name, frame.assign(model=job.model.name)


def _model_frames(dataset: Dataset, job: Job, explanation: Explanation) -> Frames:
    groups = job.sample.groups[job.rows]
    importance = summaries.importance(explanation, groups, dataset.spec.explain.bootstrap, dataset.spec.seed)
    yield "explained_models", _how(job, explanation)
    yield "shap" if job.model.in_use else "shap_others", explanation.to_frame()
    yield "shap_interactions", _interactions(explanation)
    yield "shap_importance", importance
    if job.model.in_use:
        pairs, top = explanation.interaction_strengths(), importance.importance[0] or 1
        yield "interaction_strengths", pairs.assign(relative=pairs.strength / top)


def _how(job: Job, explanation: Explanation) -> pd.DataFrame:
    record = {
        **{key: getattr(job.model, key) for key in ("label", "in_use", "swing", "erratic")},
        **{key: getattr(explanation, key) for key in ("method", "exact", "baseline")},
        "rows": len(job.rows),
        "groups": len(np.unique(job.sample.groups[job.rows])),
        "background": len(job.background),
        "available": len(job.sample.rows),
    }
    return pd.DataFrame([record])


def _interactions(explanation: Explanation) -> pd.DataFrame:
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
