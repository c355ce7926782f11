"""View, Move and Rng in compiled code. The names mean what strategy.view and .move say."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from mtsim.engine import chance, codes
from mtsim.engine.state import TRAINS, Stream
from mtsim.native.kernels import KERNEL_OPTIONS, compiled_as, kernel
from mtsim.native.structs import address_of
from mtsim.rules import tiles
from mtsim.rules.tiles import MAX_TILES, NONE
from mtsim.strategy.compiler.handles import add_attribute, add_method, new_handle, unwrap, wrap
from mtsim.strategy.compiler.sequences import Sequence
from mtsim.strategy.rng import checked_below
from mtsim.strategy.sight import facts
from mtsim.strategy.sight.chains import (
    begin_chain,
    chain_length,
    chain_tile,
    finish_chain,
    leave_out,
    list_best_chain,
)
from mtsim.strategy.sight.going_out import goes_out
from mtsim.strategy.sight.workspace import Workspace, workspace_at

VIEW, MOVE, RNG = new_handle("View"), new_handle("Move"), new_handle("Rng")

# Where each listing lives in `state.listings`.
_HAND, _UNSEEN, _FIRST_TRAIN = range(3)
_FIRST_CHAIN = _FIRST_TRAIN + TRAINS

for _reader in (tiles.is_word, tiles.high_end, tiles.low_end, tiles.is_double, tiles.fits):
    kernel(_reader)
compiled_as(tiles.tile_code)(tiles.tile)


@kernel
def state_of(handle: Any) -> Workspace:
    return workspace_at(unwrap(handle)[0])


@kernel
def own_luck(state: Workspace) -> Stream:
    return state.luck[state.seat]


@kernel
def _read_move(address: int, index: int) -> Any:
    return wrap(MOVE, (workspace_at(address).moves[index],))


@kernel
def _read_tile(address: int, index: int) -> int:
    return workspace_at(address).listings.tiles[index]


MOVE_LIST = Sequence("Moves", _read_move, MOVE)
_TILES = Sequence("Tiles", _read_tile, types.int64)


@kernel
def _is_stale(state: Workspace, listing: int) -> bool:
    return state.listings.ready >> listing & 1 == 0


@kernel
def _keep(state: Workspace, listing: int, size: int) -> None:
    state.listings.ready |= 1 << listing
    state.listings.sizes[listing] = size


@kernel
def _listed(state: Workspace, listing: int) -> Any:
    return wrap(_TILES, (address_of(state), listing * MAX_TILES, 1, state.listings.sizes[listing]))


def _listing(listing: int, lister: Callable[..., int]) -> Callable[[Any], Any]:
    def tiles(view: Any) -> Any:
        state = state_of(view)
        if _is_stale(state, listing):
            _keep(state, listing, lister(state, state.listings.tiles, listing * MAX_TILES))
        return _listed(state, listing)

    return tiles


@kernel
def _read_train(address: int, train: int) -> Any:
    state, listing = workspace_at(address), _FIRST_TRAIN + train
    if _is_stale(state, listing):
        start = listing * MAX_TILES
        _keep(state, listing, facts.list_train(state, train, state.listings.tiles, start))
    return _listed(state, listing)


def _best_chain(view: Any, end: int) -> Any:
    state, listing = state_of(view), _FIRST_CHAIN + end
    facts.check_pip(state, end)
    if _is_stale(state, listing):
        start = listing * MAX_TILES
        _keep(state, listing, list_best_chain(state, end, state.listings.tiles, start))
    return _listed(state, listing)


def _chain_without(view: Any, end: int, tiles: Any) -> Any:
    """An array of its own, as a strategy may keep any number of them."""
    state = state_of(view)
    begin_chain(state, end)
    for tile in tiles:
        leave_out(state, tile)
    chain = np.empty(finish_chain(state, end), np.int64)
    for index in range(len(chain)):
        chain[index] = chain_tile(state, index)
    return chain


def _add_seat_sequence(name: str, read: Callable[[int, int], Any], item: Any) -> None:
    sequence = Sequence(name, read, item, by_train=name not in facts.BY_SEAT)
    add_attribute(
        VIEW, name, lambda view: wrap(sequence, (unwrap(view)[0], 0, 1, state_of(view).players))
    )


def _add_seat_fact(name: str, fact: Callable[[Workspace, int], Any]) -> None:
    read = kernel(lambda address, seat: fact(workspace_at(address), seat))
    _add_seat_sequence(name, read, types.boolean if fact is facts.marker else types.int64)


def _add_number(name: str, fact: Callable[[Workspace], int]) -> None:
    add_attribute(VIEW, name, lambda view: fact(state_of(view)))


def _add_move_field(name: str, read: Callable[[int], int]) -> None:
    add_attribute(MOVE, name, lambda move: read(unwrap(move)[0]))


for _name, _number in facts.NUMBERS.items():
    _add_number(_name, _number)
for _name, _fact in (facts.BY_SEAT | facts.BY_TRAIN).items():
    _add_seat_fact(_name, _fact)
for _name, _field in codes.MOVE_FIELDS.items():
    _add_move_field(_name, _field)
_add_seat_sequence("trains", _read_train, _TILES)

add_attribute(VIEW, "hand", _listing(_HAND, facts.list_own_hand))
add_attribute(VIEW, "unseen", _listing(_UNSEEN, facts.list_unseen))
add_attribute(VIEW, "rng", lambda view: wrap(RNG, unwrap(view)))
add_method(VIEW, "best_chain", _best_chain)
add_method(
    VIEW, "chain_length", lambda view, end, without=NONE: chain_length(state_of(view), end, without)
)
add_method(VIEW, "points", lambda view, tile: facts.points(state_of(view), tile))
add_method(VIEW, "held_fitting", lambda view, pip: facts.held_fitting(state_of(view), pip))
add_method(VIEW, "unseen_fitting", lambda view, pip: facts.unseen_fitting(state_of(view), pip))
add_method(VIEW, "lacks", lambda view, seat, pip: facts.lacks(state_of(view), seat, pip))
add_method(
    VIEW, "could_hold", lambda view, seat, wanted: facts.could_hold(state_of(view), seat, wanted)
)
add_method(VIEW, "goes_out", lambda view, move: goes_out(state_of(view), unwrap(move)[0]))
add_method(VIEW, "chain_without", _chain_without, _nrt=True)
add_method(RNG, "random", lambda rng: chance.fraction(own_luck(state_of(rng))))
add_method(RNG, "integers", lambda rng, n: checked_below(own_luck(state_of(rng)), n))


@overload(operator.eq, jit_options=KERNEL_OPTIONS, strict=False)
def _same_move(one: Any, other: Any) -> Any:
    return (lambda one, other: unwrap(one)[0] == unwrap(other)[0]) if one == other == MOVE else None


@overload(operator.ne, jit_options=KERNEL_OPTIONS, strict=False)
def _different_move(one: Any, other: Any) -> Any:
    return (lambda one, other: unwrap(one)[0] != unwrap(other)[0]) if one == other == MOVE else None
