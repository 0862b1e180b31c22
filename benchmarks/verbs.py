"""Each verb from the command line and from a started Python, on a small and a large synthetic table."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

import mixwright as mw
from mixwright.studyfile.init import init_study

from .harness import Row, mixwright, synthetic_study, timed

SIZES = ((60, 5), (3000, 10))
Timings = dict[str, tuple[float | None, float]]


def run() -> Iterator[Row]:
    for code in ("pass", "import mixwright"):
        _, seconds = timed(lambda code=code: subprocess.run([sys.executable, "-c", code], check=True))
        yield Row(f'python -c "{code}"', f"{seconds:.2f} s")
    with tempfile.TemporaryDirectory() as temporary:
        yield Row("mixwright --help", f"{mixwright('--help', Path(temporary))[0]:.2f} s")
    small, large = (timings(*size) for size in SIZES)
    sizes = " and ".join(f"{rows:,} × {factors}" for rows, factors in SIZES)
    for verb in small:
        line = f"command line {small[verb][0]:.2f} and {large[verb][0]:.2f} s; " if small[verb][0] else ""
        yield Row(f"{verb}, {sizes}", f"{line}Python {small[verb][1]:.3f} and {large[verb][1]:.3f} s")


def timings(rows: int, factors: int) -> Timings:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        synthetic_study(folder, rows, factors)
        data, out = folder / "lab.csv", folder / "results"
        frame = pd.read_csv(data)
        frame[:50].to_csv(folder / "tested.csv", index=False)
        mw.describe(frame).round(3).to_csv(folder / "printed.csv", index=False)
        (folder / "new").mkdir()
        frame.to_csv(folder / "new" / "lab.csv", index=False)
        running = mixwright("run study.toml --out results", folder)[0]
        found: Timings = {
            "run": (running, timed(lambda: mw.run(folder / "study.toml", out, progress=False))[1])
        }
        both = {
            "init new/lab.csv --responses strength": lambda: init_study(folder / "new/lab.csv", ["strength"]),
            "describe lab.csv": lambda: mw.describe(mw.read(data)),
            "predict results lab.csv --csv": lambda: mw.load(out).predict(data),
            "confirm results tested.csv": lambda: mw.load(out).confirm(folder / "tested.csv"),
            "audit printed.csv": lambda: mw.audit(folder / "printed.csv"),
        }
        found |= {line.split()[0]: (mixwright(line, folder)[0], warm(call)) for line, call in both.items()}
    X, y = frame.iloc[:, :factors], frame["strength"]
    model = mw.models.make("gp").fit(X, y)
    alone = {
        "correlations": lambda: mw.correlations(frame),
        "pca": lambda: mw.pca(frame),
        "metrics": lambda: mw.metrics(y, frame["shrinkage"]),
        "explain (Gaussian process)": lambda: mw.explain(model, X, background=X[:50]),
        "pareto": lambda: mw.pareto(frame, {"strength": "max", "shrinkage": "min"}),
    }
    return found | {verb: (None, warm(call)) for verb, call in alone.items()}


def warm(call: Callable[[], object]) -> float:
    """The seconds of a second call, when imports are done."""
    call()
    return timed(call)[1]
