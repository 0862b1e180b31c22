"""Figures of the explain stage. Each takes the dataset, the stage's result and, optionally, some responses.

For figures of one model's SHAP values, pass `results.explanation(response)` to `shap_values`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..arrays import Floats
from ..errors import MixwrightError
from ..frames import matching
from ..shap.values import BAND, LEVEL, Explanations
from ..study.dataset import Dataset
from ..tables.explanation import Responses, caution, cut_short, erratic_labels, model_label
from ..text import MINUS, listed, percent
from .shap_drawing import NAMED_EMS, Ranking, draw_rankings, name_levels, small_bar
from .style import COLOURS, SEQUENTIAL, Plot, axis_label, columns_for, panel_letters, panels

MOST_SETTINGS_LISTED = 8
_RUG = "Ticks mark the studied values."

MOST_RUG_MARKS = 80


@dataclass(frozen=True)
class Curve:
    """`points` has value, level, mean, low and high. `studied` is None for a category."""

    response: str
    factor: str
    points: pd.DataFrame
    studied: Floats | None


@dataclass(frozen=True)
class Map:
    """`heights` and `faded` are indexed by y and have a column for each x. `studied` is (rows, 2)."""

    quantity: str
    x: str
    y: str
    heights: pd.DataFrame
    studied: Floats
    faded: pd.DataFrame | None = None
    title: str = ""


def importance_plot(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 10
) -> Plot:
    """The mean |SHAP value| of the model in use as bars, and of the other steady models as markers."""
    names = result.chosen(responses)
    erratic = erratic_labels(result.models_of(names))
    rankings = [_ranking(dataset, result, name, top) for name in names]
    caption = (
        f"Importance of each factor across models. {cut_short(dataset, top)}"
        f"Lines are {percent(LEVEL)} bootstrap intervals for the model in use."
        + (f" Left out where erratic: {erratic}." if erratic else "")
        + caution(dataset, result, names)
    )
    return Plot("importance-by-model", caption, partial(draw_rankings, rankings, "Mean |SHAP value|"))


def forest_importance_plot(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 12
) -> Plot:
    """Each factor's share of a random forest's decrease in squared error."""
    rankings = []
    for name in result.chosen(responses):
        own = matching(result.other_importances, response=name).nlargest(top, "forest")
        bars = 100 * own.forest.set_axis(own.factor.map(dataset.spec.label))
        rankings.append(Ranking(dataset.spec.label(name), bars))
    caption = f"Each factor's share of a random forest's decrease in squared error. {cut_short(dataset, top)}"
    return Plot("forest-importance", caption.strip(), partial(draw_rankings, rankings, "Importance (%)"))


def partial_dependence_plot(
    dataset: Dataset,
    result: Explanations,
    responses: Responses = None,
    top: int = 3,
    first: Mapping[str, Collection[str]] | None = None,
) -> Plot:
    """The mean prediction along each of the `top` factors, with a band and the data's rug.

    `first` names, by response, factors that go before the others.
    """
    names, rows = result.chosen(responses), []
    for name in names:
        curves = matching(result.partial_dependence, response=name).groupby("factor", sort=False)
        leading = (first or {}).get(name, ())
        ordered = [pair for pair in curves if pair[0] in leading] + [p for p in curves if p[0] not in leading]
        rows.append([_curve(dataset, name, str(factor), points) for factor, points in ordered[:top]])
    effects = result.effects[result.effects.response.isin(names)]
    drawn = {(curve.response, curve.factor) for row in rows for curve in row}
    pairs = zip(
        effects.response.map(dataset.spec.heading), effects.factor.map(dataset.spec.heading), strict=True
    )
    tied = effects.tied[[pair in drawn for pair in pairs]]
    parts = {
        "Mean prediction along each factor.": True,
        f"The band holds the middle {percent(BAND[1] - BAND[0])} of the runs' own curves, shifted to a "
        "common average, so a wide band means interaction.": tied.empty or not tied.all(),
        "Where a factor cannot be set alone, the factors tied to it follow, and totals are kept.": tied.any(),
        _RUG: any(curve.studied is not None for row in rows for curve in row),
    }
    caption = " ".join(text for text, applies in parts.items() if applies) + caution(dataset, result, names)
    return Plot("partial-dependence", caption, partial(draw_curves, rows))


def pair_dependence_plot(dataset: Dataset, result: Explanations, responses: Responses = None) -> Plot:
    """The mean prediction over two factors."""
    names = result.chosen(responses)
    grids = _grids(result.pair_dependence, names, ["x_factor", "y_factor"])
    caption = (
        "Partial dependence on two factors: the mean prediction when every background run is given both "
        f"values. {_RUG}{caution(dataset, result, names)}"
    )
    return Plot("pair-dependence", caption, partial(draw_maps, _maps(dataset, grids, "mean")))


def surface_plot(dataset: Dataset, result: Explanations, responses: Responses = None) -> Plot:
    """The prediction over two factors, with the others at fixed settings."""
    names = result.chosen(responses)
    grids = _grids(result.surface_maps, names, ["surface"])
    caption = f"Response surfaces. {_conditions(dataset, result, grids)}"
    draw = partial(draw_maps, _maps(dataset, grids, "predicted"))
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
    return Plot("ensemble-sd", caption, partial(draw_maps, _maps(dataset, grids, "sd")))


def _ranking(dataset: Dataset, result: Explanations, response: str, top: int) -> Ranking:
    table = matching(result.shap_importance, response=response)
    own = matching(table, model=result.how(response).model)[:top]
    others = matching(result.explained_models, response=response, in_use=False, erratic=False).model
    marks = table.pivot(index="factor", columns="model", values="importance").loc[own.factor, others]
    bars = own.importance.set_axis(own.factor.map(dataset.spec.label))
    interval, title = own[["low", "high"]].to_numpy().T, result.heading(dataset, response)
    return Ranking(title, bars, interval, marks.rename(columns=model_label), "Model in use")


def _studied(dataset: Dataset, response: str, *factors: str) -> np.ndarray:
    return dataset.sample(response).X[:, [dataset.schema.names.index(name) for name in factors]]


def _curve(dataset: Dataset, response: str, factor: str, points: pd.DataFrame) -> Curve:
    studied = None if factor in dataset.schema.levels else _studied(dataset, response, factor)[:, 0]
    return Curve(dataset.spec.heading(response), dataset.spec.heading(factor), points, studied)


def _grids(frame: pd.DataFrame, responses: list[str], keys: list[str]) -> list[pd.DataFrame]:
    grids = [own for name in responses for _, own in matching(frame, response=name).groupby(keys, sort=False)]
    if not grids:
        raise MixwrightError(
            f"There is no map for {listed(responses)}: it needs two numeric factors that vary."
        )
    return grids


def _maps(dataset: Dataset, grids: list[pd.DataFrame], height: str) -> list[Map]:
    numbered = any("surface" in grid and grid.surface.iloc[0] > 1 for grid in grids)
    return [_map(dataset, grid, height, numbered) for grid in grids]


def _map(dataset: Dataset, grid: pd.DataFrame, height: str, numbered: bool) -> Map:
    first, heading = grid.iloc[0], dataset.spec.heading
    quantity = f"SD of {heading(first.response)}" if height == "sd" else heading(first.response)
    heights = grid.pivot(index="y", columns="x", values=height)
    faded = grid.pivot(index="y", columns="x", values="extrapolated") if "extrapolated" in grid else None
    studied = _studied(dataset, first.response, first.x_factor, first.y_factor)
    title = f"Surface {first.surface}" if numbered else ""
    return Map(quantity, heading(first.x_factor), heading(first.y_factor), heights, studied, faded, title)


def _conditions(dataset: Dataset, result: Explanations, grids: list[pd.DataFrame]) -> str:
    """What is held fixed: once for all panels where they agree, and otherwise for each."""
    keys = [{"response": own.response.iloc[0], "surface": own.surface.iloc[0]} for own in grids]
    held = [matching(result.surface_settings, **key) for key in keys]
    shared = pd.concat(held).drop_duplicates(["factor", "value"])
    if shared.factor.is_unique:
        settings = f"The other factors are held at {_settings(dataset, shared)}. " if len(shared) else ""
    else:
        each = "; ".join(
            f"{letter} {_settings(dataset, own)}"
            for letter, own in zip(panel_letters(len(held)), held, strict=True)
        )
        settings = f"The other factors are held fixed: {each}. "
    if any(len(own) < len(dataset.spec.factors) - 2 for own in held):
        settings = (
            f"Factors that cannot be set alone follow those on the axes, as they do in the runs. {settings}"
        )
    pale = any(own.extrapolated.any() for own in grids)
    return settings + ("Pale areas lie outside the studied combinations. " if pale else "") + _RUG


def _settings(dataset: Dataset, held: pd.DataFrame) -> str:
    spec, words = dataset.spec, []
    for own in held[:MOST_SETTINGS_LISTED].itertuples():
        value = own.level if own.factor in dataset.schema.levels else f"{own.value:.5g}".replace("-", MINUS)
        words.append(f"{spec.label(own.factor)} {value} {spec.unit(own.factor)}".strip())
    if len(held) > MOST_SETTINGS_LISTED:
        words.append("the others in surface_settings.csv")
    return listed(words)


def draw_curves(rows: Sequence[Sequence[Curve]]) -> Figure:
    """Each response's curves share one vertical scale."""
    each = [(curve, row) for row in rows for curve in row]
    columns = columns_for(len(rows[0]) if len(rows[0]) > 1 else len(rows))
    figure, axes = panels(len(each), columns, 1.7 if columns > 2 else 2.2)
    for k, (ax, (curve, row)) in enumerate(zip(axes, each, strict=True)):
        _draw_curve(ax, curve)
        ax.set_xlabel(axis_label(curve.factor, 84 // columns))
        if curve is not row[0]:
            ax.sharey(axes[k - 1])
        if curve is row[0] or k % columns == 0:
            ax.set_ylabel(axis_label(curve.response, 22))
    return figure


def _draw_curve(ax: Any, curve: Curve) -> None:
    points = curve.points
    if curve.studied is None:
        places = np.arange(len(points))
        ax.vlines(places, points.low, points.high, color=COLOURS[0], alpha=0.25, linewidth=5)
        ax.plot(places, points["mean"], "o", markersize=4)
        name_levels(ax, list(points.level))
    else:
        ax.fill_between(points.value, points.low, points.high, color=COLOURS[0], alpha=0.2, linewidth=0)
        ax.plot(points.value, points["mean"], marker="o" if len(points) < 10 else "", markersize=3)
        _rug(ax, curve.studied, "x")
    ax.margins(y=0.12)


def _rug(ax: Any, values: Floats, axis: str) -> None:
    marks = np.unique(
        np.quantile(values, np.linspace(0, 1, min(len(values), MOST_RUG_MARKS)), method="nearest")
    )
    look = {"color": "black", "linewidth": 0.4, "alpha": 0.7}
    if axis == "x":
        ax.vlines(marks, 0, 0.035, transform=ax.get_xaxis_transform(), **look)
    else:
        ax.hlines(marks, 0, 0.035, transform=ax.get_yaxis_transform(), **look)


def draw_maps(each: Sequence[Map]) -> Figure:
    columns = columns_for(len(each), NAMED_EMS)
    figure, axes = panels(len(each), columns, {1: 3.0, 2: 2.5, 3: 1.9}[columns])
    for ax, own in zip(axes, each, strict=True):
        x, y = own.heights.columns, own.heights.index
        filled = ax.contourf(x, y, own.heights, levels=10, cmap=SEQUENTIAL)
        if own.faded is not None and own.faded.to_numpy().any():
            ax.contourf(x, y, own.faded.astype(float), levels=[0.5, 1.5], colors="white", alpha=0.6)
        _rug(ax, own.studied[:, 0], "x")
        _rug(ax, own.studied[:, 1], "y")
        small_bar(ax, filled, axis_label(own.quantity, 22 + 16 // columns, 2))
        ax.set(xlabel=axis_label(own.x, 24), ylabel=axis_label(own.y, 24), xlim=x[[0, -1]], ylim=y[[0, -1]])
        ax.set_title(axis_label(own.title, 72 // columns), fontsize="small")
        ax.set_box_aspect(0.8 if columns == 1 else None)
    return figure
