"""`make bench`: runs each benchmark, or those named, and prints its rows as a Markdown table."""

import os
import subprocess
import sys
import tempfile
from importlib import import_module

NAMES = (
    "report",
    "accuracy",
    "format_1",
    "simulated_designs",
    "tuning",
    "networks",
    "explanations",
    "search",
    "plans",
    "suggestions",
    "explorer",
    "correlations",
    "scale",
    "verbs",
    "r_calls",
)
MARKS = {True: "met", False: "MISSED", None: ""}


def show(name: str) -> None:
    print(f"\n## {name}\n\n| Work | Measured | Target | |\n|---|---|---|---|", flush=True)
    for row in import_module(f"benchmarks.{name}").run():
        print(f"| {row.work} | {row.measured} | {row.target} | {MARKS[row.met]} |", flush=True)


def main(names: list[str]) -> int:
    if strange := set(names) - set(NAMES):
        sys.exit(f"No benchmark is called {', '.join(strange)}. Choose from: {', '.join(NAMES)}.")
    if len(names) == 1:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["MIXWRIGHT_CACHE"] = cache  # An earlier run must not make this one look fast.
            show(names[0])
        return 0
    # A process each, so that none inherits another's workers, imports or memory.
    return max(
        subprocess.run([sys.executable, "-m", "benchmarks", name]).returncode for name in names or NAMES
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
