"""Bends made-up columns, as little as it can, until they have given statistics."""

import numpy as np
from scipy.linalg import fractional_matrix_power
from scipy.optimize import least_squares

from mixwright.arrays import Floats

ROUNDS = 40


def with_margin(x: Floats, rows: int, low: float, high: float, mean: float, sd: float) -> Floats:
    """A smooth rising function of `x` whose first `rows` values have this range, mean and sample SD."""
    share = np.clip((x - x[:rows].min()) / np.ptp(x[:rows]), 0, 1)

    def bent(logs: Floats) -> Floats:
        a, b = np.exp(logs)
        return low + (high - low) * (1 - (1 - share**a) ** b)  # Kumaraswamy's curve keeps both ends.

    def gaps(logs: Floats) -> list[float]:
        y = bent(logs)[:rows]
        return [(y.mean() - mean) / sd, y.std(ddof=1) / sd - 1]

    return bent(least_squares(gaps, np.zeros(2), xtol=1e-14, gtol=1e-14).x)


def with_correlations(X: Floats, rows: int, target: Floats) -> Floats:
    """The mixture of standardised columns whose first `rows` rows have the `target` correlations."""
    Z = (X - X[:rows].mean(axis=0)) / X[:rows].std(axis=0)
    return Z @ fractional_matrix_power(np.corrcoef(Z[:rows].T), -0.5) @ fractional_matrix_power(target, 0.5)


def calibrated(X: Floats, rows: int, margins: list[list[float]], target: Floats) -> Floats:
    """Each step disturbs the other less every round."""
    for _ in range(ROUNDS):
        mixed = with_correlations(X, rows, target)
        X = np.column_stack([with_margin(x, rows, *own) for x, own in zip(mixed.T, margins, strict=True)])
    return X
