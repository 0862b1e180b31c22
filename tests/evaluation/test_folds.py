import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixwright as mw
from mixwright.stages.compare import folds
from mixwright.stages.compare.plan import make_plan
from mixwright.studyfile.loading import from_frame

GROUPS = st.lists(st.integers(1, 6), min_size=8, max_size=40).map(
    lambda sizes: np.repeat(np.arange(len(sizes)), sizes)
)


def plan(rows=864, **compare):
    frame = pd.DataFrame(np.random.default_rng(0).random((rows, 2)), columns=["x", "y"])
    return make_plan(from_frame(frame, responses=["y"], compare=compare), {})


@given(GROUPS, st.integers(2, 12), st.integers(0, 99))
def test_no_split_divides_a_group_or_lets_a_test_row_inside(groups, count, seed):
    random, kinds = np.random.default_rng(seed), 0 * groups
    k_fold = folds.k_fold(groups, kinds, count, 1, random)
    assert (np.sum([split.test for split in k_fold], axis=0) == 1).all()
    others = [folds.hold_out(groups, kinds, 0.3, 1, random), folds.three_way(groups, (0.15, 0.15), 1, random)]
    for split in [*k_fold, *others]:
        for part in (split, *split.inner):
            assert part.train.any() and part.test.any()
            assert not set(groups[part.train]) & set(groups[part.test])
        assert not any(((inner.train | inner.test) & split.test).any() for inner in split.inner)


def test_a_rarely_measured_response_reaches_every_fold():
    kinds = (np.arange(100) < 10) * 1
    assigned = folds.assign(np.arange(100), kinds, 5, np.random.default_rng(0))
    assert np.bincount(assigned[:10]).tolist() == [2] * 5


def test_864_rows_split_into_604_130_and_130():
    (split,) = plan(protocol="train-validation-test").splits
    assert (split.train.sum(), split.validation.sum(), split.test.sum()) == (604, 130, 130)


def test_a_hold_out_tests_on_three_tenths():
    (split,) = plan(100, protocol="hold-out").splits
    assert (split.train.sum(), split.test.sum()) == (70, 30)


def test_repeats_differ_and_more_folds_than_groups_leaves_one_out():
    splits = plan(50, repeats=2).splits
    assert len(splits) == 10 and (splits[0].test != splits[5].test).any()
    assert [split.test.sum() for split in plan(9, folds=10).splits] == [1] * 9


def test_the_baselines_always_take_part():
    assert list(plan(models=["svr"]).models) == ["mean", "svr", "quadratic"]


def test_a_model_that_cannot_scale_is_left_out_with_the_reason():
    big = plan(1501)
    assert "svr" not in big.models and ("", "svr", "it is too slow for more than 1,500 rows") in big.skipped


@pytest.mark.parametrize(
    ("compare", "message"),
    [
        ({"models": ["forest"]}, 'Unknown model "forest"'),
        ({"options": {"svr": {"c": 1}}}, 'Did you mean "C"'),
        ({"models": ["gp"], "options": {"svr": {"C": 1}}}, "compare.options"),
        ({"protocol": "train-validation-test", "test_share": 0.9}, "under 1"),
    ],
)
def test_a_mistake_in_the_settings_is_named(compare, message):
    with pytest.raises(mw.MixwrightError, match=message):
        plan(**compare)
