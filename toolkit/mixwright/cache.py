"""Finished work, kept by the content of its inputs and of the code that did it.

The cache lives in the user's own cache folder and never in a results folder, because it holds pickles.
"""

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeVar

import joblib
from platformdirs import user_cache_path

T = TypeVar("T")

LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "statsmodels",
    "scikit-learn",
    "keras",
    "jax",
    "optuna",
    "pymoo",
    "moocore",
    "shap",
    "numba",
    "matplotlib",
    "xgboost",
    "xgboost-cpu",
)
SIZE_LIMIT = 2 * 1024**3
MISSING: Any = object()


@cache
def library_versions() -> dict[str, str]:
    """The version of each installed library that a number can depend on."""
    versions = {}
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name.removesuffix("-cpu")] = version(name)
    return versions


@cache
def code_hash() -> str:
    """Changes with any edit to mixwright or upgrade of a library, which a version number would not."""
    digest = hashlib.sha256(repr(library_versions()).encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def folder() -> Path:
    return Path(os.environ.get("MIXWRIGHT_CACHE") or user_cache_path("mixwright")) / "work"


def compiled(**options: Any) -> Callable[[Callable], Any]:
    """numba's `njit`, which keeps the machine code if the installation or the home can be written to."""
    from numba import njit

    def decorate(function: Callable) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:
            return njit(**options)(function)

    return decorate


def key_of(*content: object) -> str:
    return str(joblib.hash((code_hash(), content), hash_name="sha1"))


def fetch(key: str) -> Any:
    """The value kept under `key`, or MISSING if there is none or it is damaged."""
    path = folder() / f"{key}.pickle"
    try:
        checksum, _, content = path.read_bytes().partition(b"\n")
    except OSError:
        return MISSING
    if checksum != _checksum(key, content):  # A pickle with a zeroed block of numbers still loads.
        return MISSING
    value = pickle.loads(content)
    with suppress(OSError):
        os.utime(path)
    return value


def keep(key: str, value: object) -> None:
    """Write and then rename, so that no reader sees half an entry. A full disk only loses the entry."""
    content = pickle.dumps(value)
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        handle, name = tempfile.mkstemp(dir=folder(), suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                file.writelines([_checksum(key, content), b"\n", content])
            Path(name).replace(folder() / f"{key}.pickle")
        finally:
            Path(name).unlink(missing_ok=True)


def _checksum(key: str, content: bytes) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return digest.hexdigest().encode()


def remembered(key: str, compute: Callable[[], T], lasting: Callable[[T], bool] | None = None) -> T:
    """The kept value, or else a computed one, which is kept unless `lasting` rejects it."""
    value = fetch(key)
    if value is MISSING:
        value = compute()
        if lasting is None or lasting(value):
            keep(key, value)
    return value


def trim(limit: int = SIZE_LIMIT) -> None:
    """Remove the entries that were used longest ago, until the rest fit in `limit` bytes."""
    with suppress(OSError):  # Another run may be trimming too.
        entries = [(entry.stat(), Path(entry)) for entry in os.scandir(folder())]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            limit -= status.st_size
            if limit < 0:
                with suppress(OSError):  # Windows will not delete a file that another run is reading.
                    path.unlink()
