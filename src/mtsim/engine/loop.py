"""Playing on until a round ends or Python is needed."""

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.kernels import kernel
from mtsim._jit.structs import address_of
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.deal import start_round
from mtsim.engine.legal import list_moves
from mtsim.engine.state import ROUND_OVER, State, state_at
from mtsim.engine.turns import apply_move

#: In place of a move: deal the next round, and stop there.
DEAL = -2

# What `advance` returns.
ROUND_ENDED, NEEDS_CHOICE, DEALT = range(3)


@kernel
def ask_compiled(state: State) -> int:
    """The choice of the compiled strategy to move, among `state.moves`."""
    policy = state.policies[state.seat]
    return call_address(policy.entry, address_of(state), policy.parameters)


@Entry
def advance(address: int, move: int) -> int:
    """Apply `move` (or NO_MOVE), then play on until a seat in Python or in `stops` must choose."""
    state = state_at(address)
    if move == DEAL:
        start_round(state)
        return DEALT
    while True:
        if move != NO_MOVE:
            apply_move(state, move)
        if state.phase == ROUND_OVER:
            return ROUND_ENDED
        if state.blind and not state.blind >> state.seat & 1:  # another seat's moves are hidden
            return NEEDS_CHOICE
        if list_moves(state) + state.asks_forced == 1:
            move = state.moves[0]
        elif state.policies[state.seat].entry and not state.stops >> state.seat & 1:
            move = ask_compiled(state)
        else:
            return NEEDS_CHOICE


@kernel
def run_engine(state: State, move: int) -> int:
    """Call `advance` by its address, so that the caller does not compile the engine again."""
    return call_address(state.advance_entry, address_of(state), move)
