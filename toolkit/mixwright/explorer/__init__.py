"""The explorer: a study's models in a web page, where the reader changes a recipe and sees what follows.

`contents` says what the page needs, `packing` turns that into text, and the scripts under assets/ show it.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..models.fitted import Predictor
from ..study.dataset import Dataset
from ..tables.writers import raw_block
from ..text import markup
from .contents import Recipes, contents, least_bytes, why_not_shown
from .packing import packed

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = (
    "algebra",
    "models",
    "region",
    "rules",
    "recipes",
    "study",
    "dom",
    "charts",
    "sheet",
    "view",
    "start",
)
# A report must still go through email, and open on a phone. Packing leaves a quarter or more of the bytes.
MOST_MB, BEST_PACKING = 6, 4


@dataclass(frozen=True, repr=False)
class Explorer:
    """Shows itself in a notebook or a Quarto page. It asks nothing of the network."""

    dataset: Dataset
    predictor: Predictor
    recipes: Recipes | None = None

    def __repr__(self) -> str:
        return self.left_out or "<Explorer: show it in a notebook or a Quarto page, or save() it as HTML>"

    @property
    def left_out(self) -> str:
        """A sentence on why there is nothing to explore, which stands in the explorer's place. Else empty."""
        return self._data_or_reason[1]

    def to_html(self) -> str:
        """A piece of a page, with its own script and style. A user's text is only among the packed data."""
        data, reason = self._data_or_reason
        if reason:
            return f"<p>{markup(reason)}</p>"
        script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
        return (
            f'<div class="mw-explorer">\n<style>\n{_asset("explorer.css")}</style>\n'
            "<p>The explorer needs JavaScript, in a browser of 2023 or later.</p>\n"
            f'<script type="text/plain">\n{data}</script>\n'
            f'<script>\n(() => {{\n"use strict";\n{script}}})();\n</script>\n</div>'
        )

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write a page that holds the explorer alone."""
        title = markup(self.dataset.spec.title or "Explorer")
        page = (
            '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
            f'<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{title}</title>\n'
            '<body style="max-width: 64rem; margin: auto; padding: 0 1rem 2rem; font-family: sans-serif">\n'
            f"<h1>{title}</h1>\n{self.to_html()}\n</body>\n</html>\n"
        )
        Path(path).write_text(page, encoding="utf-8")
        return Path(path)

    def _repr_html_(self) -> str:
        return self.to_html()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        # For an HTML output Quarto would fetch jQuery and RequireJS from a CDN; for Markdown it does not.
        if "QUARTO_FIG_FORMAT" in os.environ:
            display({"text/markdown": f"\n{raw_block('html', self.to_html())}\n"}, raw=True)
        else:
            display({"text/html": self.to_html(), "text/plain": repr(self)}, raw=True)

    @cached_property
    def _data_or_reason(self) -> tuple[str, str]:
        reasons = [why_not_shown(self.predictor, name) for name in self.dataset.spec.responses]
        if all(reasons):
            own = any(model.skilful for model in self.predictor.models.values())
            needs = "a usable model that a page can run" if own else "a usable model"
            return "", f"There is no explorer, because no response has {needs}."
        if not len(self.dataset.complete):
            return "", "There is no explorer, because no run has a value for every factor."
        if least_bytes(self.dataset, self.predictor) / BEST_PACKING <= MOST_MB * 1e6:
            data = packed(contents(self.dataset, self.predictor, self.recipes))
            if len(data) <= MOST_MB * 1e6:
                return data, ""
        return "", (
            f"The explorer is left out, because this study's models and runs are too large for a page (the "
            f"limit is {MOST_MB} MB). mixwright predict gives the same numbers for any recipe."
        )


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
