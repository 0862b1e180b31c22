"""Statistics of a table, with no model in them."""

from .accuracy import metrics
from .components import PrincipalComponents, pca
from .means import Tukey, tukey
from .pairs import correlation_matrix, correlations
from .summary import describe

__all__ = [
    "PrincipalComponents",
    "Tukey",
    "correlation_matrix",
    "correlations",
    "describe",
    "metrics",
    "pca",
    "tukey",
]
