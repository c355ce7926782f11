"""What players learn about each other's hands. Only certainties are kept, and no rule uses them."""

from mtsim._jit.kernels import kernel, lowest_bit
from mtsim.engine import codes
from mtsim.engine.codes import bits_of, mask_of, put
from mtsim.engine.legal import WILD_SLOT, usable_trains, wild_trains, words_allowed
from mtsim.engine.state import COVER_DRAWN, DRAWN, HIDDEN, SIGHTINGS_KEPT, TAKINGS_KEPT, Table
from mtsim.rules.tiles import NONE, Seat

# A sighting's fields. It is new if it came after the holder last set a tile aside.
_TILE, _HOLDER, _IS_NEW = (0, 10), (10, 4), 1 << 14
_TILE_BITS, _HOLDER_BITS = mask_of(_TILE), mask_of(_HOLDER)


@kernel
def sighted_tile(table: Table, witness: Seat, holder: Seat, place: int) -> int:
    """A tile that `witness` knows `holder` to have got, or NONE. Later places are newer."""
    in_ring = (table.sighted[witness] + place) & (SIGHTINGS_KEPT - 1)
    sighting = table.sightings[witness * SIGHTINGS_KEPT + in_ring]
    return bits_of(sighting, _TILE) if bits_of(sighting, _HOLDER) == holder + 1 else NONE


@kernel
def _forget(table: Table, witness: Seat, pattern: int, mask: int) -> None:
    """Drop the sightings that have this pattern under the mask."""
    for index in range(witness * SIGHTINGS_KEPT, (witness + 1) * SIGHTINGS_KEPT):
        table.sightings[index] *= table.sightings[index] & mask != pattern


@kernel
def forget_all_but(table: Table, viewer: Seat) -> None:
    for seat in range(table.players):
        table.witnesses[seat] &= 1 << viewer
        if seat != viewer:
            table.sighted[seat] = 0
            _forget(table, seat, 0, 0)


@kernel
def _tile_left(table: Table, holder: Seat, tile: int, taker: Seat, spares_new: bool) -> None:
    """`tile` left a hand: in view of everyone if `taker` is NONE, or else of them alone."""
    witnesses = table.witnesses[holder]
    while witnesses:
        witness = lowest_bit(witnesses)
        witnesses &= witnesses - 1
        is_sure = tile != HIDDEN and taker in (NONE, witness)
        mask = _HOLDER_BITS | _TILE_BITS * is_sure | _IS_NEW * spares_new
        _forget(table, witness, put(_HOLDER, holder) | tile * is_sure, mask)
        table.witnesses[holder] &= ~((not is_sure and not spares_new) << witness)


@kernel
def lacked_before(table: Table, seat: Seat, tiles_ago: int) -> int:
    place = (table.taken[seat] - tiles_ago) & (TAKINGS_KEPT - 1)
    return table.lacked_before[seat * TAKINGS_KEPT + place]


@kernel
def after_draw(table: Table, seat: Seat) -> None:
    """Or after any other tile has come to that seat unseen."""
    place = table.taken[seat] & (TAKINGS_KEPT - 1)
    table.lacked_before[seat * TAKINGS_KEPT + place] = table.lacks[seat]
    table.taken[seat] += 1
    table.lacks[seat] = 0


@kernel
def add_sighting(table: Table, witness: Seat, holder: Seat, tile: int) -> None:
    in_ring = table.sighted[witness] & (SIGHTINGS_KEPT - 1)
    table.sightings[witness * SIGHTINGS_KEPT + in_ring] = tile | put(_HOLDER, holder) | _IS_NEW
    table.sighted[witness] += 1
    table.witnesses[holder] |= 1 << witness


@kernel
def before_a_gift(table: Table) -> None:
    """The player to move sets a tile aside, so what has been seen so far is no longer new."""
    for index in range(table.players * SIGHTINGS_KEPT if table.witnesses[table.seat] else 0):
        table.sightings[index] &= ~(
            _IS_NEW * (bits_of(table.sightings[index], _HOLDER) == table.seat + 1)
        )


@kernel
def _could_place_a_wild(table: Table) -> bool:
    return wild_trains(table, usable_trains(table)) != 0


@kernel
def after_pass(table: Table) -> None:
    """The player to move passed where a fitting tile would have had to be played."""
    fits_a_wild = table.wanted != 0 if table.rules.is_as_printed else _could_place_a_wild(table)
    words = WILD_SLOT * fits_a_wild | table.rules.always_playable * words_allowed(table)
    table.lacks[table.seat] |= table.wanted | words * table.rules.must_play_words


@kernel
def after_new_end(table: Table, train: Seat, was_laid: bool) -> None:
    """It was laid by the player to move, or else turned up by a word."""
    table.laid_by[train] = (table.seat + 1) * was_laid
    table.plays_since[train] = 0


@kernel
def after_play(table: Table, move: int) -> None:
    is_numbered = codes.move_kind(move) == codes.PLACE
    # A tile that could be played only after a draw is the tile drawn: the rest is as it was.
    drew = (table.phase == DRAWN) | (table.phase == COVER_DRAWN)
    if drew and (is_numbered or table.rules.must_play_words):
        table.lacks[table.seat] |= lacked_before(table, table.seat, 1)
        table.taken[table.seat] -= 1
    table.plays_since[table.seat] += 1
    if not is_numbered:  # there is one copy of a numbered tile, and all can see that it is played
        _tile_left(table, table.seat, codes.move_tile(move), NONE, False)


@kernel
def after_transfer(table: Table, giver: Seat, taker: Seat, tile: int, was_set_aside: bool) -> None:
    """A tile that was set aside with the word's move cannot be one that the word has brought."""
    _tile_left(table, giver, tile, taker, was_set_aside)
    if tile != HIDDEN:
        add_sighting(table, giver, taker, tile)
    after_draw(table, taker)
