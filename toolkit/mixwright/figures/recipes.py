"""Figures of a few chosen recipes. Each takes a plain frame with a `role` column, and a Spec for labels."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..arrays import Floats
from ..errors import MixwrightError, unknown
from ..frames import interval_columns
from ..search.fronts import objectives, scaled
from ..search.tradeoffs import BASELINE, role_label
from ..study.spec import Goal, Spec
from ..text import number
from .style import GREY, WIDTH, Plot, axis_label, legend_below, panels, series


def radar_plot(spec: Spec, recipes: pd.DataFrame, goals: Mapping[str, Goal], scale: str = "range") -> Plot:
    """An axis for each goal, on which outwards is better.

    With `scale="range"` an axis runs from the worst of these recipes to the best. With "ratio" it gives the
    share of the best value, after taking reciprocals for a goal of "min"; that needs positive values.
    """
    F = objectives(recipes, goals)
    if scale not in ("range", "ratio"):
        raise unknown("scale", scale, ["range", "ratio"])
    if scale == "ratio":
        if not set(goals.values()) <= {"max", "min"} or (recipes[list(goals)] <= 0).any(axis=None):
            raise MixwrightError('A radar of ratios needs positive values, and goals of "max" or "min".')
        shares = np.where(F < 0, F / F.min(axis=0), F.min(axis=0) / F)
        meaning = "Each axis gives the share of the best value, in reciprocals where less is better."
    else:
        shares = 1 - scaled(F)
        meaning = "Each axis runs from the worst of these recipes (0) to the best (1)."
    labels = [f"{axis_label(spec.label(name), 22, 2)}\n({_aim(goal)})" for name, goal in goals.items()]
    roles = [role_label(role, spec) for role in recipes["role"]]
    return Plot(
        "recipes-radar",
        f"The chosen recipes on every goal. {meaning}",
        partial(_radar, shares, labels, roles),
        synthetic=spec.synthetic,
    )


def _aim(goal: Goal) -> str:
    return {"max": "high", "min": "low"}[goal] if isinstance(goal, str) else f"near {number(goal)}"


def _radar(shares: Floats, labels: list[str], roles: list[str]) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.1), layout="constrained")
    panel: Any = figure.add_subplot(projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
    angles = np.linspace(0, 2 * np.pi, len(labels) + 1)
    for values, role, style in zip(shares, roles, series(len(roles)), strict=True):
        panel.plot(angles, [*values, values[0]], label=role, linewidth=1.3, markersize=4, **style)
        panel.fill(angles, [*values, values[0]], color=style["color"], alpha=0.06)
    panel.set_xticks(angles[:-1], labels)
    for label, side in zip(panel.get_xticklabels(), np.sin(angles).round(1), strict=False):
        label.set_horizontalalignment("left" if side > 0 else "right" if side < 0 else "center")
    panel.set_rgrids([0, 0.5, 1], ["0", "0.5", "1"], angle=180 / len(labels))
    panel.tick_params(axis="y", labelcolor=GREY, labelsize="small")
    panel.set_ylim(-0.2, 1.1)
    panel.grid(color="0.85")
    panel.spines["polar"].set_visible(False)
    legend_below(figure, panel)
    return figure


def baseline_plot(spec: Spec, recipes: pd.DataFrame, names: Sequence[str] = ()) -> Plot:
    """A panel for each of `names`, by default the responses and formulas present.

    The row whose role is "baseline" is also a dashed line. `<name> low` and `<name> high` become bars.
    """
    names = names or [name for name in (*spec.responses, *spec.formulas) if name in recipes]
    bars = (
        " Bars are prediction intervals."
        if any(interval_columns(name)[0] in recipes for name in names)
        else ""
    )
    caption = f"The chosen recipes against the baseline (dashed line).{bars}"
    return Plot(
        "recipes-baseline", caption, partial(_baseline, spec, recipes, list(names)), synthetic=spec.synthetic
    )


def _baseline(spec: Spec, recipes: pd.DataFrame, names: list[str]) -> Figure:
    figure, axes = panels(len(names), 2 if len(names) == 4 else 3, 0.7 + 0.28 * len(recipes), sharey=True)
    for panel, name in zip(axes, names, strict=True):
        for place, (row, style) in enumerate(
            zip(recipes.to_dict("records"), series(len(recipes)), strict=True)
        ):
            if row["role"] == BASELINE:
                style = {"color": GREY, "marker": "o"}
                panel.axvline(row[name], color=GREY, linestyle="--", linewidth=0.8)
            ends = [row.get(end, row[name]) for end in interval_columns(name)]
            panel.plot(ends, [place, place], color=style["color"], linewidth=1.2)
            panel.plot(row[name], place, markersize=5, **style)
        panel.set_xlabel(axis_label(spec.heading(name), 26))
    roles = [axis_label(role_label(role, spec), 26, 2) for role in recipes["role"]]
    axes[0].set(yticks=range(len(roles)), yticklabels=roles, ylim=(len(roles) - 0.5, -0.5))
    return figure
