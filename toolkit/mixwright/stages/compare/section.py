"""The report's account of how well each response is predicted."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...figures.overview import Digest
from ...frames import matching
from ...models import label
from ...report.document import Block, Bullets, Heading, Paragraph, Ref, Section, Strong, paragraph
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...text import decimals_of, listed, number, with_unit
from . import Comparison, figures, tables
from .checking import CHECKS
from .checklists import checklists
from .methods import TUNING, details, methods, split_note

TITLE = "Accuracy of the models"
MOST_RIVALS = 3
GRADES = ((0.95, "very well"), (0.8, "well"), (0.5, "moderately well"), (0.0, "only roughly"))


def section(dataset: Dataset, result: Comparison) -> Section:
    spec, gaps = dataset.spec, _not_modelled(dataset.spec, result.not_modelled)
    if result.metrics.empty:
        return Section(TITLE, gaps, _left_out(dataset), [])
    used = result.metrics[result.metrics["model"] == result.settings.use]
    scored = f"R² and RMSE are for runs that the models had not seen.{split_note(result)}{_weaker(result)}"
    findings: list[Block] = [
        paragraph(" ".join([scored, *_bounds(dataset, result, used), *_filled(spec, result)])),
        *[advice(spec, rows) for check, rows in _failed(result).groupby("check") if CHECKS[check].serious],
        *gaps,
    ]
    body = [
        *_scores(spec, result),
        *_checks(spec, result),
        *_errors(spec, result),
        *_tuning(spec, result),
        *_left_out(dataset),
    ]
    return Section(
        TITLE,
        findings,
        body,
        methods(dataset, result),
        appendix=partial(checklists, dataset, result),
        main=["scores", "predicted-measured"],
        details=details(result),
        digests={row.response: _verdict(spec, result, row) for row in used.itertuples()},
    )


def _failed(result: Comparison) -> pd.DataFrame:
    return result.checks[result.checks["status"] == "fail"]


def _weaker(result: Comparison) -> str:
    if result.settings.grouped and result.settings.nested:
        return ""
    return " The study asks for a weaker protocol than the default, so they may be optimistic."


def _verdict(spec: Spec, result: Comparison, row: Any) -> Digest:
    transform = matching(result.scales, response=row.response)["transform"].iloc[0]
    r2, own = (number(value, 3 if value > 0.99 else 2) for value in (row.r2_modelled, row.r2))
    where = [f"on the {transform} scale"] if transform != "none" else []
    where += ["within blocks"] if spec.block else []
    fit = f"R² = {r2}" + (f" {listed(where)} ({own} as measured)" if where else "")
    if not row.skilful:
        needed = matching(result.checks, response=row.response, check="beats_mean")["limit"].iloc[0]
        short = f", where these runs would need {number(needed, 2)}" if np.isfinite(needed) else ""
        return Digest(f"has no usable model: {fit}{short}.", "No usable model", transform == "log")
    grade = next(word for least, word in GRADES if row.r2_modelled >= least)
    rmse = with_unit(number(row.rmse), spec.unit(row.response))
    score = f"R² = {r2}" + ("" if transform == "none" else f" ({transform})")
    return Digest(f"is predicted {grade}: {fit}, RMSE = {rmse}.", score, transform == "log")


def _bounds(dataset: Dataset, result: Comparison, used: pd.DataFrame) -> list[str]:
    """What was inferred. A floor of zero needs no word unless runs lie on it, nor a ceiling out of reach."""
    spec, clauses = dataset.spec, []
    for row in result.scales.merge(used[["response", "p95"]]).itertuples():
        ends = {
            "at least": row.low if row.low or row.censored else np.nan,
            "at most": row.high if row.high <= dataset.frame[row.response].max() + 2 * row.p95 else np.nan,
        }
        said = listed(
            f"{side} {with_unit(number(end, min(4, decimals_of(end))), spec.unit(row.response))}"
            for side, end in ends.items()
            if np.isfinite(end)
        )
        if said and not spec.responses[row.response].range:
            evidence = f" ({row.censored} runs lie on a bound)" if row.censored else ""
            clauses.append(f"{spec.label(row.response)} to be {said}{evidence}")
    return [f"The models take {listed(clauses)}; a range in the study changes that."] if clauses else []


def _filled(spec: Spec, result: Comparison) -> Iterator[str]:
    """What became of the runs that lack a factor."""
    lacking = result.scales[result.scales["incomplete"] > 0]
    if names := listed(
        f"{spec.label(row.response)} ({row.filled:,})" for row in lacking.itertuples() if row.filled
    ):
        yield (
            f"Runs that lack a factor were learnt from, with the gaps filled, for {names}, since that "
            "predicts the complete runs better."
        )
    if names := listed(map(spec.label, lacking["response"][lacking["filled"] == 0])):
        yield f"Runs that lack a factor were not learnt from for {names}."


def _not_modelled(spec: Spec, frame: pd.DataFrame) -> list[Block]:
    blocks: list[Block] = []
    for (model, reason), rows in frame.groupby(["model", "reason"], sort=False):
        responses = listed(spec.label(response) for response in rows["response"] if response)
        reason = str(reason).rstrip(".")
        if model:
            scope = f" for {responses}" if responses else ""
            blocks.append(paragraph(f"{label(model)} was left out{scope}, because {reason}."))
        else:
            each = (
                f"{responses} were not modelled: for each,"
                if len(rows) > 1
                else f"{responses} was not modelled:"
            )
            blocks.append(paragraph(f"{each} {reason}."))
    return blocks


def _scores(spec: Spec, result: Comparison) -> list[Block]:
    scores, tests = tables.scores_table(spec, result), tables.pairwise_table(spec, result)
    parity = figures.predicted_against_measured(spec, result)
    opening = paragraph(
        Ref(scores),
        f" compares the models, and {_on_auto(result)} ",
        Ref(parity),
        " shows its predictions."
        if result.settings.use == "auto"
        else " shows the predictions of the model in use.",
    )
    responses = result.metrics.groupby("response", sort=False)
    blocks: list[Block] = [opening, Bullets([_ranking(spec, rows, result) for _, rows in responses])]
    blocks += [
        *_failures(spec, result),
        scores,
        parity,
        paragraph(Ref(tests), " tests the differences between the models."),
        tests,
    ]
    if len(result.splits) > 1 and spec.effort == "thorough":
        folds = figures.fold_errors(spec, result)
        blocks += [paragraph(Ref(folds), " shows how much the error varies from split to split."), folds]
    return blocks


def _failures(spec: Spec, result: Comparison) -> list[Block]:
    """For the main part, which must not read as if all had gone well. The first page has the serious ones."""
    said = "; ".join(
        f"{CHECKS[check].fault.lower()} ({listed(map(spec.label, rows['response']))})"
        for check, rows in _failed(result).groupby("check", sort=False)
        if not CHECKS[check].serious and check != "beats_mean"
    )
    return [paragraph(f"Not every check was passed: {said}.")] if said else []


def _on_auto(result: Comparison) -> str:
    name = f"“{label('auto')}”"
    if result.small_design:
        return f"{name} is the {label('surface')}, which is fixed beforehand for a small design."
    return f"{name} is the one to quote: it was selected without the runs that it is scored on."


def _ranking(spec: Spec, rows: pd.DataFrame, result: Comparison) -> Paragraph:
    """The model in use, and then how the single models compare."""
    response, used = rows["response"].iloc[0], matching(rows, model=result.settings.use).iloc[0]
    name, unit = Strong(f"{spec.label(response)}: "), spec.unit(response)
    model = result.models[response][result.settings.use].label
    text = f"the model in use is {model}, with 95% of its errors within {with_unit(number(used.p95), unit)}."
    best = tables.lowest_rmse(rows).iloc[0]
    if not used.skilful:
        return paragraph(name, f"the model in use, {model}, is not usable.")
    alike = matching(tables.like_the_best(result), response=response)["model"].map(label)
    rivals = listed(alike) if len(alike) <= MOST_RIVALS else f"{len(alike)} others"
    close = f"; {rivals} {'are' if len(alike) > 1 else 'is'} not significantly worse" if rivals else ""
    return paragraph(name, f"{text} Of the single models, {label(best.model)} has the lowest RMSE{close}.")


def _errors(spec: Spec, result: Comparison) -> list[Block]:
    errors = tables.errors_table(spec, result)
    text = (
        " gives the errors that half, nine in ten and nineteen in twenty predictions stay within, and each "
        "model's interval."
    )
    return [Heading("Errors and intervals"), paragraph(Ref(errors), text), errors]


def _tuning(spec: Spec, result: Comparison) -> list[Block]:
    blocks: list[Block] = []
    if result.tuning["tuning"].nunique() > 1:
        table, plot = tables.tuning_table(spec, result), figures.tuning_scores(spec, result, TUNING)
        blocks += [paragraph(Ref(table), " and ", Ref(plot), " compare the ways of tuning."), table, plot]
    if len(result.tuned) and result.settings.tuning != "light":
        tuned = tables.tuned_table(spec, result)
        blocks += [paragraph(Ref(tuned), " lists the options that tuning chose."), tuned]
    if len(result.losses):
        losses = figures.loss_curves(spec, result)
        blocks += [paragraph(Ref(losses), " follows the networks' training."), losses]
    return [Heading("Tuning and training"), *blocks] if blocks else []


def _checks(spec: Spec, result: Comparison) -> list[Block]:
    failed, checks = _failed(result), tables.checks_table(spec, result)
    applied = (result.checks["status"] != "not applicable").sum()
    tally = f": {applied - len(failed)} of the {applied} that apply were passed."
    items = [advice(spec, rows) for _, rows in failed.groupby("check", sort=False)]
    opening = paragraph(Ref(checks), " lists the checks on the models in use", tally)
    return [Heading("Checks"), opening, checks, *([Bullets(items)] if items else [])]


def advice(spec: Spec, failures: pd.DataFrame) -> Paragraph:
    """For the rows of `checks` that failed one check."""
    check = failures["check"].iloc[0]
    title, text = CHECKS[check].fault, CHECKS[check].advice
    names = {
        "parameter_count": label,
        "outliers": lambda rows: f"data row{'' if rows.isdigit() else 's'} {rows}",
    }
    name: Callable[[str], str] = names.get(check, spec.label)
    places = [
        spec.label(row.response) + (f" ({name(row.subject)})" if row.subject else "")
        for row in failures.itertuples()
    ]
    return paragraph(Strong(f"{title}: "), f"{listed(places)}. {text}")


def _left_out(dataset: Dataset) -> list[Block]:
    if (rows := dataset.left_out()).empty:
        return []
    table = tables.left_out_table(dataset.spec, rows)
    text = " counts the runs that lack a value. A missing response drops a run for that response only."
    return [Heading("Missing values"), paragraph(Ref(table), text), table]
