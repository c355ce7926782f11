"""The work behind `review RUN`: following logged games, and letting the judge finish their rounds.

A choice costs the margin of the round finished after the judge's move, less that after the move
played, with the judge in that seat from then on. The second round is the logged one for as long as
nobody at its table would depart from the log. So it is played out only from the next departure,
where it is usually the first round of the next choice, and half of the work is saved.
"""

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mtsim._util.errors import RunError
from mtsim.engine.loop import NEEDS_CHOICE, advance
from mtsim.engine.state import State
from mtsim.experiments.review.judges import Cast, following, slip_of
from mtsim.experiments.review.kinds import kind_of
from mtsim.game.config import MatchConfig
from mtsim.game.following import Choice, Script, choices_of_round, deal
from mtsim.game.match import Match
from mtsim.plugins.loaded import RolloutContext
from mtsim.rules.tiles import Seat
from mtsim.store.layout import Chunk
from mtsim.strategy.move import MOVES
from mtsim.strategy.observation.engine_setup import connect
from mtsim.strategy.observation.sampling import margin
from mtsim.strategy.observation.snapshots import snapshot_taker
from mtsim.strategy.rng import Rng
from mtsim.strategy.view import View

_REAL, _JUDGES = range(2)
_MOVES_START, _MOVE_BYTES = vars(State)["moves"].offset, ctypes.sizeof(ctypes.c_int64)


class Departure(NamedTuple):
    """A choice where the judge would have played otherwise."""

    game: int
    round: int
    step: int
    seat: Seat
    kind: str
    #: By the judge's own values, or NaN.
    loss: float
    cost: float


@dataclass(frozen=True)
class Costing:
    #: The run's entrants, and the judge in place of each.
    lineups: Sequence[MatchConfig]
    scripts: Mapping[int, Script]
    #: By game, the entrant in each seat.
    seatings: Mapping[int, Sequence[int]]
    reviewed: frozenset[int]
    most_games: int = 1_000
    tables: Sequence[str] = ("games",)

    def perform(self, match: Match, steps: Iterable[Chunk]) -> list[Departure]:
        table = _Follower(match, self)
        for game in (game for step in steps for game in range(*step)):
            if self.reviewed.intersection(self.seatings[game]):
                with following(match):
                    table.follow(game)
        return table.departures


class _Follower:
    def __init__(self, match: Match, work: Costing) -> None:
        self.departures: list[Departure] = []
        self._match, self._work, self._state = match, work, connect(match.state)
        self._memory = memoryview(match.state).cast("B")
        self._slip = slip_of(work.lineups[_JUDGES].entrants[0])
        self._snapshot, self._rollouts = snapshot_taker(match.state), RolloutContext()
        self._rng = Rng(match.state.rngs[0])  # which naming a kind never uses
        self._streams = [memoryview(stream).cast("B") for stream in match.state.rngs]
        #: Each seat's last departure, with the first of its two margins for a cost.
        self._unpriced: dict[Seat, Departure] = {}

    def follow(self, game: int) -> None:
        seating, script = self._work.seatings[game], self._work.scripts[game]
        self._seats = [seat for seat, each in enumerate(seating) if each in self._work.reviewed]
        self._casts = [Cast(self._match, lineup, game, seating) for lineup in (_REAL, _JUDGES)]
        instances = (each for cast in self._casts for each in cast.instances)
        self._has_python = self._state.recording = any(each is not None for each in instances)
        for _ in range(script.rounds):
            deal(self._state)
            # The judge has the luck that it would have had in each seat, apart from the seat's own.
            self._judges_streams = [bytes(rng) for rng in self._streams]
            self._call_hooks("on_round_start")
            for choice, played in choices_of_round(self._state, script):
                if choice.seat in self._seats:
                    self._judge(choice, played)
                self._ask_the_player(choice.seat, played)
            for seat in self._seats:
                self._price(seat, margin(self._state, seat))
            self._call_hooks("on_round_end")

    def _use(self, lineup: int) -> Cast:
        cast, self._state.lineup = self._casts[lineup], lineup
        if self._has_python:
            self._match.reseat([lineup] * self._state.players, cast.instances)
        return cast

    def _swap_streams(self, seat: Seat) -> None:
        self._streams[seat][:], self._judges_streams[seat] = (
            self._judges_streams[seat],
            bytes(self._streams[seat]),
        )

    def _call_hooks(self, name: str) -> None:
        for lineup in (_JUDGES, _REAL):
            for seat in range(self._state.players):
                self._swap_streams(seat)
            self._use(lineup)
            self._match.call_hooks(name)

    def _judge(self, choice: Choice, played: int) -> None:
        seat = choice.seat
        self._swap_streams(seat)
        best, loss = self._use(_JUDGES).appraise(played, self._slip)
        self._swap_streams(seat)
        if best != played:
            view = View(self._snapshot(seat), self._rng, self._rollouts)
            kind, finished = kind_of(view, MOVES[played], MOVES[best]), self._finish(seat, best)
            self._price(seat, finished)
            self._unpriced[seat] = Departure(self._state.game, *choice[:3], kind, loss, finished)

    def _ask_the_player(self, seat: Seat, played: int) -> None:
        """This keeps their luck and memory in step. Only a changed strategy departs."""
        move = self._use(_REAL).ask()
        if move != played:
            for other in self._unpriced.keys() - {seat}:
                self._price(other, self._finish(other, move))

    def _price(self, seat: Seat, after_played: float) -> None:
        if last := self._unpriced.pop(seat, None):
            self.departures.append(last._replace(cost=last.cost - after_played))

    def _finish(self, seat: Seat, move: int) -> float:
        """The seat's margin if the round went on from this move, with the judge in that seat."""
        state, play, address = self._state, advance.call, ctypes.addressof(self._state)
        saved = bytes(self._memory[: _MOVES_START + _MOVE_BYTES * state.move_count])
        lineups = [_JUDGES if each == seat else _REAL for each in range(state.players)]
        for each, lineup in enumerate(lineups):
            state.policies[each] = self._casts[lineup].policies[each]
        if self._has_python:
            self._match.reseat(lineups, [self._twin(*each) for each in enumerate(lineups)])
        self._streams[seat][:] = self._judges_streams[seat]
        try:
            while play(address, move) == NEEDS_CHOICE:
                move = self._match.ask()
        finally:
            state.lineup = lineups[state.seat]  # who is to blame, if that failed
        result = margin(state, seat)
        self._memory[: len(saved)] = saved
        return result

    def _twin(self, seat: Seat, lineup: int) -> Any:
        instance = self._casts[lineup].instances[seat]
        try:
            return None if instance is None else self._match.copy_instance(instance)
        except Exception as error:
            self._state.lineup, self._state.hooked_seat = lineup, seat + 1
            raise RunError(
                f"review could not copy it, to try another move: {error}. Keep such objects "
                "outside the instance, or define __deepcopy__."
            ) from None
