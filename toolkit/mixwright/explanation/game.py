"""What every way of explaining is given, and how it spreads its work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints

# `map`, or a thread pool's. Work is cut the same way for both, so the numbers do not depend on which.
Mapper = Callable[[Callable, Iterable], Iterator]


@dataclass(frozen=True)
class Game:
    """A form's inputs for the explained rows (n, d) and for the background (b, d).

    Input c depends on the factor `source[c]` alone, so swapping a factor swaps its inputs and no others.
    """

    rows: Floats
    background: Floats
    source: Ints
    factors: int

    def take(self, rows: slice) -> "Game":
        return replace(self, rows=self.rows[rows])

    @property
    def membership(self) -> Floats:
        """(d, p): 1 where an input belongs to a factor."""
        return np.eye(self.factors)[self.source]


def blocks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` items, but at least one, that cover `count` items evenly."""
    pieces = max(1, -(-count // max(1, size)))
    return [slice(count * k // pieces, count * (k + 1) // pieces) for k in range(pieces)]
