"""Figures of SHAP values. Each takes an Explanation, an ExplanationSet or a list of Explanations."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ..errors import MixwrightError
from ..shap.values import Explained, ShapValues, each_of
from ..text import MINUS, counted, listed
from .shap_drawing import (
    Ranking,
    Scatter,
    Steps,
    draw_beeswarm,
    draw_forces,
    draw_interaction_summary,
    draw_rankings,
    draw_scatters,
    draw_waterfalls,
)
from .style import Plot


def importance(explained: Explained, top: int = 12) -> Plot:
    """Bars of the mean |SHAP value| of the `top` factors."""
    each, rankings = each_of(explained), []
    for own in each:
        table = own.importance()[: _checked(top)]
        bars = table.importance.set_axis(table.factor.map(own.label))
        rankings.append(Ranking(own.heading(own.response), bars))
    caption = f"Mean absolute SHAP value of {_which(each, top)}.{_how(each)}"
    return Plot("shap-importance", caption, partial(draw_rankings, rankings, "Mean |SHAP value|"))


def beeswarm(explained: Explained, top: int = 10) -> Plot:
    """A point for each row and each of the `top` factors, coloured by the factor's value.

    Several responses share one order of the factors: by the largest share that each has in any of them.
    """
    each = each_of(explained)
    shares = pd.concat([own.importance() for own in each]).groupby("factor", sort=False).share.max()
    names = list(shares.sort_values(ascending=False, kind="stable").index[: _checked(top)])
    caption = (
        f"SHAP values of {_which(each, top)}. Each point is a run, placed by how far the factor moves its "
        f"prediction from the baseline.{_greys(each)}{_how(each)}"
    )
    return Plot("shap-beeswarm", caption, partial(draw_beeswarm, each, names))


def dependence(
    explained: Explained, factors: str | Sequence[str] | None = None, top: int = 3, colour: str | None = None
) -> Plot:
    """SHAP values against each of `factors`, by default the `top` ones.

    The points are coloured by the factor `colour`, by default the one that interacts most.
    """
    each, named = each_of(explained), [factors] if isinstance(factors, str) else factors
    cases = [(own, name, colour or own.partner(name)) for own in each for name in named or _top(own, top)]
    coloured = "" if colour else " Colours, where used, show the factor that interacts most with it."
    caption = f"SHAP value of a factor against its own value.{coloured}{_how(each)}"
    return _scatters("shap-dependence", caption, cases, len(each), interactions=False)


def interaction_summary(explained: Explained, top: int = 5) -> Plot:
    """A swarm for each pair of the `top` factors, with main effects on the diagonal."""
    each = each_of(explained)
    caption = (
        f"SHAP interaction values of {_which(each, top)}, coloured by the factor on the left. A factor with "
        f"itself is its main effect, and a pair shows both of its cells together.{_greys(each)}{_how(each)}"
    )
    draw = partial(draw_interaction_summary, each, [_top(own, top) for own in each])
    return Plot("shap-interaction-summary", caption, draw)


def interaction_dependence(
    explained: Explained, pairs: Sequence[tuple[str, str]] | None = None, top: int = 3
) -> Plot:
    """A pair's interaction against its first factor, coloured by its second; by default the `top` pairs."""
    each = each_of(explained)
    cases = [(own, first, second) for own in each for first, second in pairs or _top_pairs(own, top)]
    if not cases or any(first == second for _, first, second in cases):
        raise MixwrightError("An interaction needs two different factors.")
    caption = (
        "SHAP interaction value of a pair of factors, with both of its cells together, against the first "
        f"factor and coloured by the second.{_how(each)}"
    )
    return _scatters("shap-interaction-dependence", caption, cases, len(each), interactions=True)


def waterfall(explained: Explained, row: Hashable | None = None, top: int = 10) -> Plot:
    """From the baseline to one prediction. `row` is a label of `data`, by default the median one."""
    steps = [_steps(own, row, top) for own in each_of(explained)]
    caption = f"How the SHAP values lead from the baseline to the prediction, for {_row(explained, row)}."
    return Plot("shap-waterfall", caption, partial(draw_waterfalls, steps))


def force(explained: Explained, row: Hashable | None = None, top: int = 10) -> Plot:
    """The factors that push one prediction up and down. `row` is as in `waterfall`."""
    steps = [_steps(own, row, top) for own in each_of(explained)]
    caption = f"Factors that push the prediction up (orange) and down (blue), for {_row(explained, row)}."
    return Plot("shap-force", caption, partial(draw_forces, steps))


_BUILDERS: tuple[Callable[..., Plot], ...] = (
    importance,
    beeswarm,
    dependence,
    interaction_summary,
    interaction_dependence,
    waterfall,
    force,
)
KINDS = {builder.__name__: builder for builder in _BUILDERS}


def _checked(top: int) -> int:
    if not isinstance(top, int) or top < 1:
        raise MixwrightError(f"top must be a whole number of at least 1, but it is {top!r}.")
    return top


def _top(explanation: ShapValues, top: int) -> list[str]:
    return list(explanation.importance().factor[: _checked(top)])


def _top_pairs(explanation: ShapValues, top: int) -> list[tuple[str, str]]:
    """With the more important factor of each pair first."""
    rank, pairs = (
        list(explanation.importance().factor).index,
        explanation.interaction_strengths()[: _checked(top)],
    )
    return [
        (min(pair, key=rank), max(pair, key=rank)) for pair in zip(pairs.factor, pairs.partner, strict=True)
    ]


def _scatters(name: str, caption: str, cases: Sequence[Scatter], rows: int, interactions: bool) -> Plot:
    for explanation, *factors in cases:
        for factor in filter(None, factors):
            explanation.position(factor)  # An unknown name is refused now, and not when the figure is drawn.
    across = len(cases) // rows if len(cases) > rows else rows
    return Plot(name, caption, partial(draw_scatters, cases, across, interactions))


def _which(each: list[ShapValues], top: int) -> str:
    count = len(each[0].factors)
    return "each factor" if count <= top else f"the {top} most important of {count} factors"


def _greys(each: list[ShapValues]) -> str:
    return " Categories are grey." if "category" in map(str, each[0].data.dtypes) else ""


def _how(each: list[ShapValues]) -> str:
    rows = listed(counted(count, "run") for count in dict.fromkeys(len(own.data) for own in each))
    return (
        f" The values are {'exact' if all(own.exact for own in each) else 'sampled estimates'}, for {rows}."
    )


def _row(explained: Explained, row: Hashable | None) -> str:
    which = "the row with the median prediction" if row is None else f"row {row}"
    return which if all(own.exact for own in each_of(explained)) else f"{which} (sampled estimates)"


def _steps(explanation: ShapValues, row: Hashable | None, top: int) -> Steps:
    place, names = row_position(explanation, row), explanation.factors
    values, order = explanation.values[place], np.argsort(-np.abs(explanation.values[place]), kind="stable")
    shown, rest = np.split(order, [len(order) if len(order) <= _checked(top) + 1 else top])
    labels = [_setting(explanation, names[j], explanation.data.iloc[place, j]) for j in shown]
    steps = values[shown]
    if len(rest):
        labels, steps = [*labels, counted(len(rest), "other factor")], np.append(steps, values[rest].sum())
    title = f"{explanation.heading(explanation.response)}, row {explanation.data.index[place]}"
    return Steps(title, explanation.baseline, labels, steps)


def row_position(explanation: ShapValues, row: Hashable | None) -> int:
    labels = list(explanation.data.index)
    if row is None:
        return int(np.argsort(explanation.predictions, kind="stable")[(len(labels) - 1) // 2])
    if row not in labels:
        raise MixwrightError(
            f"Row {row!r} was not explained. The rows begin {listed(labels[:5])}; see data.index."
        )
    return labels.index(row)


def _setting(explanation: ShapValues, factor: str, value: object) -> str:
    if pd.isna(value):
        return f"{explanation.label(factor)} is missing"
    text = f"{value:.5g}".replace("-", MINUS) if isinstance(value, float | np.floating) else value
    return f"{explanation.label(factor)} = {text} {explanation.units.get(factor, '')}".strip()
