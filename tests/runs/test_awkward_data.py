"""Whole runs on awkward tables. Each gives the right result, or one message that names the cause."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright.models.intervals import Band
from mixwright.report.source import findings_text

FACTORS = {"A": {}, "B": {}, "C": {}}
GOALS = {"Y": {"goal": "max"}, "Z": {"goal": "min"}}
RUN = "run study.toml --out results --jobs 1 --format none"
LONG = "Compressive strength of the hardened specimen after twenty eight days of curing in lime water"


def table(rows=30, extra=0):
    random = np.random.default_rng(0)
    names = ["A", "B", *(f"F{k}" for k in range(extra))]
    frame = pd.DataFrame(random.uniform(10, 20, (rows, len(names))).round(1), columns=names)
    frame["C"] = np.resize(["lime", "slag"], rows)
    y = 2 * frame["A"] - (frame["B"] - 15) ** 2 / 3 + 4 * (frame["C"] == "slag")
    noise = random.normal(0, 0.5, (2, rows))
    return frame.assign(Y=(y + noise[0]).round(2), Z=(frame["A"] + frame["B"] + noise[1]).round(2))


def run(frame, **keys):
    keys = {"factors": FACTORS, "responses": GOALS, "design": {"generations": 5}} | keys
    return mw.Study(frame, effort="quick", jobs=1, progress=False, **keys).run()


def renamed(**names):
    factors, responses = ({names.get(k, k): v for k, v in role.items()} for role in (FACTORS, GOALS))
    return T.rename(columns=names), {"factors": factors, "responses": responses}


def prose(results):
    return " ".join(findings_text(results.document()).split())


T = table()
RUNS = {
    "a constant factor with a goal": (T.assign(K=5), {"factors": FACTORS | {"K": {"goal": "min"}}}),
    "constant and empty descriptors": (T.assign(D=0.1, E=np.nan), {"descriptors": ["D", "E"]}),
    "a level seen once": (T.assign(C=["rare", *T["C"][1:]]), {}),
    "fewer groups than folds": (T.assign(G=T.index % 8), {"group": "G", "compare": {"folds": 10}}),
    "more factors than rows": (table(10, 10), {"factors": list(table(10, 10).columns[:-2])}),
    "one factor": (T, {"factors": ["A"]}),
    "only categories": (T.assign(A=(T["A"] // 3).map("a{}".format), B=T["B"] > 15), {}),
    "responses on different rows": (T.assign(Y=T["Y"][:15], Z=T["Z"][15:]), {}),
    "a response in three rows": (T.assign(Z=T["Z"][:3]), {"responses": {"Y": {"goal": 30}, "Z": {}}}),
    "a response not yet measured": (T.assign(Z=np.nan), {"responses": {"Y": {"goal": 30}, "Z": {}}}),
    "a level not yet run": (
        T,
        {
            "factors": FACTORS | {"C": {"levels": ["ash", "lime", "slag"]}},
            "formulas": {"Cost": {"formula": "A + (C == 'ash')", "goal": "min"}},
        },
    ),
    "eight rows held out": (table(8), {"compare": {"protocol": "hold-out"}}),
    "nine rows in three parts": (table(9), {"compare": {"protocol": "train-validation-test"}}),
    "the mean in use": (T, {"compare": {"use": "mean"}}),
    "names like ours": renamed(A="row", B="model", C="response", Y="value", Z="predicted"),
    "a name like a measurement": renamed(A="Y measured", B="low", C="recipe", Z="mean"),
}
REFUSALS = {
    'Factor "B" has no values': (T.assign(B=np.nan), {}),
    '2 columns named "A"': (pd.concat([T, T["A"]], axis=1), {}),
    "must be finite": (T.assign(Y=[np.inf, *T["Y"][1:]]), {}),
    'recipes needs the name "role"': renamed(A="role"),
    'predictions needs the name "Y low"': (T.rename(columns={"Z": "Y low"}), {"responses": ["Y", "Y low"]}),
    'needs the name "extrapolated"': (T.assign(extrapolated=T["Z"]), {"responses": "extrapolated"}),
    "just one value": (T.assign(B=5), {"factors": FACTORS | {"B": {"goal": "min"}}, "responses": "Y"}),
    "formulas.F has min = 2 above": (T, {"formulas": {"F": {"formula": "A", "min": 2, "max": 1}}}),
    'For "Y", it has 3 independent runs': (T.assign(G=T.index % 3), {"group": "G"}),
    'For "Y", it has the same value': (T.assign(Y=0.1), {"responses": "Y"}),
}


@pytest.mark.parametrize("trait", RUNS)
def test_an_awkward_table_runs_through_to_recipes_and_their_confirmation(trait):
    frame, keys = RUNS[trait]
    results = run(frame, **keys)
    assert not re.search(r"(?i)\b(nan|inf)\b|∞", prose(results))
    factors, responses = list(results.dataset.spec.factors), list(results.comparison.models)
    if not all(model.skilful for model in results.comparison.predictor.models.values()):
        assert "a goal rests on" in prose(results) and "designs" not in results.frames
        return
    recipes = results.designs
    predicted = results.predict(recipes[factors + responses])
    assert predicted.columns.is_unique and predicted[factors].astype(str).equals(recipes[factors].astype(str))
    np.testing.assert_allclose(predicted[responses], recipes[responses])
    assert results.confirm(recipes[factors + responses])["inside"].all()


@pytest.mark.parametrize("words", REFUSALS)
def test_what_cannot_be_done_gets_a_message_that_names_the_cause(words):
    frame, keys = REFUSALS[words]
    with pytest.raises(mw.MixwrightError, match=words):
        run(frame, **keys).predict(frame)


@pytest.mark.parametrize(("scale", "offset"), [(1e-7, 0), (1e8, 0), (1, 1e9), (1e-5, 5.431)])
def test_a_responses_unit_changes_no_score_and_its_interval_prints_as_one(scale, offset):
    plain, moved = run(T), run(T.assign(Y=T["Y"] * scale + offset))
    np.testing.assert_allclose(moved.metrics["r2"], plain.metrics["r2"], atol=0.01)
    value, low, high = re.search(
        r"(.+?) \((.+?) to (.+?)\)", moved.tables["recipe"].frame["value"][0]
    ).groups()
    assert len({value, low, high}) == 3


def test_the_round_off_of_an_exact_fit_is_not_tested_like_an_error():
    checks = run(T.assign(Z=T["A"] * T["B"])).checks.set_index(["response", "check"])["status"]
    assert set(checks["Z"][["normal_residuals", "residual_trend"]]) == {"not applicable"}
    assert checks["Y", "normal_residuals"] != "not applicable"


def test_long_names_get_the_room_that_they_need_in_a_figure():
    frame, keys = renamed(A=f"{LONG} A", B=f"{LONG} B", C=f"{LONG} C", Y=LONG)
    plots = [results.figures["partial-dependence"] for results in (run(T), run(frame, **keys))]
    short, long = (plot.images("svg").height for plot in plots)
    assert long > 1.1 * short


def test_an_impossible_limit_costs_only_the_recipes(lab, command):
    study = Path("study.toml")
    study.write_text(study.read_text().replace('goal = "max"', "min = 1000"))
    status, _, message = command(RUN)
    assert status == 2 and '"Strength >= 1000"' in message and 'are in "results"' in message
    results = mw.load("results")
    assert len(results.metrics) and len(results.shap) and "Strength >= 1000" in prose(results)


def test_predict_and_confirm_take_the_options_that_their_messages_ask_for(lab, command):
    assert command(f"{RUN} --only compare")[0] == 0
    Path("new.csv").write_text("Binder;Heat;Water;Strength\nslag;15,000;15;NS\nslag;15,000;15;34\n")
    with pd.ExcelWriter("new.xlsx") as book:
        for sheet in ("old", "new"):
            pd.read_csv("lab.csv")[:3].to_excel(book, sheet_name=sheet, index=False)
    for verb in ("predict", "confirm"):
        assert "--decimal" in command(f"{verb} results new.csv")[2]
        assert command(f"{verb} results new.csv --decimal , --missing NS --encoding cp1252")[0] == 0
        assert "--sheet" in command(f"{verb} results new.xlsx")[2]
        assert command(f"{verb} results new.xlsx --sheet new")[0] == 0


def test_the_audit_asks_for_a_decimal_mark_in_doubt_and_fits_a_terminal(lab, command):
    Path("scores.csv").write_text(f"Model;RMSE;MAE\n{LONG};1,234;2,103\nB;1,534;1,103\n")
    status, _, message = command("audit scores.csv")
    assert status == 2 and '"1,234"' in message and "--decimal" in message
    status, output, _ = command("audit scores.csv --decimal ,")
    assert status == 1 and "2.103" in output and max(map(len, output.splitlines())) <= 120
    assert set(LONG.split()) <= set(output.split())


@pytest.mark.parametrize(("groups", "coverage"), [(4, 0.9), (20, 0.99)])
def test_an_interval_nears_its_coverage_with_fewer_groups_than_that_takes(groups, coverage):
    errors = np.random.default_rng(0).normal(size=(2000, groups + 1))
    one = np.ones(groups)
    bands = (Band.calibrate(each[1:], one, one, coverage, groups, groups) for each in errors)
    widths = [band.quantile((1 + coverage) / 2, one[:1], one[:1])[0] - 1 for band in bands]
    # The largest error alone would hold 80% and 95%.
    assert np.mean(np.abs(errors[:, 0]) <= widths) == pytest.approx(
        coverage, abs=0.4 * (1 - coverage) + 0.005
    )


def test_a_changed_goal_explains_nothing_again(capsys):
    run(T)
    study = mw.Study(T, factors=FACTORS, responses={"Y": {"goal": 30}, "Z": {}}, effort="quick", jobs=1)
    study.explain()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("frame", "category", "words"),
    [
        (T.assign(Z=np.nan), {}, 'rests on "Z", which could not be modelled'),
        (T, {"levels": ["ash", "lime", "slag"], "fixed": "ash"}, 'fixed at "ash", which no run has had'),
    ],
)
def test_a_campaign_under_way_gets_its_report_and_says_why_it_has_no_recipes(frame, category, words):
    assert words in prose(run(frame, factors=FACTORS | {"C": category}))
