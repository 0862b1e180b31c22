"""What a table's rows of data look like, so that other rows can be told from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from .cells import Cell, shown
from .markers import means_no_number
from .numerals import is_hedged, numeral
from .units import unit_in_cell


@dataclass(frozen=True)
class Pattern:
    """`rows` are the first rows that are not empty, titles and header included."""

    rows: list[list[Cell]]

    @cached_property
    def used(self) -> list[int]:
        """The columns that about half of the rows fill, or more."""
        counts = Counter(column for row in self.rows for column in filled(row))
        return sorted(column for column, count in counts.items() if 2 * count >= max(counts.values()))

    @cached_property
    def units(self) -> dict[int, str]:
        """The columns of numbers, each with the unit that is usually typed in its cells."""
        units = {}
        for position, column in enumerate(zip(*self.rows, strict=True)):
            found = [_unit(cell) for cell in column if cell != "" and not means_no_number(shown(cell))]
            numbers = Counter(unit for unit in found if unit is not None)
            if numbers and 2 * numbers.total() >= len(found) - 1:
                units[position] = numbers.most_common(1)[0][0]
        return units

    def numbers(self, row: list[Cell]) -> int:
        return sum(
            row[column] != "" and _unit(row[column]) in ("", unit) for column, unit in self.units.items()
        )

    def words(self, row: list[Cell]) -> int:
        """How many cells hold words where numbers belong."""
        cells = [shown(row[column]) for column in self.units]
        return sum(cell != "" and not means_no_number(cell) for cell in cells) - self.numbers(row)

    def recurs(self, row: list[Cell]) -> bool:
        """Whether a word of `row` is also found, in the same column, in another row that has numbers."""
        words = [j for j in filled(row) if _unit(row[j]) is None and not means_no_number(shown(row[j]))]
        others = (other for other in self.rows if other != row and any(other[j] == row[j] for j in words))
        return any(self.numbers(other) for other in others)

    def is_data(self, row: list[Cell]) -> bool:
        if all(cell in ("", "-", "–", "—", "/") for cell in row):
            return False  # A row of units, for quantities that have none.
        return bool(self.numbers(row)) or not self.words(row) or self.recurs(row)

    def may_be_data(self, row: list[Cell]) -> bool:
        """Several different phrases describe the columns, but a lone word that is no unit is a bad cell."""
        words = [
            shown(row[j])
            for j, unit in self.units.items()
            if row[j] != "" and _unit(row[j]) not in ("", unit)
        ]
        if len({word for word in words if " " in word}) > 2 * self.numbers(row) + 2:
            return False
        lone = len(words) == 1 and not (
            unit_in_cell(words[0]) or words[0][0] in "([" or means_no_number(words[0])
        )
        return lone or self.is_data(row)


def filled(row: list[Cell]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell != ""]


def _unit(cell: Cell) -> str | None:
    """The unit beside a number ("" for none), or None if the cell is no number."""
    if not isinstance(cell, str) or is_hedged(cell):
        return ""
    return found.unit if (found := numeral(cell)) else None
