"""What a report is made of. Every str in it is plain text, and is escaped when it is written."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..figures.picture import Picture
from ..figures.style import Plot
from ..tables.table import Table


@dataclass(frozen=True)
class Ref:
    """A cross-reference, shown as "Table 3" or "Figure 2"."""

    target: Table | Plot | Picture


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


Inline = str | Ref | Strong | Code


@dataclass(frozen=True)
class Paragraph:
    parts: Sequence[Inline]


def paragraph(*parts: Inline) -> Paragraph:
    return Paragraph(parts)


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Paragraph]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


Block = Paragraph | Bullets | Heading | Table | Plot | Picture


@dataclass(frozen=True)
class Section:
    """One stage's share of a report: `findings` go on the first page, and `methods` at the end."""

    title: str
    findings: Sequence[Block]
    body: Sequence[Block]
    methods: Sequence[Block]
