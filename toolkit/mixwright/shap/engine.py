"""Explains a sum of forms piece by piece, each in the fastest way that is exact for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..models.surrogate import Form, Kernels, Network, Polynomial, Surrogate, Trees
from . import shapley
from .algorithms import enumeration, kernels, sampling, trees
from .algorithms.enumeration import network_cost, network_credit
from .shapley import Game, Mapper, blocks
from .values import ShapValues

MOST_ENUMERATED = 12  # Factors, past which a network or an unknown model is sampled by default.
SAMPLING = "sampling"


@dataclass(frozen=True)
class Opaque:
    """A model of which only its predictions (n, r) are known."""

    predict: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Piece:
    """form(inputs) @ mixing, with the inputs that it is explained on."""

    form: Form | Opaque
    mixing: Floats
    game: Game

    @property
    def has_shortcut(self) -> bool:
        """Whether it is exact without a visit to every coalition."""
        if isinstance(self.form, Trees):
            return min(self.game.factors, trees.depth(self.form)) <= trees.MOST_ON_A_PATH
        return isinstance(self.form, Polynomial | Kernels)

    def predict(self, Z: Floats) -> Floats:
        step = 1024 if isinstance(self.form, Network) else len(Z)  # Activations then stay in the cache.
        return np.concatenate([self.form.predict(Z[rows]) for rows in blocks(len(Z), step)]) @ self.mixing


@dataclass(frozen=True)
class Attribution:
    """values (n, p, r), interactions (n, p, p, r), standard_errors (n, p, r), and the ways that were used."""

    values: Floats
    interactions: Floats
    standard_errors: Floats
    ways: tuple[str, ...]

    def of_output(
        self, output: int, response: str, baseline: float, data: pd.DataFrame, background_size: int
    ) -> ShapValues:
        return ShapValues(
            values=self.values[..., output],
            interactions=self.interactions[..., output],
            baseline=float(baseline),
            data=data,
            method=" + ".join(self.ways) or "constant",
            exact=SAMPLING not in self.ways,
            standard_errors=self.standard_errors[..., output],
            response=response,
            background_size=background_size,
        )


def pieces_of(surrogate: Surrogate, X: Floats, background: Floats) -> list[Piece]:
    """From factor codes."""
    pieces = []
    for part in surrogate.parts:
        inputs = part.encoding.apply(X), part.encoding.apply(background)
        pieces.append(Piece(part.form, part.mixing, Game(*inputs, part.encoding.source, X.shape[1])))
    return pieces


def attribute(
    pieces: Sequence[Piece], shape: tuple[int, int, int], enumerate_all: bool, seed: int, mapper: Mapper = map
) -> Attribution:
    """`shape` is (rows, factors, responses). Without `enumerate_all`, forms with no shortcut are sampled."""
    rows, factors, responses = shape
    credit, variances = np.zeros((rows, factors, factors, responses)), np.zeros(shape)
    rng, ways = np.random.default_rng(seed), set()
    for piece in pieces:
        if enumerate_all or piece.has_shortcut:
            way, own = _exact_credit(piece, mapper)
        else:
            way, (own, variance) = SAMPLING, sampling.credit(piece.predict, piece.game, rng)
            variances += variance
        credit += own
        ways.add(way)
    return Attribution(*shapley.values_and_interactions(credit), np.sqrt(variances), tuple(sorted(ways)))


def seconds(surrogate: Surrogate, factors: int, rows: int, background: int) -> float:
    """A rough guess at the work, from sizes alone, so that a plan made from it is the same everywhere."""
    sizes = (factors, rows, background)
    return sum(_nanoseconds(part.form, part.encoding.source, *sizes) for part in surrogate.parts) / 1e9


def _exact_credit(piece: Piece, mapper: Mapper) -> tuple[str, Floats]:
    form, game, mixing = piece.form, piece.game, piece.mixing
    match form:
        case Polynomial():
            return "polynomial", _polynomial_credit(form, game)[..., None] * mixing[0]
        case Kernels():
            return "kernels", kernels.credit(form, game, mapper)[..., None] * mixing[0]
        case Trees():
            return "trees", trees.credit(form, game, mapper)[..., None] * mixing[0]
        case Network():
            return "network", network_credit(form, game, mapper) @ mixing
    # On this thread only: a user's model may not be safe on others, and an R function never is.
    return "enumeration", enumeration.credit(enumeration.by_calling(piece.predict), game)


def _nanoseconds(form: Form, source: Ints, factors: int, rows: int, background: int) -> float:
    match form:
        case Polynomial():
            return 0.0
        case Kernels():
            return kernels.cost(form, source, rows, background)
        case Trees():
            return trees.cost(form, source, rows, background)
    each = network_cost(form) if isinstance(form, Network) else 2000.0
    if factors <= MOST_ENUMERATED:
        return each * rows * background * 2**factors / 2  # About half of the hybrids are repeats.
    return 2 * each * rows * sampling.predictions_per_row(factors, background)


def _polynomial_credit(form: Polynomial, game: Game) -> Floats:
    """(n, p, p)."""
    mean, membership = game.background.mean(axis=0), game.membership
    shift, centred = game.rows - mean, game.background - mean
    curvature = form.quadratic + form.quadratic.T
    shared = membership.T @ (curvature * (centred.T @ centred / len(centred))) @ membership
    products = [(shift[:, own] @ curvature[own] * shift) @ membership for own in membership.T == 1]
    result = (np.stack(products, axis=1) + shared) / 2
    slope = form.linear + (game.rows + mean) @ curvature / 2
    diagonal = np.arange(game.factors)
    result[:, diagonal, diagonal] = (shift * slope) @ membership - shared.sum(axis=1) / 2
    return result
