"""R² and RMSE together imply an SD, which should be near the one that a summary prints."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..text import number
from .fits import FEW_ROWS, RARE, UNUSUAL, PrintedFit, sd_ratio_limits
from .printed import Finding, Name, Printed, Verdict, name_of
from .sheets import Sheet
from .summaries import Summary

CHECK = "R² and RMSE against SD"
# Ratios of two SDs: within NEAR they agree, and within SAME they are taken for one number.
NEAR = 1.2
SAME = 1.02
_SUBSET = re.compile(r"(?i)\b(?:train(?:ing)?|test(?:ing)?|validation|cv|set)\b")


@dataclass(frozen=True)
class Pairing:
    """A fit, with the summary of its response."""

    fit: PrintedFit
    summary: Summary

    @property
    def sd(self) -> Printed:
        return self.summary.numbers["sd"]

    def ratio(self, sd: Printed | None = None) -> float:
        """The implied SD over a printed one, as near to 1 as rounding allows."""
        sd, (low, high) = sd or self.sd, self.fit.implied_ends
        return low / sd.high if low > sd.high else high / sd.low if high < sd.low else 1.0

    def within(self, factor: float, sd: Printed | None = None) -> bool:
        return 1 / factor <= self.ratio(sd) <= factor

    @property
    def sharp(self) -> bool:
        """Whether enough digits are printed to pin the implied SD down."""
        low, high = self.fit.implied_ends
        return high < NEAR * low

    def side(self, chance: float) -> int:
        """−1 or 1 if a gap this wide, below or above, is rarer than `chance`; otherwise 0."""
        counts = [self.fit.n, self.summary.numbers["n"].value if "n" in self.summary.numbers else None]
        lopsided = _lopsided(self.summary.numbers) or self.fit.r2.value < 0.5
        low, high = sd_ratio_limits(min(filter(None, counts), default=self.fit.assumed_n), lopsided, chance)
        return (self.ratio() > high) - (self.ratio() < low)


@dataclass(frozen=True)
class Evidence:
    """What a table's rows show together that no single one does.

    `displaced`: sampling moves an implied SD anywhere, and not just onto other responses' in two cases.
    `shifted`: once one gap is past sampling, a gap that every row shares needs less evidence of its own.
    """

    responses: list[Summary]
    rescaled: bool
    displaced: bool
    shifted: bool

    @classmethod
    def of(cls, pairings: list[Pairing]) -> "Evidence":
        groups = _by_response(pairings)
        responses = [rows[0].summary for rows in groups]
        one_sided = {pairing.side(UNUSUAL) for pairing in pairings} in ({-1}, {1})
        return cls(
            responses,
            rescaled=_rescaled(pairings),
            displaced=sum(_split(rows, responses) for rows in groups) >= 2,
            shifted=one_sided and any(pairing.side(RARE) for pairing in pairings),
        )


def check_implied(sheet: Sheet, fits: list[PrintedFit], summaries: list[Summary]) -> Iterator[Finding]:
    with_sd = [summary for summary in summaries if "sd" in summary.numbers]
    pairings = [pairing for fit in fits if (pairing := _paired(fit, with_sd))]
    if unpaired := len(fits) - len(pairings):
        note = f"For {unpaired} of {len(fits)} rows, no table gives an SD under the response's name and unit."
        yield Finding(CHECK, sheet.place(), "", "", "cannot tell", note)
    if any(map(_scattered, _by_response(pairings))):
        pairings = [replace(one, fit=replace(one.fit, assumed_n=FEW_ROWS)) for one in pairings]
    evidence = Evidence.of(pairings)
    for pairing in pairings:
        # Labelled, because the place is a row of scores, which holds no SD.
        numbers = (f"SD {pairing.sd.text}", f"SD {number(pairing.fit.implied_sd)}")
        yield Finding(CHECK, pairing.fit.place, *numbers, *_judged(pairing, evidence))


def _judged(pairing: Pairing, evidence: Evidence) -> tuple[Verdict, str]:
    fit = pairing.fit
    if fit.r2.high >= 1:
        return "cannot tell", "R² is too close to 1 to imply an SD."
    if pairing.within(NEAR):
        return "agrees", ""
    start, rare = f"R² {fit.r2.text} and RMSE {fit.rmse.text} imply", pairing.side(RARE)
    times = fit.implied_sd / max(pairing.sd.value, pairing.sd.half)
    gap = f"{start} {number(times)} times the printed SD"
    if evidence.rescaled:
        return "cannot tell", f"{gap}, as scores of a rescaled response would."
    if (rare or evidence.displaced) and (owner := _owner(pairing, evidence.responses)):
        return "disagrees", f"{start} the SD of another response, {owner.numbers['sd'].text} ({owner.place})."
    if rare:
        return "disagrees", f"{gap}. A random share of the rows would not differ so much."
    if evidence.shifted:
        return "disagrees", f"{gap}. Every row differs in this direction, and some by more than sampling."
    return "cannot tell", f"{gap}. A small test set, or means over folds, could explain that."


def _paired(fit: PrintedFit, summaries: list[Summary]) -> Pairing | None:
    """Where several summaries describe the response, the one that fits best."""
    labelled = [name_of(_SUBSET.sub("", label).strip() or label) for label in fit.labels]
    labelled += [name_of(label) for label in fit.labels]
    unit = name_of(f"RMSE ({fit.unit})").unit
    names = [Name(name.stem, unit or name.unit) for name in labelled if not _SUBSET.fullmatch(name.stem)]
    # An RMSE in per cent is a relative one, unless the response is in per cent too.
    pairings = [
        Pairing(fit, summary)
        for summary in summaries
        if any(name in summary.names if unit == "%" else summary.describes(name) for name in names)
    ]
    return min(pairings, key=lambda pairing: abs(math.log(pairing.ratio())), default=None)


def _by_response(pairings: list[Pairing]) -> list[list[Pairing]]:
    rows: dict[int, list[Pairing]] = {}
    for pairing in pairings:
        rows.setdefault(id(pairing.summary), []).append(pairing)
    return list(rows.values())


def _scattered(rows: list[Pairing]) -> bool:
    """Means over tiny folds put every model's implied SD too low, each by another amount."""
    lows, highs = zip(*(pairing.fit.implied_ends for pairing in rows), strict=True)
    return max(lows) > NEAR * min(highs) and all(pairing.ratio() < 1 / NEAR for pairing in rows)


def _lopsided(numbers: dict[str, Printed]) -> bool:
    """Whether a few far values may carry most of the SD, so that a sample without them has a small one."""
    if "mean" not in numbers:
        return False
    mean, sd = numbers["mean"].value, numbers["sd"].value
    if "min" not in numbers or "max" not in numbers:
        return sd > 0.5 * abs(mean)
    near, far = sorted([mean - numbers["min"].value, numbers["max"].value - mean])
    return near < 1.3 * sd or far > 2.2 * near or far > 4.5 * sd


def _split(rows: list[Pairing], responses: list[Summary]) -> bool:
    """Whether some of a response's rows sit just on its own SD, and all the rest just on another's."""
    on_own = [pairing for pairing in rows if pairing.within(SAME)]
    on_other = [pairing for pairing in rows if _owner(pairing, responses)]
    return any(pairing.sharp for pairing in on_own) and 0 < len(on_other) == len(rows) - len(on_own)


def _owner(pairing: Pairing, responses: list[Summary]) -> Summary | None:
    if pairing.within(NEAR) or not pairing.sharp:
        return None
    nearest = min(responses, key=lambda other: abs(other.numbers["sd"].value - pairing.fit.implied_sd))
    return nearest if pairing.within(SAME, nearest.numbers["sd"]) else None


def _rescaled(pairings: list[Pairing]) -> bool:
    """Whether every fit implies the SD of its response when standardised, or scaled to a range of 1 or 2."""
    scales = [_scales(pairing.summary.numbers) for pairing in pairings]
    return any(
        all(
            kind in own and p.within(NEAR**2, p.sd.scaled(own[kind]))
            for p, own in zip(pairings, scales, strict=True)
        )
        for kind in ("standard", "unit range", "centred range")
    )


def _scales(numbers: dict[str, Printed]) -> dict[str, float]:
    scales = {"standard": 1 / numbers["sd"].value} if numbers["sd"].value > 0 else {}
    if "min" in numbers and "max" in numbers and (span := numbers["max"].value - numbers["min"].value) > 0:
        scales |= {"unit range": 1 / span, "centred range": 2 / span}
    return scales
