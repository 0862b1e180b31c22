"""From a table of lab runs to honest models, exact explanations, recipes and a report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name is imported on first use, so that `import mixwright` loads no heavy library.
_HOMES = {
    "MixwrightError": "errors",
    "Results": "results",
    "Study": "pipeline",
    "audit": "auditing",
    "correlations": "stats",
    "describe": "stats",
    "explain": "explanation",
    "load": "results",
    "metrics": "stats",
    "pareto": "design",
    "pca": "stats",
    "read": "study",
    "run": "pipeline",
}
_PACKAGES = ("figures", "models", "report", "tables")
__all__ = [
    "MixwrightError",
    "Results",
    "Study",
    "audit",
    "correlations",
    "describe",
    "explain",
    "load",
    "metrics",
    "pareto",
    "pca",
    "read",
    "run",
]

if TYPE_CHECKING:
    from .auditing import audit
    from .design import pareto
    from .errors import MixwrightError
    from .explanation import explain
    from .pipeline import Study, run
    from .results import Results, load
    from .stats import correlations, describe, metrics, pca
    from .study import read


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_PACKAGES])
