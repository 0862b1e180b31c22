"""Tables that set printed values beside others, and the papers' own layouts filled with ours."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self
from unicodedata import normalize

import pandas as pd

from mixwright.tables import Column, Table

from .values import SPREAD, Derived, Ours, Value

Rows = Mapping[Any, Mapping[str, Value]]  # By label, or by row group and label.
WORDY = 30  # Cells longer than this are sentences, and are set flush left.


@dataclass(frozen=True)
class SideBySide:
    """Each row's values by column. `stacked` puts ours under the printed ones, for many columns."""

    name: str
    caption: str
    stub: str
    rows: Rows
    note: str = ""
    number: str | None = None
    stacked: bool = False

    def __post_init__(self) -> None:
        if len({value.heading for value in self.values()}) != 1:
            raise TypeError(f'"{self.name}" must hold either our results or arithmetic on printed numbers.')

    def values(self) -> list[Value]:
        return [value for _, _, value in self.labelled()]

    def labelled(self) -> Iterator[tuple[str, str, Value]]:
        """Each value with its row group and its label."""
        for key, row in self.rows.items():
            group, label = _group_and_label(key)
            yield from ((group, f"{label}, {h}" if h else label, value) for h, value in row.items())

    def with_seeds(self, others: Sequence[Self]) -> Self:
        """Joined, cell by cell, with the same table from other seeds."""

        def joined(key: Any, header: str, value: Any) -> Ours:
            return value.with_seeds([other.rows[key][header] for other in others])

        rows = {key: {h: joined(key, h, value) for h, value in row.items()} for key, row in self.rows.items()}
        rule = (
            f" Where seeds differ, ours is the mean ± SD of {len(others) + 1}, and a printed number agrees "
            f"if it lies in their {SPREAD:.0%} prediction interval."
        )
        varies = any("±" in value.shown for row in rows.values() for value in row.values())
        return replace(self, rows=rows, note=(self.note + rule).strip() if varies else self.note)

    def table(self) -> Table:
        frame, columns = self._stacked() if self.stacked else self._beside()
        columns = [Column("label", self.stub, kind="text"), *columns, Column("status", "Status", kind="text")]
        group = "group" if frame["group"].any() else None
        synthetic = any(isinstance(value, Ours) and value.synthetic for value in self.values())
        reasons = dict.fromkeys(value.why for value in self.values() if isinstance(value, Derived))
        note = " ".join(filter(None, [self.note, *reasons]))
        return Table(self.name, self.caption, frame, columns, note, group, self.number, synthetic)

    def _headers(self) -> list[str]:
        return list(dict.fromkeys(header for row in self.rows.values() for header in row))

    def _sides(self) -> dict[str, str]:
        return {"printed": "Printed", "shown": self.values()[0].heading}

    def _beside(self) -> tuple[pd.DataFrame, list[Column]]:
        titles = self._sides()
        sides = [(header, side) for header in self._headers() for side in titles]
        records = [
            dict(zip(("group", "label"), _group_and_label(key), strict=True))
            | {f"{header} {side}": getattr(row[header], side) for header, side in sides if header in row}
            | {"status": _status_of(row)}
            for key, row in self.rows.items()
        ]
        wordy = any(len(value.printed) > WORDY for value in self.values())
        kind: Literal["text", "number"] = "text" if wordy else "number"
        columns = [Column(f"{h} {side}", titles[side], kind=kind, spanner=h, missing="") for h, side in sides]
        return pd.DataFrame(records), columns

    def _stacked(self) -> tuple[pd.DataFrame, list[Column]]:
        records = [
            {"group": key, "label": title, "status": _status_of(row) if side == "shown" else ""}
            | {header: getattr(value, side) for header, value in row.items()}
            for key, row in self.rows.items()
            for side, title in self._sides().items()
        ]
        return pd.DataFrame(records), [Column(header, header) for header in self._headers()]


def _group_and_label(key: Any) -> tuple[str, str]:
    return key if isinstance(key, tuple) else ("", key)


def _status_of(row: Mapping[str, Value]) -> str:
    """Where a row's statuses differ, each names its columns, and one that is not a tick comes first."""
    found: dict[str, list[str]] = {}
    for header, value in sorted(row.items(), key=lambda cell: cell[1].status.startswith("✓")):
        found.setdefault(value.status.value, []).append(header.split(" (")[0])
    if len(found) == 1:
        return next(iter(found))
    return "; ".join(f"{status} ({', '.join(own)})" for status, own in found.items())


def cellwise(printed: pd.DataFrame, ours: Iterable[Iterable[Any]], compare: Callable[..., Value]) -> dict:
    """`compare` of each printed cell and the one of ours in the same position."""
    return {
        key: {str(h): compare(text, own) for (h, text), own in zip(texts.items(), values, strict=True)}
        for (key, texts), values in zip(printed.iterrows(), ours, strict=True)
    }


def singly(values: Mapping[Any, Value]) -> Rows:
    """Rows of one value each."""
    return {key: {"": value} for key, value in values.items()}


def grouped(groups: Mapping[str, Mapping[str, Value]]) -> Rows:
    return singly({(group, label): value for group, own in groups.items() for label, value in own.items()})


def in_layout(
    number: str,
    caption: str,
    layout: pd.DataFrame,
    ours: Iterable[Iterable[Any]],
    note: str = "",
    scale: Literal["column", "row"] = "column",
    spanner: str = "",
) -> Table:
    """`ours` in the cells of a printed table, which lends only its labels and its columns' decimals.

    `scale` is "row" where each row has a unit of its own.
    """
    labels = layout.index.to_frame(index=False).map(partial(normalize, "NFKC"))  # Ⅱ and ℃ as letters.
    if labels.shape[1] > 1:
        labels.iloc[:, 0] = labels.iloc[:, 0].mask(labels.iloc[:, 0].duplicated(), "")
    cells = pd.DataFrame([list(row) for row in ours], columns=layout.columns)
    stubs = [
        Column(str(key), "" if key.startswith("Unnamed") else key, kind="text") for key in labels.columns
    ]
    columns = [
        Column(str(header), str(header), kind="text")
        if all(isinstance(cell, str) for cell in cells[header])
        else Column(str(header), str(header), spanner=spanner, scale=scale, decimals=_places(texts, scale))
        for header, texts in layout.items()
    ]
    frame = pd.concat([labels, cells], axis=1)
    return Table(f"table-{number}", caption, frame, stubs + columns, note, number=number)


def _places(texts: pd.Series, scale: str) -> int | None:
    return None if scale == "row" else max(len(text.rstrip("%").partition(".")[2]) for text in texts)
