"""Where in a grid the data are: below the titles and the header, above the totals and the footnotes."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ..errors import MixwrightError
from .cells import Cell, shown, some
from .grid import Grid
from .markers import means_no_number
from .numerals import is_hedged, numeral
from .units import unit_in_cell

_SAMPLE = 300
_TOTAL = re.compile(
    r"(?i)(?:(?:grand |sub-?)?totals?|sum|summe|mean|avg|mittelwert|合计|总计|平均值?|均值)[.:：]?"
)
# These are also names of materials and of levels, so they count only with more evidence.
_STATISTIC = re.compile(
    r"(?i)(?:average|median|min(?:imum)?|max(?:imum)?|count|n|sd|cv|"
    r"st(?:an)?d(?:ard)?\.? ?(?:d?ev(?:iation)?)?"
    r"|标准差|最[大小]值)[.:：]?"
)
_REMARK = re.compile(r"(?i)[*†#]|(?:notes?|sources?|remarks?)\b|备?注")


@dataclass(frozen=True)
class Layout:
    """Positions of rows in the grid. `skipped` has the rows below the head that are no data, by reason."""

    head: list[int]
    body: list[int]
    skipped: dict[str, list[int]]


@dataclass(frozen=True)
class _Pattern:
    """What the bulk of the rows look like."""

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


def find_layout(grid: Grid, keep_totals: bool) -> Layout:
    present = [index for index, row in enumerate(grid.rows) if not _is_blank(row)]
    if not present:
        raise MixwrightError(f"{grid.source} is empty.")
    pattern = _Pattern([grid.rows[index] for index in present[:_SAMPLE]])
    start = _first_data_row(grid, present, pattern)
    head, body = present[:start], present[start:]
    heads = [grid.rows[index] for index in head]
    skipped = {"the header again": [i for i in body if grid.rows[i] in heads and pattern.words(grid.rows[i])]}
    skipped["a footnote"] = _footnotes(grid, body, pattern)
    body = _without(body, skipped)
    skipped["a total or other summary"] = [] if keep_totals else _totals(grid, body, pattern)
    body = _without(body, skipped)
    if not body:
        raise MixwrightError(f"{grid.source} has no rows of data below its header.")
    return Layout(head, body, {reason: rows for reason, rows in skipped.items() if rows})


def skip_note(grid: Grid, rows: list[int], reason: str) -> str:
    starts = [shown(grid.rows[row][filled(grid.rows[row])[0]]) for row in rows]
    places = [f'{grid.line(row)} ("{_clipped(start)}")' for row, start in zip(rows, starts, strict=True)]
    return f"Skipped as {reason}: {some(places)}."


def _clipped(text: str) -> str:
    return text if len(text) <= 30 else text[:29] + "…"


def _without(rows: list[int], skipped: dict[str, list[int]]) -> list[int]:
    return sorted(set(rows).difference(*skipped.values()))


def _is_blank(row: list[Cell]) -> bool:
    """Empty, or a rule drawn with dashes."""
    return all(cell == "" or (isinstance(cell, str) and re.fullmatch(r":?[-=]{3,}:?", cell)) for cell in row)


def _unit(cell: Cell) -> str | None:
    """The unit beside a number ("" for none), or None if the cell is no number."""
    if not isinstance(cell, str) or is_hedged(cell):
        return ""
    return found.unit if (found := numeral(cell)) else None


def _first_data_row(grid: Grid, present: list[int], pattern: _Pattern) -> int:
    """Its position in `present`."""
    rows, used = pattern.rows, set(pattern.used)
    top = _after_preamble(present, pattern)
    _require_header(grid, present[top], pattern)
    continued = {row for (first, _), (last, _) in grid.merged for row in range(first + 1, last + 1)}
    named: set[int] = set()
    for position in range(top + 1, len(rows)):
        row, above = rows[position], filled(rows[position - 1])
        named.update(above if len(above) >= min(2, len(used)) else ())
        if not named or present[position] in continued:
            continue
        # Under a whole header any sign of data will do. Elsewhere, "Temperature, 23" may be part of a title.
        if named >= set(pattern.used[1:]) and pattern.may_be_data(row):
            return position
        if 3 * len(filled(row)) > 2 * len(used) and pattern.numbers(row) > pattern.words(row):
            return position
    return len(present)


def _after_preamble(present: list[int], pattern: _Pattern) -> int:
    """Past a block of "key, value" lines that an empty line parts from the header."""
    top = 0
    for position, row in enumerate(pattern.rows[1 : len(present) // 2 + 1], start=1):
        if len(filled(pattern.rows[position - 1])) > 2:
            break
        after_gap = present[position] > present[position - 1] + 1
        if after_gap and len(filled(row)) >= len(pattern.used) and not pattern.is_data(row):
            top = position
    return top


def _require_header(grid: Grid, first: int, pattern: _Pattern) -> None:
    row = grid.rows[first]
    like_data = pattern.numbers(row) == len(filled(row)) or (not pattern.words(row) and pattern.recurs(row))
    if like_data and len(filled(row)) >= len(pattern.used):
        raise MixwrightError(
            f"{grid.source} has no header: {grid.line(first)} holds data. Add a row of column names above it."
        )


def _footnotes(grid: Grid, body: list[int], pattern: _Pattern) -> list[int]:
    """The last rows, if they hold no number and are short, set apart or marked as a remark."""
    tail: list[int] = []
    for index in reversed(body):
        if pattern.numbers(grid.rows[index]) or not pattern.units:
            break
        tail.insert(0, index)
    for position, index in enumerate(tail):
        row = grid.rows[index]
        columns = filled(row)
        text = shown(row[columns[0]])
        # A run that has its id and no values yet is no footnote.
        prose = " " in text or len(text) > 10 or not text[0].isalnum() or columns[0] in pattern.units
        lone = prose and len(columns) == 1 < len(pattern.used) and columns[0] <= pattern.used[0]
        apart = len(pattern.used) > 1 and _is_blank(grid.rows[index - 1])
        if (lone or apart or _REMARK.match(text)) and not pattern.recurs(row):
            return tail[position:]
    return []


def _totals(grid: Grid, body: list[int], pattern: _Pattern) -> list[int]:
    """Rows that summarise others. Where most rows do, they are the data of a table of statistics."""
    labels = {index: _label(grid.rows[index]) for index in body}
    counts = Counter(label for _, label in labels.values())
    totals: set[int] = set()
    for index, (column, label) in labels.items():
        last_average = label.lower() == "average" and counts[label] == 1 and index in body[-6:]
        out_of_place = column in pattern.units or index - 1 in totals or last_average
        if _TOTAL.fullmatch(label) or (out_of_place and _STATISTIC.fullmatch(label)):
            totals.add(index)
    return sorted(totals) if 2 * len(totals) < len(body) else []


def _label(row: list[Cell]) -> tuple[int, str]:
    """The row's first cell, and its column."""
    return next((column, shown(cell)) for column, cell in enumerate(row) if cell != "")
