"""The work behind `timing`: games in which some positions are played out both ways."""

import ctypes
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsim.base.errors import RunError
from mtsim.engine.loop import DEAL, advance, ask_compiled
from mtsim.experiments.timing.forks import TALLY_SHAPE, Forks, play_compiled_round, play_round
from mtsim.native.structs import clear
from mtsim.store.layout import Chunk
from mtsim.strategy.sight.workspace import Workspace
from mtsim.tournament.match.batch import begin_game
from mtsim.tournament.match.host import Host
from mtsim.tournament.match.setup import Setup


class Tallies(NamedTuple):
    """By game and seat; the last two also by word, stage and target."""

    entrants: NDArray[np.int64]
    positions: NDArray[np.int64]
    #: Summed, and multiplied by the number of opponents, which makes them whole.
    gains: NDArray[np.int64]


@dataclass(frozen=True)
class Forking:
    lineups: Sequence[Setup]
    most_games: int = 1_000
    tables: Sequence[str] = ("games",)

    def perform(self, host: Host, steps: Iterable[Chunk]) -> Tallies:
        table = _ForkedTable(host)
        games = [table.play(game) for step in steps for game in range(*step)]
        return Tallies(*map(np.stack, zip(*games, strict=True)))


class _ForkedTable:
    def __init__(self, host: Host) -> None:
        host.prepare(0)
        self._host = host
        self._forks = Forks(state=ctypes.addressof(host.state))
        self._real: list[Any] = []

    def play(self, game: int) -> Tallies:
        host, forks, players = self._host, self._forks, self._host.state.players
        clear(forks.positions)
        clear(forks.gains)
        begin_game(host.batch, host.state, game)
        with host.playing():
            host.seat_instances()
            self._real = host.instances
            while not host.state.over:
                self._play_round()
        positions, gains = (
            np.ctypeslib.as_array(tally).reshape(TALLY_SHAPE)[:players]
            for tally in (forks.positions, forks.gains)
        )
        whole_gains = np.rint(gains * (players - 1)).astype(np.int64)
        return Tallies(np.array(host.batch.seating[:players]), positions.copy(), whole_gains)

    def _play_round(self) -> None:
        advance.call(self._forks.state, DEAL)
        if all(instance is None for instance in self._real):
            play_compiled_round.call(ctypes.addressof(self._forks), 0)
            return
        self._host.call_hooks("on_round_start")
        play_round(self._forks, self._ask, self._branch)
        self._host.call_hooks("on_round_end")

    def _ask(self, state: Workspace) -> int:
        return ask_compiled(state) if self._real[state.seat] is None else self._host.ask()

    def _branch(self, is_fork: bool) -> None:
        seats = range(len(self._real))
        self._host.instances = [self._copy(seat) for seat in seats] if is_fork else self._real

    def _copy(self, seat: int) -> Any:
        self._host.state.hooked_seat = seat + 1  # who is to blame if this fails
        try:
            twin = self._host.copy_instance(self._real[seat])
        except Exception as error:
            raise RunError(
                f"timing copies each Python strategy before it tries a move, and could not: "
                f"{error}. Keep such objects outside the instance, or define __deepcopy__."
            ) from None
        self._host.state.hooked_seat = 0
        return twin
