"""Playing games, and now and then finishing a round twice: with a word played, and with it kept.

A fork runs in the game's own state, which is put back afterwards.
"""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_double, c_int64
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel, scramble
from mtsim._jit.structs import Struct, clear, copy_into, pointer_to, struct
from mtsim.analysis.teams import margin_scale
from mtsim.engine.chance import below, next_bits, restart, round_key
from mtsim.engine.codes import NO_MOVE, move_gave, move_target, move_tile
from mtsim.engine.loop import DEAL, NEEDS_CHOICE, ROUND_ENDED, ask_compiled, run_engine
from mtsim.engine.seats import absolute_seat, team_total
from mtsim.engine.state import EVERY_SEAT, GIVING, Stream, Table
from mtsim.experiments.timing.table import SAMPLING, STAGES, TARGETS, stage_of
from mtsim.game.config import MatchConfig
from mtsim.game.match import Match
from mtsim.rules.ruleset import MAX_MOVES
from mtsim.rules.tiles import FIRST_WORD, MAX_PLAYERS, MAX_WORDS, is_word
from mtsim.store.layout import Chunk
from mtsim.strategy.observation.facts import hand_size, next_player
from mtsim.strategy.observation.sampling import margin
from mtsim.strategy.observation.workspace import Workspace, workspace_at

#: What the tallies are by: seat, word, stage and target.
TALLY_SHAPE = (MAX_PLAYERS, MAX_WORDS, len(STAGES), len(TARGETS))

_STAGE_COUNT, _TARGET_COUNT = len(STAGES), len(TARGETS)
_CELLS = MAX_PLAYERS * MAX_WORDS * _STAGE_COUNT * _TARGET_COUNT
_CHOSEN, _NEXT, _FEWEST, _LEADER = range(_TARGET_COUNT)
_MOST_FORKS = MAX_WORDS * (1 + _TARGET_COUNT)
# In place of a target's seat: the moves that keep the word, and all that play it.
_KEEP, _ANYONE = -2, -1
_SAMPLING_STREAM = 0  # the game's own streams count from 1

_stage_of, _is_word = kernel(stage_of), kernel(is_word)

#: The choice of the seat to move.
Ask = Callable[[Workspace], int]
#: Told True before each fork, and False when the real game goes on.
Branch = Callable[[bool], None]


@struct
class Forks(Struct):
    state: int  # an address
    sampling: Stream
    # The position that is being forked.
    table: Table
    event_count: int
    move_count: int
    moves: Annotated[list[int], c_int64 * MAX_MOVES]
    tried_count: int
    tried: Annotated[list[int], c_int64 * _MOST_FORKS]
    margins: Annotated[list[float], c_double * _MOST_FORKS]
    # The tallies.
    positions: Annotated[list[int], c_int64 * _CELLS]
    gains: Annotated[list[float], c_double * _CELLS]


forks_at = pointer_to(Forks)


@kernel
def _is_offered(move: int, word: int, target: int) -> bool:
    if target == _KEEP:
        return move_tile(move) != word and move_gave(move) != word
    return move_tile(move) == word and (target == _ANYONE or move_target(move) == target)


@kernel
def _can(forks: Forks, word: int, target: int) -> bool:
    index = 0
    while index < forks.move_count and not _is_offered(forks.moves[index], word, target):
        index += 1
    return index < forks.move_count


@kernel
def _save(forks: Forks, state: Workspace) -> None:
    copy_into(forks.table, state)
    forks.event_count, forks.move_count, forks.tried_count = state.event_count, state.move_count, 0
    for index in range(state.move_count):
        forks.moves[index] = state.moves[index]


@kernel
def _restore(forks: Forks, state: Workspace) -> None:
    copy_into(state, forks.table)
    state.event_count, state.move_count = forks.event_count, forks.move_count
    for index in range(forks.move_count):
        state.moves[index] = forks.moves[index]


@kernel
def _narrow(state: Workspace, word: int, target: int) -> None:
    kept = 0
    for index in range(state.move_count):
        state.moves[kept] = state.moves[index]
        kept += _is_offered(state.moves[index], word, target)
    state.move_count = kept


@kernel
def _fork(forks: Forks, word: int, target: int, ask: Ask, branch: Branch) -> float:
    """The mover's margin, after their strategy has picked among just these moves."""
    state, seat = workspace_at(forks.state), forks.table.seat
    branch(True)
    _restore(forks, state)
    _narrow(state, word, target)
    move = state.moves[0] if state.move_count == 1 else ask(state)
    for index in range(forks.tried_count):
        if forks.tried[index] == move:
            return forks.margins[index]
    forks.tried[forks.tried_count] = move
    _restore(forks, state)  # the engine must see the whole list of moves
    # Every fork goes on with the same luck, which that pick has not used.
    restart(state.rngs[seat], next_bits(state.rngs[seat]))
    state.stops = 0
    while run_engine(state, move) == NEEDS_CHOICE:
        move = ask(state)
    state.stops = EVERY_SEAT
    forks.margins[forks.tried_count] = margin(state, seat)
    forks.tried_count += 1
    return margin(state, seat)


@kernel
def _opponent(table: Table, target: int) -> int:
    """Who is meant, counted from the mover. A tie goes to the first in the order of play."""
    if target == _NEXT and next_player(table) not in (0, table.rules.partner):
        return next_player(table)
    best = least = 0
    for step in range(1, table.players):
        seat = step if table.direction == 1 else table.players - step
        total = team_total(table, absolute_seat(table, seat))
        amount = hand_size(table, seat) if target == _FEWEST else total
        if step == 1 or (target != _NEXT and amount < least and seat != table.rules.partner):
            best, least = seat, amount
    return best


@kernel
def _stage(table: Table) -> int:
    smallest = table.hands[0].size
    for seat in range(1, table.players):
        smallest = min(smallest, table.hands[seat].size)
    return _stage_of(smallest)


@kernel
def _weigh_word(forks: Forks, word: int, ask: Ask, branch: Branch) -> None:
    table = forks.table
    # The targets count only where all are legal, so that they are compared like for like.
    targets = _TARGET_COUNT
    for target in range(_NEXT, _TARGET_COUNT):
        if not _can(forks, word, _opponent(table, target)):
            targets = _NEXT
    cell = (table.seat * MAX_WORDS + word - FIRST_WORD) * _STAGE_COUNT + _stage(table)
    kept = _fork(forks, word, _KEEP, ask, branch)
    for target in range(targets):
        seat = _ANYONE if target == _CHOSEN else _opponent(table, target)
        forks.gains[cell * _TARGET_COUNT + target] += _fork(forks, word, seat, ask, branch) - kept
        forks.positions[cell * _TARGET_COUNT + target] += 1


@kernel
def _weigh_words(forks: Forks, state: Workspace, ask: Ask, branch: Branch) -> None:
    playable = 0
    for index in range(state.move_count):
        tile = move_tile(state.moves[index])
        if _is_word(tile):
            playable |= 1 << (tile - FIRST_WORD)
    if not playable or state.phase == GIVING:
        return
    _save(forks, state)
    for index in range(MAX_WORDS):
        if playable >> index & 1 and _can(forks, FIRST_WORD + index, _KEEP):
            _weigh_word(forks, FIRST_WORD + index, ask, branch)
    _restore(forks, state)
    branch(False)


@kernel
def play_round(forks: Forks, ask: Ask, branch: Branch) -> None:
    """Play a round that has just been dealt, and add its forks to the tallies."""
    state, move = workspace_at(forks.state), NO_MOVE
    key = round_key(state.seed, state.game, state.round)
    restart(forks.sampling, scramble(key, _SAMPLING_STREAM))
    while run_engine(state, move) == NEEDS_CHOICE:
        if below(forks.sampling, SAMPLING[_stage(state)]) == 0:
            _weigh_words(forks, state, ask, branch)
        move = ask(state)


@kernel
def _nothing_to_copy(is_fork: bool) -> None:
    """Do nothing before a fork, as compiled strategies keep no state."""


@Entry
def play_compiled_round(address: int, unused: int) -> int:
    """Run `play_round` where every seat is compiled."""
    play_round(forks_at(address), ask_compiled, _nothing_to_copy)
    return 0


class Tallies(NamedTuple):
    """What the forks found, by game and seat; the last two also by word, stage and target."""

    entrants: NDArray[np.int64]
    positions: NDArray[np.int64]
    #: Summed, and multiplied by `margin_scale`, which makes them whole.
    gains: NDArray[np.int64]


@dataclass(frozen=True)
class Forking:
    lineups: Sequence[MatchConfig]
    most_games: int = 1_000
    tables: Sequence[str] = ("games",)

    def perform(self, match: Match, steps: Iterable[Chunk]) -> Tallies:
        forks = Forks(state=ctypes.addressof(match.state))
        games = [_play_game(match, forks, game) for step in steps for game in range(*step)]
        return Tallies(*map(np.stack, zip(*games, strict=True)))


def _play_game(match: Match, forks: Forks, game: int) -> Tallies:
    state = match.state
    clear(forks.positions)
    clear(forks.gains)

    def branch(is_fork: bool) -> None:
        match.players = match.copies(real) if is_fork else real

    with match.playing():
        real = match.begin(game)
        while not state.over:
            match.handle_stop(state.apply(DEAL))
            if all(player.instance is None for player in real):
                play_compiled_round.call(ctypes.addressof(forks), 0)
            else:
                play_round(forks, lambda state: match.ask(), branch)
            match.handle_stop(ROUND_ENDED)
    positions, gains = (
        np.ctypeslib.as_array(tally).reshape(TALLY_SHAPE)[: state.players, : state.rules.word_count]
        for tally in (forks.positions, forks.gains)
    )
    whole_gains = np.rint(gains * margin_scale(state.players, bool(state.rules.partners))).astype(
        np.int64
    )
    return Tallies(np.array(match.batch.seating[: state.players]), positions.copy(), whole_gains)
