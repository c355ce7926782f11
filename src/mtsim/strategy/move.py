"""Moves and past actions, as Python strategies see them."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from mtsim.engine import codes, journal
from mtsim.engine.state import RuleValues, Table
from mtsim.engine.words import effects_of
from mtsim.rules.effects import Effect, unpacked
from mtsim.rules.tiles import (
    ACTION_NAMES,
    MAX_PIP,
    MAX_PLAYERS,
    NONE,
    TILE_CODES,
    Kind,
    NotText,
    Tile,
    is_word,
    tiles_with,
)
from mtsim.rules.words import PRINTED
from mtsim.strategy.observation.rule_values import read_rules
from mtsim.strategy.observation.snapshots import as_key, counted_from
from mtsim.strategy.wording import STRATEGY_NAMES, move_text, with_partner

Item = TypeVar("Item")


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
    """The seat or train at which a word is aimed, or the seat that gets a `GIVE`'s tile."""
    direction: int = NONE
    """The side that a word such as Derail is aimed at: 1 left, -1 right."""
    gave: int = NONE
    """The tile that a word such as Trade gives away."""
    points: int = 0
    """What `tile` would cost if left in hand; 0 for a pass."""
    is_double: bool = False
    """Whether it places a double, a Wild played as one included."""

    @property
    def effects(self) -> tuple[Effect, ...]:
        """What a word will do, in order. Each is text, with a `who`, a `verb` and an `amount`."""
        is_idle = self.kind == Kind.TRADE and self.target == NONE
        word = None if is_idle else PRINTED.get(str(getattr(self.kind, "name", "")).lower())
        return word.effects if word else ()

    def __str__(self) -> str:
        return move_text(self)

    def __repr__(self) -> str:
        return f"<{self}>"


class HouseMove(Move):
    """A move under rules that have words of their own, or partners."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a move cannot be changed")

    @property
    def effects(self) -> tuple[Effect, ...]:
        effects: tuple[Effect, ...] | None = vars(self).get("effects")
        return super().effects if effects is None else effects

    def __str__(self) -> str:
        return move_text(self, with_partner(STRATEGY_NAMES, vars(self).get("partner", 0)))


class _NoTile(NotText):
    """NONE in a field for a tile, where comparison with text must fail just the same."""

    __slots__ = ()


_NO_TILE = _NoTile(NONE)
_NUMBERS = (NONE, *range(MAX_PIP + 1))
_MOST_KEPT = 50_000
#: A field of a code, and what each of its values means.
_Part = tuple[tuple[int, int], Sequence[object]]


class _Made(dict[int, Item]):
    """Each is made once, as a tuple, so no strategy can alter it for the next."""

    def __init__(self, make: Callable[[int], Item]) -> None:
        self._make = make

    def __missing__(self, code: int) -> Item:
        if len(self) > _MOST_KEPT:
            self.clear()
        made = self[code] = self._make(code)
        return made


class Decoder:
    """Tiles, moves and actions from their codes, under one rule set's words."""

    def __init__(self, table: Table | None = None) -> None:
        self._table = table
        words = read_rules(bytes(table.rules)).words if table else PRINTED
        named = tiles_with(tuple(words))
        self.tiles: list[int] = [
            named.get(code, Tile(code) if is_word(code) else _NO_TILE) for code in range(TILE_CODES)
        ]
        self.moves, self.actions = _Made(self._move), _Made(self._action)
        self._optional_tiles = tiles = (_NO_TILE, *self.tiles)
        #: The fields that a Move and an Action share, in their order.
        self._shared: list[_Part] = [
            (codes.TILE, tiles),
            *((field, _NUMBERS) for field in (codes.TRAIN, codes.NEAR, codes.FAR, codes.TARGET)),
            (codes.LEFTWARD, (NONE, -1, 1)),
            (codes.GAVE, tiles),
        ]

    def tile(self, code: int) -> int:
        return _NO_TILE if code < 0 else self.tiles[code]

    def _move(self, code: int) -> Move:
        fields = _decoded(code, [(codes.KIND, _KINDS), *self._shared])
        kind = HouseMove if self._table else Move
        move = kind._make((*fields, codes.move_points(code), codes.move_is_double(code)))
        if self._table:
            effects = unpacked(effects_of(self._table, code))
            vars(move).update(effects=effects, partner=self._table.rules.partner)
        _codes[move] = code
        return move

    def _action(self, key: int) -> "Action":
        """Seats are counted from one player in an event's key."""
        first = [(journal.ACTOR, range(MAX_PLAYERS)), (journal.ACTION, ACTION_NAMES)]
        last = (journal.GOT, self._optional_tiles)
        return Action._make(_decoded(as_key(key), [*first, *self._shared, last]))


def _decoded(code: int, parts: Sequence[_Part]) -> list[object]:
    return [meanings[code >> start & (1 << width) - 1] for (start, width), meanings in parts]


_KINDS = tuple(Kind)
_codes: dict[Move, int] = {}
PRINTED_DECODER = Decoder()


@functools.lru_cache(maxsize=16)
def house_decoder(rules: bytes) -> Decoder:
    """The decoder for the bytes of a RuleValues that is not as printed."""
    return Decoder(Table(rules=RuleValues.from_buffer_copy(rules)))


def decoder_of(table: Table) -> Decoder:
    return PRINTED_DECODER if table.rules.is_as_printed else house_decoder(bytes(table.rules))


def code_of(choice: object) -> int:
    """The code of a move, which need not be legal; NO_MOVE for anything that is no move."""
    try:
        if isinstance(choice, Move):
            if (code := _codes.get(choice)) is not None:
                return code
            if (
                PRINTED_DECODER._move(encoded := _encoded(choice)) == choice
            ):  # one from another process, say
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
    """As in the turn log: hunt, open, place, word, draw, mark, pass, skipped, gain or give."""
    tile: int
    train: int
    near: int
    far: int
    target: int
    direction: int
    gave: int
    got: int


def read_actions(table: Table, events: Iterable[int]) -> tuple[Action, ...]:
    """Events as Actions, with absolute seats."""
    actions = decoder_of(table).actions
    return tuple(actions[as_key(counted_from(table, event, 0))] for event in events)
