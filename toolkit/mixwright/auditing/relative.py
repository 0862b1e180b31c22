"""Printed errors against the predictions and measurements beside them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from ..text import number
from .printed import Finding, Printed, is_statistic
from .sheets import Record, Sheet, Vocabulary, records_of, roles_in

CHECK = "relative error"
_KIND = r"(?:(?:abs(?:olute|\.)?|rel(?:ative|\.)?|percent(?:age)?|prediction|%) ?)*"
VOCABULARY: Vocabulary = (
    ("spread", r"(?:standard|std\.?|mean|rms|max\w*) (?:\w+ )*(?:error|deviation)|sd"),
    ("error", rf"{_KIND}(?:error|err\.?|deviation|difference|discrepancy)|^(?:re|ape|rpe)$"),
    ("predicted", r"(?:predict(?:ed|ion)|pred\.?|calculated|estimated|simulated|fitted)(?: values?)?"),
    (
        "measured",
        r"(?:measure(?:d|ment)|actual|observed|experiment(?:al)?|exp\.?|test(?:ed)?|true)(?: values?)?",
    ),
)


@dataclass(frozen=True)
class PrintedError:
    """`percent` says whether the table marks the error as one in per cent."""

    place: str
    predicted: Printed
    measured: Printed
    error: Printed
    percent: bool

    def readings(self) -> dict[str, tuple[float, float]]:
        """The sizes that rounding allows the error to have, for each way to define it."""
        p, m = self.predicted, self.measured
        over_measured, over_predicted = _relative(p, m), _relative(m, p)
        ways = {"over measured": over_measured, "over predicted": over_predicted}
        if self.percent:
            return ways
        ways |= {f"{way}, as a fraction": (low / 100, high / 100) for way, (low, high) in ways.items()}
        return ways | {"as a difference": _sizes([p.low - m.high, p.high - m.low])}

    def fitting(self, slack: float = 0.0) -> list[str]:
        """The definitions that give the printed error. Signs are not compared, since conventions differ."""
        return [way for way, ends in self.readings().items() if self._within(*ends, slack)]

    def fits_the_mean(self) -> bool:
        """Whether it is the difference over the mean of the two, which a few authors use."""
        p, m = self.predicted, self.measured
        corners = list(product((p.low, p.high), (m.low, m.high)))
        same_sign = all(a * b > 0 for a, b in corners)
        return same_sign and self._within(*_sizes([200 * (a - b) / (a + b) for a, b in corners]))

    def _within(self, low: float, high: float, slack: float = 0.0) -> bool:
        half = self.error.half + slack
        return low - half <= abs(self.error.value) <= high + half


def _relative(top: Printed, base: Printed) -> tuple[float, float]:
    if base.meets(0, 0):
        return 0.0, math.inf
    return _sizes([100 * (a / b - 1) for a, b in product((top.low, top.high), (base.low, base.high))])


def _sizes(ends: list[float]) -> tuple[float, float]:
    least = 0.0 if min(ends) <= 0 <= max(ends) else min(map(abs, ends))
    return least, max(map(abs, ends))


def holds_predictions(sheet: Sheet) -> bool:
    records = records_of(sheet, VOCABULARY)
    return "predicted" in roles_in(records) or bool(_comparisons(records))


def without_compared(sheet: Sheet) -> Sheet:
    """The sheet less its predictions and the measurements that test them, which may leave a range."""
    if not holds_predictions(sheet):
        return sheet
    records = records_of(sheet, VOCABULARY)
    compared = [comparison.predicted for comparison in _comparisons(records)]
    compared += [value for record in records for value in record.numbers.values()]
    used = set(map(id, compared))
    return replace(sheet, cells=[cell for cell in sheet.cells if id(cell.number) not in used])


def check_errors(sheet: Sheet) -> Iterator[Finding]:
    comparisons = _comparisons(records_of(sheet, VOCABULARY))
    understood = any(comparison.fitting() for comparison in comparisons)
    for comparison in comparisons:
        yield _judged(comparison, understood)


def _judged(one: PrintedError, understood: bool) -> Finding:
    p, m = one.predicted.value, one.measured.value
    both = " or ".join(f"{number(100 * abs((p - m) / base))}%" for base in (m, p) if base)
    if ways := one.fitting():
        recomputed = number(abs(p - m)) if ways == ["as a difference"] else both
        return Finding(
            CHECK, one.place, one.error.text, recomputed, "agrees", f"It fits {' or '.join(ways)}."
        )
    note = (
        f"With predicted {one.predicted.text} and measured {one.measured.text}, it fits neither denominator."
    )
    if not (one.percent or understood):
        return Finding(
            CHECK, one.place, one.error.text, both, "cannot tell", f"{note} It may be another measure."
        )
    if one.fits_the_mean():
        return Finding(CHECK, one.place, one.error.text, both, "cannot tell", f"{note} It fits their mean.")
    if (spread := one.measured.spread) and one.fitting(slack=100 * spread.high / min(abs(m), abs(p))):
        return Finding(
            CHECK, one.place, one.error.text, both, "cannot tell", f"{note} A mean over replicates could."
        )
    return Finding(CHECK, one.place, one.error.text, both, "disagrees", note)


def _comparisons(records: list[Record]) -> list[PrintedError]:
    """Predictions may be headed by a model's name. Then they are the series that explains most errors."""
    # The mean of several errors is not the error of the means.
    errors = [r for r in records if "error" in r.numbers and not any(map(is_statistic, r.labels))]
    lines: dict[object, list[Record]] = {}
    for record in records:
        lines.setdefault(record.line, []).append(record)
    series: dict[str, list[PrintedError]] = {}
    for record in errors:
        measured, predicted = (
            _shared(role, record, lines[record.line]) for role in ("measured", "predicted")
        )
        if not measured:
            continue
        error, percent = record.numbers["error"], record.units["error"] == "%"
        for label, value in ({"": predicted} if predicted else record.others).items():
            series.setdefault(label, []).append(PrintedError(record.place, value, measured, error, percent))
    if "" in series:
        return series[""]
    best = max(series.values(), key=_share_that_fits, default=[])
    return best if best and _share_that_fits(best) > 0.5 else []


def _share_that_fits(comparisons: list[PrintedError]) -> float:
    return sum(bool(comparison.fitting()) for comparison in comparisons) / len(comparisons)


def _shared(role: str, record: Record, line: list[Record]) -> Printed | None:
    """The record's own number, or else the only one in its line, as when models share a measurement."""
    found = [other.numbers[role] for other in line if role in other.numbers]
    return record.numbers.get(role) or (found[0] if len(found) == 1 else None)
