"""A document as HTML, Word and PDF, through Quarto. The source holds no code, so nothing in it runs."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from .. import cache
from ..errors import MixwrightError, unknown
from ..figures.saving import Images, font_families, lacking_characters, report_missing_characters
from ..tables.writers.word import blank_document
from ..workers import Workers
from .document import Document
from .exhibits import drawn, write_figures
from .source import Source, title_block

TARGETS = {"html": "html", "docx": "docx", "pdf": "typst"}
OPTIONS: dict[str, dict[str, Any]] = {
    # Without Bootstrap there is no style sheet to compile and no script to embed.
    "html": {
        "minimal": True,
        "document-css": False,
        "css": "report.css",
        "embed-resources": True,
        "html-math-method": "plain",
        "include-before-body": "title.html",
        "toc": True,
        "toc-depth": 2,
        "toc-title": "Contents",
    },
    "docx": {"reference-doc": "reference.docx"},
    # Before Quarto 1.9, a heading with m³ in it would get a label that Typst refuses.
    "typst": {
        "from": "markdown-auto_identifiers",
        "template-partials": ["typst-show.typ"],
        "shift-heading-level-by": 0,
    },
}
SYNTHETIC = "Synthetic data: these results show the method, and say nothing about real materials."
OLDEST_QUARTO = "1.7"  # The oldest that was tried.
INSTALL = "Install it from https://quarto.org, or with: conda install -c conda-forge quarto"

ASSETS = Path(__file__).with_name("assets")


def missing_quarto() -> str | None:
    """Why no report can be rendered here and what to do about it, or None if one can."""
    program = shutil.which("quarto")
    if program is None:
        return f"The report needs Quarto, which is not on the PATH. {INSTALL}"
    # conda keeps it in bin, but on Windows in Library\bin.
    for prefix in Path(program).resolve().parents[1:3]:
        if any(prefix.glob("conda-meta/quarto-*.json")) and "QUARTO_SHARE_PATH" not in os.environ:
            advice = f'First run: conda activate "{prefix}"'
            return f"This Quarto works only in its activated conda environment. {advice}"
    return None


def render(
    document: Document, folder: str | PathLike[str], formats: Sequence[str], workers: Workers
) -> list[Path]:
    """Write report.html, report.docx or report.pdf into `folder`, one for each of `formats`.

    If one fails, the others are written before the error is raised.
    """
    for kind in formats:
        if kind not in TARGETS:
            raise unknown("format", kind, TARGETS)
    if formats and (advice := missing_quarto()):
        raise MixwrightError(advice)
    catalogue = document.catalogue()
    drawings = drawn(catalogue.figures, workers)
    sources = {kind: _files(document, Source(catalogue, drawings, [TARGETS[kind]])) for kind in formats}
    # Missing characters of figures were reported when those were written.
    if "pdf" in sources and not any(images.missing for images in drawings.values()):
        report_missing_characters(lacking_characters(sources["pdf"]["report.qmd"]))
    # Threads suffice, since each only waits for its own Quarto.
    with ThreadPoolExecutor(workers.cores) as pool:
        jobs = {kind: pool.submit(_remembered, drawings, kind, source) for kind, source in sources.items()}
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths, failures = [], []
    for kind, job in jobs.items():
        path = Path(folder) / f"report.{kind}"
        try:
            path.write_bytes(job.result())
            paths.append(path)
        except MixwrightError as error:
            failures.append(str(error))
        except OSError as error:
            failures.append(f"Could not make {path.name}: {error}.")
    if failures:
        made = [f"Written all the same: {', '.join(path.name for path in paths)}."] if paths else []
        raise MixwrightError("\n".join([*failures, *made]))
    return paths


def _files(document: Document, source: Source) -> dict[str, str]:
    """The text files of a Quarto project for one format.

    Being a project ends Quarto's search upwards, where another could redirect the output. The title is no
    metadata, in which Quarto runs shortcodes however they are escaped.
    """
    (target,) = source.targets
    settings = {
        "project": {"type": "default", "render": ["report.qmd"]},
        "format": {target: OPTIONS[target]},
        "pagetitle": " ".join(re.findall(r"[^\W_]+", document.title)) or "Report",
    }
    unsaid = document.synthetic and "synthetic" not in document.subtitle.lower()
    subtitle = f"{SYNTHETIC} {document.subtitle}" if unsaid else document.subtitle
    title, body = title_block(document.title, subtitle, target), source.markdown(document.blocks)
    # In HTML the title must come before the table of contents, and so before the body.
    texts = (
        {"title.html": title, "report.qmd": body}
        if target == "html"
        else {"report.qmd": f"{title}\n\n{body}"}
    )
    return {"_quarto.yml": json.dumps(settings, ensure_ascii=False), **texts}


def _remembered(drawings: dict[str, Images], kind: str, source: dict[str, str]) -> bytes:
    program = str(shutil.which("quarto"))
    tools = program, Path(program).stat().st_mtime, font_families()
    images = {name: list(found.files.values()) for name, found in drawings.items()}
    key = cache.key_of(source, images, tools, [path.read_bytes() for path in sorted(ASSETS.iterdir())])
    return cache.remembered(key, partial(_rendered, program, drawings, kind, source))


def _rendered(program: str, drawings: dict[str, Images], kind: str, source: dict[str, str]) -> bytes:
    # On Windows, a virus scanner or a child of Quarto may still hold a file when we have what we came for.
    with tempfile.TemporaryDirectory(prefix="mixwright-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        write_theme(folder)
        write_figures(drawings, folder)
        for file, text in source.items():
            (folder / file).write_text(text, encoding="utf-8")
        finished = subprocess.run(
            [program, "render", "report.qmd"],
            cwd=folder,
            env=_environment(folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        output = folder / f"report.{kind}"
        if finished.returncode or not output.exists():
            said = finished.stderr.strip()[-2000:]
            raise MixwrightError(
                f"Quarto did not make {output.name}. We need {OLDEST_QUARTO} or later. It said:\n{said}"
            )
        return output.read_bytes()


def _environment(folder: Path) -> dict[str, str]:
    # A page that Quarto is rendering may be what called us.
    inherited = ("QUARTO_PROJECT_", "QUARTO_PROFILE", "QUARTO_DOCUMENT_", "QUARTO_EXECUTE_")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(inherited)}
    if not os.access(Path.home(), os.W_OK):  # Quarto stops if it cannot make its cache and logs there.
        (home := folder / ".home").mkdir()
        environment["HOME"] = str(home)
    return environment


def write_theme(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for asset in ASSETS.iterdir():  # Contents only, since the installation may be read-only.
        shutil.copyfile(asset, folder / asset.name)
    blank_document().save(folder / "reference.docx")
