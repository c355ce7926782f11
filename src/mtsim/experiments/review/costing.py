"""The work behind `review RUN`: following logged games, and letting the judge finish their rounds.

A choice costs the margin of the round finished after the judge's move, less that after the move
played, with the judge in that seat from then on. The second round is the logged one for as long as
nobody at its table would depart from the log. So it is played out only from the next departure,
where it is usually the first round of the next choice, and half of the work is saved.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtsim.engine.loop import DEALT, NEEDS_CHOICE
from mtsim.experiments.review.judges import appraisal_of, appraise
from mtsim.experiments.review.kinds import kind_of
from mtsim.game.config import MatchConfig
from mtsim.game.following import CHOICES, GameLog, follow
from mtsim.game.match import Match
from mtsim.rules.tiles import Seat
from mtsim.store.layout import Chunk
from mtsim.strategy.observation.engine_setup import connect
from mtsim.strategy.observation.sampling import margin

_REAL, _JUDGES = range(2)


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
    logs: Mapping[int, GameLog]
    #: By game, the entrant in each seat.
    seatings: Mapping[int, Sequence[int]]
    reviewed: frozenset[int]
    most_games: int = 1_000
    tables: Sequence[str] = ("games",)

    def perform(self, match: Match, steps: Iterable[Chunk]) -> list[Departure]:
        table = _Pricer(match, self)
        for game in (game for step in steps for game in range(*step)):
            if self.reviewed.intersection(self.seatings[game]):
                with match.playing():
                    table.follow(game)
        return table.departures


class _Pricer:
    """Follows logged games, with the judge and the real players both kept in step."""

    def __init__(self, match: Match, work: Costing) -> None:
        self.departures: list[Departure] = []
        self._match, self._work, self._state = match, work, match.state
        connect(match.state)
        self._appraisal = appraisal_of(work.lineups[_JUDGES].entrants[0])
        self._streams = [memoryview(stream).cast("B") for stream in match.state.rngs]
        #: Each seat's last departure, with the first of its two margins for a cost.
        self._unpriced: dict[Seat, Departure] = {}

    def follow(self, game: int) -> None:
        match, state, seating = self._match, self._state, self._work.seatings[game]
        seats = [seat for seat, each in enumerate(seating) if each in self._work.reviewed]
        self._real, self._judges = (match.begin(game, each, seating) for each in (_REAL, _JUDGES))
        for status, played in follow(state, self._work.logs[game], CHOICES):
            if status == NEEDS_CHOICE:
                if state.seat in seats:
                    self._judge(played)
                self._ask_the_player(played)
                continue
            if status == DEALT:
                # The judge has the luck that it would have had in each seat, apart from the seat's.
                self._judges_streams = [bytes(rng) for rng in self._streams]
            for seat in list(self._unpriced):
                self._price(seat, margin(state, seat))
            for players in (self._judges, self._real):
                match.players = players
                for seat in range(state.players):
                    self._swap_streams(seat)
                match.handle_stop(status)

    def _swap_streams(self, seat: Seat) -> None:
        stream = bytes(self._streams[seat])
        self._streams[seat][:], self._judges_streams[seat] = self._judges_streams[seat], stream

    def _judge(self, played: int) -> None:
        state, seat = self._state, self._state.seat
        self._swap_streams(seat)
        self._match.players = self._judges
        best, loss = appraise(self._match, played, self._appraisal)
        self._swap_streams(seat)
        if best != played:
            kind = kind_of(state.view(seat), state.move_of(played), state.move_of(best))
            finished = self._finish(seat, best)
            self._price(seat, finished)
            place = state.game, state.round, state.event_count, seat
            self._unpriced[seat] = Departure(*place, kind, loss, finished)

    def _ask_the_player(self, played: int) -> None:
        """Keep their luck and memory in step. Only a strategy that has changed departs."""
        self._match.players = self._real
        move = self._match.ask()
        if move != played:
            for other in self._unpriced.keys() - {self._state.seat}:
                self._price(other, self._finish(other, move))

    def _price(self, seat: Seat, after_played: float) -> None:
        if last := self._unpriced.pop(seat, None):
            self.departures.append(last._replace(cost=last.cost - after_played))

    def _finish(self, seat: Seat, move: int) -> float:
        """The seat's margin if the round went on from this move, with the judge in that seat."""
        with self._match.fork([*self._real[:seat], self._judges[seat], *self._real[seat + 1 :]]):
            self._streams[seat][:] = self._judges_streams[seat]
            self._match.finish_round(move)
            return margin(self._state, seat)
