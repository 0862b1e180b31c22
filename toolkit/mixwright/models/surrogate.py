"""A fitted model as a weighted sum of forms, which also covers rescaling, ensembles and blends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import MixwrightError
from ..study.schema import Schema
from .encoding import Encoding
from .forms import Kernels, Network, Polynomial, Trees


@dataclass(frozen=True)
class Foreign:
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


Form = Polynomial | Kernels | Trees | Network | Foreign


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
        return sum((part.predict(X) for part in self.parts), np.tile(self.offset, (len(X), 1)))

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
