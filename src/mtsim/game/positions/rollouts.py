"""A position, set up on the engine so that its moves can be played out."""

import ctypes
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtsim.base.errors import InputError, StrategyError
from mtsim.bots._expert.beliefs import rivalry
from mtsim.bots.expert import Expert
from mtsim.engine.seats import absolute_seat
from mtsim.game.by_hand import Game
from mtsim.game.positions.guessing import Trials, try_moves
from mtsim.game.positions.reasons import merits_of, plan_of
from mtsim.native.kernels import scramble
from mtsim.native.structs import copy_into
from mtsim.strategy.classes import CompiledStrategy
from mtsim.strategy.loading.blame import what_and_where
from mtsim.strategy.loading.contenders import Contender, Sandbox
from mtsim.strategy.loading.entrants import Entrant
from mtsim.strategy.move import MOVES
from mtsim.strategy.rng import Rng
from mtsim.strategy.sight.preparing import announce_missing, connect
from mtsim.strategy.sight.snapshots import snapshot_taker
from mtsim.strategy.sight.workspace import Workspace
from mtsim.strategy.view import View

_FIGURES = 2  # for each rollout: the margin, and the player's own points


class TrialTable:
    """`moves` are the legal moves, in the person's words, and `assumed` is what was filled in.

    Each move has its `points`, `plans` and `merits`: see game.positions.reasons.
    """

    def __init__(self, state: Workspace, seed: int, players: Sequence[Entrant]) -> None:
        """Each guess writes over `state`. `players` play the round out, from the mover on."""
        self.assumed: list[str] = []
        self._guess, self._seed, self._samples, self._place = state, seed, 0, "The game"
        self._sandbox = connect(Workspace())
        self._players = {absolute_seat(state, seat): each for seat, each in enumerate(players)}
        # The sandbox points into these.
        self._contenders = {
            key: _contender(each) for key, each in {id(e): e for e in players}.items()
        }
        for seat, player in self._players.items():
            self._contenders[id(player)].prepare()
            self._sandbox.deciders[seat] = self._contenders[id(player)].rollout_decider(
                self._sandbox
            )
        self._trials = Trials(
            guess=ctypes.addressof(state), sandbox=ctypes.addressof(self._sandbox)
        )

    @classmethod
    def of_game(cls, game: Game, seed: int, players: Sequence[Entrant]) -> "TrialTable":
        """For the seat to move. Each guess starts by forgetting what that seat has not seen."""
        table = TrialTable(Workspace.from_buffer_copy(game._state), seed, players)
        copy_into(table._trials.known, game._state)
        table._trials.lengths[:] = game._state.lengths[:]
        table._describe(minds_totals=any(game.scores))
        return table

    def _describe(self, minds_totals: bool) -> None:
        state = self._guess
        self._codes = state.moves[: state.move_count]
        moves = [MOVES[code] for code in self._codes]
        self.moves = [self._named(str(move)) for move in moves]
        view = View(snapshot_taker(state)(state.seat), Rng(state.luck[0]), Sandbox())
        self.points = [move.points for move in moves]
        self.plans = [plan_of(view, move) for move in moves]
        self.merits = [[*map(self._named, merits_of(view, move))] for move in moves]
        self.minds_totals = minds_totals
        for seat, share in enumerate(rivalry(view, Expert.spread)[1:], start=1):
            self._trials.leanings[absolute_seat(state, seat)] = share - 1 / (state.players - 1)

    def _named(self, text: str) -> str:
        return text

    def _attempt(self, key: int) -> int:
        try:
            return try_moves.call(ctypes.addressof(self._trials), key)
        except Exception as error:
            player = self._players[self._sandbox.seat]
            detail = what_and_where(error, player.origin.load())
            raise StrategyError(
                f"Strategy '{player.label}' failed in a rollout.\n{detail}"
            ) from None

    def play_out(self, counts: NDArray[np.int64]) -> list[NDArray[np.float64]]:
        """For each move, that many rows of margin and own points.

        Row n of every move comes from the same guess. No guess is used by two calls.
        """
        announce_missing("the adviser", try_moves)
        try_moves.load()
        trials = self._trials
        # With the most tried first, each guess is put to some first few of the moves.
        order = np.argsort(-counts, kind="stable")
        trials.moves[: len(order)] = [self._codes[index] for index in order]
        tried = len(counts) - np.searchsorted(np.sort(counts), range(counts.max()), side="right")
        starts = np.cumsum(tried) - tried
        rows = np.empty((counts.sum(), _FIGURES))
        results = np.ctypeslib.as_array(trials.results).reshape(-1, _FIGURES)
        for start, count in zip(starts.tolist(), tried.tolist(), strict=True):
            trials.move_count, self._samples = count, self._samples + 1
            if not self._attempt(scramble(self._seed, self._samples)):
                raise InputError(
                    f"{self._place}: too few tiles are left to fill the opponents' hands without "
                    "the numbers that they lack. Check each lacks."
                )
            rows[start : start + count] = results[:count]
        places = np.argsort(order)
        return [rows[starts[:count] + place] for count, place in zip(counts, places, strict=True)]


def _contender(player: Entrant) -> Contender:
    contender = player.contender()
    if not issubclass(contender.cls, CompiledStrategy) or contender.samples:
        raise InputError(
            f"{player.label} cannot play a position out. That takes a CompiledStrategy that "
            "does not itself call view.sample(), such as expert or planner."
        )
    return contender
