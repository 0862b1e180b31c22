"""What a paper prints, and our run of its method, with the few ways to set one beside the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from mixwright.figures.picture import Picture
from mixwright.figures.style import Plot
from mixwright.tables import Table

from .libraries import CrossCheck
from .printed import Claim, Transcript
from .run import Run
from .side_by_side import SideBySide
from .values import Number, Ours, Outcome, Seconds

Exhibit = TypeVar("Exhibit", bound=Table | Plot | Picture)


@dataclass(frozen=True)
class Paper:
    printed: Transcript
    run: Run

    def numbered(self, exhibit: Exhibit, number: int | str | None = None, lead: str = "") -> Exhibit:
        """An exhibit made from the records, under the paper's number. `lead` goes before its caption."""
        own, caption = None if number is None else str(number), f"{lead} {exhibit.caption}".strip()
        return replace(exhibit, number=own, caption=caption, synthetic=self.run.spec.synthetic)

    def ours(self, printed: str | Claim, value: float, **flags: bool) -> Ours:
        return Number(claim=Claim.of(printed), draws=(value,), synthetic=self.run.spec.synthetic, **flags)

    def built_in(self, printed: str | Claim, value: float) -> Ours:
        """For a number that the stand-ins were made to match."""
        return self.ours(printed, value, built_in=True)

    def timed(self, printed: str, seconds: float) -> Ours:
        return Seconds(claim=Claim(printed), draws=(seconds,), synthetic=self.run.spec.synthetic)

    def found(self, claim: str, ours: str, holds: bool | None = None, **flags: bool) -> Ours:
        """A claim in words. Without `holds`, it holds if we find the same words."""
        draw = ours, bool(claim == ours if holds is None else holds)
        return Outcome(claim=Claim(claim), draws=(draw,), synthetic=self.run.spec.synthetic, **flags)

    def statements(self, compare: Callable[..., Ours], ours: dict[str, Any]) -> dict[str, Ours]:
        """`compare` of each statement in the prose and ours, labelled with its section of the paper."""
        return {self.printed.label(key): compare(self.printed.stated(key), own) for key, own in ours.items()}


class Cause(NamedTuple):
    """One likely reason for the failed checks whose names the pattern `covers` finds."""

    title: str
    account: str
    covers: str


class Departure(NamedTuple):
    item: str
    paper: str
    ours: str


@dataclass(frozen=True)
class Contents:
    """What one paper's package supplies. Arithmetic is given no run, and so cannot draw on one.

    `subject` is a line for the index, and `example` the bundled table that is most like the paper's.
    `unaudited` names the audit's checks that the arithmetic has already, or that test nothing it claims.
    `one_run` names the columns that repeats of a run share, where those are not all of the inputs.
    """

    subject: str
    example: str
    arithmetic: Callable[[Transcript], SideBySide]
    causes: Callable[[Transcript], Sequence[Cause]]
    results: Sequence[Callable[[Paper], SideBySide]]
    settings: Sequence[Callable[[Paper], SideBySide]]
    departures: Callable[[Run], Sequence[Departure]]
    manuscript: Callable[[Paper], Sequence[Table]]
    libraries: Callable[[Run], Sequence[CrossCheck]]
    unaudited: Sequence[str] = ()
    one_run: Sequence[str] = ()
