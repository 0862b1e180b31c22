"""What follows from the printed numbers alone."""

import pandas as pd

import mixwright as mw

from ..paper import Paper
from ..printed import correlation_pairs, value
from ..sbs import factorial
from ..side_by_side import SideBySide, singly
from ..values import Value, exact, judged


def best_models(paper: Paper) -> SideBySide:
    r2, rows = paper.printed("table-1", 2)["R2"].map(value), {}
    for target, (model, text) in paper.printed("best-models").iterrows():
        own = r2.xs(target)
        rows[target] = {"Best model": exact(model, own.idxmax()), "Its R²": exact(text, own.max())}
    note = "Printed is the text of §2.2. Ours is the highest R² in the printed Table 1."
    return SideBySide("best-models", "The best models in the text, against Table 1.", "Target", rows, note)


def statements(paper: Paper) -> SideBySide:
    seconds = paper.printed("table-2", 2, skip=2).map(value)
    saving = 100 * (1 - seconds["Optuna"] / seconds["GA"])
    ours = {
        "Samples": sum(int(paper.stated(f"{source} samples").text) for source in ("Public", "In-house")),
        "Public samples": len(factorial()),
        "Variance in the first principal component (%)": 100 * first_share(paper),
        "R2 of every model and target": paper.printed("table-1", 2)["R2"].map(value).min(),
        "Default training time (s)": seconds["Default Values"].max(),
        "GA time (s)": seconds["GA"].min(),
        "Longest GA time of RF (s)": seconds["GA"].xs("RF", level=1).max(),
    }
    values = paper.statements(exact, ours) | {
        "Time that Optuna saves over GA (%), §2.3": _saving(paper, saving)
    }
    caption = "Statements in the text, against the printed tables and the design."
    note = "The principal components are those of the six printed correlations."
    return SideBySide("statements", caption, "Statement", singly(values), note)


def first_share(paper: Paper) -> float:
    return float(mw.pca(correlation=correlation_pairs(paper.name)).components["share"].iloc[0])


def _saving(paper: Paper, saving: pd.Series) -> Value:
    low, high = (
        paper.stated(f"{end} time saving of Optuna over GA (%)").text for end in ("Smallest", "Largest")
    )
    inside = bool(saving.between(value(low), value(high)).all())
    return judged(f"{low} to {high}", f"{saving.min():.1f} to {saving.max():.1f}", inside)
