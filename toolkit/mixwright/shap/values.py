"""SHAP values and interactions with how they were made: as arrays, and as a run's tidy frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import unknown
from ..frames import StageResult, counts, floats, matching, stored
from ..schema import Schema
from ..study.dataset import Dataset

# What a heading adds to the name of a response.
SCALES = {"none": "", "log": ", log scale", "logit": ", logit scale", "uncensored": ", before its limit"}
BLEND = "blend"  # The name of a model in use that is none of the compared ones.

LEVEL = 0.95
BAND = (0.1, 0.9)


@dataclass(frozen=True, eq=False)
class ShapValues:
    """Interventional SHAP values of one response, on the `scale` of its model.

    That is "none" for its own units, "log" (natural) or "logit". "uncensored" is its own units too, where
    some `predictions` pass a floor or ceiling at which the response itself stops.

    `baseline` is the mean prediction over the background, and baseline + a row of `values` (n, p) is that
    row's prediction. Off its diagonal, `interactions` (n, p, p) holds half of each pair's Shapley
    interaction index; the diagonal is the remainder, so that its rows sum to `values`. `data` holds the
    explained rows. `standard_errors` (n, p) are those of `values`, and are zero where `exact`.
    `labels` and `units`, by the name of a factor or of the response, are for figures.
    """

    values: Floats
    interactions: Floats
    baseline: float
    data: pd.DataFrame
    method: str
    exact: bool
    standard_errors: Floats
    response: str
    background_size: int
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    scale: str = "none"

    @property
    def factors(self) -> list[str]:
        return list(self.data.columns)

    @property
    def predictions(self) -> Floats:
        return self.baseline + self.values.sum(axis=1)

    def label(self, name: str) -> str:
        return self.labels.get(name, name)

    def heading(self, name: str) -> str:
        heading = f"{self.label(name)} ({self.units[name]})" if self.units.get(name) else self.label(name)
        return heading + SCALES[self.scale] if name == self.response else heading

    def position(self, factor: str) -> int:
        """A factor's place on the axes of `values` and `interactions`."""
        if factor not in self.factors:
            raise unknown("factor", factor, self.factors)
        return self.factors.index(factor)

    def to_frame(self) -> pd.DataFrame:
        """response, row (the index of `data`), factor, value, shap, standard_error.

        `value` holds numbers if every factor does. Otherwise it holds text, with numbers in full.
        """
        data = self.data.astype(str if Schema.of(self.data).levels else float)
        columns = {
            "response": self.response,
            "row": self.data.index.to_flat_index().repeat(len(self.factors)),
            "factor": self.factors * len(data),
            "value": data.to_numpy().ravel(),
            "shap": self.values.ravel(),
            "standard_error": self.standard_errors.ravel(),
        }
        return pd.DataFrame(columns)

    def importance(self) -> pd.DataFrame:
        """factor, importance (the mean |SHAP value|) and its share of the total, largest first."""
        sizes = np.abs(self.values).mean(axis=0)
        table = pd.DataFrame(
            {"factor": self.factors, "importance": sizes, "share": sizes / (sizes.sum() or 1)}
        )
        return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)

    def interaction_strengths(self) -> pd.DataFrame:
        """factor, partner and strength of each pair once, strongest first.

        As in shapviz, the strength counts both of a pair's cells: it is twice their mean absolute value.
        """
        first, second = np.triu_indices(len(self.factors), 1)
        names, sizes = self.data.columns, 2 * np.abs(self.interactions).mean(axis=0)
        table = pd.DataFrame(
            {"factor": names[first], "partner": names[second], "strength": sizes[first, second]}
        )
        return table.sort_values("strength", ascending=False, kind="stable", ignore_index=True)

    def partner(self, factor: str) -> str | None:
        """The factor that interacts most with this one, or None if none does beyond rounding error."""
        own = self.position(factor)
        sizes = np.abs(self.interactions[:, own]).mean(axis=0)
        sizes[own] = 0
        return self.factors[sizes.argmax()] if sizes.max() > 1e-7 * np.abs(self.values).mean() else None

    def to_shap(self, interactions: bool = False) -> Any:
        """A shap.Explanation, for shap's own plots. Categories are coded by position, and shown by name."""
        import shap

        return shap.Explanation(
            self.interactions if interactions else self.values,
            base_values=np.full(len(self.data), self.baseline),
            data=Schema.of(self.data).codes(self.data),
            display_data=self.data.to_numpy(),
            feature_names=self.factors,
            error_std=None if self.exact or interactions else self.standard_errors,
        )

    def __repr__(self) -> str:
        how = "exact" if self.exact else "sampled"
        return (
            f"SHAP values of {self.response}{SCALES[self.scale]} ({how}; {self.method}): {len(self.data)} "
            f"rows against {self.background_size} background rows, baseline {self.baseline:.6g}\n"
            + self.importance().to_string(index=False)
        )


class ShapSet(Protocol):
    @property
    def explanations(self) -> Sequence[ShapValues]: ...


Explained = ShapValues | ShapSet | Sequence[ShapValues]


def each_of(explained: Explained) -> list[ShapValues]:
    if isinstance(explained, ShapValues):
        return [explained]
    return list(explained if isinstance(explained, Sequence) else explained.explanations)


_MODEL = {"response": str, "model": str}
_GRID = {"x_factor": str, "y_factor": str, "x": float, "y": float}


@dataclass(frozen=True)
class Explanations(StageResult):
    """A run's explanations as tidy frames, from which the ShapValues of any of its models can be rebuilt.

    `shap`, and the frames from `interaction_strengths` on, are of the model in use.
    `unskilful` names the responses that have no usable model.
    """

    explained_models: pd.DataFrame = stored(
        "explained_models",
        **_MODEL,
        label=str,
        in_use=bool,
        swing=float,
        erratic=bool,
        method=str,
        exact=bool,
        baseline=float,
        **counts("rows", "groups", "background", "available"),
        scale=str,
        as_good=bool,
    )
    # A value is a number, except where a factor is a category.
    shap: pd.DataFrame = stored(
        "shap", response=str, row=int, factor=str, value=object, **floats("shap", "standard_error")
    )
    shap_others: pd.DataFrame = stored(
        "shap_others", **_MODEL, row=int, factor=str, **floats("shap", "standard_error")
    )
    shap_interactions: pd.DataFrame = stored(
        "shap_interactions", **_MODEL, row=int, factor=str, partner=str, interaction=float
    )
    shap_importance: pd.DataFrame = stored(
        "shap_importance",
        **_MODEL,
        factor=str,
        **floats("importance", "low", "high", "share"),
        rank=int,
        trend=float,
        highest=str,
    )
    rank_agreement: pd.DataFrame = stored("rank_agreement", **_MODEL, other=str, spearman=float)
    interaction_strengths: pd.DataFrame = stored(
        "interaction_strengths", **_MODEL, factor=str, partner=str, strength=float, relative=float
    )
    other_importances: pd.DataFrame = stored(
        "other_importances",
        **_MODEL,
        factor=str,
        **floats("forest", "permutation", "permutation_sd"),
        **counts("trees", "shuffles", "shuffled_rows"),
    )
    partial_dependence: pd.DataFrame = stored(
        "partial_dependence", **_MODEL, factor=str, value=float, level=str, **floats("mean", "low", "high")
    )
    pair_dependence: pd.DataFrame = stored("pair_dependence", **_MODEL, **_GRID, mean=float)
    surface_maps: pd.DataFrame = stored(
        "surface_maps", **_MODEL, surface=int, **_GRID, predicted=float, sd=float, extrapolated=bool
    )
    surface_settings: pd.DataFrame = stored(
        "surface_settings", response=str, surface=int, factor=str, value=float, level=str
    )
    effects: pd.DataFrame = stored(
        "effects",
        **_MODEL,
        factor=str,
        shape=str,
        level=str,
        height=float,
        agreed=bool,
        tied=bool,
        in_total=bool,
    )
    moving_together: pd.DataFrame = stored("moving_together", response=str, factor=str, partner=str)
    unskilful: list[str] = stored("unskilful")

    def _main(self) -> tuple[str, pd.DataFrame]:
        used = self.explained_models.loc[self.explained_models.in_use, ["response", "model"]]
        leading = self.shap_importance.merge(used).query("rank <= 3")
        return "shap_importance", leading[["response", "factor", "importance", "low", "high", "share"]]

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

    def heading(self, dataset: Dataset, response: str) -> str:
        """A response's, with the scale of its SHAP values."""
        return dataset.spec.heading(response) + SCALES[self.how(response).scale]

    def models_of(self, responses: Sequence[str]) -> pd.DataFrame:
        return self.explained_models[self.explained_models.response.isin(self.chosen(responses))]

    def shap_values(self, dataset: Dataset, response: str, model: str | None = None) -> ShapValues:
        """The SHAP values and interactions of a model, by default the one in use, with the study's labels."""
        how, names = self.how(response, model), list(dataset.schema.names)
        own = {"response": response, "model": how.model}
        cells = matching(self.shap, response=response) if how.in_use else matching(self.shap_others, **own)
        first, second = np.triu_indices(len(names))
        interactions = np.empty((how.rows, len(names), len(names)))
        upper = matching(self.shap_interactions, **own).interaction.to_numpy().reshape(how.rows, -1)
        interactions[:, first, second] = interactions[:, second, first] = upper
        return ShapValues(
            values=cells.shap.to_numpy().reshape(how.rows, -1),
            interactions=interactions,
            baseline=float(how.baseline),
            data=dataset.frame.loc[cells.row.unique(), names],
            method=how.method,
            exact=bool(how.exact),
            standard_errors=cells.standard_error.to_numpy().reshape(how.rows, -1),
            response=response,
            background_size=int(how.background),
            scale=how.scale,
            labels={name: dataset.spec.label(name) for name in (*names, response)},
            units={name: dataset.spec.unit(name) for name in (*names, response)},
        )
