"""A first guess at what each column of a table is, given its responses."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..errors import MixwrightError
from . import limits
from .columns import Column
from .groups import alike
from .identifiers import identifiers, words_of
from .leaks import copies, made_from
from .reading import Reading
from .units import label_and_unit

# Factors are set aside, those with most gaps first, until this share of the rows is complete.
_COMPLETE = 0.75
_OUTCOME = re.compile(
    r"(?:.* )?(?:strength|modulus|yield|conversion|selectivity|stability|slump|flow|hardness|toughness|"
    r"elongation|efficiency|purity|shrinkage|roughness|gwp|cost)(?: .*)?|.*(?:强度|模量|转化率|选择性|收率|产率)"
)
_SETTING = re.compile(
    r"\b(?:rate|gas|air|feed|ionic|field|fineness|cement|fib(?:er|re)|steel|aggregate|class|grade)\b"
)
_STATISTIC = re.compile(
    r"(?:.* )?(?:std|stdev|sd|sem|variance|cov|uncertainty)|(?:#|n|no|number) of (?:meas|rep|spec|test).*"
)
_REMARKS = re.compile(r"notes?|comments?|remarks?|observations|operator|备注")
_OUTPUTS = re.compile(r"outputs?|responses?|results?|targets?|outcomes?")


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
    factors = [column.name for column in others if column.name not in unused]
    if not factors:
        reasons = " ".join(f'"{name}": {reason}.' for name, reason in list(unused.items())[:10])
        raise MixwrightError(f"No column is left to be a factor. {reasons or 'All of them are responses.'}")
    descriptors: dict[str, str] = {}
    rules: list[Callable[[Reading, list[str], list[str]], dict[str, str]]]
    rules = [_named_outcomes, _placed_outcomes, _giveaways, _restatements, _sparse]
    for rule in rules:
        limits.refuse_past(
            limits.FACTORS, len(factors), "possible factors", "The table", "Remove some columns."
        )
        found = rule(reading, factors, responses)
        if len(found) < len(factors):
            descriptors |= found
            factors = [name for name in factors if name not in found]
    return Roles(factors, descriptors, unused)


def _why_unusable(column: Column) -> str | None:
    distinct = len(set(column.words) - {""})
    if column.numeric and column.problem:
        return f"it cannot be read yet. {column.problem.removesuffix('.')}"
    if distinct < 2:
        return "it has one value only" if distinct else "it is empty"
    if column.dates:
        return "it holds dates"
    prose = distinct > limits.LEVELS or distinct > max(10, column.counts.total() / 2)
    if not column.numeric and (prose or _REMARKS.fullmatch(words_of(column.name))):
        return "it is free text"
    return None


def _is_measured(column: Column) -> bool:
    """A setting takes a few values again and again, and a measurement does not."""
    return column.numeric and len(column.counts) > min(12, column.counts.total() / 2)


def _label(name: str) -> str:
    return words_of(label_and_unit(name)[0])


def _stem(name: str) -> str:
    """What "Strength2 (psi)", "Strength (mean)" and "Strength at 28 days" share."""
    bare = words_of(re.sub(r"[(\[（].*?[)\]）]", " ", name))
    return " ".join(re.sub(r"\d+|\b(?:mean|avg|average|rep|at|d|days?|deg)\b", " ", bare).split())


def _named_outcomes(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
    stems = {_stem(name): name for name in responses if len(_stem(name)) > 2}
    found = {}
    for name, column in ((name, reading.columns[name]) for name in factors):
        if _OUTPUTS.fullmatch(words_of(column.banner)):
            found[name] = f'it stands under the heading "{column.banner}"'
        elif column.numeric and _STATISTIC.fullmatch(_label(name)) and len(_label(name)) > 2:
            found[name] = "it describes the measurements"
        elif _is_measured(column) and _stem(name) in stems:
            found[name] = f'it looks like another measurement of "{stems[_stem(name)]}"'
        elif _is_measured(column) and _OUTCOME.fullmatch(_label(name)) and not _SETTING.search(_label(name)):
            found[name] = "its name suggests a result"
    return found


def _placed_outcomes(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
    """Labs put the settings on one side of a table and the results on the other."""
    position = {name: index for index, name in enumerate(reading.columns)}
    first = min(position[name] for name in responses)
    after = [name for name in factors if position[name] > first]
    measured = [name for name in after if _is_measured(reading.columns[name])]
    if len(after) < len(factors):
        results = 2 * len(measured) > len(after)
    else:  # The responses come first, so only a replicated design after them shows where they end.
        settings = reading.frame[after[len(measured) :]]
        designed = settings.shape[1] > 1 and 2 * (alike(settings).max() + 1) <= len(settings)
        results = designed and measured == after[: len(measured)]
    return dict.fromkeys(measured if results else (), "it stands among the results, and looks measured")


def _giveaways(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
    """Columns from which a response can be computed. Of a pair, it is the one with more distinct values."""
    numbers = reading.frame[factors].select_dtypes("number")
    found = {}
    for response in responses:
        target = reading.frame[response]
        found |= dict.fromkeys(copies(target, numbers), f'it is "{response}" on another scale')
        for pair in made_from(target, numbers):
            partner, name = sorted(pair, key=lambda name: len(reading.columns[name].counts))
            if _is_measured(reading.columns[name]) and partner not in found:
                found[name] = f'"{response}" can be computed from it and "{partner}"'
    return found


def _restatements(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
    """A factor that others determine would share their credit, and recipes could contradict themselves."""
    numbers = reading.frame[factors].select_dtypes("number")
    found = {}
    for position, name in enumerate(numbers):
        if earlier := copies(numbers[name], numbers.iloc[:, :position]):
            found[name] = f'it is "{earlier[0]}" on another scale'
        elif re.search(r"/|ratio|比", label_and_unit(name)[0].lower()):
            for first, second in made_from(numbers[name], numbers.drop(columns=[name, *found]))[:1]:
                found[name] = f'it is computed from "{first}" and "{second}"'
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
