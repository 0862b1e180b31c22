"""From a study file, or a data frame and the same keys, to a Dataset. `like` presets the method."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from ..reading.table import RawTable, read_frame
from ..stages import SETTINGS
from ..study.assembly import captioned
from ..study.dataset import Dataset
from ..study.samples import identifiers
from ..study.spec import Spec, toml_value
from .rows import data_files, dataset_of, prepared, selected
from .validation import normalised, read_keys, validated

METHODS = Path(__file__).parents[1] / "methods"


def from_file(path: str | os.PathLike[str], **overrides: Any) -> Dataset:
    """The study in a file. `overrides` are study keys that go over the file's."""
    path = Path(path)
    spec, patterns = _study(path, overrides)
    if not patterns:
        raise MixwrightError(f'{path.name} names no table. Add a first line such as: data = "results.csv"')
    files = data_files(patterns, path.parent)
    if list(files.values()) != [path.parent / patterns[0]] or len(patterns) > 1:
        spec = spec.model_copy(update={"data": ", ".join(file.name for file in files.values())})
    sources = tuple(each.resolve() for each in (path, *files.values()))
    return replace(dataset_of(spec, files), sources=sources)


def spec_from_file(path: str | os.PathLike[str], **overrides: Any) -> tuple[Spec, list[str]]:
    """The keys of a study whose tables need not exist, and the names and patterns of its `data`."""
    spec, patterns = _study(Path(path), overrides)
    return captioned(spec, {}), patterns


def _study(path: Path, overrides: Mapping[str, Any]) -> tuple[Spec, list[str]]:
    keys = merged(normalised(read_keys(path)), normalised(overrides))
    data = keys.get("data") or []
    patterns = data if isinstance(data, list) else [data]
    if not all(isinstance(pattern, str) and pattern for pattern in patterns):
        raise MixwrightError(
            f"data must be a file's name in quotes, or a list of them, but it is {toml_value(data)[:80]}."
        )
    for key, text in [*(("data", pattern) for pattern in patterns), ("like", str(keys.get("like")))]:
        if re.search(r"[\b\t\n\f\r]", text):
            raise MixwrightError(
                f"In {key} = {toml_value(text)}, a backslash and the next letter are read as a tab or a line "
                "break. Write a path with forward slashes."
            )
    keys |= {"data": ", ".join(patterns) or None}
    return validated(with_method(keys, path.parent, (path.resolve(),))), patterns


def from_frame(frame: pd.DataFrame, /, **keys: Any) -> Dataset:
    """A study of `frame`. `keys` are those of a study file; a name or a list may stand for a table of names.

    Without `factors`, they are the columns that have no other role and do not name the rows.
    """
    keys = with_method(normalised(keys), Path())
    spec = validated({"factors": {"": {}}} | keys)
    reading = read_frame(frame, spec.decimal, spec.missing)
    if "factors" in keys:
        reading = prepared(reading, spec)
        return selected(spec, reading, {"": reading.columns})
    factors, notes = _other_columns(spec, reading)
    dataset = selected(
        validated(keys | {"factors": {name: {} for name in factors}}), reading, {"": reading.columns}
    )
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
