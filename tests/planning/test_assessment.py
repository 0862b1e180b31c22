"""The references are from R 4.4.3, with `pw <- function(ncp, a, b) 1 - pf(qf(0.95, a, b), a, b, ncp)`."""

import numpy as np
import pytest
from scipy import stats

import mixwright as mw

SIMPLEX = {"factors": {name: {"min": 0, "max": 1} for name in "ABC"}, "constraints": "A + B + C = 1"}


def planned(names, **options):
    return mw.Plan(factors={name: {"min": 10, "max": 30} for name in names}, responses="y", **options)


def aliases_of(plan):
    return {(row.term, row.alias): abs(row.weight) for row in plan.assessment.aliases.itertuples()}


def test_a_central_composite_design_agrees_with_r():
    # V <- solve(crossprod(model.matrix(~ (a + b + c)^2 + I(a^2) + I(b^2) + I(c^2), runs)))
    # pw(1 / V["a", "a"], 1, 10); pw(1 / V["a:b", "a:b"], 1, 10); pw(4 / V["I(a^2)", "I(a^2)"], 1, 10)
    found = planned("ABC", kind="central-composite", runs=20).assessment
    power = found.terms.set_index("term").power[["A", "A × B", "A²"]]
    assert power.tolist() == pytest.approx([0.8128068439, 0.7224736178, 0.8475299774])
    assert (found.determinant, found.g_efficiency) == pytest.approx((0.3667290113, 0.6303724928))
    assert (found.residual_df, found.pure_error_df, len(found.aliases)) == (10, 5, 0)


def test_two_levels_have_the_power_of_a_t_test():
    # power.t.test(n = 5, delta = 1.5, strict = TRUE), and the same with power = 0.8 for delta.
    terms = planned("A", kind="factorial", runs=10, centre=0, effect=1.5).assessment.terms
    assert (terms.power[0], terms.detectable[0]) == pytest.approx((0.5493855978, 2.024439339))


def test_a_category_has_the_power_of_its_least_favourable_case():
    # power.anova.test(groups = 3, n = 4, between.var = var(c(-1, 0, 1)), within.var = 1)
    plan = mw.Plan(factors={"Binder": {"levels": ["lime", "slag", "ash"]}}, responses="y", runs=12)
    assert plan.assessment.terms.power.tolist() == pytest.approx([0.5596310291])


def test_a_mixtures_power_is_for_the_difference_between_pure_parts():
    plan = mw.Plan(**SIMPLEX, responses="y", kind="d-optimal", model="linear", runs=12)
    # Four runs of each pure part: a difference of two means has the variance 1/2, with 9 df.
    expected = stats.ncf.sf(stats.f.isf(0.05, 1, 9), 1, 9, 2**2 / 0.5)
    assert plan.assessment.terms.power[:2].tolist() == pytest.approx([expected] * 2, abs=0.02)


def test_variances_of_prediction_are_averaged_over_the_region():
    # (1 + 3/3) / 8 in a cube. For pure parts it is the mean of A² + B² + C², which is 1/2 in a triangle.
    cube = planned("ABC", kind="factorial", runs=8, model="linear")
    assert cube.assessment.average_variance == pytest.approx(0.25, rel=0.02)
    triangle = mw.Plan(**SIMPLEX, responses="y", kind="d-optimal", model="linear", runs=3)
    assert triangle.assessment.average_variance == pytest.approx(0.5, rel=0.02)


def test_centre_runs_cost_efficiency_as_the_formula_says():
    assert planned("ABC", kind="factorial", runs=8).efficiency == 1
    assert planned("ABC", kind="factorial", runs=16, centre=8).efficiency == pytest.approx(0.5 ** (6 / 7))


def test_a_half_fraction_of_three_factors_aliases_each_with_the_other_two():
    plan = planned("ABC", kind="fractional", runs=4)
    pairs = [("A", "B × C"), ("B", "A × C"), ("C", "A × B"), ("Mean", "A²"), ("Mean", "B²"), ("Mean", "C²")]
    assert aliases_of(plan) == pytest.approx(dict.fromkeys(pairs, 1))
    assert plan.assessment.terms.query("estimable").term.tolist() == ["A", "B", "C"]
    assert plan.assessment.terms.power.isna().all()
    assert "no effect can be tested" in plan.summary() and "will bias the main effects" in plan.summary()


def test_resolution_four_aliases_interactions_only_with_each_other():
    plan = planned("ABCD", kind="fractional", runs=8)
    found = {pair for pair in aliases_of(plan) if pair[0] != "Mean"}
    assert found == {("A × B", "C × D"), ("A × C", "B × D"), ("A × D", "B × C")}
    assert "resolution IV" in plan.reason and "will not bias the main effects" in plan.summary()


def test_plackett_and_burmans_twelve_runs_alias_by_thirds():
    found = aliases_of(planned("ABCDEFGHIJK", kind="screening", runs=12))
    assert [weight for (term, _), weight in found.items() if term == "A"] == pytest.approx([1 / 3] * 45)


def test_an_interaction_that_is_lost_to_blocks_is_named():
    plan = planned("AB", kind="factorial", runs=4, block="Day")
    assert aliases_of(plan)["Blocks", "A × B"] == pytest.approx(1)


def test_a_term_that_would_use_up_the_runs_is_estimable_but_has_no_power():
    terms = planned("ABCD", kind="orthogonal").assessment.terms.set_index("term")
    assert terms.estimable[["A", "A²", "A × B"]].tolist() == [True, True, False]
    assert terms.power[["A", "A²"]].notna().tolist() == [True, False]


@pytest.mark.parametrize("names", ["A", "ABC"])
def test_the_picture_shows_every_run(names):
    plan = planned(names, runs=15)
    for axes in plan.plots()[0].figure().axes:
        sizes = axes.collections[0].get_sizes()
        assert np.sum(sizes / sizes.min()) == 15
