"""A document as one HTML file that needs nothing else.

Its tables and figures are HTML already, so Quarto would only add seconds to every run.
"""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

from ..figures.picture import Picture
from ..figures.saving import Images
from ..figures.style import WIDTH, Plot
from ..tables.layout import lay_out
from ..tables.table import Table
from ..tables.writers import html
from ..text import anchor, captioned, markup, slug
from .document import (
    Block,
    Bullets,
    Catalogue,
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

# Not every browser opens a fold when a link leads into it, and none does to print it.
UNFOLDING = """<script>
const reveal = () => {
  const target = document.getElementById(location.hash.slice(1)), fold = target?.closest("details");
  if (fold) { fold.open = true; target.scrollIntoView(); }
};
addEventListener("hashchange", reveal);
addEventListener("load", reveal);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach(fold => fold.open = true));
</script>"""


def page(document: Document, drawings: dict[str, Images], css: str) -> str:
    writer = Markup(document.catalogue(), drawings)
    body = "\n".join(writer.body(document.blocks))
    links = "".join(
        f'<li class="level-{heading.level}"><a href="#{place}">{markup(heading.text)}</a></li>'
        for place, heading in writer.headings.items()
        if heading.level < 3
    )
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{markup(document.title) or "Report"}</title>
<style>{css}</style>
{html.STYLE}
{UNFOLDING}
</head>
<body>
<h1 class="title">{markup(document.title)}</h1><p class="subtitle">{markup(document.byline)}</p>
<nav id="TOC" aria-label="Contents"><ul>{links}</ul></nav>
<main>
{body}
</main>
</body>
</html>
"""


def figure(shown: Plot | Picture, images: Images, address: str) -> str:
    caption = captioned(shown.caption, shown.synthetic)
    image = (
        f'<img src="{address}" alt="{markup(caption)}" style="width: {images.inches_on_page / WIDTH:.0%}">'
    )
    below = f"<figcaption>{html.caption(f'Figure {shown.number}.', caption)}</figcaption>"
    return f'<figure class="mw-figure" id="{anchor("figure", shown.name)}">{image}{below}</figure>'


@dataclass
class Markup:
    """`headings` and `written` are what it has put on the page so far, by their anchors."""

    catalogue: Catalogue
    drawings: dict[str, Images]
    headings: dict[str, Heading] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)

    def body(self, blocks: Sequence[Block]) -> Iterator[str]:
        start = next((k for k, block in enumerate(blocks) if isinstance(block, Supplement)), len(blocks))
        cuts = [k for k, b in enumerate(blocks) if k > start and isinstance(b, Heading) and b.level == 2]
        yield from map(self.block, blocks[: min(cuts, default=len(blocks))])
        for first, last in pairwise([*cuts, len(blocks)]):
            inner = blocks[first + 1 : last]
            shown = [self.catalogue[block] for block in inner if isinstance(block, Exhibit)]
            yield self.block(blocks[first])
            yield f"<details><summary>{markup(_spanned(shown) or 'Show')}</summary>"
            yield from map(self.block, inner)
            yield "</details>"

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                return self._heading(block)
            case Supplement():
                return self._heading(Heading("Supplement", 1))
            case Html(content, title):
                return (self._heading(Heading(title, 1)) if title else "") + content
            case Paragraph():
                return f"<p>{self._text(block)}</p>"
            case Bullets(items):
                return f"<ul>{''.join(f'<li>{self._text(item)}</li>' for item in items)}</ul>"
        shown = self.catalogue[block]
        if (place := anchor(kind_of(shown), shown.name)) in self.written:
            return ""
        self.written.add(place)
        if isinstance(shown, Table):
            return html.unstyled(lay_out(shown))
        images = self.drawings[shown.name]
        kind, media = ("svg", "svg+xml") if "svg" in images.files else ("png", "png")
        return figure(shown, images, f"data:image/{media};base64,{b64encode(images.files[kind]).decode()}")

    def _heading(self, heading: Heading) -> str:
        places = (slug(heading.text) + (f"-{k}" if k else "") for k in count())
        place = next(place for place in places if place not in self.headings)
        self.headings[place] = heading
        return f'<h{heading.level} id="{place}">{markup(heading.text)}</h{heading.level}>'

    def _text(self, paragraph: Paragraph) -> str:
        return "".join(map(self._inline, paragraph.parts))

    def _inline(self, part: Inline) -> str:
        text = markup(self.catalogue.words(part))
        if isinstance(part, Ref):
            shown = self.catalogue[part.target]
            return f'<a href="#{anchor(kind_of(shown), shown.name)}">{text}</a>'
        tag = {Strong: "strong", Code: "code"}.get(type(part))
        return f"<{tag}>{text}</{tag}>" if tag else text


def _spanned(exhibits: Sequence[Exhibit]) -> str:
    """As in: Tables S1 to S4; Figure S2, for exhibits that are numbered in a row."""
    spans = []
    for kind in ("table", "figure"):
        numbers = [exhibit.number for exhibit in exhibits if kind_of(exhibit) == kind]
        if len(numbers) > 1:
            spans.append(f"{kind.title()}s {numbers[0]} {'to' if len(numbers) > 2 else 'and'} {numbers[-1]}")
        elif numbers:
            spans.append(f"{kind.title()} {numbers[0]}")
    return "; ".join(spans)
