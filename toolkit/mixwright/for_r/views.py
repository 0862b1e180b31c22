"""Explanations, tables and figures for R, which keeps only plain values, so that they survive saveRDS."""

import json
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from inspect import signature
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..explanation import Explanation, ExplanationSet
from ..shap.values import SCALES
from .convert import from_r, parts_of

if TYPE_CHECKING:
    from ..figures.style import Plot
    from ..results import Results
    from ..study.spec import Spec
    from ..tables.table import Table

Parts = list[dict[str, Any]]

Recipe = dict[str, Any]


def of_results(results: "Results", responses: list[str], models: list[str]) -> Parts:
    found = []
    for name in results.explanations.chosen(responses or None):
        about = {
            "synthetic": results.dataset.spec.synthetic,
            "usable": name not in results.explanations.unskilful,
        }
        found += [
            _taken_apart(own) | about
            for own in ExplanationSet.of(results, [name], models or None).explanations
        ]
    return found


def of_function(
    predict: Callable,
    X: pd.DataFrame,
    stand_in: pd.DataFrame,
    own_background: bool,
    output: dict,
    **options: Any,
) -> Parts:
    """`stand_in` is X with the background beneath it, and `predict` takes a list of columns like its own.

    Only plain doubles are there as they are. Any other cell holds the first row with that cell's value, which
    R looks up, so that the model gets its own classes, levels and contrasts. `output` has what R knows of a
    model's only output: its `response` and `scale`.
    """
    from ..explanation import explain

    def outputs(hybrids: pd.DataFrame) -> Any:
        return from_r(predict([column.to_numpy() for _, column in hybrids.items()]))

    background = stand_in.iloc[len(X) :] if own_background else None
    found = explain(outputs, stand_in.iloc[: len(X)], background, **options)
    each = found.explanations if isinstance(found, ExplanationSet) else [replace(found, **output)]
    return [_taken_apart(replace(own, data=X)) | {"synthetic": False, "usable": True} for own in each]


def _taken_apart(own: Explanation) -> dict[str, Any]:
    return parts_of(own) | {
        "importance": own.importance(),
        "headings": {name: own.heading(name) for name in (*own.factors, own.response)},
        "title": own.response + SCALES[own.scale],
    }


def rebuilt(parts: Parts) -> ExplanationSet:
    kept = [{field.name: own[field.name] for field in fields(Explanation)} for own in parts]
    return ExplanationSet([Explanation(**own | {"data": _shown(own["data"])}) for own in kept])


def _shown(data: pd.DataFrame) -> pd.DataFrame:
    return data.astype({name: "category" for name, column in data.items() if column.dtype.kind not in "iuf"})


def long(parts: Parts) -> pd.DataFrame:
    return rebuilt(parts).to_frame()


def strengths(parts: Parts) -> pd.DataFrame:
    return rebuilt(parts).interaction_strengths()


def frozen(table: "Table") -> str:
    """As JSON, for a table whose source R does not keep. Its cells may mix numbers and text."""
    cells = {"frame": table.frame.to_dict("list"), "columns": list(map(asdict, table.columns))}
    return json.dumps(parts_of(table) | cells)


def _thawed(text: str) -> "Table":
    from ..tables.layout import Column
    from ..tables.table import Table

    parts = json.loads(text)
    cells = {"frame": pd.DataFrame(parts["frame"]), "columns": [Column(**own) for own in parts["columns"]]}
    return Table(**parts | cells)


def table_text(recipe: Recipe, target: str | None = None, name: str | None = None) -> str:
    """Plain text, or a block for pandoc's `target`."""
    table = _table(**recipe)
    return replace(table, name=name or table.name).to_pandoc(target) if target else repr(table)


def save_table(recipe: Recipe, path: str) -> None:
    _table(**recipe).save(path)


def figure_caption(recipe: Recipe) -> str:
    return _figure(**recipe).caption


def save_figure(recipe: Recipe, path: str, **look: Any) -> None:
    _figure(**recipe).save(path, **look)


def explorer_block(recipe: Recipe) -> str:
    from ..tables.writers import raw_block

    return raw_block("html", recipe["results"].explorer(recipe["model"]).to_html())


def save_explorer(recipe: Recipe, path: str) -> None:
    recipe["results"].explorer(recipe["model"]).save(path)


def _table(kind: str, given: dict[str, Any], wording: dict[str, Any]) -> "Table":
    from ..tables import audit, description, designs

    builders: dict[str, Any] = {
        "frame": _any_frame,
        "frozen": lambda tables, name: _thawed(_named(tables, "table", name)),
        "summary": description.summary_table,
        "correlations": description.pairs_table,
        "pca": description.pca_table,
        "audit": audit.audit_table,
        "confirmation": lambda results, frame: designs.confirmation_table(results.dataset, frame),
        "pareto": _chosen,
        "results": lambda results, name: _named(results.tables, "table", name),
    }
    return replace(builders[kind](**given), **{key: str(text) for key, text in wording.items()})


def _any_frame(styles: dict[str, dict[str, Any]], **given: Any) -> "Table":
    """`styles` has fields of a Column, by its header."""
    from ..tables import table

    made = table(**given)
    return replace(made, columns=[replace(own, **styles.get(own.header, {})) for own in made.columns])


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
        raise MixwrightError(f"Name the {what}. Choose from {quoted(exhibits, 60)}.")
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
    return replace(builder(rebuilt(parts), **options), synthetic=parts[0]["synthetic"])
