"""The files that give each format its look."""

import shutil
from pathlib import Path

from ..tables.writers.word_styles import blank_document

ASSETS = Path(__file__).with_name("assets")


def write_theme(folder: Path) -> None:
    shutil.copytree(ASSETS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    blank_document().save(folder / "reference.docx")
