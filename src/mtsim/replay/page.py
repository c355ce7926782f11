"""A replay as one self-contained page."""

from collections.abc import Iterator
from typing import Any

import jinja2

from mtsim.messages import counted
from mtsim.replay import wording
from mtsim.replay.scenes import Replay, Round, Scene
from mtsim.rules.tiles import MEXICAN, NONE, tile_name

_FACE_DOWN = "?"


def as_page(replay: Replay) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    rounds = [list(_changes(replay, round)) for round in replay.rounds]
    return templates.get_template("page.html").render(replay=replay, rounds=rounds)


def _changes(replay: Replay, round: Round) -> Iterator[dict[str, Any]]:
    """Each step holds only what differs from the one before, which keeps the page small."""
    before: dict[str, Any] = {}
    for scene in round.scenes:
        step = _step(replay, round, scene)
        yield {key: value for key, value in step.items() if before.get(key) != value}
        before = step


def _step(replay: Replay, round: Round, scene: Scene) -> dict[str, Any]:
    def row(train: int) -> int:
        return len(scene.players) if train == MEXICAN else train

    is_deal, is_end = scene is round.scenes[0], scene is round.scenes[-1]
    lines = [wording.sentence(replay, scene, event) for event in scene.events]
    if is_deal:
        hunts = sum(event.action.action == "hunt" for event in scene.events)
        lines[:hunts] = [f"The hunt takes {counted(hunts, 'draw')}."] * (hunts > 0)
        lines.insert(0, wording.opening(round))
    if is_end:
        lines.append(wording.ending(replay, round))
        lines += [wording.outcome(replay)] * (round.number == replay.round_count)
    event = scene.events[-1 if is_deal else 0] if scene.events else None
    step = {
        "lines": lines,
        "when": f"Turn {event.turn}" if event and not is_deal else "Deal",
        "actor": event.action.seat if event else NONE,
        "engine": round.engine,
        "openDouble": row(scene.open_double),
        "direction": wording.direction_name(scene),
        "boneyard": scene.boneyard,
        "scores": round.scores if is_end else (),
    }
    for train, tiles in scene.trains.items():
        step[f"train{row(train)}"] = list(map(str, tiles))
    for seat, player in enumerate(scene.players):
        step[f"hand{seat}"] = [
            _FACE_DOWN if tile == NONE else tile_name(tile) for tile in player.hand
        ]
        step[f"seat{seat}"] = [player.total, player.has_marker, player.skips]
    return step
