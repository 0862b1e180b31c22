"""The compare stage: scoring, tuning and choosing models on rows that they never saw."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from ...errors import unknown
from ...frames import StageResult, counts, floats, stored, stored_with_arrays
from ...models.fitted import FittedModel, Predictor
from ...schema import Schema
from ...stats.accuracy import SCORES
from ...study.spec import Keys
from ..base import Stage, StageSettings, by_effort

Tuning = Literal["default", "light", "ga", "optuna"]


_STANDARD = ("mean", "linear", "quadratic", "gp", "gp-smooth", "svr", "rf", "extra-trees", "xgboost")
DEFAULT_MODELS = by_effort(("mean", "linear", "quadratic", "gp", "rf"), _STANDARD, (*_STANDARD, "ann"))
DEFAULT_TUNING = by_effort("default", "light", "optuna")
TRIALS, POPULATION, GENERATIONS = by_effort(8, 30, 30), by_effort(4, 10, 20), by_effort(2, 5, 10)
# For up to 300 rows, up to 800, and more: big tables vary less from split to split.
REPEATS = by_effort((1, 1, 1), (3, 2, 1), (5, 2, 1))


class GeneticSettings(Keys):
    """The genetic algorithm's size and operators. A size of None follows the study's effort."""

    population: int | None = Field(None, ge=2, le=1000)
    generations: int | None = Field(None, ge=1, le=10_000)
    crossover: float = Field(0.8, ge=0, le=1)
    mutation: float = Field(0.1, ge=0, le=1)
    tournament: int = Field(3, ge=1)


class CompareSettings(StageSettings):
    """Which models are compared, and how they are tuned and scored. None follows the study's effort."""

    table = "compare"

    models: list[str] | None = Field(None, min_length=1)
    options: dict[str, dict[str, Any]] = {}
    use: str = "auto"
    protocol: Literal["k-fold", "hold-out", "train-validation-test"] = "k-fold"
    folds: int | None = Field(None, ge=2)
    repeats: int | None = Field(None, ge=1, le=100)
    test_share: float | None = Field(None, gt=0, lt=1)
    validation_share: float = Field(0.15, gt=0, lt=1)
    safeguards: bool = True
    grouped: bool = True
    tuning: Tuning | None = None
    compare_tuning: list[Tuning] = []
    nested: bool = True
    trials: int | None = Field(None, ge=1, le=10_000)
    ga: GeneticSettings = GeneticSettings()
    coverage: float = Field(0.9, ge=0.5, lt=1)


_MODEL = {"response": str, "model": str}
_SPLIT = counts("repeat", "fold")


@dataclass(frozen=True)
class Comparison(StageResult):
    """`settings` has every default filled in. `models` has each response's models, refitted to all rows."""

    metrics: pd.DataFrame = stored(
        "metrics",
        **_MODEL,
        **floats(*SCORES),
        **floats(*(f"{score}_sd" for score in SCORES)),
        **counts("n", "groups"),
        **floats("train_r2", "half_width", "coverage", "p_mean"),
        skilful=bool,
        **floats("r2_modelled", "rmse_modelled"),
    )
    fold_metrics: pd.DataFrame = stored("fold_metrics", **_MODEL, **_SPLIT, n=int, **floats(*SCORES))
    predictions: pd.DataFrame = stored(
        "predictions", **_MODEL, **_SPLIT, row=int, measured=float, predicted=float
    )
    pairwise: pd.DataFrame = stored(
        "pairwise", response=str, first=str, second=str, **floats("difference", "t", "p", "p_holm")
    )
    choices: pd.DataFrame = stored("choices", **_MODEL, weight=float, fold_weight=float)
    checks: pd.DataFrame = stored(
        "checks", response=str, check=str, status=str, value=float, limit=float, subject=str
    )
    tuned: pd.DataFrame = stored("tuned", **_MODEL, option=str, value=float, at_edge=bool)
    tuning: pd.DataFrame = stored(
        "tuning", **_MODEL, tuning=str, **floats("r2", "r2_sd", "rmse", "rmse_sd"), fits=int, seconds=float
    )
    losses: pd.DataFrame = stored("losses", **_MODEL, member=int, step=int, curve=str, loss=float)
    splits: pd.DataFrame = stored("splits", **_SPLIT, **counts("train", "validation", "test"))
    not_modelled: pd.DataFrame = stored("not_modelled", **_MODEL, reason=str)
    scales: pd.DataFrame = stored(
        "scales",
        response=str,
        transform=str,
        low=float,
        high=float,
        **counts("censored", "filled", "incomplete"),
    )
    settings: CompareSettings = stored("settings")
    small_design: bool = stored("small_design")  # Whether `auto` is the Bayesian surface.
    split_settings: int = stored("split_settings")  # Settings held out one replicate at a time.
    schema: Schema = stored_with_arrays("schema")
    models: dict[str, dict[str, FittedModel]] = stored_with_arrays("models")

    def _main(self) -> tuple[str, pd.DataFrame]:
        used = self.metrics[self.metrics["model"] == self.settings.use]
        return "metrics", used[["response", "model", "r2", "rmse", "mae", "n", "skilful"]]

    @property
    def predictor(self) -> Predictor:
        """The models in use."""
        return self.using(self.settings.use)

    def using(self, name: str) -> Predictor:
        """Another of the compared models, with its own intervals, for each response that it was fitted to."""
        models = {response: each[name] for response, each in self.models.items() if name in each}
        if self.models and not models:
            raise unknown("model", name, self.metrics["model"].unique())
        return Predictor(self.schema, models, self.settings.coverage)


STAGE = Stage("compare", "Comparing models", Comparison, CompareSettings)
