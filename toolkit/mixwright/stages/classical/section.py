"""The report's classical tables, and its answers to what reviewers ask of a model."""

from typing import Any

import pandas as pd

from ...frames import matching
from ...report.document import Block, Citation, Heading, Inline, Ref, Section, paragraph
from ...stats.accuracy import CLOSE, LEAST_USEFUL_R2
from ...stats.terms import BLEND
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...text import MINUS, counted, listed, number, p_value, percent
from . import FOLDS, LEVEL, MOST_FOR_SETTINGS, Classical, ClassicalSettings, figures, tables

# What fits on a page. The rest is in the results' CSV files.
MOST_IN_MAIN, MOST_ROWS, MOST_INLINE, MOST_NAMED = 60, 120, 16, 3
STILL_FALLING = 0.1  # Of the error, over the last doubling of the rows. The next doubling gains less.
TERMS = ("linear", "interaction", "square", BLEND)

TUKEY = Citation(
    "Kramer, C. Y.",
    1956,
    "Extension of multiple range tests to group means with unequal numbers of replications",
    "Biometrics",
    "12",
    "307-310",
)
SCHEFFE = Citation(
    "Scheffé, H.",
    1958,
    "Experiments with mixtures",
    "Journal of the Royal Statistical Society B",
    "20",
    "344-360",
)
TAYLOR = Citation(
    "Taylor, K. E.",
    2001,
    "Summarizing multiple aspects of model performance in a single diagram",
    "Journal of Geophysical Research",
    "106",
    "7183-7192",
)


def section(dataset: Dataset, result: Classical) -> Section:
    spec, means = dataset.spec, _means(dataset, result)
    body = [*_surfaces(spec, result), *_tukey(spec, result), *means, *_diagnostics(spec, result)]
    main, methods = [], _methods(spec, result)
    if result.designed:
        main += ["anova-terms"] if len(result.anova) <= MOST_IN_MAIN else ["equation-fit"]
        alone = len(spec.factors) == 1 and len(result.tukey_means)
        main += ["tukey"] if alone else [block.name for block in means if isinstance(block, figures.Plot)][:1]
    details = [*([] if result.designed else methods), *_diagnostic_methods(result)]
    return Section(
        "Statistical analysis", [], body, methods if result.designed else [], main=main, details=details
    )


def _surfaces(spec: Spec, result: Classical) -> list[Block]:
    blocks: list[Block] = []
    if len(result.equations):
        fit, anova = tables.fit_table(spec, result), tables.anova_table(spec, result)
        if len(result.anova) <= MOST_ROWS:
            said = " ".join(_largest_terms(spec, result, name) for name in result.equations["response"])
            blocks += [paragraph(Ref(anova), f" divides the variation among the terms. {said}"), anova]
            blocks += _equations(spec, result)
        else:
            files = "results/term_anova.csv, and their coefficients in results/equation_terms.csv"
            blocks += [paragraph("The tests of the terms behind ", Ref(fit), f" are in {files}.")]
        blocks += [paragraph(Ref(fit), " says how well the equations fit and predict."), fit]
    if result.too_large and blocks:
        names = listed(map(spec.label, result.too_large))
        blocks.append(
            paragraph(f"For {names}, the surface is large, and results.equation gives it on request.")
        )
    return [Heading("Analysis of variance and equations"), *blocks] if blocks else []


def _largest_terms(spec: Spec, result: Classical, response: str) -> str:
    rows, name = matching(result.anova, response=response), spec.label(response)
    terms, lack = rows[rows["source"].isin(TERMS)], rows.loc[rows["source"] == "lack of fit", "p"].min()
    if terms.empty:
        return f"For {name}, no term was kept."
    if terms["p"].isna().all():
        return f"For {name}, no term can be tested, since nothing is left to estimate the error from."
    # Among ten terms of pure noise, one passes its own test four times in ten.
    whole = rows.loc[rows["source"] == "model", "p"].min()
    if whole >= LEVEL:
        return f"For {name}, the terms together explain no more than chance would (p = {p_value(whole)})."
    clear = terms[terms["p"] < LEVEL].sort_values("adjusted_ss", ascending=False)
    if clear.empty:
        return f"For {name}, no single term is significant at {LEVEL}."
    largest = listed(
        tables.source_name(spec, row) + (" with its aliases" if row.aliases else "")
        for row in clear.head(MOST_NAMED).itertuples()
    )
    which = f"{counted(len(clear), 'term is', 'terms are')} significant at {LEVEL}"
    missed = (
        " Its surface misses the runs by more than replicates scatter (lack of fit)." if lack < LEVEL else ""
    )
    # Outside a design factors move together, and a term's rank may rest on recipes that cannot exist.
    named = f"{', led by' if len(clear) > MOST_NAMED else ':'} {largest}" if result.designed else ""
    return f"For {name}, {which}{named}.{missed}"


def _equations(spec: Spec, result: Classical) -> list[Block]:
    """Short ones are written out, and stay with the ANOVA. A lone category's is only its means."""
    table, terms = tables.equations_table(spec, result), result.equation_terms
    sizes = terms["response"].value_counts()
    fits = [
        _written(spec, row, matching(terms, response=row.response), sizes.get(row.response, 0) <= MOST_INLINE)
        for row in result.equations.itertuples()
    ]
    if terms["level"].ne("").any() and len(spec.factors) == 1:
        fits = [_written(spec, row, terms, False) for row in result.equations.itertuples()]
    elif (sizes <= MOST_INLINE).any():
        fits.append(tables.equation_note(spec, result))
    listing = paragraph(Ref(table), " lists the coefficients in real units.")
    written: list[Block] = [*map(paragraph, fits)]
    return [*written, listing, table] if len(terms) <= MOST_ROWS else written


def _written(spec: Spec, fit: Any, terms: pd.DataFrame, whole: bool) -> str:
    scores = {"R²": fit.r2, "adjusted R²": fit.adjusted_r2, "predicted R²": fit.predicted_r2}
    said = ", ".join(f"{name} = {number(value, 3)}" for name, value in scores.items() if pd.notna(value))
    name = tables.on_scale(spec, fit.response, fit.transform)
    poor = " It is too poor to predict with." if fit.predicted_r2 < LEAST_USEFUL_R2 else ""
    if not whole:
        return f"The equation for {name} has {said}.{poor}"
    pieces = (
        f"{MINUS if row.coefficient < 0 else '+'}\xa0{tables.significant(abs(row.coefficient), fit.digits)}"
        f"\xa0{tables.term_name(spec, row).replace(' × ', '·')}".rstrip()
        for row in terms.itertuples()
    )
    right = " ".join(pieces).removeprefix("+\xa0") or "0"
    right = MINUS + right[2:] if right.startswith(MINUS) else right
    return f"{name} = {right} ({said}).{poor}"


def _tukey(spec: Spec, result: Classical) -> list[Block]:
    blocks: list[Block] = []
    if 0 < len(result.tukey_means) <= MOST_ROWS:
        table = tables.tukey_table(spec, result)
        sets = result.tukey_means.groupby(["response", "factor"], sort=False)
        said = " ".join(_highest(spec, result, response, factor, rows) for (response, factor), rows in sets)
        blocks += [paragraph(Ref(table), f" compares the levels. {said}"), table]
        if len(result.tukey_pairs) <= MOST_IN_MAIN:
            pairs = tables.pairs_table(spec, result)
            blocks += [paragraph(Ref(pairs), " gives each difference."), pairs]
    if blocks and (names := dict.fromkeys(spec.label(factor) for _, factor in result.not_compared)):
        why = "the levels are too many, were not run at the same settings, or leave no error to test against"
        blocks.append(paragraph(Ref(table), f" lacks some tests of {listed(names)}: {why}."))
    return [Heading("Differences between levels"), *blocks] if blocks else []


def _highest(spec: Spec, result: Classical, response: str, factor: str, means: pd.DataFrame) -> str:
    top, name = means["level"].iloc[0], spec.label(response)
    pairs = matching(result.tukey_pairs, response=response, factor=factor)
    if not (pairs["p"] < LEVEL).any():
        return f"For {name}, no two levels of {spec.label(factor)} differ significantly."
    alike = pairs[pairs[["first", "second"]].eq(top).any(axis=1) & (pairs["p"] >= LEVEL)]
    others = [level for level in means["level"][1:] if alike[["first", "second"]].eq(level).any(axis=None)]
    rivals = listed(others, "or") if len(others) <= MOST_NAMED else f"{len(others)} others"
    anova = matching(result.anova, response=response)
    crossed = anova[anova["partner"].ne("") & anova[["factor", "partner"]].eq(factor).any(axis=1)]
    partners = crossed.loc[crossed["p"] < LEVEL, ["factor", "partner"]].to_numpy().ravel()
    depends = listed(
        dict.fromkeys(spec.label(own) if own else "the blend" for own in partners if own != factor)
    )
    return (
        f"{name} is highest with {spec.label(factor)} = {top}"
        + (f", though not significantly above {rivals}" if others else "")
        + (f"; that is an average, and the differences depend on {depends}." if depends else ".")
    )


def _means(dataset: Dataset, result: Classical) -> list[Block]:
    """The most telling figure comes first."""
    spec, by, plots = dataset.spec, result.level_means["by"], []
    if len(result.triangle):
        plots.append((figures.triangle(spec, result), " shows the mixture's three parts on a triangle."))
    if (by == "").any():
        plots.append((figures.main_effects(dataset, result), " shows the main effects."))
    if (by != "").any():
        text = " shows two factors together: curves that are not parallel suggest that they interact."
        has_category = by.isin(dataset.schema.levels).any()
        plots.insert(
            len(result.triangle) > 0 if has_category else len(plots),
            (figures.level_curves(dataset, result), text),
        )
    blocks: list[Block] = [block for plot, text in plots for block in (paragraph(Ref(plot), text), plot)]
    return [Heading("Effects of the factors"), *blocks] if blocks else []


def _diagnostics(spec: Spec, result: Classical) -> list[Block]:
    scores, blocks = result.diagnostics, list[Block]()
    if len(scores):
        table = tables.training_table(spec, result)
        shares = listed(
            f"{percent(row.within_20)} for {spec.label(row.response)}"
            for row in scores[scores["used"]].itertuples()
        )
        text = (
            " sets training beside test scores; only the latter say how well new recipes are predicted. "
            f"The share of test predictions within {percent(CLOSE)} of the measurement is {shares}."
        )
        blocks += [paragraph(Ref(table), text), table]
        # The mean predicts the same for every row, so it has no correlation to show.
        if ((fitted := scores[scores["model"] != "mean"])["correlation"] > 0).any():
            plot = figures.taylor_diagram(spec, fitted)
            blocks += [paragraph(Ref(plot), " compares the models in a Taylor diagram (", TAYLOR, ")."), plot]
    if len(result.residuals):
        plot = figures.residual_plots(spec, result)
        blocks += [paragraph(Ref(plot), " shows the residuals.", *_room_left(spec, result)), plot]
    if len(result.learning_curve):
        plot, curves = (
            figures.learning_curves(spec, result),
            result.learning_curve.groupby("response", sort=False),
        )
        said = " ".join(_more_runs(spec.label(str(name)), rows) for name, rows in curves)
        blocks += [paragraph(Ref(plot), f" shows whether more runs would help. {said}"), plot]
    return [Heading("Checks of the models"), *blocks] if blocks else []


def _more_runs(name: str, curve: pd.DataFrame) -> str:
    last = curve.iloc[-1]
    half = curve.iloc[(curve["rows"] - last["rows"] / 2).abs().argmin()]
    gain = 1 - last["rmse"] / half["rmse"]
    change = f"{'cut' if gain >= 0 else 'raised'} the error by {percent(abs(gain))}"
    said = f"For {name}, going from {half['rows']:,} to {last['rows']:,} rows {change}"
    if last["of_rows"] < last["all_rows"]:
        return f"{said}; the curve stops there, short of the {last['all_rows']:,} that the models had."
    if gain >= STILL_FALLING:
        return f"{said}, so more runs would probably help."
    return f"{said}, so more runs of the same kind would probably help little."


def _room_left(spec: Spec, result: Classical) -> list[str]:
    """What a small design has in place of a learning curve."""
    fits = result.equations.dropna(subset=["sd", "predicted_rmse"])
    fits = fits[
        ~fits["response"].isin(result.learning_curve["response"]) & (fits["sd"] < fits["predicted_rmse"])
    ]
    said = listed(
        f"from {number(row.predicted_rmse)} to about {number(row.sd)} for "
        f"{tables.on_scale(spec, row.response, row.transform)}"
        for row in fits.itertuples()
    )
    lead = " More runs could bring the equation's RMSE for a new run down to its residual SD at best:"
    return [f"{lead} {said}."] if said else []


def _methods(spec: Spec, result: Classical) -> list[Block]:
    if result.equations.empty:
        return []
    parts: list[Inline] = [
        "Each term of the least-squares surface was tested after all those that do not contain it (type II)."
    ]
    if (result.anova["source"] == BLEND).any():
        parts += [" The mixture's terms are those of its canonical polynomial (", SCHEFFE, ")."]
    if level := ClassicalSettings.of(spec).reduce:
        parts.append(f" Terms with p above {level:g} were dropped in turn, unless a kept term contains them.")
    if len(result.tukey_means):
        parts += [" Levels were compared by Tukey's test against the full surface's error (", TUKEY, ")."]
    return [paragraph(*parts)]


def _diagnostic_methods(result: Classical) -> list[Block]:
    text = (
        "The learning curve is that of one Gaussian process, which stands in for the model in use. Its "
        f"settings were chosen once, on up to {MOST_FOR_SETTINGS} rows. It was then scored on {FOLDS} folds "
        "of whole groups, given growing random parts of the other rows. Its settings saw some test rows, so "
        "the curve's slope says more than its level."
    )
    return [paragraph(text)] if len(result.learning_curve) else []
