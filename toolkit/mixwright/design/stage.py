"""The design stage: recipes worth making, from a study and its fitted models."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import quoted
from ..evaluation.predictor import Predictor
from ..stats.domain import Domain
from ..study.choices import code_of
from ..study.dataset import Dataset
from ..study.rules import Rules
from ..workers import Workers
from . import fronts, progress
from .nsga2 import Plan, Points, Run, search
from .preparation import Setup, set_up
from .problem import Problem
from .roles import BASELINE
from .space import Space
from .tradeoffs import count_stages, summarise, thin, weight_vector

MOST_KNOWN = 2000


@dataclass(frozen=True)
class Designs:
    """The recommended recipes and the statistics of their search. docs/design.md describes every column."""

    designs: pd.DataFrame
    design_baseline: pd.DataFrame
    design_changes: pd.DataFrame
    design_counts: pd.DataFrame
    design_ranges: pd.DataFrame
    design_tradeoffs: pd.DataFrame
    design_convergence: pd.DataFrame
    design_seeds: pd.DataFrame
    design_space: pd.DataFrame
    goals: dict[str, Any]
    hypervolume: float
    spacing: float | None
    coverage: float
    unskilled: list[str]  # Responses behind the advice whose model was not shown to beat the mean.
    extrapolated: list[str]  # Responses that were not measured near some of the recipes.
    beyond_measured: list[str]  # Responses that a chosen recipe should take past their measured range.
    equalities: list[str]  # Noticed in the data.
    trusted: dict[str, list[float]]  # The lowest and highest prediction that a recipe was allowed.
    search: dict[str, Any]


def why_skipped(dataset: Dataset, predictor: Predictor) -> str | None:
    """A sentence on why no recipes can be searched for, or None if they can."""
    rules = Rules.of(dataset)
    if not rules.goals:
        return (
            'No recipes were searched for, because the study has no goal. Add goal = "max", goal = "min" or '
            "a target such as goal = 40 to a response, a factor or a formula."
        )
    if absent := [name for name in rules.advised_by if name not in predictor.models]:
        return (
            f"No recipes were searched for, because a goal or a limit rests on {quoted(absent)}, which could "
            "not be modelled. Add rows in which it varies, or remove that goal or limit."
        )
    if np.isnan(dataset.X).any(axis=1).all():
        return "No recipes were searched for, because no row has a value for every factor."
    return None


def design_study(dataset: Dataset, predictor: Predictor, workers: Workers) -> Designs:
    settings, setup = dataset.spec.design, set_up(dataset, predictor)
    rules = setup.problem.rules
    unskilled = [name for name in rules.advised_by if not predictor.models[name].skilful]
    if unskilled:
        workers.say(
            f"The recipes rest on {quoted(unskilled)}, which no model predicted better than the mean."
        )
    runs = _runs(dataset, setup, workers)
    X, counts = _pooled(dataset, setup, runs)
    baseline = _described(_baseline(dataset, setup.studied), dataset, predictor, rules).assign(role=BASELINE)
    front = _described(X, dataset, predictor, rules)
    values = [name for name in front if name in {*dataset.spec.factors, *rules.responses, *rules.formulas}]
    summary = summarise(
        front[values], rules.goals, settings.weights, counts, baseline[values].iloc[0].to_dict()
    )
    designs = front.loc[summary.front.index].assign(**summary.front[["role", "ideal_distance"]])
    unsettled = sum(not run.settled for run in runs.values()) if setup.plan.patience else 0
    return Designs(
        designs=designs.reset_index(drop=True),
        design_baseline=baseline,
        design_changes=summary.changes,
        design_counts=counts,
        design_ranges=summary.ranges,
        design_tradeoffs=summary.tradeoffs,
        design_convergence=progress.convergence(runs),
        design_seeds=progress.between_seeds(runs, weight_vector(settings.weights, rules.goals), setup.space),
        design_space=_searched(dataset, setup.space),
        goals=rules.goals,
        hypervolume=summary.hypervolume,
        spacing=summary.spacing,
        coverage=predictor.coverage,
        unskilled=unskilled,
        extrapolated=[name for name, model in predictor.models.items() if model.domain.extrapolated(X).any()],
        beyond_measured=[
            name for name in predictor.models if _beyond(summary.chosen[name], dataset.frame[name])
        ],
        equalities=[each.written(dataset.schema.names) for each in setup.noticed],
        trusted=setup.trusted,
        search=asdict(setup.plan) | {"seeds": setup.seeds, "unsettled": unsettled},
    )


def _beyond(predicted: pd.Series, measured: pd.Series) -> bool:
    return not predicted.between(measured.min(), measured.max()).all()


def _runs(dataset: Dataset, setup: Setup, workers: Workers) -> dict[tuple[str, int], Run]:
    """One for each scenario and seed."""
    known = setup.studied if dataset.spec.design.region == "studied" else setup.studied[:0]
    tasks = {
        (name, seed): (space, _known_in(space, known), [seed, number])
        for number, (name, space) in enumerate(setup.scenarios.items())
        for seed in setup.seeds
    }
    runs = workers.map(
        partial(_run, setup.problem, setup.plan), list(tasks.values()), "Searching for recipes"
    )
    return dict(zip(tasks, runs, strict=True))


def _run(problem: Problem, plan: Plan, task: tuple[Space, Floats, list[int]]) -> Run:
    space, known, seed = task
    return search(space, problem.judge, plan, known, seed)


def _known_in(space: Space, studied: Floats) -> Floats:
    """The studied rows with the scenario's levels. Starting from them finds the studied region at once."""
    rows = studied[((studied >= space.low) & (studied <= space.high))[:, ~space.numeric].all(axis=1)]
    return rows[:: 1 + len(rows) // MOST_KNOWN]


def _pooled(dataset: Dataset, setup: Setup, runs: dict[tuple[str, int], Run]) -> tuple[Floats, pd.DataFrame]:
    """The recipes left after pooling, screening and thinning, and each scenario's count at each step."""
    settings, problem = dataset.spec.design, setup.problem
    points = Points.joined(*(run.front for run in runs.values()))
    if len(points.X) == 0:
        raise problem.impossible(
            min((run.closest for run in runs.values()), key=lambda one: one.violation[0])
        )
    pooled = fronts.undominated(points.F)
    screened = pooled.copy()
    screened[pooled] = problem.screened(points.X[pooled])
    size, weights = (
        None if settings.size == "all" else settings.size,
        weight_vector(settings.weights, problem.rules.goals),
    )
    kept = thin(points.F, screened, size, weights, settings.thinning)
    scenarios = np.repeat([name for name, _ in runs], [len(run.front.X) for run in runs.values()])
    counts = count_stages(scenarios, points.F, pooled, screened, kept).set_index("scenario")
    counts = counts.reindex(list(setup.scenarios), fill_value=0)
    counts["evaluated"] = [
        sum(runs[name, seed].evaluated for seed in setup.seeds) for name in setup.scenarios
    ]
    return points.X[kept], counts.reset_index()


def _described(X: Floats, dataset: Dataset, predictor: Predictor, rules: Rules) -> pd.DataFrame:
    """Recipes with their predictions, formulas and nearest real experiment."""
    predicted = predictor.table(X) if predictor.models else pd.DataFrame(index=range(len(X)))
    columns = dict(zip(dataset.schema.names, X.T, strict=True))
    columns = rules.with_formulas(columns | {name: predicted[name].to_numpy() for name in predictor.models})
    measured = dataset.frame[rules.advised_by].notna().sum(axis=1).to_numpy()
    measured = np.where(np.isnan(dataset.X).any(axis=1), -1, measured)
    rows = np.flatnonzero(measured == measured.max())
    domain = Domain(dataset.X[rows], dataset.schema.counts)
    distance, nearest = domain.nearest(X)
    extras = {
        **{name: columns[name] for name in rules.formulas if name in columns},
        "role": "",
        "extrapolated": predicted.pop("extrapolated") if predictor.models else domain.extrapolated(X),
        "nearest_row": dataset.frame.index.to_numpy()[rows[nearest]],
        "nearest_distance": distance,
    }
    factors = dataset.schema.frame(X).astype(dict.fromkeys(dataset.schema.levels, str))
    return pd.concat([factors, predicted, pd.DataFrame(extras)], axis=1)


def _baseline(dataset: Dataset, studied: Floats) -> Floats:
    """The study's baseline, completed from the real experiment nearest to the medians and commonest levels.

    The medians alone may be no recipe at all: those of a mixture miss its total.
    """
    schema = dataset.schema
    typical = np.quantile(studied, 0.5, axis=0, method="lower")
    for j in np.flatnonzero(~schema.numeric):
        typical[j] = np.bincount(studied[:, j].astype(int)).argmax()
    given = {
        schema.names.index(name): code_of(dataset, name, value, name)
        for name, value in dataset.spec.design.baseline.items()
    }
    typical[list(given)] = list(given.values())
    baseline = studied[Domain(studied, schema.counts).nearest(typical[None])[1]]
    baseline[0, list(given)] = list(given.values())
    return baseline


def _searched(dataset: Dataset, space: Space) -> pd.DataFrame:
    """The bounds of each numeric factor, and its step unless its values are listed."""
    pairs = zip(dataset.schema.names, space.choices, space.numeric, strict=True)
    records = [(name, each.low, each.high, each.step, each.count) for name, each, number in pairs if number]
    return pd.DataFrame(records, columns=["factor", "low", "high", "step", "choices"])
