"""What the user gives us: a table, and a study that says what its columns are."""

from .cells import escape_cell, unescape_cell
from .reading import read

__all__ = ["escape_cell", "read", "unescape_cell"]
