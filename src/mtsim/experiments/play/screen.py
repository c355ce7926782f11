"""The terminal, and the table as it shows it. Colour only adds to what the text already says."""

import contextlib
import importlib
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from mtsim._util.messages import counted
from mtsim._util.terminal import printable
from mtsim.analysis.teams import team_sums
from mtsim.experiments.play.interactive import YOU, InteractiveGame
from mtsim.experiments.replay.scenes import Laid, Scene
from mtsim.rules.tiles import MEXICAN, WORD_NAMES
from mtsim.strategy.view import View
from mtsim.strategy.wording import Names, hand_text

WIDTH = 80
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\0"))
_COLOURS = {
    r"(?<![\w-])\d+-\d+(?![\w-])": "cyan",
    r"\b[Yy]ou\b": "bold",
    r"\bmarker\b": "yellow",
    r"\bDOUBLE\b": "bold red",
}


class Screen:
    def __init__(self, words: Iterable[str] = WORD_NAMES) -> None:
        self._colours = _COLOURS | {rf"\b({'|'.join(map(str.capitalize, words))})s?\b": "magenta"}
        is_plain = bool(os.environ.get("NO_COLOR"))  # rich alone would keep bold and dim
        self._console = Console(file=sys.stdout, color_system=None if is_plain else "auto")
        #: Whether someone is typing, as against a script or a pipe.
        self.is_live = bool(sys.stdin and sys.stdin.isatty())

    def say(self, text: str | Text = "", style: str = "", indent: int = 0, hang: int = 0) -> None:
        """A paragraph, wrapped. `hang` indents all but its first line further."""
        whole = Text(printable(text), style) if isinstance(text, str) else text
        for pattern, colour in () if style else self._colours.items():
            whole.highlight_regex(pattern, colour)
        for number, line in enumerate(whole.wrap(self._console, WIDTH - indent - hang)):
            line.rstrip()
            line.pad_left(indent + (hang if number else 0))
            self._console.print(line, soft_wrap=True)

    def show(self, lines: Iterable[str | Text]) -> None:
        for line in lines:
            self.say(line)

    def command(self, text: str) -> None:
        """Print a command on one line, to be pasted."""
        self._console.print(Text(f"  {printable(text)}"), soft_wrap=True)

    def read(self, prompt: str) -> str:
        """A line, tidied. Raises EOFError if there are no more."""
        try:
            line = self._typed(f"{prompt} > ")
        except (EOFError, KeyboardInterrupt):
            self._console.line()
            raise
        entry = " ".join(unicodedata.normalize("NFKC", line).translate(_INVISIBLE).split())
        if not self.is_live:  # so that a transcript reads as the screen would
            shown = Text(printable(entry))
            shown.truncate(WIDTH - len(f"{prompt} > "))
            self._console.print(shown, soft_wrap=True)
        return entry.lower()

    def _typed(self, prompt: str) -> str:
        if self.is_live and self._console.is_terminal:
            with contextlib.suppress(ImportError):  # Windows' console edits lines itself
                importlib.import_module("readline")
            # Lines are edited only on the process's own standard output.
            with contextlib.redirect_stdout(sys.__stdout__):
                return input(prompt)
        self._console.print(Text(prompt, "bold"), end="", soft_wrap=True)
        if sys.stdin is None:  # closed
            raise EOFError
        return input()


_MEXICAN = "Mexican"
#: The columns of figures, the gaps, and the longest notes: "DOUBLE marker 2 Skips".
_FIXED_WIDTH = 44


def heading(view: View) -> str:
    rules = view.rules
    last = f" of at most {rules.rounds}" if rules.minutes else f" of {rules.rounds}"
    if rules.target_score:
        last = f", playing to {rules.target_score:,}"
    return f"-- Round {view.round}{last}, engine {view.engine}-{view.engine} ".ljust(WIDTH, "-")


def _headings(names: Names, view: View) -> dict[int, str]:
    """A heading for each train, padded to one width."""
    texts = {seat: names.player(seat) for seat in range(view.players)} | {MEXICAN: _MEXICAN}
    width = max(map(cell_len, texts.values()))
    if view.rules.mexican_opens == "never":
        del texts[MEXICAN]
    return {train: set_cell_size(text, width) for train, text in texts.items()}


def table_lines(session: InteractiveGame, names: Names) -> Iterator[str | Text]:
    view, scene, open_trains = session.view, session.scenes[-1], session.open_trains
    headings = _headings(names, view)
    width = cell_len(headings[YOU])
    room = WIDTH - _FIXED_WIDTH - width
    yield Text(f"{'':{width}} Tiles  Total  {'Train':>{room}}  Needs", "dim")
    for train, name in headings.items():
        figures = "" if train == MEXICAN else f"{view.hand_sizes[train]:5} {view.scores[train]:6}"
        row = Text(f"{name} {figures:12}  {_tail(scene.trains[train], room):>{room}}  ")
        is_open = train in open_trains
        row.append(
            f"{view.ends[train]:3}{' *' if is_open else '  '}", "bold green" if is_open else ""
        )
        yield row.append(f" {_notes(scene, train)}{' partner' * (train == view.partner)}")
    way = "down" if view.direction == 1 else "up"
    yield (
        f"* is open to you. Play goes {way} the list: {names.player(view.next_player)} next. "
        f"Boneyard: {view.boneyard}."
    )


def _laid(tile: Laid) -> str:
    return f"Wild:{tile.near}-{tile.far}" if tile.is_wild else str(tile)


def _tail(tiles: Sequence[Laid], room: int) -> str:
    """As much of the open end as fits, after the number of tiles left out."""
    for skipped in range(len(tiles)):
        shown = " ".join(map(_laid, tiles[skipped:]))
        if len(text := f"({skipped}) {shown}" if skipped else shown) <= room:
            return text
    return "empty"


def _notes(scene: Scene, train: int) -> str:
    notes = ["DOUBLE"] if train in scene.open_doubles else []
    if train != MEXICAN and scene.players[train].has_marker:
        notes.append("marker")
    if train != MEXICAN and scene.players[train].skips:
        notes.append(counted(scene.players[train].skips, "Skip"))
    if train != MEXICAN and scene.players[train].owes:
        notes.append(f"owes {scene.players[train].owes}")
    return " ".join(notes)


def hand_line(view: View) -> str:
    points = counted(sum(map(view.points, view.hand)), "point")
    return f"Your hand, {points}:  {hand_text(view.hand).replace(' ', '  ')}"


def whole_trains(session: InteractiveGame, names: Names) -> Iterator[str]:
    for train, name in _headings(names, session.view).items():
        yield f"{name}  {' '.join(map(_laid, session.scenes[-1].trains[train])) or 'empty'}"


def score_lines(
    session: InteractiveGame, names: Names, before: Sequence[int]
) -> Iterator[str | Text]:
    """The scores after a round, leader first. `before` has the totals at its start."""
    view, partners = session.view, session.config.rules.partners
    headings, teams = _headings(names, view), team_sums(np.array(view.scores), partners)
    yield Text(f"{'':{cell_len(headings[YOU])}} Tiles  Round  Total{'   Team' * partners}", "dim")
    for seat in sorted(range(view.players), key=teams.__getitem__):
        total, team = view.scores[seat], f" {teams[seat]:6}" * partners
        yield f"{headings[seat]} {view.hand_sizes[seat]:5} {total - before[seat]:6} {total:6}{team}"


def leftover_lines(session: InteractiveGame, names: Names) -> Iterator[str]:
    """What everyone holds when a round is over."""
    for seat in range(session.config.players):
        if hand := session.state.view(seat).hand:
            yield f"Left with {names.player(seat)}:  {hand_text(hand)}"
