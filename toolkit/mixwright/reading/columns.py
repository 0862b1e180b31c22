"""From cells to columns of numbers or text, under the whole table's decimal mark and marks for no value."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..errors import MixwrightError, quoted
from .cells import Cell, durations, folded, may_mean_no_level, means_no_number, means_no_value, shown, some
from .numerals import Numeral, is_hedged, label_and_unit, numeral, typeset

_DATE = re.compile(
    r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d{4})(?:[ T].*)?"
)
_INFINITY = re.compile(r"(?i)[-+−]?(?:inf(?:inity)?|∞)")
_SUBNUMBERED = re.compile(r"([0-9]+)[.,]([1-9][0-9]*)")
_TRUTHS = (("True", "False"), ("Yes", "No"))


@dataclass(frozen=True)
class RawColumn:
    """One column of a table. `place` says where the user finds the cell at a position.

    `mark` is the decimal mark, or None if nothing settles it. `gaps` are the texts that stand for no value.
    `percentages` are the positions that a workbook formats as such. `clash` has the positions of numbers
    that are on another scale than the rest, and what to tell the user about them. `remark` is a note on
    cells that were rewritten.
    """

    name: str
    cells: Sequence[Cell]
    place: Callable[[int], str]
    stated_unit: str = ""
    banner: str = ""
    order: tuple[str, ...] = ()  # The levels of a pandas Categorical.
    percentages: frozenset[int] = frozenset()
    clash: tuple[tuple[int, ...], str] = ((), "")
    remark: str = ""
    mark: str | None = None
    gaps: frozenset[Cell] = frozenset()
    numerals: dict[str, Numeral | None] = field(default_factory=dict)

    @cached_property
    def counts(self) -> Counter[Cell]:
        return Counter(cell for cell in self.cells if cell != "" and cell not in self.gaps)

    @cached_property
    def numeric(self) -> bool:
        """Whether numbers are most of the cells, or most of the distinct values."""
        numbers = [cell for cell in self.counts if not isinstance(cell, str) or self.numerals[cell]]
        texts = (cell for cell in self.counts if isinstance(cell, str) and not self.numerals[cell])
        words = [cell for cell in texts if not (means_no_number(cell) or is_hedged(cell))]
        if _are_subnumbered(self.counts):
            return False
        if self.order or not numbers:
            return not self.order and all(means_no_number(shown(cell)) for cell in self.counts)
        return len(numbers) > len(words) or 2 * sum(self.counts[word] for word in words) < self.counts.total()

    @property
    def dates(self) -> bool:
        return 2 * sum(bool(_DATE.fullmatch(shown(cell))) for cell in self.counts) > len(self.counts)

    @cached_property
    def typed_unit(self) -> str:
        """The unit beside the numbers in the cells: the header's if a cell has it, else the commonest."""
        if not any(found and found.unit for found in self.numerals.values()):
            return ""
        units: Counter[str] = Counter()
        for cell, count in self.counts.items():
            found = self.numerals.get(cell) if isinstance(cell, str) else None
            units[typeset(found.unit) if found else ""] += 0 if shown(cell) == "0" else count
        heading = typeset(self.stated_unit) or label_and_unit(self.name)[1]
        return heading if heading and heading in units else units.most_common(1)[0][0]

    @property
    def unit(self) -> str:
        """The unit that a row of units or the cells give. A unit in the name is not looked at."""
        return typeset(self.stated_unit) or (self.typed_unit if self.numeric else "")

    @cached_property
    def _spellings(self) -> dict[Cell, str]:
        """Each cell that is a number, in Python's spelling."""
        spelt = {cell: self._spelt(cell) for cell in self.counts}
        return {cell: text for cell, text in spelt.items() if text and math.isfinite(float(text))}

    def _spelt(self, cell: Cell) -> str | None:
        found = self.numerals[cell] if isinstance(cell, str) else Numeral(shown(cell), shown(cell))
        if found is None or (found.ambiguous and self.mark is None):
            return None
        text = found.under(self.mark or found.proves or ".")
        if found.unit:
            return text if typeset(found.unit) == self.typed_unit else None
        # Beside 25%, a bare 0.3 may be 30% or 0.3%.
        return None if text and self._has_percent_signs and 0 < abs(float(text)) <= 1 else text

    @cached_property
    def _has_percent_signs(self) -> bool:
        return any(found and found.unit == "%" for found in self.numerals.values())

    @cached_property
    def values(self) -> Floats:
        """The numbers, with NaN for a gap and for a cell that `problem` names."""
        lookup = {cell: float(text) for cell, text in self._spellings.items()}
        values = np.array([lookup.get(cell, np.nan) for cell in self.cells], dtype=float)
        values[list(self.clash[0])] = np.nan
        return values

    @property
    def text(self) -> list[str]:
        """The cells with "" for a gap. Numbers have a decimal point and keep their printed digits."""
        return [self._spellings.get(c) or (shown(c) if c in self.counts else "") for c in self.cells]

    @cached_property
    def words(self) -> list[str]:
        """The cells as levels, with "" for a gap. A number has one spelling, whichever way it was typed."""
        plain = self.numeric and not self.typed_unit
        lookup = {cell: shown(float(text)) for cell, text in self._spellings.items()} if plain else {}
        return [lookup.get(cell) or (shown(cell) if cell in self.counts else "") for cell in self.cells]

    @cached_property
    def problem(self) -> str | None:
        """Why the column cannot be used as numbers, naming the cells."""
        bad = {c for c in self.counts if c not in self._spellings and not means_no_number(shown(c))}
        clashing, fault = self.clash
        positions = clashing or ([i for i, cell in enumerate(self.cells) if cell in bad] if bad else [])
        if not positions:
            return None
        cells = some([f'"{shown(self.cells[i])}" ({self.place(i)})' for i in positions], 3)
        fault = fault if clashing else self._fault(shown(self.cells[positions[0]]))
        return f'Column "{self.name}" has {cells}, {fault}'

    def _fault(self, cell: str) -> str:
        found = self.numerals.get(cell)
        if found and found.ambiguous and self.mark is None:
            return (
                f'which could be {found.point} or {found.comma}. Set decimal = "." or decimal = "," in the '
                "study, or pass --decimal."
            )
        if found and self.mark and not found.under(self.mark):
            return f'but its decimal mark is "{self.mark}". Correct the cell, or the study\'s decimal key.'
        if _INFINITY.fullmatch(cell) or (found and np.isinf(float(found.point or found.comma or 0))):
            return "but a value must be finite. Correct the cell, or empty it."
        if found:
            return "in another unit than the other cells. Give every cell the same unit."
        return (
            f'where a number belongs. Correct the cell or, if it means no value, set missing = ["{cell}"] in '
            "the study, or pass --missing."
        )

    def numbers(self) -> Floats:
        if self.problem:
            raise MixwrightError(self.problem)
        return self.values


def interpreted(
    columns: list[RawColumn],
    decimal: str | None,
    missing: Iterable[str],
    point_is_usual: bool,
    doubtful: str | None = None,
) -> tuple[dict[str, RawColumn], list[str]]:
    """The columns with their decimal mark and gaps settled from the whole table, and notes on both."""
    declared = _declared_gaps(missing)
    parsed = [_parsed(_on_one_scale(_with_one_truth(column), declared), declared) for column in columns]
    proved = {mark for column in parsed if column.numeric and (mark := _own_mark(column))}
    shared = next(iter(proved)) if len(proved) == 1 else None
    markers = {
        cell for column in parsed if column.numeric for cell in column.numerals if may_mean_no_level(cell)
    }
    settled = [
        replace(
            column,
            mark=decimal
            or _own_mark(column)
            or _borrowed_mark(column, shared)
            or _usual_mark(column, point_is_usual)
            or doubtful,
            gaps=column.gaps | _gaps(column, markers),
        )
        for column in parsed
    ]
    return {column.name: column for column in settled}, _mark_notes(settled)


def cell_notes(columns: Collection[RawColumn]) -> list[str]:
    """What was made of the cells that are not plain numbers."""
    typed = [f'{c.typed_unit} in "{c.name}"' for c in columns if c.numeric and c.typed_unit]
    units = [f"The unit is typed beside the numbers: {some(typed, 8)}."] if typed else []
    return _gap_notes(columns) + units + [column.remark for column in columns if column.remark]


def _gap_notes(columns: Iterable[RawColumn]) -> list[str]:
    """Which texts were read as missing, how often, and where first."""
    counts: Counter[Cell] = Counter()
    first: dict[Cell, str] = {}
    for column in columns:
        for position in (i for i, cell in enumerate(column.cells) if cell in column.gaps):
            counts[column.cells[position]] += 1
            first.setdefault(column.cells[position], f'"{column.name}", {column.place(position)}')
    found = [
        f'"{text}" ({first[text]})' if count == 1 else f'"{text}" ({count} cells, the first in {first[text]})'
        for text, count in counts.items()
    ]
    return [f"Read as missing: {some(found, 8)}."] if found else []


def _declared_gaps(missing: Iterable[str]) -> Callable[[Cell], bool]:
    """A declared -999 also stands for -999.0, and "NS" for "ns", but "NA" not for sodium, nor 25°C for 25."""
    texts = [missing] if isinstance(missing, str) else [shown(marker) for marker in missing]
    words = {folded(text) for text in texts}
    spelt = [found for text in texts if (found := numeral(text))]
    numbers = {(float(found.point), typeset(found.unit)) for found in spelt if found.point}

    def is_gap(cell: Cell) -> bool:
        if not isinstance(cell, str) or not texts:
            return (cell, "") in numbers
        found = numeral(cell) if numbers else None
        by_value = found is not None and any(
            (float(found.point or found.comma or "nan"), unit) in numbers
            for unit in ("", typeset(found.unit))
        )
        return by_value or cell in texts or (folded(cell) in words and cell != "Na")

    return is_gap


def _are_subnumbered(cells: Collection[Cell]) -> bool:
    """Whether these count on after the point, as mixes 1.1 to 1.12 do, so that 1.10 is not 1.1."""
    counted: dict[str, set[int]] = {}
    for cell in cells:
        if isinstance(cell, str) and (parts := _SUBNUMBERED.fullmatch(cell)):
            counted.setdefault(parts[1], set()).add(int(parts[2]))
        elif not means_no_number(shown(cell)):
            return False
    # Measurements that were typed with varying digits leave most of the count out.
    return any(2 * len(own) > max(own) and any(10 * k in own for k in own) for own in counted.values())


def _with_one_truth(column: RawColumn) -> RawColumn:
    """Among truth values, 1 and 0 are truth values too."""
    words = {shown(cell).capitalize() for cell in column.counts if not means_no_number(shown(cell))}
    pairs = [pair for pair in _TRUTHS if words.intersection(pair)]
    known = (
        {word: pairs[0][k] for pair in (*pairs, ("1", "0")) for k, word in enumerate(pair)} if pairs else {}
    )
    if column.order or not pairs or not words <= known.keys() or words <= set(pairs[0]):
        return column
    cells = [known.get(shown(cell).capitalize(), cell) for cell in column.cells]
    joined = some([f'"{word}" as "{known[word]}"' for word in sorted(words.difference(pairs[0]))])
    return replace(column, cells=cells, remark=f'In "{column.name}", read {joined}.')


def _on_one_scale(column: RawColumn, is_gap: Callable[[Cell], bool]) -> RawColumn:
    """Durations as numbers. Beside those, or cells formatted as %, a plain number has no sure scale."""
    unit = column.stated_unit or label_and_unit(column.name)[1]
    times, unit = durations([cell for cell in column.counts if not is_gap(cell)], column.name, unit)
    if column.order or not (times or column.percentages):
        return column
    # Zero is the same on any scale.
    numbers = [i for i, cell in enumerate(column.cells) if _is_nonzero(cell) and not is_gap(cell)]
    if times:
        first = next(cell for cell in column.cells if cell in times)
        return replace(
            column,
            cells=[times.get(cell, cell) for cell in column.cells],
            stated_unit=unit,
            clash=(tuple(numbers), f"among times such as {first}. Write every cell in the same way."),
            remark=f'"{column.name}" holds times, so {first} is read as {times[first]:.6g} {unit}.',
        )
    formatted = [i for i in numbers if i in column.percentages and not isinstance(column.cells[i], str)]
    if not formatted:
        return column
    value = float(column.cells[formatted[0]])
    fault = (
        f"unlike {column.place(formatted[0])}, which is formatted to show {value:g} as {100 * value:g}%. "
        "Give the whole column one format, and check its values."
    )
    return replace(column, clash=(tuple(sorted(set(numbers).difference(formatted))), fault))


def _is_nonzero(cell: Cell) -> bool:
    found = numeral(shown(cell))
    return found is not None and float(found.point or found.comma or 0) != 0


def _parsed(column: RawColumn, is_gap: Callable[[Cell], bool]) -> RawColumn:
    gaps = frozenset(cell for cell in column.counts if is_gap(cell))
    numerals = {cell: numeral(cell) for cell in column.counts if isinstance(cell, str) and cell not in gaps}
    return replace(column, gaps=gaps, numerals=numerals)


def _own_mark(column: RawColumn) -> str | None:
    votes = Counter(found.proves for found in column.numerals.values() if found and found.proves)
    return votes.most_common(1)[0][0] if votes else None


def _borrowed_mark(column: RawColumn, shared: str | None) -> str | None:
    """The other columns' mark, unless it would put 2.103 among numbers such as 980, as 2103 would not be."""
    spelt = {text: found for text, found in column.numerals.items() if found}
    fractions = [text for text, found in spelt.items() if found.ambiguous and shared and shared in text]
    whole = [abs(float(found.point or 0)) for found in spelt.values() if not found.ambiguous]
    return None if fractions and min(filter(None, whole), default=0) >= 100 else shared


def _usual_mark(column: RawColumn, point_is_usual: bool) -> str | None:
    """Between commas, 1.234 has a decimal point. A quoted "1,234" there may still be either."""
    commas = any(found and found.ambiguous and "," in text for text, found in column.numerals.items())
    return "." if point_is_usual and not commas else None


def _gaps(column: RawColumn, markers: set[str]) -> set[str]:
    if column.numeric:
        return {cell for cell in column.numerals if means_no_number(cell)}
    return {cell for cell in column.numerals if means_no_value(cell) or cell in markers}


def _mark_notes(columns: list[RawColumn]) -> list[str]:
    spelt = [c for c in columns if c.numeric and any(f and f.point != f.comma for f in c.numerals.values())]
    marks = {column.mark for column in spelt} - {None}
    if len(marks) == 2:
        commas = quoted(column.name for column in spelt if column.mark == ",")
        return [f"The decimal mark is a comma in {commas}, and a point elsewhere."]
    return [f"The decimal mark is a {'point' if mark == '.' else 'comma'}." for mark in marks]
