"""Columns that name rows, samples or batches, and rows that look like one sample tested several times."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import quoted
from ..reading.columns import RawColumn
from ..reading.numerals import label_and_unit
from ..reading.table import RawTable
from ..stats.groups import alike, joined
from ..stats.leaks import MOST_SETTINGS, is_many_valued

FEWEST_GROUPS = 8  # With fewer, no model can be scored.
MOST_SPECIMENS = 6  # A lab makes two to six of one mix.

_THING = (
    "(?:mix(?:ture)?|sample|specimen|batch|lot|run|exp(?:eriment|t)?|test|trial|recipe|formulation|entry|row|"
    "record|case|serial|item|obs(?:ervation)?|article|paper|study|source|ref(?:erence)?|group|id|probe|"
    "amostra|condition|series|authors?|citation|publication)"
)
_TAG = "(?:id|no|nr|num|number|name|code|label|index|order|#)"
_ID = re.compile(
    rf"{_THING}(?: ?{_TAG})?|{_TAG}|(?:.* )?id(?: .*)?|s ?no|sl no|std order|doi|rownames|unnamed \d+"
    r"|.*(?:编号|序号|[品样验批组]号)|样品|试样"
)
_REPLICATE = re.compile(rf"(?:rep|repeat|replicate|repetition|replica)(?: ?{_TAG})?|重复|平行样?")
_READING = re.compile(rf"(?:measurement|reading|scan|injection)(?: ?{_TAG})?")


def words_of(name: str) -> str:
    """A name in lower case with single spaces between its words: "MixID" and "mix_id" become "mix id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def patterns(table: pd.DataFrame) -> int:
    """The number of distinct rows."""
    return int(alike(table).max()) + 1 if len(table) else 0


def fingerprints(table: pd.DataFrame) -> Ints:
    """(n, p) random numbers, equal for equal cells. Their sums tell rows apart quickly, by any columns."""
    random = np.random.default_rng(0)
    codes = (pd.factorize(column)[0] for _, column in table.items())
    return np.column_stack([random.integers(2**54, size=len(table) + 1)[each] for each in codes])


def determines(codes: Ints, values: pd.Series) -> bool:
    """Whether rows with the same code have the same value."""
    return bool(values.groupby(codes).nunique().max() <= 1)


def is_replicated(rows: int, distinct: int) -> bool:
    """Whether as many rows are repeats as when half of the runs are made twice."""
    return rows >= 1.5 * distinct


def stand_together(codes: Ints) -> bool:
    """Whether rows with the same code are neighbours, give or take a few retests."""
    return bool(np.count_nonzero(np.diff(codes)) + 1 <= 1.2 * (codes.max() + 1))


def is_id(column: RawColumn) -> bool:
    """By its name, unless its values are measurements: "NO" and "ID (mm)" with decimals are no ids."""
    if not _ID.fullmatch(words_of(column.name)) or re.search(r"[(\[].*[)\]]", column.name):
        return False
    whole = not column.numeric or bool((column.values[~np.isnan(column.values)] % 1 == 0).all())
    return whole or " " in words_of(column.name)


def is_counter(column: RawColumn) -> bool:
    """Whether it holds 1, 2, 3 and so on, or from 0 if it goes far, of which few are lacking, and no unit."""
    if not column.numeric or column.unit or label_and_unit(column.name)[1]:
        return False
    levels = np.unique(column.values[~np.isnan(column.values)])
    if len(levels) < 2 or (levels % 1).any():
        return False
    return (levels[0] == 1 or (levels[0] == 0 and len(levels) > MOST_SETTINGS)) and len(
        levels
    ) > 0.8 * levels[-1]


def identifiers(reading: RawTable, names: list[str]) -> dict[str, str]:
    """Those of `names` that identify rows or samples, each with the reason."""
    found = {name: reason for name in names if (reason := _reason(reading.columns[name]))}
    table = reading.frame[[name for name in names if name not in found]]
    counters = [name for name in table if is_counter(reading.columns[name])]
    # In a uniform design, each factor takes the levels from 1 to n once.
    if len(counters) < table.shape[1]:
        found |= {name: reason for name in counters if (reason := _counting(table, name))}
    return found


def _reason(column: RawColumn) -> str | None:
    distinct, words = len(column.counts), words_of(column.name)
    if _REPLICATE.fullmatch(words):
        return "it numbers the replicates"
    if _READING.fullmatch(words) and is_counter(column):
        return "it numbers the readings"
    if is_id(column):
        return "it is an id"
    if not column.numeric and not column.order and distinct == len(column.cells) > 4:
        return "it has other text in every row"
    return None


def _counting(table: pd.DataFrame, name: str) -> str | None:
    """What a column of 1, 2, 3 counts. A factor with such levels is crossed with others, and fixes none."""
    codes, count = alike(table[[name]]), table[name].nunique()
    others = table.drop(columns=name)
    if count == len(table):
        nameless = re.fullmatch(r"Column [A-Z]+|\.*\d|X|[iIn№]", name)
        first = name == table.columns[0] and count > 30 and table[name].is_monotonic_increasing
        designed = count >= FEWEST_GROUPS and (others.nunique() <= count / 2).sum() > 1
        return "it numbers the rows" if (nameless and count > 4) or first or designed else None
    fixed = others[[other for other in others if determines(codes, others[other])]]
    # Settings are numbered in any order, while what follows from a factor rises or falls with it.
    unrelated = (fixed.rank().corrwith(table[name].rank()).abs() < 1 - 1e-9).sum() if fixed.size else 0
    names_settings = count > 4 and unrelated > 1 and 2 * patterns(fixed) > count
    return (
        "it numbers the samples"
        if names_settings or (count > MOST_SETTINGS and stand_together(codes))
        else None
    )


class Grouping(NamedTuple):
    columns: list[str]
    reason: str

    @property
    def note(self) -> str:
        return f"Set group, because {self.reason}. Each stays in one fold, so scores are for a new sample."


def guess_group(reading: RawTable, settings: pd.DataFrame, taken: list[str]) -> Grouping | None:
    """None if rows with the same factors are independent runs, and no others belong together.

    `taken` are the columns with another role, such as the responses.
    """
    others = [name for name in reading.columns if name not in taken]
    reasons = identifiers(reading, [name for name in others if reading.columns[name].counts])
    ids = [name for name, reason in reasons.items() if not re.search("replicates|readings", reason)]
    ids = [name for name in ids if name not in settings]  # No level of a factor can be held out whole.
    counted = "it numbers the readings" in reasons.values()
    return (
        _repeating_id(reading.frame[ids], settings, joining=True)
        or _series(settings)
        or _specimens(settings)
        or _repeating_id(reading.frame[ids], settings, joining=False)
        or _readings(settings, counted)
    )


def _repeating_id(ids: pd.DataFrame, settings: pd.DataFrame, joining: bool) -> Grouping | None:
    """The id that leaves fewest groups, but enough. It joins settings, or else only the rows of one run."""
    same = alike(settings)
    counts = {name: int(joined(same, alike(ids[[name]])).max()) + 1 for name in ids}
    useful = [
        name
        for name, count in counts.items()
        if count >= FEWEST_GROUPS
        and (count <= same.max() if joining else is_replicated(len(ids), patterns(ids[[name]])))
    ]
    if not useful:
        return None
    name = min(useful, key=counts.__getitem__)
    return Grouping([name], f'"{name}" repeats: the {len(ids)} rows are {counts[name]} samples')


def _series(settings: pd.DataFrame) -> Grouping | None:
    """Rows that differ in one factor only, such as age. In a designed grid, the other factors do so too."""
    if settings.shape[1] < 2:
        return None
    marks = fingerprints(settings)
    rows = marks.sum(axis=1)
    distinct = len(np.unique(rows))
    joins = {name: distinct - len(np.unique(rows - own)) for name, own in zip(settings, marks.T, strict=True)}
    first, second = sorted(joins, key=joins.__getitem__, reverse=True)[:2]
    count = distinct - joins[first]
    # A series joins a good share of the rows, and far more than any other factor does by the way.
    if joins[first] < distinct / 4 or 3 * joins[second] > joins[first] or count < FEWEST_GROUPS + 2:
        return None
    reason = f'many rows differ only in "{first}": the {len(settings)} rows are {count} samples'
    return Grouping([name for name in settings if name != first], reason)


def _specimens(settings: pd.DataFrame) -> Grouping | None:
    """Short runs of adjacent rows that differ only in what was measured on each specimen, such as density."""
    # What is measured on each specimen changes from nearly every row to the next, and seldom repeats.
    measured = [
        name
        for name in settings
        if is_many_valued(settings[name])
        and np.count_nonzero(np.diff(alike(settings[[name]]))) > 0.75 * (len(settings) - 1)
        and settings[name].nunique() > len(settings) / 3
    ]
    shared = [name for name in settings if name not in measured]
    samples = alike(settings[shared])
    count = int(samples.max()) + 1
    few_each = is_replicated(len(settings), count) and len(settings) <= MOST_SPECIMENS * count
    if not (measured and count >= FEWEST_GROUPS and few_each and stand_together(samples)):
        return None
    reason = (
        f"neighbouring rows differ only in {quoted(measured)}: the {len(settings)} rows are {count} samples"
    )
    return Grouping(shared, reason)


def _readings(settings: pd.DataFrame, counted: bool) -> Grouping | None:
    """Rows that a column numbers as readings, or more of them on end than a lab makes specimens."""
    runs = alike(settings)
    count = int(runs.max()) + 1
    many = len(settings) > MOST_SPECIMENS * count and stand_together(runs)
    if count < FEWEST_GROUPS or not (many or (counted and count < len(settings))):
        return None
    return Grouping(list(settings), f"the {len(settings)} rows look like repeated readings of {count} runs")
