"""The search for recipes: its fronts against known ones, its intervals against the truth, and its speed."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import joblib
import moocore
import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from scipy.special import ndtr

import mixwright as mw
from mixwright.arrays import Floats
from mixwright.models.fitted import FittedModel, Predictor
from mixwright.models.intervals import Band
from mixwright.space.region import Region
from mixwright.stages.design.compute import design_study
from mixwright.study.dataset import Dataset
from mixwright.studyfile.loading import from_frame
from mixwright.workers import Workers

from .harness import Row, ratio, timed


def run() -> list[Row]:
    return [
        _known_front("ZDT1, 30 factors", get_problem("zdt1"), 1.21 - 1 / 3, {}),
        _known_front(
            "DTLZ2, 12 factors, 3 goals", get_problem("dtlz2", n_var=12), 1.331 - math.pi / 6, LARGE
        ),
        _against_pymoo(),
        *_coverage(),
        _passing(),
    ]


LARGE = {"population": 500, "generations": 500}


@dataclass(frozen=True)
class _Function:
    """Stands in for a fitted model."""

    function: Callable[[Floats], Floats]
    column: int

    def predict(self, X: Floats) -> Floats:
        return self.function(X)[:, [self.column]]


def _known(dataset: Dataset, function: Callable[[Floats], Floats]) -> Predictor:
    domain = Region(dataset.X, dataset.schema.counts)
    models = {
        name: FittedModel("known", _Function(function, k), Band(), domain, 1.0, 0.0, True)
        for k, name in enumerate(dataset.spec.responses)
    }
    return Predictor(dataset.schema, models, 0.9)


def _table(X: Floats, Y: Floats) -> tuple[pd.DataFrame, list[str], list[str]]:
    factors, responses = [f"x{j}" for j in range(X.shape[1])], [f"y{k}" for k in range(Y.shape[1])]
    return pd.DataFrame(np.hstack([X, Y]), columns=factors + responses), factors, responses


def _known_front(name: str, problem: Problem, volume: float, settings: dict[str, int]) -> Row:
    X = np.random.default_rng(0).random((50, problem.n_var))
    frame, factors, responses = _table(X, problem.evaluate(X))
    dataset = from_frame(
        frame,
        factors={factor: {"min": 0, "max": 1, "step": 0.001} for factor in factors},
        responses={response: {"goal": "min"} for response in responses},
        design={"region": "box", "size": "all", "seeds": 1, **settings},
    )
    result, seconds = timed(partial(design_study, dataset, _known(dataset, problem.evaluate), Workers()))
    share = moocore.hypervolume(result.designs[responses].to_numpy(), ref=[1.1] * problem.n_obj) / volume
    evaluated = result.design_counts["evaluated"].sum()
    measured = f"{share:.2%} of the known hypervolume; {evaluated:,} recipes in {seconds:.2g} s"
    return Row(f"NSGA-II on {name}", measured, "99%", share >= 0.99)


def _network(X: Floats) -> Floats:
    """Three conflicting goals from two categories and four numbers, by a fixed layer of 32 units."""
    return np.tanh(X * [0.2, 0.1, 1, 1, 1, 1] @ _WEIGHTS[:6] - _WEIGHTS[6]) @ _WEIGHTS[7:].T


_WEIGHTS = np.random.default_rng(1).normal(size=(10, 32))
_SCENARIOS = list(product(range(2), range(4)))


class _Scenario(Problem):
    def __init__(self, codes: tuple[int, int]) -> None:
        super().__init__(n_var=4, n_obj=3, xl=0.0, xu=1.0)
        self.codes = codes

    def _evaluate(self, X: Floats, out: dict[str, Any], *_: Any, **__: Any) -> None:
        out["F"] = _network(np.hstack([np.tile(self.codes, (len(X), 1)), X]))


def _pymoo_scenario(codes: tuple[int, int], seed: int) -> Floats:
    algorithm = NSGA2(120, crossover=SBX(prob=0.9, eta=15), mutation=PM(prob=1.0, prob_var=0.25, eta=20))
    return minimize(_Scenario(codes), algorithm, ("n_gen", 150), seed=seed).F


def _pymoo() -> Floats:
    tasks = (joblib.delayed(_pymoo_scenario)(codes, 42 + k) for k, codes in enumerate(_SCENARIOS))
    return moocore.filter_dominated(np.vstack(joblib.Parallel(-1)(tasks)))


def _against_pymoo() -> Row:
    """Ours is the whole stage, thinned to as many recipes as pymoo's pooled front has."""
    X = np.array([[*codes, *point] for codes in _SCENARIOS for point in product([0, 0.5, 1], repeat=4)])
    frame, factors, responses = _table(X, _network(X))
    frame[factors[:2]] = frame[factors[:2]].map("level {:.0f}".format)
    size = len(_pymoo())  # This also starts its worker processes.
    settings = {"population": 120, "generations": 150, "mutation": 0.25, "region": "box", "seeds": 1}
    dataset = from_frame(
        frame,
        factors={name: {} if name in factors[:2] else {"step": 0.0001} for name in factors},
        responses={response: {"goal": "min"} for response in responses},
        design={**settings, "size": size},
    )
    search = partial(design_study, dataset, _known(dataset, _network), Workers(None))
    for _ in range(3):  # Ours does not wait for its helpers, so they are ready only after some seconds.
        search()
    (result, ours), (theirs, peer) = timed(search), timed(_pymoo)
    front = result.designs[responses].to_numpy()
    reference = theirs.max(axis=0) + 0.1 * np.ptp(theirs, axis=0)
    share = moocore.hypervolume(front, ref=reference) / moocore.hypervolume(theirs, ref=reference)
    return ratio(
        f"NSGA-II, 8 scenarios of 120 × 150 ({share:.1%} of pymoo's hypervolume)",
        ours,
        peer,
        "pymoo",
        4,
        share >= 1,
    )


def _smooth(X: Floats) -> Floats:
    a, b, c = X.T
    return np.column_stack([-((a - 0.7) ** 2) - (b - 0.3) ** 2 + 0.3 * c, np.exp(-a) + b * c - c**2])


def _wavy(X: Floats) -> Floats:
    """The first response is Friedman's (1991)."""
    a, b, c, d, e = X.T
    return np.column_stack(
        [10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e, np.cos(3 * a) - d * e + b]
    )


def _kinked(X: Floats) -> Floats:
    a, b, c, d = X.T
    return np.column_stack(
        [np.minimum(2 * a, 1) + (b > 0.6) * 0.5 - np.abs(c - 0.4), np.tanh(4 * (d - a)) - b**2]
    )


TRUTHS = {"smooth": (_smooth, 3, 50), "wavy": (_wavy, 5, 80), "kinked": (_kinked, 4, 60)}
NOISES = (0.03, 0.1, 0.3)  # As shares of each response's SD.


def _hits(truth: str, noise: float, seed: int) -> tuple[float, float]:
    """The share of true values inside their intervals: for the chosen recipes, and for the whole front."""
    function, count, rows = TRUTHS[truth]
    rng = np.random.default_rng([seed, count, round(100 * noise)])
    Y = function(X := rng.random((rows, count)))
    frame, factors, responses = _table(X, Y + noise * Y.std(axis=0) * rng.normal(size=Y.shape))
    goals = {name: {"goal": "max"} for name in responses}
    study = mw.Study(
        frame, factors=factors, responses=goals, effort="quick", seed=seed, jobs=1, progress=False
    )
    designs = study.design().designs
    low, high = (designs[[f"{name} {side}" for name in responses]].to_numpy() for side in ("low", "high"))
    true = function(designs[factors].to_numpy())
    inside = (low <= true) & (true <= high)
    return inside[designs["role"] != "front"].mean(), inside.mean()


def _coverage(seeds: int = 6) -> list[Row]:
    cases = list(product(TRUTHS, NOISES, range(seeds)))
    hits = np.reshape(
        joblib.Parallel(-1)(joblib.delayed(_hits)(*case) for case in cases), (len(TRUTHS), -1, 2)
    )
    return [
        Row(
            f"True values inside their 90% intervals, {truth} function, {len(shares)} noisy samples",
            "{:.0%} for the chosen recipes; {:.0%} for the whole front".format(*shares.mean(axis=0)),
            "80%",
            bool(shares.mean(axis=0).min() >= 0.8),
        )
        for truth, shares in zip(TRUTHS, hits, strict=True)
    ]


def _passes(truth: str, noise: float, seed: int) -> float:
    """How often a new batch of the best recipe would meet its limit, from data that fill half of the box."""
    function, count, rows = TRUTHS[truth]
    rng = np.random.default_rng([seed, count, round(100 * noise)])
    X = rng.random((4 * rows, count))
    Y = function(X := X[X[:, 0] + X[:, 1] < 1][:rows])
    sd, least = noise * Y.std(axis=0), float(np.quantile(Y[:, 1], 0.7))
    frame, factors, _ = _table(X, Y + sd * rng.normal(size=Y.shape))
    asked = {"y0": {"goal": "max"}, "y1": {"min": least}}
    study = mw.Study(frame, factors=factors, responses=asked, effort="quick", jobs=1, progress=False)
    true = function(study.design().designs[factors].to_numpy()[:1])[0, 1]
    return float(ndtr((true - least) / sd[1]))


def _passing(seeds: int = 6) -> Row:
    cases = list(product(TRUTHS, NOISES, range(seeds)))
    share = np.mean(joblib.Parallel(-1)(joblib.delayed(_passes)(*case) for case in cases))
    work = f"New batches that pass, of recipes with a chance of 80%, {len(cases)} synthetic studies"
    return Row(work, f"{share:.0%}", "75%", bool(share >= 0.75))
