"""Correlations with their p-values, against SciPy's tests of one pair at a time."""

from itertools import combinations

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

from mixwright.stats import correlations

from .harness import Row, example, ratio, timed

TESTS = (stats.pearsonr, stats.spearmanr, stats.kendalltau)


def run() -> list[Row]:
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 40))).add_prefix("synthetic ")
    tables = {
        "concrete_slump": example("concrete_slump.csv"),
        "concrete_strength": example("concrete_strength.csv"),
        "300 synthetic rows of 40 columns": wide,
    }
    return [_compared(name, frame) for name, frame in tables.items()]


def _compared(name: str, frame: pd.DataFrame) -> Row:
    X = frame.to_numpy(dtype=float)
    ours, seconds = min((timed(lambda: correlations(frame)) for _ in range(5)), key=_seconds)
    theirs, peer = min((timed(lambda jobs=jobs: _scipy(X, jobs)) for jobs in (1, 2) * 3), key=_seconds)
    agrees = np.allclose(ours[["r", "p"]], np.vstack(theirs), rtol=1e-6)
    return ratio(f"Three correlations with p-values, {name}", seconds, peer, "SciPy", 2, agrees)


def _scipy(X: np.ndarray, jobs: int) -> list:
    return Parallel(jobs)(delayed(_pairs)(test, X) for test in TESTS)


def _pairs(test, X: np.ndarray) -> list:
    return [tuple(test(x, y)) for x, y in combinations(X.T, 2)]


def _seconds(measured: tuple[object, float]) -> float:
    return measured[1]
