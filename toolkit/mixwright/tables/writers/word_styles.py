"""The page and the styles of our Word files, under the names that pandoc uses."""

from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from .word import FACE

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
