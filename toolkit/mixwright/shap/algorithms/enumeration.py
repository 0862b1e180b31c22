"""Any model, exactly: every coalition's value from the distinct hybrid rows alone."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...models.surrogate import ACTIVATIONS, Network
from .. import shapley
from ..shapley import Game, Mapper, blocks

BATCH = 2**16  # Hybrid rows in one call of the model.
TABLE_CELLS = 2**22

LAYER_CELLS = 2**16  # Of one layer's activations at a time, so that they stay in the processor's cache.
# Single precision halves the work. It is tried where a crossing has this many rows and background rows,
# over which rounding errors average out, and kept if trial rows stay this near double precision, in SDs.
SINGLE_FROM = 32
SINGLE_ERROR = 2e-7
TRIAL_ROWS = 4


@dataclass(frozen=True)
class Hybrids:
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
Averager = Callable[[Iterable[Hybrids]], Iterable[Floats]]


def credit(average: Averager, game: Game) -> Floats:
    """(n, p, p, r)."""
    size = min(TABLE_CELLS >> game.factors, 4 * BATCH // len(game.background))
    tables = (_table(average, game.take(rows)) for rows in blocks(len(game.rows), size))
    return np.concatenate([np.moveaxis(shapley.credit_of(table), 1, -1) for table in tables])


def by_calling(predict: Callable[[Floats], Floats]) -> Averager:
    """Small crossings share a call, since a model's overhead for each call can outweigh its arithmetic."""
    return partial(_called, predict)


def _called(predict: Callable[[Floats], Floats], crossings: Iterable[Hybrids]) -> Iterator[Floats]:
    for batch in _batches(crossings):
        outputs = predict(np.concatenate([crossing.hybrids() for crossing in batch]))
        ends = np.cumsum([len(crossing) for crossing in batch])
        for crossing, own in zip(batch, np.split(outputs, ends[:-1]), strict=True):
            yield crossing.shares @ own.reshape(len(crossing.rows), len(crossing.background), -1)


def _batches(crossings: Iterable[Hybrids]) -> Iterator[list[Hybrids]]:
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
    means = average(Hybrids(game, *coalition) for coalition in coalitions)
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


def network_credit(form: Network, game: Game, mapper: Mapper) -> Floats:
    """(n, p, p, r)."""
    spread = form.predict(np.vstack([game.rows[:1000], game.background[:1000]])).std(axis=0)
    average = partial(_average, form, _in_single(form), SINGLE_ERROR * spread)
    return credit(partial(mapper, average), game)


def network_cost(form: Network) -> float:
    """Rough nanoseconds for one prediction."""
    return sum(0.02 * layer.size + 0.3 * layer.shape[1] for layer in form.weights)


def _in_single(form: Network) -> Network:
    # Decayed weights can be so small that their products are subnormal, which processors handle slowly.
    def rounded(arrays: tuple[Floats, ...]) -> tuple[np.ndarray, ...]:
        return tuple(np.where(np.abs(each) < 1e-15, 0, each).astype(np.float32) for each in arrays)

    return replace(form, weights=rounded(form.weights), biases=rounded(form.biases))


def _average(form: Network, single: Network, tolerance: Floats, crossing: Hybrids) -> Floats:
    first, present = form.weights[0], crossing.present
    own = crossing.rows[:, present] @ first[present]
    others = crossing.background[:, ~present] @ first[~present] + form.biases[0]
    # The empty and the full coalition never qualify, so the values still add up in double precision.
    if min(len(own), len(others)) >= SINGLE_FROM:
        trial = slice(None, None, len(own) // TRIAL_ROWS)
        means = crossing.shares @ _outputs(single, own.astype(np.float32), others.astype(np.float32))
        if (np.abs(means[trial] - crossing.shares @ _outputs(form, own[trial], others)) <= tolerance).all():
            return means
    return crossing.shares @ _outputs(form, own, others)


def _outputs(form: Network, own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(rows, background, r) from the two parts of the first layer's sums."""
    size = LAYER_CELLS // (len(others) * max(len(biases) for biases in form.biases))
    return np.concatenate([_forward(form, own[block, None] + others) for block in blocks(len(own), size)])


def _forward(form: Network, sums: np.ndarray) -> np.ndarray:
    """As Network.predict from the first layer's sums on, but in place."""
    hidden = _activated(form.activations[0], sums.reshape(-1, sums.shape[2]))
    for weights, biases, name in zip(form.weights[1:], form.biases[1:], form.activations[1:], strict=True):
        hidden = hidden @ weights
        hidden += biases
        hidden = _activated(name, hidden)
    return hidden.reshape(*sums.shape[:2], -1)


def _activated(name: str, sums: np.ndarray) -> np.ndarray:
    # numpy's maximum is several times quicker against a row than against a single number.
    return np.maximum(sums, np.zeros_like(sums[0]), out=sums) if name == "relu" else ACTIVATIONS[name](sums)
