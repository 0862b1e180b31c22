"""What the benchmarks share: a stopwatch, peak memory, and one kind of result row."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeVar

import pandas as pd
import psutil

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """One measured line. `met` is None where there is no target."""

    work: str
    measured: str
    target: str = ""
    met: bool | None = None


def ratio(work: str, ours: float, peer: float, peer_name: str, target: float, agrees: bool = True) -> Row:
    measured = f"{ours:.3g} s; {peer_name} {peer:.3g} s: {peer / ours:.1f}×"
    verdict = "" if agrees else " (the results do not agree)"
    return Row(work, measured + verdict, f"{target:g}×", agrees and peer / ours >= target)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def measured_command(command: Sequence[str], **options: Any) -> tuple[float, float]:
    """Seconds, and the peak resident memory in GB of the command and its children together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, **options)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e9


def example(name: str) -> pd.DataFrame:
    return pd.read_csv(str(files("mixwright") / "examples" / name))
