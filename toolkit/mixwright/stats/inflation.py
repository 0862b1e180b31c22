"""How far each factor is determined by the others."""

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..study.schema import Schema
from .coefficients import unit_columns
from .terms import ALIASED, independent, linear_terms, matrix_of


def variance_inflation(X: Floats, schema: Schema) -> pd.DataFrame:
    """factor, df and vif for each factor that varies over the complete rows `X` (n, p).

    A category's value is Fox and Monette's generalised VIF to the power 1/df, which reads on the same scale
    as a number's. A factor that the others determine exactly has an infinite one.
    """
    terms = linear_terms(X, schema) if len(X) > 1 else []
    owners, rows = np.array([term.factor for term in terms]), []
    if len(set(owners)) > 1:
        triangle = np.linalg.qr(unit_columns(matrix_of(terms)), mode="r")
        owned = {str(name): owners == name for name in dict.fromkeys(owners)}
        rows = [(name, int(own.sum()), _inflation(triangle, own)) for name, own in owned.items()]
    return pd.DataFrame(rows, columns=["factor", "df", "vif"])


def _inflation(columns: Floats, own: Bools) -> float:
    """From the sines of the angles between the factor's columns and the others'."""
    others = columns[:, ~own]
    theirs, ours = np.linalg.qr(others[:, independent(others)])[0], np.linalg.qr(columns[:, own])[0]
    sines = np.linalg.svd(ours - theirs @ (theirs.T @ ours), compute_uv=False)
    return float(np.exp(-2 * np.log(sines).mean())) if sines.min() > ALIASED else np.inf
