"""Quarto runs this first. It writes the Word and PDF styles that _quarto.yml names, and reads any records."""

import sys
from pathlib import Path

from mixwright import MixwrightError
from mixwright.report.quarto import write_theme
from papers.records import FIELDS, records_of, unused_note

write_theme(Path(__file__).parent / "exhibits" / "_theme")

# Here every file's problems show at once, and not one page at a time under a traceback.
problems = []
for paper in FIELDS:
    try:
        records_of(paper)
    except MixwrightError as error:
        problems.append(str(error))
if note := unused_note():
    print(note, file=sys.stderr)
if problems:
    sys.exit("\n\n".join(problems))
