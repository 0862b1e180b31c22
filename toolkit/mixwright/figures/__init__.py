"""Figures in one colour-blind-safe style. They draw results and compute nothing."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    [
        "charts",
        "confirmation",
        "description",
        "explanation",
        "fronts",
        "picture",
        "recipes",
        "shap_values",
        "style",
    ],
)
