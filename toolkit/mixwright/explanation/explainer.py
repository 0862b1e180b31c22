"""`explain`: SHAP values and interactions of any model."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ..arrays import Floats
from ..errors import MixwrightError
from ..workers import Workers
from . import calling, engine
from .game import Game
from .pool import Pool, Table, checked_table
from .result import ExplanationSet

BACKGROUND = 128
MOST_ON_REQUEST = 16  # Factors that `exact=True` will enumerate.
MOST_CELLS = 10**8  # Of the array of interactions: 0.8 GB, of which a few copies are made.


def explain(
    model: Any,
    X: Any,
    background: Any = None,
    *,
    responses: str | Sequence[str] | None = None,
    exact: bool | None = None,
    seed: int = 42,
    jobs: int | None = None,
) -> Any:
    """Interventional SHAP values and interactions of `model` for each row of `X`.

    `model` is one of ours, a scikit-learn estimator or pipeline, an XGBoost or Keras model, or a function
    that takes the same kind of table as `X`. Each column of `X` is one factor. A `background` is used
    whole; the default is `X`, or 128 rows drawn from it with `seed`. `responses` names the model's outputs.

    Polynomials, RBF kernels and trees are exact with any number of factors. Any other model is exact up to
    12 factors and sampled past that; `exact` overrides this. `jobs` threads do the work, by default one
    for each core, and a function of the user's is only ever called from the caller's thread.

    Returns an Explanation, or for several responses an ExplanationSet.
    """
    X, call, threads = checked_table(X, "X"), calling.caller(model), Workers(jobs).cores
    pool = Pool.of(X, _drawn(X, seed) if background is None else checked_table(background, "background"))

    def predict(picks: Floats) -> Floats:
        return calling.checked_outputs(call(pool.take(picks)), len(picks))

    outputs = call(pool.take(pool.picks[pool.count :]))
    baselines = calling.checked_outputs(outputs, len(pool.table) - pool.count).mean(axis=0)
    names = _names(responses, calling.response_names(model, outputs, len(baselines)))
    shape = _checked_size(len(X), X.shape[1], len(names))
    pieces = _pieces(model, predict, pool, len(names))
    enumerate_all = _enumerates(pieces, X.shape[1], exact)
    with ThreadPoolExecutor(threads) as executor, threadpool_limits(1, user_api="blas"):
        found = engine.attribute(pieces, shape, enumerate_all, seed, executor.map)
    data = pool.shown().set_axis(X.index) if isinstance(X, pd.DataFrame) else pool.shown()
    size = len(pool.table) - pool.count
    each = [found.explanation(k, name, baselines[k], data, size) for k, name in enumerate(names)]
    return each[0] if len(each) == 1 else ExplanationSet(each)


def _drawn(X: Table, seed: int) -> Table:
    if len(X) == 1:
        raise MixwrightError(
            "One row cannot be its own background. Pass background=, such as the training rows."
        )
    return X.take(np.sort(np.random.default_rng(seed).permutation(len(X))[:BACKGROUND]), axis=0)


def _names(given: str | Sequence[str] | None, found: list[str]) -> list[str]:
    names = found if given is None else [given] if isinstance(given, str) else [str(name) for name in given]
    if len(set(names)) != len(names) or len(names) != len(found):
        raise MixwrightError(f"responses must be {len(found)} different names, one for each output: {names}.")
    return names


def _checked_size(rows: int, factors: int, responses: int) -> tuple[int, int, int]:
    if rows > (most := MOST_CELLS // (factors**2 * responses)):
        raise MixwrightError(
            f"The interactions of {factors} factors in {rows:,} rows would not fit in memory. "
            f"Explain at most {most:,} rows at a time, with the same background."
        )
    return rows, factors, responses


def _pieces(
    model: Any, predict: Callable[[Floats], Floats], pool: Pool, responses: int
) -> list[engine.Piece]:
    if hasattr(model, "predict"):
        from .conversion import converted  # A plain function needs none of the readers.

        if (pieces := converted(model, pool, predict)) is not None:
            return pieces
    factors = pool.table.shape[1]
    game = Game(pool.picks[: pool.count], pool.picks[pool.count :], np.arange(factors), factors)
    return [engine.Piece(engine.Opaque(predict), np.eye(responses), game)]


def _enumerates(pieces: list[engine.Piece], factors: int, exact: bool | None) -> bool:
    if exact and factors > MOST_ON_REQUEST and not all(piece.has_shortcut for piece in pieces):
        raise MixwrightError(
            f"Exact values of this model need all 2^{factors} coalitions, and the limit is "
            f"{MOST_ON_REQUEST} factors. Leave out exact=True to get estimates with standard errors."
        )
    return factors <= engine.MOST_ENUMERATED if exact is None else exact
