"""Fitted models as JSON and plain arrays. Only the classes listed here can be built from a file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..models.fitted import FittedModel, Scale
from ..models.intervals import Band, Leverage, Tiers
from ..models.surrogate import Encoding, Kernels, Network, Part, Polynomial, Surrogate, Trees, UserForm
from ..schema import Schema
from ..space.region import Region

# The stored name of each class and of its fields. These belong to the format and never change with the code:
# an attribute that is renamed is written here as "stored:attribute".
_CLASSES: dict[str, tuple[type, str]] = {
    "Band": (Band, "knots below above power df"),
    "Domain": (Region, "X counts groups"),
    "Encoding": (Encoding, "source level centre scale bend"),
    "Fitted": (FittedModel, "label surrogate band domain:region r2 rmse skilful members scale leverage"),
    "Foreign": (UserForm, "name schema"),
    "Kernels": (Kernels, "centres gammas weights"),
    "Leverage": (Leverage, "tiers weights level centres inverse"),
    "Network": (Network, "weights biases activations"),
    "Part": (Part, "encoding form mixing"),
    "Polynomial": (Polynomial, "linear quadratic"),
    "Scale": (Scale, "link low high"),
    "Schema": (Schema, "names levels"),
    "Surrogate": (Surrogate, "offset parts"),
    "Tiers": (Tiers, "encoding gamma"),
    "Trees": (Trees, "roots feature threshold left right value"),
}
_NAMES = {kind: name for name, (kind, _) in _CLASSES.items()}
ATTRIBUTES = {
    name: {field.partition(":")[0]: field.rpartition(":")[2] for field in names.split()}
    for name, (_, names) in _CLASSES.items()
}
MODEL_FILES = ("models.json", "models.npz")


def write_models(models: dict[str, Any], folder: Path) -> None:
    arrays: dict[int, tuple[str, np.ndarray]] = {}
    (folder / "models.json").write_text(json.dumps(_encoded(models, arrays)), encoding="utf-8")
    stored: dict[str, Any] = {name: _narrowed(array) for name, array in arrays.values()}
    np.savez(folder / "models.npz", allow_pickle=False, **stored)


def read_models(folder: Path) -> tuple[Any, dict[str, np.ndarray]]:
    """The models as they are stored, and the arrays that they name. `decoded` builds them."""
    with (folder / "models.npz").open("rb") as file, np.load(file, allow_pickle=False) as stored:
        arrays = {
            name: array.astype(np.int64 if array.dtype.kind in "iu" else float)
            for name, array in stored.items()
        }
    return json.loads((folder / "models.json").read_text(encoding="utf-8")), arrays


def _narrowed(array: np.ndarray) -> np.ndarray:
    """A forest's node numbers are most of a folder, and need half of their 64 bits."""
    return array.astype(np.int32) if array.dtype.kind == "i" else array


def _encoded(value: Any, arrays: dict[int, tuple[str, np.ndarray]]) -> Any:
    if isinstance(value, np.ndarray):  # A blend shares its arrays with its members.
        return {"array": arrays.setdefault(id(value), (f"a{len(arrays)}", value))[0]}
    if name := _NAMES.get(type(value)):
        parts = {key: _encoded(getattr(value, own), arrays) for key, own in ATTRIBUTES[name].items()}
        return {"class": name, "fields": parts}
    if isinstance(value, dict):
        return {"mapping": {key: _encoded(each, arrays) for key, each in value.items()}}
    if isinstance(value, tuple):
        return [_encoded(each, arrays) for each in value]
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": str(value)}
    return value.item() if isinstance(value, np.generic) else value


def decoded(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    match value:
        case {"array": name}:
            return arrays[name]
        case {"class": name, "fields": parts}:
            given = {ATTRIBUTES[name][key]: decoded(each, arrays) for key, each in parts.items()}
            return _checked(_CLASSES[name][0](**given))
        case {"mapping": items}:
            return {key: decoded(each, arrays) for key, each in items.items()}
        case {"float": text}:
            return float(text)
        case list():
            return tuple(decoded(each, arrays) for each in value)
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
