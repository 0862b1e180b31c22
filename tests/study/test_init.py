import errno
import itertools
import os
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwright.errors import MixwrightError
from mixwright.stages.design import check_design
from mixwright.study.spec import toml_line
from mixwright.studyfile.init import comment, init, init_example, init_study
from mixwright.studyfile.loading import from_file, spec_from_file


@pytest.fixture
def started(tmp_path):
    """The dataset of the study that init writes for a frame, and init's notes."""

    def start(frame, *responses, **options):
        frame.to_csv(tmp_path / "lab.csv", index=False)
        result = init_study(tmp_path / "lab.csv", list(responses), **options)
        return from_file(result.path), " ".join(result.notes)

    return start


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def lab(rng):
    frame = pd.DataFrame(rng.uniform(10, 50, (40, 3)).round(1), columns=["a", "b", "c"])
    return frame.assign(y=(frame["a"] + np.sqrt(frame["b"]) + rng.normal(0, 3, 40)).round(2))


def test_the_slump_table_gets_its_ingredients_and_units_and_no_goal(started, slump):
    dataset, _ = started(slump, "slump(cm)")
    assert list(dataset.spec.factors) == list(slump.columns[1:8])
    assert list(dataset.spec.descriptors) == list(slump.columns[9:])
    assert dataset.spec.responses["SLUMP(cm)"].model_dump(exclude_defaults=True) == {
        "label": "SLUMP",
        "unit": "cm",
    }
    assert dataset.spec.group == []


def test_one_mix_at_several_ages_is_a_group(started, strength):
    dataset, notes = started(strength, "compressive_strength")
    assert dataset.groups.nunique() == len(strength.iloc[:, :7].drop_duplicates()) == 427
    assert 'differ only in "age"' in notes


def test_a_repeating_id_is_the_group(started, lab):
    dataset, _ = started(
        lab.assign(**{"Mix No.": np.arange(40) // 4, "Specimen ID": np.arange(40) + 100}), "y"
    )
    assert (dataset.spec.group, list(dataset.spec.factors)) == (["Mix No."], ["a", "b", "c"])


def test_what_was_measured_on_each_specimen_is_no_factor(started, lab, rng):
    frame = lab.loc[np.arange(60) // 3, ["a", "b"]].assign(voids=rng.random(60), density=rng.random(60))
    dataset, _ = started(frame.assign(y=rng.random(60)), "y")
    assert list(dataset.spec.descriptors) == ["voids", "density"]
    assert dataset.groups.tolist() == (np.arange(60) // 3).tolist()


@pytest.mark.parametrize("levels", [(3, 3, 3, 3), (12, 2), (4, 4, 7)])
def test_a_designed_grid_gets_no_group(started, rng, levels):
    frame = pd.DataFrame(itertools.product(*map(range, levels))).add_prefix("x")
    assert started(frame.assign(y=rng.random(len(frame))), "y")[0].spec.group == []


def test_a_result_that_gives_the_response_away_is_no_factor(started, suzuki):
    dataset, notes = started(suzuki, "yld")
    assert (list(dataset.spec.factors), dataset.spec.group) == (list(suzuki.columns[:4]), [])
    assert '"yld" can be computed from "catalyst_loading", "ton"' in notes


EXTRAS = {
    "shifted": (lambda f, rng: f["y"] + 1.18, 'it is "y" on another scale'),
    "y (SD)": (lambda f, rng: rng.random(40), "describes the measurements"),
    "Tensile strength": (lambda f, rng: rng.random(40), "suggests a result"),
    "a/b": (lambda f, rng: (f["a"] / f["b"]).round(3), 'computed from "a", "b"'),
    "Binder": (lambda f, rng: f["a"] + f["c"], 'sum of "a", "c"'),
    "Sparse": (lambda f, rng: np.where(f.index < 25, np.nan, rng.random(40)), "missing in 25 of 40 rows"),
    "Constant": (lambda f, rng: 5, "one value only"),
    "Empty": (lambda f, rng: np.nan, "it is empty"),
    "Cast": (lambda f, rng: pd.date_range("2024-01-01", periods=20).repeat(2), "holds dates"),
    "Date": (lambda f, rng: 45000 + f.index // 2, "holds dates"),
    "Comment": (lambda f, rng: ["fine", "cracked"] * 20, "free text"),
    "Rep": (lambda f, rng: [1, 2] * 20, "numbers the replicates"),
}


@pytest.mark.parametrize("name", EXTRAS)
def test_a_column_that_would_mislead_is_set_aside_visibly(started, lab, rng, tmp_path, name):
    make, reason = EXTRAS[name]
    lab.insert(3, name, make(lab, rng))
    dataset, notes = started(lab, "y")
    assert list(dataset.spec.factors) == ["a", "b", "c"]
    assert reason in notes and reason in (tmp_path / "study.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "name", ["Flow rate", "NO", "ID (mm)", "Mix time", "Cetane number", "Fibre strength"]
)
def test_a_setting_that_sounds_like_an_id_or_a_result_stays_a_factor(started, lab, name):
    assert list(started(lab.rename(columns={"c": name}), "y")[0].spec.factors) == ["a", "b", name]


def test_parts_of_a_mixture_all_stay_factors(started, lab):
    lab.insert(3, "d", 200 - lab["a"] - lab["b"] - lab["c"])
    assert list(started(lab, "y")[0].spec.factors) == list("abcd")


def test_single_measurements_behind_a_mean_are_no_factors(started, lab, rng):
    singles = {f"Load{i} (kN)": lab["y"] + rng.normal(size=40) for i in (1, 2, 3)}
    frame = lab.drop(columns="y").assign(**singles, **{"Load (Mean)": sum(singles.values()) / 3})
    assert list(started(frame, "Load (Mean)")[0].spec.descriptors) == list(singles)


def test_results_before_a_replicated_design_are_no_factors(started, lab):
    frame = lab[["a", "y"]].assign(rate=["low", "high"] * 20, dose=[1, 1, 2, 2] * 10)
    assert list(started(frame, "y")[0].spec.factors) == ["rate", "dose"]


def test_numbers_that_are_names_become_a_category(started, lab):
    assert started(lab.assign(Supplier=[1, 2] * 20), "y")[0].schema.levels == {"Supplier": ("1", "2")}


def test_an_unknown_marker_in_a_factor_is_named_until_it_is_declared(started, lab):
    lab["b"] = ["NS", *lab["b"][1:]]
    with pytest.raises(MixwrightError, match=r'"NS" \(line 2\).*missing = \["NS"\]'):
        started(lab, "y")
    assert len(started(lab, "y", missing=["NS"])[0].sample("y").y) == 39


def test_a_response_with_a_comma_is_put_together_again(started, lab):
    dataset, _ = started(lab.rename(columns={"y": "Creep, Jnr"}), *["Creep", " Jnr", "c"])
    assert list(dataset.spec.responses) == ["Creep, Jnr", "c"]


def test_awkward_names_and_levels_survive_the_study_file(started, lab):
    names = ['say "x" \\ # [y]', "=1+1", "抗压强度", "{{< include x >}}"]
    frame = lab.set_axis(names, axis=1).assign(**{"a.b": ['x"\n[z]', "y"] * 20})
    dataset, _ = started(frame, names[3])
    assert set(dataset.frame) == {*names, "a.b"}


@given(st.text(), st.text())
def test_any_text_stays_inside_its_quotes_or_its_comment(key, value):
    assert tomllib.loads("\n".join([*comment(value), toml_line(key, [value])])) == {key: [value]}


def test_like_writes_the_method_out_in_full(started, lab, tmp_path):
    method = "seed = 7\n[compare]\nfolds = 3\n[compare.ga]\npopulation = 8\n[design]\nweights = { q = 2 }\n"
    (tmp_path / "paper.toml").write_text(method)
    spec = started(lab, "y", like=str(tmp_path / "paper.toml"))[0].spec
    assert (spec.like, spec.seed, spec.compare.folds, spec.compare.ga.population) == (None, 7, 3, 8)


def test_a_different_study_file_is_never_overwritten(started, lab, tmp_path):
    started(lab, "y")
    before = (tmp_path / "study.toml").read_bytes()
    started(lab, "y")
    with pytest.raises(MixwrightError, match="exists and is left as it is"):
        started(lab, "c")
    assert (tmp_path / "study.toml").read_bytes() == before


def test_an_example_writes_nothing_if_one_file_is_in_the_way(tmp_path):
    (tmp_path / "concrete_slump.csv").write_text("mine")
    with pytest.raises(MixwrightError, match="concrete_slump"):
        init_example("slump", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("name", "rows", "groups"), [("slump", 103, 103), ("suzuki", 96, 81), ("strength", 1030, 427)]
)
def test_each_example_loads_with_its_credit_goals_and_groups(tmp_path, name, rows, groups):
    dataset = from_file(init_example(name, tmp_path).path)
    check_design(dataset)
    assert (len(dataset.frame), dataset.groups.nunique()) == (rows, groups)
    assert dataset.spec.credit and any(response.goal for response in dataset.spec.responses.values())
    assert (tmp_path / f"{name}_LICENSE.txt").is_file()


def test_a_bad_cell_in_an_id_or_a_response_still_gets_a_study(tmp_path, capsys):
    rows = [f"{n if n < 6 else 'Y'},{100 + 10 * n},{600 + n * n}" for n in range(1, 7)]
    (tmp_path / "lab.csv").write_text("\n".join(["Condition,Temp,UTS", *rows, *rows, "Y,160,608(as-built)"]))
    path = init(tmp_path / "lab.csv", responses="UTS")
    assert list(spec_from_file(path)[0].factors) == ["Temp"]
    assert 'Before a run: Column "UTS" has "608(as-built)" (line 14)' in capsys.readouterr().out


def test_with_no_table_the_study_is_for_a_plan(tmp_path):
    path = init(factors=["Temp (C)", " Binder"], responses=["Strength"], folder=tmp_path)
    spec, data = spec_from_file(path)
    assert (list(spec.factors), list(spec.responses), data) == (
        ["Temp (C)", "Binder"],
        ["Strength"],
        ["plan.xlsx"],
    )
    with pytest.raises(MixwrightError, match="one of these"):
        init("lab.csv", "y", factors="x")


def test_hidden_rows_are_settled_once_for_the_study(tmp_path, lab):
    with pd.ExcelWriter(tmp_path / "lab.xlsx", engine="openpyxl") as book:
        lab.to_excel(book, index=False)
        book.sheets["Sheet1"].row_dimensions[3].hidden = True
    dataset = from_file(init(tmp_path / "lab.xlsx", "y", hidden="skip"))
    assert (len(dataset.frame), dataset.address("a", 2)[0]) == (39, "cell A4 of lab.xlsx")


def test_a_full_disk_leaves_no_file(tmp_path, monkeypatch):
    opened = Path.open

    def full(path, mode="r", *others, **options):
        file = opened(path, mode, *others, **options)
        if path.suffix == ".csv" and "r" not in mode:
            file.close()
            return opened(Path("/dev/full"), "wb")
        return file

    if not Path("/dev/full").exists():
        pytest.skip("This system has no device that is always full.")
    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(MixwrightError, match=os.strerror(errno.ENOSPC)):
        init_example("slump", tmp_path)
    assert not list(tmp_path.iterdir())
