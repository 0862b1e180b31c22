"""Summary statistics: whether they can all hold at once, and whether other values lie in their ranges."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from ..text import number
from .printed import Finding, Name, Printed, Verdict, is_statistic, name_of
from .sheets import PrintedCell, Record, Sheet, Vocabulary, records_of, roles_in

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

CHECK = "value against range"
FOREIGN = "So much lies outside the stated range that this may be another scale or quantity."
_RUN = re.compile(r"(?i)(?:mix|run|sample|recipe|design|point|specimen|batch|trial)(?: \w| ?\d+)$")
# A prediction, a limit or an effect may lie outside what was measured.
_ANOTHER_QUANTITY = re.compile(
    r"(?i)\b(?:pred\w*|errors?|limits?|bounds?|spec\w*tions?|requirements?|coef\w*|effects?|importance|shap"
    r"|loadings?|pc ?\d|vif|change|difference|step|[ptf][- ]value)\b"
)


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


@dataclass(frozen=True)
class Series:
    """A variable's values in one table, and the widest range that is stated for it."""

    label: str
    cells: list[PrintedCell]
    least: Printed
    most: Printed

    @property
    def printed(self) -> str:
        numbers = sorted((cell.number for cell in self.cells), key=lambda number: number.value)
        return " to ".join(dict.fromkeys([numbers[0].text, numbers[-1].text]))

    @property
    def stated(self) -> str:
        return f"{self.least.text} to {self.most.text}"

    @cached_property
    def outside(self) -> list[PrintedCell]:
        return [cell for cell in self.cells if not cell.number.meets(self.least.low, self.most.high)]

    @property
    def foreign(self) -> bool:
        """Whether the values look like another quantity: a design's coded −1 to 1, or mostly outside."""
        values = [cell.number.value for cell in self.cells]
        coded = -1 in values and min(values) == -max(values)
        return bool(self.outside) and (coded or 2 * len(self.outside) > len(values) + 1)


def check_ranges(sheet: Sheet, summaries: list[Summary], proposals: bool) -> Iterator[Finding]:
    """With `proposals`, the runs may be new recipes, which need not lie among the studied ones."""
    ranged = [summary for summary in summaries if summary.numbers.keys() >= {"min", "max"}]
    every = _of_runs(list(_series(sheet.cells, ranged)))
    nothing_inside = all(len(series.outside) == len(series.cells) for series in every)
    if len(every) > 1 and (nothing_inside or 2 * sum(series.foreign for series in every) > len(every)):
        yield Finding(CHECK, sheet.place(), "", "", "cannot tell", FOREIGN)
        return
    for series in every:
        place = sheet.place(series.label)
        if series.foreign:
            yield Finding(CHECK, place, series.printed, series.stated, "cannot tell", FOREIGN)
        elif series.outside:
            yield from (_outlier(sheet, cell, series, proposals) for cell in series.outside)
        else:
            yield Finding(CHECK, place, series.printed, series.stated, "agrees")


def _outlier(sheet: Sheet, cell: PrintedCell, series: Series, proposals: bool) -> Finding:
    note = f"It lies {'below' if cell.number.value < series.least.value else 'above'} the stated range."
    place = sheet.place(*sheet.row_labels(cell.row), cell.labels[-1])
    if proposals:
        note += " The table holds predictions, so this may be a new recipe outside the studied ones."
    verdict: Verdict = "cannot tell" if proposals else "disagrees"
    return Finding(CHECK, place, cell.number.text, series.stated, verdict, note)


def _of_runs(every: list[Series]) -> list[Series]:
    """Beside a variable's name a column can hold anything, so it must show that it holds one run.

    It does by its header, or by having one value of each of several variables, most of them in range.
    """
    labels: dict[int, list[str]] = {}
    for series in every:
        for cell in series.cells:
            labels.setdefault(cell.column, []).append(series.label)
    outside = Counter(cell.column for series in every for cell in series.outside)
    runs = {k for k, own in labels.items() if len(set(own)) == len(own) >= max(3, 4 * outside[k])}

    def counts(cell: PrintedCell, label: str) -> bool:
        return cell.labels[-1] == label or cell.column in runs or bool(_RUN.match(cell.labels[-1]))

    kept = [replace(one, cells=[cell for cell in one.cells if counts(cell, one.label)]) for one in every]
    return [series for series in kept if series.cells]


def _series(cells: list[PrintedCell], summaries: list[Summary]) -> Iterator[Series]:
    by_label: dict[str, list[PrintedCell]] = {}
    for cell in cells:
        if not cell.number.upper and (label := _variable(cell, summaries)):
            by_label.setdefault(label, []).append(cell)
    for label, own in by_label.items():
        stated = [summary.numbers for summary in summaries if summary.describes(name_of(label))]
        least = min((numbers["min"] for numbers in stated), key=lambda number: number.low)
        most = max((numbers["max"] for numbers in stated), key=lambda number: number.high)
        yield Series(label, own, least, most)


def _variable(cell: PrintedCell, summaries: list[Summary]) -> str:
    """The label that names the cell's variable, if just one does and the rest only say which run it is."""
    named = [
        label for label in cell.labels if any(summary.describes(name_of(label)) for summary in summaries)
    ]
    if len(named) != 1:
        return ""
    rest = [label for label in (*cell.labels, cell.banner) if label not in named]
    # Beside a variable's row, a header with a unit announces another quantity, such as a change in per cent.
    own_unit = cell.labels[-1] in rest and name_of(cell.labels[-1]).unit
    other = own_unit or any(is_statistic(label) or _ANOTHER_QUANTITY.search(label) for label in rest)
    return "" if other or (cell.number.percent and name_of(named[0]).unit != "%") else named[0]
