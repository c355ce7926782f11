"""A replay as plain text."""

import itertools
from collections.abc import Iterable, Iterator

from mtsim._util.messages import counted, in_words
from mtsim._util.terminal import printable
from mtsim.experiments.replay.actions import describe, describe_ending
from mtsim.experiments.replay.scenes import Event, Replay, Scene, ToldRound
from mtsim.rules.tiles import MEXICAN
from mtsim.strategy.wording import hand_text


def sentence(replay: Replay, scene: Scene, event: Event) -> str:
    choices = f" [{event.choices} choices]" if event.choices > 1 else ""
    return f"{replay.name(event.action.seat)} {describe(event, scene, replay.names)}.{choices}"


def opening(round: ToldRound) -> str:
    return f"Round {round.number}: the engine is {round.engine}-{round.engine}."


def ending(replay: Replay, round: ToldRound) -> str:
    return describe_ending(round.went_out, replay.names) if round.scores else "Play stops here."


def outcome(replay: Replay) -> str:
    if replay.is_unfinished:
        return "The game is unfinished, so nobody wins."
    winners = [replay.name(seat) for seat in replay.winners]
    verb = "wins the game" if len(winners) == 1 else "share the win"
    if replay.partners and len(winners) == 2:
        verb = "win the game as partners"
    return f"{in_words(winners)} {verb} with {counted(min(replay.team_totals), 'point')}."


def listed(items: Iterable[object]) -> str:
    return " ".join(map(str, items)) or "nothing"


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
        heading, pairs = f"Turn {turn}" if turn else "Hunt", list(group)
        for scene, event in pairs:
            step = f" (step {event.step})" if event.choices > 1 else ""
            yield _line(sentence(replay, scene, event) + step, heading)
            heading = ""
        if turn and event.action.action != "skipped":
            yield _line(f"  Hand: {hand_text(scene.players[pairs[0][1].action.seat].hand)}")
            ends = ", ".join(_end(scene, train) for train in scene.trains)
            yield _line(f"  Ends: {ends}. Boneyard: {scene.boneyard}.")
    yield from _ending(replay, round)


def _end(scene: Scene, train: int) -> str:
    tiles = scene.trains[train]
    flags = ["open double"] if train in scene.open_doubles else []
    if train != MEXICAN:
        player = scene.players[train]
        if player.has_marker:
            flags.append("marker")
        flags += ["Skip" for _ in range(player.skips)]
        flags += [f"owes {player.owes}"] if player.owes else []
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
