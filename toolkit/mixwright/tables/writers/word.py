"""Tables for Word: real, editable tables, as XML that serves a file of our own and pandoc alike."""

import zlib
from collections.abc import Sequence
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from ...text import markup
from ..cells import Cell, Run, as_spaces
from ..fitting import INDENT, PADDING, Part, fit
from ..layout import Layout

TWIPS = 20  # To a point.
FACE = "Times New Roman"
_FONT = f'<w:rFonts w:ascii="{FACE}" w:hAnsi="{FACE}" w:cs="{FACE}"/>'
_KEEP = "<w:keepNext/>"


def file(layouts: Sequence[Layout]) -> bytes:
    # python-docx takes a tenth of a second to import, which printing a table should not pay.
    from .word_styles import blank_document

    blank, content = BytesIO(), BytesIO()
    blank_document().save(blank)
    # Spliced in as text: moving a parsed table into the document takes time quadratic in its cells.
    body = f"<w:body>{''.join(map(fragment, layouts))}".encode()
    with ZipFile(blank) as source, ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(b"<w:body>", body))
    return content.getvalue()


def fragment(layout: Layout) -> str:
    return "\n".join(map(_part, fit(layout)))


def caption(word: str, number: str | None, text: str, anchor: str | None) -> str:
    """A paragraph in Word's caption style, whose number is a field that Word's cross-references can find."""
    label = ""
    if number:
        shown = _text(number, "<w:b/>")
        if anchor and number.isdigit():
            shown = f'<w:fldSimple w:instr=" SEQ {word} \\r {number} \\* ARABIC ">{shown}</w:fldSimple>'
        label = _text(f"{word} ", "<w:b/>") + shown + _text(". ", "<w:b/>")
    if anchor:
        key = f'w:id="{zlib.crc32(anchor.encode()) >> 2}"'
        label = f'<w:bookmarkStart {key} w:name="{anchor}"/>{label}<w:bookmarkEnd {key}/>'
    place = _KEEP + _spacing(240, 80) if word == "Table" else _spacing(60, 240)
    return f'<w:p><w:pPr><w:pStyle w:val="Caption"/>{place}</w:pPr>{label}{_text(text)}</w:p>'


def _text(text: str, properties: str = "") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{markup(text)}</w:t></w:r>'


def _spacing(before: int, after: int) -> str:
    return f'<w:spacing w:before="{before}" w:after="{after}" w:line="240" w:lineRule="auto"/>'


def _rule(side: str, eighths: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="000000"/>'


def _part(part: Part) -> str:
    layout, rows = part.layout, part.layout.rows
    margin = f'w:w="{round(PADDING * part.size * TWIPS)}" w:type="dxa"'
    grid = "".join(f'<w:gridCol w:w="{round(width * TWIPS)}"/>' for width in part.widths)
    keep = not part.long
    note = _text(layout.note, f'{_FONT}<w:sz w:val="16"/>')
    lines = [
        caption("Table", layout.number, layout.caption, None if part.continued else layout.anchor),
        f'<w:tbl><w:tblPr><w:tblW w:w="{round(sum(part.widths) * TWIPS)}" w:type="dxa"/>',
        f'<w:tblBorders>{_rule("top", 8)}{_rule("bottom", 8)}</w:tblBorders><w:tblLayout w:type="fixed"/>',
        f"<w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar></w:tblPr>",
        f"<w:tblGrid>{grid}</w:tblGrid>",
        *_head(part),
        *(_body_row(row, part, keep) for row in rows),
        # Without a paragraph between them, Word joins two tables into one.
        f"</w:tbl><w:p><w:pPr><w:keepLines/>{_spacing(60, 200 if layout.note else 0)}</w:pPr>{note}</w:p>",
    ]
    return "\n".join(lines)


def _row(cells: Sequence[str], header: bool = False) -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * header}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(runs: str, widths: Sequence[float], paragraph: str, extra: str = "") -> str:
    span = f'<w:gridSpan w:val="{len(widths)}"/>' if len(widths) > 1 else ""
    size = f'<w:tcW w:w="{round(sum(widths) * TWIPS)}" w:type="dxa"/>'
    return f"<w:tc><w:tcPr>{size}{span}{extra}</w:tcPr><w:p><w:pPr>{paragraph}</w:pPr>{runs}</w:p></w:tc>"


def _paragraph(part: Part, centred: bool, keep: bool = True, indent: int = 0, border: str = "") -> str:
    side = f'<w:ind w:left="{indent}" w:firstLine="0"/><w:jc w:val="{"center" if centred else "left"}"/>'
    return f"{_KEEP * keep}{border}{_spacing(30, 30)}{side}<w:rPr>{_type(part)}</w:rPr>"


def _type(part: Part, emphasis: str = "") -> str:
    return f'{_FONT}{emphasis}<w:sz w:val="{2 * part.size}"/>'


def _head(part: Part) -> list[str]:
    low, underline = '<w:vAlign w:val="bottom"/>', f"<w:pBdr>{_rule('bottom', 4)}</w:pBdr>"
    spanners = [
        _cell(
            _text(text, _type(part)),
            part.widths[first : first + count],
            _paragraph(part, True, border=underline if text else ""),
            low,
        )
        for text, first, count in part.layout.spanners
    ]
    ruled = f"<w:tcBorders>{_rule('bottom', 4)}</w:tcBorders>{low}"
    headers = [
        _cell(_text(strip.header, _type(part)), [width], _paragraph(part, strip.numeric), ruled)
        for strip, width in zip(part.layout.strips, part.widths, strict=True)
    ]
    return [_row(cells, header=True) for cells in (spanners, headers) if cells]


def _body_row(row: str | tuple[Cell, ...], part: Part, keep: bool) -> str:
    if isinstance(row, str):
        return _row([_cell(_text(row, _type(part, "<w:i/>")), part.widths, _paragraph(part, False))])
    cells = []
    for position, (cell, strip) in enumerate(zip(row, part.layout.strips, strict=True)):
        indented = bool(part.layout.headings) and position == 0 and not strip.numeric
        indent = round(indented * INDENT * part.size * TWIPS)
        runs = "".join(_run(run, part) for run in cell.runs)
        cells.append(_cell(runs, [part.widths[position]], _paragraph(part, strip.numeric, keep, indent)))
    return _row(cells)


def _run(run: Run, part: Part) -> str:
    text = as_spaces(run.text) if run.style == "padding" else run.text
    return _text(text, _type(part, "<w:b/>" if run.style == "bold" else ""))
