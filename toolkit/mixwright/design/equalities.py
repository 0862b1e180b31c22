"""Linear equalities among the factors: noticed in the data, and kept exactly by rounded recipes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..study.choices import Choices, decimals_of

MOST_EXTRA_DECIMALS = 6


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

    def written(self, names: Sequence[str]) -> str:
        """As in: A + B - 0.5 * C = 1."""
        terms = (
            f"{self.weights[j]:+.10g} * ".replace("+1 * ", "+").replace("-1 * ", "-") for j in self.members
        )
        text = " ".join(
            f"{term[0]} {term[1:]}{names[j]}" for term, j in zip(terms, self.members, strict=True)
        )
        return f"{text.removeprefix('+ ')} = {self.total:.10g}"


def noticed(X: Floats, numeric: Bools) -> list[Equality]:
    """The totals that every row keeps to within its rounding, and any other relation that is exact."""
    rows = np.unique(X, axis=0)
    varying = numeric & (np.ptp(rows, axis=0) > 0)
    if varying.sum() < 2:
        return []
    if len(rows) <= varying.sum() + 1:  # With so few rows, other relations hold by accident.
        return [whole] if (whole := _as_total(rows, varying.astype(float))) else []
    variances, vectors = np.linalg.eigh(np.corrcoef(rows[:, varying].T))
    # Rounding gives unrelated factors a small loading, and so has a minor ingredient: try several cuts.
    cuts = [
        echelon(vectors.T[variances < 1e-3], range(varying.sum()), noise) for noise in (1e-7, 0.003, 0.03)
    ]
    return max((_relations(rows, varying, loadings) for loadings in cuts), key=len)


def _relations(rows: Floats, varying: Bools, loadings: Floats) -> list[Equality]:
    weights = np.zeros((len(loadings), len(varying)))
    weights[:, varying] = loadings / rows[:, varying].std(axis=0)
    found = (_as_total(rows, each) or _as_exact(rows, np.flatnonzero(each)) for each in weights)
    return [each for each in found if each]


def _as_total(rows: Floats, weights: Floats) -> Equality | None:
    """A plain sum or difference of the factors with a weight, if those are alike and it varies by 2% at most.

    This covers a mixture, and a subtotal beside its parts. The total is the roundest that the data allow.
    """
    signs, parts = np.sign(weights), rows[:, weights != 0]
    totals, size = rows @ signs, np.abs(parts).sum(axis=1).mean()
    alike = np.abs(weights[weights != 0]).min() > 0.5 * np.abs(weights).max()
    narrow = totals.std() <= 0.03 * np.linalg.norm(parts.std(axis=0)) and np.ptp(totals) <= 0.042 * size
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


def settled(X: Floats, equalities: Sequence[Equality], choices: Sequence[Choices]) -> Floats:
    """Rounded recipes in which one factor of each equality has taken up what rounding left over."""
    free = sorted((j for j, each in enumerate(choices) if each.count > 1), key=lambda j: choices[j].strict)
    system = echelon(np.array([[*each.weights, each.total] for each in equalities]), free)
    used_once = np.count_nonzero(system[:, :-1], axis=0) == 1
    X = X.copy()
    for *weights, total in system:
        takers = [j for j in free if weights[j] and used_once[j]]
        left_over = total - X @ weights
        offers = [_offer(X[:, j] + left_over / weights[j], choices[j]) for j in takers]
        values, costs = np.array(offers).transpose(1, 2, 0)
        rows, best = np.arange(len(X)), costs.argmin(axis=1)
        X[rows, np.array(takers)[best]] = values[rows, best]
    return X


def _offer(wanted: Floats, choices: Choices) -> tuple[Floats, Floats]:
    """The value nearest to `wanted`, and a cost: a miss is worst, then extra decimals, then a near bound."""
    width, extra = choices.high - choices.low, np.zeros(len(wanted))
    values = choices.nearest(wanted)
    for more in range(1, 1 if choices.strict else MOST_EXTRA_DECIMALS + 1):
        if not (off := np.abs(values - wanted) > 1e-11 * width).any():
            break
        finer = wanted.round(decimals_of(choices.step) + more).clip(choices.low, choices.high) + 0.0
        values, extra = np.where(off, finer, values), extra + off
    room = np.minimum(values - choices.low, choices.high - values) / width
    return values, 100 * (np.abs(values - wanted) > 1e-7 * width) + extra - room
