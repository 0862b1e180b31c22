"""Tables as HTML that carries its own style."""

from collections.abc import Sequence

from ...text import markup
from ..fitting import PAGE, SHORT_TEXT, TablePart, ems, fit
from ..layout import Cell, Layout, TextRun

# These faces give bold digits the width of plain ones, which keeps the best value in line.
STYLE = """<style>
.mw-table { margin: 1.6em 0; overflow-x: auto; }
.mw-table table { border-collapse: collapse; margin: 0 0 .5em; line-height: 1.3;
  font-family: Arial, Helvetica, "Liberation Sans", sans-serif; font-variant-numeric: tabular-nums;
  border-top: 1.5px solid; border-bottom: 1.5px solid; }
.mw-table .mw-caption { margin: 0 0 .5em; font-size: .92em; }
.mw-table .mw-note { margin: 0; font-size: .8em; opacity: .85; }
.mw-table thead { border-bottom: 1px solid; }
.mw-table tr, .mw-table th, .mw-table td { border: 0; background: none; }
.mw-table th, .mw-table td { padding: .25em .6em; text-align: center; vertical-align: top; font-weight: 400; }
.mw-table thead th { vertical-align: bottom; }
.mw-table .mw-text { text-align: left; }
.mw-table .mw-unbroken { white-space: nowrap; }
.mw-table .mw-spanner { border-bottom: 1px solid; padding-bottom: .2em; }
.mw-table .mw-group { text-align: left; font-style: italic; padding-top: .55em; }
.mw-table .mw-grouped td:first-child { padding-left: 1.3em; }
.mw-table [data-pad]::before { content: attr(data-pad); visibility: hidden; }
</style>"""


def file(layouts: Sequence[Layout]) -> bytes:
    title = markup(layouts[0].title or "Table")
    head = f'<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>'
    return "\n".join([head, STYLE, *map(unstyled, layouts), "</html>\n"]).encode()


def fragment(layout: Layout) -> str:
    return f"{STYLE}\n{unstyled(layout)}"


def caption(label: str, text: str) -> str:
    return f"<b>{markup(label)}</b> {markup(text)}" if label else markup(text)


def unstyled(layout: Layout) -> str:
    note = f'<p class="mw-note">{markup(layout.note)}</p>' if layout.note else ""
    return "\n".join(
        [f'<div class="mw-table" id="{layout.anchor}">', *map(_part, fit(layout)), note, "</div>"]
    )


def _part(part: TablePart) -> str:
    layout = part.layout
    size = f"font-size: {part.size * 9.5:g}%; width: {sum(part.widths) / PAGE:.0%}"
    headers = "".join(
        f'<th scope="col"{_class(strip.numeric)}>{markup(strip.header)}</th>' for strip in layout.strips
    )
    lines = [
        f'<p class="mw-caption">{caption(layout.label, layout.caption)}</p>',
        f'<table data-quarto-disable-processing="true" style="{size}">',
        f"<thead>{_spanners(layout)}<tr>{headers}</tr></thead>",
        '<tbody class="mw-grouped">' if layout.headings else "<tbody>",
        *(f"<tr>{_row(row, layout)}</tr>" for row in layout.rows),
        "</tbody></table>",
    ]
    return "\n".join(lines)


def _class(numeric: bool, unbroken: bool = False) -> str:
    names = [name for name, applies in (("mw-text", not numeric), ("mw-unbroken", unbroken)) if applies]
    return f' class="{" ".join(names)}"' if names else ""


def _spanners(layout: Layout) -> str:
    cells = "".join(
        f'<th colspan="{count}">'
        + (f'<div class="mw-spanner">{markup(text)}</div>' if text else "")
        + "</th>"
        for text, _, count in layout.spanners
    )
    return f"<tr>{cells}</tr>" if cells else ""


def _row(row: str | tuple[Cell, ...], layout: Layout) -> str:
    if isinstance(row, str):
        return f'<th class="mw-group" colspan="{len(layout.strips)}">{markup(row)}</th>'
    return "".join(_cell(cell, strip.numeric) for cell, strip in zip(row, layout.strips, strict=True))


def _cell(cell: Cell, numeric: bool) -> str:
    attribute = _class(numeric, unbroken=bool(cell.numbers) or ems(cell.text) < SHORT_TEXT)
    return f"<td{attribute}>{''.join(map(_run, cell.runs))}</td>"


def _run(run: TextRun) -> str:
    if run.style == "padding":
        return f'<span data-pad="{markup(run.text)}"></span>'
    return f"<b>{markup(run.text)}</b>" if run.style == "bold" else markup(run.text)
