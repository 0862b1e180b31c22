"""A printed table as numbers, each with the labels of its row and the header of its column."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ..errors import MixwrightError
from ..study.columns import Column
from ..study.markers import means_no_number
from ..study.reading import Reading, read_frame, read_table
from ..study.workbooks import SeveralSheetsError
from .names import name_of
from .printed import Printed, parse

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

MOST_ROWS = 2000
_IDENTIFIER = re.compile(
    r"|id|no|(?:run|fold|repeat|sample|specimen|mix|row|trial|point)(?: (?:id|no|number))?"
)
_UNITS = ("unit", "units")
_COLUMN_LETTER = re.compile(r" ?\[column [A-Z]+\]$|^Column [A-Z]+$")


@dataclass(frozen=True)
class Cell:
    """`labels` has one entry for each column of labels, and then the header of the cell's own column."""

    row: int
    column: int
    labels: tuple[str, ...]
    banner: str
    number: Printed


@dataclass(frozen=True)
class Sheet:
    """`axes` are the headers of the columns of labels, and `rows` the labels themselves.

    `unread` has the row, header and text of each cell among numbers that is not one.
    """

    name: str
    axes: tuple[str, ...]
    rows: list[tuple[str, ...]]
    cells: list[Cell]
    unread: tuple[tuple[int, str, str], ...] = ()

    def place(self, *labels: str) -> str:
        return ": ".join(filter(None, [self.name, ", ".join(filter(None, labels))]))

    @cached_property
    def _depth(self) -> int:
        """How many columns of labels it takes to tell the rows apart."""
        distinct = [len({row[: k + 1] for row in self.rows}) for k in range(len(self.axes) + 1)]
        return next(k for k, found in enumerate(distinct, start=1) if found == distinct[-1])

    def row_labels(self, row: int) -> list[str]:
        """What a reader finds a row by: its labels, or else its position."""
        labels = zip(self.axes[: self._depth], self.rows[row], strict=False)
        named = [f"{axis} {own}".strip() if own.isdigit() else own for axis, own in labels if own]
        return named or [f"row {row + 1}"]


def sheets_of(
    sources: tuple[Source, ...], encoding: str | None = None, decimal: str | None = None
) -> Iterator[Sheet]:
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    short = len({path.name for path in paths}) == len(paths)
    for position, source in enumerate(sources, start=1):
        if isinstance(source, pd.DataFrame):
            yield _sheet(f"table {position}", read_frame(_flat(source), decimal))
        elif isinstance(source, str | os.PathLike):
            read = partial(read_table, source, encoding=encoding, decimal=decimal, keep_totals=True)
            yield from _file_sheets(read, Path(source).name if short else str(source))
        else:
            raise MixwrightError(
                f"A table to audit is a file's path or a data frame, but table {position} is a "
                f"{type(source).__name__}. Pass several tables as separate arguments."
            )


def _file_sheets(read: Callable[..., Reading], name: str) -> list[Sheet]:
    try:
        return [_sheet(name, read())]
    except SeveralSheetsError as several:  # Where a study has to choose one sheet, an audit wants them all.
        sheets = several.tables
    return [_sheet(f"{name} [{sheet}]", read(sheet=sheet)) for sheet in sheets]


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """Labels in the index, as `corr()` and `describe()` leave them, become columns."""
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(map(str, levels)) for levels in frame.columns], axis=1)
    return frame if pd.api.types.is_integer_dtype(frame.index) else frame.reset_index(allow_duplicates=True)


def _sheet(name: str, reading: Reading) -> Sheet:
    columns = list(reading.columns.values())
    if (rows := len(columns[0].cells)) > MOST_ROWS:
        raise MixwrightError(
            f"{name} has {rows:,} rows, and the audit takes printed tables of up to {MOST_ROWS:,}. "
            "For raw data, compare your summary with that of `mixwright describe`."
        )
    for column in columns:
        doubtful = [text for text, found in column.numerals.items() if found and found.ambiguous]
        if doubtful and column.numeric and column.mark is None:
            raise MixwrightError(
                f'In {name}, "{doubtful[0]}" in column "{column.name}" could be near one or near a thousand. '
                "Give the decimal mark with --decimal, or with `decimal` from Python."
            )
    numbers = [_numbers(column) for column in columns]
    worded = [column for column, found in zip(columns, numbers, strict=True) if column.counts and not found]
    axes = [column for column in worded if name_of(column.name).stem not in _UNITS]
    units = [column for column in worded if name_of(column.name).stem in _UNITS]
    headers, labels = tuple(map(_header, axes)), _row_labels(axes, units, rows)
    if headings := _headings(labels, {row for found in numbers for row in found}):
        headers, labels = ("", *headers), [(one, *own) for one, own in zip(headings, labels, strict=True)]
    cells = [
        Cell(row, position, (*labels[row], _header(column)), column.banner, number)
        for position, (column, found) in enumerate(zip(columns, numbers, strict=True))
        for row, number in found.items()
    ]
    unread = tuple(
        (row, _header(column), text)
        for column, found in zip(columns, numbers, strict=True)
        for row, text in enumerate(column.text)
        if found and row not in found and any(map(str.isdigit, text))
    )
    return Sheet(name, headers, labels, cells, unread)


def _numbers(column: Column) -> dict[int, Printed]:
    """The column's numbers by row, or none if it holds labels."""
    if _IDENTIFIER.fullmatch(name_of(_header(column)).stem) and not any("." in text for text in column.text):
        return {}
    filled = {row: text for row, text in enumerate(column.text) if text and not means_no_number(text)}
    # The reader has respelt plain numbers with a point, but not those in a range or beside a ±.
    found = {row: parse(text, column.mark if "," in text else ".") for row, text in filled.items()}
    numbers = {row: number for row, number in found.items() if number}
    return numbers if 2 * len(numbers) >= len(filled) else {}


def _header(column: Column) -> str:
    name = _COLUMN_LETTER.sub("", column.name)
    name = name.removeprefix(f"{column.banner} ") if column.banner else name
    return _with_unit(name, column.unit)


def _row_labels(axes: list[Column], units: list[Column], count: int) -> list[tuple[str, ...]]:
    """A label that heads several rows is printed once. A unit joins the label that names each row."""
    table = [column.words for column in axes]
    rows: list[tuple[str, ...]] = []
    for row in range(count):
        own = [column[row] for column in table]
        gaps = next((position for position, label in enumerate(own) if label), 0) if rows else 0
        rows.append((*rows[-1][:gaps], *own[gaps:]) if gaps else tuple(own))
    if not (axes and units):
        return rows
    named = next((k for k, column in enumerate(axes) if len(set(column.words)) == count), 0)
    return [
        (*row[:named], _with_unit(row[named], unit), *row[named + 1 :])
        for row, unit in zip(rows, units[0].words, strict=True)
    ]


def _headings(rows: list[tuple[str, ...]], numbered: set[int]) -> list[str]:
    """The heading over each row, if the table is parted by rows that hold nothing but a label."""
    own = [
        "".join(labels) if row not in numbered and sum(map(bool, labels)) == 1 else ""
        for row, labels in enumerate(rows)
    ]
    # Where the labels tell the rows apart without it, such a row is just one with no values.
    if not any(own) or len({rows[row] for row in numbered}) == len(numbered):
        return []
    return list(accumulate(own, _latest))


def _latest(above: str, heading: str) -> str:
    return heading or above


def _with_unit(label: str, unit: str) -> str:
    """Only what reads as a unit is added, since anything else would change the name."""
    joined = f"{label} ({unit})"
    return joined if name_of(joined).unit and not name_of(label).unit else label
