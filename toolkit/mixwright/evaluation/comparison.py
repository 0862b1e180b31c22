"""The result of comparing models."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..errors import unknown
from ..models.surrogate import Surrogate
from ..study.schema import Schema
from .predictor import Fitted, Predictor


@dataclass(frozen=True)
class Comparison:
    """docs/results.md lists the columns of each frame.

    `settings` is [compare] with its defaults filled in. `models` holds, for each response, every model
    refitted to all rows.
    """

    metrics: pd.DataFrame
    fold_metrics: pd.DataFrame
    predictions: pd.DataFrame
    pairwise: pd.DataFrame
    choices: pd.DataFrame
    checks: pd.DataFrame
    tuned: pd.DataFrame
    tuning: pd.DataFrame
    losses: pd.DataFrame
    splits: pd.DataFrame
    not_modelled: pd.DataFrame
    settings: dict[str, Any]
    schema: Schema
    models: dict[str, dict[str, Fitted]]

    @property
    def predictor(self) -> Predictor:
        """The models in use."""
        return self.using(self.settings["use"])

    def using(self, name: str) -> Predictor:
        """Another of the compared models, with its own intervals, for each response that it was fitted to."""
        models = {response: each[name] for response, each in self.models.items() if name in each}
        if self.models and not models:
            raise unknown("model", name, self.metrics["model"].unique())
        return Predictor(self.schema, models, self.settings["coverage"])

    @property
    def surrogates(self) -> dict[str, dict[str, Surrogate]]:
        return {
            response: {name: model.surrogate for name, model in models.items() if name != "auto"}
            for response, models in self.models.items()
        }
