from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwright.models.base import Training
from mixwright.models.networks import dnn
from mixwright.models.networks.dnn import DeepNetwork, held_out
from mixwright.schema import Schema
from mixwright.stages.compare.folds import Split
from mixwright.stages.compare.tuning import training_of

SMALL = {"layers": (32, 32), "learning_rate": 0.01, "dropout": 0}


def noise(groups, copies=1, seed=0):
    """Replicates agree exactly, but the response has nothing to do with the factors."""
    random, group = np.random.default_rng(seed), np.repeat(np.arange(groups), copies)
    X, Y = random.normal(size=(groups, 4)), random.normal(size=(groups, 1))
    return Training(Schema(tuple("abcd"), {}), X[group], Y[group], group)


def curve(fit, name="validation"):
    return fit.history.loc[fit.history["curve"] == name, "loss"].to_numpy()


@pytest.mark.parametrize("patience", [7, 1000])
def test_the_best_weights_come_back_whether_or_not_training_stops_early(patience):
    data = replace(noise(60), validation=noise(30, seed=1))
    fit = DeepNetwork(**SMALL, max_epochs=80, patience=patience).train(data)
    error = np.mean((fit.surrogate.predict(data.validation.X) - data.validation.Y) ** 2) / data.Y.var()
    assert error == pytest.approx(curve(fit).min(), rel=1e-5)
    assert error < 0.99 * curve(fit)[-1]
    assert len(curve(fit)) == min(80, curve(fit).argmin() + 1 + patience)


def test_validation_rows_neither_scale_nor_train_the_network():
    first, second = noise(30, seed=1), noise(20, seed=2)
    second = replace(second, X=second.X * 9 + 4, Y=second.Y * 9 + 4)
    model = DeepNetwork(**SMALL, max_epochs=10)
    fits = [model.train(replace(noise(60), validation=each)) for each in (first, second)]
    np.testing.assert_array_equal(curve(fits[0], "training"), curve(fits[1], "training"))


def test_replicates_cannot_flatter_the_validation_loss():
    data, model = noise(40, copies=5), DeepNetwork(**SMALL, max_epochs=100)
    leaky = model.train(replace(data, groups=np.arange(200)))
    assert curve(leaky).min() < 0.05
    assert curve(model.train(data)).min() > 0.3


def test_fit_keeps_rows_with_the_same_factors_together_unasked():
    data = noise(40, copies=5)
    assert curve(DeepNetwork(**SMALL, max_epochs=100).fit(data.X, data.Y).fit_).min() > 0.3


def test_a_leak_planted_in_the_test_fold_changes_nothing():
    data, test = noise(80), np.arange(80) >= 60
    planted = replace(data, Y=np.where(test[:, None], 100 * data.X[:, :1], data.Y))
    split, model = Split(~test, test), DeepNetwork(**SMALL, max_epochs=30)
    honest, tempted = (model.train(training_of(each, split)) for each in (data, planted))
    np.testing.assert_array_equal(honest.surrogate.predict(data.X), tempted.surrogate.predict(data.X))


def test_stopping_watches_training_rows_that_no_step_learns_from():
    data = noise(40, copies=2)
    rows, watched = dnn._split(data, dnn.Scaler.fit(data, "standard", "standard"), 0.15, seed=0)
    assert (len(rows), len(watched)) == (68, 12)
    assert not set(rows.targets[:, 0]) & set(watched.targets[:, 0])


@given(st.lists(st.integers(0, 12), min_size=1, max_size=60), st.floats(0, 0.9), st.integers(0, 99))
def test_held_out_rows_are_whole_groups_and_every_response_keeps_a_value(groups, share, seed):
    groups, random = np.array(groups) * 7, np.random.default_rng(seed)
    Y = np.ones((len(groups), 2))
    Y[1:, 1] = np.nan
    held = held_out(Training(Schema(("a",), {}), Y[:, :1], Y, groups), share, random)
    assert not set(groups[held]) & set(groups[~held])
    assert not held[0]


def test_with_one_group_stopping_watches_the_training_rows():
    fit = DeepNetwork(**SMALL, max_epochs=20).train(replace(noise(20), groups=np.zeros(20, dtype=int)))
    assert set(fit.history["curve"]) == {"training"}


def test_the_order_of_folds_does_not_matter():
    model, easy, hard = DeepNetwork(**SMALL, max_epochs=20), noise(30, seed=1), noise(33, seed=2)
    alone = model.train(hard).surrogate.predict(hard.X)
    model.train(replace(easy, Y=easy.X[:, :1]))
    np.testing.assert_array_equal(model.train(hard).surrogate.predict(hard.X), alone)
