"""The printed results beside ours, and the paper's tables filled with ours."""

from functools import partial

from mixwright.stages.compare.methods import protocol_note
from mixwright.tables import Column, Table
from mixwright.text import listed, number

from ..libraries import against_shap
from ..paper import Contents, Paper
from ..sbs import LEVELS, MICROSTRUCTURE, SD_NOTE, SETTINGS, TARGETS
from ..sbs_tables import target_correlations
from ..side_by_side import SideBySide, cellwise, grouped, in_layout, singly
from ..values import Setting, Status
from . import arithmetic, ours

ACCURACY, COSTS = "Accuracy of the four models.", "Seconds that each way of tuning takes."
SUMMARY, SPACES = "Summary statistics.", "Search spaces of the tuning."
LEADERS = {
    "Penetration": "Shear temperature",
    "Softening point": "SBS dosage",
    "Ductility": "I_PB",
    "Viscosity": "SBS dosage",
}
TOP_THREE = ["Shear temperature", "SBS dosage", "Particle size"]


def claims(paper: Paper) -> SideBySide:
    run, label = paper.run, paper.run.spec.label
    sizes, gains = ours.importances(run).mean(axis=1), ours.gains(run).mean()
    top = list((sizes / sizes.groupby(level=0).transform("sum")).groupby(level=1).mean().nlargest(3).index)
    best = zip(TARGETS, paper.printed.table("best-models")["Model"], strict=True)
    lowest = ours.fold_means(run)["r2"].min()
    tuned = partial(paper.found, handicapped=_short_of_budget(paper))
    groups = {
        "Best model, §2.2": {label(name): tuned(text, ours.best_model(run, name)) for name, text in best}
        | {"All four": tuned("Every R² is above 0.96", f"The lowest is {number(lowest, 3)}", lowest > 0.96)},
        "Tuning, §2.3": {
            "Gain in R²": tuned(
                "Optuna gains more than GA, and both beat the defaults",
                f"{number(gains['optuna'], 2)} and {number(gains['ga'], 2)} points",
                gains["optuna"] > gains["ga"] > 0,
            )
        },
        "Leading input in SHAP, §2.4": {
            "Top three overall": paper.found(listed(TOP_THREE), listed(top), set(top) == set(TOP_THREE)),
            **{label(name): paper.found(text, str(sizes[name].idxmax())) for name, text in LEADERS.items()},
        },
    }
    note = "Inputs are ranked by the four models' mean |SHAP value|, and overall by its mean share."
    return SideBySide(
        "claims", "The paper's headline claims, put to our run.", "Claim", grouped(groups), note
    )


def _short_of_budget(paper: Paper) -> bool:
    """With less tuning than the paper had, a tuned model that misses says little about it."""
    return any(value.status == Status.CHANGED for value in settings(paper).values())


def accuracy(paper: Paper) -> SideBySide:
    tuned = partial(paper.ours, handicapped=_short_of_budget(paper))
    rows = cellwise(paper.printed.table("table-1", 2), ours.fold_means(paper.run).to_numpy(), tuned)
    return SideBySide("accuracy", ACCURACY, "Model", rows, _accuracy_note(paper), "1")


def _accuracy_note(paper: Paper) -> str:
    return f"n = {len(paper.run.frame):,}. Means over the folds. {protocol_note(paper.run.study.compare())}"


def costs(paper: Paper) -> SideBySide:
    rows = cellwise(
        paper.printed.table("table-2", 2, skip=2), ours.seconds(paper.run).to_numpy(), paper.timed
    )
    return SideBySide("costs", COSTS, "Model", rows, _costs_note(paper), "2")


def _costs_note(paper: Paper) -> str:
    return (
        f"{protocol_note(paper.run.study.compare(), ours.TUNINGS)} A default time is for one fit. The "
        "others are for the search, the scored folds and the final model. All are on one core."
    )


def samples(paper: Paper) -> SideBySide:
    texts, numeric = arithmetic.samples(paper.printed), dict.fromkeys(SETTINGS, float)
    records = paper.run.frame.astype(dict.fromkeys(LEVELS, str)).astype(numeric).drop_duplicates(list(LEVELS))
    found = texts[list(LEVELS)].astype(numeric).merge(records, how="left")[[*MICROSTRUCTURE, *TARGETS]]
    names = [f"Sample {key}: {', '.join(row)}" for key, row in texts[list(LEVELS)].iterrows()]
    rows = cellwise(texts[found.columns].set_axis(names), found.to_numpy(), paper.ours)
    note = (
        "Settings are base asphalt, SBS type, dosage (%), temperature (°C), rate (rpm) and time (min). "
        "Ours is our first record with those. Units are those of Table 5."
    )
    return SideBySide("samples", "The eight printed samples.", "", rows, note, "3–4", stacked=True)


def summary(paper: Paper) -> SideBySide:
    own = ours.summary(paper.run).rename(index=paper.run.spec.heading)
    texts = paper.printed.table("table-5").iloc[:, 1:].set_axis(own.columns, axis=1).set_axis(own.index)
    note = f"n = {len(paper.run.frame):,}. {SD_NOTE}"
    if paper.run.spec.synthetic:
        note += " The stand-ins follow the inverse-design paper's statistics, and not these."
    return SideBySide("summary", SUMMARY, "Variable", cellwise(texts, own.to_numpy(), paper.ours), note, "5")


def shares(paper: Paper) -> SideBySide:
    description = paper.run.study.describe()
    pairs = description.correlations.query("method == 'pearson'")
    largest = 100 * description.levels.groupby("variable")["share"].max()
    found = {
        "Samples": len(paper.run.frame),
        "Samples per base asphalt (%)": largest["Base asphalt"],
        "Samples per SBS type (%)": largest["SBS type"],
        "Samples per dosage level (%)": largest["SBS dosage"],
        "Variance in the first principal component (%)": 100 * description.pca["share"].iloc[0],
        "P-value of every correlation between targets": pairs[
            pairs["x"].isin(TARGETS) & pairs["y"].isin(TARGETS)
        ]["p"].max(),
    }
    note = "Ours is the largest share of a level, and the largest p-value."
    values = singly(paper.statements(paper.built_in, found))
    return SideBySide("records", "Statements about the records.", "Statement", values, note)


def tuning_gains(paper: Paper) -> SideBySide:
    points = ours.gains(paper.run)
    found = {
        "Average R2 gain of Optuna (%)": points["optuna"].mean(),
        "Average R2 gain of GA (%)": points["ga"].mean(),
        "Largest R2 gain of SVM and ANN (%)": points.loc[:, ["svr", "ann"], :].max(axis=None),
    }
    relative = points.div(ours.by_tuning(paper.run, "r2")["default"].abs(), axis=0).mean().map(number)
    note = (
        f"Ours are points of R² over the defaults, across {len(points)} cases. As a share of their R², the "
        f"mean gain is {relative['optuna']}% for Optuna and {relative['ga']}% for GA. A search with a small "
        "budget can lose to the defaults."
    )
    values = paper.statements(partial(paper.ours, handicapped=_short_of_budget(paper)), found)
    return SideBySide("gains", "What tuning gains.", "Statement", singly(values), note)


def spaces(paper: Paper) -> SideBySide:
    texts = paper.printed.table("table-6", 2).agg(", ".join, axis=1).to_frame("")
    own = [[", ".join(filter(None, pair))] for pair in ours.spaces(paper.run)]
    return SideBySide("spaces", SPACES, "Option", cellwise(texts, own, Setting), number="6")


def settings(paper: Paper) -> SideBySide:
    texts = paper.printed.table("settings")["Setting"].to_frame("")
    rows = cellwise(texts, zip(ours.settings(paper.run)), Setting)
    return SideBySide("settings", "Settings that the paper's text gives.", "Item", rows)


def tests(paper: Paper) -> Table:
    frame = ours.pairs(paper.run)
    names = frame["first"].map(ours.NAMES) + " − " + frame["second"].map(ours.NAMES)
    frame = frame.assign(pair=names, response=frame["response"].map(paper.run.spec.heading))
    columns = [
        Column("pair", "Models", kind="text"),
        Column("difference", "Difference in mean RMSE", scale="group"),
        Column("t", "t", decimals=2),
        Column("p", "Raw", kind="p", spanner="p"),
        Column("p_holm", "Holm", kind="p", spanner="p"),
    ]
    note = "Corrected resampled t-test on the folds' RMSEs. Holm's adjustment is over a target's six pairs."
    return paper.numbered(Table("tests", "Tests between the four models.", frame, columns, note, "response"))


def manuscript(paper: Paper) -> list[Table]:
    run, layout = paper.run, paper.printed.table
    first = run.frame.head(len(layout("table-3")))
    inputs = first[[*LEVELS, MICROSTRUCTURE[0]]].astype(dict.fromkeys(list(LEVELS)[:3], str))
    units = [run.spec.unit(name) or "—" for name in ours.SUMMARISED]
    statistics = [[unit, *row] for unit, row in zip(units, ours.summary(run).to_numpy(), strict=True)]
    times = layout("table-2", 2, skip=2).rename_axis(layout("table-1", 2).index.names)
    return [
        in_layout(
            "1", ACCURACY, layout("table-1", 2), ours.fold_means(run).to_numpy(), _accuracy_note(paper)
        ),
        in_layout("2", COSTS, times, ours.seconds(run).to_numpy(), _costs_note(paper), "row", "Tuning"),
        in_layout(
            "3",
            "Inputs of the first records.",
            layout("table-3"),
            inputs.to_numpy(),
            "Dosage is in %, temperature in °C, rate in rpm, time in min and particle size in μm.",
        ),
        in_layout(
            "4",
            "FTIR indices and targets of those records.",
            layout("table-4"),
            first[[*MICROSTRUCTURE[1:], *TARGETS]].to_numpy(),
            "Units are those of Table 5.",
        ),
        in_layout("5", SUMMARY, layout("table-5"), statistics, f"n = {len(run.frame):,}. {SD_NOTE}", "row"),
        in_layout("6", SPACES, layout("table-6", 2), ours.spaces(run)),
    ]


CONTENTS = Contents(
    subject="Four models, three ways of tuning and SHAP, for SBS-modified asphalt",
    example="strength",
    arithmetic=arithmetic.checks,
    causes=arithmetic.causes,
    results=(claims, accuracy, costs, samples, summary, target_correlations, shares, tuning_gains),
    settings=(spaces, settings),
    departures=ours.departures,
    manuscript=manuscript,
    libraries=lambda run: [against_shap(run, ours.MODELS, "Softening point")],
    one_run=tuple(LEVELS),
)
