"""The table object. All of its text is plain text: each writer escapes it for its own format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd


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


@dataclass(frozen=True)
class Table:
    """`name` is our own slug, for file names and cross-references. `group` names the row groups' column."""

    name: str
    caption: str
    frame: pd.DataFrame
    columns: Sequence[Column]
    note: str = ""
    group: str | None = None
    number: str | None = None
