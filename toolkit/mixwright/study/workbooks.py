"""Excel and OpenDocument workbooks."""

import datetime
import io
import zipfile
from collections.abc import Sequence

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..errors import MixwrightError, quoted, unknown
from . import limits
from .cells import Cell, folded, tidy
from .grid import Grid

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class SeveralSheetsError(MixwrightError):
    """A workbook has several tables, and none was chosen."""

    def __init__(self, message: str, tables: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.tables = tables


def is_workbook(content: bytes) -> bool:
    """The content decides, because instruments save text under the name .xls."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def workbook_grid(content: bytes, source: str, sheet: str | None) -> Grid:
    try:
        can_merge = "content.xml" not in _parts(content, source)  # The reader has none for OpenDocument.
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _named(book, sheet) if sheet is not None else _only_table(book, source)
        chosen = book.get_sheet_by_name(name, load_merged_cells=can_merge)
        last_row, last_column = chosen.end or (0, 0)
        limits.check_shape(last_row, last_column + 1, source)
        rows = [[_cell(value) for value in row] for row in chosen.to_python(False, preserve_errors=True)]
        merged = tuple(chosen.merged_cell_ranges) if can_merge else ()
    except (CalamineError, zipfile.BadZipFile) as error:
        raise MixwrightError(
            f"Cannot open the workbook {source}: {error}. Copy the table to a new one, with no password."
        ) from None
    return Grid(source, rows, f'Read sheet "{chosen.name}" of {source}.', merged)


def _parts(content: bytes, source: str) -> list[str]:
    """The files inside a zipped workbook, unless they are too large to unpack."""
    if not content.startswith(_ZIP):
        return []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist()) / 1e6
        fix = "Copy the table into a workbook of its own."
        limits.refuse_past(limits.UNPACKED_MEGABYTES, size, "MB when unpacked", source, fix)
        return archive.namelist()


def _named(book: CalamineWorkbook, sheet: str) -> str:
    alike = [name for name in book.sheet_names if folded(name) == folded(sheet)]
    if not alike:
        raise unknown("sheet", sheet, book.sheet_names)
    return sheet if sheet in alike else alike[0]


def _only_table(book: CalamineWorkbook, source: str) -> str:
    """The one visible sheet with a table of numbers. Empty sheets and pages of notes do not count."""
    sheets = [
        book.get_sheet_by_name(entry.name, load_merged_cells=False)
        for entry in book.sheets_metadata
        if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible
    ]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if _holds_table(sheet)] or filled
    if not tables:
        raise MixwrightError(f"{source} is empty.")
    if len(tables) > 1:
        raise SeveralSheetsError(
            f"{source} has several sheets: {quoted(sheet.name for sheet in filled)}. Choose one with "
            f'sheet = "{tables[0].name}" in the study, or with --sheet.',
            [sheet.name for sheet in filled if sheet.height > 1 and sheet.width > 1],
        )
    return tables[0].name


def _holds_table(sheet: CalamineSheet) -> bool:
    cells = (str(value) for row in sheet.to_python(nrows=100) for value in row)
    return sheet.width > 1 and sum(cell.lstrip("-")[:1].isdigit() for cell in cells) > 2


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(f"{value:.15g}")  # As the spreadsheet shows it: 7.000000000000001 is 7.
    if isinstance(value, CellError):
        return value.value
    return value.isoformat() if isinstance(value, datetime.date) else tidy(str(value))
