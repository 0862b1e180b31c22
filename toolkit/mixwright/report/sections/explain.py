"""What drives each response."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from ...explanation.stored import Explanations, matching
from ...explanation.summaries import LEVEL
from ...figures import explanation as figures
from ...figures import shap_values
from ...figures.style import Plot
from ...study.dataset import Dataset
from ...tables import explanation as tables
from ...tables.numbers import number, percent
from ..blocks import Block, Bullets, Heading, Inline, Paragraph, Ref, Section, Strong, paragraph
from ..words import listed

TITLE = "What drives the responses"
RESPONSES_A_FIGURE = 4  # More rows of panels would not fit a page.
MOST_DRIVERS = 3
ENOUGH_SHARE = 0.8  # Drivers are named until they hold this share of the importance.
STEADY_TREND = 0.7  # The rank correlation from which a factor is said to raise or lower a response.
NOTABLE_INTERACTION = 0.2  # Relative to the top factor's importance.
AGREEING = 0.6


def section(dataset: Dataset, result: Explanations) -> Section:
    """A response whose model was not shown to beat the mean gets a sentence, and no table or figure."""
    shown = [name for name in result.responses if name not in result.unskilful]
    findings: list[Block] = [Bullets([_finding(dataset, result, name) for name in result.responses])]
    body = [*_left_out(dataset, result), *(_body(dataset, result, shown) if shown else [])]
    return Section(TITLE, findings if result.responses else [], body, _methods(dataset, result))


def _finding(dataset: Dataset, result: Explanations, response: str) -> Paragraph:
    name = Strong(dataset.spec.label(response))
    ranked = matching(result.shap_importance, response=response, model=result.how(response).model)
    drivers = ranked[(ranked.share.cumsum() - ranked.share < ENOUGH_SHARE) & (ranked.share > 0)][
        :MOST_DRIVERS
    ]
    if response in result.unskilful or drivers.empty:
        return paragraph(name, ": no drivers are named, because its model was not shown to beat the mean.")
    shares = [f"{dataset.spec.label(own.factor)} ({percent(own.share)})" for own in drivers.itertuples()]
    shares[0] = f"{shares[0][:-1]} of the total importance)"
    remarks = [
        _directions(dataset, drivers),
        _interaction(dataset, result, response),
        _dissent(result, response),
    ]
    return paragraph(name, " ".join(filter(None, [f" depends most on {listed(shares)}.", *remarks])))


def _directions(dataset: Dataset, drivers: pd.DataFrame) -> str:
    labels, category = drivers.factor.map(dataset.spec.label), drivers.factor.isin(dataset.schema.levels)
    kinds = {
        "rises with": labels[drivers.trend >= STEADY_TREND],
        "falls with": labels[drivers.trend <= -STEADY_TREND],
        "is highest with": (labels + " " + drivers.highest.astype(str))[category],
        "has no single trend in": labels[~category & ~(drivers.trend.abs() >= STEADY_TREND)],
    }
    clauses = [f"{verb} {listed(names)}" for verb, names in kinds.items() if len(names)]
    return f"In the model it {', '.join(clauses[:-1])}{', and ' * (len(clauses) > 1)}{clauses[-1]}."


def _interaction(dataset: Dataset, result: Explanations, response: str) -> str:
    pairs = matching(result.interaction_strengths, response=response)
    if not (pairs.relative >= NOTABLE_INTERACTION).any():
        return ""
    first, second = pairs[["factor", "partner"]].iloc[0].map(dataset.spec.label)
    return f"The strongest interaction is between {first} and {second}."


def _dissent(result: Explanations, response: str) -> str:
    typical = matching(
        result.rank_agreement, response=response, model=result.how(response).model
    ).spearman.median()
    if not typical < AGREEING:
        return ""
    return f"The other models order the factors differently (median rank agreement {number(typical, 2)})."


def _left_out(dataset: Dataset, result: Explanations) -> list[Block]:
    weak = listed(map(dataset.spec.label, result.unskilful))
    text = (
        f"Nothing is shown for {weak}: explaining a model that was not shown to beat the mean explains noise."
    )
    return [paragraph(text)] if weak else []


def _body(dataset: Dataset, result: Explanations, names: list[str]) -> Iterator[Block]:
    explanations = {name: result.explanation(dataset, name) for name in names}

    def staged(
        builder: Callable[..., Plot], among: list[str] = names, size: int = RESPONSES_A_FIGURE
    ) -> list[Plot]:
        return _paged(partial(builder, dataset, result), among, size)

    def drawn(
        builder: Callable[..., Plot], among: list[str] = names, size: int = RESPONSES_A_FIGURE
    ) -> list[Plot]:
        return _paged(lambda some: builder([explanations[name] for name in some]), among, size)

    importance, others = (
        own(dataset, result, names) for own in (tables.importance_table, tables.other_importance_table)
    )
    bars, swarms = staged(figures.importance_plot), drawn(shap_values.beeswarm)
    yield Heading("Importance")
    yield paragraph(
        "A SHAP value is how far one factor moves one row's prediction from the average prediction. ",
        *(Ref(importance), " and ", *_refs(bars), " rank the factors by its mean size, and ", *_refs(swarms)),
        *(" shows every row. ", Ref(others), " gives two other measures. All of them describe models, not "),
        (
            "causes: where factors vary together in the data, equally good models can share the credit "
            "differently."
        ),
    )
    yield from (importance, *bars, *swarms, others)
    yield Heading("Effects and interactions")
    yield from _effects(dataset, staged, drawn)
    yield from _interactions(dataset, result, names, drawn)
    yield from _surfaces(dataset, result, names, staged)


def _effects(dataset: Dataset, staged: Callable, drawn: Callable) -> Iterator[Block]:
    asked = dataset.spec.explain.dependence
    size = 1 if asked and len(asked) > 3 else RESPONSES_A_FIGURE
    scatters = drawn(partial(shap_values.dependence, factors=asked), size=size)
    curves = staged(partial(figures.partial_dependence_plot, top=len(asked) if asked else 3), size=size)
    yield paragraph(
        *_refs(scatters),
        " shows the shape of each effect row by row; vertical scatter at one value comes from interactions. ",
        *(*_refs(curves), " shows the average effect."),
    )
    yield from (*scatters, *curves)
    if dataset.spec.effort == "thorough":
        falls = drawn(shap_values.waterfall, size=3)
        yield from (paragraph(*_refs(falls), " takes one typical prediction apart."), *falls)


def _interactions(
    dataset: Dataset, result: Explanations, names: list[str], drawn: Callable
) -> Iterator[Block]:
    pairs = result.interaction_strengths
    interacting = [name for name in names if (matching(pairs, response=name).relative > 1e-6).any()]
    if additive := listed(dataset.spec.label(name) for name in names if name not in interacting):
        yield paragraph(f"No factors interact in the model in use for {additive}.")
    if interacting:
        table = tables.interaction_table(dataset, result, interacting)
        yield paragraph(
            Ref(table), " lists the pairs whose joint effect differs most from the sum of their own."
        )
        yield table
    if interacting and dataset.spec.effort == "thorough":
        plots = [*drawn(shap_values.interaction_summary, interacting, 3)]
        plots += drawn(shap_values.interaction_dependence, interacting)
        yield from (paragraph("They are drawn row by row in ", *_refs(plots), "."), *plots)


def _surfaces(dataset: Dataset, result: Explanations, names: list[str], staged: Callable) -> Iterator[Block]:
    maps = result.surface_maps
    size = max(1, 9 // len(dataset.spec.explain.surfaces or [None]))
    sentences = [
        (figures.surface_plot, maps, " maps the predictions over two factors, with the others held fixed."),
        (figures.ensemble_sd_plot, maps.dropna(subset="sd"), " maps how far an ensemble's members disagree."),
    ]
    if dataset.spec.effort == "thorough":
        sentences.append((figures.pair_dependence_plot, maps, " averages over the other factors instead."))
    for builder, frame, sentence in sentences:
        if plots := staged(builder, [name for name in names if name in set(frame.response)], size):
            yield from (paragraph(*_refs(plots), sentence), *plots)


def _paged(
    build: Callable[[list[str]], Plot], names: list[str], size: int = RESPONSES_A_FIGURE
) -> list[Plot]:
    plots = [build(names[start : start + size]) for start in range(0, len(names), size)]
    return [replace(plot, name=f"{plot.name}-{k + 1}") if k else plot for k, plot in enumerate(plots)]


def _refs(plots: list[Plot]) -> list[Inline]:
    """The first figure, and in brackets those that continue it."""
    rest = [part for plot in plots[1:] for part in (", ", Ref(plot))]
    return [Ref(plots[0]), " (with ", *rest[1:], ")"] if rest else [Ref(plots[0])]


def _methods(dataset: Dataset, result: Explanations) -> list[Block]:
    if not result.responses:
        return []
    how = result.explained_models
    drawn = (how.background < how.available).any() or (how.rows < how.available).any()
    text = (
        "SHAP values are interventional, for models fitted to all rows: a factor that is left out of a "
        "coalition takes its value from each background row in turn. A category counts as one factor. "
        f"{tables.provenance(result, result.responses)} "
        + (
            (
                f"A subset of rows is the random draw (seed {dataset.spec.seed}) whose factor means were "
                "nearest the whole table's. "
            )
            * bool(drawn)
        )
        + (
            "Sampled values average over random orders of the factors and their reverses. "
            * (not how.exact.all())
        )
        + "A pair's interaction value is half of its Shapley interaction index, and the main effect is what "
        f"remains of the SHAP value. The {percent(LEVEL)} intervals of importance are percentiles of "
        f"{dataset.spec.explain.bootstrap:,} bootstrap resamples of whole groups. They cover the choice of "
        "explained rows, and not the uncertainty of the model."
    )
    return [paragraph(text)]
