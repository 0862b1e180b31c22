"""Numbers and units as people spell them: either decimal mark, thousands separators, "Slump (cm)"."""

import re
import unicodedata
from typing import NamedTuple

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
_BEFORE_RAISED = re.compile("(?<=[0-9])(?=[⁺⁻⁰¹²³⁴-⁹])")
_DASHES = str.maketrans("−–‐‑", "----")
_HEDGED = re.compile(
    r"(?:[<>≤≥~≈=]+|ca\.?|approx\.?|about) ?[-+−]?[.,]?\d.*|[-+−]?\d[\d.,]* ?(?:[*†?±(]|\+/-).*"
)

_SYMBOL = r"""(?:
    [pnuμmcdhkKMG]?(?:m|g|s|L|l|mol|M|N|Pa|pa|PA|J|W|Wh|V|A|Ah|Hz|S|Ω|[oO]hm|F|T|eV|bar|cal|Da|P|St|C|K)
    |(?:(?i:wt|vol|mol|at|mass|w|v)\.?\ ?)?[%‰](?:\ ?(?:wt|vol|mol|w/w|v/v)\.?)?
    |[°˚o]\ ?[CF]|°|Å|h|d|t|r
    |(?i:deg(?:rees?)?(?:\ ?[CF])?|rad|sec(?:ond)?s?|min(?:ute)?s?|hrs?|hours?|days?|weeks?|months?|years?
        |rpm|pp[mb]|phr|psi|ksi|pcf|atm|torr|mmhg|in|inch(?:es)?|ft|yd|lbs?|lbf|oz|cwt|gal|tons?|tonnes?|cc|kgf
        |eq|equiv|cycles|percent|db|a\.u\.|usd|eur|cny|rmb|kg|[mg]pa)
    |[$€£¥]|天|小时|分钟|秒|度|元
)(?:\^?[-−]?[1-4])?"""
_UNIT = re.compile(
    rf"(?:1/)?{_SYMBOL}(?:(?:\ ?[/·⋅*.]\ ?|\ |(?<=[NW])(?=m))\(?{_SYMBOL}\)?){{0,4}}", re.VERBOSE
)
_BRACKETED = re.compile(r"[(\[（【]((?:[^()\[\]（）【】]|\([^()]*\))+)[)\]）】]")
_AFTER_MARK = re.compile(r"(.+?)(?:, ?| / |/(?=[%℃°])| (?=[%℃°]))(.+)")
_POWER = re.compile(r"(?<=[a-zA-Z])\^?([-−]?[1-4])\b")
_RAISED = str.maketrans("-−1234", "⁻⁻¹²³⁴")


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
    plain = unicodedata.normalize("NFKC", _BEFORE_RAISED.sub("^", text)).translate(_DASHES)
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


def is_unit(text: str) -> bool:
    return len(text) < 30 and bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text.replace("º", "°"))))


def typeset(unit: str) -> str:
    """A unit as a journal prints it: kg/m3 becomes kg/m³, and Mpa becomes MPa."""
    unit = re.sub(r"\b([kMG])(?:pa|PA)\b", r"\1Pa", unit.replace("℃", "°C").replace("％", "%"))
    return _POWER.sub(lambda power: power[1].translate(_RAISED), unit)


def unit_in_cell(text: str) -> str:
    """The unit that a cell of a header holds and nothing else, with or without brackets; or ""."""
    inner = match[1].strip() if (match := _BRACKETED.fullmatch(text)) else text
    return inner if is_unit(inner) else ""


def label_and_unit(name: str) -> tuple[str, str]:
    """A column's name split in two. Without a unit, it is the name and ""."""
    for match in reversed(list(_BRACKETED.finditer(name))):
        label = " ".join(f"{name[: match.start()]} {name[match.end() :]}".split()).strip("_,/ ")
        if label and is_unit(match[1].strip()) and not _is_symbol(match[1].strip(), label):
            degrees = "°" if match[1] in ("C", "F") and label.lower().startswith("temp") else ""
            return label, degrees + typeset(match[1].strip())
    if (parts := _AFTER_MARK.fullmatch(name)) and is_unit(parts[2]) and not _is_symbol(parts[2], parts[1]):
        return parts[1], typeset(parts[2])
    return name, ""


def _is_symbol(text: str, label: str) -> bool:
    """In "Cement (C)" and "Time (t)", the letter abbreviates the label."""
    return len(text) == 1 and text.lower() == label[0].lower() and text not in "msghd"
