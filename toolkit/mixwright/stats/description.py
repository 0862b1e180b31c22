"""The describe stage: what a study's table says before any model is compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..study.dataset import Dataset, Sample
from .components import components_of, varying_rows
from .inflation import variance_inflation
from .pairs import pair_table
from .replicates import pure_error, settings_of
from .summary import describe, level_counts
from .surface import ANOVA, COEFFICIENTS, SURFACE, Row, fit_surface


@dataclass(frozen=True)
class Description:
    """`pca` and `loadings` are of the responses; `factor_pca` and `factor_loadings` of the numeric factors.

    Each is empty with fewer than two such columns, and `pca_rows` and `factor_pca_rows` count their complete
    rows. `implied` lists, by response, the factors left out of its surface because the others determine them.
    """

    summary: pd.DataFrame
    levels: pd.DataFrame
    correlations: pd.DataFrame
    pca: pd.DataFrame
    loadings: pd.DataFrame
    factor_pca: pd.DataFrame
    factor_loadings: pd.DataFrame
    inflation: pd.DataFrame
    replicates: pd.DataFrame
    surfaces: pd.DataFrame
    anova: pd.DataFrame
    coefficients: pd.DataFrame
    pca_rows: int
    factor_pca_rows: int
    implied: dict[str, list[str]]


def describe_study(dataset: Dataset) -> Description:
    spec, schema = dataset.spec, dataset.schema
    frame = dataset.frame[list({**spec.factors, **spec.descriptors, **spec.responses})]
    numbers = frame.select_dtypes("number")
    samples = {response: dataset.sample(response) for response in spec.responses}
    surfaces = {name: fit for name, sample in samples.items() if (fit := fit_surface(sample, schema))}
    pca, loadings, pca_rows = _components(numbers.filter(list(spec.responses)))
    factor_pca, factor_loadings, factor_pca_rows = _components(numbers.filter(list(spec.factors)))
    replicates = {name: _replicates(sample) for name, sample in samples.items()}
    return Description(
        summary=describe(numbers),
        levels=level_counts(frame),
        correlations=pair_table(numbers, dataset.groups.to_numpy()),
        pca=pca,
        loadings=loadings,
        factor_pca=factor_pca,
        factor_loadings=factor_loadings,
        inflation=variance_inflation(dataset.X[~np.isnan(dataset.X).any(axis=1)], schema),
        replicates=_stacked(replicates, ("settings", "rows", "df", "sd", "ceiling")),
        surfaces=_stacked({name: [surface.fit] for name, surface in surfaces.items()}, SURFACE),
        anova=_stacked({name: surface.anova for name, surface in surfaces.items()}, ANOVA),
        coefficients=_stacked({name: fit.coefficients for name, fit in surfaces.items()}, COEFFICIENTS),
        pca_rows=pca_rows,
        factor_pca_rows=factor_pca_rows,
        implied={name: surface.implied for name, surface in surfaces.items()},
    )


def _components(numbers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    usable = varying_rows(numbers)
    if usable.shape[1] < 2 or len(usable) < 3:
        components = pd.DataFrame(columns=["component", "eigenvalue", "share", "cumulative"])
        return components, pd.DataFrame(columns=["variable", "component", "loading", "correlation"]), 0
    result = components_of(usable)
    return result.components, result.loadings, len(usable)


def _replicates(sample: Sample) -> list[Row]:
    """The repeated settings and their rows, the pure error, and the best R² that it leaves to a model."""
    sd, df = pure_error(sample.X, sample.y)
    if not df:
        return []
    repeated = int(np.sum(np.bincount(settings_of(sample.X)) > 1))
    ceiling = max(0.0, 1 - sd**2 / sample.y.var(ddof=1)) if np.ptp(sample.y) else np.nan
    return [(repeated, repeated + df, df, sd, ceiling)]


def _stacked(by_response: dict[str, list[Row]], columns: Sequence[str]) -> pd.DataFrame:
    rows = [(response, *row) for response, own in by_response.items() for row in own]
    return pd.DataFrame(rows, columns=["response", *columns])
