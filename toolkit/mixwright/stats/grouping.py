"""What rows are worth as evidence when they come in groups."""

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints


class Groups:
    """The groups of n rows, from a label for each."""

    def __init__(self, labels: Ints) -> None:
        _, self.codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.sizes = sizes.astype(float)
        self.rows, self.count = len(labels), len(sizes)

    def sums(self, X: Floats) -> Floats:
        """(groups, p) from (n, p)."""
        members = csr_array((np.ones(self.rows), (self.codes, np.arange(self.rows))))
        return members @ X

    def within(self, X: Floats) -> Floats:
        """X (n, p) less its group's means."""
        return X - (self.sums(X) / self.sizes[:, None])[self.codes]

    def likeness(self, Z: Floats) -> Floats:
        """The intraclass correlation (p,) of each centred column of unit length, by one-way ANOVA."""
        inside = (self.within(Z) ** 2).sum(axis=0)
        noise = inside / (self.rows - self.count)
        shared = np.maximum(0, (1 - inside - (self.count - 1) * noise) / self._spread)
        return shared / (shared + noise)

    @property
    def _spread(self) -> float:
        return float(self.rows - self.sizes @ self.sizes / self.rows)

    def effective_rows(self, Z: Floats) -> Floats:
        """How many independent rows the correlation of each pair (p, p) of columns of Z is worth.

        This is Dutilleul's 1 + tr(A) tr(B) / tr(AB), for the centred covariances A and B of two columns whose
        rows are equally alike within a group. It is n for groups of one, and the number of groups for copies.
        """
        n, sizes = self.rows, self.sizes
        if self.count in (1, n):
            return np.full((Z.shape[1],) * 2, float(self.count))
        shared = self.likeness(Z)
        own = 1 - shared
        squared = sizes @ sizes - 2 * np.sum(sizes**3) / n + (sizes @ sizes / n) ** 2
        traces = own * (n - 1) + shared * self._spread
        mixed = np.outer(own, shared) + np.outer(shared, own)
        product = np.outer(own, own) * (n - 1) + mixed * self._spread + np.outer(shared, shared) * squared
        return np.minimum(n, 1 + np.outer(traces, traces) / product)
