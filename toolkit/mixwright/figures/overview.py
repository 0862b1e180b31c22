"""The first page's figure: for each response, what was measured, what moves it, and the recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..arrays import Floats
from ..study.dataset import Dataset
from .style import COLOURS, GREY, Plot, axis_label, columns_for, legend_below, panels

# Across a panel, the factors run from 0 to 1, with the runs to their left and the recipe to their right.
RUNS, RECIPE = -0.42, 1.42
MOST_DOTS = 300
DASHES = ("-", "--", "-.", ":")


@dataclass(frozen=True)
class Digest:
    """What one stage tells the first page of one response.

    `curves` holds the mean prediction by factor, indexed by its value or level. `recipe` is a prediction with
    the ends of its interval. `logarithmic` says that the response is modelled on that scale.
    """

    text: str = ""
    score: str = ""
    logarithmic: bool = False
    curves: Mapping[str, pd.Series] = field(default_factory=dict)
    recipe: tuple[float, ...] = ()


def overview_plot(dataset: Dataset, digests: Mapping[str, Digest]) -> Plot:
    spec = dataset.spec
    views = []
    for name, digest in digests.items():
        limits = [end for end in (spec.responses[name].min, spec.responses[name].max) if end is not None]
        views.append((spec.heading(name), dataset.frame[name].dropna().to_numpy(float), limits, digest))
    parts = {
        "Dots are the measured runs.": True,
        "Curves give the mean prediction as each main factor goes from its lowest studied value to its "
        "highest.": any(digest.curves for digest in digests.values()),
        "A category's levels go from its lowest prediction to its highest.": any(
            factor in dataset.schema.levels for digest in digests.values() for factor in digest.curves
        ),
        "The star is the recipe, with its prediction interval.": any(d.recipe for d in digests.values()),
        "A thin line marks a limit.": any(limits for _, _, limits, _ in views),
    }
    caption = " ".join(["The study at a glance.", *(text for text, applies in parts.items() if applies)])
    factors = dict.fromkeys(factor for digest in digests.values() for factor in digest.curves)
    return Plot("overview", caption, partial(_draw, views, {name: spec.label(name) for name in factors}))


def _draw(views: list[tuple[str, Floats, list[float], Digest]], labels: dict[str, str]) -> Figure:
    figure, axes = panels(len(views), columns_for(len(views)), 2.4 if len(views) < 4 else 1.6)
    for panel, (heading, measured, limits, digest) in zip(axes, views, strict=True):
        dots = np.sort(measured)[np.linspace(0, len(measured) - 1, min(len(measured), MOST_DOTS)).astype(int)]
        across = RUNS + np.random.default_rng(0).uniform(-0.12, 0.12, len(dots))
        panel.plot(across, dots, "o", color=GREY, markersize=2.2, markeredgewidth=0, alpha=0.7)
        for limit in limits:
            panel.axhline(limit, color="black", linewidth=0.5, zorder=0)
        for factor, curve in digest.curves.items():
            _curve(panel, curve, labels[factor], list(labels).index(factor))
        ticks = {RUNS: "Runs"} | ({0.5: "Low → high"} if digest.curves else {})
        if digest.recipe:
            panel.plot([RECIPE, RECIPE], digest.recipe[1:], color="black", linewidth=1)
            panel.plot(RECIPE, digest.recipe[0], "*", color="black", markersize=8)
            ticks[RECIPE] = "Recipe"
        panel.set_xticks(list(ticks), list(ticks.values()), fontsize="small")
        panel.tick_params(axis="x", length=0)
        panel.set(
            xlim=(RUNS - 0.25, max(1, *ticks) + 0.2), title=digest.score, ylabel=axis_label(heading, 24)
        )
        if digest.logarithmic and min(dots[0], *limits, *digest.recipe, np.inf) > 0:
            panel.set_yscale("log")
    legend_below(figure, *axes)
    return figure


def _curve(panel: Any, curve: pd.Series, label: str, k: int) -> None:
    look = {"color": COLOURS[k % len(COLOURS)], "label": label}
    if pd.api.types.is_numeric_dtype(curve.index):
        values = curve.index.to_numpy(float)
        places = (values - values.min()) / np.ptp(values)
        panel.plot(
            places, curve, linewidth=1.4, linestyle=DASHES[(k + k // len(COLOURS)) % len(DASHES)], **look
        )
    else:
        panel.plot(np.linspace(0, 1, len(curve)), curve.sort_values(), "s", markersize=3, **look)
