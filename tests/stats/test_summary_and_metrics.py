import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as sk

from mixwright import MixwrightError, describe, metrics
from mixwright.stats.pairs import holm


def test_the_summary_equals_rs(mixes, r):
    mixes.loc[::7, "flow"] = np.nan
    theirs = r(
        mixes, "t(sapply(d, function(x) {x <- na.omit(x); c(length(x), mean(x), sd(x), quantile(x))}))"
    )
    ours = describe(mixes)
    assert_allclose(ours[["n", "mean", "sd", "min", "q1", "median", "q3", "max"]], theirs, rtol=1e-12)
    assert ours.set_index("variable")["missing"]["flow"] == 15


def test_awkward_columns_are_summarised_and_text_is_left_out():
    frame = pd.DataFrame(
        {
            "constant": [0.1] * 3,
            "empty": np.nan,
            "once": pd.array([None, 2, None], dtype="Int64"),
            "yes": [True, False, True],
            "text": list("abc"),
            7: [1e9 + 1, 1e9 + 2, 1e9 + 3],
        }
    )
    summary = describe(frame).set_index("variable")
    assert summary["n"].to_dict() == {"constant": 3, "empty": 0, "once": 1, "yes": 3, "7": 3}
    assert_allclose(summary["sd"], [0, np.nan, np.nan, 3**-0.5, 1], atol=0)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"a": ["x"]}), 'something else: "a"'),
        (pd.DataFrame({"a": [1, np.inf]}), '"a" holds an infinite'),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), 'named "a"'),
        ("data.csv", "mixwright.read"),
    ],
)
def test_a_table_that_cannot_be_summarised_is_refused_with_the_cause(frame, message):
    with pytest.raises(MixwrightError, match=message):
        describe(frame)


def test_metrics_equal_scikit_learns(mixes):
    y, guess = mixes["strength"], mixes["strength"] * 0.9 + mixes["sp"]
    ours, sizes = metrics(y, guess).iloc[0], (y - guess).abs()
    expected = {
        "n": 103,
        "r2": sk.r2_score(y, guess),
        "rmse": sk.root_mean_squared_error(y, guess),
        "mae": sk.mean_absolute_error(y, guess),
        "mape": 100 * sk.mean_absolute_percentage_error(y, guess),
        "bias": guess.mean() - y.mean(),
        "p50": sizes.median(),
        "p90": sizes.quantile(0.9),
        "p95": sizes.quantile(0.95),
        "max": sk.max_error(y, guess),
    }
    assert ours.to_dict() == pytest.approx(expected)


def test_undefined_scores_are_nan():
    assert np.isnan(metrics([0, 1], [1, 1])["mape"][0])
    assert np.isnan(metrics([0.1] * 3, [1, 2, 3])["r2"][0])


def test_tables_are_matched_by_name_and_arrays_by_position():
    measured = pd.DataFrame({"a": [1, 2], "b": [10, 20]})
    predicted = pd.DataFrame({"b": [12, 22], "b low": 0, "a": [2, 3]})
    assert metrics(measured, predicted)[["response", "bias"]].to_numpy().tolist() == [["a", 1], ["b", 2]]
    assert metrics(measured, measured.to_numpy() + 1)["bias"].tolist() == [1, 1]
    assert metrics([1, 2], np.array([[2], [3]]))["rmse"].tolist() == [1]


@pytest.mark.parametrize(
    ("measured", "predicted", "message"),
    [
        ([1, 2, 3], [1, 2], "3 measured values but 2"),
        ([1, 2], [1, np.nan], "predicted values must all be finite numbers, but row 2"),
        ([1, "x"], [1, 2], 'row 2 holds "x"'),
        ([], [], "at least one row"),
        (1, 1, "vector or a table"),
        (pd.Series([1, 2]), pd.Series([2, 1], index=[1, 0]), "different pandas indexes"),
        (pd.DataFrame({"a": [1], "b": [1]}), pd.DataFrame({"a": [1], "c": [1]}), "same name"),
    ],
)
def test_values_that_do_not_pair_up_are_refused(measured, predicted, message):
    with pytest.raises(MixwrightError, match=message):
        metrics(measured, predicted)


def test_holm_equals_rs_and_skips_nan(r):
    p = pd.DataFrame({"id": range(6), "p": [0.04, np.nan, 0.001, 0.04, 0.7, 0.02]})
    assert_allclose(holm(p["p"]), r(p, 'data.frame(p = p.adjust(d$p, "holm"))')["p"])


def test_importing_the_statistics_leaves_statsmodels_alone():
    code = "import sys, mixwright.stages.describe.compute; sys.exit('statsmodels' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
