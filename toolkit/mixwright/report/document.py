"""A report: its blocks, and the numbers of its tables and figures. Every str in it is plain text."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import Any

import pandas as pd

from ..errors import MixwrightError
from ..figures.overview import Digest
from ..figures.picture import Picture
from ..figures.style import Plot
from ..tables.table import Table
from ..text import slug

Exhibit = Table | Plot | Picture
SYNTHETIC = "Synthetic data: these results show the method, and say nothing about real materials."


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


@dataclass(frozen=True)
class Citation:
    """A journal's article; with no `volume`, a conference's; and with no `pages` either, a publisher's book.

    In a paragraph it reads "Deb et al., 2002". `authors` are as in BibTeX: "Deb, K. and Pratap, A.".
    """

    authors: str
    year: int
    title: str
    venue: str
    volume: str = ""
    pages: str = ""

    @property
    def surnames(self) -> list[str]:
        return [author.split(",")[0] for author in self.authors.split(" and ")]

    @property
    def text(self) -> str:
        names = self.surnames
        return (" and ".join(names) if len(names) < 3 else f"{names[0]} et al.") + f", {self.year}"


Inline = str | Ref | Strong | Code | Citation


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


@dataclass(frozen=True)
class Supplement:
    """What follows is numbered from S1. In HTML, all that is under each heading of level 2 is folded away."""


@dataclass(frozen=True)
class Html:
    """Shown in HTML only, under its `title` if it has one. `content` is trusted, and passed on as it is.

    Quarto runs its shortcodes even here, so a user's text in it must have its braces escaped.
    """

    content: str
    title: str = ""


Block = Paragraph | Bullets | Heading | Supplement | Html | Table | Plot | Picture


@dataclass(frozen=True)
class Section:
    """One stage's share of a report: `findings` go on the first page, and `methods` at the end.

    `digests` go on the first page too, by response, where each joins those of the other stages. `appendix`
    is given the run's stages and `info`. `sheets` are for the lab to fill in, by the name of their file.

    `main` names the tables and figures of `body` that belong in the main part, unless the study chooses
    others. The rest go to the supplement, with the prose that refers only to them, and with `details`, which
    are the methods that the main part can do without.
    """

    title: str
    findings: Sequence[Block]
    body: Sequence[Block]
    methods: Sequence[Block]
    appendix: Callable[[Collection[str], dict[str, Any]], Sequence[Block]] = lambda stages, info: ()
    sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    main: Collection[str] = ()
    details: Sequence[Block] = ()
    digests: Mapping[str, Digest] = field(default_factory=dict)


@dataclass(frozen=True)
class Document:
    """With `synthetic`, every table and figure says that its data are not real."""

    title: str
    blocks: Sequence[Block]
    subtitle: str = ""
    synthetic: bool = False

    def __repr__(self) -> str:
        return f'<Document "{self.title}" of {len(self.blocks)} blocks>'

    @property
    def byline(self) -> str:
        """The subtitle, which always says so if the data are synthetic."""
        unsaid = self.synthetic and "synthetic" not in self.subtitle.lower()
        return f"{SYNTHETIC} {self.subtitle}" if unsaid else self.subtitle

    @property
    def findings(self) -> list[Block]:
        """What stands under the first heading, up to the next of level 1."""
        return list(takewhile(lambda b: not (isinstance(b, Heading) and b.level == 1), self.blocks[1:]))

    def catalogue(self) -> "Catalogue":
        catalogue = Catalogue(self.synthetic)
        catalogue.add(takewhile(lambda block: not isinstance(block, Supplement), self.blocks))
        catalogue.add(self.blocks, prefix="S")
        return catalogue


def inlines(blocks: Iterable[Block]) -> Iterator[Inline]:
    for block in blocks:
        if isinstance(block, Bullets):
            yield from inlines(block.items)
        elif isinstance(block, Paragraph):
            yield from block.parts


def referred(blocks: Iterable[Block]) -> list[Exhibit]:
    return [part.target for part in inlines(blocks) if isinstance(part, Ref)]


def with_exhibits(blocks: Sequence[Block], change: Callable[[Exhibit], Exhibit]) -> list[Block]:
    """With each table and figure changed, where it stands and where prose refers to it."""
    changed = {id(block): change(block) for block in blocks if isinstance(block, Exhibit)}

    def renewed(part: Any) -> Any:
        match part:
            case Bullets(items):
                return Bullets(list(map(renewed, items)))
            case Paragraph(parts):
                return Paragraph(list(map(renewed, parts)))
            case Ref(target):
                return Ref(renewed(target))
        return changed.get(id(part), part)

    return list(map(renewed, blocks))


def divided(body: Sequence[Block], main: Collection[str]) -> tuple[list[Block], list[Block]]:
    """A section's blocks for the main part and for the supplement, each under the headings that it had.

    Prose is in the main part if anything that it refers to is. If it refers to nothing, it stays with the
    block before it, and is in the main part when there is none under its heading.
    """
    parts: dict[bool, list[Block]] = {True: [], False: []}
    owed: dict[bool, list[Heading]] = {True: [], False: []}
    in_main = True
    for block in body:
        if isinstance(block, Heading):
            owed = {key: [*(old for old in owed[key] if old.level < block.level), block] for key in owed}
            in_main = True
            continue
        shown = [block] if isinstance(block, Exhibit) else referred([block])
        in_main = any(each.name in main for each in shown) if shown else in_main or isinstance(block, Html)
        parts[in_main] += [*owed[in_main], block]
        owed[in_main] = []
    return parts[True], parts[False]


def kind_of(exhibit: Exhibit) -> str:
    return "table" if isinstance(exhibit, Table) else "figure"


def never_shown(exhibit: Exhibit) -> MixwrightError:
    return MixwrightError(
        f'The text refers to the {kind_of(exhibit)} "{exhibit.name}", which is not among the blocks. '
        "Add it, or remove the reference."
    )


class Catalogue:
    """Tables and figures as they are shown: each with a number and a file name that no other has."""

    def __init__(self, synthetic: bool) -> None:
        self._synthetic = synthetic
        # By identity, since frames do not compare. Holding the original keeps its id from being reused.
        self._entries: dict[int, tuple[Exhibit, Exhibit]] = {}

    @property
    def tables(self) -> list[Table]:
        return [shown for _, shown in self._entries.values() if isinstance(shown, Table)]

    @property
    def figures(self) -> list[Plot | Picture]:
        return [shown for _, shown in self._entries.values() if not isinstance(shown, Table)]

    def add(self, blocks: Iterable[Block], prefix: str = "") -> None:
        exhibits = [block for block in blocks if isinstance(block, Exhibit)]
        for exhibit in exhibits:
            if id(exhibit) not in self._entries:
                self._entries[id(exhibit)] = exhibit, self._as_shown(exhibit, exhibits, prefix)

    def _as_shown(self, exhibit: Exhibit, coming: Sequence[Exhibit], prefix: str) -> Exhibit:
        kind, base = kind_of(exhibit), slug(exhibit.name)
        earlier = [shown for _, shown in self._entries.values() if kind_of(shown) == kind]
        numbers = {str(other.number) for other in [*earlier, *coming] if kind_of(other) == kind}
        free = next(number for n in count(1) if (number := f"{prefix}{n}") not in numbers)
        names = (base if n == 1 else f"{base[:55].rstrip('-')}-{n}" for n in count(1))
        return replace(
            exhibit,
            name=next(name for name in names if all(other.name != name for other in earlier)),
            number=str(exhibit.number or free),
            synthetic=exhibit.synthetic or self._synthetic,
        )

    def find(self, exhibit: Exhibit) -> Exhibit | None:
        """The exhibit as it is shown. A copy of one, such as with another number, is known by its name."""
        if id(exhibit) in self._entries:
            return self._entries[id(exhibit)][1]
        wanted = kind_of(exhibit), exhibit.name
        latest_first = reversed(self._entries.values())
        return next((shown for given, shown in latest_first if (kind_of(given), given.name) == wanted), None)

    def words(self, part: Inline) -> str:
        """As plain text."""
        if isinstance(part, Ref):
            return f"{kind_of(part.target).title()}\xa0{self[part.target].number}"
        return part if isinstance(part, str) else part.text

    def __getitem__(self, exhibit: Exhibit) -> Exhibit:
        if (shown := self.find(exhibit)) is None:
            raise never_shown(exhibit)
        return shown
