"""Blocks as Quarto's Markdown, and as plain text for a terminal.

Tables, captions and their numbers are written for each format, not left to Quarto: it would wrap each in
another table in Word, and cannot show a paper's own numbers such as S5.
"""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from ..figures.picture import Picture
from ..figures.saving import Images
from ..figures.style import WIDTH, Plot
from ..tables.layout import lay_out
from ..tables.table import Table
from ..tables.writers import html, pandoc_block, raw_block, typst, word
from ..tables.writers.text import escape_markdown
from ..text import anchor, captioned, markup
from .document import (
    Block,
    Bullets,
    Catalogue,
    Citation,
    Code,
    Document,
    Exhibit,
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
TALLEST = 8.6  # Inches: the text height of an A4 page, less a caption.
_HARMLESS_CODE = re.compile(r"[^`{}\x00-\x1f]+")


def escape(text: str) -> str:
    """Pandoc lets --, ... and a leading dash reach Typst as markup, unless something comes between."""
    return re.sub("(?=&#(45|46|63);)", "`#none;`{=typst}", escape_markdown(text))


def title_block(title: str, subtitle: str, target: str) -> str:
    if target == "html":
        return f'<h1 class="title">{markup(title)}</h1><p class="subtitle">{markup(subtitle)}</p>'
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
    written: set[str] = field(default_factory=set)

    def markdown(self, blocks: Sequence[Block]) -> str:
        start = next((k + 1 for k, block in enumerate(blocks) if isinstance(block, Supplement)), len(blocks))
        texts = list(map(self._block, blocks[:start]))
        cuts = [k for k in range(start, len(blocks)) if k == start or _is_heading(blocks[k], 2)]
        for first, last in pairwise([*cuts, len(blocks)]):
            texts += self._folded(blocks[first:last])
        return "\n\n".join(texts) + "\n"

    def _folded(self, blocks: Sequence[Block]) -> list[str]:
        if list(self.targets) != ["html"] or not _is_heading(blocks[0], 2):
            return list(map(self._block, blocks))
        shown = [self.catalogue[block] for block in blocks if isinstance(block, Exhibit)]
        opening = Html(f"<details><summary>{markup(spanned(shown) or 'Show')}</summary>")
        # Pandoc would wrap a heading of its own in a section that outlasts the fold.
        inner = [
            Html(f"<h3>{markup(block.text)}</h3>") if isinstance(block, Heading) else block
            for block in blocks[1:]
        ]
        return list(map(self._block, [blocks[0], opening, *inner, Html("</details>")]))

    def _html(self, block: Html) -> str:
        if "html" not in self.targets:
            return ""
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.content))])
        raw = f"{fence}{{=html}}\n{block.content}\n{fence}"
        if not block.title:
            return raw
        titled = f"# {escape(block.title)}\n\n{raw}"
        return (
            titled
            if len(self.targets) == 1
            else f'::: {{.content-visible when-format="html"}}\n{titled}\n:::'
        )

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
        return "\n\n".join(self._figure(shown, place, target) for target in self.targets)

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
                label = escape(f"{kind_of(shown).title()}\xa0{shown.number}")
                return f"[{label}](#{anchor(kind_of(shown), shown.name)})"
            case Strong(text):
                # Stars mean bold only next to a letter.
                return re.sub(r"\S(.*\S)?", r"[**\g<0>**]{}", escape(text))
            case Code(text):
                # The empty attributes keep its backticks apart from a neighbour's.
                return f"`{text}`{{}}" if _HARMLESS_CODE.fullmatch(text) else escape(text)
            case Citation():
                return escape(part.text)
        return escape(part)

    def _figure(self, figure: Plot | Picture, place: str, target: str) -> str:
        images, caption = self.drawings[figure.name], captioned(figure.caption, figure.synthetic)
        width = min(WIDTH, images.width, TALLEST * images.width / images.height)
        path = (
            f"{self.figures}/{figure.name}.{'svg' if 'svg' in images.files and target != 'docx' else 'png'}"
        )
        if target == "html":
            image = f'<img src="{path}" alt="{markup(caption)}" style="width: {width / WIDTH:.0%}">'
            below = f"<figcaption>{html.caption(f'Figure {figure.number}.', caption)}</figcaption>"
            return raw_block("html", f'<figure class="mw-figure" id="{place}">{image}{below}</figure>')
        if target == "typst":
            image = f"image({typst.string(path)}, width: {width:.2f}in)"
            body = typst.figure(image, "image", figure.number, caption, place)
            return raw_block(
                "typst", f"#block(width: 100%, above: 1.6em, below: 1.6em, breakable: false)[\n{body}\n]"
            )
        image = f'::: {{custom-style="Figure"}}\n![]({path}){{width={width:.2f}in}}\n:::'
        below = raw_block("openxml", word.caption("Figure", figure.number, caption, place))
        return f'::: {{.content-visible when-format="docx"}}\n{image}\n\n{below}\n:::'


def spanned(exhibits: Sequence[Exhibit]) -> str:
    """As in: Tables S1 to S4; Figure S2, for exhibits that are numbered in a row."""
    spans = []
    for kind in ("table", "figure"):
        numbers = [exhibit.number for exhibit in exhibits if kind_of(exhibit) == kind]
        if len(numbers) > 1:
            spans.append(f"{kind.title()}s {numbers[0]} {'to' if len(numbers) > 2 else 'and'} {numbers[-1]}")
        elif numbers:
            spans.append(f"{kind.title()} {numbers[0]}")
    return "; ".join(spans)


def _is_heading(block: Block, level: int) -> bool:
    return isinstance(block, Heading) and block.level == level


def _findings(document: Document) -> list[Block]:
    """What stands under the document's first top-level heading."""
    return list(takewhile(lambda block: not _is_heading(block, 1), document.blocks[1:]))


def findings_text(document: Document) -> str:
    catalogue = document.catalogue()
    return "\n\n".join(filter(None, (_text(block, catalogue) for block in _findings(document))))


def findings_html(document: Document) -> str:
    """For a notebook, which is spared the wait for figures."""
    catalogue = document.catalogue()
    return "".join(_html(block, catalogue) for block in _findings(document))


def _html(block: Block, catalogue: Catalogue) -> str:
    def sentence(whole: Paragraph) -> str:
        texts = (markup(_sentence(Paragraph([part]), catalogue)) for part in whole.parts)
        pairs = zip(whole.parts, texts, strict=True)
        return "".join(
            f"<strong>{text}</strong>" if isinstance(part, Strong) else text for part, text in pairs
        )

    if isinstance(block, Heading):
        return f"<h4>{markup(block.text)}</h4>"
    if isinstance(block, Paragraph):
        return f"<p>{sentence(block)}</p>"
    if isinstance(block, Bullets):
        return f"<ul>{''.join(f'<li>{sentence(item)}</li>' for item in block.items)}</ul>"
    return shown.to_html() if isinstance(shown := catalogue[block], Table) else ""


def _text(block: Block, catalogue: Catalogue) -> str:
    if isinstance(block, Heading):
        return block.text
    if isinstance(block, Paragraph):
        return textwrap.fill(_sentence(block, catalogue), 100)
    if isinstance(block, Bullets):
        items = (_sentence(item, catalogue) for item in block.items)
        return "\n".join(
            textwrap.fill(item, 100, initial_indent="- ", subsequent_indent="  ") for item in items
        )
    return repr(catalogue[block]) if isinstance(block, Table) else ""


def _sentence(paragraph: Paragraph, catalogue: Catalogue) -> str:
    return "".join(
        f"{kind_of(part.target).capitalize()} {catalogue[part.target].number}"
        if isinstance(part, Ref)
        else getattr(part, "text", str(part))
        for part in paragraph.parts
    )
