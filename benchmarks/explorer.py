"""The explorer in each example's HTML report: the time of an update in Firefox, and the report's size."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tests.browser import firefox, with_explorer

from .harness import Row, mixwright

MOST_MS, MOST_MB = 50, 5

# Drags each slider across its range. An update ends when every curve is drawn and the page is laid out.
DRAGS = """
    const times = [];
    for (const slider of root.querySelectorAll("[type=range]")) {
        const j = [...root.querySelectorAll(".mwx-control")].indexOf(slider.closest(".mwx-control"));
        const [{ low, high }, own] = [explorer.factors[j], explorer.recipe()[j]];
        for (let step = 0; step <= 10; step++) {
            await new Promise(requestAnimationFrame);
            const start = performance.now();
            await explorer.set(j, step < 10 ? low + ((high - low) * step) / 9 : own);
            root.getBoundingClientRect();
            times.push(performance.now() - start);
        }
    }
    return times;
"""


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        for name in ("slump", "suzuki", "strength"):
            (folder := Path(temporary, name)).mkdir()
            mixwright(f"init --example {name}", folder)
            mixwright("run study.toml --out results", folder)
            yield from measured(name, folder / "results" / "report.html")


def measured(name: str, report: Path) -> Iterator[Row]:
    with firefox(report.parent) as driver:
        driver.get(report.as_uri())
        median, slow = np.quantile(with_explorer(driver, DRAGS), [0.5, 0.95])
    times = f"{median:.0f} ms; 95% within {slow:.0f} ms"
    yield Row(f"An update of the explorer, {name}", times, f"under {MOST_MS} ms", bool(slow < MOST_MS))
    size = report.stat().st_size / 1e6
    target = (f"under {MOST_MB} MB", size < MOST_MB) if name == "slump" else ()
    yield Row(f"The HTML report with its explorer, {name}", f"{size:.1f} MB", *target)
