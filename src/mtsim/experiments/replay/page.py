"""A replay as one self-contained page."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mtsim._util.messages import counted
from mtsim.experiments.replay import text
from mtsim.experiments.replay.scenes import Mark, Replay, Scene, ToldRound
from mtsim.report.page import filled
from mtsim.rules.tiles import MEXICAN, NONE, tile_name

_FACE_DOWN = "?"
#: How much of each end of a long label is kept.
_END_LETTERS = 18


def as_page(replay: Replay) -> bytes:
    names = _short_names(replay.labels)
    key = [f"{name} is {label}" for label, name in names.items() if name != label]
    replay = dataclasses.replace(
        replay, labels=[names[label] for label in replay.labels], notes=[*replay.notes, *key]
    )
    rounds = [list(_changes(replay, round)) for round in replay.rounds]
    costliest = sorted((replay.marks or {}).items(), key=lambda pair: -pair[1].cost)
    page = filled(
        "experiments/replay/replay.html",
        replay=replay,
        rounds=rounds,
        outcome=text.outcome(replay),
        costliest=costliest,
    )
    return f"{page}\n".encode(errors="replace")


def _short_names(labels: list[str]) -> dict[str, str]:
    """A name for each label that leaves room for the table, and is like no other."""
    names = {label: label for label in sorted(labels)}
    for label in names:
        if len(label) > 2 * _END_LETTERS + 1:
            names[label] = f"{label[:_END_LETTERS]}…{label[-_END_LETTERS:]}"
    repeats = Counter(names.values())
    return {
        label: f"{name} #{number}" if repeats[name] > 1 else name
        for number, (label, name) in enumerate(names.items(), start=1)
    }


def _changes(replay: Replay, round: ToldRound) -> Iterator[dict[str, Any]]:
    """The page's steps. Each holds only what differs from the one before, to keep it small."""
    before: dict[str, Any] = {}
    for scene in round.scenes:
        step = _step(replay, round, scene)
        if replay.marks is not None:
            mark = replay.marks.get((round.number, step["step"])) if scene.events else None
            step["mark"] = _drawn(mark, len(scene.players)) if mark else False
        yield {key: value for key, value in step.items() if before.get(key) != value}
        before = step


def _drawn(mark: Mark, players: int) -> dict[str, Any]:
    tile, gift = ("" if each == NONE else tile_name(each) for each in (mark.tile, mark.gift))
    aim = players if mark.aim == MEXICAN else mark.aim
    return mark._asdict() | {"tile": tile, "gift": gift, "aim": aim}


def _step(replay: Replay, round: ToldRound, scene: Scene) -> dict[str, Any]:
    def row(train: int) -> int:
        return len(scene.players) if train == MEXICAN else train

    is_deal, is_end = scene is round.scenes[0], scene is round.scenes[-1]
    is_game_over = is_end and round.number == replay.round_count
    lines = [text.sentence(replay, scene, event) for event in scene.events]
    if is_deal:
        hunts = sum(event.action.action == "hunt" for event in scene.events)
        if hunts:
            lines[:hunts] = [f"The hunt takes {counted(hunts, 'draw')}."]
        lines.insert(0, text.opening(round))
    if is_end:
        lines.append(text.ending(replay, round))
    if is_game_over:
        lines.append(text.outcome(replay))
    event = scene.events[-1 if is_deal else 0] if scene.events else None
    step = {
        "lines": lines,
        "step": event.step if event and not is_deal else NONE,
        "when": f"Step {event.step}" if event and not is_deal else "Deal",
        "actor": event.action.seat if event else NONE,
        "engine": round.engine,
        "openDoubles": list(map(row, scene.open_doubles)),
        "direction": "↓ down the page" if scene.direction == 1 else "↑ up the page",
        "boneyard": scene.boneyard,
        "scores": round.scores if is_end else (),
        "winners": replay.winners if is_game_over else (),
    }
    for train, tiles in scene.trains.items():
        step[f"train{row(train)}"] = list(map(str, tiles))
    for seat, player in enumerate(scene.players):
        step[f"hand{seat}"] = [
            _FACE_DOWN if tile == NONE else tile_name(tile) for tile in player.hand
        ]
        step[f"seat{seat}"] = [player.total, player.has_marker, player.skips, player.owes]
    return step
