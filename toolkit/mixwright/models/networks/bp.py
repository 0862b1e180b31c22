"""A small sigmoid network for all responses, started at random or from a population optimizer's best."""

from collections.abc import Sequence
from itertools import islice
from typing import ClassVar

import numpy as np

from ...arrays import Floats
from ..base import Fit, Model, Training
from ..space import Dimension, Range
from .backprop import Layers, blocks, sigmoid
from .beetles import Beetles
from .descent import Loss, epochs, finite, history, steady_arithmetic
from .options import MOST_STEPS, WIDEST, Options
from .porcupines import Porcupines
from .scaled import Rows, Scaler, silence_idle_inputs
from .steps import Momentum
from .swarm import Swarm

Curves = dict[str, Sequence[float]]

_TARGET_RANGE = (0.1, 0.9)  # A sigmoid reaches neither 0 nor 1.
_VALUES_AT_A_TIME = 200_000  # Hidden outputs that stay in the processor's cache.


class SigmoidNetwork(Model):
    """One sigmoid layer on min-max scaled factors, trained on all rows at once to half the squared error."""

    name = "bp"
    label = "BP network"
    about = (
        "one sigmoid layer on min–max scaled values for all responses at once, trained by back-propagation"
    )
    joint = True
    space: ClassVar[dict[str, Dimension]] = {
        "learning_rate": Range(0.05, 2.0, log=True),
        "alpha": Range(1e-6, 0.1, log=True),
    }

    def __init__(
        self,
        hidden: int = 10,
        output: str = "sigmoid",
        solver: str = "descent",
        learning_rate: float = 0.5,
        momentum: float = 0.9,
        alpha: float = 0.0,
        max_epochs: int = 5000,
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.output = output
        self.solver = solver
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.alpha = alpha
        self.max_epochs = max_epochs
        self.random_state = random_state

    def train(self, data: Training) -> Fit:
        options = Options(self)
        descends = options.choice("solver", ["descent", "lbfgs"]) == "descent"
        dtype = np.float32 if descends else np.float64  # A line search needs the finer losses.
        scaler = Scaler.fit(data, "range", "range").within(*_TARGET_RANGE)
        rows, random = scaler.rows(data, dtype), np.random.default_rng(options.seed())
        widths = [len(scaler.encoding.source), options.whole("hidden", 1, WIDEST), data.Y.shape[1]]
        layers = Layers(widths, "sigmoid", options.choice("output", ["sigmoid", "linear"]), dtype)
        loss = Loss(layers, 0.5, options.at_least_zero("alpha"))
        rule = Momentum(
            layers, options.positive("learning_rate") / _steepness(layers), options.share("momentum")
        )
        most = options.whole("max_epochs", 1, MOST_STEPS)
        with steady_arithmetic():
            curves = self._start(layers, rows, random)
            silence_idle_inputs(layers, rows)
            losses = epochs(loss, rule, rows, len(rows), random) if descends else _lbfgs(loss, rows, most)
            curves["training"] = list(islice(losses, most))
        return Fit(scaler.surrogate(layers), len(layers.parameters), history(curves))

    def _start(self, layers: Layers, rows: Rows, random: np.random.Generator) -> Curves:
        layers.parameters[:] = random.uniform(-1, 1, len(layers.parameters))
        return {}


class _SearchedNetwork(SigmoidNetwork):
    """Starts from the weights, each within ± `bound`, with the least training error that `swarm` finds."""

    swarm: ClassVar[type[Swarm]]

    def __init__(
        self,
        hidden: int = 10,
        output: str = "sigmoid",
        solver: str = "descent",
        learning_rate: float = 0.5,
        momentum: float = 0.9,
        alpha: float = 0.0,
        max_epochs: int = 5000,
        population: int = 50,
        iterations: int = 500,
        tolerance: float = 1e-6,
        bound: float = 3.0,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(hidden, output, solver, learning_rate, momentum, alpha, max_epochs, random_state)
        self.population = population
        self.iterations = iterations
        self.tolerance = tolerance
        self.bound = bound

    def _start(self, layers: Layers, rows: Rows, random: np.random.Generator) -> Curves:
        options = Options(self)
        size, iterations = options.whole("population", 5, 10_000), options.whole("iterations", 1, MOST_STEPS)
        high = np.full(len(layers.parameters), options.positive("bound"))
        swarm = self.swarm(lambda points: population_errors(points, layers, rows), -high, high, size, random)
        found = swarm.minimise(iterations, options.at_least_zero("tolerance"))
        layers.parameters[:] = found.point
        return {"search": found.curve}


class PorcupineNetwork(_SearchedNetwork):
    """The sigmoid network, started by the Crested Porcupine Optimizer."""

    name = "cpo-bp"
    label = "CPO-BP network"
    about = f"{SigmoidNetwork.about} from weights found by the Crested Porcupine Optimizer"
    swarm = Porcupines


class BeetleNetwork(_SearchedNetwork):
    """The sigmoid network, started by the Dung Beetle Optimizer."""

    name = "dbo-bp"
    label = "DBO-BP network"
    about = f"{SigmoidNetwork.about} from weights found by the Dung Beetle Optimizer"
    swarm = Beetles


def _steepness(layers: Layers) -> float:
    """The curvature of a linear output grows with each hidden unit, until descent would diverge."""
    return 1 + layers.widths[1] / 2 if layers.activations[-1] == "linear" else 1


def population_errors(points: Floats, layers: Layers, rows: Rows) -> Floats:
    """The mean squared error on `rows` with each of `points` (m, parameters) as the layers' parameters."""
    first, second = (
        block.swapaxes(1, 2) for block in blocks(points.astype(rows.inputs.dtype), layers.widths)
    )
    count, hidden, _ = first.shape
    stacked = first.reshape(count * hidden, -1)
    total, step = np.zeros(count), max(32, _VALUES_AT_A_TIME // len(stacked))
    for start in range(0, len(rows), step):
        batch = rows.take(slice(start, start + step))
        outputs = second[..., :-1] @ sigmoid(stacked @ batch.inputs.T).reshape(count, hidden, -1)
        outputs += second[..., -1:]
        errors = (sigmoid(outputs) if layers.activations[-1] == "sigmoid" else outputs) - batch.targets.T
        if batch.known is not None:
            errors *= batch.known.T
        total += np.einsum("mrn,mrn->m", errors, errors)
    return total / rows.values


def _lbfgs(loss: Loss, rows: Rows, most: int) -> list[float]:
    """Trains by L-BFGS, and returns the loss at the start and after each iteration."""
    from scipy.optimize import OptimizeResult, minimize

    def value_and_gradient(point: Floats) -> tuple[float, Floats]:
        loss.layers.parameters[:] = point
        return loss(rows), np.array(loss.layers.gradient, dtype=float)

    def note(intermediate_result: OptimizeResult) -> None:
        curve.append(finite(intermediate_result.fun))

    curve, start = [loss(rows)], loss.layers.parameters.astype(float)
    found = minimize(
        value_and_gradient, start, jac=True, method="L-BFGS-B", callback=note, options={"maxiter": most}
    )
    loss.layers.parameters[:] = found.x
    return curve
