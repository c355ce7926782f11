"""Guessing the hidden tiles, and playing a round out from the guess."""

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import clear, copy_into
from mtsim._util.errors import IllegalMove
from mtsim.engine.chance import below, seed_streams
from mtsim.engine.codes import GAVE, NO_MOVE, put
from mtsim.engine.hands import add_tile, end_bits, random_tile, take_from_pile
from mtsim.engine.legal import is_listed
from mtsim.engine.loop import NEEDS_CHOICE, ask_compiled, run_engine
from mtsim.engine.seats import absolute_seat, partner_of, wrapped
from mtsim.engine.state import EVERY_SEAT, GIVING, ROUND_OVER, SIGHTINGS_KEPT, TAKES_A_GIFT, Table
from mtsim.engine.transfers import has_trait
from mtsim.rules.tiles import NONE, RelativeSeat, Seat
from mtsim.strategy.observation.facts import (
    check_seat,
    hide_secrets,
    known_tile,
    list_unseen,
    look_from,
)
from mtsim.strategy.observation.workspace import Workspace, workspace_at

_MAX_REPAIRS = 20_000
_SWAPS_PER_TILE = 2


@kernel
def _give_known_tile(state: Workspace, holder: Seat, tile: int) -> None:
    for place in range(state.boneyard):
        if state.pile[place] == tile:
            add_tile(state, state.hands[holder], take_from_pile(state, place))
            state.hands[holder].size -= 1  # it was counted already
            state.undealt[holder] -= 1
            break


@kernel
def _give_known_tiles(state: Workspace) -> None:
    """Put each tile that the viewer saw go to an opponent back in that hand."""
    for place in range(SIGHTINGS_KEPT if state.sighted[state.seat] else 0):
        for holder in range(state.players):
            if state.witnesses[holder] and known_tile(state, holder, place) != NONE:
                _give_known_tile(state, holder, known_tile(state, holder, place))


@kernel
def _allows(state: Workspace, slot: int, tile: int) -> bool:
    return state.spare_masks[slot] & end_bits(tile) == 0


@kernel
def _swap(state: Workspace, one: int, other: int) -> None:
    state.pile[one], state.pile[other] = state.pile[other], state.pile[one]


@kernel
def _repair(state: Workspace, slots: int) -> bool:
    """Swap tiles at random until no hand's slot holds one that its player is known to lack."""
    slot = 0
    for _ in range(_MAX_REPAIRS):
        while slot < slots and _allows(state, slot, state.pile[slot]):
            slot += 1
        if slot == slots:
            return True
        other = below(state.shuffle, state.boneyard)
        if _allows(state, slot, state.pile[other]):
            _swap(state, slot, other)
            slot = min(slot, other)
    return False


@kernel
def _mix(state: Workspace, slots: int) -> None:
    """Repairs favour some deals. Random swaps that break nothing even that out."""
    for _ in range(_SWAPS_PER_TILE * slots):
        one, other = below(state.shuffle, slots), below(state.shuffle, state.boneyard)
        if _allows(state, one, state.pile[other]) & _allows(state, other, state.pile[one]):
            _swap(state, one, other)


@kernel
def _arrange(state: Workspace) -> bool:
    """Order the pile so that its first tiles can be dealt to the opponents, seat by seat."""
    slots = constraints = 0
    for seat in range(state.players):
        for _ in range(state.undealt[seat]):
            _swap(state, slots, slots + below(state.shuffle, state.boneyard - slots))
            state.spare_masks[slots] = state.lacks[seat]
            constraints |= state.lacks[seat]
            slots += 1
    if not constraints:
        return True
    for slot in range(slots, state.boneyard):
        state.spare_masks[slot] = 0
    possible = _repair(state, slots)
    _mix(state, slots)
    return possible


@kernel
def _deal_arranged(state: Workspace) -> None:
    dealt = 0
    for seat in range(state.players):
        state.hands[seat].size -= state.undealt[seat]
        for _ in range(state.undealt[seat]):
            add_tile(state, state.hands[seat], state.pile[dealt])
            dealt += 1
    state.boneyard -= dealt
    for place in range(state.boneyard):
        state.pile[place] = state.pile[place + dealt]


@kernel
def _guess_gifts(state: Workspace) -> None:
    """Pick the tiles that others have set aside for the word that is being carried out."""
    for seat in range(state.players):
        if seat != state.seat and state.hands[seat].size:
            tile = random_tile(state, seat)
            state.gifts[seat] = tile * (state.chosen >> seat & 1)
            if seat == state.word_seat and has_trait(state, TAKES_A_GIFT):
                state.word_move |= put(GAVE, tile)


@Entry
def guess_hidden_tiles(address: int, key: int) -> int:
    """Deal what the player to move cannot see, in a way that fits what they have seen.

    Returns 0 if no deal fits, which only a position typed by hand can bring about.
    """
    state = workspace_at(address)
    hide_secrets(state)
    seed_streams(state, key)
    state.boneyard = list_unseen(state, state.pile, 0)
    for seat in range(state.players):
        state.undealt[seat] = state.counted[seat] if seat == state.seat else state.hands[seat].size
    clear(state.counted)
    state.blind = False
    _give_known_tiles(state)
    possible = _arrange(state)
    _deal_arranged(state)
    if state.phase == GIVING:
        _guess_gifts(state)
    return int(possible)


@kernel
def margin(table: Table, seat: Seat) -> float:
    """The mean of the opponents' points in hand, less that of the seat's own team."""
    total = 0
    for each in range(table.players):
        total += table.hands[each].points
    own = table.hands[seat].points
    if table.rules.partners:
        own += table.hands[partner_of(table, seat)].points
        return (total - own) / (table.players - 2) - own / 2
    return (total - own) / (table.players - 1) - own


@kernel
def turn_to_mover(guess: Table) -> Seat:
    """Make a guess that was dealt for a viewer ready to play on. Returns the viewer."""
    viewer = guess.seat
    look_from(guess, absolute_seat(guess, guess.mover))
    return viewer


@kernel
def _take_up(rollouts: Workspace, position: Table) -> None:
    copy_into(rollouts, position)
    rollouts.stops, rollouts.asks_forced, rollouts.move_count = EVERY_SEAT, True, 0
    run_engine(rollouts, NO_MOVE)


@kernel
def step(rollouts: Workspace, position: Table, move: int) -> None:
    """Leave in `rollouts` the position after `move`, where the next move is due."""
    _take_up(rollouts, position)
    if not is_listed(rollouts, move):
        raise IllegalMove("that move is not legal in this position")
    run_engine(rollouts, move)


@kernel
def _finish_round(rollouts: Workspace) -> None:
    rollouts.stops = rollouts.asks_forced = 0
    run_engine(rollouts, NO_MOVE)


@kernel
def play_out(rollouts: Workspace, position: Table) -> None:
    """Let the strategies in `rollouts` finish the round."""
    copy_into(rollouts, position)
    _finish_round(rollouts)


@kernel
def play_until(rollouts: Workspace, position: Table, seat: Seat, turn: int) -> None:
    """Let them play on to the seat's first choice in that turn or later, or to the round's end."""
    copy_into(rollouts, position)
    rollouts.stops, rollouts.asks_forced, move = 1 << seat, False, NO_MOVE
    while run_engine(rollouts, move) == NEEDS_CHOICE and rollouts.turn < turn:
        move = ask_compiled(rollouts)


@kernel
def roll_out(rollouts: Workspace, position: Table, move: int, seat: Seat) -> float:
    """Make `move`, have the round finished, and return a seat's margin."""
    step(rollouts, position, move)
    _finish_round(rollouts)
    return margin(rollouts, seat)


@kernel
def seat_from(position: Table, viewer: Seat, seat: RelativeSeat) -> Seat:
    check_seat(position, seat)
    return wrapped(position, viewer + seat)


@kernel
def mover_from(position: Table, viewer: Seat) -> RelativeSeat:
    return NONE if position.phase == ROUND_OVER else wrapped(position, position.seat - viewer)
