"""Fonts for labels that matplotlib's own cannot draw."""

import logging
from functools import cache

from matplotlib import font_manager, get_cachedir

from ..text import is_wide

# What Linux, Windows and macOS offer for Chinese, Japanese and Korean, best first.
EAST_ASIAN = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Zen Hei"),
    *("Microsoft YaHei", "Malgun Gothic", "SimHei", "Arial Unicode MS", "PingFang SC", "Hiragino Sans GB"),
    "Droid Sans Fallback",
)


@cache
def families() -> list[str]:
    """Each character is drawn in the first of these that has it."""
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *[name for name in EAST_ASIAN if name in installed][:2]]


def lacking(text: str) -> str:
    """The East Asian characters of `text`, if there is no font for any."""
    return "".join(filter(is_wide, text)) if len(families()) == 1 else ""


def report_missing(characters: str) -> None:
    if characters:
        logging.getLogger("mixwright").warning(
            f'No font has "{"".join(sorted(set(characters)))[:12]}", so figures and the PDF show boxes. '
            "For Chinese, Japanese or Korean, install Noto Sans CJK (apt install fonts-noto-cjk, or conda "
            f"install font-ttf-noto-cjk) and delete the old list of fonts in {get_cachedir()}. "
            "Or give the column another label in the study."
        )
