"""Writes a run's folder: results, tables, figures, the lab sheet and the report."""

import warnings
from pathlib import Path

import pandas as pd

from .errors import MixwrightError
from .figures.confirmation import confirmation_plot
from .report.blocks import Block
from .report.document import Document
from .report.exhibits import write_exhibits
from .report.quarto import missing_quarto, render
from .results import Results
from .storage.folder import write_contents
from .storage.frames import write_frame
from .storage.swap import replacing
from .study.dataset import Dataset
from .tables.confirmation import confirmation_table
from .workers import Workers


def publish(results: Results, out: Path, formats: list[str], workers: Workers) -> None:
    document = results.document()
    workers.say("Writing tables and figures…")
    try:
        with replacing(out) as (folder, manifest):
            manifest |= write_contents(results.contents, folder)
            if "design" in results.contents.stages:
                write_frame(results.lab_sheet(), folder / "confirm.csv")
            write_exhibits(document, folder, workers)
            failure = _rendered(document, folder, formats, workers) if formats else None
    except OSError as error:
        raise MixwrightError(
            f'Could not write "{out}": {error}. Any earlier results there are untouched.'
        ) from None
    if failure:
        raise MixwrightError(
            f'The results, tables and figures are in "{out}", but the report failed. {failure}'
        )


def publish_confirmation(dataset: Dataset, confirmed: pd.DataFrame, out: Path) -> None:
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise MixwrightError(f'"{out}" exists already. Choose a new or empty folder for the confirmation.')
    out.mkdir(parents=True, exist_ok=True)
    write_frame(confirmed, out / "confirmation.csv")
    exhibits: list[Block] = [
        confirmation_table(dataset, confirmed),
        confirmation_plot(dataset.spec, confirmed),
    ]
    write_exhibits(Document("Confirmation", exhibits, synthetic=dataset.spec.synthetic), out, Workers())


def _rendered(
    document: Document, folder: Path, formats: list[str], workers: Workers
) -> MixwrightError | None:
    """A report that cannot be made must not cost the user the results, so its error is returned."""
    if advice := missing_quarto():
        warnings.warn(advice, stacklevel=5)
        return None
    workers.say("Rendering the report…")
    try:
        render(document, folder, formats, workers)
    except MixwrightError as error:
        return error
    return None
