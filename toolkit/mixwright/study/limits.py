"""How much input is accepted. Each limit is far above what a lab brings."""

from ..errors import MixwrightError

FILE_MEGABYTES = 50
UNPACKED_MEGABYTES = 500
ROWS = 100_000
COLUMNS = 2_000
CELLS = 5_000_000
FACTORS = 200
RESPONSES = 100
LEVELS = 200


def refuse_past(limit: int, count: float, what: str, where: str, fix: str) -> None:
    if count > limit:
        raise MixwrightError(f"{where} has {count:,.0f} {what}, and the limit is {limit:,}. {fix}")


def check_shape(rows: int, columns: int, where: str) -> None:
    fix = "Keep only the part that the study needs."
    refuse_past(ROWS, rows, "rows", where, fix)
    refuse_past(COLUMNS, columns, "columns", where, fix)
    refuse_past(CELLS, rows * columns, "cells", where, fix)
