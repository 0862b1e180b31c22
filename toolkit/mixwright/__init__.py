"""From a table of lab runs to honest models, exact explanations, recipes and a report."""

import lazy_loader

__version__ = "0.1.0"

# The names are listed in __init__.pyi. Each is imported on first use, so `import mixwright` is instant.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name not in ("figures", "models", "report", "tables")]
