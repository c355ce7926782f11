"""Moves and past actions, as Python strategies see them."""

from collections.abc import Sequence
from typing import NamedTuple

from mtsim.engine import codes, journal
from mtsim.engine.state import Table
from mtsim.rules.tiles import (
    ACTION_NAMES,
    MAX_PLAYERS,
    NONE,
    TILE_CODES,
    TILES,
    Kind,
    NotText,
    Tile,
)
from mtsim.strategy.observation.snapshots import as_key, counted_from
from mtsim.strategy.wording import move_text


class Move(NamedTuple):
    """One legal move. Seats count from the mover: 0 is me, 1 is on my left.

    A field that does not apply is `NONE`.

    Examples
    --------
    >>> game = mtsim.testing.position(["9-4 9-1", "6-0"], {0: "12-9", 1: "12-7"})
    >>> move = game.moves[0]
    >>> move, move.far, move.points
    (<9-1 on my train>, 1, 10)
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
        return move_text(self)

    def __repr__(self) -> str:
        return f"<{self}>"


class _NoTile(NotText):
    """NONE in a field for a tile, where comparison with text must fail just the same."""

    __slots__ = ()


_NO_TILE = _NoTile(NONE)


def as_tile(code: int) -> Tile | _NoTile:
    return TILES.get(code, _NO_TILE)


#: A field's first bit, its mask, and what each of its values means. A run meets thousands of
#: distinct codes, and the kernels that read one are slow as Python.
_Decoder = tuple[int, int, Sequence[object]]


def _decoder(field: tuple[int, int], meanings: Sequence[object]) -> _Decoder:
    return field[0], (1 << field[1]) - 1, meanings


_NUMBERS = (NONE, *range(TILE_CODES))
_TILES = tuple(map(as_tile, _NUMBERS))
#: The fields that a Move and an Action share, in their order.
_SHARED = (
    _decoder(codes.TILE, _TILES),
    *(_decoder(field, _NUMBERS) for field in (codes.TRAIN, codes.NEAR, codes.FAR, codes.TARGET)),
    _decoder(codes.LEFTWARD, (NONE, -1, 1)),
    _decoder(codes.GAVE, _TILES),
)
_MOVE_PARTS = (_decoder(codes.KIND, tuple(Kind)), *_SHARED)
_ACTION_PARTS = (
    _decoder(journal.ACTOR, range(MAX_PLAYERS)),
    _decoder(journal.ACTION, ACTION_NAMES),
    *_SHARED,
    _decoder(journal.GOT, _TILES),
)


def _decoded(code: int, parts: Sequence[_Decoder]) -> list[object]:
    return [meanings[code >> start & mask] for start, mask, meanings in parts]


class _Moves(dict[int, Move]):
    """Moves by code. Each is made once, as a tuple, so no strategy can alter it for the next."""

    def __missing__(self, code: int) -> Move:
        rest = codes.move_points(code), codes.move_is_double(code)
        move = self[code] = Move._make((*_decoded(code, _MOVE_PARTS), *rest))
        _codes[move] = code
        return move


MOVES = _Moves()
_codes: dict[Move, int] = {}


def code_of(choice: object) -> int:
    """The code of a move, which need not be legal; NO_MOVE for anything that is no move."""
    try:
        if isinstance(choice, Move):
            if (code := _codes.get(choice)) is not None:
                return code
            if MOVES[encoded := _encoded(choice)] == choice:  # one from another process, say
                return encoded
    except (TypeError, ValueError, IndexError):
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
    """Actions by an event's key, with seats counted from one player."""

    def __missing__(self, key: int) -> Action:
        if len(self) > _MOST_ACTIONS:
            self.clear()
        action = self[key] = Action._make(_decoded(as_key(key), _ACTION_PARTS))
        return action


_MOST_ACTIONS = 50_000
ACTIONS = _Actions()


def read_action(table: Table, event: int) -> Action:
    """An event as an Action, with absolute seats."""
    return ACTIONS[as_key(counted_from(table, event, 0))]
