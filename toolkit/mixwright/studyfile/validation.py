"""From the keys of a study to a Spec, or to one message, in a study file's words, about the first mistake."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ..errors import MixwrightError, quoted, unknown
from ..reading.cells import shown
from ..reading.files import decoded
from ..reading.grid import MOST_FACTORS, MOST_RESPONSES, file_bytes, refuse_past
from ..stages import SETTINGS, StudySpec
from ..study.spec import ROLES, Spec, toml_key, toml_value

NEEDED = {
    "factors": "List the columns that were set, one a line under [factors], as in: Water = {}",
    "responses": "List the columns that were measured, one a line under [responses], as in: Strength = {}",
}
_PLAIN_WORDS = {
    r"^(Input|Value) should (be )?": "",
    r"a valid (dictionary.*|object)": "a table of keys in braces",
    "a valid integer.*": "a whole number",
    "a valid number.*": "a number",
    "a valid string": "text in quotes",
    "a valid boolean.*": "true or false",
    "a valid list": "a list in square brackets",
    "'": '"',
}


def read_keys(path: Path) -> dict[str, Any]:
    """The keys of a study file."""
    content = file_bytes(path)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".xlsm", ".ods"):
        raise MixwrightError(
            f"{path.name} is a table, and a study file is needed here. `mixwright init` writes one for it."
        )
    text = decoded(content, path.name, None)[0]
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = _syntax_hint(text, str(error))
        raise MixwrightError(f"{path.name} is not valid TOML: {error}.{hint}") from None


def _syntax_hint(text: str, message: str) -> str:
    place = re.search(r"line (\d+)", message)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip("\r\n").split("\n")[-1]
    bare = re.sub(r"\".*?\"|'.*?'|#.*", "", line)
    if "overwrite" in message or "twice" in message:
        fix = "That name is given twice; keep one."
    elif odd := re.search(r"[^\S \t\r]|[\u200b\ufeff]", bare):
        fix = f"It holds an invisible {unicodedata.name(odd[0], 'character').lower()}. Retype its spaces."
    elif "\\" in line:
        fix = "Write a path with forward slashes."
    else:
        fix = 'Put straight quotes round text and round names with spaces: "Fly ash" = { goal = "min" }'
    return f" The line reads: {line.strip()[:200]}\n{fix}"


def normalised(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys with each short form written out: one name for a list, and a list of names for a table."""
    full = {key: _plain(value) for key, value in keys.items() if value is not None}
    for key in {*ROLES, "group", "missing", "constraints", "where"} & set(full):
        if isinstance(full[key], str | int | float):
            full[key] = [full[key]]
        if isinstance(full[key], list) and key not in ("constraints", "where"):
            full[key] = [shown(item) if type(item) in (int, float) else item for item in full[key]]
    for role in ROLES:
        if isinstance(names := full.get(role), list) and all(isinstance(name, str) for name in names):
            if twice := [name for name in names if names.count(name) > 1]:
                raise MixwrightError(f'{role} names "{twice[0]}" twice. Keep one.')
            full[role] = {name: {} for name in names}
    return full | ({"sheet": str(full["sheet"])} if isinstance(full.get("sheet"), int) else {})


def _plain(value: Any) -> Any:
    """Python's and NumPy's containers as the lists and tables of a study file."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Index | pd.Series | type({}.keys())):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else str(value) if isinstance(value, Path) else value


def validated(keys: Mapping[str, Any]) -> Spec:
    try:
        spec = StudySpec.model_validate(keys)
    except ValidationError as error:
        raise first_mistake(error.errors(), keys) from None
    for role, limit in (("factors", MOST_FACTORS), ("responses", MOST_RESPONSES)):
        if not getattr(spec, role):
            raise MixwrightError(f"The study has no {role}. {NEEDED[role]}")
        refuse_past(limit, len(getattr(spec, role)), role, "The study", "Keep those that matter most.")
    for role in ("factors", "responses", "formulas"):
        for name, part in getattr(spec, role).items():
            if part.min is not None and part.max is not None and part.min > part.max:
                raise MixwrightError(
                    f"{role}.{name} has min = {part.min:g} above max = {part.max:g}. Swap them."
                )
    return spec


def first_mistake(errors: list[ErrorDetails], keys: Mapping[str, Any]) -> MixwrightError:
    # A misspelt key also makes the right one missing, and the spelling is the cause.
    first = min(errors, key=lambda error: error["type"] != "extra_forbidden")
    path = _path(first["loc"], keys)
    where = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{toml_key(part)}" for part in path)[1:]
    if first["type"] == "extra_forbidden":
        return _unknown_key(path, where)
    if first["type"] == "missing":
        key = str(first["loc"][-1])
        return MixwrightError(f"{where or 'The study'} has no {key}. {NEEDED.get(key, 'Add that key.')}")
    if first["type"] == "value_error":
        return MixwrightError(f"{where or 'The study'}: {first['msg'].removeprefix('Value error, ')}")
    choices = dict.fromkeys(_expected(error) for error in errors if _path(error["loc"], keys) == path)
    message = f"{where} must be {' or '.join(choices)}, but it is {toml_value(first['input'])[:80]}."
    return MixwrightError(message + _placement_hint(path))


def _path(location: tuple[int | str, ...], keys: Any) -> list[Any]:
    """The part of pydantic's location that is in the user's keys; the rest names the members of a union."""
    path = []
    for part in location:
        if not (
            part in keys if isinstance(keys, Mapping) else isinstance(keys, list) and isinstance(part, int)
        ):
            break
        path.append(part)
        keys = keys[part]
    return path


def _expected(error: ErrorDetails) -> str:
    if error["type"] == "too_short":
        return f"a list of {error['ctx']['min_length']} or more"
    words = error["msg"]
    for pattern, plain in _PLAIN_WORDS.items():
        words = re.sub(pattern, plain, words)
    return words


def _placement_hint(path: list[Any]) -> str:
    if len(path) == 2 and path[1] in StudySpec.model_fields:
        return f" If you mean the study's own {path[1]} key, move it above the first [table] of the file."
    if len(path) == 2 and path[0] in ROLES:
        return f' Write {toml_key(path[1])} = {{}}, or give keys such as {{ unit = "mm" }}.'
    return ""


def _unknown_key(path: list[Any], where: str) -> MixwrightError:
    *above, key = path
    table = where.removesuffix(toml_key(key)).removesuffix(".")
    known = _keys_under(above)
    if len(above) == 2 and above[0] in ROLES and not set(key) <= set("abcdefghijklmnopqrstuvwxyz_"):
        return MixwrightError(
            f'Unknown key "{key}" in {table}. Its keys are {quoted(known)}. If the column\'s name has a full '
            "stop in it, put the name in quotes."
        )
    error = unknown(f"key in {table}:" if table else "key", key, known)
    homes = [f"[{name}]" for name in SETTINGS if key in _keys_under([name])]
    hint = f" This key belongs under {' or '.join(homes)}." if homes else _placement_hint(path)
    return MixwrightError(f"{error}{hint}")


def _keys_under(path: list[Any]) -> list[str]:
    model: type[BaseModel] = StudySpec
    steps = (step for step in path if isinstance(step, str))
    for step in steps:
        annotation = model.model_fields[step].annotation
        model = next(_sections(annotation), model)
        if dict in map(get_origin, (annotation, *get_args(annotation))):
            next(steps, None)  # A name of the user's.
    return list(model.model_fields)


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    for part in get_args(annotation):
        yield from _sections(part)
    if not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
