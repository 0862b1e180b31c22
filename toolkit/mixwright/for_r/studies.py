"""Running a study from R, and using its results."""

import atexit
import io
import json
import sys
import threading
import zipfile
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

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
    from .settings import study_keys

    study = Study(source, **where, **study_keys(source, **asked))
    with redirect_stderr(_Messages(say)):
        results = study.run(**what)
    return _handed_over(results, _snapshot(Path(what["out"]), results) if what["out"] else _unsaved(results))


def finish() -> None:
    """R exits without Python's own clean-up, which alone frees the workers' semaphores and folders."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown(kill_workers=True)
    atexit._run_exitfuncs()


def load(folder: str) -> dict[str, Any]:
    from ..results import load as load_folder
    from ..storage.swap import readable

    results = load_folder(folder)
    return _handed_over(results, _snapshot(readable(Path(folder)), results))


def restore(snapshot: bytearray) -> "Results":
    from ..results import load as load_folder

    with TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(snapshot)) as archive:
        archive.extractall(folder)
        return load_folder(folder)


def _handed_over(results: "Results", snapshot: bytearray) -> dict[str, Any]:
    dataset = results.dataset
    roles = {role: list(getattr(dataset.spec, role)) for role in ("factors", "responses")}
    info = {**roles, "stages": list(results.contents.stages), "notes": dataset.notes, **results.info}
    parts = {**results.frames, "data": dataset.frame, "info": info}
    return {"parts": parts, "handle": results, "snapshot": snapshot}


def _snapshot(folder: Path, results: "Results") -> bytearray:
    """What `load` reads of a folder, zipped. R keeps it, since no Python object survives saveRDS."""
    names = ["run.json", *(f"results/{name}.csv" for name in ("data", "groups", *results.frames))]
    names += ["models.json", "models.npz"] * ("compare" in results.contents.stages)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            archive.writestr(name, (folder / name).read_bytes())
    return bytearray(content.getbuffer())


def _unsaved(results: "Results") -> bytearray:
    from ..storage.folder import write_contents

    with TemporaryDirectory() as name:
        manifest = write_contents(results.contents, folder := Path(name))
        (folder / "run.json").write_text(json.dumps(manifest), encoding="utf-8")
        return _snapshot(folder, results)


def findings(results: "Results") -> str:
    from ..report.plain import findings_text

    return findings_text(results.document())


def predict(results: "Results", new: Any, model: str | None, **reading: Any) -> pd.DataFrame:
    return results.predict(new, model, **reading)


def confirm(results: "Results", measured: Any, denominator: str, **reading: Any) -> pd.DataFrame:
    return results.confirm(measured, denominator, **reading)


def lab_sheet(results: "Results") -> pd.DataFrame:
    return results.lab_sheet()
