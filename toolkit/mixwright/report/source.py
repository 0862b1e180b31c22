"""Blocks as Quarto's Markdown, and as plain text for a terminal.

Tables, captions and their numbers are written for each format, not left to Quarto: it would wrap each in
another table in Word, and cannot show a paper's own numbers such as S5.
"""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..figures.picture import Picture
from ..figures.saving import Images
from ..figures.style import Plot
from ..tables.layout import lay_out
from ..tables.table import Table
from ..tables.writers import pandoc_block, raw_block, typst, word
from ..tables.writers.html import STYLE
from ..tables.writers.text import escape_markdown
from ..text import anchor, captioned
from . import html
from .document import (
    Block,
    Bullets,
    Catalogue,
    Code,
    Document,
    Heading,
    Html,
    Inline,
    Paragraph,
    Ref,
    Strong,
    Supplement,
    kind_of,
)

TARGETS = ("html", "docx", "typst")
_HARMLESS_CODE = re.compile(r"[^`{}\x00-\x1f]+")


def escape(text: str) -> str:
    """Pandoc lets --, ... and a leading dash reach Typst as markup, unless something comes between."""
    return re.sub("(?=&#(45|46|63);)", "`#none;`{=typst}", escape_markdown(text))


def title_block(title: str, subtitle: str, target: str) -> str:
    if target == "typst":
        name = typst.string(title)
        return raw_block(
            "typst", f"#set document(title: {name})\n#title-block({name}, {typst.string(subtitle)})"
        )
    styled = {"Title": title, "Subtitle": subtitle}.items()
    return "\n\n".join(
        f'::: {{custom-style="{style}"}}\n{escape(text)}\n:::' for style, text in styled if text
    )


@dataclass
class Source:
    """Writes blocks for any of `targets`. `figures` is the folder of the images, as the page reaches it."""

    catalogue: Catalogue
    drawings: dict[str, Images]
    targets: Sequence[str]
    figures: str = "figures"
    floats: bool = False  # In a PDF, text then fills the room that a figure does not fit into.
    written: set[str] = field(default_factory=set)

    def markdown(self, blocks: Sequence[Block]) -> str:
        return "\n\n".join(map(self._block, blocks)) + "\n"

    def _html(self, block: Html) -> str:
        if "html" not in self.targets:
            return ""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.content))])
        raw = f"{fence}{{=html}}\n{block.content}\n{fence}"
        titled = f"# {escape(block.title)}\n\n{raw}"
        return f'::: {{.content-visible when-format="html"}}\n{titled}\n:::' if block.title else raw

    def _block(self, block: Block) -> str:
        match block:
            case Heading(text, level):
                return f"{'#' * level} {escape(text)}"
            case Supplement():
                return "{{< pagebreak >}}\n\n# Supplement"
            case Html():
                return self._html(block)
            case Paragraph():
                return self._paragraph(block)
            case Bullets(items):
                return "\n".join(f"- {self._paragraph(item)}" for item in items)
        shown = self.catalogue[block]
        place = anchor(kind_of(shown), shown.name)
        if place in self.written:  # A second copy would make references to it ambiguous.
            return ""
        self.written.add(place)
        if isinstance(shown, Table):
            layout = lay_out(shown)
            return "\n\n".join(pandoc_block(layout, target) for target in self.targets)
        return "\n\n".join(self._figure(shown, place, target) for target in self.targets if target in TARGETS)

    def _paragraph(self, paragraph: Paragraph) -> str:
        # Neighbouring strings are escaped as one, since they could make markup between them.
        pieces, text = [], ""
        for part in paragraph.parts:
            if isinstance(part, str):
                text += part
            else:
                pieces += [escape(text), self._inline(part)]
                text = ""
        return "".join([*pieces, escape(text)]).strip()

    def _inline(self, part: Inline) -> str:
        match part:
            case Ref(target):
                shown = self.catalogue[target]
                return f"[{escape(self.catalogue.words(part))}](#{anchor(kind_of(shown), shown.name)})"
            case Strong(text):
                # Stars mean bold only next to a letter.
                return re.sub(r"\S(.*\S)?", r"[**\g<0>**]{}", escape(text))
            case Code(text):
                # The empty attributes keep its backticks apart from a neighbour's.
                return f"`{text}`{{}}" if _HARMLESS_CODE.fullmatch(text) else escape(text)
        return escape(self.catalogue.words(part))

    def _figure(self, figure: Plot | Picture, place: str, target: str) -> str:
        images, caption = self.drawings[figure.name], captioned(figure.caption, figure.synthetic)
        width = images.inches_on_page
        path = (
            f"{self.figures}/{figure.name}.{'svg' if 'svg' in images.files and target != 'docx' else 'png'}"
        )
        if target == "html":
            return raw_block("html", html.figure(figure, images, path))
        if target == "typst":
            image = f"image({typst.string(path)}, width: {width:.2f}in)"
            body = typst.figure(image, "image", figure.number, caption, place)
            block = f"block(width: 100%, above: 1.6em, below: 1.6em, breakable: false)[\n{body}\n]"
            return raw_block("typst", f"#place(bottom, float: true, {block})" if self.floats else f"#{block}")
        image = f'::: {{custom-style="Figure"}}\n![]({path}){{width={width:.2f}in}}\n:::'
        below = raw_block("openxml", word.caption("Figure", figure.number, caption, place))
        return f'::: {{.content-visible when-format="docx"}}\n{image}\n\n{below}\n:::'


def findings_text(document: Document) -> str:
    catalogue = document.catalogue()
    return "\n\n".join(filter(None, (_text(block, catalogue) for block in document.findings)))


def findings_html(document: Document) -> str:
    """For a notebook, which is spared the wait for figures."""
    writer = html.Markup(document.catalogue(), {})
    blocks = (Heading(b.text, 4) if isinstance(b, Heading) else b for b in document.findings)
    return STYLE + "".join(writer.block(b) for b in blocks if not isinstance(b, Plot | Picture))


def _text(block: Block, catalogue: Catalogue) -> str:
    def filled(paragraph: Paragraph, first: str = "") -> str:
        text = "".join(map(catalogue.words, paragraph.parts))
        return textwrap.fill(text, 100, initial_indent=first, subsequent_indent=" " * len(first))

    match block:
        case Heading(text):
            return text
        case Paragraph():
            return filled(block)
        case Bullets(items):
            return "\n".join(filled(item, "- ") for item in items)
    return repr(catalogue[block]) if isinstance(block, Table) else ""
