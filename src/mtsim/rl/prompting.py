"""One compiled call for a step: play on, and write out what an agent needs for its choice."""

from ctypes import c_int8, c_int16, c_int64
from typing import Annotated

from mtsim.engine.loop import NEEDS_CHOICE
from mtsim.native.entries import Entry, call_address
from mtsim.native.structs import Struct, address_of, clear, pointer_to, struct
from mtsim.strategy.encoding.numbering import ACTION_COUNT, action_number
from mtsim.strategy.encoding.observation import OBSERVATION_SIZE
from mtsim.strategy.sight.workspace import workspace_at

#: Besides what `play_batch` returns: an agent has a choice, and its prompt is ready.
PROMPTED = -1


@struct
class Prompt(Struct):
    batch: int  # an address, as are the next three
    state: int
    batch_entry: int
    observing_entry: int
    agents: int  # a bit for each seat that has one
    observation: Annotated[list[int], c_int16 * OBSERVATION_SIZE]
    mask: Annotated[list[int], c_int8 * ACTION_COUNT]
    moves: Annotated[list[int], c_int64 * ACTION_COUNT]  # by action, where the mask is set


_prompt_at = pointer_to(Prompt)


@Entry
def play_to_a_prompt(address: int, move: int) -> int:
    """As `play_batch`. The mask is empty unless it returns PROMPTED."""
    prompt = _prompt_at(address)
    clear(prompt.mask)
    status, state = call_address(prompt.batch_entry, prompt.batch, move), workspace_at(prompt.state)
    if status != NEEDS_CHOICE or not prompt.agents >> state.seat & 1:
        return status
    for index in range(state.move_count):
        action = action_number(state.moves[index])
        prompt.mask[action], prompt.moves[action] = 1, state.moves[index]
    clear(prompt.observation)
    call_address(prompt.observing_entry, prompt.state, address_of(prompt.observation))
    return PROMPTED
