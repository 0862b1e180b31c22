"""Our models, each a scikit-learn estimator that takes categories and works in original units."""

from .registry import label, make, names

__all__ = ["label", "make", "names"]
