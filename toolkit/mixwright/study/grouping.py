"""A first guess at the `group` key: which rows are one sample, tested several times."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import quoted
from .groups import alike, joined
from .identifiers import FEWEST_GROUPS, is_id
from .levels import categorical
from .reading import Reading


class Grouping(NamedTuple):
    columns: list[str]
    reason: str


def guess_group(reading: Reading, settings: pd.DataFrame, responses: list[str]) -> Grouping | None:
    """None if rows with the same factors, which always share a fold, are all that belong together."""
    ids = [column for name, column in reading.columns.items() if is_id(column) and name not in responses]
    names = pd.DataFrame({column.name: categorical(column)[0] for column in ids})
    return _repeating_id(names, settings) or _series(settings) or _specimens(settings)


def _count(table: pd.DataFrame) -> int:
    return int(alike(table).max()) + 1


def _repeating_id(ids: pd.DataFrame, settings: pd.DataFrame) -> Grouping | None:
    """The id that joins most rows and still leaves enough groups."""
    same = alike(settings)
    counts = {name: int(joined(same, alike(ids[[name]])).max()) + 1 for name in ids}
    useful = [name for name, count in counts.items() if FEWEST_GROUPS <= count <= same.max()]
    if not useful:
        return None
    name = min(useful, key=counts.__getitem__)
    return Grouping([name], f'"{name}" repeats: the {len(ids)} rows are {counts[name]} samples')


def _series(settings: pd.DataFrame) -> Grouping | None:
    """Rows that differ in one factor only, such as age. In a designed grid, the other factors do so too."""
    if settings.shape[1] < 2:
        return None
    distinct = _count(settings)
    joins = {name: distinct - _count(settings.drop(columns=name)) for name in settings}
    first, second = sorted(joins, key=joins.__getitem__, reverse=True)[:2]
    count = distinct - joins[first]
    if joins[first] < distinct / 4 or 3 * joins[second] > joins[first] or count < 2 * FEWEST_GROUPS:
        return None
    reason = f'many rows differ only in "{first}": the {len(settings)} rows are {count} samples'
    return Grouping([name for name in settings if name != first], reason)


def _specimens(settings: pd.DataFrame) -> Grouping | None:
    """Short runs of adjacent rows that differ only in what was measured on each specimen, such as density."""
    changes = {
        name: np.mean(np.diff(alike(settings[[name]])) != 0) if len(settings) > 1 else 0 for name in settings
    }
    measured = [
        name for name in settings if changes[name] > 0.75 and settings[name].nunique() > len(settings) / 3
    ]
    shared = [name for name in settings if name not in measured]
    samples = alike(settings[shared])
    count, runs = int(samples.max()) + 1, np.count_nonzero(np.diff(samples)) + 1
    if (
        not measured
        or count < 2 * FEWEST_GROUPS
        or runs > 1.2 * count
        or not 1.5 <= len(settings) / count <= 6
    ):
        return None
    reason = (
        f"neighbouring rows differ only in {quoted(measured)}: the {len(settings)} rows are {count} samples"
    )
    return Grouping(shared, reason)
