"""Today's code beside that of the last release of format 1: accuracy, intervals and the best recipe."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

import mixwright as mw

from .harness import RELEASE, Row, prefer, released_toolkit
from .real_tables import studies

Floats = np.ndarray  # This module is also imported beside the release, whose layout differs.
QUIET: dict[str, Any] = {"effort": "quick", "jobs": 1, "progress": False}
FOLDS, SEEDS = 4, 8


def run() -> Iterator[Row]:
    with ProcessPoolExecutor(1, initializer=prefer, initargs=(released_toolkit(),)) as release:

        def both(work: Callable, *arguments: Any) -> tuple[Any, Any]:
            theirs = release.submit(work, *arguments)
            return work(*arguments), theirs.result()

        yield from _on_real_tables(both)
        for name in PEAKS:
            ours, theirs = np.mean([both(shortfall, name, seed) for seed in range(SEEDS)], axis=0)
            work = f"True shortfall of the best recipe, {name} function, {SEEDS} synthetic samples"
            yield Row(work, f"{ours:.3f} SDs; {RELEASE} {theirs:.3f}", "no more", ours <= theirs + 0.005)


def _on_real_tables(both: Callable) -> Iterator[Row]:
    """Both are scored on the same rows, which neither saw, and where both give a prediction."""
    scores = []
    for name, frame, keys in studies():
        groups = frame.groupby(keys["group"] or keys["factors"], dropna=False).ngroup().to_numpy()
        folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS
        ours, theirs = both(held_out, frame, keys, folds)
        for response in ours.columns.intersection(theirs.columns).intersection(keys["responses"]):
            rows = (frame[response] + ours[response] + theirs[response]).dropna().index
            new, old = (_scores(frame.loc[rows, response], own.loc[rows]) for own in (ours, theirs))
            scores.append([*new[:2] / old[:2], new[2], ours.loc[rows, "extrapolated"].mean()])
            yield Row(f"{name}: {response}", "RMSE {:.2f}, interval score {:.2f}".format(*scores[-1]))
    rmse, interval = np.exp(np.log(np.array(scores)[:, :2]).mean(axis=0))
    held, flagged = np.array(scores)[:, 2:].mean(axis=0)
    over = f"over {RELEASE}'s, geometric mean of {len(scores)} responses"
    yield Row(f"RMSE {over}", f"{rmse:.3f}", "1", rmse <= 1)
    yield Row(f"Interval score {over}", f"{interval:.3f}", "0.85", interval <= 0.85)
    yield Row("New rows inside their 90% intervals", f"{held:.0%}", "86–96%", 0.86 <= held <= 0.96)
    yield Row("New rows flagged as extrapolated", f"{flagged:.0%}", "at most 10%", flagged <= 0.1)


def held_out(frame: pd.DataFrame, keys: dict[str, Any], folds: np.ndarray) -> pd.DataFrame:
    parts = []
    for fold in range(FOLDS):
        train, test = frame[folds != fold], frame.loc[folds == fold, keys["factors"]].dropna()
        for name in test.select_dtypes(exclude="number"):
            test = test[test[name].isin(train[name])]
        try:
            predictor = mw.Study(train, **keys, **QUIET).run(only="compare")
            parts.append(predictor.predict(test).set_axis(test.index))
        except mw.MixwrightError:  # Too few runs are left.
            continue
    return pd.concat(parts or [pd.DataFrame()]).reindex(frame.index)


def _scores(y: pd.Series, predicted: pd.DataFrame) -> Floats:
    """RMSE, the interval score (the width and 20 times any miss), and coverage."""
    low, high = predicted[f"{y.name} low"], predicted[f"{y.name} high"]
    miss = (y - y.clip(low, high)).abs()
    rmse = np.sqrt(((predicted[y.name] - y) ** 2).mean())
    return np.array([rmse, (high - low + 20 * miss).mean(), (miss < 1e-9).mean()])


# Each has its maximum of 0 among the data.
PEAKS: dict[str, tuple[int, Callable[[Floats], Floats]]] = {
    "quadratic": (3, lambda X: -((X - [0.6, 0.35, 0.5]) ** 2).sum(axis=1)),
    "bell": (4, lambda X: np.exp(-3 * ((X - [0.4, 0.6, 0.55, 0.45]) ** 2).sum(axis=1)) - 1),
    "ridge": (3, lambda X: -np.abs(X[:, 0] - X[:, 1]) - (X[:, 0] - 0.6) ** 2 - (X[:, 2] - 0.4) ** 2),
}


def shortfall(name: str, seed: int) -> float:
    (count, truth), random = PEAKS[name], np.random.default_rng(seed)
    y = truth(X := random.random((15 * count, count)).round(3))
    frame = pd.DataFrame(X).add_prefix("x")
    table = frame.assign(y=y + 0.1 * y.std() * random.normal(size=len(y)))
    study = mw.Study(table, factors=list(frame), responses={"y": {"goal": "max"}}, **QUIET)
    return float(-truth(study.design().designs[list(frame)].to_numpy()[:1])[0] / y.std())
