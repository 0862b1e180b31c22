"""Each verb from R against the same call from Python, once Python has started. r_calls.R is the R half."""

import math
import os
import shutil
import subprocess
import timeit
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import mixwright as mw

from .harness import Row, example, timed

TARGET = 1.2
LARGE = 10_000  # Rows. The small table has 103; `confirm` and `table` take a tenth of either.
STUDY = """
data = "small.csv"
effort = "quick"
factors = ["Cement", "Slag", "Fly ash", "Water", "SP"]
responses = { Strength = { goal = "max" } }
"""
Call = Callable[[], float]


def run() -> list[Row]:
    script = Path(__file__).resolve().with_suffix(".R")
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        patch.dict(os.environ, MIXWRIGHT_CACHE=f"{folder}/cache"),
    ):
        _prepare()
        printed = subprocess.run(["Rscript", script], stdout=subprocess.PIPE, text=True, check=True).stdout
        calls = _calls_on("small") | _calls_on("large")
        calls["small.audit"] = lambda: len(mw.audit("printed.csv"))
        calls["small.load"] = lambda: mw.load("results").metrics.rmse[1]
        calls["small.run"] = _afresh
        calls["small.plan"] = lambda: mw.plan("plan.toml", 30, "d-optimal", progress=False).A.sum()
        calls["small.suggest"] = lambda: mw.suggest("study.toml", 2, progress=False).Cement[0]
        results = mw.load("results")
        calls["small.equation"] = lambda: results.equation("Strength").fit.r2[0]
        lines = map(str.split, printed.splitlines())
        return [_row(name, float(answer), float(seconds), calls[name]) for name, answer, seconds in lines]


def _prepare() -> None:
    small = example("concrete_slump.csv").iloc[:, 1:]
    small = small.set_axis([*small.columns[:-1], "Strength"], axis="columns")
    small.to_csv("small.csv", index=False)
    large = small.sample(LARGE, replace=True, random_state=0)
    (large * np.random.default_rng(0).uniform(0.95, 1.05, large.shape)).round(2).to_csv(
        "large.csv", index=False
    )
    Path("printed.csv").write_text("Model,RMSE,MAE,MSE\nSVR,1.20,0.95,1.44\nANN,0.90,1.10,0.81\n")
    Path("study.toml").write_text(STUDY)
    Path("plan.toml").write_text(
        'responses = ["y"]\n[factors]\n' + "".join(f"{name} = {{ min = 0, max = 1 }}\n" for name in "ABCDE")
    )
    mw.run("study.toml", "results", formats="none", jobs=1, progress=False)


def _calls_on(size: str) -> dict[str, Call]:
    data, results = mw.read(f"{size}.csv"), mw.load("results")
    X, kinds = data.iloc[:, :5], data.assign(kind=np.resize(list("abc"), len(data)))
    calls: dict[str, Call] = {
        "read": lambda: mw.read(f"{size}.csv").Water[0],
        "describe": lambda: mw.describe(data).sd[0],
        "correlations": lambda: mw.correlations(data).r[0],
        "pca": lambda: mw.pca(data).components.share[0],
        "tukey": lambda: mw.tukey(kinds, "Strength", "kind").pairs.p[0],
        "metrics": lambda: mw.metrics(data.Water, data.Cement).rmse[0],
        "pareto": lambda: mw.pareto(data, {"Strength": "max", "Cement": "min"}).hypervolume,
        "predict": lambda: results.predict(data).Strength[0],
        "confirm": lambda: results.confirm(data[: len(data) // 10]).predicted[0],
        "table": lambda: len(repr(mw.tables.table(data[: len(data) // 10]))),
        "explain": lambda: mw.explain(lambda X: X.Cement / X.Water + X.Slag, X, X[:32], jobs=1).values[0, 0],
    }
    return {f"{size}.{verb}": call for verb, call in calls.items()}


def _afresh() -> float:
    shutil.rmtree(os.environ["MIXWRIGHT_CACHE"], ignore_errors=True)
    return mw.run("study.toml", jobs=1, progress=False).metrics.rmse[1]


def _fastest(call: Call) -> float:
    """As `fastest` in r_calls.R."""
    first = timed(call)[1]
    times = max(1, min(100, round(0.05 / max(first, 1e-3))))
    return (
        min(timeit.repeat(call, "import gc; gc.enable()", number=times, repeat=2 if first > 1 else 7)) / times
    )


def _row(name: str, answer: float, in_r: float, call: Call) -> Row:
    size, verb = name.split(".")
    agrees, in_python = math.isclose(answer, call(), rel_tol=1e-9), _fastest(call)
    measured = f"{1000 * in_r:.4g} ms; from Python {1000 * in_python:.4g} ms: {in_r / in_python:.2f}×"
    verdict = "" if agrees else " (the results do not agree)"
    met = agrees and in_r <= TARGET * in_python
    return Row(f"{verb} from R, {size} table", measured + verdict, f"at most {TARGET}×", met)
