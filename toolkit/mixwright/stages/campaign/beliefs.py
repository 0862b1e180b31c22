"""What the measured rows say of a response at any setting, as draws from two Gaussian processes.

A process knows its value at some points: the measurements, and then the settings that each draw is held to.
A draw at a new setting agrees with all of those, so runs can be compared within one possible world.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack
from scipy.special import gammaincinv, ndtri, stdtrit

from ...arrays import Bools, Floats
from ...models import gaussian_process as gp
from ...models.base import Training
from ...models.fitted import Scale
from ...models.surrogate import Encoding
from ...study.dataset import Dataset
from ..base import independent_runs
from ..compare import CompareSettings
from ..compare.folds import Split
from ..compare.plan import ComparePlan
from ..compare.preparation import factors_for, prepare

# With few rows, the flexible process often settles on a plain trend and noise, and then sees no reason to
# look anywhere new. So the second is held near a Matérn kernel, which allows for a peak between the runs.
PRIORS = (gp.GaussianProcess.prior, gp.Prior(0.7, 0.5, ((-1.0, 0.5), (-1.0, 0.5), (-2.0, 0.5), (-3.0, 0.5))))
EACH = 128  # Draws from each process.
DRAWS = EACH * len(PRIORS)
FEWEST_ROWS = 3  # Two points cannot tell an effect from noise.
MOST_ROWS = 1000  # The cost of every trial run grows with the square of this.
LEAST_DF = 3  # With fewer, Student's t has no variance.
_SHARES = (np.arange(EACH) + 0.5) / EACH
_NORMALS = ndtri(_SHARES)


@dataclass(frozen=True)
class Process:
    """Of a standardised response. `inverse` is that of the Cholesky factor for the `known` inputs (k, d).

    `whitened` (EACH, k) is each draw's values there, times `inverse`. A draw's errors are `stretch` times
    normal ones, and `fresh` are those that it makes at any other setting.
    """

    encoding: Encoding
    settings: gp.Hyperparameters
    centre: Floats
    noise: float  # The variance of a new run about the process.
    stretch: Floats
    fresh: Floats
    known: Floats
    inverse: Floats
    whitened: Floats
    measured: int = 0  # How many of the known inputs, the first, are measurements.

    @classmethod
    def of(cls, encoding: Encoding, prior: gp.Prior, data: Training, df: float, seed: int) -> "Process":
        """Fitted to `data`, or as the prior has it if there are no rows."""
        rng, number = np.random.default_rng(seed), encoding.level < 0
        mean, sd = prior.moments(number, len(data.schema.names))
        Z, y = encoding.apply(data.X), data.Y[:, 0]
        settings = gp.Hyperparameters.unpack(mean, len(number))
        if len(y):
            blocks = [
                gp.Block.of(Z[rows], y[rows], data.groups[rows])
                for rows in gp.likelihood_blocks(data.groups, rng)
            ]
            settings = gp.most_probable(blocks, number, mean, sd)
        U, shared = gp.warped(Z, settings.bend, number), gp.Block.of(Z, y, data.groups).same_group
        # The fit takes the response's variance as known. Student's t allows for how few rows gave it.
        stretch = np.sqrt(df / 2 / gammaincinv(df / 2, rng.permutation(_SHARES)))
        blank = cls(
            encoding,
            settings,
            U.mean(axis=0) if len(y) else np.full(len(number), 0.5),
            settings.noise + gp.LEAST_NOISE + (0 if shared is None else settings.group),
            stretch,
            stretch * rng.permutation(_NORMALS),
            U[:0],
            np.empty((0, 0)),
            np.empty((EACH, 0)),
        )
        if not len(y):
            return blank
        inverse = _inverse_root(gp.covariance(U, gp.rbf_terms(U, U, settings), shared, settings))
        return replace(
            blank, known=U, inverse=inverse, whitened=np.tile(inverse @ y, (EACH, 1)), measured=len(y)
        )

    def _kernel(self, A: Floats, B: Floats) -> Floats:
        terms = gp.rbf_terms(A, B, self.settings)
        smooth = (self.settings.variances @ terms.reshape(len(terms), -1)).reshape(len(A), len(B))
        return smooth + (self.settings.linear * (A - self.centre)) @ (B - self.centre).T

    def _inputs(self, X: Floats) -> Floats:
        return gp.warped(self.encoding.apply(X), self.settings.bend, self.encoding.level < 0)

    def _placed(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        """The inputs (n, d), their weights on `whitened` (k, n), and the variance that is left (n,)."""
        U = self._inputs(X)
        weights = _times_lower(self.inverse, self._kernel(self.known, U))
        prior = self.settings.variances.sum() + self.settings.linear * ((U - self.centre) ** 2).sum(axis=1)
        return U, weights, np.maximum(prior - np.einsum("kn,kn->n", weights, weights), 0)

    def draws(self, X: Floats, spread: float = 1.0) -> Floats:
        """(EACH, n). Each column agrees with the known points, and ignores the other columns.

        A `spread` under 1 brings each draw that much nearer to the prediction.
        """
        _, weights, variance = self._placed(X)
        weights[self.measured :] *= spread
        return self.whitened @ weights + np.outer(spread * self.fresh, np.sqrt(variance))

    def mean(self, X: Floats) -> Floats:
        """That of `moments`, which a large table gives far sooner without the variance."""
        return self.whitened.mean(axis=0) @ self.inverse @ self._kernel(self.known, self._inputs(X))

    def moments(self, X: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of a new run."""
        _, weights, variance = self._placed(X)
        return self.whitened.mean(axis=0) @ weights, variance + self.noise

    def knowing(self, X: Floats, rng: np.random.Generator, noise: float = gp.LEAST_NOISE) -> "Process":
        """Each draw takes values at X, exactly or as measured with `noise`."""
        if not len(X):
            return self
        U, weights, _ = self._placed(X)
        own = _inverse_root(self._kernel(U, U) - weights.T @ weights + noise * np.eye(len(X)))
        inverse = np.block([[self.inverse, 0 * weights], [-own @ weights.T @ self.inverse, own]])
        errors = self.stretch[:, None] * rng.permuted(np.tile(_NORMALS[:, None], len(X)), axis=0)
        whitened = np.hstack([self.whitened, errors])
        return replace(self, known=np.vstack([self.known, U]), inverse=inverse, whitened=whitened)

    def taught(self, X: Floats, region: Floats) -> Floats:
        """The share of the variance over the `region`'s points that one run at each of X would remove."""
        (U, weights, variance), (others, theirs, total) = self._placed(X), self._placed(region)
        shared = self._kernel(others, U) - theirs.T @ weights
        return (shared**2).sum(axis=0) / (variance + self.noise) / (total.sum() + gp.LEAST_NOISE)


def _inverse_root(covariance: Floats) -> Floats:
    return np.ascontiguousarray(lapack.dtrtri(np.linalg.cholesky(covariance), lower=1)[0])


def _times_lower(lower: Floats, matrix: Floats) -> Floats:
    """lower @ matrix, in half of the arithmetic. It overwrites `matrix`."""
    return blas.dtrmm(1.0, lower.T, matrix.T, side=1, overwrite_b=1).T if matrix.size else matrix


@dataclass(frozen=True)
class Belief:
    """An equal mix of the `processes`, which are of the response on its link's scale, standardised."""

    processes: tuple[Process, ...]
    scale: Scale
    mean: float
    sd: float
    df: float

    def draws(self, X: Floats, spread: float = 1.0) -> Floats:
        """(DRAWS, n): the true response, without the noise of a measurement."""
        return self.scale.response(
            self.mean + self.sd * np.vstack([each.draws(X, spread) for each in self.processes])
        )

    def quantiles(self, X: Floats, shares: Floats) -> Floats:
        """(k, n): the values that these `shares` (k,) of new runs stay under."""
        means, variances = np.transpose([each.moments(X) for each in self.processes], (1, 0, 2))
        errors = np.outer(stdtrit(self.df, shares), np.sqrt(variances.mean(axis=0) + means.var(axis=0)))
        return self.scale.response(self.mean + self.sd * (means.mean(axis=0) + errors))

    def predict(self, X: Floats) -> Floats:
        return self.scale.response(
            self.mean + self.sd * np.mean([each.mean(X) for each in self.processes], axis=0)
        )

    def with_interval(self, X: Floats, coverage: float) -> Floats:
        """(3, n): the prediction, and the ends of the interval that holds this share of new runs."""
        return self.quantiles(X, np.array([1, 1 - coverage, 1 + coverage]) / 2)

    def knowing(self, X: Floats, rng: np.random.Generator) -> "Belief":
        return replace(self, processes=tuple(each.knowing(X, rng) for each in self.processes))


@dataclass(frozen=True)
class Learner:
    """Fits beliefs to rows of the dataset. They are for settings within the range of `extent` (m, p)."""

    dataset: Dataset
    extent: Floats

    @cached_property
    def _encoding(self) -> Encoding:
        return Encoding.fit(
            np.vstack([self.dataset.complete, self.extent]), self.dataset.schema.counts, "range"
        )

    @cached_property
    def _plan(self) -> ComparePlan:
        """All that `prepare` reads. No model is compared here, so a few rows will do."""
        dataset, spec = self.dataset, self.dataset.spec
        groups, every = independent_runs(dataset), np.ones(len(dataset.X), dtype=bool)
        return ComparePlan(
            spec=spec,
            settings=CompareSettings.of(spec),
            models={},
            responses=tuple(spec.responses),
            data=Training(
                dataset.schema, dataset.X, dataset.frame[list(spec.responses)].to_numpy(float), groups
            ),
            rows=dataset.frame.index.to_numpy(),
            true_groups=groups,
            blocks=dataset.blocks,
            design_form=None,
            small_design=False,
            split_settings=0,
            splits=(),
            whole=Split(every, ~every),
            skipped=(),
        )

    def beliefs(self, rows: Bools | None = None) -> dict[str, Belief]:
        """For each response that varies over at least FEWEST_ROWS of the `rows`, by default all."""
        plan, found = self._plan, {}
        rows = ~np.isnan(plan.data.X).all(axis=1) & (plan.whole.train if rows is None else rows)
        for k, response in enumerate(plan.responses):
            y = plan.data.Y[:, k]
            usable = rows & plan.complete & ~np.isnan(y)
            if (
                usable.sum() >= FEWEST_ROWS
                and np.ptp(y[usable])
                and np.ptp(plan.data.X[usable], axis=0).any()
            ):
                found[response] = self._fitted(response, rows, plan.seed + k * len(PRIORS))
        return found

    def _fitted(self, response: str, rows: Bools, seed: int) -> Belief:
        prepared = prepare(self._plan, response, rows)
        data = replace(factors_for(self._plan, rows), Y=prepared.y[:, None]).take(rows).response(0)
        data, df = _affordable(data, seed), max(prepared.df, LEAST_DF)
        mean, sd = float(data.Y.mean()), float(data.Y.std()) or 1.0
        data = replace(data, Y=(data.Y - mean) / sd)
        processes = (Process.of(self._encoding, prior, data, df, seed + k) for k, prior in enumerate(PRIORS))
        return Belief(tuple(processes), prepared.scale, mean, sd, df)

    def pupils(self, beliefs: dict[str, Belief], responses: Iterable[str]) -> list[Process]:
        """The processes of these responses, knowing where runs are in progress but not what they will give.

        A response that has no belief yet has the prior's process, which knows only where runs were made.
        """
        dataset, rng = self.dataset, np.random.default_rng(self._plan.seed)
        blank = Process.of(self._encoding, PRIORS[0], self._plan.data.take(np.arange(0)), LEAST_DF, 0)
        pending, made = dataset.X[dataset.in_progress], dataset.complete[-MOST_ROWS:]
        return [
            each.knowing(pending if name in beliefs else made, rng, each.noise)
            for name in responses
            for each in (beliefs[name].processes if name in beliefs else [blank])
        ]


def _affordable(data: Training, seed: int) -> Training:
    """Of a large table, the highest and lowest rows, where a goal's best lie, and a sample of the others."""
    if len(data.X) <= MOST_ROWS:
        return data
    order, ends = np.argsort(data.Y[:, 0]), MOST_ROWS // 8
    others = np.random.default_rng(seed).permutation(order[ends:-ends])[: MOST_ROWS - 2 * ends]
    return data.take(np.r_[order[:ends], order[-ends:], others])
