"""From factor codes to a model's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints

Scaling = Literal["standard", "range", "none"]


@dataclass(frozen=True)
class Encoding:
    """Maps codes (n, p) to inputs (n, d). Each input depends on one factor, which keeps SHAP exact.

    An input is 1 where its category has `level` and 0 elsewhere, or, where `level` is −1, the number
    itself. It is then shifted by `centre` and divided by `scale`. Where `bend` is not 0 it finally passes
    through asinh(bend·z)/bend, which is a logarithm for large z but is defined everywhere.
    """

    source: Ints
    level: Ints
    centre: Floats
    scale: Floats
    bend: Floats

    @classmethod
    def fit(cls, X: Floats, counts: Sequence[int], scaling: Scaling = "standard") -> "Encoding":
        """Categories become 0/1 columns, and numbers are scaled on the rows of `X`. See Schema.counts."""
        pairs = [(j, level) for j, count in enumerate(counts) for level in range(count) or [-1]]
        source, level = np.array(pairs, dtype=np.int64).T
        centre, scale = location_and_scale(X[:, source], scaling)
        number = level < 0
        return cls(source, level, np.where(number, centre, 0), np.where(number, scale, 1), 0 * centre)

    def apply(self, X: Floats) -> Floats:
        columns = X[:, self.source]
        inputs = (np.where(self.level < 0, columns, columns == self.level) - self.centre) / self.scale
        if (bent := self.bend != 0).any():
            inputs[:, bent] = np.arcsinh(inputs[:, bent] * self.bend[bent]) / self.bend[bent]
        return np.ascontiguousarray(inputs)


def location_and_scale(values: Floats, scaling: Scaling = "standard") -> tuple[Floats, Floats]:
    """Of each column. A constant column gets a scale of 1."""
    if scaling == "none":
        return np.zeros(values.shape[1]), np.ones(values.shape[1])
    spread = np.ptp(values, axis=0)
    if scaling == "range":
        return values.min(axis=0), np.where(spread > 0, spread, 1.0)
    return values.mean(axis=0), np.where(spread > 0, values.std(axis=0), 1.0)
