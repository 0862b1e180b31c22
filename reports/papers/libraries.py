"""The papers' methods through Keras, shap and pymoo themselves, beside the loops that replace theirs here."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import mixwright as mw
from mixwright.figures import charts
from mixwright.figures.style import Plot
from mixwright.search import fronts
from mixwright.tables import Column, Table
from mixwright.text import number, percent

from .run import Run, budget


@dataclass(frozen=True)
class CrossCheck:
    """`finding` is one sentence."""

    finding: str
    exhibits: Sequence[Table | Plot] = ()


def against_keras(run: Run) -> CrossCheck:
    if not find_spec("keras"):
        return CrossCheck(
            'Keras is not installed, so its fit was not run. Add it with: pip install ".[keras]"'
        )
    size, test = budget("pages")["keras"], run.plan.splits[0].test[:, None]
    short = {"max_epochs": size["epochs"]}
    options = [short | {"random_state": run.spec.seed + k} for k in range(size["seeds"])]
    fits = run.on_first_split(["dnn"], [short | {"trainer": "keras"}, *options])
    keras, *ours = (run.scores(np.where(test, fit.predicted, np.nan)) for fit in fits)
    seeds = pd.concat(ours).groupby(level=0, sort=False)
    frame = pd.concat({"keras": keras, "mean": seeds.mean(), "low": seeds.min(), "high": seeds.max()}, axis=1)
    frame = frame.set_axis([" ".join(key) for key in frame], axis=1).rename(index=run.spec.heading)
    columns = [Column("response", "Response", kind="text")]
    looks: dict[str, dict[str, Any]] = {
        "r2": {"spanner": "R²", "decimals": 3},
        "rmse": {"spanner": "RMSE", "scale": "row"},
    }
    for key, look in looks.items():
        columns += [
            Column(f"keras {key}", "Keras", **look),
            Column(f"mean {key}", "Ours", interval=(f"low {key}", f"high {key}"), **look),
        ]
    note = (
        f"Keras {version('keras')}. The same split, layers and optimizer, for at most {size['epochs']} "
        "epochs. Keras draws its own starting weights, batches and dropout, so the two differ as seeds do. "
        f"Ours is the mean [lowest, highest] of {size['seeds']} seeds."
    )
    table = Table(
        "keras", "Keras's fit and our network, on the test rows.", frame.reset_index(), columns, note
    )
    gap = (frame["keras r2"] - frame["mean r2"]).abs().max()
    spread = (frame["high r2"] - frame["low r2"]).max()
    finding = (
        f"Keras's fit and our network differ by at most {number(gap, 3)} in test R², and our own seeds by up "
        f"to {number(spread, 3)}."
    )
    return CrossCheck(finding, [table])


def against_shap(run: Run, models: dict[str, str], response: str) -> CrossCheck:
    """`models` are by the paper's names."""
    size, spec = budget("pages")["shap"], run.spec
    found = run.remembered(
        lambda: [_both_explainers(run, name, response, **size) for name in models.values()],
        models,
        response,
        size,
    )
    sizes = {
        f"{title} {side}": np.abs(values).mean(axis=0)
        for title, pair in zip(models, found, strict=True)
        for side, values in zip(("shap", "Ours"), pair, strict=True)
    }
    frame = pd.DataFrame(sizes).assign(factor=list(map(spec.label, run.dataset.schema.names)))
    columns = [Column(key, key.split()[-1], spanner=key.split()[0], decimals=4) for key in sizes]
    gap = number(max(np.abs(theirs - ours).max() for theirs, ours in found))
    note = (
        f"shap {version('shap')}, with every coalition, for {size['rows']} rows against {size['background']} "
        f"others. The models are untuned. No single value differs by more than {gap}."
    )
    caption = f"Mean |SHAP value| for {spec.heading(response)}, by shap's KernelExplainer and by ours."
    table = Table("shap", caption, frame, [Column("factor", "Factor", kind="text"), *columns], note)
    return CrossCheck(f"shap's values and ours differ by at most {gap} {spec.unit(response)}.", [table])


def _both_explainers(run: Run, name: str, response: str, rows: int, background: int) -> list[np.ndarray]:
    import shap

    schema, data = run.dataset.schema, run.dataset.sample(response)
    model = mw.models.make(name, **run.settings.options.get(name, {})).fit(schema.frame(data.X), data.y)
    drawn = np.random.default_rng(run.spec.seed).permutation(data.X)
    explained, others = drawn[:rows], drawn[rows : rows + background]
    explainer = shap.KernelExplainer(lambda codes: model.predict(schema.frame(codes)), others)
    theirs = explainer.shap_values(explained, nsamples=2 ** len(schema.names), l1_reg=False, silent=True)
    return [theirs, mw.explain(model, schema.frame(explained), schema.frame(others), jobs=1).values]


def against_pymoo(run: Run) -> CrossCheck:
    size, goals = budget("pages")["pymoo"], run.search.goals
    seeds = range(run.spec.seed, run.spec.seed + size["seeds"])
    keys = {"population": size["population"], "generations": size["generations"], "size": "all"}
    small = run.variant(
        design=keys, responses={name: {"min": None, "max": None} for name in run.spec.responses}
    )
    found = {
        "pymoo": small.remembered(lambda: [_pymoo_front(small, seed) for seed in seeds], seeds),
        "Ours": [small.searched_with(seed).designs[list(goals)] for seed in seeds],
    }
    among = fronts.objectives(pd.concat([front for own in found.values() for front in own]), goals)

    def figures(front: pd.DataFrame) -> dict[str, float]:
        volume = fronts.hypervolume(fronts.scaled(fronts.objectives(front, goals), among))
        words = {"max": "Highest", "min": "Lowest"}
        bests = {f"{words[goal]}: {run.spec.heading(n)}": front[n].agg(goal) for n, goal in goals.items()}
        return {"Hypervolume": volume} | bests

    summaries = {
        side: pd.DataFrame(map(figures, own)).agg(["mean", "min", "max"]).T for side, own in found.items()
    }
    frame = pd.concat([own.add_prefix(f"{side} ") for side, own in summaries.items()], axis=1)
    columns = [
        Column(f"{side} mean", side, decimals=3, interval=(f"{side} min", f"{side} max")) for side in found
    ]
    note = (
        f"pymoo {version('pymoo')}. The same network, bounds and operators, with a population of "
        f"{size['population']} for {size['generations']} generations and no screen. Mean [lowest, highest] "
        f"of {len(seeds)} seeds. Hypervolumes share one scale."
    )
    stub = Column("figure", "", kind="text")
    table = Table(
        "pymoo", "pymoo's NSGA-II and ours.", frame.reset_index(names="figure"), [stub, *columns], note
    )
    first = {side: own[0].rename(columns=run.spec.heading) for side, own in found.items()}
    share = frame["Ours mean"]["Hypervolume"] / frame["pymoo mean"]["Hypervolume"]
    plot = charts.point_clouds(first, "The fronts that pymoo's NSGA-II and ours find with the first seed.")
    return CrossCheck(f"Our front has {percent(share, 1)} of the hypervolume of pymoo's.", [table, plot])


def _pymoo_front(run: Run, seed: int) -> pd.DataFrame:
    """As the papers do it: one run for each combination of categories, and then the best of them all."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.sbx import SBX
    from pymoo.operators.mutation.pm import PM
    from pymoo.optimize import minimize

    schema, design, goals = run.dataset.schema, run.stage_settings("design"), run.search.goals
    bounds = run.search.design_space

    def predicted(numbers: np.ndarray, levels: tuple[int, ...]) -> pd.DataFrame:
        X = np.empty((len(numbers), len(schema.names)))
        X[:, schema.numeric], X[:, ~schema.numeric] = numbers, levels
        return pd.DataFrame(run.network.predict(X), columns=run.plan.responses)[list(goals)]

    class Scenario(Problem):
        def _evaluate(self, numbers: np.ndarray, out: dict, *args: Any, **kwargs: Any) -> None:
            out["F"] = fronts.objectives(predicted(numbers, self.data["levels"]), goals)

    points = []
    for levels in product(*(range(count) for count in schema.counts if count)):
        box = {"xl": bounds["low"].to_numpy(), "xu": bounds["high"].to_numpy()}
        problem = Scenario(len(bounds), len(goals), levels=levels, **box)
        # In pymoo `prob` is the chance for a whole recipe, and the papers' rate is for each factor.
        mutation = PM(prob=1.0, prob_var=design.mutation, eta=design.mutation_index)
        crossover = SBX(prob=design.crossover, eta=design.crossover_index)
        algorithm = NSGA2(design.population, crossover=crossover, mutation=mutation)
        result = minimize(problem, algorithm, ("n_gen", design.generations), seed=seed)
        points.append(predicted(result.X, levels))
    return mw.pareto(pd.concat(points, ignore_index=True), goals).front[list(goals)]
