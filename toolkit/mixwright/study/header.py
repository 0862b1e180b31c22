"""Column names and units from the rows above the data."""

from collections import Counter
from dataclasses import dataclass

from .cells import Cell, letters, shown, some
from .grid import Grid
from .layout import skip_note
from .markers import means_no_number
from .pattern import filled
from .units import unit_in_cell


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
