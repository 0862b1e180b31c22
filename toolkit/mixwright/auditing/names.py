"""Whether two tables mean the same variable."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from ..study.units import is_unit

_QUALIFIED = re.compile(r"(.+?) ?(?:\(([^()]*)\)|\[([^\[\]]*)\]|, ([^,]+)|(?<!\d)[ /](%|°C))")
_MULTIPLE = re.compile(r"^(?:0\.0*1|1/10+|[×x] ?10\S*) ?")
_TEX = re.compile(r"\\(?:math|text)[a-z]*|[${}]")
_STATISTIC = re.compile(
    r"\b(?:mean|average|avg|overall|total|sum|median|min(?:imum)?|max(?:imum)?|range|count|n|cv|cov"
    r"|sd|se|sem|std|stdev|st(?:andar)?d? dev(?:iation)?|standard error|variance|skewness|kurtosis)"
)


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
