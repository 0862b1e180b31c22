import shutil
from importlib.resources import files

import pytest

import mixwright as mw
from mixwright.studyfile.init import init_study
from mixwright.studyfile.loading import merged
from papers.inverse_design import tables as inverse
from papers.multiscale import tables as multiscale
from papers.protocol import Cost
from papers.rubber_aging import tables as rubber_aging
from papers.run import Run, budget
from papers.values import Status
from papers.verdict import PAPERS, Verdict

MODELS = {
    "sbs-inverse-design": {"dnn"},
    "sbs-multiscale": {"ann", "xgboost", "rf", "svr"},
    "rubber-aging": {"bp", "cpo-bp", "dbo-bp"},
}


@pytest.mark.parametrize(
    ("paper", "table", "responses"),
    [
        ("sbs-inverse-design", "concrete_slump.csv", ["SLUMP(cm)"]),
        ("sbs-multiscale", "suzuki_case1.csv", ["yld", "ton"]),
        ("rubber-aging", "suzuki_case1.csv", ["yld", "ton"]),
    ],
)
def test_a_method_runs_on_another_table_from_init_to_the_report(paper, table, responses, tmp_path):
    data = shutil.copy(files("mixwright") / "examples" / table, tmp_path)
    study = init_study(data, responses, like=paper).path
    goals = {"responses": {name: {"goal": "max"} for name in responses}}
    small = {"design": {"population": 16, "generations": 3}}
    results = mw.run(study, jobs=1, progress=False, **merged(budget(paper), goals | small))
    assert set(results.metrics["model"]) == MODELS[paper] | {"mean", "quadratic", "auto"}
    assert len(results.shap) and len(results.designs) and "scores" in results.tables


def test_by_default_only_the_genetic_algorithm_lacks_its_printed_settings(monkeypatch):
    monkeypatch.delenv("QUARTO_PROFILE")
    inverse_design, sbs, rubber = (Verdict(name).paper for name in PAPERS)
    tables = [inverse.network(inverse_design), multiscale.spaces(sbs), multiscale.settings(sbs)]
    tables.append(rubber_aging.settings(rubber))
    changed = [own.shown for table in tables for own in table.values() if own.status == Status.CHANGED]
    assert changed == ["Population 4; 2 generations"]
    design = inverse_design.run.spec.design
    assert (design.population, design.generations) == (120, 150)


def test_a_reduced_budget_counts_as_a_departure_and_the_full_one_does_not(monkeypatch):
    monkeypatch.delenv("QUARTO_PROFILE")
    reduced = [each.item for each in Verdict("sbs-multiscale").departures]
    monkeypatch.setenv("QUARTO_PROFILE", "full")
    full = [each.item for each in Verdict("sbs-multiscale").departures]
    assert len(set(reduced)) == len(reduced) and set(reduced) - set(full) >= {"GA's size", "Optuna's trials"}
    assert full == ["Records", "Outliers", "ANN", "GA's fitness", "Bands of Figures 15 to 18"]


@pytest.mark.parametrize("name", ["sbs-inverse-design", "rubber-aging"])
def test_the_search_uses_the_network_that_was_scored(name):
    run = Run.of(name)
    designs, names = run.search.designs, list(run.plan.responses)
    assert designs[names].to_numpy() == pytest.approx(run.network.predict(run.dataset.schema.codes(designs)))
    scored = run.results.predictions.query(f"model == '{run.model}' and response == '{names[0]}'")
    again = run.results.predict(run.frame.loc[scored["row"]])[names[0]]
    assert again.tolist() == pytest.approx(scored["predicted"].tolist())


@pytest.mark.parametrize("name", PAPERS)
def test_the_score_under_a_papers_protocol_is_the_compare_stages(name):
    run = Run.of(name)
    stage = run.study.compare().metrics.query(f"model == '{run.model}'")
    assert run.scores(run.held_out(run.model))["r2"].tolist() == pytest.approx(stage["r2"].tolist())


def test_random_folds_flatter_a_model_of_concrete_that_was_tested_at_several_ages():
    run = Run.of("sbs-multiscale").on_example("strength")
    options = {"svr": {"C": 30, "gamma": 0.5, "epsilon": 0.5, "scale_response": True}}
    cost = Cost.of(run.variant(compare={"options": options}))
    assert cost.gaps.item() > 0.05 and not cost.table("cost", "concrete").synthetic
