"""The limits that a response's measurements show, and the scale on which it is best modelled."""

import math
import re
from dataclasses import replace

import numpy as np
from scipy.special import pdtrc

from ...arrays import Floats, Ints
from ...errors import MixwrightError
from ...models.bayesian_surface import Posterior
from ...models.fitted import Scale
from ...study.spec import Spec

# Odds of 150 to 1: "very strong" evidence (Kass and Raftery, 1995). The response's own units are easier to
# read.
DECISIVE = 5.0
# The mean error must fall by a tenth. A link that only evens out the errors is not needed: intervals do that.
WORTHWHILE = 0.9
FEWEST_PILED = 3  # Settings with exactly the same extreme value. Two may tie by rounding.
# Five values just under 100% and none over it happen by chance once in 32 times.
FEWEST_CROWDED, CROWDED_WITHIN = 5, 0.05
_SHARE_OF_A_WHOLE = re.compile(
    r"(?i)\b(?:yield|conversion|selectivity|purity|recovery|removal|efficiency|relative ?density)\b"
    r"|收率|产率|转化率|选择性|纯度"
)


def limits_of(spec: Spec, response: str, y: Floats, settings: Ints) -> Scale:
    """The study's `range`, or else what the measurements `y`, at these `settings`, show."""
    if stated := spec.responses[response].range:
        return Scale("none", *stated)
    low = y.min() if _piles_up(y, settings) else 0.0 if y.min() >= 0 else -math.inf
    high = y.max() if _piles_up(-y, settings) else 100.0 if _is_percentage(spec, response, y) else math.inf
    return Scale("none", float(low), float(high))


def _piles_up(y: Floats, settings: Ints) -> bool:
    """Whether more settings share the least value than the ties of the next few values can explain."""
    counts = np.unique(np.unique(np.column_stack([y, settings]), axis=0)[:, 0], return_counts=True)[1]
    # Where values are rounded coarsely, one in a thousand tables has so many ties by chance.
    ties = max(counts[1:6].mean() - 1, 0.1) if len(counts) > 1 else math.inf
    return bool(counts[0] >= FEWEST_PILED and pdtrc(counts[0] - 2, ties) < 0.005)


def _is_percentage(spec: Spec, response: str, y: Floats) -> bool:
    """Whether it is a share of a whole, by its name or by values that crowd up to 100 and stop there."""
    unit = spec.unit(response)
    if y.min() < 0 or not 50 < y.max() <= 100 or (unit and "%" not in unit):
        return False
    crowded = np.sum(y >= 100 - CROWDED_WITHIN * np.ptp(y)) >= FEWEST_CROWDED
    return bool(crowded or _SHARE_OF_A_WHOLE.search(spec.label(response)))


def chosen_scale(transform: str, limits: Scale, y: Floats, posterior: Posterior) -> Scale:
    """With "auto", a link that makes the measurements far likelier, and predicts them clearly better."""
    candidates = _candidates(limits, y)
    if transform != "auto":
        return candidates.get(transform, limits)

    def evidence(scale: Scale) -> float:
        slopes = posterior.means(scale.log_slope(y))
        return posterior.given(scale.linked(y)).log_evidence + slopes.sum() - slopes.mean()

    def error(scale: Scale) -> float:
        return float(np.abs(scale.response(posterior.given(scale.linked(y)).held_out()[0]) - y).mean())

    best = max(candidates.values(), key=evidence, default=limits)
    return (
        best
        if evidence(best) > evidence(limits) + DECISIVE and error(best) < WORTHWHILE * error(limits)
        else limits
    )


def _candidates(limits: Scale, y: Floats) -> dict[str, Scale]:
    found = {}
    if y.min() > 0:
        found["log"] = replace(limits, link="log", low=max(limits.low, 0))
    if math.isfinite(limits.high - limits.low) and limits.low < y.min() and y.max() < limits.high:
        found["logit"] = replace(limits, link="logit")
    return found


def check_scale(spec: Spec, response: str, y: Floats, settings: Ints) -> None:
    """A stated range must hold the measurements, and a stated transform must be defined for them."""
    transform, limits = spec.responses[response].transform, limits_of(spec, response, y, settings)
    measured = f'"{response}" runs from {y.min():g} to {y.max():g}'
    if not limits.low <= y.min() <= y.max() <= limits.high:
        raise MixwrightError(
            f"{measured}, outside its range of {limits.low:g} to {limits.high:g}. Correct the cells or the "
            "range."
        )
    if transform in ("log", "logit") and transform not in _candidates(limits, y):
        needs = "values above 0" if transform == "log" else "a range, such as [0, 100], that no value reaches"
        raise MixwrightError(
            f'{measured}, but transform = "{transform}" needs {needs}. Or leave the key out.'
        )
