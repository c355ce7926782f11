"""A typed position, set up on the engine so that its moves can be played out."""

import ctypes
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mtsim.base.errors import InputError
from mtsim.base.terminal import notify
from mtsim.bots._expert.beliefs import rivalry
from mtsim.bots.expert import Expert
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.hands import add_tile
from mtsim.engine.loop import advance
from mtsim.engine.state import COVER, DRAWN, EXTRA, TURN
from mtsim.game.arrange import Layout, arrange
from mtsim.game.positions.boneyard import unlisted_tiles
from mtsim.game.positions.completing import complete, open_train
from mtsim.game.positions.guessing import Trials, try_moves
from mtsim.game.positions.reasons import merits_of, plan_of
from mtsim.game.positions.supply import count_tiles
from mtsim.game.positions.typed import TypedPosition
from mtsim.native.kernels import scramble
from mtsim.native.structs import copy_into
from mtsim.rules.ruleset import read_players
from mtsim.rules.tiles import NONE
from mtsim.strategy.loading.contenders import Contender, Sandbox
from mtsim.strategy.move import MOVES
from mtsim.strategy.rng import Rng
from mtsim.strategy.sight.preparing import configure, connect
from mtsim.strategy.sight.snapshots import snapshot_taker
from mtsim.strategy.sight.workspace import Workspace
from mtsim.strategy.view import View

_PHASES = {"drawn": DRAWN, "covering": COVER, "opening": EXTRA}
_FIGURES = 2  # for each rollout: the margin, and the player's own points


class PlayerFailed(Exception):
    """Its argument is a seat, and its cause is what that seat's strategy raised."""


class TrialTable:
    """`moves` are the legal moves, in the person's words, and `assumed` is what was filled in.

    Each move has its `plans` and `merits`: see game.positions.reasons.
    """

    def __init__(self, position: TypedPosition, seed: int, players: Sequence[Contender]) -> None:
        """`players` play the round out, by seat. They must be CompiledStrategies."""
        self._position, self._seed, self._samples = position, seed, 0
        seats = read_players(position.rules, len(position.seats))
        self.assumed = complete(position)
        supply = count_tiles(position)
        self._guess = state = configure(Workspace(), position.rules, seats, seed)
        self._players, self._sandbox = players, connect(Workspace())  # which points into them
        for seat, player in enumerate(players):
            player.prepare()
            self._sandbox.deciders[seat] = player.rollout_decider(self._sandbox)
        self._trials = Trials(
            guess=ctypes.addressof(state), sandbox=ctypes.addressof(self._sandbox)
        )
        self._set_up(supply.loose)
        # With the trains' ends in place the state is no longer `known`, but has the legal moves.
        for index, train in position.trains.items():
            if train.end != NONE:
                state.ends[index] = self._trials.ends[index] = train.end
                state.lengths[index] = self._trials.lengths[index] = train.length or 0
                state.started |= 1 << index
        self._trials.unlisted[:], notes = unlisted_tiles(position, supply, state)
        self.assumed += [*self._read_markers(), *notes]
        advance.call(ctypes.addressof(state), NO_MOVE)
        self._codes = state.moves[: state.move_count]
        moves = [MOVES[code] for code in self._codes]
        self.moves = [self._named(str(move)) for move in moves]
        view = View(snapshot_taker(state)(0), Rng(state.luck[0]), Sandbox())
        self.plans = [plan_of(view, move) for move in moves]
        self.merits = [[*map(self._named, merits_of(view, move))] for move in moves]
        self.minds_totals = position.seats[1].total is not None
        self._trials.rivalry[:seats] = rivalry(view, Expert.spread)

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

    def _named(self, move: str) -> str:
        return re.sub(
            r"opponent (\d)", lambda seat: self._position.trains[int(seat[1])].owner, move
        )

    def play_out(self, counts: NDArray[np.int64]) -> list[NDArray[np.float64]]:
        """For each move, that many rows of margin and own points.

        Row n of every move comes from the same guess. No guess is used by two calls.
        """
        if try_moves.needs_compiling:
            notify("Compiling the adviser. This happens once.")
        trials, address, attempt = self._trials, ctypes.addressof(self._trials), try_moves.call
        # With the most tried first, each guess is put to some first few of the moves.
        order = np.argsort(-counts, kind="stable")
        trials.moves[: len(order)] = [self._codes[index] for index in order]
        tried = len(counts) - np.searchsorted(np.sort(counts), range(counts.max()), side="right")
        starts = np.cumsum(tried) - tried
        rows = np.empty((counts.sum(), _FIGURES))
        results = np.ctypeslib.as_array(trials.results).reshape(-1, _FIGURES)
        for start, count in zip(starts.tolist(), tried.tolist(), strict=True):
            trials.move_count, self._samples = count, self._samples + 1
            try:
                fits = attempt(address, scramble(self._seed, self._samples))
            except Exception as error:
                raise PlayerFailed(self._sandbox.seat) from error
            if not fits:
                raise InputError(
                    f"{self._position.section.place}: too few tiles are left to fill the "
                    "opponents' hands without the numbers that they lack. Check each lacks."
                )
            rows[start : start + count] = results[:count]
        places = np.argsort(order)
        return [rows[starts[:count] + place] for count, place in zip(counts, places, strict=True)]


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
