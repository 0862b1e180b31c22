"""The textbook plans, from pyDOE, at a study's own values. Each kind offers its sizes, smallest first."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pydoe

from ..arrays import Floats, Ints
from ..errors import MixwrightError, quoted
from ..space.domain import Domain, distinct
from ..study.spec import Spec
from ..text import RAISED

MOST_RUNS = 2000  # No lab makes more, and the searches hold a square of them.
LARGEST_HADAMARD = 112  # pyDOE builds every multiple of 4 up to this.
OTHERWISE = 'Use kind = "d-optimal" or "i-optimal", which suit any factors and constraints.'


@dataclass(frozen=True)
class Layout:
    """Runs without their centre runs, of which it needs `fewest_centre` and usually has `centre`.

    `ample` says that it is large enough to offer where no number of runs is given.
    """

    name: str
    X: Floats
    centre: int = 3  # Two degrees of freedom for pure error, and a test of curvature.
    fewest_centre: int = 0
    ample: bool = True


def _at(domain: Domain, factors: Sequence[int], values: Sequence[Floats], positions: Floats) -> Floats:
    X = np.tile(domain.sample[0], (len(positions), 1))
    for j, own, column in zip(factors, values, positions.T, strict=True):
        X[:, j] = own[np.rint(column).astype(int)]
    return X


def _coded(domain: Domain, factors: Sequence[int], coded: Floats) -> Floats:
    """From −1, 0 and 1."""
    return _at(domain, factors, [domain.settings[j][[0, 1, -1]] for j in factors], coded + 1)


def _levels(domain: Domain, spec: Spec, usual: list[int]) -> list[Floats]:
    """Each factor's listed levels, or else the `usual` ones of its lowest, middle and highest value."""
    space = domain.space
    return [
        space.choices[j].values()
        if spec.factors[space.schema.names[j]].levels or not space.numeric[j]
        else np.unique(domain.settings[j][usual])
        for j in domain.varying
    ]


def _require_two_levels(domain: Domain, kind: str) -> None:
    space = domain.space
    many = [j for j in domain.varying if not space.numeric[j] and len(domain.settings[j]) > 2]
    if many:
        names = quoted(space.schema.names[j] for j in many)
        raise MixwrightError(f"A {kind} plan takes categories of two levels, unlike {names}. {OTHERWISE}")


def factorial(domain: Domain, spec: Spec) -> Iterator[Layout]:
    levels = _levels(domain, spec, [0, -1])
    counts = [len(each) for each in levels]
    if math.prod(counts) > MOST_RUNS:
        raise MixwrightError(
            f'A full factorial needs {math.prod(counts):,} runs. Use kind = "fractional" or "d-optimal".'
        )
    X = _at(domain, domain.varying, levels, pydoe.fullfact(counts))
    yield Layout(f"a full factorial of {' × '.join(map(str, counts))} levels", X)


def _fraction(count: int, resolution: int) -> Floats:
    return pydoe.ff2n(count) if count < resolution else pydoe.fracfact_by_res(count, resolution)


def _resolution(coded: Floats) -> int:
    """The fewest columns whose product is constant, or 5 if that takes more than four."""
    pairs = np.array([a * b for a, b in combinations(coded.T, 2)])
    if np.abs(pairs @ coded).max() == len(coded):
        return 3
    return 4 if np.abs(np.triu(pairs @ pairs.T, 1)).max() == len(coded) else 5


def fractional(domain: Domain, spec: Spec) -> Iterator[Layout]:
    _require_two_levels(domain, "fractional")
    count, wanted = len(domain.varying), 3
    while True:
        try:
            coded = _fraction(count, wanted)
        except ValueError:  # pyDOE finds none of that resolution.
            return
        X = _coded(domain, domain.varying, coded)
        if len(coded) == 2**count:
            yield Layout("a two-level full factorial", X)
            return
        resolution = _resolution(coded)
        power = f"{count}-{count - int(math.log2(len(coded)))}".translate(RAISED)
        numeral = {3: "III", 4: "IV", 5: "V or more"}[resolution]
        yield Layout(f"a 2{power} fractional factorial of resolution {numeral}", X, ample=resolution > 3)
        wanted = max(wanted, resolution) + 1


def screening(domain: Domain, spec: Spec) -> Iterator[Layout]:
    """Plackett and Burman's, until there are runs enough for Jones and Nachtsheim's, which sees curvature."""
    _require_two_levels(domain, "screening")
    count, curved = len(domain.varying), domain.curved
    flat = [j for j in domain.varying if j not in curved]
    for runs in range(count // 4 * 4 + 4, (2 * count + 2 if curved else LARGEST_HADAMARD) + 1, 4):
        columns = _least_alike((pydoe.pbdesign(runs - 1) > 0).astype(int), [2] * count)
        X = _coded(domain, domain.varying, 2.0 * columns - 1)
        yield Layout("a Plackett–Burman design", X, ample=not curved and runs >= count + 4)
    # Columns that no factor uses leave runs from which to judge the noise.
    for unused in range(0, 9 if curved else 0, 2):
        coded = pydoe.definitive_screening_design(len(curved), len(flat), n_fake_factors=unused)
        X = _coded(domain, [*curved, *flat], coded)
        yield Layout("a definitive screening design", X, centre=0, ample=unused > 0)


def _surface(domain: Domain, kind: str, fewest: int, build: Callable[[int], Floats]) -> tuple[Floats, int]:
    """A plan for the numbers at each combination of the other factors, and the count of combinations."""
    curved = domain.curved
    if len(curved) < fewest:
        raise MixwrightError(
            f"A {kind} plan needs at least {fewest} numeric factors with three or more values, but the study "
            f"has {len(curved)}. {OTHERWISE}"
        )
    flat = [j for j in domain.varying if j not in curved]
    others = math.prod(len(domain.settings[j]) for j in flat)
    if others * len(curved) ** 2 > MOST_RUNS or len(curved) > 17:  # Where resolution V passes 256 runs.
        raise MixwrightError(f'A {kind} plan for so many factors is too large. Use kind = "screening".')
    X = _coded(domain, curved, build(len(curved)))
    crossed = np.tile(X, (others, 1))
    crossed[:, flat] = np.repeat(list(product(*(domain.settings[j] for j in flat))), len(X), axis=0)
    return crossed, others


def central_composite(domain: Domain, spec: Spec) -> Iterator[Layout]:
    """The axial runs lie on the faces, since the bounds are as far as the lab can go."""
    X, others = _surface(
        domain, "central-composite", 2, lambda count: np.vstack([_fraction(count, 5), pydoe.star(count)[0]])
    )
    yield Layout("a face-centred central composite design", X, centre=max(4, others))


def box_behnken(domain: Domain, spec: Spec) -> Iterator[Layout]:
    X, others = _surface(domain, "box-behnken", 3, lambda count: pydoe.bbdesign(count, center=0))
    # Without a centre run, the squares add up to a constant.
    yield Layout("a Box–Behnken design", X, centre=max(3, others), fewest_centre=1)


def orthogonal(domain: Domain, spec: Spec) -> Iterator[Layout]:
    levels = _levels(domain, spec, [0, 1, -1])
    counts = [len(each) for each in levels]
    arrays = sorted(map(pydoe.get_orthogonal_array, pydoe.list_orthogonal_arrays()), key=len)
    fitting = [columns for array in arrays if (columns := _least_alike(array, counts)).size]
    if not fitting:
        raise MixwrightError(
            f"No standard orthogonal array has factors of {', '.join(map(str, counts))} levels. {OTHERWISE}"
        )
    for columns in fitting:
        X = _at(domain, domain.varying, levels, columns.astype(float))
        yield Layout(f"an L{len(X)} orthogonal array", X, centre=0)


def _least_alike(array: Ints, counts: list[int]) -> Ints:
    """For each factor, the free column that leaves runs least alike (Xu's minimum moment aberration).

    A column of six levels also serves a factor of two or three. If the array has too few, it gives none.
    """
    free, chosen = list(array.T), {}
    matches = np.zeros((len(array), len(array)))
    for j in np.argsort(counts, kind="stable")[::-1]:
        usable = {k: own % counts[j] for k, own in enumerate(free) if (own.max() + 1) % counts[j] == 0}
        if not usable:
            return array[:, :0]
        after = {k: matches + np.equal.outer(own, own) for k, own in usable.items()}
        best = min(usable, key=lambda k: (free[k].max(), (after[k] ** 3).sum(), (after[k] ** 4).sum()))
        chosen[j], matches = usable[best], after[best]
        del free[best]
    return np.column_stack([chosen[j] for j in range(len(counts))])


def mixture(domain: Domain, spec: Spec) -> Iterator[Layout]:
    if (corners := domain.simplex) is None:
        raise MixwrightError(
            'A mixture plan needs parts with a total, as in constraints = ["A + B + C = 100"].'
        )
    parts = len(corners)
    lattice = pydoe.simplex_lattice_design(parts, 2)
    halfway = (np.eye(parts) + 1 / parts) / 2  # Between the centre and each corner.
    for name, shares in (("", lattice), (" with check blends", np.vstack([lattice, halfway]))):
        X = domain.space.recipes(shares @ corners)
        if not name or len(distinct(X)) > len(lattice):  # Coarse steps can round the check blends away.
            yield Layout(f"a {{{parts}, 2}} simplex lattice{name}", X, ample=bool(name))


KINDS = {
    "factorial": factorial,
    "fractional": fractional,
    "screening": screening,
    "central-composite": central_composite,
    "box-behnken": box_behnken,
    "orthogonal": orthogonal,
    "mixture": mixture,
}


def layout_of(kind: str, domain: Domain, spec: Spec, runs: int | None, centre: int | None) -> Layout:
    """The largest of its kind that `runs` allow, or without `runs` the first that is ample."""
    chosen = None
    for layout in KINDS[kind](domain, spec):
        if centre is not None and centre < layout.fewest_centre:
            raise MixwrightError(f"A {kind} plan needs a centre run to estimate curvature. Set centre to 1.")
        needed = len(layout.X) + (layout.fewest_centre if centre is None else centre)
        if runs is not None and needed > runs:
            if chosen:
                break
            included = f", with {centre} at the centre" if centre else ""
            raise MixwrightError(
                f"For these factors, the {kind} plan needs at least {needed} runs{included}, but runs is "
                f'{runs}. Allow more, or use kind = "auto".'
            )
        if not chosen or len(layout.X) > len(chosen.X):
            chosen = layout
        if runs is None and layout.ample:
            break
        # Finding the next fraction can take long, and it is at least twice as large.
        if kind == "fractional" and runs and 2 * len(layout.X) > runs:
            break
    if not chosen:
        raise MixwrightError(f"There is no {kind} plan for so many factors. {OTHERWISE}")
    if broken := np.count_nonzero(domain.space.violation(chosen.X)):
        raise MixwrightError(
            f"{broken} of the {len(chosen.X)} runs of {chosen.name} would break the constraints. {OTHERWISE}"
        )
    return chosen
