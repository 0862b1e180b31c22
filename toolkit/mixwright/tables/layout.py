"""The one step from a table's values to the text of its cells, which every writer starts from.

Every number is padded to the same width on each side of its point, with characters that take room but
do not show. A writer then only has to centre the cells.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby
from numbers import Real
from operator import or_
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..errors import MixwrightError, unknown
from ..text import MINUS, Notation, anchor, captioned, notation, p_value, printable, slug

Role = Literal["value", "spread", "low", "high"]
# The gap before each number of a cell, and the marks on its two sides.
MARKS: dict[Role, tuple[str, str, str]] = {
    "value": ("", "", ""),
    "spread": ("\xa0±\xa0", "", ""),
    "low": ("\xa0", "[", ","),
    "high": ("\xa0", "", "]"),
}
_SAME_WIDTH = str.maketrans("123456789¹²³⁴⁵⁶⁷⁸⁹", "0" * 9 + "⁰" * 9)
_WHOLE_PART = re.compile("[^.]*?[0-9∞]+|")

Records = list[dict[str, Any]]
NO_ROWS = "There are no rows to show."


@dataclass(frozen=True)
class Column:
    """How one column of the frame is shown.

    `decimals=None` suits them to the column's scale, or to each row's or row group's where `scale` says
    that the units change from row to row. `spread` names the column shown after ±, and `interval` the two
    shown in brackets. `best` puts the best value of each row group in bold. A cell that holds text is
    shown as it is, whatever the kind, and NaN is shown as `missing`.
    """

    key: str
    header: str
    unit: str = ""
    kind: Literal["text", "number", "count", "p"] = "number"
    spanner: str = ""
    decimals: int | None = None
    scale: Literal["column", "row", "group"] = "column"
    spread: str | None = None
    interval: tuple[str, str] | None = None
    best: Literal["max", "min"] | None = None
    missing: str = "–"


@dataclass(frozen=True, repr=False)
class TableContent:
    """`name` is our own slug, for file names and cross-references. `group` names the row groups' column.

    A report numbers its tables in order, except those with a `number` of their own, such as "S5".
    """

    name: str
    caption: str
    frame: pd.DataFrame
    columns: Sequence[Column]
    note: str = ""
    group: str | None = None
    number: str | None = None
    synthetic: bool = False


@dataclass(frozen=True)
class Number:
    value: float
    notation: Notation
    text: str


@dataclass(frozen=True)
class TextRun:
    text: str
    style: Literal["plain", "bold", "padding"] = "plain"


@dataclass(frozen=True)
class Cell:
    """`numbers` is empty in a cell of text."""

    runs: Sequence[TextRun]
    numbers: dict[Role, Number]
    bold: bool = False

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs if run.style != "padding")


def sources(column: Column) -> dict[Role, str]:
    """The frame's column behind each number of a cell."""
    low, high = column.interval or (None, None)
    keys: dict[Role, str | None] = {"value": column.key, "spread": column.spread, "low": low, "high": high}
    return {role: key for role, key in keys.items() if key is not None}


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)


def as_text(value: Any, missing: str = "") -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value) is True:
        return missing
    if isinstance(value, float):
        return re.sub("^-", MINUS, f"{value:.12g}")
    return printable(value)


def cell(column: Column, record: dict[str, Any], shared: Notation) -> Cell:
    """One row's cell, not yet padded."""
    value = record[column.key]
    if column.kind == "text" or not is_number(value):
        return Cell([TextRun(as_text(value, column.missing))], {})
    found = {role: record[key] for role, key in sources(column).items() if is_number(record[key])}
    if not ("low" in found and "high" in found):
        found = {role: found[role] for role in found if role in ("value", "spread")}
    return Cell([], {role: _number(float(found[role]), column, shared) for role in found})


def _number(value: float, column: Column, shared: Notation) -> Number:
    if column.kind == "p":
        return Number(value, Notation(3), p_value(value))
    if column.kind == "count":
        shared = Notation(0) if value.is_integer() else notation([value], column.decimals)
    return Number(value, shared, shared.text(value))


def with_best(cells: Sequence[Cell], best: Literal["max", "min"] | None) -> list[Cell]:
    """Bold for the best value, and for any that prints the same. Where all do, none stands out."""
    values = [cell.numbers["value"] for cell in cells if cell.numbers]
    if best is None or len({value.text for value in values}) < 2:
        return list(cells)
    winner = (max if best == "max" else min)(values, key=lambda number: number.value).text
    return [replace(c, bold=True) if c.numbers and c.numbers["value"].text == winner else c for c in cells]


def aligned(cells: Sequence[Cell]) -> list[Cell]:
    """On the point. A value before ± ends at that sign, which decimals that vary would leave adrift."""
    signed = any("spread" in cell.numbers for cell in cells)
    halves = [
        {
            role: (number.text, "") if signed and role == "value" else _halves(number.text)
            for role, number in cell.numbers.items()
        }
        for cell in cells
    ]
    room = {
        role: (_room(whole for whole, _ in pairs), _room(rest for _, rest in pairs))
        for role in MARKS
        if (pairs := [own[role] for own in halves if role in own])
    }
    return [
        replace(cell, runs=_padded(own, room, cell.bold)) if own else cell
        for cell, own in zip(cells, halves, strict=True)
    ]


def _halves(text: str) -> tuple[str, str]:
    cut = next(_WHOLE_PART.finditer(text)).end()
    return text[:cut], text[cut:]


def _room(texts: Iterable[str]) -> Counter[str]:
    """Enough of each kind of character for any of the texts."""
    return reduce(or_, map(Counter, sorted({text.translate(_SAME_WIDTH) for text in texts})))


def _spare(room: Counter[str], text: str) -> str:
    return "".join((room - Counter(text.translate(_SAME_WIDTH))).elements())


def _padded(
    halves: dict[Role, tuple[str, str]], room: dict[Role, tuple[Counter[str], Counter[str]]], bold: bool
) -> list[TextRun]:
    runs = []
    for role, (left, right) in room.items():
        gap, opening, closing = MARKS[role]
        if role not in halves:
            runs.append(TextRun(gap + opening + _spare(left + right, "") + closing, "padding"))
            continue
        whole, rest = halves[role]
        shown = TextRun(opening + whole + rest + closing, "bold" if bold and role == "value" else "plain")
        runs += [
            TextRun(gap),
            TextRun(_spare(left, whole), "padding"),
            shown,
            TextRun(_spare(right, rest), "padding"),
        ]
    return [run for run in runs if run.text]


def as_spaces(padding: str) -> str:
    """Spaces of about the same width, for formats that cannot hide text. None of them breaks a line."""
    return "".join("\xa0" if character in ".,[]\xa0⁰⁻" else "\u2007" for character in padding)


@dataclass(frozen=True)
class Strip:
    """One column, laid out: a cell for each row of the table."""

    header: str
    spanner: str
    numeric: bool
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Layout:
    """`headings` holds the title of each row group, by the position of its first row."""

    name: str
    number: str | None
    caption: str
    note: str
    strips: Sequence[Strip]
    headings: dict[int, str]

    @property
    def anchor(self) -> str:
        return anchor("table", self.name)

    @property
    def label(self) -> str:
        return f"Table {self.number}." if self.number else ""

    @property
    def title(self) -> str:
        return f"{self.label} {self.caption}".strip()

    @property
    def rows(self) -> list[str | tuple[Cell, ...]]:
        """Each row's cells, with a group's title before its first row."""
        rows: list[str | tuple[Cell, ...]] = []
        for position, cells in enumerate(zip(*(strip.cells for strip in self.strips), strict=True)):
            rows += [self.headings[position], cells] if position in self.headings else [cells]
        return rows

    @property
    def spanners(self) -> list[tuple[str, int, int]]:
        """The text, first column and count of each run of columns. Empty if no column has a spanner."""
        runs = groupby(range(len(self.strips)), lambda position: self.strips[position].spanner)
        spans = [(text, list(positions)) for text, positions in runs]
        return [(text, run[0], len(run)) for text, run in spans] if any(text for text, _ in spans) else []


def lay_out(table: TableContent) -> Layout:
    _check(table)
    groups = _groups(table)
    strips = [_strip(column, table.columns, list(groups.values())) for column in table.columns]
    headings, position = {}, 0
    for title, records in groups.items():
        if title:
            headings[position] = title
        position += len(records)
    note = printable(table.note if position else f"{NO_ROWS} {table.note}").strip()
    number = None if table.number is None else printable(table.number)
    caption = captioned(table.caption, table.synthetic)
    return Layout(slug(table.name), number, caption, note, strips, headings)


def _check(table: TableContent) -> None:
    if not table.columns:
        raise MixwrightError(f'The table "{table.name}" has no columns. Give it at least one.')
    keys = [key for column in table.columns for key in sources(column).values()]
    for key in [*keys, table.group]:
        if key is not None and len(table.frame) and key not in table.frame.columns:
            raise unknown("column", key, table.frame.columns)


def _groups(table: TableContent) -> dict[str, Records]:
    groups: dict[str, Records] = {}
    for record in table.frame.to_dict("records"):
        title = "" if table.group is None else as_text(record[table.group], "–")
        groups.setdefault(title, []).append(record)
    return groups


def _strip(column: Column, columns: Sequence[Column], groups: Sequence[Records]) -> Strip:
    cells: list[Cell] = []
    notations = iter(_notations(column, columns, groups))
    for records in groups:
        cells += with_best([cell(column, record, next(notations)) for record in records], column.best)
    header = f"{column.header} ({column.unit})" if column.unit else column.header
    return Strip(printable(header), printable(column.spanner), column.kind != "text", aligned(cells))


def _notations(column: Column, columns: Sequence[Column], groups: Sequence[Records]) -> list[Notation]:
    """A notation for each row. Columns that take their scale from the same rows share their decimals."""
    everything = [record for records in groups for record in records]
    blocks = {"column": [everything], "group": groups, "row": [[record] for record in everything]}
    peers = [c for c in columns if (c.kind, c.scale, c.decimals) == ("number", column.scale, None)]
    keys = [key for c in ([column] if column.scale == "column" else peers) for key in sources(c).values()]
    notations = []
    for block in blocks[column.scale]:
        values = (record[key] for record in block for key in keys if is_number(record[key]))
        notations += [notation(values, column.decimals)] * len(block)
    return notations
