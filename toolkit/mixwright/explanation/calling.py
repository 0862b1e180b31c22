"""One way to ask any model for predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import MixwrightError
from .pool import Table


def library(model: object) -> str:
    """The package that defines the model's class, found without importing anything."""
    return type(model).__module__.partition(".")[0]


def caller(model: Any) -> Callable[[Table], Any]:
    if hasattr(model, "predict_proba") and not hasattr(model, "score_samples"):
        raise MixwrightError(
            f"{type(model).__name__} is a classifier, whose labels have no SHAP values. "
            "Pass a function instead, such as lambda X: model.predict_proba(X)[:, 1]."
        )
    if hasattr(model, "predict_on_batch"):
        return lambda table: _from_keras(model, table)
    for method in ("inplace_predict", "predict", "__call__"):  # An XGBoost booster's predict takes no table.
        if hasattr(model, method):
            return getattr(model, method)
    raise MixwrightError(
        f"The model must be a function or have a predict method, but it is a {type(model).__name__}."
    )


def checked_outputs(outputs: Any, rows: int) -> Floats:
    """(n, r)."""
    try:
        array = np.asarray(pd.DataFrame(outputs) if isinstance(outputs, dict) else outputs, dtype=float)
    except (TypeError, ValueError) as error:
        raise MixwrightError(f"The model must predict numbers: {error}") from None
    if array.ndim not in (1, 2) or len(array) != rows or not array.size:
        raise MixwrightError(
            f"The model must give one prediction a row, with a column for each response. "
            f"For {rows} rows it gave the shape {array.shape}."
        )
    if not np.isfinite(array).all():
        raise MixwrightError(
            "The model predicted NaN or infinity. SHAP needs a number for every mixture of a row of X with "
            "a background row: look for missing values, and for combinations where the model is undefined."
        )
    return array.reshape(rows, -1)


def response_names(model: Any, outputs: Any, count: int) -> list[str]:
    """From the predictions' own columns, or from the names that our estimators keep."""
    if isinstance(outputs, pd.DataFrame | dict):
        return [str(name) for name in outputs]
    final = getattr(model, "best_estimator_", model)
    final = final.steps[-1][1] if hasattr(final, "steps") else final
    default = ["prediction"] if count == 1 else [f"y{k}" for k in range(count)]
    return getattr(final, "response_names_", None) or default


def _from_keras(model: Any, table: Table) -> Floats:
    # Keras compiles once for each size of batch, so sizes are rounded up to a power of four.
    size = 4 ** (((len(table) - 1).bit_length() + 1) // 2)
    outputs = model.predict_on_batch(np.resize(np.asarray(table, dtype=float), (size, table.shape[1])))
    if isinstance(outputs, dict):
        outputs = list(outputs.values())
    return (np.column_stack(outputs) if isinstance(outputs, list | tuple) else outputs)[: len(table)]
