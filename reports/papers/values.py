"""A printed value beside another, and what the comparison is worth.

The other is either arithmetic on printed numbers (`Derived`) or from our run (`Ours`). The two are
different types, with different headings and statuses, and no table holds both.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product
from math import isnan, sqrt
from numbers import Real
from statistics import fmean, stdev
from typing import Any, ClassVar, Self

from scipy.special import stdtrit

from mixwright.text import number

from .printed import Claim, Transcript, read

# The share of further seeds that our spread is to hold. The lowest to the highest of five seeds would hold
# only two thirds, and so call a third of a paper's correct numbers different.
SPREAD = 0.95


class Status(StrEnum):
    FOLLOWS = "✓ follows"
    CONFLICTS = "× does not follow"
    UNSURE = "? cannot tell"
    SYNTHETIC = "needs records"
    BUILT_IN = "needs records (built in)"
    AGREES = "✓ agrees"
    DIFFERS = "× differs"
    TIMED = "other machine"
    SAME = "✓ same"
    CHANGED = "≠ departure"


MEANINGS = {
    Status.FOLLOWS: "Other printed numbers, or the design, give it within rounding.",
    Status.CONFLICTS: "They do not. That says neither which number is off, nor why.",
    Status.UNSURE: "Another fair reading gives it, our seeds are divided, or our budget was smaller.",
    Status.SYNTHETIC: "Ours comes from synthetic stand-ins, and says nothing about the paper.",
    Status.BUILT_IN: "The same, and the stand-ins were made to match it.",
    Status.AGREES: "The real records give it: within rounding, or within our spread over seeds.",
    Status.DIFFERS: "The real records give something else.",
    Status.TIMED: "A running time on real records, which depends on the computer.",
    Status.SAME: "Our run used this setting.",
    Status.CHANGED: "Our run used another, as under a reduced budget.",
}


@dataclass(frozen=True)
class Derived:
    """What follows from printed numbers or the design. `why` explains a status that is not plain."""

    heading: ClassVar[str] = "By arithmetic"
    printed: str
    shown: str
    status: Status
    why: str = ""

    def unless(self, fits: bool, why: str) -> Self:
        """A conflict cannot be told from a choice of the authors' if another fair reading `fits`."""
        return (
            replace(self, status=Status.UNSURE, why=why) if fits and self.status == Status.CONFLICTS else self
        )


def judged(printed: str | Claim, shown: str, follows: bool) -> Derived:
    return Derived(str(printed), shown, Status.FOLLOWS if follows else Status.CONFLICTS)


def recomputed(printed: str | Claim, formula: Callable[..., float], *inputs: str) -> Derived:
    """`formula` of printed `inputs`. It follows if any rounding of those could give the printed value."""
    claim, numbers = Claim.of(printed), [read(text) for text in inputs]
    corners = [formula(*corner) for corner in product(*((each.low, each.high) for each in numbers))]
    shown = claim.alike(formula(*(each.value for each in numbers)))
    return judged(claim, shown, claim.allows(min(corners), max(corners)))


def exact(printed: str | Claim, value: float | str) -> Derived:
    """`value` follows from the design, from counting, or from looking it up."""
    claim = Claim.of(printed)
    if isinstance(value, str):
        return judged(claim, value, claim.text == value)
    return judged(claim, claim.alike(value), claim.allows(value, value))


def printed_checks(printed: Transcript, found: Mapping[str, float]) -> dict[str, Derived]:
    """Statements in the prose, by their names in statements.csv."""
    return {printed.label(key): exact(printed.stated(key), own) for key, own in found.items()}


@dataclass(frozen=True, kw_only=True)
class Ours:
    """What our run gave, with one of `draws` for each seed. Stand-in records earn no verdict.

    `built_in` says that the stand-ins were made to match, and `handicapped` that a miss may be our budget's.
    """

    heading: ClassVar[str] = "Ours"
    claim: Claim
    draws: tuple[Any, ...]
    synthetic: bool
    built_in: bool = False
    handicapped: bool = False

    @property
    def printed(self) -> str:
        return str(self.claim)

    @property
    def shown(self) -> str:
        raise NotImplementedError

    @property
    def status(self) -> Status:
        if self.synthetic:
            return Status.BUILT_IN if self.built_in else Status.SYNTHETIC
        status = self._verdict()
        return Status.UNSURE if self.handicapped and status == Status.DIFFERS else status

    def with_seeds(self, others: Sequence[Self]) -> Self:
        return replace(self, draws=(*self.draws, *(draw for each in others for draw in each.draws)))

    def _verdict(self) -> Status:
        raise NotImplementedError


class Number(Ours):
    """Each draw is a number, or NaN where the records lack it."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        if not all(isinstance(draw, Real) for draw in self.draws):
            raise TypeError(f"Ours must be a number that the run computed, not {self.draws!r}.")

    @property
    def shown(self) -> str:
        if len(set(known := self._known)) <= 1:
            return self.claim.alike(known[0]) if known else "–"
        places = self.claim.decimals(fmean(known))
        return f"{number(fmean(known), places)}\xa0±\xa0{number(stdev(known), places)}"

    @property
    def _known(self) -> list[float]:
        return [draw if isinstance(draw, int) else float(draw) for draw in self.draws if not isnan(draw)]

    def _verdict(self) -> Status:
        if not (known := self._known):
            return Status.UNSURE
        low = high = known[0]
        if len(set(known)) > 1:
            count = len(known)
            reach = stdtrit(count - 1, (1 + SPREAD) / 2) * stdev(known) * sqrt(1 + 1 / count)
            low, high = fmean(known) - reach, fmean(known) + reach
        return Status.AGREES if self.claim.allows(low, high) else Status.DIFFERS


class Seconds(Number):
    def _verdict(self) -> Status:
        return Status.TIMED


class Outcome(Ours):
    """Each draw is what the run found, in words, and whether the claim held."""

    @property
    def shown(self) -> str:
        held, seeds = sum(holds for _, holds in self.draws), len(self.draws)
        return self.draws[0][0] + (f" (holds for {held} of {seeds} seeds)" if seeds > 1 else "")

    def _verdict(self) -> Status:
        held = sum(holds for _, holds in self.draws)
        return Status.AGREES if 2 * held > len(self.draws) else Status.UNSURE if held else Status.DIFFERS


@dataclass(frozen=True)
class Setting:
    """The same if both have the same numbers in the same order, and each word of ours is printed."""

    heading: ClassVar[str] = "Ours"
    printed: str
    shown: str

    @property
    def status(self) -> Status:
        same = _numbers(self.printed) == _numbers(self.shown) and _words(self.shown) <= _words(self.printed)
        return Status.SAME if same else Status.CHANGED


Value = Derived | Ours | Setting


def _numbers(text: str) -> list[float]:
    plain = text.replace(" × 10", "e").translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    return [float(found) for found in re.findall(r"\d+(?:\.\d+)?(?:e-?\d+)?", plain)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{2,}", text.casefold()))
