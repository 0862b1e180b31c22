"""The verbs that need no study."""

from pathlib import Path
from typing import Any

import pandas as pd

from .. import __version__, stats
from ..errors import MixwrightError
from .convert import parts_of

describe, correlations, metrics = stats.describe, stats.correlations, stats.metrics


def version(wanted: str) -> None:
    if wanted != __version__:
        raise MixwrightError(
            f"The R package mixwright is version {wanted}, but its Python toolkit is {__version__}. "
            "Install both from one checkout; see ?mw_install."
        )


def pca(**given: Any) -> dict[str, Any]:
    return parts_of(stats.pca(**given))


def tukey(**given: Any) -> dict[str, Any]:
    return parts_of(stats.tukey(**given))


def pareto(limits: dict[str, Any] | None, **given: Any) -> dict[str, Any]:
    from ..search.tradeoffs import pareto as find

    return parts_of(find(limits={name: _ends(name, ends) for name, ends in (limits or {}).items()}, **given))


def _ends(name: str, ends: Any) -> tuple[float | None, float | None]:
    if isinstance(ends, dict) and set(ends) <= {"min", "max"}:
        return ends.get("min"), ends.get("max")
    if isinstance(ends, list) and len(ends) == 2:
        return ends[0], ends[1]
    raise MixwrightError(f'Give the limits of "{name}" as c(min = 15), c(max = 30) or c(15, 30).')


def audit(tables: list[Any], **reading: Any) -> pd.DataFrame:
    from ..auditing import audit as check

    return check(*tables, **reading)


def read(**given: Any) -> pd.DataFrame:
    from ..reading.table import read as read_file

    return read_file(**given)


def init(folder: str, **given: Any) -> dict[str, Any]:
    from ..studyfile.init import started

    return parts_of(written := started(folder=Path(folder), **given)) | {"path": str(written.path)}
