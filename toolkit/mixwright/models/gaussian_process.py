"""A Gaussian process that learns a length scale and a bend for each factor, and how rough the response is.

The covariance of two rows is a sum of: RBF terms of several widths over one set of length scales, a
linear term, a term that rows of the same group share, and noise. Their mix is learned, so the process can
be as smooth as an RBF kernel or as rough as a Matérn kernel, yet keeps the product form that exact SHAP
needs.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from ..arrays import Bools, Floats, Ints
from .base import Fit, Model, Training
from .surrogate import Encoding, Kernels, Polynomial, Surrogate, location_and_scale, squared_distances, total

# Each term is the fourth power of the one before, so one exponential serves all.
SHARPNESS = np.array([0.25, 1.0, 4.0, 16.0])
LEAST_NOISE = 1e-6

BLOCK_ROWS = 450
MOST_BLOCKS = 3
MOST_CENTRES = 1500
MOST_ROWS = 20_000  # More than ten for each centre hardly move its weight.


class Hyperparameters(NamedTuple):
    """All positive. The optimiser sees their logarithms end to end."""

    relevance: Floats  # (d,): 1 / (2 · length scale²)
    bend: Floats  # (d,): see Encoding
    variances: Floats  # One for each of the first few of SHARPNESS.
    linear: float
    group: float
    noise: float

    @classmethod
    def unpack(cls, logs: Floats, d: int) -> "Hyperparameters":
        values = np.exp(logs)
        return cls(values[:d], values[d : 2 * d], values[2 * d : -3], *values[-3:])


@dataclass(frozen=True)
class Block:
    """Rows whose likelihood is computed together. Numbers in `Z` run from 0 to 1."""

    Z: Floats
    y: Floats
    same_group: Floats | None  # (n, n) of 0 and 1; None where each row is alone.

    @classmethod
    def of(cls, Z: Floats, y: Floats, groups: Ints) -> "Block":
        shared = len(np.unique(groups)) < len(groups)
        return cls(Z, y, (groups[:, None] == groups) * 1.0 if shared else None)


def warped(Z: Floats, bend: Floats, number: Bools) -> Floats:
    """Numbers bent towards a logarithm and brought back to run from 0 to 1."""
    return np.where(number, np.arcsinh(Z * bend) / np.arcsinh(bend), Z)


def rbf_terms(A: Floats, B: Floats, settings: Hyperparameters) -> Floats:
    """(terms, rows of A, rows of B), each with a variance of 1, for warped inputs."""
    root = np.sqrt(settings.relevance * SHARPNESS[0])
    terms = np.empty((len(settings.variances), len(A), len(B)))
    np.exp(-squared_distances(A * root, B * root), out=terms[0])
    for t in range(1, len(terms)):
        np.maximum(terms[t - 1], 1e-10, out=terms[t])  # Subnormal numbers would be far slower.
        terms[t] *= terms[t]
        terms[t] *= terms[t]
    return terms


def covariance(U: Floats, terms: Floats, same_group: Floats | None, settings: Hyperparameters) -> Floats:
    centred = U - U.mean(axis=0)
    K = np.tensordot(settings.variances, terms, 1)
    K += (settings.linear * centred) @ centred.T
    if same_group is not None:
        K += settings.group * same_group
    K.flat[:: len(K) + 1] += settings.noise + LEAST_NOISE
    return K


def negative_log_likelihood(settings: Hyperparameters, block: Block, number: Bools) -> tuple[float, Floats]:
    """Up to a constant, with its gradient by the logarithms of the settings."""
    U = warped(block.Z, settings.bend, number)
    terms = rbf_terms(U, U, settings)
    factor, _ = lapack.dpotrf(covariance(U, terms, block.same_group, settings).T, lower=1, overwrite_a=1)
    alpha = lapack.dpotrs(factor, block.y, lower=1)[0]
    value = block.y @ alpha / 2 + np.log(np.diag(factor)).sum()
    lower = lapack.dpotri(factor, lower=1, overwrite_c=1)[0]
    W = lower.T + lower  # Twice the derivative by each entry of the covariance: K⁻¹ − ααᵀ.
    W.flat[:: len(W) + 1] /= 2
    W -= np.outer(alpha, alpha)
    return value, _gradient(W, U, terms, block, settings, number) / 2


def _gradient(
    W: Floats, U: Floats, terms: Floats, block: Block, settings: Hyperparameters, number: Bools
) -> Floats:
    G = np.tensordot(-settings.variances * SHARPNESS[: len(terms)], terms, 1)
    G *= W
    pull = G.sum(axis=1)[:, None] * U - G @ U  # Row a, input j: Σ_b G_ab (u_aj − u_bj).
    centred = U - U.mean(axis=0)
    along = W @ centred
    by_input = 4 * settings.relevance * pull + 2 * settings.linear * (along - along.mean(axis=0))
    bend, Z = settings.bend, block.Z
    by_bend = bend * (Z / np.hypot(1, Z * bend) - U / np.hypot(1, bend)) / np.arcsinh(bend)
    group = 0.0 if block.same_group is None else np.vdot(W, block.same_group)
    return np.concatenate(
        [
            2 * settings.relevance * (pull * U).sum(axis=0),
            number * (by_input * by_bend).sum(axis=0),
            settings.variances * (terms.reshape(len(terms), -1) @ W.ravel()),
            [settings.linear * np.vdot(along, centred), settings.group * group, settings.noise * np.trace(W)],
        ]
    )


@dataclass(frozen=True)
class Prior:
    """A normal prior on the logarithm of each setting.

    It expects nearly straight axes, and length scales that grow with the number of factors. `variances` has
    the mean and SD for each RBF term, from the widest on.
    """

    relevance_sd: float
    bend_sd: float
    variances: tuple[tuple[float, float], ...]

    def moments(self, number: Bools, factors: int) -> tuple[Floats, Floats]:
        """The mean and SD of each setting, in the order of Settings."""
        relevance = [(np.log((4.0 if each else 0.5) / factors), self.relevance_sd) for each in number]
        linear, group, noise = (-1.0, 2.0), (-3.0, 3.0), (-3.0, 3.0)
        pairs = np.array(
            [*relevance, *[(0.0, self.bend_sd)] * len(number), *self.variances, linear, group, noise]
        )
        return pairs[:, 0], pairs[:, 1]


class GaussianProcess(Model):
    """The settings maximise the marginal likelihood times a weak prior, so it needs no tuning.

    To keep the cost near linear, the likelihood is that of up to MOST_BLOCKS independent blocks of rows, and
    past MOST_CENTRES rows the kernels are centred on a random subset of them.
    """

    name = "gp"
    label = "Gaussian process"
    favour = 6.0  # On lab tables it is the best model more often than all others together.
    prior: ClassVar[Prior] = Prior(1.5, 1.5, ((0.0, 2.0), (-1.5, 2.0), (-3.0, 2.0), (-4.0, 2.0)))

    def __init__(self, random_state: int = 42) -> None:
        self.random_state = random_state

    def summary(self, rows: int) -> str:
        text = (
            f"a linear trend, {len(self.prior.variances)} RBF kernels of different widths, a term shared "
            "within a group, and noise, with a length scale and a bend towards the logarithm for each "
            "factor, set by maximum a posteriori"
        )
        if rows > BLOCK_ROWS:
            text += f" on up to {MOST_BLOCKS} blocks of at most {BLOCK_ROWS} rows"
        if rows > MOST_CENTRES:
            text += (
                f"; past {MOST_CENTRES} training rows it was approximated by a subset of that many regressors"
            )
        if rows > MOST_ROWS:
            text += f", fitted to {MOST_ROWS:,} random rows"
        return text

    def train(self, data: Training) -> Fit:
        encoding = Encoding.fit(data.X, data.schema.counts, "range")
        centre, scale = location_and_scale(data.Y)
        Z, y = encoding.apply(data.X), (data.Y[:, 0] - centre) / scale
        number, random = encoding.level < 0, np.random.default_rng(self.random_state)
        blocks = [
            Block.of(Z[rows], y[rows], data.groups[rows]) for rows in likelihood_blocks(data.groups, random)
        ]
        settings = most_probable(blocks, number, *self.prior.moments(number, len(data.schema.names)))
        U = warped(Z, settings.bend, number)
        if len(U) <= MOST_CENTRES:
            centres, weights, slopes = _exact(U, y, data.groups, settings)
        else:
            if len(U) > MOST_ROWS:
                U, y = U[rows := random.permutation(len(U))[:MOST_ROWS]], y[rows]
            centres, weights, slopes = _on_subset(U, y, settings, random)
        # Encoding divides by the bend where `warped` divides by its asinh.
        bend = np.where(number, settings.bend, 0)
        stretch = np.where(number, settings.bend / np.arcsinh(settings.bend), 1)
        encoding = replace(encoding, bend=bend)
        used = settings.variances > 1e-4 * settings.noise
        gammas = np.outer(SHARPNESS[: len(used)], settings.relevance * stretch**2)
        kernels = Kernels(centres / stretch, gammas[used], np.outer(settings.variances, weights)[used])
        plane = Polynomial(slopes * stretch, np.zeros((len(slopes), len(slopes))))
        offset = centre - scale * (U.mean(axis=0) @ slopes)
        parts = [
            Surrogate.of(encoding, kernels, offset, scale),
            Surrogate.of(encoding, plane, 0 * offset, scale),
        ]
        return Fit(total(parts))


class SmoothProcess(GaussianProcess):
    """The same process under a firmer prior. It errs where the flexible one does not, so they blend well."""

    name = "gp-smooth"
    label = "Smooth Gaussian process"
    favour = 3.0
    prior = Prior(0.7, 1.0, ((0.0, 2.0), (-4.0, 0.3)))

    def summary(self, rows: int) -> str:
        return (
            f"{super().summary(rows)}; its prior prefers a smooth response and length scales that are alike"
        )


def likelihood_blocks(groups: Ints, random: np.random.Generator) -> list[Ints]:
    """Random blocks of rows that keep groups together as far as they can."""
    _, positions = np.unique(groups, return_inverse=True)
    rows = np.argsort(random.permutation(positions.max() + 1)[positions], kind="stable")
    return np.array_split(rows, -(-len(rows) // BLOCK_ROWS))[:MOST_BLOCKS]


def most_probable(blocks: list[Block], number: Bools, mean: Floats, sd: Floats) -> Hyperparameters:
    def objective(steps: Floats) -> tuple[float, Floats]:
        settings = Hyperparameters.unpack(mean + steps, len(number))
        values, gradients = zip(*(negative_log_likelihood(settings, b, number) for b in blocks), strict=True)
        return sum(values) + ((steps / sd) ** 2).sum() / 2, sum(gradients) + steps / sd**2

    # The upper bound, with LEAST_NOISE, keeps the covariance positive definite in float64.
    bounds = [(-12.0, 7.0)] * len(mean)
    options = {"maxiter": 60, "ftol": 1e-4, "gtol": 0.05, "maxcor": 20}
    best = minimize(objective, 0 * mean, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return Hyperparameters.unpack(mean + best.x, len(number))


def _exact(U: Floats, y: Floats, groups: Ints, settings: Hyperparameters) -> tuple[Floats, Floats, Floats]:
    """The centres, their weights and the linear term's slopes, for a row of a group not seen before."""
    K = covariance(U, rbf_terms(U, U, settings), Block.of(U, y, groups).same_group, settings)
    alpha = np.linalg.solve(K, y)
    centres, positions = np.unique(U, axis=0, return_inverse=True)
    return centres, np.bincount(positions, alpha), settings.linear * (U - U.mean(axis=0)).T @ alpha


def _on_subset(
    U: Floats, y: Floats, settings: Hyperparameters, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """The subset-of-regressors approximation of `_exact`, which still learns from every row."""
    centres = random.permutation(np.unique(U, axis=0))[:MOST_CENTRES]
    m, noise = len(centres), settings.noise + settings.group + LEAST_NOISE

    middle, space = U.mean(axis=0), np.empty((MOST_CENTRES, m + U.shape[1]))

    def basis(rows: Floats) -> Floats:
        """It overwrites the last one. Small steps stay in the processor's cache, and need no new memory."""
        for k in range(0, len(rows), 16):
            terms = rbf_terms(rows[k : k + 16], centres, settings)
            space[k : k + terms.shape[1], :m] = np.tensordot(settings.variances, terms, 1)
        space[: len(rows), m:] = rows - middle
        return space[: len(rows)]

    normal, moments = np.zeros((space.shape[1],) * 2), np.zeros(space.shape[1])
    normal[:m, :m] = noise * basis(centres)[:, :m]
    for start in range(0, len(U), len(space)):
        own = basis(U[start : start + len(space)])
        normal += own.T @ own
        moments += own.T @ y[start : start + len(space)]
    ridge = np.full(len(normal), noise / settings.linear)
    ridge[:m] = 1e-13 * np.trace(normal)
    coefficients = np.linalg.solve(normal + np.diag(ridge), moments)
    return centres, coefficients[:m], coefficients[m:]
