"""Replacing a results folder without ever losing the old results, or anything the user put there."""

import hashlib
import json
import os
import secrets
import shutil
import stat
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import MixwrightError, quoted
from .folder import digest, is_newer, read_manifest

# What a file manager leaves in a folder that the user would call empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
# Word, Excel and LibreOffice keep such a file beside each document that they have open.
OWNER_FILES = ("~$", ".~lock.")
# Seconds between attempts. On Windows, virus scanners and OneDrive hold a new file for a moment.
PAUSES = (0.1, 0.2, 0.4, 0.8, 1.5, 3.0)


def check_destination(out: Path, sources: Sequence[Path] = ()) -> None:
    """Refuses a place that is not ours to replace."""
    folder = out.resolve()
    advice = "Choose a new or empty folder for the results."
    for source in sources:
        if _holds(folder, source):
            raise MixwrightError(f'"{out}" holds the study\'s own "{source.name}". {advice}')
    if _holds(folder, Path.cwd()):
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


def _holds(folder: Path, path: Path) -> bool:
    """By identity, since on a Mac two spellings that differ in letter case are one folder."""
    places = (path.resolve(), *path.resolve().parents)
    return folder.exists() and any(place.exists() and place.samefile(folder) for place in places)


def check_replaceable(out: Path) -> None:
    """Finds, before the work starts, what would stop the swap at its end."""
    parent = next(place for place in out.resolve().parents if place.exists())
    if not os.access(parent, os.W_OK):
        raise MixwrightError(f'"{parent}" is read-only, and results are built there. Choose another folder.')
    files = _files(out)
    if held := [path.relative_to(out) for path in files if _is_held(path)]:
        raise MixwrightError(
            f'Another program, such as Word or Excel, has {quoted(held)} in "{out}" open. Close it and run '
            "again, or choose another folder."
        )
    if any(path.name.startswith(OWNER_FILES) for path in files):
        # A Mac lets us replace an open file, and the owner file may be left from a crash.
        warnings.warn(f'A document in "{out}" seems to be open. Save and close it now.', stacklevel=3)


def _is_held(path: Path) -> bool:
    """Windows refuses to open for writing what Word has open, and to rename any folder above it."""
    try:
        if os.access(path, os.W_OK) and not path.is_symlink():
            path.open("r+b").close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def readable(out: Path) -> Path:
    """Where the last whole results are. A kill between the two renames of a swap leaves them set aside."""
    aside = _beside(out.resolve(), "old")
    return aside if not out.exists() and read_manifest(aside) else out


@contextmanager
def replacing(out: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yields an empty folder and a manifest to fill, which replace `out` only if all goes well.

    If they are finished and `out` cannot be replaced, they are kept beside it, and the error says where.
    """
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with _lock(out):
        _recover(out)
        check_destination(out)
        new = _scratch(out)
        new.mkdir()
        try:
            _copy_access(out, new)
            manifest: dict[str, Any] = {}
            yield new, manifest
            manifest["files"] = {path.relative_to(new).as_posix(): digest(path) for path in _files(new)}
            (new / "run.json").write_text(
                json.dumps(manifest, indent=1, ensure_ascii=False), encoding="utf-8"
            )
            _swap(new, out)
        finally:
            _recover(out)


def _swap(new: Path, out: Path) -> None:
    try:
        if out.exists():
            for path in list(new.rglob("*")):
                _copy_access(out / path.relative_to(new), path)
            _carry_over(out, new)
            _rename(out, _beside(out, "old"))
        _rename(new, out)
    except OSError as error:
        names = (out.with_name(f"{out.name}-new{number if number > 1 else ''}") for number in count(1))
        spare = next(name for name in names if not os.path.lexists(name))
        shutil.copytree(new, spare, symlinks=True)  # What holds a file of `new` still lets us read it.
        raise MixwrightError(
            f'The new results are in "{spare}", because "{out}" could not be replaced: {error.strerror}. '
            "A program may have a file there open. Any earlier results are untouched."
        ) from None


def _rename(source: Path, target: Path) -> None:
    for pause in PAUSES:
        with suppress(PermissionError):
            source.rename(target)
            return
        time.sleep(pause)
    source.rename(target)


def _copy_access(old: Path, new: Path) -> None:
    """What was private, or shared with a group, stays so. Some drives have neither modes nor groups."""
    with suppress(OSError):
        status = old.stat()
        if old.is_dir() == new.is_dir():
            new.chmod(stat.S_IMODE(status.st_mode) | (0o700 if new.is_dir() else 0o600))
            if hasattr(os, "chown"):
                os.chown(new, -1, status.st_gid)


def _lock(out: Path) -> FileLock:
    """The system frees it when a run is killed. Its file stays, so it is kept out of the user's folders."""
    name = hashlib.sha256(os.fsencode(f"{Path.home()}{out}".casefold())).hexdigest()[:20]
    return FileLock(Path(tempfile.gettempdir(), f"mixwright-{name}.lock"))


def _recover(out: Path) -> None:
    """Puts back results that were set aside, and clears away what is left of any run.

    Only scratch folders are deleted, each under a name of its own. One that resists blocks nothing, and is
    never taken for results.
    """
    old = _beside(out, "old")
    if readable(out) == old:
        _rename(old, out)
    elif old.exists():
        with suppress(OSError):
            _rename(old, _scratch(out))
    for entry in list(out.parent.iterdir()):
        if entry.name.startswith(_beside(out, "new").name):
            _delete(entry)


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # Windows deletes no read-only file, and other systems nothing from a read-only folder.
    for path in [folder, *folder.rglob("*")]:
        with suppress(OSError):
            if not path.is_symlink():
                path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _carry_over(old: Path, new: Path) -> None:
    """Copies what the user added or edited, such as a filled-in lab sheet, renamed if we need its name."""
    ours = (read_manifest(old) or {}).get("files", {})
    for path in _files(old):
        name = path.relative_to(old).as_posix()
        unchanged = name in ours and not path.is_symlink() and ours[name] == digest(path)
        if unchanged or name == "run.json" or path.name.startswith(OWNER_FILES):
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


def _scratch(out: Path) -> Path:
    return _beside(out, f"new{secrets.token_hex(3)}")


def _beside(out: Path, purpose: str) -> Path:
    return out.with_name(f".{out.name}.mixwright-{purpose}")
