"""The four shapes that a fitted model takes here, as plain arrays.

A form needs none of the library that fitted it. That lets a results folder outlast upgrades, and gives
the explainer a structure to work on. Each maps inputs (n, d) to outputs (n, r); only a network has r > 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": expit,
    "tanh": np.tanh,
}


@dataclass(frozen=True)
class Polynomial:
    """z·linear + zᵀ quadratic z."""

    linear: Floats  # (d,)
    quadratic: Floats  # (d, d)

    def predict(self, Z: Floats) -> Floats:
        return (Z @ self.linear + ((Z @ self.quadratic) * Z).sum(axis=1))[:, None]


@dataclass(frozen=True)
class Kernels:
    """Σ over terms t and centres m of weights[t, m] · exp(−Σ_d gammas[t, d] (z_d − centres[m, d])²)."""

    centres: Floats  # (m, d)
    gammas: Floats  # (t, d)
    weights: Floats  # (t, m)

    def predict(self, Z: Floats) -> Floats:
        total = np.zeros((len(Z), 1))
        step = max(1, 100_000 // max(1, len(self.centres)))  # Blocks that stay in the processor's cache.
        for gamma, weights in zip(self.gammas, self.weights, strict=True):
            rows, centres = Z * np.sqrt(gamma), self.centres * np.sqrt(gamma)
            for start in range(0, len(Z), step):
                distances = squared_distances(rows[start : start + step], centres)
                total[start : start + step, 0] += np.exp(-distances, out=distances) @ weights
        return total


@dataclass(frozen=True)
class Trees:
    """The sum of one leaf's value from each tree. All trees share the node arrays.

    A row goes left where float32(z[feature]) <= threshold, as in scikit-learn. A leaf has left = −1.
    """

    roots: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    value: Floats

    @classmethod
    def from_sklearn(cls, trees: Sequence[Any], weight: float, output: int = 0) -> "Trees":
        """`weight` times the sum of scikit-learn's trees, given as their `tree_` attributes."""
        nodes = [
            (tree.feature, tree.threshold, tree.children_left, tree.children_right, tree.value[:, output, 0])
            for tree in trees
        ]
        return cls.joined(nodes, weight)

    @classmethod
    def joined(cls, trees: Sequence[tuple[Any, Any, Any, Any, Any]], weight: float = 1.0) -> "Trees":
        """From each tree's own (feature, threshold, left, right, value), with its root at 0."""
        feature, threshold, left, right, value = (np.concatenate(each) for each in zip(*trees, strict=True))
        sizes = [len(tree[0]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        start, leaf = np.repeat(roots, sizes), left < 0
        left, right = np.where(leaf, -1, left + start), np.where(leaf, -1, right + start)
        feature = np.where(leaf, 0, feature).astype(np.int64)
        return cls(roots, feature, threshold.astype(float), left, right, value.astype(float) * weight)

    def predict(self, Z: Floats) -> Floats:
        from .tree_walk import sum_leaves  # Numba loads only when a tree is used.

        nodes = (self.roots, self.feature, self.threshold, self.left, self.right, self.value)
        return sum_leaves(np.ascontiguousarray(Z, dtype=np.float32), *nodes)[:, None]


@dataclass(frozen=True)
class Network:
    """Dense layers. Layer k maps h to ACTIVATIONS[activations[k]](h @ weights[k] + biases[k])."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    activations: tuple[str, ...]

    def predict(self, Z: Floats) -> Floats:
        for weights, biases, activation in zip(self.weights, self.biases, self.activations, strict=True):
            Z = ACTIVATIONS[activation](Z @ weights + biases)
        return Z


def squared_distances(A: Floats, B: Floats) -> Floats:
    """Between each row of A and each row of B, by one matrix product."""
    distances = A @ (-2 * B.T)
    distances += (A * A).sum(axis=1)[:, None]
    distances += (B * B).sum(axis=1)
    return np.maximum(distances, 0, out=distances)
