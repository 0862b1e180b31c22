"""The report's account of the data, before any model is compared."""

import numpy as np
import pandas as pd

from ...figures import description as figures
from ...report import references
from ...report.document import Block, Heading, Inline, Ref, Section, paragraph
from ...report.references import cited
from ...stats.ties import HIGH_INFLATION
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...tables import description as tables
from ...text import counted, decimals_of, listed, number, percent, with_unit
from ..base import size_of
from . import Description

LEVEL = 0.05
# What fits on a page. The rest is in the results' CSV files.
MOST_PAIRS = 10
MOST_SCATTERED = 5
MOST_LEVELS = 40
MOST_COEFFICIENTS = 45


def section(dataset: Dataset, result: Description) -> Section:
    spec = dataset.spec
    body = [
        *_summary(dataset, result),
        *_correlations(spec, result),
        *_components(spec, result),
        *_inflation(spec, result),
        *_replicates(spec, result),
        *_surfaces(spec, result),
    ]
    sentences = " ".join(filter(None, [_entangled_factors(spec, result), _saturated(spec, result)]))
    findings = [paragraph(sentences)] if sentences else []
    return Section("The data", findings, body, [], main=["summary"], details=_methods(dataset, result))


def _linked_responses(spec: Spec, pairs: pd.DataFrame) -> str:
    among = pairs[pairs["x"].isin(spec.responses) & (pairs["method"] == "pearson")]
    clear = among[(among["p_holm"] < LEVEL) & (among["r"].abs() >= 0.5)]
    if clear.empty:
        return ""
    pair = clear.loc[clear["r"].abs().idxmax()]
    way = "rise and fall together" if pair.r > 0 else "move in opposite directions"
    return f"{spec.label(pair.x)} and {spec.label(pair.y)} {way} (r = {number(pair.r, 2)})."


def _entangled_factors(spec: Spec, result: Description) -> str:
    sentences = [
        f"{listed(map(spec.label, parts))} add up to {number(total, decimals_of(total))}, so none can "
        "change alone."
        for parts, total in result.totals
    ]
    sets = [names for names in result.inseparable if names not in (parts for parts, _ in result.totals)]
    named = [listed(map(spec.label, names)) for names in sets]
    if named:
        first = "The factors" if len(sets[0]) == len(spec.factors) > 3 else named[0]
        others = "".join(f", nor were {names}" for names in named[1:])
        sentences.append(
            f"{first} were not varied independently{others}, so these data cannot fully separate "
            "their effects."
        )
    return " ".join(sentences)


def _saturated(spec: Spec, result: Description) -> str:
    names = result.surfaces["response"][result.surfaces["terms"] == result.surfaces["n"]]
    if names.empty:
        return ""
    effects = result.coefficients[result.coefficients["response"].isin(names)].query("kind != 'intercept'")
    large = "; ".join(
        listed(tables.term_name(row, spec.label) for row in own.itertuples())
        + f" for {spec.label(str(name))}"
        for name, own in effects[effects["p"] < LEVEL].groupby("response", sort=False)
    )
    verdict = f"these stand out: {large}" if large else "none stands out"
    how = (
        f"If the smaller effects are taken for noise, {verdict}."
        if effects["p"].notna().any()
        else "No effect can be tested."
    )
    return (
        f"The design is saturated for {listed(map(spec.label, names))}: it has as many terms as runs, so it "
        f"gives each effect and no estimate of the error. {how} Repeating a few runs would give a true test."
    )


def _summary(dataset: Dataset, result: Description) -> list[Block]:
    spec, size = dataset.spec, size_of(dataset)
    table = tables.summary_table(result.summary, spec.heading)
    parts: list[Inline] = [Ref(table), f" summarises the {size}"]
    blocks: list[Block] = [table]
    if 0 < len(result.levels) <= MOST_LEVELS:
        levels = tables.levels_table(result.levels, spec.label)
        parts += [", and ", Ref(levels), " counts the runs at each level"]
        blocks.append(levels)
    responses = dataset.frame[list(spec.responses)]
    if 2 <= responses.shape[1] <= MOST_SCATTERED:
        plot = figures.scatter_matrix(responses, result.correlations, spec.heading)
    else:
        plot = figures.histograms(responses, spec.heading)
    said = filter(None, [_scatter(spec, result.replicates), _linked_responses(spec, result.correlations)])
    parts += [". ", Ref(plot), " ".join([" shows the measured values.", *said])]
    return [paragraph(*parts), *blocks, plot]


def _scatter(spec: Spec, replicates: pd.DataFrame) -> str:
    sizes = listed(
        f"{with_unit(number(row.sd), spec.unit(row.response))} in {spec.label(row.response)}"
        for row in replicates.itertuples()
    )
    return f"Replicates scatter with an SD of {sizes}." if sizes else ""


def _correlations(spec: Spec, result: Description) -> list[Block]:
    pairs = result.correlations
    # Responses come last, so a pair with a response has one as y.
    pearson = pairs[(pairs["method"] == "pearson") & pairs["y"].isin(spec.responses)].dropna(subset="r")
    if pearson.empty:
        return []
    strongest = pearson.sort_values("r", key=abs, ascending=False, kind="stable").head(MOST_PAIRS)
    shown = strongest[["x", "y"]].merge(pairs).rename(columns={"x": "y", "y": "x"})
    table = tables.pairs_table(shown, spec.label, "The strongest correlations with a response")
    plot = figures.correlation_heat_map(pairs, spec.label)
    clear = int((pearson["p_holm"] < LEVEL).sum())
    text = paragraph(
        *(Ref(plot), " shows how the numeric variables move together, and ", Ref(table)),
        f" tests the strongest links with a response. Of {counted(len(pearson), 'such pair')}, "
        f"{clear or 'none'} {'are' if clear > 1 else 'is'} significant at {LEVEL} after Holm's adjustment. "
        "A correlation looks at one pair at a time, so it can miss a curved effect or borrow another's.",
    )
    return [Heading("Correlations"), text, plot, table]


def _components(spec: Spec, result: Description) -> list[Block]:
    """Two responses have nothing to add to their correlation, so the factors' stand in, if they correlate."""
    if len(result.pca) >= 3:
        of, components, loadings, n = "responses", result.pca, result.loadings, result.pca_rows
    elif len(result.factor_pca) >= 3 and not np.allclose(result.factor_pca["eigenvalue"], 1):
        of, components, loadings, n = (
            "factors",
            result.factor_pca,
            result.factor_loadings,
            result.factor_pca_rows,
        )
    else:
        return []
    table = tables.pca_table(components, loadings, spec.label, of, n)
    first, two = components["cumulative"].iloc[:2]
    shares = f"holds {percent(first)} of their variance, and the first two hold {percent(two)}"
    return [paragraph(f"The first principal component of the {of} {shares} (", Ref(table), ")."), table]


def _inflation(spec: Spec, result: Description) -> list[Block]:
    if result.inflation.empty:
        return []
    table = tables.inflation_table(result.inflation, spec.label)
    largest = number(result.inflation["vif"].max())
    verdict = _entangled_factors(spec, result) or (
        f"The largest value is {largest}; the usual limit is {HIGH_INFLATION}."
    )
    text = paragraph(Ref(table), f" shows how independently the factors were varied. {verdict}")
    return [Heading("Independence of the factors"), text, table]


def _replicates(spec: Spec, result: Description) -> list[Block]:
    if result.replicates.empty:
        return []
    table = tables.replicates_table(result.replicates, spec.heading)
    text = (
        " gives the scatter between runs at the same settings. No model can be expected to err by much less."
    )
    return [Heading("Replicates"), paragraph(Ref(table), text), table]


def _surfaces(spec: Spec, result: Description) -> list[Block]:
    heading, remarks = Heading("Response surfaces"), " ".join(_surface_remarks(spec, result))
    if result.surfaces.empty:
        return [heading, paragraph(remarks)]
    fits = tables.surfaces_table(result.surfaces, spec.heading)
    anova = tables.anova_table(result.anova, result.surfaces, spec.label)
    parts: list[Inline] = [
        Ref(fits),
        " lists the polynomials fitted to all runs, in the responses' own units, and ",
        Ref(anova),
    ]
    blocks: list[Block] = [fits, anova]
    parts.append(" tests their parts. ")
    if len(result.coefficients) <= MOST_COEFFICIENTS:
        coefficients = tables.coefficients_table(result.coefficients, spec.label)
        parts += [Ref(coefficients), " gives their coefficients. "]
        blocks.append(coefficients)
    else:
        parts.append("Their coefficients are in results/coefficients.csv. ")
    return [heading, paragraph(*parts, remarks), *blocks]


def _surface_remarks(spec: Spec, result: Description) -> list[str]:
    fits = result.surfaces
    model, lack = (result.anova[result.anova["source"] == source] for source in ("model", "lack of fit"))
    smaller = fits.loc[fits["form"] != "quadratic", "response"]
    remarks = {
        "No surface was fitted to {}: the runs are too few, or the values do not vary.": [
            name for name in spec.responses if name not in result.implied
        ],
        "For {}, runs or levels are too few for a full quadratic, so the surface is smaller.": smaller,
        "The surfaces leave out {}, which the other factors determine.": dict.fromkeys(
            name for names in result.implied.values() for name in names
        ),
        "For {}, terms that the data cannot tell from earlier ones were dropped.": fits.loc[
            fits["aliased"] > 0, "response"
        ],
        "For {}, some tests are missing, because nothing is left to estimate their error from.": model.loc[
            model["p"].isna(), "response"
        ],
        "The surface misses {} by more than replicates scatter (lack of fit).": lack.loc[
            lack["p"] < LEVEL, "response"
        ],
    }
    said = [text.format(listed(map(spec.label, names))) for text, names in remarks.items() if len(names)]
    if len(fits) and result.replicates.empty:
        said.append("No setting was repeated, so lack of fit cannot be tested.")
    return said


def _methods(dataset: Dataset, result: Description) -> list[Block]:
    parts: list[Inline] = ["Standard deviations are sample values, and quartiles are interpolated linearly."]
    if result.correlations["r"].notna().any():
        parts += [
            " Pearson, Spearman and Kendall (τ-b) correlations use the runs that have both values, with "
            "95% intervals from Fisher's z, and two-sided p-values adjusted within each method (",
            references.HOLM,
            ").",
        ]
    if len(result.surfaces):
        coded = ["numeric factors coded from −1 to 1"] if dataset.schema.numeric.any() else []
        coded += ["categories as effects that sum to zero"] if dataset.schema.levels else []
        parts += cited(
            f" Response surfaces were fitted by least squares, with {listed(coded)}",
            references.RESPONSE_SURFACE,
        )
        parts.append(".")
    saturated = result.surfaces["response"][result.surfaces["terms"] == result.surfaces["n"]]
    if result.coefficients.loc[result.coefficients["response"].isin(saturated), "p"].notna().any():
        parts += [
            " A saturated design's effects were tested against the smaller ones (",
            references.LENTH,
            ").",
        ]
    if (result.surfaces["groups"] < result.surfaces["n"]).any():
        parts += [
            " Related runs were not taken as independent: correlations were tested on an effective number of "
            "runs (",
            references.DUTILLEUL,
            "), and the surfaces against an error with a shared part for each set, by Henderson's estimate "
            "and with approximate degrees of freedom (",
            references.SATTERTHWAITE,
            ").",
        ]
    return [paragraph(*parts)]
