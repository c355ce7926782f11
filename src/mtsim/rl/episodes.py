"""Games that stop for an agent's real choices. Both environments are built on this."""

import copy
import ctypes
import dataclasses
from collections.abc import Sequence
from ctypes import c_int8, c_int16, c_int64
from typing import Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mtsim._jit.entries import Entry, call_address
from mtsim._jit.structs import Struct, address_of, as_memory, clear, copy_into, pointer_to, struct
from mtsim._util.errors import InputError, StrategyError, suggest
from mtsim._util.limits import MAX_SEED
from mtsim._util.values import read_whole
from mtsim.engine.loop import DEAL, NEEDS_CHOICE, ROUND_ENDED
from mtsim.game.batch import BATCH_ENDED, play_batch
from mtsim.game.config import MatchConfig
from mtsim.game.match import Failure, Match, StrategyFailed
from mtsim.rules.ruleset import MAX_MOVES
from mtsim.rules.tiles import NONE, Seat
from mtsim.strategy.classes import Strategy
from mtsim.strategy.encoding.extension import MOST_ACTIONS
from mtsim.strategy.encoding.functions import (
    action_for,
    observation_in,
    whole_action,
)
from mtsim.strategy.encoding.versions import V2, action_in, encoding_for
from mtsim.strategy.move import Move
from mtsim.strategy.observation.engine_setup import announce_missing
from mtsim.strategy.observation.sampling import margin
from mtsim.strategy.observation.workspace import workspace_at
from mtsim.strategy.view import View

#: Besides what `play_batch` returns: an agent has a choice, and its prompt is ready.
PROMPTED = -1


@struct
class Prompt(Struct):
    batch: int  # an address, as are the next three
    state: int
    batch_entry: int
    observing_entry: int
    version: int
    move_count: int
    actions: Annotated[list[int], c_int16 * MAX_MOVES]  # those set in the mask
    observation: Annotated[list[int], c_int16 * V2.observation_size]
    mask: Annotated[list[int], c_int8 * MOST_ACTIONS]
    moves: Annotated[list[int], c_int64 * MOST_ACTIONS]  # by action, where the mask is set


_prompt_at = pointer_to(Prompt)


@Entry
def play_to_a_prompt(address: int, move: int) -> int:
    """Play on as `play_batch` does. The mask is empty unless it returns PROMPTED."""
    prompt = _prompt_at(address)
    for index in range(prompt.move_count):
        prompt.mask[prompt.actions[index]] = 0
    prompt.move_count = 0
    status, state = call_address(prompt.batch_entry, prompt.batch, move), workspace_at(prompt.state)
    if status != NEEDS_CHOICE or not state.stops >> state.seat & 1:
        return status
    for index in range(state.move_count):
        action = prompt.actions[index] = action_in(prompt.version, state.moves[index])
        prompt.mask[action], prompt.moves[action] = 1, state.moves[index]
    prompt.move_count = state.move_count
    clear(prompt.observation)
    call_address(prompt.observing_entry, prompt.state, address_of(prompt.observation))
    return PROMPTED


RENDER_MODES = ["ansi", "human"]
#: Gymnasium makes up seeds this large.
LARGEST_SEED = 2**128 - 1
Environment = TypeVar("Environment")


class Agent(Strategy):
    """Takes a seat for whoever steps the environment."""

    def choose(self, view: View, moves: Sequence[Move]) -> Move:
        raise NotImplementedError("an agent's choice comes through step()")


def copy_of(environment: Environment, memo: dict[int, Any]) -> Environment:
    """A deep copy, game and all. `EzPickle` alone would make the environment anew."""
    twin = memo[id(environment)] = object.__new__(type(environment))
    for name, value in vars(environment).items():
        vars(twin)[name] = value if name.startswith("_ezpickle") else copy.deepcopy(value, memo)
    return twin


class Episodes:
    """The games of a run, one after another, in which some entrants are `Agent`."""

    def __init__(self, config: MatchConfig, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            advice = suggest(str(render_mode), RENDER_MODES)
            raise InputError(f"render_mode cannot be {render_mode!r}. {advice}")
        config.prepare()
        self.encoding = encoding = encoding_for(config.rules)
        self.action_count, observing = (
            encoding.action_count(config.rules),
            encoding.fill_observation,
        )
        announce_missing("the environment", observing, play_to_a_prompt)
        self._config, self._match, self._render_mode = config, Match([config]), render_mode
        self._state, self._batch = self._match.state, self._match.batch
        addresses = ctypes.addressof(self._batch), ctypes.addressof(self._state)
        self._prompt = prompt = Prompt(
            *addresses, play_batch.address, observing.address, encoding.version
        )
        self._go_on, self._address = play_to_a_prompt.call, ctypes.addressof(prompt)
        self._observation = np.frombuffer(
            as_memory(prompt.observation), np.int16, encoding.observation_size
        )
        self._mask = np.frombuffer(as_memory(prompt.mask), np.int8, self.action_count)
        self._codes = as_memory(prompt.moves)
        #: That of the agent which has a choice; NONE if no game is under way.
        self.seat: Seat = NONE
        #: Each seat's sum over the rounds that have ended since this was emptied.
        self.margins: list[float] = []

    def __deepcopy__(self, memo: dict[int, object]) -> "Episodes":
        """Episodes of its own, which go on from here with the same tiles to come."""
        twin = Episodes(self._config, self._render_mode)
        twin._match.copy_from(self._match)
        twin.seat, twin.margins = self.seat, self.margins
        twin._prompt.move_count = self._prompt.move_count
        for name in ("observation", "mask", "moves", "actions"):
            copy_into(getattr(twin._prompt, name), getattr(self._prompt, name))
        return twin

    @property
    def rounds_left(self) -> int:
        """The rounds still to end, this one included."""
        return self._state.rules.rounds - self._state.round + 1

    @property
    def moves(self) -> dict[int, Move]:
        """The legal moves of the agent to move, by action."""
        moves = [] if self.seat == NONE else self._state.legal_moves
        return {action_for(self.encoding, move): move for move in moves}

    def begin(self, seed: int | None) -> None:
        """The first game of that seed, or else the next. A game with no choice is passed over."""
        if seed is not None:
            runs_seed = read_whole("seed", seed, 0, LARGEST_SEED) & MAX_SEED
            self._config = dataclasses.replace(self._config, seed=runs_seed)
            self._state.seed, self._batch.next_game = self._config.seed, 0
        self.seat = NONE
        while self.seat == NONE:
            self._match.empty_log()
            self.margins = []
            try:
                with self._match.playing():
                    players = self._match.begin(self._batch.next_game)
            except StrategyFailed as error:
                raise self._explained(error) from error
            self._batch.next_game += 1
            agents = (isinstance(each.instance, Agent) for each in players)
            self._state.stops = sum(is_agent << seat for seat, is_agent in enumerate(agents))
            self._play(DEAL)

    def take(self, action: object) -> bool:
        """Play an action, and on to the next choice or the end. Returns whether it was legal."""
        if self.seat == NONE:
            raise InputError("No game is under way. Call reset() to begin one.")
        number = whole_action(action)
        if not (0 <= number < self.action_count and self._mask[number]):
            return False
        self._play(self._codes[number])
        return True

    def _play(self, move: int) -> None:
        self.seat = NONE
        try:
            status = self._go_on(self._address, move)
            if status != PROMPTED:
                with self._match.playing():
                    status = self._play_others(status)
        except Exception as error:
            raise self._explained(error) from error
        if status == PROMPTED:
            self.seat = self._state.seat
            if self._render_mode == "human":
                self.render(self.seat)

    def _play_others(self, status: int) -> int:
        """Whatever else the engine stops for: a Python opponent, or a round's start or end."""
        while status not in (PROMPTED, BATCH_ENDED):
            if status == ROUND_ENDED:
                earlier = enumerate(self.margins or [0.0] * self._config.players)
                self.margins = [each + margin(self._state, seat) for seat, each in earlier]
            status = self._go_on(self._address, self._match.handle_stop(status))
        return status

    def _explained(self, error: Exception) -> StrategyError:
        failure = Failure.of(self._state, self._config, error)
        return StrategyError(f"{failure.headline(self._config)}\n{failure.detail}")

    def outcome(self, seat: Seat) -> dict[str, float]:
        """A seat's score and win in a game that is over, as in the `games` table."""
        return {"score": self._state.totals[seat], "win": self._match.log.games.win[seat]}

    def view(self, seat: Seat) -> View:
        if not self._state.round:
            raise InputError("No game has begun. Call reset() first.")
        return self._state.view(seat)

    def observation(self, seat: Seat) -> NDArray[np.float32]:
        if seat == self.seat:
            return self._observation.astype(np.float32)
        return observation_in(self.encoding, self.view(seat))

    def mask(self, seat: Seat) -> NDArray[np.int8]:
        return self._mask.copy() if seat == self.seat else np.zeros_like(self._mask)

    def render(self, seat: Seat) -> str | None:
        moves = [f"  {action}: {move}" for action, move in self.moves.items()]
        text = "\n".join([f"Seat {seat}: {self.view(seat)!r}", *moves])
        if self._render_mode == "human":
            print(text)
        return text if self._render_mode == "ansi" else None
