"""A study joined to its checked table, which every stage starts from, and further rows for it."""

import os
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import MixwrightError, quoted
from ..reading.cells import shown
from ..reading.columns import RawColumn
from ..reading.levels import categorical
from ..reading.numerals import label_and_unit, typeset
from ..reading.table import RawTable, read_frame, read_table
from ..schema import Sample, Schema
from .spec import Spec


@dataclass(frozen=True)
class Origin:
    """Where the rows of one table stand in the user's file, in a form that is cheap to send to a worker.

    A cell's place is its column's prefix, such as "cell D" or "line ", and its row's line. `typed` holds a
    column's cells as the lines of one text, with none for a number that has no spelling of its own.
    """

    file: str
    lines: Ints
    prefixes: dict[str, str]
    typed: dict[str, str]

    @classmethod
    def of(cls, file: str, columns: Mapping[str, RawColumn]) -> "Origin":
        prefixes = {name: column.place(0).rstrip(string.digits) for name, column in columns.items()}
        name, first = next(iter(columns.items()))
        lines = [int(first.place(row).removeprefix(prefixes[name])) for row in range(len(first.cells))]
        typed = {
            name: "\n".join(cell if isinstance(cell, str) else "" for cell in column.cells)
            for name, column in columns.items()
        }
        return cls(file, np.array(lines), prefixes, typed)

    def address(self, name: str, position: int) -> tuple[str, str]:
        place = f"{self.prefixes[name]}{self.lines[position]}"
        return f"{place} of {self.file}" if self.file else place, self.typed[name].split("\n")[position]


@dataclass(frozen=True)
class Dataset:
    """`frame` has every data row, indexed by its number from 1, and the study's columns under its names.

    Numbers are floats, categories are pandas Categoricals of text, and a missing value is NaN. In `spec`
    every factor's kind is filled in. Rows with the same value of `groups` must stay in one fold.
    `notes` are sentences on how the table was read, and `sources` are the study file and the data files.
    `batches` gives each row's file, if it has one. `unselected` rows fail `where` and are not in `frame`, so
    its index then has gaps.
    """

    spec: Spec
    frame: pd.DataFrame
    groups: pd.Series
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
    origins: tuple[Origin, ...] = ()
    batches: pd.Series | None = None
    unselected: int = 0
    # By the study's `group` alone. `groups` also joins equal settings, which two batches may share.
    stated_groups: pd.Series | None = None

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.frame)} rows: {quoted(self.frame.columns)}>"

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self.frame[list(self.spec.factors)])

    @cached_property
    def X(self) -> Floats:
        """The factors of every row as codes (n, p)."""
        return self.schema.codes(self.frame)

    @cached_property
    def complete(self) -> Floats:
        """The rows of `X` that have every factor."""
        return self.X[~np.isnan(self.X).any(axis=1)]

    @cached_property
    def blocks(self) -> Ints | None:
        """Each row's block as a code from 0, or None without a block. Rows that name none share the last."""
        if self.spec.block is None:
            return None
        return pd.factorize(self.frame[self.spec.block], sort=True, use_na_sentinel=False)[0]

    @property
    def in_progress(self) -> Bools:
        """The rows that have every factor and no response yet."""
        unmeasured = self.frame[list(self.spec.responses)].isna().all(axis=1).to_numpy()
        return unmeasured & ~np.isnan(self.X).any(axis=1)

    def address(self, name: str, row: int) -> tuple[str, str]:
        """Where the user finds a cell, as in "cell D17 of lab.xlsx", and its value as typed."""
        value = self.frame[name][row]
        place, typed, position = f"row {row}", "", row - 1
        for origin in self.origins:
            if 0 <= position < len(origin.lines) and name in origin.prefixes:
                place, typed = origin.address(name, position)
            position -= len(origin.lines)
        return place, typed or ("" if pd.isna(value) else shown(value))

    def sample(self, response: str) -> Sample:
        y = self.frame[response].to_numpy(dtype=float)
        usable = ~np.isnan(self.X).any(axis=1) & ~np.isnan(y)
        rows, groups = self.frame.index.to_numpy(), self.groups.to_numpy()
        return Sample(rows[usable], self.X[usable], y[usable], groups[usable])

    def left_out(self) -> pd.DataFrame:
        """Each row that a response's models cannot use: response, row, reason."""
        records = []
        for response in self.spec.responses:
            gaps = self.frame[[response, *self.spec.factors]].isna()
            first = gaps[gaps.any(axis=1)].idxmax(axis=1)
            records += [(response, row, f"{self.spec.label(name)} is missing") for row, name in first.items()]
        return pd.DataFrame(records, columns=["response", "row", "reason"])


def _material_column(name: str, columns: Mapping[str, RawColumn]) -> RawColumn:
    """Columns that describe one material, as a column of levels such as "p200=7, p4=40"."""
    labels = [label_and_unit(own)[0].split(" (")[0] for own in columns]
    labels = labels if len(set(labels)) == len(labels) else list(columns)
    texts = (
        ["" if np.isnan(value) else f"{value:.7g}" for value in column.numbers()]
        if column.numeric
        else column.words
        for column in columns.values()
    )
    cells = [
        ", ".join(map("{}={}".format, labels, row)) if all(row) else "" for row in zip(*texts, strict=True)
    ]
    return RawColumn(
        name, cells, next(iter(columns.values())).place, numerals=dict.fromkeys(filter(None, cells))
    )


def new_rows(
    source: str | os.PathLike[str] | pd.DataFrame,
    dataset: Dataset,
    columns: Sequence[str],
    optional: Sequence[str] = (),
    **options: Any,
) -> pd.DataFrame:
    """Further rows for a study, with `columns`, and with those of `optional` that they have.

    Those columns get the study's names, and its factors and responses its levels and numbers.
    A material may be given as its level or as its columns. The others are kept as they are.
    `options` are those of `read`.
    """
    spec = dataset.spec
    typed = read_as(source, spec, **options)
    reading = with_materials(typed, spec)
    found = {name: column for name in (*columns, *optional) if (column := counterpart(reading, spec, name))}
    if absent := [name for name in columns if name not in found]:
        parts = [own for name in absent if name in spec.factors for own in spec.factors[name].columns or ()]
        instead = f" For a material, all of its columns will do: {quoted(parts)}." if parts else ""
        raise MixwrightError(
            f"The new rows lack {quoted(absent)}. Their columns are {quoted(typed.columns)}.{instead}"
        )
    given = source if isinstance(source, pd.DataFrame) else _as_typed(typed)
    table = given.set_axis(list(typed.columns), axis="columns")
    for name in (name for name in found if name in spec.factors or name in spec.responses):
        table[found[name].name] = _values_for(dataset, name, found[name])
    return table.rename(columns={column.name: name for name, column in found.items()})


def with_materials(reading: RawTable, spec: Spec) -> RawTable:
    """The table with a column of levels for each material that it gives only by its columns."""
    found = {}
    for name, factor in spec.factors.items():
        parts = {own: column for own in factor.columns or () if (column := reading.find(own))}
        if list(parts) == factor.columns and not counterpart(reading, spec, name):
            found[name] = _material_column(name, parts)
    return RawTable(reading.columns | found, reading.layout) if found else reading


def read_as(
    source: str | os.PathLike[str] | pd.DataFrame,
    spec: Spec,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: str | Iterable[str] = (),
    hidden: str | None = None,
) -> RawTable:
    """The study's decimal mark only settles doubt here, since the new file may come from another program."""
    missing = [*spec.missing, *([missing] if isinstance(missing, str) else missing)]
    if isinstance(source, pd.DataFrame):
        return read_frame(source, decimal, missing)
    return read_table(
        source,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        missing=missing,
        hidden=hidden or spec.hidden,
        doubtful_decimal=spec.decimal,
    )


def _as_typed(reading: RawTable) -> pd.DataFrame:
    """A column with a cell such as ">100" stays text, so that the cell is not lost."""
    texts = {
        name: column.text for name, column in reading.columns.items() if column.numeric and column.problem
    }
    return pd.DataFrame(dict(reading.frame.items()) | texts)


def counterpart(reading: RawTable, spec: Spec, name: str) -> RawColumn | None:
    """The column under the study's name for it, or else under its heading or label in our own tables."""
    if column := reading.find(name):
        return column
    aliases = (spec.heading(name), spec.label(name))
    taken = {column.name for own in (*spec.factors, *spec.responses) if (column := reading.find(own))}
    return next(
        (found for alias in aliases if (found := reading.find(alias)) and found.name not in taken), None
    )


def _values_for(dataset: Dataset, name: str, column: RawColumn) -> np.ndarray | pd.Categorical:
    if levels := dataset.schema.levels.get(name):
        return categorical(column, levels)[0].set_categories(levels)
    units = {typeset(dataset.spec.unit(name)), label_and_unit(name)[1]} - {""}
    if column.unit and units and column.unit not in units:
        raise MixwrightError(
            f'The new rows give "{name}" in {column.unit}, but the study has it in {min(units)}. '
            "Convert them."
        )
    return column.numbers()
