"""The strategy against which choices are measured."""

import contextlib
import ctypes
import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mtsim._jit.entries import call_address
from mtsim._jit.structs import clear
from mtsim.bots.expert import Expert, new_scratch, value_move, value_moves
from mtsim.engine import codes
from mtsim.engine.loop import NEEDS_CHOICE, advance
from mtsim.engine.state import PolicyPointer
from mtsim.game.batch import begin_game
from mtsim.game.following import Disagreement
from mtsim.game.match import Match, StrategyFailed
from mtsim.plugins.entrants import Entrant, StrategyLike, resolve
from mtsim.plugins.origins import InMemory
from mtsim.rules.tiles import NONE
from mtsim.strategy.move import Move
from mtsim.strategy.observation.lookahead import goes_out
from mtsim.strategy.observation.workspace import Workspace
from mtsim.strategy.view import View
from mtsim.strategy.weights import Block, Weights


class ExpertAsJudge(Expert):
    #: `played` is a place in `moves`, and `loss` receives the points that it gives up: NaN for a
    #: missed way out, as the network's values cannot be set against one that is worked out.
    slip: Weights = Expert.model  # a review always puts its own, writable, in this one's place
    plays_to_win: bool = False

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        scratch = new_scratch(view, moves, self.spread if self.plays_to_win else np.inf)
        values = value_moves(self.model, scratch, view, moves, self.slack)
        best, played = int(np.argmax(values)), self.slip.played[0]
        if 0 <= played < len(moves):
            worth = values[played]
            if worth == -np.inf and view.goes_out(moves[best]):
                worth = np.nan
            elif worth == -np.inf:
                worth = value_move(self.model, scratch, view, moves[played], False)
            self.slip.loss[0] = values[best] - worth
        return moves[best]


_NUMBERS = ("seat", "phase", "direction", "marked", "open_double")
_ARRAYS = ("skips", "ends", "inner", "lengths", "hands")


def have_same_outcome(state: Workspace, judge: PolicyPointer, one: int, other: int) -> bool:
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
    return next(each for each in ways if have_same_outcome(state, PolicyPointer(), each, move))


def _position_after(state: Workspace, judge: PolicyPointer, move: int) -> list[object]:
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


def read_judge(strategy: StrategyLike) -> Entrant:
    """As a judge, `expert` plays for the round's margin unless it is told otherwise."""
    judge = resolve(strategy)
    if judge.origin.load() is not Expert:
        return judge
    slip = Block({"played": np.full(1, NONE), "loss": np.zeros(1)}, writable=True)
    parameters: dict[str, Any] = {**judge.parameters, "slip": Weights._of(slip)}
    return dataclasses.replace(judge, origin=InMemory(ExpertAsJudge), parameters=parameters)


def slip_of(judge: Entrant) -> Weights | None:
    """Only a judge with values of its own has one."""
    slip = judge.parameters.get("slip")
    return slip if isinstance(slip, Weights) and judge.origin.load() is ExpertAsJudge else None


def name_of(judge: Entrant) -> str:
    """The STRATEGY string that names it."""
    given = {name: value for name, value in judge.parameters.items() if value is not slip_of(judge)}
    return dataclasses.replace(judge, parameters=given).unlabelled


@contextlib.contextmanager
def following(match: Match) -> Iterator[None]:
    """`match.playing`, where a fault in the log is no strategy's."""
    try:
        with match.playing():
            yield
    except StrategyFailed as failed:
        if isinstance(failed.__cause__, Disagreement):
            raise failed.__cause__ from None
        raise


class Cast:
    """A lineup in the seats of a game that is about to begin. The engine waits at every choice."""

    def __init__(self, match: Match, lineup: int, game: int, seating: Sequence[int]) -> None:
        self._match, self._address = match, ctypes.addressof(match.state)
        match.prepare(lineup)
        begin_game(match.batch, match.state, game)
        match.batch.seating[: len(seating)] = list(seating)
        match.seat_instances()
        self.instances = match.instances
        self.policies = [
            PolicyPointer.from_buffer_copy(match.batch.entrants[each]) for each in seating
        ]
        clear(match.state.policies)

    def ask(self) -> int:
        """The choice of the seat to move. The host must have this cast in that seat."""
        policy = self.policies[self._match.state.seat]
        if policy.entry:
            return call_address(policy.entry, self._address, policy.parameters)
        return self._match.ask()

    def appraise(self, played: int, slip: Weights | None) -> tuple[int, float]:
        """The judge's move, and the points that `played` gives up by its own values, or else NaN.

        The move is `played` itself where the judge's has the same outcome.
        """
        state = self._match.state
        if slip is None:
            best, loss = self.ask(), math.nan
        else:
            valued = first_with_same_outcome(state, played)
            slip.played[0] = state.moves[: state.move_count].index(valued)
            best, loss = self.ask(), float(slip.loss[0])
            slip.played[0] = NONE
        is_same = have_same_outcome(state, self.policies[state.seat], played, best)
        return (played, 0.0) if is_same else (best, loss)
