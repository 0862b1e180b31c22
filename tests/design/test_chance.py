"""Recipes that a new batch is likely to pass, and the sheet on which a lab makes them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from design.known import SIZE, cube, designed
from samples import quick_study, synthetic

LINES = {"y": lambda X: 20 * X[:, 0], "z": lambda X: 20 * X[:, 1]}
CHEAP = {"x1": {"goal": "min", "step": 0.001}}
SQUARE = pd.concat([cube(2), pd.DataFrame({"x1": [0.0, 1], "x2": [1.0, 0]})], ignore_index=True)
BATCH = stats.t(30, scale=SIZE[0])


@pytest.mark.parametrize("chance", [0.5, 0.8, 0.95])
def test_the_cheapest_recipe_stands_as_far_from_its_limit_as_its_chance_needs(chance):
    keys = {"responses": {"y": {"min": 10}}, "settings": CHEAP, "design": {"chance": chance}}
    best = designed(SQUARE, {"y": LINES["y"]}, **keys).designs.iloc[0]
    assert best["y"] == pytest.approx(10 + BATCH.ppf(chance), abs=0.05)
    assert best["chance"] == pytest.approx(BATCH.cdf(best["y"] - 10), abs=0.01)


def test_the_chance_is_that_of_all_limits_together():
    keys = {"responses": {"y": {"min": 10}, "z": {"min": 9, "max": 11}}, "settings": CHEAP}
    best = designed(SQUARE, LINES, **keys).designs.iloc[0]
    by_hand = BATCH.cdf(best["y"] - 10) * (BATCH.cdf(11 - best["z"]) - BATCH.cdf(9 - best["z"]))
    assert best["chance"] >= 0.8 and best["chance"] == pytest.approx(by_hand, abs=0.02)


def test_limits_too_narrow_for_the_noise_get_the_likeliest_recipe():
    result = designed(SQUARE, {"y": LINES["y"]}, responses={"y": {"min": 9.6, "max": 10.4}}, settings=CHEAP)
    assert result.least_chance == pytest.approx(2 * BATCH.cdf(0.4) - 1 - 0.02, abs=0.02)
    assert result.designs["y"][0] == pytest.approx(10, abs=0.25)


def test_one_goal_fills_the_asked_size_with_distinct_runners_up():
    recipes = designed(
        SQUARE, {"y": LINES["y"]}, responses={"y": {"goal": "max"}}, design={"size": 4}
    ).designs
    assert recipes["role"].tolist() == ["best y", "runner-up 1", "runner-up 2", "runner-up 3"]
    assert not recipes.duplicated(["x1", "x2"]).any() and recipes["y"].is_monotonic_decreasing


def test_the_baseline_obeys_a_fixed_value():
    keys = {"responses": {"y": {"goal": "max"}, "z": {}}, "settings": {"x2": {"fixed": 0.9}}}
    assert designed(SQUARE, LINES, **keys).design_baseline["x2"].item() == 0.9


def test_predictions_carry_names_formulas_and_the_change_from_a_named_row():
    frame = synthetic("bbd-no-model")
    factors, keys = list(frame.columns[:-1]), {"formulas": {"Twice": {"formula": "2 * Yield"}}}
    results = quick_study(frame, ["Yield"], compare={"models": ["linear"]}, **keys).run(only="compare")
    table = results.predict(frame[factors][:2].set_axis(["old", "new"]), relative_to="old")
    assert np.allclose(table["Twice"], 2 * table["Yield"])
    assert table["Yield change"].tolist() == pytest.approx([0, np.diff(table["Yield"]).item()])
    assert results.predict(frame.loc[0, factors].to_dict())["Yield"].item() == pytest.approx(
        table["Yield"].iloc[0]
    )


def test_a_saturated_array_gets_its_best_levels_though_they_were_never_run_together():
    codes = np.array([[a, b, (a + b) % 3, (a + 2 * b) % 3] for a in range(3) for b in range(3)])
    frame = pd.DataFrame(np.array(list("pqr"))[codes], columns=list("ABCD")).assign(
        y=20 + codes @ [4, 3, 2, 1]
    )
    results = quick_study(frame, {"y": {"goal": "max"}}, compare={"models": ["linear"]}).run(only="design")
    assert results.designs.loc[0, list("ABCD")].tolist() == list("rrrr")
    assert results.search.unskilled == ["y"] and not results.designs["extrapolated"][0]
