from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import mixwright as mw
from mixwright.planning.sheet import write_sheet

STUDY = """
data = ["plan.*", "more-*"]
synthetic = true
block = "Day"
group = "Mix"
descriptors = ["Density"]

[factors]
"Water (kg)" = { min = 150, max = 200 }
Dose = { min = -0.5, max = 2.75, step = 0.125 }
Binder = { levels = ["=1+1", "<r>x</r>", "石灰"] }

[responses]
Strength = { goal = "max" }
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study.toml").write_text(STUDY, encoding="utf-8")
    return Path("study.toml")


def made_up(runs):
    return (runs["Water (kg)"] / 5 + 3 * runs.Dose + np.random.default_rng(0).normal(size=len(runs))).round()


def test_a_filled_workbook_runs_as_it_is(study, capsys):
    runs = mw.plan(study, runs=20, out="plan.xlsx")
    assert list(runs) == ["Run", "Day", "Mix", "Water (kg)", "Dose", "Binder", "Strength", "Density"]
    assert runs.Run.tolist() == list(range(1, 21)) and runs.Strength.isna().all()
    assert capsys.readouterr().err.startswith("20 runs in 2 blocks")
    book = openpyxl.load_workbook("plan.xlsx")
    assert {cell.data_type for cell in book["Runs"]["F"]} == {"s"}
    about = book["About these runs"]
    assert len(about._images) == 2 and any("What the plan can" in str(cell.value) for cell in about["A"])
    for cell, value in zip(book["Runs"]["G"][1:], made_up(runs), strict=True):
        cell.value = value
    book.save("plan.xlsx")
    filled = mw.Study(study, progress=False, jobs=1)
    read, names = filled.dataset.frame, ["Water (kg)", "Dose", "Binder"]
    assert read[names].to_numpy().tolist() == runs[names].to_numpy().tolist()
    assert read.Strength.tolist() == made_up(runs).tolist()
    assert filled.describe().surfaces.r2.item() > 0.9


@pytest.mark.parametrize("keys", [{}, {"decimal": ","}, {"encoding": "gbk"}])
def test_a_csv_sheet_is_written_as_the_study_reads_it(study, keys):
    plan = mw.Plan(study, runs=12, kind="space-filling", **keys)
    runs = plan.runs.assign(Strength=made_up(plan.runs))
    write_sheet(runs, Path("plan.csv"), plan.spec)
    assert b"'=1+1" in Path("plan.csv").read_bytes()
    read, names = mw.Study(study, **keys).dataset.frame, ["Water (kg)", "Dose", "Binder", "Strength"]
    assert read[names].to_numpy().tolist() == runs[names].to_numpy().tolist()


def test_a_second_plan_adds_a_block_to_runs_that_are_still_in_progress(study):
    first = mw.plan(study, runs=10, out="plan.csv", progress=False)
    more = mw.Plan(study, runs=8)
    assert (more.runs.Run.tolist(), set(more.runs.Day)) == (list(range(11, 19)), {3})
    assert (more.model, more.assessment.runs) == ("quadratic", len(first) + 8)
    assert [text.get_text() for text in more.plots()[0].figure().legends[0].texts] == ["Earlier", "Planned"]


@pytest.mark.parametrize(("name", "message"), [("lab.csv", "exists"), ("plan.docx", "suffix")])
def test_no_file_is_replaced_or_written_in_a_strange_format(study, name, message):
    Path("lab.csv").write_text("results")
    with pytest.raises(mw.MixwrightError, match=message):
        mw.plan(study, runs=8, out=name)
    assert Path("lab.csv").read_text() == "results" and not Path("plan.docx").exists()


def test_the_id_gives_way_to_a_factor_of_its_name():
    runs = mw.plan(factors={"run": {"min": 1, "max": 9}}, responses="y", progress=False)
    assert isinstance(runs, pd.DataFrame) and list(runs) == ["Run id", "run", "y"]


def test_a_study_that_init_starts_is_planned_once_it_has_bounds(tmp_path):
    study = mw.init(factors=["Water"], responses=["Strength"], folder=tmp_path)
    with pytest.raises(mw.MixwrightError, match="Water needs both min and max"):
        mw.plan(study)
    runs = mw.plan(study, factors={"Water": {"min": 150, "max": 200}}, progress=False)
    assert set(runs.Water) == {150, 175, 200}
