"""Our training loop against Keras, scikit-learn and a descent written out by hand."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler, minmax_scale

from mixwright.models.base import Training
from mixwright.models.networks.ann import TwoLayerNetwork
from mixwright.models.networks.backprop import Layers, Pass
from mixwright.models.networks.bp import SigmoidNetwork, population_errors
from mixwright.models.networks.descent import Dropout, Loss, Rows
from mixwright.models.networks.dnn import DeepNetwork, glorot_start
from mixwright.schema import Schema


def random_rows(count, inputs, outputs):
    random = np.random.default_rng(0)
    padded = np.column_stack([random.normal(size=(count, inputs)), np.ones(count)])
    return Rows(padded, random.random((count, outputs)), (random.random((count, outputs)) < 0.7) * 1.0)


def flat(network):
    return [array for pair in zip(network.weights, network.biases, strict=True) for array in pair]


@pytest.mark.parametrize(("dropout", "weight_decay"), [(0.0, 1e-5), (0.25, 0.5)])
def test_dnn_takes_the_steps_of_keras_layers_and_adamw(keras, slump, dropout, weight_decay):
    X, Y = slump.iloc[:80, 1:8], slump.iloc[:80, 8:].to_numpy()
    hidden, schema = (16, 12, 8), Schema.of(X)
    data = Training(schema, schema.codes(X), Y, np.arange(80))
    model = DeepNetwork(hidden, dropout, weight_decay=weight_decay, max_epochs=12, validation_share=0)
    fit = model.train(data)

    # Keras gets the same start, the same batches, and the same dropout masks as extra inputs.
    starting, shuffling, dropping = np.random.default_rng(0).spawn(3)
    start, masks = Layers([7, *hidden, 3], "relu", "linear"), Dropout((dropout, dropout, 0), hidden, dropping)
    glorot_start(start, starting)
    inputs = [keras.Input((width,)) for width in ((7, 16, 12) if dropout else (7,))]
    values = inputs[0]
    for k, width in enumerate(hidden, start=1):
        values = keras.layers.Dense(width, "relu")(values)
        values = values * inputs[k] if k < len(inputs) else values
    peer = keras.Model(inputs, keras.layers.Dense(3)(values))
    peer.set_weights(flat(start.network()))
    peer.compile(keras.optimizers.AdamW(1e-3, weight_decay=weight_decay), "mse")
    Z, T, order, curve = (
        StandardScaler().fit_transform(X),
        StandardScaler().fit_transform(Y),
        np.arange(80),
        [],
    )
    for _ in range(12):
        order = order[shuffling.permutation(80)]
        curve.append(0)
        for batch in np.split(order, [32, 64]):
            loss = peer.train_on_batch([Z[batch], *(mask.T for _, mask in masks.masks(len(batch)))], T[batch])
            curve[-1] += loss * len(batch) / 80

    np.testing.assert_allclose(fit.history["loss"], curve, rtol=1e-4)
    for ours, theirs in zip(flat(fit.surrogate.parts[0].form), peer.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_dropout_masks_hold_the_values_and_the_share_of_keras(keras):
    ((_, ours),) = Dropout([0.05], [128], np.random.default_rng(0)).masks(1001)
    theirs = np.asarray(keras.layers.Dropout(0.05, seed=0)(np.ones((128, 1001)), training=True))
    np.testing.assert_allclose(np.unique(ours), np.unique(theirs), rtol=1e-6)
    assert (ours == 0).mean() == pytest.approx(0.05, abs=0.002)


@pytest.mark.parametrize(("rows", "scale_response"), [(90, True), (450, True), (450, False)])
def test_ann_follows_mlpregressor_epoch_by_epoch_and_stops_with_it(strength, rows, scale_response):
    table = strength.sample(rows, random_state=0).to_numpy()
    X, y = table[:, :-1], table[:, -1] / 20
    ours = TwoLayerNetwork(24, 16, 0.01, 0.05, scale_response=scale_response, random_state=3).fit(X, y)
    Z, (centre, scale) = StandardScaler().fit_transform(X), (y.mean(), y.std()) if scale_response else (0, 1)
    options = {"learning_rate_init": 0.01, "alpha": 0.05, "max_iter": 1000, "random_state": 3}
    peer = MLPRegressor(hidden_layer_sizes=(24, 16), **options).fit(Z, (y - centre) / scale)
    curve = ours.fit_.history["loss"]
    np.testing.assert_allclose(curve[:30], peer.loss_curve_[:30], rtol=1e-4)
    assert len(curve) == peer.n_iter_
    np.testing.assert_allclose(ours.predict(X), centre + scale * peer.predict(Z), atol=0.02)


def test_bp_is_momentum_descent_on_half_the_squared_error(slump):
    X, Y = slump.iloc[:, 1:6].to_numpy(), slump.iloc[:, 8:].to_numpy()
    model = SigmoidNetwork(max_epochs=200).fit(X, Y)
    Z, T = np.column_stack([minmax_scale(X), np.ones(len(X))]), minmax_scale(Y, (0.1, 0.9))
    start = np.random.default_rng(0).uniform(-1, 1, 93)
    first, second, speeds = start[:60].reshape(6, 10), start[60:].reshape(11, 3), [0, 0]
    for _ in range(201):
        H = np.column_stack([expit(Z @ first), np.ones(len(Z))])
        output = expit(H @ second)
        outer = (output - T) * output * (1 - output) / len(Z)
        inner = (outer @ second.T * H * (1 - H))[:, :-1]
        speeds = [0.9 * speeds[0] - 0.5 * Z.T @ inner, 0.9 * speeds[1] - 0.5 * H.T @ outer]
        first, second = first + speeds[0], second + speeds[1]
    assert model.fit_.parameters == 93
    expected = Y.min(axis=0) + (output - 0.1) / 0.8 * np.ptp(Y, axis=0)
    np.testing.assert_allclose(model.predict(X), expected, rtol=1e-4)


@pytest.mark.parametrize("activations", [("relu", "linear"), ("sigmoid", "sigmoid"), ("sigmoid", "linear")])
def test_the_gradient_with_missing_targets_and_a_penalty_matches_finite_differences(activations):
    rows, layers = random_rows(9, 3, 2), Layers([3, 5, 4, 2], *activations, np.float64)
    point = np.random.default_rng(1).normal(size=len(layers.parameters))
    loss = Loss(layers, 0.5, alpha=0.3)

    def at(parameters):
        layers.parameters[:] = parameters
        return loss(rows)

    slopes = [(at(point + step) - at(point - step)) / 2e-6 for step in 1e-6 * np.eye(len(point))]
    at(point)
    np.testing.assert_allclose(layers.gradient, slopes, atol=1e-7)


@pytest.mark.parametrize("output", ["sigmoid", "linear"])
def test_a_population_gets_the_errors_that_its_networks_get_one_by_one(output):
    rows, layers = random_rows(900, 5, 3), Layers([5, 10, 3], "sigmoid", output, np.float64)
    points = np.random.default_rng(1).uniform(-3, 3, (50, 93))
    for point, error in zip(points, population_errors(points, layers, rows), strict=True):
        layers.parameters[:] = point
        alone = Pass(layers, 900).squared_error(rows.inputs, rows.targets, rows.known)
        assert error == pytest.approx(alone / rows.known.sum())
