"""A run's models in the terms of R's generics: fitted values, residuals, coefficients and equations."""

from dataclasses import replace
from itertools import combinations_with_replacement
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import MixwrightError, unknown
from ..frames import matching
from ..models.fitted import FittedModel
from ..models.surrogate import Encoding, Polynomial
from ..schema import Schema
from .convert import parts_of
from .views import frozen

if TYPE_CHECKING:
    from ..results import Results

Term = tuple[int, int]  # A factor's position, and its level, or −1 for a number.


def fitted(results: "Results", responses: list[str], model: str | None, held_out: bool) -> pd.DataFrame:
    """response, row, measured, predicted and residual, for each response and every row of the data.

    Held-out predictions are those of the first repeat, as in the report's figure.
    """
    dataset, name = results.dataset, model or results.comparison.settings.use
    frames = []
    for response, own in _models(results, responses, model).items():
        if held_out:
            rows = matching(results.comparison.predictions, response=response, model=name, repeat=1)
            predicted = rows.set_index("row")["predicted"]
        else:
            sample = dataset.sample(response)
            predicted = pd.Series(own.predict(sample.X), sample.rows)
        measured = dataset.frame[response]
        columns = {"measured": measured, "predicted": predicted, "residual": measured - predicted}
        frame = pd.DataFrame(columns, dataset.frame.index)
        frames.append(frame.rename_axis("row").reset_index().assign(response=response))
    return pd.concat(frames, ignore_index=True)[["response", "row", *columns]]


def coefficients(results: "Results", responses: list[str], model: str | None) -> dict[str, Any]:
    """Of the very models that predict, in real units, with the names and contrasts of R's lm()."""
    found = {}
    for response, own in _models(results, responses, model).items():
        parts = own.surrogate.parts
        if any(not isinstance(part.form, Polynomial) or part.encoding.bend.any() for part in parts):
            raise MixwrightError(
                f'The model of "{response}" ({own.label}) is no polynomial, so it has no coefficients. '
                'coef(x, model = "linear") gives those of a compared one that is, and mw_equation() the '
                "response surface."
            )
        terms = _expanded(own, results.dataset.schema)
        found[response] = {"terms": list(terms), "values": list(terms.values()), "scale": own.scale.link}
    return found


def equation(results: "Results", response: str, **options: Any) -> dict[str, Any]:
    from ..stages.classical.tables import anova_table, on_scale, significant, source_name, term_name
    from ..tables import table

    found, spec = results.equation(response, **options), results.dataset.spec
    terms = [term_name(spec, row) or "Constant" for row in found.coefficients.itertuples()]
    printed = [significant(value, found.digits) for value in found.coefficients["coefficient"]]
    alone: Any = SimpleNamespace(
        anova=found.anova.assign(response=response), equations=found.fit.assign(response=response)
    )
    tables = {
        "coefficients": table(
            pd.DataFrame({"Term": terms, "Coefficient": printed}),
            f"Fitted equation of {on_scale(spec, response, found.transform)}, in real units",
            f"n = {found.fit['n'].iloc[0]}. It holds among the studied recipes only.",
        ),
        "anova": anova_table(spec, alone),
    }
    return parts_of(found) | {
        "coefficients": found.coefficients.assign(term=terms),
        "anova": found.anova.assign(term=[source_name(spec, row) for row in found.anova.itertuples()]),
        "tables": {name: frozen(replace(own, synthetic=spec.synthetic)) for name, own in tables.items()},
    }


def _models(results: "Results", responses: list[str], model: str | None) -> dict[str, FittedModel]:
    models = results.comparison.using(model or results.comparison.settings.use).models
    if not models:
        raise MixwrightError("No response of this study could be modelled. summary() says why.")
    for name in set(responses) - set(models):
        raise unknown("modelled response", name, models)
    return {name: models[name] for name in responses or models}


def _expanded(model: FittedModel, schema: Schema) -> dict[str, float]:
    """With u the constant and the terms, the model is uᵀ form u."""
    terms = [
        (j, level) for j, count in enumerate(schema.counts) for level in (range(1, count) if count else [-1])
    ]
    form = np.zeros((1 + len(terms), 1 + len(terms)))
    form[0, 0] = model.surrogate.offset[0]
    for part in model.surrogate.parts:
        if isinstance(part.form, Polynomial):
            inputs, weight = _inputs(part.encoding, terms), part.mixing[0, 0]
            form[0] += weight * part.form.linear @ inputs
            form += weight * inputs.T @ part.form.quadratic @ inputs
    both = form + form.T - np.diag(form.diagonal())
    names = [schema.names[j] + (schema.levels[schema.names[j]][k] if k >= 0 else "") for j, k in terms]
    found = {"(Intercept)": both[0, 0], **dict(zip(names, both[0, 1:], strict=True))}
    for a, b in combinations_with_replacement(range(len(terms)), 2):
        value, (factor, level) = both[a + 1, b + 1], terms[a]
        # An indicator is its own square, and two of one category are never 1 together.
        if level >= 0 and factor == terms[b][0]:
            found[names[a]] += value if a == b else 0
        elif value:
            found[f"I({names[a]}^2)" if a == b else f"{names[a]}:{names[b]}"] = value
    return {name: float(value) for name, value in found.items()}


def _inputs(encoding: Encoding, terms: list[Term]) -> Floats:
    """(inputs, 1 + terms): each input as a sum of terms. A first level is 1 less the other levels."""
    raw = np.array(
        [
            [1.0, *(-1.0 * (j == source) for j, _ in terms)]
            if level == 0
            else [0.0, *(term == (source, level) for term in terms)]
            for source, level in zip(encoding.source, encoding.level, strict=True)
        ]
    )
    raw[:, 0] -= encoding.centre
    return raw / encoding.scale[:, None]
