"""From Python to R and shapviz. R starts at the first call that needs it, never on import."""

from .figures import shapviz_figure
from .session import r_missing, save_rds, shapviz_missing, to_shapviz

__all__ = ["r_missing", "save_rds", "shapviz_figure", "shapviz_missing", "to_shapviz"]
