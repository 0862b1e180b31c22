import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mixwright as mw
from mixwright import rbridge
from mixwright.explanation import Explanation, ExplanationSet
from mixwright.rbridge.figures import KINDS
from mixwright.report.page import Page

NAMES = ["水泥 (kg/m³)", "`); stop('run'); (`", "Binder"]


@pytest.fixture
def shapviz():
    if reason := rbridge.shapviz_missing():
        pytest.skip(reason)


def r_function(code):
    from rpy2 import robjects

    return robjects.r(code)


def distinct(rows=5, response="y", start=0.0):
    """Every cell holds another number, so that no two axes can be swapped unseen."""
    columns = [
        np.arange(5.0),
        np.arange(5) * 10,
        pd.Categorical(["z", "a", "z", "stop()", "a"], ["z", "stop()", "a"]),
    ]
    data = pd.DataFrame(dict(zip(NAMES, columns, strict=True))).set_axis(range(11, 16))[:rows]
    interactions = start + np.arange(rows * 9.0).reshape(rows, 3, 3)
    values = interactions.sum(axis=2)
    return Explanation(values, interactions, start + 0.5, data, "by hand", True, 0 * values, response, 5)


def printed_by_r(code, *arguments):
    command = ["Rscript", "-e", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.splitlines()


CELLS = """
x <- readRDS(commandArgs(TRUE)[1]); if (!is.null(x$second)) x <- x$second
for (i in seq_len(nrow(x$X))) for (a in names(x$X)) for (b in names(x$X))
  writeLines(paste(
    row.names(x$X)[i], a, b, x$X[i, a], x$object[i, a], x$S_inter[i, a, b], x$baseline, sep = "|"
  ))
"""


@pytest.mark.parametrize(("rows", "several"), [(5, False), (1, False), (5, True)])
def test_an_rds_has_every_cell_under_its_names(tmp_path, rows, several):
    own = distinct(rows, "second", 100)
    path = (ExplanationSet([distinct(rows), own]) if several else own).save_rds(tmp_path / "100% 'new'.rds")
    found = [line.split("|") for line in printed_by_r(CELLS, path)]
    assert len(found) == rows * 9
    for row, a, b, value, shap, interaction, baseline in found:
        i, j, k = int(row) - 11, NAMES.index(a), NAMES.index(b)
        assert value == str(own.data.iloc[i, j]).removesuffix(".0")
        assert (float(shap), float(interaction)) == (own.values[i, j], own.interactions[i, j, k])
        assert baseline == "100.5"


def test_strings_integer_categories_ordered_levels_and_gaps_arrive_as_they_are(tmp_path):
    X = pd.DataFrame(
        {
            "text": pd.array(["强", None, "NA"], dtype="string"),
            "coded": pd.Categorical([10, 2, 10], [10, 2, 7]),
            "grade": pd.Categorical(["low", "high", None], ["low", "high"], ordered=True),
            "count": pd.array([1, None, 3], dtype="Int64"),
        }
    )
    path = mw.explain(lambda X: X["count"].fillna(0), X).save_rds(tmp_path / "e.rds")
    code = (
        "for (x in readRDS(commandArgs(TRUE))$X) cat(class(x)[1], levels(x), '|', as.numeric(x), fill = TRUE)"
    )
    assert printed_by_r(code, path) == [
        "factor NA 强 | 2 NA 1",
        "factor 10 2 7 | 1 2 1",
        "ordered low high | 1 2 NA",
        "numeric | 1 NA 3",
    ]


def test_another_thread_gets_our_own_error_and_the_converter_is_untouched(tmp_path):
    from rpy2.robjects import conversion

    before = conversion.get_conversion()
    with ThreadPoolExecutor(1) as pool, pytest.raises(mw.MixwrightError, match="main thread"):
        pool.submit(distinct().save_rds, tmp_path / "e.rds").result()
    assert distinct().save_rds(tmp_path / "e.rds").exists()
    assert conversion.get_conversion() is before


WITHOUT_R = """
import sys, numpy as np, mixwright as mw, mixwright.for_r, mixwright.rbridge
e = mw.explain(lambda X: X.sum(axis=1), np.eye(2))
assert "rpy2" not in sys.modules
{}
try:
    e.to_shapviz()
except mw.MixwrightError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("environment", "code", "advice"),
    [
        ({}, "", "Install R"),
        ({"R_HOME": "absent"}, "", "unset R_HOME"),
        ({}, "sys.modules['rpy2'] = None", 'pip install ".[r]"'),
    ],
)
def test_without_r_only_the_bridge_fails_and_says_what_to_install(tmp_path, environment, code, advice):
    bare = {name: value for name, value in os.environ.items() if not name.startswith("R_")}
    bare |= {"PATH": str(tmp_path), **environment}
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_R.format(code)], env=bare, capture_output=True, text=True
    )
    assert advice in done.stdout, done.stderr


def test_without_shapviz_its_calls_say_how_to_install_it():
    if not rbridge.shapviz_missing():
        pytest.skip("shapviz is installed.")
    for call in (distinct().to_shapviz, lambda: rbridge.shapviz_figure(distinct(), "force")):
        with pytest.raises(mw.MixwrightError, match=r'install.packages\("shapviz"\)'):
            call()


def test_the_one_line_for_an_rds_gives_the_object_of_to_shapviz(shapviz, tmp_path):
    one, two = distinct(), ExplanationSet([distinct(), distinct(response="强度", start=100)])
    lines = (
        "do.call(shapviz::shapviz, readRDS(f))",
        "shapviz::mshapviz(lapply(readRDS(f), do.call, what = shapviz::shapviz))",
    )
    for explained, line, kind in zip((one, two), lines, ("shapviz", "mshapviz"), strict=True):
        bare = "function(x) structure(x, scale = NULL)"
        same = r_function(
            f"function(f, x, bare = {bare}) "
            f"identical({line}, if (shapviz::is.shapviz(x)) bare(x) else replace(x, TRUE, lapply(x, bare)))"
        )
        assert same(str(explained.save_rds(tmp_path / "e.rds")), explained.to_shapviz())[0]
        assert list(explained.to_shapviz().rclass) == [kind]
    assert list(two.to_shapviz().names) == ["y", "强度"]


def test_shapviz_objects_carry_the_scale(shapviz):
    logged = replace(distinct(response="life"), scale="log")
    assert list(logged.to_shapviz().do_slot("scale")) == ["log"]
    assert list(ExplanationSet([distinct(), logged]).to_shapviz().names) == ["y", "life, log scale"]


@pytest.fixture(scope="module")
def awkward():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(20, 4)), columns=["shap", "SHAP", "...", NAMES[1]])
    X["水泥"] = pd.Categorical(random.choice(["z", "stop()"], 20), ["z", "stop()"])
    return mw.explain(lambda X: 3 * X["shap"] * X["SHAP"] + X["..."] + 2 * (X["水泥"] == "z"), X)


def test_our_strengths_are_those_of_shapviz(shapviz, awkward):
    matrix = r_function("function(x) shapviz::sv_interaction(x, 'no', sort_features = FALSE)")
    theirs = np.array(matrix(awkward.to_shapviz()))
    for factor, partner, strength in awkward.interaction_strengths().itertuples(index=False):
        assert theirs[awkward.position(factor), awkward.position(partner)] == pytest.approx(strength)


def test_the_interaction_bars_show_each_pair_once(shapviz, awkward):
    from mixwright.rbridge.session import call

    bars = r_function("function(plot) as.character(plot$data$feature)")
    pairs = [frozenset(bar.split(":")) for bar in bars(call("interaction_bar", awkward.to_shapviz(), 99))]
    assert len(pairs) == len(set(pairs)) == 5 * 6 / 2


@pytest.mark.parametrize("kind", KINDS)
def test_every_figure_is_drawn_at_300_dpi_with_awkward_names(shapviz, awkward, kind, capfd):
    images = rbridge.shapviz_figure(awkward, kind).images()
    image = Image.open(BytesIO(images.files["png"]))
    assert image.width == 1890
    assert np.ptp(np.asarray(image.convert("RGB")), axis=2).max() > 50  # Something has a colour.
    assert b"<image" not in images.files["svg"] or kind in (
        "beeswarm",
        "interaction",
        "dependence",
        "dependence2D",
    )
    assert capfd.readouterr().err == ""


def test_a_figure_is_the_same_each_time_and_takes_the_synthetic_stamp(
    shapviz, awkward, tmp_path, monkeypatch
):
    picture = rbridge.shapviz_figure(awkward, "force", row=3, name="push", caption="One row.")
    assert picture.images("png") == picture.images("png") != replace(picture, synthetic=True).images("png")
    assert picture.save(tmp_path / "50%d.pdf").read_bytes().startswith(b"%PDF")
    monkeypatch.chdir(tmp_path)
    assert "push.svg" in Page("page").markdown(picture)


def test_mistakes_in_a_figure_are_named(shapviz, awkward):
    for options, message in [
        ({"v": "shpa"}, 'Did you mean "'),
        ({"ylim": "wide"}, "R says"),
        ({"color": {1}}, "R takes"),
    ]:
        with pytest.raises(mw.MixwrightError, match=message):
            rbridge.shapviz_figure(awkward, "dependence", **options)
