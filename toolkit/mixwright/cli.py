"""The `mixwright` command. Each verb imports what it needs, so that the quick ones start at once."""

import atexit
import gc
import io
import os
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import __version__
from .errors import MixwrightError

if TYPE_CHECKING:
    import pandas as pd

    from .planning import Plan
    from .planning.suggestions import Suggestion

MISTAKE, INTERRUPTED = 2, 130
FITTING = ("mixwright.stages.compare.compute", "mixwright.models.tree_loops", "xgboost")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows code page has no true minus sign.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    for name in ("VECLIB_MAXIMUM_THREADS", "OPENBLAS_NUM_THREADS"):  # Each is read only as NumPy loads.
        os.environ.setdefault(name, "1")
    options = parser().parse_args(arguments)
    if arguments is None:
        # The process is ours. Sweeping the loaded libraries for garbage would take a tenth of its time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"Note: {message}", file=sys.stderr)
            return options.carry_out(options) or 0
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (MixwrightError, OSError) as error:
        print(f"mixwright: {error}", file=sys.stderr)
        return MISTAKE
    except KeyboardInterrupt:
        print("\nmixwright: stopped. Earlier results are whole, and finished fits are kept.", file=sys.stderr)
        return INTERRUPTED


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="mixwright",
        description="From a table of lab runs to honest models, explanations, recipes and a report.",
        epilog="To begin: mixwright init --example slump, then mixwright run study.toml --out results",
    )
    top.add_argument("--version", action="version", version=f"mixwright {__version__}")
    verbs = top.add_subparsers(dest="verb", metavar="VERB", required=True)
    for add in (_init, _plan, _describe, _run, _suggest, _predict, _confirm, _audit):
        add(verbs)
    return top


def _verb(
    verbs: Any, function: Callable[[Namespace], int | None], purpose: str, csv: bool = False
) -> ArgumentParser:
    verb = verbs.add_parser(
        function.__name__, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
    )
    verb.set_defaults(carry_out=function)
    if csv:
        verb.add_argument("--csv", action="store_true", help="print CSV at full precision")
    return verb


def _spelling(verb: ArgumentParser) -> Any:
    group = verb.add_argument_group("reading the file (needed only where a message asks for it)")
    group.add_argument("--encoding", help="the text encoding, such as cp1252 or gbk")
    group.add_argument("--decimal", choices=[".", ","], metavar=".|,", help="the decimal mark")
    return group


def _reading_options(verb: ArgumentParser) -> None:
    group = _spelling(verb)
    group.add_argument("--sheet", help="the worksheet of an Excel file")
    group.add_argument("--hidden", choices=["skip", "read"], help="what to do with hidden rows and columns")
    group.add_argument(
        "--missing",
        action="append",
        default=[],
        metavar="TEXT",
        help="a marker for no value; may be repeated",
    )


def _init(verbs: Any) -> None:
    verb = _verb(verbs, init, "write a commented study.toml, for a table or for a plan")
    verb.add_argument("data", nargs="?", type=Path, metavar="DATA", help="a CSV, TSV or Excel file")
    verb.add_argument(
        "--example", metavar="NAME", help="copy a bundled example here: slump, strength or suzuki"
    )
    verb.add_argument("--factors", metavar="A,B", help="with no table yet: what you will set")
    verb.add_argument("--responses", metavar="A,B", help="the measured columns to predict")
    verb.add_argument(
        "--like", metavar="PAPER", help="apply a bundled paper's method, or another study file's"
    )
    _reading_options(verb)


def _sheet_options(verb: ArgumentParser) -> None:
    verb.add_argument("study", type=Path, metavar="STUDY", help="a study file")
    verb.add_argument(
        "--out", type=Path, metavar="FILE", help="write the lab's sheet, as a new .xlsx or .csv"
    )


def _plan(verbs: Any) -> None:
    verb = _verb(verbs, plan, "the first runs to make, and what they will be able to tell", csv=True)
    _sheet_options(verb)
    verb.add_argument("--runs", type=int, metavar="N", help="new runs in all (default: suits the kind)")
    verb.add_argument(
        "--kind",
        default="auto",
        help="auto (the default), factorial, fractional, screening, central-composite, box-behnken, "
        "orthogonal, mixture, d-optimal, i-optimal or space-filling",
    )
    verb.add_argument("--model", help="what must be estimable: linear, additive, interactions or quadratic")
    verb.add_argument("--blocks", type=int, metavar="N", help="days or batches, if the study has a block")
    verb.add_argument("--centre", type=int, metavar="N", help="runs with every number at its middle")
    verb.add_argument(
        "--effect", type=float, default=2, metavar="SDS", help="give power for this effect (default: 2 SDs)"
    )


def _suggest(verbs: Any) -> None:
    verb = _verb(verbs, suggest, "the next runs to make, from those measured so far", csv=True)
    _sheet_options(verb)
    verb.add_argument("-n", type=int, default=8, help="how many runs (default: 8)")
    verb.add_argument("--candidates", type=Path, metavar="FILE", help="choose among the rows of this table")


def _describe(verbs: Any) -> None:
    verb = _verb(verbs, describe, "statistics of any table, and how it was read", csv=True)
    verb.add_argument("data", type=Path, metavar="DATA", help="a CSV, TSV or Excel file")
    _reading_options(verb)


def _run(verbs: Any) -> None:
    verb = _verb(verbs, run, "run a study, and write its results, tables, figures and report")
    verb.add_argument("study", type=Path, metavar="STUDY", help="a study file")
    verb.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new folder, or an earlier run's"
    )
    verb.add_argument(
        "--effort", choices=["quick", "standard", "thorough"], help="default: the study's, or standard"
    )
    verb.add_argument("--only", metavar="STAGES", help="some of describe,compare,explain,design,campaign")
    verb.add_argument(
        "--format", default="html", metavar="FORMATS", help="some of html,docx,pdf, or none (default: html)"
    )
    verb.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    verb.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to send the work to")


def _predict(verbs: Any) -> None:
    verb = _verb(verbs, predict, "predictions with intervals for new rows", csv=True)
    verb.add_argument("folder", type=Path, metavar="DIR", help="a results folder")
    verb.add_argument("new", type=Path, metavar="NEW", help="a table with a column for each factor")
    verb.add_argument("--model", help="another of the compared models, such as gp")
    verb.add_argument("--relative-to", metavar="ROW", help="also show each change from the row of this name")
    _reading_options(verb)


def _confirm(verbs: Any) -> None:
    verb = _verb(verbs, confirm, "new lab results against what was predicted", csv=True)
    verb.add_argument("folder", type=Path, metavar="DIR", help="a results folder")
    verb.add_argument("measured", type=Path, metavar="MEASURED", help="the run's confirm.csv, filled in")
    choices = ["measured", "predicted"]
    verb.add_argument(
        "--denominator", choices=choices, default="measured", help="of the relative error (default: measured)"
    )
    verb.add_argument("--out", type=Path, metavar="NEW_DIR", help="also write the table and a figure there")
    _reading_options(verb)


def _audit(verbs: Any) -> None:
    verb = _verb(
        verbs, audit, "check printed tables against each other; exits with 1 on a disagreement", csv=True
    )
    verb.add_argument("tables", nargs="+", type=Path, metavar="TABLE", help="CSV or Excel files, as printed")
    _spelling(verb)


def init(options: Namespace) -> None:
    from .studyfile.init import PLAN, started

    responses = options.responses.split(",") if options.responses else []
    factors = options.factors.split(",") if options.factors else []
    written = started(
        options.data, responses, factors, options.example, Path(), options.like, **_reading(options)
    )
    study = f'"{written.path}"' if " " in str(written.path) else written.path
    following = f"plan {study} --out {PLAN}" if factors else f"run {study} --out results"
    print(*written.notes, f"Wrote {written.path}. Look it over, then: mixwright {following}", sep="\n")


def plan(options: Namespace) -> None:
    from .planning import Plan

    keys = {key: getattr(options, key) for key in ("model", "blocks", "centre", "effect")}
    _hand_over(Plan(options.study, options.runs, options.kind, **keys), options)


def suggest(options: Namespace) -> None:
    from .pipeline import suggestion

    _hand_over(suggestion(options.study, options.n, options.candidates), options)


def _hand_over(batch: "Plan | Suggestion", options: Namespace) -> None:
    """With --csv, all but the runs goes to the stream of messages."""
    from .planning.sheet import next_step

    if options.out:
        batch.save(options.out)
    closing = next_step(options.study, options.out)
    if options.csv:
        _print_csv(batch.runs)
        print(batch.summary(), *([closing] if options.out else []), sep="\n", file=sys.stderr)
    else:
        print(batch.summary(), batch.runs_table(), *batch.tables(), closing, sep="\n\n")


def describe(options: Namespace) -> None:
    from .reading.table import read_table
    from .stats import describe as summarise
    from .tables.description import summary_table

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
    from .helpers import dismiss
    from .workers import Workers

    try:
        if options.only != "describe":
            Workers(options.jobs, options.cluster).prepare(*FITTING)
        _run_and_print(options)
    finally:
        dismiss()


def _run_and_print(options: Namespace) -> None:
    from .pipeline import run as run_study
    from .report.source import findings_text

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
    from .results import load

    results = load(options.folder)
    predicted = results.predict(
        options.new, options.model, relative_to=options.relative_to, **_reading(options)
    )
    if options.csv:
        _print_csv(predicted)
    else:
        from .tables.designs import prediction_table

        used = results.comparison.using(options.model) if options.model else results.comparison.predictor
        guessed = [name for name, model in used.models.items() if not model.skilful]
        print(prediction_table(results.dataset.spec, predicted, used.coverage, guessed))


def confirm(options: Namespace) -> None:
    from .results import load
    from .stages.classical.tables import outside_table
    from .stages.design.confirmation import scores_of
    from .tables.designs import confirmation_table

    results = load(options.folder)
    confirmed = results.confirm(options.measured, options.denominator, **_reading(options))
    table = confirmation_table(results.dataset, confirmed)
    if options.out:
        from .pipeline import publish_confirmation

        publish_confirmation(results.dataset, confirmed, options.out)
    if options.csv:
        _print_csv(confirmed)
    else:
        scores = outside_table(results.dataset.spec, scores_of(confirmed), confirmed["coverage"].iloc[0])
        print(table, scores, sep="\n\n")


def audit(options: Namespace) -> int:
    from .auditing import audit as audit_tables
    from .studyfile.rows import matching
    from .tables.audit import audit_table

    # cmd and PowerShell pass *.csv on as it is.
    tables = [path for given in options.tables for path in matching(str(given), Path()) or [given]]
    findings = audit_tables(*tables, encoding=options.encoding, decimal=options.decimal)
    if options.csv:
        _print_csv(findings)
    else:
        print(audit_table(findings))
    return int((findings["verdict"] == "disagrees").any())


def _reading(options: Namespace) -> dict[str, Any]:
    return {key: getattr(options, key) for key in ("sheet", "encoding", "decimal", "missing", "hidden")}


def _print_csv(frame: "pd.DataFrame") -> None:
    from .storage.folder import as_csv

    sys.stdout.write(as_csv(frame))
