import pickle
from itertools import product

import moocore
import numpy as np
import pandas as pd
import pytest
from pymoo.problems import get_problem

from design.known import cube, designed, study
from mixwright import MixwrightError
from mixwright.models.fitted import Predictor
from mixwright.search.nsga2 import mutated
from mixwright.stages.design import why_skipped
from mixwright.stages.design.compute import design_study
from mixwright.stages.design.problem import set_up
from mixwright.workers import Workers

RIVALS = {"y": lambda X: X[:, 0] + X[:, 1], "z": lambda X: X[:, 0] ** 2 + 2 * X[:, 1] ** 2}
GOALS = {"y": {"goal": "max"}, "z": {"goal": "min"}}
SHORT = {"generations": 25, "population": 30}


@pytest.mark.parametrize(
    ("name", "factors", "volume", "settings"),
    [
        ("zdt1", 30, 1.21 - 1 / 3, {}),
        ("dtlz2", 7, 1.331 - np.pi / 6, {"population": 400, "generations": 250}),
    ],
)
def test_known_fronts_are_reached_within_one_percent(name, factors, volume, settings):
    problem = get_problem(name, n_var=factors)
    functions = {f"y{k}": lambda X, k=k: problem.evaluate(X)[:, k] for k in range(problem.n_obj)}
    goals = {name: {"goal": "min"} for name in functions}
    design = {"region": "box", "size": "all", **settings}
    result = designed(cube(factors), functions, responses=goals, design=design, effort="quick")
    assert moocore.hypervolume(result.designs[list(goals)], ref=[1.1] * len(goals)) > 0.99 * volume


def test_models_get_one_batch_a_generation_no_recipe_twice_and_none_beats_the_front():
    dataset, predictor = study(cube(2), RIVALS, responses=GOALS, design=SHORT)
    front = design_study(dataset, predictor, Workers()).designs[["y", "z"]].to_numpy() * [-1, 1]
    batches = predictor.models["y"].surrogate.batches[:-2]  # The last two fill the tables.
    X = np.vstack(batches)
    assert len(batches) == 25
    assert len(np.unique(X, axis=0)) == len(X)
    seen = np.column_stack([-RIVALS["y"](X), RIVALS["z"](X)])[:, None]
    assert not ((seen <= front).all(axis=2) & (seen < front).any(axis=2)).any()


def test_the_share_of_mutated_genes_is_the_reported_rate():
    setup = set_up(*study(cube(4), RIVALS, responses=GOALS))
    X = np.full((5000, 4), 0.5)
    changed = mutated(X, setup.space, setup.plan, np.random.default_rng(0)) != X
    assert setup.plan.mutation == 0.25
    assert changed.mean() == pytest.approx(0.25, abs=0.01)


def test_workers_and_tied_violations_change_nothing_and_global_randomness_is_untouched():
    functions = {"y": lambda X: X.sum(axis=1), "z": lambda X: X[:, 0], "w": lambda X: (X[:, 1] * 3).round()}
    responses = GOALS | {"w": {"max": 1}}
    dataset, predictor = study(cube(3), functions, responses=responses, design=SHORT | {"seeds": 2})
    state = pickle.dumps(np.random.get_state())
    one, two = (design_study(dataset, predictor, Workers(jobs)) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.designs, two.designs, check_exact=True)
    assert pickle.dumps(np.random.get_state()) == state
    assert one.design_seeds["front_distance"].between(0, 0.1).all()


def test_the_search_stops_when_it_stalls_and_finds_a_target():
    result = designed(cube(2), {"y": RIVALS["y"]}, responses={"y": {"goal": 1.234}})
    assert result.designs["y"].tolist() == pytest.approx([1.23], abs=0.011)
    assert result.design_convergence["generation"].max() < 100
    assert result.unsettled == 0


def test_five_goals_on_responses_factors_and_formulas_each_get_an_extreme():
    formulas = {"Cost": {"formula": "3 * x1 + x3"}, "Value": {"formula": "y / (1 + Cost)", "goal": "max"}}
    settings = {"x2": {"goal": "min"}, "x3": {"goal": 0.5}}
    recipes = designed(
        cube(3), RIVALS, responses=GOALS, settings=settings, formulas=formulas, design=SHORT
    ).designs
    assert np.allclose(recipes["Value"], recipes["y"] / (1 + 3 * recipes["x1"] + recipes["x3"]))
    best = {
        name: recipes[recipes["role"].str.contains(f"best {name}")].iloc[0] for name in ("y", "Value", "x3")
    }
    assert best["y"]["y"] == recipes["y"].max()
    assert best["Value"]["Value"] == recipes["Value"].max()
    assert best["x3"]["x3"] == 0.5


def test_bounds_steps_levels_and_constraints_hold_for_the_recipes_as_printed():
    settings = {
        "x1": {"min": 0.2, "max": 0.83, "step": 0.05},
        "x2": {"levels": [0.1, 0.35, 0.6]},
        "x3": {"fixed": 0.4},
    }
    constraints = ["x1 + x2 < 1.2", "x4 = 0.45 * x1", "z >= 0.1"]
    recipes = designed(
        cube(4, 300),
        RIVALS,
        responses=GOALS,
        settings=settings,
        constraints=constraints,
        design={"chance": 0},
    ).designs
    assert len(recipes) > 10
    assert set(recipes["x1"]) <= {k / 20 for k in range(4, 17)}
    assert set(recipes["x2"]) == {0.1, 0.35}
    assert set(recipes["x3"]) == {0.4}
    assert (recipes["x4"] == (0.45 * recipes["x1"]).round(4)).all()
    assert (recipes["y"] == recipes["x1"] + recipes["x2"]).all()
    assert recipes["y"].max() == pytest.approx(1.15)
    assert recipes["z"].min() >= 0.1


@pytest.mark.parametrize("decimals", [15, 1])
def test_mixtures_are_noticed_and_every_recipe_keeps_their_totals(decimals):
    rng = np.random.default_rng(0)
    parts = np.hstack(
        [100 * rng.dirichlet([1, 1, 1], 80), 20 * rng.dirichlet([1, 1], 80), rng.random((80, 1))]
    )
    factors = pd.DataFrame(parts.round(decimals), columns=list("abcdef"))
    result = designed(factors, RIVALS, responses=GOALS, design=SHORT)
    assert sorted(result.equalities) == ["a + b + c = 100", "d + e = 20"]
    assert np.allclose(result.designs[list("abc")].sum(axis=1), 100, rtol=1e-14)
    assert np.allclose(result.designs[list("de")].sum(axis=1), 20, rtol=1e-14)
    assert result.designs[list("abc")].equals(result.designs[list("abc")].round(1))
    assert not result.designs["extrapolated"].any()


@pytest.mark.parametrize("formula", ["x1 + 2 * x2 + 1.18", "x1 + x2", "x1 / 3"])
def test_a_factor_that_is_computed_from_others_stays_so(formula):
    factors = cube(2).round(2).eval(f"x3 = {formula}")
    recipes = designed(factors, RIVALS, responses=GOALS, design=SHORT).designs
    assert len(recipes) > 50
    assert np.allclose(recipes["x3"], recipes.eval(formula), atol=1e-7)


def test_a_rounded_subtotal_is_kept_exactly():
    factors = (cube(2) * 300).eval("x3 = x1 + x2").round()
    recipes = designed(factors, RIVALS, responses=GOALS, design=SHORT).designs
    assert (recipes["x3"] == recipes["x1"] + recipes["x2"]).all()


def test_a_minor_ingredient_counts_towards_the_total_and_a_small_setting_does_not():
    factors = (cube(3) * [60, 0.1, 0.002]).round(4).eval("x4 = 100 - x1 - x2")
    assert designed(factors, RIVALS, responses=GOALS, design=SHORT).equalities == ["x1 + x2 + x4 = 100"]


def test_no_concrete_has_an_impossible_total_mass_unless_the_box_is_asked_for(slump):
    factors, heavy = slump.iloc[:, 1:8], {"y": lambda X: X.sum(axis=1), "z": lambda X: X[:, 0]}
    studied = designed(factors, heavy, responses=GOALS).designs
    assert 2370 < studied["y"].max() <= 2375  # The heaviest is 2374, and each mass is rounded.
    assert not studied["extrapolated"].any()
    assert designed(factors, heavy, responses=GOALS, design={"region": "box"}).designs["extrapolated"].all()


def test_a_prediction_far_beyond_the_measurements_is_named():
    factors = pd.DataFrame(list(product([0, 0.5, 1], repeat=2)), columns=["a", "b"])
    spike = {"y": lambda X: X[:, 0] + 5 * np.sin(2 * np.pi * X[:, 1]) ** 2}
    result = designed(factors, spike, responses={"y": {"goal": "max"}}, settings={"b": {"step": 0.01}})
    assert result.designs["y"].item() == pytest.approx(6)
    assert result.beyond_measured == ["y"]


def binders():
    levels = product(["ES70", "a much longer name"], ["796", "791H", "161B"], [3, 4.5, 7.5], [170, 180, 190])
    return pd.DataFrame(levels, columns=["Binder", "Polymer", "Dose", "Heat"])


BINDERS = {
    "y": lambda X: X[:, 2] + X[:, 0] + X[:, 3] / 100,
    "z": lambda X: X[:, 2] ** 2 + X[:, 1] + 9 * X[:, 0],
}


def test_scenarios_and_a_mixed_search_find_the_same_front():
    apart, mixed = (
        designed(binders(), BINDERS, responses=GOALS, design={"categories": mode})
        for mode in ("auto", "mixed")
    )
    assert (len(apart.design_counts), len(mixed.design_counts)) == (6, 1)
    assert set(mixed.designs["Binder"]) == {"ES70", "a much longer name"}
    assert mixed.hypervolume == pytest.approx(apart.hypervolume, rel=0.005)


def test_a_papers_protocol_pools_final_populations_then_screens():
    design = SHORT | {
        "region": "box",
        "keep": "final",
        "limits": "screen",
        "size": "all",
        "baseline": {"Dose": 5},
    }
    result = designed(binders(), BINDERS, responses=GOALS | {"y": {"goal": "max", "max": 8}}, design=design)
    counts = result.design_counts.sum(numeric_only=True)
    assert 6 * 30 >= counts["own_front"] > counts["pooled"] > counts["screened"] == len(result.designs)
    assert result.designs["y"].max() <= 8
    assert result.design_convergence.groupby("scenario").size().tolist() == [25] * 6
    assert result.design_baseline[["Dose", "Heat"]].to_numpy().tolist() == [[5, 180]]


def test_only_categories_or_only_fixed_factors_still_give_a_table():
    functions = {"y": lambda X: X[:, 0] - X[:, 1]}
    result = designed(binders().iloc[:, :2], functions, responses={"y": {"goal": "max"}})
    assert result.designs["y"].tolist() == [1]
    fixed = designed(cube(2), RIVALS, responses=GOALS, settings={"x1": {"fixed": 0.5}, "x2": {"fixed": 0.25}})
    assert fixed.designs[["y", "role"]].to_numpy().tolist() == [[0.75, "balanced; best y; best z"]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"responses": GOALS | {"y": {"min": 5}}}, r'"y >= 5" \(the closest recipe gives 2\)'),
        ({"responses": GOALS | {"y": {"min": 5}}, "design": {"limits": "screen"}}, 'screen "y >= 5"'),
        ({"constraints": ["x1 >= x2 + 3"], "design": {"region": "box"}}, "gives 1 against 3"),
        ({"constraints": ["x1 + x2 = 1", "x1 + x2 = 1.5"]}, "No recipe .* meets .x1 . x2 = 1"),
        ({"formulas": {"f": {"formula": "log(-1 - x1)", "goal": "max"}}}, '"f" has no value'),
    ],
)
def test_impossible_demands_are_named_with_the_closest_miss(keys, message):
    with pytest.raises(MixwrightError, match=message):
        designed(cube(2), RIVALS, **{"responses": GOALS, **keys})


def test_bounds_that_leave_only_an_unstudied_corner_are_refused():
    factors = cube(2, 300).query("x1 < 0.3 or x2 < 0.3")
    with pytest.raises(MixwrightError, match="no recipe among the studied"):
        designed(factors, RIVALS, responses=GOALS, settings={"x1": {"min": 0.8}, "x2": {"min": 0.8}})


def test_the_stage_says_why_it_is_skipped():
    assert 'goal = "max"' in why_skipped(*study(cube(2), RIVALS, responses=["y", "z"]))
    formulas = {"f": {"formula": "2 * z", "goal": "min"}}
    dataset, predictor = study(cube(2), RIVALS, responses=["y", "z"], formulas=formulas)
    assert why_skipped(dataset, predictor) is None
    assert '"z", which could not' in why_skipped(dataset, Predictor(dataset.schema, {}, 0.9))


def test_the_nearest_experiment_is_a_row_of_the_data():
    factors = cube(2)
    recipes = designed(factors, RIVALS, responses=GOALS, design=SHORT).designs
    distances = np.linalg.norm(recipes[["x1", "x2"]].to_numpy()[:, None] - factors.to_numpy(), axis=2)
    assert (recipes["nearest_row"] == distances.argmin(axis=1) + 1).all()
    assert np.allclose(recipes["nearest_distance"], distances.min(axis=1))


def test_a_total_is_kept_beside_a_ratio_of_two_of_its_parts():
    factors = (cube(2) * 20 + 10).round(1).eval("x3 = 0.45 * x1").eval("x4 = 100 - x1 - x2 - x3")
    recipes = designed(factors, RIVALS, responses=GOALS, design=SHORT).designs
    assert np.allclose(recipes[list(factors)].sum(axis=1), 100, rtol=0, atol=1e-9)
    assert np.allclose(recipes["x3"] / recipes["x1"], 0.45, atol=0.005)
