"""The two kinds of strategy."""

import math
import reprlib
import sys
from collections.abc import Sequence
from typing import Any, ClassVar

from mtsim._jit.kernels import compiled_as, kernel
from mtsim.strategy.move import Move
from mtsim.strategy.parameters import assign, read_parameters
from mtsim.strategy.view import View

DEFAULT_PLAYOUT = "planner"
NOT_A_NUMBER = "score() returned NaN"


class BaseStrategy:
    """What both kinds share. Annotated class attributes with defaults are parameters."""

    #: The CompiledStrategy, a class or an instance, that plays every seat in this strategy's
    #: rollouts. None is the built-in `planner`.
    playout: ClassVar[Any] = None

    def __init__(self, **parameters: object) -> None:
        if parameters:  # each game makes an instance, and reading the class's takes a while
            assign(self, read_parameters(type(self), parameters))

    def score(self, view: View, move: Move) -> float:
        """How good `move` is. The highest score is played, ties at random."""
        raise NotImplementedError(f"{type(self).__name__} defines no score(self, view, move)")

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        """Return one of `moves`. It is called only when there are two or more."""
        return best_scored(self, view, moves, [0.0] * len(moves))


class Strategy(BaseStrategy):
    """A strategy in any Python. Each game and seat gets a fresh instance, which may keep state.

    Define `score`, or else `choose`.

    Parameters
    ----------
    **parameters
        Values for its annotated class attributes.

    Examples
    --------
    >>> class Lightest(mtsim.Strategy):
    ...     def choose(self, view, moves):
    ...         return min(moves, key=lambda move: move.points)
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> Lightest().choose(game.view(), game.moves)
    <9-1 on my train>
    """

    def on_round_start(self, view: View) -> None:
        """Called once the hands are dealt and the engine is on the hub."""

    def on_round_end(self, view: View) -> None:
        """Called when a round is over. `view.scores` includes it."""


class CompiledStrategy(BaseStrategy):
    """A strategy that is compiled into the engine's loop. It keeps no state.

    Define `score`, or else `choose`.

    Parameters
    ----------
    **parameters
        Values for its annotated class attributes.

    Examples
    --------
    >>> class Heavy(mtsim.CompiledStrategy):
    ...     weight: float = 1.0
    ...
    ...     def score(self, view, move):
    ...         return self.weight * move.points
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> Heavy(weight=2).choose(game.view(), game.moves)
    <9-4 on my train>
    """

    def __setattr__(self, name: str, value: object) -> None:
        # A dataclass's __init__ sets each of its fields, and nothing else may.
        if sys._getframe(1).f_code is not getattr(type(self).__init__, "__code__", None):
            raise AttributeError(f"cannot set self.{name}: a CompiledStrategy is read-only")
        object.__setattr__(self, name, value)

    def __setstate__(self, state: Any) -> None:
        # Copying and unpickling would otherwise fill slots through __setattr__.
        for part in state if isinstance(state, tuple) else (state,):
            assign(self, part or {})


@compiled_as(lambda score: score * 1.0)
def as_score(score: float) -> float:
    if not hasattr(score, "__float__"):
        raise TypeError(f"score() returned {reprlib.repr(score)}, which is not a number")
    return float(score)


@kernel
def best_scored(
    strategy: BaseStrategy, view: View, moves: Sequence[Move], scores: list[float]
) -> Move:
    best, tied, first, last, index = -math.inf, 0, 0, 0, 0
    for move in moves:
        score = scores[index] = as_score(strategy.score(view, move))
        if score != score:
            raise ValueError(NOT_A_NUMBER)
        # Written without branches, which random scores would mispredict.
        first, tied = (index, 0) if score > best else (first, tied)
        last, tied = (index, tied + 1) if score >= best else (last, tied)
        best = score if score > best else best
        index += 1  # noqa: SIM113 (enumerate compiles to slower code)
    passed_over = view.rng.integers(tied)
    if last - first < tied:  # the tied moves are side by side, as they mostly are
        return moves[first + passed_over]
    while passed_over:
        first += 1
        passed_over -= scores[first] == best
    return moves[first]


def defines(cls: type, method: str) -> bool:
    """Whether the class has that method from somewhere other than the base classes."""
    bases = (object, BaseStrategy, Strategy, CompiledStrategy)
    return any(method in vars(owner) for owner in cls.__mro__ if owner not in bases)


def is_playable(value: object) -> bool:
    if not isinstance(value, type) or not issubclass(value, BaseStrategy):
        return False
    return defines(value, "choose") or defines(value, "score")
