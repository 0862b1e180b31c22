"""Tables as text: pipe tables for GitHub and pandoc alike, and ruled ones for a terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from ...text import columns_of, printable
from ..layout import Cell, Layout, TextRun, as_spaces

# An entity is never markup, whereas Quarto acts on shortcodes and inline code even after a backslash.
_MARKUP = re.compile(
    r"""[\\`*_{}\[\]<>#$&|@~^"']|(?<=-)[-?]|!$|(?<=\.)\.|(?<=:):|:(?=\S)|^[^\w\s]""", re.ASCII
)
_LIST_MARKER = re.compile(r"^(\w+)([.)])(?= |$)")

GAP = "  "
PROSE_WIDTH = 80
TABLE_WIDTH = 120
NARROWEST_TEXT = 20

_RAISED = re.compile("[⁰¹²³⁴-⁻]+|.")
_STAND_INS = {
    **dict.fromkeys("─−–—", "-"),
    **{"≤": "<=", "≥": ">=", "≈": "~", "±": "+/-", "×": "x", "·": "*", "→": "->", "∞": "inf", "μ": "µ"},
}


def escape_markdown(text: str) -> str:
    """Text that no Markdown reader takes for anything else, wherever in a line it stands."""
    text = printable(text)
    escaped = _MARKUP.sub(lambda found: _entity(found[0]), text.lstrip(" "))
    return " " * text.startswith(" ") + _LIST_MARKER.sub(lambda found: found[1] + _entity(found[2]), escaped)


def _entity(character: str) -> str:
    return f"&#{ord(character)};" if character.isascii() else character


def markdown(layout: Layout) -> str:
    # A pipe table has one header row, so a spanner is said again in each of its columns.
    headers = (f"{s.spanner}: {s.header}" if s.spanner else s.header for s in layout.strips)
    lines = [
        _pipe_line(map(escape_markdown, headers)),
        _pipe_line("---:" if s.numeric else ":---" for s in layout.strips),
    ]
    for row in layout.rows:
        spare = [""] * (len(layout.strips) - 1)
        lines.append(
            _pipe_line(
                [f"*{escape_markdown(row.strip())}*", *spare] if isinstance(row, str) else map(_cell, row)
            )
        )
    label = f"**{escape_markdown(layout.label)}** " if layout.label else ""
    return "\n\n".join(
        filter(
            None, [label + escape_markdown(layout.caption), "\n".join(lines), escape_markdown(layout.note)]
        )
    )


def _pipe_line(fields: Iterable[str]) -> str:
    return f"| {' | '.join(fields)} |"


def _cell(cell: Cell) -> str:
    # Numbers stand to the right, so nothing is needed before them.
    return "".join(map(_run, cell.runs)).lstrip("\u2007\xa0") if cell.numbers else escape_markdown(cell.text)


def _run(run: TextRun) -> str:
    if run.style == "padding":
        return as_spaces(run.text)
    return f"**{run.text}**" if run.style == "bold" else run.text


def plain(layout: Layout) -> str:
    widths = _widths(layout)
    total = _span(widths)
    rule, prose = "─" * total, max(total, PROSE_WIDTH)
    lines = [*textwrap.wrap(layout.title, prose), rule, *_spanners(layout, widths)]
    lines += [_row(layout, [strip.header for strip in layout.strips], widths), rule]
    for row in layout.rows:
        lines.append(row if isinstance(row, str) else _row(layout, list(map(_text, row)), widths))
    lines += [rule, *textwrap.wrap(layout.note, prose)]
    return "\n".join(line.replace("\xa0", " ").rstrip() for line in "\n".join(lines).split("\n"))


def encodable(text: str, encoding: str) -> str:
    """`text` for a stream that lacks some characters, as a redirected one does on Windows."""

    def fits(piece: str) -> bool:
        return piece.encode(encoding, "ignore").decode(encoding) == piece

    def spelt(found: re.Match[str]) -> str:
        if fits(piece := found[0]):
            return piece
        # Without the caret, 10⁷ would read as 107.
        caret = "^" if "SUPERSCRIPT" in unicodedata.name(piece[0], "") else ""
        plain = caret + "".join(_STAND_INS.get(each, each) for each in unicodedata.normalize("NFKC", piece))
        return plain.encode(encoding, "backslashreplace").decode(encoding)

    return text if fits(text) else _RAISED.sub(spelt, text)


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
