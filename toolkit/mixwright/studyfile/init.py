"""Writes a first, commented study file, for the user's table or for a bundled example."""

import os
import textwrap
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..reading.cells import some, tidy
from ..reading.columns import RawColumn
from ..reading.table import RawTable, ReadingKeys, read_table
from ..stages import SETTINGS
from ..study.assembly import response_values
from ..study.dataset import Dataset
from ..study.spec import Spec, Variable, toml_line
from .guess import Roles, guess_roles
from .loading import method_of
from .rows import dataset_of_table
from .validation import normalised, validated

EXAMPLES = Path(__file__).parents[1] / "examples"
STUDY = "study.toml"
PLAN = "plan.xlsx"

_OPENING = "A mixwright study. Check the guesses below, then run: mixwright run study.toml --out results"
_PLAN_OPENING = (
    "A mixwright study of runs yet to be made. Fill in the factors, then run: mixwright plan study.toml"
)
_NO_GROUP = "Rows with the same factors always share a fold. If others are one sample too, name it here."
_BLOCK = "Allowed for in fits and tests, and never part of a recipe."
_CONSTRAINTS = ["# Rules that every recipe must obey.", '# constraints = ["A + B <= 100"]']
_PLAN_FACTORS_HEAD = """[factors]
# What you will set. Give a number its bounds, as in { min = 150, max = 220, step = 5, unit = "kg" },
# and a category its levels, as in { levels = ["A", "B"] }."""
_FACTORS_HEAD = """[factors]
# What you set. min, max, step and fixed shape the search for recipes, and a goal makes a factor an objective.
# kind = "category" is for numbers that are only names."""
_RESPONSES_HEAD = """[responses]
# What you measured. To get recipes, add goal = "max", goal = "min" or a target such as goal = 25.
# min and max are limits that a recipe must meet."""
_DESCRIPTORS_HEAD = """[descriptors]
# Summarised and correlated, but never a model's input. Move a line up if it is a factor or a response."""


@dataclass(frozen=True)
class Initialised:
    """The study file, and sentences on what was guessed."""

    path: Path
    notes: tuple[str, ...]


def init(
    data: str | os.PathLike[str] | None = None,
    responses: str | Iterable[str] = (),
    *,
    factors: str | Iterable[str] = (),
    example: str | None = None,
    folder: str | os.PathLike[str] = ".",
    like: str | None = None,
    **reading: Unpack[ReadingKeys],
) -> Path:
    """Writes a commented study.toml, prints what was guessed, and returns its path. It overwrites nothing.

    With `data`, the study stands beside that table, and the factors are guessed. With `factors` in its place,
    the study is for a plan of first runs. `example` copies a bundled study. Both of those go into `folder`.
    `like` is a method to apply, and `reading` are the keywords of `mixwright.read`, such as `sheet`.

    >>> study = mw.init(example="slump")
    Copied concrete_slump.csv ...
    >>> study.name
    'study.toml'
    """
    written = started(data, _listed(responses), _listed(factors), example, Path(folder), like, **reading)
    print(*written.notes, sep="\n")
    return written.path


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def started(
    data: str | os.PathLike[str] | None,
    responses: list[str],
    factors: list[str],
    example: str | None,
    folder: Path,
    like: str | None,
    **reading: Any,
) -> Initialised:
    """The study for a table, for a plan or of an example, whichever was asked for."""
    if isinstance(data, pd.DataFrame):
        raise MixwrightError("init needs a file. Save the data frame, or pass it to mixwright.Study.")
    if sum(map(bool, (data, factors, example))) != 1:
        raise MixwrightError(
            "Give init one of these: a table, the factors of runs yet to be made, or an example."
        )
    if example and (responses or like):
        raise MixwrightError(
            "An example brings its own study. Leave out responses and like, or give a table."
        )
    if example:
        return init_example(example, folder)
    return (
        init_study(data, responses, like=like, **reading)
        if data
        else init_plan(factors, responses, folder, like)
    )


def init_study(
    data: str | os.PathLike[str], responses: list[str], *, like: str | None = None, **reading: Any
) -> Initialised:
    """Write a commented study.toml beside `data`. `responses` may have been split at their commas."""
    data = Path(data)
    table = read_table(data, **reading)
    names = _response_names(responses, table)
    roles = guess_roles(table, names)
    keys: dict[str, Any] = {
        "data": data.name,
        **{key: value for key, value in reading.items() if value},
        **(method_of(like, Path()) if like else {}),
        "group": roles.grouping.columns if roles.grouping else [],
        "block": roles.block,
        "factors": roles.factors,
        "responses": names,
        "descriptors": list(roles.descriptors),
    }
    spec = validated(normalised(keys))
    # A bad cell in a response changes no guess, so the study is written, and it stops only a run.
    faults = [f"Before a run: {problem}" for name in names if (problem := table.columns[name].problem)]
    table = RawTable(table.columns | {name: _readable(table.columns[name]) for name in names}, table.layout)
    dataset = dataset_of_table(spec, table)
    _write_new({data.parent / STUDY: study_text(dataset, roles, like).encode()})
    grouped = [roles.grouping.note] if roles.grouping else []
    notes = [*dataset.notes, f"Factors: {quoted(roles.factors, 40)}.", *roles.notes, *grouped, *faults]
    return Initialised(data.parent / STUDY, tuple(notes))


def _readable(column: RawColumn) -> RawColumn:
    if not (column.numeric and column.problem):
        return column
    return replace(
        column,
        cells=["" if np.isnan(x) else cell for cell, x in zip(column.cells, column.values, strict=True)],
    )


def init_plan(factors: list[str], responses: list[str], folder: Path, like: str | None = None) -> Initialised:
    """Write a study that has no table yet, with the factors' bounds or levels left to fill in."""
    factors, responses = ([tidy(name) for name in names if tidy(name)] for names in (factors, responses))
    if not responses:
        raise MixwrightError("Name what you will measure, as in --responses A,B.")
    if both := [name for name in factors if name in responses]:
        raise MixwrightError(
            f'"{both[0]}" is in both factors and responses. A column has one role; keep one.'
        )
    keys = {"data": PLAN, "factors": factors, "responses": responses}
    spec = validated(normalised(keys | (method_of(like, Path()) if like else {})))
    blocks = [
        comment(_PLAN_OPENING),
        [
            *_given(spec, "data", "seed"),
            *comment("As sheets are added:"),
            f'# data = ["{PLAN}", "week-*.xlsx"]',
        ],
        _CONSTRAINTS,
        [_PLAN_FACTORS_HEAD, *(f"{toml_line(name, {})}  # Fill in." for name in factors)],
        [_RESPONSES_HEAD, *(toml_line(name, {}) for name in responses)],
    ]
    _write_new({folder / STUDY: _joined([*blocks, *_method(spec, like)]).encode()})
    return Initialised(folder / STUDY, ("Give each factor its min and max, or its levels.",))


def example_names() -> list[str]:
    return sorted(path.stem for path in EXAMPLES.glob("*.toml"))


def init_example(name: str, folder: str | os.PathLike[str]) -> Initialised:
    """Copy a bundled study into `folder`, with its table and that table's licence."""
    if name.lower() not in example_names():
        raise unknown("example", name, example_names())
    study = (EXAMPLES / f"{name.lower()}.toml").read_bytes()
    keys = tomllib.loads(study.decode())
    companions = (keys["data"], f"{name.lower()}_LICENSE.txt")
    files = {STUDY: study} | {file: (EXAMPLES / file).read_bytes() for file in companions}
    _write_new({Path(folder) / file: content for file, content in files.items()})
    return Initialised(
        Path(folder) / STUDY, (f"Copied {' and '.join(companions)}.", f"Data: {keys['credit']}")
    )


def _response_names(pieces: list[str], reading: RawTable) -> list[str]:
    """The table's names for the responses. The longest run of pieces that names a column is one name."""
    names: list[str] = []
    rest = [piece for piece in pieces if piece.strip()]
    while rest:
        size = next((size for size in range(len(rest), 1, -1) if reading.find(",".join(rest[:size]))), 1)
        column = reading.column(",".join(rest[:size]), "responses")
        response_values(column.name, _readable(column))
        names, rest = [*names, column.name], rest[size:]
    if not names:
        columns = quoted(reading.columns, 60)
        raise MixwrightError(f"Name the measured columns, as in --responses A,B. The table has {columns}.")
    return list(dict.fromkeys(names))


def _write_new(files: dict[Path, bytes]) -> None:
    """Write all of the files, or none if one would replace a different file."""
    new = [path for path in files if not os.path.lexists(path)]
    begun = []
    try:
        for path, content in files.items():
            if path not in new and not (path.is_file() and path.read_bytes() == content):
                raise MixwrightError(f'"{path}" exists and is left as it is. Rename or remove it first.')
        for path in new:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                begun.append(path)
                file.write(files[path])
    except OSError as error:
        for each in begun:  # On a full disk, an empty study would be in the way of the next try.
            each.unlink(missing_ok=True)
        raise MixwrightError(f'Cannot write "{path}": {error.strerror}.') from None


def study_text(dataset: Dataset, roles: Roles, like: str | None) -> str:
    spec, frame = dataset.spec, dataset.frame
    group = toml_line("group", spec.group[0] if len(spec.group) == 1 else spec.group)
    factors = []
    for name, factor in spec.factors.items():
        factors += comment(f"A category, since {roles.materials[name]}.") if name in roles.materials else []
        factors.append(_entry(name, factor, _range(frame[name])))
    for name, reason in roles.unused.items():
        factors += comment(f'Left out "{name}": {reason}.')
    descriptors = [
        _entry(name, each, f"No factor: {roles.descriptors[name]}.")
        for name, each in spec.descriptors.items()
    ]
    blocks = [
        comment(_OPENING),
        _given(spec, "data", "sheet", "encoding", "decimal", "missing", "hidden", "seed"),
        [*comment(roles.grouping.note), group]
        if roles.grouping
        else [*comment(_NO_GROUP), '# group = "Sample"'],
        [*comment(_BLOCK), *_given(spec, "block")] if spec.block else [],
        _CONSTRAINTS,
        [_FACTORS_HEAD, *factors],
        [
            _RESPONSES_HEAD,
            *(_entry(name, part, _range(frame[name])) for name, part in spec.responses.items()),
        ],
        [_DESCRIPTORS_HEAD, *descriptors] if descriptors else [],
    ]
    return _joined([*blocks, *_method(spec, like)])


def _joined(blocks: list[list[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _method(spec: Spec, like: str | None) -> list[list[str]]:
    if not like:
        return []
    return [comment(f'The settings below, and any seed above, are the method of "{like}".'), *_stages(spec)]


def _given(spec: Spec, *keys: str) -> list[str]:
    return [toml_line(key, getattr(spec, key)) for key in keys if key in spec.model_fields_set]


def _entry(name: str, variable: Variable, remark: str) -> str:
    keys = {
        key: value
        for key, value in variable.model_dump(exclude_defaults=True).items()
        if key != "kind" or (value == "category" and not getattr(variable, "columns", None))
    }
    return f"{toml_line(name, keys)}  # {tidy(remark)}"


def _range(values: pd.Series) -> str:
    gaps = f", missing in {values.isna().sum()} of {len(values)} rows" if values.isna().any() else ""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return some([f"({level})" if ", " in level else level for level in values.cat.categories], 6) + gaps
    return f"{values.min():.6g} to {values.max():.6g}{gaps}"


def _stages(spec: Spec) -> list[list[str]]:
    tables = {table: getattr(spec, table).model_dump(exclude_unset=True) for table in SETTINGS}
    return [
        [f"[{table}]", *(toml_line(*item) for item in keys.items())] for table, keys in tables.items() if keys
    ]


def comment(text: str) -> list[str]:
    return textwrap.wrap(tidy(text), 110, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)
