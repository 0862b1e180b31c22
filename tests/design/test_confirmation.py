import numpy as np
import pandas as pd
import pytest

from design.known import cube, study
from mixwright import MixwrightError, metrics
from mixwright.figures.confirmation import confirmation_plot
from mixwright.stages.classical.figures import outside_parity
from mixwright.stages.classical.tables import outside_table
from mixwright.stages.design.compute import design_study
from mixwright.stages.design.confirmation import confirm, lab_sheet
from mixwright.tables.designs import confirmation_table
from mixwright.workers import Workers

FUNCTIONS = {"y": lambda X: 10 * X[:, 0], "z": lambda X: X[:, 0] + X[:, 1]}
SHEET = pd.DataFrame(
    {"x1": [0.5, 0.5, 0.5, 2, 0.1], "x2": 0.5, "y": [3.5, 4.5, 5.5, 0, np.nan], "z": [1, *[np.nan] * 4]}
)


@pytest.fixture(scope="module")
def fitted():
    return study(cube(2), FUNCTIONS, responses={"y": {"goal": "max"}, "z": {"goal": "min"}})


def test_replicates_give_their_hand_values(fitted):
    frame = confirm(*fitted, SHEET)
    assert frame[["recipe", "response", "n", "n_inside"]].to_numpy().tolist() == [
        [1, "y", 3, 2],
        [2, "y", 1, 0],
        [1, "z", 1, 1],
    ]
    first = frame.loc[0, ["predicted", "low", "high", "mean", "sd", "relative_error"]]
    assert first.tolist() == pytest.approx([5, 4, 6, 4.5, 1, 0.5 / 4.5])
    assert frame["inside"].tolist() == [True, False, True]
    assert frame["extrapolated"].tolist() == [False, True, False]
    assert np.isnan(frame.loc[1, "relative_error"])


def test_an_outside_table_is_scored_by_its_single_measurements(fitted):
    sheet = pd.DataFrame({"x1": [0.5, 0.5, 0.5, 0.2, 0.9], "x2": 0.5, "y": [3.5, 4.5, 5.5, 2.5, 7]})
    scores, shared = confirm(*fitted, sheet, scores=True), ["n", "r2", "rmse", "mae", "mape", "bias"]
    assert scores.loc[0, shared].tolist() == pytest.approx(
        metrics(sheet["y"], 10 * sheet["x1"]).loc[0, shared].tolist()
    )
    assert scores.loc[0, ["within_20", "coverage"]].tolist() == [3 / 5, 3 / 5]
    assert "60.0" in outside_table(fitted[0].spec, scores, 0.9).to_markdown()
    points = outside_parity(fitted[0].spec, confirm(*fitted, sheet), scores).figure().axes[0].collections[0]
    assert points.get_offsets().tolist() == [[4.5, 5], [2.5, 2], [7, 9]]
    assert confirm(*fitted, SHEET, scores=True)[["mape", "r2"]].isna().to_numpy().tolist() == [
        [True, False],
        [False, True],
    ]


def test_the_denominator_can_be_the_prediction_and_is_named(fitted):
    frame = confirm(*fitted, SHEET, "predicted")
    assert frame.loc[0, "relative_error"] == pytest.approx(0.1)
    assert "/ |predicted|" in confirmation_table(fitted[0], frame).note


def test_the_lab_sheet_comes_back_through_a_file(fitted, tmp_path):
    designs = design_study(*fitted, Workers())
    sheet = lab_sheet(fitted[0], designs)
    assert sheet[["y", "z"]].isna().all(axis=None)
    sheet.assign(y=10 * sheet["x1"] + [-0.1, 0, 0.1] * 3).to_csv(tmp_path / "confirm.csv", index=False)
    frame = confirm(*fitted, tmp_path / "confirm.csv")
    assert frame["role"].tolist() == ["balanced", "best y", "best z"]
    assert frame["predicted"].tolist() == designs.designs["y"][:3].tolist()
    assert frame["sd"].tolist() == pytest.approx([0.1] * 3)
    assert "Highest y" in confirmation_table(fitted[0], frame).to_markdown()
    labels = confirmation_plot(fitted[0].spec, frame).figure().axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == ["Balanced", "Highest y", "Lowest z"]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SHEET.assign(y=np.nan, z=np.nan), "no measurement"),
        (SHEET[["x1", "x2"]], "no measurement"),
        (SHEET.assign(x2=[1, np.nan, 1, 1, 1]), 'Row 2 .* no "x2"'),
        (SHEET.drop(columns="x1"), "x1"),
    ],
)
def test_a_sheet_that_cannot_be_used_says_why(fitted, sheet, message):
    with pytest.raises(MixwrightError, match=message):
        confirm(*fitted, sheet)
