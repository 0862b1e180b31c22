"""Reviewer-ready tables: one object, five writers, and a builder for each kind of result."""

import lazy_loader

from .layout import Column
from .table import Table, table

__all__ = ["Column", "Table", "table"]
__getattr__, _, _builders = lazy_loader.attach(__name__, ["audit", "description", "designs", "explanation"])


def __dir__() -> list[str]:
    return [*__all__, *_builders]
