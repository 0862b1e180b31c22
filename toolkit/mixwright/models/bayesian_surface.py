"""A response surface whose order the data choose, by averaging over orders in proportion to their evidence.

Its prior has four tiers: main effects, products of two factors, squares, and a smooth remainder. Each mix of
their variances takes one eigendecomposition, which then serves any noise level and any response. That makes
it the model for small designs, and a quick probe of any table: for the scale, gaps, bad cells and leverage.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import logsumexp, softmax

from ..arrays import Floats, Ints
from ..stats.groups import Groups, settings_of
from .base import Fit, Model, Training
from .intervals import Leverage, Tiers
from .polynomial import Form
from .surrogate import Kernels, Polynomial, Surrogate, total

# Posterior odds are raised to this power, which all but picks the likeliest mix and blends only near ties. A
# plain average would shrink clear effects wherever the error has just two or three degrees of freedom.
SHARPENING = 3
MOST_POINTS = 200  # An eigendecomposition of this size takes a few milliseconds.
# A tier's variance, against 1 for the main effects: absent, slight, substantial or dominant.
_SIZES = (0.0, 0.03, 0.3, 3.0)
_EVERY_MIX = np.array([(1, *sizes) for sizes in product(_SIZES, repeat=3)])

# The odds against a tier that a design was not made to estimate. It was chosen for an order that should
# suffice.
_UNPLANNED = 30
_FEW_MIXES = np.array([(1, 0, 0, 0), (1, 0.3, 0.3, 0), (1, 0.1, 0.3, 0.3), (1, 0.3, 1, 10)])
# The noise's variance over the signal's. Its prior is a wide t on the logarithm, round an R² of 0.97.
_NOISE = np.geomspace(1e-7, 1e3, 41)
_NOISE_ODDS = (1 + np.log(_NOISE / 0.03) ** 2 / 25) ** -2.5


class Posterior:
    """Of the surface on `X`. Rows with the same settings and group are one point, at their mean.

    `form` is the fullest that a design can estimate. Without one, only a few mixes are tried.
    """

    def __init__(self, data: Training, form: str | None = None) -> None:
        self.X, self.groups = data.X, data.groups
        self.point = _points(data.X, data.groups)
        self.first = np.unique(self.point, return_index=True)[1][int(self.point.min() < 0) :]
        self.tiers = Tiers.fit(data.X[self.first], data.schema.counts)
        self.Z = self.tiers.encoding.apply(data.X[self.first])
        self.kernels = self.tiers.between(self.Z, self.Z)
        centred = self.kernels - self.kernels.mean(axis=1, keepdims=True)
        centred -= centred.mean(axis=2, keepdims=True)
        variances = np.trace(centred, axis1=1, axis2=2) / len(self.Z)
        present = variances > 1e-9
        mixes, odds = (_EVERY_MIX, _odds(form)) if form else (_FEW_MIXES, np.ones(len(_FEW_MIXES)))
        mixes, same = np.unique(mixes * present, axis=0, return_inverse=True)
        self.prior = np.log(np.bincount(same, odds))[:, None] + np.log(_NOISE_ODDS)
        # Each mix has a variance of 1 over the points.
        self.mixes = mixes / np.maximum(mixes.sum(axis=1, keepdims=True), 1) / np.where(present, variances, 1)
        values, self.vectors = np.linalg.eigh(np.tensordot(self.mixes, centred, 1))
        self.spectrum = 1 + np.maximum(values, 0)[:, None] / _NOISE[:, None]  # (mixes, noises, points)

    def means(self, y: Floats) -> Floats:
        """(points,) from a value for each row."""
        return np.bincount(self.point + 1, y)[1:] / np.bincount(self.point + 1)[1:]

    def given(self, y: Floats) -> "FittedSurface":
        return FittedSurface(self, self.means(y))


def _points(X: Floats, groups: Ints) -> Ints:
    """Each row's point, or −1 for a row that a large table can spare."""
    point = settings_of(np.column_stack([groups, X]))
    if point.max() >= MOST_POINTS:
        point = settings_of(X)
    count = point.max() + 1
    kept = np.sort(np.random.default_rng(0).permutation(count)[:MOST_POINTS])
    return np.where(np.isin(point, kept), np.searchsorted(kept, point), -1)


def _odds(form: str) -> Floats:
    planned = np.array([True, form in ("quadratic", "parallel"), form != "linear", False])
    # Absence has the odds of two of the three sizes, so that a tie goes to the simpler surface.
    return np.where(_EVERY_MIX == 0, 2, np.where(planned, 1, 1 / _UNPLANNED)).prod(axis=1)


@dataclass(frozen=True)
class FittedSurface:
    """`y` has a value for each point."""

    posterior: Posterior
    y: Floats

    @cached_property
    def _along(self) -> Floats:
        return ((self.y - self.y.mean()) @ self.posterior.vectors)[:, None]

    @cached_property
    def _log_odds(self) -> Floats:
        """(mixes, noises), with the intercept and the noise's variance integrated out."""
        spectrum = self.posterior.spectrum
        squares = np.maximum((self._along**2 / spectrum).sum(axis=2), 1e-300)
        return self.posterior.prior - (np.log(spectrum).sum(axis=2) + (len(self.y) - 1) * np.log(squares)) / 2

    @property
    def log_evidence(self) -> float:
        """Up to a constant that is the same for any response on these points."""
        return float(logsumexp(self._log_odds))

    @cached_property
    def _chances(self) -> Floats:
        return softmax(SHARPENING * self._log_odds)

    @cached_property
    def parameters(self) -> float:
        """The effective number, with the intercept."""
        return 1 + float(np.sum(self._chances * (1 - 1 / self.posterior.spectrum).sum(axis=2)))

    def surrogate(self) -> Surrogate:
        posterior, Z, encoding = self.posterior, self.posterior.Z, self.posterior.tiers.encoding
        shrunk = ((self._chances / _NOISE)[..., None] * self._along / posterior.spectrum).sum(axis=1)
        duals = np.einsum("mij,mj->mi", posterior.vectors, shrunk)
        linear, crossed, squared, smooth = posterior.mixes.T @ (duals - duals.mean(axis=1, keepdims=True))
        quadratic = (encoding.source[:, None] != encoding.source) * ((Z.T * crossed) @ Z) / 2
        quadratic += np.diag((encoding.level < 0) * (squared @ Z**2))
        gammas = np.full((1, Z.shape[1]), posterior.tiers.gamma)
        forms = Polynomial(linear @ Z, quadratic), Kernels(Z, gammas, smooth[None])
        surface = total([Surrogate.of(encoding, form, np.zeros(1), np.ones(1)) for form in forms])
        rest = self.y - surface.predict(posterior.X[posterior.first])[:, 0]
        return replace(surface, offset=rest.mean(keepdims=True))

    @cached_property
    def leverage(self) -> Leverage:
        """Under the typical mix and noise."""
        posterior = self.posterior
        noise = np.exp(self._chances.sum(axis=0) @ np.log(np.maximum(_NOISE, 1e-5)))
        weights = self._chances.sum(axis=1) @ posterior.mixes / noise
        level = float(100 * (1 + 1 / noise))  # As good as no prior on the intercept.
        covariance = level + np.tensordot(weights, posterior.kernels, 1) + np.eye(len(self.y))
        return Leverage(posterior.tiers, weights, level, posterior.Z, np.linalg.inv(covariance))

    @cached_property
    def _held_out(self) -> tuple[Floats, Floats]:
        """Each point's error when its group is left out, and that error's variance over the noise's."""
        posterior, inverse, y = self.posterior, self.leverage.inverse, self.y - self.y.mean()
        duals, variances = inverse @ y, 1 / np.diag(inverse)
        errors, groups = duals * variances, Groups(posterior.groups[posterior.first])
        for group in np.flatnonzero((groups.sizes > 1) & (groups.count > 2)):
            own = groups.codes == group
            covariance = np.linalg.inv(inverse[np.ix_(own, own)])
            errors[own], variances[own] = covariance @ duals[own], np.diag(covariance)
        return errors, variances

    @property
    def noise(self) -> float:
        """Its variance."""
        errors, variances = self._held_out
        return float(np.mean(errors**2 / variances))

    def held_out(self) -> tuple[Floats, Floats]:
        """Each row's prediction from the other groups, and the SD of its error."""
        posterior, (errors, variances) = self.posterior, self._held_out
        means, variances = (self.y - errors)[posterior.point], variances[posterior.point]
        if (spared := posterior.point < 0).any():
            means[spared] = self.surrogate().predict(posterior.X[spared])[:, 0]
            variances[spared] = self.leverage.variance(posterior.X[spared])
        return means, np.sqrt(self.noise * variances)


class BayesianSurface(Model):
    """With clear effects it is the least-squares surface of the right order, and with none it is the mean."""

    name = "surface"
    label = "Bayesian response surface"
    about = (
        "main effects, products of two factors, squares and a smooth remainder, each shrunk as far as the "
        "evidence for it is weak, by averaging over their variances and that of the noise"
    )

    favour = 3.0  # As the smooth Gaussian process, which it resembles.

    def __init__(self, form: Form = "quadratic") -> None:
        self.form = form

    def train(self, data: Training) -> Fit:
        fitted = Posterior(data, self.checked_options().form).given(data.Y[:, 0])
        return Fit(fitted.surrogate(), round(fitted.parameters))
