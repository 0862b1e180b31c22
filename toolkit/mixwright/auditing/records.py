"""Numbers gathered by what they describe, whichever way the table is laid out."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from .names import name_of, plain, without_unit
from .printed import Printed
from .sheets import Cell, Sheet

# For each role, a pattern that finds it in a lower-case label. The first role that is found counts.
Vocabulary = tuple[tuple[str, str], ...]


@dataclass
class Record:
    """The numbers of one thing, such as one model's scores for one response.

    `labels` has one entry for each of the sheet's axes and one for the header, with the words that named the
    roles taken out, and then the banner. `others` are the numbers beside it that have no role, by label.
    """

    place: str
    line: tuple[object, ...]
    labels: tuple[str, ...]
    numbers: dict[str, Printed] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    others: Mapping[str, Printed] = field(default_factory=dict)


def records_of(sheet: Sheet, vocabulary: Vocabulary, wide: bool = False) -> list[Record]:
    """Roles are named along one axis: the header of a wide table, or a column of labels in a long one."""
    axes = [len(sheet.axes), *([] if wide else range(len(sheet.axes)))]
    axis = max(axes, key=lambda k: len(_roles(sheet, k, vocabulary)))
    records: dict[tuple[object, ...], Record] = {}
    others: dict[tuple[object, ...], dict[str, Printed]] = {}
    seen: Counter[tuple[object, ...]] = Counter()
    for cell in sheet.cells:
        line = _line(cell, axis)
        role, rest, unit = _role(cell.labels[axis], vocabulary)
        if not role:
            others.setdefault(line, {})[cell.labels[axis]] = cell.number
            continue
        key = (*line, name_of(rest).stem, cell.banner)
        # A role that comes again begins another record.
        seen[*key, role] += 1
        labels = (*cell.labels[:axis], rest, *cell.labels[axis + 1 :], cell.banner)
        new = Record(_place(sheet, cell, labels), line, labels, others=others.setdefault(line, {}))
        record = records.setdefault((*key, seen[*key, role]), new)
        record.numbers[role], record.units[role] = cell.number, "%" if cell.number.percent else unit
    return list(records.values())


def roles_in(records: list[Record]) -> set[str]:
    return {role for record in records for role in record.numbers}


def _roles(sheet: Sheet, axis: int, vocabulary: Vocabulary) -> set[str]:
    return {_role(label, vocabulary)[0] for label in {cell.labels[axis] for cell in sheet.cells}} - {""}


def _line(cell: Cell, axis: int) -> tuple[object, ...]:
    """What the cells share that differ along `axis` only."""
    if axis == len(cell.labels) - 1:
        return (cell.row,)
    return (cell.column, *(name_of(label).stem for k, label in enumerate(cell.labels[:-1]) if k != axis))


def _place(sheet: Sheet, cell: Cell, labels: tuple[str, ...]) -> str:
    whole_row = labels[:-2] == sheet.rows[cell.row]
    return sheet.place(*(sheet.row_labels(cell.row) if whole_row else labels[:-2]), labels[-1], labels[-2])


@lru_cache(maxsize=4096)
def _role(label: str, vocabulary: Vocabulary) -> tuple[str, str, str]:
    """The role that a label names, the rest of the label, and its unit."""
    text, unit = without_unit(plain(label))
    for role, pattern in vocabulary:
        if match := re.search(rf"(?<!\w)(?:{pattern})(?!\w)", text, re.IGNORECASE):
            rest = f"{text[: match.start()]} {text[match.end() :]}"
            percent = "%" in rest or re.search("%|percent", match[0], re.IGNORECASE)
            return role, " ".join(rest.split()).strip(" ()[],:;%.-/"), "%" if percent else unit
    return "", label, unit
