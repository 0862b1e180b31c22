"""The describe stage: what a study's table says before any model is compared."""

from dataclasses import dataclass

import pandas as pd

from ...frames import StageResult, counts, stored
from ...stats.components import COMPONENTS, LOADINGS
from ...stats.pairs import PAIRS
from ...stats.summary import LEVELS, SUMMARY
from ...stats.surface import ANOVA, COEFFICIENTS, SURFACE
from ...stats.ties import INFLATION
from ..base import Stage


@dataclass(frozen=True)
class Description(StageResult):
    """`pca` and `loadings` are of the responses; `factor_pca` and `factor_loadings` of the numeric factors.

    Each is empty with fewer than two such columns, and `pca_rows` and `factor_pca_rows` count their complete
    rows. `implied` lists, by response, the factors left out of its surface because the others determine them.
    """

    summary: pd.DataFrame = stored("summary", **SUMMARY)
    levels: pd.DataFrame = stored("levels", **LEVELS)
    correlations: pd.DataFrame = stored("correlations", **PAIRS)
    pca: pd.DataFrame = stored("pca", **COMPONENTS)
    loadings: pd.DataFrame = stored("loadings", **LOADINGS)
    factor_pca: pd.DataFrame = stored("factor_pca", **COMPONENTS)
    factor_loadings: pd.DataFrame = stored("factor_loadings", **LOADINGS)
    inflation: pd.DataFrame = stored("inflation", **INFLATION)
    replicates: pd.DataFrame = stored(
        "replicates", response=str, **counts("settings", "rows", "df"), sd=float, ceiling=float
    )
    surfaces: pd.DataFrame = stored("surfaces", response=str, **SURFACE)
    anova: pd.DataFrame = stored("anova", response=str, **ANOVA)
    coefficients: pd.DataFrame = stored("coefficients", response=str, **COEFFICIENTS)
    pca_rows: int = stored("pca_rows")
    factor_pca_rows: int = stored("factor_pca_rows")
    inseparable: list[list[str]] = stored("inseparable")  # Sets of factors that determine each other.
    totals: list[tuple[list[str], float]] = stored("totals")  # The parts of each mixture, and their sum.
    implied: dict[str, list[str]] = stored("implied")


STAGE = Stage("describe", "Describing the data", Description)
