"""The networks against Keras and scikit-learn, and the three sigmoid networks against each other."""

import os
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from .harness import Row, example, ratio, timed

TRAIN, VALIDATION = slice(0, 604), slice(604, 734)
EQUAL_LOSS = 1.1  # Seeds of either side differ by about this much.
SIGMOID_NETWORKS, SEEDS = ("bp", "cpo-bp", "dbo-bp"), 20


def run() -> list[Row]:
    rows = [*deep_network(300, 300), deep_network(2500, 200)[0], two_layer_network()]
    return rows + [sigmoid_networks(name, *table) for name, table in real_tables().items()]


def synthetic_design() -> tuple[pd.DataFrame, np.ndarray]:
    """A shuffled 864-run factorial with ten inputs and four made-up responses."""
    levels = ["AB", "PQRS", (3, 4.5, 6, 7.5), (170, 180, 190), (2000, 4000, 6000), (30, 60, 120)]
    X = pd.DataFrame(product(*levels)).sample(frac=1, random_state=0)
    Z, random = standardised(pd.get_dummies(X).to_numpy(float)), np.random.default_rng(0)
    signal = np.tanh(Z @ random.normal(0, 0.4, (10, 8))) @ random.normal(size=(8, 4))
    return X, standardised(signal) + random.normal(0, 0.2, signal.shape)


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values[TRAIN].mean(axis=0)) / values[TRAIN].std(axis=0)


def our_training(max_epochs: int, patience: int) -> tuple[float, int, float]:
    """The best validation loss, the epochs run, and the seconds after imports."""
    from mixwright.models.base import Training
    from mixwright.models.networks.dnn import DeepNetwork
    from mixwright.schema import Schema

    X, Y = synthetic_design()
    schema = Schema.of(X)
    parts = [(schema, schema.codes(X)[rows], Y[rows], np.arange(864)[rows]) for rows in (TRAIN, VALIDATION)]
    model = DeepNetwork(max_epochs=max_epochs, patience=patience)
    fit, seconds = timed(lambda: model.train(Training(*parts[0], Training(*parts[1]))))
    losses = fit.history.query("curve == 'validation'")["loss"]
    return losses.min(), len(losses), seconds


def keras_training(epochs: int) -> tuple[float, float]:
    """The best validation loss, and the seconds after imports."""
    os.environ["KERAS_BACKEND"] = "jax"
    import keras
    from keras.layers import Dense, Dropout

    X, Y = synthetic_design()
    Z = np.hstack([pd.get_dummies(X[[0, 1]]).to_numpy(float), standardised(X[[2, 3, 4, 5]].to_numpy(float))])
    Z, T = Z.astype("float32"), standardised(Y).astype("float32")

    def train() -> float:
        keras.utils.set_random_seed(0)
        wide = [Dense(128, "relu"), Dropout(0.05), Dense(128, "relu"), Dropout(0.05)]
        model = keras.Sequential([keras.Input((10,)), *wide, Dense(64, "relu"), Dense(32, "relu"), Dense(4)])
        model.compile(keras.optimizers.AdamW(1e-3, weight_decay=1e-5), "mse")
        best = keras.callbacks.EarlyStopping(patience=epochs, restore_best_weights=True)
        validation = {"validation_data": (Z[VALIDATION], T[VALIDATION]), "validation_batch_size": 130}
        fitted = model.fit(Z[TRAIN], T[TRAIN], 32, epochs, verbose=0, callbacks=[best], **validation)
        return min(fitted.history["val_loss"])

    return timed(train)


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return timed(lambda: pool.submit(function, *arguments).result())


def deep_network(max_epochs: int, patience: int) -> list[Row]:
    """Each side starts cold, and Keras runs as many epochs as we did."""
    (loss, epochs, seconds), whole = in_new_process(our_training, max_epochs, patience)
    (peer_loss, peer_seconds), peer_whole = in_new_process(keras_training, epochs)
    work = f"dnn, 604 synthetic rows, patience {patience}, {epochs} epochs"
    losses = f"validation loss {loss:.4f}, Keras {peer_loss:.4f}"
    return [
        ratio(f"{work} ({losses})", seconds, peer_seconds, "Keras on JAX", 8, loss <= EQUAL_LOSS * peer_loss),
        Row(
            f"{work}, with start-up and imports",
            f"{whole:.3g} s; Keras on JAX {peer_whole:.3g} s: {peer_whole / whole:.1f}×",
        ),
    ]


def two_layer_network() -> Row:
    """Every fold of every candidate is fitted on both sides, so nothing is gained by pruning."""
    from sklearn.model_selection import KFold, cross_val_score
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from mixwright.models.networks.ann import TwoLayerNetwork

    def peer(width_1, width_2, learning_rate, alpha):
        options = {"learning_rate_init": learning_rate, "alpha": alpha, "max_iter": 1000, "random_state": 0}
        return make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=(width_1, width_2), **options))

    def score(build, candidates):
        folds = KFold(5, shuffle=True, random_state=0)
        return np.mean(Parallel(-1)(delayed(cross_val_score)(build(*c), X, y, cv=folds) for c in candidates))

    table, random = example("concrete_strength.csv").to_numpy(), np.random.default_rng(0)
    X, y = table[:, :-1], (table[:, -1] - table[:, -1].mean()) / table[:, -1].std()
    candidates = [[each.at(random.random()) for each in TwoLayerNetwork.space.values()] for _ in range(10)]
    for build in (TwoLayerNetwork, peer):  # Starts the workers and their imports.
        score(build, [(8, 8, 0.1, 0.1)] * 8)
    (ours, seconds), (theirs, peer_seconds) = (
        timed(lambda build=build: score(build, candidates)) for build in (TwoLayerNetwork, peer)
    )
    work = f"ann, 10 candidates × 5 folds of concrete_strength (mean R² {ours:.3f}, peer {theirs:.3f})"
    return ratio(work, seconds, peer_seconds, "MLPRegressor", 3, ours > theirs - 0.005)


def real_tables() -> dict[str, tuple[pd.DataFrame, pd.DataFrame, pd.Series]]:
    """Factors, responses and groups. A concrete mix is one group at all its ages."""
    slump, suzuki, strength = map(
        example, ["concrete_slump.csv", "suzuki_case1.csv", "concrete_strength.csv"]
    )
    tables = {
        "concrete_slump": (slump.iloc[:, 1:8], slump.iloc[:, 8:], slump.iloc[:, 1:8]),
        "suzuki_case1": (suzuki.iloc[:, :-2], suzuki.iloc[:, -2:], suzuki.iloc[:, :-2]),
        "concrete_strength": (strength.iloc[:, :8], strength.iloc[:, 8:], strength.iloc[:, :7]),
    }
    return {name: (X, Y, keys.groupby(list(keys)).ngroup()) for name, (X, Y, keys) in tables.items()}


def sigmoid_networks(name: str, X: pd.DataFrame, Y: pd.DataFrame, groups: pd.Series) -> Row:
    """Each seed draws a grouped 70/30 split, which the three networks share."""
    from sklearn.model_selection import GroupShuffleSplit

    from mixwright.models.registry import make
    from mixwright.stats.accuracy import corrected_t_test

    def scores(seed: int) -> list[float]:
        train, test = next(GroupShuffleSplit(test_size=0.3, random_state=seed).split(X, groups=groups))
        fitted = [
            make(each, random_state=seed).fit(X.iloc[train], Y.iloc[train]) for each in SIGMOID_NETWORKS
        ]
        return [model.score(X.iloc[test], Y.iloc[test]) for model in fitted]

    plain, *searched = np.transpose(Parallel(-1)(delayed(scores)(seed) for seed in range(42, 42 + SEEDS)))
    parts = [f"bp {plain.mean():.3f} ± {plain.std(ddof=1):.3f}"]
    for model, r2 in zip(SIGMOID_NETWORKS[1:], searched, strict=True):
        against = f"ahead of bp in {(r2 > plain).sum()}, p = {corrected_t_test(r2 - plain, 3 / 7)[1]:.2f}"
        parts.append(f"{model} {r2.mean():.3f} ± {r2.std(ddof=1):.3f} ({against})")
    return Row(f"Test R² on {name}, mean ± SD of {SEEDS} seeds", "; ".join(parts))
