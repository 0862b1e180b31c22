"""The classical stage on small synthetic studies: its numbers, and that nothing impossible is shown."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mixwright as mw
from mixwright.figures.style import Plot
from mixwright.models.base import Training
from mixwright.report.document import Document, Exhibit, inlines, referred
from mixwright.schema import Schema
from mixwright.stages.base import Inputs
from mixwright.stages.classical import STAGE, diagnostics
from mixwright.tables.table import Table

FOLDER = Path(__file__).parents[1]


def analysed(frame, **keys):
    factors = [name for name in frame.columns[:-1] if name != keys.get("block")]
    keys = {
        "factors": factors,
        "responses": [frame.columns[-1]],
        "compare": {"models": ["linear"], "folds": 4},
    } | keys
    study = mw.Study(frame, effort="quick", jobs=1, progress=False, **keys)
    done = {"describe": study.describe(), "compare": study.compare()}
    result = STAGE.compute(Inputs(study.dataset, done, study.workers))
    section = STAGE.section(study.dataset, result)
    shown = [block for block in section.body if isinstance(block, Exhibit)]
    assert {id(each) for each in referred(section.body)} == {id(each) for each in shown}
    assert all(each.to_markdown() for each in shown if isinstance(each, Table))
    assert Document("", section.body).catalogue()
    return study, result, section


def prose(section):
    return "".join(part for part in inlines(section.body) if isinstance(part, str))


def case(name):
    return pd.read_csv(FOLDER / "synthetic" / f"{name}.csv", keep_default_na=False)


def noisy(rows, names, truth, noise=0.2):
    frame = pd.DataFrame(list(rows), columns=list(names))
    return frame.assign(y=truth(frame) + np.random.default_rng(2).normal(0, noise, len(frame)))


def drawn(section, name):
    return next(block for block in section.body if isinstance(block, Plot) and block.name == name).figure()


@pytest.fixture(scope="module")
def lives():
    """A life that spans decades, for three binders."""
    frame = noisy(
        [*product("PQR", [1.0, 2, 3, 4])] * 2,
        ["Binder", "strain"],
        lambda d: 14 - 2 * d.strain + (d.Binder == "Q"),
    )
    frame = frame.assign(y=np.exp(frame["y"]))
    return frame, *analysed(frame)


def test_a_log_response_is_tested_and_averaged_on_its_scale(lives, r):
    frame, _, result, section = lives
    theirs = r(frame, "anova(lm(terms(log(y) ~ Binder * strain + I(strain^2), keep.order = TRUE), d))[1:4, ]")
    assert_allclose(result.anova["f"][1:5], theirs.iloc[:, 3])
    geometric = np.exp(np.log(frame["y"]).groupby(frame["Binder"]).mean())
    assert_allclose(result.tukey_means.sort_values("level")["mean"], geometric)
    assert_allclose(result.level_means.query("factor == 'Binder' and by == ''")["mean"], geometric)
    assert result.equations["formula"][0].startswith("exp(") and "ln y = " in prose(section)
    assert section.main == ["anova-terms", "level-curves"]
    assert drawn(section, "level-curves").axes[0].get_yscale() == "log"


def test_the_equation_is_the_quadratic_models_and_can_be_a_formula(lives):
    frame, study, *_ = lives
    formula = str(study.run(only="compare").equation("y"))
    keys = {"factors": ["Binder", "strain"], "responses": ["y"], "formulas": {"fit": {"formula": formula}}}
    again = mw.Study(
        frame, effort="quick", jobs=1, progress=False, compare={"models": ["linear"], "folds": 4}, **keys
    )
    predicted = again.run(only="compare").predict(frame, model="quadratic")
    assert_allclose(predicted["fit"], predicted["y"], rtol=1e-6)


def test_scores_and_the_taylor_diagram_equal_rs(lives, r):
    frame, study, result, section = lives
    tested = study.compare().predictions.query("model == 'linear'")
    code = (
        "with(d, data.frame(mean(abs(predicted / measured - 1) <= 0.2), cor(predicted, measured),"
        "sd(predicted) / sd(measured), sd(predicted - measured) / sd(measured)))"
    )
    theirs, ours = r(tested, code).iloc[0], result.diagnostics.set_index("model").loc["linear"]
    assert_allclose(ours[["within_20", "correlation", "sd_ratio"]].astype(float), theirs[:3])
    train = r(frame, "data.frame(sqrt(mean((d$y - exp(fitted(lm(log(y) ~ Binder + strain, d))))^2)))")
    assert ours["train_rmse"] == pytest.approx(train.iloc[0, 0], rel=1e-6)
    point = next(
        line for line in drawn(section, "taylor").axes[0].lines if line.get_label() == "Linear model"
    )
    assert np.hypot(*point.get_xydata()[0] - [1, 0]) == pytest.approx(theirs.iloc[3])


def test_residuals_of_a_design_are_its_equations(lives, r):
    frame, _, result, section = lives
    code = "e <- resid(lm(log(y) ~ Binder * strain + I(strain^2), d))"
    code += "; data.frame(e, qnorm(ppoints(24, 3/8))[rank(e)])"
    assert_allclose(result.residuals[["residual", "score"]], r(frame, code), atol=1e-9)
    assert len(drawn(section, "residuals").axes) == 3


def test_no_fibre_is_never_shown_with_a_dose():
    _, result, _ = analysed(case("none-with-dose"))
    means, none = result.level_means, sorted(set(case("none-with-dose")["Fibre"])).index("None")
    assert none not in {*means.query("factor == 'Fibre'")["x"], *means.query("by == 'Fibre'")["curve"]}
    assert means.query("factor == 'Dose'")["x"].min() >= 0.25
    assert result.not_compared == [("Strength", "Fibre")] and not result.anova["aliases"].any()


def test_the_triangle_stays_among_the_blends_and_within_the_range():
    rows = [(a, b, 100 - a - b) for a, b in product([60, 70, 80], [5, 12.5, 20])]
    frame = noisy(rows, "ABC", lambda d: 102 - 0.1 * (d.A - 66) ** 2).assign(y=lambda d: d.y.clip(upper=100))
    _, result, section = analysed(frame, responses={"y": {"range": [0, 100]}})
    points = result.triangle[~result.triangle["measured"]].dropna()
    assert len(points) > 500 and points["value"].max() <= 100
    assert_allclose(points[["first", "second", "third"]].sum(axis=1), 100)
    assert_allclose(points[["first", "second"]].agg(["min", "max"]), [[60, 5], [80, 20]])
    assert result.level_means.empty and "mixture-triangle" in section.main
    assert drawn(section, "mixture-triangle")


def test_a_saturated_array_shows_its_measured_means_and_tests_nothing():
    rows = [(a, b, (a + b) % 3, (a + 2 * b) % 3) for a, b in product(range(3), repeat=2)]
    frame = noisy(rows, "ABCD", lambda d: 9 + 3 * d.A + d.B)
    _, result, section = analysed(frame)
    assert_allclose(
        result.level_means["mean"], np.ravel([frame.groupby(name)["y"].mean() for name in "ABCD"])
    )
    assert "no term can be tested" in prose(section) and len(drawn(section, "main-effects").axes) == 4


def test_blocks_are_taken_out_of_the_means():
    frame = pd.DataFrame(
        [("Mon", "P"), ("Mon", "Q"), ("Tue", "Q"), ("Tue", "R")] * 3, columns=["Day", "Binder"]
    )
    frame["y"] = 10 + 5 * (frame["Day"] == "Tue") + np.repeat([-0.1, 0, 0.1], 4)
    _, result, section = analysed(frame, block="Day")
    assert_allclose([*result.level_means["mean"], *result.tukey_means["mean"]], 12.5)
    assert "no two levels of Binder differ" in prose(section)


def test_noise_gets_no_named_term_and_no_curve():
    _, result, section = analysed(
        case("bbd-no-model").assign(Yield=np.random.default_rng(0).normal(50, 1, 17))
    )
    assert "no more than chance" in prose(section) and result.level_means.empty


def test_the_study_can_ask_for_reduction():
    _, result, section = analysed(case("bbd-no-model"), classical={"reduce": 0.05})
    assert result.equations["dropped"][0] == 2 and "Temp * pH" not in result.equations["formula"][0]
    assert "dropped in turn" in "".join(map(str, inlines(section.methods)))


def curve_of(X, y, groups=None):
    schema = Schema(tuple(map(str, range(X.shape[1]))), {})
    curve = diagnostics.learning_curve(
        Training(schema, X, y[:, None], np.arange(len(y)) if groups is None else groups)
    )
    return curve["rmse"][1.0], 1 - curve["rmse"][1.0] / curve["rmse"][0.5]


def test_the_learning_curve_falls_only_where_more_rows_would_help():
    random = np.random.default_rng(0)
    X, noise = random.random((120, 4)), random.normal(size=120)
    assert curve_of(X, np.sin(6 * X[:, 0]) * np.cos(5 * X[:, 1]) + X[:, 2] + 0.02 * noise)[1] > 0.3
    assert curve_of(X, 10 * X[:, 0] + noise) == (pytest.approx(1, abs=0.12), pytest.approx(0, abs=0.07))
    # Copies of a row stay in its fold, or noise would seem to be learnt.
    copies = np.repeat(np.arange(40), 3)
    assert curve_of(X[copies], noise[copies], copies)[0] > 0.8 * noise[:40].std()


def test_an_undesigned_table_keeps_all_in_the_supplement():
    _, result, section = analysed(case("fatigue-life"))
    assert not section.main and not section.methods and set(result.residuals["of"]) == {"test"}
    assert "going from 32 to 64 rows" in prose(section) and drawn(section, "learning-curve")


def test_a_folder_of_format_1_gives_an_equation():
    results = mw.load(next((FOLDER / "runs" / "format-1").rglob("run.json")).parent)
    fit = results.surfaces.iloc[0]
    assert results.equation(fit["response"]).fit["r2"][0] == pytest.approx(fit["r2"])
