"""The figures, by the paper's numbers."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import mixwright as mw
from mixwright.figures import charts, shap_values
from mixwright.figures.description import correlation_heat_map
from mixwright.figures.explanation import importance_plot, partial_dependence_plot
from mixwright.figures.style import Plot
from mixwright.models import label
from mixwright.shap.values import Explanations
from mixwright.stages.compare.figures import models_against_measured, tuning_scores
from mixwright.stages.compare.methods import TUNING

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
    return _for_each_target(paper, importance_plot, 9)


def dependence(paper: Paper) -> Plot:
    return _of_the_best(paper, shap_values.dependence, TARGETS[:2], 13)


def forces(paper: Paper) -> Plot:
    return _of_the_best(paper, shap_values.force, TARGETS, 14)


def partial_dependence(paper: Paper) -> list[Plot]:
    return _for_each_target(paper, partial_dependence_plot, 15)


def _for_each_target(paper: Paper, build: Callable[..., Plot], first: int) -> list[Plot]:
    plots = []
    for number, name in enumerate(TARGETS, start=first):
        model = _best(paper, name)
        lead = f"{paper.spec.label(name)}. The model in use is the best of the four: {label(model)}."
        plots.append(numbered(paper, build(paper.dataset, _explained(paper, model), [name]), number, lead))
    return plots


def _of_the_best(paper: Paper, build: Callable[..., Plot], names: list[str], number: int) -> Plot:
    each = [_explained(paper, _best(paper, name)).shap_values(paper.dataset, name) for name in names]
    return numbered(paper, build(each), number, "Each target's best model.")


def _best(paper: Paper, response: str) -> str:
    return str(fold_means(paper)["r2"][response].idxmax())


@cache
def _explained(paper: Paper, model: str) -> Explanations:
    """With that model in use. Its fits come from the cache."""
    return paper.variant(compare={"use": model}).explain()
