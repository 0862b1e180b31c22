"""Text as we print it: users' words made safe, pieces of English, and numbers for a journal."""

import math
import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

# XML forbids most of these, and the rest break a line or reverse the text round them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}

MINUS = "−"
MISSING = "–"
SIGNIFICANT = 3
SMALLEST_P = 0.001
RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def printable(text: object) -> str:
    """The text on one line, with a space for each run of control characters."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", str(text)))


def is_wide(character: str) -> bool:
    """Chinese, Japanese and Korean characters take the room of two letters."""
    return unicodedata.east_asian_width(character) in "WF"


def columns_of(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    return sum(1 + is_wide(character) for character in text if not unicodedata.combining(character))


def slug(name: str) -> str:
    """A name that is safe for a file and for a label in any format."""
    return re.sub("[^a-z0-9_]+", "-", name.lower())[:60].strip("-") or "untitled"


def anchor(kind: str, name: str) -> str:
    """What links to a table or figure point at. Word allows a bookmark 40 characters."""
    whole = f"{kind}-{name}"
    return whole if len(whole) <= 40 else f"{whole[:31]}-{zlib.crc32(whole.encode()):x}"


def markup(text: str) -> str:
    """Text for HTML or XML. Quarto looks for shortcodes and inline code even there, so it finds none."""
    return re.sub(r'[&<>"{}`]', lambda found: _ENTITIES.get(found[0], f"&#{ord(found[0])};"), printable(text))


def captioned(caption: str, synthetic: bool) -> str:
    return printable(f"[Synthetic data] {caption}" if synthetic else caption).strip()


def listed(names: Iterable[object], conjunction: str = "and") -> str:
    """A, B and C."""
    words = [str(name) for name in names]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """1 row, or 1,030 rows. Give `plural` where adding an s would be wrong."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def with_unit(amount: str, unit: str) -> str:
    """6.8 cm, but 15%. The space does not break."""
    return amount + ("" if unit in ("", "%") else "\xa0") + unit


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
    if not -4 < largest < 6:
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


def decimals_of(*values: float) -> int:
    """The fewest decimals that print every one of `values` in full."""
    exponents = (Decimal(f"{value:.13g}").normalize().as_tuple().exponent for value in values)
    return max([0, *(-exponent for exponent in exponents if isinstance(exponent, int))])
