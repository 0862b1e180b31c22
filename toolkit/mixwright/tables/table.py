"""The table object. All of its text is plain text: each writer escapes it for its own format."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd

from ..errors import unknown
from . import writers
from .layout import lay_out


@dataclass(frozen=True)
class Column:
    """How one column of the frame is shown.

    `decimals=None` suits them to the column's scale, or to each row's or row group's where `scale` says
    that the units change from row to row. `spread` names the column shown after ±, and `interval` the two
    shown in brackets. `best` puts the best value of each row group in bold. A cell that holds text is
    shown as it is, whatever the kind, and NaN is shown as `missing`.
    """

    key: str
    header: str
    unit: str = ""
    kind: Literal["text", "number", "count", "p"] = "number"
    spanner: str = ""
    decimals: int | None = None
    scale: Literal["column", "row", "group"] = "column"
    spread: str | None = None
    interval: tuple[str, str] | None = None
    best: Literal["max", "min"] | None = None
    missing: str = "–"


@dataclass(frozen=True, repr=False)
class Table:
    """`name` is our own slug, for file names and cross-references. `group` names the row groups' column.

    A report numbers its tables in order, except those with a `number` of their own, such as "S5".
    """

    name: str
    caption: str
    frame: pd.DataFrame
    columns: Sequence[Column]
    note: str = ""
    group: str | None = None
    number: str | None = None
    synthetic: bool = False

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the table as .docx, .xlsx, .tex, .html, .md or .txt, by the suffix of `path`."""
        return writers.save([lay_out(self)], Path(path))

    def to_html(self) -> str:
        return writers.html.fragment(lay_out(self))

    def to_latex(self) -> str:
        return writers.latex.fragment(lay_out(self))

    def to_markdown(self) -> str:
        return writers.markdown.fragment(lay_out(self))

    def to_pandoc(self, target: str) -> str:
        """A block of Markdown that gives this table when pandoc, knitr or Quarto writes `target`."""
        if target not in writers.PANDOC_TARGETS:
            raise unknown("target", target, writers.PANDOC_TARGETS)
        return writers.pandoc_block(lay_out(self), target)

    def __repr__(self) -> str:
        return writers.plain.fragment(lay_out(self))

    def _repr_html_(self) -> str:
        return self.to_html()
