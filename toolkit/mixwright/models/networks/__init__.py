"""The neural networks. They train in NumPy, unless `dnn` is asked to train with Keras."""

from ..base import Model
from .ann import TwoLayerNetwork
from .bp import BeetleNetwork, PorcupineNetwork, SigmoidNetwork
from .dnn import DeepNetwork
from .keras_export import keras_inputs, save_keras, to_keras

NETWORKS: tuple[type[Model], ...] = (
    DeepNetwork,
    TwoLayerNetwork,
    SigmoidNetwork,
    PorcupineNetwork,
    BeetleNetwork,
)

__all__ = ["NETWORKS", "keras_inputs", "save_keras", "to_keras"]
