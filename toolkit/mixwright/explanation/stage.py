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
        if job.in_use
    ]
    pieces = defaultdict(list)
    for response, seen in zip(models, workers.map(views, viewings, "Partial dependence"), strict=True):
        for name, frame in [
            *_frames(dataset, [pair for pair in done if pair[0].response == response]),
            *seen,
        ]:
            pieces[name].append(frame.assign(response=response))
    unskilful = [response for response, fitted in models.items() if not fitted.skilful]
    return Explanations(**{name: joined(name, pieces[name]) for name in COLUMNS}, unskilful=unskilful)


def _explained(schema: Schema, seed: int, job: Job) -> Explanation:
    X, background = job.sample.X[job.rows], job.sample.X[job.background]
    pieces = engine.pieces_of(job.surrogate, X, background)
    found = engine.attribute(pieces, (*X.shape, 1), X.shape[1] <= engine.MOST_ENUMERATED, seed)
    data = schema.frame(X).set_axis(job.sample.rows[job.rows])
    return found.explanation(0, job.response, job.surrogate.predict(background).mean(), data, len(background))


def _frames(dataset: Dataset, done: list[tuple[Job, Explanation]]) -> Frames:
    """Of one response's models."""
    yield "rank_agreement", summaries.rank_agreement({job.model: each for job, each in done})
    for job, each in done:
        groups = job.sample.groups[job.rows]
        importance = summaries.importance(each, groups, dataset.spec.explain.bootstrap, dataset.spec.seed)
        yield "explained_models", _how(job, each)
        yield "shap" if job.in_use else "shap_others", each.to_frame().assign(model=job.model)
        yield "shap_interactions", _interactions(each).assign(model=job.model)
        yield "shap_importance", importance.assign(model=job.model)
        if job.in_use:
            pairs = each.interaction_strengths()
            yield (
                "interaction_strengths",
                pairs.assign(relative=pairs.strength / (importance.importance[0] or 1)),
            )


def _how(job: Job, explanation: Explanation) -> pd.DataFrame:
    record = {
        "model": job.model,
        "label": job.label,
        "in_use": job.in_use,
        "method": explanation.method,
        "exact": explanation.exact,
        "baseline": explanation.baseline,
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
