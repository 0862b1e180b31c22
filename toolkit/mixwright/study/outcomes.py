"""Other results in a table. As factors they would flatter a model, and no recipe could set them.

Each rule gets the table, the factors so far and the responses, and gives its reason for each column it finds.
"""

import re

from .columns import Column
from .groups import alike
from .identifiers import words_of
from .leaks import copies, made_from
from .reading import Reading
from .units import label_and_unit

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


def _is_measured(column: Column) -> bool:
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


def named_outcomes(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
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


def placed_outcomes(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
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


def giveaways(reading: Reading, factors: list[str], responses: list[str]) -> dict[str, str]:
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
