"""What follows from the printed numbers and the design alone."""

from math import ceil, sqrt

import numpy as np
import pandas as pd

import mixwright as mw
from mixwright.text import listed

from ..paper import Cause
from ..printed import Transcript, value
from ..sbs import SETTINGS, TARGETS, factorial
from ..sbs_tables import SharedRecords, by_design, printed_domain
from ..side_by_side import SideBySide, grouped
from ..values import Derived, Status, exact, judged, printed_checks, recomputed
from .ours import GOALS, ROLES, TESTED

HELD_OUT = 0.3


def printed_designs(printed: Transcript) -> pd.DataFrame:
    """Table 3's numbers under the study's names."""
    numbers = printed.table("table-3").iloc[:, 1:].map(value).set_axis([*SETTINGS, *TARGETS], axis=1)
    return numbers.assign(role=numbers.index)


def printed_validation(printed: Transcript) -> pd.DataFrame:
    """Predicted, Measured and the error for each tested design and target, as text. Most are not printed."""
    every = pd.MultiIndex.from_product([TESTED, printed.table("table-1").index])
    table = printed.table("validation", 2).reindex(every, fill_value="")
    return table.assign(
        Predicted=printed.table("table-3").loc[TESTED].iloc[:, -len(TARGETS) :].to_numpy().ravel()
    )


def checks(printed: Transcript) -> SideBySide:
    groups = {
        "Counts and the split": _counts(printed),
        "The settings' statistics": _settings(),
        "Accuracy": _scores(printed),
        "The chosen designs": _designs(printed),
        "Gains over the baseline": _gains(printed),
        "Laboratory errors": _validation(printed),
        "Comparison with the literature": _literature(printed),
        "The other SBS paper": _shared(),
    }
    note = (
        "The design is the full factorial, with the inner levels that the multi-scale paper prints. SDs "
        "divide by n. Distances to the ideal point are scaled over the four printed designs."
    )
    caption = "The paper's statements, against its own tables and design."
    return SideBySide("arithmetic", caption, "Statement", grouped(groups), note)


def causes(printed: Transcript) -> list[Cause]:
    scores = printed.table("table-1").map(value)
    sds = pd.Series({label: value(printed_domain()[label]["SD"]) for label in scores.index})
    times = sds * (1 - scores["R²"]).map(sqrt) / scores["RMSE"]
    cited, own = _cited(printed), printed_designs(printed).loc["Balanced", "Ductility"]
    return [
        Cause(
            "Table 1's errors are too small for its R².",
            f"With the SDs of Table 5, those R² values need RMSEs {times.min():.1f} to {times.max():.1f} "
            "times as large as printed. The two may come from different runs or scales.",
            "against SD: Table 1",
        ),
        Cause(
            "The conclusions put every test R² above 0.99.",
            f"Table 1 goes down to {scores['R²'].min()}, and the abstract follows it. The sentence may be "
            "older than the correction of the split that the abstract mentions.",
            "Test R² of all four",
        ),
        Cause(
            "The balanced design lies below the published range of ductility.",
            f"Its {own} cm is less than each cited value ({listed(cited['Ductility'])}), though "
            "§2.11.2 places it within the published envelope. Its softening point is within.",
            "Ductility within the cited",
        ),
    ]


def _counts(printed: Transcript) -> dict[str, Derived]:
    grid = factorial()
    held = ceil(HELD_OUT * len(grid))
    public, own = (value(printed.stated(f"{source} records").text) for source in ("Public", "In-house"))
    scenarios, _, population, generations = printed.table("table-7")["Setting"].str.split().str[0].iloc[:4]
    found = {
        "Records": len(grid),
        "Public records (%)": 100 * public / len(grid),
        "In-house records (%)": 100 * own / len(grid),
        "Records per base asphalt": len(grid) // grid["Base asphalt"].nunique(),
        "Records per SBS type": len(grid) // grid["SBS type"].nunique(),
        "Records per dosage level": len(grid) // grid["SBS dosage"].nunique(),
        "Training records": len(grid) - held,
        "Validation records": held // 2,
        "Test records": held - held // 2,
        "Screened candidates": int(printed.table("scenarios")["Screened solutions"].map(value).sum()),
        "Candidate evaluations": int(scenarios) * int(population) * int(generations),
    }
    return printed_checks(printed, found)


def _settings() -> dict[str, Derived]:
    rows = zip(SETTINGS, printed_domain().values(), strict=False)
    return {key: own for name, row in rows for key, own in by_design(name, row["Mean"], row["SD"]).items()}


def _scores(printed: Transcript) -> dict[str, Derived]:
    table = printed.table("table-1")
    r2 = table["R²"].map(value)
    found = {"Lowest test R2": r2.min(), "Highest test R2": r2.max(), "Test R2 of all four targets": r2.min()}
    why = (
        "A median error cannot be told where it exceeds the test RMSE: that is unlikely, but it is of other "
        "rows."
    )
    medians = {
        f"Median validation error, beside the test RMSE: {label}": judged(
            text, f"under {rmse}", value(text) <= value(rmse)
        ).unless(True, why)
        for (label, text), rmse in zip(
            printed.table("validation-set-errors").iloc[:, 0].items(), table["RMSE"], strict=True
        )
    }
    return printed_checks(printed, found) | medians


def _designs(printed: Transcript) -> dict[str, Derived]:
    designs = printed_designs(printed).drop(columns="role")
    front, everyone = mw.pareto(designs, GOALS).front, str(len(designs))
    low, high, _, most = map(value, printed.table("table-7")["Setting"].str.findall(r"\d[\d.]*").iloc[-2])
    grid = factorial()[SETTINGS]
    inside = designs["Penetration"].between(low, high) & (designs["Viscosity"] <= most)
    inside &= np.all((designs[SETTINGS] >= grid.min()) & (designs[SETTINGS] <= grid.max()), axis=1)
    holders = {name: front.index[front["role"].str.contains(role)][0] for name, role in ROLES.items()}
    repeated = printed.table("table-4")[-len(designs) :].map(value).to_numpy()
    same = np.all(repeated == designs[["Softening point", "Ductility"]].to_numpy(), axis=1)
    return {
        "Designs of Table 3 that no other dominates": exact(everyone, len(front)),
        "Designs within the bounds and the screen": exact(everyone, int(inside.sum())),
        "Designs that Table 4 repeats from Table 3": exact(everyone, int(same.sum())),
        **{f"Design that is {role.lower()}": exact(name, holders[name]) for name, role in ROLES.items()},
    }


def _gains(printed: Transcript) -> dict[str, Derived]:
    table = printed.table("baseline")
    medians = {
        f"Baseline as the lower median: {label}": exact(text, float(factorial()[name].quantile(0.5, "lower")))
        for (label, text), name in zip(table["Baseline"].items(), SETTINGS, strict=False)
    }
    return medians | {
        f"Change (%) from {before} to {after}: {label}": recomputed(
            change, lambda a, b: 100 * (b / a - 1), before, after
        )
        for label, (before, after, change) in table.iterrows()
        if change
    }


def _validation(printed: Transcript) -> dict[str, Derived]:
    return {
        f"{label}: predicted {predicted}, measured {measured} (%)": recomputed(
            error, lambda p, m: 100 * abs(p / m - 1), predicted, measured
        )
        for _, label, predicted, measured, error in printed.table("validation").itertuples()
        if error
    }


def _cited(printed: Transcript) -> pd.DataFrame:
    return (
        printed.table("table-4")[: -len(ROLES)].map(value).set_axis(["Softening point", "Ductility"], axis=1)
    )


def _literature(printed: Transcript) -> dict[str, Derived]:
    balanced = printed_designs(printed).loc["Balanced"]
    return {
        f"Balanced design: {name} within the cited values, §2.11.2": judged(
            "within",
            f"{balanced[name]} against {own.min()} to {own.max()}",
            own.min() <= balanced[name] <= own.max(),
        )
        for name, own in _cited(printed).items()
    }


def _shared() -> dict[str, Derived]:
    shared = SharedRecords.of_softening_points()
    why = f"{shared} Its own sample rows side with this paper, so the slip is more likely there."
    status = Status.FOLLOWS if shared.possible else Status.UNSURE
    return {
        "Its SD of the softening point": Derived(shared.sd, f"at least {shared.least_sd:.1f}", status, why)
    }
