"""The levels of a category, from the ways they were typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd

from ..errors import MixwrightError, quoted, unknown
from .cells import folded, shown, some, squeezed
from .columns import RawColumn
from .numerals import numeral

_ELEMENTS = (
    "A[cglrsu]|B[aeir]?|C[adelorsu]?|Dy|E[ru]|Fe?|G[ade]|H[efgo]?|I[nr]?|Kr?|L[aiu]|M[gno]|N[abdei]?|Os?|"
    "P[bdrt]?|R[behu]|S[bceimnr]?|T[abehilm]|U|V|W|Yb?|Z[nr]"
)
_CHEMICAL = re.compile(rf"(?:(?:{_ELEMENTS})\d*)+")


def categorical(column: RawColumn, declared: Sequence[str] = ()) -> tuple[pd.Categorical, list[str]]:
    """The column as a category, and notes on the spellings that were joined or kept apart.

    With `declared`, these are the levels and their order, and any other is an error.
    """
    # A declared level is never a gap, even if it is called "NA".
    words = [
        cell if cell in declared else word for cell, word in zip(column.cells, column.words, strict=True)
    ]
    counts = Counter(shown(word) for word in words if word)
    if declared:
        names = {word: _known(word, declared, column, words.index(word)) for word in counts}
    else:
        names = _usual_spellings(counts)
    seen = set(names.values())
    order = [level for level in declared or column.order or sorted(seen, key=_natural) if level in seen]
    values = pd.Categorical([names.get(shown(word)) for word in words], list(dict.fromkeys(order)))
    return values, _joined_notes(column.name, names) + ([] if declared else _apart_notes(column.name, order))


def level_named(text: str, levels: Sequence[str]) -> str | None:
    """The one level that `text` spells, if there is one."""
    for key in (str, squeezed, _number_or_folded):
        if len(alike := [level for level in levels if key(level) == key(text)]) == 1:
            return alike[0] if key is not _number_or_folded or not _are_chemicals([text, *alike]) else None
    return None


def _known(word: str, levels: Sequence[str], column: RawColumn, position: int) -> str:
    level = level_named(word, levels)
    if level is None:
        error = unknown("level", word, levels)
        raise MixwrightError(f'Column "{column.name}", {column.place(position)}: {error}')
    return level


def _number_or_folded(text: str) -> str | float:
    found = numeral(text)
    return float(found.point) if found and found.point and not found.unit else folded(text)


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Each spelling's level, which is named by its commonest spelling."""
    families: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in counts.items():
        families[folded(word)][squeezed(word)] += count
    meaningful = {key for key, family in families.items() if len(family) > 1 and _case_matters(family)}
    usual: dict[str, str] = {}
    return {
        word: usual.setdefault(squeezed(word) if folded(word) in meaningful else folded(word), word)
        for word, _ in counts.most_common()
    }


def _case_matters(family: Counter[str]) -> bool:
    """Co is not CO. Codes of one or two letters, such as Aa and aa, differ too if each is used repeatedly."""
    word = next(iter(family))
    short = sum(map(str.isalpha, word)) <= 2 and word.lower() not in ("no", "on", "ok", "y", "n")
    return _are_chemicals(family) or (short and min(family.values()) > 1)


def _are_chemicals(words: Iterable[str]) -> bool:
    return all(_CHEMICAL.fullmatch(squeezed(word)) for word in words)


def _natural(level: str) -> tuple[float, list[str | int]]:
    """Numbers by value, then words alphabetically with M2 before M10."""
    value = _number_or_folded(level)
    parts = re.split(r"([0-9]{1,18})", level.casefold())
    chunks = [int(part) if position % 2 else part for position, part in enumerate(parts)]
    return (value if isinstance(value, float) else float("inf"), [*chunks[:-1], f"{chunks[-1]}\0{level}"])


def _joined_notes(name: str, names: dict[str, str]) -> list[str]:
    joined = [f'"{word}" as "{level}"' for word, level in names.items() if word != level]
    return [f'In "{name}", read {some(joined, 8)}.'] if joined else []


def _apart_notes(name: str, levels: list[str]) -> list[str]:
    counts = Counter(map(folded, levels))
    alike = [level for level in levels if counts[folded(level)] > 1]
    advice = "If they are one level, spell them alike."
    note = f'In "{name}", {quoted(alike)} differ in letter case only and are kept apart. {advice}'
    return [note] if alike else []
