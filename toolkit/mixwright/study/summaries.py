"""Rows that hold a total, a mean or a spread of other rows."""

import math
import re
from collections import Counter

from .cells import Cell, shown
from .grid import Grid
from .numerals import numeral
from .pattern import Pattern, filled

_MEAN = re.compile(r"(?i)(?:mean|avg|mittelwert|平均值?|均值)[.:：]?")
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub-?)?totals?|sum|合计|总计)[.:：]?")
# These are also names of materials and of levels, so they count only with more evidence.
_STATISTIC = re.compile(
    r"(?i)(?:average|median|min(?:imum)?|max(?:imum)?|count|n|sd|cv|"
    r"st(?:an)?d(?:ard)?\.? ?(?:d?ev(?:iation)?)?"
    r"|标准差|最[大小]值)[.:：]?"
)


def summary_rows(grid: Grid, body: list[int], pattern: Pattern) -> list[int]:
    """Where half of the rows or more are summaries, they are the data of a table of statistics."""
    labels = {index: _labels(grid.rows[index]) for index in body}
    counts = Counter(text for found in labels.values() for text in found.values())
    summaries: set[int] = set()
    for index, found in labels.items():
        for order, (column, text) in enumerate(found.items()):
            last_average = text.lower() == "average" and counts[text] == 1 and index in body[-6:]
            evidence = column in pattern.units or (order == 0 and (index - 1 in summaries or last_average))
            certain = _MEAN.fullmatch(text) or (order == 0 and _TOTAL.fullmatch(text))
            if certain or (evidence and (_STATISTIC.fullmatch(text) or _TOTAL.fullmatch(text))):
                summaries.add(index)
    rest = [index for index in body if index not in summaries]
    if _adds_up([grid.rows[index] for index in rest], pattern):
        summaries.add(rest[-1])
    return sorted(summaries) if 2 * len(summaries) < len(body) else []


def _labels(row: list[Cell]) -> dict[int, str]:
    """The row's first two cells, by column: a mean may be labelled "Mean", or "M1, Mean"."""
    return {column: shown(row[column]) for column in filled(row)[:2]}


def _adds_up(rows: list[list[Cell]], pattern: Pattern) -> bool:
    """Whether the last row, whatever its label, holds the sums of two or more columns and no other number."""
    if len(rows) < 5:
        return False
    columns = [column for column in pattern.units if _value(rows[-1][column], ".") is not None]
    return len(columns) > 1 and any(all(_is_sum(rows, j, mark) for j in columns) for mark in ".,")


def _is_sum(rows: list[list[Cell]], column: int, mark: str) -> bool:
    *parts, last = (_value(row[column], mark) or 0.0 for row in rows)
    return last > max(parts) and math.isclose(last, sum(parts), rel_tol=1e-3)


def _value(cell: Cell, mark: str) -> float | None:
    """The cell's number, under `mark` if its spelling allows that."""
    if not isinstance(cell, str):
        return cell
    found = numeral(cell)
    return float(found.under(mark) or found.point or found.comma or 0) if found else None
