"""Numbers that describe a material, which a lab has on its shelf or has not, and cannot set."""

from itertools import combinations

import numpy as np
import pandas as pd

from ..stats.collinearity import ROUNDED, total_spread
from ..stats.groups import alike
from ..stats.leaks import MOST_SETTINGS
from .samples import MOST_SPECIMENS, patterns


def materials(table: pd.DataFrame) -> list[list[str]]:
    """Sets of columns that take only a few patterns together, each tried under several other settings."""
    few = [name for name in table if 1 < table[name].nunique() <= MOST_SETTINGS]
    clusters = [{name} for name in few]
    for pair in combinations(few, 2):
        if _are_tied(table[list(pair)].dropna()):
            linked = [each for each in clusters if each & set(pair)]
            clusters = [each for each in clusters if each not in linked] + [set().union(*linked)]
    ordered = [[name for name in table if name in each] for each in clusters if len(each) > 1]
    return [names for names in ordered if _is_material(table, names)]


def _are_tied(pair: pd.DataFrame) -> bool:
    """One nearly fixes the other, where a design would cross them."""
    first, second = pair.nunique()
    count = patterns(pair)
    return count <= max(first, second) + 1 and count < first * second


def _is_material(table: pd.DataFrame, names: list[str]) -> bool:
    own = table[names].dropna()
    count, numbers = patterns(own), own.drop_duplicates().select_dtypes("number")
    if count > MOST_SETTINGS or len(own) < 0.9 * len(table) or numbers.empty:
        return False
    # Materials are compared over a like range of settings. Amounts that changed now and then were not.
    tried = np.bincount(alike(table.loc[own.index].drop_duplicates()[names]))
    if tried.min() < max(2, tried.max() / 4):
        return False
    # A dose in even steps was set, and the rest follow it. The parts of a mixture can be blended anew.
    if any(numbers[name].nunique() == count > 2 and _is_regular(numbers[name]) for name in numbers):
        return False
    if count > 2 and numbers.shape[1] > 1 and total_spread(numbers.to_numpy()) <= ROUNDED:
        return False
    return count <= 2 * len(names) or count in own.nunique().to_numpy()


def _is_regular(values: pd.Series) -> bool:
    """Whether the values lie on a coarse grid, or symmetrically, on a linear or a logarithmic scale."""
    levels = np.unique(values.dropna())
    for scale in (levels, np.log(levels)) if levels[0] > 0 else (levels,):
        places = (scale - scale[0]) / np.ptp(scale)
        steps = np.arange(1, MOST_SETTINGS + 1)[:, None]
        on_grid = (np.abs(places - np.round(places * steps) / steps) < 1e-3).all(axis=1).any()
        if on_grid or np.allclose(places, 1 - places[::-1], atol=0.01):
            return True
    return False


def is_property(table: pd.DataFrame, name: str) -> bool:
    """Whether it looks measured, on materials that were each tried under the same other settings."""
    return _looks_measured(table, name) and patterns(table) >= 1.5 * patterns(table.drop(columns=name))


def describing_materials(table: pd.DataFrame) -> set[str]:
    """The columns of a table of factors that have no values between the studied ones."""
    return {name for name in table if _looks_measured(table, name)}.union(*materials(table))


def _looks_measured(table: pd.DataFrame, name: str) -> bool:
    """A few values that nobody would choose, as 408.5, 414 and 676.5, were measured on as many materials."""
    if not pd.api.types.is_numeric_dtype(table[name]):
        return False
    levels = np.unique(table[name].dropna())
    if not 3 <= len(levels) <= MOST_SPECIMENS or 0 in levels or patterns(table) < 2 * len(levels):
        return False
    # A chosen value has two digits, or a 5 as its third, as 0.075 and 125 have. 298.15 K has even steps.
    odd = [
        not np.isclose(2 * level, float(f"{2 * level:.2g}"), 1e-9, 0) and level != float(f"{level:.2g}")
        for level in levels
    ]
    return bool(np.mean(odd) > 0.5) and not _is_regular(table[name]) and not completes_total(table, name)


def completes_total(table: pd.DataFrame, name: str) -> bool:
    """Whether it is a part of a mixture, with some of the other numbers."""
    numbers = table.select_dtypes("number").dropna()
    others = numbers.drop(columns=name)
    if others.empty:
        return False
    parts = np.linalg.lstsq(others - others.mean(), numbers[name] - numbers[name].mean())[0].round() == -1
    return bool(parts.any()) and total_spread(numbers[[name, *others.columns[parts]]].to_numpy()) <= ROUNDED
