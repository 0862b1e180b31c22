"""Numbers as people spell them: either decimal mark, thousands separators, and a unit beside them."""

import re
import unicodedata
from typing import NamedTuple

from .units import is_unit

_PLAIN = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}")
_PARTS = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?(?P<digits>[.,]?[0-9](?:[0-9.,'’]| (?=[0-9]{3}))*)"
    r"(?:(?:[eE]| ?[×x*·] ?10\^)(?P<power>[-+]?[0-9]+))? ?(?P<unit>.*)"
)
_SPELLINGS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{other} '’])(?:[0-9]{{2,3}}\1)*[0-9]{{3}})(?:[{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
_RAISED = re.compile("(?<=[0-9])(?=[⁺⁻⁰¹²³⁴-⁹])")
_DASHES = str.maketrans("−–‐‑", "----")
_HEDGED = re.compile(
    r"(?:[<>≤≥~≈=]+|ca\.?|approx\.?|about) ?[-+−]?[.,]?\d.*|[-+−]?\d[\d.,]* ?(?:[*†?±(]|\+/-).*"
)


class Numeral(NamedTuple):
    """A number in Python's spelling, with its printed digits, under each decimal mark that it can have."""

    point: str | None
    comma: str | None
    unit: str = ""

    def under(self, mark: str) -> str | None:
        return self.point if mark == "." else self.comma

    @property
    def proves(self) -> str | None:
        """The decimal mark, if only one fits."""
        return "." if self.comma is None else "," if self.point is None else None

    @property
    def ambiguous(self) -> bool:
        return self.proves is None and self.point != self.comma


def numeral(text: str) -> Numeral | None:
    """The ways to read `text` as a number, or None."""
    if _PLAIN.fullmatch(text):
        whole = "." not in text or _THOUSANDS.fullmatch(text)
        return Numeral(text, text.replace(".", "") if whole else None)
    plain = unicodedata.normalize("NFKC", _RAISED.sub("^", text)).translate(_DASHES)
    parts = _PARTS.fullmatch(plain.removeprefix("'"))
    if not parts or (parts["unit"] and not _is_unit_of(plain, parts["unit"])):
        return None
    point, comma = (_spelt(parts, mark) for mark in ".,")
    unit = re.sub(r"^(day|hour|week|month|year|minute|second)$", r"\1s", parts["unit"] or parts["currency"])
    return Numeral(point, comma, unit) if point or comma else None


def is_hedged(text: str) -> bool:
    """Whether `text` is a number with a reservation, such as >100 or 12.5 (est.)."""
    return bool(_HEDGED.fullmatch(text))


def _is_unit_of(text: str, unit: str) -> bool:
    """Codes such as 1A and 3M are names, whereas 3 M is a concentration."""
    return is_unit(unit) and not re.fullmatch(r"[0-9]+[A-Z]+[0-9]?", text)


def _spelt(parts: re.Match[str], mark: str) -> str | None:
    grouped_power = parts["power"] and not parts["digits"].replace(mark, "").isdigit()
    if grouped_power or not _SPELLINGS[mark].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^0-9{mark}]", "", parts["digits"]).replace(",", ".")
    return parts["sign"] + digits + (f"e{parts['power']}" if parts["power"] else "")
