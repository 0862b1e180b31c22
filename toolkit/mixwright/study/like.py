"""The `like` key: another study's method as the defaults of this one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..errors import MixwrightError, quoted, unknown
from .spec import STAGE_TABLES
from .validation import normalised, read_keys

METHODS = Path(__file__).parents[1] / "methods"
# These name the other study's columns, and mean nothing for another table.
_TIED = {"explain": {"dependence", "surfaces"}, "design": {"baseline", "weights"}}


def bundled_methods() -> dict[str, Path]:
    return {path.stem: path for path in sorted(METHODS.glob("*.toml"))}


def method_of(like: str, folder: Path, chain: tuple[Path, ...] = ()) -> dict[str, Any]:
    """The seed and the stage tables of the study that `like` names. A path is relative to `folder`."""
    path = _located(like, folder)
    if path in chain:
        raise MixwrightError(f"The like keys go round in a circle: {quoted(p.name for p in (*chain, path))}.")
    keys = with_method(normalised(read_keys(path)), path.parent, (*chain, path))
    method = {"seed": keys["seed"]} if "seed" in keys else {}
    for table in (table for table in STAGE_TABLES if table in keys):
        if not isinstance(keys[table], dict):
            raise MixwrightError(f"In {path.name}, {table} must be a table: [{table}].")
        method[table] = {key: value for key, value in keys[table].items() if key not in _TIED.get(table, ())}
    return method


def with_method(keys: dict[str, Any], folder: Path, chain: tuple[Path, ...] = ()) -> dict[str, Any]:
    like = keys.get("like")
    return merged(method_of(like, folder, chain), keys) if isinstance(like, str) else keys


def merged(defaults: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """`own` over `defaults`, key by key within tables too."""
    tables = [key for key in own if isinstance(own[key], Mapping) and isinstance(defaults.get(key), Mapping)]
    return {**defaults, **own, **{key: merged(defaults[key], own[key]) for key in tables}}


def _located(like: str, folder: Path) -> Path:
    methods = bundled_methods()
    if like.lower() in methods:
        return methods[like.lower()]
    if (folder / like).is_file() or like.lower().endswith(".toml") or not methods:
        return (folder / like).resolve()
    raise MixwrightError(f"{unknown('method in like:', like, methods)} Or give the path of a study file.")
