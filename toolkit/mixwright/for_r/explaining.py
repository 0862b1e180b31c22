"""Explanations for R: of a run's models, and of models fitted in R."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..explanation.result import Explanation, ExplanationSet
from .crossing import from_r, parts_of

if TYPE_CHECKING:
    from ..results import Results

Parts = list[dict[str, Any]]


def of_results(results: "Results", responses: list[str], models: list[str]) -> Parts:
    return _taken_apart(ExplanationSet.of(results, responses or None, models or None))


def of_function(
    predict: Callable, X: pd.DataFrame, picks: np.ndarray, own_background: bool, **options: Any
) -> Parts:
    """R's values never leave R, so the model gets them with their own classes, levels and contrasts.

    `picks` stands in for X with the background beneath it: each cell is the first row with that cell's value.
    `predict` takes such a matrix.
    """
    from ..explanation import explain

    def outputs(hybrids: np.ndarray) -> Any:
        return from_r(predict(np.asfortranarray(hybrids, dtype=np.int32)))

    found = explain(outputs, picks[: len(X)], picks[len(X) :] if own_background else None, **options)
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
