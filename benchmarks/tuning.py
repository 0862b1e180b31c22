"""Our GA and Optuna searches against the same searches over scikit-learn's cross_val_score.

Each side runs two seeds at once, one on each core, over the same spaces and grouped folds of 400 rows of
concrete_strength. The peer fits every candidate to every fold, with the libraries' own estimators.
"""

import warnings
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from joblib import Parallel, delayed

import mixwright as mw
from mixwright.stages.compare import GeneticSettings
from mixwright.stages.compare.plan import ComparePlan, make_plan
from mixwright.stages.compare.tuning import Objective, Tuner, suggested
from mixwright.studyfile.loading import from_frame

from .harness import Row, example, ratio, timed

MODELS = ("svr", "ann", "rf", "xgboost")
POPULATION, GENERATIONS, TRIALS = 8, 5, 40
SAME_SCORE = 0.01  # In R². Two seeds of one search differ by about this much.


def run() -> Iterator[Row]:
    frame = example("concrete_strength.csv").sample(400, random_state=0)
    plan = make_plan(from_frame(frame, responses=frame.columns[-1], group=list(frame.columns[:7])), {})
    for side in (ours, peer):  # Starts the workers and their imports.
        Parallel(2)(delayed(side)(plan, name, Tuner("optuna", trials=1)) for name in sorted(MODELS * 2))
    for method in ("ga", "optuna"):
        found = np.array([[measure(side, plan, name, method) for side in (ours, peer)] for name in MODELS])
        for name, both in [
            *zip(MODELS, found, strict=True),
            ("all four", found.mean(axis=0) * [1, len(MODELS)]),
        ]:
            (r2, seconds), (peer_r2, peer_seconds) = both
            work = f"{method}, {name}, {TRIALS} candidates (R² {r2:.3f}, peer {peer_r2:.3f})"
            yield ratio(work, seconds, peer_seconds, "cross_val_score", 3, r2 > peer_r2 - SAME_SCORE)


def measure(side: Any, plan: ComparePlan, name: str, method: str) -> tuple[float, float]:
    ga = GeneticSettings(population=POPULATION, generations=GENERATIONS) if method == "ga" else None
    tuners = [Tuner(method, trials=TRIALS, ga=ga, seed=seed) for seed in (0, 1)]
    losses, seconds = timed(lambda: Parallel(2)(delayed(side)(plan, name, tuner) for tuner in tuners))
    return 1 - np.mean(losses), seconds


def ours(plan: ComparePlan, name: str, tuner: Tuner) -> float:
    model = mw.models.make(name)
    objective = Objective(model, plan.data, plan.whole, model.space)
    tuner.search(objective)
    return objective.loss(objective.best)


def peer(plan: ComparePlan, name: str, tuner: Tuner) -> float:
    import optuna
    from sklearn.model_selection import cross_val_score

    X, y, space = plan.data.X, plan.data.Y[:, 0], mw.models.make(name).space
    folds = [(np.flatnonzero(fold.train), np.flatnonzero(fold.test)) for fold in plan.whole.inner]
    losses = []

    def loss(options: dict[str, Any]) -> float:
        estimator, scoring = library_estimator(name, options), "neg_mean_squared_error"
        with warnings.catch_warnings(action="ignore"):
            losses.append(
                -cross_val_score(estimator, X, (y - y.mean()) / y.std(), cv=folds, scoring=scoring).mean()
            )
        return losses[-1]

    if tuner.ga:
        tuner.search(SimpleNamespace(space=space, loss=loss))
    else:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=tuner.seed))
        study.optimize(
            lambda trial: loss({key: suggested(trial, key, space[key]) for key in space}), tuner.trials
        )
    return min(losses)


def library_estimator(name: str, options: dict[str, Any]) -> Any:
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR
    from xgboost import XGBRegressor

    if name == "rf":
        return RandomForestRegressor(**options, random_state=0)
    if name == "xgboost":
        return XGBRegressor(**options, n_jobs=1)
    if name == "svr":
        return make_pipeline(StandardScaler(), SVR(**options))
    layers, rates = (options["width_1"], options["width_2"]), {"learning_rate_init": options["learning_rate"]}
    network = MLPRegressor(
        hidden_layer_sizes=layers, alpha=options["alpha"], max_iter=1000, random_state=0, **rates
    )
    return make_pipeline(StandardScaler(), network)
