import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pymoo.indicators.hv import HV

import mixwright as mw
from mixwright.search import fronts

TABLE = pd.DataFrame(
    {"Strength": [10, 30, 50, 20, 50, np.nan], "Cost": [1, 2, 5, 3, 6, 0], "Binder": list("AABBBA")},
    index=list("uvwxyz"),
)
GOALS = {"Strength": "max", "Cost": "min"}


def test_a_small_front_has_its_hand_values():
    result = mw.pareto(TABLE, GOALS, by="Binder", baseline={"Cost": 4})
    assert result.front["role"].to_dict() == {"v": "balanced", "w": "best Strength", "u": "best Cost"}
    assert result.front.loc["v", "ideal_distance"] == pytest.approx(np.hypot(0.5, 0.25))
    assert result.hypervolume == pytest.approx(0.5 * 0.1 + 0.5 * 0.85 + 0.1 * 1.1)
    assert result.spacing == pytest.approx(np.std([0.75, 0.75, 1.25], ddof=1))
    assert result.counts.to_numpy().tolist() == [["A", 2, 2, 2, 2, 2], ["B", 3, 2, 1, 1, 1]]
    assert result.ranges.set_index("variable").loc["Cost"].tolist() == [3, 1, 1.5, 2, 3.5, 5]
    assert result.tradeoffs.loc[0, "spearman"] == pytest.approx(1)
    assert result.changes["relative_change"].tolist() == [-0.5, 0.25, -0.75]
    assert result.incomplete == 1


def test_units_change_no_statistic():
    plain, other = mw.pareto(TABLE, GOALS), mw.pareto(TABLE.assign(Cost=TABLE["Cost"] * 1e9 + 7), GOALS)
    assert (other.hypervolume, other.spacing) == pytest.approx((plain.hypervolume, plain.spacing))
    assert other.front["role"].equals(plain.front["role"])


def test_weights_move_the_balanced_row_also_of_an_earlier_front():
    front = mw.pareto(TABLE, GOALS).front
    assert (
        mw.pareto(front, GOALS, weights={"Strength": 20}).front["role"].iloc[0] == "balanced; best Strength"
    )


def test_one_goal_with_a_target_gives_one_row():
    assert mw.pareto(TABLE, {"Strength": 22}).front["role"].to_dict() == {"x": "best Strength"}


def test_a_screen_comes_after_the_front_and_brings_no_dominated_row_back():
    assert list(mw.pareto(TABLE, GOALS, limits={"Cost": (3, None)}).front.index) == ["w"]


@given(arrays(float, st.tuples(st.integers(1, 25), st.integers(1, 5)), elements=st.integers(0, 4).map(float)))
def test_the_front_is_what_comparing_every_pair_gives(F):
    beaten = ((F[:, None] <= F).all(axis=2) & (F[:, None] < F).any(axis=2)).any(axis=0)
    front = mw.pareto(pd.DataFrame(F), dict.fromkeys(range(F.shape[1]), "min")).front
    assert sorted(front.index) == np.flatnonzero(~beaten).tolist()


def sphere(rows, goals):
    F = np.abs(np.random.default_rng(0).normal(size=(rows, goals)))
    return F / np.linalg.norm(F, axis=1, keepdims=True)


@pytest.mark.parametrize("method", ["spread", "crowding"])
def test_thinning_keeps_the_roles_and_the_scale_and_evens_the_front(method):
    F, weights = sphere(400, 3), np.ones(3)
    kept = fronts.thinned(F, 30, weights, method)
    assert len(set(kept)) == 30
    assert kept[fronts.chosen(F[kept], weights)].tolist() == fronts.chosen(F, weights)
    assert (np.ptp(F[kept], axis=0) == np.ptp(F, axis=0)).all()
    assert fronts.hypervolume(F[kept]) > fronts.hypervolume(F[:30])


def test_the_estimated_hypervolume_of_many_goals_is_near_the_exact_one():
    F = sphere(120, 6)
    assert fronts.hypervolume(F) == pytest.approx(HV(ref_point=np.full(6, 1.1))(F), rel=0.02)


@pytest.mark.parametrize(
    ("goals", "options", "message"),
    [
        ({"Strenght": "max"}, {}, 'Did you mean "Strength"'),
        ({"Cost": "least"}, {}, '"max", "min" or a number'),
        ({"Binder": "max"}, {}, "holds text"),
        ({}, {}, "at least one goal"),
        (GOALS, {"limits": {"Cost": (9, None)}}, "closest has 5"),
        (GOALS, {"limits": {"Cost": 9}}, "open end"),
        (GOALS, {"size": 0}, "at least 1"),
    ],
)
def test_mistakes_are_named(goals, options, message):
    with pytest.raises(mw.MixwrightError, match=message):
        mw.pareto(TABLE, goals, **options)
