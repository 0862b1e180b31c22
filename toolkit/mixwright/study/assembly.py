"""Joins a study to its table, and checks that the two suit each other."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import MixwrightError, quoted
from ..reading.cells import shown
from ..reading.columns import RawColumn, cell_notes
from ..reading.grid import MOST_LEVELS, refuse_past
from ..reading.levels import categorical, level_named
from ..reading.numerals import label_and_unit
from ..reading.table import RawTable
from ..stats.groups import alike, joined
from ..stats.leaks import copies
from .dataset import Dataset, Origin
from .samples import guess_group
from .spec import ROLES, Factor, Spec, Variable, roles_of, toml_line

Values = tuple[np.ndarray | pd.Categorical, list[str]]  # With notes.


def assembled(
    spec: Spec, reading: RawTable, origins: tuple[Origin, ...] = (), rows: Ints | None = None
) -> Dataset:
    """`rows` are the numbers of the table's rows, if it holds only some of the user's."""
    columns = _columns(spec, reading)
    grouping = [reading.column(name, "group") for name in spec.group]
    found = {name: factor_values(name, factor, columns[name]) for name, factor in spec.factors.items()}
    found |= {name: descriptor_values(columns[name]) for name in spec.descriptors}
    found |= {name: response_values(name, columns[name]) for name in spec.responses}
    if spec.responses:  # One may still be curing while others are measured.
        _present(np.hstack([found[name][0] for name in spec.responses]), f"Response {quoted(spec.responses)}")
    if spec.block is not None:
        found[spec.block] = _block_values(columns[spec.block])
    frame = pd.DataFrame({name: values for name, (values, _) in found.items()})
    frame.index = pd.RangeIndex(1, len(frame) + 1, name="row") if rows is None else pd.Index(rows, name="row")
    notes = [
        *reading.layout,
        *cell_notes(columns.values()),
        *(note for _, column_notes in found.values() for note in column_notes),
        *_constant_notes(frame, spec),
        *_leak_notes(frame, spec),
        # Each of several files may number its runs from 1, so their ids say nothing of samples.
        *_group_notes(frame, spec, reading if len(origins) < 2 else RawTable({}, ())),
    ]
    settings = alike(frame[list(spec.factors)])
    stated = pd.Series(_stated_groups(grouping), frame.index) if grouping else None
    groups = pd.Series(settings if stated is None else joined(settings, stated.to_numpy()), frame.index)
    completed = _completed(spec, columns, frame)
    return Dataset(completed, frame, groups, tuple(notes), origins=origins, stated_groups=stated)


def _columns(spec: Spec, reading: RawTable) -> dict[str, RawColumn]:
    """The table's column for each of the study's names."""
    columns: dict[str, RawColumn] = {}
    roles: dict[str, str] = {}
    for name, role in roles_of(spec):
        column = reading.column(name, role)
        earlier = roles.get(column.name)
        if role == "group":  # Samples may be told apart by columns of any role but the block's.
            roles.setdefault(column.name, role)
        elif earlier:
            where = f"twice in {role}" if earlier == role else f"in both {earlier} and {role}"
            raise MixwrightError(f'Column "{column.name}" is {where}. A column has one role; keep one.')
        else:
            columns[name], roles[column.name] = column, role
    for name, factor in spec.factors.items():
        parts = [part.name for own in factor.columns or () if (part := reading.find(own))]
        if taken := [own for own in parts if roles.get(own) in ("factors", "responses")]:
            raise MixwrightError(
                f'Column "{taken[0]}" is in both {roles[taken[0]]} and the columns of "{name}". Keep one.'
            )
    return columns


def _completed(spec: Spec, columns: dict[str, RawColumn], frame: pd.DataFrame) -> Spec:
    factors = {name: completed_factor(factor, frame[name]) for name, factor in spec.factors.items()}
    units = {name: column.unit for name, column in columns.items()}
    return captioned(spec.model_copy(update={"factors": factors}), units)


def captioned(spec: Spec, units: Mapping[str, str]) -> Spec:
    """With the labels and units that the names hold. `units` are those that the table's cells give."""
    words = _captions({**spec.factors, **spec.responses, **spec.descriptors}, units)
    return spec.model_copy(
        update={
            role: {name: each.model_copy(update=words[name]) for name, each in getattr(spec, role).items()}
            for role in ROLES
        }
    )


def _stated_groups(grouping: list[RawColumn]) -> Ints:
    if empty := [column.name for column in grouping if not column.counts]:
        raise MixwrightError(f"The group column {quoted(empty)} has no values. Fill it, or leave it out.")
    names = pd.DataFrame({column.name: categorical(column)[0] for column in grouping})
    return alike(names)


def _block_values(column: RawColumn) -> Values:
    values, notes = categorical(column)
    subject = f'The block "{column.name}"'
    refuse_past(
        MOST_LEVELS, len(values.categories), "levels", subject, "If it names samples, make it the group."
    )
    if gaps := int(pd.isna(_present(values, subject)).sum()):
        notes.append(f"{subject} is missing in {gaps} of {len(values)} rows, which count as one more block.")
    return values, notes


def _constant_notes(frame: pd.DataFrame, spec: Spec) -> list[str]:
    distinct = frame.nunique()
    effects = dict.fromkeys(spec.factors, ", so its effect cannot be learnt")
    effects |= dict.fromkeys(spec.responses, ", so there is nothing to predict")
    return [
        f'"{name}" is {shown(frame[name].dropna().iloc[0])} in every row that has it{effects.get(name, "")}.'
        if count
        else f'"{name}" has no values.'
        for name, count in distinct.items()
        if count < 2
    ]


def _leak_notes(frame: pd.DataFrame, spec: Spec) -> list[str]:
    numbers = frame[list(spec.factors)].select_dtypes("number")
    return [
        f'The factor "{factor}" gives the response "{response}" exactly, so a good score proves nothing. If '
        "one was computed from the other, move the factor to descriptors."
        for response in spec.responses
        for factor in copies(frame[response], numbers)
    ]


def _group_notes(frame: pd.DataFrame, spec: Spec, reading: RawTable) -> list[str]:
    """What `init` would have set, for a study that says nothing of groups."""
    if "group" in spec.model_fields_set:
        return []
    taken = [
        column.name for name, role in roles_of(spec) if role != "factors" and (column := reading.find(name))
    ]
    guess = guess_group(reading, frame[list(spec.factors)], taken)
    if guess is None:
        return []
    return [
        f"The study has no group, but {guess.reason}. For scores that hold for a new sample, set "
        f"{toml_line('group', guess.columns)}."
    ]


def factor_values(name: str, factor: Factor, column: RawColumn) -> Values:
    worded = any(isinstance(level, str) for level in factor.levels or ())
    if factor.columns and factor.kind == "number":
        raise MixwrightError(f'Factor "{name}" has columns, which makes it a category. Leave its kind out.')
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
    refuse_past(MOST_LEVELS, len(values.categories), "levels", f'Factor "{name}"', fix)
    unseen = [
        f'No row has the level "{level}" of "{name}".' for level in declared if level not in values.categories
    ]
    return _present(values, f'Factor "{name}"'), notes + unseen


def response_values(name: str, column: RawColumn) -> Values:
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
    return column.numbers(), []


def descriptor_values(column: RawColumn) -> Values:
    return (column.numbers(), []) if column.numeric else categorical(column)


def completed_factor(factor: Factor, values: pd.Series) -> Factor:
    """With its kind, and with `levels` and `fixed` spelt as the table's levels are. No row need have them."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return factor.model_copy(update={"kind": "number"})
    levels = [shown(level) for level in factor.levels or values.cat.categories]
    fixed = None if factor.fixed is None else level_named(shown(factor.fixed), levels) or factor.fixed
    return factor.model_copy(update={"kind": "category", "fixed": fixed, "levels": factor.levels and levels})


def _captions(variables: dict[str, Variable], units: Mapping[str, str]) -> dict[str, dict[str, str | None]]:
    """Each variable's label and unit: the study's, or else what the header and the cells say."""
    split = {name: label_and_unit(name) for name in variables}
    counts = Counter(variable.label or split[name][0] for name, variable in variables.items())
    found = {}
    for name, variable in variables.items():
        label, unit = split[name]
        if variable.label:
            unit = "" if label_and_unit(variable.label)[1] else unit or units.get(name, "")
        elif label != name and (counts[label] > 1 or variable.unit == ""):
            label, unit = name, ""  # Only their units tell "Dose (kg)" and "Dose (%)" apart.
        else:
            unit = unit or units.get(name, "")
        found[name] = {
            "label": variable.label or (label if label != name else None),
            "unit": (unit or None) if variable.unit is None else variable.unit,
        }
    return found


def _present(values: np.ndarray | pd.Categorical, subject: str) -> np.ndarray | pd.Categorical:
    if pd.isna(values).all():
        raise MixwrightError(f"{subject} has no values: every cell is missing. Fill it, or leave it out.")
    return values
