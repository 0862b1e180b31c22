"""The ANOVA by term and the equation, against R's lm. All tables are synthetic."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mixwright import MixwrightError
from mixwright.space.formula import parse_formula
from mixwright.stages.classical.equation import equation
from mixwright.studyfile.loading import from_frame

# For the terms `wanted`, in their order: anova()'s sequential tests, then each term after all that do not
# contain it, then summary() and PRESS.
ANALYSIS = """
fit <- function(x) lm(terms(reformulate(c("1", x), "y"), keep.order = TRUE), d)
m <- fit(wanted); a <- anova(m); k <- seq_along(wanted); used <- lapply(lapply(wanted, str2lang), all.vars)
adjusted <- sapply(k, function(j) {
  holds <- sapply(k, function(i) i == j || wanted[j] %in% used[[i]])
  deviance(fit(wanted[!holds])) - deviance(fit(c(wanted[!holds], wanted[j])))
})
f <- adjusted / a$Df[k] / sigma(m)^2
data.frame(df = a$Df[k], ss = a[k, 2], p_sequential = a[k, 5], adjusted_ss = adjusted, f = f,
  p = pf(f, a$Df[k], df.residual(m), lower.tail = FALSE), share = a[k, 2] / sum(a[, 2]),
  r2 = summary(m)$r.squared, adjusted_r2 = summary(m)$adj.r.squared, sd = sigma(m),
  predicted_r2 = 1 - sum(rstandard(m, type = "predictive")^2) / sum(a[, 2]))
"""
TESTS = ["df", "ss", "p_sequential", "adjusted_ss", "f", "p", "share"]
FIT = ["r2", "adjusted_r2", "sd", "predicted_r2"]


def case(name):
    frame = pd.read_csv(Path(__file__).parents[1] / "synthetic" / f"{name}.csv", keep_default_na=False)
    return frame.rename(columns={frame.columns[-1]: "y"})


def made(rows, names, truth, noise=0.3):
    frame = pd.DataFrame(list(rows), columns=list(names))
    return frame.assign(y=truth(frame) + np.random.default_rng(1).normal(0, noise, len(frame)))


def study(frame, **keys):
    others = ["y", keys.get("block"), *keys.get("group", ())]
    return from_frame(frame, **{"factors": [n for n in frame if n not in others], "responses": ["y"]} | keys)


def fitted(frame, reduce=False, transform=None, **keys):
    return equation(study(frame, **keys), None, "y", reduce, transform)


def terms_of(found):
    return found.anova[found.anova["source"].isin(["block", "linear", "interaction", "square"])]


def in_r(found, block=""):
    spelt = {"block": block, "linear": "{0.factor}", "interaction": "{0.factor}:{0.partner}"}
    names = [spelt.get(row.source, "I({0.factor}^2)").format(row) for row in terms_of(found).itertuples()]
    return "wanted <- c(" + ", ".join(f'"{name}"' for name in names) + ")\n"


def evaluated(found, dataset):
    schema = dataset.schema
    expression = parse_formula(str(found), {name: schema.levels.get(name, ()) for name in schema.names})
    return expression.evaluate(dict(zip(schema.names, dataset.X.T, strict=True)))


def blocked():
    rows = product(["Mon", "Tue", "Wed"], "PQR", [4.0, 5.0, 6.0])
    frame = made(
        rows, ["Day", "Binder", "dose"], lambda d: d.dose**2 * (d.Binder == "Q") + 3 * (d.Day == "Tue")
    )
    return frame.drop(index=[2, 13])


def orthogonal_array():
    rows = [(a, b, (a + b) % 3) for a, b in product(range(3), repeat=2)]
    return made(rows, "ABC", lambda d: 3 * d.A + d.B**2 - d.C)


def factorial():
    return made([*product([1, 3], [10, 20], [0, 1])] * 2, "ABC", lambda d: d.A * d.B + d.C)


@pytest.mark.parametrize(
    ("frame", "count", "keys"),
    [
        (case("bbd-no-model"), 9, {}),
        (case("ccd-no-model"), 9, {}),
        (case("ccd-centre-missed"), 14, {}),
        (case("categories-no-model"), 1, {}),
        (case("none-with-dose"), 8, {}),
        (factorial(), 6, {}),
        (orthogonal_array(), 6, {}),
        (blocked(), 5, {"block": "Day"}),
    ],
)
def test_the_anova_equals_rs(r, frame, count, keys):
    ours = fitted(frame, **keys)
    theirs = r(frame, in_r(ours, keys.get("block", "")) + ANALYSIS)
    assert len(theirs) == count
    assert_allclose(terms_of(ours)[TESTS], theirs[TESTS], rtol=1e-6, atol=1e-10)
    assert_allclose(ours.fit[FIT], theirs[FIT][:1], rtol=1e-7)


def test_lack_of_fit_equals_rs(r):
    ours = fitted(frame := case("ccd-no-model"))
    code = (
        in_r(ours) + 'anova(lm(reformulate(wanted, "y"), d), lm(y ~ factor(paste(Temp, Time, pH)), d))[2, ]'
    )
    rows = ours.anova.set_index("source")
    found = [*rows.loc["pure error", ["df", "ss"]], *rows.loc["lack of fit", ["df", "ss", "f", "p"]]]
    assert_allclose(found, r(frame, code).iloc[0], rtol=1e-7)


def test_a_mixture_has_scheffes_terms_however_its_thirds_were_typed(r):
    ours = fitted(frame := case("rounded-mixture"))
    code = (
        "d[1:3] <- 100 * d[1:3] / rowSums(d[1:3]); m <- lm(y ~ (A + B + C)^2 - 1, d)\n"
        "blend <- anova(lm(y ~ A + B, d))[1:2, 2]\n"
        "data.frame(b = coef(m), x = c(sum(blend), sigma(m), 0, coef(summary(m))[4:6, 4]))"
    )
    theirs = r(frame, code)
    assert_allclose(ours.coefficients["coefficient"], theirs["b"], rtol=1e-7)
    assert list(ours.anova["source"][:5]) == ["model", "blend", *["interaction"] * 3]
    assert_allclose(
        [ours.anova["ss"][1], ours.fit["sd"][0], 0, *ours.anova["p"][2:5]], theirs["x"], rtol=1e-6
    )


def test_the_replicates_of_a_blend_of_two_are_runs(r):
    frame = made([(a, 100 - a) for a in range(0, 101, 25)] * 2, "AB", lambda d: d.A * d.B / 2000)
    theirs = r(frame, "anova(lm(y ~ A + I(A * B), d))[1:2, ]")
    assert_allclose(fitted(frame).anova[["f", "p"]][1:3], theirs.iloc[:, 3:])


def test_a_mixture_with_a_process_factor_is_the_same_whichever_part_comes_last():
    blends = [(a / 3, b / 3, (3 - a - b) / 3) for a in range(4) for b in range(4 - a)]
    rows = [(*blend, heat) for blend in blends for heat in (20, 40, 60)]
    frame = made(rows, [*"ABC", "heat"], lambda d: 9 * d.A * d.B + d.C * d.heat, 0.1)
    first, second = fitted(frame), fitted(frame[["heat", *"CAB", "y"]])
    assert_allclose(*(np.sort(each.anova["adjusted_ss"]) for each in (first, second)), rtol=1e-7)
    assert_allclose(evaluated(first, study(frame)), evaluated(second, study(frame)), atol=1e-7)
    assert first.anova.query("source == 'blend'")[["partner", "df"]].to_numpy().tolist() == [
        ["", 2],
        ["heat", 2],
    ]


@pytest.mark.parametrize("transform", ["none", "log", "logit"])
def test_the_formula_reproduces_rs_fit_on_each_scale(r, transform):
    frame = case("none-with-dose").assign(wc=lambda d: d.wc + 100)  # Terms that nearly cancel.
    keys = {"responses": {"y": {"range": [10, 90]}}}
    link, back = {"log": ("log(y)", "exp(z)"), "logit": ("qlogis((y - 10) / 80)", "10 + 80 * plogis(z)")}.get(
        transform, ("y", "z")
    )
    code = (
        f"d$wc <- d$wc - 100; z <- fitted(lm({link} ~ .^2 + I(Dose^2) + I(wc^2), d)); data.frame(y = {back})"
    )
    ours = evaluated(fitted(frame, transform=transform, **keys), study(frame))
    assert_allclose(ours, r(frame, code)["y"], rtol=1e-7)


def test_any_names_and_levels_can_be_read_back():
    names = ["a", "a * b", "w/c (%)", "Binder's `type`"]
    rows = product([1, 2], [3, 5], [0.4, 0.5], ["60/70", "it's", 'a "b"'])
    frame = made(rows, names, lambda d: d["a"] * d["a * b"] - 4 * (d[names[3]] == "it's"), 0)
    assert_allclose(evaluated(fitted(frame), study(frame)), frame["y"], atol=1e-8)


def test_reduction_keeps_hierarchy_and_equals_backward_elimination_in_r(r):
    frame = made(product([-1, 0, 1], repeat=3), "ABC", lambda d: 5 * d.A * d.B + 2 * d.A**2)
    code = (
        "m <- lm(y ~ (A + B + C)^2 + I(A^2) + I(B^2) + I(C^2), d)\n"
        "repeat { t <- drop1(m, test = 'F')[-1, ]\n"
        "  t <- t[!paste0('I(', rownames(t), '^2)') %in% rownames(t), ]\n"
        "  if (max(t[[6]]) <= 0.05) break; m <- update(m, paste('~ . -', rownames(t)[which.max(t[[6]])])) }\n"
        "data.frame(y = fitted(m), terms = length(coef(m)))"
    )
    ours, theirs = fitted(frame, reduce=True), r(frame, code)
    assert_allclose(evaluated(ours, study(frame)), theirs["y"], atol=1e-8)
    assert ours.fit["terms"][0] == theirs["terms"][0] < 10
    assert (terms_of(ours).query("source == 'linear' and factor in ['A', 'B']")["p"] > 0.05).any()


def test_readings_of_a_run_are_tested_as_its_mean_is():
    runs = made(product([0, 1, 2], [0, 1, 2, 3]), "AB", lambda d: d.A + d.B**2).assign(run=range(12))
    readings = pd.concat([runs.assign(y=runs["y"] + step) for step in (-0.01, 0, 0.01)], ignore_index=True)
    once, thrice = fitted(runs.drop(columns="run")), fitted(readings, group=["run"])
    assert_allclose(terms_of(thrice)[["f", "p"]], terms_of(once)[["f", "p"]], rtol=1e-6)
    assert thrice.fit["predicted_r2"][0] == pytest.approx(once.fit["predicted_r2"][0], abs=1e-5)
    rows = thrice.anova.set_index("source")
    assert np.isnan(rows["p"]["lack of fit"]) and rows["df"]["readings"] == 24


def test_a_saturated_design_gives_shares_and_no_f():
    rows = [(a, b, (a + b) % 3, (a + 2 * b) % 3) for a, b in product(range(3), repeat=2)]
    frame = made(rows, "ABCD", lambda d: 3 * d.A + d.B)
    ours = fitted(frame, reduce=True)
    by_hand = [3 * ((frame.groupby(name)["y"].mean() - frame["y"].mean()) ** 2).sum() for name in "ABCD"]
    assert_allclose(terms_of(ours).groupby("factor")["ss"].sum(), by_hand)
    assert ours.anova[["f", "p"]].isna().all(axis=None) and ours.fit[FIT[1:]].isna().all(axis=None)
    assert_allclose(evaluated(ours, study(frame)), frame["y"], atol=1e-8)


def test_a_saturated_screening_design_is_reduced_by_lenths_test():
    rows = [(a, b, c, a * b, a * c, b * c, a * b * c) for a, b, c in product([-1, 1], repeat=3)]
    frame = made(rows, "ABCDEFG", lambda d: d.dot([9, 0.001, 0.2, 0.3, 0.25, 0.35, 0.28]), 0)
    assert terms_of(fitted(frame, reduce=True))["factor"].tolist() == ["A"]


def test_aliased_terms_are_named():
    corners = made([*product([-1, 1], repeat=3), *[(0, 0, 0)] * 4], "ABC", lambda d: d.A + 4 * d.C**2)
    assert terms_of(fitted(corners)).query("source == 'square'")["aliases"].tolist() == ["B²; C²"]
    rows = [(a, b, c, d, a * b * c, b * c * d) for a, b, c, d in product([-1, 1], repeat=4)]
    fraction = terms_of(fitted(made(rows, "ABCDEF", lambda d: d.C * d.E)))
    assert fraction.query("factor == 'A' and partner == 'B'")["aliases"].tolist() == ["C × E"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("z",), "response"),
        (("y", 5), "p-value"),
        (("y", False, "sqrt"), "transform"),
        (("y", False, "log"), "above 0"),
    ],
)
def test_a_wrong_request_says_why(arguments, message):
    with pytest.raises(MixwrightError, match=message):
        equation(study(factorial().assign(y=lambda d: d.y - 20)), None, *arguments)


def test_batches_of_one_setting_are_separate_runs_under_a_group():
    batches = case("ccd-no-model").assign(batch=range(20))
    readings = pd.concat([batches.assign(y=batches["y"] + step) for step in (-0.01, 0.01)], ignore_index=True)
    once, twice = fitted(batches.drop(columns="batch")).anova, fitted(readings, group=["batch"]).anova
    assert_allclose(twice.query("source != 'readings'")["p"], once["p"], rtol=1e-6)
