"""Reads a user's model as a sum of our forms, where that is exact."""

from .verification import converted

__all__ = ["converted"]
