"""Suggesting runs, against BayBE: the time for a batch, and what whole campaigns find.

BayBE takes some hours of CPU for all of it. MIXWRIGHT_SEEDS sets a smaller number of campaigns.
"""

import json
import os
import subprocess
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import moocore
import numpy as np
import pandas as pd
from pymoo.problems import get_problem

import mixwright as mw

from .harness import Row, example, ratio, timed
from .plans import ONE_THREAD, peer_python
from .real_tables import public_table

PEER = ("baybe==0.15.0", "torch==2.13.0")
POOLS = {"AgNP": "min", "AutoAM": "max", "Crossed_barrel": "max", "P3HT": "max", "Perovskite": "min"}
POOL_SEEDS, FUNCTION_SEEDS = 24, 20
FIRST, ROUNDS, BATCH = 8, 8, 4
# Answers each line of JSON with a batch by its defaults. It has no limits on responses, so it gets a third
# goal, which is to exceed the limit as little as possible.
PEER_SCRIPT = """
import json, sys, time, warnings
import pandas as pd, torch
from baybe import Campaign, active_settings
from baybe.objectives import ParetoObjective
from baybe.parameters import CategoricalParameter, NumericalContinuousParameter
from baybe.searchspace import SearchSpace, SubspaceDiscrete
from baybe.targets import NumericalTarget

def parameter(rows, name, keys):
    if rows[name].dtype.kind not in "if":
        return CategoricalParameter(name, sorted(set(rows[name])))
    bounds = keys.get("min", rows[name].min()), keys.get("max", rows[name].max())
    return NumericalContinuousParameter(name, bounds)

def target(name, keys):
    if "goal" in keys:
        return NumericalTarget(name, minimize=keys["goal"] == "min")
    return NumericalTarget(name, minimize=True).clamp(min=keys["max"])

warnings.simplefilter("ignore")
torch.set_num_threads(1)
for line in sys.stdin:
    task = json.loads(line)
    rows, active_settings.random_seed = pd.DataFrame(task["rows"]), task["seed"]
    targets = [target(*each) for each in task["responses"].items()]
    if task["pool"]:
        space = SubspaceDiscrete.from_dataframe(pd.DataFrame(task["pool"])).to_searchspace()
    else:
        space = SearchSpace.from_product([parameter(rows, *each) for each in task["factors"].items()])
    options = {"allow_recommending_already_measured": False} if task["pool"] else {}
    campaign = Campaign(space, ParetoObjective(targets) if len(targets) > 1 else targets[0], **options)
    campaign.add_measurements(rows)
    start = time.perf_counter()
    runs = campaign.recommend(task["n"])
    print(json.dumps([runs.to_dict("split"), time.perf_counter() - start]), flush=True)
"""


@dataclass(frozen=True)
class Task:
    """A `pool` is indexed from 0, and a batch from it keeps that index."""

    factors: dict[str, Any]
    responses: dict[str, Any]
    n: int = BATCH
    pool: pd.DataFrame | None = None


Suggester = Callable[[Task, pd.DataFrame, int], tuple[pd.DataFrame, float]]


def ours(task: Task, rows: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, float]:
    """Reading the study is not timed, as building BayBE's campaign is not."""
    study = mw.Study(rows, factors=task.factors, responses=task.responses, seed=seed, progress=False)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return timed(partial(study.suggest, task.n, candidates=task.pool))


def theirs(peer: Any, task: Task, rows: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, float]:
    pool = None if task.pool is None else task.pool.to_dict("list")
    print(
        json.dumps(vars(task) | {"rows": rows.to_dict("list"), "pool": pool, "seed": seed}), file=peer.stdin
    )
    peer.stdin.flush()
    runs, seconds = json.loads(peer.stdout.readline())
    return pd.DataFrame(**runs), seconds


def at_random(task: Task, rows: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, float]:
    assert task.pool is not None
    return task.pool.drop(rows.index).sample(task.n, random_state=seed), 0.0


def run() -> Iterator[Row]:
    command = [peer_python("baybe", *PEER), "-c", PEER_SCRIPT]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | ONE_THREAD, **pipes) as peer:
        baybe = partial(theirs, peer)
        for suggester in (ours, baybe):  # Neither side's imports are timed.
            function_campaign(suggester, branin_currin, 2, 0, rounds=1)
        yield from batches(baybe)
        yield from pools(baybe)
        yield from functions(baybe)


def seeds(usual: int) -> range:
    return range(int(os.environ.get("MIXWRIGHT_SEEDS", usual)))


def batches(baybe: Suggester) -> Iterator[Row]:
    slump, suzuki = example("concrete_slump.csv"), example("suzuki_case1.csv")
    cases = {
        "slump's 7 numbers": (slump, slump.columns[1:8], slump.columns[[8, 10]], 5),
        "suzuki's category and 3 numbers": (suzuki, suzuki.columns[:4], suzuki.columns[4:6], 20),
    }
    for name, (rows, factors, responses, target) in cases.items():
        task = Task({name: {} for name in factors}, {name: {"goal": "max"} for name in responses}, 8)
        ours(task, rows[[*factors, *responses]], 1)  # It may load numba.
        own, other = (each(task, rows[[*factors, *responses]], 0)[1] for each in (ours, baybe))
        yield ratio(f"A batch of 8, two goals, {name}", own, other, "BayBE", target)


def pool_campaign(
    suggester: Suggester, table: pd.DataFrame, goal: str, seed: int
) -> tuple[float, float, float]:
    """The share of the best 5% that is found, the mean shortfall after each batch, and a batch's seconds."""
    *factors, response = table.columns
    task = Task({name: {} for name in factors}, {response: {"goal": goal}}, pool=table[factors])
    merit = table[response] * (1 if goal == "max" else -1)
    made, shortfalls, times = list(np.random.default_rng(seed).permutation(len(table))[:FIRST]), [], []
    for _ in range(ROUNDS):
        runs, seconds = suggester(task, table.loc[made], seed)
        made += list(runs.index)
        shortfalls.append((merit.max() - merit[made].max()) / (merit.max() - merit.median()))
        times.append(seconds)
    top = merit.nlargest(round(0.05 * len(table))).index
    return top.isin(made).mean(), float(np.mean(shortfalls)), float(np.mean(times))


def pool_tables() -> Iterator[tuple[str, pd.DataFrame, str]]:
    """With each pool's replicates averaged."""
    for name, goal in POOLS.items():
        if path := public_table(f"{name}.csv"):
            table = pd.read_csv(path).astype(float)
            yield name, table.groupby(list(table.columns[:-1]), as_index=False).mean(), goal


def pools(baybe: Suggester) -> Iterator[Row]:
    if not (tables := list(pool_tables())):
        yield Row("Campaigns on pools", "skipped: MIXWRIGHT_TABLES names no folder that holds them")
        return
    cases = [(table, goal, seed) for _, table, goal in tables for seed in seeds(POOL_SEEDS)]
    own, other, chance = (
        np.mean([pool_campaign(each, *case) for case in cases], axis=0) for each in (ours, baybe, at_random)
    )
    yield ratio("A batch of 4 from a pool", own[2], other[2], "BayBE", 10)
    share, shortfall = own[:2] / other[:2]
    found = [f"{own[k]:.3f}; BayBE {other[k]:.3f}, random {chance[k]:.3f}" for k in (0, 1)]
    work = f"Share of a pool's best 5% found in 40 runs, over {len(cases)} campaigns"
    yield Row(work, f"{found[0]}: {share:.2f}×", "1.2×", bool(share >= 1.2))
    work = "Shortfall of the best run so far, over those rounds"
    yield Row(work, f"{found[1]}: {shortfall:.2f}", "0.8 of BayBE's", bool(shortfall <= 0.8))


def branin_currin(X: np.ndarray) -> np.ndarray:
    """Two goals to lower, as shares of the usual reference point, and a limit that is met at or under 0."""
    (a, b), u, v = X.T, 15 * X[:, 0] - 5, 15 * X[:, 1]
    branin = (v - 5.1 / (4 * np.pi**2) * u**2 + 5 / np.pi * u - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(
        u
    )
    currin = np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
    currin *= 1 - np.exp(-0.5 / np.maximum(b, 1e-9))
    return np.column_stack([(branin + 10) / 80, currin / 12, (u - 2.5) ** 2 + (v - 7.5) ** 2 - 50])


def c2_dtlz2(X: np.ndarray) -> np.ndarray:
    goals, limit = get_problem("c2dtlz2", n_var=X.shape[1], n_obj=2).evaluate(X)
    return np.column_stack([goals / 1.1, limit])


def function_campaign(
    suggester: Suggester,
    function: Callable[[np.ndarray], np.ndarray],
    count: int,
    seed: int,
    rounds: int = ROUNDS,
) -> float:
    """The hypervolume of the runs that meet the limit."""
    factors = {f"x{j}": {"min": 0, "max": 1} for j in range(count)}
    task = Task(factors, {"first": {"goal": "min"}, "second": {"goal": "min"}, "excess": {"max": 0}})
    X = np.random.default_rng(seed).random((FIRST, count))
    for _ in range(rounds):
        rows = pd.DataFrame(np.column_stack([X, function(X)]), columns=[*factors, *task.responses])
        X = np.vstack([X, suggester(task, rows, seed)[0][list(factors)]])
    Y = function(X)
    return float(moocore.hypervolume(np.vstack([Y[Y[:, 2] <= 0, :2], [1, 1]]), ref=[1, 1]))


def functions(baybe: Suggester) -> Iterator[Row]:
    known = {"Branin–Currin": (branin_currin, 2), "C2-DTLZ2 in 4 factors": (c2_dtlz2, 4)}
    for name, case in known.items():
        own, other = (
            np.mean([function_campaign(each, *case, seed) for seed in seeds(FUNCTION_SEEDS)])
            for each in (ours, baybe)
        )
        work = f"Hypervolume after 40 runs, {name} with a limit, over {len(seeds(FUNCTION_SEEDS))} seeds"
        yield Row(work, f"{own:.4f}; BayBE {other:.4f}", "no lower", bool(own >= other))
