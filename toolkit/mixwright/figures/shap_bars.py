"""Draws SHAP values as bars: importance, and one row's waterfall or forces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..arrays import Floats
from ..tables.numbers import notation
from .labels import axis_label
from .shap_points import columns_for, name_rows
from .style import COLOURS, GREY, MARKERS, panels

RAISING, LOWERING = COLOURS[1], COLOURS[0]
BAR = "#C4D7E6"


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


def rankings(each: Sequence[Ranking], quantity: str) -> Figure:
    columns = columns_for(len(each))
    figure, axes = panels(len(each), columns, 1.1 + 0.27 * max(len(own.bars) for own in each))
    series = list(dict.fromkeys(name for own in each if own.marks is not None for name in own.marks))
    handles: dict[str, Any] = {}
    for ax, ranking in zip(axes, each, strict=True):
        _ranking(ax, ranking, series)
        name_rows(ax, list(ranking.bars.index), columns)
        # The title is narrow, because the panel shares its column with the factors' names.
        ax.set(title=axis_label(ranking.title, {1: 60, 2: 28, 3: 14}[columns]), xlabel=quantity)
        handles |= {label: handle for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)}
    if series:
        labels = [axis_label(text, 26, 1) for text in handles]
        place: Any = "outside lower center"  # Valid, but missing from matplotlib's type hints.
        figure.legend(list(handles.values()), labels, loc=place, ncols=4, columnspacing=1)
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


def waterfalls(each: Sequence[Steps]) -> Figure:
    figure, axes = panels(len(each), 1, 0.85 + 0.2 * max(len(own.values) for own in each))
    for ax, steps in zip(axes, each, strict=True):
        rows, text = np.arange(len(steps.values)), notation(steps.values).text
        ends = steps.prediction - np.cumsum(steps.values) + steps.values
        ax.barh(
            rows, steps.values, 0.7, ends - steps.values, color=np.where(steps.values > 0, RAISING, LOWERING)
        )
        for row, end, value in zip(rows, ends, steps.values, strict=True):
            ax.text(
                max(end, end - value), row, f" {'+' * bool(value > 0)}{text(value)}", va="center", fontsize=7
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


def forces(each: Sequence[Steps]) -> Figure:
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
            ax.text(middle, top, axis_label(label, 18, 2), ha="center", va="top", color=colour, fontsize=7)
        head = tail
