from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mixwright.report.source import findings_text
from samples import quick_study, synthetic

FEW = {"models": ["linear"]}


def auto(comparison):
    return comparison.metrics.set_index("model").loc["auto"]


@pytest.mark.parametrize(("name", "press_r2"), [("bbd-no-model", 0.986), ("ccd-no-model", 0.999)])
def test_a_textbook_design_scores_its_predicted_r2_with_the_centre_held_out_run_by_run(name, press_r2):
    frame = synthetic(name)
    result = quick_study(frame, ["Yield"], compare=FEW, seed=4).compare()
    assert result.metrics.set_index("model").r2["quadratic"] == pytest.approx(press_r2, abs=6e-4)
    assert auto(result).skilful and auto(result).r2 == pytest.approx(press_r2, abs=0.01)
    assert result.split_settings == 1
    assert sorted(result.predictions.query("model == 'auto'").row) == list(range(1, len(frame) + 1))


def test_the_centre_is_predicted_where_it_was_measured():
    frame = synthetic("ccd-centre-missed")
    model = quick_study(frame, ["y"], compare=FEW).compare().predictor.models["y"]
    assert model.predict(np.full((1, 4), 50.0))[0] == pytest.approx(80, abs=1)


def test_a_trial_of_categories_is_scored_on_replicates_of_known_levels():
    results = quick_study(synthetic("categories-no-model"), ["Strength"], compare=FEW).run(only="compare")
    predicted = results.predict(pd.DataFrame({"Binder": ["MixJ"]})).iloc[0]
    assert predicted["Strength"] == pytest.approx(56, abs=1) and predicted["Strength high"] < 58
    assert "held out one at a time" in results.tables["scores"].note


def test_a_stated_group_is_never_split():
    frame = synthetic("bbd-no-model")
    result = quick_study(frame, ["Yield"], compare=FEW, group=["Temp", "Time", "pH"]).compare()
    assert (result.split_settings, auto(result).groups) == (0, 13)


def test_replicates_of_a_design_are_runs_so_its_tests_are_the_textbook_ones():
    result = quick_study(synthetic("bbd-no-model"), ["Yield"]).describe()
    anova = result.anova.set_index("source")
    f = anova.ms["square"] / anova.ms["residual"]
    assert anova.p["square"] == pytest.approx(stats.f.sf(f, 3, 7)) and anova.p["square"] < 1e-8
    np.testing.assert_allclose(result.coefficients.df, 7)


def test_a_saturated_design_gets_its_effects_and_lenths_test():
    frame = pd.DataFrame(product([-1, 1], repeat=4), columns=list("abcd"))
    frame["e"] = frame.prod(axis=1)
    frame["y"] = 5 * frame.a + np.random.default_rng(0).normal(size=16)
    results = quick_study(frame, ["y"]).run(only="describe")
    effects = results.coefficients[1:]
    sizes = effects.estimate.abs()
    assert len(effects) == 15 and effects.estimate.iloc[0] == pytest.approx(frame.a @ frame.y / 16)
    assert effects.se.iloc[0] == pytest.approx(1.5 * sizes[sizes < 2.5 * 1.5 * sizes.median()].median())
    assert results.anova.p.isna().all() and "saturated" in findings_text(results.document())


def test_rounded_thirds_give_what_exact_ones_do():
    rounded = synthetic("rounded-mixture")
    exact = rounded.assign(**{name: (rounded[name] * 0.03).round() / 0.03 for name in "ABC"})
    runs = [quick_study(frame, ["y"], compare=FEW).run(only="describe,explain") for frame in (rounded, exact)]
    curves = [each.partial_dependence["mean"] for each in runs]
    np.testing.assert_allclose(*curves, atol=0.05)
    assert curves[0].between(9, 31).all() and np.isinf(runs[0].inflation.vif).all()
    assert runs[0].effects.set_index("factor")["shape"][["A", "C"]].tolist() == ["rises", "falls"]


def test_blocks_are_allowed_for_and_do_not_flatter_the_verdict():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(product("pqr", [0, 1, 2], [0, 1, 2]), columns=["Day", "a", "b"])
    day = frame.Day.map({"p": -20, "q": 0, "r": 20})
    frame = frame.assign(
        y=50 + 3 * frame.a + day + random.normal(0, 0.3, 27), z=50 + day + random.normal(size=27)
    )
    results = quick_study(frame, ["y", "z"], block="Day", compare=FEW).run(only="describe,compare")
    used = results.metrics.query("model == 'auto'").set_index("response")
    assert used.skilful.to_dict() == {"y": True, "z": False} and used.rmse["y"] < 0.6
    assert results.predict(pd.DataFrame({"a": [1], "b": [1]})).y[0] == pytest.approx(53, abs=0.4)
    blocks = results.anova.query("response == 'y' and source == 'block'").iloc[0]
    assert blocks.ss == pytest.approx(9 * ((frame.groupby("Day").y.mean() - frame.y.mean()) ** 2).sum())


def test_pure_noise_seldom_gets_a_usable_model():
    design, noise = synthetic("bbd-no-model").iloc[:, :3], np.random.default_rng(0).normal(size=(17, 8))
    frame = design.join(pd.DataFrame(noise).add_prefix("y"))
    metrics = quick_study(frame, list(frame)[3:], compare={"models": ["mean"]}).compare().metrics
    assert not metrics.query("model == 'auto'").skilful.any()


def test_a_design_that_gains_a_few_runs_is_still_modelled_as_one():
    frame = synthetic("bbd-no-model")
    numbers = frame.to_numpy(dtype=float)
    added = np.random.default_rng(0).dirichlet(np.full(len(frame), 0.2), 5) @ numbers
    longer = pd.DataFrame(np.vstack([numbers, added]), columns=frame.columns)
    assert quick_study(longer, [frame.columns[-1]], compare=FEW).compare().small_design


def test_a_response_that_is_the_product_of_three_measurements_fails_the_leak_check():
    frame = pd.DataFrame(
        np.random.default_rng(0).uniform(1, 2, (40, 4)).round(3), columns=["Heat", "Jsc", "Voc", "FF"]
    )
    checks = quick_study(frame.eval("PCE = Jsc * Voc * FF").round(3), ["PCE"], compare=FEW).compare().checks
    assert "Jsc, Voc, FF" in checks.set_index("check").loc["leaking_factor"].tolist()
