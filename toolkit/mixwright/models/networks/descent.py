"""The one training loop. Each network brings its own start, step rule and reason to stop."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
import pandas as pd

from ...errors import MixwrightError
from ...workers import thread_pools
from .backprop import Layers, Pass, Reals
from .scaled import Rows
from .steps import Adam, Momentum


class Dropout:
    """Sets a share of each hidden layer's outputs to 0, and scales the rest up to keep the mean."""

    def __init__(self, rates: Sequence[float], widths: Sequence[int], random: np.random.Generator) -> None:
        each = enumerate(zip(rates, widths, strict=True))
        self.layers = [(layer, rate, width) for layer, (rate, width) in each if rate]
        self.random = random

    def masks(self, rows: int) -> Iterator[tuple[int, Reals]]:
        for layer, rate, width in self.layers:
            # Four 16-bit draws from each raw one cost a fifth of what uniform numbers do.
            draws = self.random.bit_generator.random_raw(width * rows // 4 + 1).view(np.uint16)
            mask = (draws[: width * rows] >= round(rate * 2**16)).astype(np.float32)
            mask *= 1 / (1 - rate)
            yield layer, mask.reshape(width, rows)


class Loss:
    """Of a batch: (`weight` · Σ error² + `alpha` / 2 · Σ weights²) / rows. Biases carry no penalty."""

    def __init__(
        self, layers: Layers, weight: float, alpha: float = 0.0, dropout: Dropout | None = None
    ) -> None:
        self.layers, self.weight, self.alpha, self.dropout = layers, weight, alpha, dropout
        self.passes = cache(lambda rows: Pass(layers, rows))
        self.penalties = cache(lambda rows: layers.weight_mask() * (alpha / rows))
        self.pull = np.empty_like(layers.parameters)

    def __call__(self, batch: Rows) -> float:
        """The loss, whose gradient is left in the layers."""
        rows = len(batch.inputs)
        run, weight = self.passes(rows), self.weight / rows
        for layer, mask in self.dropout.masks(rows) if self.dropout else ():
            run.drop(layer, mask)
        loss = weight * run.squared_error(batch.inputs, batch.targets, batch.known)
        run.backward(weight)
        if self.alpha:
            self.layers.gradient += np.multiply(self.layers.parameters, self.penalties(rows), self.pull)
            loss += float(self.pull.dot(self.layers.parameters)) / 2
        return loss


def epochs(
    loss: Loss,
    rule: Adam | Momentum,
    rows: Rows,
    batch_size: int,
    random: np.random.Generator | np.random.RandomState,
) -> Iterator[float]:
    """Trains for one more epoch whenever asked, and yields the mean loss of its batches."""
    order, count = np.arange(len(rows)), len(rows)
    batches = [rows]
    while True:
        if batch_size < count:
            order = order[random.permutation(count)]
            shuffled = rows.take(order)
            batches = [shuffled.take(slice(at, at + batch_size)) for at in range(0, count, batch_size)]
        total = 0.0
        for batch in batches:
            total += loss(batch) * len(batch.inputs)
            rule.step()
        yield finite(total / count)


def finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise MixwrightError(
            "The network's loss overflowed. Lower learning_rate, or rescale values that are extremely large."
        )
    return loss


def history(curves: dict[str, Sequence[float]], member: int = 1) -> pd.DataFrame:
    """Loss curves in the layout of Fit.history. Members and steps count from 1."""
    lengths = [len(losses) for losses in curves.values()]
    steps = np.concatenate([np.arange(1, length + 1) for length in lengths])
    names, losses = np.repeat(list(curves), lengths), np.concatenate(list(curves.values()))
    return pd.DataFrame({"member": member, "step": steps, "curve": names, "loss": losses})


@contextmanager
def steady_arithmetic() -> Iterator[None]:
    """One thread, because more would reorder sums. Overflow is silent, because `finite` reports it."""
    with thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield
