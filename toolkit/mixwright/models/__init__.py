"""Our models, each a scikit-learn estimator that takes categories and works in original units."""

from typing import TYPE_CHECKING, Any

__all__ = ["label", "make", "names"]

if TYPE_CHECKING:
    from .registry import label, make, names


def __getattr__(name: str) -> Any:
    """A stored model predicts without scikit-learn, which would double the time to load one."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import registry

    return getattr(registry, name)
