"""Cells that a slipped decimal point, or a code for "no value", explains better than the experiment does."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import MixwrightError, unknown
from ...models.base import Training
from ...models.bayesian_surface import Posterior
from ...reading.cells import shown
from ...stats.groups import FEWEST_GROUPS, pure_error, settings_of
from ...study.dataset import Dataset
from ...study.spec import Spec, toml_line

Link = Callable[[Floats], Floats]

CODES = (-9999.0, -999.0, -99.0, 999.0, 9999.0, 99999.0)
SLIPS = 10.0 ** np.array([-3, -2, -1, 1, 2, 3])
# A slipped point moves a value by a factor of 10, which leaves it at least 3 beyond a range of 1 to 3. Gaps
# between real settings, even those of a logarithmic series, are seldom three times the next widest.
APART = 3.0
CONTRADICTED, CONSISTENT = 8.0, 3.0  # In SDs of the error: far beyond even heavy tails, and within chance.
MOST_SUSPECTS = 3  # More are a trait of the response, such as specimens that fail early.


class BadCell(NamedTuple):
    """`meant` is the value that was probably meant, or NaN for a code."""

    column: str
    row: int
    value: float
    meant: float


def bad_cells(dataset: Dataset) -> Iterator[BadCell]:
    """Less those whose values the study accepts."""
    spec, frame = dataset.spec, dataset.frame
    for name in spec.accept.keys() - {*spec.factors, *spec.responses}:
        raise unknown("column in accept:", name, [*spec.factors, *spec.responses])
    numbers = frame[[*spec.factors, *spec.responses]].select_dtypes("number")
    for name, column in numbers.items():
        values = column.dropna()
        found = dict.fromkeys(values.index[_codes(values.to_numpy())], np.nan)
        if not found and name in spec.factors:
            found = {values.index[k]: meant for k, meant in _lone_slips(values.to_numpy())}
        elif not found:
            found = dict(_contradicted(dataset, str(name)))
        cells = (BadCell(str(name), row, values[row], meant) for row, meant in found.items())
        yield from (cell for cell in cells if not _expected(spec, cell))


def _expected(spec: Spec, cell: BadCell) -> bool:
    """A setting that the study allows may have been planned or suggested, however far it stands apart."""
    if cell.value in spec.accept.get(cell.column, ()):
        return True
    if (factor := spec.factors.get(cell.column)) is None:
        return False
    within = factor.min is not None and factor.max is not None and factor.min <= cell.value <= factor.max
    return within or cell.value in (factor.fixed, *(factor.levels or ()))


def described(dataset: Dataset, cell: BadCell) -> str:
    """Where it is, what it holds, and the ways out."""
    place, typed = dataset.address(cell.column, cell.row)
    accept = toml_line("accept", {cell.column: [float(cell.value)]})
    if np.isnan(cell.meant):
        cause = f'looks like a code for no value. If it is, set missing = ["{typed}"] in the study'
    else:
        against = (
            "the other rows"
            if cell.column in dataset.spec.factors
            else "what its replicates or similar runs gave"
        )
        meant = shown(float(f"{cell.meant:.12g}"))
        cause = f"is far from {against}, where {meant} would fit. If its decimal point slipped, correct it"
    way_out = f"If it is right, set {accept} above the study's first table."
    return f'"{cell.column}" is {typed} in {place}, which {cause}. {way_out}'


def refuse_bad_cells(dataset: Dataset) -> None:
    if cells := list(bad_cells(dataset)):
        distinct = {(cell.column, cell.value): cell for cell in reversed(cells)}
        raise MixwrightError("\n".join(described(dataset, cell) for cell in reversed(distinct.values())))


def _codes(values: Floats) -> Bools:
    """Codes that lie farther from the other values than those span."""
    coded = np.isin(values, CODES)
    if coded.all():
        return ~coded
    low, high = values[~coded].min(), values[~coded].max()
    return coded & (np.maximum(low - values, values - high) > high - low)


def _lone_slips(values: Floats) -> Iterator[tuple[int, float]]:
    """A setting at either end that stands far apart, by difference and by ratio, until its point is moved."""
    distinct, counts = np.unique(values[values > 0], return_counts=True)
    if len(distinct) < 3 or (values < 0).any():
        return
    steps, ratios = np.diff(distinct), np.diff(np.log(distinct))
    levels = (
        len(distinct) <= FEWEST_GROUPS + 1 and np.median(counts) > 1
    )  # Scattered values have gaps by chance.
    for end in (0, -1):
        rest = np.delete(distinct, end)
        apart = ratios[end] > max(np.log(APART), APART * np.delete(ratios, end).max())
        apart &= steps[end] > np.delete(steps, end).max() * (1 if levels else APART)
        # A level that was run as often as the others was planned.
        lone = counts[end] == 1 or counts[end] < np.median(counts)
        margin = np.ptp(rest) / len(rest)  # The true value may have been the extreme itself.
        moved = distinct[end] * SLIPS
        if apart and lone and len(meant := moved[(moved >= rest[0] - margin) & (moved <= rest[-1] + margin)]):
            yield from ((int(k), float(meant[0])) for k in np.flatnonzero(values == distinct[end]))


def _contradicted(dataset: Dataset, response: str) -> Iterator[tuple[int, float]]:
    """Measurements that the other rows rule out, on their own scale and the logarithm's, unless moved."""
    sample = dataset.sample(response)
    if len(sample.y) < FEWEST_GROUPS or not np.ptp(sample.y):
        return
    data = Training(dataset.schema, sample.X, sample.y[:, None], np.arange(len(sample.y)))
    links: list[Link] = [np.asarray, np.log] if sample.y.min() > 0 else [np.asarray]
    means, sds = Posterior(data).given(z := links[-1](sample.y)).held_out()
    suspects = np.argsort(-np.abs(z - means) / np.maximum(sds, 1e-300))[
        : min(MOST_SUSPECTS, len(z) // FEWEST_GROUPS)
    ]
    # Two slips hide each other, so the suspects are set aside together, and then fewer.
    for count in range(len(suspects), 0, -1):
        meant = _corrections(data, suspects[:count], links)
        if not np.isnan(meant).any():
            yield from zip(sample.rows[suspects[:count]].tolist(), meant.tolist(), strict=True)
            return


def _corrections(data: Training, suspects: Ints, links: list[Link]) -> Floats:
    """For each suspect, the moved value that the other rows support. Some are NaN unless each has one."""
    others = data.take(~np.isin(np.arange(len(data.X)), suspects))
    posterior, given = Posterior(others), data.Y[suspects]
    surprises = []
    for link in links:
        y = link(others.Y[:, 0])
        fitted = posterior.given(y)
        leverage = fitted.leverage.variance(data.X[suspects])
        expected = fitted.surrogate().predict(data.X[suspects])[:, 0]
        sd = np.sqrt(fitted.noise * leverage)
        scatter, df = pure_error(others.X, y)
        settings = settings_of(np.vstack([data.X[suspects], others.X]))
        for k, own in enumerate(settings[: len(suspects), None] == settings[len(suspects) :]):
            if own.any() and df >= 3 and scatter > 0:
                expected[k], sd[k] = y[own].mean(), scatter * np.sqrt(1 + 1 / own.sum())
        surprises.append(
            np.abs(link(given * np.append(1, SLIPS)) - expected[:, None]) / np.maximum(sd, 1e-300)[:, None]
        )
        if (surprises[-1][:, 0] <= CONTRADICTED).any():
            return np.full(len(suspects), np.nan)
    least = np.min(surprises, axis=0)
    explained = least[:, 1:].min(axis=1) < CONSISTENT
    return np.where(explained, given[:, 0] * SLIPS[np.max(surprises, axis=0)[:, 1:].argmin(axis=1)], np.nan)
