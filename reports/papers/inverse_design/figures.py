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
from mixwright.search.tradeoffs import NO_ROLE
from mixwright.study.spec import Goal, Response

from ..paper import Paper
from ..printed import value
from ..sbs import MICROSTRUCTURE, SETTINGS, TARGETS
from . import ours
from .arithmetic import printed_designs, printed_validation
from .ours import GOALS, ROLES, TESTED


def errors(paper: Paper) -> Plot:
    frame = ours.validation_errors(paper.run).rename(columns=paper.run.spec.heading)
    return paper.numbered(
        charts.box_plot(frame, f"Predicted − measured on the {len(frame)} validation rows."), 1
    )


def seed_noise(paper: Paper) -> Plot:
    heights, heading = ours.spread_map(paper.run), paper.run.spec.heading
    axes = [str(heights.columns.name), str(heights.index.name)]
    studied = paper.run.frame[axes].dropna().to_numpy()
    chart = Map(f"SD of {heading('Softening point')}", heading(axes[0]), heading(axes[1]), heights, studied)
    caption = (
        f"SD of the softening points that {ours.NETWORKS} networks predict, which differ only in their "
        "seeds. The other factors are held as in Figure 8."
    )
    return paper.numbered(Plot("seed-noise", caption, partial(draw_maps, [chart])), 2)


def convergence(paper: Paper) -> Plot:
    return paper.numbered(fronts.convergence_plot(paper.run.results.design_convergence), 3)


def front(paper: Paper) -> list[Plot]:
    """With the signs that the search minimises."""
    spec, points = paper.run.spec, ours.unscreened(paper.run)
    signed = {f"−{spec.label(n)}" if goal == "max" else n: n for n, goal in GOALS.items()}
    negated = {new: Response(unit=spec.unit(old)) for new, old in signed.items()}
    spec = spec.model_copy(update={"responses": negated | spec.responses})
    both = pd.concat([points.assign(role=NO_ROLE), paper.run.chosen(ROLES)], ignore_index=True)
    frame = pd.DataFrame({new: both[old] * (1 if new == old else -1) for new, old in signed.items()})
    clouds = dict(iter(frame[: len(points)].rename(columns=spec.heading).groupby(points["SBS type"])))
    caption = (
        f"All {len(points)} non-dominated designs before the screen, by SBS type. A minus sign marks a goal "
        "to maximise."
    )
    solid = fronts.front_3d_plot(spec, frame.assign(role=both["role"]), list(signed))
    return [
        paper.numbered(charts.point_clouds(clouds, caption), "4a"),
        paper.numbered(solid, "4b", "The same, with our designs of Table 3."),
    ]


def parallel(paper: Paper) -> Plot:
    names, designs = [*SETTINGS, *GOALS], paper.run.results.designs
    plot = fronts.parallel_plot(paper.run.spec, designs[names], names, colour="Softening point")
    return paper.numbered(plot, 5, f"The {len(designs)} screened designs.")


def baseline(paper: Paper) -> Plot:
    median = paper.printed.table("baseline")["Baseline"].map(value).set_axis([*SETTINGS, *TARGETS])
    rows = pd.concat([median.to_frame("Baseline").T, printed_designs(paper.printed).loc[TESTED]])
    caption = "Three designs against the median recipe. Drawn from the printed predictions."
    return replace(charts.bar_plot(rows[TARGETS].rename(columns=paper.run.spec.heading), caption), number="6")


def validation(paper: Paper) -> Plot:
    table = printed_validation(paper.printed).map(lambda text: value(text) if text else np.nan)
    roles = table.index.get_level_values(0)
    columns = {"recipe": roles, "role": roles, "response": TARGETS * len(TESTED)}
    frame = pd.DataFrame(columns | {"predicted": table["Predicted"].array, "mean": table["Measured"].array})
    caption = (
        f"Predicted against measured, drawn from printed numbers. {frame['mean'].isna().sum()} of the "
        f"{len(frame)} measurements and all of the replicates' SDs are not available."
    )
    return replace(confirmation_plot(paper.run.spec, frame), caption=caption, number="7", synthetic=False)


def surfaces(paper: Paper) -> Plot:
    return paper.numbered(surface_plot(paper.run.dataset, paper.run.results.explanations), 8)


def microstructure(paper: Paper) -> Plot:
    nearest = paper.run.chosen(ROLES).loc[TESTED, "nearest_row"].to_dict()
    nearest = {"Baseline": paper.run.results.design_baseline["nearest_row"][0]} | nearest
    frame = paper.run.frame.loc[list(nearest.values()), MICROSTRUCTURE].set_axis(list(nearest))
    indices = frame[MICROSTRUCTURE[1:]].add_suffix(" × 0.01") / 100
    shown = pd.concat([frame[MICROSTRUCTURE[:1]].rename(columns=paper.run.spec.heading), indices], axis=1)
    caption = "Microstructure of the record nearest to each of our designs and to the baseline."
    return paper.numbered(charts.bar_plot(shown, caption), 9)


def radar(paper: Paper) -> Plot:
    goals: dict[str, Goal] = GOALS | {"Penetration": "min"}
    plot = recipes.radar_plot(paper.run.spec, printed_designs(paper.printed).loc[TESTED], goals, "ratio")
    return replace(
        plot, caption=f"{plot.caption} Drawn from the printed Table 3.", number="10", synthetic=False
    )


def literature(paper: Paper) -> Plot:
    table = paper.printed.table("table-4").map(value)
    groups = {"Cited by the paper": table[: -len(ROLES)], "The paper's designs": table[-len(ROLES) :]}
    caption = "Ductility against softening point. Drawn from the printed Table 4."
    return replace(charts.named_points(groups, caption), number="12")


def targets(paper: Paper) -> Plot:
    plot = scatter_matrix(paper.run.frame[TARGETS], paper.run.results.correlations, paper.run.spec.heading)
    made = " The correlations match the printed ones by construction." if paper.run.spec.synthetic else ""
    return paper.numbered(replace(plot, caption=plot.caption + made), 13)
