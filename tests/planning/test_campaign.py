"""The report's account of a made-up campaign, against sums by hand."""

import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright.report.source import findings_text

STUDY = """
data = "week-*.csv"
synthetic = true
effort = "quick"
[compare]
models = ["linear"]
[factors]
x = { min = 0, max = 10 }
[responses]
y = { goal = "max", unit = "MPa" }
z = { max = 8.2 }
"""


def study(folder, *weeks, **keys):
    """y peaks at x = 9, but the limit on z = x stops a run at 8.2."""
    (folder / "study.toml").write_text(STUDY)
    for k, x in enumerate(map(np.array, weeks), start=1):
        pd.DataFrame({"x": x, "y": 100 - (x - 9) ** 2, "z": x}).to_csv(folder / f"week-{k}.csv", index=False)
    return mw.Study(folder / "study.toml", jobs=1, progress=False, **keys)


def test_the_best_run_keeps_the_limit_and_a_finished_campaign_is_told_so(tmp_path):
    weeks = [0, 2, 4, 6, 10], [5, 7, 9], [8, 8.15]
    study(tmp_path, *weeks).run(tmp_path / "out", only="campaign", formats="none")
    results = mw.load(tmp_path / "out")
    assert results.campaign_best.best.tolist() == pytest.approx([91, 96, 100 - 0.85**2])
    assert results.campaign_batches[["runs", "met"]].to_numpy().tolist() == [[5, 4], [3, 2], [2, 2]]
    text = findings_text(results.document()).replace("\xa0", " ").replace("\n", " ")
    assert "the best measured y is 99.3 MPa, from week-3.csv, against 91 MPa" in text
    assert "More runs are unlikely to pay" in text


def test_a_batch_is_forecast_without_its_own_results_and_an_early_campaign_should_go_on(tmp_path):
    first = study(tmp_path, [0, 1, 2, 3], [2.5, 4]).stage("campaign")
    assert first.chance_of_gain > 0.6 and first.next_runs == 2
    pd.read_csv(tmp_path / "week-2.csv").eval("y = y + 30").to_csv(tmp_path / "week-2.csv", index=False)
    second = mw.Study(tmp_path / "study.toml", jobs=1, progress=False).stage("campaign")
    assert second.forecasts.predicted.tolist() == first.forecasts.predicted.tolist()
    assert second.accuracy.bias[0] == pytest.approx(first.accuracy.bias[0] - 30)
    assert second.accuracy.inside[0] == 0


def test_two_goals_have_a_front_and_its_hypervolume(tmp_path):
    results = study(tmp_path, [1, 5, 9], [3, 10], responses={"z": {"goal": "min"}}).run(only="campaign")
    # Scaled, the runs within the limit lie at (1, 0), (0.25, 4/9) and then (0.5625, 2/9).
    first = 0.1 * 1.1 + 0.75 * (1.1 - 4 / 9)
    assert results.campaign_batches.hypervolume.tolist() == pytest.approx([first, first + 0.4375 * 2 / 9])
    assert results.campaign_batches.front.tolist() == [2, 3]
    assert len(results.figures["campaign-progress"].figure().axes) == 3


def test_one_file_is_no_campaign_and_the_report_says_nothing_of_one(tmp_path):
    alone = study(tmp_path, [0, 2, 4])
    results = alone.run(only=["describe", "campaign"])
    assert list(results.contents.stages) == ["describe"] and not results.info["skipped"]
    with pytest.raises(mw.MixwrightError, match="two or more files"):
        alone.stage("campaign")
