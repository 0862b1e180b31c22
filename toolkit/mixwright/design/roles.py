"""The `role` of a point: "balanced", "best <goal>", several of those joined by "; ", or just "front"."""

from collections.abc import Sequence

import pandas as pd

from ..study.rules import goals_of
from ..study.spec import Spec

BALANCED, BASELINE, NO_ROLE = "balanced", "baseline", "front"


def roles_of(count: int, chosen: Sequence[int], goals: Sequence[str]) -> list[str]:
    """`chosen` is as from fronts.chosen. With one goal there is nothing to balance."""
    roles = list(zip([BALANCED, *(f"best {name}" for name in goals)], chosen, strict=True))[len(goals) == 1 :]
    return ["; ".join(role for role, holder in roles if holder == row) or NO_ROLE for row in range(count)]


def chosen_rows(front: pd.DataFrame) -> pd.DataFrame:
    return front[front["role"] != NO_ROLE]


def role_label(role: str, spec: Spec) -> str:
    """A role as a heading, with each goal under its label. Any other text is kept as it is."""
    text = f"; {role}; "
    for name, goal in (dict.fromkeys([*spec.responses, *spec.formulas], "") | goals_of(spec)).items():
        word = {"max": "highest", "min": "lowest"}.get(str(goal), "best")
        text = text.replace(f"; best {name}; ", f"; {word} {spec.label(name)}; ")
    return text[2:3].upper() + text[3:-2]


def recipe_labels(confirmed: pd.DataFrame, spec: Spec) -> pd.Series:
    """A heading for each row of a confirmation: its role, with the recipe's number if needed."""
    shared = confirmed.groupby("role")["recipe"].transform("nunique") > 1
    labels = [
        f"{role_label(role or 'recipe', spec)}{f' {recipe}' if again or not role else ''}"
        for role, recipe, again in zip(confirmed["role"], confirmed["recipe"], shared, strict=True)
    ]
    return pd.Series(labels, index=confirmed.index)
