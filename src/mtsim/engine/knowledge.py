"""What players learn about each other's hands. Only certainties are kept."""

from mtsim.engine.legal import WILD_SLOT, words_allowed
from mtsim.engine.state import Table
from mtsim.native.kernels import kernel
from mtsim.native.structs import clear, copy_into
from mtsim.rules.tiles import END_MASK, NONE, Word

# A Twist can lack a target, so passing does not show that a player has none.
_ALWAYS_PLAYABLE = sum(
    1 << (word & END_MASK) for word in Word if word not in (Word.TWIST, Word.WILD)
)


@kernel
def note_no_match(table: Table) -> None:
    """The player to move passed where a fitting tile would have had to be played."""
    words = WILD_SLOT * (table.wanted != 0) | _ALWAYS_PLAYABLE * words_allowed(table)
    table.lacks[table.seat] |= table.wanted | words * table.rules.must_play_words


@kernel
def note_unknown_tile(table: Table, seat: int) -> None:
    table.lacks[seat] = 0


@kernel
def _drop_sighting(table: Table, index: int) -> None:
    # The rest keep their order, which would otherwise betray other players' sightings.
    table.sighting_count -= 1
    for later in range(index, table.sighting_count):
        copy_into(table.sightings[later], table.sightings[later + 1])
    clear(table.sightings[table.sighting_count])


@kernel
def keep_own_sightings(table: Table) -> None:
    for index in range(table.sighting_count - 1, -1, -1):
        if table.sightings[index].witness != table.seat:
            _drop_sighting(table, index)


@kernel
def note_tile_left(table: Table, holder: int, tile: int, partner: int) -> None:
    """`tile` left a hand: in view of everyone if `partner` is NONE, or else of them alone."""
    for index in range(table.sighting_count - 1, -1, -1):
        sighting = table.sightings[index]
        unsure = partner != NONE and sighting.witness != partner
        if sighting.holder == holder and (unsure or sighting.tile == tile):
            _drop_sighting(table, index)


@kernel
def note_tile_given(table: Table, giver: int, holder: int, tile: int) -> None:
    sighting = table.sightings[table.sighting_count]
    sighting.tile, sighting.holder, sighting.witness = tile, holder, giver
    table.sighting_count += 1
    note_unknown_tile(table, holder)
