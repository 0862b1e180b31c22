"""Reviewer-ready tables: one object, five writers, and a builder for each kind of result."""

from .layout import Column
from .table import Table, table

__all__ = ["Column", "Table", "table"]
