"""Tables of the terms, the equations, Tukey's test, and training beside test scores."""

from typing import Any

import pandas as pd

from ...models import label
from ...stats.accuracy import CLOSE
from ...stats.terms import BLEND
from ...study.spec import Spec
from ...tables.layout import Column
from ...tables.table import Table
from ...text import Notation, listed, notation, percent
from . import LEVEL, Classical

SOURCES = {"block": "Blocks", BLEND: "Linear blending", "readings": "Repeated readings"}
LINKS = {"log": "ln", "logit": "logit"}
MOST_ALIASES = 2  # The rest are in term_anova.csv.


def on_scale(spec: Spec, response: str, transform: str) -> str:
    """Strength (MPa), or ln Strength (MPa)."""
    return f"{LINKS.get(transform, '')} {spec.heading(response)}".strip()


def source_name(spec: Spec, row: Any) -> str:
    if row.source == "square":
        return f"{spec.label(row.factor)}²"
    first = spec.label(row.factor) if row.factor else SOURCES.get(row.source, row.source.capitalize())
    return f"{first} × {spec.label(row.partner)}" if row.partner else first


def _with_aliases(name: str, aliases: str) -> str:
    others = aliases.split("; ")
    more = ", …" if len(others) > MOST_ALIASES else ""
    return f"{name} (with {', '.join(others[:MOST_ALIASES])}{more})" if aliases else name


def _headings(spec: Spec, result: Classical) -> dict[str, str]:
    return {
        row.response: on_scale(spec, row.response, row.transform) for row in result.equations.itertuples()
    }


def anova_table(spec: Spec, result: Classical) -> Table:
    anova, fits = result.anova, result.equations
    frame = anova.assign(
        response=anova["response"].map(_headings(spec, result)),
        source=[_with_aliases(source_name(spec, row), row.aliases) for row in anova.itertuples()],
        share=100 * anova["share"],
    )
    overlap = (
        (anova["ss"] - anova["adjusted_ss"]).abs()
        > 1e-6 * anova["ss"].where(anova["source"] == "total").bfill()
    ).any()
    columns = [
        Column("source", "Source", kind="text"),
        Column("df", "df", kind="count"),
        Column("ss", "Sequential SS" if overlap else "Sum of squares", scale="group"),
        Column("share", "Share", "%", decimals=1),
        *([Column("adjusted_ss", "Adjusted SS", scale="group")] if overlap else []),
        # Row by row, 306827 could stand above 2.80 × 10⁶.
        Column("ms", "Mean square", scale="group" if notation(anova["ms"]).scientific else "row", missing=""),
        Column("f", "F", decimals=2, missing=""),
        Column("p", "p", kind="p", missing=""),
    ]
    sources, saturated = set(anova["source"]), fits["terms"] == fits["n"]
    notes = {
        f"n = {listed(dict.fromkeys(fits['n']))}. Share is of the total sum of squares (SS).": True,
        "It rests on the sequential SS. Tests rest on the adjusted SS: what a term adds to all that do not "
        "contain it (type II).": overlap,
        "F and p allow for an error that the rows of one group share.": (fits["groups"] < fits["n"]).any(),
        "Lack of fit is tested against pure error.": "pure error" in sources,
        "Repeated readings of a run are no part of the pure error.": "readings" in sources,
        "The runs cannot tell a term from those in its brackets.": anova["aliases"].ne("").any(),
        "A saturated design leaves no error for F; any p is by Lenth's method.": saturated.any(),
        "Terms were selected on these data, so p-values are too small.": fits["dropped"].any(),
    }
    note = " ".join(text for text, applies in notes.items() if applies)
    return Table("anova-terms", "Analysis of variance, term by term", frame, columns, note, group="response")


def term_name(spec: Spec, row: Any) -> str:
    pairs = ((row.factor, row.level), (row.partner, row.partner_level))
    names = [
        f"[{spec.label(name)} = {level}]" if level else spec.label(name) for name, level in pairs if name
    ]
    return f"{names[0]}²" if row.factor and row.factor == row.partner else " × ".join(names)


def significant(value: float, digits: int) -> str:
    """To so many digits, less any zeros at the end."""
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    places, plain = len(mantissa.rstrip("0").split(".")[1]), -6 < int(exponent) < 7
    return (Notation(max(0, places - int(exponent))) if plain else Notation(places, True)).text(value)


def equations_table(spec: Spec, result: Classical) -> Table:
    """A column for each response. A term that an equation lacks is left empty."""
    terms, digits = result.equation_terms, result.equations.set_index("response")["digits"]
    rows: dict[str, dict[str, str]] = {}
    keys = {response: f"y{k}" for k, response in enumerate(digits.index)}
    for row in terms.itertuples():
        name = term_name(spec, row) or "Constant"
        rows.setdefault(name, {"term": name})[keys[row.response]] = significant(
            row.coefficient, digits[row.response]
        )
    headings = _headings(spec, result)
    columns = [
        Column("term", "Term", kind="text"),
        *(Column(key, headings[name], missing="") for name, key in keys.items()),
    ]
    caption = "Coefficients of the fitted equations, in real units"
    return Table(
        "equations", caption, pd.DataFrame(list(rows.values())), columns, equation_note(spec, result)
    )


def equation_note(spec: Spec, result: Classical) -> str:
    terms, fits = result.equation_terms, result.equations
    used = [name for name in spec.factors if terms[["factor", "partner"]].eq(name).any(axis=None)]
    units = listed(f"{spec.label(name)} in {spec.unit(name)}" for name in used if spec.unit(name))
    notes = [f"The equations hold among the studied recipes only{f', with {units}' if units else ''}."]
    if terms["level"].ne("").any():
        notes.append("A condition in square brackets counts as 1 where it holds, and otherwise as 0.")
    for row in fits[fits["transform"] == "logit"].itertuples():
        notes.append(f"For {spec.label(row.response)}, logit y is ln((y − {row.low:g})/({row.high:g} − y)).")
    if result.anova["aliases"].ne("").any():
        notes.append("A term holds the effect of its aliases too, which matters between the runs' settings.")
    return " ".join(notes + (["Blocks are averaged over."] if spec.block else []))


def fit_table(spec: Spec, result: Classical) -> Table:
    frame = result.equations.assign(response=result.equations["response"].map(_headings(spec, result)))
    columns = [
        Column("response", "Response", kind="text"),
        Column("n", "n", kind="count"),
        Column("terms", "Coefficients", kind="count"),
        Column("sd", "Residual SD", scale="row"),
        Column("r2", "R²", decimals=3),
        Column("adjusted_r2", "Adjusted R²", decimals=3),
        Column("predicted_r2", "Predicted R²", decimals=3),
    ]
    left_out = "group" if (frame["groups"] < frame["n"]).any() else "run"
    note = f"Predicted R² is 1 − PRESS/SST, with each {left_out} left out in turn."
    if frame["predicted_r2"].isna().any():
        note += f" It is undefined where the equation cannot be fitted without some {left_out}."
    return Table("equation-fit", "How well the equations fit and predict", frame, columns, note)


def tukey_table(spec: Spec, result: Classical) -> Table:
    means, alone = result.tukey_means, len(spec.factors) == 1
    spread = alone and not spec.block and means["sd"].notna().any()  # Else it would hold other effects.
    titles = [f"{spec.heading(row.response)} by {spec.label(row.factor)}" for row in means.itertuples()]
    columns = [
        Column("level", "Level", kind="text"),
        Column("n", "Independent runs", kind="count"),
        Column("mean", "Mean ± SD" if spread else "Mean", scale="group", spread="sd" if spread else None),
        Column("letters", "Letters", kind="text"),
    ]
    note = f"Levels that share a letter do not differ significantly (Tukey's test, at {LEVEL} for each set)."
    if not alone:
        note += (
            " Means are those of the full response surface, averaged over the same settings for each level."
        )
    fits = result.equations[result.equations["response"].isin(means["response"])]
    for link, names in fits[fits["transform"] != "none"].groupby("transform")["response"]:
        kind = "geometric" if link == "log" else "transformed back"
        note += (
            f" For {listed(map(spec.label, names))}, the test is on the {link} scale and means are {kind}."
        )
    return Table(
        "tukey",
        "Means of each level, with Tukey's letters",
        means.assign(title=titles),
        columns,
        note,
        "title",
    )


def pairs_table(spec: Spec, result: Classical) -> Table:
    pairs, headings = result.tukey_pairs, _headings(spec, result)
    frame = pairs.assign(
        title=[f"{headings[row.response]} by {spec.label(row.factor)}" for row in pairs.itertuples()],
        pair=pairs["first"] + " − " + pairs["second"],
    )
    columns = [
        Column("pair", "Levels", kind="text"),
        Column("difference", "Difference [95% CI]", scale="group", interval=("low", "high")),
        Column("p", "p", kind="p"),
    ]
    note = "Intervals and p-values hold for all pairs of a set at once (Tukey and Kramer)."
    return Table("tukey-pairs", "Differences between levels", frame, columns, note, group="title")


def training_table(spec: Spec, result: Classical) -> Table:
    scores = result.diagnostics
    frame = scores.assign(
        response=scores["response"].map(spec.heading),
        model=scores["model"].map(label),
        within_20=100 * scores["within_20"],
    )
    columns = [
        Column("model", "Model", kind="text"),
        Column("train_r2", "R²", spanner="Training", decimals=3),
        Column("train_rmse", "RMSE", spanner="Training", scale="group"),
        Column("r2", "R²", spanner="Test", decimals=3, best="max"),
        Column("rmse", "RMSE", spanner="Test", scale="group", best="min"),
        Column("within_20", f"Within ±{percent(CLOSE)}", "% of rows", spanner="Test", decimals=1, best="max"),
    ]
    note = (
        "Training scores are for the rows that a model was fitted to, in its final fit to all of them. Test "
        "scores are for rows that it was not fitted to. The last column is the share of predictions "
        f"within {percent(CLOSE)} of the measured value (the a20 index). The best value is in bold."
    )
    return Table("training-test", "Training beside test scores", frame, columns, note, group="response")


def outside_table(spec: Spec, scores: pd.DataFrame, coverage: float) -> Table:
    """`scores` are those of Results.confirm, and `coverage` is what its intervals are meant to hold."""
    frame = scores.assign(
        response=scores["response"].map(spec.heading),
        **{key: 100 * scores[key] for key in ("within_20", "coverage")},
    )
    columns = [
        Column("response", "Response", kind="text"),
        Column("n", "n", kind="count"),
        Column("r2", "R²", decimals=3),
        *(
            Column(key, name, scale="row")
            for key, name in {"rmse": "RMSE", "mae": "MAE", "bias": "Bias"}.items()
        ),
        Column("mape", "MAPE", "%", decimals=1),
        Column("within_20", f"±{percent(CLOSE)}", spanner="Rows within (%)", decimals=1),
        Column("coverage", f"{percent(coverage)} interval", spanner="Rows within (%)", decimals=1),
        *([Column("extrapolated", "Extrapolated", kind="count")] if scores["extrapolated"].any() else []),
    ]
    note = (
        "Each measurement counts once. R² is 1 − SSE/SST of these measurements, so it is low where they span "
        "a narrow range. Bias is predicted − measured, and percentages are of the measured value."
    )
    caption = "Accuracy on the confirmation runs"
    return Table("confirmation-scores", caption, frame, columns, note, synthetic=spec.synthetic)
