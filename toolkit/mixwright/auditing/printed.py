"""A printed number, which stands for every value that rounds to it."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from ..study.numerals import numeral

_MARKS = re.compile(r"[*†‡]+|(?<=\d)[ᵃᵇᶜᵈ]+")
_SPREAD = re.compile(r"(.+?) ?(?:±|\+/-) ?(.+)|(.+?) ?[(\[](.+)[)\]]")
_RANGE = re.compile(r"[(\[](.+?)(?:; ?|, )(.+)[)\]]|(.*?[\d%]) ?(?:[~～–—−-]|to|…|\.\.) ?(.+)")
# Numbers at full precision still carry the rounding of floating point.
_LEAST_SLACK = 1e-9


@dataclass(frozen=True)
class Printed:
    """`half` is half a unit of the last digit. `spread` follows a ±, and `upper` ends a range."""

    text: str
    value: float
    half: float
    percent: bool = False
    spread: "Printed | None" = None
    upper: "Printed | None" = None

    @property
    def low(self) -> float:
        return self.value - self.half

    @property
    def high(self) -> float:
        return self.value + self.half

    def meets(self, low: float, high: float) -> bool:
        return self.low <= high and low <= self.high

    def scaled(self, factor: float) -> "Printed":
        return replace(self, value=self.value * factor, half=self.half * factor)


def parse(text: str, mark: str | None = ".") -> Printed | None:
    """1.5, −.72**, 5.9%, 1.5 ± 0.2, 1.5 (0.2) or 3.0–7.5. `mark` is the decimal mark, where it is known."""
    text = _MARKS.sub("", text).strip()
    if single := _number(text, mark):
        return single
    if (ends := _two(_RANGE, text, mark)) and ends[0] and ends[1]:
        return replace(ends[0], upper=ends[1])
    if (parts := _two(_SPREAD, text, mark)) and parts[0]:
        return replace(parts[0], spread=parts[1])
    return None


def _two(pattern: re.Pattern[str], text: str, mark: str | None) -> list[Printed | None]:
    match = pattern.fullmatch(text)
    return [_number(part, mark) for part in match.groups() if part] if match else []


def _number(text: str, mark: str | None) -> Printed | None:
    found = numeral(text.strip())
    if not found or (found.ambiguous and not mark and "," in text):
        return None
    spelt = found.under(found.proves or mark or ".")
    if not spelt or not math.isfinite(value := float(spelt)):
        return None
    half = _last_unit(spelt) / 2 + abs(value) * _LEAST_SLACK
    return Printed(text.strip(), value, half, percent=found.unit == "%")


def _last_unit(spelt: str) -> float:
    """The zeros that end 12300 may only fill places, so past three digits they do not count."""
    whole = spelt.lstrip("+-")
    if whole.isdigit():
        return 10.0 ** max(0, len(whole) - max(3, len(whole.rstrip("0"))))
    return float(Decimal(1).scaleb(int(Decimal(spelt).as_tuple().exponent)))
