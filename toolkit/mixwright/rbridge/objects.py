"""Explanations as shapviz objects, and as .rds files."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from ..explanation.result import Explanation, ExplanationSet
from .session import call, r_missing, require, shapviz_missing

Explained = Explanation | ExplanationSet


def to_shapviz(explained: Explained) -> Any:
    """A shapviz object of rpy2, or an mshapviz for an ExplanationSet."""
    require(shapviz_missing())
    from rpy2.robjects import ListVector

    return ListVector(call("as_shapviz", _arguments(explained)))


def save_rds(explained: Explained, path: str | PathLike[str]) -> Path:
    """The arguments of shapviz() as a list, or for an ExplanationSet a named list of such lists."""
    require(r_missing())
    with TemporaryDirectory() as folder:
        call("write_rds", _arguments(explained), str(scratch := Path(folder) / "explanation.rds"))
        content = scratch.read_bytes()
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _arguments(explained: Explained) -> Any:
    if isinstance(explained, ExplanationSet):
        return {name: _arguments(each) for name, each in explained.items()}
    return shapviz_arguments(explained, shapviz_names(explained.factors))


def shapviz_arguments(explanation: Explanation, names: list[str]) -> Any:
    columns = tuple(_column(column) for _, column in explanation.data.items())
    rows = [str(label) for label in explanation.data.index]
    numbers = (explanation.values, explanation.interactions, explanation.baseline)
    return call("shapviz_arguments", names, rows, columns, *numbers)


def shapviz_names(names: list[str]) -> list[str]:
    """shapviz plots its own columns "shap" and "SHAP" beside the factors, and would mix them up."""
    taken, distinct = {"", "shap", "SHAP"}, []
    for name in names:
        while name in taken:
            name += "_"
        taken.add(name)
        distinct.append(name)
    return distinct


def _column(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    category = column.astype("category").cat
    levels = [str(level) for level in category.categories]
    return {"codes": category.codes.to_numpy(), "levels": levels, "ordered": bool(category.ordered)}
