"""A game's steps as scenes, with whatever the viewer did not see left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mtsim.analysis.teams import team_sums
from mtsim.engine import journal
from mtsim.engine.codes import bits_of
from mtsim.engine.deal import dealt_tile
from mtsim.engine.doubles import open_doubles
from mtsim.engine.words import effects_of
from mtsim.game.state import GameState
from mtsim.rules.effects import Effect, unpacked
from mtsim.rules.switches import option
from mtsim.rules.tiles import MEXICAN, NONE, Seat, Word
from mtsim.strategy.move import Action, decoder_of, read_actions
from mtsim.strategy.observation.snapshots import as_seen_by
from mtsim.strategy.wording import Names


class Laid(NamedTuple):
    """A tile on a train, the way round that it lies."""

    near: int
    far: int
    is_wild: bool

    def __str__(self) -> str:
        ends = f"{self.near}-{self.far}"
        return f"wild:{ends}" if self.is_wild else ends


class Player(NamedTuple):
    #: A hidden tile is `NONE`.
    hand: tuple[int, ...]
    total: int
    has_marker: bool
    skips: int
    owes: int


class Event(NamedTuple):
    action: Action
    #: Its row in the round's turn log.
    step: int
    turn: int
    #: How many legal moves there were; 0 if the player had no say, or their hand is hidden.
    choices: int
    #: Whether a tile changed hands in `action.got`, which may itself be hidden.
    has_got: bool
    #: The tiles left to draw, as its row has them.
    boneyard: int
    #: Those of a word that is played.
    effects: tuple[Effect, ...]


class Scene(NamedTuple):
    """A deal, a move or a lost turn, and the table afterwards. Seats are absolute."""

    events: list[Event]
    players: list[Player]
    #: By seat, and then `MEXICAN` if the rules have that train.
    trains: dict[int, tuple[Laid, ...]]
    open_doubles: tuple[int, ...]
    direction: int
    boneyard: int


class ToldRound(NamedTuple):
    number: int
    engine: int
    dealt: list[tuple[int, ...]]
    scenes: list[Scene]
    #: Empty if the round was left unfinished.
    scores: tuple[int, ...]
    #: A seat, or `NONE` if the round was blocked.
    went_out: int


class Mark(NamedTuple):
    """What a review says of a costly move."""

    cost: float
    verdict: str
    advice: str
    #: The better move's tile, the tile that it gives, and its train or target. Any may be `NONE`.
    tile: int
    gift: int
    aim: int


@dataclass(frozen=True)
class Replay:
    title: str
    #: The strategy in each seat.
    labels: list[str]
    notes: list[str]
    #: Those to show, out of `round_count`.
    rounds: list[ToldRound]
    round_count: int
    totals: tuple[int, ...]
    partners: bool = False
    is_unfinished: bool = False
    #: By round and step, in a review.
    marks: dict[tuple[int, int], Mark] | None = None

    @property
    def team_totals(self) -> list[int]:
        return [*map(int, team_sums(np.array(self.totals), self.partners))]

    @property
    def winners(self) -> list[int]:
        lowest = None if self.is_unfinished else min(self.team_totals)
        return [seat for seat, total in enumerate(self.team_totals) if total == lowest]

    def name(self, seat: int) -> str:
        return f"{self.labels[seat]} (seat {seat})"

    @cached_property
    def names(self) -> Names:
        seats = [self.name(seat) for seat in range(len(self.labels))]
        return Names(seats, "themselves", "their own train", "the train of {}")


_NO_MEXICAN = option("mexican_opens", "never")


def stage(steps: Iterable[GameState], viewer: Seat | None) -> list[ToldRound]:
    """The rounds as `viewer` saw them; for None, with every tile shown."""
    rounds: list[ToldRound] = []
    scenes: list[Scene] = []
    shown = 0
    for state in steps:
        scene = scene_after(state, shown, scenes, viewer)
        scenes += _with_lost_turns_apart(scene) if scenes else [scene]
        shown = state.event_count
        if state.is_round_over:
            rounds.append(_finished(state, scenes, viewer))
            scenes, shown = [], 0
    if scenes:
        rounds.append(_finished(state, scenes, viewer)._replace(scores=(), went_out=NONE))
    return rounds


def scene_after(state: GameState, shown: int, earlier: list[Scene], viewer: Seat | None) -> Scene:
    """The table now, with the round's events from number `shown` on."""
    events = [_event(state, index, viewer) for index in range(shown, state.event_count)]
    return _scene(state, events, earlier, viewer)


def _finished(state: GameState, scenes: list[Scene], viewer: Seat | None) -> ToldRound:
    seats, places = range(state.players), range(state.rules.hand_size)
    tiles = decoder_of(state).tiles
    dealt = [
        _as_seen(tuple(tiles[dealt_tile(state, seat, place)] for place in places), seat, viewer)
        for seat in seats
    ]
    scores = tuple(state.hands[seat].points for seat in seats)
    return ToldRound(state.round, state.engine, dealt, scenes, scores, state.winner)


def _as_seen(hand: tuple[int, ...], seat: Seat, viewer: Seat | None) -> tuple[int, ...]:
    return hand if viewer in (None, seat) else (NONE,) * len(hand)


def _event(state: GameState, index: int, viewer: Seat | None) -> Event:
    event, stats = state.events[index], state.event_stats[index]
    shown = event if viewer is None else as_seen_by(state, event, viewer)
    action, seen = read_actions(state, [event, shown])
    choices = bits_of(stats, journal.CHOICES) if viewer in (None, action.seat) else 0
    turn, boneyard = bits_of(stats, journal.TURN_NUMBER), bits_of(stats, journal.BONEYARD)
    effects = unpacked(effects_of(state, event))
    return Event(seen, index, turn, choices, action.got != NONE, boneyard, effects)


def _scene(
    state: GameState, events: list[Event], earlier: list[Scene], viewer: Seat | None
) -> Scene:
    players = [
        Player(
            _as_seen(state.tiles_of(seat), seat, viewer),
            state.totals[seat],
            bool(state.marked >> seat & 1),
            state.skips[seat],
            state.owes[seat],
        )
        for seat in range(state.players)
    ]
    shared = () if state.rules.mexican_opens == _NO_MEXICAN else (MEXICAN,)
    trains = {train: _train(state, train, earlier) for train in (*range(state.players), *shared)}
    # Once the round is over, nobody has to cover anything.
    opened = 0 if state.is_round_over else open_doubles(state)
    doubles = tuple(train for train in trains if opened >> train & 1)
    return Scene(events, players, trains, doubles, state.direction, state.boneyard)


def _train(state: GameState, train: Seat, earlier: list[Scene]) -> tuple[Laid, ...]:
    """The engine knows which way only the last tile lies, but no other tile ever moves."""
    if not state.lengths[train]:
        return ()
    is_wild = state.laid[state.last_laid[train]] == Word.WILD
    last = Laid(state.inner[train], state.ends[train], is_wild)
    return (*earlier[-1].trains[train][: state.lengths[train] - 1], last)


def _with_lost_turns_apart(scene: Scene) -> list[Scene]:
    """The engine runs on through skipped turns, but a reader wants to see each Skip lie first."""
    *earlier, last = scene.events
    if last.action.action != "skipped" or not earlier:
        return [scene]
    players = [
        player._replace(skips=player.skips + (seat == last.action.seat))
        for seat, player in enumerate(scene.players)
    ]
    before = scene._replace(events=earlier, players=players)
    return [*_with_lost_turns_apart(before), scene._replace(events=[last])]
