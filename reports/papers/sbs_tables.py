"""Comparisons that the two SBS papers share."""

from itertools import combinations

from .paper import Paper
from .sbs import TARGETS, factorial
from .side_by_side import SideBySide, singly
from .values import Claim, Value, exact


def target_correlations(paper: Paper) -> SideBySide:
    """Both papers print the same six."""
    ours, texts = paper.frame[TARGETS].corr(), paper.printed("correlations", 2)["Pearson r"]
    values = {
        f"{x}, with {y.lower()[0]}{y[1:]}": paper.calibrated(text, ours.loc[pair])
        for ((x, y), text), pair in zip(texts.items(), combinations(TARGETS, 2), strict=True)
    }
    return SideBySide("correlations", "Pearson correlations between the targets.", "Pair", singly(values))


def design_sd(text: str, name: str) -> Value:
    """Neither paper says whether its SDs divide by n or by n − 1, so either may agree."""
    column, claim = factorial()[name], Claim(text)
    allowed = [sd for sd in (column.std(ddof=0), column.std()) if claim.allows(sd, sd)]
    return exact(claim, float([*allowed, column.std()][0]))
