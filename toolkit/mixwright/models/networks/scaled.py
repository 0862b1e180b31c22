"""Training rows as a network sees them, and the way back to the user's units."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import MixwrightError
from ..base import Training
from ..encoding import Encoding, Scaling, location_and_scale
from ..surrogate import Surrogate
from .backprop import Layers, Reals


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
