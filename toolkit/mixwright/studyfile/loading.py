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
from ..study.assembly import captioned, response_values
from ..study.dataset import Dataset
from ..study.spec import Spec, roles_of, toml_value
from .guess import guess_roles
from .rows import chosen_rows, data_files, dataset_of, dataset_of_table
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

    Without `factors`, they are guessed as by `init`, and so are `group` and `block` unless they are given.
    """
    keys = with_method(normalised(keys), Path())
    spec = validated({"factors": {"": {}}} | keys)
    reading = read_frame(frame, spec.decimal, spec.missing)
    if "factors" in keys:
        return dataset_of_table(spec, reading)
    guessed, notes = _guessed(spec.model_copy(update={"factors": {}}), reading)
    dataset = dataset_of_table(validated(guessed | keys), reading)
    return replace(dataset, notes=(*dataset.notes, *notes))


def _guessed(spec: Spec, reading: RawTable) -> tuple[dict[str, Any], list[str]]:
    """The keys that a study of a data frame may leave out, and notes on them."""
    reading = chosen_rows(spec, reading)[0] if spec.where else reading
    responses = [reading.column(name, "responses").name for name in spec.responses]
    for name in responses:
        response_values(name, reading.columns[name])
    # One group column names a sample. Several describe it by its settings, which are factors too.
    free = ("responses", "group") if len(spec.group) > 1 else ("responses",)
    taken = {reading.column(name, role).name for name, role in roles_of(spec) if role not in free}
    columns = {name: column for name, column in reading.columns.items() if name not in taken}
    roles = guess_roles(RawTable(columns, ()), responses)
    if spec.block and roles.block:
        roles = replace(
            roles, block=None, unused=roles.unused | {roles.block: f'"{spec.block}" is the block'}
        )
    keys: dict[str, Any] = {"factors": roles.factors, "block": roles.block}
    if roles.grouping and "group" not in spec.model_fields_set:
        return keys | {"group": roles.grouping.columns}, [*roles.notes, roles.grouping.note]
    return keys, roles.notes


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
    if not isinstance(like := keys.get("like"), str):
        return keys
    method, own = method_of(like, folder, chain), keys.get("compare")
    preset = method.get("compare", {})
    if (
        isinstance(own, Mapping)
        and isinstance(own.get("models"), list)
        and isinstance(preset.get("options"), Mapping)
    ):
        # The method's options for a model go with that model, where the study lists others.
        used = [*own["models"], own.get("use", preset.get("use")), "mean", "quadratic"]
        preset["options"] = {name: each for name, each in preset["options"].items() if name in used}
    return merged(method, keys)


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
