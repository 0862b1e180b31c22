"""A printed table as labelled numbers, gathered by what they describe whichever way it is laid out."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ..errors import MixwrightError
from ..reading.cells import means_no_number
from ..reading.columns import RawColumn
from ..reading.files import SeveralSheetsError
from ..reading.table import RawTable, read_frame, read_table
from .printed import Printed, name_of, parse, plain, without_unit

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

MOST_ROWS = 2000
_IDENTIFIER = re.compile(
    r"|id|no|(?:run|fold|repeat|sample|specimen|mix|row|trial|point)(?: (?:id|no|number))?"
)
_UNITS = ("unit", "units")
_COLUMN_LETTER = re.compile(r" ?\[column [A-Z]+\]$|^Column [A-Z]+$")

# For each role, a pattern that finds it in a lower-case label. The first role that is found counts.
Vocabulary = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class PrintedCell:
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
    cells: list[PrintedCell]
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


def _file_sheets(read: Callable[..., RawTable], name: str) -> list[Sheet]:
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


def _sheet(name: str, reading: RawTable) -> Sheet:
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
        PrintedCell(row, position, (*labels[row], _header(column)), column.banner, number)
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


def _numbers(column: RawColumn) -> dict[int, Printed]:
    """The column's numbers by row, or none if it holds labels."""
    if _IDENTIFIER.fullmatch(name_of(_header(column)).stem) and not any("." in text for text in column.text):
        return {}
    filled = {row: text for row, text in enumerate(column.text) if text and not means_no_number(text)}
    # The reader has respelt plain numbers with a point, but not those in a range or beside a ±.
    found = {row: parse(text, column.mark if "," in text else ".") for row, text in filled.items()}
    numbers = {row: number for row, number in found.items() if number}
    return numbers if 2 * len(numbers) >= len(filled) else {}


def _header(column: RawColumn) -> str:
    name = _COLUMN_LETTER.sub("", column.name)
    name = name.removeprefix(f"{column.banner} ") if column.banner else name
    return _with_unit(name, column.unit)


def _row_labels(axes: list[RawColumn], units: list[RawColumn], count: int) -> list[tuple[str, ...]]:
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


@dataclass
class Record:
    """The numbers of one thing, such as one model's scores for one response.

    `labels` has one entry for each of the sheet's axes and one for the header, with the words that named the
    roles taken out, and then the banner. `others` are the numbers beside it that have no role, by label.
    """

    place: str
    line: tuple[object, ...]
    labels: tuple[str, ...]
    numbers: dict[str, Printed] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    others: Mapping[str, Printed] = field(default_factory=dict)


def records_of(sheet: Sheet, vocabulary: Vocabulary, wide: bool = False) -> list[Record]:
    """Roles are named along one axis: the header of a wide table, or a column of labels in a long one."""
    axes = [len(sheet.axes), *([] if wide else range(len(sheet.axes)))]
    axis = max(axes, key=lambda k: len(_roles(sheet, k, vocabulary)))
    records: dict[tuple[object, ...], Record] = {}
    others: dict[tuple[object, ...], dict[str, Printed]] = {}
    seen: Counter[tuple[object, ...]] = Counter()
    for cell in sheet.cells:
        line = _line(cell, axis)
        role, rest, unit = _role(cell.labels[axis], vocabulary)
        if not role:
            others.setdefault(line, {})[cell.labels[axis]] = cell.number
            continue
        key = (*line, name_of(rest).stem, cell.banner)
        # A role that comes again begins another record.
        seen[*key, role] += 1
        labels = (*cell.labels[:axis], rest, *cell.labels[axis + 1 :], cell.banner)
        new = Record(_place(sheet, cell, labels), line, labels, others=others.setdefault(line, {}))
        record = records.setdefault((*key, seen[*key, role]), new)
        record.numbers[role], record.units[role] = cell.number, "%" if cell.number.percent else unit
    return list(records.values())


def roles_in(records: list[Record]) -> set[str]:
    return {role for record in records for role in record.numbers}


def _roles(sheet: Sheet, axis: int, vocabulary: Vocabulary) -> set[str]:
    return {_role(label, vocabulary)[0] for label in {cell.labels[axis] for cell in sheet.cells}} - {""}


def _line(cell: PrintedCell, axis: int) -> tuple[object, ...]:
    """What the cells share that differ along `axis` only."""
    if axis == len(cell.labels) - 1:
        return (cell.row,)
    return (cell.column, *(name_of(label).stem for k, label in enumerate(cell.labels[:-1]) if k != axis))


def _place(sheet: Sheet, cell: PrintedCell, labels: tuple[str, ...]) -> str:
    whole_row = labels[:-2] == sheet.rows[cell.row]
    return sheet.place(*(sheet.row_labels(cell.row) if whole_row else labels[:-2]), labels[-1], labels[-2])


@lru_cache(maxsize=4096)
def _role(label: str, vocabulary: Vocabulary) -> tuple[str, str, str]:
    """The role that a label names, the rest of the label, and its unit."""
    text, unit = without_unit(plain(label))
    for role, pattern in vocabulary:
        if match := re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE):
            rest = f"{text[: match.start()]} {text[match.end() :]}"
            percent = "%" in rest or re.search("%|percent", match[0], re.IGNORECASE)
            return role, " ".join(rest.split()).strip(" ()[],:;%.-/"), "%" if percent else unit
    return "", label, unit
