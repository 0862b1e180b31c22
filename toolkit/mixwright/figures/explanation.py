"""Figures of the explain stage. Each takes the dataset, the stage's result and, optionally, some responses.

For figures of one model's SHAP values, pass `result.explanation(dataset, response)` to `shap_values`.
"""

from functools import partial

import numpy as np
import pandas as pd

from ..errors import MixwrightError
from ..explanation.slices import BAND
from ..explanation.stored import Explanations, matching
from ..explanation.summaries import LEVEL
from ..report.words import listed
from ..study.dataset import Dataset
from ..tables.explanation import Responses
from ..tables.explanation_notes import caution, cut_short, erratic_labels, model_label
from ..tables.numbers import MINUS, percent
from . import shap_bars, slices
from .style import Plot

MOST_SETTINGS_LISTED = 8
_RUG = "Ticks mark the studied values."


def importance_plot(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 10
) -> Plot:
    """The mean |SHAP value| of the model in use as bars, and of the other steady models as markers."""
    names = result.chosen(responses)
    erratic = erratic_labels(result.models_of(names))
    rankings = [_ranking(dataset, result, name, top) for name in names]
    caption = (
        f"Importance of each factor across models, in the response's units. {cut_short(dataset, top)}"
        f"Lines are {percent(LEVEL)} bootstrap intervals for the model in use."
        + (f" Left out where erratic: {erratic}." if erratic else "")
        + caution(dataset, result, names)
    )
    return Plot("importance-by-model", caption, partial(shap_bars.rankings, rankings, "Mean |SHAP value|"))


def forest_importance_plot(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 12
) -> Plot:
    """Each factor's share of a random forest's decrease in squared error."""
    rankings = []
    for name in result.chosen(responses):
        own = matching(result.other_importances, response=name).nlargest(top, "forest")
        bars = 100 * own.forest.set_axis(own.factor.map(dataset.spec.label))
        rankings.append(shap_bars.Ranking(dataset.spec.label(name), bars))
    caption = f"Each factor's share of a random forest's decrease in squared error. {cut_short(dataset, top)}"
    return Plot("forest-importance", caption.strip(), partial(shap_bars.rankings, rankings, "Importance (%)"))


def partial_dependence_plot(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 3
) -> Plot:
    """The mean prediction along each of the `top` factors, with a band and the data's rug."""
    names, rows = result.chosen(responses), []
    for name in names:
        curves = matching(result.partial_dependence, response=name).groupby("factor", sort=False)
        rows.append([_curve(dataset, name, str(factor), points) for factor, points in curves][:top])
    caption = (
        "Partial dependence: the mean prediction when every background row is given the factor's value. The "
        f"band holds the middle {percent(BAND[1] - BAND[0])} of the rows' own curves, shifted to a common "
        f"average, so a wide band means interaction. {_RUG}{caution(dataset, result, names)}"
    )
    return Plot("partial-dependence", caption, partial(slices.curves, rows))


def pair_dependence_plot(dataset: Dataset, result: Explanations, responses: Responses = None) -> Plot:
    """The mean prediction over two factors."""
    names = result.chosen(responses)
    grids = _grids(result.pair_dependence, names, ["x_factor", "y_factor"])
    caption = (
        "Partial dependence on two factors: the mean prediction when every background row is given both "
        f"values. {_RUG}{caution(dataset, result, names)}"
    )
    return Plot(
        "pair-dependence", caption, partial(slices.maps, [_map(dataset, own, "mean") for own in grids])
    )


def surface_plot(dataset: Dataset, result: Explanations, responses: Responses = None) -> Plot:
    """The prediction over two factors, with the others at fixed settings."""
    names = result.chosen(responses)
    grids = _grids(result.surface_maps, names, ["surface"])
    caption = f"Response surfaces. {_conditions(dataset, result, grids)}"
    draw = partial(slices.maps, [_map(dataset, own, "predicted") for own in grids])
    return Plot("response-surfaces", caption + caution(dataset, result, names), draw)


def ensemble_sd_plot(dataset: Dataset, result: Explanations, responses: Responses = None) -> Plot:
    """The SD of the predictions of an ensemble's members, over the same factors as `surface_plot`."""
    if result.surface_maps.sd.isna().all():
        raise MixwrightError(
            "No model in use is an ensemble with a response surface, so there is no SD to map."
        )
    grids = _grids(result.surface_maps.dropna(subset="sd"), result.chosen(responses), ["surface"])
    caption = (
        "Standard deviation of the predictions of the ensemble's members. It shows where they disagree, and "
        f"is no prediction interval. {_conditions(dataset, result, grids)}"
    )
    return Plot("ensemble-sd", caption, partial(slices.maps, [_map(dataset, own, "sd") for own in grids]))


def _ranking(dataset: Dataset, result: Explanations, response: str, top: int) -> shap_bars.Ranking:
    table = matching(result.shap_importance, response=response)
    own = matching(table, model=result.how(response).model)[:top]
    others = matching(result.explained_models, response=response, in_use=False, erratic=False).model
    marks = table.pivot(index="factor", columns="model", values="importance").loc[own.factor, others]
    bars = own.importance.set_axis(own.factor.map(dataset.spec.label))
    interval, title = own[["low", "high"]].to_numpy().T, dataset.spec.heading(response)
    return shap_bars.Ranking(title, bars, interval, marks.rename(columns=model_label), "Model in use")


def _studied(dataset: Dataset, response: str, *factors: str) -> np.ndarray:
    return dataset.sample(response).X[:, [dataset.schema.names.index(name) for name in factors]]


def _curve(dataset: Dataset, response: str, factor: str, points: pd.DataFrame) -> slices.Curve:
    studied = None if factor in dataset.schema.levels else _studied(dataset, response, factor)[:, 0]
    return slices.Curve(dataset.spec.heading(response), dataset.spec.heading(factor), points, studied)


def _grids(frame: pd.DataFrame, responses: list[str], keys: list[str]) -> list[pd.DataFrame]:
    grids = [own for name in responses for _, own in matching(frame, response=name).groupby(keys, sort=False)]
    if not grids:
        raise MixwrightError(
            f"There is no map for {listed(responses)}: it needs two numeric factors that vary."
        )
    return grids


def _map(dataset: Dataset, grid: pd.DataFrame, height: str) -> slices.Map:
    first, heading = grid.iloc[0], dataset.spec.heading
    quantity = f"SD of {heading(first.response)}" if height == "sd" else heading(first.response)
    heights = grid.pivot(index="y", columns="x", values=height)
    faded = grid.pivot(index="y", columns="x", values="extrapolated") if "extrapolated" in grid else None
    studied = _studied(dataset, first.response, first.x_factor, first.y_factor)
    asked = dataset.spec.explain.surfaces or []
    title = f"Surface {first.surface}" if len(asked) > 1 and "surface" in grid else ""
    return slices.Map(
        quantity, heading(first.x_factor), heading(first.y_factor), heights, studied, faded, title
    )


def _conditions(dataset: Dataset, result: Explanations, grids: list[pd.DataFrame]) -> str:
    """What is held fixed: once for all panels where they agree, and otherwise for each."""
    keys = [{"response": own.response.iloc[0], "surface": own.surface.iloc[0]} for own in grids]
    held = [matching(result.surface_settings, **key) for key in keys]
    shared = pd.concat(held).drop_duplicates(["factor", "value"])
    if shared.factor.is_unique:
        settings = f"Factors not on an axis are held at {_settings(dataset, shared)}. " if len(shared) else ""
    else:
        each = "; ".join(f"panel {k}, {_settings(dataset, own)}" for k, own in enumerate(held, start=1))
        settings = f"Factors not on an axis are held fixed: {each}. "
    pale = any(own.extrapolated.any() for own in grids)
    return settings + ("Pale areas lie outside the studied combinations. " if pale else "") + _RUG


def _settings(dataset: Dataset, held: pd.DataFrame) -> str:
    spec, words = dataset.spec, []
    for own in held[:MOST_SETTINGS_LISTED].itertuples():
        value = own.level if own.factor in dataset.schema.levels else f"{own.value:.5g}".replace("-", MINUS)
        words.append(f"{spec.label(own.factor)} {value} {spec.unit(own.factor)}".strip())
    return listed(words + ["the others in surface_settings.csv"] * (len(held) > MOST_SETTINGS_LISTED))
