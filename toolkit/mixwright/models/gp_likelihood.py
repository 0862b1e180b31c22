"""The Gaussian process's covariance, and the posterior density of its settings with its gradient.

The covariance of two rows is a sum of: RBF terms of several widths over one set of length scales, a
linear term, a term that rows of the same group share, and noise. Their mix is learned, so the process can
be as smooth as an RBF kernel or as rough as a Matérn kernel, yet keeps the product form that exact SHAP
needs.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import Bools, Floats, Ints
from .forms import squared_distances

# Each term is the fourth power of the one before, so one exponential serves all.
SHARPNESS = np.array([0.25, 1.0, 4.0, 16.0])
LEAST_NOISE = 1e-6


class Settings(NamedTuple):
    """All positive. The optimiser sees their logarithms end to end."""

    relevance: Floats  # (d,): 1 / (2 · length scale²)
    bend: Floats  # (d,): see Encoding
    variances: Floats  # One for each of the first few of SHARPNESS.
    linear: float
    group: float
    noise: float

    @classmethod
    def unpack(cls, logs: Floats, d: int) -> "Settings":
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


def rbf_terms(A: Floats, B: Floats, settings: Settings) -> Floats:
    """(terms, rows of A, rows of B), each with a variance of 1, for warped inputs."""
    root = np.sqrt(settings.relevance * SHARPNESS[0])
    terms = np.empty((len(settings.variances), len(A), len(B)))
    np.exp(-squared_distances(A * root, B * root), out=terms[0])
    for t in range(1, len(terms)):
        np.maximum(terms[t - 1], 1e-10, out=terms[t])  # Subnormal numbers would be far slower.
        terms[t] *= terms[t]
        terms[t] *= terms[t]
    return terms


def covariance(U: Floats, terms: Floats, same_group: Floats | None, settings: Settings) -> Floats:
    centred = U - U.mean(axis=0)
    K = np.tensordot(settings.variances, terms, 1)
    K += (settings.linear * centred) @ centred.T
    if same_group is not None:
        K += settings.group * same_group
    K.flat[:: len(K) + 1] += settings.noise + LEAST_NOISE
    return K


def negative_log_likelihood(settings: Settings, block: Block, number: Bools) -> tuple[float, Floats]:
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


def _gradient(W: Floats, U: Floats, terms: Floats, block: Block, settings: Settings, number: Bools) -> Floats:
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
