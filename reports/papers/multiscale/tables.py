"""The printed results beside ours."""

import pandas as pd

import mixwright as mw
from mixwright.models.base import Choice, Dimension
from mixwright.stages.compare import CompareSettings
from mixwright.stages.compare.methods import protocol_note, sample_note
from mixwright.stages.compare.tables import pairwise_table, tuning_table
from mixwright.tables import Table
from mixwright.text import number

from ..page import numbered
from ..paper import Paper
from ..sbs import LEVELS, MICROSTRUCTURE, SETTINGS, TARGETS
from ..sbs_tables import EITHER_SD, statistics, target_correlations
from ..side_by_side import SideBySide, cellwise, singly
from ..values import Status, Value, judged, setting
from .arithmetic import best_models, statements
from .names import MODELS, OPTIONS, TUNINGS

_CASES = pd.MultiIndex.from_product([TARGETS, list(MODELS.values())])


def fold_means(paper: Paper) -> pd.DataFrame:
    """The paper averages over folds, where mixwright's own tables pool them."""
    return paper.results.fold_metrics.groupby(["response", "model"])[["r2", "rmse", "mae"]].mean().loc[_CASES]


def accuracy(paper: Paper) -> SideBySide:
    texts, result = paper.printed("table-1", 2).rename(columns={"R2": "R²"}), paper.results.comparison
    rows = cellwise(texts, fold_means(paper).to_numpy(), paper.ours)
    note = f"{sample_note(paper.spec, result.metrics)} Means over the folds. {protocol_note(result)}"
    return SideBySide("accuracy", "Accuracy of the four models.", "Model", rows, note, "1")


def costs(paper: Paper) -> SideBySide:
    def timed(text: str, seconds: float) -> Value:
        found = paper.ours(text, seconds)
        return found if paper.spec.synthetic else found._replace(status=Status.TIMED)

    rows = cellwise(paper.printed("table-2", 2, skip=2), _by_tuning(paper, "seconds").to_numpy(), timed)
    note = (
        f"{protocol_note(paper.results.comparison, list(TUNINGS.values()))} The paper's GA has "
        "20 candidates for 50 generations (quoted). Our times are for the search, every fold and the final "
        "model, on one core of the computer that fitted them."
    )
    return SideBySide("costs", "Seconds that each way of tuning takes.", "Model", rows, note, "2")


def _by_tuning(paper: Paper, column: str) -> pd.DataFrame:
    wide = paper.results.tuning.pivot(index=["response", "model"], columns="tuning", values=column)
    return wide.loc[_CASES, list(TUNINGS.values())]


def _records_like_excerpt(paper: Paper) -> pd.DataFrame:
    """For each printed sample, our first record with its six settings, or NaN if there is none."""
    wanted = paper.printed("table-3").iloc[:, : len(LEVELS)].set_axis(list(LEVELS), axis=1)
    numeric = dict.fromkeys(SETTINGS, float)
    records = paper.frame.astype(dict.fromkeys(LEVELS, str)).astype(numeric).drop_duplicates(list(LEVELS))
    return wanted.astype(numeric).merge(records, how="left")


def inputs(paper: Paper) -> SideBySide:
    texts, rows = paper.printed("table-3"), {}
    for (sample, row), (_, ours) in zip(
        texts.iterrows(), _records_like_excerpt(paper).iterrows(), strict=True
    ):
        studied = all(ours[name] in levels for name, levels in LEVELS.items())
        rows[f"Sample {sample}"] = {
            "Settings": judged(", ".join(row.iloc[:-1]), "a run" if studied else "no run", studied),
            "Particle size (μm)": paper.ours(row.iloc[-1], ours["Particle size"]),
        }
    note = (
        "Settings are base asphalt, SBS type, dosage (%), temperature (°C), rate (rpm) and time (min); "
        "ours says whether the factorial has that run. Our particle size is of our first such record."
    )
    return SideBySide("inputs", "Inputs of the eight printed samples.", "Sample", rows, note, "3")


def outputs(paper: Paper) -> SideBySide:
    texts = paper.printed("table-4").rename(index="Sample {}".format)
    rows = cellwise(
        texts, _records_like_excerpt(paper)[[*MICROSTRUCTURE[1:], *TARGETS]].to_numpy(), paper.ours
    )
    note = "Ours is our first record with the settings of Table 3. Units are those of Table 5."
    return SideBySide(
        "outputs", "FTIR indices and targets of those samples.", "", rows, note, "4", stacked=True
    )


def summary(paper: Paper) -> SideBySide:
    table, rows = paper.printed("table-5"), {}
    for (_, row), name in zip(table.iterrows(), [*SETTINGS[1:], *MICROSTRUCTURE, *TARGETS], strict=True):
        texts = dict(zip(("Mean", "SD", "Min", "Max"), row.iloc[1:], strict=True))
        rows[paper.spec.heading(name)] = statistics(paper, name, texts, paper.ours)
    note = f"n = {len(paper.frame):,}. {EITHER_SD}"
    if paper.spec.synthetic:
        note += (
            " The shear settings are recomputed for equal shares of their three levels; unequal shares could "
            "give other SDs. The stand-in records follow sbs-inverse-design's statistics, and not these."
        )
    return SideBySide("summary", "Summary statistics.", "Variable", rows, note, "5")


def spaces(paper: Paper) -> SideBySide:
    values = {}
    for (key, (span, scale)), option in zip(paper.printed("table-6", 2).iterrows(), OPTIONS, strict=True):
        model = MODELS[key[0]]
        fixed = CompareSettings.of(paper.spec).options.get(model, {})
        ours = (
            f"fixed at {fixed[option]}" if option in fixed else _space(paper.plan.models[model].space[option])
        )
        values[key] = setting(f"{span}, {scale.lower()}", ours)
    return SideBySide("spaces", "Search spaces of the tuning.", "Option", singly(values), number="6")


def _space(dimension: Dimension) -> str:
    if isinstance(dimension, Choice):
        return f"{list(dimension.values)}, discrete"
    scale = "discrete" if dimension.whole else "logarithmic" if dimension.log else "linear"
    return f"[{dimension.low:g}, {dimension.high:g}], {scale}"


def shares(paper: Paper) -> SideBySide:
    levels, pairs = paper.results.levels, paper.results.correlations.query("method == 'pearson'")
    largest = 100 * levels.groupby("variable")["share"].max()
    among = pairs[pairs["x"].isin(TARGETS) & pairs["y"].isin(TARGETS)]
    ours = {
        "Samples": len(paper.frame),
        "Samples per base asphalt (%)": largest["Base asphalt"],
        "Samples per SBS type (%)": largest["SBS type"],
        "Samples per dosage level (%)": largest["SBS dosage"],
        "Variance in the first principal component (%)": 100 * paper.results.pca["share"].iloc[0],
        "P-value of every correlation between targets": among["p"].max(),
    }
    note = "Ours is the largest share of a level, and the largest p-value."
    values = singly(paper.statements(paper.calibrated, ours))
    return SideBySide("records", "Statements about the records.", "Statement", values, note)


def tuning_gains(paper: Paper) -> SideBySide:
    r2 = _by_tuning(paper, "r2")
    points = 100 * r2.sub(r2["default"], axis=0)
    ours = {
        "Average R2 gain of Optuna (%)": points["optuna"].mean(),
        "Average R2 gain of GA (%)": points["ga"].mean(),
        "Largest R2 gain of SVM and ANN (%)": points.loc[:, ["svr", "ann"], :].max(axis=None),
    }
    relative = points.div(r2["default"].abs(), axis=0).mean().map(number)
    note = (
        f"Ours are points of R² over the defaults, across {len(r2)} cases. As a share of their R², the "
        f"mean gain is {relative['optuna']}% for Optuna and {relative['ga']}% for GA. A search with a small "
        "budget can lose to the defaults."
    )
    return SideBySide(
        "gains", "What tuning gains.", "Statement", singly(paper.statements(paper.ours, ours)), note
    )


def tuning(paper: Paper) -> Table:
    return numbered(paper, tuning_table(paper.spec, paper.results.comparison))


def tests(paper: Paper) -> Table:
    return numbered(paper, pairwise_table(paper.spec, paper.results.comparison))


def nested(paper: Paper) -> Table:
    """The paper's protocol beside one whose tuning sees no scored row, and whose replicates share a fold."""
    keys = paper.spec.model_dump(include={"seed", "factors", "responses", "compare"}, exclude_none=True)
    keys["compare"] |= {"models": ["svr"], "options": {"svr": CompareSettings.of(paper.spec).options["svr"]}}
    keys["compare"] |= {"compare_tuning": [], "nested": True, "grouped": True}
    strict = mw.Study(paper.frame, group=list(LEVELS), **keys).compare()
    frames = {"The paper's protocol": paper.results.metrics, "Nested and grouped": strict.metrics}
    scores = {
        name: own.query("model == 'svr'").set_index("response")[["r2", "rmse"]]
        for name, own in frames.items()
    }
    frame = pd.concat(scores, axis=1).rename(index=paper.spec.heading, columns={"r2": "R²", "rmse": "RMSE"})
    note = "Pooled over the folds. On the right, rows with the same six settings share a fold."
    note += f" {protocol_note(strict)}"
    decimals = {column: 4 if column[1] == "R²" else 3 for column in frame}
    caption = "The support vector machine under a stricter protocol."
    return numbered(
        paper, mw.tables.table(frame.rename_axis("Target"), caption, note, decimals=decimals, name="nested")
    )


ALL = (
    *(accuracy, costs, inputs, outputs, summary, spaces),
    *(target_correlations, shares, tuning_gains, best_models, statements),
)
