"""One function for each verb. Each imports what it needs, so that the quick verbs start quickly."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import MixwrightError, quoted

if TYPE_CHECKING:
    import pandas as pd


def init(options: Namespace) -> None:
    from ..study.init import init_example, init_study

    if options.example:
        if options.responses or options.like:
            raise MixwrightError(
                "An example brings its own study. Leave out --responses and --like, or give DATA."
            )
        written = init_example(options.example, Path())
    elif options.responses:
        written = init_study(
            options.data, options.responses.split(","), like=options.like, **_reading(options)
        )
    else:
        from ..study.reading import read_table

        columns = quoted(read_table(options.data, **_reading(options)).columns, 60)
        raise MixwrightError(f"Name the measured columns, as in --responses A,B. The table has {columns}.")
    study = f'"{written.path}"' if " " in str(written.path) else written.path
    print(
        *written.notes,
        f"Wrote {written.path}. Look it over, then: mixwright run {study} --out results",
        sep="\n",
    )


def describe(options: Namespace) -> None:
    from ..stats import describe as summarise
    from ..study.reading import read_table
    from ..tables.description import summary_table

    reading = read_table(options.data, **_reading(options))
    summary = summarise(reading.frame)
    if options.csv:
        _print_csv(summary)
    else:
        print(summary_table(summary))
    text = [name for name, column in reading.columns.items() if not column.numeric]
    levels = [f'"{name}" is text, with {reading.frame[name].nunique()} distinct values.' for name in text]
    notes = (f"- {note}" for note in (*reading.notes, *levels))
    print("\nHow the file was read:", *notes, sep="\n", file=sys.stderr if options.csv else sys.stdout)


def run(options: Namespace) -> None:
    from ..pipeline import run as run_study
    from ..report.plain import findings_text

    keys = {"effort": options.effort} if options.effort else {}
    where = {"jobs": options.jobs, "cluster": options.cluster}
    results = run_study(
        options.study, options.out, only=options.only, formats=options.format, **where, **keys
    )
    print(findings_text(results.document()))
    reports = [
        path for path in sorted(options.out.glob("report.*")) if path.suffix in (".html", ".docx", ".pdf")
    ]
    print(f"\nResults, tables and figures: {options.out}", *(f"Report: {path}" for path in reports), sep="\n")


def predict(options: Namespace) -> None:
    from ..results import load

    results = load(options.folder)
    predicted = results.predict(options.new, options.model, **_reading(options))
    if options.csv:
        _print_csv(predicted)
    else:
        from ..tables.prediction import prediction_table

        print(prediction_table(results.dataset.spec, predicted, results.comparison.settings["coverage"]))


def confirm(options: Namespace) -> None:
    from ..results import load
    from ..tables.confirmation import confirmation_table

    results = load(options.folder)
    confirmed = results.confirm(options.measured, options.denominator, **_reading(options))
    table = confirmation_table(results.dataset, confirmed)
    if options.out:
        from ..publishing import publish_confirmation

        publish_confirmation(results.dataset, confirmed, options.out)
    if options.csv:
        _print_csv(confirmed)
    else:
        print(table)


def audit(options: Namespace) -> int:
    from ..auditing import audit as audit_tables
    from ..tables.audit import audit_table

    findings = audit_tables(*options.tables, encoding=options.encoding, decimal=options.decimal)
    if options.csv:
        _print_csv(findings)
    else:
        print(audit_table(findings))
    return int((findings["verdict"] == "disagrees").any())


def _reading(options: Namespace) -> dict[str, Any]:
    return {key: getattr(options, key) for key in ("sheet", "encoding", "decimal", "missing")}


def _print_csv(frame: "pd.DataFrame") -> None:
    from ..storage.frames import as_csv

    sys.stdout.write(as_csv(frame))
