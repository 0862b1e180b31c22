"""How far new measurements fall from a model's predictions: by where they lie, and to which side."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from ..arrays import Floats
from .surrogate import Encoding, squared_distances

KNOTS = (0.05, 0.35, 0.65, 0.95)  # Quantiles of the predictions, between which the error's size is linear.
# The prior SD of each coefficient of the log of the error's size: of the leverage's power, of each knot, and
# of the difference between the two sides at a knot. A handful of errors cannot move them far.
POWER_SD, KNOT_SD, SIDE_SD = 0.3, 0.4, 0.15
FEWEST_FOR_QUANTILE = 50  # Groups. With fewer, the tail's quantile rests on under five errors.
TAILS = np.array([2.0, 3, 5, 10, 30])  # Degrees of freedom to choose from.


@dataclass(frozen=True)
class Tiers:
    """Four kernels on coded factors: main effects, products of two factors, squares, and an RBF."""

    encoding: Encoding
    gamma: float

    @classmethod
    def fit(cls, X: Floats, counts: Sequence[int]) -> "Tiers":
        """Numbers run from −1 to 1, and the columns of a category sum to 0."""
        coding = Encoding.fit(X, counts, "range")
        number, sizes = coding.level < 0, np.maximum(np.array(counts)[coding.source], 1)
        centre = np.where(number, coding.centre + coding.scale / 2, 1 / sizes)
        coding = replace(coding, centre=centre, scale=np.where(number, coding.scale / 2, np.sqrt(0.5)))
        return cls(coding, 1 / (2 * coding.apply(X).var(axis=0).sum() or 1))

    def between(self, A: Floats, B: Floats) -> Floats:
        """(4, a, b) from coded rows."""
        number, linear = self.encoding.level < 0, A @ B.T
        squares = A[:, number] ** 2 @ B[:, number].T ** 2
        within = sum((A[:, own] @ B[:, own].T) ** 2 for own in self._categories())
        smooth = np.exp(-self.gamma * squared_distances(A, B))
        return np.array([linear, (linear**2 - squares - within) / 2, squares, smooth])

    def diagonal(self, A: Floats) -> Floats:
        """(4, a): each row with itself."""
        linear, squares = (A**2).sum(axis=1), (A[:, self.encoding.level < 0] ** 4).sum(axis=1)
        within = sum((A[:, own] ** 2).sum(axis=1) ** 2 for own in self._categories())
        return np.array([linear, (linear**2 - squares - within) / 2, squares, np.ones(len(A))])

    def _categories(self) -> list[np.ndarray]:
        source = self.encoding.source
        return [source == j for j in np.unique(source[self.encoding.level >= 0])]


@dataclass(frozen=True)
class Leverage:
    """How little the studied rows say about a row: smooth between them, and rising beyond them.

    The kernel is `level` plus the `weights` of the tiers, in units of the noise's variance. `inverse` is that
    of the covariance of the `centres`.
    """

    tiers: Tiers
    weights: Floats
    level: float
    centres: Floats
    inverse: Floats

    def variance(self, X: Floats) -> Floats:
        """Of a new measurement about the fit, over that of the noise: 1 + h, as in least squares."""
        Z, explained = self.tiers.encoding.apply(X), []
        for rows in np.array_split(Z, 1 + len(Z) // 500):
            across = self.level + np.tensordot(self.weights, self.tiers.between(rows, self.centres), 1)
            explained.append(((across @ self.inverse) * across).sum(axis=1))
        return 1 + np.maximum(
            self.level + self.weights @ self.tiers.diagonal(Z) - np.concatenate(explained), 0
        )


@dataclass(frozen=True)
class Band:
    """Errors on the link's scale: Student's t with `df`, with its own scale below and above the prediction.

    Each scale is `below` or `above`, interpolated between the predictions at `knots`, times the leverage's
    variance to the `power`.
    """

    knots: Floats = field(default_factory=lambda: np.zeros(1))
    below: Floats = field(default_factory=lambda: np.ones(1))
    above: Floats = field(default_factory=lambda: np.ones(1))
    power: float = 0.0
    df: float = 30.0

    @classmethod
    def calibrate(
        cls, errors: Floats, predicted: Floats, variance: Floats, coverage: float, groups: int, df: float
    ) -> "Band":
        """From out-of-fold errors (measured − predicted), each with the leverage's variance in its fold.

        `groups` counts the independent ones. With many, the interval holds the share `coverage` of the errors
        (it is cross-conformal). With few, it rests on their mean square, which has `df` degrees of freedom.
        """
        if not errors.any():
            return cls(below=np.zeros(1), above=np.zeros(1))
        knots = np.unique(np.quantile(predicted, KNOTS))
        hats = np.column_stack([np.interp(predicted, knots, own) for own in np.eye(len(knots))])
        # No error at all is one at a limit, from which the measurement could only have come inwards.
        side = np.where(errors == 0, np.sign(np.median(predicted) - predicted), np.sign(errors))
        worth = (
            np.sqrt(groups * min(len(errors), 3 * groups)) / len(errors)
            if groups >= FEWEST_FOR_QUANTILE
            else groups**2 / FEWEST_FOR_QUANTILE / len(errors)
        )
        power, level, tilt = _log_sizes(np.abs(errors), np.log(variance), hats, side, worth)
        sizes = np.abs(errors) / (np.exp(hats @ level + side * (hats @ tilt)) * variance**power)
        scale, df = (
            _conformal(sizes, coverage, groups)
            if groups >= FEWEST_FOR_QUANTILE
            else (np.sqrt(np.mean(sizes**2)), df)
        )
        return cls(knots, scale * np.exp(level - tilt), scale * np.exp(level + tilt), power, df)

    def scales(self, predicted: Floats, variance: Floats) -> Floats:
        """(2, n): below and above."""
        logs = np.log(np.maximum([self.below, self.above], 1e-300))
        return np.exp([np.interp(predicted, self.knots, own) for own in logs]) * variance**self.power

    def quantile(self, share: Floats | float, predicted: Floats, variance: Floats) -> Floats:
        """The value that this share of new measurements stay under."""
        t, (below, above) = stdtrit(self.df, share), self.scales(predicted, variance)
        return predicted + t * np.where(t < 0, below, above)

    def share_under(self, value: float, predicted: Floats, variance: Floats) -> Floats:
        """The inverse of `quantile`."""
        gap, (below, above) = value - predicted, self.scales(predicted, variance)
        with np.errstate(over="ignore"):
            return stdtr(self.df, gap / np.where(gap < 0, below, above))


def _log_sizes(
    sizes: Floats, log_variance: Floats, hats: Floats, side: Floats, worth: float
) -> tuple[float, Floats, Floats]:
    """A log-linear fit of the errors' mean size, by penalised scoring. Each error counts as `worth` of one.

    The leverage's power starts from ½, which is exact for least squares, and is kept between 0 and 1.
    """
    count, centred = hats.shape[1], log_variance - log_variance.mean()
    terms = np.column_stack([np.ones(len(sizes)), centred, hats, side[:, None] * hats])
    penalty = np.diag(np.repeat([1e-9, POWER_SD**-2, KNOT_SD**-2, SIDE_SD**-2], [1, 1, count, count]))
    relative = sizes / np.exp(centred / 2)
    relative, steps = relative / relative.mean(), np.zeros(terms.shape[1])
    curvature = np.linalg.inv(worth * terms.T @ terms + penalty)
    for _ in range(12):
        # The cap keeps one gross error from setting the width of its whole neighbourhood.
        surprise = np.minimum(relative / np.exp(terms @ steps), 5) - 1
        steps += curvature @ (worth * terms.T @ surprise - penalty @ steps)
    return float(np.clip(0.5 + steps[1], 0, 1)), steps[2 : 2 + count], steps[2 + count :]


def _conformal(sizes: Floats, coverage: float, groups: int) -> tuple[float, float]:
    """The scale and df of the t that holds `coverage` of the errors, and is nearest them at the median too.

    Even the largest of n errors holds only n/(n + 1) of new ones. Past that, the t's own tail takes over.
    """
    held = min(coverage, groups / (groups + 1))
    middle, outer = np.quantile(sizes, [0.5, min(1.0, held * (groups + 1) / groups)])
    scales = outer / stdtrit(TAILS, (1 + held) / 2)
    best = np.abs(scales * stdtrit(TAILS, 0.75) - middle).argmin()
    return float(scales[best]), float(TAILS[best])
