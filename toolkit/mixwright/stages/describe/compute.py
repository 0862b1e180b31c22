"""Summary statistics, correlations, principal components, replicates and response surfaces of a study."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...schema import Sample, Schema
from ...stats.components import components_of, varying_rows
from ...stats.groups import is_designed, pure_error, settings_of
from ...stats.pairs import pair_table
from ...stats.summary import describe, level_counts
from ...stats.surface import Row, fit_surface
from ...stats.ties import inseparable, mixtures, on_equalities, variance_inflation
from ...study.dataset import Dataset
from ..base import Inputs, independent_runs
from . import Description


def compute(inputs: Inputs) -> Description:
    return describe_study(inputs.dataset)


def describe_study(dataset: Dataset) -> Description:
    spec, schema = dataset.spec, dataset.schema
    frame = dataset.frame[list({**spec.factors, **spec.descriptors, **spec.responses})]
    numbers = frame.select_dtypes("number")
    runs = independent_runs(dataset)
    samples = samples_of(dataset, runs)
    surfaces = {
        name: fit for name, own in samples.items() if (fit := fit_surface(own, *layout_of(dataset, own)))
    }
    pca, loadings, pca_rows = _components(numbers.filter(list(spec.responses)))
    factor_pca, factor_loadings, factor_pca_rows = _components(numbers.filter(list(spec.factors)))
    replicates = {name: _replicates(sample) for name, sample in samples.items()}
    return Description(
        summary=describe(numbers),
        levels=level_counts(frame),
        correlations=pair_table(numbers, runs),
        pca=pca,
        loadings=loadings,
        factor_pca=factor_pca,
        factor_loadings=factor_loadings,
        inflation=variance_inflation(dataset.complete, schema),
        replicates=_by_response(replicates),
        surfaces=_by_response({name: [surface.fit] for name, surface in surfaces.items()}),
        anova=_by_response({name: surface.anova for name, surface in surfaces.items()}),
        coefficients=_by_response({name: fit.coefficients for name, fit in surfaces.items()}),
        pca_rows=pca_rows,
        factor_pca_rows=factor_pca_rows,
        inseparable=inseparable(dataset.complete, schema),
        totals=[(list(parts), total) for parts, total in mixtures(dataset.complete, schema).items()],
        implied={name: surface.implied for name, surface in surfaces.items()},
    )


def samples_of(dataset: Dataset, runs: Ints) -> dict[str, Sample]:
    """Each response's rows as its surface takes them: grouped into `runs`, and on any total exactly."""
    tested = replace(dataset, groups=pd.Series(runs, dataset.frame.index))
    X, complete = dataset.X.copy(), ~np.isnan(dataset.X).any(axis=1)
    if complete.any():
        X[complete] = on_equalities(dataset.complete, dataset.schema.numeric)
    samples = {name: tested.sample(name) for name in dataset.spec.responses}
    return {
        name: replace(own, X=X[dataset.frame.index.get_indexer(own.rows)]) for name, own in samples.items()
    }


def layout_of(dataset: Dataset, sample: Sample) -> tuple[Schema, pd.Series | None, bool]:
    """The schema, the blocks, and whether rows that a group joins are known to be readings of one run."""
    spec, schema = dataset.spec, dataset.schema
    blocks = dataset.frame.loc[sample.rows, spec.block] if spec.block else None
    if blocks is not None and blocks.isna().any():
        blocks = blocks.cat.add_categories("").fillna("")  # Rows that name none are one more block.
    grouped = len(np.unique(sample.groups)) < len(sample.groups)
    return schema, blocks, grouped and (bool(spec.group) or is_designed(sample.X, schema.numeric))


def _components(numbers: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    usable = varying_rows(numbers)
    if usable.shape[1] < 2 or len(usable) < 3:
        return [], [], 0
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


def _by_response(rows: dict[str, list[Row]]) -> list[Row]:
    return [(response, *row) for response, own in rows.items() for row in own]
