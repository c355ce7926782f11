"""What players learn about each other's hands. Only certainties are kept, and no rule uses them."""

from mtsim._jit.kernels import kernel
from mtsim._jit.structs import clear, copy_into
from mtsim.engine import codes
from mtsim.engine.legal import WILD_SLOT, words_allowed
from mtsim.engine.state import COVER_DRAWN, DRAWN, HIDDEN, TAKINGS_KEPT, Table
from mtsim.rules.tiles import END_MASK, NONE, Seat
from mtsim.rules.words import WORDS, Aim

#: Passing shows that a player has none of these. A Twist, though, can lack a target.
_ALWAYS_PLAYABLE = sum(
    1 << (word & END_MASK)
    for word, rule in WORDS.items()
    if rule.aim not in (Aim.LONG_TRAIN, Aim.PLACEMENT)
)


@kernel
def drop_sighting(table: Table, index: int) -> None:
    # The rest keep their order, which would otherwise betray other players' sightings.
    table.sighting_count -= 1
    for later in range(index, table.sighting_count):
        copy_into(table.sightings[later], table.sightings[later + 1])
    clear(table.sightings[table.sighting_count])


@kernel
def _tile_left(table: Table, holder: Seat, tile: int, partner: Seat) -> None:
    """`tile` left a hand: in view of everyone if `partner` is NONE, or else of them alone."""
    for index in range(table.sighting_count - 1, -1, -1):
        sighting = table.sightings[index]
        unsure = tile == HIDDEN or (partner != NONE and sighting.witness != partner)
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
def _tile_given(table: Table, giver: Seat, holder: Seat, tile: int) -> None:
    sighting = table.sightings[table.sighting_count]
    sighting.tile, sighting.holder, sighting.witness = tile, holder, giver
    table.sighting_count += 1
    after_draw(table, holder)


@kernel
def after_pass(table: Table) -> None:
    """The player to move passed where a fitting tile would have had to be played."""
    words = WILD_SLOT * (table.wanted != 0) | _ALWAYS_PLAYABLE * words_allowed(table)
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
        _tile_left(table, table.seat, codes.move_tile(move), NONE)


@kernel
def after_trade(table: Table, target: Seat, gave: int, got: int) -> None:
    _tile_left(table, target, got, table.seat)
    _tile_left(table, table.seat, gave, target)
    _tile_given(table, target, table.seat, got)
    _tile_given(table, table.seat, target, gave)
