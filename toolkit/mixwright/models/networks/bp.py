"""A small sigmoid network for all responses, started at random or from a population optimizer's best."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..base import (
    Count,
    Dimension,
    Fit,
    Model,
    NonNegative,
    Positive,
    Range,
    Seed,
    Share,
    Training,
    Width,
)
from .backprop import Layers, blocks, sigmoid
from .descent import (
    Loss,
    Momentum,
    Rows,
    Scaler,
    epochs,
    finite,
    history,
    silence_idle_inputs,
    steady_arithmetic,
)
from .swarms import Beetles, Porcupines, Swarm

Output = Annotated[Literal["sigmoid", "linear"], Field(description='"sigmoid" or "linear"')]
Solver = Annotated[Literal["descent", "lbfgs"], Field(description='"descent" or "lbfgs"')]
Population = Annotated[int, Field(ge=5, le=10_000, description="a whole number from 5 to 10,000")]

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
        hidden: Width = 10,
        output: Output = "sigmoid",
        solver: Solver = "descent",
        learning_rate: Positive = 0.5,
        momentum: Share = 0.9,
        alpha: NonNegative = 0.0,
        max_epochs: Count = 5000,
        random_state: Seed = 0,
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
        options = self.checked_options()
        descends = options.solver == "descent"
        dtype = np.float32 if descends else np.float64  # A line search needs the finer losses.
        scaler = Scaler.fit(data, "range", "range").within(*_TARGET_RANGE)
        rows, random = scaler.rows(data, dtype), np.random.default_rng(options.random_state)
        widths = [len(scaler.encoding.source), options.hidden, data.Y.shape[1]]
        layers = Layers(widths, "sigmoid", options.output, dtype)
        loss = Loss(layers, 0.5, options.alpha)
        rule = Momentum(layers, options.learning_rate / _steepness(layers), options.momentum)
        most = options.max_epochs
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
        hidden: Width = 10,
        output: Output = "sigmoid",
        solver: Solver = "descent",
        learning_rate: Positive = 0.5,
        momentum: Share = 0.9,
        alpha: NonNegative = 0.0,
        max_epochs: Count = 5000,
        population: Population = 50,
        iterations: Count = 500,
        tolerance: NonNegative = 1e-6,
        bound: Positive = 3.0,
        random_state: Seed = 0,
    ) -> None:
        super().__init__(hidden, output, solver, learning_rate, momentum, alpha, max_epochs, random_state)
        self.population = population
        self.iterations = iterations
        self.tolerance = tolerance
        self.bound = bound

    def _start(self, layers: Layers, rows: Rows, random: np.random.Generator) -> Curves:
        options = self.checked_options()
        size, iterations = options.population, options.iterations
        high = np.full(len(layers.parameters), options.bound)
        swarm = self.swarm(lambda points: population_errors(points, layers, rows), -high, high, size, random)
        found = swarm.minimise(iterations, options.tolerance)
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
