"""From a drawn figure to files: laid out once for all formats, in fonts that have its characters."""

import gc
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import font_manager, get_cachedir, rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import (
    AutoLocator,
    FixedFormatter,
    FixedLocator,
    LogFormatterSciNotation,
    MaxNLocator,
    ScalarFormatter,
)
from matplotlib.transforms import Bbox
from PIL import Image

from ..errors import unknown
from ..text import MINUS, RAISED, is_wide, printable

DPI = 300
WIDTH, TALLEST = 6.3, 8.6  # Inches: the text width of an A4 page, and its height less a caption.
STAMP = "Synthetic data"
STAMP_COLOUR = "#B03A00"
STAMP_EMS = 1.5
MOST_TICKS = 6
MOST_VECTOR_POINTS = 2000
OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"compress_level": 1},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "tiff": {"compression": "tiff_lzw"},
}
_MISSING_GLYPH = re.compile(r"Glyph (\d+) .*missing from")

# What Linux, Windows and macOS offer for Chinese, Japanese and Korean, best first.
EAST_ASIAN = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Noto Sans SC",
    "Source Han Sans SC",
    "WenQuanYi Zen Hei",
    "Microsoft YaHei",
    "Malgun Gothic",
    "SimHei",
    "Arial Unicode MS",
    "PingFang SC",
    "Hiragino Sans GB",
    "Droid Sans Fallback",
)
LOOK_ALIKES = {
    "times new roman": ("liberation serif", "stixgeneral"),
    "arial": ("liberation sans", "helvetica"),
    "helvetica": ("arial", "liberation sans"),
}


@dataclass(frozen=True)
class Images:
    """A figure's files by format, its size in inches, and the characters that no font could draw."""

    files: dict[str, bytes]
    width: float
    height: float
    missing: str = ""

    @property
    def inches_on_page(self) -> float:
        """Its own width, unless it would not fit."""
        return min(WIDTH, self.width, TALLEST * self.width / self.height)


class _PlainLogFormatter(LogFormatterSciNotation):
    """matplotlib writes these labels as mathematics, which our style shows as its source."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        if not super().__call__(x, pos):
            return ""
        if x == 0 or 1e-3 <= abs(x) < 1e4:
            return f"{x:g}".replace("-", MINUS)
        mantissa, exponent = f"{x:e}".split("e")
        power = f"{float(mantissa):g}×10{str(int(exponent)).translate(RAISED)}"
        return re.sub(r"^(-?)1×", r"\1", power).replace("-", MINUS)


def finished(figure: Figure, synthetic: bool) -> Figure:
    """The figure with what every one of ours needs, whoever drew it."""
    for axes in figure.axes:
        _plain_log_ticks(axes.xaxis)
        _plain_log_ticks(axes.yaxis)
        _printable([axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts])
        _printable(legend.get_texts() if (legend := axes.get_legend()) else [])
    _printable([*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())])
    _rasterise_crowds(figure)
    if synthetic:
        # Above the figure, where it hides nothing; `images` makes room for it.
        figure.text(0.995, 1.005, STAMP, ha="right", va="bottom", color=STAMP_COLOUR, weight="bold")
    return figure


def _plain_log_ticks(axis: Any) -> None:
    if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
        axis.set_major_formatter(_PlainLogFormatter())
    if isinstance(axis.get_minor_formatter(), LogFormatterSciNotation):
        axis.set_minor_formatter(_PlainLogFormatter())


def _printable(texts: Sequence[Text]) -> None:
    for text in texts:
        text.set_text("\n".join(map(printable, text.get_text().split("\n"))))


def _rasterise_crowds(figure: Figure) -> None:
    """Thousands of vector points make a file that is slow to write and to open. Text stays vector."""
    layers = [layer for axes in figure.axes for layer in axes.collections]
    sizes = [len(layer.get_offsets()) for layer in layers]  # type: ignore[arg-type]
    if sum(sizes) > MOST_VECTOR_POINTS:
        for layer, size in zip(layers, sizes, strict=True):
            layer.set_rasterized(size > 1 or layer.get_rasterized())


def images(draw: Callable[[], Figure], formats: Sequence[str], synthetic: bool) -> Images:
    with warnings.catch_warnings(record=True) as caught, _uncollected():
        warnings.filterwarnings("always", "Glyph .*missing from|Matplotlib currently does not support")
        figure = _laid_out(draw())
        box = _bounds(figure, synthetic)
        files = {kind: _file(figure, kind, box) for kind in formats}
    missing = set()
    for warning in caught:
        if glyph := _MISSING_GLYPH.match(str(warning.message)):
            missing.add(chr(int(glyph[1])))
        elif "does not support" not in str(warning.message):
            warnings.warn(warning.message, stacklevel=2)
    return Images(files, box.width, box.height, printable("".join(sorted(missing))).replace(" ", ""))


@contextmanager
def _uncollected() -> Iterator[None]:
    """A figure is thousands of small objects, which would set off sweeps of all that a run has loaded."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def save(path: Path, content_as: Callable[[str], bytes]) -> Path:
    """Write a figure in the format that the suffix of `path` names."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in OPTIONS:
        raise unknown("suffix for a figure", path.suffix, (f".{known}" for known in OPTIONS))
    content = content_as(kind)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _laid_out(figure: Figure) -> Figure:
    """Saving would otherwise repeat the layout, and draw everything once more, for each format."""
    FigureCanvasAgg(figure)
    figure.set_dpi(rcParams["savefig.dpi"])
    for axes in figure.axes:
        if axes.name == "rectilinear":
            _fix_ticks(axes.xaxis)
            _fix_ticks(axes.yaxis)
            axes.spines[:].set_in_layout(False)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        if lacking := max(map(_lacking_height, figure.axes), default=0):
            figure.set_figheight(figure.get_figheight() + lacking / figure.dpi)
            engine.execute(figure)
        figure.set_layout_engine(None)
    return figure


def _fix_ticks(axis: Any) -> None:
    """matplotlib would choose and word them again each time that it measures or draws the axis."""
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    if not (isinstance(locator, MaxNLocator) and isinstance(formatter, ScalarFormatter)):
        return
    if isinstance(locator, AutoLocator):  # It counts on three ems a label, and on all of the panel's width.
        locator.set_params(nbins=min(MOST_TICKS, max(3, axis.get_tick_space() * 3 // 4)))
    low, high = sorted(axis.get_view_interval())
    slack = 1e-10 * (high - low)
    places = [place for place in locator() if low - slack <= place <= high + slack]
    labels = FixedFormatter(formatter.format_ticks(places))
    labels.set_offset_string(formatter.get_offset())
    axis.set_major_locator(FixedLocator(places))
    axis.set_major_formatter(labels)


def _lacking_height(axes: Any) -> float:
    """The pixels that the figure must gain for this panel's wrapped labels to fit beside it."""
    label, ticks = axes.yaxis.label, axes.yaxis.majorTicks[: len(axes.get_yticks())]
    names = [tick.label1 for tick in ticks if tick.label1.get_visible()]
    wrapped = [(name, len(names)) for name in names] + [(label, 1)]
    needed = [count * text.get_window_extent().height for text, count in wrapped if "\n" in text.get_text()]
    rows = grid.nrows if (grid := axes.get_gridspec()) else 1
    return rows * max(0, max(needed, default=0) - axes.bbox.height) if axes.axison else 0


def _bounds(figure: Figure, synthetic: bool) -> Bbox:
    """The layout makes no room sideways for a long title or legend, so the image grows to hold it."""
    width, height = figure.get_size_inches()
    texts = [text for axes in figure.axes for text in (axes.title, axes.xaxis.label) if text.get_text()]
    extents = [artist.get_window_extent() for artist in [*texts, *figure.legends] if artist.get_visible()]
    left = min([0, *(extent.x0 / figure.dpi for extent in extents)])
    right = max([width, *(extent.x1 / figure.dpi for extent in extents)])
    return Bbox.from_extents(
        left, 0, right, height + (STAMP_EMS * rcParams["font.size"] / 72 if synthetic else 0)
    )


def _file(figure: Figure, kind: str, box: Bbox) -> bytes:
    content = BytesIO()
    if kind in ("png", "tiff"):
        # Journals refuse an alpha channel, and matplotlib's own writer spends a third of its time on it.
        figure.savefig(content, format="rgba", dpi=figure.dpi, bbox_inches=box)
        size = figure.canvas.renderer.width, figure.canvas.renderer.height  # type: ignore[attr-defined]
        image, content = Image.frombytes("RGB", size, content.getvalue(), "raw", "RGBX"), BytesIO()
        image.save(content, kind, dpi=(figure.dpi, figure.dpi), **OPTIONS[kind])
    else:
        figure.savefig(content, format=kind, dpi=figure.dpi, bbox_inches=box, **OPTIONS[kind])
    # An SVG repeats each label in a comment, where a control character would spoil the whole file.
    return re.sub(rb"[\x00-\x08\x0b-\x1f]", b" ", content.getvalue()) if kind == "svg" else content.getvalue()


@cache
def font_families() -> list[str]:
    """Each character is drawn in the first of these that has it."""
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *[name for name in EAST_ASIAN if name in installed][:2]]


@cache
def installed_font(name: str) -> list[str]:
    """It, or one with its measures. A study must still run on a machine that has neither."""
    installed = {each.lower(): each for each in font_manager.get_font_names()}
    wanted = [name.lower(), *LOOK_ALIKES.get(name.lower(), ())]
    found = [installed[each] for each in wanted if each in installed][:1]
    if name.lower() not in installed:
        logging.getLogger("mixwright").warning(
            f'The font "{name}" is not installed, so figures use {[*found, *font_families()][0]}. If '
            f"you have just installed it, delete the old list of fonts in {get_cachedir()}."
        )
    return found


def lacking_characters(text: str) -> str:
    """The East Asian characters of `text`, if there is no font for any."""
    return "".join(filter(is_wide, text)) if len(font_families()) == 1 else ""


def report_missing_characters(characters: str) -> None:
    if characters:
        logging.getLogger("mixwright").warning(
            f'No font has "{"".join(sorted(set(characters)))[:12]}", so figures and the PDF show boxes. '
            "For Chinese, Japanese or Korean, install Noto Sans CJK (apt install fonts-noto-cjk, or conda "
            f"install font-ttf-noto-cjk) and delete the old list of fonts in {get_cachedir()}. "
            "Or give the column another label in the study."
        )
