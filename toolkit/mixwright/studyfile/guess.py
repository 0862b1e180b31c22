"""A first guess at what each column of a table is, given its responses.

Each rule gets the table, the factors so far and the responses, and gives its reason for each column it finds.
A column in doubt is no factor: a result among the factors flatters every score, and a lost setting does not.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import MixwrightError, quoted
from ..reading.columns import RawColumn
from ..reading.grid import MOST_FACTORS, refuse_past
from ..reading.numerals import label_and_unit
from ..reading.table import RawTable
from ..stats.groups import alike
from ..stats.leaks import copies, is_many_valued, made_from, parts_of, product_of
from ..study.materials import is_property, materials
from ..study.samples import (
    Grouping,
    guess_group,
    is_id,
    patterns,
    words_of,
)
from .bookkeeping import bookkeeping
from .evidence import outside_the_design, responding, varying_between_replicates

_SIEVE = re.compile(r"(?i)passing|retained|sieve|筛")
_CODED = re.compile(
    r"(?:.* )?(?:type|kind|source|supplier|brand|variety|genot[iy]p[eo]|lane|code|method|machine|"
    r"category)|.*(?:类型|种类)"
)

_OUTCOME = re.compile(
    r"(?:.* )?(?:strength|modulus|yield|conversion|selectivity|stability|slump|flow|hardness|toughness|"
    r"elongation|efficiency|purity|shrinkage|roughness|recovery|gwp|cost|uts)(?: .*)?|"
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
    """`factors` have their keys. `materials`, `descriptors` and `unused` give a reason for each name."""

    factors: dict[str, dict[str, Any]]
    materials: dict[str, str]
    descriptors: dict[str, str]
    unused: dict[str, str]
    block: str | None
    grouping: Grouping | None

    @property
    def notes(self) -> list[str]:
        """A sentence on each guess that is no plain factor, but for the group."""
        notes = [f'"{name}" is a category, since {reason}.' for name, reason in self.materials.items()]
        notes += [f'"{self.block}" is the block, which is no part of a recipe.'] if self.block else []
        for verdict, reasons in (("Not a factor", self.descriptors), ("Left out", self.unused)):
            for reason in dict.fromkeys(reasons.values()):
                notes.append(
                    f"{verdict}: {quoted(name for name in reasons if reasons[name] == reason)} ({reason})."
                )
        return notes


def guess_roles(reading: RawTable, responses: list[str]) -> Roles:
    others = [name for name in reading.columns if name not in responses]
    unused, block = bookkeeping(reading, others, responses)
    factors = [name for name in others if name not in unused and name != block]
    if not factors:
        reasons = " ".join(f'"{name}": {reason}.' for name, reason in list(unused.items())[:10])
        raise MixwrightError(f"No column is left to be a factor. {reasons or 'All of them are responses.'}")
    refuse_past(MOST_FACTORS, len(factors), "possible factors", "The table", "Remove some columns.")
    descriptors: dict[str, str] = {}
    rules = (named_results, placed_results, leaking_columns, _restatements, _measured, _properties)
    for rule in (*rules, _undesigned, _responding, _sparse):
        if rule is _sparse:
            _require_readable([reading.columns[name] for name in factors])
        if len(found := rule(reading, factors, responses)) < len(factors):
            descriptors |= found
            factors = [name for name in factors if name not in found]
    grouping = guess_group(
        reading, reading.frame[factors], [*responses, *descriptors, *filter(None, [block])]
    )
    unreadable = {name: problem for name in descriptors if (problem := _problem(reading.columns[name]))}
    unused |= {
        name: f"{descriptors.pop(name)}. {problem.rstrip('.')}" for name, problem in unreadable.items()
    }
    return Roles(*_factor_keys(reading, factors), descriptors, unused, block, grouping)


def _factor_keys(reading: RawTable, factors: list[str]) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    """Each factor's keys, with one factor for the columns of a material, and the reason for each material."""
    table = reading.frame[factors]
    keys: dict[str, dict[str, Any]] = {}
    reasons = {}
    sets = {name: names for names in materials(table) for name in names}
    for name in factors:
        if name not in sets:
            if not is_coded(reading.columns[name]) and is_property(table, name):
                reasons[name] = f"its {table[name].nunique()} values look measured, each on one material"
            keys[name] = {"kind": "category"} if name in reasons or is_coded(reading.columns[name]) else {}
        elif name == sets[name][0]:
            word = "Gradation" if all(_SIEVE.search(own) for own in sets[name]) else "Material"
            numbered = (word, *(f"{word} {number}" for number in range(2, len(reading.columns) + 2)))
            own = next(each for each in numbered if each not in keys and not reading.find(each))
            keys[own] = {"columns": sets[name]}
            reasons[own] = (
                f"{quoted(sets[name])} take only {patterns(table[sets[name]].dropna())} patterns together"
            )
    return keys, reasons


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


def _restatements(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    """A factor that others determine would share their credit, and recipes could contradict themselves."""
    numbers = reading.frame[factors].select_dtypes("number")
    found = {}
    # Ranks pick out the few pairs that are worth a closer look.
    close = np.tril(numbers.rank().corr().abs() > 0.5, -1)
    for name, candidates in zip(numbers, close, strict=True):
        if earlier := copies(numbers[name], numbers.loc[:, candidates]):
            found[name] = f'it is "{earlier[0]}" on another scale'
    for name in reversed(numbers.columns):
        if name not in found and (parts := product_of(numbers[name], numbers.drop(columns=[name, *found]))):
            members = [each for each in numbers if each in (name, *parts)]
            computed = _likeliest_computed(numbers[members])
            found[computed] = f"it is computed from {quoted(each for each in members if each != computed)}"
    for name in numbers:
        if name not in found and (parts := parts_of(numbers[name], numbers.drop(columns=[name, *found]))):
            found[name] = f"it is the sum of {quoted(parts)}"
    return found


def _likeliest_computed(related: pd.DataFrame) -> str:
    """Each gives the others. It is the one named as their ratio, or with most values, or else the last."""

    def is_ratio(name: str) -> bool:
        letters = re.fullmatch(r"(\w)\w{0,2} ?/ ?(\w)\w{0,2}", label_and_unit(name)[0].lower())
        initials = {other[0].lower() for other in related if other != name}
        return bool(re.search("ratio|比", name.lower()) or (letters and set(letters.groups()) <= initials))

    return str(max(reversed(related.columns), key=lambda name: (is_ratio(name), related[name].nunique())))


def _measured(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    found = varying_between_replicates(reading.frame[factors])
    return dict.fromkeys(found, "it varies between replicates, so it was measured")


def _properties(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    """Where a column of text names each pattern of a material, that name is the better factor."""
    table = reading.frame[factors]
    found: dict[str, str] = {}
    for names in materials(table):
        texts = (name for name in names if not reading.columns[name].numeric)
        if key := next(
            (name for name in texts if table[name].nunique() == patterns(table[names].dropna())), None
        ):
            found |= {name: f'each level of "{key}" has one value of it' for name in names if name != key}
    return found


def _undesigned(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    table = reading.frame[factors]
    for first, *others in materials(table):
        table = table.assign(**{first: alike(table[[first, *others]])}).drop(columns=others)
    reason = "the other columns are a whole design without it, so it was measured or computed"
    return dict.fromkeys(outside_the_design(table), reason)


def _responding(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    found = responding(reading.frame[factors])
    return dict.fromkeys(found, "it stands last, and follows from the settings as a result does")


def _sparse(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    """Gaps in a factor can be filled, but not from fewer values than there are gaps."""
    gaps: pd.DataFrame = reading.frame[factors].isna()[reading.frame[responses].notna().any(axis=1)]
    counts = gaps.sum()
    return {
        name: f"it is missing in {counts[name]} of {len(gaps)} rows"
        for name in factors
        if 2 * counts[name] > len(gaps)
    }


def _is_measured(column: RawColumn) -> bool:
    return column.numeric and is_many_valued(pd.Series(column.values))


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
    # The results begin at a column that is named as one, if only measurements lie between it and a response.
    named = named_results(reading, [name for name in position if name not in responses], responses)
    last = max((position[name] for name in settings if position[name] < first), default=-1)
    first = min(
        [
            first,
            *(
                position[name]
                for name in named
                if position[name] > last and position[name] > position[factors[0]]
            ),
        ]
    )
    if len(settings) > 1 and all(position[name] < position[settings[0]] for name in (*measured, *responses)):
        # The results come first. Only a replicated design after them can show that they are all results.
        found = measured if 2 * (alike(reading.frame[settings]).max() + 1) <= len(reading.frame) else []
    else:
        after = [name for name in factors if position[name] > first]
        found = [name for name in after if name in measured]
        found = found if len(after) < min(len(factors), 2 * len(found)) else []
    return dict.fromkeys(found, "it stands among the results, and looks measured")


def leaking_columns(reading: RawTable, factors: list[str], responses: list[str]) -> dict[str, str]:
    """Columns of many values from which a response was computed."""
    numbers = reading.frame[factors].select_dtypes("number")
    found: dict[str, str] = {}
    for response in responses:
        target, others = reading.frame[response], reading.frame[responses].drop(columns=response)
        same = copies(target, numbers)
        # The first of the settings may give one response, such as a cost. The other responses still need it.
        if same == factors[:1] and len(responses) > 1:
            continue
        found |= dict.fromkeys(same, f'it is "{response}" on another scale')
        rest = numbers.drop(columns=list(found))
        members = made_from(target, rest) or (made_from(target, rest.join(others)) if others.size else [])
        if set(members) != set(factors):
            found |= dict.fromkeys(
                _results_among(members, rest), f'"{response}" can be computed from {quoted(members)}'
            )
    return found


def _results_among(members: list[str], factors: pd.DataFrame) -> list[str]:
    """Of two, one is often a setting by which the other was divided, as in a yield per dose."""
    own = [name for name in members if name in factors]
    if len(members) == 2 and own:
        fewest = min(own, key=lambda name: factors[name].nunique())
        if len(own) == 1 or factors[fewest].nunique() < 0.9 * factors[fewest].count():
            own.remove(fewest)
    return [name for name in own if is_many_valued(factors[name])]
