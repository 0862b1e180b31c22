import html
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import openpyxl
import pypdf

from mixwright.rbridge import shapviz_missing
from samples import needs_quarto

ROOT = Path(__file__).parents[2]
TABLES = {
    "sbs-inverse-design": "1 2 3 4 5 6 7",
    "sbs-multiscale": "1 2 3–4 5 6",
    "rubber-aging": "1 S4 S5",
}
FIGURES = {
    "sbs-inverse-design": {*range(1, 14)} - {11},
    "sbs-multiscale": {*range(1, 19)},
    "rubber-aging": {2, 3, *range(6, 19), 20},
}
# Everything else rests on the records.
FROM_PRINTED = {
    "sbs-inverse-design": {"6", "7", "10", "12"},
    "sbs-multiscale": {"2", "3a"},
    "rubber-aging": set(),
}
PHRASES = {
    "sbs-inverse-design": [
        "SD 5.47",
        "needs records (built in)",
        "Keras's fit and our network",
        "hypervolume of pymoo",
    ],
    "sbs-multiscale": [
        "76.3",
        "33.6 to 39.9",
        "Optuna's TPE with 1 trial",
        "two rows too high",
        "shap's values",
    ],
    "rubber-aging": ["does not follow", "outside the studied region", "shap's values"],
}


def render(folder, *arguments):
    # The copied toolkit, since an edit to the real one during the test would empty the cache.
    own = {"MIXWRIGHT_CACHE": str(folder / "cache"), "PYTHONPATH": str(folder / "toolkit")}
    environment = os.environ | own
    del environment["QUARTO_PROFILE"]
    command = ["quarto", "render", *arguments, "--profile", "tiny"]
    finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stderr


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).replace("’", "'").split())


def check_page(site, paper):
    markup = (site / f"{paper}.html").read_text(encoding="utf-8")
    text = words(markup)
    assert all(f"Table {number}. " in text for number in TABLES[paper].split())
    captions = dict(
        re.findall(r"Figure (\S+)\. (.*)", "\n".join(map(words, markup.split("<figcaption>")[1:])))
    )
    assert {int(re.match(r"\d+", number)[0]) for number in captions if number[0] != "A"} == FIGURES[paper]
    unlabelled = {
        number for number, caption in captions.items() if not caption.startswith("[Synthetic data]")
    }
    assert unlabelled == FROM_PRINTED[paper]
    for phrase in [*PHRASES[paper], "The records here are synthetic", "REFORMS", "DOME", "Our choices"]:
        assert phrase in text
    assert text.index("What does not, by likely cause") < text.index("Table A1.")
    assert 'status-bad">× does not follow' in markup and 'status-good">✓ follows' in markup
    assert ".csv:" not in text and "not available" not in text.replace("SDs are not available", "")
    assert not re.search(r"\bnan\b|Traceback|\{python\}", text)
    files = re.findall(r'"(exhibits/[^"]*)"', markup)
    assert all((site / name).exists() for name in files)
    stamped = [
        name for name in files if name.endswith(".svg") and "Synthetic data" in (site / name).read_text()
    ]
    assert len(stamped) >= len(captions) - len(unlabelled) - text.count("Drawn by shapviz")


def check_exports(folder):
    sheets = openpyxl.load_workbook(folder / "tables.xlsx").worksheets
    assert any("Table 1. [Synthetic data]" in str(sheet["A1"].value) for sheet in sheets)
    paragraphs = [" ".join(each.text.split()) for each in docx.Document(folder / "tables.docx").paragraphs]
    assert any(text.startswith("Table") and "[Synthetic data]" in text for text in paragraphs)
    with zipfile.ZipFile(folder / "tables-latex.zip") as archive:
        assert b"Synthetic data" in archive.read(next(n for n in archive.namelist() if n.startswith("1-")))


def check_manuscript(folder, numbers):
    sheets = openpyxl.load_workbook(folder / "tables.xlsx").worksheets
    assert [str(sheet["A1"].value).partition("]")[0] for sheet in sheets] == [
        f"Table {number}. [Synthetic data" for number in numbers
    ]
    assert len(docx.Document(folder / "tables.docx").tables) >= len(numbers)
    latex = (folder / "tables.tex").read_text(encoding="utf-8")
    assert latex.count("Synthetic data") >= len(numbers) and "Printed" not in latex


@needs_quarto
def test_every_page_renders_with_its_tables_figures_and_labels(tmp_path):
    """One test, so that parallel test workers do not each render the site."""
    for name in ("reports", "data", "toolkit"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("exhibits", "records"))
    for path in (*ROOT.glob("_quarto*.yml"), ROOT / "_environment"):
        shutil.copy(path, tmp_path)
    site = tmp_path / "_site/reports"

    assert "Comparing models" in render(tmp_path, "reports/")
    for paper in TABLES:
        check_page(site, paper)
        check_exports(site / "exhibits" / paper)
        check_manuscript(site / "exhibits" / f"{paper}-manuscript", re.findall(r"S?\d", TABLES[paper]))
    drawer = "Drawn by mixwright" if shapviz_missing() else "Drawn by shapviz"
    assert drawer in words((site / "rubber-aging.html").read_text(encoding="utf-8"))
    assert "Recommended recipes" in words((site / "slump.html").read_text(encoding="utf-8"))
    counts = words((site / "index.html").read_text(encoding="utf-8"))
    assert re.findall(r"fail, with (\d) likely", counts) == ["3", "2", "1"]

    again = render(tmp_path, "reports/sbs-inverse-design.qmd", "--to", "docx")
    assert "Comparing models" not in again and "Searching" not in again
    assert len(docx.Document(site / "sbs-inverse-design.docx").inline_shapes) == 14
    render(tmp_path, "reports/sbs-inverse-design.qmd", "--to", "typst")
    assert "too small for its" in pypdf.PdfReader(site / "sbs-inverse-design.pdf").pages[0].extract_text()
