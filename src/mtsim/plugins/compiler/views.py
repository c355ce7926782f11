"""View, Move, Rng and Rules as compiled code sees them."""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from mtsim._jit.kernels import KERNEL_OPTIONS, compiled_as, count_bits, kernel, lowest_bit
from mtsim._jit.structs import Pointer, address_of, copy_into
from mtsim._util.errors import IllegalMove
from mtsim.engine import chance, codes
from mtsim.engine.legal import is_listed
from mtsim.engine.state import (
    TRAINS,
    State,
    Stream,
    bytes_in_use,
    play_at,
    state_at,
)
from mtsim.engine.words import effects_of
from mtsim.plugins.compiler.effects import as_effects
from mtsim.plugins.compiler.handles import (
    Sequence,
    add_attribute,
    add_method,
    new_handle,
    unwrap,
    wrap,
)
from mtsim.rules import tiles
from mtsim.rules.switches import SWITCHES, Switch
from mtsim.rules.tiles import FIRST_WORD, MAX_TILES, NONE, WORD_NAMES
from mtsim.rules.words import AIMS
from mtsim.strategy.observation import facts
from mtsim.strategy.observation.chains import (
    begin_chain,
    chain_length,
    chain_tile,
    finish_chain,
    leave_out,
    list_best_chain,
)
from mtsim.strategy.observation.lookahead import begin_trial, goes_out, try_move
from mtsim.strategy.observation.workspace import (
    VIEWS_BYTES,
    Listings,
    Workspace,
    listings_at,
    workspace_at,
)
from mtsim.strategy.rng import checked_below

#: A view holds three addresses: of its position, its Listings and the Workspace.
VIEW = new_handle("View", size=3)
#: A move holds its code, and the address of its position.
MOVE, RNG = new_handle("Move", size=2), new_handle("Rng")

# Where each listing lives in `state.listings`.
_HAND, _UNSEEN, _DOUBLES, _FIRST_TRAIN = range(4)
_FIRST_CHAIN = _FIRST_TRAIN + TRAINS

for _function in (tiles.is_word, tiles.high_end, tiles.low_end, tiles.is_double, tiles.fits):
    kernel(_function)
compiled_as(tiles.tile_code)(tiles.tile)


@kernel
def state_of(handle: Any) -> State:
    return state_at(unwrap(handle)[0])


@kernel
def _listings_of(view: Any) -> Listings:
    return listings_at(unwrap(view)[1])


@kernel
def workspace_of(view: Any) -> Workspace:
    return workspace_at(unwrap(view)[2])


@kernel
def new_view(state: int, listings: Listings, workspace: int) -> Any:
    listings.state, listings.ready = state, 0
    return wrap(VIEW, (state, address_of(listings), workspace))


@kernel
def own_stream(state: State) -> Stream:
    return state.rngs[state.seat]


@kernel
def _read_move(address: int, index: int) -> Any:
    return wrap(MOVE, (state_at(address).moves[index], address))


@kernel
def _read_tile(address: int, index: int) -> int:
    return listings_at(address).tiles[index]


MOVES = Sequence("Moves", _read_move, MOVE)
_TILES = Sequence("Tiles", _read_tile, types.int64)


@kernel
def moves_of(view: Any) -> Any:
    return wrap(MOVES, (unwrap(view)[0], 0, 1, state_of(view).move_count))


@kernel
def _is_stale(listings: Listings, listing: int) -> bool:
    return listings.ready >> listing & 1 == 0


@kernel
def _keep(listings: Listings, listing: int, size: int) -> None:
    listings.ready |= 1 << listing
    listings.sizes[listing] = size


@kernel
def _listed(listings: Listings, listing: int) -> Any:
    return wrap(_TILES, (address_of(listings), listing * MAX_TILES, 1, listings.sizes[listing]))


def _listing(listing: int, lister: Callable[..., int]) -> Callable[[Any], Any]:
    def tiles(view: Any) -> Any:
        listings = _listings_of(view)
        if _is_stale(listings, listing):
            _keep(listings, listing, lister(state_of(view), listings.tiles, listing * MAX_TILES))
        return _listed(listings, listing)

    return tiles


@kernel
def _read_train(address: int, train: int) -> Any:
    listings, listing = listings_at(address), _FIRST_TRAIN + train
    if _is_stale(listings, listing):
        state, start = state_at(listings.state), listing * MAX_TILES
        _keep(listings, listing, facts.list_train(state, train, listings.tiles, start))
    return _listed(listings, listing)


def _best_chain(view: Any, end: int) -> Any:
    state, listings, listing = state_of(view), _listings_of(view), _FIRST_CHAIN + end
    facts.check_pip(state, end)
    if _is_stale(listings, listing):
        start = listing * MAX_TILES
        size = list_best_chain(workspace_of(view), state, end, listings.tiles, start)
        _keep(listings, listing, size)
    return _listed(listings, listing)


def _chain_length(view: Any, end: int, without: int = NONE) -> int:
    return chain_length(workspace_of(view), state_of(view), end, without)


def _chain_without(view: Any, end: int, tiles: Any) -> Any:
    """An array of its own, as a strategy may keep any number of them."""
    workspace = workspace_of(view)
    begin_chain(workspace, state_of(view), end)
    for tile in tiles:
        leave_out(workspace, tile)
    chain = np.empty(finish_chain(workspace, end), np.int64)
    for index in range(len(chain)):
        chain[index] = chain_tile(workspace, index)
    return chain


#: A view takes a slot: its Listings, and then its State up to its last move. Many moves take more.
_SLOT_BYTES, _STATE_START = 32_768 + 1_024, ctypes.sizeof(Listings) + 63 & -64
_LAST_SLOT = VIEWS_BYTES - _STATE_START - ctypes.sizeof(State)


@kernel
def _copy_position(trial: State, source: State) -> None:
    """Copy a position into a slot, which mostly has the rules already."""
    if trial.rules_id != source.rules_id:
        copy_into(trial.rules, source.rules)
    copy_into(trial, play_at(address_of(source)))


@kernel
def begin_view(workspace: Workspace, source: State) -> State:
    """A blind copy of a position in the next free slot, where it lasts until the next choice."""
    if workspace.views_free - workspace.views_start > _LAST_SLOT:
        raise MemoryError("a compiled strategy can make about 4,000 views in one choice")
    trial = state_at(workspace.views_free + _STATE_START)
    _copy_position(trial, source)
    begin_trial(trial, workspace.advance_entry)
    trial.recording = False
    return trial


def _after(view: Any, move: Any) -> Any:
    workspace, code = workspace_of(view), unwrap(move)[0]
    if not is_listed(state_of(view), code):
        raise IllegalMove("that move is not legal in this position")
    trial = begin_view(workspace, state_of(view))
    try_move(trial, code)
    return finish_view(workspace, trial)


@kernel
def finish_view(workspace: Workspace, trial: State) -> Any:
    slot = workspace.views_free
    workspace.views_free += ((_STATE_START + bytes_in_use(trial)) // _SLOT_BYTES + 1) * _SLOT_BYTES
    return new_view(address_of(trial), listings_at(slot), address_of(workspace))


@kernel
def _read_train_bit(trains: int, index: int) -> int:
    for _ in range(index):
        trains &= trains - 1
    return lowest_bit(trains)


_TRAINS = Sequence("Trains", _read_train_bit, types.int64)


def _open_trains(view: Any, seat: int) -> Any:
    trains = facts.open_trains(state_of(view), seat)
    return wrap(_TRAINS, (trains, 0, 1, count_bits(trains)))


def _add_seat_sequence(
    name: str, read: Callable[[int, int], Any], item: Any, part: int = 0
) -> None:
    """Give views a sequence by seat. `read` gets the address that is this `part`."""
    sequence = Sequence(name, read, item, by_train=name not in facts.BY_SEAT)
    add_attribute(
        VIEW, name, lambda view: wrap(sequence, (unwrap(view)[part], 0, 1, state_of(view).players))
    )


def _add_seat_fact(name: str, fact: Callable[[State, int], Any]) -> None:
    read = kernel(lambda address, seat: fact(state_at(address), seat))
    _add_seat_sequence(name, read, types.boolean if fact is facts.marker else types.int64)


def _add_number(name: str, fact: Callable[[State], int]) -> None:
    add_attribute(VIEW, name, lambda view: fact(state_of(view)))


def _add_move_field(name: str, read: Callable[[int], int]) -> None:
    add_attribute(MOVE, name, lambda move: read(unwrap(move)[0]))


for _name, _number in facts.NUMBERS.items():
    _add_number(_name, _number)
for _name, _fact in (facts.BY_SEAT | facts.BY_TRAIN).items():
    _add_seat_fact(_name, _fact)
for _name, _field in codes.MOVE_FIELDS.items():
    _add_move_field(_name, _field)
_add_seat_sequence("trains", _read_train, _TILES, part=1)

add_attribute(VIEW, "hand", _listing(_HAND, facts.list_own_hand))
add_attribute(VIEW, "unseen", _listing(_UNSEEN, facts.list_unseen))
add_attribute(VIEW, "open_doubles", _listing(_DOUBLES, facts.list_open_doubles))
add_attribute(
    MOVE, "effects", lambda move: as_effects(effects_of(state_at(unwrap(move)[1]), unwrap(move)[0]))
)
add_attribute(VIEW, "rng", lambda view: wrap(RNG, (unwrap(view)[2],)))
add_attribute(VIEW, "moves", lambda view: moves_of(view))
add_method(VIEW, "after", _after)
add_method(VIEW, "open_trains", _open_trains)
add_method(VIEW, "best_chain", _best_chain)
add_method(VIEW, "chain_length", _chain_length)
add_method(VIEW, "points", lambda view, tile: facts.points(state_of(view), tile))
add_method(VIEW, "effects", lambda view, tile: as_effects(facts.effects(state_of(view), tile)))
add_method(VIEW, "aim", lambda view, tile: AIMS[facts.aim(state_of(view), tile)], _nrt=True)
add_method(VIEW, "unseen_copies", lambda view, tile: facts.unseen_copies(state_of(view), tile))
add_method(VIEW, "held_fitting", lambda view, pip: facts.held_fitting(state_of(view), pip))
add_method(VIEW, "unseen_fitting", lambda view, pip: facts.unseen_fitting(state_of(view), pip))
add_method(VIEW, "lacks", lambda view, seat, pip: facts.lacks(state_of(view), seat, pip))
add_method(
    VIEW, "could_hold", lambda view, seat, wanted: facts.could_hold(state_of(view), seat, wanted)
)
add_method(
    VIEW,
    "goes_out",
    lambda view, move: goes_out(workspace_of(view), state_of(view), unwrap(move)[0]),
)
add_method(VIEW, "chain_without", _chain_without, _nrt=True)
add_method(RNG, "random", lambda rng: chance.fraction(own_stream(state_of(rng))))
add_method(RNG, "integers", lambda rng, n: checked_below(own_stream(state_of(rng)), n))


@overload(operator.eq, jit_options=KERNEL_OPTIONS, strict=False)
def _same_move(one: Any, other: Any) -> Any:
    return (lambda one, other: unwrap(one)[0] == unwrap(other)[0]) if one == other == MOVE else None


@overload(operator.ne, jit_options=KERNEL_OPTIONS, strict=False)
def _different_move(one: Any, other: Any) -> Any:
    return (lambda one, other: unwrap(one)[0] != unwrap(other)[0]) if one == other == MOVE else None


_RULES, _COUNT, _POINTS = new_handle("Rules"), new_handle("Counts"), new_handle("Points")
_GROUPS = {"count": _COUNT, "points": _POINTS}
#: The others can be text or a number, and compiled code needs one type.
_READABLE = {key: switch for key, switch in SWITCHES.items() if key not in ("engines", "draws")}


def _field_reader(name: str) -> Any:
    @intrinsic
    def read(typing_context: Any, switches: Pointer) -> Any:
        def generate(context: Any, builder: Any, call: Any, args: Any) -> Any:
            return context.get_getattr(switches, name)(context, builder, switches, args[0], name)

        return typing_context.resolve_getattr(switches, name)(switches), generate

    return read


def _reader(switch: Switch) -> Callable[[Any], Any]:
    group, _, word = switch.key.partition(".")
    if word:
        index = WORD_NAMES.index(word)
        if group == "count":
            return lambda rules: state_of(rules).rules.words[index].copies
        return lambda rules: state_of(rules).rules.points[FIRST_WORD + index]
    read, options = _field_reader(switch.key), switch.options
    if switch.bounds:
        return lambda rules: read(state_of(rules).rules)
    if options:
        return lambda rules: options[read(state_of(rules).rules)]
    return lambda rules: read(state_of(rules).rules) != 0


def _add_view_of(parent: Any, name: str, handle: Any) -> None:
    add_attribute(parent, name, lambda value: wrap(handle, (unwrap(value)[0],)))


_add_view_of(VIEW, "rules", _RULES)
for _group, _handle in _GROUPS.items():
    _add_view_of(_RULES, _group, _handle)
for _key, _switch in _READABLE.items():
    _group, _, _name = _key.rpartition(".")
    add_attribute(_GROUPS.get(_group, _RULES), _name, _reader(_switch), _nrt=True)


@overload(operator.getitem, jit_options={"forceinline": True}, prefer_literal=True, strict=False)
def _by_key(rules: Any, key: Any) -> Any:
    prefix = {_RULES: "", _COUNT: "count.", _POINTS: "points."}.get(rules)
    if prefix is None or not isinstance(key, types.StringLiteral):
        return None
    switch = _READABLE.get(prefix + key.literal_value)
    if switch is None:
        return None
    read = register_jitable(**KERNEL_OPTIONS | {"_nrt": True})(_reader(switch))
    return lambda rules, key: read(rules)


@overload(len, jit_options=KERNEL_OPTIONS, strict=False)
def _word_count(group: Any) -> Any:
    return (lambda group: state_of(group).rules.word_count) if group in (_COUNT, _POINTS) else None


@kernel
def _checked_word(group: Any, tile: int) -> int:
    if not FIRST_WORD <= tile < FIRST_WORD + state_of(group).rules.word_count:
        raise KeyError("that tile is not a word")
    return tile


@overload(operator.getitem, jit_options=KERNEL_OPTIONS, strict=False)
def _by_word(group: Any, word: Any) -> Any:
    readers = {
        _COUNT: lambda group, word: (
            state_of(group).rules.words[_checked_word(group, word) - FIRST_WORD].copies
        ),
        _POINTS: lambda group, word: state_of(group).rules.points[_checked_word(group, word)],
    }
    return readers.get(group) if isinstance(word, types.Integer) else None
