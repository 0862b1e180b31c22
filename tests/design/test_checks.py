import numpy as np
import pandas as pd
import pytest

from mixwright import MixwrightError
from mixwright.space.values import natural_step
from mixwright.stages.design import check_design
from mixwright.studyfile.loading import from_frame

FRAME = pd.DataFrame({"Water": [160, 180, 200, 240], "Binder": list("ABAB"), "Strength": [4.0, 3, 2, 1]})


def check(water=None, binder=None, strength=None, **keys):
    factors = {"Water": water or {}, "Binder": binder or {}}
    check_design(
        from_frame(FRAME, factors=factors, responses={"Strength": strength or {"goal": "max"}}, **keys)
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"constraints": ["Watre <= 1"]}, 'constraint "Watre <= 1".*Did you mean "Water"'),
        ({"constraints": ["1 <= 2"]}, "names no factor"),
        ({"constraints": ["Water^2 = 4"]}, "must be linear"),
        ({"constraints": ["Strength = 4"]}, "set its goal"),
        ({"formulas": {"Cost": {"formula": "Cost + 1"}}}, 'formula "Cost".*Unknown name'),
        ({"formulas": {"Water": {"formula": "1"}}}, "name of a column"),
        ({"formulas": {"Strength low": {"formula": "Water"}}}, 'needs the name "Strength low"'),
        ({"formulas": {"role": {"formula": "Water"}}}, 'needs the name "role"'),
        ({"water": {"min": 200, "max": 170}}, "min = 200 above max = 170"),
        ({"strength": {"min": 2, "max": 1}}, "min = 2 above max = 1"),
        ({"water": {"min": 300}}, 'from 160 to 240.*region = "box"'),
        ({"water": {"fixed": 300}}, "factors.Water.fixed"),
        ({"water": {"fixed": "wet"}}, "must be a number"),
        ({"water": {"levels": [1, 2]}}, "factors.Water.levels"),
        ({"water": {"step": 500}}, "No multiple of 500"),
        ({"water": {"step": 1e-300}}, "too fine"),
        ({"binder": {"fixed": "C"}}, 'Choose from: "A", "B"'),
        ({"binder": {"goal": "min"}}, "is a category"),
        ({"design": {"weights": {"Strenght": 1}}}, 'Did you mean "Strength"'),
        ({"design": {"weights": {"Strength": -1}}}, "0 or more"),
        ({"design": {"weights": {"Strength": 0}}}, "all 0"),
        ({"design": {"baseline": {"water ": 1}}}, 'Did you mean "Water"'),
        ({"design": {"baseline": {"Binder": "Z"}}}, "design.baseline.Binder"),
    ],
)
def test_a_mistake_is_named_before_any_fit(keys, message):
    with pytest.raises(MixwrightError, match=message):
        check(**keys)


def test_our_column_names_are_free_in_a_study_without_a_goal():
    assert check(strength={"label": "S"}, formulas={"role": {"formula": "Water"}}) is None


@pytest.mark.parametrize(
    ("values", "step"),
    [
        ([137, 200.5, 374], 1),
        ([3, 4.5, 6, 7.5], 0.1),
        ([170, 180, 190], 1),
        ([2000, 4000, 6000], 10),
        ([1, 2, 3, 4], 1),
        ([0, 1], 1),
        ([-1, 0, 1], 0.1),
        ([0.1, 0.2, 0.3], 0.01),
        ([0.001, 0.01, 0.1, 1, 10], 0.001),
        ([1.2345e-6, 3.1e-6, 5e-6], 1e-8),
    ],
)
def test_the_default_step_suits_the_data(values, step):
    assert natural_step(np.array(values, dtype=float), np.ptp(values)) == pytest.approx(step)
