"""The printed results beside ours, and the paper's tables filled with ours."""

import pandas as pd

from mixwright.tables import Table
from mixwright.text import notation, number, percent

from ..libraries import against_keras, against_pymoo
from ..paper import Contents, Paper
from ..sbs import MATERIALS, SD_NOTE, SETTINGS, factorial
from ..sbs_tables import printed_domain, target_correlations
from ..side_by_side import SideBySide, cellwise, in_layout, singly
from ..values import Ours, Setting
from . import arithmetic, ours

ACCURACY = "The network's accuracy on the test rows."
WINDOWS = "Settings of the screened designs."
DESIGNS = "The four chosen designs."
DOMAIN = "Roles and statistics of the variables."
NETWORK, SEARCH = "The network's settings.", "The search's settings."
_PREDICTED = "Properties are predictions. T is the shear temperature and SP the softening point."


def claims(paper: Paper) -> SideBySide:
    run, front = paper.run, paper.run.search.designs
    lowest, gains = ours.accuracy(run)["r2"].min(), ours.gains(run)
    r = front[list(ours.GOALS)].corr()["Softening point"]
    windows = ours.windows(run)
    widths = (windows["q3"] - windows["q1"]) / run.frame[SETTINGS].agg(lambda own: own.max() - own.min())
    survivors = int((front["SBS type"] == "SBS-792").sum())
    values = {
        "Accuracy, §2.1": paper.found(
            "Every test R² is above 0.98", f"The lowest is {number(lowest, 3)}", lowest > 0.98
        ),
        "Gain, §2.4": paper.found(
            "The balanced design beats the median recipe in softening point and ductility",
            f"By {number(gains['Softening point'], 1)}% and {number(gains['Ductility'], 1)}%",
            gains[["Softening point", "Ductility"]].min() > 0,
        ),
        "Trade-offs, §3": paper.found(
            "Along the front, softening point goes with viscosity and against ductility",
            f"r = {number(r['Viscosity'], 2)} and {number(r['Ductility'], 2)}",
            r["Viscosity"] > 0 > r["Ductility"],
        ),
        "Materials, §2.2.2": paper.found(
            "No design with SBS-792 survives", f"{survivors} of {len(front)} have it", not survivors
        ),
        "Process window, §2.3.1": paper.found(
            "Shear temperature has the narrowest window",
            f"{widths.idxmin()}, whose middle half spans {percent(widths.min())} of its range",
            widths.idxmin() == "Shear temperature",
        ),
    }
    return SideBySide("claims", "The paper's headline claims, put to our run.", "Claim", singly(values))


def accuracy(paper: Paper) -> SideBySide:
    rows = cellwise(paper.printed.table("table-1"), ours.accuracy(paper.run).to_numpy(), paper.ours)
    return SideBySide("accuracy", ACCURACY, "Target", rows, _accuracy_note(paper), "1")


def _accuracy_note(paper: Paper) -> str:
    rows = paper.run.plan.splits[0].test.sum()
    return f"n = {rows} test rows. P95 is the 95th percentile of the absolute error."


def windows(paper: Paper) -> SideBySide:
    table = paper.printed.table("table-2")
    ends = table.pop("Observed Screened Range").str.split(" to ", expand=True)
    texts = pd.concat([table, ends], axis=1).set_axis(["Median", "Q1", "Q3", "Min", "Max"], axis=1)
    rows = cellwise(texts, ours.windows(paper.run).to_numpy(), paper.ours)
    return SideBySide("windows", WINDOWS, "", rows, _windows_note(paper), "2", stacked=True)


def _windows_note(paper: Paper) -> str:
    return f"Our front has n = {len(paper.run.search.designs)} designs. Quartiles interpolate linearly."


def designs(paper: Paper) -> SideBySide:
    def compare(text: str, own: float | str) -> Ours:
        return paper.found(text, own) if isinstance(own, str) else paper.ours(text, own)

    rows = cellwise(paper.printed.table("table-3"), ours.designs(paper.run).to_numpy(), compare)
    return SideBySide("designs", DESIGNS, "", rows, _PREDICTED, "3", stacked=True)


def domain(paper: Paper) -> SideBySide:
    pairs = zip(printed_domain().items(), ours.domain(paper.run).values(), strict=True)
    rows = {
        label: {key: paper.built_in(texts[key], own[key]) for key in texts} for (label, texts), own in pairs
    }
    return SideBySide("domain", DOMAIN, "Variable", rows, f"n = {len(paper.run.frame)}. {SD_NOTE}", "5")


def stability(paper: Paper) -> SideBySide:
    sizes, spread = ours.validation_errors(paper.run).abs(), ours.spread_map(paper.run)
    texts = paper.printed.table("validation-set-errors")["Median absolute error"]
    middle = tuple(slice(side // 4, side - side // 4) for side in spread.shape)
    found = {
        "Largest over median absolute error": (sizes.max() / sizes.median()).max(),
        "SD of ten networks in the central region (°C)": spread.to_numpy()[middle].max(),
    }
    medians = zip(texts.items(), sizes.median(), strict=True)
    values = {f"Median absolute error: {label}": paper.ours(text, own) for (label, text), own in medians}
    values |= paper.statements(paper.ours, found)
    note = (
        f"n = {len(sizes)} validation rows. The central region is the middle half of each axis of Figure 2."
    )
    return SideBySide("stability", "Validation errors and seed noise.", "Quantity", singly(values), note)


def scenarios(paper: Paper) -> SideBySide:
    counts, front = paper.run.search.design_counts, paper.run.search.designs
    texts = paper.printed.table("scenarios", 2)["Screened solutions"]
    totals = {"Non-dominated candidates": counts["pooled"], "Screened candidates": counts["screened"]}
    values = paper.statements(paper.ours, {key: int(own.sum()) for key, own in totals.items()})
    for pair in factorial()[MATERIALS].drop_duplicates().itertuples(index=False, name=None):
        count = int((front[MATERIALS] == pair).all(axis=1).sum())
        values[f"Screened, {' + '.join(pair)}"] = paper.ours(texts.get(pair, "0"), count)
    note = "A printed 0 stands for the paper's remark that no design with that SBS type survived."
    return SideBySide("scenarios", "Designs left after pooling and screening.", "Count", singly(values), note)


def gains(paper: Paper) -> SideBySide:
    texts = paper.printed.table("baseline")[len(SETTINGS) :].drop(columns="Balanced")
    found = zip(ours.baseline(paper.run), ours.gains(paper.run), strict=True)
    rows = {
        label: {
            header: paper.ours(text, own)
            for (header, text), own in zip(row.items(), pair, strict=True)
            if text
        }
        for (label, row), pair in zip(texts.iterrows(), found, strict=True)
    }
    caption = "Predictions for the median recipe, and the balanced design's gain over it."
    return SideBySide("baseline", caption, "Target", rows)


def network(paper: Paper) -> SideBySide:
    return _settings(paper, "6", "network", NETWORK, ours.network_settings(paper.run))


def search(paper: Paper) -> SideBySide:
    return _settings(paper, "7", "search", SEARCH, ours.search_settings(paper.run))


def _settings(paper: Paper, number: str, name: str, caption: str, own: list[str]) -> SideBySide:
    rows = cellwise(paper.printed.table(f"table-{number}").set_axis([""], axis=1), zip(own), Setting)
    return SideBySide(name, caption, "Item", rows, number=number)


def manuscript(paper: Paper) -> list[Table]:
    run, layout = paper.run, paper.printed.table
    spans = [
        [*row[:3], " to ".join(map(notation(row[:3]).text, row[3:]))] for row in ours.windows(run).to_numpy()
    ]
    return [
        in_layout("1", ACCURACY, layout("table-1"), ours.accuracy(run).to_numpy(), _accuracy_note(paper)),
        in_layout("2", WINDOWS, layout("table-2"), spans, _windows_note(paper), "row"),
        in_layout("3", DESIGNS, layout("table-3"), ours.designs(run).to_numpy(), _PREDICTED),
        _literature(paper),
        in_layout("5", DOMAIN, layout("table-5"), _domain_cells(paper), f"n = {len(run.frame)}. {SD_NOTE}"),
        in_layout("6", NETWORK, layout("table-6"), zip(_in_words(network(paper)))),
        in_layout("7", SEARCH, layout("table-7"), zip(_in_words(search(paper)))),
    ]


def _in_words(settings: SideBySide) -> list[str]:
    return [value.shown for value in settings.values()]


def _literature(paper: Paper) -> Table:
    layout = paper.printed.table("table-4")
    cited = layout[: -len(ours.ROLES)]
    layout = layout.rename(index={name: f"{name}, quoted" for name in cited.index})
    own = ours.designs(paper.run)[["Softening point", "Ductility"]].to_numpy()
    note = "The first rows are as the paper cites them. The designs are our predictions."
    return in_layout("4", "Published binders and our four designs.", layout, [*cited.to_numpy(), *own], note)


def _domain_cells(paper: Paper) -> list[list[str]]:
    roles = paper.printed.table("table-5").iloc[:, 0]
    cells = [["; ".join(paper.run.dataset.schema.levels[name]), "—"] for name in MATERIALS]
    for name, own in ours.domain(paper.run).items():
        mean, sd, low, high = (number(own[key], 2 if name in SETTINGS else 3) for key in own)
        span = f"{own['Min']:g}~{own['Max']:g}" if name in SETTINGS else f"{low}~{high}"
        cells.append([span, f"{mean} ± {sd}"])
    return [[role, *row] for role, row in zip(roles, cells, strict=True)]


CONTENTS = Contents(
    subject="One deep network and NSGA-II, for SBS-modified asphalt",
    example="suzuki",
    arithmetic=arithmetic.checks,
    causes=arithmetic.causes,
    results=(claims, accuracy, windows, designs, domain, target_correlations, stability, scenarios, gains),
    settings=(network, search),
    departures=ours.departures,
    manuscript=manuscript,
    libraries=lambda run: [against_keras(run), against_pymoo(run)],
    unaudited=("relative error",),
)
