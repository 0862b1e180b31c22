"""A plan in words, tables and figures."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..arrays import Floats
from ..figures.style import COLOURS, GREY, Plot, axis_label, columns_for, legend_below, level_labels, panels
from ..space.domain import Domain
from ..study.spec import Spec
from ..tables.layout import Column
from ..tables.table import Table
from ..text import counted, decimals_of, listed, number, percent
from .assessment import AMPLE_POWER, LEVEL, Assessment

HOLDS = {"main": "main effects", "interaction": "two-factor interactions", "square": "curvature"}
MOST_DRAWN_FACTORS = 6  # Fifteen pairs fill a page.
MOST_ALIASES = 6  # Shown for one term. The frame has them all.
MOST_NAMED_TERMS = 45  # More labels than this overlap on an axis.


def summary(assessed: Assessment, efficiency: float, domain: Domain) -> list[str]:
    """A sentence each on what can be estimated, on the noise and power, and on efficiency."""
    terms = assessed.terms
    inside, outside = terms[terms["in_model"]], terms[~terms["in_model"]]
    said = [f"It can estimate {_holding(inside)}: {counted(assessed.columns, 'coefficient')} with the mean."]
    if assessed.residual_df:
        weakest = inside.loc[inside["power"].round(9).idxmin()]
        said.append(
            f"That leaves {counted(assessed.residual_df, 'degree')} of freedom for the noise, "
            f"{assessed.pure_error_df or 'none'} from repeated runs. The chance of detecting an effect of "
            f"{assessed.effect:g} SD of the noise is {percent(min(weakest['power'], 0.9999))} for "
            f"{weakest['term']}, and no lower for any of these terms."
        )
    else:
        said.append("No run is left to judge the noise, so no effect can be tested. Add two or more.")
    if len(further := outside[outside["estimable"]]):
        said.append(f"With fewer runs left for the noise, it can estimate {_holding(further)} too.")
    if len(beyond := outside[~outside["estimable"]]):
        mains = inside["term"][inside["kind"] == "main"]
        harm = (assessed.aliases["term"].isin(mains) & assessed.aliases["alias"].isin(beyond["term"])).any()
        said.append(
            f"It cannot separate all the terms for {_holding(beyond)}; if real, they "
            f"{'will' if harm else 'will not'} bias the main effects."
        )
    if len(domain.models) == 1:
        said.append("With so many factors and levels, the aliases of interactions were not worked out.")
    return [*said, f"Its D-efficiency is {percent(efficiency)} of the best that was found for as many runs."]


def _holding(terms: pd.DataFrame) -> str:
    return listed(HOLDS[kind] for kind in terms["kind"].unique())


def efficiency_table(assessed: Assessment, efficiency: float, synthetic: bool) -> Table:
    rows = {
        "Runs": str(assessed.runs),
        "Coefficients": str(assessed.columns),
        "Degrees of freedom for lack of fit": str(assessed.residual_df - assessed.pure_error_df),
        "Degrees of freedom for pure error": str(assessed.pure_error_df),
        "D-efficiency": percent(efficiency),
        "det(X′X/n)^(1/p)": number(assessed.determinant),
        "G-efficiency": percent(assessed.g_efficiency),
        "Average prediction variance": number(assessed.average_variance),
        "Largest prediction variance": number(assessed.largest_variance),
    }
    note = (
        f"For a model of {_holding(assessed.terms.query('in_model'))}. D-efficiency is against the best plan "
        "of this size that an exchange search found. The determinant is for numbers coded from −1 to 1. "
        "Variances are multiples of the noise's, over a sample of the allowed region and its extremes."
    )
    frame = pd.DataFrame(rows.items(), columns=["measure", "value"])
    columns = [Column("measure", "Measure", kind="text"), Column("value", "Value", kind="text")]
    return Table(
        "plan-efficiency", "Size and efficiency of the plan", frame, columns, note, synthetic=synthetic
    )


def power_table(assessed: Assessment, domain: Domain, synthetic: bool) -> Table:
    frame = assessed.terms.query("in_model").assign(power=lambda terms: 100 * terms["power"])
    columns = [
        Column("term", "Term", kind="text"),
        Column("df", "df", kind="count"),
        Column("power", f"Power at {assessed.effect:g} SD", "%", decimals=0),
        Column("detectable", f"Effect for {percent(AMPLE_POWER)} power", "SD", decimals=1),
    ]
    note = (
        "An effect is the change that a term makes from its lowest to its highest value, in SDs of repeated "
        f"runs. F tests at the {percent(LEVEL, 0)} level with {assessed.residual_df} residual df, and for a "
        "category the least favourable case."
    )
    if domain.constrained:
        note += " Under constraints, only the part of that change counts which other terms cannot mimic."
    if domain.space.equalities:
        note += " A part's main effect is that of using it in place of the last part of its total."
    return Table("plan-power", "What the plan can estimate", frame, columns, note, synthetic=synthetic)


def alias_table(assessed: Assessment, synthetic: bool) -> Table:
    rows = [(term, _chain(own)) for term, own in assessed.aliases.groupby("term", sort=False)]
    columns = [Column("term", "Term", kind="text"), Column("aliases", "Its estimate includes", kind="text")]
    note = (
        "Terms up to second order that the model leaves out, each with the share of its coefficient that is "
        "added to the estimate. With a category, that is the largest among its contrasts."
    )
    frame = pd.DataFrame(rows, columns=["term", "aliases"])
    return Table("plan-aliases", "What is aliased", frame, columns, note, synthetic=synthetic)


def _chain(aliases: pd.DataFrame) -> str:
    ordered = aliases.sort_values("weight", key=lambda weights: -weights.abs().round(6), kind="stable")
    parts = [f"{row.alias} ({number(row.weight, 2)})" for row in ordered.itertuples()]
    rest = f" and {len(parts) - MOST_ALIASES} more" if len(parts) > MOST_ALIASES else ""
    return ", ".join(parts[:MOST_ALIASES]) + rest


def runs_plot(spec: Spec, new: pd.DataFrame, earlier: pd.DataFrame) -> Plot:
    """The frames hold the factors that vary."""
    names = list(new.columns[:MOST_DRAWN_FACTORS])
    which = f" of the first {len(names)}" if len(names) < new.shape[1] else " of"
    seen = f"for each pair{which} factors" if len(names) > 1 else "in their order"
    caption = f"The planned runs, {seen}. A marker's area shows how many runs it stands for."
    draw = partial(_draw_runs, new[names], earlier[names], [spec.heading(name) for name in names])
    return Plot("plan-runs", caption, draw, synthetic=spec.synthetic)


def _draw_runs(new: pd.DataFrame, earlier: pd.DataFrame, headings: Sequence[str]) -> Figure:
    tables = [earlier, new]
    if len(headings) == 1:
        both = pd.concat(tables, ignore_index=True).rename(index=lambda row: row + 1)
        both = both.set_axis([0], axis="columns").reset_index()
        tables, headings = [both[: len(earlier)], both[len(earlier) :]], ["Run", *headings]
    pairs = list(combinations(range(len(headings)), 2))
    area = min(12, 1000 / (len(new) + len(earlier)))  # Of one run, so that many do not hide the axes.
    figure, axes = panels(len(pairs), columns_for(len(pairs)), 1.7 if len(pairs) > 1 else 3.5)
    for ax, pair in zip(axes, pairs, strict=True):
        for table, label, colour in zip(tables, ("Earlier", "Planned"), (GREY, COLOURS[0]), strict=True):
            if len(table):
                places = np.column_stack([_places(table.iloc[:, j]) for j in pair])
                points, counts = np.unique(places, axis=0, return_counts=True)
                ax.scatter(*points.T, s=area * counts, color=colour, alpha=0.7, linewidths=0, label=label)
        for axis, j in zip((ax.xaxis, ax.yaxis), pair, strict=True):
            axis.set_label_text(axis_label(headings[j], 18))
            if isinstance(kind := tables[1].dtypes.iloc[j], pd.CategoricalDtype):
                levels = level_labels(kind.categories, 10)
                axis.set_ticks(range(len(levels)), levels, rotation=60 if axis is ax.xaxis else 0)
        ax.margins(0.12)
    if len(earlier):
        legend_below(figure, axes[0])
    return figure


def _places(column: pd.Series) -> Floats:
    return (column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column).to_numpy(float)


def quality_plot(assessed: Assessment, synthetic: bool) -> Plot:
    caption = (
        "Left: the share of the allowed region in which a prediction's standard error is below a given "
        "value. Right: the absolute correlation between terms; grey marks a term that does not vary."
    )
    draw = partial(_draw_quality, np.sqrt(assessed.variances), assessed.correlations)
    return Plot("plan-quality", caption, draw, synthetic=synthetic)


def _draw_quality(errors: Floats, correlations: pd.DataFrame) -> Figure:
    figure, (left, right) = panels(2, 2, 4, width_ratios=(2, 3))
    left.plot(np.linspace(0, 100, len(errors)), errors)
    left.set(xlabel="Share of the region (%)", ylabel="Standard error (SDs of the noise)")
    left.set_ylim(0, 1.05 * errors[-1])
    right.set_facecolor(GREY)
    figure.colorbar(
        right.imshow(correlations, vmin=0, vmax=1, cmap="Blues", aspect="auto"), label="|r|", shrink=0.5
    )
    names = (
        [axis_label(name, 34, 1) for name in correlations] if len(correlations) <= MOST_NAMED_TERMS else []
    )
    size = min(7, 150 / len(correlations))
    right.set_xticks(range(len(names)), names, rotation=90, fontsize=size)
    right.set_yticks(range(len(names)), names, fontsize=size)
    return figure


def runs_table(spec: Spec, caption: str, runs: pd.DataFrame) -> Table:
    """The id, the block and the factors of a lab's sheet, in full."""
    names = [str(runs.columns[0]), *([spec.block] if spec.block else []), *spec.factors]
    columns = [
        Column(name, spec.label(name), spec.unit(name), decimals=decimals_of(*runs[name]))
        if pd.api.types.is_numeric_dtype(runs[name])
        else Column(name, spec.label(name), kind="text")
        for name in names
    ]
    return Table("runs", caption, runs, columns, synthetic=spec.synthetic)
