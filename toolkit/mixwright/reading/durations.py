"""Durations that are written as on a clock, such as 1:30, as numbers."""

import datetime
import re
from collections.abc import Sequence

from .cells import Cell, means_no_number

_CLOCK = re.compile(r"([0-9]+):([0-5][0-9])(?::([0-5][0-9]))?(\.[0-9]+)?")
_SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "秒"], 1),
    **dict.fromkeys(["min", "mins", "minute", "minutes", "分钟"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours", "小时"], 3600),
    **dict.fromkeys(["d", "day", "days", "天"], 86400),
}
_MINUTES_FIRST = re.compile(r"(?i)(?<![:\w])(?:mm?|min):(?:ss?|sec)\b")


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
