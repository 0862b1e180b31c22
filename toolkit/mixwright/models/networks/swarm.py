"""What the population optimizers share: the problem, the members' best points, and when to stop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats

Objective = Callable[[Floats], Floats]  # From points (m, d) to the m values to be minimised.

_WINDOW = 50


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
