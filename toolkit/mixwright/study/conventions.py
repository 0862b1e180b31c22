"""What only a whole table can settle: its decimal mark, and its ways of writing "no value"."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from ..errors import quoted
from .cells import Cell, folded, shown, some
from .columns import Column
from .markers import may_mean_no_level, means_no_number, means_no_value
from .numerals import numeral


def interpreted(
    columns: list[Column],
    decimal: str | None,
    missing: Iterable[str],
    point_is_usual: bool,
    doubtful: str | None = None,
) -> tuple[dict[str, Column], list[str]]:
    """The columns with their decimal mark and gaps settled from the whole table, and notes on both."""
    declared = _declared_gaps(missing)
    parsed = [_parsed(column, declared) for column in columns]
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


def cell_notes(columns: Collection[Column]) -> list[str]:
    """What was made of the cells that are not plain numbers."""
    typed = [f'{c.typed_unit} in "{c.name}"' for c in columns if c.numeric and c.typed_unit]
    return [*_gap_notes(columns), *[f"The unit is typed beside the numbers: {some(typed, 8)}."] * bool(typed)]


def _gap_notes(columns: Iterable[Column]) -> list[str]:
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
    """A declared -999 also stands for -999.0, and "NS" for "ns". "NA" does not stand for sodium."""
    texts = [missing] if isinstance(missing, str) else [shown(marker) for marker in missing]
    words = {folded(text) for text in texts}
    numbers = {float(found.point) for text in texts if (found := numeral(text)) and found.point}

    def is_gap(cell: Cell) -> bool:
        if not isinstance(cell, str) or not texts:
            return cell in numbers
        found = numeral(cell) if numbers else None
        by_value = found is not None and float(found.point or found.comma or "nan") in numbers
        return by_value or cell in texts or (folded(cell) in words and cell != "Na")

    return is_gap


def _parsed(column: Column, is_gap: Callable[[Cell], bool]) -> Column:
    gaps = frozenset(cell for cell in column.counts if is_gap(cell))
    numerals = {cell: numeral(cell) for cell in column.counts if isinstance(cell, str) and cell not in gaps}
    return replace(column, gaps=gaps, numerals=numerals)


def _own_mark(column: Column) -> str | None:
    votes = Counter(found.proves for found in column.numerals.values() if found and found.proves)
    return votes.most_common(1)[0][0] if votes else None


def _borrowed_mark(column: Column, shared: str | None) -> str | None:
    """The other columns' mark, unless it would put 2.103 among numbers such as 980, as 2103 would not be."""
    spelt = {text: found for text, found in column.numerals.items() if found}
    fractions = [text for text, found in spelt.items() if found.ambiguous and shared and shared in text]
    whole = [abs(float(found.point or 0)) for found in spelt.values() if not found.ambiguous]
    return None if fractions and min(filter(None, whole), default=0) >= 100 else shared


def _usual_mark(column: Column, point_is_usual: bool) -> str | None:
    """Between commas, 1.234 has a decimal point. A quoted "1,234" there may still be either."""
    commas = any(found and found.ambiguous and "," in text for text, found in column.numerals.items())
    return "." if point_is_usual and not commas else None


def _gaps(column: Column, markers: set[str]) -> set[str]:
    if column.numeric:
        return {cell for cell in column.numerals if means_no_number(cell)}
    return {cell for cell in column.numerals if means_no_value(cell) or cell in markers}


def _mark_notes(columns: list[Column]) -> list[str]:
    spelt = [c for c in columns if c.numeric and any(f and f.point != f.comma for f in c.numerals.values())]
    marks = {column.mark for column in spelt} - {None}
    if len(marks) == 2:
        commas = quoted(column.name for column in spelt if column.mark == ",")
        return [f"The decimal mark is a comma in {commas}, and a point elsewhere."]
    return [f"The decimal mark is a {'point' if mark == '.' else 'comma'}." for mark in marks]
