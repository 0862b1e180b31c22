"""Columns that were computed from others: copies, totals, ratios, and responses that factors give away.

A measurement has noise, however clean it is, and a computed column has only rounding. So a relation counts
when the digits that its columns were typed with explain all that it leaves over.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..schema import Schema
from .collinearity import FEWEST_VALUES, ROUNDED, as_total, independent, line_r2

_ROWS = 500
_COPY = 1e-5  # The share of variance that a copy, rounded to three digits or so, leaves unexplained.
_NEAR = 1e-3  # That which a factor leaves if it is only a restatement of others.
_SAME_ORDER = 0.98  # The least rank correlation of columns that differ by rounding and its ties.
_COARSE = 0.02  # Where rounding leaves more than this share, almost any relation would fit.
_SOUND = 0.9  # The share of rows that must keep a relation, since real tables have typos.
_SLACK = 1.25  # How far the residuals of a few rows may exceed the SD that rounding gives.
_SPARE = 4  # Distinct rows beyond the number of columns. With fewer, relations hold by accident.
MOST_SETTINGS = 12  # A designed factor seldom has more levels.


def is_many_valued(values: pd.Series) -> bool:
    """A setting takes a few values again and again, and a measurement does not."""
    return pd.api.types.is_numeric_dtype(values) and values.nunique() > min(MOST_SETTINGS, values.count() / 2)


def giving_away(X: Floats, y: Floats, schema: Schema) -> list[str]:
    """The factors, among the codes `X` (n, p), from which `y` (n,) was computed, or none.

    They give it as a sum, difference, product, ratio or power, to within rounding, and one of them at least
    has many values. A formula of designed settings alone is what an experiment sets out to find.
    """
    numbers = pd.DataFrame(X, columns=schema.names).loc[:, schema.numeric]
    found = made_from(pd.Series(y), numbers)
    return found if any(is_many_valued(numbers[name]) for name in found) else []


def copies(target: pd.Series, others: pd.DataFrame) -> list[str]:
    """The columns of `others` that are `target` on another scale, be it linear or logarithmic."""
    y = target.to_numpy(dtype=float)
    return [
        str(name)
        for name, x in others.items()
        if target[x.notna()].nunique() >= FEWEST_VALUES and _is_copy(x.to_numpy(dtype=float), y)
    ]


def _is_copy(x: Floats, y: Floats) -> bool:
    logged = [(np.log(a), b) for a, b in ((x, y), (y, x)) if np.nanmin(a) > 0]
    return any(_in_line(a, b, _COPY) for a, b in [(x, y), *logged])


def _in_line(x: Floats, y: Floats, unexplained: float) -> bool:
    """One row of a code such as 9999 puts any two columns on a line, so their ranks must agree too."""
    if line_r2(x, y) <= 1 - unexplained:
        return False
    return bool(pd.DataFrame({"x": x, "y": y}).dropna().rank().corr().abs().iloc[0, 1] > _SAME_ORDER)


def made_from(target: pd.Series, others: pd.DataFrame) -> list[str]:
    """The columns whose product of powers, sum or ratio is `target` on some linear scale, or none."""
    y, X = _arrays(target, others)
    with np.errstate(all="ignore"):
        forms = (form for search in (_products, _sums, _ratios) for form in search(y, X))
        return next((list(others.columns[form.members]) for form in forms if form.gives(y)), [])


def product_of(target: pd.Series, others: pd.DataFrame) -> list[str]:
    """The columns whose product of powers, such as a ratio, is `target` or nearly so, or none."""
    y, X = _arrays(target, others)
    with np.errstate(all="ignore"):
        forms = (form for form in _products(y, X) if form.gives(y) or form.nearly_gives(y))
        return next((list(others.columns[form.members]) for form in forms), [])


def parts_of(target: pd.Series, others: pd.DataFrame) -> list[str]:
    """Two or more columns of `others` that add up to `target`, if there are any."""
    complete = target.notna() & others.notna().all(axis=1)
    y, X = target[complete].to_numpy(dtype=float)[:_ROWS], others[complete].to_numpy(dtype=float)[:_ROWS]
    if not 2 <= X.shape[1] < len(y) / 2:
        return []
    scale = max(np.abs(X).max(), np.abs(y).max()) or 1.0
    X, y = X / scale, y / scale
    parts = np.linalg.lstsq(X, y)[0].round() == 1
    gaps = np.abs(y - X[:, parts].sum(axis=1))
    usual = gaps <= np.quantile(gaps, 0.95)  # A few rows may have an ingredient that has no column.
    total = (
        as_total(np.column_stack([y, X])[usual], np.append(1.0, -1.0 * parts)) if parts.sum() > 1 else None
    )
    return list(others.columns[parts]) if total and total.total == 0 else []


def _arrays(target: pd.Series, others: pd.DataFrame) -> tuple[Floats, Floats]:
    """Distinct rows that have the target, spread evenly over the table."""
    table = np.column_stack([target.to_numpy(dtype=float), others.to_numpy(dtype=float)])
    table = pd.DataFrame(table[~np.isnan(table[:, 0])]).drop_duplicates().to_numpy()
    table = table[:: len(table) // _ROWS + 1]
    return table[:, 0], table[:, 1:]


class _Form(NamedTuple):
    """A combination of the columns `members`: its value in each row, and the SD that rounding gives it."""

    members: Ints
    values: Floats
    error: Floats

    def gives(self, y: Floats) -> bool:
        known = np.isfinite(self.values + self.error)
        x, error, y = self.values[known], self.error[known], y[known]
        if min(len(np.unique(x)), len(np.unique(y))) <= _SPARE or len(y) < FEWEST_VALUES:
            return False
        rough = _fit(x[:, None], y, np.ones(len(y)))[0]
        error = np.hypot(_rounding(y), rough * error)
        slope, intercept = _fit(x[:, None], y, 1 / error)
        left = (y - slope * x - intercept) ** 2
        sound = _smallest(left / error**2)
        return bool(
            np.mean((left / error**2)[sound]) < _SLACK**2 and left[sound].mean() < _COARSE * y[sound].var()
        )

    def nearly_gives(self, y: Floats) -> bool:
        """A dose in other units is no new factor, even if its conversion varies with a density."""
        return (
            len(self.members) > 1 and len(np.unique(y)) >= FEWEST_VALUES and _in_line(self.values, y, _NEAR)
        )


def _rounding(values: Floats) -> Floats:
    """The SD of each value's rounding error, judged by its last digit. Instruments keep about seven."""
    step = 1e-6 * np.abs(values)
    for digits in range(12, -1, -1):
        ends_here = np.isclose(values, np.round(values, digits), 1e-12, 0)
        step = np.where(ends_here, np.maximum(step, 10.0**-digits), step)
    # A cell such as 0 or 2 among 1.37 and 2.05 has only lost its trailing zeros.
    usual = np.nanquantile(np.where(values == 0, np.nan, step), 0.75) if np.nansum(np.abs(values)) else 1.0
    return np.minimum(step, np.maximum(usual, 1e-6 * np.abs(values))) / np.sqrt(12)


def _errors(X: Floats) -> Floats:
    """`_rounding` of each column. Whole numbers that recur were set, and are exact."""
    exact = [not is_many_valued(pd.Series(x)) and not np.nansum(x % 1) for x in X.T]
    return np.column_stack([0 * x if own else _rounding(x) for x, own in zip(X.T, exact, strict=True)])


def _smallest(values: Floats) -> Bools:
    return values <= np.quantile(values, _SOUND, method="higher")


def _fit(X: Floats, y: Floats, weights: Floats) -> Floats:
    """Slopes and then the intercept, by least squares that leave the worst rows out."""
    centre, scale = X.mean(axis=0), X.std(axis=0)
    A, b = np.column_stack([(X - centre) / scale, np.ones(len(y))]) * weights[:, None], y * weights
    kept = np.ones(len(y), dtype=bool)
    for _ in range(3):
        solution = np.linalg.lstsq(A[kept], b[kept])[0]
        kept = _smallest(np.abs(A @ solution - b))
    slopes = solution[:-1] / scale
    return np.append(slopes, solution[-1] - slopes @ centre)


def _slopes(X: Floats, y: Floats, weights: Floats) -> Floats:
    """(p,), with 0 for a column with many gaps, or one that the columns before it determine."""
    slopes, rows = np.zeros(X.shape[1]), np.isfinite(y)
    used = np.flatnonzero(np.isfinite(X[rows]).sum(axis=0) >= 0.8 * rows.sum())
    rows &= np.isfinite(X[:, used]).all(axis=1)
    if len(used) and rows.sum() >= max(FEWEST_VALUES, len(used) + _SPARE):
        shifted = X[rows][:, used] - X[rows][0, used]
        used = used[independent(shifted - shifted.mean(axis=0), ROUNDED)]
        slopes[used] = _fit(X[rows][:, used], y[rows], weights[rows])[:-1]
    return slopes


def _products(y: Floats, X: Floats) -> Iterator[_Form]:
    """With powers in steps of a half, up to the fourth of a beam's deflection."""
    if not (y > 0).any():
        return
    precision = y / _rounding(y)
    powers = (
        np.round(2 * _slopes(np.log(X), np.log(y), np.minimum(precision, np.median(precision[y > 0])))) / 2
    )
    if len(members := np.flatnonzero(powers)) and np.abs(powers).max() <= 4:
        parts, powers = X[:, members], powers[members]
        values = np.prod(parts**powers, axis=1)
        yield _Form(members, values, np.abs(values) * np.linalg.norm(powers * _errors(parts) / parts, axis=1))


def _sums(y: Floats, X: Floats) -> Iterator[_Form]:
    """With equal weights. Unequal ones are a response surface, or a cost that the user means to model."""
    slopes = _slopes(X, y, np.ones(len(y)))
    if slopes.any():
        signs = np.round(
            slopes / np.abs(slopes[np.argmax(np.abs(slopes) * np.ptp(np.nan_to_num(X), axis=0))])
        )
        members = np.flatnonzero(np.abs(signs) == 1)
        yield _Form(members, X[:, members] @ signs[members], np.linalg.norm(_errors(X[:, members]), axis=1))


def _ratios(y: Floats, X: Floats) -> Iterator[_Form]:
    """The pair whose ratio fits best, for what logarithms cannot show, such as a loss of 1 − after/before."""
    pairs = [(a, b) for a in range(X.shape[1]) for b in range(X.shape[1]) if a != b]
    if pairs:
        members = np.array(max(pairs, key=lambda pair: line_r2(X[:, pair[0]] / X[:, pair[1]], y)))
        parts = X[:, members]
        values = parts[:, 0] / parts[:, 1]
        yield _Form(np.sort(members), values, np.abs(values) * np.linalg.norm(_errors(parts) / parts, axis=1))
