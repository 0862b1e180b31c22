from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixwright as mw

BINDER = {"Binder": {"levels": ["lime", "slag", "ash"]}}
SIMPLEX = {"factors": {name: {"min": 0, "max": 60} for name in "ABC"}, "constraints": "A + B + C = 60"}


def cube(count, **more):
    return {f"x{j}": {"min": -1, "max": 1} for j in range(count)} | more


def planned(factors, **options):
    return mw.Plan(factors=factors, responses="y", **options)


def settings_of(plan):
    return plan.runs[list(plan.spec.factors)]


def rows_of(plan):
    return sorted(map(tuple, settings_of(plan).to_numpy().tolist()))


@pytest.mark.parametrize(
    ("kind", "count", "runs", "model"),
    [
        ("factorial", 3, 8 + 3, "interactions"),
        ("fractional", 7, 16 + 3, "linear"),
        ("screening", 6, 17, "additive"),
        ("central-composite", 5, 16 + 10 + 4, "quadratic"),
        ("box-behnken", 4, 24 + 3, "quadratic"),
        ("orthogonal", 4, 9, "linear"),
    ],
)
def test_textbook_plans_have_their_sizes_and_orthogonal_factors(kind, count, runs, model):
    plan = planned(cube(count), kind=kind)
    X = settings_of(plan).to_numpy()
    assert (plan.kind, len(X), plan.model) == (kind, runs, model)
    assert set(X.flat) == {-1, 0, 1}
    np.testing.assert_array_equal(X.T @ X, (X[:, 0] @ X[:, 0]) * np.eye(count))


@pytest.mark.parametrize(
    ("kind", "fewest"),
    [
        *[("factorial", 16), ("fractional", 8), ("screening", 8), ("central-composite", 24)],
        *[("box-behnken", 25), ("orthogonal", 9), ("d-optimal", 15), ("i-optimal", 15)],
        *[("space-filling", 5), ("auto", 5)],
    ],
)
def test_too_few_runs_is_an_error_with_the_number_that_will_do(kind, fewest):
    with pytest.raises(mw.MixwrightError, match=f"at least {fewest} runs"):
        planned(cube(4), kind=kind, runs=fewest - 1)
    for runs in (fewest, fewest + 9):
        assert len(planned(cube(4), kind=kind, runs=runs).runs) == runs


def test_a_factorial_uses_listed_levels_and_leaves_fixed_factors_alone():
    factors = {"Sieve": {"levels": [40, 60, 100]}, "Age": {"fixed": 28}, **BINDER}
    plan = planned(factors, kind="factorial", runs=18)
    assert rows_of(plan) == sorted(2 * [(s, 28, b) for s in (40, 60, 100) for b in ("lime", "slag", "ash")])


def test_an_orthogonal_array_has_each_pair_of_levels_equally_often():
    runs = settings_of(planned(cube(4, Mixer={"levels": ["pan", "drum"]}, **BINDER), kind="orthogonal"))
    assert len(runs) == 18
    assert all(pd.crosstab(runs[a], runs[b]).stack().nunique() == 1 for a, b in combinations(runs, 2))


def test_a_mixture_plan_is_a_lattice_above_the_lower_bounds():
    factors = {"A": {"min": 10, "max": 100}, "B": {"min": 30, "max": 100}, "C": {"min": 0, "max": 100}}
    plan = planned(factors, constraints="A + B + C = 100", kind="mixture", runs=7)
    shares = [(60, 0, 0), (0, 60, 0), (0, 0, 60), (30, 30, 0), (30, 0, 30), (0, 30, 30), (20, 20, 20)]
    assert rows_of(plan) == sorted((a + 10, b + 30, c) for a, b, c in shares)


def test_optimal_plans_find_the_known_optima():
    assert rows_of(planned(cube(1), kind="d-optimal", runs=6)) == [(-1,), (-1,), (0,), (0,), (1,), (1,)]
    assert rows_of(planned(cube(1), kind="i-optimal", runs=8)) == 2 * [(-1,)] + 4 * [(0,)] + 2 * [(1,)]
    lattice = rows_of(planned(**SIMPLEX, kind="mixture", runs=6))
    assert rows_of(planned(**SIMPLEX, kind="d-optimal", runs=6)) == lattice
    hadamard = planned(cube(7), kind="d-optimal", model="linear", runs=8)
    assert hadamard.assessment.determinant == pytest.approx(1)


def test_a_d_optimal_plan_is_as_good_as_pyoptex_finds():
    # pyoptex 1.2.1 reaches 0.499 in benchmarks/plans.py.
    assert planned(cube(7), kind="d-optimal", runs=48).assessment.determinant > 0.499


@settings(max_examples=6)
@given(st.sampled_from(["d-optimal", "i-optimal", "space-filling", "mixture"]), st.integers(0, 99))
def test_computed_plans_obey_steps_levels_totals_and_constraints(kind, seed):
    factors = {
        "Cement": {"min": 40, "max": 80, "step": 2.5},
        "Slag": {"min": 0, "max": 40, "step": 2.5},
        "Water": {"min": 15, "max": 35},
        "Sieve": {"levels": [40, 63, 80]},
        "Mixer": {"levels": ["pan", "drum"]},
    }
    rules = ["Cement + Slag + Water = 100", "Water / Cement <= 0.6", "Slag * (Mixer == 'drum') <= 25"]
    formulas = {"Cost": {"formula": "2 * Cement + Slag", "max": 160}}
    options = {"model": "linear", "runs": 12, "centre": 2, "seed": seed}
    runs = planned(factors, constraints=rules, formulas=formulas, kind=kind, **options).runs
    np.testing.assert_allclose(runs.Cement + runs.Slag + runs.Water, 100)
    assert (runs[["Cement", "Slag"]] % 2.5 == 0).all(axis=None)
    assert runs.Cement.between(40, 80).all() and runs.Slag.between(0, 40).all()
    assert runs.Water.between(15, 35).all() and set(runs.Sieve) <= {40, 63, 80}
    assert (runs.Water / runs.Cement <= 0.6).all() and (runs.Slag[runs.Mixer == "drum"] <= 25).all()
    assert (2 * runs.Cement + runs.Slag <= 160).all()


def test_a_space_filling_plan_has_one_run_in_each_slice_of_each_factor():
    X = settings_of(planned(cube(3), kind="space-filling", runs=10)).to_numpy()
    np.testing.assert_array_equal(np.sort((X + 1) // 0.2, axis=0), np.tile(np.arange(10), (3, 1)).T)


def test_a_space_filling_plan_goes_where_no_run_is_yet():
    left = pd.DataFrame({"x0": [-0.8, -0.8, -0.3, -0.3], "x1": [-0.5, 0.5, -0.5, 0.5]})
    assert (planned(cube(2), source=left, kind="space-filling", runs=4).runs.x0 > 0).all()


def test_added_runs_complete_a_half_fraction_and_go_on_from_its_ids():
    half = planned(cube(3), kind="fractional", runs=4).runs
    options = {"source": half, "kind": "d-optimal", "model": "interactions"}
    with pytest.raises(mw.MixwrightError, match="at least 3 runs more"):
        planned(cube(3), runs=2, **options)
    both = pd.concat([half, planned(cube(3), runs=4, **options).runs])
    assert both.Run.tolist() == list(range(1, 9)) and not both.duplicated(["x0", "x1", "x2"]).any()


def test_added_runs_keep_a_total_that_only_the_rows_show():
    rows = planned(**SIMPLEX, kind="mixture").runs
    added = planned(SIMPLEX["factors"], source=rows, runs=4).runs
    np.testing.assert_allclose(added.A + added.B + added.C, 60)


def test_runs_added_to_real_mixes_have_a_mass_that_a_cubic_metre_can_have(slump):
    parts = list(slump.columns[1:8])
    masses, added = slump[parts].sum(axis=1), planned(parts, source=slump, runs=4).runs[parts].sum(axis=1)
    assert added.between(0.97 * masses.min(), 1.03 * masses.max()).all()


def test_rows_at_another_value_of_a_fixed_factor_do_not_count():
    rows = pd.DataFrame({"x0": [-1, 0, 1], "Age": [28, 7, 7]})
    assert planned(cube(1, Age={"fixed": 28}), source=rows, runs=4).assessment.runs == 5


def test_blocks_of_a_factorial_give_up_only_the_highest_interaction():
    runs = planned(cube(4), kind="factorial", block="Day", centre=4).runs
    assert runs.Day.tolist() == [1] * 10 + [2] * 10
    corners = runs[runs.x0 != 0]
    assert pd.crosstab(corners.Day, corners.filter(like="x").prod(axis=1)).max(axis=1).tolist() == [8, 8]


@pytest.mark.parametrize(
    ("study", "runs", "kind", "why"),
    [
        ({"factors": cube(3)}, 20, "central-composite", "runs enough for a quadratic model"),
        ({"factors": cube(3)}, 15, "box-behnken", "runs enough for a quadratic model"),
        ({"factors": cube(5)}, 20, "fractional", "a quadratic model would take 23"),
        ({"factors": cube(9)}, None, "screening", "which of them matter"),
        ({"factors": cube(2, **BINDER)}, 18, "i-optimal", "No textbook plan"),
        ({"factors": cube(2), "constraints": "x0 + x1 <= 1"}, 6, "d-optimal", "constraints rule out"),
        (SIMPLEX, None, "mixture", "simplex lattice"),
    ],
)
def test_auto_picks_a_kind_and_says_why(study, runs, kind, why):
    plan = planned(**study, runs=runs)
    assert plan.kind == kind and why in plan.reason


def test_the_seed_fixes_the_random_order_and_the_callers_state_is_left_alone():
    before = np.random.get_state()[1].copy()
    first, again, other = (planned(cube(3), runs=20, seed=seed) for seed in (1, 1, 2))
    assert first.runs.equals(again.runs) and not first.runs.equals(other.runs)
    assert rows_of(first) == rows_of(other) and (np.random.get_state()[1] == before).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "d-optimum"}, 'Did you mean "d-optimal"'),
        ({"runs": 2.5}, "runs must be a whole number"),
        ({"effect": 0}, "effect must be a positive number"),
        ({"blocks": 2}, 'block = "Day"'),
        ({"kind": "mixture"}, "parts with a total"),
        ({"kind": "box-behnken"}, "at least 3 numeric factors"),
        ({"kind": "factorial", "constraints": "x0 + x1 <= 1"}, "1 of the 4 runs .* break the constraints"),
        ({"kind": "factorial", "model": "quadratic"}, "cannot estimate a quadratic model"),
        ({"constraints": "x0 + x1 >= 3"}, "No run was found"),
        ({"factors": cube(2, **BINDER), "kind": "fractional"}, 'two levels, unlike "Binder"'),
        ({"factors": ["Water"]}, "needs both min and max"),
        ({"where": ["x0 = 1"]}, "not every planned run"),
    ],
)
def test_what_cannot_be_planned_is_explained(options, message):
    with pytest.raises(mw.MixwrightError, match=message):
        planned(**{"factors": cube(2)} | options)
