"""Checks of printed tables against each other and against arithmetic."""

from collections.abc import Iterator

import pandas as pd

from ..errors import MixwrightError, quoted
from .fits import check_rankings, check_scores, fits_of, plain_scores, scores_of
from .implied import check_implied
from .matrices import check_correlations
from .printed import Finding
from .relative import check_errors, holds_predictions, without_compared
from .repeats import check_repeats, grid_results, score_results
from .sheets import Record, Sheet, Source, sheets_of
from .summaries import Summary, check_ranges, check_summary, summaries_of

HEADERS = (
    "The audit looks for these headers, in a row or a column: R2, RMSE, MAE or MSE; two of Mean, SD, Min, "
    "Max and Median, or Range; Predicted, Measured and Error; a square of correlations, or pairs with r; or "
    "variables whose range another table gives."
)


def audit(*tables: Source, encoding: str | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Checks printed tables (CSV or Excel files, or data frames), each alone and against the others.

    The result has a row for each check: check, place, printed, recomputed, verdict and note. The verdict is
    "agrees", "disagrees" or "cannot tell". Each number stands for all that round to it, so pass numbers as
    text to keep their trailing zeros. `encoding` and `decimal` are as for `mixwright.read`.

    >>> printed = pd.DataFrame({"Model": ["GP"], "R2": ["0.90"], "RMSE": ["3.2"], "MAE": ["4.1"]})
    >>> mw.audit(printed).query("verdict == 'disagrees'")["check"].tolist()
    ['MAE ≤ RMSE']
    """
    sheets = list(sheets_of(tables, encoding, decimal))
    if not sheets:
        raise MixwrightError("Give the audit at least one table: a file's path or a data frame.")
    scores = [scores_of(sheet) for sheet in sheets]
    own = [[] if records else summaries_of(sheet) for sheet, records in zip(sheets, scores, strict=True)]
    stated = [summary for summaries in own for summary in summaries]
    found = [list(_checked(*parts, stated)) for parts in zip(sheets, scores, own, strict=True)]
    if not (any(found) or stated):
        raise MixwrightError(f"Nothing to check was found in {quoted(s.name for s in sheets)}. {HEADERS}")
    rows = [
        [*(findings or [_unchecked(sheet, bool(one))]), *_unread(sheet)]
        for findings, sheet, one in zip(found, sheets, own, strict=True)
    ]
    return pd.DataFrame([finding for findings in rows for finding in findings])


def _checked(
    sheet: Sheet, scores: list[Record], own: list[Summary], stated: list[Summary]
) -> Iterator[Finding]:
    if scores:
        yield from _checked_scores(sheet, plain_scores(scores), stated)
        return
    for summary in own:
        yield from check_summary(summary)
    correlations = list(check_correlations(sheet))
    yield from correlations
    if not (own or correlations):
        yield from check_errors(sheet)
        yield from check_ranges(without_compared(sheet), stated, proposals=holds_predictions(sheet))
        yield from check_repeats(grid_results(sheet))


def _checked_scores(sheet: Sheet, scores: list[Record], stated: list[Summary]) -> Iterator[Finding]:
    fits = fits_of(scores)
    for record in scores:
        yield from check_scores(record)
    yield from check_implied(sheet, fits, stated)
    yield from check_rankings(sheet, fits)
    yield from check_repeats(score_results(scores))


def _unchecked(sheet: Sheet, summary: bool) -> Finding:
    note = "Its statistics serve only to check other tables." if summary else f"No check applies. {HEADERS}"
    return Finding("table", sheet.place(), "", "", "cannot tell", note)


def _unread(sheet: Sheet) -> Iterator[Finding]:
    for row, header, text in sheet.unread:
        place = sheet.place(*sheet.row_labels(row), header)
        yield Finding(
            "table", place, text, "", "cannot tell", "It is not a plain number, so no check used it."
        )
