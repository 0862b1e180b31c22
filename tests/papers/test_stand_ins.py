import numpy as np
import pandas as pd
import pytest

from papers.printed import DATA
from papers.rubber_aging import ours, recipes
from papers.sbs import LEVELS, TARGETS
from papers.stand_ins import rubber, stand_ins


def stored(paper):
    return pd.read_csv(DATA / "stand-ins" / f"{paper}.csv")


def test_the_generator_gives_the_stored_files_and_marks_every_row():
    for paper, frame in stand_ins().items():
        pd.testing.assert_frame_equal(frame, stored(paper), check_dtype=False, atol=0.011)
        assert (frame["Synthetic"] == "yes").all()


def test_the_factorial_has_the_printed_statistics_and_correlations():
    frame = stored("sbs-inverse-design")
    assert len(frame.drop_duplicates(list(LEVELS))) == len(frame) == 864
    statistics = frame["Softening point"].agg(["min", "max", "mean", "std"])
    assert statistics.tolist() == pytest.approx([45.667, 143.044, 89.831, 21.565], abs=5e-4)
    found = frame[TARGETS].corr().to_numpy()[np.triu_indices(4, 1)]
    assert found == pytest.approx([-0.681, -0.587, -0.704, 0.725, 0.804, 0.591], abs=5e-4)


def test_the_longer_table_keeps_equal_shares_and_the_described_trends():
    frame = stored("sbs-multiscale")
    assert [set(frame[name].value_counts()) for name in list(LEVELS)[:3]] == [{536}, {268}, {268}]
    by_dosage = frame.groupby("SBS dosage")[TARGETS].mean()
    assert by_dosage["Penetration"].is_monotonic_decreasing and by_dosage["Viscosity"].is_monotonic_increasing


def test_the_rubber_runs_span_the_ranges_and_pass_near_the_tested_recipes():
    frame, tested = stored("rubber-aging"), recipes.printed_recipes("Test Value")
    ends = frame[ours.FACTORS].agg(["min", "max"]).to_numpy().tolist()
    assert len(frame) == 100 and ends == [[10, 40, 0.3, 155, 25], [30, 100, 2, 215, 135]]
    trend = rubber.noiseless(tested[ours.FACTORS].to_numpy())
    assert trend == pytest.approx(tested[ours.TARGETS].to_numpy(), rel=0.01)
