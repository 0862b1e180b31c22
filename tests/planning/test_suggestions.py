"""On made-up functions whose best settings are known."""

import io
from pathlib import Path

import moocore
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

import mixwright as mw
from mixwright import cli, pipeline
from mixwright.models.gaussian_process import GaussianProcess
from mixwright.planning import KINDS
from mixwright.stages.campaign.acquisition import Aims, Improvement
from mixwright.stages.campaign.beliefs import EACH, Learner

SQUARE = {name: {"min": 0, "max": 1} for name in "ab"}
MOST = {"y": {"goal": "max"}}


def hill(rows):
    return 10 - 20 * (rows.a - 0.7) ** 2 - 10 * (rows.b - 0.3) ** 2


def lab(count=14, noise=0.05, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(stats.qmc.LatinHypercube(2, rng=rng).random(count).round(2), columns=["a", "b"])
    return rows.assign(
        y=hill(rows) + rng.normal(0, noise, count), z=rows.a + rows.b + rng.normal(0, 0.01, count)
    )


def suggest(rows, n=3, responses=MOST, factors=SQUARE, **keys):
    return pipeline.suggest(rows, n, factors=factors, responses=responses, progress=False, **keys)


def main(line):
    return cli.main(line.split())


def dataset(rows, responses=MOST):
    return mw.Study(rows, factors=SQUARE, responses=responses).dataset


def test_two_batches_find_the_top_of_a_hill():
    rows = lab(6, seed=2)
    for _ in range(2):
        runs = suggest(rows, 4)
        rows = pd.concat([rows, runs[["a", "b"]].assign(y=hill(runs))], ignore_index=True)
    assert rows.y[6:].max() > 9.9 and not rows.duplicated(["a", "b"]).any()
    assert list(runs) == ["Run", "a", "b", "y", "y predicted", "y low", "y high", "extrapolated", "why"]
    assert runs.y.isna().all() and runs.Run.tolist() == [11, 12, 13, 14]


def test_draws_have_the_mean_of_the_fitted_model_and_the_textbook_covariance():
    rows = lab(noise=0.5)
    data = dataset(rows, {"y": {"transform": "none"}})
    belief, X = Learner(data, data.X).beliefs()["y"], np.array([[0.1, 0.9], [0.15, 0.95], [0.5, 0.5]])
    process = belief.processes[0]
    expected = GaussianProcess().fit(rows[["a", "b"]], rows.y).predict(X)
    assert belief.mean + belief.sd * process.moments(X)[0] == pytest.approx(expected)
    U, kernel = process._placed(X)[0], process._kernel
    noisy = kernel(process.known, process.known) + process.noise * np.eye(len(rows))
    covariance = kernel(U, U) - kernel(U, process.known) @ np.linalg.solve(noisy, kernel(process.known, U))
    draws = np.vstack([process.knowing(X, np.random.default_rng(k)).draws(X) for k in range(40)])
    errors = (draws - process.moments(X)[0]) / np.tile(process.stretch, 40)[:, None]
    assert errors.T @ errors / (40 * EACH) == pytest.approx(covariance, abs=0.04 * covariance.max())


def test_the_gain_for_two_goals_is_in_proportion_to_the_hypervolume_added():
    data = dataset(lab(), {"y": {"goal": "max"}, "z": {"goal": "min"}})
    criterion = Improvement(Aims(data), Learner(data, data.X).beliefs(), np.random.default_rng(0))
    X = np.array([[0.5, 0.1], [0.3, 0.0], [0.1, 0.0], [0.6, 0.2]])
    F = criterion._objectives(criterion.drawn(np.vstack([data.X, X])))
    Z = ((F - criterion.origin) / criterion.span).reshape(2 * EACH, -1, 2)
    volumes = [
        np.mean([moocore.hypervolume(own[[*range(14), k]], ref=[1.1, 1.1]) for own in Z])
        for k in range(13, 18)
    ]
    # A quarter circle's area is π/4 of its radius squared, and a worth is half of that square.
    assert np.pi / 2 * criterion.gain(X) == pytest.approx(np.array(volumes[1:]) - volumes[0], rel=0.15)


def test_a_limit_holds_the_batch_back_and_its_chance_agrees_with_the_interval():
    runs = suggest(lab(), responses=MOST | {"z": {"max": 0.6}})
    assert (runs.a + runs.b < 0.65).all() and hill(runs).max() > 8.7
    high = suggest(lab(), 1, ["y", "z"], candidates=runs[:1])["z high"].item()
    limited = suggest(lab(), 1, MOST | {"z": {"max": high}}, candidates=runs[:1])
    assert limited.chance.item() == pytest.approx(0.95, abs=0.01)


def test_runs_head_for_a_limit_that_none_has_met():
    runs = suggest(lab().query("z < 1.3"), responses=MOST | {"z": {"min": 1.8}})
    assert set(runs.why) == {"limits"} and (runs.a + runs.b > 1.7).all()


def test_a_target_is_met_by_a_formula_of_responses():
    formulas = {"twice": {"formula": "2 * z", "goal": 0.9}}
    runs = suggest(lab(), responses=["z"], formulas=formulas)
    assert 2 * (runs.a + runs.b)[0] == pytest.approx(0.9, abs=0.05)
    assert runs["twice predicted"].tolist() == (2 * runs["z predicted"]).tolist()


def test_a_run_in_progress_sends_the_batch_elsewhere():
    rows = lab(6, seed=2)
    first = suggest(rows, 1)[["a", "b"]]
    second = suggest(pd.concat([rows, first]), 1)[["a", "b"]]
    assert np.abs(first - second).to_numpy().max() > 0.05


def test_a_response_that_few_rows_have_still_steers():
    rows = lab().assign(z=lambda rows: rows.z.where(rows.index % 2 == 0))
    assert (suggest(rows, responses=MOST | {"z": {"max": 0.6}}).eval("a + b") < 0.75).all()


def test_with_no_goal_runs_go_where_nothing_is_known():
    runs = suggest(lab(24).query("a < 0.5"), 2, responses=["y"])
    assert set(runs.why) == {"learn"} and (runs.a > 0.6).all() and runs.extrapolated.all()


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_the_first_few_rows_will_do(count):
    runs = suggest(lab()[:count], 4)
    assert not runs.duplicated(["a", "b"]).any() and runs[["a", "b"]].stack().between(0, 1).all()
    assert runs["y predicted"].isna().all() == (count < 3) == (set(runs.why) == {"spread"})


def test_a_mixture_keeps_its_total_steps_and_constraints_and_tries_an_unused_level():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(5 * rng.multinomial(20, [1 / 3] * 3, 8), columns=list("abc")).assign(kind="lime")
    factors = {name: {"min": 0, "max": 100, "step": 5} for name in "abc"} | {
        "kind": {"levels": ["lime", "ash"]}
    }
    constraints = ["a + b + c = 100", "a <= 2 * b"]
    runs = suggest(rows.assign(y=rows.a + rng.normal(size=8)), 6, factors=factors, constraints=constraints)
    assert runs.eval("a + b + c == 100 and a <= 2 * b and a % 5 == 0").all() and "ash" in set(runs.kind)


def test_without_bounds_a_concrete_still_fills_a_cubic_metre(slump):
    parts = list(slump.columns[1:8])
    runs = suggest(slump, 3, {slump.columns[-1]: {"goal": "max"}}, parts)
    densities = np.array([3150, 2800, 2500, 1000, 1200, 2540, 2660])
    studied, volumes = ((rows[parts] / densities).sum(axis=1) for rows in (slump, runs))
    assert volumes.between(studied.min() - 0.02, studied.max() + 0.02).all()
    studied, ratios = (rows[parts[3]] / rows[parts[:3]].sum(axis=1) for rows in (slump, runs))
    assert ratios.between(studied.min() - 0.005, studied.max() + 0.005).all()


def test_a_stated_bound_takes_the_runs_beyond_the_studied_concretes(slump):
    factors = {name: {} for name in slump.columns[1:8]} | {slump.columns[1]: {"max": 450}}
    runs = suggest(slump, 2, {slump.columns[-1]: {"goal": "max"}}, factors)
    assert runs[slump.columns[1]].max() > slump[slump.columns[1]].max()


def test_without_bounds_additives_that_never_met_are_not_combined():
    rows = lab(20)
    rows = rows.assign(a=rows.a * (rows.index % 2), b=rows.b * (1 - rows.index % 2))
    runs = suggest(rows.assign(y=rows.a + rows.b), factors=["a", "b"])
    assert (runs.a * runs.b == 0).all()


def test_weights_tilt_the_batch_towards_a_goal():
    goals = {"y": {"goal": "max"}, "z": {"goal": "min"}}
    first, second = (suggest(lab(), 4, goals, design={"weights": {name: 20}}) for name in "yz")
    assert hill(first).mean() > hill(second).mean() + 2


@pytest.mark.parametrize(("kind", "constraints"), [({"fixed": "ash"}, []), ({}, ["(kind == 'ash') >= 1"])])
def test_a_listed_level_that_no_row_has_can_be_asked_for(kind, constraints):
    factors = SQUARE | {"kind": {"levels": ["ash", "lime"], **kind}}
    assert set(suggest(lab().assign(kind="lime"), factors=factors, constraints=constraints).kind) == {"ash"}


def test_a_response_that_is_still_curing_does_not_hold_up_the_batch():
    runs = suggest(lab().assign(z=np.nan), responses=MOST | {"z": {}})
    assert runs["z predicted"].isna().all() and runs["y predicted"].max() > 9


def test_a_block_s_shift_is_not_taken_for_an_effect():
    rows = lab(24).assign(Day=lambda rows: 1 + (rows.index % 3 == 0))
    runs = suggest(rows.assign(y=rows.y + 8 * rows.Day), 1, block="Day")
    assert hill(runs).item() > 9.8 and runs.Day.item() == 3
    assert runs["y predicted"].item() == pytest.approx(22, abs=0.5)


def test_a_row_outside_the_bounds_is_not_the_one_to_beat():
    runs = suggest(lab(), 1, factors=SQUARE | {"b": {"fixed": 1.2}})
    assert (runs.b.item(), runs.why.item()) == (1.2, "improve") and abs(runs.a.item() - 0.7) < 0.15


def test_candidates_keep_their_index_and_names_and_their_answers_are_not_read():
    rows, pool = lab(), lab(60, seed=1).rename(index="c{}".format).assign(Name="mix")
    pool = pd.concat([pool, rows, pool.rename(index=str.upper)])
    runs = suggest(rows, 4, candidates=pool)
    assert runs[["a", "b", "Name"]].equals(pool.loc[runs.index, ["a", "b", "Name"]]) and runs.y.isna().all()
    assert runs.index.str.startswith("c").all() and hill(runs).max() == hill(pool[:60]).max()
    assert runs.index.equals(suggest(rows, 4, candidates=pool.assign(y=-pool.y)).index)


def test_candidates_that_cannot_be_made_or_are_used_up_are_named():
    rows, pool = lab(), pd.DataFrame({"a": [0.5, 2, None], "b": 0.5})
    with pytest.warns(UserWarning, match="Left out 2 of 3"), pytest.warns(UserWarning, match="Only 1 run"):
        assert suggest(rows, candidates=pool).index.tolist() == [0]
    with pytest.raises(mw.MixwrightError, match="Every candidate has been made"):
        suggest(rows, candidates=rows)


def test_a_code_for_no_value_warns_and_is_not_learnt_from():
    rows = lab()
    with pytest.warns(UserWarning, match="looks like a code"):
        coded = suggest(rows.assign(y=rows.y.mask(rows.index == 3, -999)))
    assert coded.equals(suggest(rows.assign(y=rows.y.mask(rows.index == 3))))


def test_a_logarithm_keeps_the_interval_positive_and_skewed():
    rows = lab(noise=0.5).assign(y=lambda rows: np.exp(rows.y))
    low, middle, high = suggest(rows, 1, {"y": {"goal": "min", "transform": "log"}}).loc[
        0, ["y low", "y predicted", "y high"]
    ]
    assert low > 0 and low * high == pytest.approx(middle**2)


@pytest.mark.parametrize("n", [0, 2.5, True, 1000, "3"])
def test_n_must_be_a_count(n):
    with pytest.raises(mw.MixwrightError, match="n must be"):
        suggest(lab(), n)


def test_a_campaign_runs_from_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("study.toml").write_text(
        'data = ["plan.csv", "week-*.xlsx"]\nsynthetic = true\n[factors]\na = { min = 0, max = 1 }\n'
        'b = { min = 0, max = 1 }\n[responses]\ny = { goal = "max", min = 5 }\n'
    )
    assert main("plan study.toml --runs 8 --kind space-filling --out plan.csv") == 0
    assert "The study reads it" in capsys.readouterr().out
    pd.read_csv("plan.csv").assign(y=hill).to_csv("plan.csv", index=False)
    assert main("suggest study.toml -n 3 --out week-1.xlsx --csv") == 0
    runs = pd.read_csv(io.StringIO(capsys.readouterr().out))
    book = openpyxl.load_workbook("week-1.xlsx")
    book["Runs"]["D2"] = 9.5
    book.save("week-1.xlsx")
    read = mw.Study("study.toml").dataset.frame[8:]
    assert read.a.tolist() == runs.a.tolist() and read.y.fillna(0).tolist() == [9.5, 0, 0]
    assert main("suggest study.toml -n 2 --out other.csv") == 0
    output = capsys.readouterr().out
    assert "2 runs to follow 9 measured and 2 in progress" in output and "Add it to the list" in output
    assert main("suggest study.toml --out plan.csv") == 2


def test_the_command_s_help_lists_every_kind_of_plan(capsys):
    with pytest.raises(SystemExit):
        main("plan --help")
    text = "".join(capsys.readouterr().out.split())
    assert all(kind in text for kind in KINDS)


def test_the_command_line_compares_named_rows_and_counts_the_batches_within_limits(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    keys = {"responses": {"z": {"max": 1}}, "formulas": {"Cost": {"formula": "100 * a"}}, "effort": "quick"}
    study = mw.Study(lab(), factors=SQUARE, compare={"models": ["linear"]}, jobs=1, progress=False, **keys)
    study.run("out", only="compare", formats="none")
    Path("new.csv").write_text("Mix,a,b,z\nUsual,0.5,0.5,0.9\nAgain,0.5,0.5,1.1\nLean,0.2,0.5,0.7\n")
    assert main("predict out new.csv --relative-to Usual") == main("confirm out new.csv") == 0
    output = capsys.readouterr().out
    assert "Change in Cost" in output and "1 of 2 ≤ 1" in output
    assert "−30" in next(line for line in output.splitlines() if line.startswith("Lean"))
