"""A game's steps as scenes, with whatever the viewer did not see left out."""

from collections.abc import Iterable

from mtsim.engine import journal
from mtsim.engine.codes import bits_of
from mtsim.engine.deal import dealt_tile
from mtsim.engine.hands import list_hand
from mtsim.engine.state import ROUND_OVER
from mtsim.replay.scenes import Event, Laid, Player, Scene, ToldRound
from mtsim.rules.switches import option
from mtsim.rules.tiles import MEXICAN, NONE, TILES, Seat, Word
from mtsim.strategy.move import read_action
from mtsim.strategy.sheet import listed_tiles
from mtsim.strategy.sight.snapshots import as_seen_by
from mtsim.strategy.sight.workspace import Workspace

_NO_MEXICAN = option("mexican_opens", "never")


def stage(steps: Iterable[Workspace], viewer: Seat | None) -> list[ToldRound]:
    """The rounds as `viewer` saw them; for None, with every tile shown."""
    rounds: list[ToldRound] = []
    scenes: list[Scene] = []
    shown = 0
    for state in steps:
        scene = scene_after(state, shown, scenes, viewer)
        scenes += _with_lost_turns_apart(scene) if scenes else [scene]
        shown = state.event_count
        if state.phase == ROUND_OVER:
            rounds.append(_finished(state, scenes, viewer))
            scenes, shown = [], 0
    if scenes:
        rounds.append(_finished(state, scenes, viewer)._replace(scores=(), went_out=NONE))
    return rounds


def scene_after(state: Workspace, shown: int, earlier: list[Scene], viewer: Seat | None) -> Scene:
    """The table now, with the round's events from number `shown` on."""
    events = [_event(state, index, viewer) for index in range(shown, state.event_count)]
    return _scene(state, events, earlier, viewer)


def _finished(state: Workspace, scenes: list[Scene], viewer: Seat | None) -> ToldRound:
    seats, places = range(state.players), range(state.rules.hand_size)
    dealt = [
        _as_seen(tuple(TILES[dealt_tile(state, seat, place)] for place in places), seat, viewer)
        for seat in seats
    ]
    scores = tuple(state.hands[seat].points for seat in seats)
    return ToldRound(state.round, state.engine, dealt, scenes, scores, state.winner)


def _as_seen(hand: tuple[int, ...], seat: Seat, viewer: Seat | None) -> tuple[int, ...]:
    return hand if viewer in (None, seat) else (NONE,) * len(hand)


def _event(state: Workspace, index: int, viewer: Seat | None) -> Event:
    event, aftermath = state.events[index], state.aftermaths[index]
    action = read_action(state, event)
    choices = bits_of(aftermath, journal.CHOICES) if viewer in (None, action.seat) else 0
    seen = action if viewer is None else read_action(state, as_seen_by(state, event, viewer))
    turn = bits_of(aftermath, journal.TURN_NUMBER)
    return Event(seen, index, turn, choices, action.got != NONE)


def _scene(
    state: Workspace, events: list[Event], earlier: list[Scene], viewer: Seat | None
) -> Scene:
    players = [
        Player(
            _as_seen(listed_tiles(list_hand, state, state.hands[seat]), seat, viewer),
            state.totals[seat],
            bool(state.marked >> seat & 1),
            state.skips[seat],
        )
        for seat in range(state.players)
    ]
    shared = () if state.rules.mexican_opens == _NO_MEXICAN else (MEXICAN,)
    trains = {train: _train(state, train, earlier) for train in (*range(state.players), *shared)}
    # Once the round is over, nobody has to cover anything.
    open_double = NONE if state.phase == ROUND_OVER else state.open_double
    return Scene(events, players, trains, open_double, state.direction, state.boneyard)


def _train(state: Workspace, train: Seat, earlier: list[Scene]) -> tuple[Laid, ...]:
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
