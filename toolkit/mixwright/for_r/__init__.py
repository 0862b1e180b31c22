"""What the R package calls through reticulate. It is private to that package, and never imports rpy2."""

from .door import call

__all__ = ["call"]
