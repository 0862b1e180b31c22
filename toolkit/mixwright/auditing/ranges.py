"""Values against the range that another table states for their variable."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from .findings import Finding
from .names import is_statistic, name_of
from .printed import Printed
from .sheets import Cell, Sheet
from .summaries import Summary

CHECK = "value against range"
FOREIGN = "So much lies outside the stated range that this may be another scale or quantity."
_RUN = re.compile(r"(?i)(?:mix|run|sample|recipe|design|point|specimen|batch|trial)(?: \w| ?\d+)$")
# A prediction, a limit or an effect may lie outside what was measured.
_ANOTHER_QUANTITY = re.compile(
    r"(?i)\b(?:pred\w*|errors?|limits?|bounds?|spec\w*tions?|requirements?|coef\w*|effects?|importance|shap"
    r"|loadings?|pc ?\d|vif|change|difference|step|[ptf][- ]value)\b"
)


@dataclass(frozen=True)
class Series:
    """A variable's values in one table, and the widest range that is stated for it."""

    label: str
    cells: list[Cell]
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
    def outside(self) -> list[Cell]:
        return [cell for cell in self.cells if not cell.number.meets(self.least.low, self.most.high)]

    @property
    def foreign(self) -> bool:
        """Whether the values look like another quantity: a design's coded −1 to 1, or mostly outside."""
        values = [cell.number.value for cell in self.cells]
        coded = -1 in values and min(values) == -max(values)
        return bool(self.outside) and (coded or 2 * len(self.outside) > len(values) + 1)


def check_ranges(sheet: Sheet, summaries: list[Summary]) -> Iterator[Finding]:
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
            yield from (_outlier(sheet, cell, series) for cell in series.outside)
        else:
            yield Finding(CHECK, place, series.printed, series.stated, "agrees")


def _outlier(sheet: Sheet, cell: Cell, series: Series) -> Finding:
    note = f"It lies {'below' if cell.number.value < series.least.value else 'above'} the stated range."
    place = sheet.place(*sheet.row_labels(cell.row), cell.labels[-1])
    return Finding(CHECK, place, cell.number.text, series.stated, "disagrees", note)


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

    def counts(cell: Cell, label: str) -> bool:
        return cell.labels[-1] == label or cell.column in runs or bool(_RUN.match(cell.labels[-1]))

    kept = [replace(one, cells=[cell for cell in one.cells if counts(cell, one.label)]) for one in every]
    return [series for series in kept if series.cells]


def _series(cells: list[Cell], summaries: list[Summary]) -> Iterator[Series]:
    by_label: dict[str, list[Cell]] = {}
    for cell in cells:
        if not cell.number.upper and (label := _variable(cell, summaries)):
            by_label.setdefault(label, []).append(cell)
    for label, own in by_label.items():
        stated = [summary.numbers for summary in summaries if summary.describes(name_of(label))]
        least = min((numbers["min"] for numbers in stated), key=lambda number: number.low)
        most = max((numbers["max"] for numbers in stated), key=lambda number: number.high)
        yield Series(label, own, least, most)


def _variable(cell: Cell, summaries: list[Summary]) -> str:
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
