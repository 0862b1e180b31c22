"""Recipes worth making: the search, the statistics of a Pareto front, and confirmation in the lab."""

from .tradeoffs import Pareto, pareto

__all__ = ["Pareto", "pareto"]
