"""Where in a grid the data are: below the titles and the header, above the totals and the footnotes."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ..errors import MixwrightError
from .cells import Cell, shown, some
from .grid import Grid
from .pattern import Pattern, filled
from .summaries import summary_rows
from .units import unit_in_cell

_SAMPLE = 300
_REMARK = re.compile(r"(?i)[*†#]|(?:notes?|sources?|remarks?)\b|备?注")


@dataclass(frozen=True)
class Layout:
    """Positions of rows in the grid. `skipped` has the rows that are neither, by reason."""

    head: list[int]
    body: list[int]
    skipped: dict[str, list[int]]


def find_layout(grid: Grid, keep_totals: bool) -> Layout:
    present = [index for index, row in enumerate(grid.rows) if not _is_blank(row)]
    if not present:
        raise MixwrightError(f"{grid.source} is empty.")
    pattern = Pattern([grid.rows[index] for index in present[:_SAMPLE]])
    top = _after_preamble(grid, present, pattern)
    _require_header(grid, present[top], pattern)
    start = _first_data_row(grid, present, pattern, top)
    head, body = present[top:start], present[start:]
    heads = [grid.rows[index] for index in head]
    skipped = {"a title": present[:top]}
    skipped["the header again"] = [i for i in body if grid.rows[i] in heads and pattern.words(grid.rows[i])]
    skipped["a footnote"] = _footnotes(grid, body, pattern)
    body = _without(body, skipped)
    skipped["a total or other summary"] = [] if keep_totals else summary_rows(grid, body, pattern)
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


def _first_data_row(grid: Grid, present: list[int], pattern: Pattern, top: int) -> int:
    """Its position in `present`, where the head starts at `top`."""
    rows, used = pattern.rows, set(pattern.used)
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
            headings = _group_headings(pattern)
            return position - (position - 1 in headings and max(headings) > position)
    return len(present)


def _group_headings(pattern: Pattern) -> list[int]:
    """The rows that hold only a label at the left edge, above a row of numbers."""
    pairs = enumerate(pairwise(pattern.rows))
    return [k for k, (row, below) in pairs if filled(row) == pattern.used[:1] and pattern.numbers(below)]


def _after_preamble(grid: Grid, present: list[int], pattern: Pattern) -> int:
    """Past titles and details that an empty line, or their number of fields, parts from the header."""
    top = 0
    for position, row in enumerate(pattern.rows[1 : len(present) // 2 + 1], start=1):
        above, before, here = pattern.rows[position - 1], present[position - 1], present[position]
        beyond_details = len(filled(above)) > 2 or position > 10
        if beyond_details and pattern.numbers(above) > pattern.words(above):
            break
        parted = here > before + 1 or bool(grid.widths and grid.widths[before] != grid.widths[here])
        names = {cell for cell in row if cell != "" and not unit_in_cell(shown(cell))}
        whole = len(set(row) - {""}) >= len(pattern.used) and 2 * len(names) >= len(pattern.used)
        if parted and whole and not pattern.is_data(row):
            top = position
    return top


def _require_header(grid: Grid, first: int, pattern: Pattern) -> None:
    row = grid.rows[first]
    like_data = pattern.numbers(row) == len(filled(row)) or (not pattern.words(row) and pattern.recurs(row))
    if like_data and len(filled(row)) >= len(pattern.used):
        raise MixwrightError(
            f"{grid.source} has no header: {grid.line(first)} holds data. Add a row of column names above it."
        )


def _footnotes(grid: Grid, body: list[int], pattern: Pattern) -> list[int]:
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
