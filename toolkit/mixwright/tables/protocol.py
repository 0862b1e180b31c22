"""How the models were scored, in the words that table notes and the methods section share."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..evaluation.comparison import Comparison
from ..study.spec import Spec

TUNING = {"default": "Defaults", "light": "Short list", "ga": "Genetic algorithm", "optuna": "Optuna TPE"}


def sample_note(spec: Spec, metrics: pd.DataFrame) -> str:
    """n and, where it differs, the count of groups; by response where those differ."""
    sizes = {
        spec.label(row.response): f"{row.n:,}" + (f" in {row.groups:,} groups" if row.groups < row.n else "")
        for row in metrics.drop_duplicates("response").itertuples()
    }
    if len(set(sizes.values())) == 1:
        return f"n = {next(iter(sizes.values()))}."
    return f"n = {'; '.join(f'{size} for {name}' for name, size in sizes.items())}."


def protocol(result: Comparison) -> str:
    """Such as "5-fold cross-validation, repeated 3 times"."""
    settings, first = result.settings, result.splits.iloc[0]
    repeated = f", repeated {settings['repeats']} times" if settings["repeats"] > 1 else ""
    if settings["protocol"] == "k-fold":
        return f"{settings['folds']}-fold cross-validation{repeated}"
    if settings["protocol"] == "hold-out":
        return f"a hold-out of {first['train']} training and {first['test']} test rows{repeated}"
    return (
        f"a split into {first['train']} training, {first['validation']} validation and {first['test']} test "
        f"rows{repeated}"
    )


def protocol_note(result: Comparison, tunings: Sequence[str] = ()) -> str:
    """The protocol with its budgets, and each way in which it is weaker than the default."""
    settings = result.settings
    sentences = [f"Scored by {protocol(result)}."]
    if not settings["grouped"]:
        sentences.append(
            "Rows were split at random, ignoring groups, so replicates can make scores optimistic."
        )
    if settings["protocol"] != "k-fold" and settings["repeats"] == 1:
        sentences.append("One split gives a less certain score than cross-validation.")
    searches = [
        search(settings, method) for method in tunings or [settings["tuning"]] if method in ("ga", "optuna")
    ]
    if searches:
        sentences.append(f"Tuned by {' and by '.join(searches)}.")
    if not settings["nested"] and (searches or len(result.tuned)):
        sentences.append(
            "Tuning was not nested: it saw the rows that are scored, so tuned scores are optimistic."
        )
    return " ".join(sentences)


def search(settings: dict[str, Any], method: str) -> str:
    if method == "optuna":
        return f"Optuna's TPE with {settings['trials']} trials"
    return (
        f"a genetic algorithm with {settings['ga']['population']} candidates for "
        f"{settings['ga']['generations']} generations"
    )
