"""The explain stage's result: tidy frames, from which any Explanation can be rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import unknown
from ..study.dataset import Dataset
from .result import Explanation

BLEND = "blend"  # The name of a model in use that is none of the compared ones.
_GRID = {"x_factor": str, "y_factor": str, "x": float, "y": float}
# Each frame's columns after `response`.
COLUMNS: dict[str, dict[str, type]] = {
    "explained_models": {"model": str, "label": str, "in_use": bool, "method": str, "exact": bool}
    | {"baseline": float, "rows": int, "groups": int, "background": int, "available": int},
    "shap": {"row": int, "factor": str, "value": object, "shap": float, "standard_error": float},
    "shap_others": {"model": str, "row": int, "factor": str, "shap": float, "standard_error": float},
    "shap_interactions": {"model": str, "row": int, "factor": str, "partner": str, "interaction": float},
    "shap_importance": {"model": str, "factor": str, "importance": float, "low": float, "high": float}
    | {"share": float, "rank": int, "trend": float, "highest": str},
    "rank_agreement": {"model": str, "other": str, "spearman": float},
    "interaction_strengths": {"factor": str, "partner": str, "strength": float, "relative": float},
    "other_importances": {"factor": str, "forest": float, "permutation": float, "permutation_sd": float}
    | {"trees": int, "shuffles": int, "shuffled_rows": int},
    "partial_dependence": {
        "factor": str,
        "value": float,
        "level": str,
        "mean": float,
        "low": float,
        "high": float,
    },
    "pair_dependence": {**_GRID, "mean": float},
    "surface_maps": {"surface": int, **_GRID, "predicted": float, "sd": float, "extrapolated": bool},
    "surface_settings": {"surface": int, "factor": str, "value": float, "level": str},
}


@dataclass(frozen=True)
class Explanations:
    """COLUMNS lists each frame's columns. A frame with no `model` column is of the model in use.

    `unskilful` names the responses whose model in use was not shown to beat the mean.
    """

    explained_models: pd.DataFrame
    shap: pd.DataFrame
    shap_others: pd.DataFrame
    shap_interactions: pd.DataFrame
    shap_importance: pd.DataFrame
    rank_agreement: pd.DataFrame
    interaction_strengths: pd.DataFrame
    other_importances: pd.DataFrame
    partial_dependence: pd.DataFrame
    pair_dependence: pd.DataFrame
    surface_maps: pd.DataFrame
    surface_settings: pd.DataFrame
    unskilful: list[str]

    @property
    def responses(self) -> list[str]:
        return list(self.explained_models.response.unique())

    def chosen(self, responses: Sequence[str] | None) -> list[str]:
        """The given responses once they are checked, or else all."""
        names = [responses] if isinstance(responses, str) else list(responses or self.responses)
        for name in set(names) - set(self.responses):
            raise unknown("explained response", name, self.responses)
        return names

    def how(self, response: str, model: str | None = None) -> pd.Series:
        """The row of `explained_models` for a model, by default the one in use."""
        models = matching(self.explained_models, response=self.chosen([response])[0])
        found = models[models.in_use if model is None else models.model == model]
        if found.empty:
            raise unknown("explained model", model, models.model)
        return found.iloc[0]

    def explanation(self, dataset: Dataset, response: str, model: str | None = None) -> Explanation:
        """The SHAP values and interactions of a model, by default the one in use, with the study's labels."""
        how, names = self.how(response, model), list(dataset.schema.names)
        own = {"response": response, "model": how.model}
        cells = matching(self.shap, response=response) if how.in_use else matching(self.shap_others, **own)
        first, second = np.triu_indices(len(names))
        interactions = np.empty((how.rows, len(names), len(names)))
        upper = matching(self.shap_interactions, **own).interaction.to_numpy().reshape(how.rows, -1)
        interactions[:, first, second] = interactions[:, second, first] = upper
        return Explanation(
            values=cells.shap.to_numpy().reshape(how.rows, -1),
            interactions=interactions,
            baseline=float(how.baseline),
            data=dataset.frame.loc[cells.row.unique(), names],
            method=how.method,
            exact=bool(how.exact),
            standard_errors=cells.standard_error.to_numpy().reshape(how.rows, -1),
            response=response,
            background_size=int(how.background),
            labels={name: dataset.spec.heading(name) for name in (*names, response)},
        )


def matching(frame: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values in these columns."""
    return frame[np.all([frame[column] == value for column, value in values.items()], axis=0)]


def joined(name: str, frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One field of Explanations from its pieces. It has its columns even where there are no pieces."""
    kinds = {"response": str, **COLUMNS[name]}
    frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=list(kinds))
    return frame[list(kinds)].astype(kinds).infer_objects()
