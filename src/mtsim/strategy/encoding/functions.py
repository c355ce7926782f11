"""The encoding as Python calls it. `plugins.compiler.views` does so for compiled code."""

import contextlib
import functools
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtsim._util.errors import IllegalMove, InputError
from mtsim.rules.tiles import is_word
from mtsim.strategy.encoding.features import (
    filled,
)
from mtsim.strategy.encoding.versions import (
    NEEDS_VERSION_2,
    V1,
    Encoding,
    action_in,
    fits_version_1,
)
from mtsim.strategy.move import HouseMove, Move, code_of
from mtsim.strategy.view import Scratch, View, scratch_for

_action_of_code = functools.cache(action_in)
_EXAMPLES = 4


def observe(view: View) -> NDArray[np.float32]:
    """Put a position into numbers, as one seat sees it.

    Parameters
    ----------
    view : View

    Returns
    -------
    ndarray of float32
        `OBSERVATION_NAMES` says what each element is.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> float(mtsim.rl.observe(game.view())[mtsim.rl.OBSERVATION_NAMES.index("players")])
    2.0
    """
    return observation_in(V1, view)


def describe(view: View, move: Move) -> NDArray[np.float32]:
    """Put a legal move into numbers.

    Parameters
    ----------
    view : View
    move : Move
        One of that seat's legal moves.

    Returns
    -------
    ndarray of float32
        `MOVE_NAMES` says what each element is.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> float(mtsim.rl.describe(game.view(), game.moves[0])[mtsim.rl.MOVE_NAMES.index("far")])
    1.0
    """
    return description_in(V1, view, move)


def action_of(move: Move) -> int:
    """Give a move's number, which is the same in every position.

    Parameters
    ----------
    move : Move

    Returns
    -------
    int

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> mtsim.rl.action_of(game.moves[0])
    46
    """
    return action_for(V1, move)


def _scratch_in(encoding: Encoding, view: View) -> Scratch:
    scratch = scratch_for(_snapshot_of(view))
    if encoding is V1 and not fits_version_1(scratch.state.rules):
        raise InputError(NEEDS_VERSION_2)
    return scratch


def observation_in(encoding: Encoding, view: View) -> NDArray[np.float32]:
    address = _scratch_in(encoding, view).address
    return filled(encoding.fill_observation, address, encoding.observation_size)


def description_in(encoding: Encoding, view: View, move: Move) -> NDArray[np.float32]:
    action_for(encoding, move)  # which refuses what is no move at all
    scratch = _scratch_in(encoding, view)
    if is_word(move.tile):  # the engine tries it, and trusts it to be legal
        view._check_legal(move)
    scratch.state.moves[0], scratch.state.move_count = code_of(move), 1
    return filled(encoding.fill_descriptions, scratch.address, encoding.description_size)


def action_for(encoding: Encoding, move: Move) -> int:
    if encoding is V1 and isinstance(move, HouseMove):
        raise InputError(NEEDS_VERSION_2)
    try:
        return _action_of_code(encoding.version, code_of(move))
    except ValueError:
        raise InputError(
            f"{reprlib.repr(move)} is not a whole move. Give one of the moves of a position, such "
            "as game.moves[0]."
        ) from None


def move_of(action: int, moves: Iterable[Move]) -> Move:
    """Find the move that has a number.

    Parameters
    ----------
    action : int
    moves : list of Move
        The legal moves.

    Returns
    -------
    Move

    Raises
    ------
    IllegalMove
        If none of them has it.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> mtsim.rl.move_of(46, game.moves)
    <9-1 on my train>
    """
    return move_for(V1, action, moves)


def move_for(encoding: Encoding, action: int, moves: Iterable[Move]) -> Move:
    by_action = {action_for(encoding, move): move for move in moves}
    if (number := whole_action(action)) not in by_action:
        raise illegal_action(action, by_action)
    return by_action[number]


def whole_action(action: Any) -> int:
    """The one whole number that it holds, as 83, 83.0, [83] and an array or tensor of that do."""
    if type(action) is int or isinstance(action, np.integer):
        return int(action)
    with contextlib.suppress(TypeError, ValueError):
        number = np.asarray(action.tolist() if hasattr(action, "tolist") else action).item()
        if type(number) in (int, float) and float(number).is_integer():
            return int(number)
    raise TypeError(f"An action is one whole number, not {reprlib.repr(action)}.")


def illegal_action(action: object, legal: dict[int, Move]) -> IllegalMove:
    examples = "; ".join(f"{number} ({legal[number]})" for number in list(legal)[:_EXAMPLES])
    return IllegalMove(
        f"The action {reprlib.repr(action)} is not legal here. "
        f"Legal actions include: {examples or 'none'}."
    )


def _snapshot_of(view: object) -> bytes:
    if not isinstance(view, View):
        raise InputError(f"A View is needed, such as game.view(), not {reprlib.repr(view)}.")
    return view._snapshot
