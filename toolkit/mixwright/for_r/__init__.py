"""What the R package calls through reticulate. It is private to that package, and never imports rpy2."""

import logging
import warnings
from typing import Any

from ..errors import MixwrightError
from . import fits, studies, verbs, views
from .convert import from_r, to_r

_MODULES = {"fits": fits, "studies": studies, "verbs": verbs, "views": views}


class _AsWarnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warnings.warn(record.getMessage(), stacklevel=1)


def call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """`value` or `error`, and `warnings`, of the function named as "module.function"."""
    module, _, function = name.partition(".")
    logger, handler = logging.getLogger("mixwright"), _AsWarnings(logging.WARNING)
    logger.addHandler(handler)
    with warnings.catch_warnings(record=True) as caught:
        try:
            reply = {"value": to_r(getattr(_MODULES[module], function)(**from_r(arguments)))}
        except (MixwrightError, OSError) as error:
            reply = {"error": str(error)}
        finally:
            logger.removeHandler(handler)
    return reply | {"warnings": list(dict.fromkeys(str(each.message) for each in caught))}
