"""Which rows train and which are scored. Every model and response uses the same splits."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Ints

INNER_FOLDS = 5
MOST_TRIAL_ROWS = 5000  # For choosing among models and options. More would hardly change the choice.


@dataclass(frozen=True)
class Split:
    """Masks over all rows. The `inner` splits use no test row; they serve tuning and the choice of model.

    With `among`, only those rows are predicted.
    """

    train: Bools
    test: Bools
    validation: Bools | None = None
    inner: tuple["Split", ...] = ()
    repeat: int = 1
    fold: int = 1
    among: Bools | None = None

    def within(self, rows: Bools) -> "Split":
        return (
            self if rows.all() else replace(self, train=self.train & rows, test=self.test & rows, among=rows)
        )


def assign(groups: Ints, kinds: Ints, count: int, random: np.random.Generator) -> Ints:
    """A fold for each row. Whole groups, in random order, each join the fold with the fewest rows.

    They are taken kind by kind (a kind is a pattern of missing responses), so that a response that few rows
    have still reaches every fold.
    """
    _, first, positions, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    order = random.permutation(len(sizes))
    folds, load = np.zeros(len(sizes), dtype=np.int64), np.zeros(count)
    for kind in np.unique(kinds[first]):
        within = np.zeros(count)
        for group in order[kinds[first][order] == kind]:
            folds[group] = fold = np.lexsort((load, within))[0]
            within[fold] += sizes[group]
            load[fold] += sizes[group]
    return folds[positions]


def plain_folds(
    rows: Bools, groups: Ints, kinds: Ints, count: int, random: np.random.Generator
) -> tuple[Split, ...]:
    """Up to `count` folds of the rows in a mask."""
    folds = np.full(len(rows), -1)
    folds[rows] = assign(groups[rows], kinds[rows], count, random)
    return tuple(Split(rows & (folds != k), folds == k) for k in np.unique(folds[rows]))


def k_fold(groups: Ints, kinds: Ints, count: int, repeat: int, random: np.random.Generator) -> list[Split]:
    """One repeat. With 4 to 10 folds, a split's inner folds are the other outer folds.

    The fit that leaves out folds i and j then serves both outer splits, which halves the inner fits.
    """
    outer = plain_folds(np.ones(len(groups), dtype=bool), groups, kinds, count, random)
    splits = []
    for k, split in enumerate(outer):
        if 4 <= len(outer) <= 10:
            inner = tuple(
                Split(split.train & ~other.test, other.test) for other in outer if other is not split
            )
        else:
            inner = plain_folds(split.train, groups, kinds, INNER_FOLDS, random)
        splits.append(Split(split.train, split.test, None, inner, repeat, k + 1))
    return splits


def hold_out(groups: Ints, kinds: Ints, share: float, repeat: int, random: np.random.Generator) -> Split:
    test = _drawn(groups, np.ones(len(groups), dtype=bool), share * len(groups), random)
    return Split(~test, test, None, plain_folds(~test, groups, kinds, INNER_FOLDS, random), repeat)


def three_way(groups: Ints, shares: tuple[float, float], repeat: int, random: np.random.Generator) -> Split:
    """Train, validation and test rows. `shares` are those of validation and test."""
    held = _drawn(
        groups, np.ones(len(groups), dtype=bool), sum(shares) * len(groups), random, spare=2, least=2
    )
    test = _drawn(groups, held, held.sum() * shares[1] / sum(shares), random, spare=1)
    validation = held & ~test
    return Split(~held, test, validation, (Split(~held, validation, validation),), repeat)


def trial_rows(kinds: Ints, seed: int) -> Bools:
    """All rows or, of a very large table, about MOST_TRIAL_ROWS of each kind."""
    random, rows = np.random.default_rng(seed), np.ones(len(kinds), dtype=bool)
    for kind in np.flatnonzero(np.bincount(kinds) > MOST_TRIAL_ROWS):
        own = np.flatnonzero(kinds == kind)
        rows[random.permutation(own)[MOST_TRIAL_ROWS:]] = False
    return rows


def _drawn(
    groups: Ints, among: Bools, rows: float, random: np.random.Generator, spare: int = 2, least: int = 1
) -> Bools:
    """Random whole groups until they hold `rows` rows. It takes at least `least`, and leaves `spare`."""
    names, sizes = np.unique(groups[among], return_counts=True)
    order = random.permutation(len(names))
    count = int(np.searchsorted(np.cumsum(sizes[order]), math.ceil(rows - 1e-9))) + 1
    return np.isin(groups, names[order[: min(max(count, least), len(names) - spare)]])
