"""How many printed values of each paper have each status."""

from collections import Counter

import pandas as pd

import mixwright as mw
from mixwright.tables import Table

from .inverse_design import tables as inverse_design
from .multiscale import tables as multiscale
from .paper import Paper
from .rubber_aging import tables as rubber_aging
from .values import Status

COMPARISONS = {
    "sbs-inverse-design": inverse_design.ALL,
    "sbs-multiscale": multiscale.ALL,
    "rubber-aging": rubber_aging.ALL,
}
MEANINGS = {
    Status.AGREES: "Follows from other printed numbers or from the design, within rounding.",
    Status.DIFFERS: "Does not follow from them.",
    Status.SYNTHETIC: "Ours comes from stand-in records, and says nothing about the paper.",
    Status.CALIBRATED: "The stand-in records were made to match it.",
    Status.REAL_AGREES: "The real records give it, within rounding.",
    Status.REAL_DIFFERS: "They give another value. For a fitted model, another seed is enough for that.",
    Status.TIMED: "A running time, which depends on the computer.",
    Status.SAME: "Our run used this setting.",
    Status.CHANGED: "Our run used another, as under a reduced budget.",
    Status.QUOTED: "A laboratory or literature value, which cannot be recomputed.",
    Status.UNAVAILABLE: "The paper's text does not print the value.",
}


def statuses(paper: Paper) -> Counter[Status]:
    """The index and the pages share mixwright's cache, so whichever comes second fits nothing."""
    return Counter(value.status for build in COMPARISONS[paper.name] for value in build(paper).values())


def counts_table() -> Table:
    papers = [Paper(name) for name in COMPARISONS]
    counts = {paper.name: statuses(paper) for paper in papers}
    rows = [
        {"Status": status.value, "Meaning": meaning} | {name: own[status] for name, own in counts.items()}
        for status, meaning in MEANINGS.items()
    ]
    audit = {"Status": "audit: disagrees", "Meaning": "Printed numbers that do not fit together."}
    rows.append(audit | {each.name: int(each.audit()["verdict"].eq("disagrees").sum()) for each in papers})
    note = "Each printed cell counts once. The last row counts the audit's findings, apart from those."
    return mw.tables.table(pd.DataFrame(rows), "Values of each paper, by status.", note, name="statuses")
