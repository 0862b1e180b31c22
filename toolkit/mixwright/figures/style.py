"""The one style of our figures."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ..text import columns_of, printable
from . import saving
from .saving import font_families, report_missing_characters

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
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.hashsalt": "mixwright",  # The same figure gives the same file.
    "text.parse_math": False,  # A $ in a user's label is a dollar sign.
}


@dataclass(frozen=True)
class Plot:
    """A figure that is not drawn yet. `name` is our own slug, and `caption` is plain text.

    `draw` must pickle, as a functools.partial of a module's function does, so that it can be drawn on any
    core and cached by its content. A report numbers its figures in order, except those with a `number`.
    """

    name: str
    caption: str
    draw: Callable[[], Figure]
    number: str | None = None
    synthetic: bool = False

    def figure(self) -> Figure:
        with _styled():
            return saving.finished(self.draw(), self.synthetic)

    def images(self, *formats: str) -> saving.Images:
        """The figure as the content of a file in each format, from one drawing."""
        with _styled():
            return saving.images(self.figure, formats, self.synthetic)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the figure as .pdf, .svg, or .png or .tiff at 300 dpi, by the suffix of `path`."""
        return saving.save(Path(path), self._content)

    def _content(self, kind: str) -> bytes:
        images = self.images(kind)
        report_missing_characters(images.missing)
        return images.files[kind]

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self._content("png"), {"width": 700}


def _styled() -> Any:
    """Our style alone: a user's own settings, such as text through LaTeX, do not reach our figures."""
    return style.context(["default", {**STYLE, "font.family": font_families()}])


def panels(count: int = 1, columns: int = 3, height: float = 2.2, **shared: Any) -> tuple[Figure, list[Any]]:
    """A page-wide figure with `count` axes in rows of `columns`, each row `height` inches tall."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, rows * height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def axis_label(text: str, width: int = 24, lines: int = 3) -> str:
    """`text` wrapped at about `width` letters. Past `lines` it loses its middle, since units come last."""
    text = printable(text)
    characters = max(1, width * len(text) // max(1, columns_of(text)))
    wrapped = textwrap.wrap(text, characters)
    if len(wrapped) > lines:
        head, tail = wrapped[: lines - 1], text[-characters:].lstrip()
        return (
            "\n".join([*head, f"…{tail}"])
            if head
            else f"{text[: characters // 2]}…{text[-characters // 2 :]}"
        )
    return "\n".join(wrapped)


def series(count: int) -> Iterator[dict[str, Any]]:
    """A colour and a marker for each of `count` series. No pair repeats before the 65th."""
    for k in range(count):
        yield {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[(k + k // len(COLOURS)) % len(MARKERS)]}


def legend_below(figure: Figure, axes: Any) -> None:
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        columns = 4 if max(map(len, labels)) <= 18 else 3
        wrapped = [axis_label(label, 26, 2) for label in labels]
        figure.legend(handles, wrapped, loc="outside lower center", ncols=columns)


def columns_for(count: int) -> int:
    return 2 if count == 4 else min(count, 3)
