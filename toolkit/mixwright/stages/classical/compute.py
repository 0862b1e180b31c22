"""From a study, its description and its models to a Classical."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, QhullError

from ...arrays import Bools, Floats
from ...models.fitted import FittedModel, Scale
from ...schema import Sample, Schema
from ...space.region import LEAST_REACH, Region
from ...stats.groups import is_designed, settings_of
from ...stats.means import Tukey, adjusted_tukey, is_balanced
from ...stats.terms import TermFit
from ...study.dataset import Dataset
from ..base import Inputs, independent_runs
from ..compare import Comparison
from ..compare.plan import MOST_DESIGN_SETTINGS
from ..describe.compute import samples_of
from . import Classical, ClassicalSettings, diagnostics
from .equation import Equation, equation_of, reduced, scale_of, surface_of

# Rows times terms squared. Up to here, fitting a surface again takes about a tenth of a second.
MOST_WORK = 2e7
SORTING = 20  # Finding equal rows costs about as much as this many more terms.
MOST_COMPARED = 30  # Levels. The letters of more cannot be read.
MOST_EFFECTS = 8  # Factors whose main effects fit side by side.
MOST_CURVES = 8  # As many as there are colours.
TRIED_SETTINGS = 20  # If so many can be made with every level, the levels were studied over the same ground.
UNMOVED = 1e-3  # A distance from the studied region that only rounding explains, in shares of a range.
POINTS, RINGS, STEPS = 21, 12, 16  # Along a curve; and from the triangle's middle out, and along each edge.


@dataclass(frozen=True)
class Analysis:
    """One response. `model` is the model in use, if it is usable. `full` is the unreduced surface."""

    dataset: Dataset
    response: str
    sample: Sample
    scale: Scale
    model: FittedModel | None
    full: TermFit | None

    @property
    def schema(self) -> Schema:
        return self.dataset.schema

    @cached_property
    def fitted(self) -> TermFit | None:
        return reduced(self.full, ClassicalSettings.of(self.dataset.spec).reduce) if self.full else None

    @cached_property
    def equation(self) -> Equation:
        assert self.full and self.fitted
        return equation_of(self.dataset, self.response, self.full, self.fitted, self.scale)

    @cached_property
    def settings(self) -> tuple[Floats, Floats]:
        """Each distinct setting, and its mean on the modelled scale, net of blocks.

        Counting a setting once lets no lost specimen tip a design's balance.
        """
        assert self.full
        fit, codes = self.full.fit, settings_of(self.sample.X)
        pairs = zip(fit.design.terms, fit.ols.params, strict=True)
        net = fit.sample.y - sum(size * term.values for term, size in pairs if term.kind == "block")
        means = np.bincount(codes, net) / np.bincount(codes)
        return self.sample.X[np.unique(codes, return_index=True)[1]], means

    def tukey(self, name: str) -> Tukey | None:
        """Levels are averaged over the same settings, so each must have been studied there."""
        column = self.schema.names.index(name)
        if not self.full or len(levels := np.unique(self.sample.X[:, column])) > MOST_COMPARED:
            return None
        rows = np.random.default_rng(0).permutation(self.settings[0])[:TRIED_SETTINGS]
        swapped = np.tile(rows, (len(levels), 1))
        swapped[:, column] = np.repeat(levels, len(rows))
        if not self._studied(swapped, LEAST_REACH).all() or not (found := adjusted_tukey(self.full, name)):
            return None
        means, is_plain = found.means, self.scale.link == "none"
        undone = {
            "mean": self.scale.response(means["mean"].to_numpy()),
            "sd": means["sd"] if is_plain else np.nan,
        }
        return replace(found, means=means.assign(**undone))

    def means(self, factor: str, by: str = "") -> pd.DataFrame:
        """x, curve, mean and measured, along `factor` for each level of `by`.

        Measured means show an effect only if the other factors are balanced across them. Otherwise the model
        gives it, with the others at typical values, wherever that is among the studied recipes.
        """
        own = [self.schema.names.index(name) for name in (factor, by or factor)]
        X, y = self.settings
        middles = np.isclose(X, (X.min(axis=0) + X.max(axis=0)) / 2)[:, self.schema.numeric]
        # A factorial's centre runs stand apart from its balance.
        for kept in (np.ones(len(X), dtype=bool), ~middles.all(axis=1)):
            if kept.any() and is_balanced(settings_of(X[kept][:, own]), np.delete(X[kept], own, axis=1)):
                cells = pd.DataFrame(
                    {"x": X[kept, own[0]], "curve": X[kept, own[1]] if by else 0.0, "z": y[kept]}
                )
                cells = cells.groupby(["x", "curve"], as_index=False)["z"].mean()
                cells = cells.assign(mean=self.scale.response(cells["z"].to_numpy()), measured=True)
                return _whole_curves(cells).assign(response=self.response, factor=factor, by=by)
        return _whole_curves(self._modelled(own, by)).assign(response=self.response, factor=factor, by=by)

    def _modelled(self, own: list[int], by: str) -> pd.DataFrame:
        X = self.sample.X
        pair = {self.schema.names[j] for j in own}
        # Where the design cannot estimate the interaction, such curves would show only the model's prior.
        seen = not by or any(
            set(effect.factors) == pair for effect in (self.full.columns if self.full else ())
        )
        values, curves = np.unique(X[:, own[0]]), np.unique(X[:, own[1]]) if by else np.zeros(1)
        if self.schema.numeric[own[0]] and len(values) > 2:
            values = np.linspace(values[0], values[-1], POINTS)
        cells = pd.DataFrame({"x": np.tile(values, len(curves)), "curve": np.repeat(curves, len(values))})
        rows = np.tile(self.schema.typical(X), (len(cells), 1))
        rows[:, own[1]], rows[:, own[0]] = cells["curve"], cells["x"]
        return cells.assign(mean=self._supported(rows) if seen else np.nan, measured=False).dropna()

    def _supported(self, rows: Floats) -> Floats:
        """Predictions, with NaN for a recipe that is not among the studied ones."""
        if not self.model:
            return np.full(len(rows), np.nan)
        return np.where(self._studied(rows, UNMOVED), self.model.predict(rows), np.nan)

    def _studied(self, rows: Floats, slack: float) -> Bools:
        """Which are blends of real runs, with each number inside the range that their levels were run at."""
        X, numeric = self.sample.X, self.schema.numeric
        region = self.model.region if self.model else Region(X, self.schema.counts)
        inside, room = region.distance(rows) <= slack, slack * region.span
        for j in np.flatnonzero(~numeric):
            for level in np.unique(rows[:, j]):
                own = X[X[:, j] == level]
                beyond = (rows < own.min(axis=0) - room) | (rows > own.max(axis=0) + room)
                inside &= (rows[:, j] != level) | ~beyond[:, numeric].any(axis=1)
        return inside

    def triangle(self, parts: list[str]) -> Iterator[pd.DataFrame]:
        """The blends that were made, and predictions over their hull with other factors typical."""
        own, (X, y) = [self.schema.names.index(name) for name in parts], self.settings
        names = ["first", "second", "third"]
        # Beside contours, a run that differs in another factor would look like a miss.
        alike = np.delete(self.schema.typical(X) == X, own, axis=1).all(axis=1) | (self.model is None)
        made = pd.DataFrame(X[:, own], columns=names).assign(z=np.where(alike, y, np.nan))
        made = made.groupby(names, as_index=False)["z"].mean()
        yield made.assign(
            response=self.response, value=self.scale.response(made["z"].to_numpy()), measured=True
        )
        if self.model and len(blends := _filled_hull(made[names].to_numpy())):
            rows = np.tile(self.schema.typical(X), (len(blends), 1))
            rows[:, own] = blends
            grid = pd.DataFrame(blends, columns=names)
            yield grid.assign(response=self.response, value=self._supported(rows), measured=False)


def _whole_curves(cells: pd.DataFrame) -> pd.DataFrame:
    """Nothing, unless some curve has two points."""
    return cells if cells["curve"].duplicated().any() else cells[:0]


def _filled_hull(blends: Floats) -> Floats:
    """Points (m, 3) on rings that shrink from the hull of `blends` to its middle."""
    try:
        corners = blends[ConvexHull(blends[:, :2]).vertices]
    except QhullError:  # The blends lie on one line.
        return blends[:0]
    along = np.linspace(0, 1, max(2, 3 * STEPS // len(corners)), endpoint=False)[:, None, None]
    edge, middle = (
        (corners + along * (np.roll(corners, -1, axis=0) - corners)).reshape(-1, 3),
        corners.mean(0),
    )
    return np.vstack([middle, *(middle + (edge - middle) * ring / RINGS for ring in range(1, RINGS + 1))])


def compute(inputs: Inputs) -> Classical:
    dataset, description, comparison = inputs.dataset, inputs.results["describe"], inputs.results["compare"]
    sizes = description.surfaces.set_index("response")
    too_large = list(sizes.index[sizes["n"] * (sizes["terms"] + SORTING) ** 2 > MOST_WORK])
    samples = samples_of(dataset, independent_runs(dataset)) if len(too_large) < len(sizes) else {}
    analyses = [
        _analysis(dataset, comparison, name, samples[name]) for name in sizes.index if name not in too_large
    ]
    surfaces = [each for each in analyses if each.full]
    # In a mixture design with bounds, the vertices and centroids give the parts many values.
    blended = bool(description.totals) and sizes["groups"].max() < MOST_DESIGN_SETTINGS
    designed = bool(surfaces and (blended or is_designed(dataset.complete, dataset.schema.numeric)))
    mixture: list[str] = next(
        (parts for parts, total in description.totals if len(parts) == 3 and total > 0), []
    )
    varied = [name for name in dataset.schema.levels if dataset.frame[name].nunique() > 1]
    tests = {(each.response, name): each.tukey(name) for each in surfaces for name in varied}
    return Classical(
        anova=(each.equation.anova.assign(response=each.response) for each in surfaces),
        equations=map(_equation_row, surfaces),
        equation_terms=(each.equation.coefficients.assign(response=each.response) for each in surfaces),
        tukey_means=(own.means.assign(response=y, factor=x) for (y, x), own in tests.items() if own),
        tukey_pairs=(own.pairs.assign(response=y, factor=x) for (y, x), own in tests.items() if own),
        level_means=_level_means(surfaces) if designed else [],
        triangle=(frame for each in surfaces if mixture for frame in each.triangle(mixture)),
        residuals=diagnostics.residuals(
            comparison,
            {each.response: (each.fitted, each.scale) for each in surfaces if designed and each.fitted},
        ),
        diagnostics=diagnostics.scores(dataset, comparison),
        learning_curve=diagnostics.learning_curves(dataset, comparison, inputs.workers),
        designed=designed,
        mixture=mixture,
        too_large=too_large,
        not_compared=[key for key, own in tests.items() if not own],
    )


def _analysis(dataset: Dataset, comparison: Comparison, response: str, sample: Sample) -> Analysis:
    scale, model = scale_of(dataset, comparison, response, sample), comparison.predictor.models.get(response)
    usable = model if model and model.skilful else None
    return Analysis(dataset, response, sample, scale, usable, surface_of(dataset, sample, scale))


def _equation_row(analysis: Analysis) -> pd.DataFrame:
    own, scale = analysis.equation, analysis.scale
    return own.fit.assign(
        response=own.response, low=scale.low, high=scale.high, digits=own.digits, formula=own.formula
    )


def _level_means(analyses: list[Analysis]) -> Iterator[pd.DataFrame]:
    """Main effects of the factors with most of the variation, and curves for one pair of them.

    A mixture's parts have neither, since none can change alone.
    """
    anova = pd.concat(each.equation.anova for each in analyses)
    shares = (
        pd.concat(anova.groupby(key)["share"].sum() for key in ("factor", "partner")).groupby(level=0).sum()
    )
    parts = {name for each in analyses if each.full for name in each.full.parts}
    levels = analyses[0].dataset.frame[list(analyses[0].schema.names)].nunique()
    ranked = shares.reindex(levels.index[levels > 1], fill_value=0).sort_values(
        ascending=False, kind="stable"
    )
    shown = [name for name in ranked.index if name not in parts][:MOST_EFFECTS]
    pair = _pair(shown, levels, analyses[0].schema)
    for each in analyses:
        yield from (each.means(name) for name in each.schema.names if name in shown)
        yield from [each.means(*pair)] if pair else []


def _pair(ranked: list[str], levels: pd.Series, schema: Schema) -> tuple[str, str] | None:
    """The strongest number along the axis, with a curve for each level of the strongest category if any."""
    along = min(ranked, key=lambda name: name in schema.levels, default="")
    others = [name for name in ranked if name != along and levels[name] <= MOST_CURVES]
    return (along, min(others, key=lambda name: name not in schema.levels)) if others else None
