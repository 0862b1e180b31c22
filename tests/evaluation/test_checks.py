"""Each check fires on a planted fault, stays silent without it, and says when it does not apply."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mixwright.models.base import Choice, Range
from mixwright.schema import Schema
from mixwright.stages.compare import checks
from mixwright.stages.compare.checking import CHECKS

RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.random((200, 2)), RANDOM.normal(size=200)
SCHEMA, ALONE = Schema(("a", "b"), {}), np.arange(200)
TWICE = np.repeat(X[:100], 2, axis=0)
LINKED = pd.DataFrame({"y": X[:, 0], "z": X[:, 0] + 0.1 * NOISE})
APART = pd.DataFrame(X, columns=["y", "z"])


def tuned(*at_edge):
    return pd.DataFrame({"model": "svr", "option": "C", "at_edge": list(at_edge)})


CASES = {
    "beats_mean": (checks.beats_mean, (False, 0.1, 50), (True, 0.9, 50), (False, np.nan, 50)),
    "shuffled_control": (checks.shuffled_control, (0.4, 100), (0.02, 100), (np.nan, 100)),
    "leaking_factor": (
        checks.leaking_factor,
        (X, np.exp(6 * X[:, 1]), SCHEMA),
        (X, X.sum(axis=1) + 0.02 * NOISE, SCHEMA),
        (0 * X, X[:, 0], SCHEMA),
    ),
    "overfitting": (checks.overfitting, (0.99, 0.5), (0.9, 0.85), (0.9, np.nan)),
    "parameter_count": (
        checks.parameter_count,
        ({"dnn": 900}, 100),
        ({"linear": 5}, 100),
        ({"gp": None}, 100),
    ),
    "tuned_edge": (checks.tuned_edge, (tuned(False, True),), (tuned(False),), (tuned(),)),
    "normal_residuals": (checks.normal_residuals, (NOISE**3, ALONE), (NOISE, ALONE), (NOISE, ALONE % 5)),
    "residual_trend": (
        checks.residual_trend,
        (NOISE + 9 * (X[:, 1] - 0.5) ** 2, X, ALONE, SCHEMA),
        (NOISE, X, ALONE, SCHEMA),
        (NOISE, X, ALONE % 5, SCHEMA),
    ),
    "outliers": (
        checks.outliers,
        (pd.Series([*NOISE, 9]), 15),
        (pd.Series(NOISE), 15),
        (pd.Series(NOISE[:5]), 15),
    ),
    "drift": (
        checks.drift,
        (NOISE + np.arange(len(X)) / 20, X, NOISE, np.arange(len(X))),
        (NOISE, X, NOISE, np.arange(len(X))),
        (NOISE, X, np.sort(NOISE), np.arange(len(X))),
    ),
    "kept_correlations": (
        checks.kept_correlations,
        ("y", LINKED, APART),
        ("y", LINKED, LINKED),
        ("y", APART, APART),
    ),
    "replicate_scatter": (
        checks.replicate_scatter,
        (3.0, TWICE, NOISE),
        (1.2, TWICE, NOISE),
        (1.2, X, NOISE),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_check_fires_stays_silent_and_stands_aside(name):
    check, *cases = CASES[name]
    assert [check(*case).status for case in cases] == ["fail", "pass", "not applicable"]


def test_every_check_has_a_row_in_the_table_and_advice():
    assert list(CASES) == list(CHECKS)


def test_a_failure_names_its_factor():
    for name in ("leaking_factor", "residual_trend"):
        check, fault, *_ = CASES[name]
        assert check(*fault).subject == "b"


def test_an_error_far_below_the_replicate_scatter_is_too_good():
    assert checks.replicate_scatter(0.3, TWICE, NOISE).status == "fail"


def test_errors_shared_within_groups_raise_no_false_trend():
    groups = np.repeat(np.arange(40), 5)
    draws = (np.random.default_rng(seed).normal(size=(40, 3))[groups] for seed in range(200))
    alarms = sum(
        checks.residual_trend(each[:, 2], each[:, :2], groups, SCHEMA).status == "fail" for each in draws
    )
    assert alarms <= 5


def test_an_edge_is_judged_on_the_scale_of_its_range():
    wide = Range(0.1, 1000.0, log=True)
    assert [wide.at_edge(value) for value in (0.11, 1, 990)] == [True, False, True]
    assert not Choice((32, 64)).at_edge(32)


def test_a_factor_with_few_levels_is_reported_and_is_no_leak():
    found = checks.leaking_factor(X.round(), X[:, 0].round(), SCHEMA)
    assert (found.status, found.value) == ("pass", pytest.approx(1))


def test_a_design_in_its_standard_order_is_not_tested_for_drift():
    table = pd.read_csv(Path(__file__).parents[1] / "synthetic" / "ccd-centre-missed.csv")[:25].to_numpy()
    rising, rows = np.arange(25.0), np.random.default_rng(0).permutation(25)
    assert checks.drift(rising, table[:, :4], table[:, 4], np.arange(25)).status == "not applicable"
    assert checks.drift(rising, table[rows, :4], table[rows, 4], np.arange(25)).status == "fail"
