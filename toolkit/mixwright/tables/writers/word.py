"""Tables for Word: real, editable tables, as XML that serves a file of our own and pandoc alike."""

import zlib
from collections.abc import Sequence
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from ...text import markup
from ..fitting import INDENT, PADDING, TablePart, fit
from ..layout import Cell, Layout, TextRun, as_spaces

TWIPS = 20  # To a point.
FACE = "Times New Roman"
_FONT = f'<w:rFonts w:ascii="{FACE}" w:hAnsi="{FACE}" w:cs="{FACE}"/>'
_KEEP = "<w:keepNext/>"

# Size, boldness, and the space before and after, in points.
PARAGRAPHS = {
    "Normal": (11, False, 0, 6),
    "Body Text": (11, False, 0, 6),
    "First Paragraph": (11, False, 0, 6),
    "Compact": (11, False, 0, 3),
    "Title": (20, True, 0, 6),
    "Subtitle": (12, False, 0, 12),
    "Heading 1": (15, True, 18, 6),
    "Heading 2": (12.5, True, 14, 4),
    "Heading 3": (11, True, 10, 3),
    "Caption": (10, False, 6, 6),
    "Figure": (11, False, 10, 0),
}


def file(layouts: Sequence[Layout]) -> bytes:
    # python-docx takes a tenth of a second to import, which printing a table should not pay.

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
            shown = f'<w:fldSimple w:instr=" SEQ {word} \\* ARABIC ">{shown}</w:fldSimple>'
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


def _part(part: TablePart) -> str:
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
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' if header else ''}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(runs: str, widths: Sequence[float], paragraph: str, extra: str = "") -> str:
    span = f'<w:gridSpan w:val="{len(widths)}"/>' if len(widths) > 1 else ""
    size = f'<w:tcW w:w="{round(sum(widths) * TWIPS)}" w:type="dxa"/>'
    return f"<w:tc><w:tcPr>{size}{span}{extra}</w:tcPr><w:p><w:pPr>{paragraph}</w:pPr>{runs}</w:p></w:tc>"


def _paragraph(part: TablePart, centred: bool, keep: bool = True, indent: int = 0, border: str = "") -> str:
    side = f'<w:ind w:left="{indent}" w:firstLine="0"/><w:jc w:val="{"center" if centred else "left"}"/>'
    return f"{_KEEP if keep else ''}{border}{_spacing(30, 30)}{side}<w:rPr>{_type(part)}</w:rPr>"


def _type(part: TablePart, emphasis: str = "") -> str:
    return f'{_FONT}{emphasis}<w:sz w:val="{2 * part.size}"/>'


def _head(part: TablePart) -> list[str]:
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


def _body_row(row: str | tuple[Cell, ...], part: TablePart, keep: bool) -> str:
    if isinstance(row, str):
        return _row([_cell(_text(row, _type(part, "<w:i/>")), part.widths, _paragraph(part, False))])
    cells = []
    for position, (cell, strip) in enumerate(zip(row, part.layout.strips, strict=True)):
        indented = bool(part.layout.headings) and position == 0 and not strip.numeric
        indent = round(indented * INDENT * part.size * TWIPS)
        runs = "".join(_run(run, part) for run in cell.runs)
        cells.append(_cell(runs, [part.widths[position]], _paragraph(part, strip.numeric, keep, indent)))
    return _row(cells)


def _run(run: TextRun, part: TablePart) -> str:
    text = as_spaces(run.text) if run.style == "padding" else run.text
    return _text(text, _type(part, "<w:b/>" if run.style == "bold" else ""))


def blank_document() -> Any:
    """An empty A4 document with numbered pages."""
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    _set_page(document.sections[0])
    styles = document.styles
    for name, settings in PARAGRAPHS.items():
        _set_style(
            styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH), *settings
        )
    styles["Figure"].paragraph_format.keep_with_next = True
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor(0, 0x5A, 0x8E)
    code = styles.add_style("Verbatim Char", WD_STYLE_TYPE.CHARACTER).font
    code.name, code.size = "Courier New", Pt(10)
    return document


def _set_page(section: Any) -> None:
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(25)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    page = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    footer._p.append(parse_xml(page))


def _set_style(style: Any, size: float, bold: bool, before: int, after: int) -> None:
    # The template's own colours, borders and theme fonts would win over ours.
    for element in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
        element.getparent().remove(element)
    style.font.name, style.font.size, style.font.bold = FACE, Pt(size), bold
    style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
    style.paragraph_format.line_spacing = 1.05
