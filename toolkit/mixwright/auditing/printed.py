"""What is printed: a number that stands for every value that rounds to it, a name, and a finding on them."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from ..reading.numerals import is_unit, numeral

Verdict = Literal["agrees", "disagrees", "cannot tell"]

_MARKS = re.compile(r"[*†‡]+|(?<=\d)[ᵃᵇᶜᵈ]+")
_SPREAD = re.compile(r"(.+?) ?(?:±|\+/-) ?(.+)|(.+?) ?[(\[](.+)[)\]]")
_RANGE = re.compile(r"[(\[](.+?)(?:; ?|, )(.+)[)\]]|(.*?[\d%]) ?(?:[~～–—−-]|to|…|\.\.) ?(.+)")
# Numbers at full precision still carry the rounding of floating point.
_LEAST_SLACK = 1e-9

_QUALIFIED = re.compile(r"(.+?) ?(?:\(([^()]*)\)|\[([^\[\]]*)\]|, ([^,]+)|(?<!\d)[ /](%|°C))")
_MULTIPLE = re.compile(r"^(?:0\.0*1|1/10+|[×x] ?10\S*) ?")
_TEX = re.compile(r"\\(?:math|text)[a-z]*|[${}]")
_STATISTIC = re.compile(
    r"\b(?:mean|average|avg|overall|total|sum|median|min(?:imum)?|max(?:imum)?|range|count|n|cv|cov"
    r"|sd|se|sem|std|stdev|st(?:andar)?d? dev(?:iation)?|standard error|variance|skewness|kurtosis)"
)


class Finding(NamedTuple):
    """`printed` keeps the table's own digits. `note` says what was compared, and never why it differs."""

    check: str
    place: str
    printed: str
    recomputed: str
    verdict: Verdict
    note: str = ""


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


@dataclass(frozen=True)
class Name:
    """A name without its case and punctuation, and the unit that followed it."""

    stem: str
    unit: str

    def means(self, other: "Name") -> bool:
        """A unit may be left out, but two different ones make two different quantities."""
        units_fit = self.unit == other.unit or not (self.unit and other.unit)
        return bool(self.stem) and self.stem == other.stem and units_fit


def plain(text: str) -> str:
    """`text` with R² as R2, ℃ as °C, and no TeX or underscores."""
    return " ".join(_TEX.sub("", unicodedata.normalize("NFKC", text)).replace("_", " ").split())


def without_unit(text: str) -> tuple[str, str]:
    """A condition, as in "Ductility (5 °C)", is no unit and stays in the name."""
    if match := _QUALIFIED.fullmatch(text):
        unit = next(part for part in match.groups()[1:] if part is not None).strip()
        bare = _MULTIPLE.sub("", unit)
        if not bare or is_unit(bare):
            return match[1], unit
    return text, ""


@lru_cache(maxsize=4096)
def name_of(text: str) -> Name:
    label, unit = without_unit(plain(text))
    signed = re.sub(r"(?<!\w)[-−](?=\d)", " minus ", label)
    return Name(" ".join(re.findall(r"\w+", signed.casefold())), re.sub(r"[\s·⋅*]|\.(?!\d)", "", unit))


def is_statistic(label: str) -> bool:
    """Whether a row with this label sums up other rows."""
    return bool(_STATISTIC.fullmatch(name_of(label).stem.removesuffix(" value")))
