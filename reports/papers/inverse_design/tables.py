"""The printed results beside ours."""

import pandas as pd

from ..paper import Paper
from ..sbs import LEVELS, MATERIALS, MICROSTRUCTURE, SETTINGS, TARGETS, factorial
from ..sbs_tables import EITHER_SD, statistics, target_correlations
from ..side_by_side import SideBySide, cellwise, singly
from .arithmetic import gains, literature, statements, validation
from .computed import ROLES, spread_map, validation_errors
from .settings import network, search


def accuracy(paper: Paper) -> SideBySide:
    scores = paper.results.metrics.query("model == 'dnn'").set_index("response").loc[TARGETS]
    texts = paper.printed("table-1").rename(columns={"R2": "R²"})
    rows = cellwise(texts, scores[["r2", "rmse", "mae", "p95"]].to_numpy(), paper.ours)
    note = (
        f"n = {paper.results.splits['test'][0]} test rows. P95 is the 95th percentile of the absolute error."
    )
    return SideBySide("accuracy", "The network's accuracy on the test rows.", "Target", rows, note, "1")


def windows(paper: Paper) -> SideBySide:
    table, ours = paper.printed("table-2"), paper.results.design_ranges.set_index("variable").loc[SETTINGS]
    ends = table.pop("Observed Screened Range").str.split(" to ", expand=True)
    texts = pd.concat([table, ends], axis=1).set_axis(["Median", "Q1", "Q3", "Min", "Max"], axis=1)
    rows = cellwise(texts, ours[["median", "q1", "q3", "min", "max"]].to_numpy(), paper.ours)
    note = f"Ours are over n = {len(paper.results.designs)} designs. Quartiles interpolate linearly."
    return SideBySide("windows", "Settings of the screened designs.", "", rows, note, "2", stacked=True)


def designs(paper: Paper) -> SideBySide:
    ours = paper.chosen(ROLES)
    ours.insert(0, "materials", ours[MATERIALS].agg(" + ".join, axis=1))
    rows = cellwise(paper.printed("table-3"), ours[["materials", *SETTINGS, *TARGETS]].to_numpy(), paper.ours)
    note = "Properties are predictions. T is the shear temperature and SP the softening point."
    return SideBySide("designs", "The four chosen designs.", "", rows, note, "3", stacked=True)


def domain(paper: Paper) -> SideBySide:
    rows: dict = {}
    names = [*LEVELS, *MICROSTRUCTURE, *TARGETS]
    for (label, (role, span, moments)), name in zip(paper.printed("table-5").iterrows(), names, strict=True):
        if name not in MATERIALS:
            ends, mean = span.split("~"), moments.split(" ± ")
            texts = dict(zip(("Min", "Max", "Mean", "SD"), [*ends, *mean], strict=True))
            rows[role, label] = statistics(paper, name, texts, paper.calibrated)
    materials = " and ".join(f"{name} ({', '.join(paper.dataset.schema.levels[name])})" for name in MATERIALS)
    note = f"n = {len(paper.frame)}. The scenarios combine the levels of {materials}. {EITHER_SD}"
    return SideBySide("domain", "Roles and statistics of the variables.", "Variable", rows, note, "5")


def stability(paper: Paper) -> SideBySide:
    sizes, spread = validation_errors(paper).abs(), spread_map(paper)
    texts = paper.printed("validation-set-errors")["Median absolute error"]
    middle = tuple(slice(side // 4, side - side // 4) for side in spread.shape)
    ours = {
        "Largest over median absolute error": (sizes.max() / sizes.median()).max(),
        "SD of ten networks in the central region (°C)": spread.to_numpy()[middle].max(),
    }
    medians = zip(texts.items(), sizes.median(), strict=True)
    values = {f"Median absolute error: {label}": paper.ours(text, own) for (label, text), own in medians}
    values |= paper.statements(paper.ours, ours)
    note = (
        f"n = {len(sizes)} validation rows. The central region is the middle half of each axis of Figure 2."
    )
    return SideBySide("stability", "Validation errors and seed noise.", "Quantity", singly(values), note)


def scenarios(paper: Paper) -> SideBySide:
    counts, front = paper.results.design_counts, paper.results.designs
    texts = paper.printed("scenarios", 2)["Screened solutions"]
    totals = {"Non-dominated candidates": counts["pooled"], "Screened candidates": counts["screened"]}
    values = paper.statements(paper.ours, {key: int(own.sum()) for key, own in totals.items()})
    for pair in factorial()[MATERIALS].drop_duplicates().itertuples(index=False, name=None):
        ours = int((front[MATERIALS] == pair).all(axis=1).sum())
        values[f"Screened, {' + '.join(pair)}"] = paper.ours(texts.get(pair, "0"), ours)
    note = "A printed 0 stands for the paper's remark that no design with that SBS type survived."
    return SideBySide("scenarios", "Designs left after pooling and screening.", "Count", singly(values), note)


ALL = (
    *(accuracy, windows, designs, literature, domain, network, search),
    *(target_correlations, stability, scenarios, gains, validation, statements),
)
