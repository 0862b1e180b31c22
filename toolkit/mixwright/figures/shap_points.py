"""Draws SHAP values as points: swarms, and scatter against a factor."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from ..arrays import Floats
from .labels import axis_label
from .style import COLOURS, GREY, MARKERS, SEQUENTIAL, panels

if TYPE_CHECKING:
    from ..explanation.result import Explanation

# An explanation, the factor on the horizontal axis, and the one that colours the points.
Scatter = tuple["Explanation", str, str | None]
MOST_IN_A_LEGEND = 8
LEVELS_ACROSS = 44  # Upright names of levels that fit across the page.


def beeswarm(explanations: Sequence["Explanation"], names: list[str]) -> Figure:
    columns = columns_for(len(explanations))
    figure, axes = panels(len(explanations), columns, 0.95 + 0.23 * max(5, len(names)), sharey=True)
    for ax, each in zip(axes, explanations, strict=True):
        _swarms(ax, each, names, each.values[:, [each.position(name) for name in names]])
        name_rows(ax, [each.label(name) for name in names], 2)
        ax.set(title=axis_label(each.heading(each.response), 60 // columns), xlabel="SHAP value")
    _shade_bar(figure, axes, explanations)
    return figure


def interaction_summary(explanations: Sequence["Explanation"], factors: Sequence[list[str]]) -> Figure:
    count = len(factors[0])
    figure, axes = panels(
        len(explanations) * count, count, 0.95 + 0.25 * max(4, count), sharex="row", sharey="row"
    )
    for k, (each, names) in enumerate(zip(explanations, factors, strict=True)):
        row, own = axes[k * count : (k + 1) * count], [each.position(name) for name in names]
        for ax, partner, name in zip(row, own, names, strict=True):
            counted = np.where(np.array(own) == partner, 1, 2)
            _swarms(ax, each, names, each.interactions[:, own, partner] * counted)
            ax.set_title(axis_label(each.label(name), 64 // count), fontsize=8)
        name_rows(row[0], [each.label(name) for name in names], 3)
        row[count // 2].set_xlabel(axis_label(f"SHAP interaction value: {each.heading(each.response)}", 70))
    _shade_bar(figure, axes, explanations)
    return figure


def scatters(cases: Sequence[Scatter], columns: int, interactions: bool) -> Figure:
    """With `interactions`, the height is the pair's interaction, and otherwise the factor's SHAP value."""
    figure, axes = panels(len(cases), columns, 1.95 if columns > 2 else 2.5)
    for k, (ax, (each, factor, partner)) in enumerate(zip(axes, cases, strict=True)):
        own = each.position(factor)
        both = interactions and partner is not None
        heights = 2 * each.interactions[:, own, each.position(str(partner))] if both else each.values[:, own]
        ax.axhline(0, color=GREY, linewidth=0.5, zorder=0)
        _coloured(ax, _across(ax, each.data[factor]), heights, each, partner)
        ax.set_xlabel(axis_label(each.heading(factor), 72 // columns))
        if k % columns == 0 or each is not cases[k - 1][0]:
            what = "Interaction" if interactions else "SHAP value"
            ax.set_ylabel(f"{what} for\n{axis_label(each.heading(each.response), 26, 2)}")
    return figure


def columns_for(count: int) -> int:
    return 2 if count == 4 else min(count, 3)


def name_rows(ax: Any, labels: list[str], columns: int) -> None:
    """Labels from the top down, at 0, 1, 2 and so on."""
    ax.set_yticks(
        range(len(labels)), [axis_label(text, 9 + 24 // columns, 2) for text in labels], linespacing=0.9
    )
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def name_levels(ax: Any, levels: Sequence[object]) -> None:
    """Labels from the left, at 0, 1, 2 and so on."""
    step = -(-len(levels) * ax.get_gridspec().ncols // LEVELS_ACROSS)
    labels = [axis_label(str(level), 12, 1) for level in levels[::step]]
    ax.set_xticks(
        range(0, len(levels), step), labels, rotation=90 if sum(map(len, labels)) > 18 else 0, fontsize=6.5
    )
    ax.set_xlim(-0.6, len(levels) - 0.4)


def _is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _size(count: int) -> float:
    return float(np.clip(120 / np.sqrt(count), 3, 11))


def _swarms(ax: Any, explanation: "Explanation", names: list[str], values: Floats) -> None:
    # Points are drawn in a shuffled order, so that sorted data do not hide one colour under another.
    order, width = np.random.default_rng(0).permutation(len(values)), (np.ptp(values) or 1) / 60
    values, data = values[order], explanation.data.iloc[order]
    heights = [k + _spread(own, width) for k, own in enumerate(values.T)]
    colours = np.vstack([_shades(data[name]) for name in names])
    ax.axvline(0, color=GREY, linewidth=0.5, zorder=0)
    ax.scatter(values.T.ravel(), np.ravel(heights), _size(len(values)) * 0.7, colours, linewidths=0)


def _spread(values: Floats, width: float) -> Floats:
    """Offsets that stack close values to either side of a line."""
    turns = pd.Series(values).groupby(np.floor(values / width)).cumcount().to_numpy()
    steps = (turns + 1) // 2 * (-1.0) ** turns
    return steps * min(0.07, 0.38 / max(1, np.abs(steps).max()))


def _shades(column: pd.Series) -> Floats:
    """From low to high. A category has no such order, so it is grey, as is a missing value."""
    values = np.full(len(column), np.nan) if _is_category(column) else column.to_numpy(float, na_value=np.nan)
    if np.isfinite(values).any():
        low, high = np.nanquantile(values, [0.05, 0.95])
        low, high = (low, high) if high > low else (np.nanmin(values), np.nanmax(values))
        values = np.clip((values - low) / ((high - low) or 1), 0, 1)
    return np.where(np.isnan(values)[:, None], to_rgba(GREY), colormaps[SEQUENTIAL](np.nan_to_num(values)))


def _shade_bar(figure: Figure, axes: list[Any], explanations: Sequence["Explanation"]) -> None:
    if not all(_is_category(column) for each in explanations for _, column in each.data.items()):
        bar = figure.colorbar(ScalarMappable(cmap=SEQUENTIAL), ax=axes, aspect=35, shrink=0.8, pad=0.015)
        bar.set_ticks([0, 1], labels=["Low", "High"])
        bar.set_label("Factor value", labelpad=-10)
        bar.ax.set_frame_on(False)


def _across(ax: Any, column: pd.Series) -> Floats:
    if not _is_category(column):
        return column.to_numpy(float, na_value=np.nan)
    name_levels(ax, list(column.cat.categories))
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(column))
    return np.where(column.isna(), np.nan, column.cat.codes + jitter)


def _coloured(ax: Any, x: Floats, y: Floats, explanation: "Explanation", partner: str | None) -> None:
    look = {"s": _size(len(x)), "linewidths": 0}
    column = None if partner is None else explanation.data[partner]
    if column is None or (_is_category(column) and column.nunique() > MOST_IN_A_LEGEND):
        ax.scatter(x, y, color=COLOURS[0], **look)
        return
    title = axis_label(explanation.heading(str(partner)), 26, 2)
    if _is_category(column):
        for level, colour, marker in zip(
            column.dropna().unique().sort_values(), COLOURS, MARKERS, strict=False
        ):
            own = (column == level).to_numpy()
            ax.scatter(
                x[own], y[own], color=colour, marker=marker, label=axis_label(str(level), 9, 1), **look
            )
        ax.legend(title=axis_label(title, 10), loc="center left", bbox_to_anchor=(1, 0.5), **_TIGHT_LEGEND)
        return
    shades = colormaps[SEQUENTIAL].with_extremes(bad=GREY)
    points = ax.scatter(
        x, y, c=column.to_numpy(float, na_value=np.nan), cmap=shades, plotnonfinite=True, **look
    )
    small_bar(ax, points, title)


def small_bar(ax: Any, shaded: Any, title: str) -> None:
    """A thin colour bar beside one panel."""
    bar = ax.figure.colorbar(shaded, cax=ax.inset_axes((1.03, 0, 0.045, 1)))
    bar.set_label(title, fontsize=7, labelpad=2)
    bar.ax.tick_params(labelsize=6.5, length=2, pad=1)
    bar.outline.set_visible(False)


_TIGHT_LEGEND = {
    "fontsize": 6.5,
    "title_fontsize": 7,
    "handletextpad": 0,
    "borderpad": 0,
    "borderaxespad": 0.1,
    "labelspacing": 0.3,
}
