"""What a set of runs can tell before any is made: what is estimable or aliased, its efficiency and power."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import optimize, stats
from scipy.spatial.distance import pdist

from ..arrays import Bools, Floats, Ints
from ..frames import Brief, Columns, floats, tidy_frame
from ..space.domain import DEPENDENT, Domain, Model, distinct, kind_of
from ..stats.collinearity import independent
from .search import block_columns

LEVEL, AMPLE_POWER = 0.05, 0.8  # The customary risks of a false effect and of a missed one.
NEGLIGIBLE = 0.005  # An alias with less weight would print as 0.00.

TERMS: Columns = {"term": str, "kind": str, "df": int, "estimable": bool, "in_model": bool}
TERMS |= floats("power", "detectable")
ALIASES: Columns = {"term": str, "alias": str, "weight": float}


@dataclass(frozen=True)
class Assessment(Brief):
    """Of all the runs, old and new, under the model of `form`, which has `columns` coefficients.

    `terms` lists every term up to second order. One may be `estimable` only in a fuller model, and then has
    no power. `power` is for an effect of `effect` noise SDs, and `detectable` is the effect with AMPLE_POWER.
    `aliases` gives how much of a term outside the model falls on another. `correlations` are between terms.
    `variances` are those of predictions across the region, sorted, in units of the noise's variance.
    `determinant` is det(X′X/n)^(1/p), with the blocks allowed for.
    """

    form: str
    columns: int
    runs: int
    residual_df: int
    pure_error_df: int
    effect: float
    terms: pd.DataFrame
    aliases: pd.DataFrame
    correlations: pd.DataFrame
    variances: Floats
    largest_variance: float
    determinant: float

    @property
    def average_variance(self) -> float:
        return float(self.variances.mean())

    @property
    def g_efficiency(self) -> float:
        """No plan's largest variance is below p/n (Kiefer and Wolfowitz)."""
        return self.columns / (self.runs * self.largest_variance)


def _with_blocks(model: Model, X: Floats, blocks: Ints) -> Floats:
    columns = np.hstack([model.matrix(X), block_columns(blocks)])
    return np.where(np.abs(columns) < 1e-12, 0, columns)  # Round-off at a centre must not count as variation.


def rank(model: Model, X: Floats, blocks: Ints) -> int:
    return int(independent(_with_blocks(model, X, blocks), DEPENDENT).sum()) if len(X) else 0


def can_estimate(model: Model, X: Floats, blocks: Ints) -> bool:
    return rank(model, X, blocks) == len(model) + len(np.unique(blocks)) - 1


def covariance(model: Model, X: Floats, blocks: Ints) -> Floats:
    """Of the model's coefficients, in units of the noise's variance."""
    inverse = np.linalg.pinv(_with_blocks(model, X, blocks))[: len(model)]
    return inverse @ inverse.T


def determinant(model: Model, X: Floats, blocks: Ints) -> float:
    return float(np.exp(-np.linalg.slogdet(covariance(model, X, blocks))[1] / len(model)) / len(X))


def estimable_forms(domain: Domain, X: Floats, blocks: Ints) -> list[str]:
    """From the smallest model to the largest."""
    forms = [form for form, model in domain.models.items() if can_estimate(model, X, blocks)]
    return sorted(forms, key=lambda form: len(domain.models[form]))


def assess(
    domain: Domain, labels: list[str], form: str, X: Floats, blocks: Ints, effect: float
) -> Assessment:
    """`labels` name the factors. The runs must be able to estimate the model of `form`."""
    model, full = domain.models[form], [*domain.models.values()][-1]
    fuller = (set(domain.models[each].terms) for each in estimable_forms(domain, X, blocks))
    estimable = [terms for terms in fuller if terms >= set(model.terms)][-1]
    V, F = covariance(model, X, blocks), model.matrix(domain.points)
    variances = ((F @ V) * F).sum(axis=1)
    residual_df = len(X) - rank(model, X, blocks)
    errors = dict(_effect_errors(domain, model, F, V)) if residual_df else {}
    rows = []
    for term in dict.fromkeys(full.terms[1:]):
        df, error = full.terms.count(term), errors.get(term)
        powers = (_power(df, residual_df, effect / error), error * _ample(df, residual_df)) if error else ()
        facts = (_name(term, labels), kind_of(term), df, term in estimable, term in model.terms)
        rows.append((*facts, *(powers or (np.nan, np.nan))))
    names = np.array([_name(term, labels) for term in full.terms])
    inside = np.array([term in model.terms for term in full.terms])
    return Assessment(
        form,
        len(model),
        len(X),
        residual_df,
        _pure_error_df(X, blocks),
        effect,
        tidy_frame(TERMS, rows),
        _aliases(_with_blocks(full, X, blocks), names, inside),
        _correlations(full.matrix(X)[:, 1:], names[1:]),
        np.sort(variances[-len(domain.sample) :]),
        float(variances.max()),
        determinant(model, X, blocks),
    )


def _pure_error_df(X: Floats, blocks: Ints) -> int:
    """What is left once each setting and each block has a mean of its own."""
    settings = np.unique(X, axis=0, return_inverse=True)[1]
    shifts = pd.DataFrame(np.eye(blocks.max() + 1)[blocks])
    within = (shifts - shifts.groupby(settings).transform("mean")).to_numpy()
    return int(len(X) - settings.max() - 1 - np.linalg.matrix_rank(within, DEPENDENT))


def _name(term: tuple[int, ...], labels: list[str]) -> str:
    if kind_of(term) == "square":
        return f"{labels[term[0]]}²"
    return " × ".join(labels[j] for j in term) or "Mean"


def _effect_errors(domain: Domain, model: Model, F: Floats, V: Floats) -> Iterator[tuple[tuple, float]]:
    """Each term's `_effect_error`. F is the model at the domain's points, and V its covariance.

    Constraints make terms resemble each other whatever the plan. There a main effect is the average over the
    region, and a term's size counts only what no other term of its order or below could stand in for.
    """
    main, inside = np.array([len(term) < 2 for term in model.terms]), F[-len(domain.sample) :]
    if domain.constrained:
        averaged = np.eye(len(model))
        averaged[np.ix_(main, ~main)] = np.linalg.lstsq(inside[:, main], inside[:, ~main])[0]
        V = averaged @ V @ averaged.T
    moments = inside.T @ inside
    for term in dict.fromkeys(model.terms[1:]):
        own = np.array([each == term for each in model.terms])
        columns = F[:, own]
        if domain.constrained:
            others = ~own & (main | (len(term) == 2))
            shared = np.linalg.lstsq(moments[np.ix_(others, others)], moments[np.ix_(others, own)])[0]
            columns = columns - F[:, others] @ shared
        yield term, _effect_error(columns, V[np.ix_(own, own)])


def _effect_error(columns: Floats, V: Floats) -> float:
    """The largest standard error of the change that a term makes between two points of the region.

    An effect's size is the largest such change. Size over this error is the root of the noncentrality:
    exactly for a term of one column, and in the least favourable case for a category.
    """
    if columns.shape[1] == 1:
        return float(np.ptp(columns) * np.sqrt(V[0, 0]))
    placed = distinct(columns) @ np.linalg.cholesky(V)
    # The furthest pair is among the outermost points.
    return float(pdist(placed[np.argsort((placed**2).sum(axis=1))[-1000:]]).max())


def _power(df: int, residual_df: int, ratio: float) -> float:
    return float(stats.ncf.sf(stats.f.isf(LEVEL, df, residual_df), df, residual_df, min(ratio, 1e3) ** 2))


@cache
def _ample(df: int, residual_df: int) -> float:
    return float(optimize.brentq(lambda ratio: _power(df, residual_df, ratio) - AMPLE_POWER, 1, 1e3))


def _aliases(columns: Floats, names: np.ndarray, inside: Bools) -> pd.DataFrame:
    """`columns` are those that have `names`, of which some are `inside` the model, and then the blocks."""
    left_out, aliases = np.flatnonzero(~inside), names[~inside]
    fitted = np.delete(columns, left_out, axis=1)
    matrix = np.linalg.lstsq(fitted, columns[:, left_out])[0]
    owners = [*names[inside], *["Blocks"] * (columns.shape[1] - len(names))]
    rows = [(owners[i], aliases[j], matrix[i, j]) for i, j in np.argwhere(np.abs(matrix) > NEGLIGIBLE)]
    rows += _twins(columns[:, left_out] - fitted @ matrix, aliases)
    # A category has several columns, of which the largest weight stands for all.
    largest: dict[tuple[str, str], float] = {}
    for term, alias, weight in rows:
        largest[term, alias] = max(largest.get((term, alias), 0), weight, key=abs)
    return tidy_frame(ALIASES, [(*pair, weight) for pair, weight in largest.items()])


def _twins(rest: Floats, names: np.ndarray) -> Iterator[tuple[str, str, float]]:
    """Terms outside the model that would be one and the same if they were added to it."""
    products = rest.T @ rest
    squares = np.diag(products)
    free = squares > DEPENDENT
    for i in range(len(names)):
        if free[i]:
            same = free & (products[i] ** 2 > (1 - DEPENDENT) * squares[i] * squares)
            free &= ~same
            twins = np.flatnonzero(same & (names != names[i]))
            yield from ((names[i], names[j], products[i, j] / squares[i]) for j in twins)


def _correlations(columns: Floats, names: np.ndarray) -> pd.DataFrame:
    """The largest absolute correlation between the columns of two terms, or NaN where one is constant."""
    each = pd.DataFrame(columns.round(12)).corr().abs().set_axis(names).set_axis(names, axis="columns")
    return each.groupby(level=0, sort=False).max().T.groupby(level=0, sort=False).max()
