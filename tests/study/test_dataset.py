"""What a Dataset tells the stages about its rows."""

import pickle
from dataclasses import replace

import pandas as pd
import pytest

from mixwright import MixwrightError
from mixwright.studyfile.loading import from_file, from_frame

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
