"""Tables of model scores, tests, tuning and checks."""

from itertools import permutations

import pandas as pd

from ...models import label
from ...study.spec import Spec
from ...tables.layout import Column
from ...tables.table import Table
from ...text import number, p_value, percent
from . import Comparison
from .checking import CHECKS
from .methods import TUNING, leaves_one_out, protocol_note, sample_note

MODEL = Column("model", "Model", kind="text")


def _named(frame: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    return frame.assign(response=frame["response"].map(spec.heading), model=frame["model"].map(label))


def _error(key: str, header: str, spread: bool = True, spanner: str = "") -> Column:
    return Column(
        key, header, scale="group", spread=f"{key}_sd" if spread else None, best="min", spanner=spanner
    )


def _has_spread(result: Comparison) -> bool:
    """A fold of one setting has no score of its own to speak of."""
    return len(result.splits) > 1 and not leaves_one_out(result)


def _spread_note(result: Comparison) -> str:
    return " After ± is the SD over single folds." if _has_spread(result) else ""


def scores_table(spec: Spec, result: Comparison) -> Table:
    metrics, spread = result.metrics, _has_spread(result)
    alike = {(row.response, row.model) for row in like_the_best(result).itertuples()}
    frame = _named(metrics, spec)
    frame["model"] += [
        " †" if key in alike else "" for key in zip(metrics["response"], metrics["model"], strict=True)
    ]
    columns = [
        MODEL,
        Column("r2", "R²", decimals=3, spread="r2_sd" if spread else None, best="max"),
        _error("rmse", "RMSE", spread),
        _error("mae", "MAE", spread),
        Column("mape", "MAPE", "%", decimals=1, best="min", missing="undefined"),
        Column("bias", "Bias", scale="group"),
    ]
    if len(linked := result.scales[result.scales["transform"] != "none"]) or spec.block:
        frame["r2_modelled"] = frame["r2_modelled"].where(
            metrics["response"].isin(linked["response"]) | bool(spec.block)
        )
        columns.insert(2, Column("r2_modelled", "R² as modelled", decimals=3, best="max"))
    note = (
        f"{sample_note(spec, metrics)} {protocol_note(result)}{_spread_note(result)} The best value is in "
        "bold."
    )
    note += (
        " † Usable, and not significantly worse than the best single model (raw p ≥ 0.05)." if alike else ""
    )
    if "r2_modelled" in (column.key for column in columns):
        note += " R² as modelled is on the log or logit scale where one is used, and net of any blocks."
    note += " Bias is predicted − measured. MAPE divides by the measured value"
    note += ", and is undefined where one is zero." if metrics["mape"].isna().any() else "."
    return Table(
        "scores", "Accuracy of each model on runs that it had not seen", frame, columns, note, "response"
    )


def lowest_rmse(metrics: pd.DataFrame) -> pd.DataFrame:
    """The row of each response's best single model."""
    singles = metrics[metrics["model"] != "auto"]
    return singles.loc[singles.groupby("response", sort=False)["rmse"].idxmin()]


def against_the_best(result: Comparison) -> pd.DataFrame:
    """Each other single model's scores, with its test against the `best` and its RMSE's `difference`."""
    best = lowest_rmse(result.metrics)[["response", "model", "rmse"]]
    tests = result.pairwise.drop(columns="difference")
    both_ways = pd.concat(
        [
            tests.rename(columns={one: "model", other: "best"})
            for one, other in permutations(["first", "second"])
        ]
    )
    pairs = result.metrics.merge(best.set_axis(["response", "best", "lowest"], axis=1)).merge(both_ways)
    return pairs[pairs["model"] != "auto"].assign(difference=lambda f: f["rmse"] - f["lowest"])


def like_the_best(result: Comparison) -> pd.DataFrame:
    """A wild model passes the test only because its errors vary so much, so it must be usable too.

    Adjusting p guards a claim that models differ, and would flatter this claim that they do not.
    """
    pairs = against_the_best(result)
    return pairs[(pairs["p"] >= 0.05) & pairs["skilful"]]


def pairwise_table(spec: Spec, result: Comparison) -> Table:
    frame = _named(against_the_best(result), spec).assign(
        best=lambda f: f["best"].map(label), t=lambda f: f["t"].abs()
    )
    frame["response"] += ", against " + frame["best"]
    columns = [
        MODEL,
        Column("difference", "RMSE above the lowest", scale="group"),
        Column("t", "|t|", decimals=2),
        Column("p", "Raw", kind="p", spanner="p"),
        Column("p_holm", "Holm", kind="p", spanner="p"),
    ]
    test = (
        f"Corrected resampled t-test on the RMSEs of {len(result.splits)} splits"
        if len(result.splits) > 1
        else "Paired t-test on the squared errors of the test runs"
    )
    note = f"{sample_note(spec, result.metrics)} {test}; Holm's adjustment is over all pairs of a response."
    note += " A model whose error varies widely can be far worse without the test showing it."
    return Table(
        "model-tests", "Each model against the one with the lowest RMSE", frame, columns, note, "response"
    )


def errors_table(spec: Spec, result: Comparison) -> Table:
    frame = _named(result.metrics, spec).assign(coverage=lambda f: 100 * f["coverage"])
    spread, interval = _has_spread(result), f"{percent(result.settings.coverage)} interval"
    percentiles = {"p50": "P50", "p90": "P90", "p95": "P95", "max": "Max"}
    columns = [
        MODEL,
        *(_error(key, header, spread, "Absolute error") for key, header in percentiles.items()),
        Column("half_width", "Half-width", scale="group", spanner=interval),
        Column("coverage", "Held", "%", decimals=0, spanner=interval),
    ]
    note = (
        f"{sample_note(spec, result.metrics)} {protocol_note(result)}{_spread_note(result)} Percentiles "
        "interpolate linearly. The half-width is the median over the test runs. Held is the share "
        "of test runs inside intervals that were calibrated without them."
    )
    return Table("errors", "Percentile errors and prediction intervals", frame, columns, note, "response")


def tuning_table(spec: Spec, result: Comparison) -> Table:
    frame = _named(result.tuning, spec).assign(tuning=lambda f: f["tuning"].map(TUNING))
    spread = _has_spread(result)
    columns = [
        MODEL,
        Column("tuning", "Tuning", kind="text"),
        Column("r2", "R²", decimals=3, spread="r2_sd" if spread else None, best="max"),
        _error("rmse", "RMSE", spread),
        Column("fits", "Fits", kind="count"),
        Column("seconds", "Time", "s", decimals=1),
    ]
    note = (
        f"{sample_note(spec, result.metrics)} {protocol_note(result, list(result.tuning['tuning'].unique()))}"
        f"{_spread_note(result)} Fits and time are for all splits and the final model, on one core."
    )
    return Table("tuning", "Ways of tuning compared", frame, columns, note, "response")


def tuned_table(spec: Spec, result: Comparison) -> Table:
    tuned = result.tuned
    text = [f"{row.option} = {number(row.value)}{' ‡' if row.at_edge else ''}" for row in tuned.itertuples()]
    joined = tuned.assign(options=text).groupby(["response", "model"], sort=False)["options"].agg("; ".join)
    note = "Chosen on all runs, for the final models."
    note += "" if not tuned["at_edge"].any() else " ‡ At the edge of the range that was searched."
    columns = [MODEL, Column("options", "Options", kind="text")]
    return Table("tuned", "Tuned options", _named(joined.reset_index(), spec), columns, note, "response")


def checks_table(spec: Spec, result: Comparison) -> Table:
    checks = result.checks
    cells = checks.assign(cell=[_outcome(row.check, row.status, row.value) for row in checks.itertuples()])
    wide = cells.pivot(index="check", columns="response", values="cell").reindex(list(CHECKS))
    responses = list(checks["response"].unique())
    frame = pd.DataFrame({f"r{k}": wide[response].to_numpy() for k, response in enumerate(responses)})
    frame["check"] = [f"{check.claim} ({check.measure})" for check in CHECKS.values()]
    columns = [Column(f"r{k}", spec.label(response), kind="text") for k, response in enumerate(responses)]
    note = (
        f"{sample_note(spec, result.metrics)} For the model in use. A dash marks a check that does not "
        "apply, and only numeric factors are checked for giving a response away. "
        "A p below 0.01 fails; checks.csv lists the other limits."
    )
    return Table("checks", "Checks of trust", frame, [Column("check", "Check", kind="text"), *columns], note)


def _outcome(check: str, status: str, value: float) -> str:
    if status == "not applicable":
        return "–"
    measure = CHECKS[check].measure
    shown = (
        p_value(value)
        if measure == "p"
        else number(value, 0 if measure in ("parameters", "at an edge") else 2)
    )
    return f"{'pass' if status == 'pass' else 'FAIL'} ({shown})"


def left_out_table(spec: Spec, left_out: pd.DataFrame) -> Table:
    grouped = left_out.groupby(["response", "reason"], sort=False)["row"]
    frame = grouped.agg(count="size", rows=_first_rows).reset_index()
    columns = [
        Column("response", "Response", kind="text"),
        Column("reason", "Reason", kind="text"),
        Column("count", "Count", kind="count"),
        Column("rows", "Data rows", kind="text"),
    ]
    frame["response"] = frame["response"].map(spec.label)
    return Table(
        "left-out",
        "Runs that lack a value, and so were not scored",
        frame,
        columns,
        "All are listed in left_out.csv.",
    )


def _first_rows(rows: pd.Series) -> str:
    return ", ".join(map(str, rows.iloc[:6])) + (", …" if len(rows) > 6 else "")
