"""The strategy against which choices are measured."""

import contextlib
import ctypes
import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mtsim.bots.expert import Expert
from mtsim.engine.state import Decider
from mtsim.experiments.review.expert_as_judge import ExpertAsJudge
from mtsim.experiments.review.outcomes import first_with_same_outcome, have_same_outcome
from mtsim.game.stepping import Disagreement
from mtsim.native.entries import call_address
from mtsim.native.structs import clear
from mtsim.rules.tiles import NONE
from mtsim.strategy.loading.entrants import Entrant, StrategyLike, resolve
from mtsim.strategy.loading.origins import InMemory
from mtsim.strategy.weights import Block, Weights
from mtsim.tournament.match.batch import begin_game
from mtsim.tournament.match.host import Host, StrategyFailed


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
def following(host: Host) -> Iterator[None]:
    """`host.playing`, where a fault in the log is no strategy's."""
    try:
        with host.playing():
            yield
    except StrategyFailed as failed:
        if isinstance(failed.__cause__, Disagreement):
            raise failed.__cause__ from None
        raise


class Cast:
    """A lineup in the seats of a game that is about to begin. The engine waits at every choice."""

    def __init__(self, host: Host, lineup: int, game: int, seating: Sequence[int]) -> None:
        self._host, self._address = host, ctypes.addressof(host.state)
        host.prepare(lineup)
        begin_game(host.batch, host.state, game)
        host.batch.seating[: len(seating)] = list(seating)
        host.seat_instances()
        self.instances = host.instances
        self.deciders = [Decider.from_buffer_copy(host.batch.entrants[each]) for each in seating]
        clear(host.state.deciders)

    def ask(self) -> int:
        """The choice of the seat to move. The host must have this cast in that seat."""
        decider = self.deciders[self._host.state.seat]
        if decider.entry:
            return call_address(decider.entry, self._address, decider.parameters)
        return self._host.ask()

    def appraise(self, played: int, slip: Weights | None) -> tuple[int, float]:
        """The judge's move, and the points that `played` gives up by its own values, or else NaN.

        The move is `played` itself where the judge's has the same outcome.
        """
        state = self._host.state
        if slip is None:
            best, loss = self.ask(), math.nan
        else:
            valued = first_with_same_outcome(state, played)
            slip.played[0] = state.moves[: state.move_count].index(valued)
            best, loss = self.ask(), float(slip.loss[0])
            slip.played[0] = NONE
        is_same = have_same_outcome(state, self.deciders[state.seat], played, best)
        return (played, 0.0) if is_same else (best, loss)
