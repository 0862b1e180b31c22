"""What follows from the printed numbers and the design alone."""

import numpy as np

import mixwright as mw
from mixwright.stages.compare.folds import three_way

from ..paper import Paper
from ..printed import value
from ..sbs import SETTINGS, TARGETS, factorial
from ..side_by_side import SideBySide, singly
from ..values import Value, exact, judged, quoted, recomputed
from .computed import GOALS, ROLES, printed_designs, printed_validation


def literature(paper: Paper) -> SideBySide:
    table, own = paper.printed("table-4"), printed_designs(paper)[["Softening point", "Ductility"]]
    cited, repeated = table[: -len(own)], table[-len(own) :]
    rows: dict = {name: {h: quoted(text) for h, text in row.items()} for name, row in cited.iterrows()}
    for (name, row), values in zip(repeated.iterrows(), own.to_numpy(), strict=True):
        rows[name] = {h: exact(text, ours) for (h, text), ours in zip(row.items(), values, strict=True)}
    note = (
        "For the four designs, ours is the value in the printed Table 3. The cited works were not consulted."
    )
    return SideBySide("literature", "Published binders and the four designs.", "Binder", rows, note, "4")


def gains(paper: Paper) -> SideBySide:
    table = paper.printed("baseline")
    ours = paper.results.design_changes.pipe(lambda f: f[f["role"].str.contains("balanced")]).set_index(
        "variable"
    )
    rows: dict = {}
    for (label, row), name in zip(table.iterrows(), [*SETTINGS, *TARGETS], strict=True):
        if name in SETTINGS:
            rows[label] = {"Baseline": exact(row["Baseline"], factorial()[name].quantile(0.5, "lower") * 1.0)}
        else:
            change = recomputed(
                row["Change (%)"], lambda a, b: 100 * (b / a - 1), *row[["Baseline", "Balanced"]]
            )
            rows[label] = {
                "Baseline": paper.ours(row["Baseline"], ours["baseline"][name]),
                "Change (%)": change,
            }
    note = (
        "Our settings are the lower medians of the factorial. The change is from the printed baseline to the "
        "printed balanced design."
    )
    return SideBySide(
        "baseline", "The baseline, and the balanced design's gain over it.", "Quantity", rows, note
    )


def validation(paper: Paper) -> SideBySide:
    rows = {}
    for key, (predicted, measured, error) in printed_validation(paper).iterrows():
        ours = recomputed(error, _deviation, predicted, measured) if measured else quoted("")
        rows[key] = {"Measured": quoted(measured), "Error (%)": ours}
    note = "Errors are those of the predictions in the printed Table 3, over these measurements."
    return SideBySide("validation", "The laboratory's validation.", "Target", rows, note)


def statements(paper: Paper) -> SideBySide:
    values = _counts(paper) | _scores(paper) | _designs(paper)
    caption = "Statements in the text, against the printed tables and the design."
    note = (
        "Our split is of the full factorial. The counts of designs are not printed as such: they stand for "
        "all of Table 3's. Distances to the ideal point are scaled over those designs."
    )
    return SideBySide("statements", caption, "Statement", singly(values), note)


def _deviation(predicted: float, measured: float) -> float:
    return 100 * abs(predicted / measured - 1)


def _counts(paper: Paper) -> dict[str, Value]:
    grid = factorial()
    split = three_way(np.arange(len(grid)), (0.15, 0.15), 1, np.random.default_rng(paper.spec.seed))
    public, own = (value(paper.stated(f"{source} records").text) for source in ("Public", "In-house"))
    scenarios, _, population, generations = paper.printed("table-7")["Setting"].str.split().str[0].iloc[:4]
    ours = {
        "Records": len(grid),
        "Public records (%)": 100 * public / len(grid),
        "In-house records (%)": 100 * own / len(grid),
        "Records per base asphalt": len(grid) // grid["Base asphalt"].nunique(),
        "Records per SBS type": len(grid) // grid["SBS type"].nunique(),
        "Records per dosage level": len(grid) // grid["SBS dosage"].nunique(),
        "Training records": int(split.train.sum()),
        "Validation records": int((~split.train & ~split.test).sum()),
        "Test records": int(split.test.sum()),
        "Screened candidates": int(paper.printed("scenarios")["Screened solutions"].map(value).sum()),
        "Candidate evaluations": int(scenarios) * int(population) * int(generations),
    }
    return paper.statements(exact, ours)


def _scores(paper: Paper) -> dict[str, Value]:
    r2 = paper.printed("table-1")["R2"].map(value)
    ours = {"Lowest test R2": r2.min(), "Highest test R2": r2.max(), "Test R2 of all four targets": r2.min()}
    return paper.statements(exact, ours)


def _designs(paper: Paper) -> dict[str, Value]:
    designs = printed_designs(paper).drop(columns="role")
    front = mw.pareto(designs, GOALS).front
    limits = [
        (name, own) for name, own in (paper.spec.factors | paper.spec.responses).items() if name in designs
    ]
    inside = [designs[name].clip(own.min, own.max) == designs[name] for name, own in limits]
    holders = {name: front.index[front["role"].str.contains(role)][0] for name, role in ROLES.items()}
    return {
        "Designs of Table 3 that no other dominates": exact(str(len(designs)), len(front)),
        "Designs of Table 3 within the bounds and the screen": exact(
            str(len(designs)), int(np.all(inside, 0).sum())
        ),
        **{
            f"Design of Table 3 that is {role.lower()}": judged(name, holders[name], holders[name] == name)
            for name, role in ROLES.items()
        },
    }
