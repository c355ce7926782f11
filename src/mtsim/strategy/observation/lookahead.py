"""Trying a seat's own moves on the engine, with no hidden tile: `after` and `goes_out`."""

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import count_bits, kernel, lowest_bit
from mtsim._jit.structs import address_of, copy_into
from mtsim.engine import codes
from mtsim.engine.codes import NO_MOVE, WILD_TILE
from mtsim.engine.hands import copies_held
from mtsim.engine.legal import WILD_SLOT
from mtsim.engine.loop import run_engine
from mtsim.engine.state import (
    EVERY_SEAT,
    GIVING,
    MOVES_TILES,
    ONE_ROW,
    ROUND_OVER,
    Hand,
    State,
    Table,
    table_at,
)
from mtsim.rules.switches import option
from mtsim.rules.tiles import FIRST_WORD, WORD_ROW
from mtsim.rules.words import MAX_EFFECTS
from mtsim.strategy.observation.facts import look_from, to_move
from mtsim.strategy.observation.workspace import Workspace, workspace_at

_FIRST_TURN_CHAIN, _ANYWHERE = option("first_turn", "chain"), option("after_double", "anywhere")
#: Only a long first chain that must not end on a double can need more.
_MOST_TRIES = 10_000


@kernel
def begin_trial(trial: State, engine: int) -> None:
    """Make the position in `trial` blind, and have the engine stop at its every move."""
    trial.advance_entry, trial.stops = engine, EVERY_SEAT
    trial.asks_forced, trial.blind = True, 1 << trial.seat


@kernel
def try_move(trial: State, move: int) -> None:
    """Apply a legal move, and leave the position as its player sees it."""
    viewer = trial.seat
    run_engine(trial, move)
    look_from(trial, viewer)
    trial.move_count *= to_move(trial) == 0


@kernel
def _may_lose_tiles(table: Table, move: int) -> bool:
    """Whether the move can take more tiles from my hand than the one that it plays."""
    if codes.move_kind(move) == codes.GIVE:
        return True
    traits = table.rules.words[codes.move_tile(move) - FIRST_WORD].traits
    return traits & (MOVES_TILES | ONE_ROW) == MOVES_TILES


@kernel
def _is_worth_trying(table: Table, move: int) -> bool:
    """A short cut, for speed alone: any other move ends the turn with tiles in hand."""
    hand = table.hands[table.seat]
    if hand.size == 1 or move == codes.PASS:
        return move != codes.PASS
    if not codes.is_placement(move):
        return _may_lose_tiles(table, move) and hand.size <= MAX_EFFECTS + 1
    if table.rules.first_turn == _FIRST_TURN_CHAIN:
        return True
    if not codes.move_is_double(move):
        return False
    doubles = copies_held(hand, WILD_TILE)
    for pip in range(table.rules.max_pip + 1):
        doubles += hand.fits[pip] >> pip & 1
    return hand.size <= doubles + 1


@kernel
def _gaps(table: Table, hand: Hand, end: int) -> int:
    """The fewest Wilds that would join the numbered tiles in a chain from `end` (Euler)."""
    numbers = gaps = 0
    for pip in range(table.rules.max_pip + 1):
        numbers |= hand.fits[pip]
    while numbers:
        group = waiting = numbers & -numbers
        odd = 0
        while waiting:
            pip = lowest_bit(waiting)
            waiting = waiting & (waiting - 1) | hand.fits[pip] & ~group
            group |= hand.fits[pip]
            odd |= (count_bits(hand.fits[pip] & ~(1 << pip)) & 1) << pip
        numbers &= ~group
        chains = count_bits(odd) // 2
        gaps += chains - (odd >> end & 1) if group >> end & 1 else max(chains, 1)
    return gaps


@kernel
def _may_yet_go_out(trial: State, table: Table, move: int) -> bool:
    """Whether the turn goes on after this trial move, and all the other tiles could follow."""
    hand = trial.hands[table.seat]
    if trial.turn != table.turn or trial.phase == ROUND_OVER or trial.seat != table.seat:
        return False
    if not codes.is_placement(move):
        return trial.phase == GIVING
    has_other_words = hand.fits[WORD_ROW] & ~WILD_SLOT != 0
    wilds = copies_held(hand, WILD_TILE)
    may_roam = table.rules.after_double == _ANYWHERE and not trial.chaining
    return not has_other_words and (may_roam or _gaps(trial, hand, codes.move_far(move)) <= wilds)


@kernel
def _replay(state: Workspace, table: Table, depth: int) -> State:
    """Put the trial table where the first `depth` moves of the line lead, with its moves listed."""
    trial = state.trial
    copy_into(trial, table_at(address_of(table)))
    begin_trial(trial, state.advance_entry)
    run_engine(trial, NO_MOVE)
    for step in range(depth):
        run_engine(trial, trial.moves[state.line[step]])
    return trial


@kernel
def _search(state: Workspace, table: Table) -> bool:
    """Depth first, among the lines that begin with the move at `state.line[0]`."""
    depth = 0
    for _ in range(_MOST_TRIES):
        trial = _replay(state, table, depth)
        if state.line[depth] < trial.move_count:
            move = trial.moves[state.line[depth]]
            run_engine(trial, move)
            if trial.phase == ROUND_OVER and not trial.hands[table.seat].size:
                return True
            if _may_yet_go_out(trial, table, move):
                depth += 1
                state.line[depth] = 0
                continue
        else:
            depth -= 1
        if depth == 0:
            return False
        state.line[depth] += 1
    return False


@Entry
def find_way_out(address: int, move: int) -> int:
    """The part of `goes_out` that tries moves, at the table whose address is `questioned`."""
    state = workspace_at(address)
    table = table_at(state.questioned)
    trial = _replay(state, table, 0)
    for index in range(trial.move_count):
        if trial.moves[index] == move:
            state.line[0] = index
            return int(_search(state, table))
    return 0


@kernel
def goes_out(state: Workspace, table: Table, move: int) -> bool:
    """Whether `move` is legal at `table`, and empties the hand alone or with others in the turn."""
    if to_move(table) != 0 or not _is_worth_trying(table, move):
        return False
    state.questioned = address_of(table)
    return call_address(state.way_out_entry, address_of(state), move) != 0
