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
from importlib.metadata import version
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
)
SIZE_LIMIT = 2 * 1024**3
MISSING: Any = object()


@cache
def library_versions() -> dict[str, str]:
    """The installed version of each library that a number can depend on."""
    versions = {name: version(name) for name in LIBRARIES}
    for distribution in ("xgboost", "xgboost-cpu"):
        with suppress(ModuleNotFoundError):
            versions["xgboost"] = version(distribution)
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


def key_of(*content: object) -> str:
    return str(joblib.hash((code_hash(), content), hash_name="sha1"))


def fetch(key: str) -> Any:
    """The value kept under `key`, or MISSING."""
    path = folder() / f"{key}.pickle"
    try:
        value = pickle.loads(path.read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError):
        return MISSING
    with suppress(OSError):
        os.utime(path)
    return value


def keep(key: str, value: object) -> None:
    """Write and then rename, so that no reader sees half an entry. A full disk only loses the entry."""
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        handle, name = tempfile.mkstemp(dir=folder(), suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                pickle.dump(value, file)
            Path(name).replace(folder() / f"{key}.pickle")
        finally:
            Path(name).unlink(missing_ok=True)


def remembered(key: str, compute: Callable[[], T]) -> T:
    value = fetch(key)
    if value is MISSING:
        value = compute()
        keep(key, value)
    return value


def trim(limit: int = SIZE_LIMIT) -> None:
    """Remove the entries that were used longest ago, until the rest fit in `limit` bytes."""
    with suppress(OSError):  # Another run may be trimming too.
        entries = [(entry.stat(), Path(entry)) for entry in os.scandir(folder())]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            limit -= status.st_size
            if limit < 0:
                path.unlink()
