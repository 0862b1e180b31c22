"""What drives one response, in plain words."""

import pandas as pd

from ...explanation.stored import Explanations, matching
from ...study.dataset import Dataset
from ...tables.explanation_notes import caution
from ...tables.numbers import percent
from ..blocks import Paragraph, Strong, paragraph
from ..words import listed

MOST_DRIVERS = 3
LEAST_DRIVER = 0.25  # Relative to the top factor's importance.
STEADY_TREND = 0.7  # The rank correlation from which a factor is said to raise or lower a response.
NOTABLE_INTERACTION = 0.2  # Relative to the top factor's importance.


def finding(dataset: Dataset, result: Explanations, response: str) -> Paragraph:
    name, drivers = Strong(dataset.spec.label(response)), _drivers(result, response)
    if response in result.unskilful or drivers.empty:
        return paragraph(name, ": no drivers are named, because its model was not shown to beat the mean.")
    shares = [percent(share) for share in drivers.share]
    shares[0] += " of the total importance"
    named = (
        f"{dataset.spec.label(own)} ({share})" for own, share in zip(drivers.factor, shares, strict=True)
    )
    sentences = [
        f" depends most on {listed(named)}.",
        _directions(dataset, drivers),
        _interaction(dataset, result, response),
        _dissent(result, response, drivers.factor.iloc[0]),
        caution(dataset, result, [response]),
    ]
    return paragraph(name, "".join(sentences))


def _drivers(result: Explanations, response: str) -> pd.DataFrame:
    ranked = matching(result.shap_importance, response=response, model=result.how(response).model)
    return ranked[ranked.importance > LEAST_DRIVER * ranked.importance.max()].head(MOST_DRIVERS)


def _directions(dataset: Dataset, drivers: pd.DataFrame) -> str:
    labels, category = drivers.factor.map(dataset.spec.label), drivers.factor.isin(dataset.schema.levels)
    kinds = {
        "rises with": labels[drivers.trend >= STEADY_TREND],
        "falls with": labels[drivers.trend <= -STEADY_TREND],
        "is highest with": (labels + " " + drivers.highest)[category],
        "has no single trend in": labels[~category & ~(drivers.trend.abs() >= STEADY_TREND)],
    }
    *first, last = (f"{verb} {listed(names)}" for verb, names in kinds.items() if len(names))
    clauses = f"{', '.join(first)}, and {last}" if first else last
    return f" In the model it {clauses.removesuffix('.')}."


def _interaction(dataset: Dataset, result: Explanations, response: str) -> str:
    pairs = matching(result.interaction_strengths, response=response)
    if not (pairs.relative >= NOTABLE_INTERACTION).any():
        return ""
    return f" {listed(pairs[['factor', 'partner']].iloc[0].map(dataset.spec.label))} interact most."


def _dissent(result: Explanations, response: str, first: str) -> str:
    others = matching(result.explained_models, response=response, in_use=False, erratic=False).model
    table = matching(result.shap_importance, response=response)
    table = table[table.model.isin(others)].set_index("model")
    # A near tie is no disagreement: another factor must lie above this one's whole interval.
    differing = table.importance.groupby("model").max().gt(matching(table, factor=first).high)
    return " Most of the other models put another factor first." if differing.mean() > 0.5 else ""
