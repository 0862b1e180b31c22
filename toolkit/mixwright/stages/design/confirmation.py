"""A sheet of the chosen recipes for the lab, and what came back against what was predicted."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ...errors import MixwrightError, quoted, unknown
from ...frames import interval_columns
from ...models.fitted import Predictor
from ...search.tradeoffs import chosen_rows
from ...stats.accuracy import is_close
from ...study.dataset import Dataset, new_rows
from ...study.spec import Response
from . import Designs, DesignSettings


def lab_sheet(dataset: Dataset, designs: Designs) -> pd.DataFrame:
    """A row for each replicate of each recipe to make, with an id and a blank cell for each response.

    Those are the chosen recipes, or all where the study sets their number. The id R2-1 is the first batch of
    the second row of `designs`. The sheet shows no prediction, so that none can sway a measurement.
    """
    spec, settings = dataset.spec, DesignSettings.of(dataset.spec)
    chosen = (
        designs.designs[: settings.size] if isinstance(settings.size, int) else chosen_rows(designs.designs)
    )
    rows = chosen.loc[chosen.index.repeat(settings.replicates), ["role", *spec.factors]]
    ids = [f"R{recipe + 1}-{batch + 1}" for recipe in chosen.index for batch in range(settings.replicates)]
    name = next(
        own for own in ("Batch", "Batch id", "Batch id ") if own not in {*spec.factors, *spec.responses}
    )
    rows.insert(0, name, ids)
    return rows.reset_index(drop=True).reindex(columns=[*rows.columns, *spec.responses])


def confirm(
    dataset: Dataset,
    predictor: Predictor,
    measured: str | PathLike[str] | pd.DataFrame,
    denominator: str = "measured",
    scores: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each recipe and measured response. Rows with the same factor values are one recipe.

    The predictions are for the values in the sheet, so a recipe that the lab had to alter is judged as made.
    `error` is predicted − mean, and `relative_error` is its size over that of the `denominator`. `inside` is
    for the mean, and `n_inside` counts the single replicates within the interval. `n_met` counts those
    that meet the response's limits, and `n_within_20` those predicted within 20%. `mae` and `mape` are of the
    single replicates too. With `scores`, the result is that of `scores_of`.
    """
    if denominator not in ("measured", "predicted"):
        raise unknown("denominator", denominator, ["measured", "predicted"])
    factors, responses = list(dataset.spec.factors), list(predictor.models)
    labelled = "role" not in [*factors, *dataset.spec.responses]
    sheet = _filled(
        new_rows(measured, dataset, factors, [*responses, "role"] if labelled else responses, **reading),
        factors,
        responses,
    )
    recipe = sheet.groupby(factors, sort=False, observed=True).ngroup() + 1
    predicted = predictor.table(dataset.schema.codes(sheet)).set_axis(sheet.index)
    roles = sheet["role"].astype("string").fillna("") if labelled and "role" in sheet else ""
    rows = pd.DataFrame({"recipe": recipe, "role": roles, "extrapolated": predicted["extrapolated"]})
    parts = [
        _compared(name, dataset.spec.responses[name], rows, sheet[name], predicted)
        for name in responses
        if name in sheet
    ]
    frame = pd.concat(parts, ignore_index=True)
    frame["error"] = frame["predicted"] - frame["mean"]
    size = frame["mean" if denominator == "measured" else "predicted"].abs()
    frame["relative_error"] = frame["error"].abs() / size.replace(0, np.nan)
    inside = frame["mean"].between(frame["low"], frame["high"])
    frame = frame.assign(denominator=denominator, coverage=predictor.coverage, inside=inside)
    return scores_of(frame) if scores else frame


def scores_of(confirmed: pd.DataFrame) -> pd.DataFrame:
    """A row for each response. The scores are of single measurements, as those of cross-validation are.

    `within_20` and `coverage` are the shares predicted within 20% and inside their interval, and
    `extrapolated` counts those whose recipe lies outside the studied ones.
    """
    records = []
    for response, own in confirmed.groupby("response", sort=False):
        n, shares = own["n"].sum(), own["n"] / own["n"].sum()
        within = (own["n"] - 1) @ own["sd"].fillna(0) ** 2 / n
        mse = within + shares @ own["error"] ** 2
        variance = within + shares @ (own["mean"] - shares @ own["mean"]) ** 2
        varies = own["mean"].nunique() > 1
        records.append(
            {
                "response": response,
                "n": n,
                "recipes": len(own),
                "r2": 1 - mse / variance if varies else np.nan,
            }
            | {"rmse": mse**0.5, "mae": shares @ own["mae"], "mape": shares @ own["mape"]}
            | {"bias": shares @ own["error"], "within_20": own["n_within_20"].sum() / n}
            | {
                "coverage": own["n_inside"].sum() / n,
                "extrapolated": own["n"] @ own["extrapolated"].astype(int),
            }
        )
    return pd.DataFrame(records)


def _filled(sheet: pd.DataFrame, factors: list[str], responses: list[str]) -> pd.DataFrame:
    """The rows that hold a measurement."""
    sheet = sheet.set_axis(range(1, len(sheet) + 1))
    sheet = sheet[sheet.filter(responses).notna().any(axis=1)]
    if sheet.empty:
        raise MixwrightError(f"The sheet holds no measurement. Fill in at least one of {quoted(responses)}.")
    if len(gaps := np.argwhere(sheet[factors].isna())):
        row, name = sheet.index[gaps[0, 0]], factors[gaps[0, 1]]
        raise MixwrightError(f'Row {row} of the sheet has a measurement but no "{name}". Fill it in.')
    return sheet


def _compared(
    response: str, limits: Response, rows: pd.DataFrame, values: pd.Series, predicted: pd.DataFrame
) -> pd.DataFrame:
    low, high = (predicted[end] for end in interval_columns(response))
    rows = rows.assign(response=response, predicted=predicted[response], low=low, high=high, value=values)
    met = values.between(
        -np.inf if limits.min is None else limits.min, np.inf if limits.max is None else limits.max
    )
    size, close = (
        (rows["predicted"] - values).abs(),
        is_close(values.to_numpy(), rows["predicted"].to_numpy()),
    )
    rows = rows.assign(size=size, percent=100 * size / values.abs(), close=close, zero=values == 0)
    recipes = rows.assign(within=values.between(low, high), met=met).dropna(subset="value").groupby("recipe")
    shared = recipes[["role", "response", "predicted", "low", "high", "extrapolated"]].first()
    summary = recipes.agg(
        mean=("value", "mean"),
        sd=("value", "std"),
        n=("value", "size"),
        n_inside=("within", "sum"),
        n_met=("met", "sum"),
        n_within_20=("close", "sum"),
        mae=("size", "mean"),
        mape=("percent", "mean"),
    )
    summary["mape"] = summary["mape"].mask(recipes["zero"].any())
    return shared.join(summary).astype({"role": str}).reset_index()
