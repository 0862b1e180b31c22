"""D- and I-optimal plans for a quadratic model, against pyoptex. Both are scored here, with exact moments."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
from platformdirs import user_cache_path

import mixwright as mw

from .harness import Row, ratio, timed

PEER = "pyoptex==1.2.1"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
SIZES = ((7, 48), (10, 80))
TARGETS = {"d-optimal": 5, "i-optimal": 10}
# Its manual's recipe, with the default of ten starts. A small plan first keeps compilation out of the time.
PEER_SCRIPT = """
import json, sys, time
from pyoptex._seed import set_seed
from pyoptex.doe.fixed_structure import Factor, create_fixed_structure_design, create_parameters, default_fn
from pyoptex.doe.fixed_structure.metric import Dopt, Iopt
from pyoptex.utils.model import model2Y2X, partial_rsm_names

def design(count, runs):
    factors = [Factor(f"x{j}", type="continuous") for j in range(count)]
    model = partial_rsm_names({factor.name: "quad" for factor in factors})
    metric = Dopt() if sys.argv[1] == "d-optimal" else Iopt()
    parameters = create_parameters(factors, default_fn(factors, metric, model2Y2X(model, factors)), runs)
    return create_fixed_structure_design(parameters, n_tries=10)[0]

set_seed(42)
design(2, 8)
start = time.perf_counter()
runs = design(int(sys.argv[2]), int(sys.argv[3]))
print(json.dumps([runs.to_numpy().tolist(), time.perf_counter() - start]))
"""


def run() -> Iterator[Row]:
    python = peer_python("pyoptex", PEER)
    for kind, target in TARGETS.items():
        ours(kind, 2, 8)  # Numba compiles once for each installation, and is not timed.
        for count, runs in SIZES:
            X, seconds = timed(partial(ours, kind, count, runs))
            theirs, peer_seconds = peer(python, kind, count, runs)
            score, measure = (
                (determinant, "det(X′X/n)^(1/p)") if kind == "d-optimal" else (variance, "variance")
            )
            own, other = score(X), score(theirs)
            scores = f"{measure} {own:.4f}, pyoptex {other:.4f}"
            work = f"{kind.capitalize()}, {count} factors in {runs} runs ({scores})"
            as_good = own >= other if kind == "d-optimal" else own <= other
            yield ratio(work, seconds, peer_seconds, "pyoptex", target, as_good)


def ours(kind: str, count: int, runs: int) -> np.ndarray:
    factors = {f"x{j}": {"min": -1, "max": 1} for j in range(count)}
    return mw.plan(runs=runs, kind=kind, factors=factors, responses="y", progress=False)[
        list(factors)
    ].to_numpy()


def peer_python(name: str, *requirements: str) -> str:
    """A peer's pinned libraries need their own environment."""
    home = user_cache_path("mixwright") / "peers" / name
    python = str(home / "bin" / "python")
    if not home.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", *requirements], check=True, capture_output=True
    )
    return python


def peer(python: str, kind: str, count: int, runs: int) -> tuple[np.ndarray, float]:
    """On one thread, as ours is."""
    command = [python, "-c", PEER_SCRIPT, kind, str(count), str(runs)]
    done = subprocess.run(command, env=os.environ | ONE_THREAD, check=True, capture_output=True, text=True)
    X, seconds = json.loads(done.stdout.splitlines()[-1])
    return np.array(X), seconds


def exponents(count: int) -> np.ndarray:
    """(terms, factors), for every term up to second order."""
    return np.array([a + b for a, b in combinations_with_replacement(np.eye(count + 1, count, dtype=int), 2)])


def information(X: np.ndarray) -> np.ndarray:
    F = (X[:, None, :] ** exponents(X.shape[1])).prod(axis=2)
    return F.T @ F


def determinant(X: np.ndarray) -> float:
    M = information(X) / len(X)
    return float(np.exp(np.linalg.slogdet(M)[1] / len(M)))


def variance(X: np.ndarray) -> float:
    """Of a prediction, averaged over the cube, where the mean of x^k is 1/(k + 1) for even k."""
    powers = exponents(X.shape[1])[:, None] + exponents(X.shape[1])
    moments = np.where(powers % 2, 0, 1 / (powers + 1)).prod(axis=2)
    return float(np.trace(np.linalg.solve(information(X), moments)))
