"""Setting up a position by hand, for tests and for advice."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtsim._util.errors import InputError
from mtsim.engine.deal import clear_table, set_engine
from mtsim.engine.hands import add_tile, take_from_pile, tile_with
from mtsim.engine.state import State
from mtsim.engine.turns import extend_train
from mtsim.rules.tiles import NONE, tile_name


class Link(NamedTuple):
    """A tile as it lies on a train."""

    tile: int
    near: int
    far: int


@dataclass
class Layout:
    """A position as seat 0 starts an ordinary turn. Tiles not named here stay in the boneyard."""

    hands: Sequence[Sequence[int]]
    engine: int
    trains: Mapping[int, Sequence[Link]] = field(default_factory=dict)
    out_of_play: Sequence[int] = ()
    markers: Sequence[int] = ()
    skips: Sequence[int] = ()  # a seat, once for each Skip on its train
    open_double: int = NONE
    direction: int = 1

    def named_tiles(self) -> list[int]:
        on_trains = [link.tile for train in self.trains.values() for link in train]
        in_hands = [tile for hand in self.hands for tile in hand]
        return [tile_with(self.engine, self.engine), *self.out_of_play, *on_trains, *in_hands]


def check_supply(tiles: Sequence[int], box: Sequence[int]) -> None:
    available = Counter(box)
    for tile, count in Counter(tiles).items():
        if count > available[tile]:
            raise InputError(
                f"{tile_name(tile)} appears {count} time{'s' * (count > 1)}, but the set has "
                f"{available[tile] or 'none'}. Check the hands, the trains and the engine."
            )


def _take(state: State, tile: int) -> int:
    return take_from_pile(state, state.pile[: state.boneyard].index(tile))


def arrange(state: State, layout: Layout) -> None:
    check_supply(layout.named_tiles(), state.rules.box[: state.rules.box_size])
    state.round = 1
    clear_table(state)
    set_engine(state, layout.engine)
    for tile in (tile_with(layout.engine, layout.engine), *layout.out_of_play):
        add_tile(state, state.played, _take(state, tile))
    for seat, hand in enumerate(layout.hands):
        for tile in hand:
            add_tile(state, state.hands[seat], _take(state, tile))
    for train, links in layout.trains.items():
        for link in links:
            add_tile(state, state.played, _take(state, link.tile))
            state.ends[train] = link.near  # a Twist or Derail may have broken the chain
            extend_train(state, train, link.tile, link.far)
    for seat in layout.skips:
        state.skips[seat] += 1
        state.skipping |= 1 << seat
    state.marked = sum({1 << seat for seat in layout.markers})
    state.open_double, state.seat = layout.open_double, 0
    state.direction, state.turn = layout.direction, 1


def stack_boneyard(state: State, order: Sequence[int]) -> None:
    """Leave just these tiles in the boneyard, to be drawn in this order. The rest are put away."""
    rest = Counter(state.pile[: state.boneyard]) - Counter(order)
    for tile in rest.elements():
        add_tile(state, state.played, _take(state, tile))
    state.pile[: len(order)] = list(reversed(order))
    state.stacked = True
