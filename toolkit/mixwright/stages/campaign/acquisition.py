"""Which runs to make next: one after another, each the one that adds most to those made and picked.

With goals, that is the expected gain in the hypervolume of the runs that meet the limits, over the best of
each draw and not the best measurement, which noise flatters. A hypervolume is the mean, over directions, of
a power of how far the front reaches along each (Zhang and Golovin, 2020). So each draw is given a few
directions, and any number of goals costs little more than one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from ...arrays import Bools, Floats
from ...search import fronts
from ...search.tradeoffs import weight_vector
from ...space.domain import Domain
from ...space.rules import Penalty, Rules, limit, penalty_of, violations
from ...space.values import code_of
from ...study.dataset import Dataset
from ..design import DesignSettings
from .beliefs import DRAWS, Belief, Process

DIRECTIONS = 4  # For each draw, so a front is probed along a thousand.
MOST_RIVALS = 96  # The runs made that may be the best in some draw. Others cannot change a gain.
MOST_GAIN = 3.0  # In measured ranges. It keeps one wild draw of a ratio or a power from deciding.
# Candidates lie apart and each is made once, which spreads the runs by itself. So a list is best searched
# with draws that are this much nearer to the predictions. In an open search, that would crowd runs on one
# peak.
LISTED_SPREAD = 0.3
REGION_POINTS = 256  # Over which a model's uncertainty is averaged.
STARTS, KEPT, TRIALS = 768, 8, 16
# SDs of the search's moves, as shares of a range. The last is about one step of a recipe.
MOVES = (0.3, 0.15, 0.07, 0.03, 0.01)
AT_ONCE = 2048  # Candidates whose draws are held in memory together.
SIMULATED = 1024  # New runs, which give a chance to about a point in a hundred.
ROUNDING = 100  # Times an equality's usual slack: a typed total may be half a per cent off.

Columns = Mapping[str, Floats]
Score = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Aims:
    """A study's goals and limits, for measured or drawn responses."""

    dataset: Dataset

    @cached_property
    def rules(self) -> Rules:
        return Rules.of(self.dataset.spec, self.dataset.schema)

    @cached_property
    def measured(self) -> dict[str, Floats]:
        return self.rules.columns_of(self.dataset)

    @cached_property
    def _penalties(self) -> list[Penalty]:
        bounds = [
            limit(name, relation, value)
            for name, factor in self.dataset.spec.factors.items()
            for relation, value in ((">=", factor.min), ("<=", factor.max))
            if value is not None
        ]
        return [
            penalty_of(each, self.measured) for each in (*self.rules.constraints, *self.rules.limits, *bounds)
        ]

    @cached_property
    def limits(self) -> list[Penalty]:
        """Those that rest on a response."""
        return [each for each in self._penalties if self.behind(each)]

    def behind(self, penalty: Penalty) -> list[str]:
        return self.rules.responses_behind(penalty.constraint.excess.names)

    def columns(self, X: Floats, responses: Columns) -> dict[str, Floats]:
        """Flat, where the responses are (draws, n)."""
        copies = max((own.size // len(X) for own in responses.values()), default=1)
        factors = dict(zip(self.dataset.schema.names, np.tile(X.T, copies), strict=True))
        return self.rules.with_formulas(factors | {name: own.ravel() for name, own in responses.items()})

    def can_steer(self, beliefs: Mapping[str, Belief]) -> bool:
        """Whether there are goals, with a model for each response behind them, and any model at all."""
        known = set(beliefs) & set(self.rules.advised_by)
        return bool(self.rules.goals and known) and known >= set(
            self.rules.responses_behind(self.rules.goals)
        )

    def permitted(self, X: Floats) -> Bools:
        """Whether settings that we did not choose keep the stated bounds, levels and constraints."""
        penalties = [
            replace(each, slack=ROUNDING * each.slack) if each.constraint.relation == "=" else each
            for each in self._penalties
            if not self.behind(each)
        ]
        kept = (violations(penalties, self.columns(X, {})) == 0) & np.isfinite(X).all(axis=1)
        schema = self.dataset.schema
        for (name, factor), codes in zip(self.dataset.spec.factors.items(), X.T, strict=True):
            if factor.fixed is not None:
                kept &= codes == code_of(schema, name, factor.fixed, f"factors.{name}.fixed")
            elif factor.levels and name not in schema.levels:
                kept &= np.isin(codes, factor.levels)
        return kept

    def chance(self, beliefs: Mapping[str, Belief], X: Floats) -> Floats:
        """That one new run meets all the limits, with independent errors. NaN if one has no model."""
        names = self.rules.responses_behind(name for each in self.limits for name in self.behind(each))
        if not set(names) <= set(beliefs):
            return np.full(len(X), np.nan)
        shares = qmc.Sobol(len(names), scramble=False).random(SIMULATED) + 0.5 / SIMULATED
        runs = {name: beliefs[name].quantiles(X, own) for name, own in zip(names, shares.T, strict=True)}
        return (violations(self.limits, self.columns(X, runs)) == 0).reshape(SIMULATED, -1).mean(axis=0)


class Criterion(Protocol):
    def gain(self, X: Floats) -> Floats: ...
    def why(self, run: Floats) -> str: ...
    def take(self, run: Floats) -> None: ...


class Improvement:
    """The expected gain for the goals. A limit on a response that has no belief is set aside."""

    def __init__(
        self, aims: Aims, beliefs: Mapping[str, Belief], rng: np.random.Generator, listed: bool = False
    ) -> None:
        self.aims, self.rng, self.spread = aims, rng, LISTED_SPREAD if listed else 1.0
        self.limits = [each for each in aims.limits if set(aims.behind(each)) <= set(beliefs)]
        self.fitted = self.beliefs = {
            name: beliefs[name] for name in aims.rules.advised_by if name in beliefs
        }
        made = np.unique(aims.dataset.complete, axis=0)
        self.origin, self.span = self._scale(made)
        self.directions = _directions(
            weight_vector(DesignSettings.of(aims.dataset.spec).weights, aims.rules.goals), rng
        )
        self.rivals = self._rivals(made[aims.permitted(made)])
        self._hold(self.rivals)

    def _scale(self, made: Floats) -> tuple[Floats, Floats]:
        """Each goal's best value and range over the runs, as measured or else as predicted."""
        F = np.vstack([self._objectives(each) for each in (self.aims.measured, self.predicted(made))])
        F = np.ma.masked_invalid(F)
        best, span = F.min(axis=0).filled(0), F.ptp(axis=0).filled(0)
        return best, np.where(span > 0, span, np.maximum(np.abs(best), 1))

    def _objectives(self, columns: Columns) -> Floats:
        """A response that is raised or lowered counts on its model's scale, where its errors are even."""
        goals = self.aims.rules.goals
        linked = {
            name: each.scale.linked(columns[name])
            for name, each in self.fitted.items()
            if isinstance(goals.get(name), str)
        }
        return fronts.objectives({**columns, **linked}, goals)

    def predicted(self, X: Floats) -> dict[str, Floats]:
        return self.aims.columns(X, {name: each.predict(X) for name, each in self.fitted.items()})

    def drawn(self, X: Floats) -> dict[str, Floats]:
        draws = {name: each.draws(X, self.spread) for name, each in self.beliefs.items()}
        return self.aims.columns(X, draws)

    def _worth(self, columns: dict[str, Floats], count: int) -> np.ndarray:
        """(DRAWS, directions, count). A miss of a limit is worth under 0, and a wide one least."""
        reach = fronts.REFERENCE - (self._objectives(columns) - self.origin) / self.span
        reach = np.fmin(np.fmax(reach, 0), fronts.REFERENCE + MOST_GAIN).astype(np.float32)
        worth = np.full((*self.directions.shape[1:3], count), np.inf, dtype=np.float32)
        for own, direction in zip(reach.T, self.directions, strict=True):
            np.minimum(worth, own.reshape(-1, 1, count) ** len(self.directions) * direction, out=worth)
        if not self.limits:
            return worth
        missed = violations(self.limits, columns).astype(np.float32).reshape(-1, 1, count)
        return np.where(missed > 0, -missed / (1 + missed), worth)

    def _rivals(self, made: Floats) -> Floats:
        if len(made) <= MOST_RIVALS:
            return made
        made = _shortlist(made, lambda X: self._worth(self.drawn(X), len(X)).mean(axis=(0, 1)), AT_ONCE)
        worth = self._worth(self.drawn(made), len(made))
        behind = (worth.max(axis=2, keepdims=True) - worth).min(axis=(0, 1))
        return made[np.argsort(behind, kind="stable")[:MOST_RIVALS]]

    def _hold(self, X: Floats, best: Floats | float = -1.0) -> None:
        self.beliefs = {name: each.knowing(X, self.rng) for name, each in self.beliefs.items()}
        worth = self._worth(self.drawn(X), len(X)).max(axis=2, keepdims=True) if len(X) else -1.0
        self.best = np.maximum(best, worth)

    def gain(self, X: Floats) -> Floats:
        """Where no draw gains, how near the nearest comes, so that a search still has a slope."""
        ahead = (self._worth(self.drawn(X), len(X)) - self.best).reshape(-1, len(X))
        nearest = ahead.max(axis=0)
        return np.where(nearest > 0, np.maximum(ahead, 0).mean(axis=0), nearest)

    def why(self, run: Floats) -> str:
        """By the predictions alone, against the runs made and in progress."""
        columns = self.predicted(np.vstack([self.rivals, run]))
        met, F = violations(self.limits, columns) == 0, self._objectives(columns)
        if self.limits and not met[:-1].any():
            return "limits"
        beaten = (F[:-1][met[:-1]] <= F[-1]).all(axis=1).any()
        return "improve" if met[-1] and not beaten else "explore"

    def take(self, run: Floats) -> None:
        self._hold(run[None], self.best)

    def hypervolumes(self, X: Floats) -> Floats:
        """(2, DRAWS): exactly, of the runs that meet the limits, without X and with it."""
        runs = np.vstack([self.rivals, X])
        draws = {name: each.knowing(runs, self.rng).draws(runs) for name, each in self.fitted.items()}
        columns = self.aims.columns(runs, draws)
        Z = ((self._objectives(columns) - self.origin) / self.span).reshape(DRAWS, len(runs), -1)
        met = (violations(self.limits, columns) == 0).reshape(DRAWS, -1) & (Z < fronts.REFERENCE).all(axis=2)
        return np.array(
            [
                [
                    fronts.hypervolume(np.maximum(own[kept], -MOST_GAIN))
                    for own, kept in zip(Z, rows, strict=True)
                ]
                for rows in (met & (np.arange(len(runs)) < len(self.rivals)), met)
            ]
        )


def _directions(weights: Floats, rng: np.random.Generator) -> Floats:
    """(goals, DRAWS, directions, 1): each part of a direction, to the power −goals.

    With equal `weights` the directions are spread evenly over a sphere. Others tilt them to the weightier
    goals.
    """
    if (goals := len(weights)) == 1:
        return np.ones((1, DRAWS, 1, 1), dtype=np.float32)
    parts = ndtri((1 + qmc.Sobol(goals, rng=rng).random(DRAWS * DIRECTIONS).clip(1e-3, 1 - 1e-3)) / 2)
    parts *= np.maximum(weights / weights.max(), 1e-3)
    # Scaled so that a run at 1 in every goal is worth about 1, as it is with one goal.
    powers = (np.linalg.norm(parts, axis=1, keepdims=True) / parts / np.sqrt(goals)) ** goals
    return np.minimum(powers, 1e20).T.reshape(goals, DRAWS, DIRECTIONS, 1).astype(np.float32)


@dataclass
class Learning:
    """The share of the models' uncertainty over the `region` that a run would remove."""

    processes: list[Process]
    region: Floats
    word: str
    rng: np.random.Generator

    def gain(self, X: Floats) -> Floats:
        return np.sum([each.taught(X, self.region[:REGION_POINTS]) for each in self.processes], axis=0)

    def why(self, run: Floats) -> str:
        return self.word

    def take(self, run: Floats) -> None:
        self.processes = [each.knowing(run[None], self.rng, each.noise) for each in self.processes]


def _shortlist(X: Floats, score: Score, count: int) -> Floats:
    """The best `count` rows."""
    if len(X) <= count:
        return X
    scores = np.concatenate([score(part) for part in np.array_split(X, -(-len(X) // AT_ONCE))])
    return X[np.argsort(-scores, kind="stable")[:count]]


def keys_of(X: Floats) -> list[bytes]:
    """Equal for equal settings, though a spreadsheet's arithmetic has changed their last digits."""
    fraction, power = np.frexp(X)
    return [row.tobytes() for row in np.ldexp(fraction.round(11), power) + 0.0]


def _new(X: Floats, taken: set[bytes]) -> Floats:
    return X[list({key: row for row, key in enumerate(keys_of(X)) if key not in taken}.values())]


def _searched(
    domain: Domain, score: Score, near: Floats, taken: set[bytes], rng: np.random.Generator
) -> Floats:
    """(1, p), or no row if no new run is left: the best of many starts, moved in ever smaller steps."""

    def moved(X: Floats, size: float) -> Floats:
        # A move leaves half of the factors alone, so that one at its best bound can stay there.
        steps = (
            rng.normal(0, size, X.shape) * (rng.random(X.shape) < 0.5) * domain.width * domain.space.numeric
        )
        return domain.allowed(domain.space.redrawn(X + steps, size, rng))

    starts = _new(rng.permutation(domain.sample)[:STARTS], taken)
    starts = starts if len(starts) else _new(domain.sample, taken)
    best = _new(np.vstack([starts, moved(near[rng.integers(len(near), size=STARTS // 3)], MOVES[1])]), taken)
    for size in MOVES if len(best) else ():
        best = _shortlist(best, score, KEPT)
        best = _new(np.vstack([best, moved(best.repeat(TRIALS, axis=0), size)]), taken)
    return _shortlist(best, score, 1)


def batch(
    criterion: Criterion, among: Domain | Floats, made: Floats, count: int, rng: np.random.Generator
) -> tuple[Floats, list[str]]:
    """Up to `count` runs that differ from each other and from those `made`, with a word for each."""
    taken, runs, words = set(keys_of(made)), made[:0], list[str]()
    if not isinstance(among, Domain):
        among = _shortlist(_new(among, taken), criterion.gain, AT_ONCE)
    for _ in range(count):
        if isinstance(among, Domain):
            best = _searched(among, criterion.gain, np.vstack([made, runs, among.sample[:1]]), taken, rng)
        else:
            best = _shortlist(_new(among, taken), criterion.gain, 1)
        if not len(best):
            break
        runs, words = np.vstack([runs, best]), [*words, criterion.why(best[0])]
        taken.update(keys_of(best))
        if len(runs) < count:
            criterion.take(best[0])
    return runs, words
