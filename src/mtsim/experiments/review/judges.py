"""The strategy against which choices are measured."""

import ctypes
import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mtsim._jit.entries import call_address
from mtsim._util.limits import DEFAULT_JUDGE
from mtsim.bots._expert.figures import GOES_OUT, VALUE
from mtsim.bots.expert import Expert
from mtsim.engine import codes
from mtsim.engine.loop import NEEDS_CHOICE
from mtsim.engine.state import PolicyPointer
from mtsim.game.match import Match
from mtsim.game.state import GameState
from mtsim.plugins.entrants import Entrant, StrategyLike, resolve
from mtsim.plugins.origins import InMemory
from mtsim.rules.tiles import NONE
from mtsim.strategy.move import Move
from mtsim.strategy.observation.lookahead import goes_out
from mtsim.strategy.view import View
from mtsim.strategy.weights import Block, Weights


class ExpertAsJudge(Expert):
    #: `played` is a place in `moves`, and `loss` receives the points that it gives up: NaN for a
    #: missed way out, as the network's values cannot be set against one that is worked out.
    appraisal: Weights = Expert.model  # a review always puts its own, writable, in this one's place
    plays_to_win: bool = False

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        best, played = self._best(view, moves, self.plays_to_win), int(self.appraisal.played[0])
        self.appraisal.loss[0] = 0
        if played == best or not 0 <= played < len(moves):
            return moves[best]
        if played == self._best(view, moves, True):  # points given up to win are no mistake
            return moves[best]
        figures = self._figures(view, moves, self.plays_to_win, math.inf)
        loss = figures[VALUE, best] - figures[VALUE, played]
        misses_a_way_out = figures[GOES_OUT, best] > figures[GOES_OUT, played]
        self.appraisal.loss[0] = math.nan if misses_a_way_out else loss
        return moves[best]


_NUMBERS = ("seat", "phase", "direction", "marked", "open_double", "other_doubles", "receiver")
_ARRAYS = ("skips", "owes", "gifts", "ends", "inner", "lengths", "hands")


def have_same_outcome(state: GameState, judge: PolicyPointer, one: int, other: int) -> bool:
    """Whether both moves go out, or leave one position once `judge` has finished the turn.

    The answer depends on no hidden tile.
    """
    if one == other or (goes_out(state, state, one) and goes_out(state, state, other)):
        return True
    is_gift = codes.move_gave(one) != NONE  # what comes back is not known
    if is_gift or codes.PASS in (one, other) or codes.move_train(one) != codes.move_train(other):
        return False
    return _position_after(state, judge, one) == _position_after(state, judge, other)


def first_with_same_outcome(state: GameState, move: int) -> int:
    """The first legal way to play this word that does just the same. Any other move is itself."""
    if codes.is_placement(move):
        return move
    tile, legal = codes.move_tile(move), state.legal_codes
    ways = (each for each in legal if codes.move_tile(each) == tile)
    return next(each for each in ways if have_same_outcome(state, PolicyPointer(), each, move))


def _position_after(state: GameState, judge: PolicyPointer, move: int) -> list[object]:
    """A compiled judge goes on placing tiles for as long as the turn lasts."""
    trial = state.clone()
    while move != codes.PASS:
        is_same_turn = trial.apply(move) == NEEDS_CHOICE and trial.turn == state.turn
        if not (is_same_turn and judge.entry):
            break
        move = trial.moves[0]
        if trial.move_count > 1:
            move = call_address(judge.entry, ctypes.addressof(trial), judge.parameters)
    return [getattr(trial, n) for n in _NUMBERS] + [bytes(getattr(trial, n)) for n in _ARRAYS]


def read_judge(strategy: StrategyLike) -> Entrant:
    """Resolve a judge. `expert` plays for the round's margin unless it is told otherwise."""
    judge = resolve(strategy)
    if judge.origin.load() is not Expert:
        return judge
    appraisal = Block({"played": np.full(1, NONE), "loss": np.zeros(1)}, writable=True)
    parameters: dict[str, Any] = {**judge.parameters, "appraisal": Weights._of(appraisal)}
    return dataclasses.replace(judge, origin=InMemory(ExpertAsJudge), parameters=parameters)


def prepare_default_judge() -> None:
    read_judge(DEFAULT_JUDGE).loaded().prepare()


def appraisal_of(judge: Entrant) -> Weights | None:
    """The memory in which a judge with values of its own prices the move played."""
    appraisal = judge.parameters.get("appraisal")
    return (
        appraisal
        if isinstance(appraisal, Weights) and judge.origin.load() is ExpertAsJudge
        else None
    )


def name_of(judge: Entrant) -> str:
    """The STRATEGY string that names it."""
    given = {
        name: value for name, value in judge.parameters.items() if value is not appraisal_of(judge)
    }
    return dataclasses.replace(judge, parameters=given).unlabelled


def appraise(match: Match, played: int, appraisal: Weights | None) -> tuple[int, float]:
    """Ask the judge, who is in the seat to move, and compare its move with the one played.

    Returns the judge's move, and the points that `played` gives up by its own values or else NaN.
    The move is `played` itself where the judge's has the same outcome.
    """
    state = match.state
    if appraisal is None:
        best, loss = match.ask(), math.nan
    else:
        appraisal.played[0] = state.legal_codes.index(first_with_same_outcome(state, played))
        best, loss = match.ask(), float(appraisal.loss[0])
        appraisal.played[0] = NONE
    is_same = have_same_outcome(state, match.players[state.seat].loaded.policy, played, best)
    return (played, 0.0) if is_same else (best, loss)
