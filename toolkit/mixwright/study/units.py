"""Recognising a unit, so that "Slump (cm)" has one and "Strength (mean)" has none."""

import re
import unicodedata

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
