"""A lab's file, or a data frame, as named columns, with notes on how it was read."""

import datetime
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..frames import require_frame
from .cells import Cell, clock, folded, letters, shown, some, tidy
from .columns import RawColumn, cell_notes, interpreted
from .files import is_workbook, text_grid, workbook_grid
from .grid import Grid, check_shape, file_bytes
from .layout import (
    Header,
    RowLayout,
    distinct_names,
    find_header,
    find_layout,
    repeat_labels,
    skip_note,
    unmerged,
)
from .levels import categorical
from .row_profile import filled


@dataclass(frozen=True)
class RawTable:
    """A table as it was found. `layout` are the notes that concern no single column."""

    columns: dict[str, RawColumn]
    layout: tuple[str, ...]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Numbers as floats and text as str. A cell that `problems` names is NaN."""
        return pd.DataFrame({name: _series(column) for name, column in self.columns.items()})

    @cached_property
    def text(self) -> pd.DataFrame:
        """Every cell as str, with "" for a gap. Numbers have a decimal point and their printed digits."""
        return pd.DataFrame({name: column.text for name, column in self.columns.items()})

    @property
    def problems(self) -> list[str]:
        """A message for each column of numbers with cells that cannot be read as such."""
        return [column.problem for column in self.columns.values() if column.numeric and column.problem]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        columns = self.columns.values()
        merges = [note for column in columns if not column.numeric for note in categorical(column)[1]]
        return (*self.layout, *cell_notes(columns), *merges, *self.problems)

    def find(self, name: str) -> RawColumn | None:
        """The column called `name`, in any letter case and spacing if none has just that name."""
        if name in self.columns:
            return self.columns[name]
        alike = [
            own for own in self.columns if folded(name) in (folded(own), folded(own.split(" [column ")[0]))
        ]
        if len(alike) > 1:
            raise MixwrightError(
                f'The table has {len(alike)} columns named "{name}". Rename them, or use one of '
                f"{quoted(alike)}."
            )
        return self.columns[alike[0]] if alike else None

    def column(self, name: str, role: str) -> RawColumn:
        if found := self.find(name):
            return found
        raise unknown(f"column in {role}:", name, self.columns)


class ReadingKeys(TypedDict, total=False):
    """The keywords of `read`, for the functions that pass them on."""

    sheet: str | None
    encoding: str | None
    decimal: str | None
    missing: Iterable[str]
    hidden: str | None


def read(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: Iterable[str] = (),
    hidden: str | None = None,
) -> pd.DataFrame:
    """A CSV, TSV or Excel file as a data frame, with numbers as floats and text as str.

    The arguments are the study keys of the same names. A cell such as ">100" among numbers is an error.

    >>> _ = Path("lab.csv").write_text("Trial 4\\nWater;Strength\\n150;50,5\\n170;44,0\\n")
    >>> mw.read("lab.csv")
       Water  Strength
    0  150.0      50.5
    1  170.0      44.0
    """
    reading = read_table(
        path, sheet=sheet, encoding=encoding, decimal=decimal, missing=missing, hidden=hidden
    )
    if reading.problems:
        raise MixwrightError(reading.problems[0])
    return reading.frame


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: Iterable[str] = (),
    hidden: str | None = None,
    keep_totals: bool = False,
    doubtful_decimal: str | None = None,
) -> RawTable:
    """Like `read`, but a bad cell is only named in the notes.

    `keep_totals` keeps rows such as "Mean". `doubtful_decimal` is the mark to use if the file proves none.
    """
    if decimal not in (None, ".", ","):
        raise MixwrightError(f'decimal must be "." or ",", but it is "{decimal}".')
    if hidden not in (None, "skip", "read"):
        raise MixwrightError(f'hidden must be "skip" or "read", but it is "{hidden}".')
    grid = _grid(Path(path), sheet, encoding)
    layout = find_layout(grid, keep_totals)
    _require_computed(grid, layout)
    rows = unmerged(grid, layout.body)
    header = find_header(grid, layout.head, {column for row in rows for column in filled(row)})
    notes = [grid.note, *header.notes, *_width_notes(grid, header.row, layout.body)]
    notes += [skip_note(grid, skipped, reason) for reason, skipped in layout.skipped.items()]
    if any(row != grid.rows[index] for row, index in zip(rows, layout.body, strict=True)):
        notes.append("Cells that are merged downwards give their value to each of their rows.")
    if repeated := repeat_labels(rows, list(header.names)):
        names = quoted(header.names[position] for position in repeated)
        notes.append(f"In {names}, an empty cell repeats the one above, as in a table with merged cells.")
    body, positions, hiding = _unhidden(grid, layout.body, header, hidden)
    by_row = dict(zip(layout.body, rows, strict=True))
    raw = [_column(grid, header, body, [by_row[row][j] for row in body], j) for j in positions]
    columns, marks = interpreted(raw, decimal, missing, grid.separator == ",", doubtful_decimal)
    return RawTable(columns, (*notes, *hiding, *marks))


def read_frame(frame: pd.DataFrame, decimal: str | None = None, missing: Iterable[str] = ()) -> RawTable:
    """A data frame under the same rules as a file."""
    require_frame(frame)
    if frame.empty:
        raise MixwrightError("The table has no rows of data.")
    check_shape(len(frame), frame.shape[1], "The table")
    names, notes = distinct_names(dict(enumerate(map(str, frame.columns))))
    raw = [_frame_column(name, frame.iloc[:, position]) for position, name in names.items()]
    columns, marks = interpreted(raw, decimal, missing, point_is_usual=True)
    return RawTable(columns, (*notes, *marks))


def _grid(path: Path, sheet: str | None, encoding: str | None) -> Grid:
    content = file_bytes(path)
    if is_workbook(content):
        return workbook_grid(content, path.name, sheet)
    if sheet is not None:
        raise MixwrightError(f'{path.name} is a text file, so it has no sheet "{sheet}". Leave sheet out.')
    return text_grid(content, path.name, encoding)


def _require_computed(grid: Grid, layout: RowLayout) -> None:
    skipped = {row for rows in layout.skipped.values() for row in rows}
    if cells := [grid.cell(*place) for place in sorted(grid.markup.uncomputed) if place[0] not in skipped]:
        raise MixwrightError(
            f"{grid.source} has formulas with no stored value: {some(cells)}. Open the workbook in Excel "
            "or LibreOffice, recalculate it and save it."
        )


def _unhidden(
    grid: Grid, body: list[int], header: Header, hidden: str | None
) -> tuple[list[int], list[int], list[str]]:
    """The rows and columns to read, and a note. Some hide what they reject, and others only filter a view."""
    rows, columns = grid.markup.hidden_rows.intersection(body), grid.markup.hidden_columns & set(header.names)
    places = [grid.line(row) for row in sorted(rows)]
    named = [f'column {letters(j)} ("{header.names[j]}")' for j in sorted(columns)]
    listing = "; ".join(some(each, 8) for each in (places, named) if each)
    if listing and hidden is None:
        raise MixwrightError(
            f'{grid.source} has hidden data: {listing}. Set hidden = "skip" to leave that out, or '
            'hidden = "read" to use it, in the study or with --hidden.'
        )
    if not listing or hidden == "read":
        return body, list(header.names), [f"Read although hidden: {listing}."] if listing else []
    if len(rows) == len(body) or len(columns) == len(header.names):
        raise MixwrightError(f'All the data of {grid.source} are hidden. Show them, or set hidden = "read".')
    shown_rows = [row for row in body if row not in rows]
    return shown_rows, [j for j in header.names if j not in columns], [f"Skipped as hidden: {listing}."]


def _width_notes(grid: Grid, header: int, body: list[int]) -> list[str]:
    """A line with too many fields has its values under the wrong names, so it is refused."""
    if not grid.widths:
        return []
    width = max(grid.widths[header : body[0]])
    if long := [row for row in body if any(cell != "" for cell in grid.rows[row][width:])]:
        raise MixwrightError(
            f"In {grid.source}, {grid.line(long[0])} has {grid.widths[long[0]]} fields but the header has "
            f"{width}. Name every column, and put quotes round a cell that contains the separator."
        )
    short = [grid.line(row) for row in body if grid.widths[row] <= filled(grid.rows[header])[-1]]
    return (
        [f"Fewer fields than the header, so the last ones count as missing: {some(short)}."] if short else []
    )


def _column(grid: Grid, header: Header, body: list[int], cells: list[Cell], position: int) -> RawColumn:
    return RawColumn(
        header.names[position],
        cells,
        lambda index: grid.cell(body[index], position),
        header.units.get(position, ""),
        header.banners.get(position, ""),
        percentages=frozenset(i for i, row in enumerate(body) if (row, position) in grid.markup.percentages),
    )


def _frame_column(name: str, series: pd.Series) -> RawColumn:
    cells = [
        "" if gap else _frame_cell(value) for value, gap in zip(series.tolist(), series.isna(), strict=True)
    ]
    levels = series.cat.categories if isinstance(series.dtype, pd.CategoricalDtype) else ()
    order = tuple(shown(_frame_cell(level)) for level in levels)
    return RawColumn(name, cells, lambda index: f"row {index + 1}", order=order)


def _frame_cell(value: object) -> Cell:
    if isinstance(value, datetime.time | datetime.timedelta):
        return clock(value)
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else tidy(str(value))


def _series(column: RawColumn) -> pd.Series:
    if column.numeric:
        return pd.Series(column.values)
    return pd.Series(np.asarray(categorical(column)[0], dtype=object))
