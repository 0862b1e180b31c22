"""The columns that only keep the books of an experiment: ids, counters, blocks, dates and remarks."""

import re

import numpy as np
import pandas as pd
from scipy import special

from ..reading.cells import folded
from ..reading.columns import RawColumn
from ..reading.grid import MOST_LEVELS
from ..reading.table import RawTable
from ..stats.groups import alike
from ..stats.leaks import MOST_SETTINGS, is_many_valued
from ..study.samples import (
    FEWEST_GROUPS,
    determines,
    identifiers,
    is_counter,
    is_id,
    is_replicated,
    patterns,
    words_of,
)

# What Minitab, Design-Expert and JMP write beside a plan: by its header, or else by its cells.
_PLAN_HEADER = re.compile(r"(?:pt|point|space|build) type|cent(?:er|re) ?(?:pt|point)|whole plots?|subplots?")
_PLAN_CELL = re.compile(
    r"(?i)[-+−0a]{2,}|fact(?:orial)?|cent(?:er|re|edge)|axial(?:cb)?|vertex|ibfact|interior"
)
_BLOCK = re.compile(r"(?:random )?(?:blocks?|blk|bloco|bloque|区组)(?: (?:no|id|number))?")
_BATCH = re.compile(r"(?:batch|lot|day|week|round)(?: (?:no|id|number))?|批次|批号")
_SOURCE = re.compile(r"article|paper|study|ref|author|doi|citation|publication")
_REMARKS = re.compile(r"notes?|comments?|remarks?|observations|operator|备注")


def bookkeeping(
    reading: RawTable, names: list[str], responses: list[str]
) -> tuple[dict[str, str], str | None]:
    """The columns that are no part of the experiment, with the reasons, and the one that names its blocks."""
    unused = {name: reason for name in names if (reason := _why_unusable(reading.columns[name]))}
    blocks = [name for name in names if name not in unused and _BLOCK.fullmatch(words_of(name))]
    ids = identifiers(reading, [name for name in names if name not in blocks and name not in unused])
    # Free text that is named as an id, such as a citation, is one.
    ids |= {
        name: "it is an id"
        for name in unused
        if unused[name] == "it is free text" and is_id(reading.columns[name])
    }
    rest = [name for name in names if name not in (*unused, *ids, *blocks)]
    described = _described_ids(reading, [reading.columns[name] for name in rest], list(ids))
    unused |= {text: f'it describes "{name}"' for text, name in described.items()}
    settings = reading.frame[[name for name in rest if name not in described]]
    batches = (
        name for name in (*ids, *settings) if _is_batch(reading.columns[name], reading.frame, settings)
    )
    block = next(iter(blocks), None) or next(batches, None)
    unused |= dict.fromkeys(blocks[1:], f'"{block}" is the block')
    for name in ids:
        if name not in (block, *described.values()) and not _names_levels(reading, name, settings):
            unused[name] = ids[name]
    left = [name for name in names if name not in unused and name != block]
    return unused | _replicate_counters(reading, left, responses), block


def _tells_nothing(frame: pd.DataFrame, name: str, settings: pd.DataFrame) -> bool:
    """Whether a column repeats, and fixes none of the settings."""
    codes = alike(frame[[name]])
    repeats = is_replicated(len(frame), frame[name].nunique())
    return repeats and not any(determines(codes, settings[other]) for other in settings if other != name)


def _is_batch(column: RawColumn, frame: pd.DataFrame, settings: pd.DataFrame) -> bool:
    """A batch, lot or day in which several settings were run. Days 7, 14 and 28 are ages."""
    named = _BATCH.fullmatch(words_of(column.name)) and (
        is_id(column) or is_counter(column) or not column.numeric
    )
    if not named:
        return False
    others = settings.drop(columns=column.name, errors="ignore")
    few = len(column.counts) < FEWEST_GROUPS or patterns(others) <= MOST_SETTINGS >= len(column.counts)
    return bool(few and others.size) and _tells_nothing(frame, column.name, others)


def _names_levels(reading: RawTable, name: str, settings: pd.DataFrame) -> bool:
    """Whether an id, such as "Mix" with A, B and C, is all that the table says of what was made."""
    column = reading.columns[name]
    if not is_id(column) or _SOURCE.match(words_of(name)) or len(column.counts) > MOST_LEVELS:
        return False
    few = len(column.counts) < FEWEST_GROUPS or patterns(settings) <= MOST_SETTINGS
    return few and _tells_nothing(reading.frame, name, settings)


def _replicate_counters(reading: RawTable, names: list[str], responses: list[str]) -> dict[str, str]:
    """1, 2, 3 within each setting. The last factor of a grid may look the same, but it moves a response."""
    frame = reading.frame
    counters = [name for name in names if is_counter(reading.columns[name])]
    if len(counters) != 1 or len(names) < 2:  # Several are the coded levels of a design.
        return {}
    (name,) = counters
    runs = alike(frame[[each for each in names if each != name and not is_many_valued(frame[each])]])
    counts = (frame.groupby(runs).cumcount() + 1 == frame[name]).all() and runs.max() + 1 >= FEWEST_GROUPS
    if not counts or any(_moves(frame[name], frame[response], runs) for response in responses):
        return {}
    return {name: "it counts the rows of each setting, and moves no response"}


def _moves(levels: pd.Series, y: pd.Series, runs: np.ndarray) -> bool:
    """By the F test of a two-way layout. A mere counter passes one time in twenty, and does no harm."""
    within = (y - y.groupby(runs).transform("mean")).dropna()
    effects = within.groupby(levels).transform("mean")
    df = levels.nunique() - 1
    rest_df, rest = len(within) - (runs.max() + 1) - df, ((within - effects) ** 2).sum()
    return (
        rest_df < 1
        or rest == 0
        or special.fdtrc(df, rest_df, (effects**2).sum() / df / (rest / rest_df)) < 0.05
    )


def _described_ids(reading: RawTable, candidates: list[RawColumn], unused: list[str]) -> dict[str, str]:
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


def _is_prose(column: RawColumn) -> bool:
    return len(column.counts) > min(MOST_LEVELS, max(10, column.counts.total() / 2))


def _why_unusable(column: RawColumn) -> str | None:
    if len(distinct := {folded(word) for word in set(column.words) - {""}}) < 2:
        return "it has one value only" if distinct else "it is empty"
    if column.dates or re.fullmatch(r"(?:.* )?(?:date|datum|timestamp)|.*日期", words_of(column.name)):
        return "it holds dates"
    coded = not column.numeric and all(_PLAN_CELL.fullmatch(word) for word in distinct)
    if _PLAN_HEADER.fullmatch(words_of(column.name)) or (
        coded and words_of(column.name) in ("type", "pattern")
    ):
        return "it describes the plan"
    if not column.numeric and (_is_prose(column) or _REMARKS.fullmatch(words_of(column.name))):
        return "it is free text"
    return None
