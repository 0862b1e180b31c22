"""Tables that set printed values beside ours."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from mixwright.tables import Column, Table

from .values import Status, Value

Rows = Mapping[Any, Mapping[str, Value]]  # By label, or by row group and label.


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

    def values(self) -> list[Value]:
        return [value for row in self.rows.values() for value in row.values()]

    def table(self) -> Table:
        frame, columns = self._stacked() if self.stacked else self._beside()
        columns.append(Column("status", "Status", kind="text"))
        group = "group" if frame["group"].any() else None
        synthetic = any(value.source == "synthetic" for value in self.values())
        return Table(self.name, self.caption, frame, columns, self.note, group, self.number, synthetic)

    def _headers(self) -> list[str]:
        return list(dict.fromkeys(header for row in self.rows.values() for header in row))

    def _beside(self) -> tuple[pd.DataFrame, list[Column]]:
        sides = [(header, side) for header in self._headers() for side in ("printed", "ours")]
        records = [
            dict(zip(("group", "label"), key if isinstance(key, tuple) else ("", key), strict=True))
            | {f"{header} {side}": getattr(row[header], side) for header, side in sides if header in row}
            | {"status": status_of(row)}
            for key, row in self.rows.items()
        ]
        wordy = any(len(value.printed) > 30 for value in self.values())
        kind: Literal["text", "number"] = "text" if wordy else "number"
        columns = [
            Column(f"{h} {side}", side.capitalize(), kind=kind, spanner=h, missing="") for h, side in sides
        ]
        return pd.DataFrame(records), [Column("label", self.stub, kind="text"), *columns]

    def _stacked(self) -> tuple[pd.DataFrame, list[Column]]:
        records = [
            {"group": key, "label": side.capitalize(), "status": status_of(row) if side == "ours" else ""}
            | {header: getattr(value, side) for header, value in row.items()}
            for key, row in self.rows.items()
            for side in ("printed", "ours")
        ]
        columns = [Column(header, header) for header in self._headers()]
        return pd.DataFrame(records), [Column("label", self.stub, kind="text"), *columns]


def status_of(row: Mapping[str, Value]) -> str:
    """Where a row's statuses differ, each names its columns."""
    found: dict[str, list[str]] = {}
    for header, value in row.items():
        if value.status != Status.UNAVAILABLE:  # The cell itself says so.
            found.setdefault(value.status.value, []).append(header)
    if not found:
        return next(iter(row.values())).source or Status.UNAVAILABLE.value
    if len(found) == 1:
        return next(iter(found))
    return "; ".join(
        f"{status} ({', '.join(h.split(' (')[0] for h in own)})" for status, own in found.items()
    )


def cellwise(printed: pd.DataFrame, ours: Iterable[Iterable[Any]], compare: Callable[..., Value]) -> dict:
    """`compare` of each printed cell and the one of ours in the same position."""
    return {
        key: {str(h): compare(text, own) for (h, text), own in zip(texts.items(), values, strict=True)}
        for (key, texts), values in zip(printed.iterrows(), ours, strict=True)
    }


def singly(values: Mapping[Any, Value]) -> Rows:
    """Rows of one value each."""
    return {key: {"": value} for key, value in values.items()}
