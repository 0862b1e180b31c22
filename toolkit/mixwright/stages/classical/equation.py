"""A response's surface as an equation in real units, written so that [formulas] can read it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import MixwrightError, unknown
from ...frames import tidy_frame
from ...models.fitted import Scale
from ...schema import Sample
from ...stats.groups import settings_of
from ...stats.surface import least_squares
from ...stats.terms import TERM_ANOVA, Polynomial, TermFit, Variable, product_of
from ...study.dataset import Dataset
from ..base import independent_runs
from ..compare import Comparison
from ..compare.scales import check_scale, limits_of
from ..describe.compute import layout_of, samples_of
from . import EQUATION_TERMS, FIT, LEVEL

# How far rounded coefficients may move the fit at a run, in SDs of the response: in a formula, and in print.
IN_FORMULA, IN_PRINT = 1e-10, 2e-3
FEWEST_DIGITS = 4


@dataclass(frozen=True)
class Equation:
    """A response surface in real units. `str()` gives its `formula`, which takes no account of limits.

    `coefficients` are those of the formula, before any `transform` is undone. `anova` has a row for each
    term, and `fit` one row, with r2, adjusted_r2 and predicted_r2. `digits` are enough for print.
    """

    response: str
    formula: str
    transform: str
    coefficients: pd.DataFrame
    anova: pd.DataFrame
    fit: pd.DataFrame
    digits: int

    def __str__(self) -> str:
        return self.formula

    def __repr__(self) -> str:
        return f"{self.response} = {self.formula}"


def equation(
    dataset: Dataset,
    comparison: Comparison | None,
    response: str,
    reduce: bool | float = False,
    transform: str | None = None,
) -> Equation:
    """See Results.equation."""
    if response not in dataset.spec.responses:
        raise unknown("response", response, dataset.spec.responses)
    if not (isinstance(reduce, bool) or (isinstance(reduce, float) and 0 < reduce < 1)):
        raise MixwrightError(f"reduce must be true, false or a p-value such as 0.1, not {reduce!r}.")
    if transform not in (None, "none", "log", "logit"):
        raise unknown("transform", transform, ["none", "log", "logit"])
    sample = samples_of(dataset, independent_runs(dataset))[response]
    scale = scale_of(dataset, comparison, response, sample, transform)
    if not (full := surface_of(dataset, sample, scale)):
        raise MixwrightError(
            f'"{response}" has no response surface: its {len(sample.y)} complete rows are too few for the '
            "factors, or their values do not vary."
        )
    return equation_of(dataset, response, full, reduced(full, LEVEL if reduce is True else reduce), scale)


def scale_of(
    dataset: Dataset,
    comparison: Comparison | None,
    response: str,
    sample: Sample,
    transform: str | None = None,
) -> Scale:
    """The one that is asked for, else the one on which the response was modelled, else the study's."""
    spec, settings = dataset.spec, settings_of(sample.X)
    if transform is None and comparison and response in comparison.predictor.models:
        return comparison.predictor.models[response].scale
    if not len(sample.y):
        return Scale()
    wanted = spec.responses[response].model_copy(update={"transform": transform} if transform else {})
    spec = spec.model_copy(update={"responses": {**spec.responses, response: wanted}})
    check_scale(spec, response, sample.y, settings)
    limits = limits_of(spec, response, sample.y, settings)
    return limits if wanted.transform == "auto" else replace(limits, link=wanted.transform)


def surface_of(dataset: Dataset, sample: Sample, scale: Scale) -> TermFit | None:
    fit = least_squares(replace(sample, y=scale.linked(sample.y)), *layout_of(dataset, sample))
    return TermFit.of(fit, dataset.schema) if fit else None


def reduced(full: TermFit, level: float | None) -> TermFit:
    return full.reduced(level) if level else full


def equation_of(dataset: Dataset, response: str, full: TermFit, fitted: TermFit, scale: Scale) -> Equation:
    """Of `fitted`, which is the `full` surface or what reduction left of it."""
    spec, fit, polynomial = dataset.spec, fitted.fit, fitted.polynomial()
    press = float(np.mean(fitted.held_out_errors() ** 2))
    predicted = (1 - press / fit.sample.y.var(), press**0.5, len(full.columns) - len(fitted.columns))
    names = [*spec.factors, *spec.responses, *spec.descriptors, *spec.formulas]
    text = _written(polynomial, _digits(polynomial, fitted, IN_FORMULA), [*names, *map(spec.label, names)])
    undone = {
        "log": f"exp({text})",
        "logit": f"{scale.low!r} + {scale.high - scale.low!r} / (1 + exp(-({text})))",
    }
    padded = {(*key, ("", ""), ("", ""))[:2]: value for key, value in polynomial.items()}
    return Equation(
        response,
        undone.get(scale.link, text),
        scale.link,
        tidy_frame(EQUATION_TERMS, [(*first, *second, value) for (first, second), value in padded.items()]),
        tidy_frame(TERM_ANOVA, fitted.anova()),
        tidy_frame(FIT, [(scale.link, *fit.summary(), *predicted)]),
        _digits(polynomial, fitted, IN_PRINT),
    )


def _digits(polynomial: Polynomial, fitted: TermFit, tolerance: float) -> int:
    """Terms in real units can nearly cancel, so that the customary four digits would give another surface."""
    sample, values = fitted.fit.sample, np.array(list(polynomial.values()))
    products = np.reshape(
        [product_of(key, sample.X, fitted.schema) for key in polynomial], (-1, len(sample.y))
    )

    def moved(digits: int) -> Floats:
        return np.abs((np.array([float(f"{value:.{digits}g}") for value in values]) - values) @ products)

    return next((n for n in range(FEWEST_DIGITS, 17) if moved(n).max() <= tolerance * sample.y.std()), 17)


def _written(polynomial: Polynomial, digits: int, names: Collection[str]) -> str:
    spelt = {variable: _variable(variable, names) for variable in {one for key in polynomial for one in key}}
    pieces = []
    for key, value in polynomial.items():
        factors = [f"{spelt[key[0]]}^2"] if len(set(key)) < len(key) else [spelt[one] for one in key]
        pieces.append(("- " if value < 0 else "+ ") + " * ".join([f"{abs(value):.{digits}g}", *factors]))
    return re.sub("^- ", "-", " ".join(pieces).removeprefix("+ ")) or "0"


def _variable(variable: Variable, names: Collection[str]) -> str:
    """The parser takes the longest name that fits, so `a` is quoted where there is also a column `a * b`."""
    name, level = variable
    begins = re.compile(rf"{re.escape(name)}\s*[-+*^=)]", re.IGNORECASE)
    bare = name.isidentifier() and name[0] != "_" and not any(map(begins.match, names))
    written = name if bare else _quoted(name, "`'\"")
    compared = _quoted(level, "'\"`")
    return f"({written} == {compared})" if level else written


def _quoted(text: str, marks: str) -> str:
    return next((f"{mark}{text}{mark}" for mark in marks if mark not in text), f"“{text}”")
