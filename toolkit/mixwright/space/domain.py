"""The runs that a plan or a suggestion may add, and the models that judge a plan."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, compress, permutations, product

import numpy as np
from scipy.linalg import helmert
from scipy.stats import qmc

from ..arrays import Bools, Floats, Ints
from ..errors import MixwrightError
from ..stats.collinearity import HELD, ROUNDED, Equality, independent, weak_directions
from ..stats.surface import MOST_TERMS
from ..study.dataset import Dataset
from ..study.spec import Spec
from .region import Region
from .space import Space
from .values import AllowedValues

# The kinds of term in each form of model, besides the mean.
FORMS = {
    "linear": ("main",),
    "additive": ("main", "square"),
    "interactions": ("main", "interaction"),
    "quadratic": ("main", "interaction", "square"),
}
SAMPLE = 4096  # Sobol points, which give an average prediction variance to within about 1%.
LANDMARKS = 3**7  # So up to seven numbers are searched over their whole grid of three levels.
WALK = 80  # Steps after which points that began on a region's faces are spread evenly inside it.
HALVINGS = 8  # They find a boundary to 1/256 of a move, which is about one step of a recipe.
# A total is kept to about a millionth, so less than this is no variation of a term's own.
DEPENDENT = 1e-5


def contrasts(count: int) -> Floats:
    """(count, count − 1): orthogonal columns with a mean of 0 and a mean square of 1, like −1 and 1."""
    return -math.sqrt(count) * helmert(count).T


def distinct(X: Floats) -> Floats:
    X = X[np.lexsort(X.T)]
    return X[np.r_[True, (X[1:] != X[:-1]).any(axis=1)][: len(X)]]


@dataclass(frozen=True)
class Model:
    """Each column is the product of a `pair` of coded columns, of which the first is constant.

    `terms` gives each column's factors: none for the mean, and the same one twice for a square.
    """

    centre: Floats
    half_range: Floats
    counts: tuple[int, ...]
    pairs: Ints
    terms: tuple[tuple[int, ...], ...]

    def matrix(self, X: Floats) -> Floats:
        """(n, columns). A number runs over a range of 2 about the centre, and a category is contrasts."""
        columns = [
            contrasts(count)[x.astype(int)] if count else (x - centre) / half
            for x, centre, half, count in zip(X.T, self.centre, self.half_range, self.counts, strict=True)
        ]
        coded = np.column_stack([np.ones(len(X)), *columns])
        return coded[:, self.pairs[:, 0]] * coded[:, self.pairs[:, 1]]

    def only(self, kept: Bools) -> "Model":
        terms = tuple(term for term, keep in zip(self.terms, kept, strict=True) if keep)
        return replace(self, pairs=self.pairs[kept], terms=terms)

    def __len__(self) -> int:
        return len(self.terms)


def kind_of(term: tuple[int, ...]) -> str:
    return "main" if len(term) < 2 else "interaction" if term[0] != term[1] else "square"


@dataclass(frozen=True)
class Domain:
    """A space, with the points of it that plans need. All are codes (n, p) that may be made."""

    space: Space
    seed: int

    def __post_init__(self) -> None:
        if not len(self.sample):
            raise MixwrightError(
                "No run was found that keeps all the constraints within the factors' bounds and steps. Check "
                "that they do not contradict each other, and that a total can be made from the steps."
            )
        if not self.varying:
            raise MixwrightError("The study allows only one run. Give a factor a min and a max, or levels.")

    @cached_property
    def varying(self) -> list[int]:
        return np.flatnonzero(np.ptp(self.sample, axis=0)).tolist()

    @cached_property
    def width(self) -> Floats:
        return np.where(self.space.high > self.space.low, self.space.high - self.space.low, 1)

    @cached_property
    def settings(self) -> list[Floats]:
        """Each category's levels, and each number's lowest, middle and highest value."""
        return [
            np.unique(each.nearest(np.linspace(each.low, each.high, 3))) if number else each.values()
            for each, number in zip(self.space.choices, self.space.numeric, strict=True)
        ]

    @cached_property
    def curved(self) -> list[int]:
        """The numbers that have a middle value."""
        return [j for j in self.varying if self.space.numeric[j] and len(self.settings[j]) == 3]

    @cached_property
    def grid_is_whole(self) -> bool:
        return math.prod(map(len, self.settings)) <= LANDMARKS

    @cached_property
    def _grid(self) -> Floats:
        if self.grid_is_whole:
            return np.array(list(product(*self.settings)))
        rng = np.random.default_rng(self.seed)
        return np.column_stack([rng.choice(values, LANDMARKS) for values in self.settings])

    @cached_property
    def _box(self) -> Floats:
        return self.from_unit(qmc.Sobol(len(self.width), rng=self.seed).random(SAMPLE))

    @cached_property
    def constrained(self) -> bool:
        return bool(self.space.violation(np.vstack([self._grid, self._box])).any())

    def from_unit(self, unit: Floats) -> Floats:
        """Points of the unit cube as values within the bounds. Each listed value gets an equal share."""
        columns = [
            each.values()[(u * each.count).astype(int)]
            if each.count <= SAMPLE
            else each.nearest(each.low + u * (each.high - each.low))
            for each, u in zip(self.space.choices, unit.T, strict=True)
        ]
        return np.column_stack(columns)

    def allowed(self, X: Floats) -> Floats:
        """The recipes nearest to X, less those that may not be made."""
        X = self.space.recipes(X)
        return X[self.space.violation(X) == 0]

    @cached_property
    def sample(self) -> Floats:
        """Points spread evenly over the region."""
        if not self.constrained:
            return self._box
        if self.space.size <= 16 * SAMPLE:
            every = self.space.everything()
            if len(every := every[self.space.violation(every) == 0]):
                return np.random.default_rng(self.seed).permutation(every)[:SAMPLE]
        starts = self.allowed(np.vstack([self._box, self._grid]))
        if not len(starts):
            return starts
        walked = self.allowed(self._blended(starts) if self.space.regions else self._walked(starts))
        return walked if len(walked) >= len(starts) / 8 else starts

    def _walked(self, starts: Floats) -> Floats:
        """Metropolis steps along the difference of two other points, which keeps every total."""
        rng, space = np.random.default_rng(self.seed), self.space
        X = starts[rng.integers(len(starts), size=SAMPLE)]
        for step in range(WALK):
            length = rng.uniform(0, 2, (SAMPLE, 1)) / math.sqrt(len(self.width))
            moved = X + length * (X[rng.permutation(SAMPLE)] - X[rng.permutation(SAMPLE)]) * space.numeric
            if step % 4 == 0:
                moved = np.where(space.numeric, moved, self._box[rng.permutation(SAMPLE)])
            inside = ((space.low <= moved) & (moved <= space.high)).all(axis=1)
            X = np.where((inside & (space.violation(moved) == 0))[:, None], moved, X)
        return X

    def _blended(self, starts: Floats) -> Floats:
        """Points between pairs of `starts`, which lie on a hull's faces. A walk would take seconds there."""
        rng = np.random.default_rng(self.seed)
        first, second = starts[rng.integers(len(starts), size=(2, SAMPLE))]
        return first + rng.random((SAMPLE, 1)) * (second - first) * self.space.numeric

    @cached_property
    def landmarks(self) -> Floats:
        """Corners, and the middles of edges and faces: where optimal plans put their runs."""
        if not self.constrained:
            return self._grid
        rng = np.random.default_rng(self.seed)
        found = front = distinct(np.vstack([self.allowed(self._grid), self.sample[:64]]))
        for _ in range(min(len(self.varying), 6)):
            front = self.neighbours(rng.permutation(front)[:48])
            found = np.vstack([found, rng.permutation(front)[: LANDMARKS // 4]])
        return rng.permutation(distinct(found))[:LANDMARKS]

    @cached_property
    def points(self) -> Floats:
        """The inside of the region and its extremes."""
        return np.vstack([self.landmarks, self.sample])

    def neighbours(self, X: Floats) -> Floats:
        """X, and the runs that one move reaches from it. A move that meets a constraint stops there."""
        moves = [
            np.where(np.arange(X.shape[1]) == j, value, X) for j in self.varying for value in self.settings[j]
        ]
        if not self.constrained:
            return distinct(np.vstack([X, *moves]))
        moves += self._trades(X)
        # Halfway between two corners lies the middle of an edge.
        moves += [np.where(self.space.numeric, (X + np.roll(X, k, axis=0)) / 2, X) for k in range(1, 9)]
        return distinct(np.vstack([X, self._stopped(np.tile(X, (len(moves), 1)), np.vstack(moves))]))

    def _trades(self, X: Floats) -> list[Floats]:
        """One part of a total takes the place of another, as far as their bounds allow or half as far."""
        moves = []
        for equality in self.space.equalities:
            for j, k in permutations(equality.members, 2):
                direction = np.zeros(X.shape[1])
                direction[[j, k]] = 1 / equality.weights[j], -1 / equality.weights[k]
                room = np.where(direction > 0, self.space.high, self.space.low) - X
                reach = (room[:, [j, k]] / direction[[j, k]]).min(axis=1, keepdims=True)
                moves += [X + reach * direction, X + reach / 2 * direction]
        return moves

    def _stopped(self, origins: Floats, targets: Floats) -> Floats:
        """Each target's recipe, or else the last one on the way to it that may be made."""
        reached = self.space.recipes(targets)
        blocked = self.space.violation(reached) > 0
        near, far = origins[blocked], targets[blocked]
        last = near.copy()
        for _ in range(HALVINGS if blocked.any() else 0):
            middle = np.where(self.space.numeric, (near + far) / 2, far)
            recipes = self.space.recipes(middle)
            fine = (self.space.violation(recipes) == 0)[:, None]
            near, far = np.where(fine, middle, near), np.where(fine, far, middle)
            last = np.where(fine, recipes, last)
        return np.vstack([reached[~blocked], last])

    @cached_property
    def simplex(self) -> Floats | None:
        """The corners, if all that varies is one mixture whose every blend of them may be made."""
        space = self.space
        if len(space.equalities) != 1 or not set(self.varying) <= set(space.equalities[0].members):
            return None
        weights, total = space.equalities[0].weights, space.equalities[0].total
        corners = np.tile(space.low, (len(self.varying), 1))
        corners[range(len(corners)), self.varying] += (total - weights @ space.low) / weights[self.varying]
        blends = np.random.default_rng(self.seed).dirichlet(np.ones(len(corners)), 256) @ corners
        exact = np.allclose(space.recipes(corners) / self.width, corners / self.width, rtol=0, atol=1e-9)
        return corners if exact and not space.violation(np.vstack([corners, blends])).any() else None

    @cached_property
    def middle(self) -> Floats:
        """(p,): the middle of the bounds or, where constraints cut them, of what is left."""
        if not self.constrained:
            return (self.space.low + self.space.high) / 2
        return (self.sample if self.simplex is None else self.simplex).mean(axis=0)

    def centre_runs(self, count: int) -> Floats:
        """Numbers at their middle. Factors that have none take their levels in turn."""
        X = np.tile(self.middle, (count, 1))
        for j in set(self.varying) - set(self.curved):
            X[:, j] = np.resize(self.settings[j], count)
        X = self.space.recipes(X)
        for row in np.flatnonzero(self.space.violation(X)):
            X[row] = self.sample[(((self.sample - X[row]) / self.width) ** 2).sum(axis=1).argmin()]
        return X

    @cached_property
    def models(self) -> dict[str, Model]:
        """Each form that is not too large, without the terms that the region itself makes redundant.

        For a mixture that leaves a model equivalent to Scheffé's, with its products of two parts.
        """
        counts = self.space.schema.counts
        owners = np.repeat(range(len(counts)), [count - 1 if count else 1 for count in counts])
        coded = [(column, int(j)) for column, j in enumerate(owners, start=1) if j in self.varying]
        linear = [((0, 0), ()), *(((0, a), (j,)) for a, j in coded)]
        products = [((a, b), (j, k)) for (a, j), (b, k) in combinations(coded, 2) if j != k]
        products += [((a, a), (j, j)) for a, j in coded if j in self.curved]
        fits = len(linear) + len(products) <= MOST_TERMS
        pairs, terms = zip(*linear, *(products if fits else []), strict=True)
        full = Model(self.middle, self.width / 2, counts, np.array(pairs), terms)
        full = full.only(independent(full.matrix(self.points), DEPENDENT))
        kinds = [kind_of(term) for term in full.terms]
        return {form: full.only(np.isin(kinds, FORMS[form])) for form in (FORMS if fits else ["linear"])}


def domain_of(spec: Spec, earlier: Dataset | None) -> Domain:
    """From the study alone, unless only the rows tell a factor's range or a mixture's total.

    A few rows at few settings are a poor guide to steps and levels, which is why they are the second choice.
    Where they show that factors go together, ranges alone would allow a concrete with the least water and the
    most binder. The studied region is then the limit, unless the study asks for more.
    """
    if earlier is None or not len(earlier.complete):
        return Domain(Space.of(spec), spec.seed)
    studied = _studied(earlier.spec, earlier)
    with suppress(MixwrightError):
        own = Domain(Space.of(spec), spec.seed)
        kept = (np.allclose(own.sample @ each.weights, each.total) for each in studied.equalities)
        if (own.space.numeric == studied.numeric).all() and all(kept):
            return own
        return Domain(studied, spec.seed)
    balances, region = list(_balances(earlier)), Region(earlier.complete, earlier.schema.counts)
    tied = balances or (_tell_of_ties(earlier) and region.has_exclusions)
    if tied and not _reaches_beyond(studied, earlier):
        with suppress(MixwrightError):  # The study's constraints may rule out all that was studied.
            return Domain(Space.of(earlier.spec, earlier, [region]), spec.seed)
    constraints = [*spec.constraints, *balances]
    return Domain(_studied(earlier.spec.model_copy(update={"constraints": constraints}), earlier), spec.seed)


def domain_beside(dataset: Dataset) -> Domain:
    """For runs to follow those of the dataset, whose categories have the levels of its schema."""
    spec, levels = dataset.spec, dataset.schema.levels
    listed = {name: spec.factors[name].model_copy(update={"levels": list(levels[name])}) for name in levels}
    return domain_of(spec.model_copy(update={"factors": spec.factors | listed}), dataset)


def _studied(spec: Spec, earlier: Dataset) -> Space:
    """With every level of the schema, since a level that no row has yet is worth a run."""
    space = Space.of(spec, earlier)
    choices = (
        AllowedValues.among(np.arange(count, dtype=float)) if count and factor.fixed is None else own
        for own, count, factor in zip(space.choices, space.schema.counts, spec.factors.values(), strict=True)
    )
    return replace(space, choices=tuple(choices))


def _reaches_beyond(space: Space, earlier: Dataset) -> bool:
    """Whether the study allows a value or level that no row has reached."""
    X = earlier.complete
    levels = (
        len(set(each.values()) - set(x))
        for each, x, n in zip(space.choices, X.T, space.numeric, strict=True)
        if not n
    )
    return bool((space.low < X.min(axis=0)).any() or (space.high > X.max(axis=0)).any() or any(levels))


def _tell_of_ties(earlier: Dataset) -> bool:
    """Whether the rows are enough. Fewer leave combinations out by accident."""
    rows = distinct(earlier.complete)
    return len(rows) > 2 * int(np.sum(earlier.schema.numeric & (np.ptp(rows, axis=0) > 0)))


def _balances(earlier: Dataset) -> Iterator[str]:
    """Constraints that keep, within their studied range, the combinations of factors that hardly varied.

    Ranges alone would allow a concrete with the most of everything, which no cubic metre holds.
    """
    rows = distinct(earlier.complete)
    numbers = earlier.schema.numeric & (np.ptp(rows, axis=0) > 0)
    X, names = (
        rows[:, numbers],
        [name if "`" in name else f"`{name}`" for name in compress(earlier.schema.names, numbers)],
    )
    if len(names) > 1 and _tell_of_ties(earlier):
        for weights in weak_directions(X, HELD) / X.std(axis=0):
            along, total = X @ weights, Equality(weights, 0).written(names).removesuffix(" = 0")
            yield f"{along.min() - ROUNDED:.10g} <= {total} <= {along.max() + ROUNDED:.10g}"
