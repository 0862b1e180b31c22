"""The columns of a response surface."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Bools, Floats
from ..frames import Columns, counts, floats, tidy_frame
from ..schema import Sample, Schema
from .coefficients import CONFIDENCE, unit_columns
from .collinearity import ALIASED, echelon, find_equalities, independent
from .groups import ErrorStrata, Groups, pure_error, within_basis

SURFACE = {"form": str, **counts("n", "groups", "terms", "aliased"), **floats("r2", "adjusted_r2", "sd")}
ANOVA = {"source": str, "df": int, **floats("ss", "ms", "f", "p", "p_rows")}
COEFFICIENTS: Columns = dict.fromkeys(("kind", "factor", "level", "partner", "partner_level"), str)
COEFFICIENTS |= floats("estimate", "se", "df", "p", "low", "high")
INFLATION = {"factor": str, "df": int, "vif": float}
MOST_TERMS = 600
LEAST_RESIDUAL_DF = 2
# Residuals this small against the response's spread are rounding error, and no test can rest on them.
EXACT = 1e-20

Row = tuple[Any, ...]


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


def unimplied(linear: list[Term]) -> list[Term]:
    """The terms that the earlier ones do not determine."""
    return (
        list(
            compress(linear, independent(matrix_of([Term("", np.ones_like(linear[0].values)), *linear]))[1:])
        )
        if linear
        else []
    )


def completing(X: Floats, schema: Schema) -> set[str]:
    """The last factor of each equality, such as a mixture's last part, which only completes the total."""
    weights = np.reshape([each.weights for each in find_equalities(X, schema.numeric)], (-1, X.shape[1]))
    return {schema.names[np.flatnonzero(row)[-1]] for row in echelon(weights, range(X.shape[1])[::-1])}


@dataclass(frozen=True)
class Surface:
    """Rows under the columns SURFACE, ANOVA and COEFFICIENTS, and the factors that the others imply."""

    fit: Row
    anova: list[Row]
    coefficients: list[Row]
    implied: list[str]


@dataclass(frozen=True)
class Design:
    """A form's estimable terms, an orthonormal basis (n, k) in their order, and the count of the rest."""

    form: str
    terms: list[Term]
    basis: Floats
    aliased: int


def fit_surface(sample: Sample, schema: Schema) -> Surface | None:
    """The fullest surface that leaves an error to test it against, or None if not even a plane does."""
    # Importing statsmodels takes about a second.
    from statsmodels.regression.linear_model import OLS

    if len(sample.y) <= LEAST_RESIDUAL_DF or not np.ptp(sample.y):
        return None
    groups, every = Groups(sample.groups), linear_terms(sample.X, schema)
    last = completing(sample.X, schema)
    linear = unimplied([term for term in every if term.factor not in last])
    if not linear or not (design := _fullest(linear, groups)):
        return None
    fit = OLS(sample.y, matrix_of(design.terms), hasconst=True).fit()
    exact = fit.ssr <= EXACT * fit.centered_tss
    strata = ErrorStrata.of(design.basis, fit.resid * (np.nan if exact else 1), groups)
    sizes = (groups.rows, groups.count, len(design.terms), design.aliased)
    kept = {term.factor for term in linear}
    return Surface(
        (design.form, *sizes, fit.rsquared, fit.rsquared_adj, np.sqrt(fit.scale)),
        [*_model_rows(fit, design, strata, exact), *_error_rows(fit, sample, exact)],
        list(_coefficients(fit, design.terms, strata)),
        list(dict.fromkeys(term.factor for term in every if term.factor not in kept)),
    )


def _forms(linear: list[Term]) -> dict[str, list[tuple[Term, Term]]]:
    """The products that each form adds to the linear terms, from the fullest form down."""
    squares = [(term, term) for term in linear if len(np.unique(term.values)) > 2 and not term.level]
    crossed = couples(linear)
    numeric = [(a, b) for a, b in crossed if not (a.level or b.level)]
    return {"quadratic": crossed + squares, "parallel": numeric + squares, "additive": squares, "linear": []}


def _designs(linear: list[Term]) -> Iterator[Design]:
    intercept = Term("intercept", np.ones_like(linear[0].values))
    for form, products in _forms(linear).items():
        if len(linear) + len(products) < MOST_TERMS and (products or form == "linear"):
            wanted = [intercept, *linear, *(product(a, b) for a, b in products)]
            terms = list(compress(wanted, independent(matrix_of(wanted))))
            yield Design(form, terms, np.linalg.qr(matrix_of(terms))[0], len(wanted) - len(terms))


def _fullest(linear: list[Term], groups: Groups) -> Design | None:
    untestable = None
    for design in _designs(linear):
        if groups.rows - len(design.terms) >= LEAST_RESIDUAL_DF:
            if groups.count + within_basis(design.basis, groups).shape[1] > len(design.terms):
                return design
            untestable = untestable or design
    # Every form uses up the groups, so that only effects within a group get a p-value.
    return untestable


def _model_rows(fit: Any, design: Design, strata: ErrorStrata, exact: bool) -> Iterator[Row]:
    """Sequential sums of squares: each kind of term is credited with what it adds to those above it."""
    kinds = np.array([term.kind for term in design.terms])
    sources = {"model": kinds != "intercept"} | {kind: kinds == kind for kind in dict.fromkeys(kinds[1:])}
    for source, members in sources.items():
        directions = design.basis[:, members]
        df, ss = directions.shape[1], float(np.sum((fit.model.endog @ directions) ** 2))
        p_rows = np.nan if exact else special.fdtrc(df, fit.df_resid, ss / df / fit.scale)
        yield str(source), df, ss, ss / df, *strata.test(directions, ss), p_rows


def _error_rows(fit: Any, sample: Sample, exact: bool) -> Iterator[Row]:
    untested = (np.nan,) * 3
    yield "residual", int(fit.df_resid), fit.ssr, fit.scale, *untested
    sd, pure_df = pure_error(sample.X, sample.y)
    if pure_df and (df := int(fit.df_resid) - pure_df):
        ss = max(0.0, fit.ssr - pure_df * sd**2)
        f = np.nan if exact or sd**2 <= EXACT * fit.centered_tss else ss / df / sd**2
        p = special.fdtrc(df, pure_df, f)
        yield "lack of fit", df, ss, ss / df, f, p, p
        yield "pure error", pure_df, pure_df * sd**2, sd**2, *untested
    yield "total", len(sample.y) - 1, fit.centered_tss, np.nan, *untested


def _coefficients(fit: Any, terms: list[Term], strata: ErrorStrata) -> Iterator[Row]:
    # Each estimate is its row of the pseudo-inverse (k, n) times the response.
    for term, estimate, row in zip(terms, fit.params, fit.model.pinv_wexog, strict=True):
        length = np.linalg.norm(row)
        error, _ = strata.error(row[:, None] / length)
        se = length * np.sqrt(error.square)
        p = 2 * special.stdtr(error.df, -abs(estimate) / se)
        half = se * special.stdtrit(error.df, (1 + CONFIDENCE) / 2)
        names = (term.kind, term.factor, term.level, term.partner, term.partner_level)
        yield *names, estimate, se, error.df, p, estimate - half, estimate + half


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
    return tidy_frame(INFLATION, rows)


def _inflation(columns: Floats, own: Bools) -> float:
    """From the sines of the angles between the factor's columns and the others'."""
    others = columns[:, ~own]
    theirs, ours = np.linalg.qr(others[:, independent(others)])[0], np.linalg.qr(columns[:, own])[0]
    sines = np.linalg.svd(ours - theirs @ (theirs.T @ ours), compute_uv=False)
    return float(np.exp(-2 * np.log(sines).mean())) if sines.min() > ALIASED else np.inf
