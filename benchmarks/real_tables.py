"""Studies of public lab tables, with their roles written out so that any release reads them alike."""

import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

import mixwright as mw

# By file: the positions of the factors and of the responses, and the group.
EXAMPLES = {
    "concrete_slump.csv": (range(1, 8), range(8, 11), None),
    "suzuki_case1.csv": (range(4), range(4, 6), None),
    "concrete_strength.csv": (range(8), [8], range(7)),
}
FURTHER: dict[str, tuple[Any, Any, Any]] = {
    "asphalt_fatigue.csv": (range(5), [6, 7], [5]),
    "biochar_pots.csv": (range(2), range(2, 7), None),
    "cnc_turning.csv": (range(3), [4, 6, 8], [3]),
    "geopolymer_nano.csv": (range(10), [11], [10]),
    "perovskite_spray.csv": (range(6), [6, 9], None),
    "rap_rilem.csv": (range(2), [3, 4], [2]),
    "AutoAM.csv": (range(4), [4], None),
    "P3HT.csv": (range(5), [5], None),
    "Perovskite.csv": (range(3), [3], None),
}
BOXCRETE = ["Mortar or Concrete", "Cement (kg/m3)", "Fly Ash (kg/m3)", "Slag (kg/m3)", "Water (kg/m3)"]
BOXCRETE += ["HRWR (kg/m3)", "Fine Aggregate (kg/m3)", "Coarse Aggregates (kg/m3)", "Temp (C)", "Time"]


def public_table(name: str) -> Path | None:
    """A table that we may not bundle, from anywhere under the folder that MIXWRIGHT_TABLES names."""
    folder = os.environ.get("MIXWRIGHT_TABLES")
    return next(Path(folder).rglob(name), None) if folder else None


def studies() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """Each table's name, its rows, and the keys of its study."""
    paths = {name: Path(str(files("mixwright") / "examples" / name)) for name in EXAMPLES}
    paths |= {name: path for name in FURTHER if (path := public_table(name))}
    for name, path in paths.items():
        frame = mw.read(path)
        factors, responses, group = (
            list(frame.columns[list(own or ())]) for own in (EXAMPLES | FURTHER)[name]
        )
        yield path.stem, frame, {"factors": factors, "responses": responses, "group": group}
    if path := public_table("boxcrete_data.csv"):
        keys = {"factors": BOXCRETE, "responses": ["Strength (Mean)", "Slump (in)"], "group": ["Mix Name"]}
        yield path.stem, pd.read_csv(path), keys
