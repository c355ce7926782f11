"""The sentences of a replay, in a player's words."""

import re
from collections.abc import Iterable

from mtsim.base.messages import counted, in_words
from mtsim.replay.scenes import Event, Replay, Scene, ToldRound
from mtsim.rules.tiles import MEXICAN, NONE, Word, is_word, tile_name


def sentence(replay: Replay, scene: Scene, event: Event) -> str:
    choices = f" [{event.choices} choices]" if event.choices > 1 else ""
    return f"{replay.name(event.action.seat)} {_deed(replay, scene, event)}.{choices}"


def opening(round: ToldRound) -> str:
    return f"Round {round.number}: the engine is {round.engine}-{round.engine}."


def ending(replay: Replay, round: ToldRound) -> str:
    if not round.scores:
        return "Play stops here."
    if round.went_out == NONE:
        return "The boneyard is empty and nobody can play: the round is blocked."
    return f"{replay.name(round.went_out)} goes out."


def outcome(replay: Replay) -> str:
    if replay.is_unfinished:
        return "The game is unfinished, so nobody wins."
    winners = [replay.name(seat) for seat in replay.winners]
    verb = "wins the game" if len(winners) == 1 else "share the win"
    return f"{in_words(winners)} {verb} with {counted(min(replay.totals), 'point')}."


def by_seat_number(text: str, seat: int, players: int) -> str:
    """A move or a position of this seat's, with each opponent named by their seat at the table."""
    text = re.sub(r"opponent (\d)", lambda n: f"seat {(seat + int(n[1])) % players}", text)
    return text.replace("myself", "itself").replace("my train", "its own train")


def hand_text(hand: tuple[int, ...]) -> str:
    return counted(len(hand), "tile") if NONE in hand else listed(map(_tile, hand))


def listed(items: Iterable[object]) -> str:
    return " ".join(map(str, items)) or "nothing"


def _tile(tile: int) -> str:
    if tile == NONE:
        return "a tile"
    return tile_name(tile).title() if is_word(tile) else tile_name(tile)


def _train(replay: Replay, train: int, actor: int) -> str:
    names = {MEXICAN: "the Mexican train", actor: "their own train"}
    return names.get(train) or f"the train of {replay.name(train)}"


def _deed(replay: Replay, scene: Scene, event: Event) -> str:
    action = event.action
    if action.action == "word":
        return f"plays {_tile(action.tile)}{_effect(replay, scene, event)}"
    if action.action == "place":
        tile = _tile(action.tile)
        if action.tile == Word.WILD:
            tile += f" as {action.near}-{action.far}"
        train = _train(replay, action.train, action.seat)
        end = f"leaving {action.far}" if scene.open_double == NONE else "a double to be covered"
        return f"plays {tile} on {train}, {end}"
    return {
        "hunt": f"draws {_tile(action.tile)}, looking for the engine",
        "open": f"puts the engine, {_tile(action.tile)}, on the hub",
        "draw": f"draws {_tile(action.tile)}",
        "mark": "passes, with their marker up",
        "pass": "adds nothing" if scene.open_double == NONE else "leaves the double uncovered",
        "skipped": "loses the turn to a Skip",
    }[action.action]


def _effect(replay: Replay, scene: Scene, event: Event) -> str:
    action = event.action
    seats = range(len(scene.players))
    if action.tile == Word.REVERSE:
        order = (str((action.seat + scene.direction * (step + 1)) % len(seats)) for step in seats)
        return f": the order of play is now seats {in_words(order)}"
    if action.tile == Word.DERAIL:
        return _derailment([seat for seat in seats if scene.trains[seat]], action.direction)
    if action.target == NONE:
        return " as their last tile"
    if action.tile == Word.TWIST:
        end = scene.trains[action.target][-1].far
        return f" on {_train(replay, action.target, action.seat)}, which now ends in {end}"
    target = replay.name(action.target)
    if action.tile == Word.TRADE:
        return f" with {target}, giving {_tile(action.gave)} and taking {_tile(action.got)}"
    if action.tile == Word.DRAW:
        if not event.got_a_tile:
            return f" on {target}, but the boneyard is empty"
        return f" on {target}, who draws {_tile(action.got)}"
    return f" on {target}"


def _derailment(started: list[int], direction: int) -> str:
    """By seat, since a replay has no round table at which to see what "left" means."""
    if len(started) <= 1:
        return ", to no effect: fewer than two personal trains are started"
    moves = (
        f"{seat} to {started[(place + direction) % len(started)]}"
        for place, seat in enumerate(started)
    )
    return f": the trains' last tiles move from seat {in_words(moves)}"
