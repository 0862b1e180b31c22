"""The numbers that the papers print, kept as text so that their last digit is known."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import mixwright as mw
from mixwright.auditing.printed import Printed, parse
from mixwright.text import notation, number

DATA = Path(__file__).parents[2] / "data"
PRINTED = DATA / "printed"
_UNKNOWN = "We cite this paper by its title, since our copy names no authors, journal or DOI."
CITATIONS = {
    "sbs-inverse-design": _UNKNOWN,
    "sbs-multiscale": _UNKNOWN,
    "rubber-aging": "Materials 2025, 18(23), 5292, doi:10.3390/ma18235292.",
}


@dataclass(frozen=True)
class Claim:
    """What a paper prints: a word, or a number that may be a bound ("above" or "below")."""

    text: str
    qualifier: str = ""

    @classmethod
    def of(cls, printed: "str | Claim") -> "Claim":
        return printed if isinstance(printed, Claim) else cls(printed)

    def __str__(self) -> str:
        return f"{self.qualifier} {self.text}".strip()

    def allows(self, low: float, high: float) -> bool:
        """Whether some value from `low` to `high` fits it, within rounding. A count is not rounded."""
        claimed = read(self.text)
        if self.qualifier in ("above", "below"):
            return high > claimed.value if self.qualifier == "above" else low < claimed.value
        if isinstance(low, int) and not self.qualifier:
            return low <= claimed.value <= high
        return claimed.meets(low, high)

    def decimals(self, beside: float) -> int:
        """For a number that stands beside this one: as many as are printed, and at least three digits."""
        return max(len(self.text.partition(".")[2]), notation([beside]).decimals)

    def alike(self, value: float) -> str:
        return number(value, self.decimals(value))


@dataclass(frozen=True)
class Transcript:
    """One paper's folder of data/printed. It knows nothing of any run."""

    name: str

    @property
    def title(self) -> str:
        with (PRINTED / self.name / "statements.csv").open(encoding="utf-8") as file:
            return next(csv.reader(file))[0]

    def table(self, name: str, labels: int = 1, skip: int = 1) -> pd.DataFrame:
        """A file as text, indexed by its first `labels` columns. `skip` rows come before its header."""
        path = PRINTED / self.name / f"{name}.csv"
        frame = pd.read_csv(path, skiprows=skip, dtype=str, keep_default_na=False)
        first = frame.columns[0]
        frame[first] = frame[first].mask(frame[first] == "").ffill()  # A label is printed once for its rows.
        return frame.rename(columns={"R2": "R²"}).set_index(list(frame.columns[:labels]))

    def stated(self, quantity: str) -> Claim:
        """A number from the paper's prose."""
        row = self.table("statements").loc[quantity]
        return Claim(row["Value"], row["Qualifier"])

    def label(self, quantity: str) -> str:
        return f"{quantity.replace('R2', 'R²')}, §{self.table('statements')['Section'][quantity]}"

    def audit(self) -> pd.DataFrame:
        """The findings, with the paper's names for its tables in place of our files'."""
        return mw.audit(*sorted((PRINTED / self.name).glob("*.csv"))).map(_as_in_the_paper)

    def correlations(self) -> pd.DataFrame:
        """The printed correlations as x, y and r."""
        pairs = self.table("correlations", 2)["Pearson r"].map(value)
        return pairs.reset_index().set_axis(["x", "y", "r"], axis=1)


def _as_in_the_paper(text: str) -> str:
    return re.sub(r"[a-z-]+\.csv", "The text", re.sub(r"table-(\d+)\.csv", r"Table \1", text))


def read(text: str) -> Printed:
    found = parse(text)
    if found is None:
        raise ValueError(f'"{text}" is not a printed number.')
    return found


def value(text: str) -> float:
    return read(text).value
