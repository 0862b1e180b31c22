"""The columns of a response surface, its fit by least squares, and its tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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
UNTESTED = (np.nan,) * 3  # F and the two p-values.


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

    @classmethod
    def of(cls, form: str, wanted: list[Term]) -> "Design":
        kept = independent(matrix_of(wanted))
        terms, lost = list(compress(wanted, kept)), list(compress(wanted, ~kept))
        return cls(form, terms, np.linalg.qr(matrix_of(terms))[0], lost)

    @property
    def is_whole(self) -> bool:
        """Whether no term is lost, but for squares that centre runs show only as one curvature."""
        squares = [term.values for term in self.terms if term.kind == "square"]
        return all(any(np.allclose(term.values, kept) for kept in squares) for term in self.aliased)


@dataclass(frozen=True)
class LeastSquares:
    """A design fitted to a sample. `blocks` is a Categorical with a value for each row.

    With `readings`, rows of one group and setting are known to be readings of one run.
    """

    design: Design
    sample: Sample
    blocks: pd.Series | None = None
    readings: bool = False

    @cached_property
    def ols(self) -> Any:
        # Importing statsmodels takes about a second.
        from statsmodels.regression.linear_model import OLS

        return OLS(self.sample.y, matrix_of(self.design.terms), hasconst=True).fit()

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.sample.groups)

    @property
    def saturated(self) -> bool:
        return len(self.design.terms) == self.groups.rows

    @property
    def exact(self) -> bool:
        return self.saturated or bool(self.ols.ssr <= EXACT * self.ols.centered_tss)

    @cached_property
    def strata(self) -> ErrorStrata:
        return ErrorStrata.of(self.design.basis, self.ols.resid * (np.nan if self.exact else 1), self.groups)

    def summary(self) -> Row:
        """Under the columns SURFACE."""
        design, ols = self.design, self.ols
        sizes = (self.groups.rows, self.groups.count, len(design.terms), len(design.aliased))
        fit = (1.0, np.nan, np.nan) if self.saturated else (ols.rsquared, ols.rsquared_adj, ols.scale**0.5)
        return design.form, *sizes, *fit

    def tested(self, directions: Floats) -> Row:
        """The columns of ANOVA from df on, for the sum of squares along orthonormal `directions` (n, q)."""
        df, ss = directions.shape[1], float(np.sum((self.sample.y @ directions) ** 2))
        if self.exact:
            return df, ss, ss / df, np.nan, np.nan, np.nan
        p_rows = special.fdtrc(df, self.ols.df_resid, ss / df / self.ols.scale)
        return df, ss, ss / df, *self.strata.test(directions, ss), p_rows

    def model_rows(self) -> Iterator[Row]:
        """Sequential: each kind of term is credited with what it adds to those above it."""
        kinds = np.array([term.kind for term in self.design.terms])
        sources = {"block": kinds == "block", "model": ~np.isin(kinds, ["intercept", "block"])}
        for source, own in (sources | {kind: kinds == kind for kind in dict.fromkeys(kinds[1:])}).items():
            if own.any():
                yield str(source), *self.tested(self.design.basis[:, own])

    def error_rows(self) -> Iterator[Row]:
        if not self.saturated:
            yield "residual", int(self.ols.df_resid), self.ols.ssr, self.ols.scale, *UNTESTED
            yield from self._parts_of_residual()
        yield "total", self.groups.rows - 1, self.ols.centered_tss, np.nan, *UNTESTED

    def _parts_of_residual(self) -> Iterator[Row]:
        """Readings of one run agree better than runs do, so they are kept out of the pure error."""
        X, y, least = self.sample.X, self.sample.y, EXACT * self.ols.centered_tss
        alike = X if self.blocks is None else np.column_stack([X, self.blocks.cat.codes])
        repeats = _scatter(alike, y)
        within = _scatter(np.column_stack([alike, self.groups.codes]), y) if self.readings else (0, 0.0)
        pure = repeats[0] - within[0], max(0.0, repeats[1] - within[1])
        if not repeats[0] or not (df := int(self.ols.df_resid) - repeats[0]):
            return
        ss = max(0.0, self.ols.ssr - repeats[1])

        def against(error_df: int, error_ss: float) -> tuple[float, float]:
            untestable = self.exact or not error_df or error_ss <= least * error_df
            f = np.nan if untestable else ss / df / (error_ss / error_df)
            return f, special.fdtrc(df, error_df, f)

        yield "lack of fit", df, ss, ss / df, *against(*pure), against(*repeats)[1]
        for source, (own_df, own_ss) in {"pure error": pure, "readings": within}.items():
            if own_df:
                yield source, own_df, own_ss, own_ss / own_df, *UNTESTED

    def coefficients(self) -> list[Row]:
        if self.saturated:
            return _unreplicated(self.ols, self.design)
        return list(_coefficients(self.ols, self.design.terms, self.strata))


def _scatter(settings: Floats, y: Floats) -> tuple[int, float]:
    """The degrees of freedom and sum of squares within equal rows of `settings`."""
    sd, df = pure_error(settings, y)
    return df, df * sd**2 if df else 0.0


def least_squares(
    sample: Sample, schema: Schema, blocks: pd.Series | None = None, readings: bool = False
) -> LeastSquares | None:
    """Of `fullest_design`, in which the blocks come first."""
    if len(sample.y) <= LEAST_RESIDUAL_DF or not np.ptp(sample.y):
        return None
    design = fullest_design(sample.X, schema, Groups(sample.groups), block_terms(blocks))
    return LeastSquares(design, sample, blocks, readings) if design else None


def fit_surface(
    sample: Sample, schema: Schema, blocks: pd.Series | None = None, readings: bool = False
) -> Surface | None:
    if not (fit := least_squares(sample, schema, blocks, readings)):
        return None
    kept = {term.factor for term in fit.design.terms}
    implied = dict.fromkeys(term.factor for term in linear_terms(sample.X, schema) if term.factor not in kept)
    return Surface(fit.summary(), [*fit.model_rows(), *fit.error_rows()], fit.coefficients(), list(implied))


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
            yield Design.of(form, [intercept, *blocks, *linear, *products])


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
