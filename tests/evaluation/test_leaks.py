"""Each test plants something that a leaky procedure would profit from, and shows that ours does not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import KFold, cross_val_score

import mixwright as mw


def table(rows=60, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).random((rows, 4)), columns=[*"abc", "noise"])
    return frame.assign(y=3 * frame["a"] + np.sin(5 * frame["b"]) + frame["noise"]).drop(columns="noise")


def compare(frame, **settings):
    study = mw.Study(frame, responses=["y"], compare={"repeats": 1, **settings}, jobs=1, progress=False)
    return study.compare()


def first_fold(comparison):
    return comparison.predictions.query("fold == 1").reset_index(drop=True)


def after_spoiling_the_test_responses(**settings):
    frame = table()
    before = first_fold(compare(frame, **settings))
    frame.loc[before["row"].unique() - 1, "y"] *= -40
    return before, first_fold(compare(frame, **settings))


def test_scaling_sees_no_test_row():
    frame, settings = table(), {"models": ["svr", "gp", "ann"], "options": {"ann": {"max_epochs": 5}}}
    before = first_fold(compare(frame, **settings))
    spoiled = before["row"].iloc[0]
    frame.loc[spoiled - 1] = 1e4  # It would move any mean or SD that saw it.
    after = first_fold(compare(frame, **settings))
    others = before["row"] != spoiled
    np.testing.assert_allclose(after["predicted"][others], before["predicted"][others], rtol=1e-12)


@pytest.mark.parametrize("tuning", ["light", "ga", "optuna"])
def test_tuning_and_the_choice_of_model_see_no_test_row(tuning):
    budget = {"trials": 7, "ga": {"population": 4, "generations": 2}}
    before, after = after_spoiling_the_test_responses(models=["svr", "linear"], tuning=tuning, **budget)
    assert "auto" in set(before["model"])
    np.testing.assert_array_equal(after["predicted"], before["predicted"])


def test_tuning_without_nesting_does_see_them_and_the_note_says_so():
    settings = {"models": ["svr"], "tuning": "optuna", "trials": 7, "nested": False}
    before, after = after_spoiling_the_test_responses(**settings)
    assert (after["predicted"] != before["predicted"]).any()
    results = mw.Study(table(), responses=["y"], compare=settings, jobs=1, progress=False).run(only="compare")
    assert "optimistic" in results.tables["scores"].note


@pytest.mark.parametrize("protocol", ["k-fold", "hold-out", "train-validation-test"])
def test_early_stopping_sees_no_test_row(protocol):
    options = {"dnn": {"layers": [8], "dropout": 0.0, "max_epochs": 30, "patience": 2, "learning_rate": 0.05}}
    before, after = after_spoiling_the_test_responses(models=["dnn"], options=options, protocol=protocol)
    assert "dnn" in set(before["model"])
    np.testing.assert_array_equal(after["predicted"], before["predicted"])


def test_replicates_of_pure_noise_earn_no_score():
    random = np.random.default_rng(0)
    frame = table(40).assign(y=random.normal(size=40)).loc[np.repeat(np.arange(40), 3)].reset_index(drop=True)
    frame["y"] += random.normal(0, 0.05, 120)
    folds = KFold(5, shuffle=True, random_state=0)
    assert (
        cross_val_score(ExtraTreesRegressor(20, random_state=0), frame[[*"abc"]], frame["y"], cv=folds).mean()
        > 0.8
    )
    honest = compare(frame, models=["extra-trees", "gp"])
    assert honest.metrics["r2"].max() < 0.1 and not honest.predictor.models["y"].skilful
    leaky = compare(frame, models=["extra-trees"], grouped=False)
    status = [each.checks.set_index("check").loc["shuffled_control", "status"] for each in (honest, leaky)]
    assert status == ["pass", "fail"]


def test_choosing_among_many_models_on_noise_earns_no_score():
    scores = []
    for seed in range(6):
        frame = table(30, seed).assign(y=np.random.default_rng(seed + 50).normal(size=30))
        scores.append(
            compare(frame, models=["linear", "svr", "rf"]).metrics.set_index("model").loc["auto", "r2"]
        )
    assert np.mean(scores) < 0
