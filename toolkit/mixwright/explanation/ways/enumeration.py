"""Any model, exactly: every coalition's value from the distinct hybrid rows alone."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from .. import shapley
from ..game import Game, blocks

BATCH = 2**16  # Hybrid rows in one call of the model.
TABLE_CELLS = 2**22


@dataclass(frozen=True)
class Crossing:
    """One coalition's hybrids: each of `rows` on the inputs that are `present`, with each of `background`.

    Rows of the same pattern give the same hybrids, so one stands for all. They are picked on first use,
    because a thread pool holds every crossing until its turn.
    """

    game: Game
    present: Bools
    row_patterns: Ints
    background_patterns: Ints

    @cached_property
    def rows(self) -> Floats:
        return self.game.rows[_examples(self.row_patterns)]

    @cached_property
    def background(self) -> Floats:
        return self.game.background[_examples(self.background_patterns)]

    @cached_property
    def shares(self) -> Floats:
        """Of the whole background that each of `background` stands for."""
        return np.bincount(self.background_patterns) / len(self.background_patterns)

    def hybrids(self) -> Floats:
        return np.where(self.present, self.rows[:, None], self.background).reshape(-1, len(self.present))

    def __len__(self) -> int:
        return len(self.rows) * len(self.background)


# From crossings to each one's mean output over the background: (its rows, r).
Averager = Callable[[Iterable[Crossing]], Iterable[Floats]]


def credit(average: Averager, game: Game) -> Floats:
    """(n, p, p, r)."""
    size = min(TABLE_CELLS >> game.factors, 4 * BATCH // len(game.background))
    tables = (_table(average, game.take(rows)) for rows in blocks(len(game.rows), size))
    return np.concatenate([np.moveaxis(shapley.credit_of(table), 1, -1) for table in tables])


def by_calling(predict: Callable[[Floats], Floats]) -> Averager:
    """Small crossings share a call, since a model's overhead for each call can outweigh its arithmetic."""
    return partial(_called, predict)


def _called(predict: Callable[[Floats], Floats], crossings: Iterable[Crossing]) -> Iterator[Floats]:
    for batch in _batches(crossings):
        outputs = predict(np.concatenate([crossing.hybrids() for crossing in batch]))
        ends = np.cumsum([len(crossing) for crossing in batch])
        for crossing, own in zip(batch, np.split(outputs, ends[:-1]), strict=True):
            yield crossing.shares @ own.reshape(len(crossing.rows), len(crossing.background), -1)


def _batches(crossings: Iterable[Crossing]) -> Iterator[list[Crossing]]:
    batch, size = [], 0
    for crossing in crossings:
        batch.append(crossing)
        if (size := size + len(crossing)) >= BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _table(average: Averager, game: Game) -> Floats:
    """(n, r, 2ᵖ)."""
    rows, background = _patterns(game.rows, game), _patterns(game.background, game)
    # Read backwards, the background's patterns are those of each coalition's complement.
    coalitions = zip(shapley.members(game.factors)[:, game.source], rows, background[::-1], strict=True)
    means = average(Crossing(game, *coalition) for coalition in coalitions)
    return np.stack([mean[pattern] for mean, pattern in zip(means, rows, strict=True)], axis=-1)


def _patterns(Z: Floats, game: Game) -> list[Ints]:
    """For each coalition, numbers from 0 that are equal where rows agree on all of its factors."""
    patterns = [np.zeros(len(Z), dtype=np.int64)]
    for factor in range(game.factors):
        own = np.unique(Z[:, game.source == factor], axis=0, return_inverse=True)[1]
        patterns += [pd.factorize(pattern * len(Z) + own)[0] for pattern in patterns]
    return patterns


def _examples(pattern: Ints) -> Ints:
    """One row of each pattern."""
    examples = np.empty(pattern.max() + 1, dtype=np.int64)
    examples[pattern] = np.arange(len(pattern))
    return examples
