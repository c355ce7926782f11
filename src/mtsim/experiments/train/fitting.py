"""Fitting the network to examples: a buffer of the latest, and AdamW."""

import numpy as np

from mtsim.analysis.stats.intervals import Array
from mtsim.bots._expert.records import FIRST_LAYER, INPUTS, OUTPUTS, SECOND_LAYER
from mtsim.experiments.train.self_play import Examples

Layers = dict[str, Array]

BATCH = 2048
_BUFFER_ROWS = 800_000
_FIXED_POINT = 2048  # inputs are kept in 16 bits
#: How much the margin's error counts, and each other output's.
_EMPHASIS = np.array([1.0] + [0.3] * (OUTPUTS - 1), np.float32)
_MEMORY_OF_MEAN, _MEMORY_OF_SQUARE, _DECAY, _WARM_UP_STEPS, _TINY = 0.9, 0.995, 0.02, 50, 1e-7
_WHITENING_ROWS, _WHITENING_FLOOR = 32_768, 0.02


def random_layers(rng: np.random.Generator) -> Layers:
    """A new network.

    The first layer needs no bias, as the first input is always 1.
    """
    layers = {
        "first": rng.normal(0, 0.06, (INPUTS, FIRST_LAYER)),
        "second": rng.normal(0, FIRST_LAYER**-0.5, (FIRST_LAYER, SECOND_LAYER)),
        "second_bias": np.zeros(SECOND_LAYER),
        "last": rng.normal(0, 0.05, (SECOND_LAYER, OUTPUTS)),
        "last_bias": np.zeros(OUTPUTS),
    }
    return {name: layer.astype(np.float32) for name, layer in layers.items()}


def gradients(layers: Layers, inputs: Array, targets: Array) -> Layers:
    """The gradients of half the mean squared error, each output weighted by its emphasis."""
    first = np.maximum(inputs @ layers["first"], 0)
    second = np.maximum(first @ layers["second"] + layers["second_bias"], 0)
    error = (second @ layers["last"] + layers["last_bias"] - targets) * (_EMPHASIS / len(inputs))
    at_second = (error @ layers["last"].T) * (second > 0)
    at_first = (at_second @ layers["second"].T) * (first > 0)
    return {
        "first": inputs.T @ at_first,
        "second": first.T @ at_second,
        "second_bias": at_second.sum(axis=0),
        "last": second.T @ error,
        "last_bias": error.sum(axis=0),
    }


class Fitter:
    """Changes `layers` in place."""

    def __init__(self, layers: Layers, rng: np.random.Generator) -> None:
        self.layers, self._streams = layers, rng
        self._inputs = np.zeros((_BUFFER_ROWS, INPUTS), np.int16)
        self._targets = np.zeros((_BUFFER_ROWS, OUTPUTS), np.float32)
        self._means = {name: np.zeros_like(layer) for name, layer in layers.items()}
        self._squares = {name: np.zeros_like(layer) for name, layer in layers.items()}
        self._whitening = np.eye(INPUTS, dtype=np.float32)
        self._seen = self._steps = self._whitened_at = 0

    def add(self, examples: Examples) -> None:
        rows = (self._seen + np.arange(len(examples.inputs))) % _BUFFER_ROWS
        self._inputs[rows] = np.rint(examples.inputs * _FIXED_POINT)
        self._targets[rows] = examples.targets
        self._seen += len(rows)

    def step(self, rate: float) -> None:
        if self._seen > 4 * self._whitened_at:
            self._whiten()
        found = gradients(self.layers, *self._sample(BATCH))
        found["first"] = self._whitening @ found["first"]
        self._steps += 1
        unbiased = (1 - _MEMORY_OF_SQUARE**self._steps) ** 0.5 / (1 - _MEMORY_OF_MEAN**self._steps)
        size = rate * unbiased * min(1, self._steps / _WARM_UP_STEPS)
        for name, layer in self.layers.items():
            mean, square = self._means[name], self._squares[name]
            mean += (1 - _MEMORY_OF_MEAN) * (found[name] - mean)
            square += (1 - _MEMORY_OF_SQUARE) * (found[name] ** 2 - square)
            change = size * mean / (np.sqrt(square) + _TINY)
            layer *= 1 - rate * _DECAY
            layer -= self._whitening.T @ change if name == "first" else change

    def _sample(self, count: int) -> tuple[Array, Array]:
        rows = self._streams.integers(min(self._seen, _BUFFER_ROWS), size=count)
        inputs = self._inputs.take(rows, axis=0).astype(np.float32)
        inputs *= 1 / _FIXED_POINT
        return inputs, self._targets[rows]

    def _whiten(self) -> None:
        """Many inputs move together. Adam learns sooner in a basis where they do not."""
        inputs = self._sample(_WHITENING_ROWS)[0]
        moments = inputs.T @ inputs / len(inputs) + _WHITENING_FLOOR * np.eye(INPUTS)
        self._whitening = np.linalg.inv(np.linalg.cholesky(moments)).astype(np.float32)
        self._whitened_at = self._seen
