"""Planning and running a study from R, and using its results."""

import atexit
import io
import json
import sys
import threading
import zipfile
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..storage.folder import files_to_load
from .keys import Source, study_keys
from .views import frozen

if TYPE_CHECKING:
    from ..results import Results


class _Messages(io.StringIO):
    """Hands each line to R, which only its own thread may call."""

    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self._say, self._thread, self._stderr = say, threading.current_thread(), sys.stderr

    def write(self, text: str) -> int:
        if threading.current_thread() is not self._thread:
            return self._stderr.write(text)
        if text.strip():
            self._say(text.rstrip())
        return len(text)


def run(source: Any, asked: dict, where: dict, what: dict, say: Callable[[str], None]) -> dict[str, Any]:
    """`asked` is for `study_keys`, `where` for Study and `what` for its `run`."""
    from ..pipeline import Study

    keys, notes = study_keys(source, **asked)
    study = Study(source, **where, **keys)
    study.dataset = replace(study.dataset, notes=tuple(dict.fromkeys([*study.dataset.notes, *notes])))
    with redirect_stderr(_Messages(say)):
        results = study.run(**what)
    return _handed_over(results, _snapshot(Path(what["out"])) if what["out"] else _unsaved(results))


def suggest(source: Any, asked: dict, where: dict, what: dict, say: Callable[[str], None]) -> pd.DataFrame:
    from ..pipeline import suggest as next_runs

    keys, notes = study_keys(source, **asked)
    with redirect_stderr(_Messages(say)):
        if where["progress"]:
            print(*notes, sep="\n", file=sys.stderr)
        return next_runs(source, **what, **where, **keys)


def plan(source: Source, settings: dict, out: str | None, **options: Any) -> dict[str, Any]:
    from ..planning import Plan

    planned = Plan(source, **options, **study_keys(None, settings, None, {})[0])
    if out:
        planned.save(out)
    assessed, spec = planned.assessment, planned.spec
    worth = {"kind": planned.kind, "model": planned.model, "runs": len(planned.runs)}
    worth |= {"efficiency": planned.efficiency, "residual_df": assessed.residual_df}
    return {
        "runs": planned.runs,
        "summary": planned.summary(),
        "worth": pd.DataFrame([worth | {"pure_error_df": assessed.pure_error_df}]),
        "terms": assessed.terms,
        "tables": {table.name.removeprefix("plan-"): frozen(table) for table in planned.tables()},
        "headings": {name: spec.heading(name) for name in spec.factors},
        "synthetic": spec.synthetic,
    }


def finish() -> None:
    """R exits without Python's own clean-up, which alone frees the workers' semaphores and folders."""
    from ..helpers import dismiss

    dismiss()
    atexit._run_exitfuncs()


def load(folder: str) -> dict[str, Any]:
    from ..results import load as load_folder
    from ..storage.swap import readable

    results = load_folder(folder)
    return _handed_over(results, _snapshot(readable(Path(folder))))


def restore(snapshot: bytearray) -> "Results":
    from ..results import load as load_folder

    with TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(snapshot)) as archive:
        archive.extractall(folder)
        return load_folder(folder)


def _handed_over(results: "Results", snapshot: bytearray) -> dict[str, Any]:
    dataset = results.dataset
    spec = dataset.spec
    info = {role: list(getattr(spec, role)) for role in ("factors", "responses", "formulas")}
    names = [*spec.factors, *spec.responses, *spec.formulas]
    stages = results.contents.stages
    about: dict[str, Any] = {
        "headings": {name: spec.heading(name) for name in names},
        "model": results.comparison.settings.use if "compare" in stages else None,
        "goals": results.search.goals if "design" in stages else None,
        "synthetic": spec.synthetic,
    }
    info |= {"stages": list(stages), "notes": list(dataset.notes), **about, **results.info}
    parts = {**results.frames, "data": dataset.frame, "info": info}
    return {"parts": parts, "handle": results, "snapshot": snapshot}


def _snapshot(folder: Path) -> bytearray:
    """What `load` reads of a folder, zipped. R keeps it, since no Python object survives saveRDS."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in files_to_load(folder):
            archive.writestr(name, (folder / name).read_bytes())
    return bytearray(content.getbuffer())


def _unsaved(results: "Results") -> bytearray:
    from ..storage.folder import write_contents

    with TemporaryDirectory() as name:
        manifest = write_contents(results.contents, folder := Path(name))
        (folder / "run.json").write_text(json.dumps(manifest), encoding="utf-8")
        return _snapshot(folder)


def findings(results: "Results") -> dict[str, Any]:
    """As `text`, and as `markdown` with `tables`. They cite nothing of the report, and have no headings."""
    from ..report.document import Document, Exhibit, Heading, Strong, paragraph
    from ..report.source import Source as Page
    from ..report.source import findings_text
    from ..tables.table import Table

    document = results.document()
    blocks = [_unreferenced(block) for block in document.findings if not isinstance(block, Exhibit)]
    tables = [
        replace(block, synthetic=document.synthetic)
        for block in document.findings
        if isinstance(block, Table)
    ]
    alone = Document("", [document.blocks[0], *blocks])
    flat = [paragraph(Strong(block.text)) if isinstance(block, Heading) else block for block in blocks]
    return {
        "text": "\n\n".join([findings_text(alone), *map(repr, tables)]),
        "markdown": Page(alone.catalogue(), {}, ["markdown"]).markdown(flat),
        "tables": {table.name: frozen(table) for table in tables},
    }


def _unreferenced(block: Any) -> Any:
    """A reference in brackets goes with them. Any other names what `mw_table` or `mw_figure` can fetch."""
    from ..report.document import Bullets, Paragraph, Ref, kind_of

    if isinstance(block, Bullets):
        return Bullets(list(map(_unreferenced, block.items)))
    if not isinstance(block, Paragraph):
        return block
    parts: list[Any] = ["", *block.parts, ""]
    for k, part in enumerate(parts):
        if isinstance(part, Ref) and str(parts[k - 1]).endswith(" (") and str(parts[k + 1]).startswith(")"):
            parts[k - 1 : k + 2] = parts[k - 1][:-2], "", parts[k + 1][1:]
        elif isinstance(part, Ref):
            parts[k] = f'the {kind_of(part.target)} "{part.target.name}"'
    return Paragraph(parts)


def predict(results: "Results", new: Any, model: str | None, **options: Any) -> pd.DataFrame:
    return results.predict(new, model, **options)


def confirm(results: "Results", measured: Any, denominator: str, **options: Any) -> pd.DataFrame:
    return results.confirm(measured, denominator, **options)


def lab_sheet(results: "Results") -> pd.DataFrame:
    return results.lab_sheet()
