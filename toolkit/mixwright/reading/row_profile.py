"""What a table's rows of data look like, so that titles and rows of totals can be told from them."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from .cells import Cell, means_no_number, shown
from .grid import Grid
from .numerals import is_hedged, numeral, unit_in_cell

_MEAN = re.compile(r"(?i)(?:mean|avg|mittelwert|平均值?|均值)[.:：]?")
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub-?)?totals?|sum|合计|总计)[.:：]?")
# These are also names of materials and of levels, so they count only with more evidence.
_STATISTIC = re.compile(
    r"(?i)(?:average|median|min(?:imum)?|max(?:imum)?|count|n|sd|cv|"
    r"st(?:an)?d(?:ard)?\.? ?(?:d?ev(?:iation)?)?"
    r"|标准差|最[大小]值)[.:：]?"
)


@dataclass(frozen=True)
class RowProfile:
    """`rows` are the first rows that are not empty, titles and header included."""

    rows: list[list[Cell]]

    @cached_property
    def used(self) -> list[int]:
        """The columns that about half of the rows fill, or more."""
        counts = Counter(column for row in self.rows for column in filled(row))
        return sorted(column for column, count in counts.items() if 2 * count >= max(counts.values()))

    @cached_property
    def units(self) -> dict[int, str]:
        """The columns of numbers, each with the unit that is usually typed in its cells."""
        units = {}
        for position, column in enumerate(zip(*self.rows, strict=True)):
            found = [_unit(cell) for cell in column if cell != "" and not means_no_number(shown(cell))]
            numbers = Counter(unit for unit in found if unit is not None)
            if numbers and 2 * numbers.total() >= len(found) - 1:
                units[position] = numbers.most_common(1)[0][0]
        return units

    def numbers(self, row: list[Cell]) -> int:
        return sum(
            row[column] != "" and _unit(row[column]) in ("", unit) for column, unit in self.units.items()
        )

    def words(self, row: list[Cell]) -> int:
        """How many cells hold words where numbers belong."""
        cells = [shown(row[column]) for column in self.units]
        return sum(cell != "" and not means_no_number(cell) for cell in cells) - self.numbers(row)

    def recurs(self, row: list[Cell]) -> bool:
        """Whether a word of `row` is also found, in the same column, in another row that has numbers."""
        words = [j for j in filled(row) if _unit(row[j]) is None and not means_no_number(shown(row[j]))]
        others = (other for other in self.rows if other != row and any(other[j] == row[j] for j in words))
        return any(self.numbers(other) for other in others)

    def is_data(self, row: list[Cell]) -> bool:
        if all(cell in ("", "-", "–", "—", "/") for cell in row):
            return False  # A row of units, for quantities that have none.
        return bool(self.numbers(row)) or not self.words(row) or self.recurs(row)

    def may_be_data(self, row: list[Cell]) -> bool:
        """Several different phrases describe the columns, but a lone word that is no unit is a bad cell."""
        words = [
            shown(row[j])
            for j, unit in self.units.items()
            if row[j] != "" and _unit(row[j]) not in ("", unit)
        ]
        if len({word for word in words if " " in word}) > 2 * self.numbers(row) + 2:
            return False
        lone = len(words) == 1 and not (
            unit_in_cell(words[0]) or words[0][0] in "([" or means_no_number(words[0])
        )
        return lone or self.is_data(row)


def filled(row: list[Cell]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell != ""]


def _unit(cell: Cell) -> str | None:
    """The unit beside a number ("" for none), or None if the cell is no number."""
    if not isinstance(cell, str) or is_hedged(cell):
        return ""
    return found.unit if (found := numeral(cell)) else None


def summary_rows(grid: Grid, body: list[int], pattern: RowProfile) -> list[int]:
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


def _adds_up(rows: list[list[Cell]], pattern: RowProfile) -> bool:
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
