"""Values as a study file spells them. Whatever a name contains, it stays inside its quotes."""

import json
import re
import textwrap
from collections.abc import Mapping

from .cells import tidy


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", name) else toml_value(name)


def toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(toml_line(key, item) for key, item in value.items())} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    return str(value)


def toml_line(key: str, value: object) -> str:
    return f"{toml_key(key)} = {toml_value(value)}"


def comment(text: str) -> list[str]:
    return textwrap.wrap(tidy(text), 110, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)
