"""Reviewer-ready tables: one object, five writers, and a builder for each kind of result."""

from .frames import table
from .table import Column, Table

__all__ = ["Column", "Table", "table"]
