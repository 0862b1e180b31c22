"""Quarto runs this first, to write the Word and PDF styles that _quarto.yml names."""

from pathlib import Path

from mixwright.report.quarto import write_theme

write_theme(Path(__file__).parent / "exhibits" / "_theme")
