"""Plans that are searched for: optimal ones, space-filling ones, and the sharing of runs among blocks."""

import math
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import qmc

from ..arrays import Floats, Ints
from ..cache import compiled
from ..space.domain import Domain, Model, contrasts, distinct

RIDGE = 1e-6  # Lets a start that cannot estimate the model be improved like any other.
# An exchange must gain this share of a determinant or a variance. Less only trades round numbers for odd.
LEAST_GAIN = 1e-4
# The tries share this many multiplications a sweep. Small problems, which are cheap, get the most.
WORK, FEWEST_TRIES, MOST_TRIES = 1.2e8, 3, 18
SHAKEN = 0.1  # The share of runs redrawn between tries: enough to leave a local optimum, and keep its merits.
MOST_ROUNDS = 20
MOST_SWEEPS = 50
MOST_NEIGHBOURS = 4000  # Tried in one round, which bounds its time and memory.
SPREAD_AMONG = 2048  # Candidates for a space-filling plan, between all of which distances are held.
# In blocking, a main effect or the centre runs outweigh any number of interactions.
FIRST_ORDER_WEIGHT = 30
BLOCKING_STARTS = 40


def block_columns(blocks: Ints) -> Floats:
    """(n, blocks − 1). They are 0 for the average block, which is what a prediction is for."""
    labels, codes = np.unique(blocks, return_inverse=True)
    return contrasts(len(labels))[codes]


def _sweep(F: Floats, rows: Ints, V: Floats, weights: Floats, integrated: bool) -> bool:
    """Gives each of `rows` in turn the best of the candidates F (N, p), and says whether any changed.

    V is the inverse of the information. `d` is each candidate's variance, and `e` how far it would lower the
    weighted trace of V, as a share of that trace. Both follow each change by the Sherman–Morrison formula.
    """
    FV, weights = F @ V, weights / (np.diag(V) @ weights)
    d = np.einsum("ij,ij->i", FV, F)
    e = FV**2 @ weights if integrated else np.zeros(len(F))
    return _exchanges(F, rows, np.ascontiguousarray(V), weights, d, e, integrated)


@compiled(nogil=True, error_model="numpy")
def _exchanges(
    F: Floats, rows: Ints, V: Floats, weights: Floats, d: Floats, e: Floats, integrated: bool
) -> bool:
    changed = False
    for position in range(len(rows)):
        old = rows[position]
        u = V @ F[old]
        c = F @ u
        g = F @ (V @ (weights * u)) if integrated else c
        best, most = old, LEAST_GAIN
        for x in range(len(F)):
            ratio = (1 + d[x]) * (1 - d[old]) + c[x] ** 2
            gain = ratio - 1
            if integrated and ratio > 1e-6:
                gain = ((1 - d[old]) * e[x] + 2 * c[x] * g[x] - (1 + d[x]) * e[old]) / ratio
            if gain > most:
                best, most = x, gain
        if best == old:
            continue
        rows[position], changed = best, True
        for run, sign in ((best, 1.0), (old, -1.0)):
            u = V @ F[run]
            c, scale, own = F @ u, d[run] + sign, e[run]
            if integrated:
                g = F @ (V @ (weights * u))
                for x in range(len(F)):
                    e[x] += c[x] / scale * (c[x] * own / scale - 2 * g[x])
            for x in range(len(F)):
                d[x] -= c[x] ** 2 / scale
            for i in range(len(V)):
                for j in range(len(V)):
                    V[i, j] -= u[i] * u[j] / scale
    return changed


@dataclass(frozen=True)
class Exchange:
    """The search for runs to add to the `fixed` ones. `blocks` are those of the fixed runs, then the new.

    It minimises the average variance of a prediction if `integrated`, and else maximises the determinant.
    """

    domain: Domain
    model: Model
    fixed: Floats
    blocks: Ints
    integrated: bool = False

    def best(self, rng: np.random.Generator) -> Floats:
        """Iterated local search: the best of some random starts is shaken and settled, again and again."""
        count, size = len(self.blocks) - len(self.fixed), len(self._landmarks)
        tries = int(np.clip(WORK / (count * self._landmarks.size), FEWEST_TRIES, MOST_TRIES))
        starts = (self.domain.landmarks[rng.integers(size, size=count)] for _ in range(tries // 3))
        loss, X = min((self._improved(start, rng) for start in starts), key=itemgetter(0))
        for _ in range(tries - tries // 3):
            shaken, rows = X.copy(), rng.permutation(count)[: math.ceil(SHAKEN * count)]
            shaken[rows] = self.domain.landmarks[rng.integers(size, size=len(rows))]
            loss, X = min((loss, X), self._improved(shaken, rng), key=itemgetter(0))
        return X

    def among(self, candidates: Floats, rng: np.random.Generator) -> Floats:
        rows = rng.integers(len(candidates), size=len(self.blocks) - len(self.fixed))
        return candidates[self._settled(self._whitened(candidates), rows)[1]]

    @cached_property
    def _whitening(self) -> Floats:
        """Makes the columns orthonormal over the region, so that the average variance is a trace."""
        F = self.model.matrix(self.domain.sample)
        extremes = self.model.matrix(self.domain.landmarks)  # For a term that only a corner shows.
        moments = F.T @ F / len(F) + RIDGE * extremes.T @ extremes / len(extremes)
        return np.linalg.inv(np.linalg.cholesky(moments)).T

    def _whitened(self, X: Floats) -> Floats:
        return self.model.matrix(X) @ self._whitening

    @cached_property
    def _nuisance(self) -> Floats:
        return block_columns(self.blocks)

    @cached_property
    def _weights(self) -> Floats:
        return np.r_[np.ones(len(self.model)), np.zeros(self._nuisance.shape[1])]

    def _information(self, new: Floats) -> Floats:
        X = np.hstack([np.vstack([self._fixed_rows, new]), self._nuisance])
        return X.T @ X + RIDGE * np.eye(X.shape[1])

    @cached_property
    def _fixed_rows(self) -> Floats:
        return self._whitened(self.fixed)

    def _settled(self, F: Floats, rows: Ints, fresh: bool = True) -> tuple[float, Ints]:
        """The loss and the rows of F once no exchange helps."""
        blocks, nuisance = self.blocks[len(self.fixed) :], self._nuisance[len(self.fixed) :]
        members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
        candidates = [np.hstack([F, np.tile(nuisance[own[0]], (len(F), 1))]) for own in members]
        for sweep in range(MOST_SWEEPS):
            # A random start's variances can be too large to compare, so it begins with the determinant.
            integrated, changed = self.integrated and not (fresh and sweep == 0), False
            for own, in_block in zip(members, candidates, strict=True):
                chosen, V = rows[own], np.linalg.inv(self._information(F[rows]))
                changed |= _sweep(in_block, chosen, V, self._weights, integrated)
                rows[own] = chosen
            if not changed and integrated == self.integrated:
                break
        information = self._information(F[rows])
        if self.integrated:
            return float(np.diag(np.linalg.inv(information)) @ self._weights), rows
        return -float(np.linalg.slogdet(information)[1]), rows

    @cached_property
    def _landmarks(self) -> Floats:
        return self._whitened(self.domain.landmarks)

    def _improved(self, X: Floats, rng: np.random.Generator) -> tuple[float, Floats]:
        """Exchanges runs for landmarks and then, unless those are the whole grid, for their neighbours."""
        own, domain = np.arange(len(X)), self.domain
        loss, rows = self._settled(np.vstack([self._whitened(X), self._landmarks]), own.copy())
        X = np.vstack([X, domain.landmarks])[rows]
        for _ in range(MOST_ROUNDS if domain.constrained or not domain.grid_is_whole else 0):
            near = rng.permutation(domain.neighbours(rng.permutation(X)))[:MOST_NEIGHBOURS]
            candidates = np.vstack([X, near])
            loss, rows = self._settled(self._whitened(candidates), own.copy(), fresh=False)
            if (rows == own).all():
                break
            X = candidates[rows]
        return loss, X


def space_filling(domain: Domain, fixed: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, str]:
    """Runs that are spread evenly together with the `fixed` ones, and the method's name."""
    if not domain.constrained and not len(fixed) and domain.curved:
        cube = qmc.LatinHypercube(len(domain.width), scramble=False, optimization="random-cd", rng=rng)
        if len(distinct(X := domain.from_unit(cube.random(count)))) == count:
            return X, "a Latin hypercube of low discrepancy"
    candidates = rng.permutation(distinct(domain.sample))[: max(SPREAD_AMONG, count)]
    rows = _support_points(_placed(domain, candidates), _placed(domain, fixed), count)
    return candidates[rows], "points spread evenly over the allowed region"


def _placed(domain: Domain, X: Floats) -> Floats:
    """Coordinates in which a number's whole range, and any two levels of a category, are 1 apart."""
    spans = np.ptp(domain.sample, axis=0)
    counts = domain.space.schema.counts
    return np.column_stack(
        [
            np.eye(counts[j])[X[:, j].astype(int)] / np.sqrt(2) if counts[j] else X[:, j] / spans[j]
            for j in domain.varying
        ]
    )


def _support_points(candidates: Floats, fixed: Floats, count: int) -> list[int]:
    """The rows whose energy distance to all the candidates is least. None repeats while another is unused."""
    apart, to_fixed = cdist(candidates, candidates), cdist(fixed, candidates)
    pull, push, uses = apart.mean(axis=0), to_fixed.sum(axis=0), (to_fixed == 0).sum(axis=0)
    rows: list[int] = []
    for _ in range(count * 10):  # The first round picks the runs, and nine more settle them.
        if len(rows) == count:
            oldest = rows.pop(0)
            push -= apart[oldest]
            uses[oldest] -= 1
        cost = pull - push / (len(fixed) + len(rows) + 1)
        rows.append(row := int(np.where(uses == uses.min(), cost, np.inf).argmin()))
        push += apart[row]
        uses[row] += 1
    return rows


def blocked(domain: Domain, X: Floats, count: int, rng: np.random.Generator) -> Ints:
    """A block for each run, such that every term has nearly the same mean in all `count` blocks."""
    even = np.arange(len(X)) * count // len(X)
    if count == 1:
        return even
    model = [*domain.models.values()][-1]
    first = np.array([len(term) == 1 for term in model.terms])
    F = model.matrix(X)
    central = (X[:, domain.curved] == domain.centre_runs(1)[:, domain.curved]).all(axis=1)
    columns = np.column_stack([F * np.where(first, FIRST_ORDER_WEIGHT, 1), FIRST_ORDER_WEIGHT * central])
    columns -= columns.mean(axis=0)
    gram, tried = columns @ columns.T, []
    for _ in range(BLOCKING_STARTS):
        # Products of factors give the textbook blocks, which give up whole interactions and spare the rest.
        words = [F[:, first & (rng.random(len(first)) < 0.6)].prod(axis=1) for _ in range(count.bit_length())]
        start = np.empty_like(even)
        start[np.lexsort([rng.random(len(X)), *np.sign(words)])] = even
        tried.append(_balanced(gram, start))
    return min(tried, key=lambda each: each[:2])[2]


def _balanced(gram: Floats, blocks: Ints) -> tuple[float, int, Ints]:
    """Swaps runs to lower the squares of the blocks' totals. Gives their sum, the swaps and the blocks."""
    apart = np.add.outer(np.diag(gram), np.diag(gram)) - 2 * gram
    swaps = 0
    while True:
        totals = (gram @ np.eye(blocks.max() + 1)[blocks])[:, blocks]  # Run i against the block of run j.
        own = np.diag(totals)
        change = totals + totals.T - np.add.outer(own, own) + apart
        i, j = np.unravel_index(change.argmin(), change.shape)
        if change[i, j] > -1e-6:
            return round(float(own.sum()), 4), swaps, blocks
        blocks[[i, j]], swaps = blocks[[j, i]], swaps + 1
