"""A first guess at what each column of a table is, given its responses."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted
from . import limits
from .cells import folded
from .columns import Column
from .groups import alike
from .identifiers import identifiers, is_id, words_of
from .leaks import copies, made_from, parts_of
from .outcomes import giveaways, named_outcomes, placed_outcomes
from .reading import Reading
from .units import label_and_unit

# Factors are set aside, those with most gaps first, until this share of the rows is complete.
_COMPLETE = 0.75
_REMARKS = re.compile(r"notes?|comments?|remarks?|observations|operator|备注")
_CODED = re.compile(
    r"(?:.* )?(?:type|kind|source|supplier|brand|variety|genot[iy]p[eo]|lane|block|code|method|machine|"
    r"category)|.*(?:类型|种类)"
)


@dataclass(frozen=True)
class Roles:
    """`descriptors` and `unused` give the reason why each of their columns is no factor."""

    factors: list[str]
    descriptors: dict[str, str]
    unused: dict[str, str]


def guess_roles(reading: Reading, responses: list[str]) -> Roles:
    others = [column for name, column in reading.columns.items() if name not in responses]
    unused = {column.name: reason for column in others if (reason := _why_unusable(column))}
    unused |= identifiers(others)
    for text, id_name in _described_ids(
        reading, [c for c in others if c.name not in unused], list(unused)
    ).items():
        unused.pop(id_name, None)
        unused[text] = f'it describes "{id_name}"'
    factors = [column.name for column in others if column.name not in unused]
    if not factors:
        reasons = " ".join(f'"{name}": {reason}.' for name, reason in list(unused.items())[:10])
        raise MixwrightError(f"No column is left to be a factor. {reasons or 'All of them are responses.'}")
    limits.refuse_past(limits.FACTORS, len(factors), "possible factors", "The table", "Remove some columns.")
    descriptors: dict[str, str] = {}
    for rule in (named_outcomes, placed_outcomes, giveaways, _restatements, _sparse):
        if rule is _sparse:
            _require_readable([reading.columns[name] for name in factors])
        if len(found := rule(reading, factors, responses)) < len(factors):
            descriptors |= found
            factors = [name for name in factors if name not in found]
    unreadable = {name: problem for name in descriptors if (problem := _problem(reading.columns[name]))}
    unused |= {
        name: f"{descriptors.pop(name)}. {problem.rstrip('.')}" for name, problem in unreadable.items()
    }
    return Roles(factors, descriptors, unused)


def is_coded(column: Column) -> bool:
    """Whether a factor's numbers are only names, as in "Supplier" with 1, 2 and 3."""
    few = len(column.counts) <= 12 and not (np.nan_to_num(column.values) % 1).any()
    return is_id(column) or (few and bool(_CODED.fullmatch(words_of(column.name))))


def _problem(column: Column) -> str | None:
    return column.problem if column.numeric else None


def _require_readable(factors: list[Column]) -> None:
    """A bad cell must not cost the study a factor, as it would if the column were set aside as sparse."""
    if problems := [problem for column in factors if not is_coded(column) and (problem := _problem(column))]:
        raise MixwrightError(problems[0])


def _described_ids(reading: Reading, candidates: list[Column], unused: list[str]) -> dict[str, str]:
    """Columns of long text that an id determines. The id says as much, and fits on an axis."""
    ids = [name for name in unused if is_id(reading.columns[name]) and not _is_prose(reading.columns[name])]
    wordy = [
        c.name for c in candidates if not c.numeric and np.mean([len(str(cell)) for cell in c.counts]) > 30
    ]
    frame = reading.frame
    return {
        text: name
        for text in wordy
        for name in ids
        if alike(frame[[name, text]]).max() == alike(frame[[name]]).max()
    }


def _is_prose(column: Column) -> bool:
    return len(column.counts) > min(limits.LEVELS, max(10, column.counts.total() / 2))


def _why_unusable(column: Column) -> str | None:
    if len(distinct := {folded(word) for word in set(column.words) - {""}}) < 2:
        return "it has one value only" if distinct else "it is empty"
    if column.dates or re.fullmatch(r"(?:.* )?(?:date|datum|timestamp)|.*日期", words_of(column.name)):
        return "it holds dates"
    if not column.numeric and (_is_prose(column) or _REMARKS.fullmatch(words_of(column.name))):
        return "it is free text"
    return None


def _restatements(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
    """A factor that others determine would share their credit, and recipes could contradict themselves."""
    numbers = reading.frame[factors].select_dtypes("number")
    found = {}
    for position, name in enumerate(numbers):
        if earlier := copies(numbers[name], numbers.iloc[:, :position]):
            found[name] = f'it is "{earlier[0]}" on another scale'
        elif re.search(r"/|ratio|比", label_and_unit(name)[0].lower()):
            for first, second in made_from(numbers[name], numbers.drop(columns=name))[:1]:
                found[name] = f'it is computed from "{first}" and "{second}"'
        elif parts := parts_of(numbers[name], numbers.drop(columns=[name, *found])):
            found[name] = f"it is the sum of {quoted(parts)}"
    return found


def _sparse(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
    """A row with a missing factor is lost to every model."""
    gaps: pd.DataFrame = reading.frame[factors].isna()[reading.frame[responses].notna().any(axis=1)]
    found = {}
    while gaps.shape[1] > 1 and gaps.any(axis=1).mean() > 1 - _COMPLETE:
        worst = gaps.sum().idxmax()
        found[worst] = (
            f"it is missing in {gaps[worst].sum()} of {len(gaps)} rows, which the models would lose"
        )
        gaps = gaps.drop(columns=worst)
    return found
