"""Tables for a terminal."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from ...text import columns_of
from ..cells import Cell
from ..layout import Layout

GAP = "  "
PROSE_WIDTH = 80
TABLE_WIDTH = 120
NARROWEST_TEXT = 20


def fragment(layout: Layout) -> str:
    widths = _widths(layout)
    total = _span(widths)
    rule, prose = "─" * total, max(total, PROSE_WIDTH)
    lines = [*textwrap.wrap(layout.title, prose), rule, *_spanners(layout, widths)]
    lines += [_row(layout, [strip.header for strip in layout.strips], widths), rule]
    for row in layout.rows:
        lines.append(row if isinstance(row, str) else _row(layout, list(map(_text, row)), widths))
    lines += [rule, *textwrap.wrap(layout.note, prose)]
    return "\n".join(line.replace("\xa0", " ").rstrip() for line in "\n".join(lines).split("\n"))


def _text(cell: Cell) -> str:
    return "".join(" " * len(run.text) if run.style == "padding" else run.text for run in cell.runs)


def _indent(layout: Layout) -> str:
    return GAP if layout.headings else ""


def _widths(layout: Layout) -> list[int]:
    widths = [max(map(columns_of, [strip.header, *map(_text, strip.cells)])) for strip in layout.strips]
    widths[0] += len(_indent(layout))
    texts = [position for position, strip in enumerate(layout.strips) if not strip.numeric]
    while texts and _span(widths) > TABLE_WIDTH and max(widths[k] for k in texts) > NARROWEST_TEXT:
        widths[max(texts, key=widths.__getitem__)] -= 1
    for text, first, count in layout.spanners:
        widths[first] += max(0, columns_of(text) - _span(widths[first : first + count]))
    return widths


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def _spanners(layout: Layout, widths: Sequence[int]) -> list[str]:
    spans = [(text, _span(widths[first : first + count])) for text, first, count in layout.spanners]
    texts = GAP.join(text.center(width - columns_of(text) + len(text)) for text, width in spans)
    return [texts, GAP.join(("─" if text else " ") * width for text, width in spans)] if spans else []


def _row(layout: Layout, texts: Sequence[str], widths: Sequence[int]) -> str:
    """Text that is wider than its column goes on in further lines."""
    rooms = [widths[0] - len(_indent(layout)), *widths[1:]]
    cells = [
        textwrap.wrap(text, room * len(text) // columns_of(text)) if columns_of(text) > room else [text]
        for text, room in zip(texts, rooms, strict=True)
    ]
    return "\n".join(_line(layout, parts, widths) for parts in zip_longest(*cells, fillvalue=""))


def _line(layout: Layout, texts: Sequence[str], widths: Sequence[int]) -> str:
    fields = []
    for strip, text, width in zip(
        layout.strips, [_indent(layout) + texts[0], *texts[1:]], widths, strict=True
    ):
        spare = " " * (width - columns_of(text))
        fields.append(spare + text if strip.numeric else text + spare)
    return GAP.join(fields)
