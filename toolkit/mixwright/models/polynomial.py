"""Least-squares baselines: the mean, a plane and a quadratic response surface."""

import numpy as np
from scipy.linalg import lstsq

from ..arrays import Ints
from .base import Fit, Model, Training
from .surrogate import Encoding, Polynomial, Surrogate

MOST_TERMS = 1500


class Mean(Model):
    """Predicts the training mean: what any model has to beat."""

    name = "mean"
    label = "Mean"
    about = "the mean of the training rows"

    def train(self, data: Training) -> Fit:
        return Fit(Surrogate(data.Y.mean(axis=0)), parameters=1)


class Linear(Model):
    """Ordinary least squares. Where the data do not fix the coefficients, it takes the smallest."""

    name = "linear"
    label = "Linear model"
    about = "least squares on each factor"

    def products(self, encoding: Encoding) -> tuple[Ints, Ints]:
        """The pairs of inputs whose products are terms too."""
        return np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64)

    def train(self, data: Training) -> Fit:
        encoding = Encoding.fit(data.X, data.schema.counts)
        Z, y = encoding.apply(data.X), data.Y[:, 0]
        first, second = self.products(encoding)
        terms = np.hstack([Z, Z[:, first] * Z[:, second]])
        centre = terms.mean(axis=0)
        # The cut-off treats a mixture's total as constant although its parts were rounded.
        coefficients = lstsq(terms - centre, y - y.mean(), cond=1e-7, lapack_driver="gelsy")[0]
        width = Z.shape[1]
        quadratic = np.zeros((width, width))
        quadratic[first, second] = coefficients[width:]
        form = Polynomial(coefficients[:width], quadratic)
        surrogate = Surrogate.of(encoding, form, y.mean() - centre @ coefficients, np.ones(1))
        free = encoding.level != 0  # One level of each category follows from the others.
        return Fit(surrogate, parameters=int(1 + free.sum() + (free[first] & free[second]).sum()))


class Quadratic(Linear):
    """The response surface: each factor, each number's square, and each product of two factors.

    Past MOST_TERMS terms, the products that involve a category are left out.
    """

    name = "quadratic"
    label = "Quadratic surface"
    about = "least squares on each factor, its square and the products of two"

    def products(self, encoding: Encoding) -> tuple[Ints, Ints]:
        first, second = np.triu_indices(len(encoding.source))
        numbers = (encoding.level[first] < 0) & (encoding.level[second] < 0)
        wanted = numbers | (encoding.source[first] != encoding.source[second])
        kept = wanted if wanted.sum() <= MOST_TERMS else numbers
        return first[kept], second[kept]
