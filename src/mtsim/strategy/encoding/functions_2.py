"""Version 2 of the encoding as Python calls it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mtsim.strategy.encoding.functions import action_for, description_in, move_for, observation_in
from mtsim.strategy.encoding.versions import V2
from mtsim.strategy.move import Move
from mtsim.strategy.view import View


def observe(view: View) -> NDArray[np.float32]:
    """Put a position into numbers, under any rules.

    Parameters
    ----------
    view : View

    Returns
    -------
    ndarray of float32
        `OBSERVATION_NAMES` says what each element is.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 draw", "6-0"], {0: "12-9"}, rules="word_play")
    >>> float(mtsim.rl.v2.observe(game.view())[mtsim.rl.v2.OBSERVATION_NAMES.index("word1.held")])
    1.0
    """
    return observation_in(V2, view)


def describe(view: View, move: Move) -> NDArray[np.float32]:
    """Put a legal move into numbers, a word by its effects.

    Parameters
    ----------
    view : View
    move : Move

    Returns
    -------
    ndarray of float32
        `MOVE_NAMES` says what each element is.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 draw", "6-0"], {0: "12-9"}, rules="word_play")
    >>> numbers = mtsim.rl.v2.describe(game.view(), game.moves[1])
    >>> float(numbers[mtsim.rl.v2.MOVE_NAMES.index("verb.owe")])
    1.0
    """
    return description_in(V2, view, move)


def action_of(move: Move) -> int:
    """Give a move's number, which is the same in every position of one rule set.

    Parameters
    ----------
    move : Move

    Returns
    -------
    int

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 draw", "6-0"], {0: "12-9"}, rules="word_play")
    >>> mtsim.rl.v2.action_of(game.moves[0])
    49
    """
    return action_for(V2, move)


def move_of(action: int, moves: Iterable[Move]) -> Move:
    """Find the legal move that has a number, or raise IllegalMove.

    Parameters
    ----------
    action : int
    moves : list of Move

    Returns
    -------
    Move

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 draw", "6-0"], {0: "12-9"}, rules="word_play")
    >>> mtsim.rl.v2.move_of(49, game.moves)
    <9-4 on my train>
    """
    return move_for(V2, action, moves)
