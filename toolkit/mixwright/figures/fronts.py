"""Figures of a whole Pareto front and of its search. Each takes plain frames, and a Spec for labels.

A front may have a `role` column, whose chosen rows are then marked.
"""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..search.tradeoffs import chosen_rows, role_label
from ..study.spec import Spec
from ..text import notation, number
from .style import GREY, WIDTH, Plot, axis_label, legend_below, level_labels, panels, room, series

UPRIGHT_FROM = 16  # Axes across the page, past which their end values would touch.


def _marked(spec: Spec, front: pd.DataFrame) -> list[tuple[pd.Series, dict[str, Any]]]:
    """Each chosen row with its label and style."""
    chosen = chosen_rows(front) if "role" in front else front[:0]
    rows = zip(chosen.iterrows(), series(len(chosen)), strict=True)
    return [(row, {"label": role_label(row["role"], spec), **style}) for (_, row), style in rows]


def tradeoffs_plot(
    spec: Spec, front: pd.DataFrame, names: Sequence[str], tradeoffs: pd.DataFrame | None = None
) -> Plot:
    """Each pair of `names`. With `tradeoffs`, a panel's title gives its Spearman correlation."""
    rho = {} if tradeoffs is None else tradeoffs.set_index(["x", "y"])["spearman"].dropna().to_dict()
    caption = "The Pareto front, for each pair of goals." if len(names) > 2 else "The Pareto front."
    caption += " Grey points are the front's recipes" + (
        ", and ρ is their Spearman correlation." if rho else "."
    )
    return Plot(
        "front-tradeoffs",
        caption,
        partial(_tradeoffs, spec, front, list(names), rho),
        synthetic=spec.synthetic,
    )


def _tradeoffs(spec: Spec, front: pd.DataFrame, names: list[str], rho: dict) -> Figure:
    pairs = list(combinations(names, 2))
    figure, axes = panels(len(pairs), 3 if len(pairs) < 10 else 4, {1: 3.0, 3: 2.5}.get(len(pairs), 1.9))
    for panel, (x, y) in zip(axes, pairs, strict=True):
        panel.scatter(front[x], front[y], s=9, color=GREY, alpha=0.7, linewidths=0)
        for row, style in _marked(spec, front):
            panel.scatter(row[x], row[y], s=45, edgecolors="white", linewidths=0.6, **style)
        width = 50 if len(pairs) == 1 else 24
        panel.set(xlabel=axis_label(spec.heading(x), width), ylabel=axis_label(spec.heading(y), width))
        panel.set_title(f"ρ = {number(rho[x, y], 2)}" if (x, y) in rho else "")
    legend_below(figure, axes[0])
    return figure


def front_3d_plot(spec: Spec, front: pd.DataFrame, names: Sequence[str]) -> Plot:
    """The front in the space of three `names`."""
    caption = "The Pareto front in three dimensions. Its shadow on the floor shows each point's place."
    return Plot("front-3d", caption, partial(_front_3d, spec, front, list(names)), synthetic=spec.synthetic)


def _front_3d(spec: Spec, front: pd.DataFrame, names: list[str]) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.6), layout="constrained")
    with rc_context({"grid.color": "0.9"}):  # 3-D axes read it only when they are made.
        panel: Any = figure.add_subplot(projection="3d", computed_zorder=False)
    x, y, z = (front[name] for name in names)
    panel.scatter(x, y, z.min(), s=5, color="0.82", linewidths=0, depthshade=False)
    panel.scatter(x, y, z, s=10, color=GREY, linewidths=0)
    for row, style in _marked(spec, front):
        panel.plot(
            [row[names[0]]] * 2, [row[names[1]]] * 2, [z.min(), row[names[2]]], color=style["color"], lw=0.6
        )
        panel.scatter(*row[names], s=45, edgecolors="white", linewidths=0.6, depthshade=False, **style)
    for axis, name in zip((panel.xaxis, panel.yaxis, panel.zaxis), names, strict=True):
        axis.set_label_text(axis_label(spec.heading(name), 28, 2))
        axis.set_major_locator(MaxNLocator(4))
        axis.set_pane_color("white")
    panel.set_box_aspect(None, zoom=0.92)
    legend_below(figure, panel)
    return figure


def parallel_plot(
    spec: Spec, front: pd.DataFrame, names: Sequence[str] = (), colour: str | None = None
) -> Plot:
    """One line for each recipe, across `names`: by default all the study's variables that are present.

    The lines are grey, or shaded by the numeric column `colour`.
    """
    names = names or [name for name in (*spec.factors, *spec.responses, *spec.formulas) if name in front]
    caption = (
        "Parallel coordinates of the front. Each line is a recipe, and each axis spans the front's own range."
    )
    draw = partial(_parallel, spec, front.reset_index(drop=True), list(names), colour)
    return Plot("front-parallel", caption, draw, synthetic=spec.synthetic)


def _parallel(spec: Spec, front: pd.DataFrame, names: list[str], colour: str | None) -> Figure:
    figure, (panel,) = panels(1, height=3.6 if len(names) > 8 else 2.9)
    heights = np.column_stack(
        [_axis(panel, place, front[name], len(names)) for place, name in enumerate(names)]
    )
    lines = [np.column_stack([np.arange(len(names)), row]) for row in heights]
    if colour:
        shaded = LineCollection(lines, array=front[colour], linewidths=0.5, alpha=0.6)
        figure.colorbar(panel.add_collection(shaded), label=axis_label(spec.heading(colour), 36), pad=0)
    else:
        alpha = 0.35 if len(front) < 300 else 0.1
        panel.add_collection(LineCollection(lines, colors=GREY, linewidths=0.5, alpha=alpha))
    for row, style in _marked(spec, front):
        panel.plot(heights[row.name], linewidth=1.5, markersize=4, **style)
    _name_axes(panel, [spec.heading(name) for name in names])
    margin = 0.3 if len(names) > UPRIGHT_FROM * room() else 0.1
    panel.set(yticks=[], ylim=(-margin, 1 + margin), xlim=(-0.4, len(names) - 0.6))
    panel.spines[:].set_visible(False)
    panel.tick_params(length=0)
    legend_below(figure, panel)
    return figure


def _name_axes(panel: Any, headings: list[str]) -> None:
    count = len(headings)
    if count <= 8 * room():
        panel.set_xticks(
            range(count),
            [axis_label(text, int(96 * room()) // max(4, count), 4) for text in headings],
            size="small",
        )
        return
    labels = [axis_label(text, 22, 2) if count < 24 else axis_label(text, 30, 1) for text in headings]
    slant = {
        "rotation": 45 if count < 12 * room() else 90,
        "ha": "right",
        "va": "center",
        "rotation_mode": "anchor",
    }
    panel.set_xticks(range(count), labels, size="small", **slant)
    panel.tick_params(pad=5)


def _axis(panel: Any, place: int, values: pd.Series, count: int) -> np.ndarray:
    """Draws one upright axis with its end values or its levels, and returns each value's height on it."""
    panel.plot([place, place], [0, 1], color="black", linewidth=0.6)
    write = partial(panel.text, place, ha="center", va="center", fontsize="small", zorder=5)
    if not pd.api.types.is_numeric_dtype(values):
        codes, levels = pd.factorize(values, sort=True)
        for code, level in list(enumerate(level_labels(levels, 12)))[:: 1 + len(levels) // 15]:
            write(
                (code + 0.5) / len(levels),
                level,
                bbox={"fc": "white", "ec": "none", "pad": 1},
            )
        return np.asarray((codes + 0.5) / len(levels))
    low, high = values.min(), values.max()
    style, crowded = notation(values), {"rotation": 90} if count > UPRIGHT_FROM * room() else {}
    write(-0.03, style.text(low), va="top", **crowded)
    write(1.03, style.text(high), va="bottom", **crowded)
    return ((values - low) / (high - low)).to_numpy() if high > low else np.full(len(values), 0.5)


def convergence_plot(convergence: pd.DataFrame) -> Plot:
    """From the columns scenario, seed, generation and hypervolume."""
    caption = (
        "Hypervolume of the population by generation, with a line for each search. All share one scale, "
        "from 0 at the best to 1 at the worst value of each goal in any generation, and the reference point "
        "is at 1.1."
    )
    return Plot("front-convergence", caption, partial(_convergence, convergence))


def _convergence(convergence: pd.DataFrame) -> Figure:
    figure, (panel,) = panels(1, height=2.4)
    scenarios = convergence.groupby("scenario", sort=False)
    for (scenario, runs), style in zip(scenarios, series(scenarios.ngroups), strict=True):
        for k, (_, run) in enumerate(runs.groupby("seed")):
            label = scenario if k == 0 and 1 < scenarios.ngroups <= 16 else None
            panel.plot(
                run["generation"], run["hypervolume"], lw=1, ms=4, markevery=[-1], label=label, **style
            )
    panel.set(xlabel="Generation", ylabel="Hypervolume")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_below(figure, panel)
    return figure
