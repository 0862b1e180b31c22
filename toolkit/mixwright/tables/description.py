"""Tables of descriptive statistics. Each takes plain result frames, and `label` to name a variable."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..stats.pairs import correlation_matrix
from .layout import Column
from .table import Table

Label = Callable[[str], str]

SYMBOLS = {"pearson": "Pearson r", "spearman": "Spearman ρ", "kendall": "Kendall τ"}
STATISTICS = {
    "mean": "Mean",
    "sd": "SD",
    "min": "Min",
    "q1": "Q1",
    "median": "Median",
    "q3": "Q3",
    "max": "Max",
}
SOURCES = {
    "block": "Blocks",
    "interaction": "Interactions",
    "square": "Squares",
    "readings": "Repeated readings",
}
FORMS = {
    "quadratic": "full second order",
    "parallel": "second order, with categories as shifts only",
    "additive": "linear and squared terms only",
    "linear": "linear terms only",
}


def summary_table(summary: pd.DataFrame, label: Label = str) -> Table:
    """From a frame with `variable` and any of the columns of `describe`."""
    counts = [key for key in ("n", "missing") if key in summary and (key == "n" or summary[key].any())]
    columns = [
        Column("variable", "Variable", kind="text"),
        *(Column(key, key if key == "n" else "Missing", kind="count") for key in counts),
        *(Column(key, header, scale="row") for key, header in STATISTICS.items() if key in summary),
    ]
    note = "SD is the sample standard deviation."
    if "q1" in summary:
        note += " Q1 and Q3 are the quartiles, interpolated linearly."
    return Table("summary", "Summary statistics", _labelled(summary, label, "variable"), columns, note)


def levels_table(levels: pd.DataFrame, label: Label = str) -> Table:
    frame = _labelled(levels, label, "variable").assign(share=100 * levels["share"])
    columns = [
        Column("level", "Level", kind="text"),
        Column("n", "Runs", kind="count"),
        Column("share", "Share", unit="%", decimals=1),
    ]
    return Table("levels", "Runs at each level of each category", frame, columns, group="variable")


def correlation_table(pairs: pd.DataFrame, label: Label = str, method: str = "pearson") -> Table:
    """The lower triangle of the matrix, from a frame with x, y and r. Columns refer to rows by number."""
    matrix = correlation_matrix(pairs, method)
    keys = [str(k + 1) for k in range(len(matrix))]
    frame = pd.DataFrame(np.where(np.tri(len(keys), k=-1), matrix.astype(object), ""), columns=keys)
    frame["variable"] = [f"{key}. {label(name)}" for key, name in zip(keys, matrix.index, strict=True)]
    decimals = 3 if len(keys) <= 8 else 2
    columns = [
        Column("variable", "Variable", kind="text"),
        *(Column(key, key, decimals=decimals) for key in keys[:-1]),
    ]
    caption = f"{method.capitalize()} correlations"
    return Table(f"{method}-matrix", caption, frame, columns, _sizes(pairs) if "n" in pairs else "")


def pairs_table(pairs: pd.DataFrame, label: Label = str, caption: str = "Correlations") -> Table:
    """A row for each pair of a `correlations` frame: the first method with its tests, then the others."""
    first, *others = pairs["method"].unique()
    frame = pairs[pairs["method"] == first]
    for method in others:
        coefficients = pairs.loc[pairs["method"] == method, ["x", "y", "r"]]
        frame = frame.merge(coefficients.rename(columns={"r": method}), how="left")
    columns = [
        Column("x", "Variable", kind="text"),
        Column("y", "With", kind="text"),
        *([Column("n", "n", kind="count")] if frame["n"].nunique() > 1 else []),
        Column("r", f"{SYMBOLS[first]} [95% CI]", decimals=2, interval=("low", "high")),
        Column("p", "p", kind="p"),
        Column("p_holm", "Holm p", kind="p"),
        *(Column(method, SYMBOLS[method], decimals=2) for method in others),
    ]
    note = f"{_sizes(frame)} Holm p is adjusted for all pairs that were tested."
    if (frame["groups"] < frame["n"]).any():
        note += " Intervals and p-values allow for the likeness of related runs."
    return Table("correlations", caption, _labelled(frame, label, "x", "y"), columns, note)


def pca_table(
    components: pd.DataFrame,
    loadings: pd.DataFrame,
    label: Label = str,
    of: str = "variables",
    n: int | None = None,
    most: int = 6,
) -> Table:
    """The loadings and shares of the first `most` components. `of` says what the variables are."""
    shown = components.set_index("component").head(most)
    weights = loadings.pivot_table("loading", "variable", "component", sort=False)[shown.index]
    variance = shown[["eigenvalue", "share", "cumulative"]].T.set_axis(
        ["Eigenvalue", "Share of variance", "Cumulative share"]
    )
    parts = {"Loadings": weights.rename(index=label), "Variance": variance}
    frame = pd.concat(parts, names=["part", "variable"]).reset_index()
    columns = [Column("variable", "", kind="text"), *(Column(key, key, decimals=3) for key in shown.index)]
    note = "From the correlation matrix. Each column of loadings has length 1, and its sign is arbitrary."
    if len(components) > most:
        note += f" The first {most} of {len(components)} components are shown."
    caption = f"Principal components of the {of}"
    return Table(f"pca-{of}", caption, frame, columns, f"n = {n}. {note}" if n else note, group="part")


def inflation_table(inflation: pd.DataFrame, label: Label = str) -> Table:
    columns = [Column("factor", "Factor", kind="text"), Column("vif", "VIF", decimals=2)]
    note = "VIF is 1/(1 − R²) of a factor regressed on the others; 1 means that it varies independently."
    if (inflation["df"] > 1).any():
        note += " For a category it is the generalised VIF to the power 1/(levels − 1)."
    return Table("inflation", "Variance inflation", _labelled(inflation, label, "factor"), columns, note)


def replicates_table(replicates: pd.DataFrame, label: Label = str) -> Table:
    columns = [
        Column("response", "Response", kind="text"),
        Column("settings", "Repeated settings", kind="count"),
        Column("rows", "Their runs", kind="count"),
        Column("df", "df", kind="count"),
        Column("sd", "SD", scale="row"),
        Column("ceiling", "Highest R² to expect", decimals=3),
    ]
    note = (
        "SD is pooled over runs with the same settings (pure error). The highest R² is 1 − SD²/variance of "
        "the response, since no model of these factors can predict that scatter."
    )
    frame = _labelled(replicates, label, "response")
    return Table("replicates", "Scatter between replicates", frame, columns, note)


def anova_table(anova: pd.DataFrame, surfaces: pd.DataFrame, label: Label = str) -> Table:
    frame = _labelled(anova, label, "response")
    frame["source"] = [SOURCES.get(source, source.capitalize()) for source in frame["source"]]
    grouped = bool((surfaces["groups"] < surfaces["n"]).any())
    columns = [
        Column("source", "Source", kind="text"),
        Column("df", "df", kind="count"),
        Column("ss", "Sum of squares", scale="group"),
        Column("ms", "Mean square", scale="group", missing=""),
        Column("f", "F", decimals=2, missing=""),
        Column("p", "p", kind="p", missing=""),
        *([Column("p_rows", "p, runs independent", kind="p", missing="")] if grouped else []),
    ]
    note = f"{_sizes(surfaces)} Sums of squares are sequential, in the square of the response's unit."
    if grouped:
        note += " F and p allow for an error shared by related runs; the last column is the textbook test."
    if (anova["source"] == "lack of fit").any():
        note += " Lack of fit is tested against pure error."
    caption = "Analysis of variance of the response surfaces"
    return Table("anova", caption, frame, columns, note, group="response")


def surfaces_table(surfaces: pd.DataFrame, label: Label = str) -> Table:
    frame = _labelled(surfaces, label, "response")
    frame["form"] = frame["form"].map(FORMS).str.capitalize()
    columns = [
        Column("response", "Response", kind="text"),
        Column("form", "Surface", kind="text"),
        Column("n", "Runs", kind="count"),
        Column("groups", "Independent runs", kind="count"),
        Column("terms", "Terms", kind="count"),
        Column("r2", "R²", decimals=3),
        Column("adjusted_r2", "Adjusted R²", decimals=3),
        Column("sd", "Residual SD", scale="row"),
    ]
    note = "These R² describe the fit to the same runs, and so overstate how well new ones are predicted."
    return Table("surfaces", "Response surfaces fitted by least squares", frame, columns, note)


def coefficients_table(coefficients: pd.DataFrame, label: Label = str) -> Table:
    terms = [term_name(term, label) for term in coefficients.itertuples()]
    frame = _labelled(coefficients, label, "response").assign(term=terms)
    columns = [
        Column("term", "Term", kind="text"),
        Column("estimate", "Coefficient [95% CI]", scale="group", interval=("low", "high")),
        Column("se", "SE", scale="group"),
        Column("p", "p", kind="p"),
    ]
    note = "Each numeric factor is coded from −1 to 1 over its studied range."
    if coefficients["level"].ne("").any():
        note += " A category's effects sum to zero, so that of its last level is minus the sum of the rest."
    caption = "Coefficients of the response surfaces"
    return Table("coefficients", caption, frame, columns, note, group="response")


def term_name(term: Any, label: Label) -> str:
    if term.kind == "intercept":
        return "Intercept"
    parts = [(term.factor, term.level), (term.partner, term.partner_level)]
    names = [f"{label(name)} [{level}]" if level else label(name) for name, level in parts if name]
    return f"{names[0]}²" if term.kind == "square" else " × ".join(names)


def _labelled(frame: pd.DataFrame, label: Label, *keys: str) -> pd.DataFrame:
    return frame.assign(**{key: frame[key].map(label) for key in keys})


def _sizes(frame: pd.DataFrame) -> str:
    """n = 96 runs in 81 independent sets."""
    grouped = "groups" in frame and (frame["groups"] < frame["n"]).any()
    return f"n = {_span(frame['n'])}" + (
        f" runs in {_span(frame['groups'])} independent sets." if grouped else "."
    )


def _span(counts: pd.Series) -> str:
    return "–".join(str(count) for count in sorted({counts.min(), counts.max()}))
