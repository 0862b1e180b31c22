import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression, Ridge
from statsmodels.stats.multitest import multipletests

import mixwright as mw
from mixwright.stages.compare.scoring import blend_weights
from mixwright.stats.accuracy import compare_errors, corrected_t_test


def table(rows=80, noise=0.2, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((rows, 3)), columns=[*"abc"])
    return frame.assign(y=5 + 3 * frame["a"] + np.sin(6 * frame["b"]) + random.normal(0, noise, rows))


def study(frame, responses=("y",), estimators=None, **compare):
    settings = {"models": ["linear", "gp"], "repeats": 2, **compare}
    return mw.Study(
        frame, responses=list(responses), compare=settings, estimators=estimators, jobs=1, progress=False
    )


@pytest.fixture(scope="module")
def comparison():
    return study(table()).compare()


def test_scores_are_pooled_within_a_repeat_and_then_averaged(comparison):
    for model, rows in comparison.predictions.groupby("model"):
        repeats = [(each["measured"], each["predicted"]) for _, each in rows.groupby("repeat")]
        found = comparison.metrics.set_index("model").loc[model]
        peers = {
            "r2": metrics.r2_score,
            "rmse": metrics.root_mean_squared_error,
            "mae": metrics.mean_absolute_error,
            "mape": lambda *pair: 100 * metrics.mean_absolute_percentage_error(*pair),
            "p95": lambda measured, predicted: (measured - predicted).abs().quantile(0.95),
        }
        for key, peer in peers.items():
            assert found[key] == pytest.approx(np.mean([peer(*pair) for pair in repeats]))
        by_fold = [
            metrics.r2_score(f["measured"], f["predicted"]) for _, f in rows.groupby(["repeat", "fold"])
        ]
        assert found["r2_sd"] == pytest.approx(np.std(by_fold, ddof=1))


def test_a_folds_predictions_are_those_of_a_model_fitted_to_the_other_folds(comparison):
    frame, rows = table(), comparison.predictions.query("model == 'linear' and repeat == 2 and fold == 3")
    train, test = frame.drop(rows["row"] - 1), frame.loc[rows["row"] - 1]
    expected = LinearRegression().fit(train[[*"abc"]], train["y"]).predict(test[[*"abc"]])
    np.testing.assert_allclose(rows["predicted"], expected)


def test_the_corrected_t_test_matches_a_hand_calculation():
    # Mean 2 and variance 2.5, so t = 2 / sqrt((1/5 + 1/4) · 2.5).
    t, p = corrected_t_test(np.arange(5.0), 0.25)
    assert (t, p) == pytest.approx((1.885618, 2 * stats.t.sf(1.885618, 4)))


def test_one_split_gets_a_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 1, 30))
    assert compare_errors(first, second, np.arange(30))["p"] == pytest.approx(
        stats.ttest_rel(first[0] ** 2, second[0] ** 2).pvalue
    )


def test_pairs_are_adjusted_by_holms_method(comparison):
    pairs = comparison.pairwise
    assert len(pairs) == 10
    np.testing.assert_allclose(pairs["p_holm"], multipletests(pairs["p"], method="holm")[1])
    assert pairs.set_index(["first", "second"]).loc[("mean", "gp"), "p_holm"] < 0.001


def test_the_choice_blends_a_close_race_and_lets_a_clear_winner_stand_alone():
    # With 100 groups: 0.2 of the fitted weights (½, ½) and 0.8 of the favoured ones (¾, ¼).
    errors = np.array([[1.0, 0], [0, 1], [3, 3]])
    assert blend_weights(errors, np.array([3.0, 1, 1]), 100).tolist() == [0.7, 0.3, 0]
    assert blend_weights(np.array([[1.0, 1], [0.5, 0.5]]), np.array([6.0, 1]), 50).tolist() == [0, 1]
    assert blend_weights(np.zeros((3, 9)), np.ones(3), 9).sum() == pytest.approx(1)


def test_with_many_groups_the_weights_are_those_of_least_squares():
    # Independent errors with variances 1 and 4 are best weighted 4 to 1, whatever the favour.
    assert blend_weights(np.array([[1.0, 0], [0, 2]]), np.array([1.0, 900]), 10**6).tolist() == [0.8, 0.2]


def test_auto_passes_over_a_surface_that_is_erratic_between_the_studied_mixtures(slump):
    found = study(slump.iloc[:, 1:9], ["SLUMP(cm)"], models=["linear", "svr"], repeats=1).compare()
    assert found.metrics.set_index("model").loc["quadratic", "r2"] > 0
    assert found.choices.set_index("model").loc["quadratic", ["weight", "fold_weight"]].tolist() == [0, 0]


def test_intervals_cover_about_nine_in_ten_new_rows_for_every_model():
    new, covered = table(500, seed=99), []
    for seed in range(4):
        results = study(table(seed=seed), repeats=1).run(only="compare")
        predictions = [results.predict(new, model) for model in ("mean", "linear", "gp", "auto")]
        covered.append([new["y"].between(each["y low"], each["y high"]).mean() for each in predictions])
    assert ((np.mean(covered, axis=0) > 0.86) & (np.mean(covered, axis=0) < 0.96)).all()


def test_a_missing_response_drops_its_row_for_that_response_only_and_zero_makes_mape_undefined():
    frame = table().assign(z=lambda f: f["y"].round().mask(f.index < 30) - 6)
    frame.loc[70, "a"] = np.nan
    found = study(frame, ["y", "z"]).compare()
    auto = found.metrics.query("model == 'auto'").set_index("response")
    assert auto["n"].tolist() == [79, 49] and auto["mape"].isna().tolist() == [False, True]
    assert (found.predictions.groupby(["repeat", "row"])["fold"].nunique() == 1).all()


def test_too_few_settings_or_a_constant_response_is_reported_and_the_rest_goes_on():
    frame = table().assign(rare=lambda f: f["y"].where(f.index < 5), flat=2.0)
    found = study(frame, ["y", "rare", "flat"]).compare()
    reasons = found.not_modelled.set_index("response")["reason"]
    assert (
        list(found.models) == ["y"] and "5 independent" in reasons["rare"] and "same value" in reasons["flat"]
    )


class Broken(BaseEstimator):
    def fit(self, X, y):
        raise RuntimeError("no licence")

    def predict(self, X):
        return np.zeros(len(X))


def test_a_model_that_fails_is_reported_and_the_others_go_on():
    results = study(table(), estimators={"broken": Broken(), "ridge": Ridge()}).run(only="compare")
    assert set(results.metrics["model"]) == {"mean", "linear", "gp", "quadratic", "ridge", "auto"}
    assert results.not_modelled.to_numpy().tolist() == [["y", "broken", "it failed: no licence"]]
    assert "broken was left out for y, because it failed: no licence." in str(results.document().blocks)


def test_a_joint_model_is_scored_for_each_response():
    frame = table().assign(z=lambda f: (-2 * f["a"]).mask(f.index < 9))
    found = study(
        frame, ["y", "z"], models=["bp"], use="bp", options={"bp": {"max_epochs": 300}}, repeats=1
    ).compare()
    assert found.predictor.models["z"].predict(np.array([[0.1, 0.5, 0.5], [0.9, 0.5, 0.5]])).argmax() == 0
    assert found.metrics.query("model == 'bp'")["n"].tolist() == [80, 71]
    assert set(found.losses["response"]) == {""}
