"""Writes a first, commented study file, for the user's table or for a bundled example."""

import os
import textwrap
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..reading.cells import some, tidy
from ..reading.table import RawTable, read_table
from ..stages import SETTINGS
from ..study.assembly import assembled, response_values
from ..study.dataset import Dataset
from ..study.samples import Grouping, guess_group
from ..study.spec import Spec, Variable, toml_line
from .guess import Roles, guess_roles, is_coded
from .loading import method_of
from .validation import normalised, validated

EXAMPLES = Path(__file__).parents[1] / "examples"
STUDY = "study.toml"

_OPENING = "A mixwright study. Check the guesses below, then run: mixwright run study.toml --out results"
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


def init_study(
    data: str | os.PathLike[str],
    responses: list[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    missing: Iterable[str] = (),
    hidden: str | None = None,
    like: str | None = None,
) -> Initialised:
    """Write a commented study.toml beside `data`. `responses` may have been split at their commas."""
    data, missing = Path(data), list(missing)
    reading = read_table(
        data, sheet=sheet, encoding=encoding, decimal=decimal, missing=missing, hidden=hidden
    )
    names = _response_names(responses, reading)
    roles = guess_roles(reading, names)
    grouping = guess_group(reading, reading.frame[roles.factors], names)
    keys: dict[str, Any] = {
        **{
            "data": data.name,
            "sheet": sheet,
            "encoding": encoding,
            "decimal": decimal,
            "missing": missing or None,
            "hidden": hidden,
        },
        **(method_of(like, Path()) if like else {}),
        "group": grouping.columns if grouping else [],
        "factors": {
            name: {"kind": "category"} if is_coded(reading.columns[name]) else {} for name in roles.factors
        },
        "responses": names,
        "descriptors": list(roles.descriptors),
    }
    dataset = assembled(validated(normalised(keys)), reading)
    group_note = _group_note(grouping)
    _write_new({data.parent / STUDY: study_text(dataset, roles, group_note, like).encode()})
    notes = [*dataset.notes, *_role_notes(roles), *([group_note] if grouping else [])]
    return Initialised(data.parent / STUDY, tuple(notes))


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
        response_values(column.name, column)
        names, rest = [*names, column.name], rest[size:]
    if not names:
        raise MixwrightError(
            f"Name the measured columns with --responses. The table has {quoted(reading.columns)}."
        )
    return list(dict.fromkeys(names))


def _group_note(grouping: Grouping | None) -> str:
    if grouping is None:
        return "Rows with the same factors always share a fold. If others are one sample too, name it here."
    return f"Set group, because {grouping.reason}. Each stays in one fold, so scores are for a new sample."


def _role_notes(roles: Roles) -> list[str]:
    notes = [f"Factors: {quoted(roles.factors, 40)}."]
    for verdict, reasons in (("Descriptor, not a factor", roles.descriptors), ("Left out", roles.unused)):
        for reason in dict.fromkeys(reasons.values()):
            notes.append(
                f"{verdict}: {quoted(name for name in reasons if reasons[name] == reason)} ({reason})."
            )
    return notes


def _write_new(files: dict[Path, bytes]) -> None:
    """Write all of the files, or none if one would replace a different file."""
    try:
        for path, content in files.items():
            if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content):
                raise MixwrightError(f'"{path}" exists and is left as it is. Rename or remove it first.')
        for path in (path for path in files if not path.exists()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[path])
    except OSError as error:
        raise MixwrightError(f'Cannot write "{error.filename or STUDY}": {error.strerror}.') from None


def study_text(dataset: Dataset, roles: Roles, group_note: str, like: str | None) -> str:
    spec, frame = dataset.spec, dataset.frame
    group = toml_line("group", spec.group[0] if len(spec.group) == 1 else spec.group)
    left_out = [
        line for name, reason in roles.unused.items() for line in comment(f'Left out "{name}": {reason}.')
    ]
    blocks = [
        comment(_OPENING),
        _given(spec, "data", "sheet", "encoding", "decimal", "missing", "hidden", "seed"),
        [*comment(group_note), group if spec.group else '# group = "Sample"'],
        [*comment("Rules that every recipe must obey."), '# constraints = ["A + B <= 100"]'],
        [
            _FACTORS_HEAD,
            *(_entry(name, part, _range(frame[name])) for name, part in spec.factors.items()),
            *left_out,
        ],
        [
            _RESPONSES_HEAD,
            *(_entry(name, part, _range(frame[name])) for name, part in spec.responses.items()),
        ],
    ]
    if spec.descriptors:
        reasons = {name: f"No factor: {reason}." for name, reason in roles.descriptors.items()}
        blocks.append(
            [
                _DESCRIPTORS_HEAD,
                *(_entry(name, part, reasons[name]) for name, part in spec.descriptors.items()),
            ]
        )
    if like:
        blocks += [
            comment(f'The settings below, and any seed above, are the method of "{like}".'),
            *_stages(spec),
        ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _given(spec: Spec, *keys: str) -> list[str]:
    return [toml_line(key, getattr(spec, key)) for key in keys if key in spec.model_fields_set]


def _entry(name: str, variable: Variable, remark: str) -> str:
    keys = {
        key: value
        for key, value in variable.model_dump(exclude_defaults=True).items()
        if (key, value) != ("kind", "number")
    }
    return f"{toml_line(name, keys)}  # {tidy(remark)}"


def _range(values: pd.Series) -> str:
    gaps = f", missing in {values.isna().sum()} of {len(values)} rows" if values.isna().any() else ""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return some(list(values.cat.categories), 6) + gaps
    return f"{values.min():.6g} to {values.max():.6g}{gaps}"


def _stages(spec: Spec) -> list[list[str]]:
    tables = {table: getattr(spec, table).model_dump(exclude_unset=True) for table in SETTINGS}
    return [
        [f"[{table}]", *(toml_line(*item) for item in keys.items())] for table, keys in tables.items() if keys
    ]


def comment(text: str) -> list[str]:
    return textwrap.wrap(tidy(text), 110, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)
