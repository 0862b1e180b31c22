"""Work that Keras itself does, such as its `fit`, in a process of its own.

Importing Keras fixes its backend for good, and seeding it reseeds Python and NumPy. Neither may happen to
the caller.
"""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np

from ...errors import MixwrightError
from .backprop import Reals
from .descent import Rows

T = TypeVar("T")
Curves = tuple[Sequence[float], Sequence[float]]  # The loss of each epoch on the training and watched rows.


def require_keras(purpose: str) -> None:
    if not find_spec("keras"):
        raise MixwrightError(
            f'{purpose} needs Keras, which is not installed. In the checkout, run: pip install ".[keras]"'
        )


def chosen_backend() -> str:
    """The caller's backend, or JAX if that is only Keras's default of an absent TensorFlow."""
    if keras := sys.modules.get("keras"):
        return str(keras.backend.backend())
    settings = Path(os.environ.get("KERAS_HOME", Path.home() / ".keras")) / "keras.json"
    configured = (json.loads(settings.read_text()) if settings.exists() else {}).get("backend", "tensorflow")
    return os.environ.get("KERAS_BACKEND") or (configured if find_spec(configured) else "jax")


def in_own_process(task: Callable[[], T], backend: str, failure: str) -> T:
    """What `task` returns there. It must pickle, and `failure` opens the message if it raises."""
    with TemporaryDirectory() as home:
        answer = Path(home) / "answer"  # Not through stdout, which a backend may print to.
        settings = os.environ | {"KERAS_BACKEND": backend, "KERAS_HOME": home}
        command = [sys.executable, "-P", "-c", f"from {__name__} import _run_piped; _run_piped()"]
        done = subprocess.run(command, input=pickle.dumps((task, answer)), env=settings, capture_output=True)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise MixwrightError(f"{failure}: {reason}")
        return pickle.loads(answer.read_bytes())


def _run_piped() -> None:
    task, answer = pickle.load(sys.stdin.buffer)
    answer.write_bytes(pickle.dumps(task()))


@dataclass(frozen=True)
class KerasFit:
    """`dnn` as Keras's own layers, AdamW and EarlyStopping. `rates` has each hidden layer's dropout."""

    rows: Rows
    watched: Rows
    widths: Sequence[int]
    rates: Sequence[float]
    learning_rate: float
    weight_decay: float
    batch_size: int
    max_epochs: int
    patience: int

    def run(self, seeds: Sequence[int]) -> list[tuple[Reals, Curves]]:
        """For each seed, the best epoch's parameters in the order of `Layers`, and the curves."""
        return [self._fitted(import_module("keras"), seed) for seed in seeds]

    def _fitted(self, keras: Any, seed: int) -> tuple[Reals, Curves]:
        keras.utils.set_random_seed(seed % 2**32)
        model, outputs = self._network(keras), self.rows.targets.shape[1]

        def loss(truth: Any, predicted: Any) -> Any:
            return keras.ops.sum(truth[:, outputs:] * (predicted - truth[:, :outputs]) ** 2, axis=1)

        model.compile(keras.optimizers.AdamW(self.learning_rate, weight_decay=self.weight_decay), loss)
        stopping = keras.callbacks.EarlyStopping(patience=self.patience, restore_best_weights=True)
        curves = model.fit(
            *_weighted(self.rows),
            validation_data=_weighted(self.watched),
            batch_size=self.batch_size,
            validation_batch_size=len(self.watched),
            epochs=self.max_epochs,
            callbacks=[stopping, keras.callbacks.TerminateOnNaN()],
            verbose=0,
        ).history
        parameters = np.concatenate([each.ravel() for each in model.get_weights()])
        return parameters, (curves["loss"], curves["val_loss"])

    def _network(self, keras: Any) -> Any:
        inputs = self.rows.inputs[:, :-1]
        model = keras.Sequential([keras.Input(inputs.shape[1:])])
        for width, rate in zip(self.widths, self.rates, strict=True):
            model.add(keras.layers.Dense(width, "relu"))
            if rate:
                model.add(keras.layers.Dropout(rate))
        model.add(keras.layers.Dense(self.rows.targets.shape[1]))
        first, *rest = model.get_weights()
        # As in silence_idle_inputs.
        model.set_weights([first * inputs.any(axis=0)[:, None], *rest])
        return model


def _weighted(rows: Rows) -> tuple[Reals, Reals]:
    """The inputs, and the targets followed by weights that make the loss a mean over the known values."""
    known = np.ones_like(rows.targets) if rows.known is None else rows.known
    return rows.inputs[:, :-1], np.hstack([rows.targets, known * (len(rows) / rows.values)])
