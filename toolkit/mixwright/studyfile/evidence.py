"""What the numbers of a table say about its experiment: which columns were set, and which are materials.

Each function gets the columns that may still be factors, in the table's order. None looks at their names.
"""

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..stats.groups import alike
from ..stats.leaks import MOST_SETTINGS, is_many_valued
from ..study.materials import completes_total
from ..study.samples import (
    FEWEST_GROUPS,
    MOST_SPECIMENS,
    determines,
    fingerprints,
    is_replicated,
    patterns,
    stand_together,
)

_FEWEST_RUNS = 4  # The smallest designed experiment: two factors at two levels.
_RESPONDS = 0.8  # An R² that settings, even those adjusted to each other, seldom reach.
_NEGLIGIBLE = 0.2  # A slope in SDs for each SD, such as an admixture has on the sand that fills up a mix.
_ROWS = 2000


def varying_between_replicates(table: pd.DataFrame) -> list[str]:
    """Columns of many values that differ between rows which the other columns show to be replicates."""
    marks = dict(zip(table, fingerprints(table).T, strict=True))
    rows = np.sum(list(marks.values()), axis=0)
    for name in sorted(_many_valued(table), key=lambda name: -table[name].nunique()):
        count, without = len(np.unique(rows)), len(np.unique(rows - marks[name]))
        if not is_replicated(len(table), count) or is_replicated(count, without):
            rows = rows - marks.pop(name)
    if not marks:
        return []
    settings = table[list(marks)]
    runs = alike(settings)
    found = [name for name in table if name not in settings and _scatters(table[name], runs)]
    # In a table of trials from many sources, a setting varies within a source too, but its values recur.
    fresh = any(2 * table[name].nunique() > patterns(table[[*settings, name]]) for name in found)
    sizes = np.bincount(runs)
    if not fresh or len(sizes) < _FEWEST_RUNS or not is_replicated(len(table), len(sizes)):
        return []
    # Sorting a table brings a few equal rows together too, but not for most of its settings.
    planned = sizes.mean() <= MOST_SPECIMENS and np.median(sizes) >= 2 and stand_together(runs)
    if planned and len(sizes) >= FEWEST_GROUPS:
        return found
    # With less to go by, they must also stand where labs put results, after all of the settings.
    even = planned and _is_even(sizes)
    return _after(table, found, list(settings)) if even or _recur_as_wholes(settings) else []


def outside_the_design(table: pd.DataFrame) -> list[str]:
    """Columns of many values beside a designed experiment, which leaves no room for another setting."""
    many = _many_valued(table)
    design = table.drop(columns=many)
    if not many or not _is_designed(design):
        return []
    runs = alike(design)
    replicated = is_replicated(len(table), int(runs.max()) + 1)
    found = [name for name in many if not _is_series(table[name], runs) and not completes_total(table, name)]
    last = _after(table, found, list(design))
    return [name for name in found if name in last or (replicated and determines(runs, table[name]))]


def responding(table: pd.DataFrame) -> list[str]:
    """The last columns, as long as each behaves as a response: the columns before it predict it well."""
    found: list[str] = []
    for position in range(table.shape[1] - 1, 0, -1):
        values, before = table.iloc[:, position], table.iloc[:, :position]
        if not (
            is_many_valued(values) and 2 * values.nunique() > patterns(before) and _follows(values, before)
        ):
            break
        found.append(str(values.name))
    return found


def _follows(values: pd.Series, before: pd.DataFrame) -> bool:
    """By the adjusted R² of a curve in each column. The ingredient that fills up a mix does not count."""
    rows = pd.concat([before, values], axis=1).dropna().drop_duplicates().index[:_ROWS]
    if len(rows) < 2 * FEWEST_GROUPS:
        return False
    y, numbers = _tamed(values[rows]).to_numpy(), before.loc[rows].select_dtypes("number").apply(_tamed)
    x = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    levels = [pd.get_dummies(before.loc[rows, name]) for name in before if name not in numbers]
    terms = np.column_stack([np.ones(len(y)), x, x**2, *levels]).astype(float)
    if len(y) < 2 * terms.shape[1] or not np.ptp(y):
        return False
    solution, _, rank, _ = np.linalg.lstsq(terms, y)
    unexplained = ((y - terms @ solution) ** 2).sum() / (len(y) - rank) / y.var(ddof=1)
    slopes = np.linalg.lstsq(terms[:, : 1 + x.shape[1]], y / y.std())[0][1:]
    fills_up = (slopes < -_NEGLIGIBLE).any() and not (slopes > _NEGLIGIBLE).any()
    return bool(unexplained < 1 - _RESPONDS and not fills_up)


def _tamed(values: pd.Series) -> pd.Series:
    """Without its extremes, since a single row of codes such as 9999 would make any fit perfect."""
    return values.clip(values.quantile(0.02, "higher"), values.quantile(0.98, "lower"))


def _many_valued(table: pd.DataFrame) -> list[str]:
    return [name for name in table if is_many_valued(table[name])]


def _after(table: pd.DataFrame, names: list[str], settings: list[str]) -> list[str]:
    order = list(table)
    return [name for name in names if order.index(name) > order.index(settings[-1])]


def _scatters(values: pd.Series, runs: Ints) -> bool:
    """Whether it differs within most runs that have several rows, and in no order."""
    within = values.groupby(runs).agg(["count", "nunique"]).query("count > 1")
    return bool(len(within)) and (within["nunique"] > 1).mean() > 0.75 and not _is_series(values, runs)


def _is_series(values: pd.Series, runs: Ints) -> bool:
    """As ages and doses do, it rises within nearly every run, or falls, or has the same values in each."""
    steps = np.sign(values.groupby(runs).diff().replace(0, np.nan).dropna())
    distinct = values.groupby(runs).nunique()
    ordered = distinct.max() > 2 and len(steps) >= FEWEST_GROUPS and abs(steps.mean()) > 0.8
    return bool(ordered or values.nunique() <= 1.5 * distinct.max())


def _is_even(sizes: Ints) -> bool:
    """Counts that arise by chance have a variance equal to their mean. Planned ones lack a few rows only."""
    return bool(sizes.var() <= sizes.mean() / 4)


def _recur_as_wholes(settings: pd.DataFrame) -> bool:
    """Whether whole rows recur although their columns could be combined in a hundred times as many ways."""
    room = np.log(settings.nunique().clip(lower=1)).sum()
    return bool(room > np.log(100 * len(settings)) and len(settings) <= MOST_SPECIMENS * patterns(settings))


def _is_designed(table: pd.DataFrame) -> bool:
    """A full factorial that may lack a few runs, or uncorrelated columns as in the other classical plans."""
    sizes = np.bincount(alike(table))
    if table.shape[1] < 2 or len(sizes) < _FEWEST_RUNS or sizes.mean() > 2 * MOST_SPECIMENS:
        return False
    # Space-filling plans balance their few categories too, beside numbers that were set.
    if table.select_dtypes("number").shape[1] < 2 and len(sizes) < MOST_SETTINGS:
        return False
    if len(sizes) >= 0.9 * table.nunique().astype(float).prod() and _is_even(sizes):
        return True
    ranks = table.rank(method="dense").corr().to_numpy()
    # A lost run leaves a correlation of up to 2/n. Between two columns only, chance often does as well.
    allowed = 2 / len(table) if table.shape[1] > 2 else 1e-9
    return len(sizes) >= FEWEST_GROUPS and bool(np.abs(ranks - np.eye(len(ranks))).max() <= allowed)
