"""Columns that name rows, samples or batches, and rows that look like one sample tested several times."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import quoted
from ..reading.columns import RawColumn
from ..reading.levels import categorical
from ..reading.table import RawTable
from ..stats.groups import alike, joined

# With fewer, the samples are better taken for the levels of a category.
FEWEST_GROUPS = 5

_THING = (
    "(?:mix(?:ture)?|sample|specimen|batch|lot|run|exp(?:eriment|t)?|test|trial|recipe|formulation|entry|row|"
    "record|case|serial|item|obs(?:ervation)?|article|paper|study|source|ref(?:erence)?|group|id|probe|amostra)"
)
_TAG = "(?:id|no|nr|num|number|name|code|label|index|order|#)"
_ID = re.compile(
    rf"{_THING}(?: ?{_TAG})?|{_TAG}|(?:.* )?id(?: .*)?|s ?no|sl no|std order|doi|rownames|unnamed \d+"
    r"|.*(?:编号|序号|样品号|试验号|批号)|样品|试样"
)
_REPLICATE = re.compile(rf"(?:rep|repeat|replicate|repetition|replica)(?: ?{_TAG})?|重复|平行样?")


def words_of(name: str) -> str:
    """A name in lower case with single spaces between its words: "MixID" and "mix_id" become "mix id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def is_id(column: RawColumn) -> bool:
    """By its name, unless its values are measurements: "NO" and "ID (mm)" with decimals are no ids."""
    if not _ID.fullmatch(words_of(column.name)) or re.search(r"[(\[].*[)\]]", column.name):
        return False
    whole = not column.numeric or bool((column.values[~np.isnan(column.values)] % 1 == 0).all())
    return whole or " " in words_of(column.name)


def identifiers(columns: list[RawColumn]) -> dict[str, str]:
    """The columns that identify rows, each with the reason."""
    reasons = {column.name: _reason(column) for column in columns}
    if len(columns) > 1 and _counts_rows(columns[0]):
        reasons[columns[0].name] = "it numbers the rows"
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(column: RawColumn) -> str | None:
    distinct, filled = len(column.counts), column.counts.total()
    if _REPLICATE.fullmatch(words_of(column.name)):
        return "it numbers the replicates"
    if is_id(column) and (distinct >= FEWEST_GROUPS or distinct == filled > 0):
        return "it is an id"
    if not column.numeric and not column.order and distinct == len(column.cells) >= FEWEST_GROUPS:
        return "it has other text in every row"
    return None


def _counts_rows(column: RawColumn) -> bool:
    """1, 2, 3 and so on, under a name that tells of no quantity."""
    nameless = re.fullmatch(r"Column [A-Z]+|\.*\d|X|[iIn№]", column.name) or len(column.cells) > 30
    steady = column.numeric and column.values[0] in (0, 1) and bool((np.diff(column.values) == 1).all())
    return bool(nameless) and steady and len(column.cells) >= FEWEST_GROUPS


class Grouping(NamedTuple):
    columns: list[str]
    reason: str


def guess_group(reading: RawTable, settings: pd.DataFrame, responses: list[str]) -> Grouping | None:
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
    # A series joins a good share of the rows, and far more than any other factor does by the way.
    if joins[first] < distinct / 4 or 3 * joins[second] > joins[first] or count < 2 * FEWEST_GROUPS:
        return None
    reason = f'many rows differ only in "{first}": the {len(settings)} rows are {count} samples'
    return Grouping([name for name in settings if name != first], reason)


def _specimens(settings: pd.DataFrame) -> Grouping | None:
    """Short runs of adjacent rows that differ only in what was measured on each specimen, such as density."""
    changes = {
        name: np.mean(np.diff(alike(settings[[name]])) != 0) if len(settings) > 1 else 0 for name in settings
    }
    # What is measured on each specimen changes from nearly every row to the next, and seldom repeats.
    measured = [
        name for name in settings if changes[name] > 0.75 and settings[name].nunique() > len(settings) / 3
    ]
    shared = [name for name in settings if name not in measured]
    samples = alike(settings[shared])
    count, runs = int(samples.max()) + 1, np.count_nonzero(np.diff(samples)) + 1
    # Specimens of a sample stand together, give or take a few retests, and a lab makes two to six of them.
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
