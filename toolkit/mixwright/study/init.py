"""Writes a first study file, for the user's table or for a bundled example."""

import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MixwrightError, quoted, unknown
from .assembly import assembled
from .grouping import Grouping, guess_group
from .like import method_of
from .reading import Reading, read_table
from .roles import Roles, guess_roles, is_coded
from .study_text import study_text
from .validation import normalised, validated
from .variables import response_values

EXAMPLES = Path(__file__).parents[1] / "examples"
STUDY = "study.toml"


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
    like: str | None = None,
) -> Initialised:
    """Write a commented study.toml beside `data`. `responses` may have been split at their commas."""
    data, missing = Path(data), list(missing)
    reading = read_table(data, sheet=sheet, encoding=encoding, decimal=decimal, missing=missing)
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


def _response_names(pieces: list[str], reading: Reading) -> list[str]:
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
