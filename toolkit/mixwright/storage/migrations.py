"""Brings a folder of any earlier format up to the current one, in memory, one format at a time.

A step sees stored names and plain values only, never our classes, so it stays right whatever becomes of them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass
class Stored:
    """A folder as it was read: run.json, the frames by stage and name, models.json, and models.npz."""

    manifest: dict[str, Any]
    frames: dict[str, dict[str, pd.DataFrame]]
    models: Any
    arrays: dict[str, np.ndarray]


def _instances(tree: Any, name: str) -> Iterator[dict[str, Any]]:
    """The fields of each stored object of one class."""
    if isinstance(tree, dict) and tree.get("class") == name:
        yield tree["fields"]
    elif isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _instances(branch, name)


def _from_format_1(folder: Stored) -> None:
    stages = folder.manifest["stages"]
    if "compare" in stages:
        for model in _instances(folder.models, "Fitted"):
            model["band"]["fields"]["coverage"] = stages["compare"]["values"]["settings"]["coverage"]
            unlimited = {"link": "none", "low": {"float": "-inf"}, "high": {"float": "inf"}}
            model["scale"] = {"class": "Scale", "fields": unlimited}
        factors, levels = list(folder.manifest["settings"]["factors"]), folder.manifest["data"]["levels"]
        categories = {"mapping": {name: levels[name] for name in factors if name in levels}}
        schema = {"class": "Schema", "fields": {"names": factors, "levels": categories}}
        folder.models = {"mapping": {"compare": {"mapping": {"schema": schema, "models": folder.models}}}}
    if "design" in stages:
        values = stages["design"]["values"]
        plan = values["plan"] = values.pop("search")
        values |= {key: plan.pop(key) for key in ("seeds", "unsettled")}


# The step at position k turns format k + 1 into format k + 2.
STEPS: tuple[Callable[[Stored], None], ...] = (_from_format_1,)
FORMAT = len(STEPS) + 1


def migrate(folder: Stored) -> None:
    for step in STEPS[folder.manifest["format"] - 1 :]:
        step(folder)
