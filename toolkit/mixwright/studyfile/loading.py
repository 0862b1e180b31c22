"""From a study file, or a data frame and the same keys, to a Dataset. `like` presets the method."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..reading.table import RawTable, read_frame, read_table
from ..stages import SETTINGS
from ..study.assembly import assembled
from ..study.dataset import Dataset
from ..study.samples import identifiers
from ..study.spec import Spec
from .validation import normalised, read_keys, validated

METHODS = Path(__file__).parents[1] / "methods"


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
    return replace(assembled(spec, reading, data.name), sources=(path.resolve(), data.resolve()))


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


def _other_columns(spec: Spec, reading: RawTable) -> tuple[list[str], list[str]]:
    # One group column names a sample. Several describe it by its settings, which are factors too.
    roles = ("responses", "descriptors", *(["group"] if len(spec.group) == 1 else []))
    taken = {reading.column(name, role).name for role in roles for name in getattr(spec, role)}
    taken |= {reading.column(spec.block, "block").name} if spec.block else set()
    others = [column for column in reading.columns.values() if column.name not in taken]
    ids = identifiers(others)
    unusable = [*ids, *(column.name for column in others if not column.counts)]
    notes = (
        [f"Left out of the factors, as empty or as names of rows: {quoted(unusable)}."] if unusable else []
    )
    return [column.name for column in others if column.name not in unusable], notes


def bundled_methods() -> dict[str, Path]:
    return {path.stem: path for path in sorted(METHODS.glob("*.toml"))}


def method_of(like: str, folder: Path, chain: tuple[Path, ...] = ()) -> dict[str, Any]:
    """The seed and the stage tables of the study that `like` names. A path is relative to `folder`."""
    path = _located(like, folder)
    if path in chain:
        raise MixwrightError(f"The like keys go round in a circle: {quoted(p.name for p in (*chain, path))}.")
    keys = with_method(normalised(read_keys(path)), path.parent, (*chain, path))
    method = {"seed": keys["seed"]} if "seed" in keys else {}
    for table in (table for table in SETTINGS if table in keys):
        if not isinstance(keys[table], dict):
            raise MixwrightError(f"In {path.name}, {table} must be a table: [{table}].")
        own = SETTINGS[table].naming_columns
        method[table] = {key: value for key, value in keys[table].items() if key not in own}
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
