import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mixwright import MixwrightError, correlations, pca
from mixwright.stats import correlation_matrix

COR_TEST = """
do.call(rbind, lapply(c("pearson", "spearman", "kendall"), function(m) t(combn(names(d), 2, function(v) {
  test <- cor.test(d[[v[1]]], d[[v[2]]], method = m, exact = EXACT)
  c(test$estimate, test$p.value, sum(complete.cases(d[v])), if (m == "pearson") test$conf.int else c(NA, NA))
}))))
"""


def assert_equals_cor_test(frame, r, exact="FALSE"):
    ours, theirs = correlations(frame), r(frame, COR_TEST.replace("EXACT", exact)).to_numpy()
    assert_allclose(ours[["r", "n"]], theirs[:, [0, 2]], rtol=1e-9, atol=1e-14)
    assert_allclose(ours["p"], theirs[:, 1], rtol=1e-6, atol=1e-15)
    pearson = ours["method"] == "pearson"
    assert_allclose(ours.loc[pearson, ["low", "high"]], theirs[pearson, 3:], rtol=1e-9)


def test_every_method_equals_cor_test_with_ties_and_gaps(mixes, r):
    mixes.loc[::5, ["slump", "flow"]] = np.nan
    mixes.loc[::3, "slag"] = np.nan
    assert_equals_cor_test(mixes, r)


def test_a_long_table_equals_cor_test(strength, r):
    assert_equals_cor_test(strength.iloc[:600, [0, 3, 7, 8]], r)


def test_a_short_table_without_ties_gets_rs_exact_p_values(r):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(7, 5)).cumsum(axis=1)).add_prefix("v")
    assert_equals_cor_test(frame, r, exact="TRUE")


def test_copies_of_rows_add_no_evidence(mixes):
    copied = pd.concat([mixes.assign(mix=range(103))] * 3, ignore_index=True)
    once, thrice = correlations(mixes, "pearson"), correlations(copied, "pearson", group="mix")
    assert_allclose(thrice[["r", "p", "low", "high"]], once[["r", "p", "low", "high"]], rtol=1e-8)
    assert (set(thrice["n"]), set(thrice["groups"])) == ({309}, {103})


def test_groups_of_one_and_unlabelled_rows_change_nothing(mixes):
    for labels in (np.arange(103), [None] * 103):
        pd.testing.assert_frame_equal(correlations(mixes, group=labels), correlations(mixes))


@pytest.mark.parametrize("sizes", [[5] * 8, [1, 2, 3, 8] * 6])
def test_false_positives_stay_near_five_per_cent_in_grouped_data(sizes):
    rng, group = np.random.default_rng(1), np.repeat(range(len(sizes)), sizes)
    frames = [
        pd.DataFrame(rng.normal(size=(len(sizes), 30))[group] + 0.5 * rng.normal(size=(len(group), 30)))
        for _ in range(6)
    ]
    grouped = pd.concat(correlations(frame, group=group) for frame in frames)
    assert (grouped["p"] < 0.05).groupby(grouped["method"]).mean().between(0.02, 0.065).all()
    assert ((grouped["low"] > 0) | (grouped["high"] < 0)).mean() < 0.065
    assert (correlations(frames[0])["p"] < 0.05).mean() > 0.2


def test_what_cannot_be_computed_is_nan_and_no_test():
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 8], "flat": 0.1, "empty": np.nan})
    result = correlations(frame).set_index(["x", "y", "method"]).sort_index()
    assert result["r"].count() == 3
    assert result.loc[("a", "b", "kendall"), ["r", "p", "p_holm"]].tolist() == pytest.approx(
        [1, 1 / 12, 1 / 12]
    )
    assert result.loc[("a", "empty"), "n"].tolist() == [0, 0, 0]


def test_categories_join_as_indicator_columns():
    frame = pd.DataFrame({"kind": ["a", "b", "a", "b", None], "y": [1, 5, 2, 6, 100]})
    matrix = correlation_matrix(correlations(frame, categories=True))
    assert matrix.loc["kind = b", "y"] == pytest.approx(np.corrcoef([0, 1, 0, 1], [1, 5, 2, 6])[0, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "pearsen"}, 'Did you mean "pearson"'),
        ({"group": "cemnt"}, 'Did you mean "cement"'),
        ({"group": range(50)}, "each of the 103 rows"),
        ({"group": pd.Series(range(103), index=range(1, 104))}, "different pandas indexes"),
    ],
)
def test_a_wrong_option_is_named(mixes, options, message):
    with pytest.raises(MixwrightError, match=message):
        correlations(mixes, **options)


def test_pca_equals_prcomp(mixes, r):
    theirs = r(mixes, "p <- prcomp(d, scale. = TRUE); rbind(p$sdev^2, p$rotation, p$x)").to_numpy()
    ours = pca(mixes)
    loadings = ours.loadings["loading"].to_numpy().reshape(10, 10).T
    signs = np.sign(loadings[0] * theirs[1])
    assert_allclose(ours.components["eigenvalue"], theirs[0])
    assert_allclose(np.vstack([loadings, ours.scores]), theirs[1:] * signs, atol=1e-9)
    assert_allclose(ours.loadings["correlation"][:10], mixes.corrwith(ours.scores["PC1"]))


def test_pca_of_a_matrix_a_triangle_or_pairs_equals_that_of_the_data(mixes):
    matrix = mixes.corr()
    for given in (matrix, matrix.iloc[::-1], matrix.where(np.tri(10, k=-1, dtype=bool)), correlations(mixes)):
        pd.testing.assert_frame_equal(pca(correlation=given).loadings, pca(mixes).loadings)
    assert pca(correlation=[[1, 0.6], [0.6, 1]]).components["share"].tolist() == pytest.approx([0.8, 0.2])


def test_pca_leaves_out_constants_and_incomplete_rows(mixes):
    mixes.loc[0, "sp"] = np.nan
    result = pca(mixes.assign(flat=0.1, empty=np.nan))
    assert result.scores.shape == (102, 10)
    assert result.scores.index[0] == 1


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "no data can have it"),
        ([[1, 0.5], [0.4, 1]], "not symmetric"),
        ([[4, 1], [1, 9]], "diagonal must be 1"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
        (None, "either"),
    ],
)
def test_a_matrix_that_holds_no_correlations_is_refused(matrix, message):
    with pytest.raises(MixwrightError, match=message):
        pca(correlation=matrix)
