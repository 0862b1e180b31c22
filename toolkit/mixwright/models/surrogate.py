"""A fitted function as plain arrays: a weighted sum of four forms, which also covers ensembles and blends.

A form needs none of the library that fitted it. That lets a results folder outlast upgrades, and gives
the explainer a structure to work on. Each maps inputs (n, d) to outputs (n, r); only a network has r > 1.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from ..arrays import Floats, Ints
from ..errors import MixwrightError
from ..schema import Schema

Scaling = Literal["standard", "range", "none"]

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": expit,
    "tanh": np.tanh,
}


@dataclass(frozen=True)
class Encoding:
    """Maps codes (n, p) to inputs (n, d). Each input depends on one factor, which keeps SHAP exact.

    An input is 1 where its category has `level` and 0 elsewhere, or, where `level` is −1, the number
    itself. It is then shifted by `centre` and divided by `scale`. Where `bend` is not 0 it finally passes
    through asinh(bend·z)/bend, which is a logarithm for large z but is defined everywhere.
    """

    source: Ints
    level: Ints
    centre: Floats
    scale: Floats
    bend: Floats

    @classmethod
    def fit(cls, X: Floats, counts: Sequence[int], scaling: Scaling = "standard") -> "Encoding":
        """Categories become 0/1 columns, and numbers are scaled on the rows of `X`. See Schema.counts."""
        pairs = [(j, level) for j, count in enumerate(counts) for level in range(count) or [-1]]
        source, level = np.array(pairs, dtype=np.int64).T
        centre, scale = location_and_scale(X[:, source], scaling)
        number = level < 0
        return cls(source, level, np.where(number, centre, 0), np.where(number, scale, 1), 0 * centre)

    def apply(self, X: Floats) -> Floats:
        columns = X.take(self.source, axis=1)
        if self.level.max() >= 0:
            columns = np.where(self.level < 0, columns, columns == self.level)
        inputs = (columns - self.centre) / self.scale
        if (bent := self.bend != 0).all():
            inputs = np.arcsinh(inputs * self.bend) / self.bend
        elif bent.any():
            inputs[:, bent] = np.arcsinh(inputs[:, bent] * self.bend[bent]) / self.bend[bent]
        return np.ascontiguousarray(inputs)


def location_and_scale(values: Floats, scaling: Scaling = "standard") -> tuple[Floats, Floats]:
    """Of each column. A constant column gets a scale of 1."""
    if scaling == "none":
        return np.zeros(values.shape[1]), np.ones(values.shape[1])
    spread = np.ptp(values, axis=0)
    if scaling == "range":
        return values.min(axis=0), np.where(spread > 0, spread, 1.0)
    return values.mean(axis=0), np.where(spread > 0, values.std(axis=0), 1.0)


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
        step = max(1, 50_000 // max(1, len(self.centres)))  # Blocks that stay in the processor's cache.
        for start in range(0, len(Z), step):
            for weights, closeness in zip(self.weights, self._terms(Z[start : start + step]), strict=True):
                total[start : start + step, 0] += closeness @ weights
        return total

    def _terms(self, Z: Floats) -> Iterator[Floats]:
        """A term with four times the gammas of the last is its fourth power, which spares an exponential."""
        closeness = np.empty(0)
        for t, gamma in enumerate(self.gammas):
            if t and np.array_equal(gamma, 4 * self.gammas[t - 1]):
                np.maximum(closeness, 1e-10, out=closeness)  # Subnormal numbers would be far slower.
                closeness *= closeness
                closeness *= closeness
            else:
                closeness = squared_distances(Z * np.sqrt(gamma), self.centres * np.sqrt(gamma))
                np.exp(np.negative(closeness, out=closeness), out=closeness)
            yield closeness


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
        from .tree_loops import sum_leaves  # Numba loads only when a tree is used.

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


@dataclass(frozen=True)
class UserForm:
    """A fitted estimator of the user's, fed a data frame of the factors. It is never stored."""

    name: str
    schema: Schema
    estimator: Any = None

    def predict(self, X: Floats) -> Floats:
        if self.estimator is None:
            raise MixwrightError(
                f'The model "{self.name}" is your own estimator, which a results folder does not hold. '
                f'Pass it from Python: results.predict(new, estimators={{"{self.name}": estimator}}).'
            )
        return np.asarray(self.estimator.predict(self.schema.frame(X)), dtype=float).reshape(len(X), -1)


Form = Polynomial | Kernels | Trees | Network | UserForm


@dataclass(frozen=True)
class Part:
    """form(encoding(X)) @ mixing, where `mixing` is (the form's outputs, the responses)."""

    encoding: Encoding
    form: Form
    mixing: Floats

    def predict(self, X: Floats) -> Floats:
        return self.form.predict(self.encoding.apply(X)) @ self.mixing


@dataclass(frozen=True)
class Surrogate:
    """Maps factor codes (n, p) to responses (n, r) in their own units: offset + the sum of the parts."""

    offset: Floats
    parts: tuple[Part, ...] = ()

    @classmethod
    def of(cls, encoding: Encoding, form: Form, centre: Floats, scale: Floats) -> "Surrogate":
        """From a form that was fitted to (y − centre) / scale."""
        return cls(np.atleast_1d(centre), (Part(encoding, form, np.diag(np.atleast_1d(scale))),))

    def predict(self, X: Floats) -> Floats:
        return sum((part.predict(X) for part in self.parts), self.offset + np.zeros((len(X), 1)))

    def mapped(self, matrix: Floats) -> "Surrogate":
        """The surrogate that predicts `self.predict(X) @ matrix`."""
        parts = [replace(part, mixing=part.mixing @ matrix) for part in self.parts]
        return Surrogate(self.offset @ matrix, tuple(part for part in parts if part.mixing.any()))

    def output(self, index: int) -> "Surrogate":
        return self.mapped(np.eye(len(self.offset))[:, [index]])


def total(surrogates: Sequence[Surrogate]) -> Surrogate:
    parts = tuple(part for surrogate in surrogates for part in surrogate.parts)
    return Surrogate(np.sum([surrogate.offset for surrogate in surrogates], axis=0), parts)


def blend(surrogates: Sequence[Surrogate], weights: Sequence[float]) -> Surrogate:
    """The weighted sum of surrogates of the same responses."""
    identity = np.eye(len(surrogates[0].offset))
    return total([each.mapped(weight * identity) for each, weight in zip(surrogates, weights, strict=True)])


def side_by_side(surrogates: Sequence[Surrogate]) -> Surrogate:
    """One surrogate of r responses from r surrogates of one each."""
    identity = np.eye(len(surrogates))
    return total([each.mapped(identity[[k]]) for k, each in enumerate(surrogates)])
