"""The table of predictions for new rows."""

import pandas as pd

from ..study.spec import Spec
from .numbers import percent
from .table import Column, Table


def prediction_table(spec: Spec, predicted: pd.DataFrame, coverage: float) -> Table:
    responses = [name for name in spec.responses if f"{name} low" in predicted]
    columns = [
        Column(name, spec.label(name), spec.unit(name), interval=(f"{name} low", f"{name} high"))
        for name in responses
    ]
    # Row numbers get the empty key, which no column of a study can have.
    frame = predicted.assign(**{"": range(1, len(predicted) + 1)})
    frame["extrapolated"] = frame["extrapolated"].map({True: "yes", False: "no"})
    columns = [Column("", "Row", kind="count"), *columns, Column("extrapolated", "Extrapolated", kind="text")]
    note = (
        f"In brackets is the {percent(coverage)} prediction interval. An extrapolated row lies outside what "
        "was studied, where the interval may not hold."
    )
    return Table("predictions", "Predictions", frame, columns, note, synthetic=spec.synthetic)
