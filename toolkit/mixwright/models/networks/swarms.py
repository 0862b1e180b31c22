"""The Dung Beetle Optimizer (Xue and Shen, 2022) and the Crested Porcupine Optimizer (Abdel-Basset, 2024)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints

Objective = Callable[[Floats], Floats]  # From points (m, d) to the m values to be minimised.

_WINDOW = 50

_DEFLECTION, _LIGHT, _THEFT = 0.1, 0.3, 0.5  # The article's k, b and S.
_ROLL_SHARE, _FORWARD_SHARE = 0.9, 0.9

_ALPHA, _ODOUR_SHARE, _CYCLES, _SMALLEST_SHARE = 0.2, 0.8, 2, 0.8
# Half of the moves explore, by sight or sound; the others exploit, by odour or attack.
_MOVE_LIMITS = (0.25, 0.5, 0.5 + _ODOUR_SHARE / 2)


@dataclass(frozen=True)
class Found:
    """The best point, the best value after each iteration (the start first), and the points evaluated."""

    point: Floats
    curve: list[float]
    evaluations: int


class Swarm:
    """A uniform start between `low` and `high`. A subclass proposes moves, and worse ones are dropped."""

    def __init__(
        self, objective: Objective, low: Floats, high: Floats, size: int, random: np.random.Generator
    ) -> None:
        self.objective, self.low, self.high, self.random = objective, low, high, random
        self.points = self.uniform(size)
        self.values = objective(self.points)
        self.evaluations = size

    @property
    def best(self) -> Floats:
        return self.points[np.argmin(self.values)]

    def uniform(self, count: int) -> Floats:
        return self.low + self.random.random((count, len(self.low))) * (self.high - self.low)

    def iterate(self, iteration: int, iterations: int) -> None:
        raise NotImplementedError

    def try_moves(self, trials: Floats) -> Floats:
        """Evaluates new points for the first len(trials) members, all at once, and returns their values."""
        values = self.objective(trials)
        kept = np.flatnonzero(values <= self.values[: len(trials)])
        self.points[kept], self.values[kept] = trials[kept], values[kept]
        self.evaluations += len(trials)
        return values

    def minimise(self, iterations: int, tolerance: float = 0.0) -> Found:
        """Stops sooner if 50 iterations together gain less than `tolerance`."""
        curve = [float(self.values.min())]
        for iteration in range(1, iterations + 1):
            self.iterate(iteration, iterations)
            curve.append(float(self.values.min()))
            if iteration >= _WINDOW and curve[-1 - _WINDOW] - curve[-1] < tolerance:
                break
        return Found(self.best.copy(), curve, self.evaluations)


def role_ends(size: int) -> list[int]:
    """Where rollers, breeders and foragers end, in the shares 6 : 6 : 7 of 30. The rest are thieves."""
    return [round(size * end / 30) for end in (6, 12, 19)]


class Beetles(Swarm):
    """Each member keeps one of four roles. `points` are the members' best positions so far."""

    def __init__(
        self, objective: Objective, low: Floats, high: Floats, size: int, random: np.random.Generator
    ) -> None:
        super().__init__(objective, low, high, size, random)
        self.earlier = self.points.copy()
        self._note_extremes(self.points, self.values)

    def iterate(self, iteration: int, iterations: int) -> None:
        self.reach = 1 - iteration / iterations
        rollers, breeders, foragers, thieves = np.split(self.points, role_ends(len(self.points)))
        moves = [self.roll(rollers), self.breed(breeders), self.forage(foragers), self.steal(thieves)]
        trials = np.clip(np.vstack(moves), self.low, self.high)
        self.earlier = self.points.copy()
        self._note_extremes(trials, self.try_moves(trials))

    def roll(self, x: Floats) -> Floats:
        earlier, each = self.earlier[: len(x)], (len(x), 1)
        sign = np.where(self.random.random(each) < _FORWARD_SHARE, 1, -1)
        rolled = x + sign * _DEFLECTION * earlier + _LIGHT * np.abs(x - self.worst_trial)
        degrees = self.random.integers(1, 181, each)
        danced = x + np.where(degrees % 90, np.tan(np.radians(degrees)), 0) * np.abs(x - earlier)
        return np.where(self.random.random(each) < _ROLL_SHARE, rolled, danced)

    def breed(self, x: Floats) -> Floats:
        low, high = self._box(self.best_trial)
        first, second = self.random.random((2, *x.shape))
        return np.clip(self.best_trial + first * (x - low) + second * (x - high), low, high)

    def forage(self, x: Floats) -> Floats:
        low, high = self._box(self.best)
        leap = self.random.standard_normal((len(x), 1))
        return x + leap * (x - low) + self.random.random(x.shape) * (x - high)

    def steal(self, x: Floats) -> Floats:
        spread = np.abs(x - self.best_trial) + np.abs(x - self.best)
        return self.best + _THEFT * self.random.standard_normal(x.shape) * spread

    def _box(self, centre: Floats) -> tuple[Floats, Floats]:
        """centre · (1 ± reach), in order even where a coordinate is negative."""
        half = np.abs(centre) * self.reach
        return np.maximum(centre - half, self.low), np.minimum(centre + half, self.high)

    def _note_extremes(self, trials: Floats, values: Floats) -> None:
        self.best_trial, self.worst_trial = trials[[np.argmin(values), np.argmax(values)]]


def active_count(size: int, iteration: int, iterations: int) -> int:
    """The population shrinks to 0.8 of its size and springs back, twice in a run."""
    period, smallest = iterations / _CYCLES, _SMALLEST_SHARE * size
    return round(smallest + (size - smallest) * (1 - (iteration - 1) % period / period))


class Porcupines(Swarm):
    """Each member takes one of four defences at random. The objective must not be negative."""

    def iterate(self, iteration: int, iterations: int) -> None:
        self.active = active_count(len(self.points), iteration, iterations)
        self.progress = iteration / iterations
        moves = np.searchsorted(_MOVE_LIMITS, self.random.random(self.active))
        trials = np.empty((self.active, len(self.low)))
        for index, move in enumerate([self.sight, self.sound, self.odour, self.attack]):
            members = np.flatnonzero(moves == index)
            trials[members] = move(members)
        outside = (trials < self.low) | (trials > self.high)
        self.try_moves(np.where(outside, self.uniform(self.active), trials))

    def sight(self, members: Ints) -> Floats:
        x = self.points[members]
        gap = np.abs(2 * self._draw(x) * self.best - (x + self._others(x)) / 2)
        return x + self.random.standard_normal((len(x), 1)) * gap

    def sound(self, members: Ints) -> Floats:
        x = self.points[members]
        target = (x + self._others(x)) / 2 + self._draw(x) * (self._others(x) - self._others(x))
        return np.where(self._coins(x), target, x)

    def odour(self, members: Ints) -> Floats:
        x, strength = self.points[members], self._strength(members)
        target = self._others(x) + strength * (self._others(x) - self._others(x))
        target -= self._draw(x) * self._signs(x) * self._defence(x) * strength
        return np.where(self._coins(x), target, x)

    def attack(self, members: Ints) -> Floats:
        x = self.points[members]
        signs, u = self._signs(x), self._draw(x)
        force = self.random.random(x.shape) * self._strength(members) * (self._others(x) - x)
        recoil = self._draw(x) * signs * self._defence(x) * force
        return self.best + (_ALPHA * (1 - u) + u) * (signs * self.best - x) - recoil

    def _strength(self, members: Ints) -> Floats:
        return np.exp(self.values[members, None] / (self.values[: self.active].sum() + np.finfo(float).eps))

    def _defence(self, x: Floats) -> Floats:
        return 2 * self._draw(x) * (1 - self.progress) ** self.progress

    def _others(self, x: Floats) -> Floats:
        return self.points[(self.random.random(len(x)) * self.active).astype(int)]

    def _draw(self, x: Floats) -> Floats:
        """One uniform number a member."""
        return self.random.random((len(x), 1))

    def _coins(self, x: Floats) -> Floats:
        return self.random.random(x.shape).round()

    def _signs(self, x: Floats) -> Floats:
        return 2 * self._coins(x) - 1
