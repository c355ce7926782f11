"""The log as column arrays, filled a round at a time."""

from ctypes import c_double, c_int32, c_int64, c_uint16
from typing import Annotated, TypeAlias

from mtsim.engine.deal import dealt_tile
from mtsim.engine.hands import list_hand
from mtsim.engine.state import PIPS, State
from mtsim.native.kernels import kernel
from mtsim.native.structs import Struct, struct
from mtsim.rules.tiles import MAX_PLAYERS, MAX_TILES
from mtsim.tournament.match.turn_columns import TurnColumns, has_room_for_rounds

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
def has_room_for_a_game(log: Log) -> bool:
    rounds = log.rounds
    tiles = max(rounds.dealt.offsets[rounds.rows], rounds.left.offsets[rounds.rows])
    return (
        log.games.rows + MAX_PLAYERS <= _GAME_ROWS
        and rounds.rows + PIPS * MAX_PLAYERS < _ROUND_ROWS
        and tiles + PIPS * MAX_TILES <= _ROUND_TILES
        and has_room_for_rounds(log.turns, PIPS)
    )


@kernel
def log_game(games: GameColumns, state: State, seating: list[int]) -> None:
    lowest, winners = state.totals[0], 0
    for seat in range(state.players):
        lowest = min(lowest, state.totals[seat])
    for seat in range(state.players):
        winners += state.totals[seat] == lowest
    for seat in range(state.players):
        row = games.rows + seat
        games.game[row] = state.game
        games.seat[row] = seat
        games.entrant[row] = seating[seat]
        games.score[row] = state.totals[seat]
        games.win[row] = (state.totals[seat] == lowest) / winners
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
        rounds.went_out[row] = seat == state.winner
        rounds.turns[row] = state.turn
        rounds.steps[row] = state.event_count
        _log_tiles(rounds, state, row, seat)
    rounds.rows += state.players
