"""The three networks on the first split, with their predictions for the training rows too."""

import pandas as pd

from mixwright.stages.compare.cross_validation import tuner_for
from mixwright.stats.accuracy import scores

from ..paper import Paper
from .recipes import TARGETS

MODELS = {"BP": "bp", "CPO-BP": "cpo-bp", "DBO-BP": "dbo-bp"}
SETS = ("Training", "Test")


def predictions(paper: Paper, target: str, part: str) -> pd.DataFrame:
    """Measured, and a column for each network, on the "Training" or "Test" rows."""
    plan, column = paper.plan, TARGETS.index(target)
    jobs = [(plan.models[name], tuner_for(plan, name, str(plan.settings.tuning))) for name in MODELS.values()]
    outcomes = zip(MODELS, paper.refitted(jobs, "Networks of the first split"), strict=True)
    frame = pd.DataFrame(
        {"Measured": plan.data.Y[:, column]} | {n: o.predicted[:, column] for n, o in outcomes}
    )
    return frame[plan.splits[0].train if part == "Training" else plan.splits[0].test].dropna()


def split_scores(paper: Paper, target: str, part: str) -> pd.DataFrame:
    """A row for each network."""
    frame = predictions(paper, target, part)
    found = {name: scores(frame["Measured"].to_numpy(), frame[name].to_numpy()) for name in MODELS}
    headers = {"r2": "R²", "mae": "MAE", "rmse": "RMSE", "mape": "MAPE (%)"}
    return pd.DataFrame(found).T[list(headers)].rename(columns=headers)
