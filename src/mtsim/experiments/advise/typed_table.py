"""A typed position, set up on the engine with an estimate of its boneyard."""

from collections.abc import Iterator, Sequence

import numpy as np

from mtsim._jit.structs import copy_into
from mtsim._util.messages import counted
from mtsim.engine.doubles import requeue, take_oldest
from mtsim.engine.hands import add_tile
from mtsim.engine.knowledge import add_sighting
from mtsim.engine.loop import DEAL, NEEDS_CHOICE
from mtsim.engine.state import COVER, DRAWN, EXTRA, TURN, Table
from mtsim.experiments.advise.completing import Supply, complete, count_tiles, trains_with_doubles
from mtsim.experiments.advise.position_file import TypedPosition
from mtsim.experiments.advise.rollouts import GUESSES, TrialTable
from mtsim.game.arrange import Layout, arrange
from mtsim.game.config import MatchConfig
from mtsim.game.match import Match
from mtsim.game.state import GameState
from mtsim.plugins.entrants import Entrant, resolve
from mtsim.rules.ruleset import Rules, read_players
from mtsim.rules.tiles import MEXICAN, NONE
from mtsim.strategy.observation.facts import USUAL_TURNS
from mtsim.strategy.wording import Names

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
    played = _played_in_like_positions(known, position.rules, has_lengths) - known.played.size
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


def _played_in_like_positions(known: Table, rules: Rules, has_lengths: bool) -> np.ndarray:
    """The number of tiles played, in the GUESSES positions from real play that look most alike."""
    planners = MatchConfig(
        (resolve("builtin:planner"),) * known.players, rules, known.players, known.seed
    )
    planners.prepare()
    match, features = Match([planners]), []
    state = match.state
    played: list[int] = []
    for game in range(_ROUNDS):
        match.begin(game)
        move = match.handle_stop(state.apply(DEAL))
        while len(played) < _MOST_POSITIONS and state.apply(move) == NEEDS_CHOICE:
            features.append(_features(state, has_lengths))
            played.append(state.played.size)
            move = match.ask()
    if not played:
        return np.zeros(GUESSES, int)
    distances = np.abs(np.array(features) - _features(known, has_lengths)).sum(axis=1)
    return np.resize(np.array(played)[np.argsort(distances, kind="stable")], GUESSES)


_PHASES = {"drawn": DRAWN, "covering": COVER, "opening": EXTRA}


class TypedTable(TrialTable):
    def __init__(self, position: TypedPosition, seed: int, players: Sequence[Entrant]) -> None:
        seats = read_players(position.rules, len(position.seats))
        assumed, supply = complete(position), count_tiles(position)
        state = GameState.new(position.rules, seats, seed)
        super().__init__(state, seed, players)
        self._position, self._place = position, position.section.place
        self._set_up(supply.loose)
        # With the trains' ends in place the state is no longer `known`, but has the legal moves.
        for index, train in position.trains.items():
            if train.end != NONE:
                state.ends[index] = self._trials.ends[index] = train.end
                state.lengths[index] = self._trials.lengths[index] = train.length or 0
                state.started |= 1 << index
        self._trials.unlisted[:], notes = unlisted_tiles(position, supply, state)
        self.assumed = [*assumed, *self._read_markers(), *notes]
        state.apply()
        names = Names([train.owner for train in position.seats])
        self._describe(names, minds_totals=position.seats[1].total is not None)

    def _set_up(self, loose: Sequence[int]) -> None:
        position, state = self._position, self._guess
        arrange(state, _layout(position, loose))
        for seat, train in enumerate(position.seats):
            state.hands[seat].size = train.hand_size
            state.lacks[seat] = sum({1 << pip for pip in train.lacks or ()})
            state.totals[seat], state.owes[seat] = train.total or 0, train.owes or 0
            state.owing |= bool(train.owes) << seat
            for tile in train.holds:
                add_sighting(state, 0, seat, tile)
        for opened in trains_with_doubles(position):
            requeue(state, opened, True)
        may_roam = position.turn == "covering" and position.rules.after_double == "anywhere"
        if state.other_doubles and not may_roam:
            take_oldest(state)
        if position.turn != "opening" and all(each.end != NONE for each in position.seats[1:]):
            state.turn = state.players + 1  # past the first lap, for `after_lap`
        state.round = position.round or state.round
        state.earlier_turns = (state.round - 1) * USUAL_TURNS
        state.phase = _PHASES.get(position.turn or "", TURN)
        if state.phase == EXTRA:
            state.chaining = position.rules.first_turn == "chain"
            state.phase = EXTRA if state.open_double == NONE else COVER
        copy_into(self._trials.known, state)
        for tile in loose:
            add_tile(state, self._trials.loose, tile)

    def _read_markers(self) -> Iterator[str]:
        for seat, train in enumerate(self._position.seats):
            if seat and train.marker and train.lacks is None:
                pip = self._guess.ends[seat]
                self._trials.suspected[seat] = 1 << pip
                yield f"The marker on {train.title} is a sign that they hold no {pip}."


def _layout(position: TypedPosition, loose: Sequence[int]) -> Layout:
    assert position.engine is not None
    seats = list(enumerate(position.seats))
    return Layout(
        hands=[position.hand],
        engine=position.engine,
        trains={index: [train.last] for index, train in position.trains.items() if train.last},
        out_of_play=loose,
        markers=[seat for seat, train in seats if train.marker],
        skips=[seat for seat, train in seats for _ in range(train.skips or 0)],
        direction=position.direction or 1,
    )
