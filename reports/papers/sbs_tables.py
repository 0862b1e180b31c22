"""Comparisons that the two SBS papers share."""

from collections.abc import Callable
from itertools import combinations

from .paper import Paper
from .sbs import SETTINGS, TARGETS, factorial
from .side_by_side import SideBySide, singly
from .values import Claim, Value, exact

EITHER_SD = "Our SD divides by n − 1, unless only dividing by n gives the printed one."


def target_correlations(paper: Paper) -> SideBySide:
    """Both papers print the same six."""
    ours, texts = paper.frame[TARGETS].corr(), paper.printed("correlations", 2)["Pearson r"]
    values = {
        f"{x}, with {y.lower()[0]}{y[1:]}": paper.calibrated(text, ours.loc[pair])
        for ((x, y), text), pair in zip(texts.items(), combinations(TARGETS, 2), strict=True)
    }
    return SideBySide("correlations", "Pearson correlations between the targets.", "Pair", singly(values))


def statistics(
    paper: Paper, name: str, texts: dict[str, str], compare: Callable[..., Value]
) -> dict[str, Value]:
    """A column's Min, Max, Mean and SD. Without real records, those of a setting follow from the design."""
    column = paper.frame[name]
    if name in SETTINGS and paper.spec.synthetic:
        column, compare = factorial()[name], exact
    sds = [column.std(), column.std(ddof=0)]
    sd = next((own for own in sds if Claim(texts["SD"]).allows(own, own)), sds[0])
    ours = {"Min": column.min(), "Max": column.max(), "Mean": column.mean(), "SD": sd}
    return {header: compare(text, float(ours[header])) for header, text in texts.items()}
