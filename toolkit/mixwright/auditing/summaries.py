"""Summary statistics: what they state about each variable, and whether they can all hold at once."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from ..tables.numbers import number
from .findings import Finding, Verdict
from .names import Name, name_of
from .printed import Printed
from .records import Record, Vocabulary, records_of, roles_in
from .sheets import Sheet

COUNT = (
    r"^(?:n|count|rows|samples|sample size|observations|(?:no\.?|number) of (?:samples|rows|observations))$"
)
_SD = r"(?:s\.?d\.?|std\.?|stdev|st(?:andar)?d?\.? ?dev(?:iation|\.)?|σ)"
_MEAN = r"(?:mean|average|avg\.?)(?: value)?"
VOCABULARY: Vocabulary = (
    ("mean and sd", rf"^{_MEAN} ?(?:±|\+/-|\() ?{_SD}(?!\w).*"),
    ("mean", rf"^{_MEAN}(?: ?[±(].*)?$"),
    ("sd", rf"^{_SD}$"),
    ("range", r"^(?!.*(?:quartile|iq)).*\brange$|^min(?:imum|\.)? ?(?:[-–~,/]|to) ?max(?:imum|\.)?$"),
    ("min", r"^(?:min(?:imum|\.)?|lowest)(?: value)?$"),
    ("max", r"^(?:max(?:imum|\.)?|highest)(?: value)?$"),
    ("q1", r"^(?:q1|25 ?%|25th percentile|(?:first|lower) quartile)$"),
    ("median", r"^(?:median|50 ?%)(?: ?\(.*)?$"),
    ("q3", r"^(?:q3|75 ?%|75th percentile|(?:third|upper) quartile)$"),
    ("n", COUNT),
)
_WORDS = {
    "min": "minimum",
    "q1": "lower quartile",
    "median": "median",
    "q3": "upper quartile",
    "max": "maximum",
}


@dataclass(frozen=True)
class Summary:
    """One variable's statistics, under the roles mean, sd, min, q1, median, q3, max and n.

    `attained` says that the minimum and maximum are values in the data, which the ends of a range may not be.
    """

    place: str
    names: list[Name]
    numbers: dict[str, Printed]
    attained: bool

    def describes(self, name: Name) -> bool:
        return any(name.means(own) for own in self.names)


def summaries_of(sheet: Sheet) -> list[Summary]:
    records = records_of(sheet, VOCABULARY)
    roles = roles_in(records) - {"n"}
    # A few rows of statistics under a table of runs do not make it a summary.
    most = 2 * sum(len(record.numbers) for record in records) >= len(sheet.cells) or len(roles) >= 3
    if not (most and (len(roles) >= 2 or roles & {"range", "mean and sd"})):
        return []
    return [summary for summary in map(_summary, records) if summary.numbers]


def _summary(record: Record) -> Summary:
    numbers = dict(record.numbers)
    if both := numbers.pop("mean and sd", None):
        numbers |= {"mean": both, "sd": both.spread} if both.spread else {"mean": both}
    attained = "min" in numbers and "max" in numbers
    if (ends := numbers.pop("range", None)) and ends.upper and not attained:
        numbers |= {"min": min(ends, ends.upper, key=_value), "max": max(ends, ends.upper, key=_value)}
    if record.units.get("sd") == "%" != record.units.get("mean"):
        del numbers["sd"]  # It is relative to the mean.
    return Summary(record.place, [name_of(label) for label in record.labels], numbers, attained)


def _value(printed: Printed) -> float:
    return printed.value


def check_summary(summary: Summary) -> Iterator[Finding]:
    if len(summary.numbers.keys() & {*_WORDS, "mean"}) >= 2:
        yield _order(summary)
    if summary.numbers.keys() >= {"sd", "min", "max"}:
        yield _sd_in_range(summary)


def _order(summary: Summary) -> Finding:
    numbers, words = summary.numbers, _WORDS | {"mean": "mean"}
    pairs = [*combinations(_WORDS, 2), ("min", "mean"), ("mean", "max")]
    wrong = [(a, b) for a, b in pairs if a in numbers and b in numbers and numbers[a].low > numbers[b].high]
    if not wrong:
        shown = [
            numbers[role].text for role in ("min", "q1", "mean", "median", "q3", "max") if role in numbers
        ]
        return Finding("order of statistics", summary.place, "; ".join(shown), "", "agrees")
    a, b = wrong[0]
    note = f"The {words[a]} is above the {words[b]}."
    return Finding(
        "order of statistics", summary.place, numbers[a].text, f"≤ {numbers[b].text}", "disagrees", note
    )


def _sd_in_range(summary: Summary) -> Finding:
    sd, n = summary.numbers["sd"], summary.numbers.get("n")
    largest, least = _largest_sd(summary.numbers), _least_sd(summary)
    # A sample SD is larger by the root of n/(n − 1), which is at most the root of 2.
    count = max(2.0, n.low + 0.5) if n else 2.0
    allowed = largest * math.sqrt(count / (count - 1))
    verdict: Verdict = "agrees"
    bound, note = f"≤ {number(allowed if n else largest)}", ""
    if sd.high < least:
        verdict, bound, note = "disagrees", f"≥ {number(least)}", "The two extremes alone give a larger SD."
    elif sd.low > allowed:
        verdict, note = "disagrees", "No values within this range have so large an SD."
    elif sd.low > largest and not n:
        verdict, note = "cannot tell", "Only a very small sample can have this SD, and n is not printed."
    return Finding("SD against range", summary.place, sd.text, bound, verdict, note)


def _largest_sd(numbers: dict[str, Printed]) -> float:
    """The Bhatia–Davis bound, at the mean nearest to the middle that rounding allows."""
    low, high = numbers["min"].low, numbers["max"].high
    middle = (low + high) / 2
    mean = min(max(middle, numbers["mean"].low), numbers["mean"].high) if "mean" in numbers else middle
    return math.sqrt((high - mean) * (mean - low)) if low <= mean <= high else abs(high - low) / 2


def _least_sd(summary: Summary) -> float:
    """That of two extremes with all other values halfway between them."""
    numbers = summary.numbers
    if not (summary.attained and "n" in numbers and numbers["n"].value >= 1):
        return 0.0
    return max(0.0, numbers["max"].low - numbers["min"].high) / math.sqrt(2 * numbers["n"].high)
