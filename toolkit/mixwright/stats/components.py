"""Principal components of a correlation matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..errors import MixwrightError, quoted
from ..frames import Brief, checked_frame, floats, numbers_of, tidy_frame
from .coefficients import unit_columns
from .pairs import correlation_matrix

# How far a coefficient printed with two decimals can be from the true one.
ROUNDING = 0.005
COMPONENTS = {"component": str, **floats("eigenvalue", "share", "cumulative")}
LOADINGS = {"variable": str, "component": str, "loading": float, "correlation": float}


@dataclass(frozen=True)
class PrincipalComponents(Brief):
    """`components` has component, eigenvalue, share and cumulative, with shares from 0 to 1.

    `loadings` has variable, component, loading (an eigenvector of length 1, whose largest entry is positive)
    and correlation (of the variable with the component). `scores` has a column for each component and a row
    for each complete row of the data, under its index; from a matrix alone it has no rows.
    """

    components: pd.DataFrame
    loadings: pd.DataFrame
    scores: pd.DataFrame


def pca(
    frame: pd.DataFrame | None = None, *, correlation: pd.DataFrame | ArrayLike | None = None
) -> PrincipalComponents:
    """The principal components of standardised columns, from the data or from their correlations alone.

    Of `frame`, the complete rows and the numeric columns that vary are used. `correlation` is a square
    matrix, of which one triangle is enough, or a table of pairs with x, y and r.

    >>> mw.pca(correlation=[[1, 0.6], [0.6, 1]]).components["share"].round(2).tolist()
    [0.8, 0.2]
    """
    if (frame is None) == (correlation is None):
        raise MixwrightError("Give pca either a table of data, or correlation=matrix.")
    if frame is None:
        matrix = _checked_matrix(correlation)
        return _decomposed(matrix.to_numpy(), matrix.iloc[:0])
    usable = varying_rows(numbers_of(checked_frame(frame), least=2))
    if usable.shape[1] < 2 or len(usable) < 3:
        raise MixwrightError(
            "Principal components need two columns that vary over three complete rows. The table has "
            f"{len(usable)} complete rows, and these columns vary over them: {quoted(usable) or 'none'}."
        )
    return components_of(usable)


def varying_rows(numbers: pd.DataFrame) -> pd.DataFrame:
    """The complete rows of the columns that vary."""
    complete = numbers.loc[:, numbers.max() > numbers.min()].dropna()
    return complete.loc[:, complete.max() > complete.min()]


def components_of(complete: pd.DataFrame) -> PrincipalComponents:
    Z = unit_columns(complete.to_numpy())
    standardised = pd.DataFrame(Z * np.sqrt(len(Z) - 1), complete.index, complete.columns)
    return _decomposed(Z.T @ Z, standardised)


def _decomposed(matrix: Floats, standardised: pd.DataFrame) -> PrincipalComponents:
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = np.maximum(values[::-1], 0), vectors[:, ::-1]
    # Rounding first keeps the sign from hanging on the last bit where two entries are equally large.
    vectors = vectors * np.sign(vectors[np.abs(vectors).round(9).argmax(axis=0), range(len(values))])
    names, share = [f"PC{k + 1}" for k in range(len(values))], values / values.sum()
    components = zip(names, values, share, share.cumsum(), strict=True)
    variables, owners = np.tile(standardised.columns, len(names)), np.repeat(names, len(names))
    loadings = zip(variables, owners, vectors.T.ravel(), (vectors * np.sqrt(values)).T.ravel(), strict=True)
    scores = pd.DataFrame(standardised.to_numpy() @ vectors, standardised.index, names)
    return PrincipalComponents(tidy_frame(COMPONENTS, components), tidy_frame(LOADINGS, loadings), scores)


def _checked_matrix(correlation: Any) -> pd.DataFrame:
    table = checked_frame(correlation)
    if {"x", "y", "r"} <= set(table) and not pd.api.types.is_numeric_dtype(table["x"]):
        table = correlation_matrix(table)
    table = numbers_of(table, least=2).rename(index=str)
    if table.shape[0] != table.shape[1]:
        raise MixwrightError(f"A correlation matrix is square, but this one is {table.shape}.")
    given = (table.loc[table.columns] if set(table.index) == set(table) else table).to_numpy()
    matrix = np.where(np.isnan(given), given.T, given)
    np.fill_diagonal(matrix, np.nan_to_num(np.diag(given), nan=1.0))
    if fault := _fault(matrix):
        raise MixwrightError(f"This is not a correlation matrix: {fault}.")
    return pd.DataFrame(matrix, columns=table.columns)


def _fault(matrix: Floats) -> str:
    if np.isnan(matrix).any():
        return "a pair has no coefficient"
    if not np.allclose(matrix, matrix.T):
        return "it is not symmetric"
    if not np.allclose(np.diag(matrix), 1) or np.abs(matrix).max() > 1 + 1e-9:
        return "its diagonal must be 1, and every other entry between −1 and 1"
    if (least := np.linalg.eigvalsh(matrix)[0]) < -ROUNDING * (len(matrix) - 1):
        return f"no data can have it, because its smallest eigenvalue is {least:.3g}"
    return ""
