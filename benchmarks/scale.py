"""How a default run grows with the rows, on synthetic tables of 20 factors and two responses."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import Row, mixwright, synthetic_study


def run() -> Iterator[Row]:
    seconds = {}
    for rows in (1000, 10_000):
        with tempfile.TemporaryDirectory() as temporary:
            synthetic_study(Path(temporary), rows, 20)
            seconds[rows], peak = mixwright("run study.toml --out results", Path(temporary))
        measured = f"{seconds[rows]:.0f} s and {peak:.2f} GB"
        yield Row(f"Default run, {rows:,} synthetic rows of 20 factors", measured, "4 GB", peak < 4)
    growth = seconds[10_000] / seconds[1000]
    yield Row("Time for ten times the rows", f"{growth:.1f} times", "about 10", growth < 12)
