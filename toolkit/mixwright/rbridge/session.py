"""The embedded R. Users' text reaches it as values only: the only code that R parses is bridge.R."""

import sys
import threading
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from ..errors import MixwrightError
from ..shap.values import SCALES, Explained, ShapValues, each_of


def r_missing() -> str | None:
    """Why R cannot be called from here and what to do about it, or None if it can."""
    if "rpytools" in sys.modules:  # reticulate's own module. A second R inside the first can crash it.
        return "This Python runs inside R. There, use the R package mixwright, and shapviz::shapviz(x)."
    if threading.current_thread() is not threading.main_thread():
        return "R can only be called from the main thread."
    if find_spec("rpy2") is None:
        return 'This needs R and rpy2. Install R, then run in the checkout: pip install ".[r]"'
    bridge = _bridge()
    return bridge if isinstance(bridge, str) else None


def shapviz_missing() -> str | None:
    """As `r_missing`, for R with shapviz."""
    if reason := r_missing():
        return reason
    if not call("has_shapviz")[0]:
        return 'This needs the R package shapviz. In R, run: install.packages("shapviz")'
    return None


def require(missing: str | None) -> None:
    if missing:
        raise MixwrightError(missing)


def call(function: str, *arguments: Any) -> Any:
    """A function of bridge.R, through rpy2's low level, which no conversion rule of the caller's affects."""
    failed, value = _bridge()["attempt"](_bridge()[function], _to_r(arguments))
    if failed[0]:
        raise MixwrightError(f"R says: {value[0]}")
    return value


@cache
def _bridge() -> Any:
    """The environment of bridge.R, or why R did not start."""
    try:
        from rpy2 import rinterface

        rinterface.initr()
    except Exception as error:  # What rpy2 raises depends on its version and on how R is broken.
        return (
            f"rpy2 could not start R ({str(error).strip()}). Install R, or activate the environment that "
            "has it, so that `R RHOME` works; and unset R_HOME if it names another folder."
        )
    base = rinterface.baseenv
    bridge = base["new.env"](parent=base)
    base["sys.source"](str(Path(__file__).with_name("bridge.R")), envir=bridge)
    return bridge


def _to_r(value: Any) -> Any:
    """A dict or tuple becomes a list, and an array or list a vector, in R's column-major order."""
    from rpy2 import rinterface

    if value is None or isinstance(value, rinterface.Sexp):
        return rinterface.NULL if value is None else value
    if isinstance(value, tuple):
        return rinterface.ListSexpVector([_to_r(item) for item in value])
    if isinstance(value, Mapping):
        return rinterface.baseenv["names<-"](_to_r(tuple(value.values())), _to_r(list(value)))
    array = np.ravel(value, order="F")
    if array.dtype.kind in "iuf":
        return rinterface.FloatSexpVector.from_memoryview(memoryview(array.astype(float)))
    if array.dtype.kind in "bU":
        kind = rinterface.BoolSexpVector if array.dtype.kind == "b" else rinterface.StrSexpVector
        return kind(array.tolist())
    raise MixwrightError(f"R takes numbers, text, truth values, and lists or dicts of them, not {value!r}.")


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
    if isinstance(explained, ShapValues):
        return shapviz_arguments(explained, shapviz_names(explained.factors))
    return {each.response + SCALES[each.scale]: _arguments(each) for each in each_of(explained)}


def shapviz_arguments(explanation: ShapValues, names: list[str]) -> Any:
    columns = tuple(_column(column) for _, column in explanation.data.items())
    rows = [str(label) for label in explanation.data.index]
    numbers = (explanation.values, explanation.interactions, explanation.baseline)
    return call("shapviz_arguments", names, rows, columns, *numbers, explanation.scale)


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
