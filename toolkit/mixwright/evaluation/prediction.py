"""Predictions for rows that the user brings."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import MixwrightError
from ..models.surrogate import Foreign, Part
from ..study.dataset import Dataset
from ..study.loading import new_rows
from .predictor import Fitted, Predictor


def predict_rows(
    dataset: Dataset, predictor: Predictor, new: str | PathLike[str] | pd.DataFrame, **reading: Any
) -> pd.DataFrame:
    """A column of `new` that has a response's name is kept as "<response> measured", unless that is taken."""
    source = new if isinstance(new, pd.DataFrame) else Path(new)
    rows = new_rows(source, dataset, list(dataset.schema.names), **reading).reset_index(drop=True)
    X = dataset.schema.codes(rows)
    if len(gaps := np.argwhere(np.isnan(X))):
        row, name = gaps[0, 0] + 1, dataset.schema.names[gaps[0, 1]]
        raise MixwrightError(f'"{name}" is missing in data row {row}. A prediction needs every factor.')
    predicted = predictor.table(X)
    taken = {*rows.columns, *predicted.columns}
    rows = rows.rename(
        columns={name: kept for name in predictor.models if (kept := f"{name} measured") not in taken}
    )
    table = pd.concat([rows.drop(columns=predicted.columns, errors="ignore"), predicted], axis=1)
    return table.set_axis(new.index) if isinstance(new, pd.DataFrame) else table


def with_estimators(predictor: Predictor, dataset: Dataset, estimators: Mapping[str, Any]) -> Predictor:
    """Puts the user's estimators back, fitted as the run fitted them, so that its intervals still hold."""
    from ..models.base import Training
    from ..models.foreign import Own

    def restored(part: Part, response: str) -> Part:
        if not isinstance(part.form, Foreign) or part.form.name not in estimators:
            return part
        sample = dataset.sample(response)
        own = Own(estimators[part.form.name], part.form.name, dataset.spec.seed).checked()
        fit = own.train(Training(dataset.schema, sample.X, sample.y[:, None], sample.groups))
        return replace(part, form=fit.surrogate.parts[0].form)

    def refitted(model: Fitted, response: str) -> Fitted:
        parts = tuple(restored(part, response) for part in model.surrogate.parts)
        return replace(model, surrogate=replace(model.surrogate, parts=parts))

    return replace(
        predictor, models={name: refitted(model, name) for name, model in predictor.models.items()}
    )
