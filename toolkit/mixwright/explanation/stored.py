"""The explain stage's result: tidy frames, from which any Explanation can be rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import unknown
from ..study.dataset import Dataset
from .result import Explanation

BLEND = "blend"  # The name of a model in use that is none of the compared ones.
_GRID = "x_factor y_factor x y"
# Each frame's columns after `response`.
COLUMNS = {
    "explained_models": "model label in_use swing erratic method exact baseline rows groups "
    "background available",
    "shap": "row factor value shap standard_error",
    "shap_others": "model row factor shap standard_error",
    "shap_interactions": "model row factor partner interaction",
    "shap_importance": "model factor importance low high share rank trend highest",
    "rank_agreement": "model other spearman",
    "interaction_strengths": "model factor partner strength relative",
    "other_importances": "model factor forest permutation permutation_sd trees shuffles shuffled_rows",
    "partial_dependence": "model factor value level mean low high",
    "pair_dependence": f"model {_GRID} mean",
    "surface_maps": f"model surface {_GRID} predicted sd extrapolated",
    "surface_settings": "surface factor value level",
}
_TEXT = "response model label method factor partner other highest level x_factor y_factor"
_KINDS: dict[str, type] = {
    **dict.fromkeys(_TEXT.split(), str),
    **dict.fromkeys(("in_use", "erratic", "exact", "extrapolated"), bool),
    **dict.fromkeys(("row", "rank", "surface", "trees", "shuffles", "shuffled_rows"), int),
    **dict.fromkeys(("rows", "groups", "background", "available"), int),
    "value": object,  # Numbers, except in `shap` where a factor is a category.
}


@dataclass(frozen=True)
class Explanations:
    """COLUMNS lists each frame's columns.

    `shap`, and the frames from `interaction_strengths` on, are of the model in use.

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
        models = self.models_of([response])
        found = models[models.in_use if model is None else models.model == model]
        if found.empty:
            raise unknown("explained model", model, models.model)
        return found.iloc[0]

    def models_of(self, responses: Sequence[str]) -> pd.DataFrame:
        return self.explained_models[self.explained_models.response.isin(self.chosen(responses))]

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
            labels={name: dataset.spec.label(name) for name in (*names, response)},
            units={name: dataset.spec.unit(name) for name in (*names, response)},
        )


def matching(frame: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values in these columns."""
    return frame[np.all([frame[column] == value for column, value in values.items()], axis=0)]


def joined(name: str, frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One field of Explanations from its pieces. It has its columns even where there are no pieces."""
    kinds = {column: _KINDS.get(column, float) for column in ("response", *COLUMNS[name].split())}
    frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=list(kinds))
    return frame[list(kinds)].astype(kinds).infer_objects()
