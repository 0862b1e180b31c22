"""Sentences that the explain stage's tables, figures and prose share."""

from collections.abc import Sequence

import pandas as pd

from ..explanation.stored import BLEND, Explanations, matching
from ..models import label
from ..report.words import counted, listed
from ..study.dataset import Dataset


def model_label(name: str) -> str:
    return "Blend in use" if name == BLEND else label(name)


def provenance(how: pd.DataFrame) -> str:
    """Which rows and background these `explained_models` rest on, and which of them are sampled."""
    own, rest = how[how.in_use], how[~how.in_use]
    rows = count_span(own.rows)
    rows += f" in {count_span(own.groups, 'group')}" if (own.groups < own.rows).any() else ""
    rows += f", drawn from {count_span(own.available)}" if (own.rows < own.available).any() else ""
    rows += f" (other models: {count_span(rest.rows)})" if set(rest.rows) - set(own.rows) else ""
    sampled = listed(how.label[~how.exact].unique())
    kind = f"sampled estimates, with stored standard errors, for {sampled}" if sampled else "exact"
    return f"SHAP values are {kind}; {rows}; background of {count_span(own.background)}."


def caution(dataset: Dataset, result: Explanations, responses: Sequence[str]) -> str:
    """What a reader must know about the models that are shown for these responses. It starts with a space."""
    how = matching(result.models_of(responses), in_use=True)
    names, weak = how.response.map(dataset.spec.label), how.response.isin(result.unskilful)
    sentences = []
    if how.erratic.any():
        sentences.append(
            f" The model of {listed(names[how.erratic])} is erratic between studied combinations."
        )
    if weak.any():
        sentences.append(
            f" No model was shown to beat the mean for {listed(names[weak])}, so this may be noise."
        )
    return "".join(sentences)


def erratic_labels(how: pd.DataFrame) -> str:
    return listed(map(model_label, how.model[how.erratic & ~how.in_use].unique()))


def cut_short(dataset: Dataset, top: int) -> str:
    count = len(dataset.spec.factors)
    return f"The first {top} of {count} factors are shown. " if count > top else ""


def count_span(counts: pd.Series, noun: str = "row") -> str:
    """103 rows, or 90 to 103 rows."""
    return ("" if counts.nunique() == 1 else f"{counts.min():,} to ") + counted(counts.max(), noun)
