"""What drives each response."""

from collections.abc import Iterator

from ...explanation.stored import Explanations
from ...explanation.summaries import LEVEL
from ...study.dataset import Dataset
from ...tables.explanation_notes import provenance
from ...tables.numbers import number, percent
from ..blocks import Block, Bullets, Heading, Section, paragraph
from ..words import listed
from .explain_body import Subject, body
from .explain_findings import finding

TITLE = "What drives the responses"


def section(dataset: Dataset, result: Explanations) -> Section:
    """A response whose model was not shown to beat the mean gets a sentence, and no table or figure."""
    if not result.responses:
        return Section(TITLE, [], [paragraph("No response has a model to explain.")], [])
    shown = [name for name in result.responses if name not in result.unskilful]
    findings = Bullets([finding(dataset, result, name) for name in result.responses])
    blocks = [*_left_out(dataset, result), *_erratic(dataset, result, shown)]
    blocks += body(Subject(dataset, result, shown)) if shown else []
    return Section(
        TITLE, [Heading(TITLE), findings], blocks, [paragraph(" ".join(_methods(dataset, result)))]
    )


def _left_out(dataset: Dataset, result: Explanations) -> Iterator[Block]:
    if weak := listed(map(dataset.spec.label, result.unskilful)):
        yield paragraph(f"Nothing is shown for {weak}, where no model was shown to beat the mean.")


def _erratic(dataset: Dataset, result: Explanations, names: list[str]) -> Iterator[Block]:
    erratic = [name for name in names if result.how(name).erratic]
    swings = (f"{dataset.spec.label(name)} ({number(result.how(name).swing, 1)} times)" for name in erratic)
    if erratic:
        yield paragraph(
            "SHAP values mix the factors of different rows. On such rows, the predictions of the model in "
            f"use spread far more widely than the measurements for {listed(swings)}, so its own SHAP values "
            "may say little about the data. Without compare.use, a steady model is chosen."
        )


def _methods(dataset: Dataset, result: Explanations) -> Iterator[str]:
    how = result.explained_models
    yield (
        "SHAP values are interventional, for models fitted to all rows: a factor that is left out of a "
        "coalition takes its value from each background row in turn. A category counts as one factor."
    )
    yield provenance(how)
    if (how[["rows", "background"]].min(axis=1) < how.available).any():
        yield (
            f"Each subset of rows is the one, of many random draws (seed {dataset.spec.seed}), whose factor "
            "means were nearest the whole table's."
        )
    if not how.exact.all():
        yield "Sampled values average over random orders of the factors and their reverses."
    yield (
        "A pair's interaction value is half of its Shapley interaction index, and the main effect is what "
        f"remains of the SHAP value. The {percent(LEVEL)} intervals of importance are percentiles of "
        f"{dataset.spec.explain.bootstrap:,} bootstrap resamples of whole groups. They cover the choice of "
        "explained rows, and not the uncertainty of the model."
    )
