"""Explanations, tables and figures for R, which keeps only plain values, so that they survive saveRDS."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..explanation import Explanation, ExplanationSet
from .convert import from_r, parts_of

if TYPE_CHECKING:
    from ..results import Results

if TYPE_CHECKING:
    from ..figures.style import Plot
    from ..study.spec import Spec
    from ..tables.table import Table

Parts = list[dict[str, Any]]

Recipe = dict[str, Any]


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


def table_text(recipe: Recipe, target: str | None = None, name: str | None = None) -> str:
    """Plain text, or a block for pandoc's `target`."""
    table = _table(**recipe)
    return replace(table, name=name or table.name).to_pandoc(target) if target else repr(table)


def save_table(recipe: Recipe, path: str) -> None:
    _table(**recipe).save(path)


def figure_caption(recipe: Recipe) -> str:
    return _figure(**recipe).caption


def save_figure(recipe: Recipe, path: str) -> None:
    _figure(**recipe).save(path)


def _table(kind: str, given: dict[str, Any], wording: dict[str, Any]) -> "Table":
    from ..tables import audit, description, designs, table

    builders: dict[str, Any] = {
        "frame": table,
        "summary": description.summary_table,
        "correlations": description.pairs_table,
        "pca": description.pca_table,
        "audit": audit.audit_table,
        "confirmation": lambda results, frame: designs.confirmation_table(results.dataset, frame),
        "pareto": _chosen,
        "results": lambda results, name: _named(results.tables, "table", name),
    }
    return replace(builders[kind](**given), **{key: str(text) for key, text in wording.items()})


def _figure(kind: str, given: dict[str, Any]) -> "Plot":
    from ..figures import confirmation, description

    builders: dict[str, Any] = {
        "correlations": description.correlation_heat_map,
        "pca": description.pca_plot,
        "confirmation": lambda results, frame: confirmation.confirmation_plot(results.dataset.spec, frame),
        "pareto": _front,
        "explanation": _shap,
        "results": lambda results, name: _named(results.figures, "figure", name),
    }
    return builders[kind](**given)


def _named(exhibits: dict[str, Any], what: str, name: str | None) -> Any:
    if name is None:
        raise MixwrightError(f"Name the {what}. These results have {quoted(exhibits, 60)}.")
    if name not in exhibits:
        raise unknown(what, name, exhibits)
    return exhibits[name]


def _spec(goals: dict[str, Any]) -> "Spec":
    from ..study.spec import Response, Spec

    return Spec(factors={}, responses={name: Response(goal=goal) for name, goal in goals.items()})


def _chosen(front: pd.DataFrame, goals: dict[str, Any]) -> "Table":
    from ..search.tradeoffs import chosen_rows
    from ..tables.designs import recipes_table

    return recipes_table(
        _spec(goals), chosen_rows(front), list(front.columns.drop(["role", "ideal_distance"]))
    )


def _front(front: pd.DataFrame, goals: dict[str, Any], tradeoffs: pd.DataFrame) -> "Plot":
    from ..figures.fronts import tradeoffs_plot

    if len(goals) < 2:
        raise MixwrightError("A front can be drawn for two goals or more, and this one has one.")
    return tradeoffs_plot(_spec(goals), front, list(goals), tradeoffs)


def _shap(parts: Parts, kind: str, options: dict[str, Any]) -> "Plot":
    from ..figures.shap_values import KINDS

    builder = _named(KINDS, "plot", kind)
    known = list(signature(builder).parameters)[1:]
    for name in options.keys() - set(known):
        raise unknown(f"option of a {kind} plot:", name, known)
    if options.get("pairs") and isinstance(options["pairs"][0], str):
        options = options | {"pairs": [options["pairs"]]}
    return builder(rebuilt(parts), **options)
