"""What a Dataset tells the stages about its rows."""

import pickle
from dataclasses import replace

import pandas as pd
import pytest

from mixwright import MixwrightError
from mixwright.study.dataset import new_rows
from mixwright.studyfile.loading import from_file, from_frame, spec_from_file

RUNS = pd.DataFrame({"Day": [10, 2, 2, None], "Water": [150, 160, 170, 18.8], "Strength": [40, 38, 35, 30]})


def study_of(folder, data, *lines):
    keys = [f"data = {data!r}", 'factors = ["Water"]', 'responses = ["Strength"]', *lines]
    (folder / "study.toml").write_text("\n".join(keys), encoding="utf-8")
    return from_file(folder / "study.toml")


def test_a_block_is_a_category_with_codes_and_no_factor():
    dataset = from_frame(RUNS, responses="Strength", block="Day")
    assert list(dataset.spec.factors) == ["Water"]
    assert list(dataset.frame["Day"].cat.categories) == ["2", "10"]
    assert dataset.blocks.tolist() == [1, 0, 0, 2]
    assert any("one more block" in note for note in dataset.notes)
    assert from_frame(RUNS, responses="Strength", factors="Water").blocks is None


@pytest.mark.parametrize("role", ["descriptors", "group"])
def test_a_block_has_no_other_role(role):
    with pytest.raises(MixwrightError, match=f"both {role} and block"):
        from_frame(RUNS, responses="Strength", factors="Water", block="Day", **{role: "Day"})


def test_a_cell_is_found_where_the_user_sees_it(tmp_path):
    (tmp_path / "lab.csv").write_text("Water;Strength\n150,5;40\n\n160,0;38\n18,80;30\n")
    RUNS.to_excel(tmp_path / "lab.xlsx", index=False, startrow=2, startcol=1)
    text = pickle.loads(pickle.dumps(study_of(tmp_path, "lab.csv")))
    assert text.address("Water", 3) == ("line 5 of lab.csv", "18,80")
    assert study_of(tmp_path, "lab.xlsx").address("Water", 4) == ("cell C7 of lab.xlsx", "18.8")
    assert from_frame(RUNS, responses="Strength", factors="Water").address("Strength", 2) == ("row 2", "38")
    assert replace(text, origins=()).address("Water", 3) == ("row 3", "18.8")


def test_where_picks_rows_by_any_column_and_they_keep_their_numbers(tmp_path):
    lines = ["Water,Age,Lab,Strength", "150,7,A,>20", "160,28,A,38", "170,,A,3", "180,28,B,35", "190,28,C,30"]
    (tmp_path / "lab.csv").write_text("\n".join(lines))
    dataset = study_of(tmp_path, "lab.csv", 'where = ["Age = 28", "Lab != B"]')
    assert (dataset.sample("Strength").rows.tolist(), dataset.unselected) == ([2, 5], 3)
    assert dataset.address("Water", 5) == ("line 6 of lab.csv", "190")
    assert "3 are left out, 1 of them for a missing value" in dataset.notes[-1]
    with pytest.raises(MixwrightError, match='No row meets "Age > 28"'):
        study_of(tmp_path, "lab.csv", 'where = "Age > 28"')


def test_where_takes_labels_and_drops_the_levels_that_it_empties():
    frame = pd.DataFrame({"Age (d)": [7, 28, 28], "Binder": list("ABC"), "y": [1, 2, 3]})
    dataset = from_frame(frame, factors=["Age (d)", "Binder"], responses="y", where="Age >= 28")
    assert dataset.schema.levels == {"Binder": ("B", "C")}


@pytest.fixture
def campaign(tmp_path):
    plan = pd.DataFrame({"Run": [1, 2], "Water": [150.5, 160], "Strength": [40, 38]})
    plan.to_excel(tmp_path / "plan.xlsx", index=False)
    (tmp_path / "week-2.csv").write_text(
        "Run;Strength predicted;water;Strength\n1;36,2;170,5;35,5\n2;33;175;34\n"
    )
    (tmp_path / "week-10.csv").write_text("Run,Water,Strength predicted,Strength\n1,180,31,\n2,185,30,\n")
    (tmp_path / "~$week-2.csv").write_text("lock")
    return lambda: study_of(tmp_path, ["plan.xlsx", "*week-*.csv", "month-*.csv"])


def test_several_files_are_one_table_and_unmeasured_runs_are_in_progress(campaign):
    dataset = campaign()
    assert dataset.frame["Water"].tolist() == [150.5, 160, 170.5, 175, 180, 185]
    assert dataset.sample("Strength").y.tolist() == [40, 38, 35.5, 34]
    assert dataset.batches.tolist()[::2] == ["plan.xlsx", "week-2.csv", "week-10.csv"]
    assert dataset.in_progress.tolist() == [False] * 4 + [True] * 2
    assert dataset.address("Water", 3) == ("line 2 of week-2.csv", "170,5")
    assert len(dataset.sources) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Water,Strength\n190,30\n195,>25\n", r'">25" \(line 3 of week-3.csv\)'),
        ("Water,Strenght\n190,30\n195,25\n", 'week-3.csv lacks "Strength"'),
        ("Water;Strength\n190;1,234\n195;25\n", "could be 1234 or 1.234"),
    ],
)
def test_a_fault_in_a_later_file_names_it(campaign, tmp_path, text, message):
    (tmp_path / "week-3.csv").write_text(text)
    with pytest.raises(MixwrightError, match=message):
        campaign()


def test_a_material_is_given_by_its_level_or_by_its_columns():
    frame = pd.DataFrame({"p200 (%)": [7, 9, 7, None], "p4": [40, 40, 52.5, 40], "y": [1, 2, 3, 4]})
    dataset = from_frame(frame, factors={"Grading": {"columns": ["p200 (%)", "p4"]}}, responses="y")
    levels = ("p200=7, p4=40", "p200=7, p4=52.5", "p200=9, p4=40")
    assert (dataset.schema.levels, len(dataset.complete)) == ({"Grading": levels}, 3)
    for rows in (frame.iloc[[1]], pd.DataFrame({"Grading": ["p200=9,p4=40"]})):
        assert new_rows(rows, dataset, ["Grading"])["Grading"].tolist() == [levels[2]]
    with pytest.raises(MixwrightError, match='Unknown level "p200=8, p4=40"'):
        new_rows(frame.assign(**{"p200 (%)": 8}), dataset, ["Grading"])


def test_a_study_loads_before_its_table_exists(tmp_path):
    text = (
        'data = ["plan.xlsx", "week-*.xlsx"]\nresponses = ["y"]\n[factors]\n"Temp (C)" = { min = 1, max = 2 }'
    )
    (tmp_path / "study.toml").write_text(text)
    spec, patterns = spec_from_file(tmp_path / "study.toml")
    assert (spec.heading("Temp (C)"), patterns) == ("Temp (°C)", ["plan.xlsx", "week-*.xlsx"])


@pytest.mark.parametrize(
    ("line", "message"),
    [(r'data = "D:\trials\new.csv"', "forward slashes"), ('data\xa0= "lab.csv"', "invisible no-break space")],
)
def test_characters_that_cannot_be_seen_are_named(tmp_path, line, message):
    (tmp_path / "study.toml").write_text(f'{line}\nfactors = ["x"]\nresponses = ["y"]', encoding="utf-8")
    with pytest.raises(MixwrightError, match=message):
        from_file(tmp_path / "study.toml")
