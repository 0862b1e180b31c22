"""The columns of a response surface."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..arrays import Bools, Floats
from ..study.schema import Schema

# A column is aliased when the ones before it leave less than this share of its length, as in R's lm.
ALIASED = 1e-7
# A mixture's parts sum to a constant only as closely as they were rounded.
IMPLIED = 1e-2


@dataclass(frozen=True)
class Term:
    """One column. A category's `level` is its effect against the mean of the levels; a number has none."""

    kind: str
    values: Floats
    factor: str = ""
    level: str = ""
    partner: str = ""
    partner_level: str = ""


def linear_terms(X: Floats, schema: Schema) -> list[Term]:
    """Numbers coded from −1 to 1 over their range, and categories as contrasts that sum to zero."""
    terms = []
    for name, x in zip(schema.names, X.T, strict=True):
        if name in schema.levels:
            *levels, last = np.unique(x)
            terms += [
                Term("linear", 1.0 * (x == code) - (x == last), name, schema.levels[name][int(code)])
                for code in levels
            ]
        elif np.ptp(x):
            terms.append(Term("linear", 2 * (x - x.min()) / np.ptp(x) - 1, name))
    return terms


def couples(linear: list[Term]) -> list[tuple[Term, Term]]:
    return [(a, b) for a, b in combinations(linear, 2) if a.factor != b.factor]


def product(a: Term, b: Term) -> Term:
    kind = "square" if a is b else "interaction"
    return Term(kind, a.values * b.values, a.factor, a.level, b.factor, b.level)


def matrix_of(terms: list[Term]) -> Floats:
    return np.column_stack([term.values for term in terms])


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


def unimplied(linear: list[Term]) -> list[Term]:
    """The terms that the earlier ones do not determine, as they do the last part of a mixture."""
    if not linear:
        return []
    columns = matrix_of(linear)
    kept = independent(columns - columns.mean(axis=0), IMPLIED)
    return [term for term, keep in zip(linear, kept, strict=True) if keep]
