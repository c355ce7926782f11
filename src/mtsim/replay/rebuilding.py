"""Feeding a game's logged moves to the engine, and noting the table after each."""

from collections.abc import Mapping, Sequence
from typing import Any

from mtsim.engine import journal
from mtsim.engine.codes import bits_of
from mtsim.engine.deal import dealt_tile
from mtsim.engine.state import ROUND_OVER
from mtsim.errors import InputError
from mtsim.manual.game import Game
from mtsim.replay.scenes import Event, Laid, Player, Round, Scene
from mtsim.rules.tiles import MEXICAN, NONE, TILES, Word, is_word, parse_tile, tile_name
from mtsim.store.layout import MEXICAN_IN_LOG
from mtsim.store.manifest import Manifest
from mtsim.strategy.move import Action, Kind, Move, read_action

Row = Mapping[str, Any]


class Disagreement(Exception):
    """The engine did not do what the log says. Its text names the place."""


def rebuild(
    manifest: Manifest, number: int, turns: Sequence[Row], viewer: int | None
) -> list[Round]:
    """The game's rounds as `viewer` saw them; for None, with every tile shown."""
    game = _WatchedGame(manifest, number, viewer)
    while not game.over and len(game.log) < len(turns):
        try:
            game.play(_move_in(turns[len(game.log)], game))
        except InputError:
            break
        game.note_scene()
    for played, logged in zip(game.log, turns, strict=False):
        if not played.items() <= logged.items():
            raise Disagreement(f"round {played['round']}, turn {played['turn']}")
    if not game.over or len(game.log) != len(turns):
        raise Disagreement(f"round {game.round}, turn {game.log[-1]['turn'] if game.log else 1}")
    return [
        Round(
            round, ended.engine, game.dealt[round], game.scenes[round], ended.scores, ended.went_out
        )
        for round, ended in enumerate(game.rounds, start=1)
    ]


def _move_in(row: Row, game: Game) -> Move:
    def number(column: str) -> int:
        return NONE if row[column] is None else int(row[column])

    def seat(column: str) -> int:
        special = {NONE: NONE, MEXICAN_IN_LOG: MEXICAN}
        return special.get(number(column), (number(column) - game.seat) % game.players)

    if row["action"] not in ("place", "word"):
        return Move(Kind.PASS)
    tile = parse_tile(str(row["tile"]))
    return Move(
        Kind[Word(tile).name] if is_word(tile) else Kind.PLACE,
        tile,
        train=seat("train"),
        far=number("far"),
        target=seat("target"),
        direction=number("direction"),
        gave=parse_tile(row["gave"]) if row["gave"] else NONE,
    )


def _as_logged(action: Action) -> dict[str, object]:
    row: dict[str, object] = {"action": action.action}
    for column in ("seat", "tile", "train", "far", "target", "direction", "gave", "got"):
        value, is_tile = getattr(action, column), column in ("tile", "gave", "got")
        row[column] = None if value == NONE else tile_name(value) if is_tile else value
    return row | {"train": MEXICAN_IN_LOG} if action.train == MEXICAN else row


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


class _WatchedGame(Game):
    def __init__(self, manifest: Manifest, number: int, viewer: int | None) -> None:
        #: The turn log's rows so far, with nothing hidden.
        self.log: list[dict[str, object]] = []
        self.dealt: dict[int, list[tuple[int, ...]]] = {}
        self.scenes: dict[int, list[Scene]] = {}
        self._viewer = viewer
        self._noted_events = 0
        super().__init__(manifest.players, manifest.seed, rules=manifest.rules, number=number)

    def _deal(self) -> None:
        self.note_scene()  # the last chance to see the round that has ended
        super()._deal()
        state, self._noted_events = self._state, 0
        places = range(state.rules.hand_size)
        self.dealt[self.round] = [
            self._as_seen(seat, tuple(TILES[dealt_tile(state, seat, place)] for place in places))
            for seat in range(self.players)
        ]
        self.scenes[self.round] = [self._scene()]

    def note_scene(self) -> None:
        if self._state.event_count > self._noted_events:
            self.scenes[self.round] += _with_lost_turns_apart(self._scene())

    def _scene(self) -> Scene:
        state = self._state
        events = [self._event(index) for index in range(self._noted_events, state.event_count)]
        self._noted_events = state.event_count
        players = [
            Player(
                self._as_seen(seat, hand), total, bool(state.marked >> seat & 1), state.skips[seat]
            )
            for seat, (hand, total) in enumerate(zip(self.hands, self.scores, strict=True))
        ]
        trains = {train: self._train(train) for train in (*range(self.players), MEXICAN)}
        # Once the round is over, nobody has to cover anything.
        open_double = NONE if state.phase == ROUND_OVER else state.open_double
        return Scene(events, players, trains, open_double, state.direction, state.boneyard)

    def _event(self, index: int) -> Event:
        state, event, aftermath = (
            self._state,
            self._state.events[index],
            self._state.aftermaths[index],
        )
        turn, choices = bits_of(aftermath, journal.TURN_NUMBER), bits_of(aftermath, journal.CHOICES)
        action = read_action(state, event, relative=False)
        self.log.append(_as_logged(action) | {"round": self.round, "turn": turn})
        got_a_tile = action.got != NONE
        if self._viewer not in (None, action.seat):
            choices = 0
        if self._viewer is not None:
            action = read_action(state, journal.as_seen_by(state, event, self._viewer), False)
        return Event(action, turn, choices, got_a_tile)

    def _as_seen(self, seat: int, hand: tuple[int, ...]) -> tuple[int, ...]:
        return hand if self._viewer in (None, seat) else (NONE,) * len(hand)

    def _train(self, train: int) -> tuple[Laid, ...]:
        """The engine knows which way only the last tile lies, but no other tile ever moves."""
        state = self._state
        if not state.lengths[train]:
            return ()
        earlier = self.scenes[self.round][-1].trains[train][: state.lengths[train] - 1]
        is_wild = state.laid[state.last_laid[train]] == Word.WILD
        return (*earlier, Laid(state.inner[train], state.ends[train], is_wild))
