"""CSV and TSV files, and Excel and OpenDocument workbooks, as grids."""

import csv
import datetime
import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from xml.etree.ElementTree import ParseError

import charset_normalizer
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..errors import MixwrightError, quoted, unknown
from .cells import Cell, clock, folded, tidy, unescape_cell
from .grid import UNPACKED_MEGABYTES, Grid, check_shape, refuse_past
from .markup import Markup, markup_of

# In order of preference: a comma may also be a decimal mark, so it loses a tie.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_DAY_ZERO = datetime.datetime(1899, 12, 31)

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def text_grid(content: bytes, source: str, encoding: str | None) -> Grid:
    text, encoding = decoded(content, source, encoding)
    separator = _separator(text)
    records = _records(text, separator or "\t", source)
    widths = tuple(len(fields) for fields in records.values())
    width = max(widths, default=0)
    check_shape(len(records) - 1, width, source)
    rows: list[list[Cell]] = [
        [*(tidy(unescape_cell(field)) for field in fields), *[""] * (width - len(fields))]
        for fields in records.values()
    ]
    layout = f"separated by {SEPARATORS[separator]}" if separator else "in one column"
    note = f"Read {source} as {encoding} text, {layout}."
    return Grid(source, rows, note, separator=separator, lines=tuple(records), widths=widths)


def decoded(content: bytes, source: str, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if encoding is None:
        sample, candidates = _evidence(content)
        matches = charset_normalizer.from_bytes(sample, cp_isolation=candidates, threshold=0.7)
        match = next((each for each in matches if "utf_8" in each.could_be_from_charset), matches.best())
        if match is None:
            raise MixwrightError(
                f"{source} is neither a workbook nor text in an encoding that can be told. Save it as "
                'UTF-8 or Excel, or name its encoding, as in encoding = "cp1252".'
            )
        encoding = match.encoding
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding.replace("_", "-").upper()
    except (LookupError, UnicodeError) as error:
        raise MixwrightError(
            f'Cannot read {source} with encoding = "{encoding}": {error}. Usual encodings are "utf-8", '
            '"utf-16", "cp1252" and "gbk".'
        ) from None


def _evidence(content: bytes) -> tuple[bytes, list[str]]:
    """What to tell the encoding from, and among which. A table has too few words to choose among all."""
    if b"\0" in content:
        return content, ["utf_8", "utf_16", "utf_16_le", "utf_16_be"]
    # Lines of digits would drown the few words that tell.
    words = b"\n".join(line for line in content.splitlines() if not line.isascii())
    # Chinese comes in pairs of high bytes, whereas "°C" is valid GB18030 only by chance.
    chinese = ["gb18030"] if re.search(rb"[\x81-\xfe]{2}", words) else []
    return words or content, ["utf_8", "cp1252", *chinese]


def _separator(text: str) -> str | None:
    """The separator that splits most lines into the same number of fields, and also splits a header."""
    lines = [line for line in islice(io.StringIO(text, newline=None), 200) if line.strip()]
    scores = {separator: _regular_lines(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def _regular_lines(lines: list[str], separator: str) -> int:
    split = [bare for line in lines if separator in (bare := re.sub(r'"[^"]*"', "q", line))]
    if separator == "," and all(re.fullmatch(r"[-+]?[\d.]+,\d+\s*", line) for line in split):
        return 0
    return max(Counter(line.count(separator) for line in split).values(), default=0)


def _records(text: str, separator: str, source: str) -> dict[int, list[str]]:
    """Each record's fields, by the line on which it starts."""
    lines = io.StringIO(text, newline=None).readlines()
    check_shape(sum(bool(line.strip(" \n,;\t")) for line in lines) - 1, 1, source)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records, start = {}, 1
    try:
        for fields in reader:
            if reader.line_num > start and _swallows_rows(
                fields, separator, lines[start - 1 : reader.line_num]
            ):
                raise csv.Error("a quotation mark opens a cell and is not closed")
            records[start], start = fields, reader.line_num + 1
    except csv.Error as error:
        raise MixwrightError(f"Cannot read line {start} of {source}: {error}. Correct that line.") from None
    return records


def _swallows_rows(fields: list[str], separator: str, lines: list[str]) -> bool:
    """Whether a cell of several lines is really a stray quotation mark and the rows after it."""
    unclosed = "".join(lines).count('"') % 2 == 1
    return unclosed or all(line.count(separator) >= max(len(fields) - 1, 1) for line in lines)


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
        archive = _archive(content, source)
        can_merge = not archive or "content.xml" not in archive.namelist()  # Not offered for OpenDocument.
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _named(book, sheet) if sheet is not None else _only_table(book, source)
        chosen = book.get_sheet_by_name(name, load_merged_cells=can_merge)
        last_row, last_column = chosen.end or (0, 0)
        check_shape(last_row, last_column + 1, source)
        rows = [[_cell(value) for value in row] for row in chosen.to_python(False, preserve_errors=True)]
        merged = tuple(chosen.merged_cell_ranges) if can_merge else ()
        markup = markup_of(archive, name, last_row + 1, last_column + 1) if archive else None
    except MixwrightError:
        raise
    except (CalamineError, zipfile.BadZipFile, ParseError, KeyError, ValueError) as error:
        raise MixwrightError(
            f"Cannot open the workbook {source}: {error}. Copy the table to a new one, with no password."
        ) from None
    unseen = (
        " In this format, hidden rows and % formats cannot be seen; save it as .xlsx to have them checked."
    )
    note = f'Read sheet "{chosen.name}" of {source}.{"" if markup else unseen}'
    return Grid(source, rows, note, merged, markup or Markup())


def _archive(content: bytes, source: str) -> zipfile.ZipFile | None:
    """The files inside a zipped workbook, unless they are too large to unpack."""
    if not content.startswith(_ZIP):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(part.file_size for part in archive.infolist()) / 1e6
    fix = "Copy the table into a workbook of its own."
    refuse_past(UNPACKED_MEGABYTES, size, "MB when unpacked", source, fix)
    return archive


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
    if isinstance(value, datetime.datetime) and _DAY_ZERO <= value < _DAY_ZERO + datetime.timedelta(31):
        value -= _DAY_ZERO  # 25 hours, in a cell that is formatted as h:mm.
    if isinstance(value, datetime.time | datetime.timedelta):
        return clock(value)
    return value.isoformat() if isinstance(value, datetime.date) else tidy(str(value))
