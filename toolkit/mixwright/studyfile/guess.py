"""A first guess at what each column of a table is, given its responses.

Each rule gets the table, the factors so far and the responses, and gives its reason for each column it finds.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted
from ..reading.cells import folded
from ..reading.columns import RawColumn
from ..reading.grid import MOST_FACTORS, MOST_LEVELS, refuse_past
from ..reading.numerals import label_and_unit
from ..reading.table import RawTable
from ..stats.collinearity import copies, made_from, parts_of
from ..stats.groups import alike
from ..study.samples import identifiers, is_id, words_of

# Factors are set aside, those with most gaps first, until this share of the rows is complete.
_COMPLETE = 0.75
_REMARKS = re.compile(r"notes?|comments?|remarks?|observations|operator|备注")
_CODED = re.compile(
    r"(?:.* )?(?:type|kind|source|supplier|brand|variety|genot[iy]p[eo]|lane|block|code|method|machine|"
    r"category)|.*(?:类型|种类)"
)

_OUTCOME = re.compile(
    r"(?:.* )?(?:strength|modulus|yield|conversion|selectivity|stability|slump|flow|hardness|toughness|"
    r"elongation|efficiency|purity|shrinkage|roughness|recovery|gwp|cost)(?: .*)?|"
    r".*(?:强度|模量|转化率|选择性|收率|产率)"
)
_SETTING = re.compile(
    r"\b(?:rate|gas|air|feed|ionic|field|fineness|cement|fib(?:er|re)|steel|aggregate|class|grade)\b"
)
_STATISTIC = re.compile(
    r"(?:.* )?(?:std|stdev|sd|sem|variance|cov|uncertainty)|(?:#|n|no|number) of (?:meas|rep|spec|test).*"
)
_VERDICT = re.compile(r"(?:.* )?(?:passed|pass fail|result|verdict|failure mode)")
_OUTPUTS = re.compile(r"outputs?|responses?|results?|targets?|outcomes?")


@dataclass(frozen=True)
class Roles:
    """`descriptors` and `unused` give the reason why each of their columns is no factor."""

    factors: list[str]
    descriptors: dict[str, str]
    unused: dict[str, str]


def guess_roles(reading: RawTable, responses: list[str]) -> Roles:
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
    refuse_past(MOST_FACTORS, len(factors), "possible factors", "The table", "Remove some columns.")
    descriptors: dict[str, str] = {}
    for rule in (named_results, placed_results, leaking_columns, _restatements, _sparse):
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


def is_coded(column: RawColumn) -> bool:
    """Whether a factor's numbers are only names, as in "Supplier" with 1, 2 and 3."""
    few = len(column.counts) <= 12 and not (np.nan_to_num(column.values) % 1).any()
    return is_id(column) or (few and bool(_CODED.fullmatch(words_of(column.name))))


def _problem(column: RawColumn) -> str | None:
    return column.problem if column.numeric else None


def _require_readable(factors: list[RawColumn]) -> None:
    """A bad cell must not cost the study a factor, as it would if the column were set aside as sparse."""
    if problems := [problem for column in factors if not is_coded(column) and (problem := _problem(column))]:
        raise MixwrightError(problems[0])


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
    if not column.numeric and (_is_prose(column) or _REMARKS.fullmatch(words_of(column.name))):
        return "it is free text"
    return None


def _restatements(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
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


def _sparse(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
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


def _is_measured(column: RawColumn) -> bool:
    """A setting takes a few values again and again, and a measurement does not."""
    return column.numeric and len(column.counts) > min(12, column.counts.total() / 2)


def _label(name: str) -> str:
    return words_of(label_and_unit(name)[0])


def _stem(name: str) -> str:
    """What "Strength2 (psi)", "Strength (mean)" and "Strength at 28 days" share."""
    bare = words_of(re.sub(r"[(\[（].*?[)\]）]", " ", name))
    return " ".join(re.sub(r"\d+|\b(?:mean|avg|average|rep|at|d|days?|deg)\b", " ", bare).split())


def _names_result(label: str) -> bool:
    """The strength of a fibre, or a flow rate, is a setting."""
    return bool(_OUTCOME.fullmatch(label)) and not _SETTING.search(label)


def named_results(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    banners = {_stem(reading.columns[name].banner): name for name in responses}
    if {_stem(reading.columns[name].banner) for name in factors} <= set(banners):
        banners = {}  # A heading over the whole table tells nothing.
    stems = {
        stem: name for stem, name in (banners | {_stem(name): name for name in responses}).items() if stem[2:]
    }
    found = {}
    for name, column in ((name, reading.columns[name]) for name in factors):
        if _OUTPUTS.fullmatch(words_of(column.banner)):
            found[name] = f'it stands under the heading "{column.banner}"'
        elif column.numeric and _STATISTIC.fullmatch(_label(name)) and len(_label(name)) > 2:
            found[name] = "it describes the measurements"
        elif _is_measured(column) and {_stem(name), _stem(column.banner)} & set(stems):
            response = stems.get(_stem(name)) or stems[_stem(column.banner)]
            found[name] = f'it looks like another measurement of "{response}"'
        elif _VERDICT.fullmatch(_label(name)) or (_is_measured(column) and _names_result(_label(name))):
            found[name] = "its name suggests a result"
    return found


def placed_results(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    """Labs put the settings on one side of a table and the results on the other."""
    position = {name: index for index, name in enumerate(reading.columns)}
    first = min(position[name] for name in responses)
    measured = [name for name in factors if _is_measured(reading.columns[name])]
    settings = [name for name in factors if name not in measured]
    if len(settings) > 1 and all(position[name] < position[settings[0]] for name in (*measured, *responses)):
        # The results come first. Only a replicated design after them can show that they are all results.
        found = measured if 2 * (alike(reading.frame[settings]).max() + 1) <= len(reading.frame) else []
    else:
        after = [name for name in factors if position[name] > first]
        found = [name for name in after if name in measured]
        found = found if len(after) < min(len(factors), 2 * len(found)) else []
    return dict.fromkeys(found, "it stands among the results, and looks measured")


def leaking_columns(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    """Columns from which a response can be computed. Of a pair, it is the one with more distinct values."""
    numbers = reading.frame[factors].select_dtypes("number")
    found: dict[str, str] = {}
    for response in responses:
        target = reading.frame[response]
        found |= dict.fromkeys(copies(target, numbers), f'it is "{response}" on another scale')
        for pair in made_from(target, numbers):
            partner, name = sorted(pair, key=lambda name: len(reading.columns[name].counts))
            if _is_measured(reading.columns[name]) and partner not in found:
                found[name] = f'"{response}" can be computed from it and "{partner}"'
    return found
