"""Figures of means and mixtures, and a model's residuals, learning curve and Taylor diagram."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.tri import Triangulation

from ...arrays import Floats
from ...figures.style import (
    COLOURS,
    GREY,
    Plot,
    axis_label,
    columns_for,
    legend_below,
    level_labels,
    panels,
    series,
)
from ...frames import matching
from ...models import label
from ...study.dataset import Dataset
from ...study.spec import Spec
from ..compare.figures import draw_parity
from . import Classical
from .tables import on_scale, significant

Levels = Mapping[str, Sequence[str]]
PARTS = ["first", "second", "third"]
TYPICAL = "any other factors at their medians or commonest levels"
CORNERS = np.array([[0.5, 0.75**0.5], [0, 0], [1, 0]])  # Of the three parts: top, left and right.
WIDEST_SPREAD = 2.0  # A Taylor diagram ends here, or one wild model would squeeze the others into a corner.


def _source_of(means: pd.DataFrame, spec: Spec) -> str:
    averaged = ", averaged over the other factors" if len(spec.factors) > 1 + means["by"].ne("").any() else ""
    said = {
        True: f"Points are means of the measurements{averaged}.",
        False: f"What is dashed or hollow is a prediction of the model in use, with {TYPICAL}.",
    }
    return " ".join(text for measured, text in said.items() if (means["measured"] == measured).any())


def main_effects(dataset: Dataset, result: Classical) -> Plot:
    means = result.level_means[result.level_means["by"] == ""]
    caption = f"Main effects. {_source_of(means, dataset.spec)}{_geometric(result)}"
    return Plot(
        "main-effects", caption, partial(_draw_effects, *_headed(dataset, _with_scale(means, result)))
    )


def level_curves(dataset: Dataset, result: Classical) -> Plot:
    spec, means = dataset.spec, result.level_means[result.level_means["by"] != ""]
    along, by = means.iloc[0][["factor", "by"]]
    caption = (
        f"The responses against {spec.label(along)}, with a curve for each level of {spec.label(by)}. "
        f"{_source_of(means, spec)}{_geometric(result)}"
    )
    return Plot("level-curves", caption, partial(_draw_curves, *_headed(dataset, _with_scale(means, result))))


def _geometric(result: Classical) -> str:
    linked = result.equations["transform"].ne("none").any() and result.level_means["measured"].any()
    return " Means are taken on the scale on which a response is modelled." if linked else ""


def _with_scale(frame: pd.DataFrame, result: Classical) -> pd.DataFrame:
    logged = matching(result.equations, transform="log")["response"]
    return frame.assign(log=frame["response"].isin(logged))


def _headed(dataset: Dataset, means: pd.DataFrame) -> tuple[pd.DataFrame, Levels]:
    heading = dataset.spec.heading
    named = means.assign(**{key: means[key].map(heading) for key in ("response", "factor", "by")})
    return named, {heading(name): own for name, own in dataset.schema.levels.items()}


def _line(axis: Any, rows: pd.DataFrame, levels: Levels, **style: Any) -> None:
    names = levels.get(rows["factor"].iloc[0])
    if not rows["measured"].all():
        style |= {"linestyle": "--", "markerfacecolor": "white"}
        style |= {} if names or len(rows) == 1 else {"marker": ""}  # On a curve they would pass for runs.
    axis.plot(rows["x"], rows["mean"], markersize=3.5, linewidth=1, **style)
    if names:
        slanted = (
            {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if len("".join(names)) > 12 else {}
        )
        axis.set_xticks(range(len(names)), level_labels(names, 16), **slanted)
    axis.margins(x=0.1)
    if rows["log"].all():
        axis.set_yscale("log")


def _draw_effects(means: pd.DataFrame, levels: Levels) -> Figure:
    responses, factors = list(means["response"].unique()), list(means["factor"].unique())
    figure, axes = panels(len(responses) * len(factors), len(factors), 1.7, sharey="row", sharex="col")
    grid = np.reshape(axes, (len(responses), len(factors)))
    for (response, factor), rows in means.groupby(["response", "factor"], sort=False):
        _line(grid[responses.index(response), factors.index(factor)], rows, levels, **next(series(1)))
    for axis, response in zip(grid[:, 0], responses, strict=True):
        axis.set_ylabel(axis_label(response, 22))
    for axis, factor in zip(grid[-1], factors, strict=True):
        axis.set_xlabel(axis_label(factor, max(10, 80 // len(factors))))
    return figure


def _draw_curves(means: pd.DataFrame, levels: Levels) -> Figure:
    responses, curves, by = (
        means.groupby("response", sort=False),
        np.unique(means["curve"]),
        means["by"].iloc[0],
    )
    figure, axes = panels(responses.ngroups, columns_for(responses.ngroups), 2.4)
    for axis, (response, own) in zip(axes, responses, strict=True):
        for curve, style in zip(curves, series(len(curves)), strict=True):
            name = level_labels(levels[by], 20)[int(curve)] if by in levels else f"{curve:g}"
            if len(rows := own[own["curve"] == curve]):
                _line(axis, rows, levels, label=f"{by} = {name}", **style)
        axis.set(xlabel=axis_label(own["factor"].iloc[0], 30), ylabel=axis_label(str(response), 30))
    legend_below(figure, max(axes, key=lambda axis: len(axis.lines)))
    return figure


def triangle(spec: Spec, result: Classical) -> Plot:
    points = _with_scale(result.triangle, result).assign(
        response=result.triangle["response"].map(spec.heading)
    )
    caption = "The mixture's blends. Circles are those that were made, coloured by their measured mean."
    if not points["measured"].all():
        caption += " Contours are predictions of the model in use, between those blends only."
        if len(spec.factors) > len(PARTS):
            caption += f" Both have {TYPICAL}; a blend that was not made so is white."
    return Plot(
        "mixture-triangle", caption, partial(_draw_triangles, points, [*map(spec.heading, result.mixture)])
    )


def _draw_triangles(points: pd.DataFrame, names: list[str]) -> Figure:
    responses = points.groupby("response", sort=False)
    figure, axes = panels(responses.ngroups, 2, 2.7)
    # A corner is the most of one part that the least of the others allows, so a narrow region fills it.
    least = points[PARTS].min().to_numpy()
    room = points[PARTS].iloc[0].sum() - least.sum()
    circles = {"s": 22, "edgecolors": "black", "linewidths": 0.6, "zorder": 3, "clip_on": False}
    for axis, (response, own) in zip(axes, responses, strict=True):
        places, values = (own[PARTS].to_numpy() - least) / room @ CORNERS, own["value"].to_numpy()
        made, known = own["measured"].to_numpy(), ~np.isnan(values)
        _triangle_frame(axis, names, least, room)
        axis.scatter(*places[made].T, color="white", **circles)
        if not known.any():
            continue
        norm = (LogNorm if own["log"].all() else Normalize)(np.nanmin(values), np.nanmax(values))
        if (known & ~made).any():
            _contours(axis, places[~made], values[~made], norm)
        dots = axis.scatter(*places[made & known].T, c=values[made & known], norm=norm, **circles)
        bar = figure.colorbar(dots, cax=axis.inset_axes((1.02, 0.2, 0.04, 0.7)))
        bar.set_label(axis_label(str(response), 30))
    return figure


def _contours(axis: Any, places: Floats, values: Floats, norm: Normalize) -> None:
    mesh, low, high = Triangulation(*places.T), np.nanmin(values), np.nanmax(values)
    mesh.set_mask(np.isnan(values)[mesh.triangles].any(axis=1))
    if len(mesh.get_masked_triangles()) and high > low:
        wide = isinstance(norm, LogNorm) and high > 10 * low
        steps = (LogLocator(subs=(1, 3)) if wide else MaxNLocator(12, steps=[1, 2, 5, 10])).tick_values(
            low, high
        )
        inner, values = [step for step in steps if low < step < high], np.nan_to_num(values, nan=low)
        axis.tricontourf(mesh, values, [low, *inner, high], norm=norm)
        if inner:
            legible = ["white" if norm(step) < 0.6 else "black" for step in inner]
            lines = axis.tricontour(mesh, values, inner, colors=legible, linewidths=0.5)
            axis.clabel(lines, fontsize="x-small", fmt=partial(significant, digits=6))


def _triangle_frame(axis: Any, names: list[str], least: Floats, room: float) -> None:
    """Each part is read on one side, from its least up to its own corner, along the grey lines."""
    axis.fill(*CORNERS.T, fill=False, linewidth=0.8)
    for k, (name, angle) in enumerate(zip(names, (-60, 60, 0), strict=True)):
        top, start, other = CORNERS[k], CORNERS[k - 1], CORNERS[k - 2]
        outward = (top + start) / 2 - other
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(least[k], least[k] + room)
        for tick in (tick for tick in ticks if 0.01 < (tick - least[k]) / room < 1.001):
            share = (tick - least[k]) / room
            ends = np.array([start, other]) * (1 - share) + top * share
            axis.plot(*ends.T, color=GREY, linewidth=0.3, zorder=2)
            axis.text(
                *ends[0] + 0.08 * (start - other), f"{tick:.6g}", ha="center", va="center", size="small"
            )
        middle = (top + start) / 2 + 0.2 * outward
        axis.text(*middle, axis_label(name, 28, 1), rotation=angle, ha="center", va="center")
    axis.set(aspect="equal", xlim=(-0.12, 1.12), ylim=(-0.22, 0.95))
    axis.set_axis_off()


def residual_plots(spec: Spec, result: Classical) -> Plot:
    views = {
        on_scale(spec, response, transform): rows[["row", "predicted", "residual", "score"]]
        for (response, transform), rows in result.residuals.groupby(["response", "transform"], sort=False)
    }
    kinds = {"surface": "the fitted equation", "test": "the model in use on rows that it was not fitted to"}
    named = result.residuals.groupby("of", sort=False)["response"].unique()
    of = " and of ".join(
        kinds[str(kind)] + (f" ({', '.join(map(spec.label, names))})" if len(named) > 1 else "")
        for kind, names in named.items()
    )
    caption = (
        f"Residuals (measured − predicted) of {of}: against the prediction, against normal scores, and in "
        "the order of the table. A curve, a funnel or a drift would be something that the model misses."
    )
    return Plot("residuals", caption, partial(_draw_residuals, views))


def _draw_residuals(views: Mapping[str, pd.DataFrame]) -> Figure:
    figure, axes = panels(3 * len(views), 3, 1.7, sharey="row")
    for own, (title, rows) in zip(np.reshape(axes, (-1, 3)), views.items(), strict=True):
        along = {"predicted": axis_label(f"Predicted {title}", 34, 2), "score": "Normal score", "row": "Row"}
        for axis, (key, name) in zip(own, along.items(), strict=True):
            axis.scatter(rows[key], rows["residual"], s=9 if len(rows) < 400 else 4, alpha=0.7, linewidths=0)
            ends = np.array([rows[key].min(), rows[key].max()])
            line = rows["residual"].mean() + ends * rows["residual"].std() if key == "score" else [0, 0]
            axis.plot(ends, line, color=GREY, linewidth=0.8, zorder=0)
            axis.set_xlabel(name)
            axis.locator_params(nbins=4)
        own[0].set_ylabel("Residual")
    return figure


def learning_curves(spec: Spec, result: Classical) -> Plot:
    links = dict(zip(result.residuals["response"], result.residuals["transform"], strict=True))
    views = {
        on_scale(spec, str(response), links[response]): rows[["rows", "train_rmse", "rmse"]]
        for response, rows in result.learning_curve.groupby("response", sort=False)
    }
    caption = (
        "Learning curves: the error of a Gaussian process with fixed settings, as it is given more rows."
    )
    return Plot("learning-curve", caption, partial(_draw_learning, views))


def _draw_learning(views: Mapping[str, pd.DataFrame]) -> Figure:
    figure, axes = panels(len(views), columns_for(len(views)), 2.1)
    for axis, (title, rows) in zip(axes, views.items(), strict=True):
        for (key, name), style in zip(
            {"rmse": "Test", "train_rmse": "Training"}.items(), series(2), strict=True
        ):
            axis.plot(rows["rows"], rows[key], markersize=3, linewidth=1, label=name, **style)
        axis.set(
            title=axis_label(title, 30), xlabel="Training rows", ylabel="RMSE", xlim=(0, None), ylim=(0, None)
        )
    legend_below(figure, axes[0])
    return figure


def taylor_diagram(spec: Spec, scores: pd.DataFrame) -> Plot:
    """From the columns response, model, correlation and sd_ratio."""
    inside = (scores["correlation"] >= 0) & (scores["sd_ratio"] <= WIDEST_SPREAD)
    named = scores.assign(response=scores["response"].map(spec.label), model=scores["model"].map(label))
    caption = (
        "Taylor diagram of the test predictions. The star stands for the measurements. A model's distance "
        "from it, marked by dashed arcs, is its RMSE without the bias, in SDs of the measurements."
    )
    if not inside.all():
        caption += (
            f" Models with a negative correlation, or over {WIDEST_SPREAD:g} times the SD, are not shown."
        )
    shown = named.assign(correlation=named["correlation"].where(inside))
    return Plot(
        "taylor", caption, partial(_draw_taylor, shown[["response", "model", "correlation", "sd_ratio"]])
    )


def _draw_taylor(scores: pd.DataFrame) -> Figure:
    responses, models = scores.groupby("response", sort=False), list(scores["model"].unique())
    figure, axes = panels(responses.ngroups, columns_for(responses.ngroups), 2.9)
    reach, turn = max(1.25, 1.05 * scores.dropna()["sd_ratio"].max()), np.linspace(0, np.pi, 120)
    for axis, (response, own) in zip(axes, responses, strict=True):
        for radius, colour in ((1, GREY), (reach, "black")):
            axis.plot(
                radius * np.cos(turn / 2),
                radius * np.sin(turn / 2),
                color=colour,
                linewidth=0.7,
                clip_on=False,
            )
        for radius in (0.25, 0.5, 0.75, 1):
            x, y = 1 + radius * np.cos(turn), radius * np.sin(turn)
            axis.plot(np.where(np.hypot(x, y) < reach, x, np.nan), y, "--", color=GREY, linewidth=0.4)
        for r in (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99):
            end = reach * np.array([r, (1 - r**2) ** 0.5])
            axis.plot([0, end[0]], [0, end[1]], color=GREY, linewidth=0.3)
            axis.text(*1.01 * end, f"{r:g}", size="small")
        axis.text(0.83 * reach, 0.83 * reach, "Correlation", rotation=-45, ha="center", va="center")
        axis.plot(1, 0, "*", color=COLOURS[6], markersize=8, clip_on=False)
        for model, style in zip(models, series(len(models)), strict=True):
            r, ratio = own.loc[own["model"] == model, ["correlation", "sd_ratio"]].to_numpy().T
            axis.plot(ratio * r, ratio * np.sqrt(1 - r**2), ls="", ms=4, label=model, clip_on=False, **style)
        axis.set(aspect="equal", xlim=(0, reach), ylim=(0, reach), xlabel="SD, predicted over measured")
        axis.set_title(axis_label(str(response), 30), pad=12)
    legend_below(figure, axes[0])
    return figure


def outside_parity(spec: Spec, confirmed: pd.DataFrame, scores: pd.DataFrame) -> Plot:
    """From the two results of Results.confirm."""
    points = confirmed.rename(columns={"mean": "measured"}).groupby("response")[["measured", "predicted"]]
    views = [
        (spec.heading(row.response), spec.unit(row.response), points.get_group(row.response), row.r2)
        for row in scores.itertuples()
    ]
    caption = "Predicted against measured values of the confirmation runs. The line marks equality."
    if (confirmed["n"] > 1).any():
        caption += " A point is a recipe's mean, and R² is of the single measurements."
    return Plot("confirmation-parity", caption, partial(draw_parity, views), synthetic=spec.synthetic)
