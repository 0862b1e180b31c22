"""The campaign stage: how a study that grows batch by batch is faring, and the models that steer it."""

from dataclasses import dataclass

import pandas as pd

from ...frames import StageResult, counts, floats, stored
from ...study.dataset import Dataset
from ...study.spec import Goal
from ..base import Stage

WORTHWHILE = 0.02  # Of a goal's range or a front's hypervolume. Few labs could measure a smaller gain.


@dataclass(frozen=True)
class Campaign(StageResult):
    """Each file of the data is a batch. docs/suggest.md describes every column.

    `chance_of_gain` is for `next_runs` more, and None where the goals have no model or no run is left.
    """

    batches: pd.DataFrame = stored(
        "campaign_batches", batch=str, **counts("runs", "met", "front"), hypervolume=float
    )
    best: pd.DataFrame = stored("campaign_best", batch=str, goal=str, best=float)
    runs: pd.DataFrame = stored(
        "campaign_runs", batch=str, row=int, goal=str, value=float, met=bool, front=bool
    )
    forecasts: pd.DataFrame = stored(
        "campaign_forecasts",
        batch=str,
        row=int,
        response=str,
        **floats("predicted", "low", "high", "measured"),
        inside=bool,
    )
    accuracy: pd.DataFrame = stored(
        "campaign_accuracy", batch=str, response=str, **counts("n", "inside"), **floats("bias", "rmse")
    )
    goals: dict[str, Goal] = stored("goals")
    coverage: float = stored("coverage")
    next_runs: int = stored("next_runs")
    chance_of_gain: float | None = stored("chance_of_gain")


def measured_batches(dataset: Dataset) -> pd.Series:
    """The file of each row that has a measurement."""
    if dataset.batches is None:
        return pd.Series(dtype=str)
    return dataset.batches[dataset.frame[list(dataset.spec.responses)].notna().any(axis=1)].astype(str)


def is_campaign(dataset: Dataset) -> bool:
    return measured_batches(dataset).nunique() > 1


STAGE = Stage(
    "campaign",
    "Following the campaign",
    Campaign,
    needs=("compare",),  # For its coverage, and its refusal of bad cells.
    uses_aims=True,
    applies=is_campaign,
    why_skipped=lambda inputs: (
        None if is_campaign(inputs.dataset) else "A campaign needs measurements in two or more files of data."
    ),
)
