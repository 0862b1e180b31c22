"""Figures of how well the models predict."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...figures.style import COLOURS, GREY, MARKERS, Plot, axis_label, legend_below, panels
from ...models import label
from ...study.spec import Spec
from ...text import number
from . import Comparison


def _first_repeat(result: Comparison, model: str) -> pd.DataFrame:
    return result.predictions[(result.predictions["model"] == model) & (result.predictions["repeat"] == 1)]


def predicted_against_measured(spec: Spec, result: Comparison, model: str | None = None) -> Plot:
    """A panel for each response, for the model in use or another."""
    model = model or result.settings.use
    scores = result.metrics[result.metrics["model"] == model].set_index("response")["r2"]
    views = [
        (spec.heading(response), spec.unit(response), rows[["measured", "predicted"]], scores[response])
        for response, rows in _first_repeat(result, model).groupby("response", sort=False)
    ]
    caption = f"Predicted against measured values ({label(model)}), for runs that the model had not seen"
    return Plot("predicted-measured", f"{caption}. The line marks equality.", partial(draw_parity, views))


def models_against_measured(spec: Spec, result: Comparison, response: str, models: Sequence[str]) -> Plot:
    """A panel for each model, for one response."""
    scores = result.metrics[result.metrics["response"] == response].set_index("model")["r2"]
    rows = {
        model: _first_repeat(result, model).query("response == @response", local_dict={"response": response})
        for model in models
    }
    views = [(label(m), spec.unit(response), rows[m][["measured", "predicted"]], scores[m]) for m in models]
    caption = f"{spec.label(response)}: predicted against measured, for runs that the models had not seen."
    return Plot("models-measured", caption, partial(draw_parity, views))


def draw_parity(views: Sequence[tuple[str, str, pd.DataFrame, float]]) -> Figure:
    """Each view is a title, a unit, a frame of measured and predicted values, and R²."""
    figure, axes = panels(
        len(views), 2 if len(views) == 4 else 3, 2.3 if len(views) > 2 and len(views) != 4 else 2.7
    )
    for axis, (title, unit, rows, r2) in zip(axes, views, strict=True):
        ends = [rows.min().min(), rows.max().max()]
        axis.plot(ends, ends, color=GREY, linewidth=0.8, zorder=0)
        axis.scatter(
            rows["measured"], rows["predicted"], s=9 if len(rows) < 400 else 4, alpha=0.7, linewidths=0
        )
        axis.text(0.04, 0.97, f"R² = {number(r2, 3)}", transform=axis.transAxes, va="top")
        units = f" ({unit})" if unit else ""
        axis.set(
            title=axis_label(title, 30), xlabel=f"Measured{units}", ylabel=f"Predicted{units}", box_aspect=1
        )
        axis.locator_params(nbins=5, steps=[1, 2, 5, 10])  # Steps of 2.5 make labels that touch.
    return figure


def fold_errors(spec: Spec, result: Comparison) -> Plot:
    folds = result.fold_metrics.assign(model=lambda f: f["model"].map(label))
    views = {
        spec.heading(name): rows[["model", "rmse"]] for name, rows in folds.groupby("response", sort=False)
    }
    caption = "RMSE of each model in each split. The bar marks the mean."
    return Plot("fold-errors", caption, partial(_draw_fold_errors, views, list(folds["model"].unique())))


def _draw_fold_errors(views: Mapping[str, pd.DataFrame], models: list[str]) -> Figure:
    figure, axes = panels(len(views), 2 if len(views) == 4 else 3, 0.7 + 0.18 * len(models), sharey=True)
    for axis, (title, rows) in zip(axes, views.items(), strict=True):
        means = rows.groupby("model")["rmse"].mean().reindex(models)
        axis.scatter(rows["rmse"], rows["model"].map(models.index), s=9, alpha=0.5, linewidths=0)
        axis.scatter(means, range(len(models)), marker="|", s=90, color=COLOURS[1])
        # One wild surface must not squeeze every other model against the axis.
        right = min(rows["rmse"].max(), 3 * means.get(label("mean"), np.inf))
        for position in np.flatnonzero(means > right):
            axis.annotate(f"{number(means.iloc[position])} →", (right, position), ha="right", va="center")
        axis.set(
            title=axis_label(title, 26),
            xlabel="RMSE",
            xlim=(0, 1.05 * right or 1),
            ylim=(len(models) - 0.5, -0.5),
        )
        axis.set_yticks(range(len(models)), [axis_label(name, 28, 1) for name in models])
    return figure


def loss_curves(spec: Spec, result: Comparison) -> Plot:
    views = {
        label(model) + (f": {spec.label(response)}" if response else ""): rows[
            ["member", "step", "curve", "loss"]
        ]
        for (response, model), rows in result.losses.groupby(["response", "model"], sort=False)
    }
    return Plot(
        "loss-curves",
        "Loss on the scaled responses during training, in the first split.",
        partial(_draw_losses, views),
    )


def _draw_losses(views: Mapping[str, pd.DataFrame]) -> Figure:
    figure, axes = panels(len(views))
    for axis, (title, rows) in zip(axes, views.items(), strict=True):
        for (curve, members), colour in zip(rows.groupby("curve", sort=False), COLOURS, strict=False):
            for index, (_, line) in enumerate(members.groupby("member")):
                axis.plot(
                    line["step"], line["loss"], color=colour, linewidth=0.7, label=None if index else curve
                )
        axis.set(title=axis_label(title, 30), xlabel="Epoch or iteration", ylabel="Loss", yscale="log")
        axis.legend()
    return figure


def tuning_scores(spec: Spec, result: Comparison, names: Mapping[str, str]) -> Plot:
    """`names` says what to call each way of tuning."""
    tuning = result.tuning.assign(
        model=lambda f: f["model"].map(label), tuning=lambda f: f["tuning"].map(names)
    )
    views = {
        spec.label(response): rows[["model", "tuning", "r2", "r2_sd"]]
        for response, rows in tuning.groupby("response", sort=False)
    }
    return Plot(
        "tuning-scores",
        "R² under each way of tuning. Bars are the SD over folds.",
        partial(_draw_tuning, views),
    )


def _draw_tuning(views: Mapping[str, pd.DataFrame]) -> Figure:
    figure, axes = panels(len(views), 2, 2.0, sharey=True)
    for axis, (title, rows) in zip(axes, views.items(), strict=True):
        models, methods = list(rows["model"].unique()), rows.groupby("tuning", sort=False)
        for k, (method, each) in enumerate(methods):
            heights = each["model"].map(models.index) + 0.22 * (k - (len(methods) - 1) / 2)
            style = {"fmt": MARKERS[k], "markersize": 3.5, "linewidth": 0.8}
            axis.errorbar(each["r2"], heights, xerr=each["r2_sd"].fillna(0), label=method, **style)
        axis.set(title=axis_label(title, 36), xlabel="R²", ylim=(len(models) - 0.5, -0.5))
        axis.set_yticks(range(len(models)), models)
    legend_below(figure, axes[0])
    return figure
