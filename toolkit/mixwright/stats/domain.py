"""Where the data can speak: inside the studied ranges and near the studied combinations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Domain:
    """The region around the studied rows `X` (n, p), in factor codes. `counts` is Schema.counts."""

    X: Floats
    counts: tuple[int, ...]

    def _scaled(self, X: Floats) -> Floats:
        span = np.ptp(self.X, axis=0)
        columns = [
            (X[:, [j]] == np.arange(count)) / np.sqrt(2) if count else X[:, [j]] / (span[j] or 1)
            for j, count in enumerate(self.counts)
        ]
        return np.hstack(columns)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._scaled(self.X))

    def nearest(self, X: Floats) -> tuple[Floats, Ints]:
        """The distance to the nearest studied row, and its position.

        A number counts by its share of the studied range, and another level of a category counts as 1.
        """
        return self._tree.query(self._scaled(X))

    def extrapolated(self, X: Floats) -> Bools:
        return np.asarray(((self.X.min(axis=0) > X) | (self.X.max(axis=0) < X)).any(axis=1))
