"""Brings a folder of any earlier format up to the current one, in memory, one format at a time.

A step sees stored names and plain values only, never our classes, so it stays right whatever becomes of them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit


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
    stages, settings = folder.manifest["stages"], folder.manifest["settings"]
    settings["compare"]["safeguards"], settings["design"]["chance"] = False, 0
    if (
        settings["design"]["size"] == 100
    ):  # The default, which now leaves the lab's sheet to the chosen recipes.
        settings["design"]["size"] = None
    if "compare" in stages:
        _models_from_format_1(folder, stages["compare"]["values"]["settings"]["coverage"])
        _scores_from_format_1(folder.frames["compare"], stages["compare"]["values"])
    if "describe" in stages:
        inflation = folder.frames["describe"]["inflation"]
        high = list(inflation["factor"][inflation["vif"].astype(float) > 10])
        stages["describe"]["values"] |= {"inseparable": [high] if len(high) > 1 else [], "totals": []}
    if "explain" in stages:
        _explanations_from_format_1(folder.frames["explain"])
    if "design" in stages:
        values = stages["design"]["values"]
        plan = values["plan"] = values.pop("search")
        values |= {key: plan.pop(key) for key in ("seeds", "unsettled")} | {"least_chance": 0.0}


def _models_from_format_1(folder: Stored, coverage: float) -> None:
    """They had no scale, and an interval of ± one width near the studied rows, which they keep."""

    def array(value: float) -> dict[str, str]:
        folder.arrays[name := f"migrated{len(folder.arrays)}"] = np.array([value])
        return {"array": name}

    unlimited = {"link": "none", "low": {"float": "-inf"}, "high": {"float": "inf"}}
    for model in _instances(folder.models, "Fitted"):
        width = model["band"]["fields"]["width"]
        size = array((np.inf if isinstance(width, dict) else width) / stdtrit(30, (1 + coverage) / 2))
        model["band"]["fields"] = {
            "knots": array(0.0),
            "below": size,
            "above": size,
            "power": 0.0,
            "df": 30.0,
        }
        model |= {"scale": {"class": "Scale", "fields": unlimited}, "leverage": None}
    factors, levels = list(folder.manifest["settings"]["factors"]), folder.manifest["data"]["levels"]
    categories = {"mapping": {name: levels[name] for name in factors if name in levels}}
    schema = {"class": "Schema", "fields": {"names": factors, "levels": categories}}
    folder.models = {"mapping": {"compare": {"mapping": {"schema": schema, "models": folder.models}}}}


def _scores_from_format_1(frames: dict[str, pd.DataFrame], values: dict[str, Any]) -> None:
    metrics, checks = frames["metrics"], frames["checks"]
    metrics[["r2_modelled", "rmse_modelled"]] = metrics[["r2", "rmse"]]
    used = metrics[metrics["model"] == values["settings"]["use"]].set_index("response")["r2"]
    verdicts = checks["check"] == "beats_mean"  # Its number was a p-value, which metrics still has.
    frames["checks"] = checks.assign(
        value=checks["value"].mask(verdicts, checks["response"].map(used)),
        limit=checks["limit"].mask(verdicts),
    )
    as_measured = {
        "transform": "none",
        "low": -np.inf,
        "high": np.inf,
        "censored": 0,
        "filled": 0,
        "incomplete": 0,
    }
    frames["scales"] = pd.DataFrame({"response": used.index}).assign(**as_measured)
    values["settings"]["safeguards"] = False
    values |= {"small_design": False, "split_settings": 0}


def _explanations_from_format_1(frames: dict[str, pd.DataFrame]) -> None:
    """They did not test whether a factor's effect can be put into words, so none is."""
    frames["explained_models"] = frames["explained_models"].assign(scale="none", as_good=True)
    effects = ["response", "model", "factor", "shape", "level", "height", "agreed", "tied", "in_total"]
    frames["effects"] = pd.DataFrame(columns=effects)
    frames["moving_together"] = pd.DataFrame(columns=["response", "factor", "partner"])


# The step at position k turns format k + 1 into format k + 2.
STEPS: tuple[Callable[[Stored], None], ...] = (_from_format_1,)
FORMAT = len(STEPS) + 1


def migrate(folder: Stored) -> None:
    for step in STEPS[folder.manifest["format"] - 1 :]:
        step(folder)
