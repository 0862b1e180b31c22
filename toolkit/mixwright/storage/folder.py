"""The layout of a results folder, and its run.json. docs/results.md describes the format."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from ..errors import MixwrightError
from ..frames import StageResult
from ..reading.cells import escape_cell, unescape_cell
from ..stages import STAGES, StudySpec
from ..study.dataset import Dataset, Origin
from .migrations import FORMAT, Stored, migrate
from .models import MODEL_FILES, decoded, read_models, write_models


@dataclass(frozen=True)
class Contents:
    """All that a folder holds: each stage's result, and `info` on how it was made."""

    dataset: Dataset
    stages: dict[str, StageResult]
    info: dict[str, Any]


def data_hash(dataset: Dataset) -> str:
    """SHA-256 of the study's columns and groups as read, so the same table saved another way hashes alike."""
    text = as_csv(dataset.frame) + as_csv(dataset.groups.to_frame("group")) + repr(dataset.schema)
    if dataset.stated_groups is not None:
        text += as_csv(dataset.stated_groups.to_frame("group"))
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
        "unselected": dataset.unselected,
        "stated_groups": "" if dataset.stated_groups is None else " ".join(map(str, dataset.stated_groups)),
        # The rows of each file come together, in the files' order.
        "batches": None if dataset.batches is None else dataset.batches.value_counts(sort=False).to_dict(),
        # Not the cells as typed, which would give away the rows that the study leaves out.
        "origins": [
            {"file": each.file, "lines": " ".join(map(str, each.lines)), "prefixes": each.prefixes}
            for each in dataset.origins
        ],
    }
    stages = {name: _write_stage(result, results) for name, result in contents.stages.items()}
    if models := {name: found for name, result in contents.stages.items() if (found := _models_of(result))}:
        write_models(models, folder)
    settings = dataset.spec.model_dump(mode="json")
    return {"format": FORMAT, **contents.info, "settings": settings, "data": data, "stages": stages}


def _write_stage(result: StageResult, results: Path) -> dict[str, Any]:
    frames = {name: write_frame(frame, results / f"{name}.csv") for name, frame in result.frames().items()}
    values = {
        each.metadata["name"]: _adapter(each).dump_python(getattr(result, each.name), mode="json")
        for each in fields(result)
        if each.type is not pd.DataFrame and "arrays" not in each.metadata
    }
    return {"frames": frames, "values": values}


def _models_of(result: StageResult) -> dict[str, Any]:
    return {
        each.metadata["name"]: getattr(result, each.name)
        for each in fields(result)
        if "arrays" in each.metadata
    }


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's run.json, or None if the folder is not one of ours."""
    try:
        manifest = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and {"format", "mixwright"} <= manifest.keys() else None


def is_newer(manifest: dict[str, Any]) -> bool:
    return manifest["format"] not in range(1, FORMAT + 1)


def files_to_load(folder: Path) -> list[str]:
    """All that `read_contents` opens."""
    manifest = read_manifest(folder) or {}
    stages = manifest["stages"].values()
    frames = ["data", "groups", *(name for stage in stages for name in stage["frames"])]
    models = [name for name in MODEL_FILES if name in manifest.get("files", ()) or (folder / name).exists()]
    return ["run.json", *(f"results/{name}.csv" for name in frames), *models]


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_hashes(manifest: dict[str, Any], folder: Path) -> None:
    hashes = manifest.get("files", {})  # Results that R holds in memory were never a folder, and have none.
    for name in filter(hashes.__contains__, files_to_load(folder)):
        path, expected = folder / name, hashes[name]
        if not path.is_file():
            raise ValueError(f"{name} is missing")
        if digest(path) == expected:
            continue
        # On Windows, Git changes the line endings of a folder that is kept in a repository.
        if hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() != expected:
            raise ValueError(f"{name} is not as the run wrote it")


def read_contents(folder: Path) -> Contents:
    manifest = read_manifest(folder)
    if manifest is None:
        found = "has no run.json of ours" if folder.is_dir() else "is not a folder"
        raise MixwrightError(f'"{folder}" {found}. Give the folder that `mixwright run --out` wrote.')
    if is_newer(manifest):
        raise MixwrightError(
            f'"{folder}" has format {manifest["format"]}, from mixwright {manifest["mixwright"]}. '
            f"This version reads formats up to {FORMAT}; upgrade mixwright to open it."
        )
    try:
        _check_hashes(manifest, folder)
        stored = _read_stored(manifest, folder)
        migrate(stored)
        models = decoded(stored.models, stored.arrays)
        stages = {name: _result(name, stored, models.get(name, {})) for name in manifest["stages"]}
        dataset = _read_dataset(manifest, folder)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError, BadZipFile) as error:
        raise MixwrightError(f'"{folder}" is damaged or was edited: {error}. Run the study again.') from None
    layout = ("format", "settings", "data", "stages", "files")
    return Contents(dataset, stages, {key: value for key, value in manifest.items() if key not in layout})


def _read_stored(manifest: dict[str, Any], folder: Path) -> Stored:
    def frame(name: str, kinds: list[str]) -> pd.DataFrame:
        if not name.isidentifier():
            raise ValueError(f"{name!r} is not the name of a result")
        return read_frame(folder / "results" / f"{name}.csv", kinds)

    frames = {
        stage: {name: frame(name, kinds) for name, kinds in entry["frames"].items()}
        for stage, entry in manifest["stages"].items()
    }
    return Stored(
        manifest, frames, *(read_models(folder) if (folder / MODEL_FILES[0]).exists() else ({}, {}))
    )


def _result(stage: str, stored: Stored, models: dict[str, Any]) -> StageResult:
    kind, values, ready = (
        STAGES[stage].result,
        stored.manifest["stages"][stage]["values"],
        stored.frames[stage] | models,
    )
    found = {}
    for each in fields(kind):
        name = each.metadata["name"]
        found[each.name] = ready[name] if name in ready else _adapter(each).validate_python(values[name])
    return kind(**found)


def _read_dataset(manifest: dict[str, Any], folder: Path) -> Dataset:
    data = manifest["data"]
    groups = read_frame(folder / "results" / "groups.csv", ["int", "int"]).set_index("row")["group"]
    frame = read_frame(folder / "results" / "data.csv", data["columns"]).set_axis(groups.index)
    frame = frame.astype({name: pd.CategoricalDtype(levels) for name, levels in data["levels"].items()})
    batches, stated = None, data.get("stated_groups", "").split()
    if sizes := data.get("batches"):
        codes = np.repeat(np.arange(len(sizes)), list(sizes.values()))
        batches = pd.Series(pd.Categorical.from_codes(codes, list(sizes)), frame.index, name="batch")
    return Dataset(
        StudySpec.model_validate(manifest["settings"]),
        frame,
        groups,
        tuple(data["notes"]),
        origins=tuple(_origin(**each) for each in data.get("origins", ())),
        batches=batches,
        unselected=int(data.get("unselected", 0)),
        stated_groups=pd.Series(np.array(stated, dtype=np.int64), frame.index) if stated else None,
    )


def _origin(file: str, lines: str, prefixes: dict[str, str]) -> Origin:
    numbers = np.array(lines.split(), dtype=np.int64)
    return Origin(file, numbers, prefixes, dict.fromkeys(prefixes, "\n" * (len(numbers) - 1)))


def as_csv(frame: pd.DataFrame) -> str:
    """At full precision, with names and text escaped."""
    escaped = {
        escape_cell(str(name)): _as_numbers(column)
        if pd.api.types.is_numeric_dtype(column)
        else _each(column, escape_cell)
        for name, column in frame.items()
    }
    return pd.DataFrame(escaped).to_csv(index=False, lineterminator="\n")


def _as_numbers(column: pd.Series) -> pd.Series:
    """A spreadsheet would take "-inf" for a formula. This is read back as the same value."""
    lowest = column == -np.inf
    return column.astype(object).mask(lowest, "-1e+999") if lowest.any() else column


def write_frame(frame: pd.DataFrame, path: Path) -> list[str]:
    """Returns the kind of each column, which `read_frame` needs."""
    text = as_csv(frame)
    # Excel reads UTF-8 only after a byte-order mark. ASCII needs none, and other readers prefer none.
    path.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))
    return [_kind(column) for _, column in frame.items()]


def read_frame(path: Path, kinds: list[str]) -> pd.DataFrame:
    if not kinds:
        return pd.DataFrame()
    # Read as text and parsed by Python, which gives back every digit under any version of pandas.
    frame = pd.read_csv(path, encoding="utf-8-sig", dtype=object, na_filter=False, skip_blank_lines=False)
    pairs = zip(frame.items(), kinds, strict=True)
    return pd.DataFrame(
        {unescape_cell(name): _parsed(cells.to_numpy(), kind) for (name, cells), kind in pairs}
    )


def _parsed(cells: np.ndarray, kind: str) -> np.ndarray | pd.Series:
    if kind == "bool":
        return cells == "True"
    if kind in ("float", "text or missing"):
        cells = np.where(cells == "", np.nan, cells)
    if "text" in kind:
        return _each(pd.Series(cells, dtype=object), unescape_cell).infer_objects()
    return cells.astype({"float": np.float64, "int": np.int64}[kind])


def _kind(column: pd.Series) -> str:
    kind = {"f": "float", "i": "int", "u": "int", "b": "bool"}.get(column.infer_objects().dtype.kind)
    return kind or ("text or missing" if column.isna().any() else "text")


def _each(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Changes each distinct text once, since long tidy frames repeat a few names."""
    codes, values = pd.factorize(column.to_numpy(dtype=object))
    changed = [change(value) if isinstance(value, str) else value for value in values]
    return pd.Series(np.array([*changed, np.nan], dtype=object)[codes], column.index)


@cache
def _adapter(field: Any) -> TypeAdapter:
    return TypeAdapter(field.type)
