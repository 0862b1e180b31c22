"""The columns of a response surface."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Bools, Floats, Ints
from ..frames import Columns, counts, floats
from ..schema import Sample, Schema
from .coefficients import CONFIDENCE
from .collinearity import echelon, find_equalities, independent
from .groups import ErrorStrata, Groups, is_designed, pure_error, settings_of, within_basis

SURFACE = {"form": str, **counts("n", "groups", "terms", "aliased"), **floats("r2", "adjusted_r2", "sd")}
ANOVA = {"source": str, "df": int, **floats("ss", "ms", "f", "p", "p_rows")}
COEFFICIENTS: Columns = dict.fromkeys(("kind", "factor", "level", "partner", "partner_level"), str)
COEFFICIENTS |= floats("estimate", "se", "df", "p", "low", "high")
MOST_TERMS = 600
LEAST_RESIDUAL_DF = 2
FORMS = ("quadratic", "parallel", "additive", "linear")  # From the fullest down.
MOST_LEVERAGE = 0.9  # Held out, such a setting is predicted with over three times the noise.
FEWEST_FOR_LENTH = 7  # Effects: the least that Lenth (1989) tabulates.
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
    """A form's estimable terms, an orthonormal basis (n, k) in their order, and the aliased terms."""

    form: str
    terms: list[Term]
    basis: Floats
    aliased: list[Term]

    @property
    def is_whole(self) -> bool:
        """Whether no term is lost, but for squares that centre runs show only as one curvature."""
        squares = [term.values for term in self.terms if term.kind == "square"]
        return all(any(np.allclose(term.values, kept) for kept in squares) for term in self.aliased)


def fit_surface(sample: Sample, schema: Schema, blocks: pd.Series | None = None) -> Surface | None:
    """By `fullest_design`. `blocks` is a Categorical with a value for each row, and comes first."""
    # Importing statsmodels takes about a second.
    from statsmodels.regression.linear_model import OLS

    if len(sample.y) <= LEAST_RESIDUAL_DF or not np.ptp(sample.y):
        return None
    groups = Groups(sample.groups)
    if not (design := fullest_design(sample.X, schema, groups, block_terms(blocks))):
        return None
    sizes = (groups.rows, groups.count, len(design.terms), len(design.aliased))
    kept = {term.factor for term in design.terms}
    implied = dict.fromkeys(term.factor for term in linear_terms(sample.X, schema) if term.factor not in kept)
    fit = OLS(sample.y, matrix_of(design.terms), hasconst=True).fit()
    if len(design.terms) == groups.rows:
        anova = [(*row, np.nan, np.nan, np.nan) for _, row in _sums_of_squares(sample.y, design)]
        anova.append(("total", groups.rows - 1, fit.centered_tss, *[np.nan] * 4))
        return Surface(
            (design.form, *sizes, 1.0, np.nan, np.nan), anova, _unreplicated(fit, design), list(implied)
        )
    exact = fit.ssr <= EXACT * fit.centered_tss
    strata = ErrorStrata.of(design.basis, fit.resid * (np.nan if exact else 1), groups)
    alike = sample.X if blocks is None else np.column_stack([sample.X, blocks.cat.codes])
    return Surface(
        (design.form, *sizes, fit.rsquared, fit.rsquared_adj, np.sqrt(fit.scale)),
        [*_model_rows(fit, design, strata, exact), *_error_rows(fit, alike, sample.y, exact)],
        list(_coefficients(fit, design.terms, strata)),
        list(implied),
    )


def block_terms(blocks: pd.Series | None) -> list[Term]:
    if blocks is None:
        return []
    schema = Schema.of(blocks.to_frame())
    return [replace(term, kind="block") for term in linear_terms(schema.codes(blocks.to_frame()), schema)]


def products_of(form: str, source: Ints, number: Bools, curved: Bools) -> tuple[Ints, Ints]:
    """The pairs of columns whose products a form adds to the linear terms: interactions, then squares.

    Each column belongs to the factor `source`, and is `curved` if it is a number with three values or more.
    """
    first, second = np.triu_indices(len(source), 1)
    crossed = (source[first] != source[second]) & (form in ("quadratic", "parallel"))
    crossed &= (number[first] & number[second]) | (form == "quadratic")
    squares = np.flatnonzero(curved & (form != "linear"))
    return np.append(first[crossed], squares), np.append(second[crossed], squares)


def _designs(linear: list[Term], blocks: list[Term]) -> Iterator[Design]:
    source = pd.factorize(np.array([term.factor for term in linear]))[0]
    number = np.array([not term.level for term in linear])
    curved = number & [len(np.unique(term.values)) > 2 for term in linear]
    intercept = Term("intercept", np.ones_like(linear[0].values))
    for form in FORMS:
        first, second = products_of(form, source, number, curved)
        if len(linear) + len(first) < MOST_TERMS and (len(first) or form == "linear"):
            products = [product(linear[a], linear[b]) for a, b in zip(first, second, strict=True)]
            wanted = [intercept, *blocks, *linear, *products]
            kept = independent(matrix_of(wanted))
            terms, lost = list(compress(wanted, kept)), list(compress(wanted, ~kept))
            yield Design(form, terms, np.linalg.qr(matrix_of(terms))[0], lost)


def fullest_design(X: Floats, schema: Schema, groups: Groups, blocks: Sequence[Term] = ()) -> Design | None:
    """The fullest form that leaves an error to test it against, or None if not even a plane does.

    A designed experiment may also use up all of its runs, on a form that it can estimate whole.
    """
    last = completing(X, schema)
    if not (linear := unimplied([term for term in linear_terms(X, schema) if term.factor not in last])):
        return None
    designed, settings, untestable = is_designed(X, schema.numeric), settings_of(X).max() + 1, None
    for design in _designs(linear, list(blocks)):
        size = len(design.terms)
        if designed and design.is_whole and groups.count == groups.rows:
            return design
        if groups.rows - size >= LEAST_RESIDUAL_DF:
            spare = groups.count + within_basis(design.basis, groups).shape[1] > size
            if spare and (settings + len(blocks) > size or design.is_whole or not designed):
                return design
            untestable = untestable or design
    # Every form uses up the groups, so that only effects within a group get a p-value.
    return untestable


def indispensable(X: Floats, schema: Schema, groups: Groups) -> Bools:
    """The rows of each setting that no study of these factors could lack.

    That is a level's only setting or, in a designed experiment, one without which its surface is
    undetermined.
    """
    settings, needed = settings_of(X), np.zeros(len(X), dtype=bool)
    first = np.unique(settings, return_index=True)[1]
    for codes in X.T[~schema.numeric].astype(int):
        needed |= np.bincount(codes[first])[codes] == 1
    if is_designed(X, schema.numeric) and (design := fullest_design(X, schema, groups)):
        basis = np.linalg.qr(matrix_of(design.terms)[first])[0]
        needed |= ((basis**2).sum(axis=1) > MOST_LEVERAGE)[settings]
    return needed


def _sums_of_squares(y: Floats, design: Design) -> Iterator[tuple[Floats, Row]]:
    """Sequential: each kind of term is credited with what it adds to those above it. With its directions."""
    kinds = np.array([term.kind for term in design.terms])
    sources = {"block": kinds == "block", "model": ~np.isin(kinds, ["intercept", "block"])}
    for source, members in (sources | {kind: kinds == kind for kind in dict.fromkeys(kinds[1:])}).items():
        if df := int(members.sum()):
            ss = float(np.sum((y @ design.basis[:, members]) ** 2))
            yield design.basis[:, members], (str(source), df, ss, ss / df)


def _model_rows(fit: Any, design: Design, strata: ErrorStrata, exact: bool) -> Iterator[Row]:
    for directions, (source, df, ss, ms) in _sums_of_squares(fit.model.endog, design):
        p_rows = np.nan if exact else special.fdtrc(df, fit.df_resid, ms / fit.scale)
        yield source, df, ss, ms, *strata.test(directions, ss), p_rows


def _error_rows(fit: Any, settings: Floats, y: Floats, exact: bool) -> Iterator[Row]:
    untested = (np.nan,) * 3
    yield "residual", int(fit.df_resid), fit.ssr, fit.scale, *untested
    sd, pure_df = pure_error(settings, y)
    if pure_df and (df := int(fit.df_resid) - pure_df):
        ss = max(0.0, fit.ssr - pure_df * sd**2)
        f = np.nan if exact or sd**2 <= EXACT * fit.centered_tss else ss / df / sd**2
        p = special.fdtrc(df, pure_df, f)
        yield "lack of fit", df, ss, ss / df, f, p, p
        yield "pure error", pure_df, pure_df * sd**2, sd**2, *untested
    yield "total", len(y) - 1, fit.centered_tss, np.nan, *untested


def _coefficients(fit: Any, terms: list[Term], strata: ErrorStrata) -> Iterator[Row]:
    # Each estimate is its row of the pseudo-inverse (k, n) times the response.
    for term, estimate, row in zip(terms, fit.params, fit.model.pinv_wexog, strict=True):
        length = np.linalg.norm(row)
        error, _ = strata.error(row[:, None] / length)
        yield _coefficient(term, estimate, length * np.sqrt(error.square), error.df)


def _unreplicated(fit: Any, design: Design) -> list[Row]:
    """A saturated design has no error of its own. Where its effects are many and equally precise, Lenth's
    pseudo standard error takes the smaller ones for noise. Otherwise they go untested.
    """
    sizes, lengths = np.abs(fit.params[1:]), np.linalg.norm(fit.model.pinv_wexog[1:], axis=1)
    se = df = np.nan
    if len(sizes) >= FEWEST_FOR_LENTH and np.allclose(lengths, lengths[0]) and np.median(sizes) > 0:
        se, df = 1.5 * np.median(sizes[sizes < 3.75 * np.median(sizes)]), len(sizes) / 3
    return [_coefficient(term, value, se, df) for term, value in zip(design.terms, fit.params, strict=True)]


def _coefficient(term: Term, estimate: float, se: float, df: float) -> Row:
    p, half = 2 * special.stdtr(df, -abs(estimate) / se), se * special.stdtrit(df, (1 + CONFIDENCE) / 2)
    names = (term.kind, term.factor, term.level, term.partner, term.partner_level)
    return *names, estimate, se, df, p, estimate - half, estimate + half
