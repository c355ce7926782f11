"""How many tiles have been played without being listed, and so how large the boneyard is."""

import ctypes

import numpy as np

from mtsim.base.messages import counted
from mtsim.engine.codes import NO_MOVE
from mtsim.engine.deal import reset_game
from mtsim.engine.loop import DEAL, NEEDS_CHOICE, advance, ask_compiled
from mtsim.engine.state import Table
from mtsim.game.positions.guessing import GUESSES
from mtsim.game.positions.supply import Supply
from mtsim.game.positions.typed import TypedPosition
from mtsim.rules.tiles import MEXICAN
from mtsim.strategy.loading.contenders import Sandbox
from mtsim.strategy.sight.workspace import Workspace

_ROUNDS, _MOST_POSITIONS = 400, 30_000
#: In telling two positions apart, a started train counts for this many tiles in hand.
_TRAIN_WEIGHT = 4
#: The percentiles that "mostly" stands for.
_MOSTLY = (10, 90)
_AT_RANDOM = "Each guess picks those at random from the tiles that you cannot see."


def unlisted_tiles(
    position: TypedPosition, supply: Supply, known: Table
) -> tuple[list[int], list[str]]:
    """GUESSES equally likely counts, and what was assumed. `known` has the trains' lengths."""
    if position.boneyard is not None:
        count = supply.spare - position.boneyard
        note = f"That boneyard leaves {counted(count, 'tile')} played but not listed. {_AT_RANDOM}"
        return [count] * GUESSES, [note] if count else []
    fewest, left = supply.needed, counted(supply.spare - supply.needed, "tile")
    if not any(known.lengths):
        return [fewest] * GUESSES, [f"Nothing else has been played, so the boneyard has {left}."]
    has_lengths = all(
        "length" in each.section.entries for each in position.trains.values() if each.length
    )
    played = _played_in_like_positions(known, has_lengths) - known.played.size
    # A list may be as short as it is because the round is young, or because it is only a part.
    if position.played is not None and not fewest and played.min() <= 0:
        note = f"Every played tile is listed, so the boneyard has {left}. If not, give boneyard."
        return [fewest] * GUESSES, [note]
    counts = played.clip(fewest, supply.spare)
    low, high = np.percentile(supply.spare - counts, _MOSTLY)
    note = (
        f"The boneyard has about {supply.spare - counts.mean():.0f} tiles (mostly {low:.0f} to "
        f"{high:.0f}), as in simulated positions like this one, which leaves about "
        f"{counts.mean():.0f} played but not listed. {_AT_RANDOM} Give boneyard for better advice."
    )
    return counts.tolist(), [note]


def _features(table: Table, has_lengths: bool) -> list[int]:
    sizes = [hand.size for hand in table.hands[: table.players]]
    lengths = table.lengths[:]
    started = len(lengths) - lengths.count(0) + (lengths[MEXICAN] > 0)
    own = sizes.pop(table.seat)
    progress = [started * _TRAIN_WEIGHT, table.marked.bit_count(), sum(lengths) * has_lengths]
    return [own, *sorted(sizes), *progress]


def _played_in_like_positions(known: Table, has_lengths: bool) -> np.ndarray:
    """The number of tiles played, in the GUESSES positions from real play that look most alike."""
    planners = Sandbox()  # the workspace points into it
    state, entry = Workspace.from_buffer_copy(planners()), planners().deciders[0].entry
    state.rules, state.players, state.seed = known.rules, known.players, known.seed
    for decider in state.deciders:
        decider.entry = 0  # so that the engine stops at every choice
    address, features = ctypes.addressof(state), []
    played: list[int] = []
    for game in range(_ROUNDS):
        reset_game(state, game)
        advance.call(address, DEAL)
        move = NO_MOVE
        while len(played) < _MOST_POSITIONS and advance.call(address, move) == NEEDS_CHOICE:
            features.append(_features(state, has_lengths))
            played.append(state.played.size)
            state.deciders[state.seat].entry = entry
            move = ask_compiled(state)
            state.deciders[state.seat].entry = 0
    if not played:
        return np.zeros(GUESSES, int)
    distances = np.abs(np.array(features) - _features(known, has_lengths)).sum(axis=1)
    return np.resize(np.array(played)[np.argsort(distances, kind="stable")], GUESSES)
