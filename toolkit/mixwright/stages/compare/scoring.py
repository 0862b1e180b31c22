"""One response's predictions, turned into scores, the blend of `auto`, intervals and fitted models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from ...arrays import Bools, Floats
from ...models.fitted import Band, FittedModel, spread_limit
from ...models.registry import label
from ...models.surrogate import blend
from ...space.region import Region
from ...stats.accuracy import SCORES, compare_errors, scores
from .cross_validation import CVPredictions
from .folds import Split
from .plan import ComparePlan

# These three were set by cross-validation on public tables other than those of the benchmarks.
SHARPNESS = 4  # A model with 10% more RMSE gets about half of the weight.
EVEN_AT_GROUPS = 400  # From here on, fitted weights count for more than those from own errors.
LEAST_WEIGHT = 0.07  # A smaller share hardly moves a prediction, and costs a whole explanation.


@dataclass(frozen=True)
class ResponseScores:
    """The records of every model that could be fitted to one response."""

    plan: ComparePlan
    response: str
    singles: dict[str, CVPredictions]

    @cached_property
    def y(self) -> Floats:
        return self.plan.data.Y[:, self.plan.responses.index(self.response)]

    @cached_property
    def measured(self) -> Bools:
        return ~np.isnan(self.y)

    @cached_property
    def tests(self) -> dict[int, Bools]:
        """The scored rows of each split that has any."""
        masks = (split.test & self.measured for split in self.plan.splits)
        return {index: mask for index, mask in enumerate(masks) if mask.any()}

    @cached_property
    def split_weights(self) -> Floats:
        """(splits, models): what `auto` picks in each split, from that split's training rows alone."""
        inner = np.array([record.inner for record in self.singles.values()])
        return np.array([self._choose(inner[:, [index]], index) for index in range(inner.shape[1])])

    @cached_property
    def weights(self) -> dict[str, float]:
        """What `auto` picks from all rows. Its score is never taken from this pick."""
        chosen = self._choose(np.array([record.outer for record in self.singles.values()]), -1)
        pairs = sorted(zip(self.singles, chosen, strict=True), key=lambda pair: -pair[1])
        return {name: float(weight) for name, weight in pairs if weight}

    def _choose(self, predictions: Floats, fit: int) -> Floats:
        """Weights for predictions (models, splits, rows), among the models whose fit `fit` is steady."""
        known = ~np.isnan(predictions).any(axis=0) & self.measured
        if not known.any():
            return np.eye(len(predictions))[0]  # With nothing to go by, the mean.
        swings = np.array([record.swings[fit] for record in self.singles.values()])
        steady, weights = swings <= spread_limit(swings), np.zeros(len(swings))
        favour = np.array([self.plan.models[name].favour for name in self.singles])
        groups = len(np.unique(self.plan.data.groups[known.any(axis=0)]))
        weights[steady] = blend_weights((predictions - self.y)[steady][:, known], favour[steady], groups)
        return weights

    @cached_property
    def records(self) -> dict[str, CVPredictions]:
        singles, chosen = list(self.singles.values()), [self.singles[name] for name in self.weights]
        outer = np.einsum("sm,msn->sn", self.split_weights, [record.outer for record in singles])
        inner = np.einsum("sm,msn->sn", self.split_weights, [record.inner for record in singles])
        shares = list(self.weights.values())
        fitted = np.dot(shares, [record.fitted for record in chosen])
        surrogate = blend([record.surrogate for record in chosen], shares)
        members = chosen[0].members if len(chosen) == 1 else ()
        return {**self.singles, "auto": CVPredictions(outer, inner, fitted, surrogate, members)}

    @property
    def used(self) -> str:
        return self.plan.settings.use

    @property
    def used_weights(self) -> dict[str, float]:
        return self.weights if self.used == "auto" else {self.used: 1.0}

    @cached_property
    def tuned(self) -> pd.DataFrame:
        """The options that tuning chose on all rows."""
        searched = self.plan.settings.tuning != "light"  # A short list has no range to be at the edge of.
        rows = [
            (name, option, float(value), searched and self.plan.models[name].space[option].at_edge(value))
            for name, record in self.singles.items()
            for option, value in record.options.items()
        ]
        return pd.DataFrame(rows, columns=["model", "option", "value", "at_edge"]).assign(
            response=self.response
        )

    @cached_property
    def out_of_fold(self) -> pd.Series:
        """The first repeat's prediction of each row, by the model in use."""
        first = [split.repeat == 1 for split in self.plan.splits]
        return pd.Series(np.fmax.reduce(self.records[self.used].outer[first])).where(self.measured)

    def predictions(self, name: str) -> pd.DataFrame:
        index, rows = np.nonzero(~np.isnan(self.records[name].outer) & self.measured)
        repeat, fold = np.array([(split.repeat, split.fold) for split in self.plan.splits])[index].T
        where = {"response": self.response, "model": name, "repeat": repeat, "fold": fold}
        values = {"measured": self.y[rows], "predicted": self.records[name].outer[index, rows]}
        return pd.DataFrame({**where, "row": self.plan.rows[rows], **values})

    def fold_scores(self, record: CVPredictions) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "repeat": self.plan.splits[index].repeat,
                "fold": self.plan.splits[index].fold,
                "n": int(test.sum()),
            }
            | scores(self.y[test], record.outer[index, test])
            for index, test in self.tests.items()
        )

    def pooled_scores(self, record: CVPredictions) -> dict[str, float]:
        """Pooled over the folds of a repeat, then averaged over repeats; with the SD over single folds."""
        repeats = np.array([split.repeat for split in self.plan.splits])
        pooled = []
        for repeat in np.unique(repeats[list(self.tests)]):
            outer = record.outer[repeats == repeat]
            index, rows = np.nonzero(~np.isnan(outer) & self.measured)
            pooled.append(scores(self.y[rows], outer[index, rows]))
        means, spreads = pd.DataFrame(pooled).mean(skipna=False), self.fold_scores(record).std()
        return {key: float(means[key]) for key in SCORES} | {
            f"{key}_sd": float(spreads[key]) for key in SCORES
        }

    def _distances(self, split: Split) -> Floats:
        """From each scored row of a split to the nearest row that it trains on."""
        data, train, test = self.plan.data, split.train & self.measured, split.test & self.measured
        distances = np.full(len(self.y), np.nan)
        if test.any() and train.any():
            distances[test] = Region(data.X[train], data.schema.counts).nearest(data.X[test])[0]
        return distances

    @cached_property
    def _outer_distances(self) -> Floats:
        return np.array([self._distances(split) for split in self.plan.splits])

    @cached_property
    def _inner_distances(self) -> Floats:
        return np.array([np.fmax.reduce([self._distances(f) for f in s.inner]) for s in self.plan.splits])

    def _band(self, predicted: Floats, distances: Floats) -> Band:
        errors = predicted - self.y
        known = ~np.isnan(errors + distances)
        if not known.any():
            return Band(np.inf, np.inf)
        count = len(np.unique(self.plan.data.groups[np.nonzero(known)[-1]]))
        return Band.calibrate(errors[known], distances[known], self.plan.settings.coverage, count)

    def band(self, record: CVPredictions) -> Band:
        return self._band(record.outer, self._outer_distances)

    def coverage(self, record: CVPredictions) -> float:
        """The share of test rows inside intervals that were calibrated on their split's training rows."""
        inside = []
        for index, test in self.tests.items():
            band = self._band(record.inner[index], self._inner_distances[index])
            errors = np.abs(record.outer[index] - self.y)[test]
            inside.append(errors <= band.half_width(self._outer_distances[index, test]))
        return float(np.concatenate(inside).mean())

    def difference(self, first: str, second: str) -> dict[str, float]:
        errors = [(self.records[name].outer - self.y)[:, self.measured] for name in (first, second)]
        return compare_errors(errors[0], errors[1], self.plan.data.groups[self.measured])

    def metrics(self, name: str) -> dict[str, object]:
        record, measured = self.records[name], self.measured
        against_mean = self.difference(name, "mean")
        pooled = self.pooled_scores(record)
        # One-sided, since only an error below the mean's counts as skill.
        p = against_mean["p"] / 2 if against_mean["difference"] < 0 else 1 - against_mean["p"] / 2
        return {
            "response": self.response,
            "model": name,
            **pooled,
            "n": int(measured.sum()),
            "groups": len(np.unique(self.plan.true_groups[measured])),
            "train_r2": scores(self.y[measured], record.fitted[measured])["r2"],
            "half_width": self.band(record).width,
            "coverage": self.coverage(record),
            "p_mean": p,
            "skilful": bool(p < 0.05 and pooled["r2"] > 0),
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([self.metrics(name) for name in self.records])

    def fitted(self) -> dict[str, FittedModel]:
        region = Region(self.plan.data.X[self.measured], self.plan.data.schema.counts)
        labels = {name: label(name) for name in self.singles} | {"auto": blend_label(self.weights)}
        return {
            name: FittedModel(
                labels[name],
                each.surrogate,
                self.band(each),
                region,
                row.r2,
                row.rmse,
                row.skilful,
                each.members,
            )
            for (name, each), row in zip(self.records.items(), self.table.itertuples(), strict=True)
        }


def blend_label(weights: dict[str, float]) -> str:
    if len(weights) == 1:
        return label(next(iter(weights)))
    return " + ".join(f"{label(name)} ({weight:.0%})" for name, weight in weights.items())


def blend_weights(errors: Floats, favour: Floats, groups: int) -> Floats:
    """Weights in hundredths that sum to 1, from each model's errors (models, rows).

    Fitted weights profit from errors that cancel, but follow the noise of a small table. Weights from each
    model's own error are steadier. So the first count for more as the groups grow. A blend is harder to
    explain than one model, so small weights are dropped.
    """
    scaled = errors / (np.abs(errors).max() or 1)
    trust = groups / (groups + EVEN_AT_GROUPS)
    weights = trust * _fitted(scaled) + (1 - trust) * _by_own_error(scaled, favour)
    weights[weights < min(LEAST_WEIGHT, weights.max())] = 0
    hundredths = np.round(100 * weights / weights.sum())
    hundredths[weights.argmax()] += 100 - hundredths.sum()
    return hundredths / 100


def _by_own_error(errors: Floats, favour: Floats) -> Floats:
    loss = np.square(errors).mean(axis=1) + 1e-30
    weights = favour * (loss.min() / loss) ** SHARPNESS
    return weights / weights.sum()


def _fitted(errors: Floats) -> Floats:
    """The blend with the least squared error. A row of ones fixes the sum, up to a factor."""
    columns = errors.T / (np.linalg.norm(errors, axis=1).min() + 1e-12)
    weights = nnls(np.vstack([columns, np.ones(len(errors))]), np.append(np.zeros(len(columns)), 1))[0]
    return weights / weights.sum()
