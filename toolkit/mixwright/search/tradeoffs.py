"""The Pareto front of any table, with its statistics and the roles of its points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from numbers import Real

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..errors import MixwrightError, quoted, unknown
from ..frames import Brief, require_distinct, require_frame, tidy_frame
from ..space.rules import check_weights, goals_of
from ..study.spec import Goal, Spec
from . import CHANGES, RANGES, TRADEOFFS, fronts

Limits = Mapping[str, tuple[float | None, float | None]]

BALANCED, BASELINE, NO_ROLE, RUNNER_UP = "balanced", "baseline", "front", "runner-up"


@dataclass(frozen=True)
class Pareto(Brief):
    """A front and its statistics.

    `front` has the table's own columns and index, with `role` and `ideal_distance`, and the chosen rows come
    first. `hypervolume` and `spacing` are on the front's own scale, from 0 at the best value of each goal to
    1 at the worst, and the volume reaches to 1.1.
    """

    front: pd.DataFrame
    counts: pd.DataFrame
    ranges: pd.DataFrame
    tradeoffs: pd.DataFrame
    changes: pd.DataFrame
    goals: dict[str, Goal]
    hypervolume: float
    spacing: float | None
    incomplete: int = 0  # Rows left out for a missing value.

    @property
    def chosen(self) -> pd.DataFrame:
        """The balanced row and the best for each goal."""
        return chosen_rows(self.front)


def pareto(
    frame: pd.DataFrame,
    goals: Mapping[str, Goal],
    *,
    limits: Limits | None = None,
    weights: Mapping[str, float] | None = None,
    by: str | Sequence[str] = (),
    size: int | None = None,
    baseline: Mapping[str, float] | None = None,
) -> Pareto:
    """The rows of `frame` that no other row beats on every goal. A goal is "max", "min" or a target value.

    `limits` maps a column to (min, max), with None for an open end, and screens the front once it is found.
    `weights` favour goals in the choice of the balanced row. `by` names columns whose levels are counted as
    scenarios. `size` thins the front, keeping the chosen rows. `baseline` holds values to compare those with.

    >>> mixes = pd.DataFrame({"Strength": [30, 45, 50, 40], "Cost": [20, 25, 40, 30]}, index=list("ABCD"))
    >>> mw.pareto(mixes, {"Strength": "max", "Cost": "min"}).front["role"].to_dict()
    {'B': 'balanced', 'C': 'best Strength', 'A': 'best Cost'}
    """
    limits, weights, by = limits or {}, weights or {}, [by] if isinstance(by, str) else list(by)
    baseline = {} if baseline is None else dict(baseline)
    _check_columns(frame, [*goals, *limits], [*by, *baseline])
    _check_options(goals, limits, size)
    check_weights(weights, goals)
    complete = frame[np.isfinite(frame[[*goals, *limits]].to_numpy(dtype=float, na_value=np.nan)).all(axis=1)]
    if complete.empty:
        raise MixwrightError(f"No row has a number in each of {quoted([*goals, *limits])}.")
    F = fronts.objectives(complete, goals)
    pooled = fronts.undominated(F, keep_ties=True)
    screened = _screened(complete, pooled, limits)
    kept = thin(F, screened, size, weight_vector(weights, goals))
    scenarios = complete[by].map(str).agg(" + ".join, axis=1).to_numpy() if by else np.full(len(F), "all")
    counts = count_stages(scenarios, F, pooled, screened, kept, keep_ties=True)
    front = complete[kept].drop(columns=["role", "ideal_distance"], errors="ignore")
    return summarise(front, goals, weights, counts, baseline, len(frame) - len(complete))


def weight_vector(weights: Mapping[str, float], goals: Mapping[str, Goal]) -> Floats:
    return np.array([weights.get(name, 1.0) for name in goals], dtype=float)


def thin(F: Floats, among: Bools, size: int | None, weights: Floats, method: str = "spread") -> Bools:
    positions = np.flatnonzero(among)
    return np.isin(np.arange(len(F)), positions[fronts.thinned(F[among], size or len(F), weights, method)])


def count_stages(
    scenarios: np.ndarray, F: Floats, pooled: Bools, screened: Bools, kept: Bools, keep_ties: bool = False
) -> pd.DataFrame:
    """How many points of each scenario are left after each step."""
    own = np.zeros(len(F), dtype=bool)
    for positions in pd.Series(scenarios).groupby(scenarios).indices.values():
        own[positions] = fronts.undominated(F[positions], keep_ties)
    steps = {"evaluated": 1, "own_front": own, "pooled": pooled, "screened": screened, "kept": kept}
    return pd.DataFrame({"scenario": scenarios, **steps}).groupby("scenario", sort=False).sum().reset_index()


def summarise(
    front: pd.DataFrame,
    goals: Mapping[str, Goal],
    weights: Mapping[str, float],
    counts: pd.DataFrame,
    baseline: Mapping[str, object],
    incomplete: int = 0,
) -> Pareto:
    """The statistics of rows that are already a front."""
    F, vector = fronts.objectives(front, goals), weight_vector(weights, goals)
    Z, chosen = fronts.scaled(F), fronts.chosen(F, vector)
    distance = fronts.ideal_distance(Z, vector)
    order = list(dict.fromkeys([*chosen, *np.argsort(distance, kind="stable")]))
    marked = front.assign(role=roles_of(len(F), chosen, list(goals)), ideal_distance=distance).iloc[order]
    statistics = (ranges(front), correlations(front[list(goals)]), changes(marked, baseline))
    return Pareto(
        marked, counts, *statistics, dict(goals), fronts.hypervolume(Z), fronts.spacing(Z), incomplete
    )


def ranges(front: pd.DataFrame) -> pd.DataFrame:
    numbers = front.select_dtypes("number").astype(float)
    quantiles = numbers.quantile([0, 0.25, 0.5, 0.75, 1]).set_axis(list(RANGES)[2:]).T
    return pd.concat([numbers.count().rename("n"), quantiles], axis=1).reset_index(names="variable")


def correlations(values: pd.DataFrame) -> pd.DataFrame:
    """Without p-values, since the points of a front are no random sample."""
    pearson, spearman = (values.corr(method, min_periods=3) for method in ("pearson", "spearman"))
    pairs = [(x, y, pearson.loc[x, y], spearman.loc[x, y]) for x, y in combinations(values, 2)]
    return tidy_frame(TRADEOFFS, pairs)


def changes(recipes: pd.DataFrame, baseline: Mapping[str, object]) -> pd.DataFrame:
    """Each row with a role against the numbers in `baseline`. The relative change divides by |baseline|."""
    numeric = set(recipes.select_dtypes("number"))
    records = [
        (row["role"], name, float(start), float(row[name]))
        for row in recipes[recipes["role"] != NO_ROLE].to_dict("records")
        for name, start in baseline.items()
        if name in numeric and isinstance(start, Real)
    ]
    frame = pd.DataFrame(records, columns=list(CHANGES)[:4])
    frame["change"] = frame["value"] - frame["baseline"]
    return frame.assign(relative_change=frame["change"] / frame["baseline"].abs().replace(0, np.nan))


def _screened(frame: pd.DataFrame, front: Bools, limits: Limits) -> Bools:
    for name, (low, high) in limits.items():
        values = frame[name].to_numpy(dtype=float)
        miss = np.abs(values - values.clip(low, high))
        if miss[front].min() > 0:
            closest = values[front][miss[front].argmin()]
            raise MixwrightError(
                f'No row of the front has "{name}" within {(low, high)}. The closest has {closest:g}.'
            )
        front = front & (miss == 0)
    return front


def _check_columns(frame: pd.DataFrame, numeric: list[str], others: list[str]) -> None:
    require_frame(frame)
    require_distinct(frame.columns)
    if len(taken := [name for name in ("role", "ideal_distance") if name in frame]) == 1:  # Both: ours.
        raise MixwrightError(
            f"The front gets its own {quoted(taken)}. Rename or drop that column of the table."
        )
    for name in [*numeric, *others]:
        if name not in frame:
            raise unknown("column", name, frame.columns)
        if name in numeric and not pd.api.types.is_numeric_dtype(frame[name]):
            raise MixwrightError(f'A goal or a limit needs numbers, but the column "{name}" holds text.')


def _check_options(goals: Mapping[str, Goal], limits: Limits, size: int | None) -> None:
    if not (goals and isinstance(goals, Mapping)):
        raise MixwrightError('Give at least one goal, as in {"Strength": "max", "Cost": "min"}.')
    for name, goal in goals.items():
        if goal not in ("max", "min") and not _is_number(goal):
            raise MixwrightError(
                f'The goal of "{name}" must be "max", "min" or a number, but it is {goal!r}.'
            )
    for name, ends in limits.items():
        pair = (
            isinstance(ends, tuple | list)
            and len(ends) == 2
            and all(end is None or _is_number(end) for end in ends)
        )
        if not pair or (None not in ends and sorted(ends) != list(ends)):  # type: ignore[type-var]
            raise MixwrightError(
                f'The limits of "{name}" must be (min, max), with None for an open end, but they '
                f"are {ends!r}."
            )
    if size is not None and not (isinstance(size, int) and size >= 1):
        raise MixwrightError(f"size must be a whole number of at least 1, but it is {size!r}.")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and bool(np.isfinite(float(value)))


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
