"""Searching a space for the points that no other beats, under any objective."""

from dataclasses import dataclass

from ..frames import counts, floats

# The columns of a front's statistics.
COUNTS = {"scenario": str, **counts("evaluated", "own_front", "pooled", "screened", "kept")}
RANGES = {"variable": str, "n": int, **floats("min", "q1", "median", "q3", "max")}
TRADEOFFS = {"x": str, "y": str, "pearson": float, "spearman": float}
CHANGES = {"role": str, "variable": str, **floats("baseline", "value", "change", "relative_change")}


@dataclass(frozen=True)
class SearchPlan:
    """As the keys of [design]. With no `patience` it runs all `generations`, the start among them.

    An `exhaustive` plan evaluates every recipe there is, in one generation.
    """

    exhaustive: bool
    population: int
    generations: int
    patience: int | None
    tolerance: float
    crossover: float
    crossover_index: float
    mutation: float
    mutation_index: float
    keep: str
