"""Rows of results that repeat other rows."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from .printed import Finding, Printed, Verdict
from .sheets import Record, Sheet

CHECK = "repeated row"
# A repeat disagrees if fewer than this share of such tables would hold one by chance.
RARE = 0.01
# This many repeated rows on each side are evidence enough.
REACH = 3


@dataclass(frozen=True)
class Result:
    place: str
    labels: tuple[str, ...]
    numbers: dict[object, Printed]

    @property
    def values(self) -> tuple[tuple[object, float], ...]:
        return tuple((key, number.value) for key, number in self.numbers.items())


def score_results(records: list[Record]) -> list[Result]:
    return [
        Result(record.place, record.labels, {role: n for role, n in record.numbers.items() if role != "n"})
        for record in records
    ]


def grid_results(sheet: Sheet) -> list[Result]:
    """The rows of a table with one result for each combination of labels, such as response and model.

    In a list of runs, by contrast, a repeated row is a replicate.
    """
    if not _is_grid(sheet.rows):
        return []
    rows: dict[int, dict[object, Printed]] = {}
    for cell in sheet.cells:
        rows.setdefault(cell.row, {})[cell.column] = cell.number
    return [Result(sheet.place(*sheet.row_labels(row)), sheet.rows[row], rows[row]) for row in sorted(rows)]


def _is_grid(rows: list[tuple[str, ...]]) -> bool:
    axes = [counts for counts in map(Counter, zip(*rows, strict=True)) if len(counts) > 1]
    return len(axes) >= 2 and len(set(rows)) == len(rows) and all(min(axis.values()) > 1 for axis in axes)


def check_repeats(results: list[Result]) -> Iterator[Finding]:
    results = [result for result in results if len(result.numbers) >= 2]
    first: dict[object, int] = {}
    sources = {
        k: first[result.values] for k, result in enumerate(results) if first.setdefault(result.values, k) != k
    }
    for k, source in sources.items():
        verdict: Verdict = "cannot tell"
        note = "Two results can be equal, so this may be chance."
        if _tables_with_such_a_run(results, _run(results, sources, k)) < RARE:
            verdict, note = "disagrees", "Unrelated results are unlikely to match in so many digits."
        printed = "; ".join(number.text for number in results[k].numbers.values())
        same = ", ".join(filter(None, results[source].labels))
        yield Finding(CHECK, results[k].place, printed, f"same as {same}", verdict, note)


def _run(results: list[Result], sources: dict[int, int], k: int) -> list[int]:
    """The unbroken run of rows round k that repeat a run of unrelated rows.

    Rows that share a label are related: two models can give one fit, and two responses can mirror each other.
    """
    varying = [
        j for j, axis in enumerate(zip(*(r.labels for r in results), strict=True)) if len(set(axis)) > 1
    ]

    def repeats(row: int) -> bool:
        if len(varying) < 2 or sources.get(row) != row - k + sources[k]:
            return False
        return all(results[row].labels[j] != results[sources[row]].labels[j] for j in varying)

    if not repeats(k):
        return []
    before = takewhile(repeats, range(k - 1, k - REACH - 1, -1))
    return [*before, k, *takewhile(repeats, range(k + 1, k + REACH + 1))]


def _tables_with_such_a_run(results: list[Result], run: list[int]) -> float:
    """Scores move together, so only the most telling column of each row counts as evidence."""
    chances = [
        min(_chance(results, key, number) for key, number in results[row].numbers.items()) for row in run
    ]
    return math.comb(len(results), 2) * math.prod(chances)


def _chance(results: list[Result], key: object, number: Printed) -> float:
    """That another row prints this number, going by how closely the column's other values crowd round it."""
    distances = sorted(
        abs(result.numbers[key].value - number.value) for result in results if key in result.numbers
    )
    neighbours = distances[2:4]  # The first two are the repeat itself.
    if not neighbours:
        return 1.0
    reach = max(neighbours[-1], number.half)
    return sum(distance <= reach for distance in distances[2:]) / len(distances) * number.half / reach
