"""What is done to one response's training rows before any model sees them. No step sees a test row."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import erfcx

from ...arrays import Bools, Floats, Ints
from ...models.base import Training
from ...models.bayesian_surface import FittedSurface, Posterior
from ...models.fitted import Scale
from ...models.intervals import Leverage
from ...stats.groups import Groups, settings_of
from ...stats.ties import on_equalities
from .plan import ComparePlan
from .scales import FEWEST_PILED, chosen_scale, limits_of

ROUNDS = 8  # Of the estimates that depend on the fit, and it on them. They settle in about five.
MINOR_GAP = 0.02  # The share of the fit's variance below which a row's missing factors hardly matter.


@dataclass(frozen=True)
class Prepared:
    """`y` is what models are fitted to, for every row: on the link's scale, less its block's `offsets`.

    It is NaN for a row that they should not see. `censored` and `filled` count the training rows that lie
    at a limit and that lack a factor. `df` is what the probing surface leaves for the error.
    """

    scale: Scale
    y: Floats
    offsets: Floats
    leverage: Leverage | None = None
    df: float = 1.0
    censored: int = 0
    filled: int = 0

    def measured_scale(self, z: Floats) -> Floats:
        """From a model's predictions for every row, to the response's own units in each row's block."""
        return self.scale.response(z + self.offsets)


def factors_for(plan: ComparePlan, train: Bools) -> Training:
    """All rows, with their gaps filled, and the training rows moved onto the totals that they keep."""
    data, rows = _filled(plan, train), train & plan.complete
    X = data.X.copy()
    if plan.settings.safeguards and rows.any():
        X[rows] = on_equalities(X[rows], data.schema.numeric)
    return replace(data, X=X)


def _filled(plan: ComparePlan, train: Bools) -> Training:
    """Each gap holds its number's regression on the others, or the commonest level."""
    data, gaps = plan.data, np.isnan(plan.data.X)
    if not gaps.any():
        return data
    known = [own[train & ~np.isnan(own)] for own in data.X.T]
    usual = [
        0.0 if not len(own) else np.bincount(own.astype(int)).argmax() if count else own.mean()
        for own, count in zip(known, data.schema.counts, strict=True)
    ]
    X, numeric = np.where(gaps, np.array(usual), data.X), data.schema.numeric
    Z = (X - usual) / np.maximum(X[train].std(axis=0), 1e-300) * numeric
    for j in np.flatnonzero(gaps.any(axis=0) & numeric):
        rows, others = train & ~gaps[:, j], np.delete(Z, j, axis=1)
        # The ridge is worth a row for each factor, so that chance correlations fill in little.
        normal = others[rows].T @ others[rows] + X.shape[1] * np.eye(others.shape[1])
        slopes = np.linalg.solve(normal, others[rows].T @ (X[rows, j] - usual[j]))
        X[gaps[:, j], j] += others[gaps[:, j]] @ slopes
    return replace(data, X=X)


def prepare(
    plan: ComparePlan, response: str, train: Bools, scale: Scale | None = None, probe: bool = True
) -> Prepared:
    """From the rows of `train`.

    An inner fold is given its split's `scale`, and needs no `probe` for leverage.
    """
    data, column = factors_for(plan, train), plan.responses.index(response)
    y = data.Y[:, column]
    rows, offsets = train & ~np.isnan(y), np.zeros(len(y))
    if not (rows & plan.complete).any():
        return Prepared(scale or Scale(), np.where(plan.complete, y, np.nan), offsets)
    usable = _worth_using(plan, data, y, rows) if (rows & ~plan.complete).any() else plan.complete
    rows, y = rows & usable, np.where(usable, y, np.nan)
    posterior = Posterior(data.take(rows), plan.design_form) if probe else None
    scale = scale or _scale_for(plan, response, y[rows], data.X[rows], posterior)
    z, at_limit = scale.linked(y), _at_limit(y[rows], scale)
    z = np.where(np.isinf(z), np.nan, z)  # A test row may lie outside the domain that the training rows gave.
    if plan.blocks is not None or at_limit.any():
        posterior = posterior or Posterior(data.take(rows), plan.design_form)
        if plan.blocks is not None:
            offsets = _block_offsets(posterior, z[rows], plan.blocks, rows)
            z = z - offsets
        z[rows] = _uncensored(posterior, z[rows], at_limit)
    counts = {"censored": int(np.count_nonzero(at_limit)), "filled": int((rows & ~plan.complete).sum())}
    if not (probe and posterior):
        return Prepared(scale, z, offsets)
    fitted = posterior.given(z[rows])
    blocks = 1 if plan.blocks is None else len(np.unique(plan.blocks[rows]))
    df = max(1.0, min(len(fitted.y), Groups(data.groups[rows]).count) - fitted.parameters - blocks + 1)
    return Prepared(scale, z, offsets, fitted.leverage, df, **counts)


def _scale_for(plan: ComparePlan, response: str, y: Floats, X: Floats, posterior: Posterior | None) -> Scale:
    stated = plan.spec.responses[response]
    transform = "none" if stated.transform == "auto" and not plan.settings.safeguards else stated.transform
    inferred = plan.settings.safeguards or stated.range or transform == "logit"
    limits = limits_of(plan.spec, response, y, settings_of(X)) if inferred else Scale()
    return chosen_scale(transform, limits, y, posterior) if posterior and np.ptp(y) else limits


def _at_limit(y: Floats, scale: Scale) -> Floats:
    """−1 for a row among several at the floor, 1 at the ceiling, and 0 between."""
    floor, ceiling = (own * (own.sum() >= FEWEST_PILED) for own in (y == scale.low, y == scale.high))
    return np.zeros(len(y)) if (floor | ceiling).all() else 1.0 * ceiling - floor


def _uncensored(posterior: Posterior, z: Floats, side: Floats) -> Floats:
    """Each value at a limit becomes what is expected without that limit, as in a Tobit model."""
    latent = z
    for _ in range(ROUNDS if side.any() else 0):
        mean, sd = posterior.given(latent).held_out()
        sd = np.maximum(sd, 1e-9 * np.ptp(z))
        # The mean of a normal beyond the limit, by the inverse Mills ratio.
        beyond = mean + side * sd * np.sqrt(2 / np.pi) / erfcx(side * (z - mean) / sd / np.sqrt(2))
        latent = np.where(side == 0, z, beyond)
    return latent


def _block_offsets(posterior: Posterior, z: Floats, blocks: Ints, rows: Bools) -> Floats:
    """Of every row's block from the average block, by generalised least squares. An unseen block has none."""
    members = np.eye(blocks.max() + 1)[blocks[rows]]
    shares = np.column_stack([posterior.means(own) for own in members.T])
    offsets = np.zeros(members.shape[1])
    for _ in range(ROUNDS):
        inverse = posterior.given(z - members @ offsets).leverage.inverse
        normal = shares.T @ inverse @ shares + 0.01 * np.eye(len(offsets))  # Blocks differ by up to ten SDs.
        offsets = np.linalg.solve(normal, shares.T @ inverse @ posterior.means(z - z.mean()))
    seen = members.any(axis=0)
    return np.where(seen, offsets - offsets[seen].mean(), 0)[blocks]


def _worth_using(plan: ComparePlan, data: Training, y: Floats, rows: Bools) -> Bools:
    """Complete rows, those with minor gaps too, or all: whichever predicts the complete ones best."""

    def probed(among: Bools) -> FittedSurface:
        return Posterior(data.take(rows & among)).given(y[rows & among])

    def error(among: Bools) -> float:
        errors = probed(among).held_out()[0] - y[rows & among]
        return float(np.mean(errors[plan.complete[rows & among]] ** 2))

    every = np.ones(len(y), dtype=bool)
    surface, X = probed(every).surrogate(), data.X[rows]
    shuffled, whole = np.random.default_rng(0).permutation(X), surface.predict(X)
    effects = np.array(
        [
            np.var(surface.predict(np.where(own, shuffled, X)) - whole)
            for own in np.eye(X.shape[1], dtype=bool)
        ]
    )
    minor = np.isnan(plan.data.X) @ effects <= MINOR_GAP * effects.sum()
    # Too few complete rows cannot judge, nor be modelled alone.
    options = [minor, every] if (rows & plan.complete).sum() < 3 else [plan.complete, minor, every]
    return min(options, key=error)


def final_training(plan: ComparePlan, response: str) -> Training:
    """What the fit to all rows is given."""
    every = plan.whole.train
    return replace(factors_for(plan, every), Y=prepare(plan, response, every).y[:, None]).response(0)
