"""The neural networks. Importing them loads neither numba nor Keras."""

from ..base import Model

NETWORKS: tuple[type[Model], ...] = ()
