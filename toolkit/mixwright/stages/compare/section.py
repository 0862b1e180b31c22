"""The report's account of how well each response is predicted."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...frames import matching
from ...models import label
from ...report.document import Block, Bullets, Heading, Paragraph, Ref, Section, Strong, paragraph
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...text import counted, listed, number, with_unit
from . import Comparison, figures, tables
from .checklists import checklists
from .checks import CHECKS
from .methods import TUNING, methods, split_note

TITLE = "Models"
GRADES = ((0.95, "very well"), (0.8, "well"), (0.5, "moderately well"), (0.0, "only roughly"))


def section(dataset: Dataset, result: Comparison) -> Section:
    spec, gaps = dataset.spec, _not_modelled(dataset.spec, result.not_modelled)
    heading = Heading("How well each response is predicted")
    if result.metrics.empty:
        return Section(TITLE, [heading, *gaps], [], [], _left_out(dataset))
    scores, checks = tables.scores_table(spec, result), tables.checks_table(spec, result)
    used = result.metrics[result.metrics["model"] == result.settings.use]
    findings: list[Block] = [
        heading,
        Bullets([_finding(dataset, result, row) for row in used.itertuples()]),
        paragraph(
            "These scores come from rows that the models were not fitted to (",
            Ref(scores),
            ").",
            split_note(result),
            *_weaker(result),
        ),
        *[advice(spec, rows) for check, rows in _failed(result).groupby("check") if CHECKS[check].serious],
        *_gaps(dataset, result),
        *gaps,
    ]
    body = [
        *_scores(spec, result, scores),
        *_errors(spec, result),
        *_tuning(spec, result),
        *_checks(spec, result, checks),
    ]
    return Section(
        TITLE,
        findings,
        body,
        methods(dataset, result),
        _left_out(dataset),
        partial(checklists, dataset, result),
        main=["scores", "predicted-measured"],
    )


def _failed(result: Comparison) -> pd.DataFrame:
    return result.checks[result.checks["status"] == "fail"]


def _weaker(result: Comparison) -> list[str]:
    if result.settings.grouped and result.settings.nested:
        return []
    return [
        (
            " The study asks for a weaker protocol than the default, so they may be optimistic; the "
            "table's note says how."
        )
    ]


def _finding(dataset: Dataset, result: Comparison, row: Any) -> Paragraph:
    spec, measured = dataset.spec, dataset.frame[row.response]
    name, scale = Strong(spec.label(row.response)), matching(result.scales, response=row.response).iloc[0]
    r2, own = (number(value, 3 if value > 0.99 else 2) for value in (row.r2_modelled, row.r2))
    rmse, p95 = (with_unit(number(error), spec.unit(row.response)) for error in (row.rmse, row.p95))
    where = [f"on the {scale['transform']} scale"] if scale["transform"] != "none" else []
    where += ["within blocks"] if spec.block else []
    fit = f"R² = {r2}" + (f" {listed(where)} ({own} as measured)" if where else "")
    if not row.skilful:
        needed = matching(result.checks, response=row.response, check="beats_mean")["limit"].iloc[0]
        short = f", where these runs would need {number(needed, 2)}" if np.isfinite(needed) else ""
        return paragraph(name, f" has no usable model: {fit}{short}.")
    grade = next(word for least, word in GRADES if row.r2_modelled >= least)
    verdict = f" is predicted {grade}: {fit}, with an RMSE of {rmse} and 95% of errors within {p95}."
    limits = _limits(spec, scale, measured.max() + 2 * row.p95)
    return paragraph(name, f"{verdict} Model: {result.models[row.response][row.model].label}.{limits}")


def _limits(spec: Spec, scale: pd.Series, reach: float) -> str:
    """A floor of zero needs no word unless runs lie on it, nor a ceiling that is out of `reach`."""
    ends = {
        "at least": scale.low if scale.low or scale.censored else np.inf,
        "at most": scale.high if scale.high <= reach else np.inf,
    }
    said = [
        f"{side} {with_unit(number(end), spec.unit(scale.response))}"
        for side, end in ends.items()
        if np.isfinite(end)
    ]
    if not said or spec.responses[scale.response].range:
        return ""
    evidence = f", since {scale.censored} runs stop there" if scale.censored else ""
    return f" It is taken to be {listed(said)}{evidence}; set its range to change that."


def _gaps(dataset: Dataset, result: Comparison) -> Iterator[Block]:
    """Every row that lacks a factor, and what became of it."""
    lacking = dataset.frame[list(dataset.spec.factors)].isna().any()
    for row in result.scales[result.scales["incomplete"] > 0].itertuples():
        fate = (
            f"The models learn from {row.filled:,} of them, with the gaps filled, since that predicts the "
            "complete rows better; only complete rows are scored."
            if row.filled
            else "They are left out, since using them predicts the complete rows no better."
        )
        names = listed(map(dataset.spec.label, lacking.index[lacking]), "or")
        rows = counted(row.incomplete, "row lacks", "rows lack")
        yield paragraph(f"For {dataset.spec.label(row.response)}, {rows} {names}. {fate}")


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


def _scores(spec: Spec, result: Comparison, scores: tables.Table) -> list[Block]:
    parity = figures.predicted_against_measured(spec, result)
    blocks: list[Block] = [
        paragraph(
            Ref(scores),
            f" scores every model on the same splits. {_on_auto(result)} ",
            Ref(parity),
            " shows the predictions of the model in use.",
        ),
        Bullets(
            [
                _ranking(spec, response, rows, result)
                for response, rows in result.metrics.groupby("response", sort=False)
            ]
        ),
        scores,
        parity,
    ]
    tests = tables.pairwise_table(spec, result)
    blocks += [paragraph(Ref(tests), " gives the tests behind these statements."), tests]
    if len(result.splits) > 1:
        folds = figures.fold_errors(spec, result)
        blocks += [paragraph(Ref(folds), " shows how much the error varies from split to split."), folds]
    return blocks


def _on_auto(result: Comparison) -> str:
    if result.small_design:
        return f"“{label('auto')}” is the {label('surface')}, which is fixed beforehand for a small design."
    return (
        f"“{label('auto')}” is the whole procedure of choosing, scored on rows that the choice never saw. "
        "Quote it and not the lowest error in the table, which is partly luck."
    )


def _ranking(spec: Spec, response: str, rows: pd.DataFrame, result: Comparison) -> Paragraph:
    best, alike = rows.loc[rows["rmse"].idxmin(), "model"], tables.like_the_best(result)
    others = [label(model) for model in alike.loc[alike["response"] == response, "model"]]
    if len(others) == len(rows) - 1:
        verdict = "but with so many pairs tested, these data cannot tell it apart from any other model"
    else:
        verdict = (
            f"but cannot be told apart from {listed(others, 'or')}"
            if others
            else "and beats every other model"
        )
    return paragraph(Strong(f"{spec.label(response)}: "), f"{label(best)} has the lowest RMSE, {verdict}.")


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


def _checks(spec: Spec, result: Comparison, checks: tables.Table) -> list[Block]:
    failed = _failed(result)
    applied = (result.checks["status"] != "not applicable").sum()
    tally = f": {applied - len(failed)} of the {applied} that apply were passed."
    items = [advice(spec, rows) for _, rows in failed.groupby("check", sort=False)]
    opening = paragraph(Ref(checks), " lists the checks on the models in use", tally)
    return [Heading("Checks"), opening, checks, *([Bullets(items)] if items else [])]


def advice(spec: Spec, failures: pd.DataFrame) -> Paragraph:
    """For the rows of `checks` that failed one check."""
    check = failures["check"].iloc[0]
    title, text = CHECKS[check].fault, CHECKS[check].advice
    name = label if check == "parameter_count" else spec.label
    places = [
        spec.label(row.response) + (f" ({name(row.subject)})" if row.subject else "")
        for row in failures.itertuples()
    ]
    return paragraph(Strong(f"{title}: "), f"{listed(places)}. {text}")


def _left_out(dataset: Dataset) -> list[Block]:
    if (rows := dataset.left_out()).empty:
        return [paragraph("No row was left out.")]
    table = tables.left_out_table(dataset.spec, rows)
    return [
        paragraph("A missing response drops a row for that response only; ", Ref(table), " counts them."),
        table,
    ]
