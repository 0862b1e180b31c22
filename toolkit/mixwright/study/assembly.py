"""Joins a study to its table, and checks that the two suit each other."""

import pandas as pd

from ..arrays import Ints
from ..errors import MixwrightError, quoted
from .cells import shown
from .columns import Column
from .conventions import cell_notes
from .dataset import Dataset
from .grouping import guess_group
from .groups import alike, joined
from .leaks import copies
from .levels import categorical
from .reading import Reading
from .spec import ROLES, Spec
from .toml_text import toml_line
from .variables import captions, completed_factor, descriptor_values, factor_values, response_values


def assembled(spec: Spec, reading: Reading) -> Dataset:
    columns = _columns(spec, reading)
    grouping = [reading.column(name, "group") for name in spec.group]
    found = {name: factor_values(name, factor, columns[name]) for name, factor in spec.factors.items()}
    found |= {name: descriptor_values(columns[name]) for name in spec.descriptors}
    found |= {name: response_values(name, columns[name]) for name in spec.responses}
    frame = pd.DataFrame({name: values for name, (values, _) in found.items()})
    frame.index = pd.RangeIndex(1, len(frame) + 1, name="row")
    notes = [
        *reading.layout,
        *cell_notes(columns.values()),
        *(note for _, column_notes in found.values() for note in column_notes),
        *_constant_notes(frame, spec),
        *_leak_notes(frame, spec),
        *_group_notes(frame, spec, reading),
    ]
    groups = pd.Series(_groups(frame[list(spec.factors)], grouping), frame.index)
    return Dataset(_completed(spec, columns, frame), frame, groups, tuple(notes))


def _columns(spec: Spec, reading: Reading) -> dict[str, Column]:
    """The table's column for each of the study's names."""
    columns: dict[str, Column] = {}
    roles: dict[str, str] = {}
    for role in ROLES:
        for name in getattr(spec, role):
            column = columns[name] = reading.column(name, role)
            if earlier := roles.get(column.name):
                where = f"twice in {role}" if earlier == role else f"in both {earlier} and {role}"
                raise MixwrightError(f'Column "{column.name}" is {where}. A column has one role; keep one.')
            roles[column.name] = role
    return columns


def _completed(spec: Spec, columns: dict[str, Column], frame: pd.DataFrame) -> Spec:
    factors = {name: completed_factor(factor, frame[name]) for name, factor in spec.factors.items()}
    tables = {role: getattr(spec, role) for role in ROLES} | {"factors": factors}
    words = captions({**factors, **spec.responses, **spec.descriptors}, columns)
    return spec.model_copy(
        update={
            role: {name: variable.model_copy(update=words[name]) for name, variable in table.items()}
            for role, table in tables.items()
        }
    )


def _groups(factors: pd.DataFrame, grouping: list[Column]) -> Ints:
    if not grouping:
        return alike(factors)
    if empty := [column.name for column in grouping if not column.counts]:
        raise MixwrightError(f"The group column {quoted(empty)} has no values. Fill it, or leave it out.")
    names = pd.DataFrame({column.name: categorical(column)[0] for column in grouping})
    return joined(alike(factors), alike(names))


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


def _group_notes(frame: pd.DataFrame, spec: Spec, reading: Reading) -> list[str]:
    """What `init` would have set, for a study that says nothing of groups."""
    if "group" in spec.model_fields_set:
        return []
    guess = guess_group(reading, frame[list(spec.factors)], list(spec.responses))
    if guess is None:
        return []
    return [
        f"The study has no group, but {guess.reason}. For scores that hold for a new sample, set "
        f"{toml_line('group', guess.columns)}."
    ]
