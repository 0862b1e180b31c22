"""Tukey's test, against R's TukeyHSD and ptukey. All tables are synthetic."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mixwright import MixwrightError
from mixwright.stages.base import independent_runs
from mixwright.stages.describe.compute import layout_of, samples_of
from mixwright.stats import tukey
from mixwright.stats.means import adjusted_tukey, letters, range_tail
from mixwright.stats.surface import least_squares
from mixwright.stats.terms import TermFit
from mixwright.studyfile.loading import from_frame

NUMBERS = ["difference", "low", "high", "p"]


@pytest.fixture
def trial():
    frame = pd.DataFrame(product("PQRS", [4, 5, 6], ["Mon", "Tue"]), columns=["Binder", "dose", "Day"])
    truth = (
        frame["Binder"].map({"P": 0, "Q": 0.6, "R": 1.4, "S": 4})
        + 0.3 * frame["dose"]
        + (frame["Day"] == "Tue")
    )
    return frame.assign(y=truth + np.random.default_rng(0).normal(0, 0.4, len(frame)))


def assert_equals_r(ours, r, frame, model, level=0.95):
    code = f"t <- TukeyHSD(aov({model}, d), 'Binder', conf.level = {level})[[1]]"
    theirs = r(frame, f"{code}; data.frame(pair = rownames(t), t)")
    assert list(ours.pairs["first"] + "-" + ours.pairs["second"]) == list(theirs["pair"])
    assert_allclose(ours.pairs[NUMBERS], theirs.iloc[:, 1:], atol=1e-5)


def adjusted(frame, **keys):
    dataset = from_frame(frame, factors=["Binder", "dose"], responses=["y"], **keys)
    sample = samples_of(dataset, independent_runs(dataset))["y"]
    return adjusted_tukey(
        TermFit.of(least_squares(sample, *layout_of(dataset, sample)), dataset.schema), "Binder"
    )


def test_uneven_levels_with_a_gap_equal_tukey_hsd(trial, r):
    frame = trial[2:].assign(y=trial["y"].mask(trial.index == 9))
    ours = tukey(frame, "y", by="Binder", confidence=0.9)
    assert_equals_r(ours, r, frame, "y ~ Binder", 0.9)
    by_hand = frame.groupby("Binder")["y"].agg(["count", "mean", "std"]).sort_values("mean", ascending=False)
    assert list(ours.means["level"]) == list(by_hand.index)
    assert_allclose(ours.means[["n", "mean", "sd"]], by_hand)


def test_blocks_leave_the_error(trial, r):
    assert_equals_r(tukey(trial, "y", by="Binder", block="Day"), r, trial, "y ~ Day + Binder")


def test_a_surfaces_levels_are_tested_against_its_error(trial, r):
    assert_equals_r(adjusted(trial, block="Day"), r, trial, "y ~ Day + Binder * dose + I(dose^2)")


def test_levels_with_lost_runs_are_averaged_over_the_same_settings(trial, r):
    frame = trial.drop(index=[0, 7, 8])
    code = "g <- unique(d[1:2]); g$y <- predict(lm(y ~ Binder * dose + I(dose^2), d), g)"
    assert_allclose(
        adjusted(frame).means.sort_values("level")["mean"],
        r(frame, f"{code}; aggregate(y ~ Binder, g, mean)")["y"],
    )


def test_readings_of_one_run_count_once(trial):
    runs = trial.groupby(["Binder", "dose"], as_index=False)["y"].mean()
    grouped, means = tukey(trial, "y", by="Binder", group="dose"), tukey(runs, "y", by="Binder")
    pd.testing.assert_frame_equal(grouped.pairs, means.pairs)
    assert set(grouped.means["n"]) == {3}


def test_numbers_and_several_columns_make_levels(trial):
    assert list(tukey(trial.astype({"dose": float}), "y", by="dose").pairs["first"]) == ["5", "6", "6"]
    assert "S, Tue" in list(tukey(trial, "y", by=["Binder", "Day"]).means["level"])


def test_the_studentised_range_equals_ptukey(r):
    grid = pd.DataFrame(product([0.3, 2, 4, 7], [2, 3, 10, 40], [4, 12.5, 200]), columns=["q", "k", "df"])
    theirs = r(grid, "data.frame(p = ptukey(d$q, d$k, d$df, lower.tail = FALSE))")
    assert_allclose([range_tail(*row) for row in grid.to_numpy()], theirs["p"], atol=2e-6)
    # With two means it is Student's t, which for one degree of freedom is Cauchy's distribution.
    assert range_tail(20, 2, 1) == pytest.approx(1 - 2 / np.pi * np.arctan(20 / 2**0.5))


def test_two_levels_share_a_letter_exactly_when_they_do_not_differ():
    random = np.random.default_rng(0)
    for _ in range(50):
        upper = np.triu(random.random((7, 7)) < 0.4, 1)
        marks = letters(differ := upper | upper.T)
        assert [[not set(a) & set(b) for b in marks] for a in marks] == differ.tolist()
    assert letters(np.array([[0, 0, 1], [0, 0, 0], [1, 0, 0]], dtype=bool)) == ["a", "ab", "b"]


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda d: d, {"by": "Bindr"}, "Binder"),
        (lambda d: d[:6], {"by": "Binder"}, "has 1"),
        (lambda d: d[::6], {"by": "Binder"}, "no run to spare"),
        (lambda d: d.assign(y=d["dose"]), {"by": "dose"}, "agree exactly"),
        (lambda d: d.assign(y="high"), {"by": "Binder"}, "numbers"),
        (lambda d: d.assign(y=np.nan), {"by": "Binder"}, "has 0"),
        (lambda d: d.assign(Day=d["Binder"]), {"by": "Binder", "block": "Day"}, "blocks"),
        (lambda d: d, {"by": "Binder", "confidence": 95}, "0.95"),
    ],
)
def test_what_cannot_be_tested_says_why(trial, change, arguments, message):
    with pytest.raises(MixwrightError, match=message):
        tukey(change(trial), "y", **arguments)
