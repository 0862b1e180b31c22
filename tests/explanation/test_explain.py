import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import mixwright as mw
from explanation.oracle import assert_exact, brute_force, mixes
from mixwright.shap.algorithms import kernels

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def uniform(rows, factors, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (rows, factors))


def three_way(X):
    return 3 * X[:, 0] * X[:, 1] * X[:, 2] + np.exp(X[:, 3] * X[:, 4] + X[:, 0] * X[:, 5]) + X.sum(axis=1)


def test_values_equal_those_of_kernelshap_in_r(slump):
    """permshap_slump.csv is permshap() of R's kernelshap 0.9.1, on the slump data of Yeh (2007)."""

    def model(rows):
        cement, slag, ash, water, sp, coarse, fine = rows.to_numpy().T
        linear = 0.06 * cement + 0.05 * ash - 0.15 * water - 0.002 * fine
        return linear + 8 * np.tanh((slag - 80) / 60) * (sp / 10) + 1e-7 * cement * water * (coarse - 880)

    X = slump.iloc[:, 1:8]
    found = mw.explain(model, X[:12], X)
    np.testing.assert_allclose(
        found.values, pd.read_csv(Path(__file__).with_name("permshap_slump.csv")), atol=1e-10
    )
    assert found.baseline == pytest.approx(-9.23189531618711, abs=1e-10)


def test_interactions_are_half_of_shapiqs_index():
    import shapiq

    X = uniform(30, 6)
    model = SVR().fit(X, three_way(X))
    game = shapiq.MarginalImputer(model.predict, X[10:], x=X[0], sample_size=20)
    theirs, found = shapiq.ExactComputer(game, 6)("SII", 2), mw.explain(model, X[:1], X[10:])
    apart = ~np.eye(6, dtype=bool)
    np.testing.assert_allclose(found.values[0], theirs.get_n_order_values(1), atol=1e-10)
    np.testing.assert_allclose(
        2 * found.interactions[0][apart], theirs.get_n_order_values(2)[apart], atol=1e-10
    )


@pytest.mark.parametrize("fit_a_tree", [False, True])
def test_a_product_has_the_interaction_worked_by_hand(fit_a_tree):
    grid = np.indices((3, 3, 3)).reshape(3, -1).T * 1.0

    def model(X):
        return X[:, 0] * X[:, 1] + X[:, 2]

    given = DecisionTreeRegressor().fit(grid, model(grid)) if fit_a_tree else model
    found = mw.explain(given, [[2.0, 0.0, 2.0]], grid)
    # Every factor's mean is 1, so the pair's joint effect is (2 − 1)(0 − 1), half of it in each cell.
    np.testing.assert_allclose(found.interactions[0], [[1, -0.5, 0], [-0.5, -1, 0], [0, 0, 1]], atol=1e-12)
    np.testing.assert_allclose(found.values[0], [0.5, -1.5, 1], atol=1e-12)
    assert found.interaction_strengths().iloc[0].tolist() == ["x0", "x1", pytest.approx(1)]


@pytest.mark.parametrize("name", ["mean", "linear", "quadratic", "gp", "svr", "rf", "extra-trees", "xgboost"])
@pytest.mark.parametrize("factors", [["a", "b", "c", "binder"], ["a"], ["binder"]])
def test_our_models_equal_brute_force_without_the_general_way(name, factors):
    X, y = mixes()
    X = X[factors]
    model = mw.models.make(name).fit(X, y)
    for rows in (X[:1], X[3:8]):
        found = mw.explain(model, rows, X[20:32])
        assert "enumeration" not in found.method
        assert_exact(found, model.predict, rows, X[20:32], 1e-8 * y.std())


def test_our_joint_network_equals_brute_force_for_each_response():
    X, y = mixes()
    model = mw.models.make("dnn", max_epochs=3).fit(X, np.column_stack([y, X.a]))
    found = mw.explain(model, X[:3], X[20:28])
    assert found.method == "network"
    for k in range(2):
        assert_exact(found[k], lambda rows, k=k: model.predict(rows)[:, k], X[:3], X[20:28], 1e-9)


def test_our_models_find_their_columns_by_name():
    X, y = mixes()
    model = mw.models.make("svr").fit(X, y)
    shuffled = mw.explain(model, X[["binder", "c", "a", "b"]].assign(unused=np.arange(80)))
    np.testing.assert_allclose(shuffled.values[:, [2, 3, 1, 0]], mw.explain(model, X).values, atol=1e-12)
    assert not shuffled.values[:, 4].any()


@given(st.integers(0, 1000), st.integers(1, 6), st.integers(1, 5), st.integers(1, 7))
def test_trees_equal_brute_force_on_tables_full_of_ties(seed, factors, rows, background):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 4, (60, factors)))
    model = DecisionTreeRegressor(random_state=0).fit(X, rng.normal(size=60))
    given, others = X[:rows] + 0.5 * (seed % 2), X[-background:] * 1.0  # A half lands on the thresholds.
    assert_exact(mw.explain(model, given, others, jobs=1), model.predict, given, others, 1e-12)


@pytest.mark.parametrize("length", [0.01, 1.0])
@pytest.mark.parametrize("factors", [1, 2, 6, 7])
def test_the_integral_for_many_factors_equals_brute_force(factors, length, monkeypatch):
    monkeypatch.setattr(kernels, "MOST_TABULATED", 0)
    X = pd.DataFrame(uniform(150, factors))
    model = GaussianProcessRegressor(RBF(length), alpha=0.1, optimizer=None).fit(X, X.prod(axis=1) + X[0])
    assert_exact(mw.explain(model, X[:3], X[2:9]), model.predict, X[:3], X[2:9], 1e-10)


def test_a_large_network_job_stays_exact_in_single_precision():
    X = pd.DataFrame(uniform(120, 6))
    model = MLPRegressor(hidden_layer_sizes=(32, 32), max_iter=30, random_state=0).fit(
        X, three_way(X.to_numpy())
    )
    found = mw.explain(model, X[:40], X[80:])
    assert_exact(found, model.predict, X[:40], X[80:], 1e-6 * model.predict(X).std())
    np.testing.assert_allclose(found.predictions, model.predict(X[:40]), atol=1e-12)


def test_a_network_that_single_precision_would_spoil_gets_double():
    X = pd.DataFrame(uniform(80, 3) + 1e5)
    model = MLPRegressor(hidden_layer_sizes=(8,), max_iter=2, random_state=0).fit(X, X[0])
    assert_exact(
        mw.explain(model, X[:40], X[40:]), model.predict, X[:40], X[40:], 1e-6 * model.predict(X).std()
    )


@pytest.mark.parametrize("model", [SVR(), RandomForestRegressor(5, random_state=0)])
def test_kernels_and_trees_are_exact_with_thirty_factors(model):
    X = uniform(200, 30)
    model.fit(X, three_way(X))
    rows = X[:3].copy()
    rows[:, 6:] = X[0, 6:]
    others = np.hstack([X[10:18, :6], np.tile(X[0, 6:], (8, 1))])  # Only six factors then differ.

    def of_six(table):
        return model.predict(np.hstack([table, np.tile(X[0, 6:], (len(table), 1))]))

    values, interactions, _ = brute_force(of_six, pd.DataFrame(rows[:, :6]), pd.DataFrame(others[:, :6]))
    found = mw.explain(model, rows, others)
    assert found.exact
    np.testing.assert_allclose(found.values, np.pad(values, [(0, 0), (0, 24)]), atol=1e-10)
    np.testing.assert_allclose(found.interactions[:, :6, :6], interactions, atol=1e-10)
    np.testing.assert_allclose(
        mw.explain(model, X[:4], X[4:12]).predictions, model.predict(X[:4]), atol=1e-10
    )


def test_twelve_factors_get_twelve_exact_values_from_few_calls():
    X, slopes, calls = uniform(20, 12), np.arange(1.0, 13), []
    found = mw.explain(lambda rows: calls.append(len(rows)) or rows @ slopes, X[:3], X)
    assert found.exact
    np.testing.assert_allclose(found.values, (X[:3] - X.mean(axis=0)) * slopes, atol=1e-12)
    assert len(calls) <= 6


def test_repeated_hybrid_rows_are_predicted_once_for_each_coalition():
    grid, calls = np.indices((3, 3, 3, 3)).reshape(4, -1).T, []
    mw.explain(lambda rows: calls.append(len(rows)) or rows.prod(axis=1), grid)
    assert sum(calls) == 81 + 2**4 * 81


def test_sampled_values_say_so_and_their_standard_errors_are_honest():
    X = uniform(60, 8)
    exact, sampled = (mw.explain(three_way, X[:20], X[20:], exact=flag) for flag in (True, False))
    assert (sampled.exact, sampled.method) == (False, "sampling")
    scores = (sampled.values - exact.values)[:, :6] / sampled.standard_errors[:, :6]
    assert 0.7 < scores.std() < 1.4
    assert np.abs(sampled.interactions - exact.interactions).mean() < 0.2 * np.abs(exact.interactions).mean()
    np.testing.assert_allclose(sampled.predictions, three_way(X[:20]), atol=1e-12)
    np.testing.assert_allclose(sampled.interactions.sum(axis=2), sampled.values, atol=1e-12)


def test_thirty_factors_are_sampled_in_bounded_batches_and_pairs_come_out_right():
    X, sizes = uniform(150, 30), []
    found = mw.explain(lambda Z: sizes.append(len(Z)) or Z[:, 0] * Z[:, 29] + Z[:, 7], X, X[:4])
    pair = ((X[:, None, 0] - X[:4, 0]) * (X[:, None, 29] - X[:4, 29])).mean(axis=1) / 2
    assert not found.exact
    assert max(sizes) <= 2**16
    np.testing.assert_allclose(found.interactions[:, 0, 29], pair, atol=1e-12)
    np.testing.assert_allclose(found.values[:, 7], X[:, 7] - X[:4, 7].mean(), atol=1e-12)


def test_the_seed_fixes_the_numbers_and_the_global_state_is_left_alone():
    X, before = uniform(200, 14), pickle.dumps(np.random.get_state())
    first, again, other = (mw.explain(three_way, X[:2], X[:10], seed=seed).values for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()
    assert pickle.dumps(np.random.get_state()) == before


@pytest.mark.parametrize("model", [SVR(), RandomForestRegressor(20), MLPRegressor(max_iter=2)])
def test_the_number_of_threads_changes_no_digit(model):
    X = uniform(400, 6)
    model.fit(X, three_way(X))
    one, three = (mw.explain(model, X[:40], X[:40], jobs=jobs).interactions for jobs in (1, 3))
    assert (one == three).all()


def test_a_given_background_is_never_cut_and_the_default_says_its_size():
    X = uniform(500, 2)
    found = mw.explain(lambda rows: rows[:, 0], X[:2], X)
    assert (found.background_size, found.baseline) == (500, pytest.approx(X[:, 0].mean()))
    assert mw.explain(lambda rows: rows[:, 0], X).background_size == 128


def test_a_large_background_is_averaged_whole_by_the_kernel_way():
    X = pd.DataFrame(uniform(600, 3))
    model = SVR().fit(X[:50], X[:50].prod(axis=1) * 5)
    assert_exact(mw.explain(model, X[:2], X), model.predict, X[:2], X, 1e-10)


def test_renaming_levels_changes_nothing_and_their_order_is_kept():
    X, _ = mixes()
    renamed = X.assign(binder=X.binder.cat.rename_categories(["z", "水泥", "a"]))
    first, second = (
        mw.explain(lambda rows: (rows.binder.cat.codes == 1) * rows.a, each) for each in (X, renamed)
    )
    assert (first.interactions == second.interactions).all()
    assert list(second.data.binder.cat.categories) == ["z", "水泥", "a"]


def test_a_function_gets_the_users_own_kind_of_table_on_the_callers_thread():
    X = pd.DataFrame(
        {"n": [1, 2, 3], "word": ["u", "v", "u"], "flag": [True, False, True], 7: [0.5, np.nan, 2]}
    )
    X = X.assign(thing=X.word.astype(object), count=pd.array([1, None, 2], "Int64")).set_axis(["p", "q", "r"])

    def model(rows):
        assert threading.current_thread() is threading.main_thread()
        pd.testing.assert_series_equal(rows.dtypes, X.dtypes)
        return rows.n * rows.flag + (rows.word == "u") + rows[7].fillna(9)

    found = mw.explain(model, X, X[X.columns[::-1]])
    np.testing.assert_allclose(found.predictions, model(X))
    assert list(found.to_frame().row.unique()) == ["p", "q", "r"]
    assert found.factors[3] == "7"


def test_each_response_is_found_by_name_when_there_are_as_many_as_factors():
    X = pd.DataFrame(uniform(10, 3), columns=["a", "b", "c"])
    found = mw.explain(lambda rows: pd.DataFrame({"of c": rows.c, "of a": rows.a, "of b": rows.b}), X)
    assert (found.values.shape, found.interactions.shape) == ((10, 3, 3), (10, 3, 3, 3))
    assert [found[name].importance().factor[0] for name in found] == ["c", "a", "b"]
    assert (found.values[..., 1] == found["of a"].values).all()
    assert list(found.importance().groupby("response", sort=False).factor.first()) == ["c", "a", "b"]
    assert mw.explain(lambda rows: rows[["b"]], X).values.shape == (10, 3)


def test_our_models_name_their_responses():
    X, y = mixes()
    found = mw.explain(mw.models.make("linear").fit(X, pd.DataFrame({"Flow": y, "Slump": X.a})), X)
    assert found.responses == ["Flow", "Slump"]
    assert found["Slump"].importance().share[0] == pytest.approx(1)


X3 = pd.DataFrame(uniform(5, 3), columns=["a", "b", "c"])


def total(rows):
    return rows.sum(axis=1)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((total, X3.a), {}, "table with rows and columns"),
        ((total, X3[:0]), {}, "table with rows and columns"),
        ((total, X3[:1]), {}, "its own background"),
        ((total, X3, X3[["a", "b"]]), {}, 'lacks "c"'),
        ((total, X3, np.ones((4, 2))), {}, "has 2 columns, but X has 3"),
        ((total, X3, X3.astype(str)), {}, '"a" holds numbers in X'),
        ((total, X3[["a", "a"]]), {}, 'more than one column named "a"'),
        (("svr", X3), {}, "must be a function or have a predict"),
        ((LogisticRegression(), X3), {}, "is a classifier"),
        ((lambda rows: 1.0, X3), {}, "one prediction a row"),
        ((lambda rows: ["high"] * len(rows), X3), {}, "must predict numbers"),
        ((lambda rows: rows.a * np.nan, X3), {}, "NaN or infinity"),
        ((total, X3), {"responses": ["p", "q"]}, "one for each"),
        ((total, uniform(3, 17)), {"exact": True}, "limit is 16 factors"),
        ((total, uniform(2000, 300)), {}, "at most 1,111 rows"),
    ],
)
def test_a_mistake_gets_a_message(arguments, options, message):
    with pytest.raises(mw.MixwrightError, match=message):
        mw.explain(*arguments, **options)


def test_explaining_a_function_loads_no_heavy_library():
    code = (
        "import sys, mixwright as mw; mw.explain(lambda X: X[:, 0], [[1, 2], [3, 4]]);"
        "print(*{'shap', 'keras', 'jax', 'xgboost', 'numba', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []
