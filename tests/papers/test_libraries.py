import sys

import pytest

from papers import libraries
from papers.run import Run, budget


def test_shaps_explainer_gives_our_values():
    table = libraries.against_shap(Run.of("rubber-aging"), {"BP": "bp"}, "Ductility").exhibits[0].frame
    assert table["BP shap"].min() > 0
    assert table["BP Ours"].tolist() == pytest.approx(table["BP shap"].tolist(), abs=1e-8)


def test_pymoo_finds_a_front_like_ours(monkeypatch):
    sizes = budget("pages") | {"pymoo": {"population": 30, "generations": 25, "seeds": 1}}
    monkeypatch.setattr(libraries, "budget", lambda part: sizes)
    table = libraries.against_pymoo(Run.of("rubber-aging")).exhibits[0].frame.set_index("figure")
    assert table["Ours mean"]["Hypervolume"] == pytest.approx(table["pymoo mean"]["Hypervolume"], rel=0.1)


def test_without_keras_the_page_says_that_its_fit_was_not_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "keras", None)
    check = libraries.against_keras(Run.of("sbs-inverse-design"))
    assert "not installed" in check.finding and not check.exhibits
