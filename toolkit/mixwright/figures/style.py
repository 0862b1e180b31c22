"""The one style of our figures."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from numbers import Real
from os import PathLike
from pathlib import Path
from string import ascii_lowercase
from typing import Any, TypedDict, Unpack

from matplotlib import rcParams, rcParamsDefault, style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ..errors import MixwrightError, unknown
from ..text import columns_of, printable
from . import saving
from .saving import font_families, report_missing_characters

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#8C8C8C"
SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"
WIDTH = saving.WIDTH

SIZE = 8.0  # Points. Heights of panels and widths of labels are given for this size and that width.
PANEL_EMS = 14  # Less leaves a panel no room for its axis and three ticks.
MM = 1 / 25.4

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # Finding a place for it would measure the whole panel at every drawing.
    "figure.figsize": (WIDTH, WIDTH),
    "font.size": SIZE,
    "image.cmap": SEQUENTIAL,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "savefig.dpi": saving.DPI,
    "svg.hashsalt": "mixwright",  # The same figure gives the same file.
    "text.parse_math": False,  # A $ in a user's label is a dollar sign.
}
# The rcParams of a user that reach our figures. Notebooks set a figure's size and dpi unasked, and
# mathematics or LaTeX would act on a user's labels.
FOLLOWED = re.compile(
    r"(font|lines|patch|hatch|grid|legend|[xy]tick|scatter)\.|axes\.(?!formatter\.use_mathtext)"
    r"|text\.color|figure\.facecolor|image\.cmap|savefig\.dpi|(pdf|svg)\.fonttype"
)
_PANEL = "panel"


class Look(TypedDict, total=False):
    """`size` is that of the text, in points. What is not given follows the user's rcParams, or our style."""

    font: str | None
    size: float | None
    width_mm: float | None
    dpi: int | None


@dataclass(frozen=True, repr=False)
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
    look: Look = field(default_factory=Look)

    def figure(self, **look: Unpack[Look]) -> Figure:
        """The matplotlib figure, for you to change. The keywords are those of `save`."""
        with style.context(["default", rc_for(self.look | look)]):
            return _drawn(self.draw, self.synthetic)

    def images(self, *formats: str) -> saving.Images:
        """The figure as the content of a file in each format, from one drawing."""
        return images_of(self.draw, self.synthetic, rc_for(self.look), formats)

    def save(self, path: str | PathLike[str], **look: Unpack[Look]) -> Path:
        """Write the figure as .pdf, .svg, .png or .tiff, by the suffix of `path`.

        `font`, `size` (in points), `width_mm` and `dpi` replace those of the study's [figures].
        """
        return saving.save(Path(path), replace(self, look=self.look | look)._content)

    def _content(self, kind: str) -> bytes:
        images = self.images(kind)
        report_missing_characters(images.missing)
        return images.files[kind]

    def __repr__(self) -> str:
        return f'<Plot "{self.name}": {textwrap.shorten(self.caption, 80, placeholder="…")}>'

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self._content("png"), {"width": 700}


def rc_for(look: Look) -> dict[Any, Any]:
    """Our style, then what the user has changed in rcParams, then `look`."""
    _check(look)
    changed = [key for key in rcParams if FOLLOWED.match(key) and rcParams[key] != rcParamsDefault[key]]
    rc = STYLE | {key: rcParams[key] for key in changed}
    own = saving.installed_font(font) if (font := look.get("font")) else rcParams["font.family"]
    width = (look.get("width_mm") or 0) * MM
    given = {
        "font.size": look.get("size"),
        "savefig.dpi": look.get("dpi"),
        "figure.figsize": width and (width, width),
    }
    return (
        rc | {key: value for key, value in given.items() if value} | {"font.family": [*own, *font_families()]}
    )


def _check(look: Look) -> None:
    for key, value in look.items():
        if key not in Look.__annotations__:
            raise unknown("option of a figure:", key, Look.__annotations__)
        fits = isinstance(value, str) if key == "font" else isinstance(value, Real) and 0 < float(value) < inf
        if value is not None and not fits:
            wanted = "a font's name" if key == "font" else "a positive number"
            raise MixwrightError(f"{key} must be {wanted}, but it is {value!r}.")


def images_of(
    draw: Callable[[], Figure], synthetic: bool, rc: dict[Any, Any], formats: Sequence[str]
) -> saving.Images:
    with style.context(["default", rc]):
        return saving.images(partial(_drawn, draw, synthetic), formats, synthetic)


def _drawn(draw: Callable[[], Figure], synthetic: bool) -> Figure:
    figure, width = draw(), rcParams["figure.figsize"][0]
    if width != WIDTH:  # Otherwise a figure of the user's own keeps the width that it was given.
        figure.set_figwidth(width)
    own = [axes for axes in figure.axes if axes.get_label() == _PANEL]
    for axes, letter in zip(own, panel_letters(len(own)), strict=True):
        axes.set_label("")
        _fit_labels(axes)
        if letter:
            place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
            axes.annotate(letter, (0, 1), (-3, 6), ha="right", weight="bold", **place)
    return saving.finished(figure, synthetic)


def panel_letters(count: int) -> list[str]:
    """(a), (b) and so on. One panel needs none, and more than the alphabet would not be referred to."""
    lettered = 1 < count <= len(ascii_lowercase)
    return [f"({ascii_lowercase[k]})" if lettered else "" for k in range(count)]


def _fit_labels(axes: Any) -> None:
    letters = int(1.9 * (width_in_ems() / axes.get_gridspec().ncols - 4))
    for text in (axes.title, axes.xaxis.label) if room() < 1 else ():
        if max(map(len, text.get_text().split("\n"))) > letters:
            text.set_text(axis_label(text.get_text(), max(10, letters), 4))


def width_in_ems() -> float:
    """Of the figure that is being drawn."""
    return float(72 * rcParams["figure.figsize"][0] / rcParams["font.size"])


def room() -> float:
    """How much text fits across the figure that is being drawn, as a share of the usual."""
    return width_in_ems() / (72 * WIDTH / SIZE)


def panels(count: int = 1, columns: int = 3, height: float = 2.2, **shared: Any) -> tuple[Figure, list[Any]]:
    """A figure with `count` lettered axes in rows of `columns`, each row `height` inches tall.

    A narrow figure gets fewer columns, unless its axes are shared by row or column.
    """
    asked = min(columns, count)
    fixed = room() >= 1 or {"row", "col"} & set(shared.values())
    columns = asked if fixed else min(asked, _most_columns(PANEL_EMS))
    rows = -(-count // columns)
    # Text needs its height however narrow a panel is, so that shrinks less than the width.
    height *= rcParams["font.size"] / SIZE * min(1, room() * asked / columns) ** 0.5
    figure = Figure(figsize=(rcParams["figure.figsize"][0], rows * height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, subplot_kw={"label": _PANEL}, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def _most_columns(ems: float) -> int:
    return max(1, int(width_in_ems() / ems))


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


def level_labels(levels: Iterable[object], width: int) -> list[str]:
    """One line for each level, cut to about `width` letters as far as that leaves them distinct.

    Long names that differ only in some words, as the sieves of a gradation do, are given by those words.
    """
    names = [str(level) for level in levels]
    words = [re.findall(r"[^\s,;=]+", name) for name in names]
    if len(set(map(len, words))) == 1 < len(names) and max(map(len, names)) > width:
        telling = [own for own in zip(*words, strict=True) if len(set(own)) > 1]
        brief = ["/".join(own) for own in zip(*telling, strict=True)]
        names = brief if len(set(brief)) == len(names) else names
    tries = ([axis_label(name, letters, 1) for name in names] for letters in (width, 2 * width, 4 * width))
    return next((labels for labels in tries if len(set(labels)) == len(labels)), names)


def series(count: int) -> Iterator[dict[str, Any]]:
    """A colour and a marker for each of `count` series. No pair repeats before the 65th."""
    for k in range(count):
        yield {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[(k + k // len(COLOURS)) % len(MARKERS)]}


def legend_below(figure: Figure, *axes: Any) -> None:
    """One legend for the labelled series of all `axes`."""
    found = (zip(*own.get_legend_handles_labels(), strict=True) for own in axes)
    handles = {axis_label(label, 26, 2): handle for pairs in found for handle, label in pairs}
    if handles:
        letters = max(columns_of(line) for label in handles for line in label.split("\n"))
        columns = min(len(handles), _most_columns(0.55 * letters + 3))
        place: Any = "outside lower center"  # Valid, but missing from matplotlib's type hints.
        close = {"columnspacing": 1, "handlelength": 1.5, "handletextpad": 0.5}
        figure.legend(handles.values(), handles.keys(), loc=place, ncols=columns, **close)


def columns_for(count: int, ems: float = PANEL_EMS) -> int:
    """For `count` panels that each need a width of `ems`."""
    return min(2 if count == 4 else min(count, 3), _most_columns(ems))
