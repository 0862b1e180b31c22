"""A document as HTML and, through Quarto, as Word and PDF. Nothing in its source runs."""

import json
import os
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
from . import html
from .document import Document
from .exhibits import drawn, write_figures
from .source import Source, title_block

FORMATS = ("html", "docx", "pdf")
TARGETS = {"docx": "docx", "pdf": "typst"}
OPTIONS: dict[str, dict[str, Any]] = {
    "docx": {"reference-doc": "reference.docx"},
    # Before Quarto 1.9, a heading with m³ in it would get a label that Typst refuses.
    "typst": {
        "from": "markdown-auto_identifiers",
        "template-partials": ["typst-show.typ"],
        "shift-heading-level-by": 0,
    },
}
OLDEST_QUARTO = "1.7"  # The oldest that was tried.
INSTALL = "Install it from https://quarto.org, or with: conda install -c conda-forge quarto"

ASSETS = Path(__file__).with_name("assets")


def missing_quarto() -> str | None:
    """Why Word and PDF cannot be rendered here and what to do about it, or None if one can."""
    program = shutil.which("quarto")
    if program is None:
        return f"A report in Word or PDF needs Quarto, which is not on the PATH. {INSTALL}"
    # conda keeps it in bin, but on Windows in Library\bin.
    for prefix in Path(program).resolve().parents[1:3]:
        if any(prefix.glob("conda-meta/quarto-*.json")) and "QUARTO_SHARE_PATH" not in os.environ:
            advice = f'First run: conda activate "{prefix}"'
            return f"This Quarto works only in its activated conda environment. {advice}"
    return None


def render(
    document: Document,
    folder: str | PathLike[str],
    formats: Sequence[str] = ("html",),
    workers: Workers | None = None,
) -> list[Path]:
    """Write report.html, report.docx or report.pdf into `folder`, one for each of `formats`.

    If one fails, the others are written before the error is raised.
    """
    for kind in formats:
        if kind not in FORMATS:
            raise unknown("format", kind, FORMATS)
    catalogue, workers = document.catalogue(), workers or Workers(progress=False)
    drawings = drawn(catalogue.figures, workers)
    sources = {
        kind: _files(document, Source(catalogue, drawings, [target], floats=True))
        for kind, target in TARGETS.items()
        if kind in formats
    }
    # Missing characters of figures were reported when those were written.
    if "pdf" in sources and not any(images.missing for images in drawings.values()):
        report_missing_characters(lacking_characters(sources["pdf"]["report.qmd"]))
    # Threads suffice, since each only waits for its own Quarto.
    with ThreadPoolExecutor(workers.cores) as pool:
        jobs = {kind: pool.submit(_remembered, drawings, kind, source) for kind, source in sources.items()}
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths, failures = [], []
    for kind in formats:
        path = Path(folder) / f"report.{kind}"
        try:
            path.write_bytes(jobs[kind].result() if kind in jobs else _page(document, drawings))
            paths.append(path)
        except MixwrightError as error:
            failures.append(str(error))
        except OSError as error:
            failures.append(f"Could not make {path.name}: {error}.")
    if failures:
        made = [f"Written all the same: {', '.join(path.name for path in paths)}."] if paths else []
        raise MixwrightError("\n".join([*dict.fromkeys(failures), *made]))
    return paths


def _page(document: Document, drawings: dict[str, Images]) -> bytes:
    return html.page(document, drawings, (ASSETS / "report.css").read_text(encoding="utf-8")).encode()


def _files(document: Document, source: Source) -> dict[str, str]:
    """The text files of a Quarto project for one format.

    Being a project ends Quarto's search upwards, where another could redirect the output. The title is no
    metadata, in which Quarto runs shortcodes however they are escaped.
    """
    (target,) = source.targets
    settings = {
        "project": {"type": "default", "render": ["report.qmd"]},
        "format": {target: OPTIONS[target]},
    }
    text = f"{title_block(document.title, document.byline, target)}\n\n{source.markdown(document.blocks)}"
    return {"_quarto.yml": json.dumps(settings, ensure_ascii=False), "report.qmd": text}


def _remembered(drawings: dict[str, Images], kind: str, source: dict[str, str]) -> bytes:
    if advice := missing_quarto():
        raise MixwrightError(advice)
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
