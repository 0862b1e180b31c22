"""A writer for each format. Each starts from the same layout, and escapes its text for itself."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...errors import MixwrightError, unknown
from ..layout import Layout
from . import excel, html, latex, typst, word
from .text import markdown, plain

PANDOC_TARGETS = ("html", "docx", "latex", "typst", "markdown")
_RAW = {
    "html": ("html", html.fragment),
    "docx": ("openxml", word.fragment),
    "latex": ("latex", latex.fragment),
    "typst": ("typst", typst.fragment),
}


def _joined(fragment: Callable[[Layout], str]) -> Callable[[Sequence[Layout]], bytes]:
    return lambda layouts: ("\n\n".join(map(fragment, layouts)) + "\n").encode()


_FILES: dict[str, Callable[[Sequence[Layout]], bytes]] = {
    ".docx": word.file,
    ".xlsx": excel.file,
    ".tex": _joined(latex.fragment),
    ".html": html.file,
    ".md": _joined(markdown),
    ".txt": _joined(plain),
}


def save(layouts: Sequence[Layout], path: Path) -> Path:
    """Write tables to one file, in the format that its suffix names."""
    if path.suffix.lower() not in _FILES:
        raise unknown("suffix for a table", path.suffix, _FILES)
    content = _FILES[path.suffix.lower()](layouts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except PermissionError:
        raise MixwrightError(
            f'Cannot write "{path}". Close it if Word or Excel has it open, or choose another place.'
        ) from None
    return path


def raw_block(language: str, content: str) -> str:
    """Pandoc passes this on untouched when it writes `language`, and drops it otherwise."""
    return f"```{{={language}}}\n{content}\n```"


def pandoc_block(layout: Layout, target: str) -> str:
    if target == "markdown":
        return markdown(layout)
    language, fragment = _RAW[target]
    return raw_block(language, fragment(layout))
