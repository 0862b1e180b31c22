"""The figure of new lab results against their predictions."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..search.tradeoffs import recipe_labels
from ..study.spec import Spec
from .style import COLOURS, Plot, axis_label, legend_below, panels

MOST_NAMED = 12


def confirmation_plot(spec: Spec, frame: pd.DataFrame) -> Plot:
    """From the columns recipe, role, response, predicted and mean, with low, high and sd if known."""
    caption = (
        "Predicted against measured properties of the confirmation runs. Bars are prediction intervals, and "
        "the SD of the replicates."
    )
    frame = frame.reindex(columns=["recipe", "role", "response", "predicted", "low", "high", "mean", "sd"])
    return Plot("confirmation", caption, partial(_draw, spec, frame), synthetic=spec.synthetic)


def _draw(spec: Spec, frame: pd.DataFrame) -> Figure:
    places, labels = pd.factorize(recipe_labels(frame, spec))
    responses = frame.assign(place=places).groupby("response", sort=False)
    height = 1.0 + 0.32 * min(len(labels), MOST_NAMED)
    figure, axes = panels(responses.ngroups, 2 if responses.ngroups == 4 else 3, height, sharey=True)
    for panel, (name, rows) in zip(axes, responses, strict=True):
        reach = np.abs(rows[["low", "high"]].T - rows["predicted"]).fillna(0)
        style = {"markersize": 4, "elinewidth": 1.1, "capsize": 2}
        panel.errorbar(
            rows["predicted"],
            rows["place"] - 0.15,
            xerr=reach,
            fmt="o",
            color=COLOURS[0],
            label="Predicted",
            **style,
        )
        panel.errorbar(
            rows["mean"],
            rows["place"] + 0.15,
            xerr=rows["sd"].fillna(0),
            fmt="s",
            color=COLOURS[1],
            label="Measured",
            **style,
        )
        panel.set_xlabel(axis_label(spec.heading(str(name)), 26))
    named = range(0, len(labels), -(-len(labels) // MOST_NAMED))
    axes[0].set(
        yticks=named,
        yticklabels=[axis_label(labels[k], 26, 2) for k in named],
        ylim=(len(labels) - 0.5, -0.5),
    )
    legend_below(figure, axes[0])
    return figure
