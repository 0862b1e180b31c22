"""Draws SHAP values: as swarms, as scatter against a factor, and as bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps, rcParams
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from ..arrays import Floats
from ..shap.values import ShapValues
from ..text import notation
from .style import (
    COLOURS,
    GREY,
    MARKERS,
    SEQUENTIAL,
    axis_label,
    columns_for,
    legend_below,
    level_labels,
    panels,
    room,
)

# An explanation, the factor on the horizontal axis, and the one that colours the points.
Scatter = tuple[ShapValues, str, str | None]
MOST_IN_A_LEGEND = 8
NAMED_EMS = 18  # The width of a panel that shares its room with names or a colour bar.
LEVELS_ACROSS = 44  # Upright names of levels that fit across the page.


_TIGHT_LEGEND = {
    "fontsize": "small",
    "title_fontsize": "small",
    "handletextpad": 0,
    "borderpad": 0,
    "borderaxespad": 0.1,
    "labelspacing": 0.3,
}

RAISING, LOWERING = COLOURS[1], COLOURS[0]
BAR = "#C4D7E6"


def draw_beeswarm(explanations: Sequence[ShapValues], names: list[str]) -> Figure:
    columns = columns_for(len(explanations), NAMED_EMS)
    figure, axes = panels(len(explanations), columns, 0.95 + 0.23 * max(5, len(names)), sharey=True)
    for ax, each in zip(axes, explanations, strict=True):
        _swarms(ax, each, names, each.values[:, [each.position(name) for name in names]])
        name_rows(ax, [each.label(name) for name in names], min(2, columns))
        ax.set(title=axis_label(each.heading(each.response), 60 // columns), xlabel="SHAP value")
    _shade_bar(figure, axes, explanations)
    return figure


def draw_interaction_summary(explanations: Sequence[ShapValues], factors: Sequence[list[str]]) -> Figure:
    count = len(factors[0])
    figure, axes = panels(
        len(explanations) * count, count, 0.95 + 0.25 * max(4, count), sharex="row", sharey="row"
    )
    for k, (each, names) in enumerate(zip(explanations, factors, strict=True)):
        row, own = axes[k * count : (k + 1) * count], [each.position(name) for name in names]
        for ax, partner, name in zip(row, own, names, strict=True):
            counted = np.where(np.array(own) == partner, 1, 2)
            _swarms(ax, each, names, each.interactions[:, own, partner] * counted)
            ax.set_title(axis_label(each.label(name), 64 // count), fontsize="medium")
        name_rows(row[0], [each.label(name) for name in names], 3)
        row[count // 2].set_xlabel(axis_label(f"SHAP interaction value: {each.heading(each.response)}", 70))
    _shade_bar(figure, axes, explanations)
    return figure


def draw_scatters(cases: Sequence[Scatter], across: int, interactions: bool) -> Figure:
    """With `interactions`, the height is the pair's interaction, and otherwise the factor's SHAP value."""
    columns = columns_for(across, NAMED_EMS)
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


def name_rows(ax: Any, labels: list[str], columns: int) -> None:
    """Labels from the top down, at 0, 1, 2 and so on."""
    ax.set_yticks(
        range(len(labels)),
        [axis_label(text, 9 + int(24 * room()) // columns, 2) for text in labels],
        linespacing=0.9,
    )
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def name_levels(ax: Any, levels: Sequence[object]) -> None:
    """Labels from the left, at 0, 1, 2 and so on. The figure grows for a row of upright ones."""
    step = -(-len(levels) * ax.get_gridspec().ncols // int(LEVELS_ACROSS * room()))
    labels, figure = level_labels(levels, 12)[::step], ax.figure
    upright = sum(map(len, labels)) > 18
    row = [own for own in figure.axes if own.get_subplotspec().rowspan == ax.get_subplotspec().rowspan]
    if upright and not any(own.xaxis.get_tick_params().get("rotation") for own in row):
        ems = 0.5 * max(map(len, labels)) - 1
        figure.set_figheight(figure.get_figheight() + ems * rcParams["font.size"] / 72)
    ax.set_xticks(range(0, len(levels), step), labels)
    ax.tick_params(axis="x", labelrotation=90 if upright else 0, labelsize="small")
    ax.set_xlim(-0.6, len(levels) - 0.4)


def _is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def _size(count: int) -> float:
    return float(np.clip(120 / np.sqrt(count), 3, 11))


def _swarms(ax: Any, explanation: ShapValues, names: list[str], values: Floats) -> None:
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


def _shade_bar(figure: Figure, axes: list[Any], explanations: Sequence[ShapValues]) -> None:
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


def _coloured(ax: Any, x: Floats, y: Floats, explanation: ShapValues, partner: str | None) -> None:
    look = {"s": _size(len(x)), "linewidths": 0}
    column = None if partner is None else explanation.data[partner]
    if column is None or (_is_category(column) and column.nunique() > MOST_IN_A_LEGEND):
        ax.scatter(x, y, color=COLOURS[0], **look)
        return
    title = axis_label(explanation.heading(str(partner)), 26, 2)
    if _is_category(column):
        levels = column.dropna().unique().sort_values()
        for level, label, colour, marker in zip(
            levels, level_labels(levels, 10), COLOURS, MARKERS, strict=False
        ):
            own = (column == level).to_numpy()
            ax.scatter(x[own], y[own], color=colour, marker=marker, label=label, **look)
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
    bar.set_label(title, fontsize="small", labelpad=2)
    bar.ax.tick_params(labelsize="small", length=2, pad=1)
    bar.ax.locator_params(nbins=3)
    bar.outline.set_visible(False)


@dataclass(frozen=True)
class Ranking:
    """One panel: `bars` by factor label, with an optional interval (2, factors) and markers by series."""

    title: str
    bars: pd.Series
    interval: Floats | None = None
    marks: pd.DataFrame | None = None
    name: str = ""  # Of the bars, in the legend.


@dataclass(frozen=True)
class Steps:
    """From the baseline to one row's prediction, largest step first."""

    title: str
    baseline: float
    labels: list[str]
    values: Floats

    @property
    def prediction(self) -> float:
        return self.baseline + float(self.values.sum())

    @property
    def ends(self) -> tuple[str, str]:
        """The baseline and the prediction, with the digits that tell them apart."""
        digits = notation(self.values)
        own = notation([self.baseline, self.prediction])
        text = (own if own.scientific or digits.scientific else digits).text
        return f"Baseline {text(self.baseline)}", f"Prediction {text(self.prediction)}"


def draw_rankings(each: Sequence[Ranking], quantity: str) -> Figure:
    columns = columns_for(len(each), NAMED_EMS)
    series = list(dict.fromkeys(name for own in each if own.marks is not None for name in own.marks))
    legend = 0.5 * columns / len(each) if series else 0  # Inches, shared among the rows of panels.
    figure, axes = panels(len(each), columns, 1.1 + legend + 0.27 * max(len(own.bars) for own in each))
    for ax, ranking in zip(axes, each, strict=True):
        _ranking(ax, ranking, series)
        name_rows(ax, list(ranking.bars.index), columns)
        # The title is narrow, because the panel shares its column with the factors' names.
        ax.set(title=axis_label(ranking.title, {1: 60, 2: 28, 3: 14}[columns]), xlabel=quantity)
    if series:
        legend_below(figure, *axes)
    return figure


def _ranking(ax: Any, ranking: Ranking, series: list[str]) -> None:
    rows = np.arange(len(ranking.bars))
    ax.barh(rows, ranking.bars, 0.8, color=BAR if series else COLOURS[0], label=ranking.name)
    if ranking.interval is not None:
        ax.hlines(rows, *ranking.interval, color="black", linewidth=1)
    for name, values in ({} if ranking.marks is None else ranking.marks).items():
        k = series.index(str(name))
        # The markers fan out to both sides and leave the middle of the bar to the interval.
        offset = (0.15 + 0.2 * (k // 2) / max(1, (len(series) - 1) // 2)) * (-1) ** k
        look = {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[k % len(MARKERS)], "markersize": 3.2}
        ax.plot(values, rows + offset, linestyle="", markeredgewidth=0, label=name, clip_on=False, **look)


def draw_waterfalls(each: Sequence[Steps]) -> Figure:
    figure, axes = panels(len(each), 1, 0.85 + 0.2 * max(len(own.values) for own in each))
    for ax, steps in zip(axes, each, strict=True):
        rows, text = np.arange(len(steps.values)), notation(steps.values).text
        ends = steps.prediction - np.cumsum(steps.values) + steps.values
        ax.barh(
            rows, steps.values, 0.7, ends - steps.values, color=np.where(steps.values > 0, RAISING, LOWERING)
        )
        for row, end, value in zip(rows, ends, steps.values, strict=True):
            ax.text(
                max(end, end - value),
                row,
                f" {'+' if value > 0 else ''}{text(value)}",
                va="center",
                fontsize="small",
            )
        for place, label, line in zip(
            (steps.baseline, steps.prediction), steps.ends, ("--", "-"), strict=True
        ):
            ax.axvline(place, color=GREY, linewidth=0.7, linestyle=line, zorder=0, label=label)
        name_rows(ax, steps.labels, 1)
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
        ax.use_sticky_edges = False
        ax.margins(x=0.12)
        ax.set_xlabel(axis_label(steps.title, 70))
    return figure


def draw_forces(each: Sequence[Steps]) -> Figure:
    figure, axes = panels(len(each), 1, 1.75)
    for ax, steps in zip(axes, each, strict=True):
        span = float(np.abs(steps.values).sum()) or 1.0
        for sign, colour in ((1, RAISING), (-1, LOWERING)):
            _pushes(ax, steps, sign, colour, span)
        for place, label, top in zip(
            (steps.baseline, steps.prediction), steps.ends, (1.5, 1.15), strict=True
        ):
            ax.plot([place, place], [0.9, top - 0.03], color=GREY, linewidth=0.7, zorder=0)
            ax.text(place, top, label, ha="center", va="bottom", bbox={"color": "white", "pad": 0})
        ax.set(ylim=(-1.3, 1.9), yticks=[], xlabel=axis_label(steps.title, 70))
        ax.spines["left"].set_visible(False)
        ax.margins(x=0.08)
    return figure


def _pushes(ax: Any, steps: Steps, sign: int, colour: str, span: float) -> None:
    """Arrows that all push towards the prediction from one side, with the largest nearest to it."""
    head, tip = steps.prediction, sign * span / 90
    own = [
        (label, value) for label, value in zip(steps.labels, steps.values, strict=True) if sign * value > 0
    ]
    for k, (label, value) in enumerate(own):
        tail = head - value
        outline = [tail - tip, head - tip, head, head - tip, tail - tip, tail]
        ax.fill(outline, [0.4, 0.4, 0.65, 0.9, 0.9, 0.65], facecolor=colour, edgecolor="white", linewidth=0.8)
        if abs(value) > span / 14:
            # Neighbouring labels take turns on two lines.
            middle, top = (head + tail) / 2, 0.25 - 0.72 * ((k + (sign < 0)) % 2)
            ax.plot([middle, middle], [0.4, top + 0.03], color=colour, linewidth=0.5)
            ax.text(
                middle, top, axis_label(label, 18, 2), ha="center", va="top", color=colour, fontsize="small"
            )
        head = tail
