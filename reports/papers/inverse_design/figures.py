"""The figures, by the paper's numbers."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from mixwright.figures import charts, fronts, recipes
from mixwright.figures.confirmation import confirmation_plot
from mixwright.figures.description import scatter_matrix
from mixwright.figures.explanation import Map, draw_maps, surface_plot
from mixwright.figures.style import Plot
from mixwright.study.spec import Goal, Response

from ..page import numbered
from ..paper import Paper
from ..printed import value
from ..sbs import MICROSTRUCTURE, SETTINGS, TARGETS
from . import computed
from .computed import GOALS, ROLES, TESTED


def errors(paper: Paper) -> Plot:
    frame = computed.validation_errors(paper).rename(columns=paper.spec.heading)
    return numbered(
        paper, charts.box_plot(frame, f"Predicted − measured on the {len(frame)} validation rows."), 1
    )


def seed_noise(paper: Paper) -> Plot:
    heights, heading = computed.spread_map(paper), paper.spec.heading
    axes = [str(heights.columns.name), str(heights.index.name)]
    studied = paper.frame[axes].dropna().to_numpy()
    chart = Map(f"SD of {heading('Softening point')}", heading(axes[0]), heading(axes[1]), heights, studied)
    caption = (
        f"SD of the softening points that {computed.NETWORKS} networks predict, which differ only in their "
        "seeds. The other factors are held as in Figure 8."
    )
    return numbered(paper, Plot("seed-noise", caption, partial(draw_maps, [chart])), 2)


def convergence(paper: Paper) -> Plot:
    return numbered(paper, fronts.convergence_plot(paper.results.design_convergence), 3)


def front(paper: Paper) -> list[Plot]:
    """With the signs that the search minimises."""
    signed = {f"−{paper.spec.label(n)}" if goal == "max" else n: n for n, goal in GOALS.items()}
    points = computed.unscreened(paper)
    frame = pd.DataFrame({new: points[old] * (1 if new == old else -1) for new, old in signed.items()})
    negated = {new: Response(unit=paper.spec.unit(old)) for new, old in signed.items()}
    spec = paper.spec.model_copy(update={"responses": negated | paper.spec.responses})
    lead = (
        f"All {len(frame)} non-dominated designs, before the screen. A minus sign marks a goal to maximise."
    )
    return [
        numbered(paper, fronts.tradeoffs_plot(spec, frame, list(signed)), "4a", lead),
        numbered(paper, fronts.front_3d_plot(spec, frame, list(signed)), "4b"),
    ]


def parallel(paper: Paper) -> Plot:
    names, designs = [*SETTINGS, *GOALS], paper.results.designs
    plot = fronts.parallel_plot(paper.spec, designs[names], names, colour="Softening point")
    return numbered(paper, plot, 5, f"The {len(designs)} screened designs.")


def baseline(paper: Paper) -> Plot:
    median = paper.printed("baseline")["Baseline"].map(value).set_axis([*SETTINGS, *TARGETS])
    rows = pd.concat([median.to_frame("Baseline").T, computed.printed_designs(paper).loc[TESTED]])
    caption = "Three designs against the median recipe. Drawn from the printed predictions."
    return replace(charts.bar_plot(rows[TARGETS].rename(columns=paper.spec.heading), caption), number="6")


def validation(paper: Paper) -> Plot:
    table = computed.printed_validation(paper).map(lambda text: value(text) if text else np.nan)
    roles = table.index.get_level_values(0)
    columns = {"recipe": roles, "role": roles, "response": TARGETS * len(TESTED)}
    frame = pd.DataFrame(columns | {"predicted": table["Predicted"].array, "mean": table["Measured"].array})
    caption = (
        f"Predicted against measured, drawn from printed numbers. {frame['mean'].isna().sum()} of the "
        f"{len(frame)} measurements and all of the replicates' SDs are not available."
    )
    return replace(confirmation_plot(paper.spec, frame), caption=caption, number="7", synthetic=False)


def surfaces(paper: Paper) -> Plot:
    return numbered(paper, surface_plot(paper.dataset, paper.results.explanations), 8)


def microstructure(paper: Paper) -> Plot:
    nearest = paper.chosen(ROLES).loc[TESTED, "nearest_row"].to_dict()
    nearest = {"Baseline": paper.results.design_baseline["nearest_row"][0]} | nearest
    frame = paper.frame.loc[list(nearest.values()), MICROSTRUCTURE].set_axis(list(nearest))
    indices = frame[MICROSTRUCTURE[1:]].add_suffix(" × 0.01") / 100
    shown = pd.concat([frame[MICROSTRUCTURE[:1]].rename(columns=paper.spec.heading), indices], axis=1)
    caption = "Microstructure of the record nearest to each of our designs and to the baseline."
    return numbered(paper, charts.bar_plot(shown, caption), 9)


def radar(paper: Paper) -> Plot:
    goals: dict[str, Goal] = GOALS | {"Penetration": "min"}
    plot = recipes.radar_plot(paper.spec, computed.printed_designs(paper).loc[TESTED], goals, "ratio")
    return replace(
        plot, caption=f"{plot.caption} Drawn from the printed Table 3.", number="10", synthetic=False
    )


def literature(paper: Paper) -> Plot:
    table = paper.printed("table-4").map(value)
    groups = {"Cited by the paper": table[: -len(ROLES)], "The paper's designs": table[-len(ROLES) :]}
    caption = "Ductility against softening point. Drawn from the printed Table 4."
    return replace(charts.named_points(groups, caption), number="12")


def targets(paper: Paper) -> Plot:
    plot = scatter_matrix(paper.frame[TARGETS], paper.results.correlations, paper.spec.heading)
    made = " The correlations match the printed ones by construction." if paper.spec.synthetic else ""
    return numbered(paper, replace(plot, caption=plot.caption + made), 13)
