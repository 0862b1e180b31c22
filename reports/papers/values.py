"""A printed value beside ours, and what the comparison is worth."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import NamedTuple

from mixwright.text import notation, number

from .printed import read


class Status(StrEnum):
    AGREES = "recomputed: agrees"
    DIFFERS = "recomputed: differs"
    SYNTHETIC = "synthetic"
    CALIBRATED = "synthetic, by construction"
    REAL_AGREES = "real records: agrees"
    REAL_DIFFERS = "real records: differs"
    TIMED = "real records: other machine"
    SAME = "setting: same"
    CHANGED = "setting: changed"
    QUOTED = "quoted"
    UNAVAILABLE = "not available"


@dataclass(frozen=True)
class Claim:
    """What a paper prints: nothing, a word, or a number that may be a bound ("above" or "below")."""

    text: str
    qualifier: str = ""

    def __str__(self) -> str:
        return f"{self.qualifier} {self.text}".strip() or Status.UNAVAILABLE.value

    def allows(self, low: float, high: float) -> bool:
        """Whether some value from `low` to `high` fits it, within rounding."""
        claimed = read(self.text)
        bounds = {"above": high > claimed.value, "below": low < claimed.value}
        return bool(bounds.get(self.qualifier, claimed.meets(low, high)))

    def alike(self, ours: float | str) -> str:
        """Our value with the printed decimals, and at least three digits."""
        if isinstance(ours, str):
            return ours
        if self.qualifier or not self.text:
            return number(ours)
        return number(ours, max(len(self.text.partition(".")[2]), notation([ours]).decimals))


class Value(NamedTuple):
    """`source` is "synthetic" or "real records" where ours rests on records, and otherwise empty."""

    printed: str
    ours: str
    status: Status
    source: str = ""


def claim_of(printed: str | Claim) -> Claim:
    return printed if isinstance(printed, Claim) else Claim(printed)


def recomputed(printed: str | Claim, formula: Callable[..., float], *inputs: str) -> Value:
    """`formula` of printed `inputs`. It agrees if any rounding of those could give the printed value."""
    claim, numbers = claim_of(printed), [read(text) for text in inputs]
    corners = [formula(*corner) for corner in product(*((each.low, each.high) for each in numbers))]
    ours = claim.alike(formula(*(each.value for each in numbers)))
    return judged(claim, ours, bool(claim.text) and claim.allows(min(corners), max(corners)))


def exact(printed: str | Claim, ours: float | str) -> Value:
    """Ours follows from the design or from counting."""
    claim = claim_of(printed)
    return judged(claim, claim.alike(ours), fits(claim, ours))


def judged(printed: str | Claim, ours: str, agrees: bool) -> Value:
    claim = claim_of(printed)
    status = Status.AGREES if agrees else Status.DIFFERS
    return Value(str(claim), ours, status if claim.text else Status.UNAVAILABLE)


def fits(claim: Claim, ours: float | str) -> bool:
    if isinstance(ours, str):
        return claim.text == ours
    if claim.qualifier or not isinstance(ours, int):
        return claim.allows(ours, ours)
    return read(claim.text).value == ours  # A count is not rounded.


def from_records(printed: str | Claim, ours: float | str, synthetic: bool, calibrated: bool = False) -> Value:
    """Stand-in records earn no verdict. `calibrated` says that they were made to match this value."""
    claim = claim_of(printed)
    if not isinstance(ours, str) and math.isnan(ours):  # The records lack it.
        return quoted(claim.text)
    if not claim.text:
        status = Status.UNAVAILABLE
    elif synthetic:
        status = Status.CALIBRATED if calibrated else Status.SYNTHETIC
    else:
        status = Status.REAL_AGREES if fits(claim, ours) else Status.REAL_DIFFERS
    return Value(str(claim), claim.alike(ours), status, "synthetic" if synthetic else "real records")


def quoted(printed: str) -> Value:
    """A laboratory or literature value, which nothing here can recompute."""
    return Value(str(Claim(printed)), "–", Status.QUOTED if printed else Status.UNAVAILABLE)


def setting(printed: str, ours: str) -> Value:
    """The same if both have the same numbers in the same order, and each word of ours is printed."""
    same = _numbers(printed) == _numbers(ours) and _words(ours) <= _words(printed)
    return Value(printed, ours, Status.SAME if same else Status.CHANGED)


def _numbers(text: str) -> list[float]:
    plain = text.replace(" × 10", "e").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    return [float(found) for found in re.findall(r"\d+(?:\.\d+)?(?:e-?\d+)?", plain)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{2,}", text.casefold()))
