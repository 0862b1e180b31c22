"""Tables as pipe tables, for GitHub and pandoc alike."""

import re
from collections.abc import Iterable

from ...text import printable
from ..cells import Cell, Run, as_spaces
from ..layout import Layout

# An entity is never markup, whereas Quarto acts on shortcodes and inline code even after a backslash.
_MARKUP = re.compile(
    r"""[\\`*_{}\[\]<>#$&|@~^"']|(?<=-)[-?]|!$|(?<=\.)\.|(?<=:):|:(?=\S)|^[^\w\s]""", re.ASCII
)
_LIST_MARKER = re.compile(r"^(\w+)([.)])(?= |$)")


def escape(text: str) -> str:
    """Text that no Markdown reader takes for anything else, wherever in a line it stands."""
    text = printable(text)
    escaped = _MARKUP.sub(lambda found: _entity(found[0]), text.lstrip(" "))
    return " " * text.startswith(" ") + _LIST_MARKER.sub(lambda found: found[1] + _entity(found[2]), escaped)


def _entity(character: str) -> str:
    return f"&#{ord(character)};" if character.isascii() else character


def fragment(layout: Layout) -> str:
    # A pipe table has one header row, so a spanner is said again in each of its columns.
    headers = (f"{s.spanner}: {s.header}" if s.spanner else s.header for s in layout.strips)
    lines = [_line(map(escape, headers)), _line("---:" if s.numeric else ":---" for s in layout.strips)]
    for row in layout.rows:
        spare = [""] * (len(layout.strips) - 1)
        lines.append(_line([f"*{escape(row.strip())}*", *spare] if isinstance(row, str) else map(_cell, row)))
    label = f"**{escape(layout.label)}** " if layout.label else ""
    return "\n\n".join(filter(None, [label + escape(layout.caption), "\n".join(lines), escape(layout.note)]))


def _line(fields: Iterable[str]) -> str:
    return f"| {' | '.join(fields)} |"


def _cell(cell: Cell) -> str:
    # Numbers stand to the right, so nothing is needed before them.
    return "".join(map(_run, cell.runs)).lstrip("\u2007\xa0") if cell.numbers else escape(cell.text)


def _run(run: Run) -> str:
    if run.style == "padding":
        return as_spaces(run.text)
    return f"**{run.text}**" if run.style == "bold" else run.text
