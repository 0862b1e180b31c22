"""A report: its blocks, and the numbers of its tables and figures. Every str in it is plain text."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import pandas as pd

from ..errors import MixwrightError
from ..figures.picture import Picture
from ..figures.style import Plot
from ..tables.table import Table
from ..text import slug

Exhibit = Table | Plot | Picture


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
    """One stage's share of a report: `findings` go on the first page, and `methods` at the end.

    `on_data` joins the account of the data. `appendix` is given the run's stages and `info`. `sheets` are
    for the lab to fill in, by the name of their file.
    """

    title: str
    findings: Sequence[Block]
    body: Sequence[Block]
    methods: Sequence[Block]
    on_data: Sequence[Block] = ()
    appendix: Callable[[Collection[str], dict[str, Any]], Sequence[Block]] = lambda stages, info: ()
    sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Document:
    """With `synthetic`, every table and figure says that its data are not real."""

    title: str
    blocks: Sequence[Block]
    subtitle: str = ""
    synthetic: bool = False

    def catalogue(self) -> "Catalogue":
        catalogue = Catalogue(self.synthetic)
        catalogue.add(block for block in self.blocks if isinstance(block, Exhibit))
        return catalogue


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

    def add(self, exhibits: Iterable[Exhibit]) -> None:
        exhibits = list(exhibits)
        for exhibit in exhibits:
            if id(exhibit) not in self._entries:
                self._entries[id(exhibit)] = exhibit, self._as_shown(exhibit, exhibits)

    def _as_shown(self, exhibit: Exhibit, coming: Sequence[Exhibit]) -> Exhibit:
        kind, base = kind_of(exhibit), slug(exhibit.name)
        earlier = [shown for _, shown in self._entries.values() if kind_of(shown) == kind]
        numbers = {str(other.number) for other in [*earlier, *coming] if kind_of(other) == kind}
        free = next(n for n in count(1) if str(n) not in numbers)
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

    def __getitem__(self, exhibit: Exhibit) -> Exhibit:
        if (shown := self.find(exhibit)) is None:
            raise never_shown(exhibit)
        return shown
