"""The log as column arrays, filled a round at a time.

Filling them is bound by memory, so each is as narrow as it can be. -1 is kept as the byte 255.
`game` and `round` are left out, as the rounds table gives them.
"""

import contextlib
from collections.abc import Iterator
from ctypes import c_double, c_int32, c_int64, c_uint8, c_uint16
from typing import Annotated, Any, TypeAlias

from mtsim._jit.kernels import kernel
from mtsim._jit.structs import Struct, struct
from mtsim.engine import codes, journal
from mtsim.engine.codes import bits_of, get
from mtsim.engine.deal import dealt_tile
from mtsim.engine.hands import list_hand
from mtsim.engine.journal import event_seat
from mtsim.engine.seats import partner_of, team_total, wrapped
from mtsim.engine.state import State
from mtsim.rules.tiles import MAX_PLAYERS, MAX_TILES, MEXICAN
from mtsim.store.layout import MEXICAN_IN_LOG
from mtsim.store.schemas import TILE_PLACES

# Each row group has a fixed cost, so they are large.
# Not a power of two, which would make all the columns compete for the same cache lines.
_TURN_ROWS = 1_600_000
_HAVE_TARGETS = 1 << journal.PLAYED_WORD | 1 << journal.GAINED | 1 << journal.GAVE

_Bytes: TypeAlias = Annotated[list[int], c_uint8 * _TURN_ROWS]
_Shorts: TypeAlias = Annotated[list[int], c_uint16 * _TURN_ROWS]


@struct
class OptionalColumn(Struct):
    """A flag for each row, and a value for each flag that is set."""

    count: int
    present: _Bytes
    values: _Bytes


@struct
class WideOptionalColumn(Struct):
    count: int
    present: _Bytes
    values: _Shorts


@struct
class RareColumn(Struct):
    """The few rows that have a value, and their values."""

    count: int
    filled: Annotated[list[int], c_int32 * _TURN_ROWS]
    values: _Bytes


@struct
class TurnColumns(Struct):
    rows: int
    step: _Shorts
    turn: _Shorts
    seat: _Bytes
    action: _Bytes
    tile: OptionalColumn
    train: OptionalColumn
    far: _Bytes  # one for each value of `train`
    target: RareColumn
    direction: RareColumn
    gave: RareColumn
    got: RareColumn
    choices: WideOptionalColumn
    hand_size: _Bytes
    hand_points: _Shorts  # the rules limit the points in a set
    boneyard: _Bytes


@kernel
def has_room_for_rounds(turns: TurnColumns, state: State, rounds: int) -> bool:
    return turns.rows + rounds * state.rules.most_events <= _TURN_ROWS


@kernel
def _start_afresh(turns: TurnColumns) -> None:
    turns.tile.count = turns.train.count = turns.choices.count = 0
    turns.target.count = turns.direction.count = turns.gave.count = turns.got.count = 0


@kernel
def _add(column: OptionalColumn | WideOptionalColumn, row: int, value: int, applies: bool) -> None:
    """Add a value with no branch: one that does not apply is written over by the next."""
    column.present[row] = applies
    column.values[column.count] = value
    column.count += applies


@kernel
def _add_rare(column: RareColumn, row: int, value: int, applies: bool) -> None:
    column.filled[column.count] = row
    column.values[column.count] = value
    column.count += applies


@kernel
def _logged_train(state: State, event: int) -> int:
    """The event's train as the log has it, with no branch for the processor to guess."""
    relative = get(event, codes.TRAIN)
    owner = wrapped(state, bits_of(event, journal.ACTOR) + relative)
    return owner + (relative == MEXICAN) * (MEXICAN_IN_LOG - owner)


@kernel
def _log_event(turns: TurnColumns, state: State, row: int, event: int) -> None:
    action, tile = bits_of(event, journal.ACTION), get(event, codes.TILE)
    turns.seat[row] = bits_of(event, journal.ACTOR)
    turns.action[row] = action
    _add(turns.tile, row, TILE_PLACES[tile], tile >= 0)
    turns.far[turns.train.count] = get(event, codes.FAR)
    _add(turns.train, row, _logged_train(state, event), action == journal.PLACED)


@kernel
def _log_word(turns: TurnColumns, state: State, row: int, event: int) -> None:
    target = event_seat(state, event, codes.TARGET)
    _add_rare(turns.target, row, MEXICAN_IN_LOG if target == MEXICAN else target, target >= 0)
    _add_rare(turns.direction, row, codes.move_direction(event), get(event, codes.LEFTWARD) >= 0)
    gave, got = get(event, codes.GAVE), get(event, journal.GOT)
    _add_rare(turns.gave, row, TILE_PLACES[gave], gave >= 0)
    _add_rare(turns.got, row, TILE_PLACES[got], got >= 0)


@kernel
def _log_stats(turns: TurnColumns, row: int, stats: int) -> None:
    choices = bits_of(stats, journal.CHOICES)
    _add(turns.choices, row, choices, choices > 0)
    turns.turn[row] = bits_of(stats, journal.TURN_NUMBER)
    turns.hand_size[row] = bits_of(stats, journal.HAND_SIZE)
    turns.hand_points[row] = bits_of(stats, journal.HAND_POINTS)
    turns.boneyard[row] = bits_of(stats, journal.BONEYARD)


@kernel
def log_turns(turns: TurnColumns, state: State) -> None:
    first, steps = turns.rows, state.event_count
    if not first:
        _start_afresh(turns)
    # Two loops, so that each one's counts fit in the processor's registers.
    for step in range(steps):
        event = state.events[step]
        _log_event(turns, state, first + step, event)
        if _HAVE_TARGETS >> bits_of(event, journal.ACTION) & 1:
            _log_word(turns, state, first + step, event)
    for step in range(steps):
        turns.step[first + step] = step
        _log_stats(turns, first + step, state.event_stats[step])
    turns.rows += steps


# Not powers of two, which would make all the columns compete for the same cache lines.
_GAME_ROWS, _ROUND_ROWS, _ROUND_TILES = 100_000, 100_000, 1_000_000

_ByGame: TypeAlias = Annotated[list[int], c_int32 * _GAME_ROWS]
_ByRound: TypeAlias = Annotated[list[int], c_int32 * _ROUND_ROWS]


@struct
class GameColumns(Struct):
    rows: int
    game: Annotated[list[int], c_int64 * _GAME_ROWS]
    seat: _ByGame
    entrant: _ByGame
    score: _ByGame
    win: Annotated[list[float], c_double * _GAME_ROWS]
    team: _ByGame


@struct
class TileLists(Struct):
    """Row n's tiles are those from `offsets[n]` up to `offsets[n + 1]`."""

    offsets: _ByRound
    tiles: Annotated[list[int], c_uint16 * _ROUND_TILES]


@struct
class RoundColumns(Struct):
    rows: int
    game: Annotated[list[int], c_int64 * _ROUND_ROWS]
    round: _ByRound
    seat: _ByRound
    entrant: _ByRound
    engine: _ByRound
    dealt: TileLists
    left: TileLists
    score: _ByRound
    went_out: _ByRound
    turns: _ByRound
    steps: _ByRound  # the round's rows in the turn log


@struct
class Log(Struct):
    games: GameColumns
    rounds: RoundColumns
    turns: TurnColumns


@kernel
def has_room_for_a_game(log: Log, state: State) -> bool:
    rounds, most = log.rounds, state.rules.rounds
    tiles = max(rounds.dealt.offsets[rounds.rows], rounds.left.offsets[rounds.rows])
    return (
        log.games.rows + MAX_PLAYERS <= _GAME_ROWS
        and rounds.rows + most * MAX_PLAYERS < _ROUND_ROWS
        and tiles + most * MAX_TILES <= _ROUND_TILES
        and has_room_for_rounds(log.turns, state, most)
    )


@kernel
def log_game(games: GameColumns, state: State, seating: list[int]) -> None:
    lowest, winners = team_total(state, 0), 0
    for seat in range(state.players):
        lowest = min(lowest, team_total(state, seat))
    for seat in range(state.players):
        winners += (team_total(state, seat) == lowest) & (seat <= partner_of(state, seat))
    for seat in range(state.players):
        row = games.rows + seat
        games.game[row] = state.game
        games.seat[row] = seat
        games.entrant[row] = seating[seat]
        games.score[row] = state.totals[seat]
        games.win[row] = (team_total(state, seat) == lowest) / winners
        games.team[row] = min(seat, partner_of(state, seat))
    games.rows += state.players


@kernel
def _log_tiles(rounds: RoundColumns, state: State, row: int, seat: int) -> None:
    dealt, left = rounds.dealt, rounds.left
    for index in range(state.rules.hand_size):
        dealt.tiles[dealt.offsets[row] + index] = dealt_tile(state, seat, index)
    dealt.offsets[row + 1] = dealt.offsets[row] + state.rules.hand_size
    held = list_hand(state, state.hands[seat], left.tiles, left.offsets[row])
    left.offsets[row + 1] = left.offsets[row] + held


@kernel
def log_round(rounds: RoundColumns, state: State, seating: list[int]) -> None:
    for seat in range(state.players):
        row = rounds.rows + seat
        rounds.game[row] = state.game
        rounds.round[row] = state.round
        rounds.seat[row] = seat
        rounds.entrant[row] = seating[seat]
        rounds.engine[row] = state.engine
        rounds.score[row] = state.hands[seat].points
        rounds.went_out[row] = state.hands[seat].size == 0
        rounds.turns[row] = state.turn
        rounds.steps[row] = state.event_count
        _log_tiles(rounds, state, row, seat)
    rounds.rows += state.players


@contextlib.contextmanager
def with_round_so_far(log: Log, state: State, seating: list[int]) -> Iterator[None]:
    """Add a round that is under way to the log, for the length of the block."""
    turns = log.turns
    columns: list[Any] = [turns.tile, turns.train, turns.choices, turns.target]
    columns += [turns.direction, turns.gave, turns.got]
    rows, counts = (turns.rows, log.rounds.rows), [each.count for each in columns]
    log_turns(turns, state)
    log_round(log.rounds, state, seating)
    try:
        yield
    finally:
        turns.rows, log.rounds.rows = rows
        for column, count in zip(columns, counts, strict=True):
            column.count = count
