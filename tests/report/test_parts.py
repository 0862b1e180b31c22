import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mixwright as mw
from mixwright.report import Document, Heading, Html, Ref, paragraph, references
from mixwright.report.document import Catalogue, Supplement, divided, inlines
from mixwright.report.html import page
from mixwright.report.source import Source, findings_text
from mixwright.stages.base import ReportSettings
from mixwright.stages.report import run_report
from samples import scores


def test_prose_and_headings_follow_the_exhibits_that_they_introduce():
    kept, other = scores(), replace(scores(), name="other")
    both, aside, remark = paragraph(Ref(other), Ref(kept)), paragraph(Ref(other)), paragraph("Remark.")
    first, second, opening = Heading("First"), Heading("Second"), paragraph("Opening.")
    main, rest = divided([opening, first, both, kept, second, aside, other, remark], ["scores"])
    assert list(map(id, main)) == list(map(id, [opening, first, both, kept]))
    assert list(map(id, rest)) == list(map(id, [second, aside, other, remark]))


def test_the_supplement_is_numbered_from_s1_and_folded_in_html_only():
    document = Document("", [scores(), Supplement(), Heading("Models"), scores(), scores()])
    catalogue = document.catalogue()
    assert [table.number for table in catalogue.tables] == ["1", "S1", "S2"]
    html = page(document, {}, "")
    assert html.index("<summary>Tables S1 and S2") < html.index("Table S2.") < html.index("</details>")
    assert "details>" not in Source(catalogue, {}, ["docx"]).markdown(document.blocks)


def test_an_html_block_and_its_title_reach_html_only():
    block = Html("<script>let fence = '```';</script>", "Explorer")
    html, word = (Source(Catalogue(False), {}, [target]).markdown([block]) for target in ("html", "docx"))
    assert f"# Explorer\n\n````{{=html}}\n{block.content}\n````" in html and not word.strip()
    assert f"Explorer</h1>{block.content}" in page(Document("", [block]), {}, "")


def test_bibtex_tells_articles_from_papers_and_books():
    text = references.bibtex([references.RANDOM_FOREST, references.XGBOOST, references.GAUSSIAN_PROCESS])
    assert re.findall(r"@(\w+)\{(\w+),", text) == [
        ("article", "breiman2001random"),
        ("inproceedings", "chen2016xgboost"),
        ("book", "rasmussen2006gaussian"),
    ]
    assert (
        "pages = {5--32}" in text and "publisher = {MIT Press}" in text and text.count("{") == text.count("}")
    )


@pytest.fixture(scope="module")
def results():
    """Synthetic: y follows a alone, and rows 4, 6 to 8, 10 and the last five each have a flaw."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.random(35), "b": random.random(35), "age": [28] * 30 + [7] * 5})
    frame["y"] = 10 + 5 * frame["a"] + 0.1 * random.normal(size=35)
    frame["noise"] = random.normal(size=35)
    frame.loc[3, ["y", "noise"]], frame.loc[5:7, "noise"], frame.loc[9, "b"] = np.nan, np.nan, np.nan
    frame.loc[14, "y"] += 2
    study = mw.Study(
        frame,
        factors=["a", "b"],
        responses={"y": {"goal": "max"}, "noise": {}},
        where=["age = 28"],
        synthetic=True,
        compare={"models": ["mean", "linear", "quadratic"]},
        figures={"width_mm": 90, "dpi": 100},
        effort="quick",
        jobs=1,
        progress=False,
    )
    return study.run()


def test_the_first_page_names_every_run_that_is_left_out_or_doubtful(results):
    text = " ".join(findings_text(results.document()).split())
    for words in (
        'Left out for not meeting "age = 28": 5 other runs.',
        "Left out, with no response measured: data row 4.",
        "Left out for noise, with no value: data rows 6 to 8.",
        "Not scored, for lack of b: data row 10.",
        "y (data row 15)",
        "On average it rises with a",
        "noise has no usable model",
        "Table 1. [Synthetic data] The best recipe found",
    ):
        assert words in text


def test_the_methods_say_and_cite_only_what_this_run_did(results):
    document = results.document()
    text = " ".join(map(document.catalogue().words, inlines(document.blocks)))
    assert "Box, G. E. P., Wilson, K. B. (1951)" in text
    assert not re.findall("Breiman|[Cc]ategor|favour|early stopping|censored", text)


def test_the_table_of_tests_follows_from_the_table_of_scores(results):
    rmse = results.metrics.query("response == 'y' and model != 'auto'")["rmse"]
    shown = results.tables["model-tests"].frame.query("response.str.startswith('y')")["difference"]
    assert sorted(shown) == pytest.approx(sorted(rmse - rmse.min())[1:])
    assert not results.tables["scores"].frame["model"].str.startswith("Mean †").any()


def test_a_study_chooses_the_main_part_and_is_told_of_a_name_that_it_lacks(results, caplog):
    spec = results.dataset.spec.model_copy(update={"report": ReportSettings(main=["errors", "scroes"])})
    catalogue = run_report(replace(results.dataset, spec=spec), results.sections, results.info).catalogue()
    shown = [*catalogue.tables, *catalogue.figures]
    assert [each.name for each in shown if "S" not in each.number] == ["recipe", "errors", "overview"]
    assert '"scroes"' in caplog.text and '"scores"' in caplog.text


def test_a_studys_figures_have_its_width_and_its_stamp(results, tmp_path):
    plot = results.figures["overview"]
    with Image.open(plot.save(tmp_path / "overview.png")) as image:
        assert plot.synthetic and image.width == int(90 / 25.4 * 100)
