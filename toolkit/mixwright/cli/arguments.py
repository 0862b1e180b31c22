"""What the command line accepts. Nothing heavy is imported here, so `--help` answers at once."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from .. import __version__


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="mixwright",
        description="From a table of lab runs to honest models, explanations, recipes and a report.",
        epilog="To begin: mixwright init --example slump, then mixwright run study.toml --out results",
    )
    top.add_argument("--version", action="version", version=f"mixwright {__version__}")
    verbs = top.add_subparsers(dest="verb", metavar="VERB", required=True)
    for add in (_init, _describe, _run, _predict, _confirm, _audit):
        add(verbs)
    return top


def _verb(verbs: Any, name: str, purpose: str, csv: bool = False) -> ArgumentParser:
    verb = verbs.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
    if csv:
        verb.add_argument("--csv", action="store_true", help="print CSV at full precision")
    return verb


def _spelling(verb: ArgumentParser) -> Any:
    group = verb.add_argument_group("reading the file (needed only where a message asks for it)")
    group.add_argument("--encoding", help="the text encoding, such as cp1252 or gbk")
    group.add_argument("--decimal", choices=[".", ","], metavar=".|,", help="the decimal mark")
    return group


def _reading(verb: ArgumentParser) -> None:
    group = _spelling(verb)
    group.add_argument("--sheet", help="the worksheet of an Excel file")
    group.add_argument(
        "--missing",
        action="append",
        default=[],
        metavar="TEXT",
        help="a marker for no value; may be repeated",
    )


def _init(verbs: Any) -> None:
    verb = _verb(verbs, "init", "write a commented study.toml beside the data")
    source = verb.add_mutually_exclusive_group(required=True)
    source.add_argument("data", nargs="?", type=Path, metavar="DATA", help="a CSV, TSV or Excel file")
    source.add_argument(
        "--example", metavar="NAME", help="copy a bundled example here: slump, strength or suzuki"
    )
    verb.add_argument("--responses", metavar="A,B", help="the measured columns to predict")
    verb.add_argument(
        "--like", metavar="PAPER", help="apply a bundled paper's method, or another study file's"
    )
    _reading(verb)


def _describe(verbs: Any) -> None:
    verb = _verb(verbs, "describe", "statistics of any table, and how it was read", csv=True)
    verb.add_argument("data", type=Path, metavar="DATA", help="a CSV, TSV or Excel file")
    _reading(verb)


def _run(verbs: Any) -> None:
    verb = _verb(verbs, "run", "run a study, and write its results, tables, figures and report")
    verb.add_argument("study", type=Path, metavar="STUDY", help="a study file")
    verb.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new folder, or an earlier run's"
    )
    verb.add_argument(
        "--effort", choices=["quick", "standard", "thorough"], help="default: the study's, or standard"
    )
    verb.add_argument("--only", metavar="STAGES", help="some of describe,compare,explain,design")
    verb.add_argument(
        "--format", default="html", metavar="FORMATS", help="some of html,docx,pdf, or none (default: html)"
    )
    verb.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    verb.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to send the work to")


def _predict(verbs: Any) -> None:
    verb = _verb(verbs, "predict", "predictions with intervals for new rows", csv=True)
    verb.add_argument("folder", type=Path, metavar="DIR", help="a results folder")
    verb.add_argument("new", type=Path, metavar="NEW", help="a table with a column for each factor")
    verb.add_argument("--model", help="another of the compared models, such as gp")
    _reading(verb)


def _confirm(verbs: Any) -> None:
    verb = _verb(verbs, "confirm", "new lab results against what was predicted", csv=True)
    verb.add_argument("folder", type=Path, metavar="DIR", help="a results folder")
    verb.add_argument("measured", type=Path, metavar="MEASURED", help="the run's confirm.csv, filled in")
    choices = ["measured", "predicted"]
    verb.add_argument(
        "--denominator", choices=choices, default="measured", help="of the relative error (default: measured)"
    )
    verb.add_argument("--out", type=Path, metavar="NEW_DIR", help="also write the table and a figure there")
    _reading(verb)


def _audit(verbs: Any) -> None:
    verb = _verb(
        verbs, "audit", "check printed tables against each other; exits with 1 on a disagreement", csv=True
    )
    verb.add_argument("tables", nargs="+", type=Path, metavar="TABLE", help="CSV or Excel files, as printed")
    _spelling(verb)
