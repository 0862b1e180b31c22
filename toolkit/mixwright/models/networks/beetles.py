"""The Dung Beetle Optimizer (Xue and Shen, 2022)."""

import numpy as np

from ...arrays import Floats
from .swarm import Objective, Swarm

_DEFLECTION, _LIGHT, _THEFT = 0.1, 0.3, 0.5  # The article's k, b and S.
_ROLL_SHARE, _FORWARD_SHARE = 0.9, 0.9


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
