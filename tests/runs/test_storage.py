import json
import shutil
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import mixwright as mw
from mixwright.for_r import studies
from mixwright.search import SearchPlan
from mixwright.stages import STAGES
from mixwright.storage.folder import read_frame, write_contents, write_frame
from mixwright.storage.migrations import FORMAT
from mixwright.storage.models import ATTRIBUTES

FORMAT_1 = Path(__file__).parent / "format-1"
QUIET = {"jobs": 1, "progress": False, "formats": "none"}
TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"), max_size=6)
TEXT |= st.sampled_from(["=1+1", "'=x", "-1.5", "'-1.5", "NA", "None", "a\nb", '"', " ", "007"])


@given(
    st.lists(st.tuples(TEXT, st.floats(), st.integers(-9, 2**60), st.booleans()), min_size=1),
    TEXT.filter(str.strip),
)
def test_a_frame_comes_back_exactly(tmp_path_factory, rows, name):
    frame, path = (
        pd.DataFrame(rows, columns=[name, "a float", "integer", "boolean"]),
        tmp_path_factory.getbasetemp() / "f.csv",
    )
    pd.testing.assert_frame_equal(read_frame(path, write_frame(frame, path)), frame, check_exact=True)


def test_text_that_looks_like_a_formula_is_escaped_and_numbers_are_not(tmp_path):
    write_frame(pd.DataFrame({"=a": ["@SUM(1)", "-1.5", "-1+1", None], "b": -2.0}), tmp_path / "f.csv")
    assert (tmp_path / "f.csv").read_text().split() == [
        "'=a,b",
        "'@SUM(1),-2.0",
        "-1.5,-2.0",
        "'-1+1,-2.0",
        ",-2.0",
    ]


def test_a_loaded_folder_equals_the_run(lab):
    compare = {"models": ["gp", "svr", "rf", "xgboost", "bp"], "options": {"bp": {"max_epochs": 20}}}
    ran = mw.run("study.toml", out="results", compare=compare, **QUIET)
    loaded = mw.load("results")
    assert loaded.info == ran.info and loaded.dataset.spec == ran.dataset.spec
    assert list(loaded.frames) == list(ran.frames)
    for name, frame in ran.frames.items():
        assert loaded.frames[name].map(str).equals(frame.map(str)) or frame.empty, name
    for model in ran.metrics["model"]:
        pd.testing.assert_frame_equal(
            loaded.predict("lab.csv", model), ran.predict("lab.csv", model), check_exact=True
        )
    assert list(map(repr, loaded.tables.values())) == list(map(repr, ran.tables.values()))
    assert all("Synthetic" in path.read_text() for path in Path("results/tables").iterdir())


def test_an_estimator_of_the_users_is_not_stored_and_predict_asks_for_it(lab):
    own = {
        "ridge": make_pipeline(
            make_column_transformer((OneHotEncoder(), ["Binder"]), remainder="passthrough"), Ridge()
        )
    }
    ran = mw.run("study.toml", out="results", estimators=own, compare={"use": "ridge"}, **QUIET)
    with pytest.raises(mw.MixwrightError, match="estimators="):
        mw.load("results").predict("lab.csv")
    pd.testing.assert_frame_equal(
        mw.load("results").predict("lab.csv", estimators=own), ran.predict("lab.csv")
    )


def test_a_folder_of_format_1_opens_whole(tmp_path):
    results = mw.load(FORMAT_1)
    assert list(results.contents.stages) == ["describe", "compare", "explain", "design"]
    expected = pd.read_csv(FORMAT_1 / "expected.csv")
    for model, rows in expected.groupby("model"):
        predicted = results.predict(rows[["Water", "Heat", "Binder"]], model)
        points = [name for name in predicted if not name.endswith(("low", "high", "extrapolated"))]
        pd.testing.assert_frame_equal(
            predicted[points], rows[points], check_dtype=False, check_categorical=False
        )
        widths = [own["Strength high"] - own["Strength low"] for own in (predicted, rows)]
        assert (widths[0] > 0).all() and (widths[0] <= widths[1] + 1e-9).all()
    explanation = results.explanation("Strength")
    np.testing.assert_allclose(
        explanation.baseline + explanation.values.sum(axis=1), results.predict(explanation.data)["Strength"]
    )
    assert {"summary", "scores", "recipes"} <= set(results.tables) and len(results.lab_sheet())
    assert all(plot.figure().axes for plot in results.figures.values())
    write_contents(results.contents, tmp_path)
    for path in (FORMAT_1 / "results").iterdir():
        old, new = (pd.read_csv(each, dtype=str) for each in (path, tmp_path / "results" / path.name))
        kept = old["check"] != "beats_mean" if "check" in old else slice(None)  # It now gives R², not p.
        pd.testing.assert_frame_equal(new[old.columns][kept], old[kept])


@pytest.fixture
def received(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "received")


def test_a_newer_format_asks_for_an_upgrade(received):
    (received / "run.json").write_text(json.dumps({"format": 3, "mixwright": "9.0"}))
    with pytest.raises(mw.MixwrightError, match="upgrade"):
        mw.load(received)


def change_arrays(folder, change):
    with np.load(folder / "models.npz") as stored:
        arrays = {name: change(array) for name, array in stored.items()}
    np.savez(folder / "models.npz", **arrays)


def replace_in(path, old, new):
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "results" / "metrics.csv").unlink(),
        lambda folder: (folder / "models.npz").write_bytes(b"PK\x03\x04 cut short"),
        lambda folder: change_arrays(folder, lambda array: array.astype(object)),
        lambda folder: change_arrays(folder, lambda array: array * 9 if array.dtype.kind == "i" else array),
        lambda folder: replace_in(folder / "models.json", '"Band"', '"Popen"'),
        lambda folder: replace_in(folder / "run.json", '"metrics"', '"../results/metrics"'),
    ],
    ids=["missing", "truncated", "pickled", "tree out of range", "unknown class", "path"],
)
def test_a_damaged_folder_is_refused(received, damage):
    damage(received)
    with pytest.raises(mw.MixwrightError, match="damaged"):
        mw.load(received)


def test_a_folder_of_format_1_can_be_replaced_and_handed_to_r(received, lab):
    restored = studies.restore(studies.load(str(received))["snapshot"])
    pd.testing.assert_frame_equal(restored.metrics, mw.load(received).metrics)
    mw.run("study.toml", out=received, only="describe", **QUIET)
    assert json.loads((received / "run.json").read_text())["format"] == FORMAT


def stored_names():
    stages = {
        name: {
            each.metadata["name"]: " ".join(each.metadata.get("columns", "")) for each in fields(stage.result)
        }
        for name, stage in STAGES.items()
    }
    classes = {name: " ".join(own) for name, own in ATTRIBUTES.items()}
    plan = " ".join(each.name for each in fields(SearchPlan))
    return {"format": FORMAT, "stages": stages, "classes": classes, "plan": plan}


def test_no_stored_name_changes_unnoticed():
    """If this fails, the format has changed: see "Changing what is stored" in docs/development.md."""
    assert stored_names() == json.loads(FORMAT_1.with_name("stored-names.json").read_text())
