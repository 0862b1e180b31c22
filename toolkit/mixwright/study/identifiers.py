"""Columns that name rows, samples or batches, and so are no settings."""

import re
import unicodedata

import numpy as np

from .columns import Column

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


def is_id(column: Column) -> bool:
    """By its name, unless its values are measurements: "NO" and "ID (mm)" with decimals are no ids."""
    if not _ID.fullmatch(words_of(column.name)) or re.search(r"[(\[].*[)\]]", column.name):
        return False
    whole = not column.numeric or bool((column.values[~np.isnan(column.values)] % 1 == 0).all())
    return whole or " " in words_of(column.name)


def identifiers(columns: list[Column]) -> dict[str, str]:
    """The columns that identify rows, each with the reason."""
    reasons = {column.name: _reason(column) for column in columns}
    if len(columns) > 1 and _counts_rows(columns[0]):
        reasons[columns[0].name] = "it numbers the rows"
    return {name: reason for name, reason in reasons.items() if reason}


def _reason(column: Column) -> str | None:
    distinct, filled = len(column.counts), column.counts.total()
    if _REPLICATE.fullmatch(words_of(column.name)):
        return "it numbers the replicates"
    if is_id(column) and (distinct >= FEWEST_GROUPS or distinct == filled > 0):
        return "it is an id"
    if not column.numeric and not column.order and distinct == len(column.cells) >= FEWEST_GROUPS:
        return "it has other text in every row"
    return None


def _counts_rows(column: Column) -> bool:
    """1, 2, 3 and so on, under a name that tells of no quantity."""
    nameless = re.fullmatch(r"Column [A-Z]+|\.*\d|X|[iIn№]", column.name) or len(column.cells) > 30
    steady = column.numeric and column.values[0] in (0, 1) and bool((np.diff(column.values) == 1).all())
    return bool(nameless) and steady and len(column.cells) >= FEWEST_GROUPS
