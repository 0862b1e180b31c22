"""Fits a table to the page: wrapped text first, then smaller type, then parts that repeat the stub."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from ..text import is_wide
from .layout import Layout, Strip

PAGE = 453.0  # Points: an A4 page less margins of 25 mm.
SIZES = (9, 8, 7)
SPLIT_SIZE = 8
PADDING = 0.4  # Ems on each side of a cell.
INDENT = 0.6  # Ems before the rows of a group.
LONGEST_WORD = 11.0  # Ems. A longer word may be broken.
SHORT_TEXT = 9.0  # Ems. A shorter text is never wrapped.
ROWS_KEPT_TOGETHER = 28


@dataclass(frozen=True)
class TablePart:
    """Some columns of a table, with their widths and the size of their type in points."""

    layout: Layout
    size: int
    widths: Sequence[float]
    continued: bool

    @property
    def long(self) -> bool:
        """Whether it is better broken across pages than moved whole to the next."""
        return self.lines > ROWS_KEPT_TOGETHER

    @property
    def lines(self) -> float:
        return sum(map(self._lines, self.layout.rows))

    def _lines(self, row: str | tuple) -> float:
        if isinstance(row, str):
            return 1
        return max(1 + ems(c.text) * self.size // width for c, width in zip(row, self.widths, strict=True))


def ems(text: str) -> float:
    """The width of the text in a Times-like face, a little on the high side."""
    return sum(map(_em, text))


def _em(character: str) -> float:
    if character in " \xa0.,:;'|!()[]/-fijlrtI⁰¹²³⁴⁵⁶⁷⁸⁹⁻":
        return 0.33
    if is_wide(character):
        return 1.1  # With its share of the gap that is set beside Latin letters.
    if character in "mwMW%@&—":
        return 0.9
    return 0.52 if character.isdigit() or character.islower() else 0.72


def fit(layout: Layout, page: float = PAGE) -> list[TablePart]:
    least, most = _least_widths(layout.strips), [_most(strip) for strip in layout.strips]
    if layout.headings:
        least[0], most[0] = least[0] + INDENT, most[0] + INDENT
    size = next((size for size in SIZES if sum(least) * size <= page), SPLIT_SIZE)
    shares = _even_shares(layout.strips, least, page / size)
    parts = []
    for count, share in enumerate(shares, start=1):
        piece = replace(
            layout,
            strips=[layout.strips[position] for position in share],
            caption=layout.caption if count == 1 else f"{layout.caption} (continued)".strip(),
            note=layout.note if count == len(shares) else "",
        )
        widths = _widths(
            [least[p] * size for p in share], [max(least[p], most[p]) * size for p in share], page
        )
        parts.append(TablePart(piece, size, widths, continued=count > 1))
    return parts


def _wrapped(text: str, lines: int) -> float:
    """The width at which the text takes about `lines` lines, unless that would be a very wide column."""
    word = max(map(ems, text.split(" ")))
    return min(max(word, ems(text) / lines), LONGEST_WORD)


def _numbers_width(strip: Strip) -> float:
    padded = next((cell for cell in strip.cells if cell.numbers), None)
    return ems("".join(run.text for run in padded.runs)) if padded else 0.0


def _texts(strip: Strip) -> set[str]:
    return {cell.text for cell in strip.cells if not cell.numbers}


def _least(strip: Strip) -> float:
    texts = [_wrapped(text, 1 if ems(text) < SHORT_TEXT else 2) for text in _texts(strip)]
    return max(1, _wrapped(strip.header, 3), _numbers_width(strip), *texts) + 2 * PADDING


def _most(strip: Strip) -> float:
    return max(ems(strip.header), _numbers_width(strip), *map(ems, _texts(strip))) + 2 * PADDING


def _least_widths(strips: Sequence[Strip]) -> list[float]:
    widths = []
    for spanner, run in groupby(strips, lambda strip: strip.spanner):
        own = [_least(strip) for strip in run]
        lacking = max(0, _wrapped(spanner, 2) + 2 * PADDING - sum(own))
        widths += [width + lacking / len(own) for width in own]
    return widths


def _even_shares(strips: Sequence[Strip], widths: Sequence[float], room: float) -> list[list[int]]:
    """The fewest parts that fit, as evenly filled as they can be, so that the last is no remnant."""
    leading = takewhile(
        lambda p: not strips[p].numeric and sum(widths[: p + 1]) < room / 2, range(len(strips))
    )
    stub = list(leading) or [0]
    room -= sum(widths[p] for p in stub)
    units = _units(strips, widths, len(stub), room)
    options = [_packed(units, widths, room * share / 20) for share in range(10, 21)]
    return [stub + share for share in min(options, key=len)]


def _units(strips: Sequence[Strip], widths: Sequence[float], start: int, room: float) -> list[list[int]]:
    """The positions of the columns that stay together: those under one spanner, if they can."""
    units = []
    for spanner, positions in groupby(range(start, len(strips)), lambda p: strips[p].spanner):
        run = list(positions)
        units += [run] if spanner and sum(widths[p] for p in run) <= room else [[p] for p in run]
    return units


def _packed(units: Sequence[list[int]], widths: Sequence[float], room: float) -> list[list[int]]:
    shares: list[list[int]] = [[]]
    for unit in units:
        if shares[-1] and sum(widths[p] for p in shares[-1] + unit) > room + 1e-9:
            shares.append([])
        shares[-1] += unit
    return shares


def _widths(least: Sequence[float], most: Sequence[float], page: float) -> list[float]:
    """Spare room first unwraps text, and then spreads the columns a little."""
    if sum(most) <= page:
        total = min(page, max(1.4 * sum(most), 0.6 * page))
        return [width + (total - sum(most)) / len(most) for width in most]
    wanted = [high - low for low, high in zip(least, most, strict=True)]
    share = (page - sum(least)) / max(sum(wanted), 1e-9)
    return [low + share * want for low, want in zip(least, wanted, strict=True)]
