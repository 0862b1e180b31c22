"""Exact SHAP values and interactions, for our models and for the user's own."""

from .explainer import explain
from .result import Explanation, ExplanationSet

__all__ = ["Explanation", "ExplanationSet", "explain"]
