"""Where in a grid the header and the data are: below the titles, above the totals and the footnotes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..errors import MixwrightError
from .cells import Cell, folded, letters, means_no_number, shown, some
from .grid import Grid
from .numerals import label_and_unit, numeral, unit_in_cell
from .row_profile import RowProfile, filled, summary_rows

_SAMPLE = 300
_REMARK = re.compile(r"(?i)[*†#]|(?:notes?|sources?|remarks?)\b|备?注")


@dataclass(frozen=True)
class RowLayout:
    """Positions of rows in the grid. `skipped` has the rows that are neither, by reason."""

    head: list[int]
    body: list[int]
    skipped: dict[str, list[int]]


def find_layout(grid: Grid, keep_totals: bool) -> RowLayout:
    present = [index for index, row in enumerate(grid.rows) if not _is_blank(row)]
    if not present:
        raise MixwrightError(f"{grid.source} is empty.")
    pattern = RowProfile([grid.rows[index] for index in present[:_SAMPLE]])
    top = _after_preamble(grid, present, pattern)
    _require_header(grid, present[top], pattern)
    start = _first_data_row(grid, present, pattern, top)
    head, body = present[top:start], present[start:]
    heads = [grid.rows[index] for index in head]
    skipped = {"a title": present[:top]}
    skipped["the header again"] = [i for i in body if grid.rows[i] in heads and pattern.words(grid.rows[i])]
    skipped["another table"] = _other_tables(grid, body, heads, pattern)
    skipped["a footnote"] = _footnotes(grid, _without(body, {"": skipped["another table"]}), pattern)
    body = _without(body, skipped)
    skipped["a total or other summary"] = [] if keep_totals else summary_rows(grid, body, pattern)
    body = _without(body, skipped)
    if not body:
        raise MixwrightError(f"{grid.source} has no rows of data below its header.")
    return RowLayout(head, body, {reason: rows for reason, rows in skipped.items() if rows})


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


def _first_data_row(grid: Grid, present: list[int], pattern: RowProfile, top: int) -> int:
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


def _group_headings(pattern: RowProfile) -> list[int]:
    """The rows that hold only a label at the left edge, above a row of numbers."""
    pairs = enumerate(pairwise(pattern.rows))
    return [k for k, (row, below) in pairs if filled(row) == pattern.used[:1] and pattern.numbers(below)]


def _after_preamble(grid: Grid, present: list[int], pattern: RowProfile) -> int:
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


def _require_header(grid: Grid, first: int, pattern: RowProfile) -> None:
    row = grid.rows[first]
    like_data = pattern.numbers(row) == len(filled(row)) or (not pattern.words(row) and pattern.recurs(row))
    if like_data and len(filled(row)) >= len(pattern.used):
        raise MixwrightError(
            f"{grid.source} has no header: {grid.line(first)} holds data. Add a row of column names above it."
        )


def _other_tables(grid: Grid, body: list[int], heads: list[list[Cell]], pattern: RowProfile) -> list[int]:
    """The rows of tables below the data and an empty row, such as a list of the factors' levels."""
    names = {_bare_name(cell) for row in heads for cell in row if isinstance(cell, str)} - {""}
    starts = [k for k in range(1, len(body)) if body[k] > body[k - 1] + 1]
    others: list[int] = []
    inside = False
    for first, end in pairwise([*starts, len(body)]):
        block = body[first:end]
        rows = [row for index in block if len(filled(row := grid.rows[index])) > 1]
        if rows and rows[0] in heads:
            inside = False
        elif len(rows) > 1 and (_lists_columns(rows, names) or _is_header(rows[0], pattern)):
            inside = True
            renamed = 2 * sum(_bare_name(cell) in names for cell in rows[0]) > len(pattern.used)
            if len(block) >= first or (renamed and len(filled(rows[0])) >= len(pattern.used)):
                raise MixwrightError(
                    f"{grid.source} has a second table, with another header, from {grid.line(block[0])} on. "
                    "Join the two under one header, or keep each in a sheet or file of its own."
                )
        others += block if inside else []
    return others


def _bare_name(cell: Cell) -> str:
    return folded(label_and_unit(shown(cell))[0])


def _lists_columns(rows: list[list[Cell]], names: set[str]) -> bool:
    """Whether most rows are about a column of the data, each about another."""
    subjects = {_bare_name(row[j]) for row in rows for j in filled(row)[:2]} & names
    return len(subjects) >= max(2, len(rows) / 2) and not all(len(name) == 1 for name in subjects)


def _is_header(row: list[Cell], pattern: RowProfile) -> bool:
    """A run that failed has words for numbers too, but the same word in each cell."""
    words = {row[j] for j in pattern.units if row[j] != "" and not means_no_number(shown(row[j]))}
    return not pattern.numbers(row) and len(words) > 1 and not pattern.recurs(row)


def _footnotes(grid: Grid, body: list[int], pattern: RowProfile) -> list[int]:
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


@dataclass(frozen=True)
class Header:
    """`names`, `units` and `banners` are by column of the grid. A banner is a heading above a name."""

    row: int
    names: dict[int, str]
    units: dict[int, str]
    banners: dict[int, str]
    notes: list[str]


def find_header(grid: Grid, head: list[int], with_data: set[int]) -> Header:
    """`head` are the rows above the data, and `with_data` the columns that are not empty below them."""
    unit_rows = [row for row in head[1:] if _holds_units(grid.rows[row]) and _is_named(grid, head, row)]
    worded = [row for row in head if row not in unit_rows]
    main = max(worded, key=lambda row: len(set(grid.rows[row]) - {""}))
    tiers = _tiers(grid, worded, main)
    paths = {column: _path(grid, tiers, column) for column in range(len(grid.rows[main]))}
    paths = {column: path for column, path in paths.items() if path or column in with_data}
    names, naming_notes = distinct_names(_shortest_names(paths))
    units = {j: _unit_text(grid.rows[row][j]) for row in unit_rows[:1] for j in names}
    others = [row for row in head if row not in (*tiers, *unit_rows[:1])]
    skipped = {
        "a title": [row for row in others if row < main],
        "a description of the columns": [row for row in others if row > main],
    }
    notes = [f"The header is {' to '.join(map(grid.line, sorted({tiers[0], tiers[-1]})))}."]
    notes += [f"The units are in {grid.line(row)}." for row in unit_rows[:1]]
    notes += [skip_note(grid, rows, reason) for reason, rows in skipped.items() if rows]
    banners = {column: path[0] for column, path in paths.items() if len(path) > 1}
    return Header(main, names, units, banners, notes + naming_notes)


def distinct_names(names: dict[int, str]) -> tuple[dict[int, str], list[str]]:
    """Columns with no name, or with the name of another, are told apart by their spreadsheet letter."""
    counts = Counter(names.values())
    renamed = {
        column: f"{name} [column {letters(column)}]" if name else f"Column {letters(column)}"
        for column, name in names.items()
        if not name or counts[name] > 1
    }
    listing = some([f'"{name}"' for name in renamed.values()])
    notes = [f"Columns that have no name, or share one, are called {listing}."] if renamed else []
    return names | renamed, notes


def _holds_units(row: list[Cell]) -> bool:
    cells = [shown(cell) for cell in row if cell != "" and not means_no_number(shown(cell))]
    return 2 * sum(bool(unit_in_cell(cell)) or cell[0] + cell[-1] in ("()", "[]") for cell in cells) >= len(
        cells
    )


def _is_named(grid: Grid, head: list[int], row: int) -> bool:
    """Whether there are names above `row`. Under a mere title, "T, P, t" are names and not units."""
    named = {column for above in head if above < row for column in filled(grid.rows[above])}
    return named >= set(filled(grid.rows[row])[1:]) and len(named) > (len(grid.rows[row]) > 1)


def _unit_text(cell: Cell) -> str:
    text = shown(cell)
    inner = text[1:-1].strip() if text[:1] + text[-1:] in ("()", "[]") else text
    return "" if means_no_number(inner) or inner.lower() in ("unit", "units", "单位") else inner


def _tiers(grid: Grid, worded: list[int], main: int) -> list[int]:
    """The rows that make up the names: the main one, headings right above it, and subheadings below."""
    tiers = [main]
    while tiers[0] - 1 in worded and _heads_columns(grid, tiers[0] - 1):
        tiers.insert(0, tiers[0] - 1)
    while tiers[-1] + 1 in worded and _fills_gap(grid.rows[tiers[-1]], grid.rows[tiers[-1] + 1]):
        tiers.append(tiers[-1] + 1)
    return tiers


def _heads_columns(grid: Grid, row: int) -> bool:
    """Whether `row` heads columns, and is no title or "key, value" line that starts at the left edge."""
    columns, below = filled(grid.rows[row]), filled(grid.rows[row + 1])
    over_gap = not set(columns) <= set(below) and len(columns) > 1
    return over_gap or columns[-1] > below[0] + (columns[0] <= below[0])


def _fills_gap(upper: list[Cell], lower: list[Cell]) -> bool:
    return any(upper[column] == "" for column in filled(lower) if column > filled(upper)[0])


def _path(grid: Grid, tiers: list[int], column: int) -> list[str]:
    """The column's headings from the top down. A heading spreads to the right, over the names below it."""
    path: list[str] = []
    for row in reversed(tiers):
        reach = grid.rows[row][0 if path else column : column + 1]
        path[:0] = [shown(cell) for cell in reach if cell != ""][-1:]
    return path


def _shortest_names(paths: dict[int, list[str]]) -> dict[int, str]:
    """The lowest heading alone, unless it is shared or, like "28 d", says nothing without those above."""
    counts = Counter(path[-1] for path in paths.values() if path)
    return {
        column: path[-1] if path and counts[path[-1]] == 1 and not path[-1][0].isdigit() else " ".join(path)
        for column, path in paths.items()
    }


def unmerged(grid: Grid, body: list[int]) -> list[list[Cell]]:
    """The rows of data, with the value of each merged range in every row that it covers."""
    rows = {index: list(grid.rows[index]) for index in body}
    for (top, left), (bottom, _) in grid.merged:
        if top in rows and left < len(rows[top]):
            for index in rows.keys() & range(top + 1, min(bottom, body[-1]) + 1):
                rows[index][left] = rows[top][left]
    return list(rows.values())


def repeat_labels(rows: list[list[Cell]], columns: list[int]) -> list[int]:
    """Fill the leading columns that name each block of rows in its first row only, and return them.

    The blocks of each may lie within those of the one before, as doses do within a binder.
    """
    numbered = len({row[columns[0]] for row in rows} - {""}) == len(rows)
    leading: list[int] = []
    outer: list[int] = []
    for column in columns[1:-1] if numbered else columns[:-1]:
        starts = [index for index, row in enumerate(rows) if row[column] != ""]
        sizes = np.diff([*starts, len(rows)])
        if not 1 < len(starts) <= len(rows) / 2 or starts[0] or (sizes == 1).mean() > 0.2:
            break
        labels = [rows[index][column] for index in starts]
        worded, distinct = not any(numeral(shown(label)) for label in labels), len(set(labels)) == len(labels)
        # Gaps among measurements are seldom even, except in a logger's file, which starts with a count.
        even = len(set(sizes)) == 1
        heads_blocks = even and (worded or not distinct) if numbered else even or (worded and distinct)
        if not (set(outer) <= set(starts) if outer else heads_blocks):
            break
        leading.append(column)
        outer = starts
    for above, row in pairwise(rows):
        for column in leading:
            row[column] = above[column] if row[column] == "" else row[column]
    return leading
