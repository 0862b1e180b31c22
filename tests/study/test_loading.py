from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mixwright.errors import MixwrightError
from mixwright.reading.numerals import label_and_unit
from mixwright.study import assembly
from mixwright.study.dataset import new_rows
from mixwright.studyfile import loading, validation
from mixwright.studyfile.loading import from_file, from_frame, with_method

ROLES = '[factors]\nWater = {}\nBinder = {}\n[responses]\n"Slump (cm)" = {}\n'


@pytest.fixture
def lab():
    columns = {"Water": [170, 180, 190, 200], "Binder": ["Slag", "Fly ash"] * 2, "Slump (cm)": [5, 9, 8, 20]}
    return pd.DataFrame(columns)


@pytest.fixture
def study(tmp_path, lab):
    def write(top="", tables=ROLES, name="study.toml", encoding="utf-8"):
        lab.to_csv(tmp_path / "lab.csv", index=False)
        (tmp_path / name).write_text(f'data = "lab.csv"\n{top}\n{tables}', encoding=encoding)
        return tmp_path / name

    return write


def levels_of(words, **keys):
    frame = pd.DataFrame({"c": words, "y": range(len(words))})
    return from_frame(frame, factors={"c": keys}, responses="y")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_and_a_frame_give_the_same_dataset(study, lab, encoding):
    path = study(encoding=encoding)
    dataset = from_file(path)
    pd.testing.assert_frame_equal(dataset.frame, from_frame(lab, responses="Slump (cm)").frame)
    assert dataset.frame.index.tolist() == [1, 2, 3, 4]
    assert dataset.sources == (path.resolve(), path.resolve().with_name("lab.csv"))
    assert [factor.kind for factor in dataset.spec.factors.values()] == ["number", "category"]


def test_the_callers_frame_and_keys_are_left_alone(lab):
    before, factors = lab.copy(), {"Water": {}}
    dataset = from_frame(lab, factors=factors, responses="Slump (cm)")
    dataset.frame.iloc[0, 0] = -1
    rows = new_rows(lab, dataset, ["Water"])
    rows.iloc[0, 0] = rows.iloc[0, 2] = -1
    pd.testing.assert_frame_equal(lab, before)
    assert factors == {"Water": {}}


def test_default_factors_leave_out_ids(slump):
    dataset = from_frame(slump, responses=slump.columns[-3:])
    assert list(dataset.spec.factors) == list(slump.columns[1:8])


def test_names_match_in_any_case_and_spacing_and_keep_the_studys_spelling(lab):
    assert list(from_frame(lab, factors=" WATER", responses="slump（cm）").frame) == [" WATER", "slump（cm）"]


def test_an_exact_name_wins_where_case_is_the_only_difference():
    frame = pd.DataFrame({"T": [20, 30], "t": [1, 2], "y": [3, 4]})
    assert from_frame(frame, factors=["t", "T"], responses="y").X.tolist() == [[1, 20], [2, 30]]


def test_spellings_of_one_level_are_joined_and_reported():
    dataset = levels_of(["Fly ash", "Fly ash", "FLY ASH ", "flyash", "No", "NO", "PG 64", "PG64"])
    assert dataset.schema.levels["c"] == ("Fly ash", "No", "PG 64")
    assert '"FLY ASH" as "Fly ash"' in dataset.notes[0]


@pytest.mark.parametrize("words", [["Co", "CO"], ["AA", "Aa", "aa"] * 2, ["M1 1", "M11"]])
def test_levels_whose_case_or_spacing_has_meaning_stay_apart(words):
    assert set(levels_of(words).schema.levels["c"]) == set(words)


def test_levels_are_in_natural_or_given_order():
    assert levels_of(["M10", "m2", "M1"]).schema.levels["c"] == ("M1", "m2", "M10")
    assert levels_of([10.0, 2.5, 2.0], kind="category").schema.levels["c"] == ("2", "2.5", "10")
    assert levels_of(["high", "LOW"], levels=["Low", "Mid", "High"]).schema.levels["c"] == ("Low", "High")
    assert levels_of(pd.Categorical([3, 1], [3, 2, 1])).schema.levels["c"] == ("3", "1")
    assert levels_of([True, False]).schema.levels["c"] == ("False", "True")


def test_numbers_and_words_mix_only_in_a_declared_category():
    with pytest.raises(MixwrightError, match=r'"control" \(row 3\).*kind = "category"'):
        levels_of([5, 10, "control"])
    assert levels_of([5, 10, "control"], kind="category").schema.levels["c"] == ("5", "10", "control")


def test_groups_chain_equal_factors_and_equal_names():
    frame = pd.DataFrame({"x": [1, 2, 2, 3, 4, 5, 0.3, 0.1 + 0.2], "y": range(8)})
    frame["Mix"] = ["ab", "AB ", "c", "c", None, None, "d", "e"]
    assert from_frame(frame, factors="x", responses="y").groups.tolist() == [0, 1, 1, 2, 3, 4, 5, 5]
    assert from_frame(frame, responses="y", group="mix").groups.tolist() == [0, 0, 0, 0, 1, 2, 3, 3]


@pytest.mark.parametrize(
    ("name", "label", "unit"),
    [
        ("SLUMP(cm)", "SLUMP", "cm"),
        ("Compressive Strength (28-day)(Mpa)", "Compressive Strength (28-day)", "MPa"),
        ("Cement [kg/m3]", "Cement", "kg/m³"),
        ("Conductivity (W/(m·K))", "Conductivity", "W/(m·K)"),
        ("乙烯选择性（%）", "乙烯选择性", "%"),
        ("Temp (C)", "Temp", "°C"),
        ("Density, g/cm3", "Density", "g/cm³"),
        ("Strength (Mean)", "Strength (Mean)", ""),
        ("Cement (C)", "Cement (C)", ""),
        ("w/c", "w/c", ""),
    ],
)
def test_a_header_splits_into_label_and_unit(name, label, unit):
    assert label_and_unit(name) == (label, unit)


def test_the_studys_captions_win_and_no_two_columns_get_one_label():
    frame = pd.DataFrame({"Dose (kg)": [1, 2], "Dose (%)": [3, 5], "Age": ["7 d", "28 d"], "y (mm)": [1, 2]})
    spec = from_frame(frame, responses={"y (mm)": {"label": "Flow"}}).spec
    assert list(map(spec.heading, frame)) == ["Dose (kg)", "Dose (%)", "Age (d)", "Flow (mm)"]


def test_a_bad_cell_stops_only_a_study_that_uses_its_column(lab):
    lab["Air"] = ["1", "2", ">100", "4"]
    assert len(from_frame(lab, factors="Water", responses="Slump (cm)").frame) == 4
    with pytest.raises(MixwrightError, match=r'"Air" has ">100" \(row 3\)'):
        from_frame(lab, factors="Water", responses="Air")


@pytest.mark.parametrize(
    ("extra", "keys", "message"),
    [
        ([1, np.inf, 3, 4], {"responses": "z"}, r'"inf" \(row 2\).*finite'),
        (np.nan, {"factors": "z"}, 'Factor "z" has no values'),
        (np.nan, {"responses": "z"}, 'Response "z" has no values'),
        (np.nan, {"group": "z"}, 'group column "z" has no values'),
        (list("abab"), {"responses": "z"}, r'must hold numbers.*"a" \(row 1\)'),
        (pd.date_range("2024-01-01", periods=4), {"factors": "z"}, "holds dates"),
        (1, {"descriptors": ["water"]}, "in both factors and descriptors"),
        (1, {"factors": ["Water", "water"]}, "twice in factors"),
        (1, {"factors": "Watr"}, 'Did you mean "Water"'),
        (1, {"factors": {"Binder": {"levels": ["Slag"]}}}, 'row 2: Unknown level "Fly ash"'),
    ],
)
def test_an_unusable_column_gets_a_message_that_names_the_cause(lab, extra, keys, message):
    with pytest.raises(MixwrightError, match=message):
        from_frame(lab.assign(z=extra), **{"factors": "Water", "responses": "Slump (cm)"} | keys)


def test_a_repeated_name_matters_only_if_the_study_uses_it():
    frame = pd.DataFrame([[1, 2, 3, 4], [2, 3, 5, 6]], columns=["a", "x", "x", "y"])
    assert from_frame(frame, factors=["a", "x [column C]"], responses="y").X.tolist() == [[1, 3], [2, 5]]
    with pytest.raises(MixwrightError, match='2 columns named "x"'):
        from_frame(frame, factors="x", responses="y")


def test_a_constant_factor_and_a_leaking_one_are_reported():
    x = np.arange(10.0) ** 2
    notes = from_frame(pd.DataFrame({"c": 5, "x": x, "y": x + 1.18}), factors=["c", "x"], responses="y").notes
    assert notes[0] == '"c" is 5 in every row that has it, so its effect cannot be learnt.'
    assert notes[1].startswith('The factor "x" gives the response "y" exactly')


def test_the_settings_that_make_a_group_stay_factors(strength):
    dataset = from_frame(strength, responses="compressive_strength", group=list(strength.columns[:7]))
    assert (len(dataset.spec.factors), dataset.groups.nunique()) == (8, 427)


def test_a_study_that_says_nothing_of_groups_is_told_of_likely_ones(strength):
    assert 'differ only in "age"' in from_frame(strength, responses="compressive_strength").notes[-1]
    assert from_frame(strength, responses="compressive_strength", group=[]).notes == ()


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_tiny_and_huge_values_come_through_a_file_exactly(study, lab, scale):
    lab["Slump (cm)"] *= scale / 3
    assert from_file(study()).frame["Slump (cm)"].tolist() == lab["Slump (cm)"].tolist()


@pytest.mark.parametrize(("module", "limit"), [(validation, "FACTORS"), (assembly, "LEVELS")])
def test_a_study_past_a_limit_is_refused(study, monkeypatch, module, limit):
    monkeypatch.setattr(module, f"MOST_{limit}", 1)
    with pytest.raises(MixwrightError, match=f"2 {limit.lower()}, and the limit is 1"):
        from_file(study())


@pytest.mark.parametrize(
    ("top", "tables", "message"),
    [
        ("sed = 1", ROLES, 'Unknown key "sed". Did you mean "seed"'),
        ("folds = 3", ROLES, r"belongs under \[compare\]"),
        ("", ROLES.replace("factors", "factor"), 'Did you mean "factors"'),
        ("", "[factors]\nWater = {}", "The study has no responses"),
        ("", ROLES + "seed = 3", r"move it above the first \[table\]"),
        ("", ROLES + 'y = "max"', r"responses.y must be a table of keys.*Write y = \{\}"),
        (
            "",
            ROLES + 'y = { goal = "maximum" }',
            'y.goal must be "max" or "min" or a number, but it is "maximum"',
        ),
        ("", ROLES + "y = { gaol = 3 }", 'key in responses.y: "gaol". Did you mean "goal"'),
        ("", ROLES + "y = { min = 5, max = 3 }", "responses.y has min = 5 above max = 3"),
        ("", ROLES + "y = { min = nan }", "y.min must be a finite number"),
        ("", ROLES + "Adj.Flow = {}", "put the name in quotes"),
        ("", ROLES + "Fly ash = {}", "line 8.*The line reads: Fly ash = {}\nPut straight quotes"),
        ("", ROLES + '"Slump (cm)" = {}', "given twice"),
        ("", ROLES + "[compare]\nfolds = 2.5", "compare.folds must be a whole number, but it is 2.5"),
        ("", ROLES + "[compare]\nfolds = 1", "compare.folds must be greater than or equal to 2"),
        ("", ROLES + "[compare.ga]\npopulaton = 5", 'in compare.ga: "populaton". Did you mean "population"'),
        ("", ROLES + '[explain]\nsurfaces = [{ x = "a" }]', r"explain.surfaces\[1\] has no y"),
        (
            "",
            ROLES + '[explain]\nsurfaces = [{ x = "a", yy = "b" }]',
            r'surfaces\[1\]: "yy". Did you mean "y"',
        ),
        ("", ROLES + "[formulas]\nCost = {}", "formulas.Cost has no formula"),
    ],
)
def test_a_mistake_in_the_study_gets_one_message(study, top, tables, message):
    with pytest.raises(MixwrightError, match=message):
        from_file(study(top, tables))


def test_like_gives_defaults_but_nothing_tied_to_the_other_table(study):
    method = "[compare]\nfolds = 3\nrepeats = 2\n[design]\nsize = 9\nweights = { Cost = 2 }\n"
    study("seed = 7", method + '[explain]\ndependence = ["Cost"]', "other.toml")
    spec = from_file(study('like = "other.toml"', ROLES + "[compare]\nfolds = 4")).spec
    assert (spec.seed, spec.compare.folds, spec.compare.repeats, spec.design.size) == (7, 4, 2, 9)
    assert (spec.design.weights, spec.explain.dependence) == ({}, None)


def test_like_finds_bundled_methods_by_name(study, lab, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "METHODS", tmp_path)
    study("seed = 7", name="a-paper.toml")
    assert from_frame(lab, responses="Slump (cm)", like="a-paper").spec.seed == 7
    with pytest.raises(MixwrightError, match='Did you mean "a-paper"'):
        from_frame(lab, responses="Slump (cm)", like="a-papre")


def test_a_circle_of_like_keys_is_refused(study):
    study('like = "study.toml"', name="other.toml")
    with pytest.raises(MixwrightError, match="circle"):
        from_file(study('like = "other.toml"'))


def test_overrides_go_over_the_files_keys(study):
    dataset = from_file(study("", ROLES + "[compare]\nfolds = 3"), compare={"repeats": 2})
    assert (dataset.spec.compare.folds, dataset.spec.compare.repeats) == (3, 2)


def test_new_rows_get_the_studys_names_and_levels(study, tmp_path):
    (tmp_path / "new.csv").write_text(
        "Note;BINDER;water ;role;Air\nfirst;fly ash;175,5;best;>5\n;Slag;180;;2\n"
    )
    rows = new_rows(tmp_path / "new.csv", from_file(study()), ["Water", "Binder"], ["Slump (cm)", "role"])
    assert list(rows) == ["Note", "Binder", "Water", "role", "Air"]
    assert rows.iloc[0].tolist() == ["first", "Fly ash", 175.5, "best", ">5"]


def test_new_rows_may_use_the_headings_of_our_tables(lab):
    dataset = from_frame(
        lab, factors={"Water": {"label": "Added water", "unit": "kg"}}, responses="Slump (cm)"
    )
    assert new_rows(pd.DataFrame({"Added water (kg)": [175]}), dataset, ["Water"])["Water"].tolist() == [175]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Water": [1]}, 'lack "Binder"'),
        ({"Water": [1], "Binder": ["Lime"]}, 'Unknown level "Lime".*"Fly ash", "Slag"'),
        ({"Water": ["lots"], "Binder": ["Slag"]}, r'"lots" \(row 1\)'),
        ({"Water": [1], "Binder": ["Slag"], "Slump (cm)": ["90 mm"]}, "in mm, but the study has it in cm"),
    ],
)
def test_unusable_new_rows_get_a_message(study, columns, message):
    with pytest.raises(MixwrightError, match=message):
        new_rows(pd.DataFrame(columns), from_file(study()), ["Water", "Binder"], ["Slump (cm)"])


@pytest.mark.parametrize(("model", "options"), [("svr", []), ("xgboost", ["xgboost"])])
def test_a_methods_options_go_with_the_models_that_the_study_keeps(model, options):
    keys = with_method({"like": "sbs-multiscale", "compare": {"models": [model]}}, Path())
    assert list(keys["compare"]["options"]) == options
