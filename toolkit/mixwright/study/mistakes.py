"""pydantic's errors, in the words of a study file."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from ..errors import MixwrightError, quoted, unknown
from .spec import ROLES, STAGE_TABLES, Spec
from .toml_text import toml_key, toml_value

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
    if len(path) == 2 and path[1] in Spec.model_fields:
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
    homes = [f"[{name}]" for name in STAGE_TABLES if key in _keys_under([name])]
    hint = f" This key belongs under {' or '.join(homes)}." if homes else _placement_hint(path)
    return MixwrightError(f"{error}{hint}")


def _keys_under(path: list[Any]) -> list[str]:
    model: type[BaseModel] = Spec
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
