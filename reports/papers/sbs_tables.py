"""Comparisons that the two SBS papers share."""

from itertools import combinations
from math import sqrt
from typing import NamedTuple

from .paper import Paper
from .printed import Claim, Transcript, read, value
from .sbs import TARGETS, factorial, statistics
from .side_by_side import SideBySide, singly
from .values import Derived, exact

INVERSE_DESIGN, MULTISCALE = Transcript("sbs-inverse-design"), Transcript("sbs-multiscale")


def target_correlations(paper: Paper) -> SideBySide:
    """Both papers print the same six."""
    ours, texts = paper.run.frame[TARGETS].corr(), paper.printed.table("correlations", 2)["Pearson r"]
    values = {
        f"{x}, with {y.lower()[0]}{y[1:]}": paper.built_in(text, ours.loc[pair])
        for ((x, y), text), pair in zip(texts.items(), combinations(TARGETS, 2), strict=True)
    }
    return SideBySide("correlations", "Pearson correlations between the targets.", "Pair", singly(values))


def by_design(name: str, mean: str, sd: str) -> dict[str, Derived]:
    """A setting's mean and SD, if each of its levels has an equal share of the records."""
    column = factorial()[name]
    own, other = statistics(column), float(column.std())
    why = "An SD that cannot be told fits if it divides by n − 1."
    spread = exact(sd, own["SD"]).unless(Claim(sd).allows(other, other), why)
    return {f"{name}, mean": exact(mean, own["Mean"]), f"{name}, SD": spread}


def printed_domain() -> dict[str, dict[str, str]]:
    """The numeric rows of sbs-inverse-design's Table 5, by their labels."""
    return {
        str(label): dict(
            zip(("Mean", "SD", "Min", "Max"), [*moments.split(" ± "), *span.split("~")], strict=True)
        )
        for label, (_, span, moments) in INVERSE_DESIGN.table("table-5").iterrows()
        if "±" in moments
    }


class SharedRecords(NamedTuple):
    """What sbs-inverse-design's public records imply for sbs-multiscale's, which should hold them."""

    shared: int
    least_mean: float
    rows: int
    mean: str
    sd: str
    least_sd: float

    @classmethod
    def of_softening_points(cls) -> "SharedRecords":
        first, second = (
            printed_domain()["Softening point, °C"],
            MULTISCALE.table("table-5").loc["Softening point"],
        )
        total, shared = (int(INVERSE_DESIGN.stated(name).text) for name in ("Records", "Public records"))
        rows, mean = int(MULTISCALE.stated("Samples").text), second["Mean"]
        # The public mean is least if every in-house record is at the maximum.
        least = (total * value(first["Mean"]) - (total - shared) * value(first["Max"])) / shared
        # The spread between those records' mean and that of the rest is only a part of the whole.
        least_sd = (least - value(mean)) * sqrt(shared / (rows - shared))
        return cls(shared, least, rows, mean, second["Standard Deviation"], least_sd)

    @property
    def possible(self) -> bool:
        return self.least_sd <= read(self.sd).high

    def __str__(self) -> str:
        return (
            f"The {self.shared} public softening points of the inverse-design paper average at least "
            f"{self.least_mean:.1f} °C. The multi-scale paper credits the same source, and {self.rows:,} "
            f"records that hold those and average {self.mean} have an SD of at least {self.least_sd:.1f}, "
            f"not {self.sd}."
        )
