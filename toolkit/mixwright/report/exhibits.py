"""A report's tables and figures as files of their own."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from ..figures.picture import Picture
from ..figures.saving import Images, report_missing_characters
from ..figures.style import Plot, images_of, rc_for
from ..tables import writers
from ..tables.layout import lay_out
from ..tables.table import Table
from ..workers import Workers
from .document import Citation, Document
from .references import bibtex, sources_of

# A PDF as well would add two thirds to the cost of drawing. `Plot.save` makes one on request.
FIGURE_FORMATS = ("png", "svg")
Drawing = tuple[Callable[[], Any], bool, dict[str, Any]]


def write_exhibits(
    document: Document,
    folder: str | PathLike[str],
    workers: Workers,
    meanwhile: Callable[[], object] = lambda: None,
) -> list[Path]:
    """Write tables.docx, tables.xlsx, tables/*.tex, figures/* and references.bib, and return their paths.

    `meanwhile` is other work to do while figures are drawn.
    """
    catalogue, target, paths = document.catalogue(), Path(folder), list[Path]()

    def write_the_rest() -> None:
        meanwhile()
        paths.extend(write_tables(catalogue.tables, target))

    drawings = drawn(catalogue.figures, workers, write_the_rest)
    report_missing_characters("".join(images.missing for images in drawings.values()))
    return [*paths, *write_figures(drawings, target), *write_references(sources_of(document.blocks), target)]


def write_references(sources: Sequence[Citation], folder: Path) -> list[Path]:
    if not sources:
        return []
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / "references.bib").write_text(bibtex(sources), encoding="utf-8")
    return [path]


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


def drawn(
    figures: Sequence[Plot | Picture], workers: Workers, meanwhile: Callable[[], object] = lambda: None
) -> dict[str, Images]:
    """Each figure's images by its name, drawn on every core unless the cache has them."""
    # The user's rcParams are read here, since a worker does not have them.
    tasks = [(plot.draw, plot.synthetic, rc_for(plot.look)) for plot in figures if isinstance(plot, Plot)]
    images = iter(workers.local().map(_images, tasks, "Drawing figures", key=_content, meanwhile=meanwhile))
    return {figure.name: next(images) if isinstance(figure, Plot) else figure.images() for figure in figures}


def _images(task: Drawing) -> Images:
    return images_of(*task, FIGURE_FORMATS)


def _content(task: Drawing) -> Drawing | None:
    """The cache notices edits to our code only, so a user's own drawing is never taken from it."""
    return task if _is_ours(task[0]) else None


def _is_ours(draw: object) -> bool:
    if isinstance(draw, partial):
        functions = filter(callable, [draw.func, *draw.args, *draw.keywords.values()])
        return all(map(_is_ours, functions))
    named = "<" not in getattr(draw, "__qualname__", "<")
    return named and str(draw.__module__).startswith("mixwright.")
