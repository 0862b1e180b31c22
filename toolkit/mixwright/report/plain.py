"""A report's findings as plain text, for a terminal."""

import textwrap
from itertools import takewhile

from .blocks import Block, Bullets, Heading, Paragraph, Ref
from .document import Catalogue, Document, kind_of


def findings_text(document: Document) -> str:
    """The prose under the document's first top-level heading."""
    catalogue = document.catalogue()
    findings = takewhile(
        lambda block: not (isinstance(block, Heading) and block.level == 1), document.blocks[1:]
    )
    return "\n\n".join(filter(None, (_text(block, catalogue) for block in findings)))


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
    return repr(catalogue[block]) if kind_of(block) == "table" else ""


def _sentence(paragraph: Paragraph, catalogue: Catalogue) -> str:
    return "".join(
        f"{kind_of(part.target).capitalize()} {catalogue[part.target].number}"
        if isinstance(part, Ref)
        else getattr(part, "text", str(part))
        for part in paragraph.parts
    )
