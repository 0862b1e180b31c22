"""The report's account of the data, before any model is compared."""

import pandas as pd

from ...figures import description as figures
from ...report.document import Block, Heading, Inline, Ref, Section, paragraph
from ...stats.ties import HIGH_INFLATION
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...tables import description as tables
from ...text import counted, decimals_of, listed, number, percent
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
    return Section("The data", _findings(spec, result), body, _methods(dataset, result), main=["summary"])


def _findings(spec: Spec, result: Description) -> list[Block]:
    sentences = [
        _linked_responses(spec, result.correlations),
        _entangled_factors(spec, result),
        _saturated(spec, result),
    ]
    return [paragraph(" ".join(filter(None, sentences)))] if any(sentences) else []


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
    sentences += [
        f"{listed(map(spec.label, names))} were not varied independently, so these data cannot separate "
        "their effects."
        for names in result.inseparable
        if names not in (parts for parts, _ in result.totals)
    ]
    return " ".join(sentences)


def _saturated(spec: Spec, result: Description) -> str:
    names = result.surfaces["response"][result.surfaces["terms"] == result.surfaces["n"]]
    if names.empty:
        return ""
    tested = result.coefficients[result.coefficients["response"].isin(names)]["p"].notna().any()
    how = (
        "Its p-values take the smaller effects for noise (Lenth's method)"
        if tested
        else "No effect can be tested"
    )
    return (
        f"The design is saturated for {listed(map(spec.label, names))}: it has as many terms as runs, so it "
        f"gives each effect and no estimate of the error. {how}; repeating a few runs would give a true test."
    )


def _summary(dataset: Dataset, result: Description) -> list[Block]:
    spec, size = dataset.spec, size_of(dataset)
    table = tables.summary_table(result.summary, spec.heading)
    parts: list[Inline] = [Ref(table), f" summarises the {size}"]
    blocks: list[Block] = [table]
    if 0 < len(result.levels) <= MOST_LEVELS:
        levels = tables.levels_table(result.levels, spec.label)
        parts += [", and ", Ref(levels), " counts the rows at each level"]
        blocks.append(levels)
    responses = dataset.frame[list(spec.responses)]
    if 2 <= responses.shape[1] <= MOST_SCATTERED:
        plot = figures.scatter_matrix(responses, result.correlations, spec.heading)
    else:
        plot = figures.histograms(responses, spec.heading)
    return [paragraph(*parts, ". ", Ref(plot), " shows the measured values."), *blocks, plot]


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
    """Two responses have nothing to add to their correlation, so the factors' components stand in."""
    if len(result.pca) >= 3:
        of, components, loadings, n = "responses", result.pca, result.loadings, result.pca_rows
    elif len(result.factor_pca) >= 3:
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
    text = " gives the scatter between rows with the same settings. No model can be expected to err by less."
    return [Heading("Replicates"), paragraph(Ref(table), text), table]


def _surfaces(spec: Spec, result: Description) -> list[Block]:
    heading, remarks = Heading("Response surfaces"), " ".join(_surface_remarks(spec, result))
    if result.surfaces.empty:
        return [heading, paragraph(remarks)]
    fits = tables.surfaces_table(result.surfaces, spec.heading)
    anova = tables.anova_table(result.anova, result.surfaces, spec.label)
    parts: list[Inline] = [Ref(fits), " lists the polynomials fitted to all rows, and ", Ref(anova)]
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
        "No surface was fitted to {}: the rows are too few, or the values do not vary.": [
            name for name in spec.responses if name not in result.implied
        ],
        "For {}, rows or levels are too few for a full quadratic, so the surface is smaller.": smaller,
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
    text = (
        "Standard deviations are sample values, and quartiles are interpolated linearly. Pearson, Spearman "
        "and Kendall (τ-b) correlations use the rows that have both values, with two-sided p-values, Holm's "
        "adjustment within each method, and 95% intervals from Fisher's z. Principal components are those of "
        "the correlation matrix of the complete rows. Response surfaces were fitted by least squares "
        "(statsmodels), with numeric factors coded from −1 to 1 and categories as effects that sum to zero."
    )
    if (result.surfaces["groups"] < result.surfaces["n"]).any():
        text += (
            " Rows of one group were not taken as independent: correlations were tested on Dutilleul's "
            "effective number of rows, and the surfaces against an error with a shared part for each group "
            "(Henderson's estimate, with Satterthwaite's degrees of freedom)."
        )
    return [paragraph(text)]
