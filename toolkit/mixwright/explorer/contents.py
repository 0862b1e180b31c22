"""All that the explorer needs of a study, as plain numbers and text.

Whatever does not depend on the reader's recipe is worked out here, so that the scripts repeat little.
Factors, responses and formulas are known by their positions in one list, in that order.
"""

import math
from dataclasses import fields, is_dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..arrays import Floats
from ..frames import interval_columns
from ..models.fitted import FittedModel, Predictor
from ..models.intervals import Leverage
from ..models.surrogate import Kernels, Polynomial, Trees, UserForm
from ..reading.cells import escape_cell
from ..search.tradeoffs import BASELINE, NO_ROLE, role_label
from ..space.formula import Constraint, Expression
from ..space.region import Region
from ..space.rules import Rules, limit, penalty_of
from ..space.space import Space
from ..space.values import AllowedValues, natural_step
from ..stats.collinearity import Equality
from ..study.dataset import Dataset
from ..study.spec import Spec
from ..text import decimals_of, listed, printable, with_unit

Plain = dict[str, Any]
NODE_BYTES = 20  # See _trees.


class Recipes(Protocol):
    """What the design stage found."""

    @property
    def designs(self) -> pd.DataFrame: ...

    @property
    def design_baseline(self) -> pd.DataFrame: ...


def why_not_shown(predictor: Predictor, response: str) -> str:
    """What stands in the place of a response's prediction, or nothing if it can be shown."""
    model = predictor.models.get(response)
    if model is None or not model.skilful:
        return "It has no usable model."
    if any(isinstance(part.form, UserForm) for part in model.surrogate.parts):
        return "Its model is the author's own estimator, which a page cannot run."
    return ""


def least_bytes(dataset: Dataset, predictor: Predictor) -> int:
    """Of the runs and the trees, which alone grow without bound. It is known before any work is done."""
    shown = [model for name, model in predictor.models.items() if not why_not_shown(predictor, name)]
    forms = [part.form for model in shown for part in model.surrogate.parts]
    return dataset.X.nbytes + sum(NODE_BYTES * len(form.value) for form in forms if isinstance(form, Trees))


def contents(dataset: Dataset, predictor: Predictor, recipes: Recipes | None) -> Plain:
    spec = dataset.spec
    # The reader may pick any studied level, whichever the study fixes.
    freed = {name: spec.factors[name].model_copy(update={"fixed": None}) for name in dataset.schema.levels}
    space = Space.of(spec.model_copy(update={"factors": spec.factors | freed}), dataset)
    rules, studied = space.rules, space.rules.columns_of(dataset)
    names = [*spec.factors, *spec.responses, *spec.formulas]
    hidden = {name: reason for name in spec.responses if (reason := why_not_shown(predictor, name))}
    regions = {model.region.X.tobytes(): model.region for model in predictor.models.values()}
    starts = _starts(dataset, recipes)
    outputs = [
        {**_named(spec, name), "hidden": _why_hidden(spec, rules, name, hidden), **_spread(studied[name])}
        for name in names[len(spec.factors) :]
    ]
    for name, output in zip(names[len(spec.factors) :], outputs, strict=True):
        if name in rules.formulas:
            output["steps"] = _steps(rules.formulas[name], names)
        elif name not in hidden:
            model = predictor.models[name]
            output["model"] = _model(model, predictor.coverage)
            output["region"] = list(regions).index(model.region.X.tobytes())
    return {
        "synthetic": spec.synthetic,
        "coverage": predictor.coverage,
        "factors": [_factor(dataset, j, each, starts) for j, each in enumerate(space.choices)],
        "outputs": outputs,
        "regions": [region.plain() for region in regions.values()],
        "totals": [
            {"weights": each.weights, "total": each.total, "text": each.written(_labels(spec))}
            for each in _totals(space, dataset.complete)
        ],
        "demands": [_demand(*each, names, studied) for each in _demands(dataset, rules)],
        "goals": [names.index(name) for name in rules.goals],
        "starts": starts,
        "front": _front(recipes, rules),
        "runs": _runs(dataset),
        "sheet": _sheet(dataset, hidden, rules),
    }


def _model(model: FittedModel, coverage: float) -> Plain:
    band = model.band
    return {
        "surrogate": _plain(model.surrogate),
        "leverage": _plain(model.leverage),
        "scale": _plain(model.scale),
        "held": model.scale.held(np.array([-math.inf, math.inf])),
        "knots": band.knots,
        # How far the interval reaches below and above, at each knot and a leverage's variance of 1.
        "logWidths": np.log(band.scales(band.knots, np.ones(1)) * stdtrit(band.df, (1 + coverage) / 2)),
        "power": band.power,
    }


def _plain(value: Any) -> Any:
    """A dataclass's fields, some of which the scripts want in another shape."""
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if not is_dataclass(value):
        return value
    own = {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    match value:
        case Trees():
            own = _trees(value)
        case Kernels():
            own["columns"] = own.pop("centres").T
        case Polynomial():
            own["quadratic"] = _folded(value.quadratic)
        case Leverage():
            own["inverse"] = _folded(value.inverse)
    return {"kind": type(value).__name__, **own}


def _folded(matrix: Floats) -> Floats:
    """The rows of the lower triangle that has the same quadratic form, in half of the room and the time."""
    return (matrix + np.triu(matrix, 1).T)[np.tril_indices_from(matrix)]


def _trees(trees: Trees) -> Plain:
    """Children are counted from their parent, which packs well. `number` is a threshold or a leaf's value."""
    leaf, nodes = trees.left < 0, np.arange(len(trees.left))
    return {
        "roots": trees.roots,
        "feature": trees.feature,
        "left": np.where(leaf, 0, trees.left - nodes),
        "right": np.where(leaf, 0, trees.right - nodes),
        "number": np.where(leaf, trees.value, trees.threshold),
    }


def _labels(spec: Spec) -> list[str]:
    return [printable(spec.label(name)) for name in spec.factors]


def _named(spec: Spec, name: str) -> Plain:
    return {"label": printable(spec.label(name)), "unit": printable(spec.unit(name))}


def _spread(values: Floats) -> Plain:
    known = values[np.isfinite(values)]
    return {"low": known.min(), "high": known.max()} if len(known) else {"low": math.nan, "high": math.nan}


def _why_hidden(spec: Spec, rules: Rules, name: str, hidden: dict[str, str]) -> str:
    lacking = [printable(spec.label(own)) for own in rules.responses_behind([name]) if own in hidden]
    return hidden.get(name) or (f"It needs {listed(lacking)}." if lacking else "")


def _factor(dataset: Dataset, j: int, allowed: AllowedValues, starts: list[Plain]) -> Plain:
    """A slider spans all that was studied or may be recommended, even where the study fixes the factor."""
    name, studied = dataset.schema.names[j], dataset.complete[:, j]
    named, factor = _named(dataset.spec, name), dataset.spec.factors[name]
    if levels := dataset.schema.levels.get(name):
        return {**named, "levels": [printable(level) for level in levels]}
    seen = np.array([*studied, allowed.low, allowed.high, *(start["x"][j] for start in starts)])
    step = natural_step(studied, np.ptp(seen) or 1) if allowed.listed else allowed.step
    return {
        **named,
        **_spread(seen),
        "least": 0.0 if seen.min() >= 0 else -math.inf,
        "step": step,
        "decimals": decimals_of(step),
        "held": bool(allowed.listed),  # It cannot take up just any change in a mixture.
        "listed": allowed.listed if factor.levels and factor.fixed is None else None,
    }


def _totals(space: Space, X: Floats) -> list[Equality]:
    """Those of the study, which come first, and those of the rows `X` that are no accident.

    Any four gradations lie on some plane of four sieves, which says nothing of what can be made.
    """
    stated = space.equalities[: len(space.equalities) - len(space.found)]
    points = [len(np.unique(X[:, each.members], axis=0)) for each in space.found]
    pairs = zip(space.found, points, strict=True)
    return [*stated, *(each for each, count in pairs if each.is_whole or count > len(each.members))]


def _steps(expression: Expression, names: list[str]) -> list[tuple[str, Any]]:
    return [(kind, names.index(value) if kind == "name" else value) for kind, value in expression.steps]


def _demands(dataset: Dataset, rules: Rules) -> list[tuple[Constraint, str]]:
    """Each limit, bound and constraint of the study, with its words."""
    spec = dataset.spec
    numbers = {name: spec.factors[name] for name in rules.numbers}
    bounds = [
        limit(name, relation, value)
        for name, factor in numbers.items()
        for relation, value in ((">=", factor.min), ("<=", factor.max))
        if value is not None
    ]
    demands = [(each, _limit_words(spec, each)) for each in (*rules.limits, *bounds)]
    for name, factor in numbers.items():
        if factor.levels:
            demands.append((_among(name, factor.levels), f"{spec.label(name)} at one of its listed values"))
    return demands + [(each, each.text) for each in rules.constraints]


def _limit_words(spec: Spec, bound: Constraint) -> str:
    (name,), ((_, value),) = bound.left.names, bound.right.steps
    side = "at least" if bound.relation == ">=" else "at most"
    return f"{spec.label(name)} {side} {with_unit(f'{value:.10g}', spec.unit(name))}"


def _among(name: str, values: list[Any]) -> Constraint:
    steps: list[Any] = [("number", 0.0)]
    for value in values:
        steps += [("name", name), ("number", float(value)), ("apply", "="), ("apply", "+")]
    return Constraint(name, Expression(tuple(steps)), ">=", Expression((("number", 1.0),)))


def _demand(constraint: Constraint, words: str, names: list[str], studied: dict[str, Floats]) -> Plain:
    return {
        "text": printable(words),
        "left": _steps(constraint.left, names),
        "right": _steps(constraint.right, names),
        "relation": constraint.relation,
        "slack": penalty_of(constraint, studied).slack,
    }


def _starts(dataset: Dataset, recipes: Recipes | None) -> list[Plain]:
    """The recommended recipes in their order, then the baseline. With no recipes, a typical run."""
    schema, X = dataset.schema, dataset.complete
    if recipes is None:
        typical = Region(X, schema.counts).nearest(schema.typical(X)[None])[1][0]
        return [{"label": "A typical run", "x": X[typical].tolist(), "chosen": True}]
    table = pd.concat([recipes.designs, recipes.design_baseline], ignore_index=True)
    return [
        {"label": _recipe_label(dataset.spec, place, role), "x": x.tolist(), "chosen": role != NO_ROLE}
        for place, (role, x) in enumerate(zip(table["role"], schema.codes(table), strict=True), start=1)
    ]


def _recipe_label(spec: Spec, place: int, role: str) -> str:
    words = printable(role_label(role, spec))
    return words if role == BASELINE else f"Recipe {place}" + ("" if role == NO_ROLE else f": {words}")


def _front(recipes: Recipes | None, rules: Rules) -> Floats:
    """(recipes, goals)."""
    return np.empty((0, 0)) if recipes is None else recipes.designs[list(rules.goals)].to_numpy(dtype=float)


def _runs(dataset: Dataset) -> Plain:
    """Those with every factor. A run in progress is no evidence, and is left out where there are others."""
    kept = ~np.isnan(dataset.X).any(axis=1)
    kept &= ~dataset.in_progress | dataset.in_progress[kept].all()
    return {
        "rows": dataset.frame.index.to_numpy()[kept],
        "X": dataset.X[kept],
        "span": Region(dataset.X[kept], dataset.schema.counts).span,
        "numeric": dataset.schema.numeric,
        "measured": dataset.frame[list(dataset.spec.responses)].to_numpy(dtype=float)[kept],
    }


def _sheet(dataset: Dataset, hidden: dict[str, str], rules: Rules) -> Plain:
    """The text of the lab's CSV, escaped for a spreadsheet. No prediction is under a response's own name."""
    spec, schema = dataset.spec, dataset.schema
    header = [*spec.factors, *spec.responses]
    for name in (*spec.responses, *spec.formulas):
        if not _why_hidden(spec, rules, name, hidden):
            header += [name] if name in spec.formulas else [f"{name} predicted", *interval_columns(name)]
    return {
        "header": [escape_cell(name) for name in [*header, "extrapolated"]],
        "levels": [[escape_cell(level) for level in schema.levels.get(name, ())] for name in schema.names],
    }
