"""The layout of a results folder, and its run.json. docs/results.md describes the format."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from ..errors import MixwrightError
from ..study.dataset import Dataset
from ..study.spec import Spec
from .frames import as_csv, read_frame, write_frame
from .models import read_models, write_models

FORMAT = 1
Fields = dict[str, Any]


@dataclass(frozen=True)
class Contents:
    """All that a folder holds: each stage's result field by field, and `info` on how it was made."""

    dataset: Dataset
    stages: dict[str, Fields]
    info: dict[str, Any]


def data_hash(dataset: Dataset) -> str:
    """SHA-256 of the study's columns and groups as read, so the same table saved another way hashes alike."""
    text = as_csv(dataset.frame) + as_csv(dataset.groups.to_frame("group")) + repr(dataset.schema)
    return hashlib.sha256(text.encode()).hexdigest()


def write_contents(contents: Contents, folder: Path) -> dict[str, Any]:
    """Writes the frames and models, and returns what run.json must say about them."""
    dataset, results = contents.dataset, folder / "results"
    results.mkdir(parents=True)
    groups = pd.DataFrame({"row": dataset.frame.index, "group": dataset.groups.to_numpy()})
    write_frame(groups, results / "groups.csv")
    write_frame(dataset.left_out(), results / "left_out.csv")
    categories = {
        name: list(each.cat.categories) for name, each in dataset.frame.select_dtypes("category").items()
    }
    data = {
        "columns": write_frame(dataset.frame, results / "data.csv"),
        "levels": categories,
        "notes": dataset.notes,
    }
    stages = {stage: _write_stage(fields, folder) for stage, fields in contents.stages.items()}
    settings = dataset.spec.model_dump(mode="json")
    return {"format": FORMAT, **contents.info, "settings": settings, "data": data, "stages": stages}


def _write_stage(fields: Fields, folder: Path) -> dict[str, Any]:
    frames, values = {}, {}
    for name, value in fields.items():
        if isinstance(value, pd.DataFrame):
            frames[name] = write_frame(value, folder / "results" / f"{name}.csv")
        elif name == "models":
            write_models(value, folder)
        elif name != "schema":  # The dataset has it.
            values[name] = value
    return {"frames": frames, "values": values}


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's run.json, or None if the folder is not one of ours."""
    try:
        manifest = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and {"format", "mixwright"} <= manifest.keys() else None


def read_contents(folder: Path) -> Contents:
    manifest = read_manifest(folder)
    if manifest is None:
        found = "has no run.json of ours" if folder.is_dir() else "is not a folder"
        raise MixwrightError(f'"{folder}" {found}. Give the folder that `mixwright run --out` wrote.')
    if manifest["format"] != FORMAT:
        raise MixwrightError(
            f'"{folder}" has format {manifest["format"]}, from mixwright {manifest["mixwright"]}. '
            f"This version reads format {FORMAT}; upgrade mixwright to open it."
        )
    try:
        dataset = _read_dataset(manifest, folder)
        stages = {
            name: _read_stage(name, stage, folder, dataset) for name, stage in manifest["stages"].items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError, BadZipFile) as error:
        raise MixwrightError(f'"{folder}" is damaged or was edited: {error}. Run the study again.') from None
    layout = ("format", "settings", "data", "stages", "files")
    return Contents(dataset, stages, {key: value for key, value in manifest.items() if key not in layout})


def _read_dataset(manifest: dict[str, Any], folder: Path) -> Dataset:
    data = manifest["data"]
    groups = read_frame(folder / "results" / "groups.csv", ["int", "int"]).set_index("row")["group"]
    frame = read_frame(folder / "results" / "data.csv", data["columns"]).set_axis(groups.index)
    frame = frame.astype({name: pd.CategoricalDtype(levels) for name, levels in data["levels"].items()})
    return Dataset(Spec.model_validate(manifest["settings"]), frame, groups, tuple(data["notes"]))


def _read_stage(name: str, stage: dict[str, Any], folder: Path, dataset: Dataset) -> Fields:
    fields = dict(stage["values"])
    for frame, kinds in stage["frames"].items():
        if not frame.isidentifier():
            raise ValueError(f"{frame!r} is not the name of a result")
        fields[frame] = read_frame(folder / "results" / f"{frame}.csv", kinds)
    return fields | {"schema": dataset.schema, "models": read_models(folder)} if name == "compare" else fields
