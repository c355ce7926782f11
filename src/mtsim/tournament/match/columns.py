"""The log as column arrays, filled a round at a time. NONE marks a field that does not apply."""

from ctypes import c_double, c_int16, c_int32, c_int64, c_uint16
from typing import Annotated, TypeAlias

from mtsim.engine import codes, journal
from mtsim.engine.codes import bits_of, get_or_none
from mtsim.engine.deal import dealt_tile
from mtsim.engine.hands import list_hand
from mtsim.engine.journal import event_seat
from mtsim.engine.state import MAX_EVENTS, PIPS, State
from mtsim.native.kernels import kernel
from mtsim.native.structs import Struct, struct
from mtsim.rules.tiles import MAX_PLAYERS, MAX_TILES, NONE

# Not powers of two, which would make all the columns compete for the same cache lines.
_GAME_ROWS, _ROUND_ROWS, _ROUND_TILES, _TURN_ROWS = 100_000, 100_000, 1_000_000, 400_000

_ByGame: TypeAlias = Annotated[list[int], c_int32 * _GAME_ROWS]
_ByRound: TypeAlias = Annotated[list[int], c_int32 * _ROUND_ROWS]
_ByTurn: TypeAlias = Annotated[list[int], c_int16 * _TURN_ROWS]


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


@struct
class TurnColumns(Struct):
    rows: int
    game: Annotated[list[int], c_int64 * _TURN_ROWS]
    round: _ByTurn
    step: _ByTurn
    turn: _ByTurn
    seat: _ByTurn
    action: _ByTurn
    tile: _ByTurn
    train: _ByTurn
    far: _ByTurn
    target: _ByTurn
    direction: _ByTurn
    gave: _ByTurn
    got: _ByTurn
    choices: _ByTurn
    hand_size: _ByTurn
    hand_points: Annotated[list[int], c_int32 * _TURN_ROWS]
    boneyard: _ByTurn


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
        and log.turns.rows + PIPS * MAX_EVENTS <= _TURN_ROWS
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
        _log_tiles(rounds, state, row, seat)
    rounds.rows += state.players


@kernel
def _log_event(turns: TurnColumns, state: State, row: int, event: int) -> None:
    turns.seat[row] = bits_of(event, journal.ACTOR)
    turns.action[row] = bits_of(event, journal.ACTION)
    turns.tile[row] = codes.move_tile(event)
    turns.train[row] = event_seat(state, event, codes.TRAIN)
    turns.far[row] = codes.move_far(event)
    turns.target[row] = event_seat(state, event, codes.TARGET)
    turns.direction[row] = codes.move_direction(event)
    turns.gave[row] = codes.move_gave(event)
    turns.got[row] = get_or_none(event, journal.GOT)


@kernel
def _log_aftermath(turns: TurnColumns, row: int, aftermath: int) -> None:
    choices = bits_of(aftermath, journal.CHOICES)
    turns.turn[row] = bits_of(aftermath, journal.TURN_NUMBER)
    turns.choices[row] = choices if choices else NONE
    turns.hand_size[row] = bits_of(aftermath, journal.HAND_SIZE)
    turns.hand_points[row] = bits_of(aftermath, journal.HAND_POINTS)
    turns.boneyard[row] = bits_of(aftermath, journal.BONEYARD)


@kernel
def log_turns(turns: TurnColumns, state: State) -> None:
    first = turns.rows
    for step in range(state.event_count):
        turns.game[first + step] = state.game
        turns.round[first + step] = state.round
        turns.step[first + step] = step
        _log_event(turns, state, first + step, state.events[step])
        _log_aftermath(turns, first + step, state.aftermaths[step])
    turns.rows += state.event_count
