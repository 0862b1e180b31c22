"""The one step from a table's values to the text of its cells, which every writer starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..errors import MixwrightError, unknown
from ..text import anchor, captioned, printable, slug
from .cells import Cell, aligned, as_text, cell, is_number, sources, with_best
from .numbers import Notation, notation

if TYPE_CHECKING:
    from .table import Column, Table

Records = list[dict[str, Any]]
NO_ROWS = "There are no rows to show."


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


def lay_out(table: "Table") -> Layout:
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


def _check(table: "Table") -> None:
    if not table.columns:
        raise MixwrightError(f'The table "{table.name}" has no columns. Give it at least one.')
    keys = [key for column in table.columns for key in sources(column).values()]
    for key in [*keys, table.group]:
        if key is not None and len(table.frame) and key not in table.frame.columns:
            raise unknown("column", key, table.frame.columns)


def _groups(table: "Table") -> dict[str, Records]:
    groups: dict[str, Records] = {}
    for record in table.frame.to_dict("records"):
        title = "" if table.group is None else as_text(record[table.group], "–")
        groups.setdefault(title, []).append(record)
    return groups


def _strip(column: "Column", columns: Sequence["Column"], groups: Sequence[Records]) -> Strip:
    cells: list[Cell] = []
    notations = iter(_notations(column, columns, groups))
    for records in groups:
        cells += with_best([cell(column, record, next(notations)) for record in records], column.best)
    header = f"{column.header} ({column.unit})" if column.unit else column.header
    return Strip(printable(header), printable(column.spanner), column.kind != "text", aligned(cells))


def _notations(column: "Column", columns: Sequence["Column"], groups: Sequence[Records]) -> list[Notation]:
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
