"""A least-squares fit's error, split into what the rows of a group share and what each has alone."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Floats
from .grouping import Groups
from .terms import ALIASED


def within_basis(basis: Floats, groups: Groups) -> Floats:
    """Orthonormal columns for the part of a model's orthonormal `basis` that varies within groups."""
    if groups.count == groups.rows:
        return basis[:, :0]
    vectors, lengths, _ = np.linalg.svd(groups.within(basis), full_matrices=False)
    return vectors[:, lengths > ALIASED]


@dataclass(frozen=True)
class Stratum:
    """A mean square, and the degrees of freedom of the chi-square that it is closest to."""

    square: float
    df: float


@dataclass(frozen=True)
class ErrorStrata:
    """The residual within groups estimates the rows' own variance. The one between groups estimates that
    plus `weight` times the variance that a group shares.
    """

    groups: Groups
    within: Stratum
    between: Stratum
    weight: float

    @classmethod
    def of(cls, basis: Floats, residuals: Floats, groups: Groups) -> "ErrorStrata":
        """By Henderson's method of fitting constants, for a model with the orthonormal `basis` (n, k)."""
        inner, inside = within_basis(basis, groups), groups.within(residuals[:, None])[:, 0]
        within_df = groups.rows - groups.count - inner.shape[1]
        within_ss = float(np.sum((inside - inner @ (inside @ inner)) ** 2))
        total_ss, total_df = float(residuals @ residuals), groups.rows - basis.shape[1]
        # With no scatter left within groups, all of the error counts as shared, which is the safe side.
        own = Stratum(within_ss / within_df, within_df) if within_df else Stratum(0.0, 1)
        if not (df := total_df - within_df):
            return cls(groups, own, Stratum(np.nan, np.nan), 1.0)
        sums, sizes = groups.sums(basis), groups.sizes
        trace = groups.rows - np.sum(sums**2)
        squared = sizes @ sizes - 2 * sizes @ np.sum(sums**2, axis=1) + np.sum((sums.T @ sums) ** 2)
        square = np.maximum(own.square, (total_ss - within_ss) / df)
        shared = (square - own.square) * df / trace
        spread = df * own.square**2 + 2 * own.square * shared * trace + shared**2 * squared
        return cls(groups, own, Stratum(square, (square * df) ** 2 / spread), trace / df)

    def error(self, directions: Floats) -> tuple[Stratum, float]:
        """What to test the orthonormal `directions` (n, q) against, and the degrees of freedom they keep.

        The first is their expected mean square if they have no effect, with Satterthwaite's df.
        """
        q, sums = directions.shape[1], self.groups.sums(directions)
        exposure = np.linalg.eigvalsh(sums.T @ sums) / self.weight
        if exposure.max() < ALIASED:
            return (self.within if self.within.square else Stratum(np.nan, np.nan)), q
        variances = self.within.square * (1 - exposure) + self.between.square * exposure
        parts = np.array([self.within.square * (1 - exposure.mean()), self.between.square * exposure.mean()])
        df = parts.sum() ** 2 / np.sum(parts**2 / [self.within.df, self.between.df])
        return Stratum(parts.sum(), df), float(variances.sum() ** 2 / (variances @ variances))

    def test(self, directions: Floats, ss: float) -> tuple[float, float]:
        """F and p for the sum of squares along `directions`."""
        error, df = self.error(directions)
        f = ss / directions.shape[1] / error.square
        return f, float(special.fdtrc(df, error.df, f))
