"""The table of new lab results against their predictions."""

import pandas as pd

from ..design.roles import recipe_labels
from ..study.dataset import Dataset
from .numbers import percent
from .table import Column, Table


def confirmation_table(dataset: Dataset, frame: pd.DataFrame) -> Table:
    """`frame` is as from design.confirmation.confirm."""
    spec, first = dataset.spec, frame.iloc[0]
    shown = frame.assign(
        recipe=recipe_labels(frame, spec),
        response=frame["response"].map(spec.heading),
        relative_error=100 * frame["relative_error"],
    )
    columns = [
        Column("recipe", "Recipe", kind="text"),
        Column(
            "predicted",
            f"Predicted [{percent(first['coverage'])} interval]",
            interval=("low", "high"),
            scale="group",
        ),
        Column("mean", "Measured", spread="sd", scale="group"),
        Column("n", "n", kind="count"),
        Column("relative_error", "Relative error", "%", decimals=2),
        Column("inside", "Inside the interval", kind="text"),
        *[Column("extrapolated", "Extrapolated", kind="text")] * bool(frame["extrapolated"].any()),
    ]
    note = (
        f"Measured values are the mean ± SD of n replicates. Relative error = |predicted − measured| / "
        f"|{first['denominator']}|. {frame['inside'].sum()} of {len(frame)} means fell inside their interval."
    )
    caption = "Predicted and measured properties of the confirmation runs"
    return Table("confirmation", caption, shown, columns, note, group="response", synthetic=spec.synthetic)
