"""The classical stage: the ANOVA, equation and means of a textbook, and what reviewers ask of a model."""

from dataclasses import dataclass

import pandas as pd
from pydantic import Field

from ...frames import StageResult, counts, floats, stored
from ...stats.means import DIFFERENCES, MEANS
from ...stats.surface import SURFACE
from ...stats.terms import TERM_ANOVA
from ..base import Stage, StageSettings

LEVEL = 0.05  # The customary risk of calling an effect real when it is not.
FOLDS, MOST_FOR_SETTINGS = 5, 300  # Of the learning curve; the rows cost with their cube.
FIT = {"transform": str, **SURFACE, **floats("predicted_r2", "predicted_rmse"), "dropped": int}
EQUATION_TERMS = dict.fromkeys(("factor", "level", "partner", "partner_level"), str) | floats("coefficient")


class ClassicalSettings(StageSettings):
    """`reduce` is the p-value that a term needs to stay in the ANOVA and the equation. None keeps all."""

    table = "classical"

    reduce: float | None = Field(None, gt=0, lt=1)


@dataclass(frozen=True)
class Classical(StageResult):
    """The ANOVA, Tukey's differences, the residuals and the learning curve are on the scale of `transform`.

    `digits` are those that an equation needs in print. `too_large` names the responses whose surface was left
    to `Results.equation`, and `not_compared` each response and category that has no Tukey test.
    """

    anova: pd.DataFrame = stored("term_anova", response=str, **TERM_ANOVA)
    equations: pd.DataFrame = stored(
        "equations", response=str, **FIT, low=float, high=float, digits=int, formula=str
    )
    equation_terms: pd.DataFrame = stored("equation_terms", response=str, **EQUATION_TERMS)
    tukey_means: pd.DataFrame = stored("tukey_means", response=str, factor=str, **MEANS)
    tukey_pairs: pd.DataFrame = stored("tukey_pairs", response=str, factor=str, **DIFFERENCES)
    level_means: pd.DataFrame = stored(
        "level_means",
        **dict.fromkeys(("response", "factor", "by"), str),
        **floats("x", "curve", "mean"),
        measured=bool,
    )
    triangle: pd.DataFrame = stored(
        "triangle", response=str, **floats("first", "second", "third", "value"), measured=bool
    )
    residuals: pd.DataFrame = stored(
        "residuals", response=str, of=str, transform=str, row=int, **floats("predicted", "residual", "score")
    )
    diagnostics: pd.DataFrame = stored(
        "diagnostics",
        response=str,
        model=str,
        **floats("train_r2", "train_rmse", "r2", "rmse", "within_20", "correlation", "sd_ratio"),
        used=bool,
    )
    learning_curve: pd.DataFrame = stored(
        "learning_curve",
        response=str,
        **counts("rows", "of_rows", "all_rows"),
        **floats("train_rmse", "rmse"),
    )
    designed: bool = stored("designed")
    mixture: list[str] = stored("mixture")  # The three parts of the triangle.
    too_large: list[str] = stored("too_large")
    not_compared: list[tuple[str, str]] = stored("not_compared")


STAGE = Stage(
    "classical", "Testing terms and checking models", Classical, ClassicalSettings, ("describe", "compare")
)
