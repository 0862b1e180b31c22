"""What the benchmarks share: a stopwatch, peak memory, and one kind of result row."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import psutil
from platformdirs import user_cache_path

T = TypeVar("T")

RELEASE = "0010d3f"  # The last commit that wrote format 1.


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


def mixwright(line: str, folder: Path, cold: bool = True, toolkit: str | None = None) -> tuple[float, float]:
    """`measured_command` for a command line of ours, by default today's and with an empty cache."""
    cache = folder / "cache"
    if cold:
        shutil.rmtree(cache, ignore_errors=True)
    environment = os.environ | {"MIXWRIGHT_CACHE": str(cache)} | ({"PYTHONPATH": toolkit} if toolkit else {})
    command = [sys.executable, "-m", "mixwright", *line.split()]
    return measured_command(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)


def released_toolkit() -> str:
    """The folder of RELEASE's package, taken from this checkout's history."""
    home = user_cache_path("mixwright") / "peers" / RELEASE
    if not home.exists():
        archive = subprocess.check_output(
            ["git", "archive", RELEASE, "toolkit"], cwd=Path(__file__).parents[1]
        )
        with tarfile.open(fileobj=io.BytesIO(archive)) as members:
            members.extractall(home, filter="data")
    return str(home / "toolkit")


def prefer(toolkit: str) -> None:
    """In a new process, makes `import mixwright` find that package."""
    sys.path.insert(0, toolkit)


def synthetic_study(folder: Path, rows: int, factors: int) -> None:
    """Writes lab.csv and study.toml: two noisy, made-up responses of numbers and one category."""
    random = np.random.default_rng(rows + factors)
    X, kind = random.random((rows, factors - 1)).round(3), random.integers(3, size=rows)
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=np.array(["lime", "slag", "ash"])[kind])
    names = "\n".join(f"{name} = {{}}" for name in frame)
    strength = (
        10 * np.sin(3 * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 4 * X[:, 3:].mean(axis=1) + kind
    )
    shrinkage = 5 * X[:, 0] + 3 * (X[:, 1] > 0.6) * X[:, 3] + np.exp(X[:, -1])
    noise = random.normal(0, 0.4, (2, rows))
    frame.assign(strength=strength + noise[0], shrinkage=shrinkage + noise[1]).round(3).to_csv(
        folder / "lab.csv", index=False
    )
    responses = 'strength = { goal = "max" }\nshrinkage = { goal = "min" }'
    (folder / "study.toml").write_text(
        f'data = "lab.csv"\nsynthetic = true\n[factors]\n{names}\n[responses]\n{responses}\n'
    )
