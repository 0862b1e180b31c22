"""The one training loop, with its scaled rows and step rules. Each network brings its own start and stop."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.linalg.blas import saxpy

from ...arrays import Bools, Floats, Ints
from ...errors import MixwrightError
from ...helpers import thread_pools
from ..base import Training
from ..surrogate import Encoding, Scaling, Surrogate, location_and_scale
from .backprop import Layers, Pass, Reals, aligned_zeros

_BETA_1, _BETA_2 = 0.9, 0.999
_STEPS_TO_SETTLE = 64


@dataclass(frozen=True)
class Rows:
    inputs: Reals  # (n, d + 1), ending in a column of ones
    targets: Reals  # (n, r), with 0 for a missing value
    known: Reals | None  # (n, r): 0 for a missing value and 1 elsewhere, or None if none is missing

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def values(self) -> int:
        """How many targets are known."""
        return self.targets.size if self.known is None else int(np.count_nonzero(self.known))

    def take(self, rows: Ints | Bools | slice) -> "Rows":
        return Rows(self.inputs[rows], self.targets[rows], None if self.known is None else self.known[rows])


@dataclass(frozen=True)
class Scaler:
    """A network is fitted to (y − centre) / scale. `constant` is NaN for each response that varies."""

    encoding: Encoding
    centre: Floats
    scale: Floats
    constant: Floats

    @classmethod
    def fit(cls, data: Training, factors: Scaling, responses: Scaling) -> "Scaler":
        columns = [column[~np.isnan(column), None] for column in data.Y.T]
        if empty := [k + 1 for k, column in enumerate(columns) if not len(column)]:
            raise MixwrightError(f"Response {empty[0]} has no value in the training rows. Leave it out.")
        centre, scale = np.hstack([location_and_scale(column, responses) for column in columns])
        constant = np.array([np.nan if np.ptp(column) else column[0, 0] for column in columns])
        return cls(_encoding(data, factors), centre, scale, constant)

    def within(self, low: float, high: float) -> "Scaler":
        """Targets that lay between 0 and 1 lie between `low` and `high`."""
        scale = self.scale / (high - low)
        return replace(self, centre=self.centre - low * scale, scale=scale)

    def rows(self, data: Training, dtype: type = np.float32) -> Rows:
        inputs = np.column_stack([self.encoding.apply(data.X), np.ones(len(data.X))])
        known = ~np.isnan(data.Y)
        targets = np.where(known, (data.Y - self.centre) / self.scale, 0)
        return Rows(inputs.astype(dtype), targets.astype(dtype), None if known.all() else known.astype(dtype))

    def surrogate(self, layers: Layers) -> Surrogate:
        varies = np.isnan(self.constant)
        centre = np.where(varies, self.centre, self.constant)
        return Surrogate.of(self.encoding, layers.network(), centre, self.scale * varies)


def _encoding(data: Training, scaling: Scaling) -> Encoding:
    """A constant number becomes exactly 0. Adam would blow a mean's rounding error up into an effect."""
    encoding = Encoding.fit(data.X, data.schema.counts, scaling)
    constant = (np.ptp(data.X, axis=0)[encoding.source] == 0) & (encoding.level < 0)
    return replace(encoding, centre=np.where(constant, data.X[0, encoding.source], encoding.centre))


def silence_idle_inputs(layers: Layers, rows: Rows) -> None:
    """A constant factor or an unseen level gets no gradient, so its random start would act as an effect."""
    layers.blocks[0][~rows.inputs.any(axis=0)] = 0


class Adam:
    """Adam as Keras and scikit-learn both have it, which is AdamW if there is a `weight_decay`.

    Passes over the parameters are what a step costs. So the moments are not decayed in each step: new
    gradients are weighted up instead, and the decay that is owed is settled now and then.
    """

    def __init__(self, layers: Layers, rate: float, epsilon: float, weight_decay: float = 0.0) -> None:
        self.layers, self.rate, self.epsilon, self.count = layers, rate, epsilon, 0
        self.first, self.second = (aligned_zeros(layers.parameters.shape, np.float32) for _ in range(2))
        self.shrinkage = np.float32(1 - rate * weight_decay)

    def step(self) -> None:
        """The gradient is used up as scratch space."""
        parameters, work = self.layers.parameters, self.layers.gradient
        unsettled = self.count % _STEPS_TO_SETTLE + 1
        owed_1, owed_2 = _BETA_1**unsettled, _BETA_2**unsettled
        self.count += 1
        saxpy(work, self.first, a=(1 - _BETA_1) / owed_1)
        saxpy(np.square(work, work), self.second, a=(1 - _BETA_2) / owed_2)
        np.sqrt(self.second, work)
        work += self.epsilon / math.sqrt(owed_2)
        np.divide(self.first, work, work)
        if self.shrinkage != 1:
            parameters *= self.shrinkage
        rate = self.rate * math.sqrt(1 - _BETA_2**self.count) / (1 - _BETA_1**self.count)
        saxpy(work, parameters, a=-rate * owed_1 / math.sqrt(owed_2))
        if unsettled == _STEPS_TO_SETTLE:
            _settle(self.first, owed_1, 1e-17)
            _settle(self.second, owed_2, 1e-35)
            _settle(parameters, 1, 1e-10)


class Momentum:
    """Gradient descent with classical momentum."""

    def __init__(self, layers: Layers, rate: float, momentum: float) -> None:
        self.layers, self.rate, self.momentum = layers, rate, momentum
        self.velocity = np.zeros_like(layers.parameters)

    def step(self) -> None:
        self.velocity *= self.momentum
        self.velocity -= self.rate * self.layers.gradient
        self.layers.parameters += self.velocity


def _settle(values: Reals, decay: float, smallest: float) -> None:
    """Tiny values become 0: a dead unit's would turn subnormal, where processors are many times slower."""
    values *= decay
    values *= np.abs(values) >= smallest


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
