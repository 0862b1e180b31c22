import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.model_selection import cross_val_score

import mixwright as mw
from mixwright.models.base import Choice, Range
from mixwright.stages.compare import GeneticSettings
from mixwright.stages.compare.plan import make_plan
from mixwright.stages.compare.tuning import Objective, genetic_search, next_generation, tpe_search
from mixwright.studyfile.loading import from_frame

X, y = make_friedman1(100, 5, noise=0.3, random_state=0)
FRAME = pd.DataFrame(X, columns=[*"abcde"]).assign(y=y)


@pytest.fixture
def objective():
    plan, model = make_plan(from_frame(FRAME, responses=["y"]), {}), mw.models.make("svr")
    return Objective(model, plan.data, plan.whole, model.space)


def test_a_candidates_loss_is_scikit_learns_cross_validated_error(objective):
    folds = [(np.flatnonzero(fold.train), np.flatnonzero(fold.test)) for fold in objective.folds]
    theirs = cross_val_score(mw.models.make("svr", C=7.0), X, y, cv=folds, scoring="neg_mean_squared_error")
    assert objective.loss({"C": 7.0}) == pytest.approx(-theirs.mean() / y.var())


def test_a_repeated_candidate_is_not_fitted_again_and_a_hopeless_one_stops_early(objective):
    good = objective.loss({"C": 30.0})
    assert objective.loss({"C": 30.0}) == good and objective.fits == 5
    assert objective.loss({"C": 0.001}) > good and objective.fits == 6
    assert objective.best == {"C": 30.0}


def test_optuna_hears_of_each_fold_once_and_prunes(objective):
    trials = tpe_search(objective, 25, seed=0).trials
    steps = {trial.state.name: list(trial.intermediate_values) for trial in trials}
    assert steps["COMPLETE"] == [1, 2, 3, 4, 5] and len(steps["PRUNED"]) < 5
    assert objective.candidates == 25 and objective.fits < 110


def test_the_genetic_search_beats_the_defaults(objective):
    genetic_search(objective, GeneticSettings(population=10, generations=6), np.random.default_rng(0))
    assert objective.candidates == 60
    assert objective.loss(objective.best) < 0.7 * sum(objective.losses({})) / 5


def test_the_operators_act_at_their_stated_rates():
    random = np.random.default_rng(0)
    genes, losses = np.repeat(np.arange(2, 5002.0)[:, None], 12, axis=1), np.arange(5000.0)
    children = next_generation(genes, losses, GeneticSettings(), random)
    mutated = children < 1
    assert mutated.mean() == pytest.approx(0.1, abs=0.01)
    assert np.mean([len(set(child[child > 1])) > 1 for child in children]) == pytest.approx(0.8, abs=0.02)
    assert children[~mutated].mean() == pytest.approx(5000 / 4, rel=0.05)  # The best of three uniform draws.
    np.testing.assert_array_equal(children[0], genes[0])


def test_positions_cover_each_kind_of_range():
    assert [Range(1, 10).at(position) for position in (0, 0.55, 1)] == [1, 6, 10]
    assert Range(0.1, 1000.0, log=True).at(0.5) == pytest.approx(10)
    assert [Choice((32, 64)).at(position) for position in (0.49, 1)] == [32, 64]


def test_the_ways_of_tuning_are_tabled_and_a_set_option_is_never_tuned():
    budget = {"trials": 8, "ga": {"population": 4, "generations": 2}, "repeats": 1}
    compare = {"models": ["svr"], "options": {"svr": {"epsilon": 0.2}}, "tuning": "optuna", **budget}
    compare["compare_tuning"] = ["default", "ga", "optuna"]
    results = mw.Study(FRAME, responses=["y"], compare=compare, jobs=1, progress=False).run(only="compare")
    table = results.tuning.set_index("tuning")
    assert list(table.index) == ["default", "ga", "optuna"] and table.loc["default", "fits"] == 6
    assert table.loc["optuna", "rmse"] == results.metrics.set_index("model").loc["svr", "rmse"]
    assert set(results.tuned["option"]) == {"C", "gamma"}
    assert "Optuna's TPE with 8 trials" in results.tables["tuning"].note
    assert len(results.figures["tuning-scores"].figure().axes[0].containers) == 3
