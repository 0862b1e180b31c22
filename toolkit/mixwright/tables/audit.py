"""The table of an audit's findings."""

import pandas as pd

from .layout import Column
from .table import Table

VERDICTS = ("disagrees", "cannot tell", "agrees")


def audit_table(findings: pd.DataFrame, agreements: bool = True) -> Table:
    """The findings of `audit`, disagreements first. Without `agreements`, those are only counted."""
    counts = findings["verdict"].value_counts()
    order = findings.assign(rank=findings["verdict"].map(VERDICTS.index))
    frame = order.sort_values(["rank", "check"], kind="stable")
    if not agreements and (frame["verdict"] != "agrees").any():
        frame = frame[frame["verdict"] != "agrees"]
    frame = frame.assign(heading=frame["verdict"].str.capitalize() + ": " + frame["check"])
    keys = [key for key in ("place", "printed", "recomputed", "note") if frame[key].ne("").any()]
    columns = [Column(key, key.capitalize(), kind="text") for key in keys]
    tally = "; ".join(f"{verdict}: {counts.get(verdict, 0)}" for verdict in VERDICTS).capitalize()
    note = (
        f"{tally}. Each printed number stands for every value that rounds to it. A disagreement says that "
        "the numbers do not fit together, and not which of them is wrong or why."
    )
    return Table("audit", "Checks of the printed tables", frame, columns, note, group="heading")
