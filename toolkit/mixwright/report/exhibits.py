"""A report's tables and figures as files of their own."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from ..figures import fonts
from ..figures.picture import Picture
from ..figures.saving import Images
from ..figures.style import Plot
from ..tables import writers
from ..tables.layout import lay_out
from ..tables.table import Table
from ..workers import Workers
from .document import Document

FIGURE_FORMATS = ("png", "svg")


def write_exhibits(document: Document, folder: str | PathLike[str], workers: Workers) -> list[Path]:
    """Write tables.docx, tables.xlsx, tables/*.tex and figures/* into `folder`, and return their paths."""
    catalogue, folder = document.catalogue(), Path(folder)
    drawings = drawn(catalogue.figures, workers)
    fonts.report_missing("".join(images.missing for images in drawings.values()))
    return [*write_tables(catalogue.tables, folder), *write_figures(drawings, folder)]


def write_tables(tables: Sequence[Table], folder: Path) -> list[Path]:
    layouts = [lay_out(table) for table in tables]
    together = [writers.save(layouts, folder / name) for name in ("tables.docx", "tables.xlsx") if layouts]
    return together + [writers.save([layout], folder / "tables" / f"{layout.name}.tex") for layout in layouts]


def write_figures(drawings: dict[str, Images], folder: Path) -> list[Path]:
    paths = []
    for name, images in drawings.items():
        (folder / "figures").mkdir(parents=True, exist_ok=True)
        for kind, content in images.files.items():
            paths.append(folder / "figures" / f"{name}.{kind}")
            paths[-1].write_bytes(content)
    return paths


def drawn(figures: Sequence[Plot | Picture], workers: Workers) -> dict[str, Images]:
    """Each figure's images by its name, drawn on every core unless the cache has them."""
    images = workers.local().map(_images, figures, "Drawing figures", key=_content)
    return {figure.name: found for figure, found in zip(figures, images, strict=True)}


def _images(figure: Plot | Picture) -> Images:
    return figure.images(*FIGURE_FORMATS) if isinstance(figure, Plot) else figure.images()


def _content(figure: Plot | Picture) -> object | None:
    """The cache notices edits to our code only, so a user's own drawing is never taken from it."""
    if isinstance(figure, Plot) and _is_ours(figure.draw):
        return figure.draw, figure.synthetic, fonts.families()
    return None


def _is_ours(draw: object) -> bool:
    if isinstance(draw, partial):
        functions = filter(callable, [draw.func, *draw.args, *draw.keywords.values()])
        return all(map(_is_ours, functions))
    named = "<" not in getattr(draw, "__qualname__", "<")
    return named and str(draw.__module__).startswith("mixwright.")
