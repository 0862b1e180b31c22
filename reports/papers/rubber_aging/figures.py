"""The figures, by the paper's numbers."""

from dataclasses import replace
from typing import Any

from mixwright import rbridge
from mixwright.figures import charts, shap_values
from mixwright.figures.description import histograms
from mixwright.figures.explanation import forest_importance_plot
from mixwright.figures.fronts import front_3d_plot
from mixwright.figures.picture import Picture
from mixwright.figures.style import Plot

from ..paper import Paper
from .ours import MODELS, ROLES, SETS, TARGETS, predictions, split_scores

PANELS = 3


def distributions(paper: Paper) -> Plot:
    return paper.numbered(histograms(paper.run.frame[TARGETS], paper.run.spec.heading), 2)


def forest(paper: Paper) -> Plot:
    return paper.numbered(forest_importance_plot(paper.run.dataset, paper.run.results.explanations), 3)


def fits(paper: Paper, target: str) -> list[Plot]:
    """The training rows, the test rows, and the test scores."""
    plots = []
    for part in SETS:
        frame = predictions(paper.run, target, part)
        caption = f"{target} on the {len(frame)} {part.lower()} rows of the first split."
        plots.append(
            charts.sequence_plot(
                frame["Measured"], frame[list(MODELS)], paper.run.spec.heading(target), caption
            )
        )
    units = {name: f"{name} ({paper.run.spec.unit(target)})" for name in ("MAE", "RMSE")}
    scores = split_scores(paper.run, target, "Test").rename(columns=units)
    plots.append(charts.bar_plot(scores, f"{target}: scores on those test rows."))
    first = 6 + len(plots) * TARGETS.index(target)
    return [paper.numbered(plot, number) for number, plot in enumerate(plots, start=first)]


def shap_summaries(paper: Paper) -> list[Plot | Picture]:
    figures = []
    for number, target in enumerate(TARGETS, start=15):
        explained = paper.run.results.explanation(target)
        own = {
            "interaction": shap_values.interaction_summary(explained),
            "beeswarm": shap_values.beeswarm(explained),
        }
        words = ("SHAP interaction values", "SHAP values")
        for part, what, (kind, plot) in zip("ab", words, own.items(), strict=True):
            caption = f"{target}: {what} of each record, coloured by the factor's value."
            figures.append(_drawn(paper, target, plot, f"{number}{part}", caption, kind))
    return figures


def shap_pairs(paper: Paper) -> list[Plot | Picture]:
    """For each target, the three pairs of factors that interact most."""
    figures = []
    for target, parts in zip(TARGETS, ("a–c", "d–f", "g–i"), strict=True):
        explained = paper.run.results.explanation(target)
        pairs = explained.interaction_strengths().head(PANELS)
        first, second = list(pairs["factor"]), list(pairs["partner"])
        plot = shap_values.interaction_dependence(explained, list(zip(first, second, strict=True)))
        caption = f"{target}: SHAP interactions of the strongest pairs, coloured by the second factor."
        options = {"v": first, "color_var": second, "interactions": True, "height": 2.6}
        figures.append(_drawn(paper, target, plot, f"18{parts}", caption, "dependence", **options))
    return figures


def _drawn(
    paper: Paper, target: str, ours: Plot, number: str, caption: str, kind: str, **options: Any
) -> Plot | Picture:
    """By shapviz, as in the paper, where it is installed."""
    if rbridge.shapviz_missing():
        caption = f"{target}. {ours.caption} Drawn by mixwright, since shapviz is not installed."
        return paper.numbered(replace(ours, caption=caption), number)
    picture = rbridge.shapviz_figure(paper.run.results.explanation(target), kind, **options)
    return paper.numbered(replace(picture, caption=f"{caption} Drawn by shapviz, through rpy2."), number)


def front(paper: Paper) -> Plot:
    designs = paper.run.results.designs
    roles = designs["role"]
    for name, role in ROLES.items():
        roles = roles.str.replace(role, name)
    lead = f"Our {len(designs)} recipes, with our A to D of Table 1."
    return paper.numbered(front_3d_plot(paper.run.spec, designs.assign(role=roles), TARGETS), 20, lead)
