"""Puts each response through the checks of trust, and gives the words for a pass and a failure."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints
from ...schema import Schema
from ...workers import Workers
from .checks import (
    EXACT_R2,
    HEAVIEST_CLEAN_TAIL,
    NOT_APPLICABLE,
    Outcome,
    beats_mean,
    control_scores,
    drift,
    kept_correlations,
    leaking_factor,
    normal_residuals,
    outliers,
    overfitting,
    parameter_count,
    replicate_scatter,
    residual_trend,
    shuffled_control,
    tuned_edge,
)
from .scoring import ResponseScores


@dataclass(frozen=True)
class CheckInputs:
    """What the checks of one response look at. `measured` and `predicted` have every response's test rows."""

    scored: ResponseScores
    measured: pd.DataFrame
    predicted: pd.DataFrame
    shuffled_r2: float

    @property
    def schema(self) -> Schema:
        return self.scored.plan.data.schema

    @property
    def X(self) -> Floats:
        return self.scored.plan.data.X[self.scored.measured]

    @property
    def y(self) -> Floats:
        return self.scored.y[self.scored.measured]

    @cached_property
    def scores(self) -> pd.Series:
        return self.scored.table.set_index("model").loc[self.scored.used]

    @cached_property
    def tested(self) -> Bools:
        return self.scored.out_of_fold.notna().to_numpy()

    @property
    def groups(self) -> Ints:
        return self.scored.plan.true_groups[self.tested]

    @cached_property
    def errors(self) -> Floats:
        """On the modelled scale.

        Zeros for an exact fit, since round-off has no distribution or trend to test.
        """
        errors = (self.scored.linked(self.scored.out_of_fold.to_numpy()) - self.scored.linked(self.scored.y))[
            self.tested
        ]
        return errors if self.scores["r2"] < EXACT_R2 else 0 * errors

    @property
    def sizes(self) -> pd.Series:
        """Each row's error over the scale of its interval, by row number."""
        tested = self.scored.errors(self.scored.records[self.scored.used])
        band, first = self.scored.band(tested), np.unique(tested.rows, return_index=True)[1]
        scales = band.scales(tested.predicted[first], tested.variance[first]).mean(axis=0)
        errors = pd.Series(self.errors, np.flatnonzero(self.tested)).reindex(tested.rows[first])
        return (
            (errors / np.maximum(scales, 1e-300)).set_axis(self.scored.plan.rows[tested.rows[first]]).dropna()
        )

    @property
    def parameters(self) -> dict[str, int | None]:
        return {name: self.scored.singles[name].parameters for name in self.scored.used_weights}

    @property
    def searched(self) -> pd.DataFrame:
        tuned, listed = self.scored.tuned, self.scored.plan.settings.tuning == "light"
        return tuned[:0] if listed else tuned[tuned["model"].isin(self.scored.used_weights)]


@dataclass(frozen=True)
class Check:
    """`claim` is what a pass means, and `measure` names its number. `fault` and `advice` word a failure.

    A `serious` failure casts doubt on the scores themselves, so the first page repeats it.
    """

    run: Callable[[CheckInputs], Outcome]
    claim: str
    measure: str
    fault: str
    advice: str
    serious: bool = False


# The names are stored in checks.csv.
CHECKS = {
    "beats_mean": Check(
        lambda e: beats_mean(e.scores["skilful"], e.scores["r2_modelled"], e.scored.tested_groups),
        "Clearly better than the mean",
        "R²",
        "No usable model",
        "The factors do not predict it, or there are too few runs to show that they do. Look for a factor"
        " that is missing, or add runs.",
    ),
    "shuffled_control": Check(
        lambda e: shuffled_control(e.shuffled_r2, max(1, int(e.tested.sum()))),
        "No skill on a shuffled response",
        "R²",
        "Skill on a shuffled response",
        "A model scored above zero on values dealt out by chance, so related runs sit on both sides of a "
        "split. Set group in the study, and keep grouped = true.",
        serious=True,
    ),
    "leaking_factor": Check(
        lambda e: leaking_factor(e.X, e.y, e.schema),
        "No factor gives the response away",
        "r²",
        "Possible leak",
        "What is named in brackets gives the response almost exactly. If it is measured with the "
        "response or computed from it, move it to descriptors and run again.",
        serious=True,
    ),
    "overfitting": Check(
        lambda e: overfitting(e.scores["train_r2"], e.scores["r2"]),
        "Fits new runs about as well as its own",
        "R² gap",
        "Overfitting",
        "The model fits its own runs much better than new ones. Quote only the scores here, never the fit"
        " to all runs, and read fine detail in its explanations as noise.",
    ),
    "parameter_count": Check(
        lambda e: parameter_count(e.parameters, len(e.y)),
        "Fewer parameters than runs",
        "parameters",
        "More parameters than runs",
        "The data alone do not fix such a model, so it may change with the seed. Prefer a smaller one if "
        "it scores as well.",
    ),
    "tuned_edge": Check(
        lambda e: tuned_edge(e.searched),
        "Tuned values inside their ranges",
        "at an edge",
        "A tuned value at the edge of its range",
        "A better value may lie beyond it. Try one under [compare.options].",
    ),
    "normal_residuals": Check(
        lambda e: normal_residuals(e.errors, e.groups),
        "Errors are normal",
        "p",
        "Errors that are not normal",
        "A few large errors, or a floor or ceiling, can cause this. The intervals here do not assume "
        "normality; use them and the percentile errors rather than a multiple of the RMSE, and look at "
        "the worst rows in predictions.csv.",
    ),
    "residual_trend": Check(
        lambda e: residual_trend(e.errors, e.scored.plan.data.X[e.tested], e.groups, e.schema),
        "Errors follow no factor",
        "p",
        "Errors that follow a factor",
        'The model misses part of the effect of the factor in brackets. Try effort = "thorough", or add '
        "runs along that factor.",
    ),
    "outliers": Check(
        lambda e: outliers(e.sizes, min(e.scored.error_df, HEAVIEST_CLEAN_TAIL)),
        "No run is far from its prediction",
        "p",
        "Runs far from their predictions",
        "They were kept. Check them against the lab's records.",
        serious=True,
    ),
    "drift": Check(
        lambda e: drift(e.errors, e.scored.plan.data.X[e.tested], e.scored.y[e.tested], e.groups),
        "Errors do not drift down the table",
        "p",
        "Drift with the order of the rows",
        "If that is the order of the runs, something changed as they went on. Name the day or batch as "
        "block.",
        serious=True,
    ),
    "kept_correlations": Check(
        lambda e: kept_correlations(e.scored.response, e.measured, e.predicted),
        "Keeps correlations between responses",
        "loss in r",
        "A lost correlation",
        "The predictions are less closely tied to the response in brackets than the measurements are, so "
        "something outside the factors moves both. Recipes that trade one against the other may be too "
        "hopeful.",
    ),
    "replicate_scatter": Check(
        # Without one of its runs, a small design errs far more than they scatter. Lack of fit is its test.
        lambda e: (
            NOT_APPLICABLE if e.scored.plan.small_design else replicate_scatter(e.scores["rmse"], e.X, e.y)
        ),
        "Error close to replicate scatter",
        "RMSE ÷ SD",
        "Error out of step with replicate scatter",
        "Above twice the scatter, new settings will help more than replicates, and a factor may be "
        "missing. Below the scatter, the score is too good to be true: look for a leak, or for runs that "
        "only seem to be replicates.",
    ),
}


def run_checks(responses: list[ResponseScores], workers: Workers) -> Iterator[dict[str, Any]]:
    predicted = pd.DataFrame({scored.response: scored.out_of_fold for scored in responses})
    measured = pd.DataFrame({scored.response: scored.y for scored in responses}).where(predicted.notna())
    for scored, control in zip(responses, control_scores(responses, workers), strict=True):
        inputs = CheckInputs(scored, measured, predicted, control)
        for name, check in CHECKS.items():
            yield {"response": scored.response, "check": name, **asdict(check.run(inputs))}
