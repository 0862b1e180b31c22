"""Whole runs beside those of the last release of format 1, and how a run grows with the rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import RELEASE, Row, mixwright, ratio, released_toolkit, synthetic_study

RUN = "run study.toml --out results"


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        mixwright("init --example slump", folder)
        for toolkit in (None, released_toolkit()):  # Numba compiles once for each, and is not timed.
            mixwright(f"{RUN}-{bool(toolkit)}", folder, toolkit=toolkit)
        yield from _beside_the_release("slump, table to HTML", folder, 1.5)
        synthetic_study(folder, 1000, 20)
        yield from _beside_the_release("1,000 synthetic rows of 20 factors, two responses", folder, 2)
        seconds = {}
        for rows in (10_000, 100_000):
            synthetic_study(folder, rows, 5)
            seconds[rows], peak = mixwright(f"{RUN} --effort quick", folder)
            measured = f"{seconds[rows]:.0f} s and {peak:.2f} GB"
            yield Row(f"Quick run, {rows:,} synthetic rows of 5 factors", measured, "4 GB", peak < 4)
    growth = seconds[100_000] / seconds[10_000]
    yield Row("Time for ten times the rows", f"{growth:.1f} times", "at most 10", growth <= 10)


def _beside_the_release(work: str, folder: Path, target: float) -> Iterator[Row]:
    ours, memory = mixwright(RUN, folder)
    theirs, their_memory = mixwright(f"{RUN}-True", folder, toolkit=released_toolkit())
    yield ratio(work, ours, theirs, RELEASE, target)
    yield Row(
        "Its peak memory",
        f"{memory:.2f} GB; {RELEASE} {their_memory:.2f} GB",
        "no more",
        memory <= their_memory,
    )
