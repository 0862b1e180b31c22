"""Draws a model along one factor as curves, and over two as maps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..arrays import Floats
from .labels import axis_label
from .shap_points import columns_for, name_levels, small_bar
from .style import COLOURS, SEQUENTIAL, panels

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


def curves(rows: Sequence[Sequence[Curve]]) -> Figure:
    """Each response's curves share one vertical scale."""
    each = [(curve, row) for row in rows for curve in row]
    columns = columns_for(len(rows[0]) if len(rows[0]) > 1 else len(rows))
    figure, axes = panels(len(each), columns, 1.7 if columns > 2 else 2.2)
    for k, (ax, (curve, row)) in enumerate(zip(axes, each, strict=True)):
        _curve(ax, curve)
        ax.set_xlabel(axis_label(curve.factor, 84 // columns))
        if curve is not row[0]:
            ax.sharey(axes[k - 1])
        if curve is row[0] or k % columns == 0:
            ax.set_ylabel(axis_label(curve.response, 22))
    return figure


def _curve(ax: Any, curve: Curve) -> None:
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


def maps(each: Sequence[Map]) -> Figure:
    columns = columns_for(len(each))
    figure, axes = panels(len(each), columns, {1: 3.2, 2: 2.5, 3: 1.9}[columns])
    for ax, own in zip(axes, each, strict=True):
        x, y = own.heights.columns, own.heights.index
        filled = ax.contourf(x, y, own.heights, levels=10, cmap=SEQUENTIAL)
        if own.faded is not None and own.faded.to_numpy().any():
            ax.contourf(x, y, own.faded.astype(float), levels=[0.5, 1.5], colors="white", alpha=0.6)
        _rug(ax, own.studied[:, 0], "x")
        _rug(ax, own.studied[:, 1], "y")
        small_bar(ax, filled, axis_label(own.quantity, 22 + 16 // columns, 2))
        ax.set(xlabel=axis_label(own.x, 24), ylabel=axis_label(own.y, 24), xlim=x[[0, -1]], ylim=y[[0, -1]])
        ax.set_title(axis_label(own.title, 72 // columns), fontsize=7)
        ax.set_box_aspect(0.8 if columns == 1 else None)
    return figure
