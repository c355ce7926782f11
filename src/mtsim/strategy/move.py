"""Moves and past actions, as Python strategies see them."""

import contextlib
from typing import NamedTuple

from mtsim.engine import codes, journal
from mtsim.engine.state import Table
from mtsim.rules.actions import ACTION_NAMES
from mtsim.rules.tiles import MEXICAN, NONE, TILES, Kind, NotText, Tile, tile_name
from mtsim.strategy.sight.snapshots import counted_from


class Move(NamedTuple):
    """One legal move. Seats count from the mover: 0 is me, 1 is on my left.

    A field that does not apply is `NONE`.
    """

    kind: Kind
    tile: int = NONE
    """The tile played."""
    train: int = NONE
    """Where a tile or a Wild goes: its owner's seat, or `MEXICAN`."""
    near: int = NONE
    """The number that touches the train."""
    far: int = NONE
    """The number left open."""
    target: int = NONE
    """The seat that a Skip, Draw, Trade or Twist is aimed at."""
    direction: int = NONE
    """Where a Derail moves the tiles: 1 left, -1 right."""
    gave: int = NONE
    """The tile that a Trade gives away."""
    points: int = 0
    """What `tile` would cost if left in hand; 0 for a pass."""
    is_double: bool = False
    """Whether it places a double, a Wild played as one included."""

    def __str__(self) -> str:
        if self.kind == Kind.PASS:
            return "pass"
        word = Kind(self.kind).name.title()
        if self.kind in (Kind.PLACE, Kind.WILD):
            ends = f"{self.near}-{self.far}"
            laid = f"Wild as {ends}" if self.kind == Kind.WILD else ends
            return f"{laid} on {train_name(self.train)}"
        if self.kind == Kind.DERAIL:
            return f"Derail to the {'left' if self.direction == 1 else 'right'}"
        if self.target == NONE:
            return word
        if self.kind == Kind.TRADE:
            return f"Trade with opponent {self.target}, giving {tile_name(self.gave)}"
        if self.kind == Kind.TWIST:
            return f"Twist {train_name(self.target)}"
        return f"{word} on {f'opponent {self.target}' if self.target else 'myself'}"

    def __repr__(self) -> str:
        return f"<{self}>"


def train_name(train: int) -> str:
    return {0: "my train", MEXICAN: "the Mexican train"}.get(train, f"opponent {train}'s train")


class _Moves(dict[int, Move]):
    """Each Move is made once. It is a tuple, so no strategy can alter it for the next."""

    def __missing__(self, code: int) -> Move:
        fields = {name: read(code) for name, read in codes.MOVE_FIELDS.items()}
        fields["kind"] = Kind(fields["kind"])
        fields["tile"], fields["gave"] = as_tile(fields["tile"]), as_tile(fields["gave"])
        move = self[code] = Move._make(fields[name] for name in Move._fields)
        _codes_by_identity[id(move)] = code
        return move


class _NoTile(NotText):
    """NONE in a field for a tile, where comparison with text must fail just the same."""

    __slots__ = ()


_NO_TILE = _NoTile(NONE)
MOVES = _Moves()
_codes_by_identity: dict[int, int] = {}  # much quicker than reading a move's fields


def as_tile(code: int) -> Tile | _NoTile:
    return TILES.get(code, _NO_TILE)


def code_of(choice: object) -> int:
    """The code of a move, which need not be legal; NO_MOVE for anything that is no move."""
    if (code := _codes_by_identity.get(id(choice))) is not None:
        return code
    with contextlib.suppress(TypeError, ValueError):
        if isinstance(choice, Move) and MOVES[encoded := _encoded(choice)] == choice:
            return encoded
    return codes.NO_MOVE


def _encoded(move: Move) -> int:
    leftward = NONE if move.direction == NONE else move.direction == 1
    fields = {codes.TILE: move.tile, codes.TRAIN: move.train, codes.NEAR: move.near}
    fields |= {codes.FAR: move.far, codes.TARGET: move.target, codes.GAVE: move.gave}
    fields[codes.LEFTWARD] = leftward
    optional = (codes.put(field, int(value)) for field, value in fields.items() if value != NONE)
    return int(move.kind) + (int(move.points) << codes.POINTS[0]) + sum(optional)


class Action(NamedTuple):
    """Something that happened in this round. A tile that the viewer did not see is `NONE`."""

    seat: int
    action: str
    """`hunt`, `open`, `place`, `word`, `draw`, `mark`, `pass` or `skipped`, as in the turn log."""
    tile: int
    train: int
    near: int
    far: int
    target: int
    direction: int
    gave: int
    got: int


class _Actions(dict[int, Action]):
    """By event, with its seats counted from one player. A round's are read at every choice."""

    def __missing__(self, event: int) -> Action:
        if len(self) > _MOST_ACTIONS:
            self.clear()
        action = self[event] = Action(
            seat=codes.bits_of(event, journal.ACTOR),
            action=ACTION_NAMES[codes.bits_of(event, journal.ACTION)],
            tile=as_tile(codes.move_tile(event)),
            train=codes.move_train(event),
            near=codes.move_near(event),
            far=codes.move_far(event),
            target=codes.move_target(event),
            direction=codes.move_direction(event),
            gave=as_tile(codes.move_gave(event)),
            got=as_tile(codes.get_or_none(event, journal.GOT)),
        )
        return action


_MOST_ACTIONS = 50_000
ACTIONS = _Actions()


def read_action(table: Table, event: int) -> Action:
    """With absolute seats."""
    return ACTIONS[counted_from(table, event, 0)]
