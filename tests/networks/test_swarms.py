import numpy as np
import pytest

from mixwright.models.networks.swarms import Beetles, Porcupines, active_count, role_ends

# Each has its minimum of 0 at z = 0.
FUNCTIONS = {
    "sphere": lambda z: (z**2).sum(axis=1),
    "rastrigin": lambda z: (z**2 + 10 - 10 * np.cos(2 * np.pi * z)).sum(axis=1),
    "rosenbrock": lambda z: (100 * (z[:, 1:] + 1 - (z[:, :-1] + 1) ** 2) ** 2 + z[:, :-1] ** 2).sum(axis=1),
    "ackley": lambda z: (
        20
        + np.e
        - 20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1)))
        - np.exp(np.cos(2 * np.pi * z).mean(axis=1))
    ),
}
HIGH = np.full(10, 5.0)
each_swarm = pytest.mark.parametrize("swarm", [Porcupines, Beetles])


class Fixed:
    """Stands in for a generator, so that a move can be worked out by hand."""

    def random(self, shape):
        return np.full(shape, 0.75)

    def standard_normal(self, shape):
        return np.full(shape, -2.0)

    def integers(self, low, high, shape):
        return np.full(shape, 45)


def placed(swarm):
    """Four members on a line. The best is at −1, the worst at 4, and a random member is the one at 2."""
    placed = swarm(FUNCTIONS["sphere"], -HIGH[:1], HIGH[:1], 4, np.random.default_rng(0))
    placed.points, placed.values = np.array([[3.0], [-1], [4], [2]]), np.array([9.0, 1, 16, 4])
    placed.random = Fixed()
    return placed


@each_swarm
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_shifted_optimum_is_approached_better_than_by_random_search(swarm, name):
    ratios = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        shift = random.uniform(-3, 3, 10)
        found = swarm(lambda x, shift=shift: FUNCTIONS[name](x - shift), -HIGH, HIGH, 50, random).minimise(
            300
        )
        blind = FUNCTIONS[name](random.uniform(-5, 5, (found.evaluations, 10)) - shift).min()
        ratios.append(found.curve[-1] / blind)
    assert max(ratios) < 1
    assert np.median(ratios) < 0.5


@each_swarm
def test_whole_populations_are_evaluated_inside_the_box_and_the_best_is_kept(swarm):
    seen = []

    def objective(points):
        seen.append(points.copy())
        return FUNCTIONS["sphere"](points + 7)

    found = swarm(objective, -HIGH, HIGH, 50, np.random.default_rng(0)).minimise(60)
    everything = np.vstack(seen)
    assert len(seen) == len(found.curve) == 61 and len(everything) == found.evaluations
    assert np.abs(everything).max() <= 5
    assert found.curve[-1] == objective(everything).min() == objective(found.point[None])[0]
    assert (np.diff(found.curve) <= 0).all()


@each_swarm
def test_a_search_stops_after_fifty_iterations_without_gain(swarm):
    flat = swarm(lambda points: np.ones(len(points)), -HIGH, HIGH, 5, np.random.default_rng(0))
    assert len(flat.minimise(500, tolerance=1e-6).curve) == 51


def test_the_porcupines_shrink_to_forty_twice():
    assert [active_count(50, t, 500) for t in (1, 126, 250, 251, 500)] == [50, 45, 40, 50, 40]


def test_the_beetles_roles_keep_their_shares():
    assert np.diff([0, *role_ends(30), 30]).tolist() == [6, 6, 7, 11]
    assert np.diff([0, *role_ends(50), 50]).tolist() == [10, 10, 12, 18]


def test_each_porcupine_move_matches_its_equation():
    swarm, first = placed(Porcupines), np.array([0])
    swarm.active, swarm.progress = 4, 0.5
    strength, defence = np.exp(9 / 30), 1.5 * 0.5**0.5
    assert swarm.sight(first).item() == pytest.approx(3 - 2 * abs(1.5 * -1 - 2.5))
    assert swarm.sound(first).item() == pytest.approx(2.5)
    assert swarm.odour(first).item() == pytest.approx(2 - 0.75 * defence * strength)
    force = 0.75 * strength * (2 - 3)
    assert swarm.attack(first).item() == pytest.approx(-1 + 0.8 * (-1 - 3) - 0.75 * defence * force)


def test_each_beetle_move_matches_its_equation_at_a_negative_centre():
    swarm = placed(Beetles)
    swarm.earlier, swarm.reach, x = np.array([[3.5]]), 0.5, swarm.points[:1]
    swarm.best_trial, swarm.worst_trial = np.array([-2.0]), np.array([4.0])
    assert swarm.roll(x).item() == pytest.approx(3 + 0.1 * 3.5 + 0.3 * 1)
    assert swarm.breed(x).item() == -1  # The upper end of the box from −3 to −1.
    assert swarm.breed(np.array([[-2.2]])).item() == pytest.approx(-2 + 0.75 * (0.8 - 1.2))
    assert swarm.forage(x).item() == pytest.approx(3 - 2 * (3 + 1.5) + 0.75 * (3 + 0.5))
    assert swarm.steal(x).item() == pytest.approx(-1 + 0.5 * -2 * (5 + 4))
    swarm.random.random = lambda shape: np.full(shape, 0.95)
    assert swarm.roll(x).item() == pytest.approx(3 + 1 * 0.5)  # A dance at 45°.
