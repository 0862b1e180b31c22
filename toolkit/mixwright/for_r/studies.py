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
from typing import TYPE_CHECKING, Any, get_args, get_origin

import pandas as pd
from pydantic import BaseModel

from ..errors import MixwrightError, quoted, unknown
from ..stages import StudySpec
from ..storage.folder import files_to_load
from ..study.spec import ROLES, Spec
from ..studyfile.loading import from_file, from_frame, merged
from ..studyfile.validation import normalised

if TYPE_CHECKING:
    from ..results import Results

Keys = dict[str, Any]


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

    study = Study(source, **where, **study_keys(source, **asked))
    with redirect_stderr(_Messages(say)):
        results = study.run(**what)
    return _handed_over(results, _snapshot(Path(what["out"])) if what["out"] else _unsaved(results))


def finish() -> None:
    """R exits without Python's own clean-up, which alone frees the workers' semaphores and folders."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown(kill_workers=True)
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
    roles = {role: list(getattr(dataset.spec, role)) for role in ("factors", "responses")}
    info = {**roles, "stages": list(results.contents.stages), "notes": dataset.notes, **results.info}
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


def findings(results: "Results") -> str:
    from ..report.source import findings_text

    return findings_text(results.document())


def predict(results: "Results", new: Any, model: str | None, **reading: Any) -> pd.DataFrame:
    return results.predict(new, model, **reading)


def confirm(results: "Results", measured: Any, denominator: str, **reading: Any) -> pd.DataFrame:
    return results.confirm(measured, denominator, **reading)


def lab_sheet(results: "Results") -> pd.DataFrame:
    return results.lab_sheet()


def study_keys(source: str | pd.DataFrame, settings: Keys, formula: Keys | None, goals: Keys) -> Keys:
    """`formula` has the names of its `responses` and `factors`, and whether it has a `dot` for the rest."""
    for name in settings.keys() - StudySpec.model_fields.keys():
        raise unknown("setting", name, StudySpec.model_fields)
    keys = _with_lists(
        normalised(settings | {role: _by_name(settings.get(role)) for role in ROLES}), StudySpec
    )
    if formula:
        keys = _with_formula(source, keys, **formula)
    return merged(keys, _goal_keys(_spec(source, keys), goals)) if goals else keys


def _by_name(given: Any) -> Any:
    """list("Slag", Cement = list(goal = "min")) arrives as a list of names and of tables with one name."""
    if not isinstance(given, list) or not any(isinstance(item, dict) for item in given):
        return given
    tables = [item if isinstance(item, dict) else {str(item): {}} for item in given]
    return {name: table for item in tables for name, table in item.items()}


def _with_lists(value: Any, kind: Any) -> Any:
    """R cannot tell one value from a list of one, so the study's own types decide."""
    if value is None:
        return None
    if get_origin(kind) is list:
        return value if isinstance(value, list) else [value]
    if get_origin(kind) is dict and isinstance(value, dict):
        return {key: _with_lists(item, get_args(kind)[1]) for key, item in value.items()}
    if isinstance(kind, type) and issubclass(kind, BaseModel) and isinstance(value, dict):
        kinds = {name: field.annotation for name, field in kind.model_fields.items()}
        return {key: _with_lists(item, kinds.get(key)) for key, item in value.items()}
    return _with_lists(value, get_args(kind)[0]) if type(None) in get_args(kind) else value


def _with_formula(frame: Any, keys: Keys, responses: list[str], factors: list[str], dot: bool) -> Keys:
    keys = keys | {"responses": _described(responses, keys, "responses")}
    if dot and not factors and "factors" not in keys:
        return keys
    if dot:
        reading = ("responses", "descriptors", "group", "decimal", "missing")
        factors = [*factors, *_spec(frame, {key: keys.get(key) for key in reading}).factors]
    return keys | {"factors": _described(factors, keys, "factors")}


def _described(names: list[str], keys: Keys, role: str) -> Keys:
    given = keys.get(role, {})
    if strange := [name for name in given if name not in names]:
        raise MixwrightError(
            f"`{role}` names {quoted(strange)}, but the formula's {role} are {quoted(names)}."
        )
    return {name: given.get(name, {}) for name in names}


def _goal_keys(spec: Spec, goals: Keys) -> Keys:
    roles = {role: list(getattr(spec, role)) for role in ("responses", "factors", "formulas")}
    known = [name for names in roles.values() for name in names]
    for name in goals.keys() - set(known):
        raise unknown("name in goals:", name, known)
    return {
        role: {name: {"goal": goals[name]} if name in goals else {} for name in names}
        for role, names in roles.items()
        if goals.keys() & set(names)
    }


def _spec(source: str | pd.DataFrame, keys: Keys) -> Spec:
    return (
        from_frame(source, **keys) if isinstance(source, pd.DataFrame) else from_file(source, **keys)
    ).spec
