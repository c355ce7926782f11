"""The table and the scores, in 80 columns."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from mtsim.base.messages import counted
from mtsim.experiments.play.narration import Narrator
from mtsim.experiments.play.screen import WIDTH
from mtsim.experiments.play.sitting import YOU, Sitting
from mtsim.replay.scenes import Laid, Scene
from mtsim.replay.wording import hand_text
from mtsim.rules.tiles import MEXICAN
from mtsim.strategy.view import View

_MEXICAN = "Mexican"
#: The columns of figures, the gaps, and the longest notes: "DOUBLE marker 2 Skips".
_FIXED_WIDTH = 44


def heading(view: View) -> str:
    last = f"at most {view.rules.rounds}" if view.rules.minutes else view.rules.rounds
    return f"-- Round {view.round} of {last}, engine {view.engine}-{view.engine} ".ljust(WIDTH, "-")


def _names(narrator: Narrator, view: View) -> dict[int, str]:
    """For each train, padded to one width."""
    names = {seat: narrator.name(seat) for seat in range(view.players)} | {MEXICAN: _MEXICAN}
    width = max(map(cell_len, names.values()))
    if view.rules.mexican_opens == "never":
        del names[MEXICAN]
    return {train: set_cell_size(name, width) for train, name in names.items()}


def table_lines(sitting: Sitting, narrator: Narrator) -> Iterator[str | Text]:
    view, scene, open_trains = sitting.view, sitting.scenes[-1], sitting.open_trains
    names = _names(narrator, view)
    width = cell_len(names[YOU])
    room = WIDTH - _FIXED_WIDTH - width
    yield Text(f"{'':{width}} Tiles  Total  {'Train':>{room}}  Needs", "dim")
    for train, name in names.items():
        figures = "" if train == MEXICAN else f"{view.hand_sizes[train]:5} {view.scores[train]:6}"
        row = Text(f"{name} {figures:12}  {_tail(scene.trains[train], room):>{room}}  ")
        is_open = train in open_trains
        row.append(
            f"{view.ends[train]:3}{' *' if is_open else '  '}", "bold green" if is_open else ""
        )
        yield row.append(f" {_notes(scene, train)}")
    way = "down" if view.direction == 1 else "up"
    yield (
        f"* is open to you. Play goes {way} the list: {narrator.name(view.next_player)} next. "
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
    notes = ["DOUBLE"] if scene.open_double == train else []
    if train != MEXICAN and scene.players[train].has_marker:
        notes.append("marker")
    if train != MEXICAN and scene.players[train].skips:
        notes.append(counted(scene.players[train].skips, "Skip"))
    return " ".join(notes)


def hand_line(view: View) -> str:
    points = counted(sum(map(view.points, view.hand)), "point")
    return f"Your hand, {points}:  {hand_text(view.hand).replace(' ', '  ')}"


def whole_trains(sitting: Sitting, narrator: Narrator) -> Iterator[str]:
    for train, name in _names(narrator, sitting.view).items():
        yield f"{name}  {' '.join(map(_laid, sitting.scenes[-1].trains[train])) or 'empty'}"


def score_lines(
    sitting: Sitting, narrator: Narrator, before: Sequence[int]
) -> Iterator[str | Text]:
    """Once a round has ended, with the leader first. `before` has the totals at its start."""
    view = sitting.view
    names = _names(narrator, view)
    yield Text(f"{'':{cell_len(names[YOU])}} Tiles  Round  Total", "dim")
    for seat in sorted(range(view.players), key=view.scores.__getitem__):
        total = view.scores[seat]
        yield f"{names[seat]} {view.hand_sizes[seat]:5} {total - before[seat]:6} {total:6}"
