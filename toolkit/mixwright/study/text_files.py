"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import charset_normalizer

from ..errors import MixwrightError
from . import limits
from .cells import Cell, tidy, unescape_cell
from .grid import Grid

# In order of preference: a comma may also be a decimal mark, so it loses a tie.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
# A table has too few words to choose among all encodings. The lower rank wins: little is valid UTF-8 by
# chance, whereas almost anything, "°C" included, is valid GB18030.
_ENCODINGS = {"utf_8": 0, "utf_16": 1, "utf_16_le": 1, "utf_16_be": 1, "cp1252": 1, "gb2312": 1, "gb18030": 2}


def text_grid(content: bytes, source: str, encoding: str | None) -> Grid:
    text, encoding = decoded(content, source, encoding)
    separator = _separator(text)
    records = _records(text, separator or "\t", source)
    widths = tuple(len(fields) for fields in records.values())
    width = max(widths, default=0)
    limits.check_shape(len(records) - 1, width, source)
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
        matches = charset_normalizer.from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=0.7)
        match = min(
            matches, key=lambda m: min(map(_ENCODINGS.__getitem__, m.could_be_from_charset)), default=None
        )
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
    limits.check_shape(sum(bool(line.strip(" \n,;\t")) for line in lines) - 1, 1, source)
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
