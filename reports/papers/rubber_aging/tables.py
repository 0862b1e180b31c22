"""The printed results beside ours, and the paper's tables filled with ours."""

from dataclasses import replace
from functools import partial
from math import nan

import numpy as np
import pandas as pd

import mixwright as mw
from mixwright.tables import Column, Table
from mixwright.tables.description import summary_table
from mixwright.text import listed, number, p_value, percent

from ..libraries import against_pymoo, against_shap
from ..paper import Contents, Paper
from ..run import Run, budget
from ..side_by_side import SideBySide, cellwise, grouped, in_layout, singly
from ..values import Ours, Setting
from . import arithmetic, ours
from .ours import FACTORS, MODELS, ROLES, SCORES, TARGETS
from .recipes import printed_block, printed_recipes

SIEVES = np.array([40, 45, 50, 60, 70, 80, 100])  # The US standard meshes within the studied range.
EXCERPT = 8
LEVEL = 0.05
RECIPES = "The four chosen recipes."


def claims(paper: Paper) -> SideBySide:
    run, scores = paper.run, ours.over_splits(paper.run)
    shares, heat = ours.shap_shares(run), ours.best_temperature(run)
    rutting, ductility = (ours.trend(run, name) for name in TARGETS[:2])
    low, high = (
        paper.printed.stated(f"{end} MT that is best for aging resistance (°C)").text
        for end in ("Lowest", "Highest")
    )
    weakest = [ours.forest_ranking(run, name)[-1] for name in TARGETS]
    groups = {
        f"CPO-BP against {rival}, §3.1": {name: _beats(paper, scores.loc[name], rival) for name in TARGETS}
        for rival in ("BP", "DBO-BP")
    }
    found = partial(paper.found, built_in=True)  # The stand-ins' trends follow the paper's prose.
    groups["SHAP, §3.2"] = {
        "Leading factor": found(
            "MT", f"{shares.idxmax()}, with {percent(shares.max())} of the total", shares.idxmax() == "MT"
        ),
        "Hotter mixing": found(
            "Raises the rutting factor and lowers ductility",
            f"Spearman's ρ is {number(rutting, 2)} and {number(ductility, 2)}",
            rutting > 0 > ductility,
        ),
        "Best MT against aging": found(
            f"{low} to {high} °C", f"{heat:g} °C", float(low) <= heat <= float(high)
        ),
        "Strongest pair, rutting factor": found("MT and ST", ours.strongest_pair(run, TARGETS[0])),
        "Strongest pair, ductility": found("RPD and MT", ours.strongest_pair(run, TARGETS[1])),
    }
    groups["Random forest, §2.1.3"] = {
        "Weakest factor": paper.found("RPM for every target", listed(weakest), set(weakest) == {"RPM"})
    }
    note = (
        f"Networks are compared by their mean test RMSE over {len(run.plan.splits)} splits, with the "
        f"corrected resampled t-test. A claim holds if CPO-BP's is lower with p < {LEVEL}, and cannot be "
        "told if it is only lower, since so few splits miss small gains."
    )
    return SideBySide(
        "claims", "The paper's headline claims, put to our run.", "Claim", grouped(groups), note
    )


def _beats(paper: Paper, scores: pd.DataFrame, rival: str) -> Ours:
    own, other, p = scores["rmse"]["CPO-BP"], scores["rmse"][rival], scores["p"][rival]
    relation = p_value(p) if p_value(p).startswith("<") else f"= {p_value(p)}"
    found = f"RMSE {number(own)} against {number(other)}, p {relation}"
    return paper.found(
        "Significantly more accurate", found, own < other and p < LEVEL, handicapped=own < other
    )


def recipes(paper: Paper) -> SideBySide:
    own = ours.recipes(paper.run)
    found = cellwise(printed_block("NSGA-Ⅱ").T, own.to_numpy(), paper.ours)
    rows = {
        ("Settings" if n in FACTORS else "Predicted", paper.run.spec.heading(n)): row
        for n, row in found.items()
    }
    return SideBySide("recipes", RECIPES, "Quantity", rows, _sieves(own), "1")


def _sieves(recipes: pd.DataFrame) -> str:
    nearest = (SIEVES[np.abs(SIEVES - mesh).argmin()] for mesh in recipes.loc["RPM"])
    return f"The standard sieves nearest to our four meshes are {listed(nearest)}."


def at_printed_recipes(paper: Paper) -> SideBySide:
    run = paper.run
    own = run.network.predict(run.dataset.schema.codes(printed_recipes("NSGA-Ⅱ")))
    texts = printed_block("NSGA-Ⅱ")[TARGETS].rename(columns=run.spec.heading)
    caption = "Predictions at the printed settings."
    return SideBySide("printed-recipes", caption, "Recipe", cellwise(texts, own, paper.built_in))


def accuracy(paper: Paper) -> SideBySide:
    groups: dict[str, dict[str, Ours]] = {}
    for (target, part, model), texts in paper.printed.table("metrics", 3).iterrows():
        own = ours.split_scores(paper.run, target, part).loc[model]
        found = {
            f"{model}, {part.lower()} {key}": paper.ours(text, own[key])
            for key, text in texts.items()
            if text
        }
        groups.setdefault(paper.run.spec.heading(target), {}).update(found)
    least = ours.split_scores(paper.run, TARGETS[0], "Training")["R²"].min()
    claim = paper.printed.stated("Training R2 of every model for the rutting factor")
    groups[paper.run.spec.heading(TARGETS[0])]["Every network, training R²"] = paper.ours(claim, least)
    note = f"{_first_split(paper.run)} The paper's other scores stand in figures that we do not have."
    return SideBySide("accuracy", "The scores that §3.1 quotes.", "Score", grouped(groups), note)


def _first_split(run: Run) -> str:
    split = run.plan.splits[0]
    return f"Ours are from the first split, of {split.train.sum()} training and {split.test.sum()} test rows."


def reductions(paper: Paper) -> SideBySide:
    texts = paper.printed.table("reductions").set_axis(["MAE", "RMSE", "MAPE"], axis=1)
    rows = cellwise(texts, [ours.reductions(paper.run, target) for target in texts.index], paper.ours)
    caption = "How much lower CPO-BP's test errors are than BP's, in per cent."
    return SideBySide("reductions", caption, "Target", rows, _first_split(paper.run))


def records(paper: Paper) -> SideBySide:
    frame = paper.run.frame
    values = paper.statements(paper.built_in, {"Recipes": len(frame)})
    for (label, span), name in zip(paper.printed.table("ranges")["Range"].items(), FACTORS, strict=True):
        ends = zip(("Lowest", "Highest"), span.split("–"), frame[name].agg(["min", "max"]), strict=True)
        values |= {f"{word} {label}": paper.built_in(text, own) for word, text, own in ends}
    return SideBySide("records", "The number of records and their ranges.", "Statement", singly(values))


def settings(paper: Paper) -> SideBySide:
    texts = paper.printed.table("settings")["Setting"].to_frame("")
    rows = cellwise(texts, zip(ours.settings(paper.run)), Setting)
    return SideBySide("settings", "Settings that the paper's text gives.", "Item", rows)


def networks(paper: Paper) -> list[Table]:
    """Over repeated hold-outs and over folds, and over folds of a measured table too."""
    run = paper.run
    keys = {
        "protocol": "k-fold",
        "folds": budget("pages")["network_folds"],
        "repeats": 1,
        "tuning": "default",
    }
    folds = f"{keys['folds']} folds, without tuning"
    measured = run.on_example(CONTENTS.example).variant(compare=keys | {"models": list(MODELS.values())})
    return [
        _over_splits(run, "hold-outs", f"{len(run.plan.splits)} hold-out splits"),
        _over_splits(run.variant(compare=keys), "folds", folds),
        _over_splits(measured, "measured", f"{folds}, of measured concrete mixes"),
    ]


def _over_splits(run: Run, name: str, splits: str) -> Table:
    frame = ours.over_splits(run).rename(index=run.spec.heading, level=0).reset_index()
    columns = [
        Column("model", "Network", kind="text"),
        Column("r2", "R²", decimals=3, spread="r2_sd", best="max"),
        *(Column(key, SCORES[key], scale="group", spread=f"{key}_sd", best="min") for key in ("mae", "rmse")),
        Column("mape", "MAPE", "%", decimals=1, best="min", missing="undefined"),
        Column("p", "p against CPO-BP", kind="p", missing=""),
    ]
    note = (
        f"n = {len(run.frame)}. Mean ± SD over the splits, with the best in bold. p is from the corrected "
        f"resampled t-test on RMSE, unadjusted. {run.spec.credit or ''}"
    )
    caption = f"The three networks over {splits}."
    return Table(name, caption, frame, columns, note.strip(), "response", synthetic=run.spec.synthetic)


def manuscript(paper: Paper) -> list[Table]:
    run, layout = paper.run, paper.printed.table("table-1", 2)
    own = ours.recipes(run)
    for_the_lab = np.full((len(layout) - len(own), len(ROLES)), nan)
    note = f"Test values and errors are left for the laboratory. {_sieves(own)}"
    frame = run.frame[[*FACTORS, *TARGETS]].head(EXCERPT).rename_axis("Row")
    units = {name: run.spec.unit(name) for name in frame}
    unseen = "We have not seen the paper's supplement, so the layout is ours."
    summary = summary_table(run.study.describe().summary, run.spec.heading)
    return [
        in_layout("1", RECIPES, layout, [*own.to_numpy(), *for_the_lab], note),
        mw.tables.table(frame, "The first records.", unseen, units=units, name="excerpt", number="S4"),
        replace(summary, note=f"{summary.note} {unseen}", number="S5"),
    ]


CONTENTS = Contents(
    subject="Three sigmoid networks, SHAP interactions and NSGA-II, for rubber-modified asphalt",
    example="slump",
    arithmetic=arithmetic.checks,
    causes=arithmetic.causes,
    results=(claims, recipes, at_printed_recipes, accuracy, reductions, records),
    settings=(settings,),
    departures=ours.departures,
    manuscript=manuscript,
    libraries=lambda run: [against_shap(run, {"CPO-BP": "cpo-bp"}, TARGETS[0]), against_pymoo(run)],
    unaudited=("relative error", "value against range"),
)
