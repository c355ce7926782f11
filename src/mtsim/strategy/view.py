"""The table as one player sees it, for strategies that run as Python.

Compiled strategies get the same names, from the same kernels, in strategy.compiler.view_type.
"""

import copy
import ctypes
import threading
from collections.abc import Callable
from functools import cached_property
from operator import index as whole
from typing import Any, SupportsIndex, TypeVar, overload

from mtsim.base.errors import IllegalMove
from mtsim.engine import chance
from mtsim.engine.hands import list_hand
from mtsim.engine.seats import absolute_seat
from mtsim.engine.state import Table
from mtsim.native.structs import copy_into
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import FIRST_WORD, MAX_TILES, MEXICAN, NONE, TILES
from mtsim.strategy.move import Action, Move, code_of, read_action
from mtsim.strategy.rng import Rng
from mtsim.strategy.sight import facts
from mtsim.strategy.sight.chains import list_chain
from mtsim.strategy.sight.preparing import connect, read_rules
from mtsim.strategy.sight.sampling import guess_hidden_tiles, roll_out
from mtsim.strategy.sight.snapshots import EVENTS_OFFSET
from mtsim.strategy.sight.workspace import Workspace

#: The names whose meaning has been corrected, each with its version. All others have version 1.
VIEW_VERSIONS = {"best_chain": 2, "chain_length": 2}

Item = TypeVar("Item")
#: Gives a Workspace with a strategy in every seat, to play guessed positions out in.
SandboxSource = Callable[[], Workspace]


class ByTrain(tuple[Item, ...]):
    """A tuple by seat that also answers to `[MEXICAN]`."""

    _mexican: Item

    @overload
    def __getitem__(self, index: SupportsIndex) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Item, ...]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Item | tuple[Item, ...]:
        return self._mexican if index == MEXICAN else tuple.__getitem__(self, index)


def by_train(players: int, read: Callable[[int], Item]) -> ByTrain[Item]:
    values = ByTrain(map(read, range(players)))
    values._mexican = read(MEXICAN)
    return values


def listed_tiles(lister: Callable[..., int], *subject: Any) -> tuple[int, ...]:
    """What one of the engine's `list_...` kernels writes, as tiles."""
    out = [0] * MAX_TILES
    return tuple(map(TILES.__getitem__, out[: lister(*subject, out, 0)]))


class View:
    """What a player at the table could know. Seats count from me: 0 is me, 1 is on my left."""

    rng: Rng
    """This seat's random numbers."""

    def __init__(self, snapshot: bytes, rng: Rng, sandbox: SandboxSource) -> None:
        self._snapshot = snapshot
        self._sandbox = sandbox
        self.rng = rng

    @cached_property
    def _table(self) -> Table:
        return Table.from_buffer_copy(self._snapshot)

    def _by_seat(self, fact: Callable[[Table, int], Item]) -> tuple[Item, ...]:
        return tuple([fact(self._table, seat) for seat in range(self.players)])

    def _by_train(self, fact: Callable[[Table, int], Item]) -> ByTrain[Item]:
        return by_train(self.players, lambda train: fact(self._table, train))

    @cached_property
    def rules(self) -> Rules:
        """The switches by name, as in `rules.max_pip` or `rules.points.wild`."""
        return copy.copy(read_rules(bytes(self._table.rules)))

    @cached_property
    def hand(self) -> tuple[int, ...]:
        """My tiles, in ascending order, words last."""
        return listed_tiles(facts.list_own_hand, self._table)

    @cached_property
    def unseen(self) -> tuple[int, ...]:
        """The tiles in the boneyard and in other hands, in ascending order."""
        return listed_tiles(facts.list_unseen, self._table)

    @cached_property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many tiles each seat holds."""
        return self._by_seat(facts.hand_size)

    @cached_property
    def scores(self) -> tuple[int, ...]:
        """Each seat's total from the rounds that have ended."""
        return self._by_seat(facts.score)

    @cached_property
    def markers(self) -> tuple[bool, ...]:
        """Whether each seat's marker is up."""
        return self._by_seat(facts.marker)

    @cached_property
    def skips(self) -> tuple[int, ...]:
        """How many Skips lie on each seat's train."""
        return self._by_seat(facts.skips)

    @cached_property
    def ends(self) -> ByTrain[int]:
        """The open number of each train; the engine's, for one not started."""
        return self._by_train(facts.end)

    @cached_property
    def inner_ends(self) -> ByTrain[int]:
        """The other number on each train's last tile, which a Twist would open; else `NONE`."""
        return self._by_train(facts.inner_end)

    @cached_property
    def lengths(self) -> ByTrain[int]:
        """How many tiles each train has."""
        return self._by_train(facts.length)

    @cached_property
    def trains(self) -> ByTrain[tuple[int, ...]]:
        """Each train's tiles, from the hub outward."""
        return self._by_train(lambda table, train: listed_tiles(facts.list_train, table, train))

    @property
    def open_double(self) -> int:
        """The train whose double must be covered, or `NONE`."""
        return facts.open_double(self._table)

    @property
    def boneyard(self) -> int:
        """How many tiles are left to draw."""
        return self._table.boneyard

    @property
    def round(self) -> int:
        """The round, from 1."""
        return self._table.round

    @property
    def players(self) -> int:
        return self._table.players

    @property
    def direction(self) -> int:
        """1 while play goes clockwise, to my left; else -1."""
        return self._table.direction

    @property
    def engine(self) -> int:
        """The number on this round's opening double."""
        return self._table.engine

    @property
    def next_player(self) -> int:
        """Who plays after me as things stand, Skips taken into account."""
        return facts.next_player(self._table)

    @cached_property
    def history(self) -> tuple[Action, ...]:
        """This round's actions, as I saw them. Not in compiled strategies."""
        events = memoryview(self._snapshot)[EVENTS_OFFSET:].cast("q")
        return tuple(read_action(self._table, event, relative=True) for event in events)

    def points(self, tile: int) -> int:
        """What a tile costs if left in hand."""
        return facts.points(self._table, whole(tile))

    def held_fitting(self, pip: int) -> int:
        """How many numbered tiles in my hand show `pip`."""
        return facts.held_fitting(self._table, whole(pip))

    def unseen_fitting(self, pip: int) -> int:
        """How many numbered tiles that I have not seen show `pip`."""
        return facts.unseen_fitting(self._table, whole(pip))

    def lacks(self, seat: int, pip: int) -> bool:
        """Whether `seat` has shown, by passing, that it now holds no tile with `pip`."""
        return facts.lacks(self._table, whole(seat), whole(pip))

    def best_chain(self, end: int) -> tuple[int, ...]:
        """The most numbered tiles that I can lay in a row from `end`; the heaviest, in a tie."""
        return tuple(map(TILES.__getitem__, self._chain(whole(end), NONE)))

    def chain_length(self, end: int, without: int = NONE) -> int:
        """How long my best chain from `end` would be once the tile `without` had gone."""
        return len(self._chain(whole(end), whole(without)))

    def _chain(self, end: int, without: int) -> list[int]:
        facts.check_pip(self._table, end)
        state = _workspace(self._table)
        state.spare_tiles[0] = without if 0 <= without < FIRST_WORD else FIRST_WORD
        return state.spare_tiles[: list_chain.call(ctypes.addressof(state), end)]

    def sample(self) -> "Position":
        """Deal the unseen tiles at random, in a way that fits all that I have seen."""
        state = _workspace(self._table)
        guess_hidden_tiles.call(ctypes.addressof(state), chance.next_bits(self.rng._stream))
        return Position(Table.from_buffer_copy(state), self._sandbox)

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self._snapshot, self.rng, self._sandbox)

    def __repr__(self) -> str:
        ends = f"{list(self.ends)}, Mexican {self.ends[MEXICAN]}"
        return f"<View of round {self.round}: hand {list(self.hand)}, ends {ends}>"


class Position:
    """One guess at the hidden tiles, from `view.sample()`."""

    def __init__(self, table: Table, sandbox: SandboxSource) -> None:
        self._table = table
        self._sandbox = sandbox

    def hand(self, seat: int) -> tuple[int, ...]:
        """The tiles that this guess gives to `seat`."""
        facts.check_seat(self._table, seat)
        hand = self._table.hands[absolute_seat(self._table, whole(seat))]
        return listed_tiles(list_hand, self._table, hand)

    def rollout(self, move: Move) -> float:
        """Make `move` and play the round out, with the strategy's `playout` in every seat.

        Returns the mean of the opponents' points for the round less mine, so higher is better.
        Every rollout of one position draws the same tiles, which makes moves easy to compare.
        """
        try:
            return roll_out(self._sandbox(), self._table, code_of(move))
        except IllegalMove:
            raise IllegalMove(f"{move!r} is not one of my moves in this position.") from None


def _workspace(table: Table) -> Workspace:
    if not hasattr(_scratch, "state"):
        _scratch.state = connect(Workspace())
    state: Workspace = _scratch.state
    copy_into(state, table)
    return state


_scratch = threading.local()
