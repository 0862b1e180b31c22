"""A value that is written once for several rows."""

from itertools import pairwise, takewhile

import numpy as np

from .cells import Cell
from .grid import Grid
from .numerals import numeral


def unmerged(grid: Grid, body: list[int]) -> list[list[Cell]]:
    """The rows of data, with the value of each merged range in every row that it covers."""
    rows = {index: list(grid.rows[index]) for index in body}
    for (top, left), (bottom, _) in grid.merged:
        if top in rows and left < len(rows[top]):
            for index in rows.keys() & range(top + 1, min(bottom, body[-1]) + 1):
                rows[index][left] = rows[top][left]
    return list(rows.values())


def repeat_labels(rows: list[list[Cell]], columns: list[int]) -> list[int]:
    """Fill the leading columns that name each block of rows in its first row only, and return them."""
    starts = [index for index, row in enumerate(rows) if row[columns[0]] != ""]
    labels = {rows[index][columns[0]] for index in starts}
    worded = all(isinstance(label, str) and not numeral(label) for label in labels)
    blocks = worded and 1 < len(labels) == len(starts) <= len(rows) / 2 and starts[0] == 0
    if not blocks or (np.diff([*starts, len(rows)]) == 1).mean() > 0.2:
        return []
    leading = list(takewhile(lambda j: starts == [i for i, row in enumerate(rows) if row[j] != ""], columns))
    for above, row in pairwise(rows):
        for column in leading:
            row[column] = above[column] if row[column] == "" else row[column]
    return leading
