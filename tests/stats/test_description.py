from dataclasses import fields
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mixwright.schema import Sample, Schema
from mixwright.stages.describe.compute import describe_study
from mixwright.stats.surface import COEFFICIENTS, fit_surface
from mixwright.studyfile.loading import from_frame

CODED = """
code <- function(x) 2 * (x - min(x)) / diff(range(x)) - 1
d[names(d) != "y"] <- lapply(d[names(d) != "y"], code)
"""


def described(frame):
    return describe_study(from_frame(frame, factors=list(frame.drop(columns="y")), responses=["y"]))


def noisy(rows, columns, seed=0):
    frame = pd.DataFrame(rows, columns=list(columns))
    return frame.assign(y=np.random.default_rng(seed).normal(size=len(frame)) + frame.iloc[:, -1])


@pytest.fixture
def runs(suzuki):
    return suzuki.iloc[:, :5].set_axis(["catalyst", "time", "heat", "loading", "y"], axis=1)


def test_coefficients_and_anova_equal_lm_when_rows_stand_alone(mixes, r):
    frame = mixes[["cement", "water", "ash", "strength"]].rename(columns={"strength": "y"})
    frame = frame.drop_duplicates(["cement", "water", "ash"])
    fits = CODED + (
        "a <- lm(y ~ cement + water + ash, d); b <- update(a, ~ .^2)\n"
        "products <- y ~ cement + water + ash + cement:water + cement:ash + water:ash +\n"
        "  I(cement^2) + I(water^2) + I(ash^2)\n"
        "m <- lm(terms(products, keep.order = TRUE), d)\n"
    )
    ours = described(frame)
    theirs = r(frame, fits + "cbind(coef(summary(m))[, -3], confint(m))")
    assert_allclose(ours.coefficients[["estimate", "se", "p", "low", "high"]], theirs, rtol=1e-7)
    theirs = r(frame, fits + "anova(lm(y ~ 1, d), a, b, m)[-1, 3:6]")
    assert_allclose(ours.anova.iloc[1:4][["df", "ss", "f", "p"]], theirs, rtol=1e-7)
    theirs = r(frame, fits + "with(summary(m), cbind(r.squared, adj.r.squared, sigma, fstatistic[1]))")
    assert_allclose([*ours.surfaces.loc[0, ["r2", "adjusted_r2", "sd"]], ours.anova["f"][0]], theirs.iloc[0])


def test_lack_of_fit_and_pure_error_equal_rs_with_a_category(runs, r):
    code = (
        "m <- lm(y ~ .^2 + I(time^2) + I(heat^2) + I(loading^2), d)\n"
        "anova(m, lm(y ~ factor(do.call(paste, d[1:4])), d))[2, ]"
    )
    pure_df, pure_ss, df, ss, f, p = r(runs, code).iloc[0]
    ours = described(runs)
    anova = ours.anova.set_index("source")
    assert_allclose(anova.loc["lack of fit", ["df", "ss", "f", "p"]].astype(float), [df, ss, f, p], rtol=1e-6)
    assert_allclose(ours.replicates[["df", "sd"]], [[pure_df, np.sqrt(pure_ss / pure_df)]])
    assert ours.surfaces[["n", "groups"]].to_numpy().tolist() == [[96, 81]]


def test_balanced_groups_give_the_tests_of_a_split_plot(r):
    rng = np.random.default_rng(3)
    frame = noisy([(g, g % 2, b) for g in range(10) for b in (0, 1, 0, 1)], ["plot", "a", "b"])
    frame["y"] += 3 * rng.normal(size=10)[frame["plot"]]
    code = (
        CODED
        + "s <- summary(aov(y ~ a * b + Error(factor(plot)), d)); rbind(s[[1]][[1]][1, ], s[[2]][[1]][1:2, ])"
    )
    plots, X, y = frame["plot"].to_numpy(), frame[["a", "b"]].to_numpy(float), frame["y"].to_numpy()
    surface = fit_surface(Sample(plots, X, y, plots), Schema(("a", "b"), {}))
    assert_allclose(
        pd.DataFrame(surface.coefficients, columns=COEFFICIENTS)["p"][1:], r(frame, code).iloc[:, -1]
    )


def test_copies_of_rows_add_no_evidence():
    once = noisy(product([0, 1, 2], [0, 1, 2, 3]), "ab")
    thrice = described(pd.concat([once] * 3, ignore_index=True))
    assert_allclose(thrice.coefficients[["se", "p"]], described(once).coefficients[["se", "p"]])
    assert thrice.anova.set_index("source")["p"].isna()["lack of fit"]


def test_false_positives_stay_near_five_per_cent_in_uneven_groups():
    rng, group = np.random.default_rng(0), np.repeat(range(24), [1, 2, 3, 8] * 6)
    p = []
    for _ in range(400):
        X = np.column_stack([rng.normal(size=(24, 2))[group], rng.normal(size=len(group))])
        y = rng.normal(size=24)[group] + 0.6 * rng.normal(size=len(group))
        p.append(fit_surface(Sample(group, X, y, group), Schema(("a", "b", "c"), {})).anova[0][-2:])
    grouped, textbook = (np.array(p) < 0.05).mean(axis=0)
    assert 0.02 < grouped < 0.075
    assert textbook > 0.4


def test_variance_inflation_equals_the_ratio_of_determinants(runs, r):
    code = (
        "X <- model.matrix(y ~ ., d); R <- cor(X[, -1]); k <- attr(X, 'assign')[-1]\n"
        "sapply(1:4, function(j) (det(R[k == j, k == j, drop = FALSE]) * det(R[k != j, k != j]) / det(R))"
        "^(1 / sum(k == j)))"
    )
    assert_allclose(described(runs).inflation["vif"], r(runs, code)["x"])


def test_a_mixture_loses_its_last_part_and_fits_as_scheffes_polynomial_does(r):
    frame = noisy(np.random.default_rng(0).dirichlet([1, 1, 1], 30), "abc").assign(z=range(30))
    assert np.isinf(described(frame).inflation["vif"]).tolist() == [True, True, True, False]
    frame = frame.drop(columns="z")
    theirs = r(frame, "deviance(lm(y ~ 0 + (a + b + c)^2, d))")["x"][0]
    assert described(frame).anova.set_index("source")["ss"]["residual"] == pytest.approx(theirs)
    assert described(frame).implied == described(frame.round(3)).implied == {"y": ["c"]}


@pytest.mark.parametrize(
    ("rows", "form", "terms", "aliased"),
    [
        (list(product([0, 1], repeat=4)), "quadratic", 11, 0),
        ([*product([0, 2], repeat=3), *[(1, 1, 1)] * 4], "quadratic", 8, 2),
        (list(product([0, 1], repeat=2)) * 5, "quadratic", 4, 0),
        (np.random.default_rng(0).random((12, 4)), "additive", 9, 0),
        (np.random.default_rng(0).random((8, 4)), "linear", 5, 0),
        ([(level, x) for level, x in zip("pqrs" * 2 + "pq", range(10), strict=True)], "parallel", 6, 0),
    ],
)
def test_the_surface_is_the_fullest_that_leaves_an_error(rows, form, terms, aliased):
    surface = described(noisy(rows, "abcd"[: len(rows[0])])).surfaces.iloc[0]
    assert (surface["form"], surface["terms"], surface["aliased"]) == (form, terms, aliased)


def test_an_exact_fit_gets_no_p_values():
    frame = noisy(product(range(4), repeat=2), "ab").assign(y=lambda d: d.a * d.b)
    result = described(frame)
    assert result.surfaces["r2"][0] == pytest.approx(1)
    assert result.coefficients["p"].isna().all()
    assert result.anova[["p", "p_rows"]].isna().all(axis=None)


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_p_values_do_not_depend_on_units(runs, scale):
    scaled = described(runs.assign(y=runs["y"] * scale, time=runs["time"] * scale))
    assert_allclose(scaled.coefficients["p"], described(runs).coefficients["p"], rtol=1e-5)


def test_pca_is_of_the_responses_and_empty_frames_keep_their_columns(mixes):
    full = describe_study(from_frame(mixes, factors=list(mixes)[:7], responses=list(mixes)[7:]))
    assert set(full.loadings["variable"]) == {"slump", "flow", "strength"}
    assert (len(full.pca), len(full.factor_pca), full.pca_rows) == (3, 7, 103)
    bare = described(noisy(np.random.default_rng(0).random((4, 6)), "abcdef"))
    assert bare.surfaces.empty
    assert bare.pca.empty
    for field in fields(full):
        if field.type is pd.DataFrame:
            assert list(getattr(bare, field.name)) == list(getattr(full, field.name))
