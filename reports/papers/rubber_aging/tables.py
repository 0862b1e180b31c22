"""The printed results beside ours."""

from dataclasses import replace

import numpy as np

import mixwright as mw
from mixwright.stages.compare.tables import scores_table
from mixwright.stages.design import DesignSettings
from mixwright.tables import Table
from mixwright.tables.description import summary_table

from ..page import numbered
from ..paper import Paper
from ..side_by_side import SideBySide, cellwise, singly
from ..values import Status, Value, exact, quoted, recomputed, setting
from .fits import SETS, split_scores
from .recipes import FACTORS, ROLES, TARGETS, printed_block, printed_recipes, studied_ranges

SIEVES = np.array([40, 45, 50, 60, 70, 80, 100])  # The US standard meshes within the studied range.
EXCERPT = 8


def recipes(paper: Paper) -> SideBySide:
    ours, heading = paper.chosen(ROLES), paper.spec.heading
    predicted, tested, errors = (printed_block(block) for block in ("NSGA-Ⅱ", "Test Value", "Error"))
    found = cellwise(predicted.T, ours[[*FACTORS, *TARGETS]].to_numpy().T, paper.ours)
    rows: dict = {("Settings" if n in FACTORS else "Predicted", heading(n)): row for n, row in found.items()}
    rows |= {("Tested", heading(n)): {r: quoted(tested[n][r]) for r in ROLES} for n in TARGETS}
    for name in TARGETS:
        rows["Error (%)", name] = {
            r: _error(errors[name][r], predicted[name][r], tested[name][r]) for r in ROLES
        }
    sieves = ", ".join(str(SIEVES[np.abs(SIEVES - mesh).argmin()]) for mesh in ours["RPM"])
    note = (
        "Errors are recomputed from the printed predictions and tests, and ours divide by the prediction. "
        "One agrees if either denominator gives it for some rounding of those numbers. The standard sieves "
        f"nearest to our four meshes are {sieves}."
    )
    return SideBySide("recipes", "The four chosen recipes.", "Quantity", rows, note, "1")


def _error(text: str, predicted: str, tested: str) -> Value:
    printed = text.rstrip("%")
    ours = recomputed(printed, lambda p, t: 100 * abs(t / p - 1), predicted, tested)
    other = recomputed(printed, lambda p, t: 100 * abs(p / t - 1), predicted, tested)
    return ours._replace(status=Status.AGREES) if other.status == Status.AGREES else ours


def at_printed_recipes(paper: Paper) -> SideBySide:
    ours = paper.results.predict(printed_recipes("Test Value")[FACTORS].reset_index(drop=True))
    texts = printed_block("NSGA-Ⅱ")[TARGETS].rename(columns=paper.spec.heading)
    rows = cellwise(texts, ours[TARGETS].to_numpy(), paper.calibrated)
    outside = [name for name, flag in zip(ROLES, ours["extrapolated"], strict=True) if flag]
    note = f"Outside the studied combinations: {', '.join(outside) or 'none'}."
    return SideBySide("printed-recipes", "Predictions at the printed settings.", "Recipe", rows, note)


def accuracy(paper: Paper) -> SideBySide:
    texts, rows = paper.printed("metrics", 3).rename(columns={"R2": "R²"}), {}
    for target in TARGETS:
        for part in SETS:
            for model, ours in split_scores(paper, target, part).iterrows():
                given = texts.loc[(target, part, model)] if (target, part, model) in texts.index else {}
                row = {header: paper.ours(given.get(header, ""), own) for header, own in ours.items()}
                rows[f"{paper.spec.heading(target)}, {part.lower()} rows", model] = row
    split = paper.results.splits.iloc[0]
    note = (
        f"Ours are from the first split, of {split['train']} training and {split['test']} test rows. "
        "Printed are the scores that the text quotes; the others stand in figures that we do not have."
    )
    return SideBySide("accuracy", "Accuracy of the three networks.", "Model", rows, note)


def reductions(paper: Paper) -> SideBySide:
    texts = paper.printed("reductions").set_axis(["MAE", "RMSE", "MAPE"], axis=1)
    scores = [split_scores(paper, target, "Test").drop(columns="R²") for target in texts.index]
    rows = cellwise(texts, [100 * (1 - own.loc["CPO-BP"] / own.loc["BP"]) for own in scores], paper.ours)
    mape = paper.printed("metrics", 3)["MAPE (%)"]
    both = (mape["Ductility", "Test", model] for model in ("BP", "CPO-BP"))
    rows["Ductility"]["MAPE"] = recomputed(
        texts["MAPE"]["Ductility"], lambda bp, cpo: 100 * (1 - cpo / bp), *both
    )
    caption = "How much lower CPO-BP's test errors are than BP's, in per cent."
    return SideBySide("reductions", caption, "Target", rows, "Ours are from the first split.")


def repeated(paper: Paper) -> Table:
    return numbered(paper, scores_table(paper.spec, paper.results.comparison), lead="Hold-out.")


def ten_fold(paper: Paper) -> Table:
    keys = {"protocol": "k-fold", "folds": 10, "repeats": 1, "tuning": "default"}
    table = scores_table(paper.spec, paper.variant(compare=keys).compare())
    return numbered(paper, replace(table, name="ten-fold"), lead="Ten folds, without tuning.")


def excerpt(paper: Paper) -> Table:
    frame = paper.frame[[*FACTORS, *TARGETS]].head(EXCERPT).rename_axis("Row")
    units = {name: paper.spec.unit(name) for name in frame}
    table = mw.tables.table(
        frame, "The first records.", "The printed table is not available.", units=units, name="excerpt"
    )
    return numbered(paper, table, "S4")


def summary(paper: Paper) -> Table:
    table = summary_table(paper.results.summary, paper.spec.heading)
    return numbered(paper, replace(table, note=f"{table.note} The printed table is not available."), "S5")


def records(paper: Paper) -> SideBySide:
    values = paper.statements(paper.calibrated, {"Recipes": len(paper.frame)})
    for (label, span), name in zip(paper.printed("ranges")["Range"].items(), FACTORS, strict=True):
        for word, text, own in zip(
            ("Lowest", "Highest"), span.split("–"), paper.frame[name].agg(["min", "max"]), strict=True
        ):
            values[f"{word} {label}"] = paper.calibrated(text, own)
    fits = split_scores(paper, TARGETS[0], "Training")["R²"]
    values |= paper.statements(paper.ours, {"Training R2 of every model for the rutting factor": fits.min()})
    size = {"Non-dominated solutions": str(DesignSettings.of(paper.spec).size)}
    values |= paper.statements(lambda claim, ours: setting(claim.text, ours), size)
    return SideBySide("records", "Statements that rest on the records.", "Statement", singly(values))


def statements(paper: Paper) -> SideBySide:
    predicted, tested = printed_recipes("NSGA-Ⅱ"), printed_recipes("Test Value")
    front = mw.pareto(predicted, dict.fromkeys(TARGETS, "max")).front
    low, high = studied_ranges()
    inside = ((predicted[FACTORS] >= low) & (predicted[FACTORS] <= high)).all(axis=1)
    largest = 100 * (tested[TARGETS] / predicted[TARGETS] - 1).abs().max(axis=None)
    values = paper.statements(exact, {"Every validation error (%)": largest})
    values["Recipes that no other dominates"] = exact(str(len(predicted)), len(front))
    values["Recipes within the studied ranges"] = exact(str(len(predicted)), int(inside.sum()))
    for name, role in ROLES.items():
        values[f"Recipe that is {role.lower()}"] = exact(
            name, front.index[front["role"].str.contains(role)][0]
        )
    caption = "Statements in the text, against the printed Table 1."
    note = (
        "The counts of recipes are not printed as such: they stand for all of Table 1's. Distances to the "
        "ideal point are scaled over those recipes."
    )
    return SideBySide("statements", caption, "Statement", singly(values), note)


def roughness(paper: Paper) -> SideBySide:
    rows = {f"Recipe {name}": quoted("") for name in ROLES}
    note = "The paper's text gives no number for its Figure 22, which needs the laboratory's scans."
    return SideBySide("roughness", "Roughness by atomic force microscopy.", "Recipe", singly(rows), note)


ALL = (recipes, at_printed_recipes, accuracy, reductions, records, statements, roughness)
