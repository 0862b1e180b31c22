"""The table object, from any data frame. Its text is plain: each writer escapes it for its format."""

import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ..errors import MixwrightError, unknown
from . import writers
from .layout import Column, TableContent, as_text, is_number, lay_out
from .writers.text import encodable

P_HEADERS = ("p", "p-value", "p value", "p_value", "p.value", "pvalue")


@dataclass(frozen=True, repr=False)
class Table(TableContent):
    """A table that can be printed, saved and put into a report."""

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the table as .docx, .xlsx, .tex, .html, .md or .txt, by the suffix of `path`."""
        return writers.save([lay_out(self)], Path(path))

    def to_html(self) -> str:
        return writers.html.fragment(lay_out(self))

    def to_latex(self) -> str:
        return writers.latex.fragment(lay_out(self))

    def to_markdown(self) -> str:
        return writers.markdown(lay_out(self))

    def to_pandoc(self, target: str) -> str:
        """A block of Markdown that gives this table when pandoc, knitr or Quarto writes `target`."""
        if target not in writers.PANDOC_TARGETS:
            raise unknown("target", target, writers.PANDOC_TARGETS)
        return writers.pandoc_block(lay_out(self), target)

    def __repr__(self) -> str:
        return encodable(writers.plain(lay_out(self)), getattr(sys.stdout, "encoding", None) or "utf-8")

    def _repr_html_(self) -> str:
        return self.to_html()


def table(
    frame: pd.DataFrame,
    caption: str = "",
    note: str = "",
    *,
    units: Mapping[Any, str] | None = None,
    decimals: int | Mapping[Any, int] | None = None,
    best: Mapping[Any, Literal["max", "min"]] | None = None,
    group: Hashable | None = None,
    number: str | int | None = None,
    name: str = "table",
    synthetic: bool = False,
) -> Table:
    """A table of every column of `frame`, and of its index unless that only counts the rows.

    `units`, `decimals` and `best` go by column name, and `group` names the column of row groups. The upper
    level of a two-level header spans its columns, and a column named p holds p-values.

    >>> scores = pd.DataFrame({"Model": ["GP", "Forest"], "RMSE": [3.217, 4.05]})
    >>> shown = mw.tables.table(scores, "Scores", units={"RMSE": "MPa"}, best={"RMSE": "min"})
    >>> "**3.22**" in shown.to_markdown()
    True
    """
    frame = _with_index(pd.DataFrame(frame))
    names = list(frame.columns)
    if not isinstance(decimals, Mapping):
        floats = [name for name, dtype in frame.dtypes.items() if not pd.api.types.is_integer_dtype(dtype)]
        decimals = {} if decimals is None else dict.fromkeys(floats, decimals)
    units, best = units or {}, best or {}
    _check(names, [*units, *decimals, *best, *([] if group is None else [group])], decimals, best)
    # Positions as keys let names repeat, and be numbers or tuples.
    cells = frame.set_axis([str(position) for position in range(len(names))], axis="columns")
    columns = [
        _column(key, cells[key], label, units.get(label, ""), decimals.get(label), best.get(label))
        for key, label in zip(cells.columns, names, strict=True)
        if group is None or label != group
    ]
    group_key = None if group is None else str(names.index(group))
    own_number = None if number is None else as_text(number)
    return Table(name, caption, cells, columns, note, group_key, own_number, synthetic)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.index.names == [None] and (frame.index.empty or pd.api.types.is_integer_dtype(frame.index)):
        return frame
    return frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)


def _check(names: list, used: list, decimals: Mapping, best: Mapping) -> None:
    for name in used:
        if name not in names:
            raise unknown("column", name, names)
    for name, count in decimals.items():
        if count not in range(16):
            raise MixwrightError(f'decimals for "{name}" must be a whole number from 0 to 15, not {count!r}.')
    for direction in best.values():
        if direction not in ("max", "min"):
            raise unknown("direction for best", direction, ("max", "min"))


def _column(key: str, values: pd.Series, label: Any, unit: str, decimals: int | None, best: Any) -> Column:
    levels = [as_text(level) for level in (label if isinstance(label, tuple) else [label]) if level != ""]
    header, spanner = "".join(levels[-1:]), ", ".join(levels[:-1])
    places = None if decimals is None else int(decimals)
    return Column(key, header, unit, _kind(values, header, places), spanner, places, best=best)


def _kind(values: pd.Series, header: str, decimals: int | None) -> Literal["text", "number", "count", "p"]:
    numbers = [value for value in values if is_number(value)]
    if not numbers or isinstance(values.dtype, pd.CategoricalDtype):
        return "text"
    # A capital P is more often phosphorus or a pressure.
    is_p = header != "P" and header.lower() in P_HEADERS and all(0 <= value <= 1 for value in numbers)
    if decimals is None and is_p:
        return "p"
    return "count" if decimals is None and pd.api.types.is_integer_dtype(values) else "number"
