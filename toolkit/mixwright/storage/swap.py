"""Replacing a results folder without ever losing the old results, or anything the user put there."""

import hashlib
import json
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import MixwrightError
from .folder import is_newer, read_manifest

# What a file manager leaves in a folder that the user would call empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def check_destination(out: Path, sources: Sequence[Path] = ()) -> None:
    """Refuses a place that is not ours to replace."""
    folder = out.resolve()
    advice = "Choose a new or empty folder for the results."
    for source in sources:
        if source.resolve().is_relative_to(folder):
            raise MixwrightError(f'"{out}" holds the study\'s own "{source.name}". {advice}')
    if Path.cwd().is_relative_to(folder):
        raise MixwrightError(
            f'"{out}" is the working folder or holds it, and results replace a folder whole. {advice}'
        )
    if not (nearest := next(place for place in (folder, *folder.parents) if place.exists())).is_dir():
        raise MixwrightError(f'"{nearest}" is a file. {advice}')
    if folder.exists() and {entry.name for entry in folder.iterdir()} - LITTER:
        manifest = read_manifest(folder)
        if manifest is None:
            raise MixwrightError(f'"{out}" holds other files, and is not a results folder of ours. {advice}')
        if is_newer(manifest):
            raise MixwrightError(f'"{out}" was written by a newer mixwright. {advice}')


def readable(out: Path) -> Path:
    """Where the last whole results are. A kill between the two renames of a swap leaves them set aside."""
    aside = _beside(out.resolve(), "old")
    return aside if not out.exists() and aside.exists() else out


@contextmanager
def replacing(out: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yields an empty folder and a manifest to fill, which replace `out` only if all goes well."""
    out = out.resolve()
    new, old = _beside(out, "new"), _beside(out, "old")
    out.parent.mkdir(parents=True, exist_ok=True)
    with _lock(out):
        _recover(out, old)
        check_destination(out)
        shutil.rmtree(new, ignore_errors=True)
        new.mkdir()
        try:
            manifest: dict[str, Any] = {}
            yield new, manifest
            manifest["files"] = {path.relative_to(new).as_posix(): _digest(path) for path in _files(new)}
            (new / "run.json").write_text(
                json.dumps(manifest, indent=1, ensure_ascii=False), encoding="utf-8"
            )
            if out.exists():
                _carry_over(out, new)
                out.rename(old)
            new.rename(out)
        finally:
            _recover(out, old)
            shutil.rmtree(new, ignore_errors=True)


def _lock(out: Path) -> FileLock:
    """The system frees it when a run is killed. Its file stays, so it is kept out of the user's folders."""
    name = hashlib.sha256(os.fsencode(Path.home()) + os.fsencode(out)).hexdigest()[:20]
    return FileLock(Path(tempfile.gettempdir(), f"mixwright-{name}.lock"))


def _recover(out: Path, old: Path) -> None:
    if old.exists() and not out.exists():
        old.rename(out)
    shutil.rmtree(old, ignore_errors=True)


def _carry_over(old: Path, new: Path) -> None:
    """Copies what the user added or edited, such as a filled-in lab sheet, renamed if we need its name."""
    ours = (read_manifest(old) or {}).get("files", {})
    for path in _files(old):
        name = path.relative_to(old).as_posix()
        if name == "run.json" or (name in ours and not path.is_symlink() and ours[name] == _digest(path)):
            continue
        target = new / name
        if target.exists():
            spare = (
                path.with_stem(f"{path.stem}-yours{number if number > 1 else ''}") for number in count(1)
            )
            target = new / next(each for each in spare if not os.path.lexists(each)).relative_to(old)
            warnings.warn(f'Your own "{name}" is kept as "{target.name}".', stacklevel=1)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target, follow_symlinks=False)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _beside(out: Path, purpose: str) -> Path:
    return out.with_name(f".{out.name}.mixwright-{purpose}")
