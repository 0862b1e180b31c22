"""The stages of a run, in order. To add one, make its folder (see `base`) and list it here."""

from typing import Any

from pydantic import create_model

from ..study.spec import Spec
from . import campaign, classical, compare, describe, design, explain
from .base import FigureSettings, ReportSettings

STAGES = {each.STAGE.name: each.STAGE for each in (describe, compare, classical, explain, design, campaign)}

SETTINGS = {stage.settings.table: stage.settings for stage in STAGES.values() if stage.settings}
SETTINGS |= {settings.table: settings for settings in (FigureSettings, ReportSettings)}
_TABLES: dict[str, Any] = {table: (settings, settings()) for table, settings in SETTINGS.items()}
StudySpec = create_model("StudySpec", __base__=Spec, __module__=__name__, **_TABLES)
