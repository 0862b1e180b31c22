"""A real run whose every name, level, unit, title and credit looks like code."""

import csv
import html
import re
import zipfile

import docx
import numpy as np
import pandas as pd
import pypdf
import pytest

import mixwright as mw
from mixwright.pipeline import publish_confirmation
from samples import needs_quarto, squeezed

pytestmark = needs_quarto

NUMBER, OTHER, CATEGORY, RESPONSE, RIVAL = "=1+1", "{{< include x >}}", "a|b", "../x", "$x_1$ & 5%"
LEVELS, UNIT = ["=2+2", "<script>", "`{python} 6*7`"], "@A1"
TITLE, CREDIT = "{{< env HOME >}} <b>", r"`r 6*7` \input{x}"
IN_TABLES = [NUMBER, OTHER, CATEGORY, RESPONSE, RIVAL, *LEVELS, UNIT]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    random, out = np.random.default_rng(0), tmp_path_factory.mktemp("text") / "inner" / "out"
    a, b = random.uniform(1, 9, (2, 30)).round(1)
    frame = pd.DataFrame({NUMBER: a, OTHER: b, CATEGORY: LEVELS * 10})
    frame[[RESPONSE, RIVAL]] = np.c_[a - b + [0, 1, 2] * 10, a + b] + random.normal(0, 0.2, (30, 2))
    responses = {RESPONSE: {"goal": "max", "unit": UNIT}, RIVAL: {"goal": "min"}}
    keys = {"title": TITLE, "credit": CREDIT, "effort": "quick", "design": {"generations": 5}}
    study = mw.Study(frame, factors=list(frame)[:3], responses=responses, jobs=1, progress=False, **keys)
    results = study.run(out, formats="html,docx,pdf")
    publish_confirmation(results.dataset, results.confirm(frame[:3]), out / "confirmed")
    return out


def text_of(path):
    if path.suffix == ".pdf":
        return "".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    if path.suffix == ".docx":
        return "".join(docx.Document(path).element.xpath("//w:t/text()"))
    markup = zipfile.Path(path, "xl/sharedStrings.xml") if path.suffix == ".xlsx" else path
    return html.unescape(re.sub(r"(?s)<head>.*?</head>|<[^>]*>", "", markup.read_text(encoding="utf-8")))


@pytest.mark.parametrize("name", ["report.html", "report.docx", "report.pdf", "tables.docx", "tables.xlsx"])
def test_every_text_comes_out_literally(out, name):
    text = squeezed(text_of(out / name))
    expected = IN_TABLES + [TITLE, CREDIT] * name.startswith("report")
    assert [each for each in expected if squeezed(each) not in text] == []


def test_latex_escapes_what_it_would_obey(out):
    source = "".join(path.read_text(encoding="utf-8") for path in (out / "tables").glob("*.tex"))
    assert r"\$x\_1\$ \& 5\%" in source and r"\{python\}" in source and RIVAL not in source


def test_no_spreadsheet_cell_is_a_formula(out):
    for path in out.rglob("*.csv"):
        cells = {cell for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row}
        assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.]+(e.\d+)?$)", cell)], path.name
    for path in out.rglob("*.xlsx"):
        sheets = zipfile.Path(path, "xl/worksheets/").iterdir()
        assert not [sheet for sheet in sheets if re.search(rb"<f[ >]", sheet.read_bytes())]


def test_no_text_chooses_a_path(out):
    paths = [path.relative_to(out.parent.parent) for path in out.parent.parent.rglob("*") if path.is_file()]
    assert all(re.fullmatch(r"inner/out/([a-z]+/)*[\w-]{2,}\.[a-z]+", path.as_posix()) for path in paths)


def test_the_folder_and_the_lab_sheet_give_the_texts_back(out):
    results = mw.load(out)
    assert set(results.shap["factor"]) == {NUMBER, OTHER, CATEGORY}
    predicted = results.predict(out / "confirm.csv")
    assert set(predicted[CATEGORY]) <= set(LEVELS)
    assert predicted[RESPONSE][0] == pytest.approx(results.designs[RESPONSE][0])
