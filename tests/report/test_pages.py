import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import pypdf
import pytest

from mixwright import MixwrightError
from mixwright.report import Page, Ref, paragraph
from samples import line_plot, needs_quarto, scores

ROOT = Path(__file__).parents[2]
PAGE = """---
title: Trial
---

```{python}
import pandas as pd
from samples import line_plot
from mixwright.report import Page, Ref, paragraph
from mixwright.tables import table

page = Page("trial", jobs=1)
data = table(pd.read_csv("data.csv"), "Data {{< meta title >}}", number="S5")
page.show(paragraph("See ", Ref(data), " `{python} 6*7`."))
```

```{python}
#| warning: false
import sys
with page.progress():
    print("Half way there", file=sys.stderr)
```

```{python}
page.show(data, line_plot())
page.downloads()
```
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The repository's own Quarto settings, round one small page."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "reports").mkdir()
    for name in (
        "_quarto.yml",
        "_environment",
        *(path.relative_to(ROOT) for path in ROOT.glob("reports/_*.*")),
    ):
        shutil.copy(ROOT / name, folder / name)
    for name in ("reports/papers", "data/stand-ins"):  # Read before any page is rendered.
        shutil.copytree(ROOT / name, folder / name)
    (folder / "reports/index.qmd").write_text(PAGE)
    return folder


def rendered(project, value, target, suffix, **environment):
    (project / "reports/data.csv").write_text(f"x\n{value}\n")
    paths = os.pathsep.join(str(ROOT / name) for name in ("tests", "toolkit"))
    environment = {**os.environ, "PYTHONPATH": paths, **environment}
    command = ["quarto", "render", "reports/", *target]
    finished = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "Half way there" in finished.stderr
    return project / f"_site/reports/index.{suffix}"


@needs_quarto
def test_a_page_renders_offline_past_a_decoy_python_and_kernel(project, tmp_path):
    for name in ("python", "python3"):
        (tmp_path / name).write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "kernels/python3").mkdir(parents=True)
    kernel = {"argv": ["false"], "display_name": "Stray", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(kernel))
    decoys = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "JUPYTER_DATA_DIR": str(tmp_path)}
    path = rendered(project, 4711, [], "html", **decoys)
    page = path.read_text()
    assert "Half way" not in page and not path.with_suffix(".pdf").exists()
    assert ">4711<" in page and "Data {{&lt; meta title &gt;}}" in page and "`{python} 6*7`" in page
    assert not re.findall(r'<(?:script|link|img)[^>]*="(?:https?:)?//', page)
    files = re.findall(r'"(exhibits/[^"]*)"', page)
    assert len(files) == 4 and all((path.parent / name).exists() for name in files)
    with zipfile.ZipFile(path.parent / "exhibits/trial/tables-latex.zip") as archive:
        assert b"4711" in archive.read("table.tex")


@needs_quarto
def test_the_same_page_renders_to_word_and_pdf_and_never_freezes(project):
    word = docx.Document(rendered(project, 4712, ["--to", "docx"], "docx"))
    assert word.tables[0].cell(1, 0).text == "4712" and len(word.inline_shapes) == 1
    assert round(word.sections[0].page_width.mm) == 210
    text = pypdf.PdfReader(rendered(project, 4713, ["--to", "typst"], "pdf")).pages[0].extract_text()
    assert all(part in " ".join(text.split()) for part in ("4713", "See Table S5", "Figure 1. A line"))


def test_numbers_run_on_from_cell_to_cell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, plot = Page("../trial", jobs=1), line_plot()
    assert "Table 1." in page.markdown(scores())
    assert "[Figure\xa01](#figure-line)" in page.markdown(paragraph(Ref(plot)))
    later = page.markdown(scores(), plot)
    assert "Table 2." in later and "Figure 1." in later
    assert (tmp_path / "exhibits/trial/figures/line.png").exists()


def test_a_page_cannot_end_with_a_reference_to_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = Page("trial")
    page.markdown(paragraph(Ref(scores())))
    with pytest.raises(MixwrightError, match='table "scores", which is not among the blocks'):
        page.downloads()
