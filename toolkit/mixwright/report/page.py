"""Our tables, figures and prose from the Python cells of a Quarto page."""

import sys
import zipfile
from contextlib import AbstractContextManager, redirect_stderr
from pathlib import Path

from ..figures.saving import report_missing_characters
from ..text import anchor, slug
from ..workers import Workers
from .document import Block, Catalogue, kind_of, never_shown, paragraph, referred
from .exhibits import drawn, write_figures, write_references, write_tables
from .references import reference_list, sources_of
from .source import TARGETS, Source


class Page:
    """Numbers a page's tables and figures across its cells. Their files go to exhibits/<name>/ beside it."""

    def __init__(self, name: str, synthetic: bool = False, jobs: int | None = None) -> None:
        self.folder = Path("exhibits") / slug(name)
        self._workers = Workers(jobs)
        self._shown: list[Block] = []
        self._catalogue = Catalogue(synthetic)
        self._source = Source(self._catalogue, {}, TARGETS, (self.folder / "figures").as_posix())

    def progress(self) -> AbstractContextManager:
        """Inside this, a run's progress goes to the terminal where Quarto runs."""
        return redirect_stderr(sys.__stderr__)

    def show(self, *blocks: Block | str) -> None:
        """Put blocks on the page. A str is a paragraph of plain text."""
        _display(self.markdown(*blocks))

    def markdown(self, *blocks: Block | str) -> str:
        """What `show` emits. It serves HTML, Word and Typst alike."""
        content = [paragraph(block) if isinstance(block, str) else block for block in blocks]
        self._shown += content
        self._catalogue.add(content)
        # Prose may refer to what a later cell shows.
        self._catalogue.add(target for target in referred(content) if self._catalogue.find(target) is None)
        self._draw()
        return self._source.markdown(content)

    def _draw(self) -> None:
        known = self._source.drawings
        drawings = drawn(
            [figure for figure in self._catalogue.figures if figure.name not in known], self._workers
        )
        if not any(images.missing for images in known.values()):
            report_missing_characters("".join(images.missing for images in drawings.values()))
        write_figures(drawings, self.folder)
        known.update(drawings)

    def downloads(self) -> None:
        """In the last cell: list what the page has cited, and link to its tables as Word, LaTeX and Excel."""
        for exhibit in [*self._catalogue.tables, *self._catalogue.figures]:
            if anchor(kind_of(exhibit), exhibit.name) not in self._source.written:
                raise never_shown(exhibit)
        if sources := sources_of(self._shown):
            self.show(*reference_list(sources, 2))
            write_references(sources, self.folder)
        if not (paths := write_tables(self._catalogue.tables, self.folder)):
            return
        with zipfile.ZipFile(self.folder / "tables-latex.zip", "w") as archive:
            for path in paths:
                if path.suffix == ".tex":
                    archive.write(path, path.name)
        at = self.folder.as_posix()
        _display(
            f"The tables of this page: [Word]({at}/tables.docx), [LaTeX]({at}/tables-latex.zip) "
            f"and [Excel]({at}/tables.xlsx)."
        )


def _display(markdown: str) -> None:
    # For an HTML output Quarto would fetch jQuery and RequireJS from a CDN; for Markdown it does not.
    from IPython.display import Markdown, display

    display(Markdown(data=f"\n{markdown}\n"))
