"""Explanations for R: of a run's models, and of models fitted in R."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..explanation.result import Explanation, ExplanationSet
from .crossing import from_r, parts_of

if TYPE_CHECKING:
    from ..results import Results

Parts = list[dict[str, Any]]


def of_results(results: "Results", responses: list[str], models: list[str]) -> Parts:
    return _taken_apart(ExplanationSet.of(results, responses or None, models or None))


def of_function(
    predict: Callable, X: pd.DataFrame, stand_in: pd.DataFrame, own_background: bool, **options: Any
) -> Parts:
    """`stand_in` is X with the background beneath it, and `predict` takes a list of columns like its own.

    Only plain doubles are there as they are. Any other cell holds the first row with that cell's value, which
    R looks up, so that the model gets its own classes, levels and contrasts.
    """
    from ..explanation import explain

    def outputs(hybrids: pd.DataFrame) -> Any:
        return from_r(predict([column.to_numpy() for _, column in hybrids.items()]))

    background = stand_in.iloc[len(X) :] if own_background else None
    found = explain(outputs, stand_in.iloc[: len(X)], background, **options)
    each = found.explanations if isinstance(found, ExplanationSet) else [found]
    return _taken_apart(ExplanationSet([replace(own, data=X) for own in each]))


def _taken_apart(explained: ExplanationSet) -> Parts:
    return [parts_of(own) | {"importance": own.importance()} for own in explained.explanations]


def rebuilt(parts: Parts) -> ExplanationSet:
    return ExplanationSet([Explanation(**own | {"data": _shown(own["data"])}) for own in parts])


def _shown(data: pd.DataFrame) -> pd.DataFrame:
    return data.astype({name: "category" for name, column in data.items() if column.dtype.kind not in "iuf"})


def long(parts: Parts) -> pd.DataFrame:
    return rebuilt(parts).to_frame()


def strengths(parts: Parts) -> pd.DataFrame:
    return rebuilt(parts).interaction_strengths()
