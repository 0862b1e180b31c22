import pickle

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import mixwright as mw
from mixwright.models import gaussian_process
from mixwright.models.base import Training
from mixwright.models.gaussian_process import (
    SHARPNESS,
    Block,
    Hyperparameters,
    negative_log_likelihood,
    warped,
)
from mixwright.models.registry import make
from mixwright.models.surrogate import Trees
from mixwright.models.tree_loops import grow
from mixwright.schema import Schema

NAMES = ["mean", "linear", "quadratic", "gp", "gp-smooth", "svr", "rf", "extra-trees", "xgboost"]
X, y = make_friedman1(400, 6, noise=0.5, random_state=0)
TRAIN, TEST = slice(0, 150), slice(150, None)


def predicted(model, target=y):
    return model.fit(X[TRAIN], target[TRAIN]).predict(X[TEST])


def rmse(values):
    return np.sqrt(np.mean((values - y[TEST]) ** 2))


def test_the_surfaces_are_scikit_learns_least_squares():
    np.testing.assert_allclose(predicted(mw.models.make("linear")), predicted(LinearRegression()))
    theirs = make_pipeline(PolynomialFeatures(2), LinearRegression())
    np.testing.assert_allclose(predicted(mw.models.make("quadratic")), predicted(theirs), rtol=1e-8)


def test_svr_is_scikit_learns_on_standardised_values():
    centre, scale = y[TRAIN].mean(), y[TRAIN].std()
    theirs = centre + scale * predicted(make_pipeline(StandardScaler(), SVR(C=10)), (y - centre) / scale)
    np.testing.assert_allclose(predicted(mw.models.make("svr", C=10)), theirs, atol=0.02)


@pytest.mark.parametrize(("ours", "library"), [("auto", "exact"), ("hist", None)])
def test_xgboost_predicts_what_its_booster_does(ours, library):
    model = mw.models.make("xgboost", tree_method=ours)
    Z = (X - X[TRAIN].mean(axis=0)) / X[TRAIN].std(axis=0)
    centre, scale = y[TRAIN].mean(), y[TRAIN].std()
    data = Training(Schema(tuple("abcdef"), {}), X[TRAIN], y[TRAIN, None], np.arange(150))
    np.testing.assert_allclose(model.trial(data, X[TEST])[:, 0], predicted(model), atol=1e-4)
    theirs = xgboost.XGBRegressor(base_score=0.0, n_jobs=1, tree_method=library).fit(
        Z[TRAIN], (y[TRAIN] - centre) / scale
    )
    np.testing.assert_allclose(predicted(model), centre + scale * theirs.predict(Z[TEST]), atol=1e-4)


@pytest.mark.parametrize(("depth", "split", "leaf"), [(3, 2, 1), (50, 20, 8), (50, 2, 1)])
def test_a_tree_makes_scikit_learns_splits(depth, split, leaf):
    Z = X.astype(np.float32).astype(float)
    weight = np.random.default_rng(1).poisson(1, len(Z)) * 1.0
    order = np.argsort(Z.T, axis=1)
    nodes = grow(Z.T.copy(), order, y, weight, np.empty((6, 0)), np.arange(6), depth, split, leaf)[:5]
    theirs = DecisionTreeRegressor(max_depth=depth, min_samples_split=split, min_samples_leaf=leaf)
    drawn = Z[weight > 0]  # Other rows can fall either way where two columns give the same split.
    np.testing.assert_allclose(
        Trees.joined([nodes]).predict(drawn)[:, 0], theirs.fit(Z, y, weight).predict(drawn)
    )


@pytest.mark.parametrize(
    ("name", "peer"), [("rf", RandomForestRegressor), ("extra-trees", ExtraTreesRegressor)]
)
def test_forests_agree_with_scikit_learns_up_to_their_randomness(name, peer):
    ours, theirs = predicted(mw.models.make(name, n_estimators=400)), predicted(peer(400, random_state=0))
    between_seeds = np.std(theirs - predicted(peer(400, random_state=1)))
    assert np.std(ours - theirs) < 1.25 * between_seeds


def test_the_likelihood_is_scikit_learns_and_its_gradient_is_right():
    number = np.array([True] * 5 + [False])
    Z, target = X[:40], (y[:40] - y[:40].mean()) / y[:40].std()
    logs = np.random.default_rng(0).normal(-1, 0.5, 2 * 6 + 7)

    def value(logs, groups):
        block = Block.of(Z, target, groups)
        return negative_log_likelihood(Hyperparameters.unpack(logs, 6), block, number)

    pairs = np.arange(40) // 2
    np.testing.assert_allclose(
        value(logs, pairs)[1], approx_fprime(logs, lambda v: value(v, pairs)[0]), atol=1e-4
    )
    settings = Hyperparameters.unpack(logs, 6)
    U = warped(Z, settings.bend, number)
    kernel = settings.linear * kernels.DotProduct(0.0, "fixed")
    for variance, sharpness in zip(settings.variances, SHARPNESS, strict=True):
        kernel += variance * kernels.RBF((2 * sharpness * settings.relevance) ** -0.5)
    theirs = GaussianProcessRegressor(kernel, alpha=settings.noise + 1e-6, optimizer=None).fit(
        U - U.mean(axis=0), target
    )
    expected = -theirs.log_marginal_likelihood_value_ - 20 * np.log(2 * np.pi)
    assert value(logs, np.arange(40))[0] == pytest.approx(expected)


def test_the_gaussian_process_comes_close_to_the_noise_and_so_does_its_approximation(monkeypatch):
    exact = rmse(predicted(mw.models.make("gp")))
    assert exact < 0.75  # The noise is 0.5, and the response's SD is 5.
    monkeypatch.setattr(gaussian_process, "MOST_CENTRES", 100)
    assert exact != rmse(predicted(mw.models.make("gp"))) < 1.15 * exact


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("unit", [1e-6, 1e9])
def test_a_change_of_units_changes_no_prediction(name, unit):
    plain = predicted(mw.models.make(name))
    scaled = mw.models.make(name).fit(X[TRAIN] * unit, y[TRAIN] * unit).predict(X[TEST] * unit) / unit
    assert np.std(scaled - plain) < 0.02 * y.std()


@pytest.mark.parametrize("name", NAMES[1:])
def test_categories_are_found_by_name_and_an_unknown_level_lists_the_known(name):
    frame = pd.DataFrame({"binder": ["b", "a", "c"] * 20, "dose": X[:60, 0]})
    model = mw.models.make(name).fit(frame, frame["binder"].map({"a": 0, "b": 10, "c": 5}))
    new = pd.DataFrame({"dose": 0.5, "binder": ["c", "a", "b"]})
    np.testing.assert_allclose(model.predict(new), [5, 0, 10], atol=0.6)
    with pytest.raises(mw.MixwrightError, match='"a", "b", "c"'):
        model.predict(new.assign(binder="z"))


@pytest.mark.parametrize("name", NAMES)
def test_a_model_works_in_scikit_learns_tools_and_leaves_the_global_seed_alone(name):
    state = pickle.dumps(np.random.get_state())
    model = clone(mw.models.make(name))
    assert np.isfinite(cross_val_score(model, X[:60], y[:60], cv=2)).all()
    np.testing.assert_array_equal(predicted(model), pickle.loads(pickle.dumps(model)).predict(X[TEST]))
    assert pickle.dumps(np.random.get_state()) == state


@pytest.mark.parametrize("name", NAMES)
def test_constant_columns_and_more_factors_than_rows_give_finite_predictions(name):
    wide = np.random.default_rng(0).random((8, 20))
    wide[:, 3] = 7
    assert np.isfinite(mw.models.make(name).fit(wide, y[:8]).predict(wide + 0.1)).all()
    np.testing.assert_allclose(mw.models.make(name).fit(wide, np.full(8, 3.0)).predict(wide), 3, atol=1e-6)


def test_a_missing_response_drops_its_row_for_that_response_only():
    Y = np.column_stack([y, np.where(np.arange(400) % 2, np.nan, y)])
    both = mw.models.make("linear").fit(X, Y).predict(X)
    np.testing.assert_allclose(both[:, 0], LinearRegression().fit(X, y).predict(X))
    np.testing.assert_allclose(both[:, 1], LinearRegression().fit(X[::2], y[::2]).predict(X))


def test_a_misspelt_model_or_option_gets_the_nearest_name():
    with pytest.raises(mw.MixwrightError, match='Did you mean "xgboost"'):
        mw.models.make("xgbost")
    with pytest.raises(mw.MixwrightError, match='Did you mean "n_estimators"'):
        mw.models.make("rf", n_estimator=5)


def test_a_forests_importances_are_scikit_learns_but_for_chance(slump):
    X, y = slump.iloc[:, 1:8], slump.iloc[:, -1]
    data = Training(Schema.of(X), X.to_numpy(), y.to_numpy()[:, None], np.arange(len(X)))
    theirs = RandomForestRegressor(1000, random_state=0).fit(X, y).feature_importances_
    np.testing.assert_allclose(make("rf", n_estimators=1000).importances(data, 2000), theirs, atol=0.01)
