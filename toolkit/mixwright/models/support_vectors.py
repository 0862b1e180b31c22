"""Support vector regression with an RBF kernel."""

import warnings
from typing import Literal

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVR

from .base import Fit, Model, Range, Training
from .surrogate import Encoding, Kernels, Surrogate, location_and_scale


class SupportVectors(Model):
    """scikit-learn's SVR on standardised factors and, unless `scale_response` is off, response.

    The solver stops after `steps_per_row` steps for each row. A large C would otherwise take a hundred
    times longer to polish a fit that no longer changes.
    """

    name = "svr"
    label = "Support vector regression"
    about = "an RBF kernel on standardised factors"
    most_rows = 1500
    space = {
        "C": Range(0.1, 1000.0, log=True),
        "gamma": Range(0.001, 10.0, log=True),
        "epsilon": Range(0.01, 1.0),
    }
    shortlist = (
        {"C": 10.0},
        {"C": 10.0, "gamma": 0.03},
        {"C": 100.0, "gamma": 0.03},
        {"C": 100.0, "gamma": 0.01},
    )

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | Literal["scale"] = "scale",
        epsilon: float = 0.1,
        scale_response: bool = True,
        steps_per_row: int = 30,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon
        self.scale_response = scale_response
        self.steps_per_row = steps_per_row

    def train(self, data: Training) -> Fit:
        encoding = Encoding.fit(data.X, data.schema.counts)
        Z = encoding.apply(data.X)
        centre, scale = location_and_scale(data.Y, "standard" if self.scale_response else "none")
        gamma = 1 / (Z.shape[1] * (Z.var() or 1)) if self.gamma == "scale" else self.gamma
        steps = self.steps_per_row * max(len(Z), 500)
        with warnings.catch_warnings(), config_context(assume_finite=True):
            warnings.simplefilter("ignore", ConvergenceWarning)
            svr = SVR(C=self.C, gamma=gamma, epsilon=self.epsilon, max_iter=steps)
            svr.random_state = 0  # Unused by the solver, but drawn from NumPy's global state if unset.
            svr.fit(Z, (data.Y[:, 0] - centre) / scale)
        form = Kernels(svr.support_vectors_, np.full((1, Z.shape[1]), float(gamma)), svr.dual_coef_)
        return Fit(Surrogate.of(encoding, form, centre + scale * svr.intercept_, scale))
