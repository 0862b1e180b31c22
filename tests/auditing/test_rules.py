"""Each rule fires, stays silent and declines to judge, in the layouts that authors use."""

import pandas as pd
import pytest

from mixwright import MixwrightError, audit, correlations
from mixwright.auditing.printed import parse
from mixwright.tables.audit import audit_table

YES, NO, UNSURE = "agrees", "disagrees", "cannot tell"
SUMMARY = "Variable,Mean,SD,Min,Max / Strength (MPa),40.0,10.0,15.0,65.0 / Flow (cm),50.0,20.0,5.0,95.0"


@pytest.fixture
def verdicts(tmp_path):
    """The verdicts of one check on CSV tables whose lines are parted by " / "."""

    def run(check, *tables):
        paths = [tmp_path / f"{k}.csv" for k in range(len(tables))]
        for path, text in zip(paths, tables, strict=True):
            path.write_text(text.replace(" / ", "\n"), encoding="utf-8")
        found = audit(*paths)
        return found.loc[found["check"] == check, "verdict"].tolist()

    return run


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("0.150", 0.1495, 0.1505),
        ("−.72**", -0.725, -0.715),
        ("170", 169.5, 170.5),
        ("12300", 12250, 12350),
        ("1.2 × 10⁻³", 0.00115, 0.00125),
        ("5.9%", 5.85, 5.95),
        ("1.5 ± 0.2", 1.45, 1.55),
        ("1.5 (0.2)", 1.45, 1.55),
    ],
)
def test_a_number_stands_for_its_rounding_interval(text, low, high):
    assert (parse(text).low, parse(text).high) == pytest.approx((low, high))


@pytest.mark.parametrize("text", ["-3–7.5", "−3~7.5", "-3 to 7.5", "[-3, 7.5]", "-3-7.5"])
def test_a_range_is_read_in_each_spelling(text):
    assert (parse(text).value, parse(text).upper.value) == (-3, 7.5)


@pytest.mark.parametrize(
    "table",
    [
        "Model,R²,RMSE,MAE / RF,0.90,2.0,2.4 / SVR,0.80,3.0,3.04",
        "Metric,RF,SVR / R2,0.90,0.80 / RMSE,2.0,3.0 / MAE,2.4,3.04",
        "Model,Metric,Value / RF,RMSE,2.0 / RF,MAE,2.4 / SVR,RMSE,3.0 / SVR,MAE,3.04",
        "Model,RMSE_train,MAE_train,RMSE_test,MAE_test / RF,2.0,2.4,3.0,3.04",
        ",Training,,Testing, / Model,RMSE,MAE,RMSE,MAE / RF,2.0,2.4,3.0,3.04",
        "Model,RMSE (MPa),MAE (MPa) / RF,2.0 ± 0.3,2.4 ± 0.2 / SVR,3.0 ± 0.1,3.04 ± 0.4",
        "Model;RMSE;MAE / RF;2,0 ± 0,3;2,4 / SVR;3,0 ± 0,1;3,04",
        "Model,MSE,Mean absolute error / RF,4.0,2.4 / SVR,9.2,3.04",
    ],
)
def test_mae_above_rmse_is_found_in_any_layout_but_not_within_rounding(verdicts, table):
    assert verdicts("MAE ≤ RMSE", table) == [NO, YES]


def test_spreads_changes_and_other_units_are_not_taken_for_scores(verdicts):
    assert verdicts("MAE ≤ RMSE", "Fold,RMSE,MAE / Mean,2.0,1.5 / SD,0.1,0.3") == [YES]
    assert verdicts("MAE ≤ RMSE", "Model,RMSE,MAE,RMSE gain,MAE gain / RF,2.0,1.5,38,44") == [YES]
    assert verdicts("MAE ≤ RMSE", "Model,RMSE (MPa),MAE (%) / RF,2.0,5.5") == [UNSURE]


def test_r2_cannot_exceed_one_unless_it_is_in_per_cent(verdicts):
    assert verdicts("R² ≤ 1", "Model,R2,RMSE / RF,1.02,2.0 / SVR,1.00,2.1") == [NO, YES]
    assert verdicts("R² ≤ 1", "Model,R2,RMSE / RF,98.1,2.0") == [YES]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ("Response,R2,RMSE / Strength,0.960,2.00", [YES]),
        ("Response,R2,RMSE / Strength,0.960,1.20", [UNSURE]),
        ("Response,R2,RMSE,n / Strength,0.960,1.20,2000", [NO]),
        ("Response,R2,RMSE / Strength,0.960,0.32", [NO]),
        ("Response,R2,RMSE,n / Strength,0.960,0.32,20", [UNSURE]),
        ("Response,R2,RMSE,MAE / Strength,0.960,0.32,0.29", [UNSURE]),
        ("Response,R2,RMSE / Strength,0.960,8.00", [NO]),
        ("Response,R2,RMSE / Strength,1.00,2.00", [UNSURE]),
        ("Response,R2,RMSE / Strength,0.960,0.20 / Flow,0.990,0.10", [UNSURE, UNSURE]),
        ("Response,R2,RMSE / Strength (psi),0.960,290", [UNSURE]),
        ("Response,R2,RMSE (%) / Strength,0.960,25", [UNSURE]),
        ("Response,R2,RMSE / Strength (7 d),0.960,0.32", [UNSURE]),
        ("Model,Strength R2,Strength RMSE,Flow R2,Flow RMSE / RF,0.960,2.00,0.960,0.50", [YES, NO]),
        ("Model,R2,RMSE / Strength,, / RF,0.960,2.00 / Flow,, / RF,0.960,0.50", [YES, NO]),
        ("Metric,Strength,Flow / R2,0.960,0.960 / RMSE,2.00,0.50", [YES, NO]),
    ],
)
def test_the_implied_sd_allows_for_sampling_units_and_scaling(verdicts, scores, expected):
    assert verdicts("R² and RMSE against SD", scores, SUMMARY) == expected


def test_a_long_tail_excuses_a_small_implied_sd(verdicts):
    summary = "Variable,Mean,SD,Min,Max / Strength,8.0,10.0,0.1,90"
    assert verdicts("R² and RMSE against SD", "Response,R2,RMSE / Strength,0.960,0.32", summary) == [UNSURE]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("RF,0.95,1.0 / SVR,0.90,1.4", [YES]),
        ("RF,0.950,1.50 / SVR,0.940,1.40", [UNSURE]),
        ("RF,0.99,3.0 / SVR,0.90,1.0", [NO]),
        ("RF,0.95,2.00 / SVR,0.80,1.00", [NO]),
        ("RF [12],0.99,3.0 / SVR [13],0.90,1.0", []),
    ],
)
def test_rankings_by_r2_and_rmse_should_match_on_the_same_data(verdicts, rows, expected):
    assert verdicts("ranking by R² and RMSE", f"Model,R2,RMSE / {rows}") == expected


def test_two_responses_are_not_ranked_against_each_other(verdicts):
    assert verdicts("ranking by R² and RMSE", "Response,R2,RMSE / Strength,0.99,3.0 / Flow,0.90,0.1") == []


def test_equal_models_and_replicated_runs_are_not_accused(verdicts):
    scores = (
        "Response,Model,R2,RMSE / A,auto,0.9123,1.234 / A,GP,0.9123,1.234 / B,auto,0.8,5.1 / B,GP,0.7,6.2"
    )
    assert verdicts("repeated row", scores) == [UNSURE]
    runs = "Block,Run,Strength,Flow / I,a,31.25,41.75 / I,b,35.5,44.25 / II,c,31.25,41.75 / II,d,35.5,44.25"
    assert verdicts("repeated row", runs, SUMMARY) == []


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Run,Strength,Flow / 1,65.04,20 / 2,30,96", [YES, NO]),
        ("Property,Mix A,Mix B / Strength,14.0,30.0", [NO]),
        ("Run,Strength,Flow / 1,-1,20 / 2,0,30 / 3,1,40", [UNSURE, YES]),
        ("Run,Strength / 1,4100 / 2,5200 / 3,6100", [UNSURE]),
        ("Response,Rows,Terms / Strength,96,38 / Flow,96,38", []),
        ("Run,Strength (psi) / 1,4100 / 2,50", []),
        ("Run,Strength / 1,30 / 2,40 / 3,50 / SD,10", [YES]),
        ("Property,Predicted,Measured / Strength,66.0,67.0 / Flow,50,51", []),
    ],
)
def test_values_are_held_against_a_stated_range(verdicts, rows, expected):
    assert verdicts("value against range", rows, SUMMARY) == expected


def test_a_subsets_narrower_range_accuses_nobody(verdicts):
    subset = "Variable,Range / Strength,30–35"
    assert verdicts("value against range", "Run,Strength / 1,60 / 2,33", subset, SUMMARY) == [YES]


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("Variable,Mean,SD,Min,Max / a,5.0,4.9,0.0,10.0", YES),
        ("Variable,Mean,SD,Min,Max / a,5.0,6.0,0.0,10.0", UNSURE),
        ("Variable,n,Mean,SD,Min,Max / a,50,5.0,6.0,0.0,10.0", NO),
        ("Variable,n,Mean,SD,Min,Max / a,10,5.0,0.5,0.0,10.0", NO),
        ("Variable,Mean ± SD,Range / a,1.0 ± 4.9,0.0–10.0", NO),
        ("Statistic,a / Mean,5.0 / Std. Dev.,8.0 / Minimum,0.0 / Maximum,10.0", NO),
    ],
)
def test_an_sd_must_be_possible_for_its_range(verdicts, summary, expected):
    assert verdicts("SD against range", summary) == [expected]


def test_statistics_must_be_in_order(verdicts):
    assert verdicts("order of statistics", "Variable,Min,Mean,Max / a,1,2,3 / b,1,9,3") == [YES, NO]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (",a,b,c / a,1,0.9,0.9 / b,0.9,1,-0.9 / c,0.9,-0.9,1", [NO]),
        (",a,b,c / a,1,, / b,.90**,1, / c,.90**,.10,1", [NO]),
        ("Variable,1,2,3 / 1. Slump,—,, / 2. Flow,.9,—, / 3. Strength,.9,-.9,—", [NO]),
        (",Sl.,Fl.,St. / Slump,1,, / Flow,0.9,1, / Strength,0.9,-0.9,1", [NO]),
        ("x,y,r / a,b,0.9 / a,c,0.9 / b,c,-0.9", [NO]),
        ("x,y,Pearson,Spearman / a,b,0.9,0.9 / a,c,0.9,0.9 / b,c,-0.9,0.8", [NO, YES]),
        (",a,b,c / a,1,, / b,1.20,1, / c,0.1,0.2,1", [NO]),
        (",a,b,c / a,1,, / b,0.9,1, / c,0.9,0.6,1", [YES]),
        (",a,b,c / a,1,, / b,0.900,1, / c,0.900,0.600,1", [UNSURE]),
        (",a,b,c / a,1,0.95,0.95 / b,-0.02,1,0.01 / c,0.01,0.60,1", [YES, UNSURE]),
        (",a,b,c / a,1,-0.5,0.2 / b,0.5,1,0.3 / c,0.2,0.3,1", [NO, YES]),
    ],
)
def test_a_correlation_matrix_must_be_able_to_exist(verdicts, table, expected):
    assert verdicts("correlation matrix", table) == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "Mix,Predicted,Measured,Error (%) / a,11.00,10.00,10.0 / b,11.00,10.00,9.1 / c,11.00,10.00,8.0",
            [YES, YES, NO],
        ),
        ("Mix,Predicted,Actual,Error / a,11.00,10.00,1.00 / b,11.00,10.00,0.091", [YES, YES]),
        ("Mix,Predicted,Actual,Error / a,11.00,10.00,0.30", [UNSURE]),
        ("Mix,Predicted,Measured,Error (%) / a,11.00,10.00,9.52 / b,11.00,10.00,9.75", [UNSURE, NO]),
        ("Mix,Predicted,Measured,Error (%) / a,10.10,10.00 ± 0.50,4.0", [UNSURE]),
        ("Mix,Predicted,Measured,Error (%) / a,11,10,10 / b,9,10,10 / Average,10.0,10.0,10.0", [YES, YES]),
        (
            "Mix,Heat,Experimental,ANN,RE (%) / a,80,10.0,11.0,10 / b,90,20.0,19.0,-5 / c,70,10.0,10.2,7",
            [YES, YES, NO],
        ),
        ("Mix,Measured,RF predicted,RF error %,GP predicted,GP error % / a,10.0,11.0,10,12.0,10", [YES, NO]),
        (",Mix a,Mix b / Predicted,11.0,11.0 / Measured,10.0,10.0 / Relative error,10%,5%", [YES, NO]),
    ],
)
def test_an_error_may_use_either_denominator(verdicts, table, expected):
    assert verdicts("relative error", table) == expected


def test_every_sheet_of_a_workbook_is_audited(tmp_path):
    with pd.ExcelWriter(tmp_path / "paper.xlsx") as book:
        pd.DataFrame({"Response": ["Flow"], "R2": 0.961, "RMSE": 0.5}).to_excel(
            book, sheet_name="T1", index=False
        )
        pd.DataFrame({"Variable": ["Flow"], "Mean": 90, "SD": 20.5}).to_excel(
            book, sheet_name="T2", index=False
        )
    found = audit(tmp_path / "paper.xlsx")
    assert found.loc[found["verdict"] == NO, "place"].tolist() == ["paper.xlsx [T1]: Flow"]


def test_frames_straight_from_pandas_agree_with_each_other(slump):
    found = audit(slump.describe(), slump.corr(), slump.head(), correlations(slump))
    assert set(found["verdict"]) == {YES}
    assert {"SD against range", "correlation matrix", "value against range"} <= set(found["check"])


def test_an_unknown_table_gets_the_headers_that_are_looked_for():
    unknown = pd.DataFrame({"Item": ["rate"], "Setting": [0.1]})
    with pytest.raises(MixwrightError, match=r"R2, RMSE, MAE.*Predicted, Measured"):
        audit(unknown)
    last = audit(pd.DataFrame({"RMSE": [2], "MAE": [1]}), unknown).iloc[-1]
    assert (last["place"], last["verdict"], "R2, RMSE, MAE" in last["note"]) == ("table 2", UNSURE, True)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ((), "at least one"),
        (([1],), "is a list"),
        (("no.csv",), "no file"),
        ((pd.DataFrame({"a": range(2001)}),), "up to 2,000"),
    ],
)
def test_what_is_no_table_is_refused(tables, message):
    with pytest.raises(MixwrightError, match=message):
        audit(*tables)


def test_the_table_puts_disagreements_first_and_counts_the_rest():
    found = audit(pd.DataFrame({"Model": ["a", "b"], "RMSE": [2.5, 2.5], "MAE": [1.5, 3.5]}))
    assert audit_table(found).frame["heading"].tolist() == ["Disagrees: MAE ≤ RMSE", "Agrees: MAE ≤ RMSE"]
    short = audit_table(found, agreements=False)
    assert (len(short.frame), short.note[:40]) == (1, "Disagrees: 1; cannot tell: 0; agrees: 1.")


def test_a_score_that_is_no_plain_number_is_named():
    found = audit(pd.DataFrame({"Model": [*"ABC"], "RMSE": ["1.20", "about 0.5", "2.00"], "MAE": "0.90"}))
    unread = found[found["printed"] == "about 0.5"]
    assert unread[["place", "verdict"]].to_numpy().tolist() == [["table 1: B, RMSE", UNSURE]]
