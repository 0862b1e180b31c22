import os
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from mixwright import MixwrightError
from mixwright.models.base import _training
from mixwright.models.networks import keras_inputs, save_keras, to_keras
from mixwright.models.registry import make
from mixwright.schema import Schema
from mixwright.shap.conversion.wrappers import dense_network

X = np.random.default_rng(0).normal(3, 2, (20, 4)).astype("float32")


def shaken(model):
    """Weights far from their start, where a forgotten bias or moving mean would not show."""
    generator = np.random.default_rng(1)
    model.set_weights(
        [generator.uniform(0.1, 0.9, w.shape) * (-1) ** (w.ndim - 1) for w in model.get_weights()]
    )
    return model


def test_a_chain_with_every_plain_layer_is_read_exactly(keras):
    layers, adapted = keras.layers, keras.layers.Normalization()
    adapted.adapt(X)
    inner = keras.Sequential([layers.Dense(5, use_bias=False), layers.BatchNormalization(), layers.ReLU()])
    chain = [
        adapted,
        layers.Dense(6, "tanh"),
        layers.Dropout(0.5),
        inner,
        layers.BatchNormalization(center=False),
    ]
    chain += [layers.Dense(2), layers.Activation("sigmoid"), layers.Rescaling([2.0, 3.0], 1.0)]
    chain += [layers.Normalization(mean=[1, 2], variance=[4, 9], invert=True)]
    model = shaken(keras.Sequential([keras.Input((4,)), *chain]))
    network = dense_network(model)
    assert network.activations == ("tanh", "relu", "sigmoid", "linear")
    np.testing.assert_allclose(network.predict(X), model.predict(X, verbose=0), rtol=1e-5)


def test_anything_but_a_plain_chain_is_none(keras):
    layers, inputs = keras.layers, keras.Input((4,))

    class Dense(layers.Dense):
        def call(self, values):
            return super().call(values) ** 2

    def relu(values):
        return values**2

    shared = layers.Dense(4, "relu")
    outputs = [
        layers.Add()([inputs, layers.Dense(4)(inputs)]),
        layers.Dense(1)(inputs * 2),
        layers.Dense(1, "gelu")(inputs),
        layers.Dense(1, relu)(inputs),
        layers.Dense(1, dtype="mixed_float16")(inputs),
        layers.ReLU(max_value=6)(inputs),
        layers.LayerNormalization()(inputs),
        layers.Dropout(0.5)(inputs, training=True),
        shared(shared(inputs)),
        Dense(1)(inputs),
        [layers.Dense(1)(inputs), layers.Dense(1)(inputs)],
    ]
    others = [keras.Model(inputs, each) for each in outputs]
    others += [keras.Sequential([layers.Dense(1)]), keras.Sequential([keras.Input((3, 4)), layers.Dense(1)])]
    assert [dense_network(other) for other in [*others, np.sum, None, make("bp")]] == [None] * 16


@pytest.mark.parametrize("members", [1, 3])
def test_an_export_predicts_in_original_units_and_leaves_the_random_state(keras, runs, members):
    model = make("dnn", layers=[8, 8], max_epochs=20, members=members).fit(*runs)
    before = random.getstate()
    inputs, exported = model.keras_inputs(runs[0]), model.to_keras()
    assert random.getstate() == before
    assert list(inputs) == ["heat", "binder=hard", "binder=soft", "binder=沥青", "dose"]
    errors = exported.predict(inputs.to_numpy(), verbose=0) - model.predict(runs[0])
    assert (np.abs(errors).max(axis=0) < 1e-4 * runs[1].std()).all()
    assert (dense_network(exported) is None) == (members > 1)


@pytest.mark.parametrize("name", ["ann", "bp"])
def test_any_surrogate_of_networks_can_be_exported(keras, runs, name):
    model = make(name, max_epochs=20).fit(*runs)
    exported = to_keras(model.fit_.surrogate)(keras_inputs(model.schema_, runs[0]).to_numpy())
    assert (np.abs(np.asarray(exported) - model.predict(runs[0])).max(axis=0) < 1e-4 * runs[1].std()).all()


def test_exports_that_cannot_work_say_why(runs, tmp_path):
    model = make("dnn", max_epochs=1).fit(*runs)
    with pytest.raises(MixwrightError, match="Only a neural network"):
        save_keras(make("linear").fit(*runs).fit_.surrogate, tmp_path / "linear.keras")
    for path in (tmp_path / "model.h5", tmp_path / "absent" / "model.keras"):
        with pytest.raises(MixwrightError, match=r"ends in \.keras, in a folder that exists"):
            model.save_keras(path)
    with pytest.raises(MixwrightError, match='"binder" is missing'):
        keras_inputs(model.schema_, runs[0].assign(binder=None))


def test_keras_itself_can_train_the_network_and_leaves_the_caller_alone(runs):
    X, Y = runs
    Y = Y.assign(small=Y["small"].mask(X.index % 5 == 0))
    watched, options = X[70:], {"layers": [16], "learning_rate": 0.03, "max_epochs": 40, "patience": 5}

    def surroundings():
        return random.getstate(), np.random.get_state()[1].tolist(), dict(os.environ), "keras" in sys.modules

    before = surroundings()
    model = make("dnn", trainer="keras", **options)
    data = _training(Schema.of(X), Schema.of(X).codes(X), Y, None)
    train, validation = data.take(np.arange(70)), data.take(np.arange(70, 90))
    fit = model.train(replace(train, validation=validation))
    assert surroundings() == before
    # The weights that come back are those of the best epoch, and the loss passes over missing values.
    errors = (fit.surrogate.predict(validation.X) - Y.loc[watched.index]) / Y[:70].std(ddof=0)
    best = fit.history.query("curve == 'validation'")["loss"].min()
    assert np.nanmean(errors**2) == pytest.approx(best, rel=1e-3) and best < 0.1


def test_without_keras_its_option_and_the_exports_say_what_to_install(runs, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "keras", None)
    model = make("dnn", max_epochs=1).fit(*runs)
    needs = [
        lambda: make("dnn", trainer="keras").fit(*runs),
        model.to_keras,
        lambda: model.save_keras(tmp_path / "a.keras"),
    ]
    for need in needs:
        with pytest.raises(MixwrightError, match=r"needs Keras, which is not installed.*\[keras\]"):
            need()


SAVE_THEN_CHOOSE = """
import os, pickle, sys
model = pickle.load(sys.stdin.buffer)
model.save_keras(sys.argv[1])
assert "keras" not in sys.modules and "KERAS_BACKEND" not in os.environ
model.to_keras()
assert "KERAS_BACKEND" not in os.environ
print(sys.modules["keras"].backend.backend())
"""


def test_a_saved_file_loads_in_plain_keras_and_saving_chooses_no_backend(keras, runs, tmp_path):
    model, path = make("dnn", layers=[8], max_epochs=5).fit(*runs), tmp_path / "模型 1.keras"
    settings = {k: v for k, v in os.environ.items() if k != "KERAS_BACKEND"} | {"KERAS_HOME": str(tmp_path)}
    command = [sys.executable, "-c", SAVE_THEN_CHOOSE, path]
    printed = subprocess.check_output(command, input=pickle.dumps(model), env=settings)
    assert printed.decode().strip() == ("tensorflow" if find_spec("tensorflow") else "jax")
    loaded = keras.saving.load_model(path, safe_mode=True)
    assert all(type(layer).__module__.startswith("keras.") for layer in loaded.layers)
    predicted = loaded.predict(model.keras_inputs(runs[0]).to_numpy(), verbose=0)
    np.testing.assert_allclose(predicted, model.predict(runs[0]), rtol=1e-3)
