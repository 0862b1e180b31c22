"""Tables for Typst, which makes the PDF."""

import re

from ...text import printable
from ..fitting import INDENT, PADDING, TablePart, fit
from ..layout import Cell, Layout, TextRun

LINES_KEPT_TOGETHER = 18  # So the ANOVA of three factors stays whole. More could leave half a page empty.
# Bold digits are wider in most faces, so the best value is set tighter by the difference.
_BEST = (
    "#let best(it) = context text(weight: 700, it, tracking: "
    "(measure(it).width - measure(text(weight: 700, it)).width) / calc.max(1, it.clusters().len() - 1))"
)
# Typst has had subheaders since 0.14, which came with Quarto 1.9.
_SUBHEADER = "#let subheader(it) = if sys.version < version(0, 14) { it } else { table.header(level: 2, it) }"
_BREAK_LONG_WORDS = r'#show regex("[!-~]{22,}"): it => it.text.clusters().map(box).join()'
_KEEP_UNITS = r'#show regex("[(][^ ()]{1,8}/[^ ()]{1,8}[)]"): box'


def string(text: str) -> str:
    """A string literal, with nothing in it that Quarto would act on."""
    return '"' + re.sub(r'[\\"`{}<]', lambda found: f"\\u{{{ord(found[0]):x}}}", printable(text)) + '"'


def figure(body: str, kind: str, number: str | None, caption: str, anchor: str | None) -> str:
    """Typst's own figure, under our number. Call it inside a block, which keeps its rules to itself."""
    word, position = ("Table", "top") if kind == "table" else ("Figure", "bottom")
    label = f"#strong({string(f'{word} {number}.')}) " if number else ""
    return (
        f"#show figure.caption: it => block(width: 100%, sticky: {str(kind == 'table').lower()}, "
        f"align(left, text(size: 9pt)[{label}#it.body]))\n"
        f"#figure(kind: {kind}, supplement: [{word}], numbering: (..n) => {string(number or '')}, "
        f"caption: figure.caption(position: {position}, {string(caption)}),\n{body})"
        + (f" <{anchor}>" if anchor else "")
    )


def fragment(layout: Layout) -> str:
    return "\n".join(map(_part, fit(layout)))


def _part(part: TablePart) -> str:
    layout = part.layout
    breakable = str(part.lines > LINES_KEPT_TOGETHER).lower()
    anchor = None if part.continued else layout.anchor
    lines = [
        f"#block(width: 100%, above: 1.6em, below: 1.6em, breakable: {breakable})[",
        "#set par(justify: false, leading: 0.5em)",
        "#show figure: set block(breakable: true)",
        _BEST,
        _SUBHEADER,
        figure(f"align(left)[{_table(part)}]", "table", layout.number, layout.caption, anchor),
        "]",
    ]
    return "\n".join(lines)


def _table(part: TablePart) -> str:
    layout = part.layout
    headers = "".join(
        f"table.cell(align: bottom + {_side(s.numeric)}, {string(s.header)}), " for s in layout.strips
    )
    lines = [
        f'#set text(size: {part.size}pt, hyphenate: false, number-width: "tabular", number-type: "lining")',
        _BREAK_LONG_WORDS,
        _KEEP_UNITS,
        f"#table(columns: ({''.join(f'{width:.1f}pt, ' for width in part.widths)}), stroke: none,",
        f"align: ({''.join(f'{_side(strip.numeric)}, ' for strip in layout.strips)}),",
        f"inset: (x: {PADDING}em, y: 0.36em),",
        f"table.header(table.hline(stroke: 0.8pt), {_spanners(layout)}{headers}table.hline(stroke: 0.4pt)),",
        *(_row(row, layout) for row in layout.rows),
        f"table.hline(stroke: 0.8pt), {_note(layout)})",
    ]
    return "\n".join(lines)


def _note(layout: Layout) -> str:
    """As the table's footer, the note is never parted from the last row."""
    place = f"colspan: {len(layout.strips)}, align: left, inset: (x: 0pt, top: 0.7em)"
    cell = f"table.cell({place}, text(size: 8pt, {string(layout.note)}))"
    return f"table.footer(repeat: false, {cell})" if layout.note else ""


def _side(numeric: bool) -> str:
    return "center" if numeric else "left"


def _spanners(layout: Layout) -> str:
    ruled = "block(width: 100%, stroke: (bottom: 0.4pt), outset: (bottom: 0.36em), {})".format
    return "".join(
        f"table.cell(colspan: {count}, align: bottom + center, {ruled(string(text)) if text else '[]'}), "
        for text, _, count in layout.spanners
    )


def _row(row: str | tuple[Cell, ...], layout: Layout) -> str:
    if isinstance(row, str):
        # As a subheader it is never left alone at the foot of a page, and comes again on the next.
        place = f"colspan: {len(layout.strips)}, align: left, inset: (top: 0.6em)"
        return f"subheader(table.cell({place}, emph({string(row)}))),"
    cells = [f"[{''.join(map(_run, cell.runs))}]" for cell in row]
    if layout.headings and not layout.strips[0].numeric:
        cells[0] = f"pad(left: {INDENT}em, {cells[0]})"
    return ", ".join(cells) + ","


def _run(run: TextRun) -> str:
    function = {"plain": "", "bold": "best", "padding": "hide"}[run.style]
    return f"#{function}({string(run.text)})"
