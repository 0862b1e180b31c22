"""From the keys of a study to a Spec, or to one message about the first mistake."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ..errors import MixwrightError
from . import limits
from .cells import shown
from .grid import file_bytes
from .mistakes import NEEDED, first_mistake
from .spec import ROLES, Spec
from .text_files import decoded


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
    line = text.split("\n")[int(place[1]) - 1].strip() if place else text.strip().split("\n")[-1]
    if "overwrite" in message or "twice" in message:
        fix = "That name is given twice; keep one."
    elif "\\" in line:
        fix = "Write a path with forward slashes."
    else:
        fix = 'Put straight quotes round text and round names with spaces: "Fly ash" = { goal = "min" }'
    return f" The line reads: {line[:200]}\n{fix}"


def normalised(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys with each short form written out: one name for a list, and a list of names for a table."""
    full = {key: _plain(value) for key, value in keys.items() if value is not None}
    for key in {*ROLES, "group", "missing", "constraints"} & set(full):
        if isinstance(full[key], str | int | float):
            full[key] = [full[key]]
        if isinstance(full[key], list) and key != "constraints":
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
        spec = Spec.model_validate(keys)
    except ValidationError as error:
        raise first_mistake(error.errors(), keys) from None
    for role, limit in (("factors", limits.FACTORS), ("responses", limits.RESPONSES)):
        if not getattr(spec, role):
            raise MixwrightError(f"The study has no {role}. {NEEDED[role]}")
        limits.refuse_past(limit, len(getattr(spec, role)), role, "The study", "Keep those that matter most.")
    for role in ("factors", "responses", "formulas"):
        for name, part in getattr(spec, role).items():
            if part.min is not None and part.max is not None and part.min > part.max:
                raise MixwrightError(
                    f"{role}.{name} has min = {part.min:g} above max = {part.max:g}. Swap them."
                )
    return spec
