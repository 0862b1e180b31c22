"""An RBF kernel is a product over factors, which gives two exact ways.

With few factors, the background is averaged once for each coalition and centre, and no row meets it
again. With many, the sum over coalitions is an integral of a polynomial, which Gauss's rule gives exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from ...arrays import Floats, Ints
from ...models.surrogate import Kernels
from .. import shapley
from ..shapley import Game, Mapper, blocks

CENTRES = 128  # At a time, so that a block's products stay in the processor's cache.
MOST_TABULATED = 14
TABLE_CELLS = 2**22


@dataclass(frozen=True)
class KernelTerm:
    """One kernel term, cut down to the factors that it depends on. The others get no credit from it."""

    factors: Ints
    centres: Floats  # (m, d)
    gammas: Floats  # (d,)
    weights: Floats  # (m,)

    def take(self, centres: slice) -> "KernelTerm":
        return replace(self, centres=self.centres[centres], weights=self.weights[centres])

    def closeness(self, Z: Floats, source: Ints) -> Floats:
        """(rows, factors, centres): each factor's share of the product."""
        exponent = np.zeros((len(Z), len(self.factors), len(self.weights)))
        for column in np.flatnonzero(self.gammas):
            gap = Z[:, [column]] - self.centres[:, column]
            exponent[:, np.searchsorted(self.factors, source[column])] -= self.gammas[column] * gap * gap
        # The floor is far below rounding error, and keeps the integral's divisions finite.
        return np.exp(np.maximum(exponent, -200, out=exponent), out=exponent)


def credit(form: Kernels, game: Game, mapper: Mapper) -> Floats:
    """(n, p, p)."""
    result = np.zeros((len(game.rows), game.factors, game.factors))
    for term in _terms(form, game.source):
        by_table, by_integral = _costs(len(term.factors), len(game.rows), len(game.background))
        way = _tabulated if by_table <= by_integral else _integrated
        result[:, term.factors[:, None], term.factors] += way(term, game, mapper)
    return result


def cost(form: Kernels, source: Ints, rows: int, background: int) -> float:
    """Rough nanoseconds."""
    terms = _terms(form, source)
    return sum(len(term.weights) * min(_costs(len(term.factors), rows, background)) for term in terms)


def _terms(form: Kernels, source: Ints) -> Iterator[KernelTerm]:
    for gammas, weights in zip(form.gammas, form.weights, strict=True):
        if gammas.any() and (used := weights != 0).any():
            yield KernelTerm(np.unique(source[gammas != 0]), form.centres[used], gammas, weights[used])


def _costs(factors: int, rows: int, background: int) -> tuple[float, float]:
    """Of the table and of the integral, for one centre."""
    closeness = 6.0 * factors * (rows + background)
    table = 2**factors * (0.2 * rows + 0.1 * background + 12) if factors <= MOST_TABULATED else np.inf
    return closeness + table, closeness + rows * background * (factors + 1) / 2 * (2 + 1.3 * factors)


def _tabulated(term: KernelTerm, game: Game, mapper: Mapper) -> Floats:
    parts = [term.take(block) for block in blocks(len(term.weights), CENTRES)]
    row_blocks = blocks(len(game.rows), min(2048, TABLE_CELLS >> len(term.factors)))
    tables = (reduce(np.add, mapper(partial(_table, game.take(rows)), parts)) for rows in row_blocks)
    return np.concatenate([shapley.credit_of(table) for table in tables])


def _table(game: Game, term: KernelTerm) -> Floats:
    """(n, 2ᵖ): the value of every coalition."""
    from .loops import coalition_values

    others = (game.background[block] for block in blocks(len(game.background), 256))
    means = reduce(np.add, (_product_sums(term.closeness(each, game.source)) for each in others))
    means /= len(game.background)
    absent = np.ascontiguousarray(means[:, ::-1].T * term.weights)  # Reversed: each coalition's complement.
    rows = (term.closeness(game.rows[block], game.source) for block in blocks(len(game.rows), 64))
    return np.concatenate([coalition_values(each, absent) for each in rows])


def _product_sums(closeness: Floats) -> Floats:
    """(centres, 2ᵖ): each coalition's product, summed over the rows by one matrix product of two halves."""
    half = closeness.shape[1] // 2
    low, high = _products(closeness[:, :half]), _products(closeness[:, half:])
    return (high.transpose(0, 2, 1) @ low).reshape(closeness.shape[2], -1)


def _products(closeness: Floats) -> Floats:
    """(centres, rows, coalitions): the product over each coalition's factors."""
    products = np.ones((closeness.shape[2], len(closeness), 1))
    for factor in closeness.transpose(1, 2, 0):
        products = np.concatenate([products, products * factor[:, :, None]], axis=2)
    return products


def _integrated(term: KernelTerm, game: Game, mapper: Mapper) -> Floats:
    from .loops import integrated_credit

    parts = [term.take(block) for block in blocks(len(term.weights), CENTRES)]
    rule = shapley.quadrature(len(term.factors))

    def of_part(game: Game, part: KernelTerm) -> Floats:
        rows, background = (part.closeness(Z, game.source) for Z in (game.rows, game.background))
        return integrated_credit(rows, background, part.weights, *rule)

    row_blocks = blocks(len(game.rows), 256)
    return np.concatenate([sum(mapper(partial(of_part, game.take(rows)), parts)) for rows in row_blocks])
