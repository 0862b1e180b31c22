"""The campaign's share of the report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import bdtr

from ...figures.style import COLOURS, GREY, Plot, axis_label, columns_for, legend_below, panels, series
from ...report.document import Block, Ref, Section, paragraph
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...tables.layout import Column
from ...tables.table import Table
from ...text import counted, listed, number, percent, with_unit
from . import WORTHWHILE, Campaign

LIKELY, UNLIKELY = 0.6, 0.2  # Chances of a gain. Between them, the cost of a batch must decide.
RARE = 0.05  # So few results inside sound intervals would be this unlikely.


def section(dataset: Dataset, campaign: Campaign) -> Section:
    spec = dataset.spec
    table = _batches_table(spec, campaign)
    body: list[Block] = [paragraph(Ref(table), " follows the campaign, with each file as a batch."), table]
    if len(campaign.runs):
        plot = _progress_plot(spec, campaign)
        body += [paragraph(Ref(plot), " shows every run."), plot]
    if len(campaign.forecasts):
        accuracy, parity = _accuracy_table(spec, campaign), _forecasts_plot(spec, campaign)
        body += [
            paragraph(Ref(accuracy), " and ", Ref(parity), " set each batch against its predictions."),
            accuracy,
            parity,
        ]
    sentences = [*_progress(spec, campaign), *_outlook(campaign)]
    findings = [paragraph(" ".join(words))] if (words := sentences or list(_fared(campaign))) else []
    if sentences and (fared := list(_fared(campaign))):
        body.insert(0, paragraph(*fared))
    main = ["campaign", "campaign-progress"]
    return Section("The campaign", findings, body, [paragraph(" ".join(_methods(campaign)))], main=main)


def _progress(spec: Spec, campaign: Campaign) -> Iterator[str]:
    batches, goals = campaign.batches, campaign.goals
    first, last = batches.iloc[0], batches.iloc[-1]
    opening = f"After {len(batches)} batches,"
    if goals and not last["front"]:
        yield f"{opening} no run with every goal measured has met all of the study's limits and bounds."
    elif len(goals) == 1:
        name, best = next(iter(goals)), campaign.best["best"]
        start, end = (with_unit(number(each), spec.unit(name)) for each in best.iloc[[0, -1]])
        found = campaign.best["batch"][best == best.iloc[-1]].iloc[0]
        since = f", against {start} in the first batch" if first["front"] and found != first["batch"] else ""
        yield f"{opening} the best measured {spec.label(name)} is {end}, from {found}{since}."
    elif goals:
        grown = last["hypervolume"] / first["hypervolume"] - 1 if first["front"] else None
        change = f"grown by {percent(grown)}" if grown else "not grown"
        since = "" if grown is None else f", and its hypervolume has {change} since the first batch"
        yield f"{opening} the measured front has {counted(last['front'], 'run')}{since}."


def _outlook(campaign: Campaign) -> Iterator[str]:
    if (chance := campaign.chance_of_gain) is None:
        return
    verdict = "are likely to" if chance >= LIKELY else "may" if chance > UNLIKELY else "are unlikely to"
    gain = f"adding more than {percent(WORTHWHILE, 0)} to the hypervolume"
    if len(campaign.goals) == 1:
        gain = f"bettering the best by more than {percent(WORTHWHILE, 0)} of the measured range"
    odds = "over 95%" if chance > 0.95 else "under 5%" if chance < 0.05 else percent(chance, 0)
    doubt = ", though they have been too sure so far" if _too_sure(campaign) else ""
    yield (
        f"More runs {verdict} pay within the present bounds: by the models{doubt}, the chance of the next "
        f"{counted(campaign.next_runs, 'suggested run')} {gain} is {odds}."
    )


def _too_sure(campaign: Campaign) -> bool:
    inside = campaign.forecasts["inside"]
    return bool(len(inside) and bdtr(inside.sum(), len(inside), campaign.coverage) < RARE)


def _fared(campaign: Campaign) -> Iterator[str]:
    if len(inside := campaign.forecasts["inside"]):
        verdict = ", so those intervals were too narrow" if _too_sure(campaign) else ""
        yield (
            f"Of {counted(len(inside), 'later measurement')}, {inside.sum()} fell inside the "
            f"{percent(campaign.coverage)} interval that the earlier batches gave{verdict}."
        )


def _methods(campaign: Campaign) -> Iterator[str]:
    yield "Each data file was taken as one batch, in the order that the study lists them."
    if len(campaign.forecasts):
        yield "Each was predicted by two Gaussian processes, fitted to the earlier batches alone."
    if campaign.chance_of_gain is not None:
        yield (
            "The chance of a gain is the share of joint draws from such processes in which a batch picked by "
            "expected improvement betters the runs made or in progress, free of noise and on each "
            "model's scale."
        )


def _batches_table(spec: Spec, campaign: Campaign) -> Table:
    frame, goals = campaign.batches, list(campaign.goals)
    columns = [Column("batch", "Batch", kind="text"), Column("runs", "Runs", kind="count")]
    notes = []
    if (frame["met"] < frame["runs"]).any():
        columns.append(Column("met", "Within limits", kind="count"))
        notes.append("Only runs that were measured to meet all limits, bounds and constraints can be best.")
    for k, goal in enumerate(goals):
        frame = frame.assign(**{str(k): campaign.best["best"][campaign.best["goal"] == goal].to_numpy()})
        columns.append(Column(str(k), spec.label(goal), spec.unit(goal), spanner="Best so far"))
    if goals:
        notes.append("A best value is a single run's, so noise flatters it.")
    if len(goals) > 1:
        columns += [
            Column("front", "Runs", kind="count", spanner="Front so far"),
            Column("hypervolume", "Hypervolume", decimals=3, spanner="Front so far"),
        ]
        notes.append(
            "For the hypervolume, each goal runs from 0 at its best run to 1.1, with 1 at its worst."
        )
    caption = "The campaign, batch by batch"
    return Table("campaign", caption, frame, columns, " ".join(notes), synthetic=spec.synthetic)


def _accuracy_table(spec: Spec, campaign: Campaign) -> Table:
    frame = campaign.accuracy.sort_values(
        "response", key=lambda names: names.map(list(spec.responses).index), kind="stable"
    )
    columns = [
        Column("batch", "Batch", kind="text"),
        Column("n", "n", kind="count"),
        Column("inside", f"Inside the {percent(campaign.coverage)} interval", kind="count"),
        Column("bias", "Bias", scale="group"),
        Column("rmse", "RMSE", scale="group"),
    ]
    return Table(
        "campaign-accuracy",
        "How well the earlier batches predicted each later one",
        frame.assign(response=frame["response"].map(spec.heading)),
        columns,
        "Bias is the mean of predicted − measured.",
        group="response",
        synthetic=spec.synthetic,
    )


def _progress_plot(spec: Spec, campaign: Campaign) -> Plot:
    caption = "Each run by its batch, and the best so far among those that meet the limits."
    if len(campaign.goals) > 1:
        pair = listed(map(spec.label, list(campaign.goals)[:2]))
        caption += f" The last panel sets {pair} against each other, with the front's runs ringed."
    draw = partial(_draw_progress, spec, list(campaign.goals), campaign.runs, campaign.best)
    return Plot("campaign-progress", caption, draw, synthetic=spec.synthetic)


def _draw_progress(spec: Spec, goals: list[str], runs: pd.DataFrame, best: pd.DataFrame) -> Figure:
    count, names = len(goals) + (len(goals) > 1), best["batch"].unique()
    figure, axes = panels(count, columns_for(count), 2.4)
    runs = runs.assign(number=pd.Index(names).get_indexer(runs["batch"]) + 1)
    for panel, goal in zip(axes, goals, strict=False):
        own = runs[runs["goal"] == goal]
        _scatter(panel, own["number"], own["value"], own["met"])
        line = best["best"][best["goal"] == goal]
        panel.plot(np.arange(len(names)) + 1, line, color=COLOURS[1], marker="_", label="Best so far")
        panel.set(xlabel="Batch", ylabel=axis_label(spec.heading(goal)))
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(goals) > 1:
        first, second = (runs[runs["goal"] == goal] for goal in goals[:2])
        both = first.merge(second[["row", "value"]], on="row")
        _scatter(axes[-1], both["value_x"], both["value_y"], both["met"])
        front = both[both["front"]]
        axes[-1].scatter(front["value_x"], front["value_y"], s=45, facecolor="none", edgecolor=COLOURS[1])
        axes[-1].set(xlabel=axis_label(spec.heading(goals[0])), ylabel=axis_label(spec.heading(goals[1])))
    legend_below(figure, axes[0])
    return figure


def _scatter(panel: Any, x: pd.Series, y: pd.Series, met: pd.Series) -> None:
    panel.scatter(x[met], y[met], s=12, color=COLOURS[0], label="Run")
    if not met.all():
        panel.scatter(
            x[~met], y[~met], s=12, color=GREY, marker="x", linewidth=0.8, label="Not within limits"
        )


def _forecasts_plot(spec: Spec, campaign: Campaign) -> Plot:
    caption = (
        f"Each batch against what the earlier ones predicted. Bars are {percent(campaign.coverage)} "
        "prediction intervals."
    )
    draw = partial(_draw_forecasts, spec, campaign.forecasts)
    return Plot("campaign-forecasts", caption, draw, synthetic=spec.synthetic)


def _draw_forecasts(spec: Spec, forecasts: pd.DataFrame) -> Figure:
    responses, names = forecasts.groupby("response", sort=False), forecasts["batch"].unique()
    figure, axes = panels(responses.ngroups, columns_for(responses.ngroups), 2.6)
    for panel, (response, rows) in zip(axes, responses, strict=True):
        for name, style in zip(names, series(len(names)), strict=True):
            own = rows[rows["batch"] == name]
            panel.vlines(own["measured"], own["low"], own["high"], color=style["color"], linewidth=0.6)
            panel.scatter(own["measured"], own["predicted"], s=12, label=name, **style)
        panel.axline((rows["measured"].iloc[0],) * 2, slope=1, color=GREY, linewidth=0.8)
        panel.set(xlabel="Measured", ylabel="Predicted", title=axis_label(spec.heading(str(response))))
    legend_below(figure, axes[0])
    return figure
