"""Simulated designs, whose truth is known: verdicts, true errors and the coverage of intervals."""

import time
from collections.abc import Iterator
from itertools import combinations, product

import joblib
import numpy as np
import pandas as pd
import pydoe

import mixwright as mw
from mixwright.arrays import Floats

from .harness import Row

REPEATS = 24
NOISE = 0.1  # Of the signal's SD over the design.


def _simplex(parts: int, steps: int) -> Floats:
    return np.array([row for row in product(range(steps + 1), repeat=parts) if sum(row) == steps]) / steps


_L9 = np.array([(a, b, (a + b) % 3) for a, b in product(range(3), repeat=2)]) - 1.0
# Each design with the terms that it can estimate besides main effects.
DESIGNS: dict[str, tuple[Floats, str]] = {
    "2³ factorial": (pydoe.ff2n(3), ""),
    "2³ factorial, twice": (np.tile(pydoe.ff2n(3), (2, 1)), "products"),
    "2⁴ factorial": (pydoe.ff2n(4), "products"),
    "Plackett–Burman, 12 × 6": (pydoe.pbdesign(11)[:, :6], ""),
    "3² factorial": (pydoe.fullfact([3, 3]) - 1.0, "products squares"),
    "Central composite, 13": (pydoe.ccdesign(2, center=(0, 5), alpha="r"), "products squares"),
    "Central composite, 20": (pydoe.ccdesign(3, center=(0, 6), alpha="r"), "products squares"),
    "Central composite, 30": (pydoe.ccdesign(4, center=(0, 6), alpha="r"), "products squares"),
    "Box–Behnken, 17": (pydoe.bbdesign(3, center=5), "products squares"),
    "Box–Behnken, 29": (pydoe.bbdesign(4, center=5), "products squares"),
    "Orthogonal array L9 × 3": (_L9, "squares"),
    "Simplex lattice, 10": (_simplex(3, 3), "products mixture"),
    "Simplex lattice, 20": (_simplex(4, 3), "products mixture"),
    "6 levels × 4 replicates": (np.repeat(np.arange(6.0), 4)[:, None], "levels"),
}


def _terms(X: Floats, kinds: str) -> Floats:
    if "levels" in kinds:
        return np.eye(6)[X[:, 0].astype(int)]
    products = [X[:, a] * X[:, b] for a, b in combinations(range(X.shape[1]), 2) if "products" in kinds]
    size = 4 if "mixture" in kinds else 1  # A product of two fractions is at most a quarter.
    return np.column_stack(
        [np.ones(len(X)), X, *(size * each for each in products), *(X.T**2 if "squares" in kinds else [])]
    )


def _table(X: Floats, kinds: str) -> pd.DataFrame:
    if "levels" in kinds:
        return pd.DataFrame({"x0": [f"M{code:.0f}" for code in X[:, 0]]})
    return pd.DataFrame((100 * X if "mixture" in kinds else 50 + 10 * X).round(2)).add_prefix("x")


def trial(name: str, seed: int) -> dict[str, float]:
    """One design with a true response and a response of pure noise."""
    (X, kinds), random = DESIGNS[name], np.random.default_rng(seed)
    new = random.uniform(-1, 1, (2000, X.shape[1]))
    if "mixture" in kinds or "levels" in kinds:
        new = random.dirichlet(np.ones(X.shape[1]), 2000) if "mixture" in kinds else random.choice(X, 2000)
    coefficients = random.normal(size=_terms(X, kinds).shape[1])
    signal, truth = (
        _terms(rows, kinds) @ coefficients / np.std(_terms(X, kinds) @ coefficients) for rows in (X, new)
    )
    y = signal + random.normal(0, NOISE, len(X))
    frame = _table(X, kinds).assign(y=50 + 5 * y, noise=random.normal(50, 5, len(X)))
    study = mw.Study(
        frame,
        responses=["y", "noise"],
        factors=list(frame)[:-2],
        compare={"models": ["surface"]},
        jobs=1,
        progress=False,
    )
    result = study.compare()
    predicted = (
        result.predictor.table(study.dataset.schema.codes(_table(new, kinds)))[["y", "y low", "y high"]] - 50
    ) / 5
    right = _terms(new, kinds) @ np.linalg.lstsq(_terms(X, kinds), y)[0]
    usable = result.metrics.query("model == 'auto'").set_index("response")["skilful"]
    return {
        "usable": usable["y"],
        "fooled": usable["noise"],
        "ratio": np.sqrt(np.mean((predicted["y"] - truth) ** 2) / np.mean((right - truth) ** 2)),
        "held": pd.Series(truth + random.normal(0, NOISE, len(new)))
        .between(predicted["y low"], predicted["y high"])
        .mean(),
    }


def run() -> Iterator[Row]:
    first = int(time.time())  # Fresh seeds each time, so that nothing can be tuned to them.
    tasks = list(product(DESIGNS, range(first, first + REPEATS)))
    found = joblib.Parallel(-1)(joblib.delayed(trial)(*task) for task in tasks)
    table = pd.DataFrame(found, [name for name, _ in tasks]).astype(float)
    for name, own in table.groupby(level=0, sort=False).mean().iterrows():
        yield Row(str(name), f"usable {own.usable:.0%}; error ratio {own.ratio:.2f}; held {own.held:.0%}")
    mean, good = table.mean(), (table.usable.astype(bool) & (table.ratio <= 1.15)).mean()
    yield Row(
        f"Usable models, of {len(table)} (seeds from {first})",
        f"{mean.usable:.1%}",
        "95%",
        mean.usable >= 0.95,
    )
    yield Row(
        "Usable, with a true error within 1.15 of the right fit's",
        f"{good:.1%}; mean ratio {mean.ratio:.3f}",
        "95%",
        good >= 0.95,
    )
    yield Row("Usable models of pure noise", f"{mean.fooled:.1%}", "5% at most", mean.fooled <= 0.05)
    yield Row("New runs inside 90% intervals", f"{mean.held:.1%}", "86–96%", 0.86 <= mean.held <= 0.96)
