"""The replay's sentences, and a move's text, as they are said to the person."""

import itertools
import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from mtsim._util.messages import counted
from mtsim.experiments.play.interactive import YOU
from mtsim.experiments.replay import text as wording
from mtsim.experiments.replay.scenes import Event, Replay, Scene

_LONGEST_LABEL = 14
_ABOUT_YOU = {
    "the train of you": "your train",
    "on you, who draws": "on you, and you draw",
    "my train": "your train",
    "myself": "yourself",
    "its": "your",
    "it could": "you could",
    "to the left": "down the list",
    "to the right": "up the list",
}
_BY_YOU = {"their own": "your", "their": "your", "on you": "on yourself"}
_FIRST_VERB = re.compile(r"^(pass|\w+?)(?:(?<=pass)es|s)\b")


def _reworded(text: str, changes: dict[str, str]) -> str:
    for old, new in changes.items():
        text = re.sub(rf"\b{old}\b", new, text)
    return text


class Narrator(Replay):
    """A replay with no rounds of its own, which calls seat 0 "you"."""

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Narrator":
        short = [
            set_cell_size(label, _LONGEST_LABEL - 1) + "~"
            if cell_len(label) > _LONGEST_LABEL
            else label
            for label in labels
        ]
        return cls("", short, [], [], 0, ())

    def name(self, seat: int) -> str:
        return "you" if seat == YOU else f"{self.labels[seat]} {seat}"

    def addressed(self, text: object) -> str:
        """A move, a kind of choice, or anything else that is worded for a strategy."""
        said = _reworded(str(text), _ABOUT_YOU)
        return re.sub(r"opponent (\d)", lambda seat: self.name(int(seat[1])), said)

    def news(self, scenes: Sequence[Scene]) -> Iterator[str]:
        """A sentence for each turn, and one for the whole hunt."""
        told = [(scene, event) for scene in scenes for event in scene.events]
        if hunt := [event.action for _, event in told if event.action.action == "hunt"]:
            mine = tuple(action.tile for action in hunt if action.seat == YOU)
            drawn = f" You draw {wording.hand_text(mine)}." if mine else ""
            yield f"The hunt for the engine takes {counted(len(hunt), 'tile')}.{drawn}"
        turns = itertools.groupby(told[len(hunt) :], key=lambda pair: pair[1].action.seat)
        for seat, turn in turns:
            deeds = "; then ".join(self._deed(scene, event) for scene, event in turn)
            yield f"{'You' if seat == YOU else self.name(seat)} {deeds}."

    def _deed(self, scene: Scene, event: Event) -> str:
        sentence = wording.sentence(self, scene, event._replace(choices=0))
        deed = sentence.removeprefix(f"{self.name(event.action.seat)} ").removesuffix(".")
        deed = re.sub(r"the train of (.+? \d)\b", r"\1's train", _reworded(deed, _ABOUT_YOU))
        return (
            _FIRST_VERB.sub(r"\1", _reworded(deed, _BY_YOU)) if event.action.seat == YOU else deed
        )
