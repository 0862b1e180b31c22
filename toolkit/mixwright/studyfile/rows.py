"""The rows of a study: the files that `data` names, as one table, and those of them that `where` picks."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import MixwrightError, quoted
from ..reading.cells import Cell
from ..reading.columns import RawColumn
from ..reading.grid import check_shape
from ..reading.levels import categorical
from ..reading.table import RawTable, read_table
from ..space.formula import parse_condition
from ..space.rules import labels_of, parsed
from ..study.assembly import assembled, captioned
from ..study.dataset import Dataset, Origin, counterpart, read_as, with_materials
from ..study.spec import Spec, roles_of


def data_files(patterns: Sequence[str], folder: Path) -> dict[str, Path]:
    """The files by name, in the order of `patterns`, and with week-2 before week-10 within one."""
    found = [path for pattern in patterns for path in matching(pattern, folder)]
    paths = list({path.resolve(): path for path in found}.values())
    if not paths:
        raise MixwrightError(f'No file in "{folder.resolve()}" matches {quoted(patterns)}.')
    distinct = len({path.name for path in paths}) == len(paths)
    return {path.name if distinct else _relative(path, folder): path for path in paths}


def _relative(path: Path, folder: Path) -> str:
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def matching(pattern: str, folder: Path) -> list[Path]:
    """A name stands for itself, whether the file exists or not. A pattern, with * or ?, may match nothing."""
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 - Path's own raises for "~1.csv".
    if not re.search(r"[*?]", pattern) or os.path.lexists(folder / pattern):
        return [folder / pattern]
    names = glob.glob(pattern.replace("[", "[[]"), root_dir=folder)  # noqa: PTH207 - It may be absolute.
    names.sort(key=lambda name: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()))
    # Excel keeps a lock file, ~$name, beside each open workbook.
    return [folder / name for name in names if not Path(name).name.startswith("~$")]


def dataset_of(spec: Spec, files: Mapping[str, Path]) -> Dataset:
    first, *later = files
    options = spec.model_dump(include={"sheet", "encoding", "decimal", "missing", "hidden"})
    tables = {first: read_table(files[first], **options)}
    tables |= {name: _later_table(files[name], spec) for name in later}
    tables = {name: prepared(table, spec) for name, table in tables.items()}
    reading, parts = _stacked(spec, tables) if later else (tables[first], {first: tables[first].columns})
    dataset = selected(spec, reading, parts)
    codes = np.repeat(np.arange(len(files)), [len(origin.lines) for origin in dataset.origins])
    batches = pd.Categorical.from_codes(codes[dataset.frame.index - 1], list(files))
    return replace(dataset, batches=pd.Series(batches, dataset.frame.index, name="batch"))


def dataset_of_table(spec: Spec, reading: RawTable) -> Dataset:
    """For a table that has no file."""
    reading = prepared(reading, spec)
    return selected(spec, reading, {"": reading.columns})


def prepared(reading: RawTable, spec: Spec) -> RawTable:
    """With a column for each material."""
    reading = with_materials(reading, spec)
    for name, factor in spec.factors.items():
        if factor.columns and not counterpart(reading, spec, name):
            for own in factor.columns:
                reading.column(own, f"factors.{name}.columns")
    return reading


def _later_table(path: Path, spec: Spec) -> RawTable:
    """The study's sheet is that of its first file, and a later one may be a CSV or have a single sheet."""
    try:
        return read_as(path, spec, spec.sheet, spec.encoding)
    except MixwrightError:
        if spec.sheet is None:
            raise
        return read_as(path, spec, None, spec.encoding)


Parts = Mapping[str, Mapping[str, RawColumn]]  # Each file's columns, under the names of the whole table.


def _stacked(spec: Spec, tables: Mapping[str, RawTable]) -> tuple[RawTable, Parts]:
    """The columns of the first table, with the rows of all. Each file keeps its own decimal mark."""
    (file, first), *later = tables.items()
    roles = {first.column(name, role).name: (name, role) for name, role in reversed(roles_of(spec))}
    spec, parts = captioned(spec, {}), {file: first.columns}
    notes = [f"{file}: {note}" for file, table in tables.items() for note in table.layout]
    for file, table in later:
        found = {own: counterpart(table, spec, roles.get(own, [own])[0]) for own in first.columns}
        parts[file] = {own: column for own, column in found.items() if column}
        absent = [own for own in roles if not found[own]]
        if needed := [own for own in absent if roles[own][1] in ("factors", "responses")]:
            raise MixwrightError(f"{file} lacks {quoted(needed)}. Its columns are {quoted(table.columns)}.")
        notes += [f"{file} has no {quoted(absent)}, so those cells count as missing."] if absent else []
    for own in roles:
        _require_one_unit(own, parts)
    sizes = {file: len(next(iter(table.columns.values())).cells) for file, table in tables.items()}
    check_shape(sum(sizes.values()), len(first.columns), "The data")
    columns = {own: _stacked_column(column, parts, sizes) for own, column in first.columns.items()}
    return RawTable(columns, tuple(notes)), parts


def _require_one_unit(name: str, parts: Parts) -> None:
    units = {part[name].unit: file for file, part in parts.items() if name in part and part[name].unit}
    if len(units) > 1:
        found = " and ".join(f"{unit} in {file}" for unit, file in units.items())
        raise MixwrightError(f'"{name}" is in {found}. Convert them to one unit.')


def _stacked_column(first: RawColumn, parts: Parts, sizes: Mapping[str, int]) -> RawColumn:
    """Numbers are read file by file, so any text that is left is no number."""
    own = {file: part[first.name] for file, part in parts.items() if first.name in part}
    cells = [
        cell for file, size in sizes.items() for cell in (_read(own[file]) if file in own else [""] * size)
    ]
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))

    def place(position: int) -> str:
        file = [file for file in own if starts[file] <= position][-1]
        return f"{own[file].place(position - starts[file])} of {file}"

    doubtful = {
        text: found
        for part in own.values()
        for text, found in part.numerals.items()
        if found and found.ambiguous
    }
    numerals = {cell: doubtful.get(cell) for cell in cells if isinstance(cell, str) and cell}
    return RawColumn(first.name, cells, place, first.unit, first.banner, numerals=numerals)


def _read(column: RawColumn) -> list[Cell]:
    pairs = zip(column.values.tolist(), column.words, strict=True)
    return [value if column.numeric and value == value else word for value, word in pairs]


def selected(spec: Spec, reading: RawTable, parts: Parts) -> Dataset:
    """The study of the rows that meet `where`. The others are not looked at, so they may hold anything."""
    names = {name: reading.column(name, role).name for name, role in roles_of(spec)}
    origins = tuple(
        Origin.of(file, {name: part[own] for name, own in names.items() if own in part})
        for file, part in parts.items()
    )
    if not spec.where:
        return assembled(spec, reading, origins)
    chosen, rows, note = chosen_rows(spec, reading)
    dataset = assembled(spec, chosen, origins, rows)
    total = sum(len(origin.lines) for origin in origins)
    return replace(dataset, notes=(*dataset.notes, note), unselected=total - len(rows))


def chosen_rows(spec: Spec, reading: RawTable) -> tuple[RawTable, Ints, str]:
    """The table of the rows that meet `where`, their numbers from 1, and a sentence on the others."""
    truth = _truth(spec, reading)
    kept = np.flatnonzero(truth == 1)
    if not len(kept):
        raise MixwrightError(f"No row meets {quoted(spec.where)}. Correct the study's where key.")
    columns = {name: _subset(column, kept.tolist()) for name, column in reading.columns.items()}
    note = f"Only the {len(kept)} rows that meet {quoted(spec.where)} are used"
    note += f", and {len(truth) - len(kept)} are left out"
    note += f", {unknown} of them for a missing value." if (unknown := np.isnan(truth).sum()) else "."
    return RawTable(columns, reading.layout), kept + 1, note


def _subset(column: RawColumn, kept: list[int]) -> RawColumn:
    cells = [column.cells[position] for position in kept]
    numerals = {
        cell: column.numerals[cell] for cell in cells if isinstance(cell, str) and cell in column.numerals
    }
    return replace(column, cells=cells, numerals=numerals, place=lambda index: column.place(kept[index]))


def _truth(spec: Spec, reading: RawTable) -> Floats:
    """1 for a row that meets every condition, 0 for one that fails any, and NaN where a gap hides which."""
    columns = reading.columns | {name: found for name, _ in roles_of(spec) if (found := reading.find(name))}
    coded = [name for name, factor in spec.factors.items() if factor.kind == "category"]
    categories = {
        name: categorical(column)[0]
        for name, column in columns.items()
        if name in coded or not column.numeric
    }
    names = {name: list(categories[name].categories) if name in categories else [] for name in columns}
    labels = labels_of(captioned(spec, {}))
    conditions = [parsed(parse_condition, text, names, labels, "condition in where") for text in spec.where]
    values = {name: np.where(each.codes < 0, np.nan, each.codes) for name, each in categories.items()}
    used = {name for condition in conditions for name in condition.names}
    if not used:
        raise MixwrightError('where names no column. Write conditions such as "Age = 28".')
    values |= {name: columns[name].numbers() for name in used - set(values)}
    truths = np.array([condition.evaluate(values) for condition in conditions])
    return np.where((truths == 0).any(axis=0), 0, truths.prod(axis=0))
