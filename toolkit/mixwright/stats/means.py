"""The means of a factor's levels, and Tukey's test of which of them differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_letters
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Bools, Floats, Ints
from ..errors import MixwrightError, unknown
from ..frames import Brief, Columns, checked_frame, floats, numbers_of, require_frame, tidy_frame
from .coefficients import CONFIDENCE
from .collinearity import independent
from .groups import alike, settings_of
from .surface import EXACT, block_terms, linear_terms
from .terms import Effect, TermFit

MEANS: Columns = {"level": str, "n": int, "mean": float, "sd": float, "letters": str}
DIFFERENCES: Columns = {"first": str, "second": str, **floats("difference", "low", "high", "p")}
MOST_LEVELS = 100  # That is 4,950 pairs. A column with more is a measurement or an id.


@dataclass(frozen=True)
class Tukey(Brief):
    """`means` has level, n, mean, sd and letters, from the highest mean down. Levels that share a letter do
    not differ significantly. `pairs` has first, second, difference (first − second), low, high and p.
    """

    means: pd.DataFrame
    pairs: pd.DataFrame


def tukey(
    frame: pd.DataFrame,
    response: str,
    by: str | Sequence[str],
    *,
    group: str | Sequence[str] = (),
    block: str | None = None,
    confidence: float = CONFIDENCE,
) -> Tukey:
    """Tukey's test between the levels of the column `by`, or between the combinations of several columns.

    Rows of one level and `group` are readings of one run, and count once, as their mean. The differences
    between the levels of `block` are taken out of the means and of the error. Rows with a gap are left out.

    >>> runs = pd.DataFrame({"Binder": list("AABBCC"), "Stability": [9.0, 9.4, 9.3, 9.9, 12.1, 12.5]})
    >>> mw.tukey(runs, "Stability", by="Binder").means[["level", "mean", "letters"]]
      level  mean letters
    0     C  12.3       a
    1     B   9.6       b
    2     A   9.2       b
    """
    require_frame(frame)
    if not 0.5 <= confidence < 1:
        raise MixwrightError(f"confidence must be at least 0.5 and below 1, such as 0.95, not {confidence}.")
    runs = _runs(checked_frame(frame), str(response), _names(by), _names(group), _names(block))
    levels, y = runs["level"].cat.categories, runs["y"].to_numpy()
    if not 2 <= len(levels) <= MOST_LEVELS:
        raise MixwrightError(
            f'Tukey\'s test compares 2 to {MOST_LEVELS} levels, but "{response}" has {len(levels)}.'
        )
    blocks = [term.values for term in block_terms(runs["block"])]
    columns = np.column_stack([np.eye(len(levels))[runs["level"].cat.codes], *blocks])
    if not independent(columns).all():
        raise MixwrightError(f'The levels cannot be told from the blocks of "{block}". Leave out block.')
    weights = np.linalg.pinv(columns)
    df, residuals = len(y) - columns.shape[1], y - columns @ (weights @ y)
    if not df or residuals @ residuals <= EXACT * (y @ y):
        raise MixwrightError(
            f'Tukey\'s test needs the scatter between repeated runs, and "{response}" has none: '
            + ("the runs of each level agree exactly." if df else "there is no run to spare.")
        )
    measured = runs.groupby("level", observed=True)["y"].agg(n="size", sd="std").reset_index()
    return _compared(measured, weights[: len(levels)], y, residuals @ residuals / df, df, confidence)


def _names(given: Any) -> list[str]:
    return [] if given is None else [str(name) for name in (given if np.ndim(given) else [given])]


def _runs(
    table: pd.DataFrame, response: str, by: list[str], group: list[str], block: list[str]
) -> pd.DataFrame:
    """level, block and y, with a row for each run."""
    for name in (response, *by, *group, *block):
        if name not in table:
            raise unknown("column", name, table.columns)
    if not by or response in by:
        raise MixwrightError(f'by must name the column whose levels are compared, other than "{response}".')
    table = table.dropna(subset=[response, *by, *block]).sort_values(by, kind="stable")
    y = numbers_of(table[[response]], least=1)[response].to_numpy()
    texts = [[_level_text(value) for value in table[name]] for name in by]
    names = [", ".join(own) for own in zip(*texts, strict=True)]
    rows = pd.DataFrame(
        {
            "level": pd.Categorical(names, list(dict.fromkeys(names))),
            "block": pd.Categorical(alike(table[block]).astype(str)),
            "run": alike(table[group]) if group else np.arange(len(y)),
            "y": y,
        }
    )
    return rows.groupby(["level", "block", "run"], observed=True)["y"].mean().reset_index()


def _level_text(value: Any) -> str:
    return f"{value:.13g}" if isinstance(value, float) else str(value)


def adjusted_tukey(fitted: TermFit, name: str) -> Tukey | None:
    """For a category of a surface: its levels averaged over the same settings, against the surface's error.

    None where the runs leave a level's average undetermined, or leave no error.
    """
    fit, schema, effect = fitted.fit, fitted.schema, Effect("linear", name)
    lost = any(name in (term.factor, term.partner) for term in fit.design.aliased)
    if lost or fit.exact or effect not in fitted.columns:
        return None
    error = fit.strata.error(fitted.directions(effect))[0]
    if not error.square > 0:
        return None
    X, y = fit.sample.X, fit.sample.y
    codes, first = X[:, schema.names.index(name)], np.unique(settings_of(X), return_index=True)[1]
    centres = {(term.factor, term.level): term.values[first].mean() for term in linear_terms(X, schema)}
    levels = [schema.levels[name][int(code)] for code in np.unique(codes)]
    averages = np.zeros((len(levels), len(fit.design.terms)))
    for j, term in enumerate(fit.design.terms):
        own = {term.factor: term.level, term.partner: term.partner_level}
        if name in own:
            contrast = (np.array(levels) == own.pop(name)) * 1.0 - (np.array(levels) == levels[-1])
            averages[:, j] = contrast * centres.get(own.popitem(), 1.0)
        elif term.kind != "block":
            averages[:, j] = term.values[first].mean()
    rows = pd.DataFrame({"code": codes, "run": fit.sample.groups, "y": y})
    measured = rows.groupby(["code", "run"])["y"].mean().groupby("code").agg(n="size", sd="std")
    weights = averages @ fitted.inverse
    return _compared(measured.assign(level=levels), weights, y @ fit.design.basis, error.square, error.df)


def _compared(
    levels: pd.DataFrame,
    weights: Floats,
    y: Floats,
    variance: float,
    df: float,
    confidence: float = CONFIDENCE,
) -> Tukey:
    """Tukey and Kramer's test of the means `weights` @ `y`, where each y has this variance."""
    from scipy.optimize import brentq

    means, names, covariance = weights @ y, levels["level"].to_numpy(), variance * weights @ weights.T
    second, first = np.triu_indices(len(means), 1)
    difference = means[first] - means[second]
    scale = np.sqrt((covariance[first, first] + covariance[second, second]) / 2 - covariance[first, second])
    p = np.array([range_tail(q, len(means), df) for q in np.abs(difference) / scale])
    half = scale * brentq(lambda q: range_tail(q, len(means), df) - (1 - confidence), 0, 1e9, maxiter=200)
    ends = {"low": difference - half, "high": difference + half, "p": p}
    pairs = pd.DataFrame({"first": names[first], "second": names[second], "difference": difference, **ends})
    order, differ = np.argsort(-means, kind="stable"), np.zeros((len(means),) * 2, dtype=bool)
    differ[first, second] = differ[second, first] = p < 1 - confidence
    ranked = levels.assign(mean=means).iloc[order].assign(letters=letters(differ[np.ix_(order, order)]))
    return Tukey(tidy_frame(MEANS, ranked.reset_index(drop=True)), tidy_frame(DIFFERENCES, pairs))


def range_tail(q: float, count: int, df: float) -> float:
    """The chance that the studentised range of `count` means exceeds `q`.

    SciPy's takes a fiftieth of a second for each pair. Both integrands are smooth and vanish at their ends,
    so sums on even grids give eight decimals a hundred times sooner.
    """
    low, high = np.log(special.chdtri(df, [1 - 1e-13, 1e-13]) / df) / 2
    logs = np.linspace(low, high, max(48, int((high - low) / 0.08)))  # Of the estimated SD over the true one.
    density = special.softmax(df * (logs - np.exp(2 * logs) / 2))
    z = np.linspace(-8, 10, 91)  # The largest of the means.
    under, further = special.ndtr(z), special.ndtr(z - q * np.exp(logs)[:, None])
    tails = (under ** (count - 1) - (under - further) ** (count - 1)) @ special.softmax(-(z**2) / 2)
    return float(min(1.0, count * density @ tails))


def letters(differ: Bools) -> list[str]:
    """Two levels share a letter exactly when they do not differ, by Piepho's insertion and absorption."""
    sets = {frozenset(range(len(differ)))}
    for a, b in np.argwhere(np.triu(differ)).tolist():
        split = {own for own in sets if a in own and b in own}
        sets -= split
        halves = {own - {one} for own in split for one in (a, b)}
        sets |= {own for own in halves if not any(own < other for other in sets | halves)}
    rounds = (divmod(k, len(ascii_letters)) for k in range(len(sets)))
    marks = [f"{ascii_letters[k]}{turn or ''}" for turn, k in rounds]
    marked = list(zip(marks, sorted(sets, key=sorted), strict=True))
    return ["".join(mark for mark, own in marked if level in own) for level in range(len(differ))]


def is_balanced(cells: Ints, others: Floats) -> bool:
    """Whether every cell has the values of each column of `others` (n, p) in the same proportions."""
    cells = np.unique(cells, return_inverse=True)[1]
    for column in others.T:
        codes = np.unique(column, return_inverse=True)[1]
        table = np.zeros((cells.max() + 1, codes.max() + 1), dtype=np.int64)
        np.add.at(table, (cells, codes), 1)
        if (table * len(cells) != np.outer(table.sum(axis=1), table.sum(axis=0))).any():
            return False
    return True
