"""A file as rows of cells, before anything is known about its header, and how much input is accepted."""

import math
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from ..errors import MixwrightError
from .cells import Cell, letters
from .markup import Markup

FILE_MEGABYTES = 50
UNPACKED_MEGABYTES = 500
MOST_ROWS = 100_000
MOST_COLUMNS = 2_000
MOST_CELLS = 5_000_000
MOST_FACTORS = 200
MOST_RESPONSES = 100
MOST_LEVELS = 200

Span = tuple[tuple[int, int], tuple[int, int]]  # The first and last (row, column), counted from 0.


def refuse_past(limit: int, count: float, what: str, where: str, fix: str) -> None:
    if count > limit:
        raise MixwrightError(f"{where} has {count:,.0f} {what}, and the limit is {limit:,}. {fix}")


def check_shape(rows: int, columns: int, where: str) -> None:
    fix = "Keep only the part that the study needs."
    refuse_past(MOST_ROWS, rows, "rows", where, fix)
    refuse_past(MOST_COLUMNS, columns, "columns", where, fix)
    refuse_past(MOST_CELLS, rows * columns, "cells", where, fix)


@dataclass(frozen=True)
class Grid:
    """Rows of equal length. An empty cell is "", and so is each cell of a merged range but its first."""

    source: str
    rows: list[list[Cell]]
    note: str
    merged: tuple[Span, ...] = ()
    markup: Markup = field(default_factory=Markup)
    # Only a text file has these: its separator, and each row's first line and number of fields.
    separator: str | None = None
    lines: tuple[int, ...] = ()
    widths: tuple[int, ...] = ()

    def line(self, row: int) -> str:
        """Where the user finds a row."""
        return f"line {self.lines[row]}" if self.lines else f"row {row + 1}"

    def cell(self, row: int, column: int) -> str:
        return self.line(row) if self.lines else f"cell {letters(column)}{row + 1}"


def file_bytes(path: Path) -> bytes:
    """The content of a file of the user's, or a message that says what is in the way."""
    try:
        if not path.is_file():
            raise _absent(path)
        size = math.ceil(path.stat().st_size / 1e6)
        refuse_past(FILE_MEGABYTES, size, "MB", str(path), "Keep only what the study needs.")
        return path.read_bytes()
    except OSError as error:
        raise MixwrightError(f'Cannot read "{path}": {error.strerror}.') from None


def _absent(path: Path) -> MixwrightError:
    if path.exists():
        return MixwrightError(f'"{path}" is not a file. Name the file itself, not its folder.')
    nearest = get_close_matches(path.name, [other.name for other in path.parent.glob("*.*")], n=1)
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    return MixwrightError(f'There is no file "{path}".{hint}')
