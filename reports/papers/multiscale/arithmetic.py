"""What follows from the printed numbers and the design alone."""

import pandas as pd

import mixwright as mw
from mixwright.tables import Column, Table

from ..paper import Cause
from ..printed import Transcript, value
from ..sbs import LEVELS, MICROSTRUCTURE, SETTINGS, TARGETS, factorial
from ..sbs_tables import SharedRecords, by_design, printed_domain
from ..side_by_side import SideBySide, grouped
from ..values import Derived, exact, judged, printed_checks

SHIFT = 2  # The rows by which Table 1's numbers seem to stand too high.


def checks(printed: Transcript) -> SideBySide:
    shared = SharedRecords.of_softening_points()
    groups = {
        "Counts and the design": _design(printed),
        "The settings' statistics": _settings(printed),
        "Accuracy and the principal component": _scores(printed),
        "Best models in §2.2, against Table 1": _best_models(printed, printed.table("table-1", 2)),
        "Running times": _times(printed),
        "The other SBS paper": {
            "SD of a softening point that holds its public records": judged(
                shared.sd, f"at least {shared.least_sd:.1f}", shared.possible
            )
        },
    }
    note = "The principal components are those of the six printed correlations. SDs divide by n."
    caption = "The paper's statements, against its own tables and design."
    return SideBySide("arithmetic", caption, "Statement", grouped(groups), note)


def causes(printed: Transcript) -> list[Cause]:
    moved, summary = shifted(printed), printed.table("table-5")
    audited = mw.audit(moved.reset_index(), summary.reset_index())
    conflicts = int((audited["verdict"] == "disagrees").sum())
    best = _best_models(printed, moved).values()
    inside, count = _samples_within_the_other_paper(printed)
    return [
        Cause(
            "Table 1's numbers seem to stand two rows too high.",
            f"Moved down two rows, they leave {conflicts or 'no'} conflicts with the targets' SDs or "
            f"between R² and RMSE, and {sum(own.printed == own.shown for own in best)} of the text's "
            f"{len(best)} statements on the best models follow. Its last two rows repeat its first two, as "
            "do those of Table 2.",
            "against SD: Table 1|ranking by|repeated row|Best models in",
        ),
        Cause(
            "Table 5 seems to summarise other records than the paper's own samples.",
            "Softening points and a particle size in Tables 3 and 4 exceed its maxima, while "
            f"{inside} of those tables' {count} measurements lie in the inverse-design paper's ranges. "
            f"{SharedRecords.of_softening_points()}",
            "value against range|The other SBS paper",
        ),
    ]


def shifted(printed: Transcript) -> pd.DataFrame:
    """Table 1 with its numbers moved down. The first rows are then unknown, and the repeats fall off."""
    return printed.table("table-1", 2).shift(SHIFT).dropna()


def shifted_table(printed: Transcript) -> Table:
    sds = printed.table("table-5")["Standard Deviation"]
    frame = shifted(printed).rename_axis(["target", "model"]).reset_index()
    implied = frame["RMSE"].map(value) / (1 - frame["R²"].map(value)) ** 0.5
    frame = frame.assign(implied=implied, sd=frame["target"].map(sds))
    columns = [
        Column("model", "Model", kind="text"),
        *(Column(key, key, spanner="Printed, two rows higher") for key in ("R²", "RMSE", "MAE")),
        Column("implied", "By arithmetic", decimals=2, spanner="SD of the target"),
        Column("sd", "Table 5", spanner="SD of the target"),
    ]
    note = "The SD is RMSE/√(1 − R²). The rows of ANN and XGBoost for penetration would be lost."
    return Table("shifted", "Table 1 with its numbers moved down two rows.", frame, columns, note, "target")


def samples(printed: Transcript) -> pd.DataFrame:
    """Tables 3 and 4 as text, under the study's names."""
    both = pd.concat([printed.table("table-3"), printed.table("table-4")], axis=1)
    return both.set_axis([*LEVELS, *MICROSTRUCTURE, *TARGETS], axis=1)


def _samples_within_the_other_paper(printed: Transcript) -> tuple[int, int]:
    measured = samples(printed)[[*MICROSTRUCTURE, *TARGETS]].map(value)
    ranges = list(printed_domain().values())[len(SETTINGS) :]
    pairs = zip(measured.items(), ranges, strict=True)
    return sum(
        own.between(value(ends["Min"]), value(ends["Max"])).sum() for (_, own), ends in pairs
    ), measured.size


def _design(printed: Transcript) -> dict[str, Derived]:
    found = {
        "Samples": sum(int(printed.stated(f"{source} samples").text) for source in ("Public", "In-house")),
        "Public samples": len(factorial()),
    }
    runs = samples(printed)[list(LEVELS)].astype(dict.fromkeys(SETTINGS, float))
    studied = int(runs.isin(LEVELS).all(axis=1).sum())
    return printed_checks(printed, found) | {
        "Samples of Table 3 at the stated levels": exact(str(len(runs)), studied)
    }


def _settings(printed: Transcript) -> dict[str, Derived]:
    table = printed.table("table-5")
    why = "A setting's statistics assume equal shares of its levels, which the paper does not claim."
    return {
        label: own.unless(True, why)
        for name in SETTINGS[1:]
        for label, own in by_design(name, *table.loc[name, ["Mean", "Standard Deviation"]]).items()
    }


def _scores(printed: Transcript) -> dict[str, Derived]:
    share = mw.pca(correlation=printed.correlations()).components["share"].iloc[0]
    found = {
        "Variance in the first principal component (%)": 100 * share,
        "R2 of every model and target": printed.table("table-1", 2)["R²"].map(value).min(),
    }
    return printed_checks(printed, found)


def _best_models(printed: Transcript, table: pd.DataFrame) -> dict[str, Derived]:
    values = {}
    for target, (model, text) in printed.table("best-models").iterrows():
        r2 = table["R²"].xs(target).map(value)
        values[f"{target}: best model"] = exact(model, str(r2.idxmax()))
        values[f"{target}: R² of {model}"] = exact(text, r2[model])
    return values


def _times(printed: Transcript) -> dict[str, Derived]:
    seconds = printed.table("table-2", 2, skip=2).map(value)
    saving = 100 * (1 - seconds["Optuna"] / seconds["GA"])
    found = {
        "Default training time (s)": seconds["Default Values"].max(),
        "GA time (s)": seconds["GA"].min(),
        "Longest GA time of RF (s)": seconds["GA"].xs("RF", level=1).max(),
    }
    low, high = (
        printed.stated(f"{end} time saving of Optuna over GA (%)").text for end in ("Smallest", "Largest")
    )
    inside = bool(saving.between(value(low), value(high)).all())
    shown = f"{saving.min():.1f} to {saving.max():.1f}"
    return printed_checks(printed, found) | {
        "Time that Optuna saves over GA (%), §2.3": judged(f"{low} to {high}", shown, inside)
    }
