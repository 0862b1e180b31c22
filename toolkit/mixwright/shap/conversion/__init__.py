"""A user's model as a sum of our forms, trusted once it has given the model's own predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ..engine import Piece
from ..hybrids import RowsAndBackground
from ..shapley import Game
from .estimators import NotExact, Summand, require
from .wrappers import read

PROBES = 512  # Hybrid rows that are checked, besides every row of X and of the background.


def converted(model: Any, pool: RowsAndBackground, predict: Callable[[Floats], Floats]) -> list[Piece] | None:
    """The model's pieces, or None if it has no exact reading. `predict` is its own, from the pool's picks."""
    try:
        pieces = [_piece(reading, pool) for reading in read(model)]
        _verify(pieces, pool, predict)
    except (NotExact, AttributeError):  # Readers use a few private attributes, which an upgrade may rename.
        return None
    return pieces


def _piece(reading: Summand, pool: RowsAndBackground) -> Piece:
    inputs = reading.inputs(pool.table)
    game = Game(
        inputs[: pool.count], inputs[pool.count :], _sources(reading, pool, inputs), pool.table.shape[1]
    )
    return Piece(reading.form, reading.mixing, game)


def _sources(reading: Summand, pool: RowsAndBackground, inputs: Floats) -> Ints:
    """The factor behind each input, found by changing one factor at a time. A constant input gets the first.

    For each input it tries the row in which that input is farthest from its value in the first row.
    """
    factors, distances = pool.table.shape[1], np.abs(inputs - inputs[0])
    telling = np.unique(distances.argmax(axis=0))
    picks = np.eye(factors)[:, None, :] * telling[:, None]
    moved = reading.inputs(pool.take(picks.reshape(-1, factors))).reshape(factors, len(telling), -1)
    return np.abs(moved - inputs[0]).max(axis=1).argmax(axis=0)


def _verify(pieces: list[Piece], pool: RowsAndBackground, predict: Callable[[Floats], Floats]) -> None:
    rows, factors = pool.table.shape
    hybrids = np.random.default_rng(0).integers(rows, size=(PROBES, factors))
    picks = np.vstack([np.arange(rows).repeat(factors).reshape(rows, factors), hybrids])
    theirs = predict(picks)
    ours = np.zeros_like(theirs)
    for piece in pieces:
        require(piece.mixing.shape[1] == theirs.shape[1])
        inputs = np.vstack([piece.game.rows, piece.game.background])
        ours += piece.predict(np.take_along_axis(inputs, picks[:, piece.game.source], axis=0))
    require((np.ptp(theirs - ours, axis=0) <= _tolerance(theirs)).all())


def _tolerance(predictions: Floats) -> Floats:
    """Wide enough for the model's own rounding, and far too narrow for a model that was misread."""
    rounding = 4e-6 if (predictions.astype(np.float32) == predictions).all() else 1e-12
    return 1e-5 * predictions.std(axis=0) + rounding * np.abs(predictions).max(axis=0)
