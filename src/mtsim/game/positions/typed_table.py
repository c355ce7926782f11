"""A typed position, set up on the engine with what it leaves out filled in."""

import ctypes
import re
from collections.abc import Iterator, Sequence

from mtsim.engine.codes import NO_MOVE
from mtsim.engine.hands import add_tile
from mtsim.engine.loop import advance
from mtsim.engine.state import COVER, DRAWN, EXTRA, TURN
from mtsim.game.arrange import Layout, arrange
from mtsim.game.positions.boneyard import unlisted_tiles
from mtsim.game.positions.completing import complete, open_train
from mtsim.game.positions.rollouts import TrialTable
from mtsim.game.positions.supply import count_tiles
from mtsim.game.positions.typed import TypedPosition
from mtsim.native.structs import copy_into
from mtsim.rules.ruleset import read_players
from mtsim.rules.tiles import NONE
from mtsim.strategy.loading.entrants import Entrant
from mtsim.strategy.sight.preparing import configure
from mtsim.strategy.sight.workspace import Workspace

_PHASES = {"drawn": DRAWN, "covering": COVER, "opening": EXTRA}


class TypedTable(TrialTable):
    def __init__(self, position: TypedPosition, seed: int, players: Sequence[Entrant]) -> None:
        seats = read_players(position.rules, len(position.seats))
        assumed, supply = complete(position), count_tiles(position)
        state = configure(Workspace(), position.rules, seats, seed)
        super().__init__(state, seed, players)
        self._position, self._place = position, position.section.place
        self._set_up(supply.loose)
        # With the trains' ends in place the state is no longer `known`, but has the legal moves.
        for index, train in position.trains.items():
            if train.end != NONE:
                state.ends[index] = self._trials.ends[index] = train.end
                state.lengths[index] = self._trials.lengths[index] = train.length or 0
                state.started |= 1 << index
        self._trials.unlisted[:], notes = unlisted_tiles(position, supply, state)
        self.assumed = [*assumed, *self._read_markers(), *notes]
        advance.call(ctypes.addressof(state), NO_MOVE)
        self._describe(minds_totals=position.seats[1].total is not None)

    def _set_up(self, loose: Sequence[int]) -> None:
        position, state = self._position, self._guess
        arrange(state, _layout(position, loose))
        for seat, train in enumerate(position.seats):
            state.hands[seat].size = train.hand_size
            state.lacks[seat] = sum({1 << pip for pip in train.lacks or ()})
            state.totals[seat] = train.total or 0
        state.round = position.round or state.round
        state.phase = _PHASES.get(position.turn or "", TURN)
        if state.phase == EXTRA:
            state.chaining = position.rules.first_turn == "chain"
            state.phase = EXTRA if state.open_double == NONE else COVER
        state.by_hand = True
        copy_into(self._trials.known, state)
        for tile in loose:
            add_tile(state, self._trials.loose, tile)

    def _read_markers(self) -> Iterator[str]:
        for seat, train in enumerate(self._position.seats):
            if seat and train.marker and train.lacks is None:
                pip = self._guess.ends[seat]
                self._trials.suspected[seat] = 1 << pip
                yield f"The marker on {train.title} is a sign that they hold no {pip}."

    def _named(self, text: str) -> str:
        return re.sub(
            r"opponent (\d)", lambda seat: self._position.trains[int(seat[1])].owner, text
        )


def _layout(position: TypedPosition, loose: Sequence[int]) -> Layout:
    assert position.engine is not None
    seats = list(enumerate(position.seats))
    return Layout(
        hands=[position.hand],
        engine=position.engine,
        trains={index: [train.last] for index, train in position.trains.items() if train.last},
        out_of_play=loose,
        markers=[seat for seat, train in seats if train.marker],
        skips=[seat for seat, train in seats for _ in range(train.skips or 0)],
        open_double=open_train(position),
        direction=position.direction or 1,
    )
