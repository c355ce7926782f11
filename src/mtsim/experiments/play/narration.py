"""The game as it is told to the person."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from mtsim._util.messages import counted
from mtsim.experiments.play.interactive import YOU
from mtsim.experiments.replay.actions import describe, describe_gains, subject
from mtsim.experiments.replay.scenes import Event, Scene
from mtsim.strategy.wording import Names, hand_text

_LONGEST_LABEL = 14


def names_for(labels: Sequence[str]) -> Names:
    """Call each opponent by a short label and a seat number, and the person "you"."""
    short = (
        set_cell_size(label, _LONGEST_LABEL - 1) + "~"
        if cell_len(label) > _LONGEST_LABEL
        else label
        for label in labels
    )
    seats = [f"{label} {seat}" for seat, label in enumerate(short)]
    return Names(
        seats, "themselves", "their own train", "{}'s train", "down the list", "up the list", YOU
    )


def news(scenes: Sequence[Scene], names: Names) -> Iterator[str]:
    """A sentence for each turn, and one for the whole hunt."""
    told = [(scene, event) for scene in scenes for event in scene.events]
    if hunt := [event.action for _, event in told if event.action.action == "hunt"]:
        mine = tuple(action.tile for action in hunt if action.seat == YOU)
        drawn = f" You draw {hand_text(mine)}." if mine else ""
        yield f"The hunt for the engine takes {counted(len(hunt), 'tile')}.{drawn}"
    for seat, turn in itertools.groupby(told[len(hunt) :], key=lambda pair: pair[1].action.seat):
        yield f"{subject(seat, names)} {'; then '.join(_deeds(turn, names))}."


def _deeds(told: Iterable[tuple[Scene, Event]], names: Names) -> Iterator[str]:
    """A phrase for each action, and one for tiles that come from one place together."""

    def source(pair: tuple[Scene, Event]) -> tuple[bool, int]:
        return pair[1].action.action == "gain", pair[1].action.target

    for (is_gain, _), pairs in itertools.groupby(told, key=source):
        if is_gain:
            yield describe_gains([event.action for _, event in pairs], names)
        else:
            yield from (describe(event, scene, names) for scene, event in pairs)
