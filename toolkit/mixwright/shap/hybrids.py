"""A user's model and rows, from which hybrids are drawn and predicted with their types intact."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import MixwrightError, quoted
from ..frames import require_distinct, require_rows_and_columns

Tabular: TypeAlias = pd.DataFrame | np.ndarray


@dataclass(frozen=True)
class RowsAndBackground:
    """`table` has the `count` explained rows and then the background.

    In a matrix of *picks*, each cell holds the row of `table` that it is taken from.
    """

    table: Tabular
    count: int

    @classmethod
    def of(cls, X: Tabular, background: Tabular) -> "RowsAndBackground":
        if isinstance(X, pd.DataFrame):
            return cls(_stacked(X, _aligned(background, X)), len(X))
        _check_width(background, X)
        return cls(np.concatenate([X, np.asarray(background)]), len(X))

    @cached_property
    def frame(self) -> pd.DataFrame:
        if isinstance(self.table, pd.DataFrame):
            return self.table.rename(columns=str)
        return pd.DataFrame(self.table).infer_objects().rename(columns=lambda j: f"x{j}")

    @cached_property
    def picks(self) -> Floats:
        """Of the table itself. Equal values get the same pick, so that repeated hybrids can be found."""
        codes = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in self.frame.items()]
        return np.column_stack([np.unique(own, return_index=True)[1][own] for own in codes]).astype(float)

    def take(self, picks: Floats) -> Tabular:
        """The same kind of table as the user's own."""
        rows = picks.astype(np.intp)
        if isinstance(self.table, np.ndarray):
            return np.take_along_axis(self.table, rows, axis=0)
        columns = [
            pd.Series(column.array.take(rows[:, j]), dtype=column.dtype, copy=False)
            for j, (_, column) in enumerate(self.table.items())
        ]
        return pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(self.table.columns, axis=1)

    def shown(self) -> pd.DataFrame:
        """The explained rows, in which every column that does not hold numbers is a Categorical."""
        words = [name for name, column in self.frame.items() if column.dtype.kind not in "iuf"]
        return self.frame.astype(dict.fromkeys(words, "category")).iloc[: self.count]


def checked_table(table: Any, name: str) -> Tabular:
    if hasattr(table, "toarray"):
        raise MixwrightError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if not isinstance(table, pd.DataFrame):
        table = np.asarray(table)
    require_rows_and_columns(table, name)
    if isinstance(table, pd.DataFrame):
        require_distinct(table.columns.map(str), name)
    return table


def _check_width(background: Tabular, X: Tabular) -> None:
    if background.shape[1] != X.shape[1]:
        raise MixwrightError(f"The background has {background.shape[1]} columns, but X has {X.shape[1]}.")


def _aligned(background: Tabular, X: pd.DataFrame) -> pd.DataFrame:
    if isinstance(background, np.ndarray):
        _check_width(background, X)
        return pd.DataFrame(background, columns=X.columns).infer_objects()
    if absent := [name for name in X.columns if name not in background.columns]:
        raise MixwrightError(f"The background lacks {quoted(absent)}. Its columns are {quoted(background)}.")
    return background[X.columns]


def _stacked(X: pd.DataFrame, background: pd.DataFrame) -> pd.DataFrame:
    table = pd.concat([X, background], ignore_index=True)
    for name, column in X.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            # X's own levels keep their positions, which some models read in place of the names.
            extra = pd.Index(background[name].dropna().astype(object).unique()).difference(
                column.cat.categories
            )
            kind = column.cat.add_categories(extra).dtype if len(extra) else column.dtype
            table[name] = table[name].astype(object).astype(kind)
        elif column.dtype.kind in "iuf" and table[name].dtype.kind not in "iuf":
            raise MixwrightError(
                f'"{name}" holds numbers in X, but {background[name].dtype} in the background.'
            )
    return table


def library(model: object) -> str:
    """The package that defines the model's class, found without importing anything."""
    return type(model).__module__.partition(".")[0]


def caller(model: Any) -> Callable[[Tabular], Any]:
    if hasattr(model, "predict_proba") and not hasattr(model, "score_samples"):
        raise MixwrightError(
            f"{type(model).__name__} is a classifier, whose labels have no SHAP values. "
            "Pass a function instead, such as lambda X: model.predict_proba(X)[:, 1]."
        )
    if hasattr(model, "predict_on_batch"):
        return _keras_caller(model)
    if library(model) == "xgboost" and hasattr(model, "inplace_predict"):
        from xgboost import DMatrix

        # A booster's predict takes no table, and a linear booster has no other way to predict.
        return lambda table: model.predict(DMatrix(table, enable_categorical=True))
    for method in ("predict", "__call__"):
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


def _keras_caller(model: Any) -> Callable[[Tabular], Any]:
    declared: list[str] = []

    def call(table: Tabular) -> Any:
        # Keras compiles once for each size of batch, so sizes are rounded up to a power of four.
        count = len(table)
        size = 4 ** (((count - 1).bit_length() + 1) // 2)
        batch = np.resize(np.asarray(table, dtype=float), (size, table.shape[1]))
        outputs = model.predict_on_batch(batch)
        if not isinstance(outputs, dict):
            return (np.column_stack(outputs) if isinstance(outputs, list | tuple) else outputs)[:count]
        if not declared:  # JAX sorts the names. A call that is not compiled keeps the model's own order.
            declared.extend(model(batch[:1]))
        blocks = {name: np.reshape(outputs[name], (size, -1))[:count] for name in declared}
        return {
            name if block.shape[1] == 1 else f"{name}{k}": column
            for name, block in blocks.items()
            for k, column in enumerate(block.T)
        }

    return call
