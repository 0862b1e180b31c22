"""From a study file, or a data frame and the same keys, to a Dataset."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted
from .assembly import assembled
from .columns import Column
from .dataset import Dataset
from .identifiers import identifiers
from .levels import categorical
from .like import merged, with_method
from .reading import Reading, read_frame, read_table
from .spec import Spec
from .units import label_and_unit, typeset
from .validation import normalised, read_keys, validated


def from_file(path: str | os.PathLike[str], **overrides: Any) -> Dataset:
    """The study in a file. `overrides` are study keys that go over the file's."""
    path = Path(path)
    keys = merged(normalised(read_keys(path)), normalised(overrides))
    spec = validated(with_method(keys, path.parent, (path.resolve(),)))
    if not spec.data:
        raise MixwrightError(f'{path.name} names no table. Add a first line such as: data = "results.csv"')
    data = path.parent / os.path.expanduser(spec.data)  # noqa: PTH111 - Path's own raises for "~1.csv".
    reading = read_table(
        data, sheet=spec.sheet, encoding=spec.encoding, decimal=spec.decimal, missing=spec.missing
    )
    return replace(assembled(spec, reading), sources=(path.resolve(), data.resolve()))


def from_frame(frame: pd.DataFrame, /, **keys: Any) -> Dataset:
    """A study of `frame`. `keys` are those of a study file; a name or a list may stand for a table of names.

    Without `factors`, they are the columns that have no other role and do not name the rows.
    """
    keys = with_method(normalised(keys), Path())
    spec = validated({"factors": {"": {}}} | keys)
    reading = read_frame(frame, spec.decimal, spec.missing)
    if "factors" in keys:
        return assembled(spec, reading)
    factors, notes = _other_columns(spec, reading)
    dataset = assembled(validated(keys | {"factors": {name: {} for name in factors}}), reading)
    return replace(dataset, notes=(*dataset.notes, *notes))


def new_rows(
    source: str | os.PathLike[str] | pd.DataFrame,
    dataset: Dataset,
    columns: Sequence[str],
    optional: Sequence[str] = (),
    **options: Any,
) -> pd.DataFrame:
    """Further rows for a study, with `columns`, and with those of `optional` that they have.

    Those columns get the study's names, and its factors and responses its levels and numbers.
    The others are kept as they are. `options` are those of `read`.
    """
    spec = dataset.spec
    reading = _read_as(source, spec, **options)
    found = {name: column for name in (*columns, *optional) if (column := _counterpart(reading, spec, name))}
    if absent := [name for name in columns if name not in found]:
        raise MixwrightError(
            f"The new rows lack {quoted(absent)}. Their columns are {quoted(reading.columns)}."
        )
    given = source if isinstance(source, pd.DataFrame) else _as_typed(reading)
    table = given.set_axis(list(reading.columns), axis="columns")
    for name in (name for name in found if name in spec.factors or name in spec.responses):
        table[found[name].name] = _values_for(dataset, name, found[name])
    return table.rename(columns={column.name: name for name, column in found.items()})


def _other_columns(spec: Spec, reading: Reading) -> tuple[list[str], list[str]]:
    # One group column names a sample. Several describe it by its settings, which are factors too.
    roles = ("responses", "descriptors", *(["group"] if len(spec.group) == 1 else []))
    taken = {reading.column(name, role).name for role in roles for name in getattr(spec, role)}
    others = [column for column in reading.columns.values() if column.name not in taken]
    ids = identifiers(others)
    unusable = [*ids, *(column.name for column in others if not column.counts)]
    notes = [f"Left out of the factors, as empty or as names of rows: {quoted(unusable)}."] * bool(unusable)
    return [column.name for column in others if column.name not in unusable], notes


def _read_as(
    source: str | os.PathLike[str] | pd.DataFrame,
    spec: Spec,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: str | Iterable[str] = (),
) -> Reading:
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
        doubtful_decimal=spec.decimal,
    )


def _as_typed(reading: Reading) -> pd.DataFrame:
    """A column with a cell such as ">100" stays text, so that the cell is not lost."""
    texts = {
        name: column.text for name, column in reading.columns.items() if column.numeric and column.problem
    }
    return pd.DataFrame(dict(reading.frame.items()) | texts)


def _counterpart(reading: Reading, spec: Spec, name: str) -> Column | None:
    """The column under the study's name for it, or else under its heading or label in our own tables."""
    if column := reading.find(name):
        return column
    aliases = (spec.heading(name), spec.label(name))
    taken = {column.name for own in (*spec.factors, *spec.responses) if (column := reading.find(own))}
    return next(
        (found for alias in aliases if (found := reading.find(alias)) and found.name not in taken), None
    )


def _values_for(dataset: Dataset, name: str, column: Column) -> np.ndarray | pd.Categorical:
    if levels := dataset.schema.levels.get(name):
        return categorical(column, levels)[0].set_categories(levels)
    units = {typeset(dataset.spec.unit(name)), label_and_unit(name)[1]} - {""}
    if column.unit and units and column.unit not in units:
        raise MixwrightError(
            f'The new rows give "{name}" in {column.unit}, but the study has it in {min(units)}. '
            "Convert them."
        )
    return column.numbers()
