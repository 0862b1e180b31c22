import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble, linear_model, preprocessing
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern, WhiteKernel
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR, NuSVR
from sklearn.tree import DecisionTreeRegressor

from explanation.oracle import assert_exact, mixes
from mixwright import explain

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def tree():
    return DecisionTreeRegressor(random_state=0)


def forest():
    return ensemble.RandomForestRegressor(5, random_state=0)


def boosted(**options):
    return xgboost.XGBRegressor(n_estimators=5, n_jobs=1, **options)


def perceptron(activation="relu"):
    return MLPRegressor(hidden_layer_sizes=(8, 6), activation=activation, max_iter=20, random_state=0)


def process(kernel):
    return GaussianProcessRegressor(kernel + WhiteKernel(0.1), optimizer=None, normalize_y=True)


def encoded(model, **options):
    steps = (preprocessing.OneHotEncoder(), ["binder"]), (preprocessing.PowerTransformer(), ["b", "a"])
    return make_pipeline(make_column_transformer(*steps, remainder="passthrough", **options), model)


def with_target(model, transformer):
    return TransformedTargetRegressor(model, transformer=transformer)


class Squared(SVR):
    def predict(self, X):
        return super().predict(X) ** 2


CASES = {
    "svr": (SVR(C=10), "kernels"),
    "nu-svr": (NuSVR(gamma="auto"), "kernels"),
    "kernel ridge": (KernelRidge(kernel="rbf"), "kernels"),
    "process": (process(2 * RBF([1, 2, 3, 4]) + RBF(1) * RBF(3) + 1), "kernels"),
    "tree": (tree(), "trees"),
    "forest": (forest(), "trees"),
    "extra trees": (ensemble.ExtraTreesRegressor(3, random_state=0), "trees"),
    "boosting": (ensemble.GradientBoostingRegressor(n_estimators=8, random_state=0), "trees"),
    "histograms": (ensemble.HistGradientBoostingRegressor(max_iter=8, min_samples_leaf=3), "trees"),
    "bagging": (ensemble.BaggingRegressor(n_estimators=3, max_features=3, random_state=0), "trees"),
    "xgboost": (boosted(), "trees"),
    "xgboost forest": (boosted(num_parallel_tree=3, subsample=0.7), "trees"),
    "relu": (perceptron(), "network"),
    "sigmoid": (perceptron("logistic"), "network"),
    "ridge": (linear_model.Ridge(), "polynomial"),
    "pls": (PLSRegression(), "polynomial"),
    "linear svr": (SVR(kernel="linear"), "polynomial"),
    "quadratic": (make_pipeline(preprocessing.PolynomialFeatures(), linear_model.Ridge()), "polynomial"),
    "splines": (make_pipeline(preprocessing.SplineTransformer(), linear_model.Ridge()), "polynomial"),
    "standard target": (with_target(SVR(), preprocessing.StandardScaler()), "kernels"),
    "ranged target": (with_target(forest(), preprocessing.MinMaxScaler()), "trees"),
    "search": (GridSearchCV(SVR(), {"C": [1, 5]}, cv=2), "kernels"),
    "voting": (ensemble.VotingRegressor([("s", SVR()), ("t", tree())], weights=[1, 3]), "kernels + trees"),
    "stacking": (ensemble.StackingRegressor([("s", SVR()), ("t", tree())], cv=2), "kernels + trees"),
    "another kernel": (SVR(kernel="poly"), "enumeration"),
    "matern": (process(Matern()), "enumeration"),
    "cubic": (make_pipeline(preprocessing.PolynomialFeatures(3), linear_model.Ridge()), "enumeration"),
    "mixing step": (make_pipeline(PCA(3), SVR()), "enumeration"),
    "log target": (TransformedTargetRegressor(SVR(), func=np.log, inverse_func=np.exp), "enumeration"),
    "xgboost link": (boosted(objective="reg:gamma"), "enumeration"),
    "xgboost zero as missing": (boosted(missing=0), "enumeration"),
    "histogram link": (ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=5), "enumeration"),
    "subclass": (Squared(), "enumeration"),
    "neighbours": (KNeighborsRegressor(), "enumeration"),
}


@pytest.mark.parametrize("name", CASES)
def test_each_model_takes_the_fastest_exact_way_and_equals_brute_force(name):
    model, way = CASES[name]
    X, y = mixes(category=False)
    model.fit(X, y - y.min() + 1)
    found = explain(model, X[:6], X[20:32])
    assert found.method == way
    assert_exact(found, model.predict, X[:6], X[20:32], (1e-5 if "xgboost" in name else 1e-6) * y.std())


@pytest.mark.parametrize(
    ("model", "way"),
    [
        (encoded(SVR()), "kernels"),
        (encoded(SVR(), sparse_threshold=1), "kernels"),
        (encoded(forest()), "trees"),
        (encoded(perceptron("tanh")), "network"),
        (encoded(boosted()), "trees"),
        (encoded(boosted(), sparse_threshold=1), "enumeration"),
        (boosted(enable_categorical=True), "enumeration"),
        (ensemble.HistGradientBoostingRegressor(max_iter=5), "enumeration"),
    ],
)
def test_a_category_is_one_factor_however_it_is_encoded(model, way):
    X, y = mixes()
    found = explain(model.fit(X, y), X[:5], X[20:30])
    assert (found.method, found.interactions.shape) == (way, (5, 4, 4))
    assert_exact(found, model.predict, X[:5], X[20:30], 1e-5 * y.std())


@pytest.mark.parametrize(
    ("model", "way"),
    [
        (forest(), "enumeration"),
        (boosted(), "enumeration"),
        (make_pipeline(SimpleImputer(add_indicator=True), SVR()), "kernels"),
    ],
)
def test_missing_values_follow_the_models_own_rule(model, way):
    X, y = mixes(category=False)
    X.loc[::3, "b"] = np.nan
    found = explain(model.fit(X, y), X[:5], X[20:30])
    assert found.method == way
    assert_exact(found, model.predict, X[:5], X[20:30], 1e-5 * y.std())


@pytest.mark.parametrize(
    ("model", "way"),
    [
        (forest(), "trees"),
        (boosted(), "trees"),
        (boosted(multi_strategy="multi_output_tree"), "enumeration"),
        (process(RBF()), "kernels"),
        (perceptron(), "network"),
        (linear_model.Ridge(), "polynomial"),
        (with_target(MultiOutputRegressor(SVR()), preprocessing.StandardScaler()), "kernels"),
    ],
)
def test_each_of_several_responses_equals_brute_force(model, way):
    X, y = mixes(category=False)
    found = explain(model.fit(X, np.column_stack([y, 3 * X.a * X.c])), X[:4], X[20:28])
    assert found.method == way
    for k in range(2):
        assert_exact(found[k], lambda rows, k=k: model.predict(rows)[:, k], X[:4], X[20:28], 1e-5 * y.std())


@pytest.mark.parametrize("scale", [1e-4, 1e9])
@pytest.mark.parametrize("name", ["svr", "forest", "xgboost", "relu", "ridge", "neighbours"])
def test_values_add_up_to_the_prediction_at_any_scale(name, scale):
    X, y = mixes(category=False)
    model = with_target(CASES[name][0], preprocessing.StandardScaler()).fit(X, y * scale)
    found = explain(model, X)
    assert found.method == CASES[name][1]
    np.testing.assert_allclose(found.predictions, model.predict(X), rtol=0, atol=1e-5 * scale * y.std())


def test_xgboost_is_explained_with_its_base_score_as_a_booster_and_at_its_best_round():
    X, y = mixes(category=False)
    model = xgboost.XGBRegressor(n_estimators=40, early_stopping_rounds=3, learning_rate=1, n_jobs=1)
    model.fit(X[:50], y[:50] + 100, eval_set=[(X[50:], y[50:] + 100)], verbose=False)
    booster = model.get_booster()
    assert model.best_iteration + 1 < booster.num_boosted_rounds()
    for given, predicted in [(model, model.predict(X)), (booster, booster.inplace_predict(X))]:
        found = explain(given, X)
        assert found.method == "trees"
        np.testing.assert_allclose(found.predictions, predicted, atol=1e-4)


def test_a_model_that_does_not_predict_what_its_attributes_say_takes_the_general_way():
    X, y = mixes(category=False)
    model = linear_model.Ridge().fit(X, y)
    model.predict = lambda rows: rows.a * rows.b
    found = explain(model, X[:4], X[20:28])
    assert found.method == "enumeration"
    assert_exact(found, model.predict, X[:4], X[20:28], 1e-9)


def test_a_column_that_the_pipeline_drops_gets_nothing():
    X, y = mixes()
    model = make_pipeline(make_column_transformer(("passthrough", ["c", "b"])), SVR()).fit(X, y)
    found = explain(model, X)
    assert found.method == "kernels"
    assert list(np.abs(found.values).max(axis=0) > 0) == [False, True, True, False]


@pytest.mark.parametrize(("activation", "way"), [("relu", "network"), ("gelu", "enumeration")])
def test_keras_models_equal_brute_force(activation, way, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "jax")
    keras = pytest.importorskip("keras")

    first = keras.layers.Dense(6, activation, kernel_initializer=keras.initializers.GlorotUniform(0))
    last = keras.layers.Dense(1, kernel_initializer=keras.initializers.GlorotUniform(1))
    model, X = keras.Sequential([keras.Input((4,)), first, last]), mixes(category=False)[0]

    def predict(rows: pd.DataFrame):
        return model.predict_on_batch(rows.to_numpy(dtype=float))

    found = explain(model, X[:4], X[20:28])
    assert found.method == way
    assert_exact(found, predict, X[:4], X[20:28], 1e-5 * predict(X).std())


@pytest.mark.parametrize("reloaded", [False, True])
def test_named_keras_outputs_keep_their_own_values(reloaded, monkeypatch, tmp_path):
    monkeypatch.setenv("KERAS_BACKEND", "jax")
    keras = pytest.importorskip("keras")
    given, slopes = keras.Input((2,)), {"strength": [3.0, 0.0], "slump": [0.0, -5.0]}
    layers = {name: keras.layers.Dense(1, use_bias=False) for name in slopes}
    model = keras.Model(given, {name: layer(given) for name, layer in layers.items()})
    for name, layer in layers.items():
        layer.set_weights([np.array(slopes[name])[:, None]])
    if reloaded:
        model.save(tmp_path / "model.keras")
        model = keras.saving.load_model(tmp_path / "model.keras")
    X, background = np.ones((1, 2)), np.zeros((1, 2))
    for names in (None, ["strength", "slump"]):
        found = explain(model, X, background, responses=names)
        assert {name: np.asarray(found[name].values)[0].tolist() for name in slopes} == slopes


@pytest.mark.filterwarnings("ignore:.*gblinear. is deprecated")
@pytest.mark.parametrize("options", [{"multi_strategy": "multi_output_tree"}, {"booster": "gblinear"}])
@pytest.mark.parametrize("kind", ["XGBRegressor", "Booster"])
def test_reloaded_xgboost_models_that_have_no_form_take_the_general_way(options, kind, tmp_path):
    X = np.random.default_rng(0).uniform(size=(40, 3))
    fitted = xgboost.XGBRegressor(n_estimators=4, n_jobs=1, **options).fit(X, X[:, :2] * X[:, 1:])
    fitted.save_model(tmp_path / "model.json")
    model = getattr(xgboost, kind)()
    model.load_model(tmp_path / "model.json")
    found = explain(model, X[:3], X[10:15])["y1"]
    assert found.method == "enumeration"
    assert_exact(
        found,
        lambda rows: fitted.predict(np.asarray(rows))[:, 1],
        *map(pd.DataFrame, (X[:3], X[10:15])),
        1e-5,
    )
