"""What players learn about each other's hands. Only certainties are kept, and no rule uses them."""

from mtsim._jit.kernels import kernel
from mtsim._jit.structs import clear, copy_into
from mtsim.engine import codes
from mtsim.engine.legal import WILD_SLOT, usable_trains, wild_trains, words_allowed
from mtsim.engine.state import COVER_DRAWN, DRAWN, HIDDEN, SIGHTINGS_KEPT, TAKINGS_KEPT, Table
from mtsim.rules.tiles import NONE, Seat


@kernel
def drop_sighting(table: Table, index: int) -> None:
    # The rest keep their order, which would otherwise betray other players' sightings.
    table.sighting_count -= 1
    table.older_sightings -= index < table.older_sightings
    for later in range(index, table.sighting_count):
        copy_into(table.sightings[later], table.sightings[later + 1])
    clear(table.sightings[table.sighting_count])


@kernel
def _tile_left(table: Table, holder: Seat, tile: int, taker: Seat, sightings: int) -> None:
    """Review the first few sightings after `tile` left a hand, for `taker` or in view of all."""
    for index in range(sightings - 1, -1, -1):
        sighting = table.sightings[index]
        unsure = tile == HIDDEN or (taker != NONE and sighting.witness != taker)
        if sighting.holder == holder and (unsure or sighting.tile == tile):
            drop_sighting(table, index)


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
def add_sighting(table: Table, giver: Seat, holder: Seat, tile: int) -> None:
    """Each witness forgets their own oldest, so that what they keep tells nothing of the others."""
    kept = oldest = 0
    for index in range(table.sighting_count - 1, -1, -1):
        if table.sightings[index].witness == giver:
            kept, oldest = kept + 1, index
    if kept == SIGHTINGS_KEPT:
        drop_sighting(table, oldest)
    sighting = table.sightings[table.sighting_count]
    sighting.tile, sighting.holder, sighting.witness = tile, holder, giver
    table.sighting_count += 1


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
        _tile_left(table, table.seat, codes.move_tile(move), NONE, table.sighting_count)


@kernel
def after_transfer(table: Table, giver: Seat, taker: Seat, tile: int, was_set_aside: bool) -> None:
    """A tile that was set aside with the word's move cannot be one that the word has brought."""
    sightings = table.older_sightings if was_set_aside else table.sighting_count
    _tile_left(table, giver, tile, taker, sightings)
    if tile != HIDDEN:
        add_sighting(table, giver, taker, tile)
    after_draw(table, taker)
