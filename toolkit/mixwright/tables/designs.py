"""Tables of recipes, predictions and confirmations. Each takes plain frames, and a Spec for labels."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from math import floor, isfinite, log10

import pandas as pd

from ..frames import change_column, interval_columns, row_names
from ..search.tradeoffs import BASELINE, recipe_labels, role_label
from ..study.dataset import Dataset
from ..study.spec import Spec
from ..text import decimals_of, listed, notation, number, percent
from .layout import Column
from .table import Table

MOST_ACROSS = 8
FINEST = 4  # Decimals, as on an analytical balance.
NEAREST = "The nearest run is given by its row in the data."


def recipes_table(spec: Spec, recipes: pd.DataFrame, names: Sequence[str] = (), note: str = "") -> Table:
    """A row for each recipe, which has a `role`. Factors are printed as they were evaluated.

    `names` picks the columns; by default they are all the study's factors, responses and formulas present.
    """
    names = names or [name for name in (*spec.factors, *spec.responses, *spec.formulas) if name in recipes]
    frame = recipes.assign(role=[role_label(role, spec) for role in recipes["role"]])
    columns = [_variable(spec, recipes[name], recipes["role"] != BASELINE) for name in names]
    if "chance" in recipes and (recipes["chance"] < 1).any():
        frame["chance"] = 100 * frame["chance"].clip(upper=0.99)  # No batch is certain.
        columns.append(Column("chance", "Chance", "%", decimals=0))
        note = f"{note} Chance is that one new batch meets all limits on the responses.".strip()
    if "nearest_row" in recipes:
        columns.append(Column("nearest_row", "Nearest run", kind="count"))
        note = f"{note} {NEAREST}".strip()
    if "extrapolated" in recipes and recipes["extrapolated"].any():
        columns.append(Column("extrapolated", "Extrapolated", kind="text"))
    if len(columns) > MOST_ACROSS + 1:
        frame, columns = _turned(frame, columns)
    else:
        columns.insert(0, Column("role", "Recipe", kind="text"))
    return Table("recipes", "Recommended recipes", frame, columns, note, synthetic=spec.synthetic)


def _variable(spec: Spec, values: pd.Series, proposed: pd.Series) -> Column:
    name, numeric = str(values.name), pd.api.types.is_numeric_dtype(values)
    decimals = None
    if numeric and name in spec.factors:  # A baseline from the data may carry a spreadsheet's dozen decimals.
        decimals = min(_decimals(values), _decimals(values[proposed]) + 1)
    return Column(name, spec.label(name), spec.unit(name), "number" if numeric else "text", decimals=decimals)


def _decimals(settings: Iterable[float]) -> int:
    """In full, unless that is finer than a lab weighs, as where a spreadsheet computed the settings.

    The largest then gets five digits.
    """
    values = [value for value in settings if isfinite(value)]
    full = decimals_of(*values)
    return full if full <= FINEST else min(full, max(0, FINEST - floor(log10(max(map(abs, values))))))


def recipe_card(
    spec: Spec, recipe: pd.Series, coverage: float, caption: str, guessed: Collection[str] = ()
) -> Table:
    """One recipe: its settings, and beside them what it should give. The `guessed` have no usable model."""
    settings = pd.DataFrame(
        {
            "factor": spec.heading(name),
            "setting": value if isinstance(value := recipe[name], str) else number(value, _decimals([value])),
        }
        for name in spec.factors
    )
    outcomes = pd.DataFrame(
        {
            "property": spec.heading(name),
            "value": _predicted(recipe, name, name in spec.responses)
            + (", a guess" if name in guessed else ""),
            "aim": _aim(spec, name),
        }
        for name in (*spec.responses, *spec.formulas)
    )
    columns = [
        Column("factor", "Factor", kind="text", missing=""),
        Column("setting", "Setting", kind="text", missing=""),
    ]
    if len(outcomes):
        header = f"Predicted ({percent(coverage)} interval)"
        columns += [
            Column("property", "Property", kind="text", missing=""),
            Column("value", header, kind="text", missing=""),
            Column("aim", "Aim", kind="text", missing=""),
        ]
    frame = pd.concat([settings, outcomes], axis="columns")
    return Table("recipe", caption, frame, columns, synthetic=spec.synthetic)


def _predicted(recipe: pd.Series, name: str, with_interval: bool) -> str:
    if name not in recipe:
        return "no usable model"
    ends = [recipe[end] for end in interval_columns(name)] if with_interval else []
    text = notation([recipe[name], *ends]).text
    return text(recipe[name]) + (f" ({text(ends[0])} to {text(ends[1])})" if ends else "")


def _aim(spec: Spec, name: str) -> str:
    goal = (spec.responses.get(name) or spec.formulas[name]).goal
    words = {None: "", "max": "high", "min": "low"}
    way = f"near {number(goal, decimals_of(goal))}" if isinstance(goal, float) else words[goal]
    return ", ".join(filter(None, [way, limits_text(spec, name)]))


def _turned(frame: pd.DataFrame, columns: list[Column]) -> tuple[pd.DataFrame, list[Column]]:
    """Recipes side by side, for more factors than fit across a page."""
    rows = [
        [f"{column.header} ({column.unit})" if column.unit else column.header]
        + [value if column.kind == "text" else number(value, column.decimals) for value in frame[column.key]]
        for column in columns
    ]
    headers = [Column(str(k), role) for k, role in enumerate(frame["role"], start=1)]
    return pd.DataFrame(rows).rename(columns=str), [Column("0", "Setting", kind="text"), *headers]


def predicted_table(
    spec: Spec,
    recipes: pd.DataFrame,
    changes: pd.DataFrame,
    measured: pd.DataFrame,
    coverage: float,
    note: str = "",
) -> Table:
    """What each recipe should give. `measured` is the data, indexed by row, for the nearest experiments."""
    relative = changes.set_index(["role", "variable"])["relative_change"]
    records = [
        {
            "variable": spec.heading(name),
            "role": role_label(recipe["role"], spec),
            "value": recipe[name],
            **dict(zip(("low", "high"), map(recipe.get, interval_columns(name)), strict=True)),
            "change": None if recipe["role"] == BASELINE else 100 * relative[recipe["role"], name],
            "measured": measured.at[recipe["nearest_row"], name] if name in measured else None,
        }
        for name in (*spec.responses, *spec.formulas)
        if name in recipes
        for recipe in recipes.to_dict("records")
    ]
    columns = [
        Column("role", "Recipe", kind="text"),
        Column("value", f"Predicted [{percent(coverage)} interval]", interval=("low", "high"), scale="group"),
        Column("change", "Change from the baseline", "%", decimals=1),
        Column("measured", "Measured in the nearest run", scale="group"),
    ]
    note = f"Changes divide by the size of the baseline's prediction. {note}".strip()
    caption = "Predicted properties of the recommended recipes"
    return Table(
        "recipe-predictions",
        caption,
        pd.DataFrame(records),
        columns,
        note,
        group="variable",
        synthetic=spec.synthetic,
    )


def ranges_table(spec: Spec, ranges: pd.DataFrame) -> Table:
    """Median, quartiles and range of each variable over the front."""
    headers = {
        "min": "Minimum",
        "q1": "Lower quartile",
        "median": "Median",
        "q3": "Upper quartile",
        "max": "Maximum",
    }
    frame = ranges.assign(
        part=["Settings" if name in spec.factors else "Predictions" for name in ranges["variable"]],
        variable=ranges["variable"].map(spec.heading),
    )
    columns = [Column(key, header, scale="row") for key, header in headers.items()]
    note = f"n = {ranges['n'].max():,} recipes. Quartiles interpolate linearly."
    caption = "Spread of the settings and predictions over the Pareto front"
    return Table(
        "front-ranges",
        caption,
        frame,
        [Column("variable", "Variable", kind="text"), *columns],
        note,
        "part",
        synthetic=spec.synthetic,
    )


def counts_table(counts: pd.DataFrame) -> Table:
    """How many recipes of each scenario are left after each step. A step that dropped none is left out."""
    steps = {
        "evaluated": "Evaluated",
        "own_front": "On its own front",
        "pooled": "On the pooled front",
        "screened": "After the screen",
        "kept": "After thinning",
    }
    totals = counts[list(steps)].sum()
    frame = (
        pd.concat([counts, pd.DataFrame([{"scenario": "Total", **totals}])]) if len(counts) > 1 else counts
    )
    columns = [Column(key, steps[key], kind="count") for key in totals.index[totals.diff() != 0]]
    note = "A recipe is on a front if no other is as good in every goal and better in one."
    caption = "Recipes left after each step of the search"
    return Table(
        "front-counts", caption, frame, [Column("scenario", "Scenario", kind="text"), *columns], note
    )


def tradeoffs_table(spec: Spec, tradeoffs: pd.DataFrame) -> Table:
    frame = tradeoffs.assign(x=tradeoffs["x"].map(spec.label), y=tradeoffs["y"].map(spec.label))
    columns = [
        Column("x", "First goal", kind="text"),
        Column("y", "Second goal", kind="text"),
        Column("pearson", "Pearson r", decimals=2),
        Column("spearman", "Spearman ρ", decimals=2),
    ]
    note = "The points of a front are no random sample, so no p-values are given."
    return Table(
        "front-tradeoffs",
        "Correlations between the goals along the Pareto front",
        frame,
        columns,
        note,
        synthetic=spec.synthetic,
    )


def prediction_table(
    spec: Spec, predicted: pd.DataFrame, coverage: float, guessed: Collection[str] = ()
) -> Table:
    """From `Results.predict`. Rows go by their own names, if any. The `guessed` have no usable model."""
    responses = [name for name in spec.responses if interval_columns(name)[0] in predicted]
    columns = []
    for name in (*responses, *(name for name in spec.formulas if name in predicted)):
        interval = interval_columns(name) if name in responses else None
        columns.append(Column(name, spec.label(name), spec.unit(name), interval=interval))
        if (change := change_column(name)) in predicted:
            columns.append(Column(change, f"Change in {spec.label(name)}", spec.unit(name)))
    # The rows' names get the empty key, which no column of a study can have.
    frame = predicted.assign(**{"": row_names(predicted, spec.factors)})
    frame["extrapolated"] = frame["extrapolated"].map({True: "yes", False: "no"})
    columns = [Column("", "Row", kind="text"), *columns, Column("extrapolated", "Extrapolated", kind="text")]
    note = (
        f"In brackets is the {percent(coverage)} prediction interval. An extrapolated row lies outside what "
        "was studied, where the interval may not hold."
    )
    if guessed:
        names = listed(map(spec.label, guessed), "or")
        note += f" There is no usable model of {names}, so go by the interval alone."
    return Table("predictions", "Predictions", frame, columns, note, synthetic=spec.synthetic)


def confirmation_table(dataset: Dataset, frame: pd.DataFrame) -> Table:
    """`frame` is as from Results.confirm."""
    spec, first = dataset.spec, frame.iloc[0]
    shown = frame.assign(
        recipe=recipe_labels(frame, spec),
        response=frame["response"].map(spec.heading),
        relative_error=100 * frame["relative_error"],
    )
    columns = [
        Column("recipe", "Recipe", kind="text"),
        Column(
            "predicted",
            f"Predicted [{percent(first['coverage'])} interval]",
            interval=("low", "high"),
            scale="group",
        ),
        Column("mean", "Measured", spread="sd", scale="group"),
        Column("n", "n", kind="count"),
        Column("relative_error", "Relative error", "%", decimals=2),
        Column("inside", "Inside the interval", kind="text"),
    ]
    if (limits := frame["response"].map(partial(limits_text, spec))).any():
        shown["met"] = (frame["n_met"].astype(str) + " of " + frame["n"].astype(str) + " " + limits).where(
            limits != "", ""
        )
        columns.append(Column("met", "Batches within limits", kind="text"))
    if frame["extrapolated"].any():
        columns.append(Column("extrapolated", "Extrapolated", kind="text"))
    note = (
        f"Measured values are the mean ± SD of n replicates. Relative error = |predicted − measured| / "
        f"|{first['denominator']}|. {frame['inside'].sum()} of {len(frame)} means fell inside their interval."
    )
    caption = "Predicted and measured properties of the confirmation runs"
    return Table("confirmation", caption, shown, columns, note, group="response", synthetic=spec.synthetic)


def limits_text(spec: Spec, name: str) -> str:
    """As in "≥ 15 and ≤ 20", or "" for a response or formula without limits."""
    part = spec.responses.get(name) or spec.formulas[name]
    ends = (("≥", part.min), ("≤", part.max))
    return listed(f"{sign} {number(end, decimals_of(end))}" for sign, end in ends if end is not None)
