"""`auto` against the best of four tuned models, and the coverage of its intervals, on real tables.

The bundled examples always take part. MIXWRIGHT_TABLES may name a folder that holds further public tables,
which we may not bundle; docs/performance.md says where they come from.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

import mixwright as mw
from mixwright.studyfile.init import example_names, init_study

from .harness import Row

RIVALS = ["svr", "ann", "rf", "xgboost"]
TRIALS = 20
FURTHER = {
    "asphalt_marshall_itsm.xlsx": [
        "Adj. Stability kN",
        "Flow (mm)",
        "ITSM (Mpa) - 20 deg",
        "ITSM (Mpa) - 30 deg",
    ],
    "boxcrete_data.csv": ["Strength (Mean)", "Slump (in)"],
}


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        studies = dict(_studies(Path(temporary)))
        table = pd.concat([scores(study).assign(table=name) for name, study in studies.items()]).reset_index()
    for row in table.itertuples():
        measured = (
            f"RMSE {row.rmse:.4g}; {row.rival} {row.best:.4g}: {row.ratio:.2f}; intervals held "
            f"{row.coverage:.0%}"
        )
        yield Row(f"{row.table}: {row.response}", measured)
    mean, worst = np.exp(np.log(table["ratio"]).mean()), table.loc[table["ratio"].idxmax()]
    work = (
        f"RMSE of auto over the best of {', '.join(RIVALS)} ({TRIALS} nested trials), {len(table)} responses"
    )
    measured = (
        f"geometric mean {mean:.3f}; worst {worst['ratio']:.2f} ({worst['table']}: {worst['response']})"
    )
    yield Row(work, measured, "0.90", mean <= 0.9)
    held = table["coverage"]
    measured = f"{held.min():.1%} to {held.max():.1%}"
    yield Row(
        "Rows of unseen groups inside auto's 90% intervals",
        measured,
        "86–96%",
        held.between(0.86, 0.96).all(),
    )
    if absent := [name for name in FURTHER if Path(name).stem not in studies]:
        yield Row("Not found under MIXWRIGHT_TABLES, and left out", ", ".join(absent))


def _studies(temporary: Path) -> Iterator[tuple[str, Path]]:
    for name in example_names():
        yield name, Path(str(files("mixwright") / "examples" / f"{name}.toml"))
    for name, responses in FURTHER.items():
        if (source := Path(os.environ.get("MIXWRIGHT_TABLES", temporary), name)).exists():
            (temporary / source.stem).mkdir()
            yield source.stem, init_study(shutil.copy(source, temporary / source.stem), responses).path


def scores(study: Path) -> pd.DataFrame:
    """The RMSEs are on the same folds: those of the default run's first repeat."""
    default = mw.Study(study, progress=False).compare()
    compare = {"models": RIVALS, "tuning": "optuna", "trials": TRIALS, "repeats": 1}
    tuned = mw.Study(study, compare=compare, progress=False).compare()
    rivals = tuned.metrics.pivot(index="response", columns="model", values="rmse")[RIVALS]
    ours = default.predictions.query("model == 'auto' and repeat == 1")
    rmse = ((ours["predicted"] - ours["measured"]) ** 2).groupby(ours["response"], sort=False).mean() ** 0.5
    coverage = default.metrics.query("model == 'auto'").set_index("response")["coverage"]
    table = pd.DataFrame({"rmse": rmse}).assign(
        best=rivals.min(axis=1), rival=rivals.idxmin(axis=1), coverage=coverage
    )
    return table.assign(ratio=table["rmse"] / table["best"])
