"""Tables for Excel: a sheet each, with numbers at full precision and text that is never a formula."""

import math
from collections.abc import Sequence
from io import BytesIO
from itertools import accumulate
from typing import Any

import pandas as pd

from ...text import MINUS, SMALLEST_P, columns_of
from ..layout import MARKS, Cell, Layout, Number, Role, Strip, is_number

WIDEST = 45  # Characters.
_DEFAULTS = {"valign": "top", "font_name": "Arial", "font_size": 10}


def file(layouts: Sequence[Layout]) -> bytes:
    from xlsxwriter import Workbook

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        for position, layout in enumerate(layouts, start=1):
            _Sheet(book, layout, position).write()
    return content.getvalue()


def form(frame: pd.DataFrame, name: str) -> bytes:
    """A workbook for a lab to fill in: a header and plain cells, which read back as `frame`."""
    from xlsxwriter import Workbook

    content = BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet, bold, plain = book.add_worksheet(name), book.add_format({"bold": True}), book.add_format()
        for column, (header, cells) in enumerate(frame.items()):
            _write_text(sheet, 0, column, str(header), bold)
            sheet.set_column(column, column, min(WIDEST, max(10, columns_of(str(header)) + 2)))
            for line, value in enumerate(cells, start=1):
                if is_number(value) and math.isfinite(value):
                    sheet.write_number(line, column, value)
                elif not pd.isna(value) and value != "":
                    _write_text(sheet, line, column, str(value), plain)
        sheet.freeze_panes(1, 0)
    return content.getvalue()


def _write_text(sheet: Any, line: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as its own markup for rich text.
        sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(line, column, text, style)


def _roles(strip: Strip) -> list[Role]:
    """A spread and each end of an interval get a column of their own, so that they stay numbers."""
    return [role for role in MARKS if role == "value" or any(role in cell.numbers for cell in strip.cells)]


def _format(number: Number, role: Role, most_decimals: int) -> str:
    decimals = number.notation.decimals
    digits = "0." + "0" * decimals if decimals else "0"
    if number.text.startswith("<"):
        return f'[<{SMALLEST_P}]"< {SMALLEST_P}";{digits}'
    gap, opening, closing = MARKS[role]
    before, after = (gap.lstrip() + opening).replace("\xa0", " "), f'"{closing}"' if closing else ""
    # An underscore leaves the room of the character after it.
    room = ("_." if most_decimals and not decimals else "") + "_0" * (most_decimals - decimals)
    digits += f"E+00{after}" if number.notation.scientific else after + room
    rounds_to_zero = number.value < 0 and not number.text.startswith(MINUS)
    signs = (before, before if rounds_to_zero else before + MINUS)
    return ";".join(f'"{sign}"{digits}' if sign else digits for sign in signs)


class _Sheet:
    def __init__(self, book: Any, layout: Layout, position: int) -> None:
        self.book, self.layout = book, layout
        name = f"Table {layout.number}"
        usable = (layout.number or "").isalnum() and len(name) < 32
        taken = name.lower() in {sheet.name.lower() for sheet in book.worksheets()}
        self.sheet = book.add_worksheet(name if usable and not taken else f"{position} {layout.name}"[:31])
        self.roles = [_roles(strip) for strip in layout.strips]
        self.starts = [0, *accumulate(map(len, self.roles))]
        self.formats: dict[tuple, Any] = {}

    def write(self) -> None:
        layout = self.layout
        widths = [width for strip in layout.strips for width in _widths(strip)]
        for column, width in enumerate(widths):
            self.sheet.set_column(column, column, width)
        self._prose(0, layout.title, sum(widths), bold=True)
        first = self._head()
        decimals = [_most_decimals(strip) for strip in layout.strips]
        rows = layout.rows
        for line, row in enumerate(rows, start=first):
            rule = {"bottom": 2} if line == first + len(rows) - 1 else {}
            if isinstance(row, str):
                self._text(line, 0, 1, row, italic=True)
                continue
            for position, cell in enumerate(row):
                self._cell(line, position, cell, decimals[position], rule)
        self._prose(first + len(rows), layout.note, sum(widths), font_size=9)
        self.sheet.freeze_panes(first, 0)
        self.sheet.repeat_rows(1, first - 1)
        self.sheet.hide_gridlines(2)
        self.sheet.fit_to_pages(1, 0)

    def _style(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self.formats:
            self.formats[key] = self.book.add_format({**_DEFAULTS, **properties})
        return self.formats[key]

    def _text(self, line: int, start: int, end: int, text: str, **properties: Any) -> None:
        style = self._style(num_format="@" if len(text) < 255 else "General", **properties)
        if end - start > 1:
            self.sheet.merge_range(line, start, line, end - 1, "", style)
        if not text:
            self.sheet.write_blank(line, start, None, style)
        else:
            _write_text(self.sheet, line, start, text, style)

    def _prose(self, line: int, text: str, width: float, **properties: Any) -> None:
        self._text(line, 0, self.starts[-1], text, text_wrap=True, **properties)
        # Excel does not fit a row to merged cells.
        self.sheet.set_row(line, 15 * (1 + columns_of(text) // width))

    def _head(self) -> int:
        """Write the header's rows, and return the line after them."""
        shared: dict[str, Any] = {"text_wrap": True, "valign": "bottom"}
        spanners = self.layout.spanners
        for text, first, count in spanners:
            start, end = self.starts[first], self.starts[first + count]
            self._text(1, start, end, text, align="center", top=2, bottom=int(bool(text)), **shared)
        line = 2 if spanners else 1
        for position, strip in enumerate(self.layout.strips):
            start, end = self.starts[position : position + 2]
            side = "center" if end - start > 1 else "right" if strip.numeric else "left"
            self._text(
                line, start, end, strip.header, align=side, top=0 if spanners else 2, bottom=1, **shared
            )
        return line + 1

    def _cell(self, line: int, position: int, cell: Cell, decimals: int, rule: dict[str, int]) -> None:
        side = "right" if self.layout.strips[position].numeric else "left"
        for column, role in enumerate(self.roles[position], start=self.starts[position]):
            number, bold = cell.numbers.get(role), cell.bold and role == "value"
            if number and math.isfinite(number.value):
                style = self._style(num_format=_format(number, role, decimals), bold=bold, **rule)
                self.sheet.write_number(line, column, number.value, style)
            else:
                text = number.text if number else cell.text if role == "value" else ""
                self._text(line, column, column + 1, text, align=side, text_wrap=True, **rule)


def _most_decimals(strip: Strip) -> int:
    return max((n.notation.decimals for cell in strip.cells for n in cell.numbers.values()), default=0)


def _widths(strip: Strip) -> list[int]:
    spare = _most_decimals(strip) + 1
    numbers = [
        len(number.text) - number.notation.decimals + spare
        for cell in strip.cells
        for number in cell.numbers.values()
    ]
    texts = [columns_of(cell.text) for cell in strip.cells if not cell.numbers]
    header = min(columns_of(strip.header), 20) // len(_roles(strip))
    return [min(WIDEST, max(6, header, *numbers, *texts) + 2)] * len(_roles(strip))
