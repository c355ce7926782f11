"""Playing games, and now and then finishing a round twice: with a word played, and with it kept.

A fork runs in the game's own Workspace, which is put back afterwards.
"""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_double, c_int64
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsim._jit.entries import Entry
from mtsim._jit.kernels import kernel, scramble
from mtsim._jit.structs import Struct, clear, copy_into, pointer_to, struct
from mtsim._util.errors import RunError
from mtsim.engine.chance import below, next_bits, restart, round_key
from mtsim.engine.codes import NO_MOVE, move_gave, move_target, move_tile
from mtsim.engine.loop import DEAL, NEEDS_CHOICE, advance, ask_compiled, run_engine
from mtsim.engine.state import MAX_MOVES, Stream, Table
from mtsim.experiments.timing.table import SAMPLING, STAGES, TARGETS, stage_of
from mtsim.game.batch import begin_game
from mtsim.game.config import MatchConfig
from mtsim.game.match import Match
from mtsim.rules.tiles import FIRST_WORD, MAX_PLAYERS, WORD_KINDS, is_word
from mtsim.store.layout import Chunk
from mtsim.strategy.observation.facts import hand_size, next_player, score
from mtsim.strategy.observation.sampling import margin
from mtsim.strategy.observation.workspace import Workspace, workspace_at

#: What the tallies are by: seat, word, stage and target.
TALLY_SHAPE = (MAX_PLAYERS, WORD_KINDS, len(STAGES), len(TARGETS))

_STAGE_COUNT, _TARGET_COUNT = len(STAGES), len(TARGETS)
_CELLS = MAX_PLAYERS * WORD_KINDS * _STAGE_COUNT * _TARGET_COUNT
_CHOSEN, _NEXT, _FEWEST, _LEADER = range(_TARGET_COUNT)
_MOST_FORKS = WORD_KINDS * (1 + _TARGET_COUNT)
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
    entries: Annotated[list[int], c_int64 * MAX_PLAYERS]  # each seat's own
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
    while run_engine(state, move) == NEEDS_CHOICE:
        move = ask(state)
    forks.margins[forks.tried_count] = margin(state, seat)
    forks.tried_count += 1
    return margin(state, seat)


@kernel
def _opponent(table: Table, target: int) -> int:
    """Who is meant, counted from the mover. A tie goes to the first in the order of play."""
    if target == _NEXT and next_player(table) != 0:
        return next_player(table)
    best = least = 0
    for step in range(1, table.players):
        seat = step if table.direction == 1 else table.players - step
        amount = hand_size(table, seat) if target == _FEWEST else score(table, seat)
        if step == 1 or (target != _NEXT and amount < least):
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
    cell = (table.seat * WORD_KINDS + word - FIRST_WORD) * _STAGE_COUNT + _stage(table)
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
    if not playable:
        return
    _save(forks, state)
    for index in range(WORD_KINDS):
        if playable >> index & 1 and _can(forks, FIRST_WORD + index, _KEEP):
            _weigh_word(forks, FIRST_WORD + index, ask, branch)
    _restore(forks, state)
    branch(False)


@kernel
def _play_to_a_choice(forks: Forks, state: Workspace, move: int) -> bool:
    """Make the move, and stop at the next choice of any seat, compiled or not."""
    for seat in range(state.players):
        forks.entries[seat], state.policies[seat].entry = state.policies[seat].entry, 0
    status = run_engine(state, move)
    for seat in range(state.players):
        state.policies[seat].entry = forks.entries[seat]
    return status == NEEDS_CHOICE


@kernel
def play_round(forks: Forks, ask: Ask, branch: Branch) -> None:
    """Play a round that has just been dealt, and add its forks to the tallies."""
    state, move = workspace_at(forks.state), NO_MOVE
    key = round_key(state.seed, state.game, state.round)
    restart(forks.sampling, scramble(key, _SAMPLING_STREAM))
    while _play_to_a_choice(forks, state, move):
        if below(forks.sampling, SAMPLING[_stage(state)]) == 0:
            _weigh_words(forks, state, ask, branch)
        move = ask(state)


@kernel
def _nothing_to_copy(is_fork: bool) -> None:
    """Compiled strategies keep no state."""


@Entry
def play_compiled_round(address: int, unused: int) -> int:
    """`play_round`, where every seat is compiled."""
    play_round(forks_at(address), ask_compiled, _nothing_to_copy)
    return 0


class Tallies(NamedTuple):
    """By game and seat; the last two also by word, stage and target."""

    entrants: NDArray[np.int64]
    positions: NDArray[np.int64]
    #: Summed, and multiplied by the number of opponents, which makes them whole.
    gains: NDArray[np.int64]


@dataclass(frozen=True)
class Forking:
    lineups: Sequence[MatchConfig]
    most_games: int = 1_000
    tables: Sequence[str] = ("games",)

    def perform(self, match: Match, steps: Iterable[Chunk]) -> Tallies:
        table = _ForkedTable(match)
        games = [table.play(game) for step in steps for game in range(*step)]
        return Tallies(*map(np.stack, zip(*games, strict=True)))


class _ForkedTable:
    def __init__(self, match: Match) -> None:
        match.prepare(0)
        self._match = match
        self._forks = Forks(state=ctypes.addressof(match.state))
        self._real: list[Any] = []

    def play(self, game: int) -> Tallies:
        match, forks, players = self._match, self._forks, self._match.state.players
        clear(forks.positions)
        clear(forks.gains)
        begin_game(match.batch, match.state, game)
        with match.playing():
            match.seat_instances()
            self._real = match.instances
            while not match.state.over:
                self._play_round()
        positions, gains = (
            np.ctypeslib.as_array(tally).reshape(TALLY_SHAPE)[:players]
            for tally in (forks.positions, forks.gains)
        )
        whole_gains = np.rint(gains * (players - 1)).astype(np.int64)
        return Tallies(np.array(match.batch.seating[:players]), positions.copy(), whole_gains)

    def _play_round(self) -> None:
        advance.call(self._forks.state, DEAL)
        if all(instance is None for instance in self._real):
            play_compiled_round.call(ctypes.addressof(self._forks), 0)
            return
        self._match.call_hooks("on_round_start")
        play_round(self._forks, self._ask, self._branch)
        self._match.call_hooks("on_round_end")

    def _ask(self, state: Workspace) -> int:
        return ask_compiled(state) if self._real[state.seat] is None else self._match.ask()

    def _branch(self, is_fork: bool) -> None:
        seats = range(len(self._real))
        self._match.instances = [self._copy(seat) for seat in seats] if is_fork else self._real

    def _copy(self, seat: int) -> Any:
        self._match.state.hooked_seat = seat + 1  # who is to blame if this fails
        try:
            twin = self._match.copy_instance(self._real[seat])
        except Exception as error:
            raise RunError(
                f"timing copies each Python strategy before it tries a move, and could not: "
                f"{error}. Keep such objects outside the instance, or define __deepcopy__."
            ) from None
        self._match.state.hooked_seat = 0
        return twin
