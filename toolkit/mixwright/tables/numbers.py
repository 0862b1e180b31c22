"""Numbers as a journal prints them: true minus signs, few digits, and powers of ten."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

MINUS = "−"
MISSING = "–"
SIGNIFICANT = 3
SMALLEST_P = 0.001
RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


@dataclass(frozen=True)
class Notation:
    """A count of decimals, which belong to the mantissa if `scientific`."""

    decimals: int
    scientific: bool = False

    def text(self, value: float) -> str:
        if math.isnan(value):
            return MISSING
        if math.isinf(value):
            return "∞" if value > 0 else f"{MINUS}∞"
        if not self.scientific:
            return f"{value:z.{self.decimals}f}".replace("-", MINUS)
        if value == 0:
            return "0"
        mantissa, exponent = f"{value:.{self.decimals}e}".split("e")
        # The spaces do not break, so that a number stays on one line.
        return f"{mantissa.replace('-', MINUS)}\xa0×\xa010{str(int(exponent)).translate(RAISED)}"


def notation(values: Iterable[float], decimals: int | None = None) -> Notation:
    """One notation for numbers that are read together: three digits for the typical one.

    Whole numbers get no decimals. The largest gets up to five digits, where the typical one is much smaller
    or where three digits would hardly tell the numbers apart, and more if they would all print alike.
    """
    if decimals is not None:
        return Notation(decimals)
    sizes = [abs(float(value)) for value in values if math.isfinite(value) and value != 0]
    if not sizes:
        return Notation(0)
    usual, largest = _usual(sizes), _exponent(max(sizes))
    # Numbers on a large offset, such as 5.43102 and 5.43105, must not all print alike.
    alike = [size for size in sizes if size > max(sizes) / 2]
    span, last = max(alike) - min(alike), largest * usual.scientific - usual.decimals
    rounded = any(size != round(size, -last) for size in alike)
    if len(alike) > 2 and rounded and max(sizes) * 1e-10 < span < 2 * 10.0**last:
        return Notation(max(0, 1 - _exponent(span) + largest * (largest < -3)), scientific=largest < -3)
    return usual


def _usual(sizes: list[float]) -> Notation:
    largest = _exponent(max(sizes))
    if not -4 < largest < 7:
        return Notation(SIGNIFICANT - 1, scientific=True)
    if all(size.is_integer() for size in sizes):
        return Notation(0)
    # Round-off beside real values must not ask for more decimals.
    typical = _exponent(median(size for size in sizes if size > max(sizes) * 1e-9))
    if len(sizes) > 2 and (span := max(sizes) - min(sizes)) > max(sizes) * 1e-9:
        typical = min(typical, _exponent(span) + 1)
    # Beside hundreds, 7.9 must not become 8, nor 0.3 become 0.
    typical = min(typical, max(1, _exponent(min(sizes))))
    return Notation(max(0, SIGNIFICANT - 1 - max(typical, largest - 2)))


def _exponent(size: float) -> int:
    """The power of ten after rounding, so that 9.996 counts as 10.0."""
    return int(f"{size:.{SIGNIFICANT - 1}e}".split("e")[1])


def number(value: float, decimals: int | None = None) -> str:
    """−1.23, 1234 or 1.23 × 10⁻⁶: three significant digits unless `decimals` is given."""
    return notation([value], decimals).text(value)


def p_value(p: float) -> str:
    """0.042, or < 0.001."""
    return f"<\xa0{SMALLEST_P}" if p < SMALLEST_P else number(p, 3)


def percent(share: float, decimals: int | None = None) -> str:
    """0.763 as 76%, and 0.042 as 4.2%. A share that is nearly all never reads as 100%."""
    if not math.isfinite(share):
        return number(share)
    if decimals is None:
        decimals = 1 if 0 < abs(share) < 0.0995 or 0.99 < share < 1 else 0
        if 0.9995 <= share < 1:
            return ">\xa099.9%"
    return f"{number(100 * share, decimals)}%"
