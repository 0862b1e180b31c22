"""The Crested Porcupine Optimizer (Abdel-Basset, Mohamed and Abouhawwash, 2024)."""

import numpy as np

from ...arrays import Floats, Ints
from .swarm import Swarm

_ALPHA, _ODOUR_SHARE, _CYCLES, _SMALLEST_SHARE = 0.2, 0.8, 2, 0.8
# Half of the moves explore, by sight or sound; the others exploit, by odour or attack.
_MOVE_LIMITS = (0.25, 0.5, 0.5 + _ODOUR_SHARE / 2)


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
