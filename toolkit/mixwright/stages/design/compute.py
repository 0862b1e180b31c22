"""Searches for recipes, and says how the search converged and how much it depends on the seed."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ...arrays import Floats
from ...errors import quoted
from ...frames import interval_columns
from ...models.fitted import Predictor
from ...search import SearchPlan, fronts
from ...search.nsga2 import Points, SearchRun, search
from ...search.tradeoffs import BASELINE, RUNNER_UP, changes, count_stages, summarise, thin, weight_vector
from ...space.region import Region
from ...space.rules import Rules
from ...space.space import Space
from ...space.values import code_of
from ...study.dataset import Dataset
from ...workers import Workers
from ..base import Inputs
from . import DEFAULT_SIZE, Designs, DesignSettings
from .problem import Problem, Setup, set_up

MOST_KNOWN = 2000
HOPELESS = 0.1  # A recipe with less chance than this is not worth a batch.
DISTINCT = 0.2  # In shares of the ranges: runners-up that are closer would be the same experiment again.

Runs = dict[tuple[str, int], SearchRun]  # By scenario and seed.


def compute(inputs: Inputs) -> Designs:
    return design_study(inputs.dataset, inputs.results["compare"].predictor, inputs.workers)


def design_study(dataset: Dataset, predictor: Predictor, workers: Workers) -> Designs:
    settings, setup = DesignSettings.of(dataset.spec), set_up(dataset, predictor)
    rules = setup.space.rules
    unskilled = [name for name in rules.advised_by if not predictor.models[name].skilful]
    if unskilled:
        workers.say(f"The recipes rest on {quoted(unskilled)}, which has no usable model.")
    setup, runs = _searched_runs(dataset, setup, workers)
    X, counts = _pooled(dataset, setup, runs)
    # A response with no usable model gets no prediction, unless the advice rests on it.
    untold = [name for name, model in predictor.models.items() if not (model.skilful or name in unskilled)]
    predictor = replace(predictor, models={k: v for k, v in predictor.models.items() if k not in untold})
    described = partial(_described, dataset, predictor, setup.problem)
    baseline, front = described(_baseline(dataset)).assign(role=BASELINE), described(X)
    values = [name for name in front if name in {*dataset.spec.factors, *rules.responses, *rules.formulas}]
    summary = summarise(front[values], rules.goals, settings.weights, counts, {})
    designs = front.loc[summary.front.index].assign(**summary.front[["role", "ideal_distance"]])
    if isinstance(settings.size, int) and len(others := _runners_up(setup.space, runs, X, settings.size)):
        roles = [f"{RUNNER_UP} {place}" for place in range(1, len(others) + 1)]
        designs, X = pd.concat([designs, described(others).assign(role=roles)]), np.vstack([X, others])
    unsettled = sum(not run.settled for run in runs.values()) if setup.plan.patience else 0
    return Designs(
        designs=_with_empty(designs, untold, rules).reset_index(drop=True),
        design_baseline=_with_empty(baseline, untold, rules),
        design_changes=changes(designs[[*values, "role"]], baseline[values].iloc[0].to_dict()),
        design_counts=counts,
        design_ranges=summary.ranges,
        design_tradeoffs=summary.tradeoffs,
        design_convergence=convergence(runs),
        design_seeds=between_seeds(runs, weight_vector(settings.weights, rules.goals), setup.space),
        design_space=_searched(dataset, setup.space),
        goals=rules.goals,
        hypervolume=summary.hypervolume,
        spacing=summary.spacing,
        coverage=predictor.coverage,
        unskilled=unskilled,
        extrapolated=[name for name, model in predictor.models.items() if model.region.extrapolated(X).any()],
        beyond_measured=[
            name for name in predictor.models if _beyond(summary.chosen[name], dataset.frame[name])
        ],
        equalities=[each.written(dataset.schema.names) for each in setup.space.found],
        least_chance=setup.problem.least_chance if setup.problem.penalties else 0.0,
        plan=setup.plan,
        seeds=setup.seeds,
        unsettled=unsettled,
    )


def _beyond(predicted: pd.Series, measured: pd.Series) -> bool:
    return not predicted.between(measured.min(), measured.max()).all()


def _with_empty(recipes: pd.DataFrame, responses: list[str], rules: Rules) -> pd.DataFrame:
    """With empty columns for these responses and the formulas of them, so that a table keeps its columns."""
    ends = [end for name in responses for end in (name, *interval_columns(name))]
    formulas = [name for name in rules.formulas if set(rules.responses_behind([name])) & set(responses)]
    return recipes.assign(**dict.fromkeys([*ends, *formulas], np.nan))


def _runs(dataset: Dataset, setup: Setup, workers: Workers, *starts: Floats) -> Runs:
    """One for each scenario and seed."""
    known = dataset.complete if DesignSettings.of(dataset.spec).region == "studied" else dataset.complete[:0]
    tasks = {
        (name, seed): (
            space,
            np.vstack([_known_in(space, each) for each in (known, *starts)]),
            [seed, number],
        )
        for number, (name, space) in enumerate(setup.scenarios.items())
        for seed in setup.seeds
    }
    runs = workers.map(
        partial(_run, setup.problem, setup.plan), list(tasks.values()), "Searching for recipes"
    )
    return dict(zip(tasks, runs, strict=True))


def _searched_runs(dataset: Dataset, setup: Setup, workers: Workers) -> tuple[Setup, Runs]:
    """Where no recipe is as sure as the study asks, the search is repeated among the likeliest."""
    runs, problem = _runs(dataset, setup, workers), setup.problem
    closest = min((run.closest for run in runs.values()), key=lambda one: one.violation[0])
    if not (problem.least_chance and 0 < closest.violation[0] < 1):
        return setup, runs
    if (best := problem.chance(closest.X)[0]) < HOPELESS:
        return setup, runs
    # Two points below the best leave room for more than one recipe.
    setup = replace(setup, problem=replace(problem, least_chance=math.floor(100 * best - 2) / 100))
    return setup, _runs(dataset, setup, workers, closest.X)


def _runners_up(space: Space, runs: Runs, front: Floats, size: int) -> Floats:
    """What fills a short front up to `size`: the next best recipes that differ from all before them."""
    seen = Points.joined(*(run.allowed for run in runs.values()))
    if len(front) >= size:
        return front[:0]
    X = seen.X[np.lexsort((fronts.scaled(seen.F).sum(axis=1), fronts.ranks(seen.F)))]
    span = np.where(space.high > space.low, space.high - space.low, 1)

    def distances(recipe: Floats) -> Floats:
        return np.linalg.norm(np.where(space.numeric, (X - recipe) / span, recipe != X), axis=1)

    gaps, taken = np.min([distances(recipe) for recipe in front], axis=0), list[int]()
    while len(front) + len(taken) < size and gaps.any():
        taken.append(int(np.argmax(gaps >= min(DISTINCT, float(gaps.max())))))
        gaps = np.minimum(gaps, distances(X[taken[-1]]))
    return X[sorted(taken)]


def _run(problem: Problem, plan: SearchPlan, task: tuple[Space, Floats, list[int]]) -> SearchRun:
    space, known, seed = task
    return search(space, problem.objective, len(space.rules.goals), plan, known, seed)


def _known_in(space: Space, studied: Floats) -> Floats:
    """The studied rows with the scenario's levels. Starting from them finds the studied region at once."""
    rows = studied[((studied >= space.low) & (studied <= space.high))[:, ~space.numeric].all(axis=1)]
    return rows[:: 1 + len(rows) // MOST_KNOWN]


def _pooled(
    dataset: Dataset, setup: Setup, runs: dict[tuple[str, int], SearchRun]
) -> tuple[Floats, pd.DataFrame]:
    """The recipes left after pooling, screening and thinning, and each scenario's count at each step."""
    settings, problem = DesignSettings.of(dataset.spec), setup.problem
    points = Points.joined(*(run.front for run in runs.values()))
    if len(points.X) == 0:
        raise problem.impossible(
            min((run.closest for run in runs.values()), key=lambda one: one.violation[0])
        )
    pooled = fronts.undominated(points.F)
    screened = pooled.copy()
    screened[pooled] = problem.screened(points.X[pooled])
    size, weights = (
        None if settings.size == "all" else settings.size or DEFAULT_SIZE,
        weight_vector(settings.weights, setup.space.rules.goals),
    )
    kept = thin(points.F, screened, size, weights, settings.thinning)
    scenarios = np.repeat([name for name, _ in runs], [len(run.front.X) for run in runs.values()])
    counts = count_stages(scenarios, points.F, pooled, screened, kept).set_index("scenario")
    counts = counts.reindex(list(setup.scenarios), fill_value=0)
    counts["evaluated"] = [
        sum(runs[name, seed].evaluated for seed in setup.seeds) for name in setup.scenarios
    ]
    return points.X[kept], counts.reset_index()


def _described(dataset: Dataset, predictor: Predictor, problem: Problem, X: Floats) -> pd.DataFrame:
    """Recipes with their predictions, formulas, chance and nearest real experiment."""
    rules = problem.space.rules
    predicted = predictor.table(X) if predictor.models else pd.DataFrame(index=range(len(X)))
    columns = dict(zip(dataset.schema.names, X.T, strict=True))
    columns = rules.with_formulas(columns | {name: predicted[name].to_numpy() for name in predictor.models})
    measured = dataset.frame[rules.advised_by].notna().sum(axis=1).to_numpy()
    measured = np.where(np.isnan(dataset.X).any(axis=1), -1, measured)
    rows = np.flatnonzero(measured == measured.max())
    region = Region(dataset.X[rows], dataset.schema.counts)
    distance, nearest = region.nearest(X)
    extras = {
        **{name: columns[name] for name in rules.formulas if name in columns},
        "chance": problem.chance(X),
        "role": "",
        "extrapolated": predicted.pop("extrapolated") if predictor.models else region.extrapolated(X),
        "nearest_row": dataset.frame.index.to_numpy()[rows[nearest]],
        "nearest_distance": distance,
    }
    factors = dataset.schema.frame(X).astype(dict.fromkeys(dataset.schema.levels, str))
    return pd.concat([factors, predicted, pd.DataFrame(extras)], axis=1).copy()  # In one block.


def _baseline(dataset: Dataset) -> Floats:
    """The study's baseline and fixed values, completed from the most typical run among those nearest to them.

    The medians alone may be no recipe at all: those of a mixture miss its total.
    """
    schema, X = dataset.schema, dataset.complete
    fixed = {name: factor.fixed for name, factor in dataset.spec.factors.items() if factor.fixed is not None}
    for name, value in (fixed | DesignSettings.of(dataset.spec).baseline).items():
        j, code = schema.names.index(name), code_of(schema, name, value, name)
        gaps = np.abs(X[:, j] - code) if schema.numeric[j] else 1.0 * (X[:, j] != code)
        X = X[gaps == gaps.min()]
        X[:, j] = code
    return X[Region(X, schema.counts).nearest(schema.typical(X)[None])[1]]


def _searched(dataset: Dataset, space: Space) -> list[tuple]:
    """The bounds of each numeric factor, and its step unless its values are listed."""
    pairs = zip(dataset.schema.names, space.choices, space.numeric, strict=True)
    return [(name, each.low, each.high, each.step, each.count) for name, each, number in pairs if number]


def convergence(runs: Runs) -> list[tuple]:
    """The hypervolume of each generation's population, scaled by the extremes of all generations and runs.

    With more than four goals each value is costly, so every tenth generation and the last stand for all.
    """
    seen = [F for run in runs.values() for F in run.history if len(F)]
    ends = np.vstack([end for F in seen for end in (F.min(axis=0), F.max(axis=0))])
    ends = np.array([ends.min(axis=0), ends.max(axis=0)])
    records = [
        (scenario, seed, generation, fronts.hypervolume(fronts.scaled(F, ends)))
        for (scenario, seed), run in runs.items()
        for generation, F in enumerate(run.history, start=1)
        if F.shape[1] <= 4 or generation % 10 == 1 or generation == len(run.history)
    ]
    return records


def between_seeds(runs: Runs, weights: Floats, space: Space) -> list[tuple]:
    """Each seed's own front, before any screen, against the front of all seeds and on that front's scale.

    `front_distance` is the mean distance from a pooled point to the seed's nearest (the inverted generational
    distance). `balanced_shift` is the largest difference in a factor between the two balanced recipes, as a
    share of its searched range, where another level counts as 1.
    """
    pooled = Points.joined(*(run.front for run in runs.values())).front()
    Z = fronts.scaled(pooled.F)
    balanced, span = pooled.X[fronts.ideal_distance(Z, weights).argmin()], space.high - space.low
    records: list[tuple] = []
    for seed in dict.fromkeys(seed for _, seed in runs):
        own = Points.joined(*(run.front for key, run in runs.items() if key[1] == seed)).front()
        if len(own.X) == 0:
            records.append((seed, 0, 0.0, np.nan, np.nan))
            continue
        points = fronts.scaled(own.F, pooled.F)
        moves = np.abs(own.X[fronts.ideal_distance(points, weights).argmin()] - balanced)
        shift = np.where(space.numeric, moves / np.where(span > 0, span, 1), moves > 0).max()
        records.append(
            (seed, len(points), fronts.hypervolume(points), KDTree(points).query(Z)[0].mean(), shift)
        )
    return records
