"""The tables and figures on what drives the responses, with the prose that leads to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ...explanation.result import Explanation
from ...explanation.stored import Explanations, matching
from ...figures import explanation as figures
from ...figures import shap_values
from ...figures.style import Plot
from ...study.dataset import Dataset
from ...tables import explanation as tables
from ...tables.explanation_notes import caution
from ..blocks import Block, Heading, Inline, Ref, paragraph
from ..words import listed

PANEL_ROWS = 4  # More would not fit a page.
NO_INTERACTION = 1e-6  # Relative to the top factor's importance: rounding error.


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
    def explanations(self) -> dict[str, Explanation]:
        rebuilt = partial(self.result.explanation, self.dataset)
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
    yield Heading("Importance")
    yield from _importance(subject)
    yield Heading("Effects and interactions")
    yield from _effects(subject)
    yield from _interactions(subject)
    yield from _maps(subject)


def _importance(subject: Subject) -> Iterator[Block]:
    table = tables.importance_table(subject.dataset, subject.result, subject.names)
    others = tables.other_importance_table(subject.dataset, subject.result, subject.names)
    bars, swarms = subject.staged(figures.importance_plot), subject.drawn(shap_values.beeswarm)
    yield paragraph(
        "A SHAP value is how far one factor moves one row's prediction from the average prediction. ",
        *(Ref(table), " and ", *_refs(bars), " rank the factors by its mean size, "),
        *(*_refs(swarms), " shows each row, and ", Ref(others), " gives two other measures. "),
        "All of them describe models and not causes: where factors vary together in the data, equally good "
        "models can share the credit differently.",
    )
    yield table
    yield from (*bars, *swarms)
    yield others


def _effects(subject: Subject) -> Iterator[Block]:
    asked = subject.dataset.spec.explain.dependence
    count = len(asked) if asked else 3
    size = PANEL_ROWS if count <= 3 else 1
    scatters = subject.drawn(partial(shap_values.dependence, factors=asked), size)
    curves = subject.staged(partial(figures.partial_dependence_plot, top=count), size)
    yield paragraph(
        *_refs(scatters),
        " shows the shape of each effect row by row; vertical scatter at one value comes from interactions. ",
        *(*_refs(curves), " shows the average effect."),
    )
    yield from (*scatters, *curves)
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
        yield from _introduced(drawn(shap_values.interaction_summary, 3), " shows them row by row.")
        yield from _introduced(drawn(shap_values.interaction_dependence), " shows their shapes.")


def _maps(subject: Subject) -> Iterator[Block]:
    maps = subject.result.surface_maps
    size = max(1, 9 // len(subject.dataset.spec.explain.surfaces or [None]))
    kinds = [
        (figures.surface_plot, maps, " maps the predictions over two factors, with the others held fixed."),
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
