"""A replay as sentences and as plain text."""

import itertools
import re
from collections.abc import Iterable, Iterator

from mtsim._util.messages import counted, in_words
from mtsim._util.terminal import printable
from mtsim.experiments.replay.scenes import Event, Replay, Scene, ToldRound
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


_MARGIN = len("Turn 999  ")
_KEY = "After each turn: that player's hand, and the open end of each seat's train."


def as_story(replay: Replay) -> str:
    lines = [replay.title, *replay.notes, _KEY]
    for round in replay.rounds:
        lines += ["", *_round(replay, round)]
    totals = (f"{replay.name(seat)} {total}" for seat, total in enumerate(replay.totals))
    heading = "Scores so far" if replay.is_unfinished else "Final scores"
    lines += ["", f"{heading}: {', '.join(totals)}.", outcome(replay)]
    return printable("\n".join(lines))


def _line(text: str, heading: str = "") -> str:
    return f"{heading:<{_MARGIN}}{text}"


def _round(replay: Replay, round: ToldRound) -> Iterator[str]:
    yield opening(round)
    for seat, hand in enumerate(round.dealt):
        yield _line(f"{replay.name(seat)}: {hand_text(hand)}", "" if seat else "Deal")
    told = [(scene, event) for scene in round.scenes for event in scene.events]
    for turn, group in itertools.groupby(told, key=lambda pair: pair[1].turn):
        heading = f"Turn {turn}" if turn else "Hunt"
        for scene, event in group:
            step = f" (step {event.step})" if event.choices > 1 else ""
            yield _line(sentence(replay, scene, event) + step, heading)
            heading = ""
        if turn and event.action.action != "skipped":
            yield _line(f"  Hand: {hand_text(scene.players[event.action.seat].hand)}")
            ends = ", ".join(_end(scene, train) for train in scene.trains)
            yield _line(f"  Ends: {ends}. Boneyard: {scene.boneyard}.")
    yield from _ending(replay, round)


def _end(scene: Scene, train: int) -> str:
    tiles = scene.trains[train]
    flags = ["open double"] if scene.open_double == train else []
    if train != MEXICAN:
        player = scene.players[train]
        if player.has_marker:
            flags.append("marker")
        flags += ["Skip" for _ in range(player.skips)]
    owner = "Mexican" if train == MEXICAN else f"seat {train}"
    end = f"on {tiles[-1].far}" if tiles else "empty"
    return f"{owner} {end}" + (f" ({', '.join(flags)})" if flags else "")


def _ending(replay: Replay, round: ToldRound) -> Iterator[str]:
    last = round.scenes[-1]
    yield _line(ending(replay, round), "End")
    for seat, player in enumerate(last.players):
        score = f"scores {round.scores[seat]}, for" if round.scores else "has"
        score += f" a total of {player.total}"
        yield _line(f"{replay.name(seat)} {score}")
        yield _line(f"  Hand: {hand_text(player.hand)}")
        yield _line(f"  Train: {listed(last.trains[seat])}")
    if MEXICAN in last.trains:
        yield _line(f"Mexican train: {listed(last.trains[MEXICAN])}")
