"""The Python interface: its docstrings' examples, how results print, and what tab completion offers."""

import doctest
import html
import inspect
import re
import runpy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright.storage.folder import write_contents

REFERENCE = runpy.run_path(Path(__file__).parents[1] / "docs" / "generate.py")
ENTRY_POINTS = REFERENCE["ENTRY_POINTS"]


def test_the_reference_is_current():
    written = REFERENCE["PAGE"].read_text(encoding="utf-8")
    assert written == REFERENCE["page"](), "Run: python docs/generate.py"


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_the_examples_in_a_docstring_give_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(ENTRY_POINTS[name], globs={"mw": mw, "pd": pd, "Path": Path}):
        runner.run(test)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_no_entry_point_returns_any(name):
    assert inspect.get_annotations(ENTRY_POINTS[name]).get("return") not in (Any, "Any")


@pytest.fixture(scope="module")
def results():
    """Of synthetic runs, with markup in a name."""
    random = np.random.default_rng(0)
    runs = pd.DataFrame(random.uniform([200, 150], [400, 220], (20, 2)).round(), columns=["Cement", "Water"])
    runs["<b>Strength"] = runs.Cement / 5 - runs.Water / 10 + random.normal(0, 1, 20)
    keys = {"responses": {"<b>Strength": {"goal": "max"}}, "factors": ["Cement", "Water"], "synthetic": True}
    brief = {
        "effort": "quick",
        "compare": {"models": ["linear"]},
        "explain": {"models": []},
        "design": {"generations": 3},
    }
    return mw.Study(runs, **keys, **brief, jobs=1, progress=False).run()


def test_every_result_prints_briefly(results):
    stages = results.contents.stages.values()
    alone = mw.pca(results.data), mw.pareto(results.data, {"Cement": "min", "Water": "max"})
    own = results, results.dataset, results.document(), results.tables, results.figures
    for each in (*stages, *alone, *own, results.comparison.models, results.explanation("<b>Strength")):
        assert len(repr(each)) < 3000 and " at 0x" not in repr(each), type(each)
        assert "<b>Strength" not in getattr(each, "_repr_html_", str)()


def test_a_notebook_shows_the_findings_that_the_terminal_prints(results):
    def words(text):
        return set(re.findall(r"[A-Za-z]+", text))

    shown = html.unescape(re.sub("<[^>]+>", " ", results._repr_html_()))
    assert "synthetic" in shown and words(results.findings()) <= words(shown)


def test_completion_offers_every_stored_file_and_no_plumbing(results, tmp_path):
    write_contents(results.contents, tmp_path)
    for path in (tmp_path / "results").iterdir():
        assert path.stem in dir(results)
        assert list(getattr(results, path.stem)) == list(pd.read_csv(path))
    assert "contents" not in dir(results)
    for module in (mw, mw.models, mw.tables, mw.figures, mw.report):
        own = (getattr(module, name) for name in dir(module))
        assert all(getattr(each, "__module__", each.__name__).startswith("mixwright") for each in own)


def test_an_exhibit_of_synthetic_data_says_so_by_itself(results):
    assert all(each.synthetic for each in (*results.tables.values(), *results.figures.values()))


def test_an_unknown_table_names_the_nearest(results):
    with pytest.raises(KeyError, match='Did you mean "scores"'):
        results.tables["score"]


def test_a_frame_of_a_skipped_stage_says_why_it_is_absent():
    runs = pd.DataFrame({"Water": [150, 170, 190], "Strength": [50, 45, 38]})
    results = mw.Study(runs, factors="Water", responses="Strength", progress=False).run(only="design")
    with pytest.raises(AttributeError, match="the study has no goal"):
        _ = results.designs


def test_a_model_that_the_run_did_not_explain_is_explained_on_demand(results):
    assert "quadratic" not in set(results.explained_models.model)
    explained = results.explanation("<b>Strength", "quadratic")
    predicted = results.predict(explained.data, model="quadratic")["<b>Strength"]
    np.testing.assert_allclose(explained.predictions, predicted)
