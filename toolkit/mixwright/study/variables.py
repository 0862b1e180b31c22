"""One column in its role: its values, and the keys that the study left out."""

from collections import Counter

import numpy as np
import pandas as pd

from ..errors import MixwrightError
from . import limits
from .cells import shown
from .columns import Column
from .levels import categorical, level_named
from .spec import Factor, Variable
from .units import label_and_unit

Values = tuple[np.ndarray | pd.Categorical, list[str]]  # With notes.


def factor_values(name: str, factor: Factor, column: Column) -> Values:
    worded = any(isinstance(level, str) for level in factor.levels or ())
    kind = factor.kind or ("number" if column.numeric and not worded else "category")
    if column.dates and not factor.kind:
        raise MixwrightError(
            f'Factor "{name}" holds dates, such as "{shown(next(iter(column.counts)))}". Give the time as a '
            'number of days, move the column to group, or set kind = "category".'
        )
    if kind == "number":
        if column.problem and not factor.kind:
            raise MixwrightError(f'{column.problem} If its values are names, set kind = "category" for it.')
        return _present(column.numbers(), f'Factor "{name}"'), []
    declared = [shown(level) for level in factor.levels or ()]
    values, notes = categorical(column, declared)
    fix = "If it names the rows, take it out of the factors, or make it the group."
    limits.refuse_past(limits.LEVELS, len(values.categories), "levels", f'Factor "{name}"', fix)
    unseen = [
        f'No row has the level "{level}" of "{name}".' for level in declared if level not in values.categories
    ]
    return _present(values, f'Factor "{name}"'), notes + unseen


def response_values(name: str, column: Column) -> Values:
    if not column.numeric and column.problem:
        first = next(
            position
            for position, word in enumerate(column.words)
            if word and np.isnan(column.values[position])
        )
        raise MixwrightError(
            f'Response "{name}" must hold numbers, but it has {"dates" if column.dates else "text"} such as '
            f'"{column.words[first]}" ({column.place(first)}). Score it in numbers, or make it a descriptor.'
        )
    return _present(column.numbers(), f'Response "{name}"'), []


def descriptor_values(column: Column) -> Values:
    return (column.numbers(), []) if column.numeric else categorical(column)


def completed_factor(factor: Factor, values: pd.Series) -> Factor:
    """With its kind, and with `levels` and `fixed` spelt as the table's levels are."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return factor.model_copy(update={"kind": "number"})
    levels = list(values.cat.categories)
    fixed = None if factor.fixed is None else level_named(shown(factor.fixed), levels) or factor.fixed
    return factor.model_copy(update={"kind": "category", "fixed": fixed, "levels": factor.levels and levels})


def captions(variables: dict[str, Variable], columns: dict[str, Column]) -> dict[str, dict[str, str | None]]:
    """Each variable's label and unit: the study's, or else what the header and the cells say."""
    split = {name: label_and_unit(name) for name in variables}
    counts = Counter(variable.label or split[name][0] for name, variable in variables.items())
    found = {}
    for name, variable in variables.items():
        label, unit = split[name]
        if variable.label:
            unit = "" if label_and_unit(variable.label)[1] else unit or columns[name].unit
        elif label != name and (counts[label] > 1 or variable.unit == ""):
            label, unit = name, ""  # Only their units tell "Dose (kg)" and "Dose (%)" apart.
        else:
            unit = unit or columns[name].unit
        found[name] = {
            "label": variable.label or (label if label != name else None),
            "unit": (unit or None) if variable.unit is None else variable.unit,
        }
    return found


def _present(values: np.ndarray | pd.Categorical, subject: str) -> np.ndarray | pd.Categorical:
    if pd.isna(values).all():
        raise MixwrightError(f"{subject} has no values: every cell is missing. Fill it, or leave it out.")
    return values
