"""Plain charts of any small frame. Its labels are shown as they are, so put the units in them."""

from collections.abc import Mapping
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..text import notation, number
from .style import COLOURS, GREY, SEQUENTIAL, Plot, axis_label, legend_below, panels, series


def box_plot(frame: pd.DataFrame, caption: str = "") -> Plot:
    """A panel for each column of errors, with a line at zero."""
    how = "A box spans the quartiles, and its whiskers reach the farthest value within 1.5 box lengths."
    return Plot("boxes", f"{caption} {how}".strip(), partial(_boxes, frame))


def bar_plot(frame: pd.DataFrame, caption: str = "") -> Plot:
    """A panel for each column, and in it a bar for each row."""
    return Plot("bars", caption, partial(_bars, frame))


def grouped_bars(frame: pd.DataFrame, quantity: str, caption: str = "") -> Plot:
    """For each row, a bar for each column, all on one axis."""
    return Plot("grouped-bars", caption, partial(_grouped_bars, frame, quantity))


def heat_map(
    frame: pd.DataFrame,
    quantity: str,
    caption: str = "",
    decimals: int | None = None,
    limits: tuple[float, float] | None = None,
) -> Plot:
    """Each cell with its number. Give maps that are read together the same `limits` for their colours."""
    return Plot("heat-map", caption, partial(_heat_map, frame, quantity, decimals, limits))


def point_clouds(groups: Mapping[str, pd.DataFrame], caption: str = "") -> Plot:
    """A panel for each pair of columns. Each frame is one series."""
    return Plot("point-clouds", caption, partial(_point_clouds, dict(groups)))


def sequence_plot(measured: pd.Series, predicted: pd.DataFrame, quantity: str, caption: str = "") -> Plot:
    """Measured values in their order, with a line for each column of predictions."""
    return Plot("sequence", caption, partial(_sequence, measured, predicted, quantity))


def named_points(groups: Mapping[str, pd.DataFrame], caption: str = "") -> Plot:
    """The second column against the first, with each row's label. Each frame is one series."""
    return Plot("named-points", caption, partial(_named_points, dict(groups)))


def _boxes(frame: pd.DataFrame) -> Figure:
    figure, axes = panels(frame.shape[1], 4, 2.3)
    for panel, (name, values) in zip(axes, frame.items(), strict=True):
        panel.axhline(0, color=GREY, linewidth=0.6)
        looks = {"medianprops": {"color": COLOURS[1]}, "flierprops": {"markersize": 3}}
        panel.boxplot(values.dropna(), widths=0.5, **looks)
        panel.set(xticks=[], ylabel=axis_label(str(name), 36))
    return figure


def _bars(frame: pd.DataFrame) -> Figure:
    count = frame.shape[1]
    figure, axes = panels(count, 2 if count == 4 else 3, 0.7 + 0.22 * len(frame), sharey=True)
    colours = [style["color"] for style in series(len(frame))]
    for panel, (name, values) in zip(axes, frame.items(), strict=True):
        bars = panel.barh(range(len(frame)), values, 0.7, color=colours)
        panel.bar_label(bars, list(map(notation(values).text, values)), padding=2, fontsize="small")
        panel.set_xlabel(axis_label(str(name), 36))
        panel.margins(x=0.2)
    axes[0].set_yticks(range(len(frame)), [axis_label(str(name), 24, 2) for name in frame.index])
    axes[0].invert_yaxis()
    return figure


def _grouped_bars(frame: pd.DataFrame, quantity: str) -> Figure:
    figure, (panel,) = panels(height=0.9 + 0.07 * frame.size)
    rows, count = np.arange(len(frame)), frame.shape[1]
    for k, ((name, values), style) in enumerate(zip(frame.items(), series(count), strict=True)):
        places = rows + 0.8 * ((k + 0.5) / count - 0.5)
        panel.barh(places, values, 0.8 / count, color=style["color"], label=str(name))
    panel.set_yticks(rows, [axis_label(str(name), 24, 2) for name in frame.index])
    panel.set(xlabel=axis_label(quantity, 60), ylim=(len(frame) - 0.5, -0.5))
    legend_below(figure, panel)
    return figure


def _point_clouds(groups: dict[str, pd.DataFrame]) -> Figure:
    pairs = list(combinations(next(iter(groups.values())).columns, 2))
    figure, axes = panels(len(pairs), 3, 2.5)
    for panel, (x, y) in zip(axes, pairs, strict=True):
        for (name, frame), style in zip(groups.items(), series(len(groups)), strict=True):
            panel.scatter(frame[x], frame[y], s=9, alpha=0.7, linewidths=0, label=name, **style)
        panel.set(xlabel=axis_label(str(x)), ylabel=axis_label(str(y)))
    legend_below(figure, axes[0])
    return figure


def _heat_map(
    frame: pd.DataFrame, quantity: str, decimals: int | None, limits: tuple[float, float] | None
) -> Figure:
    figure, (panel,) = panels(height=0.8 + 0.35 * len(frame))
    values = frame.to_numpy(dtype=float)
    mesh = panel.pcolormesh(values, cmap=SEQUENTIAL, edgecolor="white", linewidth=0.5, clim=limits)
    for (i, j), value in np.ndenumerate(values):
        colour = "white" if mesh.norm(value) < 0.55 else "black"
        panel.text(j + 0.5, i + 0.5, number(value, decimals), color=colour, ha="center", va="center")
    for axis, names in ((panel.xaxis, frame.columns), (panel.yaxis, frame.index)):
        axis.set_ticks(np.arange(len(names)) + 0.5, [axis_label(str(name), 20, 2) for name in names])
    panel.invert_yaxis()
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    figure.colorbar(mesh, label=quantity, aspect=12).outline.set_visible(False)
    return figure


def _sequence(measured: pd.Series, predicted: pd.DataFrame, quantity: str) -> Figure:
    figure, (panel,) = panels(height=2.2)
    order = np.arange(len(measured)) + 1
    panel.plot(
        order, measured, "o", color="black", fillstyle="none", ms=4.5, mew=0.8, label="Measured", zorder=3
    )
    for (name, values), style in zip(predicted.items(), series(predicted.shape[1]), strict=True):
        panel.plot(order, values, linewidth=0.7, markersize=2, label=str(name), **style)
    panel.set(xlabel="Sample", ylabel=axis_label(quantity, 24))
    legend_below(figure, panel)
    return figure


def _named_points(groups: dict[str, pd.DataFrame]) -> Figure:
    figure, (panel,) = panels(height=3.8)
    for (name, frame), style in zip(groups.items(), series(len(groups)), strict=True):
        panel.scatter(frame.iloc[:, 0], frame.iloc[:, 1], s=30, label=name, **style)
        panel.set(xlabel=axis_label(str(frame.columns[0]), 60), ylabel=axis_label(str(frame.columns[1]), 40))
    points = pd.concat([frame.iloc[:, :2].set_axis(["x", "y"], axis=1) for frame in groups.values()])
    for (name, x, y), below in zip(points.itertuples(), _crowded(points), strict=True):
        place: dict[str, Any] = {"xytext": (0, -11 if below else 6), "textcoords": "offset points"}
        panel.annotate(axis_label(str(name), 28, 1), (x, y), ha="center", fontsize="small", **place)
    panel.margins(0.12)
    legend_below(figure, panel)
    return figure


def _crowded(points: pd.DataFrame) -> np.ndarray:
    """Whether a point is level with a close one on its left, whose label then takes the room above."""
    dx, dy = (np.subtract.outer(own, own) / (np.ptp(own) or 1) for own in points.to_numpy(dtype=float).T)
    return np.asarray(((dx > 0) & (dx < 0.25) & (np.abs(dy) < 0.05)).any(axis=1))
