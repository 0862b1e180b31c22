import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright.models.intervals import Band
from mixwright.report.source import findings_text
from mixwright.stages.compare.bad_cells import bad_cells
from mixwright.stages.compare.scales import limits_of
from mixwright.stats.accuracy import least_usable_r2
from samples import quick_study, synthetic

GP = {"models": ["gp"]}


def box(frame, count=500):
    return pd.DataFrame(
        np.random.default_rng(0).uniform(frame.min(), frame.max(), (count, frame.shape[1])),
        columns=frame.columns,
    )


def test_a_life_that_spans_decades_is_modelled_explained_and_stored_on_the_log_scale(tmp_path):
    frame = synthetic("fatigue-life")
    quick_study(frame, ["Cycles"], compare=GP).run(tmp_path / "out", only="explain", formats="none")
    results = mw.load(tmp_path / "out")
    predicted, e = results.predict(box(frame.iloc[:, :3])), results.explanation("Cycles")
    below, above = predicted.Cycles - predicted["Cycles low"], predicted["Cycles high"] - predicted.Cycles
    assert (predicted["Cycles low"] > 0).all() and (above > below).mean() > 0.9
    assert e.scale == "log" and e.heading("Cycles") == "Cycles, log scale"
    np.testing.assert_allclose(np.exp(e.predictions), results.predict(e.data).Cycles)
    assert "falls with Strain" in " ".join(findings_text(results.document()).split())


@pytest.mark.parametrize(
    ("name", "response", "high"),
    [("yield-over-100", "Yield (%)", 100), ("negative-recipe", "Bleeding", np.inf)],
)
def test_no_prediction_interval_or_curve_passes_a_limit_that_the_data_show(name, response, high):
    frame = synthetic(name).iloc[:, :4]
    results = quick_study(frame, [response], compare=GP).run(only="explain")
    assert (
        results.scales.fillna(np.inf).loc[0, ["low", "high"]].tolist() == [0, high]
        and results.scales.censored[0] > 10
    )
    values = [
        results.predict(box(frame.iloc[:, :3])).filter(like=response),
        results.partial_dependence[["low", "mean", "high"]],
    ]
    assert all(0 <= own.min(axis=None) <= own.max(axis=None) <= high for own in values)
    assert results.explanation(response).scale == "uncensored"


@pytest.mark.parametrize(
    ("name", "y", "keys", "limits"),
    [
        ("Elongation (%)", np.linspace(20, 93, 40), {}, (0, np.inf)),
        ("Conversion (%)", np.linspace(20, 93, 40), {}, (0, 100)),
        ("Density (%)", 100 - np.geomspace(0.1, 9, 40), {}, (0, 100)),
        ("Flow", np.maximum(20, np.linspace(10, 70, 40)), {}, (20, np.inf)),
        ("Score", np.repeat(np.arange(3.0, 8), 8), {}, (0, np.inf)),
        ("Shift", np.linspace(-1, 5, 40), {}, (-np.inf, np.inf)),
        ("Conversion (%)", np.linspace(20, 93, 40), {"range": [-np.inf, np.inf]}, (-np.inf, np.inf)),
    ],
)
def test_limits_come_from_the_study_or_from_evidence(name, y, keys, limits):
    spec = quick_study(pd.DataFrame({"x": range(40), name: y}), {name: keys}).dataset.spec
    scale = limits_of(spec, name, y, np.arange(40))
    assert (scale.low, scale.high) == limits


def test_an_infinite_range_survives_storage(tmp_path):
    study = quick_study(synthetic("rounded-mixture"), {"y": {"range": [0, np.inf]}})
    study.run(tmp_path / "out", only="describe", formats="none")
    assert mw.load(tmp_path / "out").dataset.spec.responses["y"].range == [0, np.inf]


@pytest.mark.parametrize(
    ("keys", "words"),
    [({"transform": "log"}, "needs values above 0"), ({"range": [0, 50]}, "outside its range")],
)
def test_a_scale_that_the_data_contradict_is_refused(keys, words):
    with pytest.raises(mw.MixwrightError, match=words):
        quick_study(synthetic("yield-over-100"), {"Yield (%)": keys}).compare()


def test_a_papers_protocol_gets_no_scale_and_no_limit():
    study = quick_study(
        synthetic("fatigue-life"), ["Cycles"], compare={"models": ["linear"], "safeguards": False}
    )
    assert study.compare().scales.loc[0, ["transform", "low"]].dropna().tolist() == ["none"]


def test_intervals_hold_at_both_ends_where_errors_grow_and_lean():
    random = np.random.default_rng(0)
    predicted, one = random.uniform(1, 10, (2, 1000)), np.ones(1000)
    errors = predicted * (random.lognormal(0, 0.4, (2, 1000)) - 1)
    band = Band.calibrate(errors[0], predicted[0], one, 0.9, 1000, 999)
    low, high = band.quantile(np.array([[0.05], [0.95]]), predicted[1], one) - predicted[1]
    inside = (low <= errors[1]) & (errors[1] <= high)
    assert all(0.85 < inside[fifth].mean() < 0.96 for fifth in (predicted[1] < 2.8, predicted[1] > 8.2))
    assert (high > -1.2 * low).mean() > 0.9


def test_the_verdict_needs_a_useful_r2_and_more_from_fewer_runs():
    assert least_usable_r2(10_000) == 0.2
    assert least_usable_r2(8) == pytest.approx(0.7067**2, abs=1e-4)  # The tabulated critical r for 6 df.


def test_rows_with_gaps_are_learnt_from_and_only_complete_ones_are_scored():
    frame = synthetic("gaps-in-factors")
    results = quick_study(frame, ["y"], compare=GP).run(only="compare")
    used = results.metrics.set_index("model").loc["auto"]
    assert used.r2 > 0.9 and used.n == len(frame.dropna()) and results.scales.filled[0] > 50
    assert "with the gaps filled" in " ".join(findings_text(results.document()).split())


def test_a_slipped_point_in_a_factor_stops_the_run_until_it_is_accepted():
    frame = synthetic("slipped-decimal")
    with pytest.raises(mw.MixwrightError, match=r'"Water" is 18.8 in row 8.*188 would fit.*Water = \[18.8\]'):
        quick_study(frame, ["Strength"]).compare()
    assert not list(bad_cells(quick_study(frame, ["Strength"], accept={"Water": [18.8]}).dataset))


@pytest.mark.parametrize("name", ["slipped-decimal", "ccd-no-model", "categories-no-model"])
@pytest.mark.parametrize("spoil", [lambda y: y / 10, lambda y: y * 10, lambda y: -999])
def test_a_response_that_the_other_runs_contradict_is_found(name, spoil):
    frame = synthetic(name).replace(18.8, 188.0)
    frame.iloc[-2, -1] = spoil(frame.iloc[-2, -1])
    found = bad_cells(quick_study(frame, list(frame)[-1:]).dataset)
    assert [cell.row for cell in found] == [len(frame) - 1]


def test_a_discovery_that_nothing_contradicts_and_a_logarithmic_series_pass():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"Dose": [0.001, 0.01, 0.1, 1, 1, 1, 10, 10, 100, 1000], "x": random.random(10)})
    assert not list(bad_cells(quick_study(frame.assign(y=random.lognormal(0, 2, 10)), ["y"]).dataset))
