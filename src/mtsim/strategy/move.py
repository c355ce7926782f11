"""Moves and past actions, as Python strategies see them."""

from typing import Any, NamedTuple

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
        if self.direction != NONE:
            return f"{word} to the {'left' if self.direction == 1 else 'right'}"
        if self.target == NONE:
            return word
        if self.gave != NONE:
            return f"{word} with opponent {self.target}, giving {tile_name(self.gave)}"
        if self.kind == Kind.TWIST:
            return f"Twist {train_name(self.target)}"
        return f"{word} on {f'opponent {self.target}' if self.target else 'myself'}"

    def __repr__(self) -> str:
        return f"<{self}>"


def train_name(train: int) -> str:
    return {0: "my train", MEXICAN: "the Mexican train"}.get(train, f"opponent {train}'s train")


def _optional(code: int, fields: tuple[tuple[int, int], ...]) -> list[int]:
    """`codes.get_or_none` of each field, in one step: a run meets thousands of distinct codes."""
    return [(code >> start & (1 << width) - 1 or NONE + 1) - 1 for start, width in fields]


_PARTS = (codes.TILE, codes.TRAIN, codes.NEAR, codes.FAR, codes.TARGET, codes.GAVE)
_KINDS = {int(kind): kind for kind in Kind}


def _described(code: int) -> tuple[Any, ...]:
    """The fields that a Move and an Action share, in their order."""
    tile, train, near, far, target, gave = _optional(code, _PARTS)
    return as_tile(tile), train, near, far, target, codes.move_direction(code), as_tile(gave)


class _Moves(dict[int, Move]):
    """Each Move is made once. It is a tuple, so no strategy can alter it for the next."""

    def __missing__(self, code: int) -> Move:
        kind, points = _KINDS[codes.move_kind(code)], codes.move_points(code)
        move = self[code] = Move._make(
            (kind, *_described(code), points, codes.move_is_double(code))
        )
        _codes[move] = code
        return move


class _NoTile(NotText):
    """NONE in a field for a tile, where comparison with text must fail just the same."""

    __slots__ = ()


_NO_TILE = _NoTile(NONE)
MOVES = _Moves()
_codes: dict[Move, int] = {}


def as_tile(code: int) -> Tile | _NoTile:
    return TILES.get(code, _NO_TILE)


def code_of(choice: object) -> int:
    """The code of a move, which need not be legal; NO_MOVE for anything that is no move."""
    try:
        if isinstance(choice, Move):
            if (code := _codes.get(choice)) is not None:
                return code
            if MOVES[encoded := _encoded(choice)] == choice:  # one from another process, say
                return encoded
    except (TypeError, ValueError, KeyError):
        pass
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
        seat, name = codes.bits_of(event, journal.ACTOR), codes.bits_of(event, journal.ACTION)
        got = as_tile(codes.get_or_none(event, journal.GOT))
        action = self[event] = Action._make((seat, ACTION_NAMES[name], *_described(event), got))
        return action


_MOST_ACTIONS = 50_000
ACTIONS = _Actions()


def read_action(table: Table, event: int) -> Action:
    """With absolute seats."""
    return ACTIONS[counted_from(table, event, 0)]
