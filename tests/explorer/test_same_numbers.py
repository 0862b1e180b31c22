"""The scripts repeat a little of the toolkit's arithmetic. In a real browser, they must give its numbers."""

import json
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest

from browser import with_explorer
from mixwright.explorer import Explorer
from mixwright.models.base import Training
from mixwright.models.fitted import FittedModel, Predictor, Scale
from mixwright.models.intervals import Band
from mixwright.models.registry import MODELS, make
from mixwright.models.surrogate import ACTIVATIONS, Network, Surrogate, Trees, blend
from mixwright.space.formula import OPERATIONS
from mixwright.space.region import Region
from mixwright.space.rules import Rules, penalty_of
from samples import quick_study, synthetic

SCALES = [Scale(), Scale(low=0.5, high=1.5), Scale("log", 0, 6), Scale("logit", 10, 100)]
BAND = Band(np.array([0.3, 1, 1.6]), np.array([0.1, 0.3, 0.2]), np.array([0.4, 0.1, 0.5]), 0.4, 5)
SHORT = {"max_epochs": 3, "epochs": 3, "iterations": 2, "n_estimators": 10}


def assessed(driver, X):
    """Numbers travel as text, since the driver may change a last digit. NaN comes back as None."""
    script = """
        const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value);
        return JSON.stringify(JSON.parse(values[0]).map(explorer.assess), plain);
    """
    return pd.DataFrame(json.loads(with_explorer(driver, script, json.dumps(X.tolist()))))


def probes(dataset, count=60):
    """Real runs, blends and shuffles of them, and rows beyond every range."""
    random, X, numeric = np.random.default_rng(0), dataset.complete, dataset.schema.numeric
    a, b = (X[random.integers(len(X), size=count)] for _ in range(2))
    mixed = np.take_along_axis(X, random.integers(len(X), size=a.shape), axis=0)
    jitter = random.normal(size=a.shape) * np.ptp(X, axis=0) * np.geomspace(0.003, 1, count)[:, None]
    return np.vstack([a, np.where(numeric, (a + b) / 2, a), mixed, np.where(numeric, a + jitter, b)])


def predictor_of(dataset, surrogate=None, **fields):
    region = Region(dataset.complete, dataset.schema.counts)
    model = FittedModel("", surrogate or Surrogate(np.ones(1)), BAND, region, 1, 0, True, **fields)
    return Predictor(dataset.schema, dict.fromkeys(dataset.spec.responses, model), 0.9)


@cache
def table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.uniform(0, 5, 40), "b": random.lognormal(0, 1.5, 40)})
    frame = frame.assign(kind=random.choice(list("xyz"), 40), make=random.choice(list("pq"), 40))
    signal = np.sin(frame.a) + 0.2 * np.log(frame.b) + 0.5 * (frame.kind == "y") + 1
    return frame.assign(y=signal + random.normal(0, 0.1, 40))


@cache
def dataset():
    return quick_study(table(), ["y"]).dataset


@cache
def trained(name):
    model, own = make(name), dataset()
    model.set_params(**{key: value for key, value in SHORT.items() if key in model.get_params()})
    return model.train(Training(own.schema, own.X, table()[["y"]].to_numpy(), np.arange(40))).surrogate


@cache
def leverage():
    study = quick_study(table(), ["y"], compare={"models": ["linear"], "folds": 2})
    return study.compare().predictor.models["y"].leverage


def assert_same_intervals(driver, predictor, X):
    found = assessed(driver, X)
    for k, model in enumerate(predictor.models.values()):
        ours, theirs = np.array([row[k] for row in found.intervals]).T, model.with_interval(X, 0.9)
        np.testing.assert_allclose(ours[0], theirs[0], rtol=1e-8, atol=1e-9)
        # The leverage is a small difference of large numbers, in Python too.
        np.testing.assert_allclose(ours[1:], theirs[1:], rtol=1e-5, atol=1e-5)
    assert found.outside.map(any).tolist() == predictor.table(X)["extrapolated"].tolist()


@pytest.mark.parametrize("name", [*MODELS, "blend"])
def test_every_model_on_every_scale_gives_pythons_predictions_and_intervals(opened, name):
    members = [trained(each) for each in ("quadratic", "gp", "svr", "rf", "xgboost", "dnn")]
    surrogate = blend(members, [0.1, 0.3, 0.1, 0.2, 0.2, 0.1]) if name == "blend" else trained(name)
    names = [f"y{k}" for k in range(len(SCALES))]
    frame = table().drop(columns="y").assign(**dict.fromkeys(names, table().y))
    own = quick_study(frame, names).dataset
    (model, *_) = predictor_of(own, surrogate, leverage=leverage()).models.values()
    models = {key: replace(model, scale=scale) for key, scale in zip(names, SCALES, strict=True)}
    predictor = Predictor(own.schema, models, 0.9)
    assert_same_intervals(opened(Explorer(own, predictor)), predictor, probes(own, 15))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_one_output_of_a_joint_network_with_any_activation(opened, activation):
    random, encoding = np.random.default_rng(0), trained("gp").parts[0].encoding
    weights = random.normal(size=(len(encoding.source), 5)), random.normal(size=(5, 3))
    network = Network(weights, (random.normal(size=5), random.normal(size=3)), (activation, "linear"))
    joint = Surrogate.of(replace(encoding, bend=encoding.bend + 0.7), network, np.arange(3.0), np.ones(3))
    predictor = predictor_of(dataset(), joint.output(1))
    assert_same_intervals(opened(Explorer(dataset(), predictor)), predictor, probes(dataset(), 15))


def test_a_row_on_a_trees_threshold_goes_the_same_way(opened):
    (part,) = trained("rf").parts
    trees, encoding = part.form, part.encoding
    assert isinstance(trees, Trees)
    edges = trees.threshold[(trees.left >= 0) & (trees.feature == 0)][:30]
    X = np.tile(dataset().X[0], (3 * len(edges), 1))
    X[:, 0] = np.outer(edges, [1 - 1e-8, 1, 1 + 1e-8]).ravel() * encoding.scale[0] + encoding.centre[0]
    predictor = predictor_of(dataset(), trained("rf"))
    assert_same_intervals(opened(Explorer(dataset(), predictor)), predictor, X)


def test_a_run_whose_responses_have_their_own_rows_and_scales(opened):
    frame = table().assign(life=np.exp(2 * table().y).where(table().a < 3), y=table().y + 2)
    responses = {"y": {"range": [0, 10], "transform": "logit"}, "life": {"transform": "log"}}
    study = quick_study(frame, responses, compare={"models": ["gp", "linear"], "folds": 4})
    predictor = study.compare().predictor
    assert [model.scale.link for model in predictor.models.values()] == ["logit", "log"]
    assert_same_intervals(opened(Explorer(study.dataset, predictor)), predictor, probes(study.dataset))


def tied_levels():
    """Each binder was run in its own range of temperatures, and one never with fibre."""
    random, binder = np.random.default_rng(0), np.repeat([0, 1, 2], 30)
    columns = {"binder": np.array(list("abc"))[binder], "heat": 100 + 30 * binder + random.uniform(0, 20, 90)}
    fibre = np.where((binder > 0) & (random.random(90) < 0.5), "yes", "no")
    return pd.DataFrame({**columns, "fibre": fibre, "time": random.uniform(1, 5, 90), "y": random.random(90)})


REGIONS = {
    "factorial": lambda: pd.DataFrame(product([0, 1, 2], [5, 9], "uv")).add_prefix("x").assign(y=range(12)),
    "tied levels": tied_levels,
    **{
        name: lambda name=name: synthetic(name).select_dtypes("number")
        for name in ("at-most-one-additive", "rounded-mixture", "bbd-no-model")
    },
}


@pytest.mark.parametrize("name", [*REGIONS, "slump", "suzuki", "strength"])
def test_distances_flags_and_the_nearest_run_are_pythons(opened, request, name):
    frame = REGIONS[name]() if name in REGIONS else request.getfixturevalue(name)
    own = quick_study(frame, [frame.columns[-1]]).dataset
    predictor, X = predictor_of(own), probes(own)
    (region,) = (model.region for model in predictor.models.values())
    found = assessed(opened(Explorer(own, predictor)), X)
    np.testing.assert_allclose(found.distances.str[0], region.distance(X), atol=1e-5)
    assert found.outside.str[0].tolist() == region.extrapolated(X).tolist()
    assert 0 < region.extrapolated(X).sum() < len(X)
    # Two runs may be equally near.
    rows = own.X[own.frame.index.get_indexer(found.nearest)]
    gaps = np.where(own.schema.numeric, (rows - X) / region.span, rows != X)
    np.testing.assert_allclose(np.linalg.norm(gaps, axis=1), region.nearest(X)[0], atol=1e-7)


def test_formulas_and_constraints_are_pythons(opened):
    texts = [
        "-a + b * y - a / b + abs(a - 2) ^ 1.5",
        "exp(a) + log(b) + log10(a) + sqrt(a - 1) + max(a, b, 2) - min(a, y)",
        "(a < 2) + 2 * (a <= b) + 4 * (b > 1) + 8 * (y >= 1) + 16 * (kind = 'y') + 32 * (make != 'p')",
        "(a + 0.1 + 0.2 = a + 0.3) + (sqrt(a - 1) > 1)",
        "f0 / (a - a)",
        "2 * f0 + 1 ^ f4",
    ]
    formulas = {f"f{k}": {"formula": text, "max": 20} for k, text in enumerate(texts)}
    constraints = ["1 < a <= 4", "y * b >= f1 / 9", "kind != 'x'", "a = 2", "a > a"]
    own = quick_study(table(), {"y": {"min": 1}}, formulas=formulas, constraints=constraints).dataset
    rules, predictor, X = Rules.of(own.spec, own.schema), predictor_of(own, trained("gp")), probes(own)
    X[::7, 0] = 2
    used = {value for each in rules.formulas.values() for kind, value in each.steps if kind == "apply"}
    assert used == set(OPERATIONS)
    found = assessed(opened(Explorer(own, predictor)), X)
    factors = dict(zip(own.schema.names, X.T, strict=True))
    columns = rules.with_formulas(factors | {"y": predictor.models["y"].predict(X)})
    np.testing.assert_allclose(np.array(list(found["values"]), float).T, list(columns.values()), rtol=1e-8)
    penalties = [penalty_of(each, rules.columns_of(own)) for each in (*rules.limits, *rules.constraints)]
    broken = np.array(list(found.verdicts)).T == "broken"
    np.testing.assert_array_equal(broken, [each.violation(columns) > 0 for each in penalties])
