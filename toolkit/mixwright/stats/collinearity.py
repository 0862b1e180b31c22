"""Columns that determine each other: mixtures and other equalities, and aliased columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ..arrays import Bools, Floats, Ints

FEWEST_VALUES = 8  # With fewer, a column is a designed setting, and a line through it proves nothing.
# The total_spread that rounding explains: parts that span 0 to 1, typed with two decimals, give up to 0.03.
ROUNDED = 0.03

# A combination of standardised factors with less variance was held in check. In a design it has about 1.
HELD = 0.25

# A column is aliased when the ones before it leave less than this share of its length, as in R's lm.
ALIASED = 1e-7


@dataclass(frozen=True)
class Equality:
    """weights @ x = total."""

    weights: Floats
    total: float

    @property
    def members(self) -> Ints:
        return np.flatnonzero(self.weights)

    @property
    def is_plain(self) -> bool:
        """Whether its factors are only added and subtracted."""
        return bool((np.abs(self.weights[self.members]) == 1).all())

    @property
    def is_whole(self) -> bool:
        """Whether its weights are small whole multiples of the least, so that round recipes can keep it."""
        sizes = np.abs(self.weights[self.members])
        multiples = sizes / sizes.min()
        return bool(multiples.max() <= 10 and np.allclose(multiples, multiples.round()))

    def written(self, names: Sequence[str]) -> str:
        """As in: A + B - 0.5 * C = 1."""
        terms = (
            f"{self.weights[j]:+.10g} * ".replace("+1 * ", "+").replace("-1 * ", "-") for j in self.members
        )
        text = " ".join(
            f"{term[0]} {term[1:]}{names[j]}" for term, j in zip(terms, self.members, strict=True)
        )
        return f"{text.removeprefix('+ ')} = {self.total:.10g}"


def weak_directions(columns: Floats, limit: float) -> Floats:
    """(k, p): the combinations of standardised columns whose variance is below `limit`."""
    variances, vectors = np.linalg.eigh(np.corrcoef(columns.T))
    return vectors.T[variances < limit]


def total_spread(parts: Floats) -> float:
    """The SD of the rows' totals, over what it would be if the parts varied independently."""
    return float(parts.sum(axis=1).std() / (np.linalg.norm(parts.std(axis=0)) or 1))


def find_equalities(X: Floats, numeric: Bools) -> list[Equality]:
    """The totals that every row keeps to within its rounding, and any other relation that is exact."""
    rows = np.unique(X, axis=0)
    varying = numeric & (np.ptp(rows, axis=0) > 0)
    if varying.sum() < 2:
        return []
    if len(rows) <= varying.sum() + 1:  # With so few rows, other relations hold by accident.
        return [whole] if (whole := as_total(rows, varying.astype(float))) else []
    weak = weak_directions(rows[:, varying], ROUNDED**2)
    # Rounding gives unrelated factors a small loading, and so has a minor ingredient: try several cuts.
    cuts = [echelon(weak, range(varying.sum()), noise) for noise in (1e-7, 0.003, 0.03)]
    return _with_totals(rows, max((_relations(rows, varying, loadings) for loadings in cuts), key=len))


def _with_totals(rows: Floats, found: list[Equality]) -> list[Equality]:
    """Where W = 0.45 R, the total A + R + W may have been found as A + 1.45 R.

    It gets its plain form back.
    """
    for first, second in permutations(range(len(found)), 2):
        own, other = found[first], found[second]
        if not own.is_plain and len(own.members) >= len(other.members) and own.total and not other.total:
            parts = (own.weights != 0) | (other.weights != 0)
            found[first] = as_total(rows, parts * 1.0) or own
    return found


def _relations(rows: Floats, varying: Bools, loadings: Floats) -> list[Equality]:
    weights = np.zeros((len(loadings), len(varying)))
    weights[:, varying] = loadings / rows[:, varying].std(axis=0)
    found = (as_total(rows, each) or _as_exact(rows, np.flatnonzero(each)) for each in weights)
    return [each for each in found if each]


def as_total(rows: Floats, weights: Floats) -> Equality | None:
    """A plain sum or difference of the factors with a weight, if those are alike and it varies by 2% at most.

    This covers a mixture, and a subtotal beside its parts. The total is the roundest that the data allow.
    """
    signs, parts = np.sign(weights), rows[:, weights != 0]
    totals, size = rows @ signs, np.abs(parts).sum(axis=1).mean()
    # The weights of a plain total are equal, and rounding never halves one.
    alike = np.abs(weights[weights != 0]).min() > 0.5 * np.abs(weights).max()
    # Labs accept a batch whose total is within 2% either way, which is a range of 4% and a little rounding.
    narrow = total_spread(rows * signs) <= ROUNDED and np.ptp(totals) <= 0.042 * size
    if not (alike and narrow):
        return None
    roundings = (0.0, *(float(f"{np.median(totals):.{digits}g}") for digits in range(1, 18)))
    low, high = totals.min() - 1e-12 * size, totals.max() + 1e-12 * size
    return Equality(signs, next(total for total in roundings if low <= total <= high))


def _as_exact(rows: Floats, members: Ints) -> Equality | None:
    first, others = rows[:, members[0]], np.column_stack([rows[:, members[1:]], np.ones(len(rows))])
    solution = np.array([float(f"{value:.10g}") for value in np.linalg.lstsq(others, first)[0]])
    solution[np.abs(solution * others).max(axis=0) < 1e-9 * np.ptp(first)] = 0
    if np.abs(others @ solution - first).max() > 1e-8 * np.ptp(first):
        return None
    weights = np.zeros(rows.shape[1])
    weights[members] = [1, *-solution[:-1]]
    return Equality(weights, float(solution[-1]))


def echelon(matrix: Floats, columns: Sequence[int], noise: float = 1e-10) -> Floats:
    """Rows with the same span, each alone in using one of `columns`. Rows left with none are dropped."""
    rows, pivots = matrix.astype(float), list[int]()
    for column in columns:
        sizes = np.abs(rows[:, column]) / np.maximum(np.abs(rows[:, columns]).max(axis=1, initial=0), 1e-300)
        sizes[pivots] = 0
        if sizes.max(initial=0) > max(noise, 1e-9) ** 0.5:
            pivots.append(pivot := int(sizes.argmax()))
            row = rows[pivot] / rows[pivot, column]
            reduced = rows - np.outer(rows[:, column], row)
            rows = np.where(np.abs(reduced) > 1e-10 * np.abs(rows), reduced, 0)
            rows[pivot] = row
    rows = rows[pivots]
    rows[:, columns] *= np.abs(rows[:, columns]) > noise * np.abs(rows[:, columns]).max(
        axis=1, keepdims=True, initial=0
    )
    return rows


def line_r2(x: Floats, y: Floats) -> float:
    """How much of y a straight line in x explains, over the rows that have both: the measure of a leak."""
    both = np.isfinite(x) & np.isfinite(y)
    x, y = x[both], y[both]
    return 1 - _residual_share(x - x.mean(), y - y.mean()) if both.any() and np.ptp(y) else 0.0


def _residual_share(x: Floats, y: Floats) -> float:
    """The share of the variance of y that the best multiple of x leaves."""
    if not x.any():
        return 1.0
    x, y = x / np.abs(x).max(), y / np.abs(y).max()
    return float(np.mean((y - x * (x @ y) / (x @ x)) ** 2) / y.var())


def independent(columns: Floats, tolerance: float = ALIASED) -> Bools:
    """Which columns add something to the ones before them."""
    # The triangle has the columns' lengths and angles in far fewer rows.
    triangle = np.linalg.qr(columns, mode="r")
    basis, kept = np.zeros_like(triangle), np.zeros(columns.shape[1], dtype=bool)
    for j, column in enumerate(triangle.T):
        rest = column - basis @ (column @ basis)
        rest -= basis @ (rest @ basis)  # A second pass removes the rounding error of the first.
        if (length := np.linalg.norm(rest)) > tolerance * np.linalg.norm(column):
            basis[:, j], kept[j] = rest / length, True
    return kept
