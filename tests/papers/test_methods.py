import shutil
from importlib.resources import files

import pytest

import mixwright as mw
from mixwright.studyfile.init import init_study
from mixwright.studyfile.loading import merged
from papers import index
from papers.inverse_design import tables as inverse
from papers.multiscale import tables as multiscale
from papers.paper import Paper, budget
from papers.values import Status

MODELS = {
    "sbs-inverse-design": {"dnn"},
    "sbs-multiscale": {"ann", "xgboost", "rf", "svr"},
    "rubber-aging": {"bp", "cpo-bp", "dbo-bp"},
}


@pytest.mark.parametrize("paper", index.COMPARISONS)
@pytest.mark.parametrize(
    ("table", "responses"), [("suzuki_case1.csv", ["yld", "ton"]), ("concrete_slump.csv", ["SLUMP(cm)"])]
)
def test_a_method_runs_on_another_table_from_init_to_the_report(paper, table, responses, tmp_path):
    data = shutil.copy(files("mixwright") / "examples" / table, tmp_path)
    study = init_study(data, responses, like=paper).path
    goals = {"responses": {name: {"goal": "max"} for name in responses}}
    small = {"design": {"population": 16, "generations": 3}}
    results = mw.run(study, jobs=1, progress=False, **merged(budget(paper), goals | small))
    assert set(results.metrics["model"]) == MODELS[paper] | {"mean", "quadratic", "auto"}
    assert len(results.shap) and len(results.designs) and "scores" in results.tables


def test_by_default_the_searches_and_the_network_have_their_printed_settings(monkeypatch):
    monkeypatch.delenv("QUARTO_PROFILE")
    paper, rubber = Paper("sbs-inverse-design"), Paper("rubber-aging")
    settings = inverse.network(paper).values() + multiscale.spaces(Paper("sbs-multiscale")).values()
    assert {value.status for value in settings} == {Status.SAME}
    sizes = [(own.spec.design.population, own.spec.design.generations) for own in (paper, rubber)]
    assert sizes == [(120, 150), (500, 500)]
    swarm = rubber.plan.models["cpo-bp"]
    assert (swarm.population, swarm.iterations, swarm.hidden) == (50, 500, 10)


def test_the_full_profile_restores_the_printed_genetic_algorithm(monkeypatch):
    monkeypatch.setenv("QUARTO_PROFILE", "full")
    ga = Paper("sbs-multiscale").spec.compare.ga
    assert (ga.population, ga.generations, ga.crossover, ga.mutation, ga.tournament) == (20, 50, 0.8, 0.1, 3)
