import os
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import r2_score

from mixwright import MixwrightError
from mixwright.models.networks import NETWORKS
from mixwright.models.registry import make

BRIEF = {"max_epochs": 1500, "learning_rate": 2.0}
QUICK = {
    "dnn": {"layers": [32, 32], "max_epochs": 150, "learning_rate": 0.005},
    "ann": {"width_1": 32, "width_2": 32, "learning_rate": 0.01},
    "bp": BRIEF,
    "cpo-bp": BRIEF | {"iterations": 30},
    "dbo-bp": BRIEF | {"iterations": 30},
}


@pytest.fixture(params=[network.name for network in NETWORKS])
def model(request):
    return make(request.param, **QUICK[request.param])


def test_a_network_predicts_new_rows_in_original_units(model, runs):
    X, Y = runs
    predicted = model.fit(X[:70], Y[:70]).predict(X[70:])
    assert r2_score(Y[70:], predicted, multioutput="raw_values").min() > 0.9


def test_a_missing_response_costs_that_value_only(model, runs):
    X, Y = runs
    holed = Y.mask(np.arange(90)[:, None] % 3 == [0, 1])
    assert r2_score(Y, model.fit(X, holed).predict(X), multioutput="raw_values").min() > 0.9


def test_pickles_and_clones_predict_the_same_and_another_seed_does_not(model, runs):
    X, Y = runs
    predicted = model.fit(X, Y).predict(X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), predicted)
    np.testing.assert_array_equal(clone(model).fit(X, Y).predict(X), predicted)
    assert (clone(model).set_params(random_state=1).fit(X, Y).predict(X) != predicted).any()


def test_the_callers_random_state_is_left_alone(model, runs):
    before = pickle.dumps((np.random.get_state(), random.getstate()))
    model.set_params(random_state=None, max_epochs=3).fit(*runs)
    assert pickle.dumps((np.random.get_state(), random.getstate())) == before


def test_what_was_constant_in_training_has_no_effect_and_is_predicted_exactly(model, runs):
    X = runs[0].assign(speed=1e9 / 7, mill=pd.Categorical(["a"] * 90, ["a", "b", "c"]))
    model.set_params(max_epochs=30).fit(X, runs[1].assign(flat=3e-7))
    np.testing.assert_array_equal(model.predict(X.assign(speed=0.0)), model.predict(X))
    np.testing.assert_array_equal(model.predict(X.assign(mill="b")), model.predict(X.assign(mill="c")))
    assert (model.predict(X)[:, 2] == 3e-7).all()


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_very_few_rows_give_finite_predictions(model, runs, rows):
    X, Y = runs
    model.set_params(max_epochs=20).fit(X[["heat"]][:rows], Y["small"][:rows])
    assert np.isfinite(model.predict(X[["heat"]])).all()


def test_both_ends_of_the_search_space_train(model, runs):
    for position in (0.0, 1.0):
        options = {name: dimension.at(position) for name, dimension in model.space.items()}
        assert model.set_params(**options, max_epochs=60).fit(*runs).predict(runs[0]).shape == (90, 2)


@pytest.mark.parametrize(
    "options", [{"output": "linear"}, {"output": "linear", "hidden": 40}, {"solver": "lbfgs"}]
)
def test_the_other_forms_of_bp_learn_at_the_default_rate(slump, options):
    X, y = slump.iloc[:, 1:8], slump.iloc[:, -1]
    assert make("bp", **options, random_state=2).fit(X, y).score(X, y) > 0.85


@pytest.mark.parametrize("name", ["cpo-bp", "dbo-bp"])
def test_descent_starts_where_the_search_ended(name, runs):
    history = make(name, iterations=40, max_epochs=5).fit(*runs).fit_.history
    search, training = (history.loc[history["curve"] == c, "loss"].to_numpy() for c in ("search", "training"))
    assert list(history.columns) == ["member", "step", "curve", "loss"]
    assert len(search) == 41 and search[-1] < search[0]
    assert training[0] == pytest.approx(
        search[-1], rel=1e-4
    )  # Half the sum over two responses is their mean.


def test_an_ensemble_is_the_mean_of_its_seeds_with_their_sample_sd(runs):
    X, Y = runs
    options = {"layers": [8], "max_epochs": 5, "validation_share": 0}
    ensemble = make("dnn", **options, members=3, random_state=42).fit(X, Y)
    singles = [make("dnn", **options, random_state=seed).fit(X, Y) for seed in (42, 43, 44)]
    predicted = [single.predict(X) for single in singles]
    np.testing.assert_allclose(ensemble.predict(X), np.mean(predicted, axis=0))
    np.testing.assert_allclose(ensemble.predict_sd(X), np.std(predicted, axis=0, ddof=1))
    assert set(ensemble.fit_.history["member"]) == {1, 2, 3}
    with pytest.raises(MixwrightError, match="members=10"):
        singles[0].predict_sd(X)


def test_the_default_dnn_has_the_papers_size():
    X = np.random.default_rng(0).normal(size=(20, 10))
    fit = make("dnn", max_epochs=1).fit(X, X[:, :4]).fit_
    assert fit.parameters == 11 * 128 + 129 * 128 + 129 * 64 + 65 * 32 + 33 * 4


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("dnn", "layers", []),
        ("dnn", "layers", "128"),
        ("dnn", "layers", [64, 0]),
        ("dnn", "dropout", 1),
        ("dnn", "dropout", [0.1, 0.1]),
        ("dnn", "batch_size", 2.5),
        ("dnn", "patience", 0),
        ("dnn", "members", True),
        ("dnn", "validation_share", 15),
        ("dnn", "weight_decay", -1),
        ("ann", "learning_rate", float("nan")),
        ("ann", "width_2", 10**6),
        ("ann", "scale_response", "no"),
        ("ann", "random_state", -1),
        ("bp", "output", "relu"),
        ("bp", "momentum", 1.0),
        ("cpo-bp", "population", 2),
        ("dbo-bp", "bound", 0),
    ],
)
def test_a_bad_option_is_named_with_its_value(name, option, value, runs):
    with pytest.raises(MixwrightError, match=f'option {option} of "{name}" must be') as caught:
        make(name, **{option: value}).fit(*runs)
    assert repr(value) in str(caught.value)


def test_an_overflow_is_an_error_and_never_a_nan(runs):
    with pytest.raises(MixwrightError, match="Lower learning_rate"):
        make("dnn", learning_rate=1e12).fit(*runs)


FIT_ELSEWHERE = """
import os, pickle, sys
models, X, Y = pickle.load(sys.stdin.buffer)
pickle.dump([model.fit(X, Y) for model in models], sys.stdout.buffer)
assert not {"keras", "jax", "tensorflow", "numba"} & set(sys.modules)
assert os.environ["KERAS_BACKEND"] == "tensorflow"
"""


def test_any_process_and_thread_count_gives_the_same_bits_without_loading_keras(runs):
    models = [make(network.name, max_epochs=15) for network in NETWORKS]
    settings = os.environ | {"KERAS_BACKEND": "tensorflow", "OMP_NUM_THREADS": "2"}
    sent = pickle.dumps((models, *runs))
    printed = subprocess.check_output([sys.executable, "-c", FIT_ELSEWHERE], input=sent, env=settings)
    for here, there in zip(models, pickle.loads(printed), strict=True):
        np.testing.assert_array_equal(here.fit(*runs).predict(runs[0]), there.predict(runs[0]))
