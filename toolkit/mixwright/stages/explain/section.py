"""The report's account of what drives each response."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from ...figures import explanation as figures
from ...figures import shap_values
from ...figures.overview import Digest
from ...figures.style import Plot
from ...frames import matching
from ...report import references
from ...report.document import Block, Bullets, Inline, Paragraph, Ref, Section, Strong, paragraph
from ...report.references import cited
from ...shap.values import LEVEL, Explanations, ShapValues
from ...study.dataset import Dataset
from ...tables import explanation as tables
from ...tables.explanation import caution, provenance
from ...text import listed, number, percent, with_unit
from . import ExplainSettings

TITLE = "What drives the responses"

MOST_DRIVERS = 3
LEAST_DRIVER = 0.25  # Relative to the top factor's importance.

SHAPES = {
    "rises": "rises with",
    "falls": "falls with",
    "peaks": "passes through a maximum in",
    "dips": "passes through a minimum in",
    "highest": "is highest with",
}
VISIBLE_TURN = 0.02  # Of a curve's height: about the width of its line in a figure.
NOTABLE_INTERACTION = 0.2  # Relative to the top factor's importance.

PANEL_ROWS = 4  # More would not fit a page.
NO_INTERACTION = 1e-6  # Relative to the top factor's importance: rounding error.


def section(dataset: Dataset, result: Explanations) -> Section:
    """A response with no usable model gets a sentence, and no table or figure."""
    if not result.responses:
        return Section(TITLE, [], [paragraph("No response has a model to explain.")], [])
    shown = [name for name in result.responses if name not in result.unskilful]
    blocks = [*_left_out(dataset, result), *_erratic(dataset, result, shown)]
    blocks += body(Subject(dataset, result, shown)) if shown else []
    return Section(
        TITLE,
        [],
        blocks,
        [_methods(result, shown)] if shown else [],
        main=["shap-beeswarm", "partial-dependence"],
        details=[paragraph(" ".join(_details(dataset, result)))] if shown else [],
        digests={name: _digest(dataset, result, name) for name in shown},
    )


def _left_out(dataset: Dataset, result: Explanations) -> Iterator[Block]:
    if weak := listed(map(dataset.spec.label, result.unskilful)):
        yield paragraph(f"Nothing is shown for {weak}, for lack of a usable model.")


def _erratic(dataset: Dataset, result: Explanations, names: list[str]) -> Iterator[Block]:
    erratic = [name for name in names if result.how(name).erratic]
    swings = (f"{dataset.spec.label(name)} ({number(result.how(name).swing, 1)} times)" for name in erratic)
    if erratic:
        yield paragraph(
            "SHAP values mix the factors of different runs. On such mixes, the predictions of the model in "
            f"use spread far more widely than the measurements for {listed(swings)}, so its own SHAP values "
            "may say little about the data. Without compare.use, a steady model is chosen."
        )


def _methods(result: Explanations, names: list[str]) -> Paragraph:
    tied = result.effects.tied[result.effects.response.isin(names)]
    parts = cited(" Each factor's part in a prediction is its SHAP value", references.SHAP)
    parts.append(", for the model fitted to all runs.")
    if not tied.all():
        parts += [*cited(" A factor's curve is its partial dependence", references.PARTIAL_DEPENDENCE), "."]
    if tied.any():
        text = " Where a factor cannot be set alone, its curve adds up small changes to the nearest runs"
        parts += [*cited(text, references.LOCAL_EFFECTS), ", with the factors tied to it following."]
    return paragraph(Strong("Effects."), *parts)


def _details(dataset: Dataset, result: Explanations) -> Iterator[str]:
    how, resamples = result.explained_models, ExplainSettings.of(dataset.spec).bootstrap
    yield (
        "SHAP values are interventional: a factor that is left out of a coalition takes its value from each "
        f"background run in turn.{' A category counts as one factor.' if dataset.schema.levels else ''}"
    )
    yield provenance(how)
    if (how[["rows", "background"]].min(axis=1) < how.available).any():
        yield (
            f"Each subset of runs is the one, of many random draws (seed {dataset.spec.seed}), whose factor "
            "means were nearest the whole table's."
        )
    if not how.exact.all():
        yield "Sampled values average over random orders of the factors and their reverses."
    yield (
        "A pair's interaction value is half of its Shapley interaction index, and the main effect is what "
        f"remains of the SHAP value. The {percent(LEVEL)} intervals of importance are percentiles of "
        f"{resamples:,} bootstrap resamples of independent runs. They cover the choice of "
        "explained runs, and not the uncertainty of the model."
    )


def _digest(dataset: Dataset, result: Explanations, response: str) -> Digest:
    """Its main factors, in their order, and the curves of those on which the good models agree."""
    if result.how(response).erratic:
        return Digest("No factors are named, because its model is erratic between the studied combinations.")
    drivers = _drivers(result, response)
    if drivers.empty:
        return Digest("It depends on no factor in its model.")
    curves = {}
    for factor in drivers.factor[drivers.agreed.eq(True)]:
        points = matching(result.partial_dependence, response=response, factor=factor)
        if len(points):
            curves[factor] = points["mean"].set_axis(
                points["level" if factor in dataset.schema.levels else "value"]
            )
    return Digest(_directions(dataset, result, drivers, curves), curves=curves)


def finding(dataset: Dataset, result: Explanations, response: str) -> Paragraph:
    """How much each main factor matters, for a response whose model is usable and steady."""
    name, drivers = Strong(dataset.spec.label(response)), _drivers(result, response)
    if drivers.empty:
        return paragraph(name, " depends on no factor in its model.")
    names = [_named(dataset, result, response, factor) for factor in drivers.factor]
    if drivers.tied.any():
        return paragraph(
            name, f" changes most along {listed(names)}.{_interaction(dataset, result, response)}"
        )
    shares = [percent(share) for share in drivers.share]
    shares[0] += " of the total importance"
    named = listed(f"{own} ({share})" for own, share in zip(names, shares, strict=True))
    remarks = _interaction(dataset, result, response) + _dissent(result, response, drivers.factor.iloc[0])
    return paragraph(name, f" depends most on {named}.{remarks}")


def _drivers(result: Explanations, response: str) -> pd.DataFrame:
    """By SHAP value, unless a leading factor is tied: those values then rest on rows that cannot exist."""
    ranked = matching(result.shap_importance, response=response, model=result.how(response).model)
    ranked = ranked.merge(matching(result.effects, response=response), how="left")
    ranked = ranked.assign(tied=ranked.tied.eq(True), in_total=ranked.in_total.eq(True))
    size = "height" if ranked.tied.head(MOST_DRIVERS).any() else "importance"
    ranked = ranked[ranked[size] > LEAST_DRIVER * ranked[size].max()].sort_values(
        size, ascending=False, kind="stable"
    )
    pairs, named = matching(result.moving_together, response=response), list[str]()
    for factor in ranked.factor:
        if not (pairs.factor.isin(named) & (pairs.partner == factor)).any():
            named.append(factor)
    return ranked[ranked.factor.isin(named)].head(MOST_DRIVERS)


def _named(dataset: Dataset, result: Explanations, response: str, factor: str) -> str:
    partners = listed(
        matching(result.moving_together, response=response, factor=factor).partner.map(dataset.spec.label)
    )
    return dataset.spec.label(factor) + (f" (tied to {partners})" if partners else "")


def _directions(
    dataset: Dataset, result: Explanations, drivers: pd.DataFrame, curves: dict[str, pd.Series]
) -> str:
    clauses: dict[str, list[str]] = {}
    disputed = []
    for row in drivers.itertuples():
        name = _named(dataset, result, row.response, row.factor)
        if row.agreed is False:
            disputed.append(name)
        elif row.shape == "highest":
            clauses.setdefault(SHAPES[row.shape], []).append(f"{name} = {row.level}")
        else:
            turn = _turn(dataset, row, curves[row.factor]) if row.factor in curves else ""
            clauses.setdefault(SHAPES.get(row.shape, "varies with"), []).append(name + turn)
    said = [f"{verb} {listed(names)}" for verb, names in clauses.items()]
    joined = f"{', '.join(said[:-1])}, and {said[-1]}" if len(said) > 1 else "".join(said)
    opening = (
        "With the total kept, it"
        if drivers.in_total.any()
        else "With tied factors following, it"
        if drivers.tied.any()
        else "On average it"
    )
    sentences = [f"{opening} {joined.removesuffix('.')}."] if said else []
    sentences += [f"Equally good models disagree on the effect of {listed(disputed)}."] if disputed else []
    return " ".join(sentences)


def _turn(dataset: Dataset, driver: Any, curve: pd.Series) -> str:
    """A curve that mostly rises or falls may turn back a little before the end of the studied range."""
    if driver.shape not in ("rises", "falls"):
        return ""
    heights = curve if driver.shape == "rises" else -curve
    slack, unit = VISIBLE_TURN * (heights.max() - heights.min()), dataset.spec.unit(driver.factor)
    ends = [("above", heights.idxmin())] if heights.iloc[0] - heights.min() > slack else []
    ends += [("below", heights.idxmax())] if heights.max() - heights.iloc[-1] > slack else []
    said = listed(f"{word} about {with_unit(number(value), unit)}" for word, value in ends)
    return f" ({said})" if said else ""


def _interaction(dataset: Dataset, result: Explanations, response: str) -> str:
    pairs = matching(result.interaction_strengths, response=response)
    tied = matching(result.effects, response=response, tied=True).factor
    if (
        not (pairs.relative >= NOTABLE_INTERACTION).any()
        or pairs[["factor", "partner"]].iloc[0].isin(tied).any()
    ):
        return ""
    return f" {listed(pairs[['factor', 'partner']].iloc[0].map(dataset.spec.label))} interact most."


def _dissent(result: Explanations, response: str, first: str) -> str:
    others = matching(
        result.explained_models, response=response, in_use=False, erratic=False, as_good=True
    ).model
    table = matching(result.shap_importance, response=response)
    table = table[table.model.isin(others)].set_index("model")
    # A near tie is no disagreement: another factor must lie above this one's whole interval.
    differing = table.importance.groupby("model").max().gt(matching(table, factor=first).high)
    return " Most of the equally good models put another factor first." if differing.mean() > 0.5 else ""


@dataclass(frozen=True)
class Subject:
    """The responses that are shown. A figure of more than `size` of them continues in another."""

    dataset: Dataset
    result: Explanations
    names: list[str]

    @property
    def thorough(self) -> bool:
        return self.dataset.spec.effort == "thorough"

    @cached_property
    def explanations(self) -> dict[str, ShapValues]:
        rebuilt = partial(self.result.shap_values, self.dataset)
        return {name: rebuilt(name) for name in self.names}

    def staged(self, builder: Callable[..., Plot], size: int = PANEL_ROWS) -> list[Plot]:
        """From a builder of figures.explanation."""
        pages = [self.names[start : start + size] for start in range(0, len(self.names), size)]
        plots = [builder(self.dataset, self.result, names) for names in pages]
        return [replace(plot, name=f"{plot.name}-{k + 1}") if k else plot for k, plot in enumerate(plots)]

    def drawn(self, builder: Callable[..., Plot], size: int = PANEL_ROWS) -> list[Plot]:
        """From a builder of figures.shap_values."""

        def cautioned(dataset: Dataset, result: Explanations, names: list[str]) -> Plot:
            plot = builder([self.explanations[name] for name in names])
            return replace(plot, caption=plot.caption + caution(dataset, result, names))

        return self.staged(cautioned, size)


def body(subject: Subject) -> Iterator[Block]:
    yield from _importance(subject)
    yield from _effects(subject)
    yield from _interactions(subject)
    yield from _maps(subject)


def _importance(subject: Subject) -> Iterator[Block]:
    dataset, result = subject.dataset, subject.result
    table = tables.importance_table(dataset, result, subject.names)
    others = tables.other_importance_table(dataset, result, subject.names)
    bars, swarms = subject.staged(figures.importance_plot), subject.drawn(shap_values.beeswarm)
    tied = (
        " Where factors vary together, they rest partly on combinations that were never made, so such "
        "factors are ranked by their curves."
    )
    yield paragraph(
        *_refs(swarms),
        " shows how far each factor moves each run's prediction from the average (its SHAP value). These "
        f"values describe the models, and prove no cause.{tied if result.effects.tied.any() else ''}",
    )
    if steady := [name for name in subject.names if not result.how(name).erratic]:
        yield Bullets([finding(dataset, result, name) for name in steady])
    yield from swarms
    yield paragraph(
        Ref(table),
        " and ",
        *_refs(bars),
        " rank the factors by their mean absolute SHAP value in each model, and ",
        Ref(others),
        " gives two other measures.",
    )
    yield table
    yield from bars
    yield others


def _effects(subject: Subject) -> Iterator[Block]:
    asked = ExplainSettings.of(subject.dataset.spec).dependence
    count = len(asked) if asked else 3
    size = PANEL_ROWS if count <= 3 else 1
    first = {} if asked else {name: set(_drivers(subject.result, name).factor) for name in subject.names}
    yield from _introduced(
        subject.staged(partial(figures.partial_dependence_plot, top=count, first=first), size),
        " gives the average effect of each leading factor, in its own units.",
    )
    yield from _introduced(
        subject.drawn(partial(shap_values.dependence, factors=asked), size),
        " shows each effect run by run; vertical scatter at one value comes from interactions.",
    )
    if subject.thorough:
        yield from _introduced(subject.drawn(shap_values.waterfall, 3), " takes a typical prediction apart.")


def _interactions(subject: Subject) -> Iterator[Block]:
    dataset, result = subject.dataset, subject.result
    strengths = {
        name: matching(result.interaction_strengths, response=name).relative for name in subject.names
    }
    names = [name for name, own in strengths.items() if (own > NO_INTERACTION).any()]
    additive = listed(dataset.spec.label(name) for name in subject.names if name not in names)
    if additive and len(dataset.spec.factors) > 1:
        yield paragraph(f"In the model of {additive}, no factors interact.")
    if names:
        table = tables.interaction_table(dataset, result, names)
        yield paragraph(
            Ref(table), " lists the pairs whose joint effect is farthest from the sum of their own."
        )
        yield table
    if subject.thorough:
        drawn = replace(subject, names=names).drawn
        yield from _introduced(drawn(shap_values.interaction_summary, 3), " shows them run by run.")
        yield from _introduced(drawn(shap_values.interaction_dependence), " shows their shapes.")


def _maps(subject: Subject) -> Iterator[Block]:
    maps = subject.result.surface_maps
    size = max(1, 9 // len(ExplainSettings.of(subject.dataset.spec).surfaces or [None]))
    kinds = [
        (figures.surface_plot, maps, " maps the predictions over two factors."),
        (figures.ensemble_sd_plot, maps.dropna(subset="sd"), " maps how far an ensemble's members disagree."),
    ]
    if subject.thorough:
        kinds.append((figures.pair_dependence_plot, maps, " averages over the other factors instead."))
    for builder, frame, sentence in kinds:
        mapped = replace(subject, names=[name for name in subject.names if name in set(frame.response)])
        yield from _introduced(mapped.staged(builder, size), sentence)


def _introduced(plots: list[Plot], sentence: str) -> list[Block]:
    return [paragraph(*_refs(plots), sentence), *plots] if plots else []


def _refs(plots: list[Plot]) -> list[Inline]:
    """The first figure, and in brackets those that continue it."""
    rest: list[Inline] = []
    for plot in plots[1:]:
        rest += [", " if rest else " (with ", Ref(plot)]
    return [Ref(plots[0]), *rest, ")"] if rest else [Ref(plots[0])]
