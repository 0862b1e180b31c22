"""The one function that R calls. Mistakes and warnings go back as data, for R to raise in its own way."""

import logging
import warnings
from typing import Any

from ..errors import MixwrightError
from . import explaining, studies, verbs, views
from .crossing import from_r, to_r

_MODULES = {"explaining": explaining, "studies": studies, "verbs": verbs, "views": views}


class _AsWarnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warnings.warn(record.getMessage(), stacklevel=1)


logging.getLogger("mixwright").addHandler(_AsWarnings(logging.WARNING))


def call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """`value` or `error`, and `warnings`, of the function named as "module.function"."""
    module, _, function = name.partition(".")
    with warnings.catch_warnings(record=True) as caught:
        try:
            reply = {"value": to_r(getattr(_MODULES[module], function)(**from_r(arguments)))}
        except (MixwrightError, OSError) as error:
            reply = {"error": str(error)}
    return reply | {"warnings": list(dict.fromkeys(str(each.message) for each in caught))}
