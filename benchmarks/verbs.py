"""Each verb from the command line, a started Python and a Quarto page, on two synthetic tables."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

import mixwright as mw
from mixwright.studyfile.init import init_study

from .harness import Row, measured_command, mixwright, synthetic_study, timed

SIZES = ((60, 5), (3000, 10))
Timings = dict[str, tuple[float | None, float | None]]  # From the command line, and from Python.
PAGES = {
    "no mixwright": "1 + 1",
    "a finished run's scores, figure and explorer": (
        'r = mw.load("results"); page.show(r.tables["scores"], r.figures["overview"]); r.explorer()'
    ),
    "plan and suggest": ('page.show(mw.tables.table(mw.plan("plan.toml"))); mw.suggest("study.toml")'),
}


def run() -> Iterator[Row]:
    for code in ("pass", "import mixwright"):
        _, seconds = timed(lambda code=code: subprocess.run([sys.executable, "-c", code], check=True))
        yield Row(f'python -c "{code}"', f"{seconds:.2f} s")
    with tempfile.TemporaryDirectory() as temporary:
        yield Row("mixwright --help", f"{mixwright('--help', Path(temporary))[0]:.2f} s")
    small, large = (timings(*size) for size in SIZES)
    sizes = " and ".join(f"{rows:,} × {factors}" for rows, factors in SIZES)
    for verb in small:
        both = zip(("command line", "Python"), small[verb], large[verb], strict=True)
        yield Row(f"{verb}, {sizes}", "; ".join(f"{way} {a:.3f} and {b:.3f} s" for way, a, b in both if a))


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
        bounds = "".join(f"x{j} = {{ min = 0, max = 1 }}\n" for j in range(factors))
        (folder / "plan.toml").write_text(f'responses = ["strength"]\n[factors]\n{bounds}')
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
            "suggest study.toml": lambda: mw.suggest(folder / "study.toml", progress=False),
            "plan plan.toml": lambda: mw.plan(folder / "plan.toml", progress=False),
        }
        found |= {
            line.split()[0]: (mixwright(line, folder, cold=False)[0], warm(call))
            for line, call in both.items()
        }
        found["equation"] = None, warm(lambda: mw.load(out).equation("strength"))
        for kind in ("docx", "pdf"):
            found[f"the report as {kind}"] = (
                mixwright(f"run study.toml --out results --format {kind}", folder, cold=False)[0],
                None,
            )
        found |= {f"Quarto page: {name}": (page_seconds(folder, code), None) for name, code in PAGES.items()}
    X, y = frame.iloc[:, :factors], frame["strength"]
    model = mw.models.make("gp").fit(X, y)
    alone = {
        "correlations": lambda: mw.correlations(frame),
        "pca": lambda: mw.pca(frame),
        "metrics": lambda: mw.metrics(y, frame["shrinkage"]),
        "explain (Gaussian process)": lambda: mw.explain(model, X, background=X[:50]),
        "tukey": lambda: mw.tukey(frame, "strength", by="kind"),
        "pareto": lambda: mw.pareto(frame, {"strength": "max", "shrinkage": "min"}),
    }
    return found | {verb: (None, warm(call)) for verb, call in alone.items()}


def warm(call: Callable[[], object]) -> float:
    """The seconds of a second call, when imports are done."""
    call()
    return timed(call)[1]


def page_seconds(folder: Path, code: str) -> float:
    """Of rendering a page with one cell of this code."""
    start = 'import mixwright as mw\npage = mw.report.Page("page")\n' if "mw." in code else ""
    (folder / "page.qmd").write_text(f"```{{python}}\n#| warning: false\n{start}{code}\n```\n")
    environment = os.environ | {"QUARTO_PYTHON": sys.executable}
    command = ["quarto", "render", "page.qmd", "--quiet", "--no-execute-daemon"]
    return measured_command(command, cwd=folder, env=environment)[0]
