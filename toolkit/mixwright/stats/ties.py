"""Factors that were not varied independently, so that their effects cannot be told apart."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ..arrays import Bools, Floats
from ..frames import tidy_frame
from ..schema import Schema
from .coefficients import unit_columns
from .collinearity import ALIASED, find_equalities, independent
from .surface import linear_terms, matrix_of

INFLATION = {"factor": str, "df": int, "vif": float}
HIGH_INFLATION = 10  # The textbook limit: the other factors then determine 90% of a factor's variance.
LINKED = 0.5  # The partial correlation from which two such factors belong to one set.


def variance_inflation(X: Floats, schema: Schema) -> pd.DataFrame:
    """factor, df and vif for each factor that varies over the complete rows `X` (n, p).

    A category's value is Fox and Monette's generalised VIF to the power 1/df, which reads on the same scale
    as a number's. A factor that the others determine exactly has an infinite one.
    """
    terms = linear_terms(on_equalities(X, schema.numeric), schema) if len(X) > 1 else []
    owners, rows = np.array([term.factor for term in terms]), []
    if len(set(owners)) > 1:
        triangle = np.linalg.qr(unit_columns(matrix_of(terms)), mode="r")
        owned = {str(name): owners == name for name in dict.fromkeys(owners)}
        rows = [(name, int(own.sum()), _inflation(triangle, own)) for name, own in owned.items()]
    return tidy_frame(INFLATION, rows)


def _inflation(columns: Floats, own: Bools) -> float:
    """From the sines of the angles between the factor's columns and the others'."""
    others = columns[:, ~own]
    theirs, ours = np.linalg.qr(others[:, independent(others)])[0], np.linalg.qr(columns[:, own])[0]
    sines = np.linalg.svd(ours - theirs @ (theirs.T @ ours), compute_uv=False)
    return float(np.exp(-2 * np.log(sines).mean())) if sines.min() > ALIASED else np.inf


def on_equalities(X: Floats, numeric: Bools) -> Floats:
    """The rows moved exactly onto the totals that they keep but for rounding. Larger parts take more of it.

    Least squares would otherwise read thirds typed as 33.33 as a study of the total.
    """
    for equality in find_equalities(X, numeric):
        shares = np.abs(X) * equality.weights
        missing = (equality.total - X @ equality.weights) / np.maximum(shares @ equality.weights, 1e-300)
        X = X + missing[:, None] * shares
    return X


def inseparable(X: Floats, schema: Schema) -> list[list[str]]:
    """The sets of factors that largely determine each other over the complete rows."""
    inflation = variance_inflation(X, schema)
    if not (high := set(inflation["factor"][inflation["vif"] > HIGH_INFLATION])):
        return []
    terms = linear_terms(X, schema)
    columns, owners = unit_columns(matrix_of(terms)), np.array([term.factor for term in terms])
    precision = np.linalg.inv(columns.T @ columns + 1e-4 * np.eye(len(terms)))
    partial = np.abs(precision) / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    sets = connected_components((partial > LINKED) | (owners[:, None] == owners))[1]
    found = (list(dict.fromkeys(owners[sets == k].tolist())) for k in np.unique(sets))
    return [names for names in found if len(names) > 1 and high.intersection(names)]


def mixtures(X: Floats, schema: Schema) -> dict[tuple[str, ...], float]:
    """The parts of each plain total that the rows keep, with that total."""
    totals = (each for each in find_equalities(X, schema.numeric) if (each.weights[each.members] == 1).all())
    return {tuple(schema.names[j] for j in each.members): each.total for each in totals}
