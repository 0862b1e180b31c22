"""The one style of our figures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib import cycler, rc_context
from matplotlib.figure import Figure

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#8C8C8C"
SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"
WIDTH = 6.3  # Inches: the text width of an A4 page.

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "font.size": 8,
    "image.cmap": SEQUENTIAL,
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in a user's label is a dollar sign.
}


@dataclass(frozen=True)
class Plot:
    """A figure that is not drawn yet. `name` is our own slug, and `caption` is plain text.

    `draw` must pickle, as a functools.partial of a module's function does, so that it can be drawn on any
    core and cached by its content.
    """

    name: str
    caption: str
    draw: Callable[[], Figure]

    def figure(self) -> Figure:
        with rc_context(STYLE):
            return self.draw()


def panels(count: int = 1, columns: int = 3, height: float = 2.2, **shared: Any) -> tuple[Figure, list[Any]]:
    """A page-wide figure with `count` axes in rows of `columns`, each row `height` inches tall."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, rows * height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]
