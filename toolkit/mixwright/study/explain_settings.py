"""The [explain] table of a study file."""

from .section import Section


class ExplainSettings(Section):
    """What is explained, and against which background."""
