"""Exact SHAP values and interactions of our forms, and of any model that can be called."""
