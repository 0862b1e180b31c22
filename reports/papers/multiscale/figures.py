"""The figures, by the paper's numbers."""

from dataclasses import replace

import mixwright as mw
from mixwright.figures import charts, shap_values
from mixwright.figures.comparison import models_against_measured, tuning_scores
from mixwright.figures.description import correlation_heat_map
from mixwright.figures.explanation import importance_plot, partial_dependence_plot
from mixwright.figures.style import Plot
from mixwright.tables.protocol import TUNING

from ..page import numbered
from ..paper import Paper
from ..printed import correlation_pairs, value
from ..sbs import TARGETS
from .names import MODELS
from .tables import fold_means


def all_correlations(paper: Paper) -> Plot:
    pairs = mw.correlations(paper.frame.astype({"SBS dosage": float}), "pearson", categories=True)
    return numbered(paper, correlation_heat_map(pairs, paper.spec.label), 1, "All inputs and targets.")


def target_correlations(paper: Paper) -> Plot:
    caption = "Pearson correlations between the targets. Drawn from the printed values."
    return replace(correlation_heat_map(correlation_pairs(paper.name)), caption=caption, number="2")


def scores(paper: Paper) -> list[Plot]:
    printed = paper.printed("table-1", 2)["R2"].map(value)
    ours = fold_means(paper)["r2"].set_axis(printed.index)
    maps = [r2.unstack(sort=False)[list(MODELS)] for r2 in (printed, ours)]
    return [
        replace(charts.heat_map(maps[0], "R²", "R² drawn from the printed Table 1.", 4), number="3a"),
        numbered(paper, charts.heat_map(maps[1], "R²", "Our R², as means over the folds.", 4), "3b"),
    ]


def parity(paper: Paper) -> list[Plot]:
    result, models = paper.results.comparison, list(MODELS.values())
    return [
        numbered(paper, models_against_measured(paper.spec, result, name, models), number)
        for number, name in enumerate(TARGETS, start=4)
    ]


def tuning(paper: Paper) -> Plot:
    return numbered(paper, tuning_scores(paper.spec, paper.results.comparison, TUNING), 8)


def importance(paper: Paper) -> list[Plot]:
    return [
        numbered(
            paper,
            importance_plot(paper.dataset, paper.results.explanations, [name]),
            number,
            _lead(paper, name),
        )
        for number, name in enumerate(TARGETS, start=9)
    ]


def dependence(paper: Paper) -> Plot:
    return numbered(
        paper, shap_values.dependence([paper.results.explanation(name) for name in TARGETS[:2]]), 13
    )


def forces(paper: Paper) -> Plot:
    return numbered(paper, shap_values.force([paper.results.explanation(name) for name in TARGETS]), 14)


def partial_dependence(paper: Paper) -> list[Plot]:
    explained = (paper.dataset, paper.results.explanations)
    return [
        numbered(paper, partial_dependence_plot(*explained, [name]), number, _lead(paper, name))
        for number, name in enumerate(TARGETS, start=15)
    ]


def _lead(paper: Paper, response: str) -> str:
    return f"{paper.spec.label(response)}. In use: {paper.results.explanations.how(response).label}."
