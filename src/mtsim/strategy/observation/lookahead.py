"""Whether a move lets its player go out in this turn, found by trying moves on the engine."""

from mtsim._jit.kernels import count_bits, kernel, lowest_bit
from mtsim._jit.structs import address_of, copy_into
from mtsim.engine import codes
from mtsim.engine.codes import NO_MOVE, WILD_TILE
from mtsim.engine.hands import copies_held
from mtsim.engine.legal import WILD_SLOT
from mtsim.engine.loop import run_engine
from mtsim.engine.state import ROUND_OVER, Hand, State, Table, table_at
from mtsim.rules.switches import option
from mtsim.rules.tiles import WORD_ROW
from mtsim.strategy.observation.workspace import Workspace

_FIRST_TURN_CHAIN = option("first_turn", "chain")
#: Only a long first chain that must not end on a double can need more.
_MOST_TRIES = 10_000


@kernel
def _is_worth_trying(table: Table, move: int) -> bool:
    """A short cut, for speed alone: any other move ends the turn with tiles in hand."""
    may_go_on = codes.move_is_double(move) | (table.rules.first_turn == _FIRST_TURN_CHAIN)
    is_last = table.hands[table.seat].size == 1
    return move != codes.PASS and (is_last or (codes.is_placement(move) and may_go_on))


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
def _may_yet_go_out(state: Workspace, move: int) -> bool:
    """Whether the turn goes on after this trial move, and all the other tiles could follow."""
    trial, hand = state.trial, state.trial.hands[state.seat]
    if trial.turn != state.turn or trial.phase == ROUND_OVER or not codes.is_placement(move):
        return False
    has_other_words = hand.fits[WORD_ROW] & ~WILD_SLOT != 0
    wilds = copies_held(hand, WILD_TILE)
    return not has_other_words and _gaps(trial, hand, codes.move_far(move)) <= wilds


@kernel
def _replay(state: Workspace, depth: int) -> State:
    """Put the trial table where the first `depth` moves of the line lead, with its moves listed."""
    trial = state.trial
    copy_into(trial, table_at(address_of(state)))
    trial.advance_entry, trial.by_hand = state.advance_entry, True
    run_engine(trial, NO_MOVE)
    for step in range(depth):
        run_engine(trial, trial.moves[state.line[step]])
    return trial


@kernel
def _search(state: Workspace) -> bool:
    """Depth first, among the lines that begin with the move at `state.line[0]`."""
    depth = 0
    for _ in range(_MOST_TRIES):
        trial = _replay(state, depth)
        if state.line[depth] < trial.move_count:
            move = trial.moves[state.line[depth]]
            run_engine(trial, move)
            if trial.phase == ROUND_OVER and trial.winner == state.seat:
                return True
            if _may_yet_go_out(state, move):
                depth += 1
                state.line[depth] = 0
                continue
        else:
            depth -= 1
        if depth == 0:
            return False
        state.line[depth] += 1
    return False


@kernel
def goes_out(state: Workspace, move: int) -> bool:
    """Whether `move` is legal, and empties the hand alone or with others in the same turn."""
    if state.watching or state.phase == ROUND_OVER or not _is_worth_trying(state, move):
        return False
    trial = _replay(state, 0)
    for index in range(trial.move_count):
        if trial.moves[index] == move:
            state.line[0] = index
            return _search(state)
    return False
