"""Fitting the networks to examples: a buffer of the latest, and AdamW."""

import collections

import numpy as np

from mtsim.analysis.stats.intervals import Array
from mtsim.bots._expert.learner import FIXED_POINT, MADE, PASSED_OVER
from mtsim.bots._expert.records import CUE_LAYER, CUES, FIRST_LAYER, INPUTS, OUTPUTS, SECOND_LAYER
from mtsim.experiments.train.self_play import Examples, Surveys, joined

Layers = dict[str, Array]

BATCH = 2048
_BUFFER_ROWS = 400_000
#: How much an error that two moves share counts, beside one that tells them apart wrongly.
_SHARED_ERROR = 0.15
_MEMORY_OF_MEAN, _MEMORY_OF_SQUARE, _DECAY, _WARM_UP_STEPS, _TINY = 0.9, 0.995, 0.02, 50, 1e-7
_WHITENING_ROWS, _WHITENING_FLOOR = 32_768, 0.02
#: The shortlist learns from this many batches of games at a time, out of the latest.
_SURVEYS_A_STEP, _SURVEYS_KEPT = 10, 600
#: A move that trails by this many points should be guessed about a third as likely to be best.
_CLOSE_POINTS = 0.15
#: The shortlist's steps are this much longer, and it takes one for this many of the network's.
_CUE_RATE, _STEPS_TO_A_CUE_STEP = 20, 2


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
        "cue_first": rng.normal(0, 0.15, (CUES, CUE_LAYER)),
        "cue_bias": np.zeros(CUE_LAYER),
        "cue_last": rng.normal(0, 0.05, CUE_LAYER),
    }
    return {name: layer.astype(np.float32) for name, layer in layers.items()}


def gradients(layers: Layers, examples: Examples) -> Layers:
    """The gradients of half the mean squared error, weighted by output and by example.

    Only differences between moves decide a choice. Lots were drawn between two, so the error of
    the one made, times the difference of their gradients, has that of their difference as its mean.
    """
    count, paired = len(examples.inputs), np.flatnonzero(examples.contrasts[:, 0])
    inputs = _as_numbers(examples.inputs[:, MADE], examples.inputs[paired, PASSED_OVER])
    first = np.maximum(inputs @ layers["first"], 0)
    second = np.maximum(first @ layers["second"] + layers["second_bias"], 0)
    error = second[:count] @ layers["last"] + layers["last_bias"] - examples.targets
    error *= examples.weights / count
    contrast = error * examples.contrasts * (1 - _SHARED_ERROR)
    error = np.concatenate([error * _SHARED_ERROR + contrast, -contrast[paired]])
    at_second = (error @ layers["last"].T) * (second > 0)
    at_first = (at_second @ layers["second"].T) * (first > 0)
    return {
        "first": inputs.T @ at_first,
        "second": first.T @ at_second,
        "second_bias": at_second.sum(axis=0),
        "last": second.T @ error,
        "last_bias": error.sum(axis=0),
    }


def _as_numbers(*parts: Array) -> Array:
    inputs: Array = np.concatenate(parts, dtype=np.float32)
    inputs *= 1 / FIXED_POINT
    return inputs


def cue_gradients(layers: Layers, surveys: Surveys) -> Layers:
    """The gradients of the mean cross-entropy between each choice's values and the guesses."""
    hidden = np.maximum(surveys.cues @ layers["cue_first"] + layers["cue_bias"], 0)
    guessed = softmax(hidden @ layers["cue_last"], surveys.is_first)
    error = guessed - softmax(surveys.values / _CLOSE_POINTS, surveys.is_first)
    error /= np.count_nonzero(surveys.is_first)
    at_hidden = np.outer(error, layers["cue_last"]) * (hidden > 0)
    return {
        "cue_first": surveys.cues.T @ at_hidden,
        "cue_bias": at_hidden.sum(axis=0),
        "cue_last": error @ hidden,
    }


def softmax(scores: Array, is_first: Array) -> Array:
    """Shares that sum to 1 within each choice."""
    starts, choice = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    weights = np.exp(scores - np.maximum.reduceat(scores, starts)[choice])
    shares: Array = weights / np.add.reduceat(weights, starts)[choice]
    return shares


class Fitter:
    """Changes `layers` in place."""

    def __init__(self, layers: Layers, rng: np.random.Generator) -> None:
        self.layers, self._streams = layers, rng
        self._buffer = Examples(
            np.zeros((_BUFFER_ROWS, 2, INPUTS), np.int16),
            np.zeros((_BUFFER_ROWS, OUTPUTS), np.float32),
            np.zeros((_BUFFER_ROWS, OUTPUTS), np.float32),
            np.zeros((_BUFFER_ROWS, OUTPUTS), np.float32),
        )
        self._means = {name: np.zeros_like(layer) for name, layer in layers.items()}
        self._squares = {name: np.zeros_like(layer) for name, layer in layers.items()}
        self._whitening = np.eye(INPUTS, dtype=np.float32)
        self._surveys: collections.deque[Surveys] = collections.deque(maxlen=_SURVEYS_KEPT)
        self.seen = self._steps = self._whitened_at = 0

    def add(self, games: list[Examples], surveys: Surveys) -> None:
        if len(surveys.cues):
            self._surveys.append(surveys)
        for examples in games:
            rows = (self.seen + np.arange(len(examples.inputs))) % _BUFFER_ROWS
            for column, values in zip(self._buffer, examples, strict=True):
                column[rows] = values
            self.seen += len(rows)

    def step(self, rate: float) -> None:
        if self.seen > 4 * self._whitened_at:
            self._whiten()
        found = gradients(self.layers, self._sample(BATCH))
        found["first"] = self._whitening @ found["first"]
        self._steps += 1
        self._descend(found, rate, self._steps)
        if self._surveys and self._steps % _STEPS_TO_A_CUE_STEP == 0:
            places = self._streams.integers(len(self._surveys), size=_SURVEYS_A_STEP)
            surveys = Surveys(*joined([self._surveys[place] for place in places]))
            steps = self._steps // _STEPS_TO_A_CUE_STEP
            self._descend(cue_gradients(self.layers, surveys), _CUE_RATE * rate, steps)

    def _descend(self, found: Layers, rate: float, steps: int) -> None:
        unbiased = (1 - _MEMORY_OF_SQUARE**steps) ** 0.5 / (1 - _MEMORY_OF_MEAN**steps)
        size = rate * unbiased * min(1, steps / _WARM_UP_STEPS)
        for name, gradient in found.items():
            layer, mean, square = self.layers[name], self._means[name], self._squares[name]
            mean += (1 - _MEMORY_OF_MEAN) * (gradient - mean)
            square += (1 - _MEMORY_OF_SQUARE) * (gradient**2 - square)
            change = size * mean / (np.sqrt(square) + _TINY)
            layer *= 1 - rate * _DECAY
            layer -= self._whitening.T @ change if name == "first" else change

    def _sample(self, count: int) -> Examples:
        rows = self._streams.integers(min(self.seen, _BUFFER_ROWS), size=count)
        return Examples(*(column.take(rows, axis=0) for column in self._buffer))

    def _whiten(self) -> None:
        """Many inputs move together. Adam learns sooner in a basis where they do not."""
        inputs = _as_numbers(self._sample(_WHITENING_ROWS).inputs[:, MADE])
        moments = inputs.T @ inputs / len(inputs) + _WHITENING_FLOOR * np.eye(INPUTS)
        self._whitening = np.linalg.inv(np.linalg.cholesky(moments)).astype(np.float32)
        self._whitened_at = self.seen
