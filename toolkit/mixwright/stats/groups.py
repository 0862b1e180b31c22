"""Rows that belong together: replicates and groups, their worth as evidence, and a fit's error by group."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse import csr_array

from ..arrays import Bools, Floats, Ints
from .collinearity import ALIASED, find_equalities

MOST_DESIGN_LEVELS = 7  # A central composite design has five, and an augmented mixture design seven.
MOST_REPLICATES = 6  # Labs seldom make more batches of each setting. More rows are readings or specimens.
FEWEST_GROUPS = 8  # With fewer independent runs, not even a close fit can be told from luck.


def settings_of(X: Floats) -> Ints:
    """A number from 0 for each row of factor codes (n, p), shared by rows with the same settings."""
    # np.unique(axis=0) gives the same numbers, but compares rows one field at a time and is far slower.
    X = _rounded(X)
    order = np.lexsort(X.T[::-1]) if X.shape[1] else np.arange(len(X))
    settings = np.zeros(len(X), dtype=np.int64)
    settings[order[1:]] = np.cumsum((X[order[1:]] != X[order[:-1]]).any(axis=1))
    return settings


def _rounded(values: Floats) -> Floats:
    """To 13 digits, so that 0.1 + 0.2 is the same setting as 0.3."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.round(mantissa * 2.0**44), exponent - 44)


def pure_error(X: Floats, y: Floats) -> tuple[float, int]:
    """The pooled SD of `y` (n,) within equal rows of `X` (n, p), and its degrees of freedom.

    With no replicates, they are NaN and 0.
    """
    settings = settings_of(X)
    df = len(y) - len(np.unique(settings))
    deviations = y - (np.bincount(settings, y) / np.bincount(settings))[settings]
    return (math.sqrt(deviations @ deviations / df) if df else math.nan), df


def alike(table: pd.DataFrame) -> Ints:
    """A number for each row, from 0, shared by equal rows. A row of nothing but gaps equals no other."""
    if table.columns.empty:
        return np.zeros(len(table), dtype=np.int64)
    columns = (_rounded(c.to_numpy()) if pd.api.types.is_float_dtype(c) else c for _, c in table.items())
    codes = np.column_stack([pd.factorize(column)[0] for column in columns])
    empty = (codes < 0).all(axis=1)
    codes[empty, 0] = -2 - np.arange(empty.sum())
    return pd.factorize(settings_of(codes * 1.0))[0]


def joined(first: Ints, second: Ints) -> Ints:
    """Numbers shared by the rows that a chain of equal `first` or equal `second` numbers connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = 2 * len(first)
    links = coo_array((np.ones(len(first)), (first, second + len(first))), shape=(size, size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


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


def began_as_design(X: Floats, numeric: Bools) -> bool:
    """Whether most of the rows are a designed experiment, to which a few others may have been added."""
    if is_designed(X, numeric):
        return True
    shared = [counts[at] > 1 for _, at, counts in (np.unique(x, False, True, True) for x in X.T)]
    on_levels = np.mean(shared, axis=0) > 0.5
    return bool(on_levels.mean() > 0.5) and is_designed(X[on_levels], numeric)


def is_designed(X: Floats, numeric: Bools) -> bool:
    """Whether the rows (n, p) were laid out on a few levels of each factor, as a designed experiment is.

    One part of a mixture only completes the total, so its values do not count.
    """
    if _has_few_levels(X, numeric):
        return True
    counts = np.array([len(np.unique(column)) for column in X.T]) * numeric
    if len(X) < 2 or np.sum(counts > MOST_DESIGN_LEVELS) > 1:
        return False
    totals = (each.members for each in find_equalities(X, numeric) if each.is_plain)
    last = [members[counts[members].argmax()] for members in totals]
    return bool(last) and _has_few_levels(np.delete(X, last, axis=1), np.delete(numeric, last))


def _has_few_levels(X: Floats, numeric: Bools) -> bool:
    settings = settings_of(X).max(initial=0) + 1
    levels = [len(np.unique(column)) for column in X.T[numeric]]
    # Levels recur in other combinations. A lone factor has no others, and shows its design by replicates.
    recurring = settings if X.shape[1] > 1 else len(X)
    return len(X) > 1 and all(count <= MOST_DESIGN_LEVELS and count < recurring for count in levels)


def replicates_are_runs(X: Floats, numeric: Bools) -> bool:
    """Whether rows with the same settings were each made afresh, and are not readings of one run.

    Where the settings are too few to be tested against each other, their rows are all the evidence there is.
    """
    sizes = np.bincount(settings_of(X))
    few = np.median(sizes) <= MOST_REPLICATES or len(sizes) < FEWEST_GROUPS or X.shape[1] == 1
    return is_designed(X, numeric) and bool(few)
