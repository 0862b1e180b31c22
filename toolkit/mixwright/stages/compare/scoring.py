"""One response's predictions, turned into scores, the blend of `auto`, intervals and fitted models."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from ...arrays import Bools, Floats, Ints
from ...models.fitted import FittedModel, Scale, erratic
from ...models.intervals import Band
from ...models.registry import label
from ...models.surrogate import blend
from ...space.region import Region
from ...stats.accuracy import SCORES, chance_by_luck, compare_errors, least_usable_r2, scores
from .cross_validation import CVPredictions
from .plan import ComparePlan
from .preparation import Prepared

# These three were set by cross-validation on public tables other than those of the benchmarks.
SHARPNESS = 4  # A model with 10% more RMSE gets about half of the weight.
EVEN_AT_GROUPS = 400  # From here on, fitted weights count for more than those from own errors.
LEAST_WEIGHT = 0.07  # A smaller share hardly moves a prediction, and costs a whole explanation.
CLEARLY_WORSE = 1.25  # A design keeps the surface that it was made for, unless that errs so much more.


class Errors(NamedTuple):
    """Test predictions on the link's scale, with the leverage's variance, position and group of each."""

    measured: Floats
    predicted: Floats
    variance: Floats
    rows: Ints
    groups: Ints

    def take(self, kept: Bools) -> "Errors":
        return Errors._make(own[kept] for own in self)


@dataclass(frozen=True)
class ResponseScores:
    """The records of every model that could be fitted to one response.

    `prepared` has an entry for each split, and last for the fit to all rows.
    """

    plan: ComparePlan
    response: str
    singles: dict[str, CVPredictions]
    prepared: list[Prepared]

    @cached_property
    def y(self) -> Floats:
        """NaN for a row that is not scored."""
        return np.where(
            self.plan.complete, self.plan.data.Y[:, self.plan.responses.index(self.response)], np.nan
        )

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
        inner, weights = np.array([record.inner for record in self.singles.values()]), []
        for index, own in enumerate(self.prepared[:-1]):
            errors = own.scale.held(inner[:, [index]] + own.offsets) - _finite(own.scale.linked(self.y))
            weights.append(self._choose(errors, index))
        return np.array(weights)

    @cached_property
    def weights(self) -> dict[str, float]:
        """What `auto` picks from all rows. Its score is never taken from this pick."""
        chosen = self._choose(
            np.array([self.linked(self.outer(each)) - self.linked(self.y) for each in self.singles.values()]),
            -1,
        )
        pairs = sorted(zip(self.singles, chosen, strict=True), key=lambda pair: -pair[1])
        return {name: float(weight) for name, weight in pairs if weight}

    def _choose(self, errors: Floats, fit: int) -> Floats:
        """Weights from errors (models, splits, rows), among the models whose fit `fit` is steady."""
        known, surface = ~np.isnan(errors).any(axis=0), np.array(list(self.singles)) == "surface"
        sizes = np.linalg.norm(errors[:, known], axis=1)
        designed = self.plan.design_form and surface.any()
        if designed and (self.plan.small_design or sizes[surface][0] <= CLEARLY_WORSE * sizes.min()):
            return 1.0 * surface
        if not known.any():
            return np.eye(len(errors))[0]  # With nothing to go by, the mean.
        spreads = np.array([record.swings[fit] for record in self.singles.values()])
        steady, weights = ~erratic(spreads, sizes), np.zeros(len(spreads))
        favour = np.array([self.plan.models[name].favour for name in self.singles])
        groups = len(np.unique(self.plan.true_groups[known.any(axis=0)]))
        weights[steady] = blend_weights(errors[steady][:, known], favour[steady], groups)
        return weights

    def outer(self, record: CVPredictions) -> Floats:
        """(splits, rows): the predictions for test rows, in the response's units."""
        return np.array([own.measured_scale(z) for own, z in zip(self.prepared, record.outer, strict=False)])

    @property
    def scale(self) -> Scale:
        return self.prepared[-1].scale

    def linked(self, values: Floats) -> Floats:
        """On the final scale.

        A split that chose none may predict outside its domain, so such values are drawn in.
        """
        z = self.scale.linked(self.y[self.measured])
        room = np.inf if self.scale.link == "none" else np.ptp(z)
        return np.clip(self.scale.linked(values), z.min() - room, z.max() + room)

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
        return pd.Series(np.fmax.reduce(self.outer(self.records[self.used])[first])).where(self.measured)

    def predictions(self, name: str) -> pd.DataFrame:
        index, rows = np.nonzero(~np.isnan(self.records[name].outer) & self.measured)
        repeat, fold = np.array([(split.repeat, split.fold) for split in self.plan.splits])[index].T
        where = {"response": self.response, "model": name, "repeat": repeat, "fold": fold}
        values = {"measured": self.y[rows], "predicted": self.outer(self.records[name])[index, rows]}
        return pd.DataFrame({**where, "row": self.plan.rows[rows], **values})

    def fold_scores(self, record: CVPredictions) -> pd.DataFrame:
        outer = self.outer(record)
        return pd.DataFrame(
            {
                "repeat": self.plan.splits[index].repeat,
                "fold": self.plan.splits[index].fold,
                "n": int(test.sum()),
            }
            | scores(self.y[test], outer[index, test])
            for index, test in self.tests.items()
        )

    def pooled_scores(self, record: CVPredictions) -> dict[str, float]:
        """Pooled over the folds of a repeat, then averaged over repeats; with the SD over single folds."""
        spreads = self.fold_scores(record).std()
        return self._pooled(self.y, self.outer(record)) | {f"{key}_sd": float(spreads[key]) for key in SCORES}

    def _pooled(self, y: Floats, outer: Floats) -> dict[str, float]:
        repeats, pooled = np.array([split.repeat for split in self.plan.splits]), []
        for repeat in np.unique(repeats[list(self.tests)]):
            own = outer[repeats == repeat]
            index, rows = np.nonzero(~np.isnan(own) & self.measured)
            pooled.append(scores(y[rows], own[index, rows]))
        return {key: float(np.mean([each[key] for each in pooled])) for key in SCORES}

    def modelled_scores(self, record: CVPredictions) -> dict[str, float]:
        """On the scale of the link, and net of the blocks, whose differences no recipe can use."""
        offsets = self.prepared[-1].offsets
        return self._pooled(self.linked(self.y) - offsets, self.linked(self.outer(record)) - offsets)

    @cached_property
    def _tested(self) -> tuple[Ints, Ints, Floats]:
        """The split and row of each test prediction, and the leverage's variance there."""
        index, rows = np.nonzero(np.array([split.test & self.measured for split in self.plan.splits]))
        variance = np.ones(len(rows))
        for k in self.tests:
            if leverage := self.prepared[k].leverage:
                variance[index == k] = leverage.variance(self.plan.data.X[rows[index == k]])
        return index, rows, variance

    def errors(self, record: CVPredictions) -> Errors:
        """Against the prediction for an average block, since a new batch is made in an unknown one."""
        index, rows, variance = self._tested
        outer = np.array([own.scale.response(z) for own, z in zip(self.prepared, record.outer, strict=False)])
        predicted = self.linked(outer[index, rows])
        return Errors(self.linked(self.y[rows]), predicted, variance, rows, self.plan.true_groups[rows])

    def band(self, errors: Errors) -> Band:
        groups = len(np.unique(errors.groups))
        return Band.calibrate(
            errors.measured - errors.predicted,
            errors.predicted,
            errors.variance,
            self.plan.settings.coverage,
            groups,
            self.error_df,
        )

    def intervals(self, record: CVPredictions) -> np.ndarray:
        """(3, n): the measurement and interval of each test prediction, calibrated without its group."""
        errors, tail = self.errors(record), (1 - self.plan.settings.coverage) / 2
        parts, ends = np.unique(errors.groups, return_inverse=True)[1] % 5, np.empty((2, len(errors.rows)))
        for own in (parts == part for part in np.unique(parts)):
            band = self.band(errors.take(own if own.all() else ~own))
            ends[:, own] = band.quantile(
                np.array([[tail], [1 - tail]]), errors.predicted[own], errors.variance[own]
            )
        return np.vstack([self.y[errors.rows], self.scale.response(ends)])

    def difference(self, first: str, second: str) -> dict[str, float]:
        errors = [(self.outer(self.records[name]) - self.y)[:, self.measured] for name in (first, second)]
        return compare_errors(errors[0], errors[1], self.plan.true_groups[self.measured])

    def metrics(self, name: str) -> dict[str, object]:
        record, measured = self.records[name], self.measured
        modelled, (y, low, high) = self.modelled_scores(record), self.intervals(record)
        slack = 1e-9 * np.abs(y).max()
        return {
            "response": self.response,
            "model": name,
            **self.pooled_scores(record),
            "n": int(measured.sum()),
            "groups": len(np.unique(self.plan.true_groups[measured])),
            "train_r2": scores(self.y[measured], self.prepared[-1].measured_scale(record.fitted)[measured])[
                "r2"
            ],
            "half_width": np.median(high - low) / 2,
            "coverage": np.mean((low - slack <= y) & (y <= high + slack)),
            "p_mean": chance_by_luck(modelled["r2"], self.tested_groups),
            "skilful": bool(modelled["r2"] >= least_usable_r2(self.tested_groups)),
            "r2_modelled": modelled["r2"],
            "rmse_modelled": modelled["rmse"],
        }

    @cached_property
    def tested_groups(self) -> int:
        return len(np.unique(self.plan.true_groups[self._tested[1]]))

    @property
    def error_df(self) -> float:
        return self.prepared[-1].df if self.plan.small_design else max(1, self.tested_groups - 1)

    @cached_property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([self.metrics(name) for name in self.records])

    def fitted(self) -> dict[str, FittedModel]:
        region = Region(
            self.plan.data.X[self.measured],
            self.plan.data.schema.counts,
            self.plan.true_groups[self.measured],
        )
        labels = {name: label(name) for name in self.singles} | {"auto": blend_label(self.weights)}
        return {
            name: FittedModel(
                labels[name],
                each.surrogate,
                self.band(self.errors(each)),
                region,
                row.r2_modelled,
                row.rmse,
                row.skilful,
                each.members,
                self.scale,
                self.prepared[-1].leverage,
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


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)
