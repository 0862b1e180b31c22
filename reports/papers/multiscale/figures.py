"""The figures, by the paper's numbers."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import mixwright as mw
from mixwright.figures import charts, shap_values
from mixwright.figures.description import correlation_heat_map
from mixwright.figures.explanation import partial_dependence_plot
from mixwright.figures.style import Plot
from mixwright.shap.values import Explanations
from mixwright.stages.compare.figures import models_against_measured, tuning_scores
from mixwright.stages.compare.methods import TUNING

from ..paper import Paper
from ..printed import value
from ..run import Run
from ..sbs import TARGETS
from . import ours
from .ours import MODELS


def all_correlations(paper: Paper) -> Plot:
    pairs = mw.correlations(paper.run.frame.astype({"SBS dosage": float}), "pearson", categories=True)
    return paper.numbered(correlation_heat_map(pairs, paper.run.spec.label), 1, "All inputs and targets.")


def target_correlations(paper: Paper) -> Plot:
    caption = "Pearson correlations between the targets. Drawn from the printed values."
    return replace(correlation_heat_map(paper.printed.correlations()), caption=caption, number="2")


def scores(paper: Paper) -> list[Plot]:
    printed = paper.printed.table("table-1", 2)["R²"].map(value)
    own = ours.fold_means(paper.run)["r2"].set_axis(printed.index)
    limits = min(printed.min(), own.min()), 1.0
    captions = (
        "R² drawn from the printed Table 1.",
        "Our R², as means over the folds, in the colours of Figure 3a.",
    )
    theirs, mine = (
        charts.heat_map(r2.unstack(sort=False)[list(MODELS)], "R²", caption, 4, limits)
        for r2, caption in zip((printed, own), captions, strict=True)
    )
    return [replace(theirs, number="3a"), paper.numbered(mine, "3b")]


def parity(paper: Paper) -> list[Plot]:
    result, models = paper.run.results.comparison, list(MODELS.values())
    return [
        paper.numbered(models_against_measured(paper.run.spec, result, name, models), number)
        for number, name in enumerate(TARGETS, start=4)
    ]


def tuning(paper: Paper) -> Plot:
    return paper.numbered(tuning_scores(paper.run.spec, paper.run.results.comparison, TUNING), 8)


def importance(paper: Paper) -> list[Plot]:
    plots, spec = [], paper.run.spec
    for number, name in enumerate(TARGETS, start=9):
        sizes = ours.importances(paper.run).loc[name].rename(index=spec.label)
        caption = f"{spec.label(name)}: importance of each input under the four models."
        plot = charts.grouped_bars(sizes, f"Mean |SHAP value| ({spec.unit(name)})", caption)
        plots.append(paper.numbered(plot, number))
    return plots


def dependence(paper: Paper) -> Plot:
    return _of_the_best(paper, shap_values.dependence, TARGETS[:2], 13)


def forces(paper: Paper) -> Plot:
    return _of_the_best(paper, shap_values.force, TARGETS, 14)


def partial_dependence(paper: Paper) -> list[Plot]:
    plots, run = [], paper.run
    for number, name in enumerate(TARGETS, start=15):
        model = ours.best_model(run, name)
        lead = f"{run.spec.label(name)}, by the best of the four models: {model}."
        plot = partial_dependence_plot(run.dataset, _explained(run, model), [name])
        plots.append(paper.numbered(plot, number, lead))
    return plots


def _of_the_best(paper: Paper, build: Callable[..., Plot], names: list[str], number: int) -> Plot:
    run = paper.run
    each = [_explained(run, ours.best_model(run, name)).shap_values(run.dataset, name) for name in names]
    return paper.numbered(build(each), number, "Each target's best model.")


@cache
def _explained(run: Run, model: str) -> Explanations:
    """With that model in use. Its fits come from the cache."""
    if MODELS[model] == run.model:
        return run.results.explanations
    return run.variant(compare={"use": MODELS[model]}, explain={"models": [MODELS[model]]}).study.explain()
