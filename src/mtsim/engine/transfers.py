"""The effects that move tiles between hands. Each picks all of its tiles, and then moves them."""

from mtsim._jit.kernels import kernel
from mtsim._jit.structs import clear
from mtsim.engine import codes, knowledge
from mtsim.engine.hands import (
    add_tile,
    count_in,
    count_out,
    is_hidden,
    list_hand,
    random_tile,
    remove_tile,
)
from mtsim.engine.journal import record_gain
from mtsim.engine.seats import absolute_seat, wrapped
from mtsim.engine.state import GIVING, HIDDEN, ONE_ROW, State
from mtsim.rules.effects import Verb, Who
from mtsim.rules.tiles import FIRST_WORD, NONE, Seat

_TAKE, _GIVE = int(Verb.TAKE), int(Verb.GIVE)
_YOU, _EVERYONE = int(Who.YOU), int(Who.EVERYONE)


@kernel
def has_trait(state: State, trait: int) -> bool:
    """Whether the word that is being carried out has it."""
    return (
        state.rules.words[codes.get(state.word_move, codes.TILE) - FIRST_WORD].traits & trait != 0
    )


@kernel
def note_gain(state: State, seat: Seat, tile: int, giver: Seat) -> None:
    """Log a tile that the word has brought a seat."""
    if not has_trait(state, ONE_ROW):
        record_gain(state, seat, tile, giver)
    elif state.got == NONE:
        state.got = tile


@kernel
def _plan(state: State, giver: Seat, taker: Seat, tile: int) -> None:
    transfer = state.transfers[state.transfer_count]
    transfer.tile, transfer.giver, transfer.taker = tile, giver, taker
    state.transfer_count += 1


@kernel
def _plan_whole_hand(state: State, giver: Seat, taker: Seat) -> None:
    hand = state.hands[giver]
    seen = 0 if is_hidden(state, giver) else list_hand(state, hand, state.spare_tiles, 0)
    for index in range(hand.size):
        _plan(state, giver, taker, state.spare_tiles[index] if index < seen else HIDDEN)


@kernel
def _must_choose(state: State, giver: Seat) -> bool:
    """On a blind table, a tile that the viewer does not know is only counted."""
    is_known = not is_hidden(state, giver) and state.hands[giver].size > state.counted[giver]
    return is_known and not state.chosen >> giver & 1


@kernel
def _gift_of(state: State, giver: Seat, who: int) -> int:
    if is_hidden(state, giver):
        return HIDDEN
    if who == _YOU:
        return codes.get(state.word_move, codes.GAVE)
    return state.gifts[giver] if state.chosen >> giver & 1 else HIDDEN


@kernel
def _pair(state: State, verb: int, who: int, place: int) -> tuple[Seat, Seat]:
    """The giver and the taker, for one of the effect's subjects."""
    subject = absolute_seat(state, place)
    if who == _EVERYONE:
        other = wrapped(state, subject + codes.move_direction(state.word_move))
    else:
        other = absolute_seat(state, codes.move_target(state.word_move))
        subject, other = (subject, other) if who == _YOU else (other, subject)
    return (other, subject) if verb == _TAKE else (subject, other)


@kernel
def _plan_single_tiles(state: State, verb: int, who: int) -> bool:
    """Returns False if a seat must first choose, which is then the one to move."""
    for place in range(state.players if who == _EVERYONE else 1):
        giver, taker = _pair(state, verb, who, place)
        if giver == taker or not state.hands[giver].size:
            continue
        if verb == _GIVE and who != _YOU and _must_choose(state, giver):
            state.seat, state.receiver, state.phase = giver, wrapped(state, taker - giver), GIVING
            return False
        tile = random_tile(state, giver) if verb == _TAKE else _gift_of(state, giver, who)
        _plan(state, giver, taker, tile)
    return True


@kernel
def _plan_swap(state: State) -> None:
    giver, taker = _pair(state, _TAKE, _YOU, 0)
    for _ in range(2 * (giver != taker)):
        _plan_whole_hand(state, giver, taker)
        giver, taker = taker, giver


@kernel
def _hand_over(state: State, giver: Seat, taker: Seat, tile: int) -> None:
    if tile == HIDDEN:
        count_out(state, giver)
        count_in(state, taker)
    else:
        remove_tile(state, state.hands[giver], tile)
        add_tile(state, state.hands[taker], tile)


@kernel
def move_tiles(state: State, verb: int, who: int) -> bool:
    """Carry out a take, a give or a swap. Returns False if a seat must first choose a tile."""
    state.transfer_count = 0
    if verb not in (_TAKE, _GIVE):
        _plan_swap(state)
    elif not _plan_single_tiles(state, verb, who):
        return False
    for index in range(state.transfer_count):
        each = state.transfers[index]
        _hand_over(state, each.giver, each.taker, each.tile)
        was_set_aside = (verb == _GIVE) & (who == _YOU)
        knowledge.after_transfer(state, each.giver, each.taker, each.tile, was_set_aside)
        note_gain(state, each.taker, each.tile, each.giver)
    state.chosen = state.receiver = 0
    clear(state.gifts)
    return True
