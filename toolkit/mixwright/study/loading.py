"""From a study file, or a data frame and the same keys, to a Dataset."""

from typing import Any

import pandas as pd

from .dataset import Dataset
from .spec import Spec


def from_frame(frame: pd.DataFrame, **keys: Any) -> Dataset:
    """A study of `frame`. `keys` are those of a study file; a list of names may stand for a table of them."""
    for role in ("factors", "responses", "descriptors"):
        if isinstance(keys.get(role), list):
            keys[role] = {name: {} for name in keys[role]}
    spec = Spec(**keys)
    table = frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    groups = table.groupby(spec.group or list(spec.factors), dropna=False).ngroup()
    table = table[[*spec.factors, *spec.descriptors, *spec.responses]]
    kinds = {name: float if pd.api.types.is_numeric_dtype(table[name]) else "category" for name in table}
    factors = {
        name: factor.model_copy(update={"kind": "number" if kinds[name] is float else "category"})
        for name, factor in spec.factors.items()
    }
    return Dataset(spec.model_copy(update={"factors": factors}), table.astype(kinds), groups)
