"""A quadratic needs only the background's mean and covariance."""

import numpy as np

from ...arrays import Floats
from ...models.forms import Polynomial
from ..game import Game


def credit(form: Polynomial, game: Game) -> Floats:
    """(n, p, p)."""
    mean, membership = game.background.mean(axis=0), game.membership
    shift, centred = game.rows - mean, game.background - mean
    curvature = form.quadratic + form.quadratic.T
    shared = membership.T @ (curvature * (centred.T @ centred / len(centred))) @ membership
    products = [(shift[:, own] @ curvature[own] * shift) @ membership for own in membership.T == 1]
    result = (np.stack(products, axis=1) + shared) / 2
    slope = form.linear + (game.rows + mean) @ curvature / 2
    diagonal = np.arange(game.factors)
    result[:, diagonal, diagonal] = (shift * slope) @ membership - shared.sum(axis=1) / 2
    return result
