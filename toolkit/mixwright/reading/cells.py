"""The text of one cell: tidying and comparing it, marks for no value, durations, and escaping formulas."""

import datetime
import re
import unicodedata
from collections.abc import Sequence

# Text is a str. A number that the source itself stores as a number is a float, and has no spelling.
Cell = str | float

# A plain negative number is no formula, and stays a number for other readers of our files.
_FORMULA = re.compile(r"'*(?!-[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?\Z)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ufffe\uffff]")
_LOOSE_SPACE = re.compile(r"(?<!\d) | (?!\d)")

# Among numbers, these can only mean that there is none. Among words, "None" and "NA" may be levels.
_NO_NUMBER = {
    "na",
    "n/a",
    "n.a.",
    "nan",
    "<na>",
    "null",
    "none",
    "missing",
    "-",
    "--",
    "–",
    "—",
    "/",
    "?",
    ".",
}
_NO_VALUE = re.compile(r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|NaN|nan|<NA>")
_NOT_AVAILABLE = {"NA", "N/A", "N/a", "n/a", "n.a.", "NULL", "null"}

_CLOCK = re.compile(r"([0-9]+):([0-5][0-9])(?::([0-5][0-9]))?(\.[0-9]+)?")
_SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "秒"], 1),
    **dict.fromkeys(["min", "mins", "minute", "minutes", "分钟"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours", "小时"], 3600),
    **dict.fromkeys(["d", "day", "days", "天"], 86400),
}
_MINUTES_FIRST = re.compile(r"(?i)(?<![:\w])(?:mm?|min):(?:ss?|sec)\b")


def escape_cell(text: str) -> str:
    """`text` with an apostrophe in front if a spreadsheet would take it for a formula.

    Text that looks already escaped gets one more, which makes `unescape_cell` an exact inverse.
    """
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    """The inverse of `escape_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def tidy(text: str) -> str:
    """`text` on one line, with single spaces, composed accents and no invisible characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def squeezed(text: str) -> str:
    """What is left of a name without its spacing, full-width forms and final full stop."""
    plain = tidy(unicodedata.normalize("NFKC", text).replace("_", " "))
    return _LOOSE_SPACE.sub("", plain).removesuffix(".") or plain


def folded(text: str) -> str:
    """Equal for two spellings of one name."""
    return squeezed(text).casefold()


def shown(cell: Cell) -> str:
    """A cell as text, with 12.0 as 12."""
    return cell if isinstance(cell, str) else repr(float(cell) + 0.0).removesuffix(".0")


def letters(position: int) -> str:
    """A spreadsheet's name for the column at a 0-based position: A, ..., Z, AA."""
    before, last = divmod(position, 26)
    return (letters(before - 1) if before else "") + chr(ord("A") + last)


def some(items: list[str], most: int = 4) -> str:
    """The first few items, and how many follow."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def means_no_value(text: str) -> bool:
    return bool(_NO_VALUE.fullmatch(text))


def means_no_number(text: str) -> bool:
    return text.casefold() in _NO_NUMBER or means_no_value(text)


def may_mean_no_level(text: str) -> bool:
    """Whether `text` is a gap among words too, in a table that uses it for gaps among numbers."""
    return text in _NOT_AVAILABLE


def clock(value: datetime.time | datetime.timedelta) -> str:
    """As hh:mm:ss, with any fraction of a second."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value, None) - datetime.datetime.min
    minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
    sign = "-" if value.total_seconds() < 0 else ""
    return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


def durations(cells: Sequence[Cell], name: str, unit: str) -> tuple[dict[Cell, float], str]:
    """The number for each cell that is a duration, and their unit: the header's `unit`, or else minutes.

    There are none unless they outnumber the column's other words.
    """
    words = {cell for cell in cells if isinstance(cell, str) and cell and not means_no_number(cell)}
    found = [parts for word in words if (parts := _CLOCK.fullmatch(word))]
    if 2 * len(found) <= len(words) or _are_ratios(found):
        return {}, unit
    minutes_first = _SECONDS.get(unit.lower(), 3600) <= 60 or bool(_MINUTES_FIRST.search(f"{name} {unit}"))
    unit = unit if unit.lower() in _SECONDS else "min"
    size = _SECONDS[unit.lower()]
    return {parts[0]: float(f"{_seconds(parts, minutes_first) / size:.15g}") for parts in found}, unit


def _are_ratios(found: list[re.Match[str]]) -> bool:
    """No part of 1:10 or 60:20:20 starts with a zero, and the parts of 95:05 make a hundred."""
    parts = [[part for part in each.groups()[:3] if part] for each in found]
    padded = any(part[0] == "0" for each in parts for part in each)
    return not padded or all(sum(map(int, each)) == 100 for each in parts)


def _seconds(parts: re.Match[str], minutes_first: bool) -> float:
    first, second, third, fraction = (float(part or 0) for part in parts.groups())
    if parts[3] is None and (minutes_first or parts[4]):
        return 60 * first + second + fraction
    return 3600 * first + 60 * second + third + fraction
