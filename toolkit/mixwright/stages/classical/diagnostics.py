"""What reviewers ask of a model: training beside test scores, residuals, and a learning curve."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.linalg import cho_solve, cholesky
from scipy.special import ndtri

from ...arrays import Floats, Ints
from ...models import gaussian_process as gp
from ...models.base import Training
from ...models.fitted import Scale
from ...models.surrogate import Encoding
from ...stats.accuracy import is_close
from ...stats.terms import TermFit
from ...study.dataset import Dataset
from ...workers import Workers
from ..compare import Comparison
from . import FOLDS, MOST_FOR_SETTINGS

MOST_RESIDUALS = 1000  # More points only blacken a plot.
FEWEST_FOR_CURVE = 20  # Groups. An eighth of fewer is no table to learn from.
MOST_FOR_CURVE = 1200  # Rows. Their cost grows with the cube.
SHARES = (0.125, 0.25, 0.375, 0.5, 0.75, 1.0)  # Of a fold's training rows.
SCORED_ROWS = 600  # Small tables are shuffled and scored again until they give so many errors.


def scores(dataset: Dataset, comparison: Comparison) -> Iterator[dict[str, object]]:
    """A row for each response and model. Test predictions are pooled over the repeats."""
    tested = comparison.predictions.groupby(["response", "model"], sort=False).indices
    values, complete = (
        comparison.predictions[["measured", "predicted"]].to_numpy(),
        ~np.isnan(dataset.X).any(1),
    )
    variances = dataset.frame.loc[complete, list(dataset.spec.responses)].var(ddof=0)
    for row in comparison.metrics.itertuples():
        measured, predicted = values[tested[row.response, row.model]].T
        varies = np.ptp(measured) and np.ptp(predicted)
        yield {
            **{key: getattr(row, key) for key in ("response", "model", "train_r2", "r2", "rmse")},
            "train_rmse": np.sqrt(max(0.0, 1 - row.train_r2) * variances[row.response]),
            "within_20": is_close(measured, predicted).mean(),
            "correlation": np.corrcoef(measured, predicted)[0, 1] if varies else np.nan,
            "sd_ratio": predicted.std() / measured.std() if np.ptp(measured) else np.nan,
            "used": row.model == comparison.settings.use,
        }


def residuals(
    comparison: Comparison, surfaces: Mapping[str, tuple[TermFit, Scale]]
) -> Iterator[pd.DataFrame]:
    """Those of the `surfaces`, on which their tests rest, or else the test errors of the model in use."""
    rows = comparison.predictions
    rows = rows[(rows["model"] == comparison.settings.use) & (rows["repeat"] == 1)]
    for response in dict.fromkeys([*surfaces, *comparison.predictor.models]):
        if response in surfaces and not surfaces[response][0].fit.exact:
            fit, scale, of = surfaces[response][0].fit, surfaces[response][1], "surface"
            numbers, measured, predicted = fit.sample.rows, fit.sample.y, fit.ols.fittedvalues
        elif model := comparison.predictor.models.get(response):
            own, scale, of = rows[rows["response"] == response], model.scale, "test"
            numbers, (measured, predicted) = (
                own["row"].to_numpy(),
                scale.linked(own[["measured", "predicted"]].to_numpy().T),
            )
        else:
            continue
        frame = pd.DataFrame({"row": numbers, "predicted": predicted, "residual": measured - predicted})
        frame = frame[np.isfinite(frame["residual"])]
        # Blom's normal scores.
        frame["score"] = ndtri((frame["residual"].rank(method="first") - 0.375) / (len(frame) + 0.25))
        shown = frame.sample(min(len(frame), MOST_RESIDUALS), random_state=0).sort_values("row")
        yield shown.assign(response=response, of=of, transform=scale.link)


def learning_curves(dataset: Dataset, comparison: Comparison, workers: Workers) -> Iterator[pd.DataFrame]:
    """None for a small design: a random part of one is no design, so its curve would always call for more."""
    tables, sizes = {}, {}
    for response, model in ({} if comparison.small_design else comparison.predictor.models).items():
        sample = dataset.sample(response)
        z = pd.Series(model.scale.linked(sample.y))
        if dataset.blocks is not None:
            z -= z.groupby(dataset.blocks[dataset.frame.index.get_indexer(sample.rows)]).transform("mean")
        rows = _by_group(sample.groups, np.random.default_rng(dataset.spec.seed))[:MOST_FOR_CURVE]
        data = Training(dataset.schema, sample.X, z.to_numpy()[:, None], sample.groups).take(rows)
        if len(np.unique(data.groups)) >= FEWEST_FOR_CURVE and np.ptp(data.Y):
            tables[response], sizes[response] = data, len(z)
    curves = workers.map(learning_curve, list(tables.values()), "Tracing learning curves")
    for response, curve in zip(tables, curves, strict=True):
        yield curve.assign(response=response, of_rows=len(tables[response].X), all_rows=sizes[response])


def learning_curve(data: Training) -> pd.DataFrame:
    """rows, train_rmse and rmse of a Gaussian process whose settings are fixed.

    The Cholesky factor for the first rows of a fold is the corner of that for all of them, so each size costs
    one more solve and no fit. Groups are scored whole.
    """
    spread, random = data.Y.std(), np.random.default_rng(0)
    y = (data.Y[:, 0] - data.Y.mean()) / spread
    observed, signal = _covariances(replace(data, Y=y[:, None]))
    records = []
    for _ in range(-(-SCORED_ROWS // len(y))):
        order = _by_group(data.groups, random)
        folds = pd.factorize(data.groups[order])[0] % FOLDS
        for train, test in ((order[folds != k], order[folds == k]) for k in range(FOLDS)):
            factor, across = cholesky(observed[np.ix_(train, train)], lower=True), signal[train]
            for share in SHARES:
                m = max(2, round(share * len(train)))
                squares = (cho_solve((factor[:m, :m], True), y[train[:m]]) @ across[:m] - y) ** 2
                records.append((share, m, squares[train[:m]].sum(), len(test), squares[test].sum()))
    each = pd.DataFrame(records, columns=["share", "rows", "train", "tested", "test"]).groupby("share").mean()
    errors = {"train_rmse": each["train"] / each["rows"], "rmse": each["test"] / each["tested"]}
    return (spread * pd.DataFrame(errors) ** 0.5).assign(rows=each["rows"].round())


def _by_group(groups: Ints, random: np.random.Generator) -> Ints:
    """The rows, with their groups in random order."""
    codes = pd.factorize(groups)[0]
    return np.argsort(random.permutation(codes.max() + 1)[codes], kind="stable")


def _covariances(data: Training) -> tuple[Floats, Floats]:
    """Of the standardised measurements, and of what they share with a new group. The 1 is the intercept's."""
    encoding, some = Encoding.fit(data.X, data.schema.counts, "range"), slice(MOST_FOR_SETTINGS)
    Z, y, number = encoding.apply(data.X), data.Y[:, 0], encoding.level < 0
    prior = gp.GaussianProcess.prior.moments(number, len(data.schema.names))
    settings = gp.most_probable([gp.Block.of(Z[some], y[some], data.groups[some])], number, *prior)
    U = gp.warped(Z, settings.bend, number)
    signal = 1 + gp.covariance(U, gp.rbf_terms(U, U, settings), None, settings._replace(noise=0.0))
    return signal + settings.group * (data.groups[:, None] == data.groups) + settings.noise * np.eye(
        len(y)
    ), signal
