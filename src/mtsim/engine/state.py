"""Everything that the engine remembers, as C structs. Seats are absolute here."""

import ctypes
from ctypes import c_double, c_int16, c_int32, c_int64, c_uint8, c_uint16, c_uint32
from typing import TYPE_CHECKING, Annotated

from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, pointer_to, struct
from mtsim.rules.ruleset import MAX_EVENTS, MAX_MOVES
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import (
    FIRST_SLOT,
    MAX_PIP,
    MAX_PLAYERS,
    MAX_TILES,
    MAX_WORDS,
    TILE_CODES,
    RelativeSeat,
    Seat,
)
from mtsim.rules.words import MAX_INVENTED, MAX_LETTERS

TRAINS = MAX_PLAYERS + 1
PIPS = MAX_PIP + 1
HAND_ROWS = FIRST_SLOT + MAX_WORDS
EVERY_SEAT = (1 << MAX_PLAYERS) - 1
#: In place of a tile that came blind. A field of an event that holds it is empty.
HIDDEN = -1
TAKINGS_KEPT = 8
SIGHTINGS_KEPT = 16  # by each seat

# Where in a turn the player to move is.
TURN = 0  # an ordinary turn, before any draw
DRAWN = 1  # they have drawn
COVER = 2  # they have just placed a double
COVER_DRAWN = 3  # they have drawn for their own double
EXTRA = 4  # they may add to their own train or stop: after the engine, or in a chain
ROUND_OVER = 5
GIVING = 6  # a word's effect waits for them to choose a tile

# A word's traits, which follow from its effects and the switches.
MOVES_TILES = 1  # between hands
TAKES_A_GIFT = 2  # its player chooses a tile with the move
NEEDS_TWO_TILES = 4  # on the target's train
ONE_ROW = 8  # the tile that it brings is logged in its own row


class _PlainSwitches(Struct):
    """A field for each switch that is not by word. See `option`, for those that have options."""

    _fields_ = tuple(
        (key, c_double if switch.fractional else c_int64)
        for key, switch in SWITCHES.items()
        if "." not in key
    )

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


@struct
class WordValues(Struct):
    effects: int  # see rules.effects.packed
    # Its moves, if they are always the same and evenly spaced; or else a count of 0.
    first_move: int
    move_step: int
    move_count: Annotated[int, c_uint8]
    #: A bit for each seat or train at which it may be aimed, counted from its player; or 0.
    targets: Annotated[int, c_uint16]
    aim: Annotated[int, c_uint8]
    kind: Annotated[int, c_uint8]
    traits: Annotated[int, c_uint8]
    copies: Annotated[int, c_uint8]


@struct
class RuleValues(_PlainSwitches):
    turn_limit: int
    box_size: int
    most_events: int
    partner: RelativeSeat  # 0 without partners
    mexican_turn: int  # the first in which that train may be used
    engine_count: int
    engine_bits: int
    always_playable: int  # a bit for the slot of each word that cannot lack a target
    is_as_printed: int  # whether moves read as under the default rules
    word_count: int
    words: Annotated[list[WordValues], WordValues * MAX_WORDS]
    names: Annotated[list[int], c_uint32 * (MAX_INVENTED * MAX_LETTERS)]  # of invented words
    team_trains: Annotated[list[int], c_uint8 * MAX_PLAYERS]  # by seat, a bit for each
    engine_order: Annotated[list[int], c_uint8 * PIPS]
    points: Annotated[list[int], c_uint16 * TILE_CODES]
    box: Annotated[list[int], c_uint16 * MAX_TILES]


@struct
class Stream(Struct):
    """Random numbers: the nth is a hash of the key and n."""

    key: int
    count: int
    upcoming: int  # worked out ahead, so that whoever needs a number does not wait for the hash


@struct
class Hand(Struct):
    """A set of tiles. Bit b of `fits[a]` is the tile with ends a and b; see rules.tiles."""

    size: Annotated[int, c_int32]
    points: Annotated[int, c_int32]
    fits: Annotated[list[int], c_uint32 * HAND_ROWS]
    copies: Annotated[list[int], c_uint8 * HAND_ROWS]  # by low end, so exact for each word


@struct
class Round(Struct):
    """What starts afresh with each round."""

    seat: Seat  # to move; in a view, the viewer
    phase: int
    direction: int
    turn: int
    boneyard: int
    engine: int  # its pip
    open_double: Seat  # the train that must be covered, or NONE
    other_doubles: int  # the queue of other trains with an open double; see engine.doubles
    marked: int  # a bit for each seat
    started: int  # a bit for each train
    skipping: int  # a bit for each seat with a Skip on its train
    owing: int  # a bit for each seat that owes tiles
    draws_left: int  # after a draw
    chaining: int  # the player to move started their train in this turn, under `chain`
    stuck: int  # turns in a row that count towards a block
    winner: Seat  # the seat that went out, or NONE
    mover: RelativeSeat  # in a view: the player to move, counted from the viewer
    #: For `view.after`, the viewer's bit: a tile that is drawn or taken at random is only counted.
    blind: int
    stacked: int  # the boneyard is drawn in order, for positions set up by hand
    wanted: int  # a bit for each number that the player to move could match
    laid_count: int
    # The word that is being carried out.
    word_move: int
    word_seat: Seat
    effects_left: int
    plays_again: int
    receiver: RelativeSeat  # of the tile that is being chosen, counted from its giver
    chosen: int  # a bit for each seat that has chosen a tile to give
    gifts: Annotated[list[int], c_int16 * MAX_PLAYERS]
    skips: Annotated[list[int], c_uint16 * MAX_PLAYERS]
    owes: Annotated[list[int], c_uint16 * MAX_PLAYERS]
    ends: Annotated[list[int], c_uint8 * TRAINS]
    inner: Annotated[list[int], c_uint8 * TRAINS]  # the other number on each train's last tile
    lengths: Annotated[list[int], c_uint8 * TRAINS]
    last_laid: Annotated[list[int], c_uint8 * TRAINS]  # where in `laid` each train's last tile is
    lacks: Annotated[list[int], c_uint32 * MAX_PLAYERS]  # numbers and word slots shown missing
    # What each seat lacked before each of the last few tiles that it took unseen, in a ring.
    taken: Annotated[list[int], c_uint8 * MAX_PLAYERS]
    lacked_before: Annotated[list[int], c_uint32 * (MAX_PLAYERS * TAKINGS_KEPT)]
    laid_by: Annotated[list[int], c_uint8 * TRAINS]  # one more than who chose each end, or 0
    plays_since: Annotated[list[int], c_uint8 * TRAINS]  # by a train's owner, since its end changed
    counted: Annotated[list[int], c_uint8 * MAX_PLAYERS]  # tiles in each hand that came blind
    played: Hand  # on the hub, on a train or out of play
    hands: Annotated[list[Hand], Hand * MAX_PLAYERS]
    # The last few tiles that each seat saw go from its hand to another's, in a ring; see knowledge.
    sighted: Annotated[list[int], c_uint16 * MAX_PLAYERS]
    sightings: Annotated[list[int], c_uint16 * (MAX_PLAYERS * SIGHTINGS_KEPT)]
    witnesses: Annotated[
        list[int], c_uint8 * MAX_PLAYERS
    ]  # a bit for each seat that may know a tile
    laid: Annotated[list[int], c_uint16 * MAX_TILES]
    laid_on: Annotated[list[int], c_uint8 * MAX_TILES]
    pile: Annotated[list[int], c_uint16 * MAX_TILES]  # the boneyard, then the tiles drawn from it
    shuffle: Stream
    trades: Stream
    rngs: Annotated[list[Stream], Stream * MAX_PLAYERS]  # each seat's own randomness


@struct
class Play(Round):
    """A position without its rules."""

    players: int
    seed: int
    game: int
    round: int
    earlier_turns: int
    used_engines: int  # a bit for each pip
    over: int
    totals: Annotated[list[int], c_int64 * MAX_PLAYERS]
    rules_id: int  # a checksum of the rules, which lie straight after it


@struct
class Table(Play):
    """A whole position. Copying this much copies the game."""

    rules: RuleValues


@struct
class PolicyPointer(Struct):
    """How a seat chooses. The fields are addresses; with no `entry`, Python is asked."""

    entry: int
    parameters: int


@struct
class Transfer(Struct):
    """A tile that an effect is about to move between hands."""

    tile: Annotated[int, c_int16]
    giver: Annotated[int, c_uint8]
    taker: Annotated[int, c_uint8]


@struct
class State(Table):
    """A position, with who plays it and the engine's working memory."""

    policies: Annotated[list[PolicyPointer], PolicyPointer * MAX_PLAYERS]
    advance_entry: int  # an address, so that others can run the engine without compiling it
    stops: int  # a bit for each seat that the engine waits for, even if it has a policy
    asks_forced: int  # a forced move counts as a choice
    recording: int
    event_count: int
    move_count: int
    got: int  # the first tile that the word being played has brought
    transfer_count: int
    transfers: Annotated[list[Transfer], Transfer * MAX_TILES]
    spare_tiles: Annotated[list[int], c_uint16 * MAX_TILES]
    # These come last, so that a copy can leave out what is not in use.
    moves: Annotated[list[int], c_int64 * MAX_MOVES]
    events: Annotated[list[int], c_int64 * MAX_EVENTS]  # this round's; see engine.journal
    event_stats: Annotated[list[int], c_int64 * MAX_EVENTS]


_MOVES_START, _MOVE_BYTES = vars(State)["moves"].offset, ctypes.sizeof(c_int64)


@kernel
def bytes_in_use(state: State) -> int:
    """The size of a State up to its last legal move. That is all of it but the events."""
    return int(_MOVES_START + _MOVE_BYTES * state.move_count)


round_at = pointer_to(Round)
play_at = pointer_to(Play)
table_at = pointer_to(Table)
state_at = pointer_to(State)
