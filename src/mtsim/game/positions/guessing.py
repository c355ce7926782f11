"""Trying moves on guesses. In a position typed by hand, even some played tiles are unknown."""

from ctypes import c_double, c_int64
from typing import Annotated

from mtsim.engine.chance import below, next_bits, restart
from mtsim.engine.codes import WILD_TILE
from mtsim.engine.hands import add_tile, copies_held, take_from_pile, tile_with
from mtsim.engine.state import MAX_MOVES, TRAINS, Hand, Stream, Table, table_at
from mtsim.engine.turns import extend_train
from mtsim.native.entries import Entry, call_address
from mtsim.native.kernels import kernel
from mtsim.native.structs import Struct, copy_into, pointer_to, struct
from mtsim.rules.tiles import NONE
from mtsim.strategy.sight.sampling import roll_out
from mtsim.strategy.sight.workspace import Workspace, workspace_at

#: How many likely values of `unlisted` a Trials holds.
GUESSES = 100
_MOST_DEALS = 100
#: How often, in `planner`'s games, a marked train's owner has shown that they lack its number.
MARKER_TELLS_PERCENT = 70


@struct
class Trials(Struct):
    #: What is known. Opponents' hands have only a size, so the boneyard holds all unseen tiles.
    known: Table
    #: The true length and end of each train. One whose last tile is unknown is empty in `known`.
    lengths: Annotated[list[int], c_int64 * TRAINS]
    ends: Annotated[list[int], c_int64 * TRAINS]
    #: Tiles known to be played, but not where.
    loose: Hand
    #: How many of the unseen tiles are in fact played. Each sample takes one of these values.
    unlisted: Annotated[list[int], c_int64 * GUESSES]
    #: For each seat, a bit for the number that its marker suggests it lacks.
    suspected: Annotated[list[int], c_int64 * TRAINS]
    #: How much more than the mean each opponent's points count, by absolute seat.
    leanings: Annotated[list[float], c_double * TRAINS]
    # Addresses of Workspaces: for the guess, and for playing it out.
    guess: int
    sandbox: int
    move_count: int
    moves: Annotated[list[int], c_int64 * MAX_MOVES]
    #: For each move in turn, the mover's margin and their own points.
    results: Annotated[list[float], c_double * (2 * MAX_MOVES)]
    luck: Stream
    unused: Hand  # what is left of `loose`


trials_at = pointer_to(Trials)


@kernel
def _guess_inner(trials: Trials, guess: Workspace, end: int, unlisted: int) -> int:
    """The other number on a train's last tile, each as likely as its tile is to be played."""
    inner, total = NONE, 0
    for pip in range(guess.rules.max_pip + 1):
        tile = tile_with(pip, end)
        is_unseen = copies_held(guess.played, tile) + copies_held(guess.hands[0], tile) == 0
        weight = copies_held(trials.unused, tile) * guess.boneyard + is_unseen * unlisted
        if weight and pip != end:
            total += weight
            inner = pip if below(trials.luck, total) < weight else inner
    return inner


@kernel
def _lay_last_tile(trials: Trials, guess: Workspace, train: int, unlisted: int) -> int:
    """Returns how many unseen tiles that took."""
    end, taken = trials.ends[train], 0
    inner = _guess_inner(trials, guess, end, unlisted)
    if inner == NONE:  # only a Wild is left to end the train so
        tile, inner = WILD_TILE, below(trials.luck, guess.rules.max_pip + 1)
    else:
        tile = tile_with(inner, end)
        trials.unused.fits[end] &= ~(1 << inner)
        trials.unused.fits[inner] &= ~(1 << end)
        if not copies_held(guess.played, tile):
            add_tile(guess, guess.played, tile)
            taken = 1
    guess.ends[train] = inner
    extend_train(guess, train, tile, end)
    return taken


@kernel
def _guess_table(trials: Trials) -> bool:
    """Fill in all that the player cannot see or did not say. Returns whether the deal fits."""
    guess = workspace_at(trials.guess)
    copy_into(guess, trials.known)
    copy_into(trials.unused, trials.loose)
    unlisted = trials.unlisted[below(trials.luck, GUESSES)]
    for train in range(TRAINS):
        if trials.lengths[train] and not guess.lengths[train]:
            unlisted -= _lay_last_tile(trials, guess, train, unlisted)
        guess.lengths[train] = trials.lengths[train]
    for seat in range(guess.players):
        if trials.suspected[seat] and below(trials.luck, 100) < MARKER_TELLS_PERCENT:
            guess.lacks[seat] |= trials.suspected[seat]
    fits = call_address(guess.guess_entry, trials.guess, next_bits(trials.luck))
    for _ in range(unlisted):
        add_tile(guess, guess.played, take_from_pile(guess, below(trials.luck, guess.boneyard)))
    return fits != 0


@Entry
def try_moves(address: int, key: int) -> int:
    """Guess one table from `key`, and play each of `moves` out on it. Returns 0 if none fits."""
    trials = trials_at(address)
    restart(trials.luck, key)
    deals = 1
    while not _guess_table(trials):
        if deals == _MOST_DEALS:
            return 0
        deals += 1
    guess, sandbox = table_at(trials.guess), workspace_at(trials.sandbox)
    for index in range(trials.move_count):
        margin = roll_out(sandbox, guess, trials.moves[index])
        for seat in range(sandbox.players):
            margin += trials.leanings[seat] * sandbox.hands[seat].points
        trials.results[2 * index] = margin
        trials.results[2 * index + 1] = sandbox.hands[guess.seat].points
    return 1
