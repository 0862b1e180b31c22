"""Our results, in the order of the paper's tables."""

import numpy as np
import pandas as pd

from mixwright.models.surrogate import Encoding
from mixwright.study.spec import Goal

from ..paper import Departure
from ..run import Run
from ..sbs import LEVELS, MATERIALS, MICROSTRUCTURE, SETTINGS, TARGETS, statistics

NETWORKS = 10
GOALS: dict[str, Goal] = {"Softening point": "max", "Ductility": "max", "Viscosity": "min"}
ROLES = {
    "Balanced": "balanced",
    "High SP": "best Softening point",
    "High ductility": "best Ductility",
    "Low viscosity": "best Viscosity",
}
TESTED = list(ROLES)[:3]
VARIABLES = [*LEVELS, *MICROSTRUCTURE, *TARGETS]


def accuracy(run: Run) -> pd.DataFrame:
    return run.scores(run.held_out("dnn")).loc[TARGETS, ["r2", "rmse", "mae", "p95"]]


def windows(run: Run) -> pd.DataFrame:
    return run.search.design_ranges.set_index("variable").loc[SETTINGS, ["median", "q1", "q3", "min", "max"]]


def designs(run: Run) -> pd.DataFrame:
    chosen = run.chosen(ROLES)
    return pd.concat([chosen[MATERIALS].agg(" + ".join, axis=1), chosen[[*SETTINGS, *TARGETS]]], axis=1)


def domain(run: Run) -> dict[str, dict[str, float]]:
    return {name: statistics(run.frame[name]) for name in VARIABLES if name not in MATERIALS}


def baseline(run: Run) -> pd.Series:
    return run.search.design_baseline.iloc[0][TARGETS].astype(float)


def gains(run: Run) -> pd.Series:
    """Of the balanced design over the baseline, in per cent."""
    return 100 * (run.chosen(ROLES).loc["Balanced", TARGETS].astype(float) / baseline(run) - 1)


def validation_errors(run: Run) -> pd.DataFrame:
    errors = run.network.predict(run.plan.data.X) - run.plan.data.Y
    return pd.DataFrame(errors[run.plan.splits[0].validation], columns=TARGETS)


def spread_map(run: Run) -> pd.DataFrame:
    """The SD of the softening point on the plane of the response surfaces, over seeds on the same split."""
    settings = run.stage_settings("explain")
    surface = settings.surfaces[0]
    sides = [
        np.linspace(run.frame[name].min(), run.frame[name].max(), settings.grid)
        for name in (surface.y, surface.x)
    ]
    grid = pd.MultiIndex.from_product(sides, names=[surface.y, surface.x])
    X = run.dataset.schema.codes(grid.to_frame(index=False).assign(**surface.at))
    networks = run.on_first_split(["dnn"], [{"random_state": run.spec.seed + k} for k in range(NETWORKS)])
    column = TARGETS.index("Softening point")
    predicted = [each.fit.surrogate.predict(X)[:, column] for each in networks if each.fit]
    return pd.Series(np.std(predicted, axis=0, ddof=1), grid).unstack()


def unscreened(run: Run) -> pd.DataFrame:
    """The pooled front. Limits play no part in the search, so the same runs come out without them."""
    return run.variant(responses={name: {"min": None, "max": None} for name in TARGETS}).search.designs


def network_settings(run: Run) -> list[str]:
    model, plan, schema = run.plan.models["dnn"].get_params(), run.plan, run.dataset.schema
    binders, types = (len(levels) for levels in schema.levels.values())
    validation, test = plan.settings.validation_share, plan.settings.test_share
    return [
        f"{binders} base-asphalt, {types} SBS-type (one-hot); dosage, temperature, rate, time",
        str(len(Encoding.fit(plan.data.X, schema.counts).source)),
        "; ".join(map(run.spec.label, plan.responses)),
        ", ".join(map(str, model["layers"])) + " neurons",
        "ReLU",
        f"{model['dropout']} after the first two hidden layers",
        "AdamW",
        f"{model['learning_rate']:g}",
        f"{model['weight_decay']:f}".rstrip("0"),
        str(model["max_epochs"]),
        f"Patience = {model['patience']} epochs",
        f"{1 - validation - test:.0%} training, {validation:.0%} validation, {test:.0%} test; "
        f"seed = {plan.seed}",
    ]


def search_settings(run: Run) -> list[str]:
    design, spec = run.stage_settings("design"), run.spec
    binders, types = (len(levels) for levels in run.dataset.schema.levels.values())
    aims = {"max": "maximize", "min": "minimize"}
    goals = [f"{aims[goal]} {spec.label(name).lower()}" for name, goal in run.search.goals.items()]
    depth, viscosity = spec.responses["Penetration"], spec.responses["Viscosity"]
    return [
        f"{len(run.search.design_counts)} combinations: {binders} base asphalts × {types} SBS types",
        ", ".join(run.search.design_space["factor"]),
        f"{design.population} per scenario",
        f"{design.generations} per scenario",
        f"Simulated binary; probability {design.crossover}; distribution index {design.crossover_index:g}",
        f"Polynomial; probability {design.mutation} per variable; "
        f"distribution index {design.mutation_index:g}",
        "; ".join(goals).capitalize().replace("°c", "°C"),
        ", ".join(name for name, response in spec.responses.items() if response.goal is None),
        f"{depth.min:g} ≤ penetration ≤ {depth.max:g} in {depth.unit}; "
        f"viscosity ≤ {viscosity.max:g} {viscosity.unit}",
        "Minimum normalized Euclidean distance to ideal point",
    ]


def departures(run: Run) -> list[Departure]:
    by_keras = run.plan.models["dnn"].trainer == "keras"
    training = [] if by_keras else [Departure("Training", "Keras on TensorFlow", "The same steps in NumPy")]
    return [*training, Departure("NSGA-II", "pymoo's loop", "Our loop, with pymoo's crossover and mutation")]
