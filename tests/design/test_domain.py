from itertools import product

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial import KDTree

from mixwright.space.hull import nearest_blends
from mixwright.space.region import Region


def numeric(X):
    return Region(np.asarray(X, dtype=float), (0,) * np.shape(X)[1])


def uniform(rows, factors, seed=0):
    return np.random.default_rng(seed).random((rows, factors))


@pytest.mark.parametrize("shape", [(1, 3), (2, 1), (3, 8), (9, 8), (200, 4)])
@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_studied_rows_are_never_extrapolated(shape, scale):
    X = (uniform(*shape) + 50) * scale
    assert not numeric(X).extrapolated(X).any()


@pytest.mark.parametrize("factors", [1, 4, 20])
def test_ordinary_new_rows_seldom_are(factors):
    assert numeric(uniform(600, factors)).extrapolated(uniform(500, factors, seed=1)).mean() < 0.1


def test_held_out_concrete_seldom_is(strength):
    X = strength.iloc[:, :8].to_numpy()
    mixes = np.unique(X[:, :7], axis=0, return_inverse=True)[1]
    folds = [mixes % 4 == fold for fold in range(4)]
    flags = [Region(X[~held], (0,) * 8, mixes[~held]).extrapolated(X[held]) for held in folds]
    assert np.concatenate(flags).mean() < 0.1


@pytest.mark.parametrize(
    "levels", [[(0, 1)] * 7, [(3, 4.5, 6, 7.5), (170, 180, 190), (30, 60, 120)], [(1, 2, 50)]]
)
def test_points_between_the_levels_of_a_factorial_are_inside(levels):
    X = np.array(list(product(*levels)), dtype=float)
    between = X.min(axis=0) + np.ptp(X, axis=0) * np.vstack([uniform(500, len(levels)), [0.5] * len(levels)])
    assert not numeric(X).extrapolated(between).any()


def test_a_value_past_its_range_an_unseen_level_and_a_gap_are_outside():
    domain = Region(np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]]), (0, 3))
    rows = np.array([[0.5, 1], [1.1, 1], [0.5, 2], [np.nan, 1], [0.5, np.nan]])
    assert domain.extrapolated(rows).tolist() == [False, True, True, True, True]


def test_an_empty_corner_is_outside():
    X = uniform(400, 2)
    domain = numeric(X[X.min(axis=1) < 0.4])
    assert domain.extrapolated(np.array([[0.9, 0.9], [0.9, 0.2]])).tolist() == [True, False]


def test_a_level_is_inside_only_where_it_was_studied():
    x = np.linspace(0, 1, 40)
    domain = Region(np.column_stack([x, x > 0.5]), (0, 2))
    assert domain.extrapolated(np.array([[0.1, 0], [0.1, 1]])).tolist() == [False, True]


def test_no_concrete_inside_has_an_unstudied_total_mass(slump):
    X = slump.iloc[:, 1:8].to_numpy()
    box = X.min(axis=0) + np.ptp(X, axis=0) * uniform(20_000, 7)
    totals = box[~numeric(X).extrapolated(box)].sum(axis=1)
    assert len(totals) > 500
    assert 0.98 * X.sum(axis=1).min() < totals.min() < totals.max() < 1.02 * X.sum(axis=1).max()


def test_a_mixture_must_keep_its_total_to_within_rounding():
    domain = numeric(np.random.default_rng(0).dirichlet([1, 1, 1], 50))
    rows = np.array([[0.3, 0.3, 0.4], [0.333, 0.333, 0.333], [0.3, 0.3, 0.38]])
    assert domain.extrapolated(rows).tolist() == [False, False, True]


def test_nearest_agrees_with_a_kd_tree():
    X, new = uniform(300, 5) * [1, 10, 100, 1e4, 1e-3], uniform(900, 5, seed=1) * [1, 10, 100, 1e4, 1e-3]
    distance, position = KDTree(X / np.ptp(X, axis=0)).query(new / np.ptp(X, axis=0))
    found = numeric(X).nearest(new)
    assert found[0] == pytest.approx(distance)
    assert (found[1] == position).all()
    assert numeric(X).nearest(X)[0].max() == 0
    assert numeric(X).extrapolated(X[:0]).shape == (0,)


@pytest.mark.parametrize(("rows", "factors"), [(1, 3), (3, 8), (100, 7), (400, 20), (50, 1), (60, 100)])
@pytest.mark.parametrize("kind", ["scattered", "levels", "mixture"])
def test_the_nearest_blend_is_that_of_least_squares(rows, factors, kind):
    corners = uniform(rows, factors)
    if kind != "scattered":
        corners = corners.round() if kind == "levels" else corners / corners.sum(axis=1, keepdims=True)
    points = np.vstack([1.4 * uniform(20, factors, seed=1) - 0.2, corners[:3], corners.mean(axis=0)])
    matrix = np.vstack([corners.T, np.full(rows, 1e4)])  # The last row makes the shares add up to 1.
    expected = [nnls(matrix, [*point, 1e4], maxiter=50_000)[0] @ corners for point in points]
    np.testing.assert_allclose(nearest_blends(corners.T.copy(), points), expected, atol=1e-5)


def test_a_control_has_no_dose_and_an_additive_has_one():
    X = np.array([[0, 0, 1], [0, 0, 2], *product([1, 2], [0.5, 1], [1, 2])], dtype=float)
    rows = np.array([[0, 0, 1.5], [0, 0.5, 1], [1, 0, 1], [1, 0.7, 1.5]])
    assert Region(X, (3, 0, 0)).extrapolated(rows).tolist() == [False, True, True, False]
