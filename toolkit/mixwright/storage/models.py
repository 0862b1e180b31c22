"""Fitted models as JSON and plain arrays. Only the classes listed here can be built from a file."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..evaluation.predictor import Band, Fitted
from ..models.encoding import Encoding
from ..models.forms import Kernels, Network, Polynomial, Trees
from ..models.surrogate import Foreign, Part, Surrogate
from ..stats.domain import Domain
from ..study.schema import Schema

CLASSES = {
    each.__name__: each
    for each in (
        Band,
        Domain,
        Encoding,
        Fitted,
        Foreign,
        Kernels,
        Network,
        Part,
        Polynomial,
        Schema,
        Surrogate,
        Trees,
    )
}


def write_models(models: dict[str, dict[str, Fitted]], folder: Path) -> None:
    arrays: dict[int, tuple[str, np.ndarray]] = {}
    (folder / "models.json").write_text(json.dumps(_encoded(models, arrays)), encoding="utf-8")
    stored: dict[str, Any] = {name: _narrowed(array) for name, array in arrays.values()}
    np.savez(folder / "models.npz", allow_pickle=False, **stored)


def read_models(folder: Path) -> dict[str, dict[str, Fitted]]:
    with (folder / "models.npz").open("rb") as file, np.load(file, allow_pickle=False) as stored:
        arrays = {
            name: array.astype(np.int64 if array.dtype.kind in "iu" else float)
            for name, array in stored.items()
        }
    return _decoded(json.loads((folder / "models.json").read_text(encoding="utf-8")), arrays)


def _narrowed(array: np.ndarray) -> np.ndarray:
    """A forest's node numbers are most of a folder, and need half of their 64 bits."""
    return array.astype(np.int32) if array.dtype.kind == "i" else array


def _encoded(value: Any, arrays: dict[int, tuple[str, np.ndarray]]) -> Any:
    if isinstance(value, np.ndarray):  # A blend shares its arrays with its members.
        return {"array": arrays.setdefault(id(value), (f"a{len(arrays)}", value))[0]}
    if type(value) in CLASSES.values():
        names = [field.name for field in fields(value) if field.name != "estimator"]
        return {
            "class": type(value).__name__,
            "fields": {n: _encoded(getattr(value, n), arrays) for n in names},
        }
    if isinstance(value, dict):
        return {"mapping": {key: _encoded(each, arrays) for key, each in value.items()}}
    if isinstance(value, tuple):
        return [_encoded(each, arrays) for each in value]
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": str(value)}
    return value.item() if isinstance(value, np.generic) else value


def _decoded(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    match value:
        case {"array": name}:
            return arrays[name]
        case {"class": name, "fields": parts}:
            return _checked(CLASSES[name](**{key: _decoded(each, arrays) for key, each in parts.items()}))
        case {"mapping": items}:
            return {key: _decoded(each, arrays) for key, each in items.items()}
        case {"float": text}:
            return float(text)
        case list():
            return tuple(_decoded(each, arrays) for each in value)
    return value


def _checked(value: Any) -> Any:
    """Compiled code follows a tree's indices unchecked, so those from a file must be proven in range."""
    if isinstance(value, Part) and isinstance(trees := value.form, Trees):
        size, inner = len(trees.value), np.flatnonzero(trees.left >= 0)
        sound = (
            all(
                a.shape == (size,)
                for a in (trees.feature, trees.threshold, trees.left, trees.right, trees.value)
            )
            and ((trees.roots >= 0) & (trees.roots < size)).all()
            and ((trees.feature >= 0) & (trees.feature < len(value.encoding.source))).all()
            and all(
                ((side[inner] > inner) & (side[inner] < size)).all() for side in (trees.left, trees.right)
            )
        )
        if not sound:
            raise ValueError("a stored tree points outside itself")
    return value
