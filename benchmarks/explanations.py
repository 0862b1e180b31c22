"""Exact SHAP values against shap, shapiq and woodelf, and at larger sizes.

We always compute interactions too, and no peer is asked for them. The peers use one core each, so two
copies run side by side on half of the work. Both sides are timed after a first call has compiled them.
"""

import sys
import warnings
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from importlib.util import find_spec
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

import mixwright as mw

from .harness import Row, example, measured_command, ratio, timed

Peer = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]
BACKGROUND = 100
FOREST_TREES = 10  # Of the forest's 100, for woodelf, whose time does not follow the rows.


def run() -> list[Row]:
    X, y = _strength()
    background = _background(X)
    svr, network, forest, boosted = (_fitted(name, X, y) for name in ("svr", "network", "forest", "xgboost"))
    return [
        _against("an RBF SVR", svr, X, background, 500, [_by_rows(_shapiq, 4), _by_rows(_shap_exact, 4)]),
        _against("a 128-128 network", network, X, background, 5, [_by_rows(_shap_exact, 200)]),
        _against(
            "a 100-tree forest", forest, X, background, 5, [_by_rows(_shap_trees, 100), _woodelf_forest]
        ),
        _against("XGBoost", boosted, X, background, 2, [_by_rows(_shap_trees, 200), _woodelf_boosted]),
        *(_larger(name, size) for size in ("rows", "factors") for name in ("svr", "forest", "xgboost")),
        _larger("network", "rows"),
        _larger("network", "factors"),
    ]


def _strength() -> tuple[np.ndarray, np.ndarray]:
    table = example("concrete_strength.csv").to_numpy(dtype=float)
    return StandardScaler().fit_transform(table[:, :-1]), table[:, -1]


def _background(X: np.ndarray) -> np.ndarray:
    return X[np.random.default_rng(0).permutation(len(X))[:BACKGROUND]]


def _fitted(name: str, X: np.ndarray, y: np.ndarray) -> Any:
    network = MLPRegressor(hidden_layer_sizes=(128, 128), max_iter=60, random_state=0)
    models = {
        "svr": SVR(C=30),
        "network": TransformedTargetRegressor(network, transformer=StandardScaler()),
        "forest": RandomForestRegressor(100, random_state=0),
        "xgboost": XGBRegressor(n_estimators=175, max_depth=6),
    }
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return models[name].fit(X, y)


def _against(work: str, model: Any, X: Any, background: Any, target: float, peers: Sequence[Callable]) -> Row:
    """Each peer gives its name, its seconds for all the work, and its mean difference from us."""
    mw.explain(model, X[:2], background)
    ours = timed(lambda: mw.explain(model, X, background))[1]
    available = [peer for peer in peers if find_spec("woodelf") or "woodelf" not in peer.__name__]
    name, seconds, gap = min((peer(model, X, background) for peer in available), key=lambda found: found[1])
    # The tree peers send a few rows at a threshold the wrong way; our tests check against brute force.
    agrees = gap < (1e-3 if "shap's trees" in name or "woodelf" in name else 1e-6) * model.predict(X).std()
    return ratio(f"SHAP of {work}, 1,030 rows", ours, seconds, name, target, agrees)


def _side_by_side(peer: Peer, halves: list[tuple], background: np.ndarray) -> tuple[list[np.ndarray], float]:
    """Each half is a model and its rows."""
    calls = (joblib.delayed(_timed_warm)(peer, *half, background) for half in halves)
    values, seconds = zip(*joblib.Parallel(2)(calls), strict=True)
    return list(values), max(seconds)


def _timed_warm(peer: Peer, model: Any, X: np.ndarray, background: np.ndarray) -> tuple[np.ndarray, float]:
    peer(model, X[:1], background[:2])
    return timed(partial(peer, model, X, background))


def _by_rows(peer: Peer, count: int) -> Callable:
    def scaled_up(model: Any, X: np.ndarray, background: np.ndarray) -> tuple[str, float, float]:
        rows = X[np.random.default_rng(1).permutation(len(X))[:count]]
        values, seconds = _side_by_side(peer, [(model, half) for half in np.split(rows, 2)], background)
        gap = np.abs(np.vstack(values) - mw.explain(model, rows, background).values).mean()
        return f"{peer.__doc__} (scaled up from {count} rows)", seconds * len(X) / count, gap

    return scaled_up


def _woodelf_forest(model: Any, X: np.ndarray, background: np.ndarray) -> tuple[str, float, float]:
    halves = [copy(model), copy(model)]
    for k, half in enumerate(halves):
        half.estimators_, half.n_estimators = model.estimators_[k:FOREST_TREES:2], FOREST_TREES // 2
    seconds, gap = _by_trees(halves, X, background)
    return f"woodelf (scaled up from {FOREST_TREES} trees)", seconds * model.n_estimators / FOREST_TREES, gap


def _woodelf_boosted(model: Any, X: np.ndarray, background: np.ndarray) -> tuple[str, float, float]:
    booster = model.get_booster()
    return "woodelf", *_by_trees([booster[:88], booster[88:]], X, background)


def _by_trees(halves: list[Any], X: np.ndarray, background: np.ndarray) -> tuple[float, float]:
    values, seconds = _side_by_side(_woodelf, [(half, X) for half in halves], background)
    ours = [mw.explain(half, X, background).values for half in halves]
    return seconds, np.abs(np.subtract(values, ours)).mean()


def _shap_exact(model: Any, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    """shap's exact explainer"""
    import shap

    masker = shap.maskers.Independent(background, max_samples=len(background))
    return shap.ExactExplainer(model.predict, masker)(X, silent=True).values


def _shap_trees(model: Any, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    """shap's trees"""
    import shap

    explainer = shap.TreeExplainer(model, background, feature_perturbation="interventional")
    return explainer.shap_values(X, check_additivity=False)


def _shapiq(model: Any, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    """shapiq"""
    import shapiq

    games = (
        shapiq.MarginalImputer(model.predict, background, x=row, sample_size=len(background)) for row in X
    )
    return np.array([shapiq.ExactComputer(game, X.shape[1])("SV", 1).get_n_order_values(1) for game in games])


def _woodelf(model: Any, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    from woodelf import WoodelfExplainer

    rows, others = (pd.DataFrame(each, dtype=np.float32).add_prefix("f") for each in (X, background))
    return WoodelfExplainer(model, others).shap_values(rows, verbose=False)


def _larger(name: str, size: str) -> Row:
    seconds, peak = measured_command([sys.executable, "-m", __name__, name, size])
    work = f"SHAP of {name}, {_shape(name, size)[0]:,} rows of {_shape(name, size)[1]} factors"
    return Row(work, f"{seconds:.3g} s with start-up and fit; peak {peak:.2f} GB", "under 2 GB", peak < 2)


def _shape(name: str, size: str) -> tuple[int, int]:
    """A network's work doubles with each factor, so it gets a tenth of the rows at 12 factors."""
    return (10_300, 8) if size == "rows" else (103 if name == "network" else 1030, 12)


def _explain_larger(name: str, size: str) -> None:
    """On synthetic rows: the real ones repeated with a little noise, or with four more columns."""
    (X, y), rng, (rows, factors) = _strength(), np.random.default_rng(0), _shape(name, size)
    extra = rng.normal(size=(len(X), factors - X.shape[1]))
    X, y = np.hstack([X, extra]), y + 3 * extra.sum(axis=1) * X[:, 0]
    explained = np.resize(X, (rows, factors))
    explained = explained * rng.normal(1, 0.01, (rows, factors)) if size == "rows" else explained
    mw.explain(_fitted(name, X, y), explained, _background(X))


if __name__ == "__main__":
    _explain_larger(*sys.argv[1:])
