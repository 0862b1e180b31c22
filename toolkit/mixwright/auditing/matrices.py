"""Whether any data can have the printed correlations."""

import re
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..text import number
from .printed import Finding, Printed, Verdict, name_of
from .sheets import Sheet, Vocabulary, records_of

Pairs = dict[tuple[str, str], Printed]

CHECK = "correlation matrix"
VOCABULARY: Vocabulary = (
    ("Pearson", r"pearson(?:['’]s)?(?: r| correlation)?(?: coefficient)?$"),
    ("Spearman", r"spearman(?:['’]s)?(?: rho| ρ| r| correlation)?(?: coefficient)?$"),
    ("Kendall", r"kendall(?:['’]s)?(?: tau| τ| correlation)?(?: coefficient)?$"),
    ("r", r"^(?:r|rho|ρ|correlations?(?: coefficient)?)$"),
)
_NUMBERED = re.compile(r"\(?(\d+)[.)]? +(.+)")
# Coefficients that each use their own complete rows can push an eigenvalue about this far below zero.
PAIRWISE_SLACK = 0.1


def check_correlations(sheet: Sheet) -> Iterator[Finding]:
    for place, pairs in _listed(sheet).items():
        yield from _checked(place, pairs, certain=True)
    pairs = _square(sheet)
    diagonal = [value for (x, y), value in pairs.items() if x == y]
    across = {(x, y): value for (x, y), value in pairs.items() if x != y}
    if across and all(one.meets(1, 1) for one in diagonal) and 2 * len(_too_large(across)) < len(across):
        named = any(re.search(pattern, axis, re.I) for axis in sheet.axes for _, pattern in VOCABULARY)
        yield from _triangles(sheet, across, certain=named or bool(diagonal))


def _listed(sheet: Sheet) -> dict[str, Pairs]:
    """From a table with a row for each pair. Further labels, such as the method, part it into matrices."""
    axes = [set(labels) for labels in zip(*sheet.rows, strict=True)]
    matrices: dict[str, Pairs] = {}
    # Among the pairs of three or more variables, some variable stands on both sides.
    for first in [k for k in range(len(axes) - 1) if axes[k] & axes[k + 1]][:1]:
        for record in records_of(sheet, VOCABULARY, wide=True):
            x, y = record.labels[first : first + 2]
            rest = (*record.labels[:first], *record.labels[first + 2 :])
            for method, value in record.numbers.items():
                matrices.setdefault(sheet.place(*rest, method), {})[x, y] = value
    return matrices


def _square(sheet: Sheet) -> Pairs:
    """From a table whose headers repeat the labels of its rows, by name or by number."""
    labels = [row[-1] for row in sheet.rows if row]
    if len(set(labels)) < len(sheet.rows):
        return {}
    known = {name_of(label).stem: label for label in labels}
    known |= {
        name_of(part).stem: m[0]
        for label in labels
        if (m := _NUMBERED.fullmatch(label))
        for part in m.groups()
    }
    columns = {cell.column: known.get(name_of(cell.labels[-1]).stem) for cell in sheet.cells}
    if len(columns) == len(labels) > 2:
        # Where the headers are abbreviated, a diagonal of ones shows what the table is.
        ones = {(cell.row, cell.column) for cell in sheet.cells if cell.number.value == 1}
        columns = dict(zip(columns, labels, strict=True)) if ones >= set(enumerate(columns)) else columns
    return {(labels[cell.row], name): cell.number for cell in sheet.cells if (name := columns[cell.column])}


def _triangles(sheet: Sheet, pairs: Pairs, certain: bool) -> Iterator[Finding]:
    """The two halves may hold different things, such as r below the diagonal and p above it."""
    order = {row[-1]: position for position, row in enumerate(sheet.rows)}
    lower = {(x, y): value for (x, y), value in pairs.items() if order[x] > order[y]}
    upper = {(y, x): value for (x, y), value in pairs.items() if order[x] < order[y]}
    both = [pair for pair in lower if pair in upper]
    unequal = [pair for pair in both if not lower[pair].meets(upper[pair].low, upper[pair].high)]
    if 2 * len(unequal) > len(both):
        yield from _checked(sheet.place("below the diagonal"), lower, certain=False)
        yield from _checked(sheet.place("above the diagonal"), upper, certain=False)
        return
    # Pearson's half and Spearman's can match in most places by chance, but then they are close in all.
    for pair in unequal:
        far = abs(lower[pair].value - upper[pair].value) > 0.2 and len(unequal) == 1 < len(both) - 1
        verdict: Verdict = "disagrees" if far else "cannot tell"
        note = "The mirror cell holds another value."
        yield Finding(CHECK, sheet.place(*pair), lower[pair].text, upper[pair].text, verdict, note)
    yield from _checked(sheet.place(), upper | lower, certain)


def _too_large(pairs: Pairs) -> Pairs:
    return {pair: value for pair, value in pairs.items() if not value.meets(-1, 1)}


def _checked(place: str, pairs: Pairs, certain: bool) -> Iterator[Finding]:
    """Unless `certain`, numbers with no minus sign among them may be p-values or distances."""
    certain = certain or any(value.value < 0 for value in pairs.values())
    if large := _too_large(pairs):
        for (x, y), value in large.items():
            note = f"The correlation of {x} with {y} is past ±1."
            yield Finding(
                CHECK, place, value.text, "−1 to 1", "disagrees" if certain else "cannot tell", note
            )
        return
    values, halves = _complete(pairs)
    eigenvalues, vectors = np.linalg.eigh(values)
    weights, least = np.abs(vectors[:, 0]), eigenvalues[0]
    # No matrix that rounds to this one can have a smallest eigenvalue above this.
    best = least + weights @ halves @ weights
    shown = (f"{len(values)} variables", f"smallest eigenvalue {number(least)}")
    if best >= 0:
        yield Finding(CHECK, place, *shown, "agrees")
    elif not certain:
        yield Finding(
            CHECK, place, *shown, "cannot tell", "If these are correlations, no data can have them."
        )
    elif best > -PAIRWISE_SLACK:
        yield Finding(
            CHECK, place, *shown, "cannot tell", "Possible only if the pairs rest on different rows."
        )
    else:
        yield Finding(
            CHECK, place, *shown, "disagrees", "No one set of rows can have all these correlations."
        )


def _complete(pairs: Pairs) -> tuple[Floats, Floats]:
    """The coefficients and their rounding, after dropping the variables with most gaps until none is left."""
    names = {name: k for k, name in enumerate(dict.fromkeys(name for pair in pairs for name in pair))}
    both = np.full((2, len(names), len(names)), np.nan)
    for (x, y), value in pairs.items():
        both[:, names[x], names[y]] = both[:, names[y], names[x]] = value.value, value.half
    np.fill_diagonal(both[0], 1)
    np.fill_diagonal(both[1], 0)
    while (gaps := np.isnan(both[0]).sum(axis=0)).any():
        both = np.delete(np.delete(both, gaps.argmax(), axis=1), gaps.argmax(), axis=2)
    return both[0], both[1]
