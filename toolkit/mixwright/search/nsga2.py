"""NSGA-II (Deb et al., 2002) on whole arrays, with pymoo's crossover, mutation and crowding distance.

pymoo's own loop spends its time on one object per individual, and forgets the good points that it crowds out.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial

import numpy as np
from pymoo.operators.crossover.sbx import cross_sbx
from pymoo.operators.mutation.pm import mut_pm

from ..arrays import Bools, Floats, Ints
from ..space.rules import UNDEFINED
from ..space.space import Space
from . import SearchPlan, fronts

# From recipes (n, p) to the values to be minimised (n, goals), and violations (n,) that are 0 where allowed.
Objective = Callable[[Floats], tuple[Floats, Floats]]
OUTSIDE = 1e6  # Ranks a recipe that the space forbids behind all that reached the objective.


@dataclass(frozen=True)
class Points:
    """Recipes `X` (n, p), their objectives `F` (n, m), and their violations, which are 0 if allowed."""

    X: Floats
    F: Floats
    violation: Floats

    def __getitem__(self, rows: Bools | Ints) -> "Points":
        return Points(self.X[rows], self.F[rows], self.violation[rows])

    @staticmethod
    def joined(*parts: "Points") -> "Points":
        return Points(
            *(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Points))
        )

    def front(self) -> "Points":
        allowed = self[self.violation == 0]
        return allowed[fronts.undominated(allowed.F)]


@dataclass(frozen=True)
class SearchRun:
    """`history` has the objectives of each generation's allowed members. `closest` is the least violating.

    `allowed` has every allowed recipe that was evaluated.
    """

    front: Points
    closest: Points
    allowed: Points
    history: list[Floats]
    evaluated: int
    settled: bool


def search(
    space: Space, objective: Objective, goals: int, plan: SearchPlan, known: Floats, seed: list[int]
) -> SearchRun:
    """One run from random recipes and the `known` ones.

    `objective` gets one batch a generation, of new recipes that the space allows.
    """
    evaluate = partial(_evaluated, space, objective, goals)
    rng, seen = np.random.default_rng(seed), set[bytes]()
    start = space.everything() if plan.exhaustive else np.vstack([known, space.random(plan.population, rng)])
    found = [evaluate(*_unseen(*space.drawn(start), seen, len(start)))]
    population, crowding = _survivors(found[0], plan.population, rng)
    history, settled = [population.F[population.violation == 0]], plan.exhaustive
    best, merged = found[0].front(), 1
    checkpoint = best.F, population.violation[0]
    while len(history) < plan.generations and not settled:
        children, blends = _children(population, crowding, space, plan, seen, rng)
        if len(children):
            found.append(evaluate(children, blends))
            population, crowding = _survivors(Points.joined(population, found[-1]), plan.population, rng)
        history.append(population.F[population.violation == 0])
        if plan.patience and (len(history) - 1) % plan.patience == 0:
            best = Points.joined(best, *found[merged:]).front()
            earlier, checkpoint, merged = checkpoint, (best.F, population.violation[0]), len(found)
            settled = _stalled(earlier, checkpoint, plan.tolerance)
    front = (population if plan.keep == "final" else Points.joined(best, *found[merged:])).front()
    every = Points.joined(*found)
    return SearchRun(
        front, population[np.array([0])], every[every.violation == 0], history, len(seen), settled
    )


def _evaluated(space: Space, objective: Objective, goals: int, X: Floats, blends: Bools) -> Points:
    outside = space.violation(X, blends)
    F, violation = np.full((len(X), goals), np.nan), OUTSIDE + outside
    if (allowed := outside == 0).any():
        F[allowed], missed = objective(X[allowed])
        violation[allowed] = missed + UNDEFINED * np.isnan(F[allowed]).any(axis=1)
    return Points(X, F, violation)


def _stalled(earlier: tuple[Floats, float], now: tuple[Floats, float], tolerance: float) -> bool:
    """From the front and the least violation at two times. The violation counts until there is a front."""
    if len(earlier[0]) == 0:
        return len(now[0]) == 0 and now[1] >= earlier[1]
    both = np.vstack([earlier[0], now[0]])
    before, after = (fronts.hypervolume(fronts.scaled(F, both)) for F in (earlier[0], now[0]))
    return after - before <= tolerance * after


def _unseen(X: Floats, blends: Bools, seen: set[bytes], most: int) -> tuple[Floats, Bools]:
    """The first `most` recipes that are not in `seen`, to which they are added."""
    rows: list[int] = []
    for row, key in enumerate(np.ascontiguousarray(X).view(f"V{X.shape[1] * 8}").ravel().tolist()):
        if len(rows) < most and key not in seen:
            seen.add(key)
            rows.append(row)
    return X[rows], blends[rows]


def _survivors(points: Points, size: int, rng: np.random.Generator) -> tuple[Points, Floats]:
    """The best by violation, then rank, then crowding distance, with that distance. Ties are drawn by lot."""
    allowed = np.flatnonzero(points.violation == 0)
    rank, crowding = np.zeros(len(points.X)), np.zeros(len(points.X))
    rank[allowed] = fronts.ranks(points.F[allowed])
    if points.F.shape[1] > 1:
        for level in np.unique(np.sort(rank[allowed])[:size]):
            members = allowed[rank[allowed] == level]
            crowding[members] = fronts.crowding(points.F[members])
    best = np.lexsort((rng.random(len(rank)), -crowding, rank, points.violation))[:size]
    return points[best], crowding[best]


def _children(
    population: Points,
    crowding: Floats,
    space: Space,
    plan: SearchPlan,
    seen: set[bytes],
    rng: np.random.Generator,
) -> tuple[Floats, Bools]:
    """Up to a population of new recipes. Spare ones are bred, since some will have been seen before."""
    children, blends, pairs = population.X[:0], np.zeros(0, dtype=bool), int(0.6 * plan.population) + 1
    for _ in range(2):
        parents = population.X[_winners(population, crowding, 2 * pairs, rng)].reshape(2, pairs, -1)
        bred = space.drawn(mutated(crossed(parents, space, plan, rng), space, plan, rng))
        more, known = _unseen(*bred, seen, plan.population - len(children))
        children, blends = np.vstack([children, more]), np.append(blends, known)
        if len(children) == plan.population:
            break
    return children, blends


def _winners(population: Points, crowding: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Binary tournaments, decided by violation, then dominance, then crowding distance."""
    size = len(crowding)
    entrants = np.concatenate([rng.permutation(size) for _ in range(-(-2 * count // size))])
    a, b = entrants[: 2 * count].reshape(count, 2).T
    better, worse = (
        (population.F[a] < population.F[b]).any(axis=1),
        (population.F[a] > population.F[b]).any(axis=1),
    )
    first, second = population.violation[a], population.violation[b]
    if_allowed = np.where(better != worse, better, crowding[a] >= crowding[b])
    return np.asarray(np.where(np.where(first == second, if_allowed, first < second), a, b), dtype=np.int64)


def crossed(parents: Floats, space: Space, plan: SearchPlan, rng: np.random.Generator) -> Floats:
    """Two children for each of (2, n, p) parents. Numbers are blended, and categories swapped."""
    pairs = parents.shape[1]
    chance = 0.5 * (rng.random((pairs, 1)) < plan.crossover)
    index, exchange = np.full((pairs, 1), float(plan.crossover_index)), np.full((pairs, 1), 0.5)
    children = cross_sbx(
        parents, space.low, space.high, index, chance * space.numeric, exchange, 0, random_state=rng
    )
    swapped = (rng.random(parents.shape[1:]) < chance) & ~space.numeric
    return np.where(swapped, parents[::-1], children).transpose(1, 0, 2).reshape(2 * pairs, -1)


def mutated(X: Floats, space: Space, plan: SearchPlan, rng: np.random.Generator) -> Floats:
    """Each factor of each recipe mutates with the chance `plan.mutation`."""
    index, chance = np.full(len(X), float(plan.mutation_index)), np.full(len(X), plan.mutation)
    moved = mut_pm(X, space.low, space.high, index, chance, at_least_once=False, random_state=rng)
    moved[:, space.coarse] = X[:, space.coarse]
    return space.redrawn(moved, plan.mutation, rng)
