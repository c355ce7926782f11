"""A move and its position as a row of numbers, each of about unit size, for `search`'s hunches."""

import numpy as np
from numpy.typing import NDArray

from mtsim import MEXICAN, NONE, Kind, Move, View, Word, high_end, is_double, is_word, low_end, tile
from mtsim.bots.planner import derailed_end, fewest_tiles

Facts = tuple[float, ...]

_KINDS = Kind.PASS + 1  # those that the network was fitted on
# Typical sizes, to divide by.
_TILES, _POINTS, _HAND_POINTS, _FITS, _CHAIN, _BONEYARD = 10.0, 20.0, 100.0, 6.0, 4.0, 40.0
_LARGEST = 5.0  # unusual rules must not send the network far from what it has learned


def as_row(view: View, move: Move) -> NDArray[np.float64]:
    kind = np.zeros(_KINDS)
    kind[min(move.kind, _KINDS - 1)] = 1.0
    facts = (
        _my_hand(view)
        + _table(view)
        + _plan(view, move)
        + _placement(view, move)
        + _opponent(view, move)
        + _word(view, move)
    )
    row: NDArray[np.float64] = np.minimum(np.concatenate((kind, np.array(facts))), _LARGEST)
    return row


def _my_hand(view: View) -> Facts:
    size, points, words, doubles = len(view.hand), 0, 0, 0
    for held in view.hand:
        points += view.points(held)
        words += is_word(held)
        doubles += is_double(held)
    wilds = view.hand.count(Word.WILD)
    return (1 / size, size / _TILES, points / _HAND_POINTS, words / 2, wilds / 1, doubles / 2)


def _table(view: View) -> Facts:
    fewest, opponents = fewest_tiles(view), view.players - 1
    return (
        1 / fewest,
        fewest / _TILES,
        1 / opponents,
        (sum(view.hand_sizes) - view.hand_sizes[0]) / opponents / _TILES,
        (sum(view.markers) - view.markers[0]) / opponents,
        view.boneyard / _BONEYARD,
        view.unseen.count(Word.WILD) / 2,
        1.0 * view.markers[0],
        1.0 * (view.open_double != NONE),
        1.0 * (view.lengths[0] > 0),
        1.0 * (min(view.lengths) > 0),
    )


def _own_end_after(view: View, move: Move) -> int:
    if move.train == 0:
        return move.far
    return derailed_end(view, move.direction) if move.kind == Kind.DERAIL else view.ends[0]


def _outlets(view: View, move: Move) -> int:
    """How many of my tiles will fit the other open trains."""
    count = 0
    for seat in range(1, view.players + 1):
        train = seat if seat < view.players else MEXICAN
        is_open = view.markers[seat] if seat < view.players else min(view.lengths) > 0
        if is_open and train == move.train:
            count += view.held_fitting(move.far) - (move.kind == Kind.PLACE)
        elif is_open:
            count += view.held_fitting(view.ends[train])
    return count


def _plan(view: View, move: Move) -> Facts:
    """What the move leaves of my best chain."""
    gone = move.gave if move.kind == Kind.TRADE else move.tile
    chain, end = view.best_chain(view.ends[0]), _own_end_after(view, move)
    is_intact = end == view.ends[0] and gone not in chain
    after = len(chain) if is_intact else view.chain_length(end, gone)
    outlets = _outlets(view, move)
    return (
        len(chain) / _CHAIN,
        after / _CHAIN,
        (after - len(chain)) / 2,
        after / len(view.hand),
        1.0 * (after == 0),
        1.0 * (after == 0 and outlets == 0),
        1.0 * (gone in chain),
        min(outlets, 4) / 2,
        view.unseen_fitting(end) / _FITS,
        move.points / _POINTS,
    )


def _placement(view: View, move: Move) -> Facts:
    placed, numbered = 1.0 * (move.train != NONE), move.kind == Kind.PLACE
    near, far = max(move.near, 0), max(move.far, 0)
    follow, unseen = view.held_fitting(far) - numbered, view.unseen_fitting(far)
    onward = view.chain_length(far, move.tile) if numbered else placed * len(view.best_chain(far))
    double = 1.0 * move.is_double
    holds_double = near != far and tile(far, far) in view.hand
    return (
        1.0 * (move.train == 0),
        1.0 * (move.train == MEXICAN),
        placed * min(follow, 3) / 2,
        placed * (follow == 0),
        onward / _CHAIN,
        placed * min(view.held_fitting(near) - numbered, 3) / 2,
        placed * unseen / _FITS,
        placed / (1 + unseen),
        placed * view.unseen_fitting(near) / _FITS,
        placed * holds_double,
        placed * (near != far and tile(near, near) in view.hand),
        placed * (tile(far, far) in view.unseen),
        placed * view.lacks(view.next_player, far),
        double,
        double * (follow == 0),
        double * (follow == 0) / (1 + unseen),
    )


def _opponent(view: View, move: Move) -> Facts:
    """The player whom the word is aimed at, or whose train is played on."""
    seat = max(move.target, 0 if move.train == MEXICAN else move.train, 0)
    aimed, size, old = 1.0 * (seat > 0), view.hand_sizes[seat], view.ends[seat]
    new = view.inner_ends[seat] if move.kind == Kind.TWIST else move.far
    new = old if new == NONE else new
    return (
        1.0 * (move.target == 0),
        aimed,
        aimed / size,
        aimed * size / _TILES,
        aimed * (size == fewest_tiles(view)),
        aimed * view.markers[seat],
        aimed * (seat == view.next_player),
        aimed * (view.lengths[seat] == 0),
        aimed * (view.lacks(seat, new) - 1.0 * view.lacks(seat, old)),
        aimed * (view.unseen_fitting(new) - view.unseen_fitting(old)) / _FITS,
        aimed * (view.held_fitting(new) - view.held_fitting(old)) / 2,
    )


def _word(view: View, move: Move) -> Facts:
    gives, reverses = 1.0 * (move.gave != NONE), 1.0 * (move.kind == Kind.REVERSE)
    gave = move.gave if move.gave != NONE else Word.SKIP
    high, low = max(high_end(gave), 0), max(low_end(gave), 0)
    numbered = 1.0 * (not is_word(gave))
    ahead, behind = view.hand_sizes[view.direction], view.hand_sizes[-view.direction]
    return (
        gives * view.points(gave) / _POINTS,
        gives * (gave == Word.WILD),
        numbered,
        numbered * is_double(gave),
        numbered * (view.held_fitting(high) + view.held_fitting(low)) / _CHAIN,
        numbered * (view.unseen_fitting(high) + view.unseen_fitting(low)) / _TILES,
        reverses * (1 / ahead - 1 / behind),
    )
