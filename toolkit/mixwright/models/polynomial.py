"""Least-squares baselines: the mean, a plane and a quadratic response surface."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.linalg import lstsq

from ..arrays import Ints
from ..stats.surface import products_of
from .base import Fit, Model, Training
from .surrogate import Encoding, Polynomial, Surrogate

Form = Annotated[
    Literal["quadratic", "parallel", "additive", "linear"],
    Field(description='"quadratic", "parallel", "additive" or "linear"'),
]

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
        coefficients = lstsq(terms - centre, y - y.mean(), cond=1e-7, lapack_driver="gelsy")[0]
        width = Z.shape[1]
        quadratic = np.zeros((width, width))
        quadratic[first, second] = coefficients[width:]
        form = Polynomial(coefficients[:width], quadratic)
        surrogate = Surrogate.of(encoding, form, y.mean() - centre @ coefficients, np.ones(1))
        free = encoding.level != 0  # One level of each category follows from the others.
        return Fit(surrogate, parameters=int(1 + free.sum() + (free[first] & free[second]).sum()))


class Quadratic(Linear):
    """The response surface of the describe stage, as a model. `form` is one of that stage's FORMS.

    Past MOST_TERMS terms, the products that involve a category are left out.
    """

    name = "quadratic"
    label = "Quadratic surface"
    about = "least squares on each factor, its square and the products of two"

    def __init__(self, form: Form = "quadratic") -> None:
        self.form = form

    def products(self, encoding: Encoding) -> tuple[Ints, Ints]:
        number = encoding.level < 0
        pairs = products_of(self.checked_options().form, encoding.source, number, number)
        return (
            pairs if len(pairs[0]) <= MOST_TERMS else products_of("parallel", encoding.source, number, number)
        )
