"""A column's values as cells whose decimal points line up.

Every number is padded to the same width on each side of its point, with characters that take room but
do not show. A writer then only has to centre the cells.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from numbers import Real
from operator import or_
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from ..text import printable
from .numbers import MINUS, Notation, notation, p_value

if TYPE_CHECKING:
    from .table import Column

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


@dataclass(frozen=True)
class Number:
    value: float
    notation: Notation
    text: str


@dataclass(frozen=True)
class Run:
    text: str
    style: Literal["plain", "bold", "padding"] = "plain"


@dataclass(frozen=True)
class Cell:
    """`numbers` is empty in a cell of text."""

    runs: Sequence[Run]
    numbers: dict[Role, Number]
    bold: bool = False

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs if run.style != "padding")


def sources(column: "Column") -> dict[Role, str]:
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


def cell(column: "Column", record: dict[str, Any], shared: Notation) -> Cell:
    """One row's cell, not yet padded."""
    value = record[column.key]
    if column.kind == "text" or not is_number(value):
        return Cell([Run(as_text(value, column.missing))], {})
    found = {role: record[key] for role, key in sources(column).items() if is_number(record[key])}
    if not ("low" in found and "high" in found):
        found = {role: found[role] for role in found if role in ("value", "spread")}
    return Cell([], {role: _number(float(found[role]), column, shared) for role in found})


def _number(value: float, column: "Column", shared: Notation) -> Number:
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
    room = {
        role: (_room(whole for whole, _ in halves), _room(rest for _, rest in halves))
        for role in MARKS
        if (halves := [_halves(cell.numbers[role].text) for cell in cells if role in cell.numbers])
    }
    return [replace(cell, runs=_padded(cell, room)) if cell.numbers else cell for cell in cells]


def _halves(text: str) -> tuple[str, str]:
    cut = next(_WHOLE_PART.finditer(text)).end()
    return text[:cut], text[cut:]


def _room(texts: Iterable[str]) -> Counter[str]:
    """Enough of each kind of character for any of the texts."""
    return reduce(or_, map(Counter, sorted({text.translate(_SAME_WIDTH) for text in texts})))


def _spare(room: Counter[str], text: str) -> str:
    return "".join((room - Counter(text.translate(_SAME_WIDTH))).elements())


def _padded(cell: Cell, room: dict[Role, tuple[Counter[str], Counter[str]]]) -> list[Run]:
    runs = []
    for role, (left, right) in room.items():
        gap, opening, closing = MARKS[role]
        if role not in cell.numbers:
            runs.append(Run(gap + opening + _spare(left + right, "") + closing, "padding"))
            continue
        whole, rest = _halves(cell.numbers[role].text)
        shown = Run(opening + whole + rest + closing, "bold" if cell.bold and role == "value" else "plain")
        runs += [Run(gap), Run(_spare(left, whole), "padding"), shown, Run(_spare(right, rest), "padding")]
    return [run for run in runs if run.text]


def as_spaces(padding: str) -> str:
    """Spaces of about the same width, for formats that cannot hide text. None of them breaks a line."""
    return "".join("\xa0" if character in ".,[]\xa0⁰⁻" else "\u2007" for character in padding)
