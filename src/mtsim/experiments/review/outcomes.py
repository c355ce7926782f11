"""Telling whether two moves lead to the same position, so that a review prices them alike."""

import ctypes

from mtsim.engine import codes
from mtsim.engine.loop import NEEDS_CHOICE, advance
from mtsim.engine.state import Decider
from mtsim.native.entries import call_address
from mtsim.rules.tiles import NONE
from mtsim.strategy.sight.going_out import goes_out
from mtsim.strategy.sight.workspace import Workspace

_NUMBERS = ("seat", "phase", "direction", "marked", "open_double")
_ARRAYS = ("skips", "ends", "inner", "lengths", "hands")


def have_same_outcome(state: Workspace, judge: Decider, one: int, other: int) -> bool:
    """Whether both moves go out, or leave one position once `judge` has finished the turn.

    The answer depends on no hidden tile.
    """
    if one == other or (goes_out(state, one) and goes_out(state, other)):
        return True
    is_gift = codes.move_gave(one) != NONE  # what comes back is not known
    if is_gift or codes.PASS in (one, other) or codes.move_train(one) != codes.move_train(other):
        return False
    return _position_after(state, judge, one) == _position_after(state, judge, other)


def first_with_same_outcome(state: Workspace, move: int) -> int:
    """The first legal way to play this word that does just the same. Any other move is itself."""
    if codes.is_placement(move):
        return move
    tile, legal = codes.move_tile(move), state.moves[: state.move_count]
    ways = (each for each in legal if codes.move_tile(each) == tile)
    return next(each for each in ways if have_same_outcome(state, Decider(), each, move))


def _position_after(state: Workspace, judge: Decider, move: int) -> list[object]:
    """A compiled judge goes on placing tiles for as long as the turn lasts."""
    trial = Workspace.from_buffer_copy(state)
    trial.by_hand, trial.recording, address = True, False, ctypes.addressof(trial)
    while move != codes.PASS:
        is_same_turn = advance.call(address, move) == NEEDS_CHOICE and trial.turn == state.turn
        if not (is_same_turn and judge.entry):
            break
        move = trial.moves[0]
        if trial.move_count > 1:
            move = call_address(judge.entry, address, judge.parameters)
    return [getattr(trial, n) for n in _NUMBERS] + [bytes(getattr(trial, n)) for n in _ARRAYS]
