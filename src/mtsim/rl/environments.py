"""`rl.env` and `rl.solo_env`, and their spaces."""

from collections.abc import Callable
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.spaces import Box, Dict, Discrete, Space
from gymnasium.utils import EzPickle
from numpy.typing import NDArray
from pettingzoo import AECEnv

from mtsim._util.errors import InputError
from mtsim._util.limits import MAX_SEED
from mtsim._util.values import read_whole
from mtsim.game.config import MatchConfig, Strategies, read_config
from mtsim.rl.episodes import LARGEST_SEED, RENDER_MODES, Agent, Episodes, copy_of
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import Rules, tile_points, tile_set
from mtsim.rules.tiles import MAX_PLAYERS, NONE
from mtsim.strategy.classes import BaseStrategy
from mtsim.strategy.encoding.actions import ENCODING_VERSION, LARGEST, NOTHING
from mtsim.strategy.encoding.functions import illegal_action
from mtsim.strategy.move import Move
from mtsim.strategy.view import View


def observation_box(episodes: Episodes) -> Space[Any]:
    return Box(NOTHING, LARGEST, (episodes.encoding.observation_size,), np.float32)


def observation_with_mask(episodes: Episodes) -> Dict:
    mask = Box(0, 1, (episodes.action_count,), np.int8)
    return Dict({"observation": observation_box(episodes), "action_mask": mask})


class ActionSpace(Discrete):
    """Discrete's own sampling under a mask takes several times as long as a step."""

    def sample(self, mask: Any = None, *others: Any, **named: Any) -> Any:
        """The action that Discrete would draw."""
        is_mask = isinstance(mask, np.ndarray) and mask.dtype == np.int8
        if is_mask and mask.shape == (self.n,) and not others and not named:
            legal = mask.view(np.bool_).nonzero()[0]
            if 0 < len(legal) == mask.tobytes().count(1):
                return legal[self.np_random.integers(len(legal))]
        return super().sample(mask, *others, **named)


class EverySeatEnv(AECEnv[str, Any, Any], EzPickle):
    """A PettingZoo environment with an agent in every seat.

    An episode is a game, and `player_N` has seat N. A round's end rewards each its margin.
    """

    metadata = {  # noqa: RUF012 (as PettingZoo declares it)
        "name": f"mexican_train_v{ENCODING_VERSION}",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(
        self, players: int, rules: RulesLike, switches: Switches, render_mode: str | None
    ) -> None:
        self.render_mode = render_mode
        config = read_config(Agent, players, None, rules, switches)
        EzPickle.__init__(self, config.players, config.rules, None, render_mode)
        self._episodes = Episodes(config, render_mode)
        self.metadata = self.metadata | {
            "name": f"mexican_train_v{self._episodes.encoding.version}"
        }
        self.possible_agents = [f"player_{seat}" for seat in range(config.players)]
        self.agent_selection = self.possible_agents[0]
        self.terminations: dict[str, bool] = {}
        self.truncations: dict[str, bool] = {}
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {
            agent: observation_with_mask(self._episodes) for agent in self._seats
        }
        self.action_spaces = {
            agent: ActionSpace(self._episodes.action_count) for agent in self._seats
        }

    __deepcopy__ = copy_of

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._episodes.begin(seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, float]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._episodes.seat]

    def observe(self, agent: str) -> dict[str, Any]:
        seat, episodes = self._seats[agent], self._episodes
        return {"observation": episodes.observation(seat), "action_mask": episodes.mask(seat)}

    def step(self, action: Any) -> None:
        """An illegal action raises IllegalMove, and leaves the game as it was."""
        episodes = self._episodes
        agent = self.agent_selection
        if self.terminations.get(agent) or self.truncations.get(agent):
            # The game cannot go on without one of its players, so the others retire too.
            self.truncations |= {each: True for each in self.agents if not self.terminations[each]}
            self._was_dead_step(action)
            return
        if not episodes.take(action):
            raise illegal_action(action, episodes.moves)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0)
        if episodes.margins:
            self.rewards = dict(zip(self.agents, episodes.margins, strict=True))
            episodes.margins = []
            self._accumulate_rewards()
        if episodes.seat == NONE:
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {agent: episodes.outcome(seat) for agent, seat in self._seats.items()}
        else:
            self.agent_selection = self.possible_agents[episodes.seat]

    @property
    def moves(self) -> list[Move]:
        """The legal moves of the agent to move."""
        return list(self._episodes.moves.values())

    def view(self) -> View:
        """What the agent to move can see."""
        return self._episodes.view(self._seats[self.agent_selection])

    def render(self) -> str | None:
        return self._episodes.render(self._seats[self.agent_selection])

    def close(self) -> None:
        """Do nothing, as the environment holds only memory."""


Observation = NDArray[np.float32]
OpponentPool = Callable[[np.random.Generator], Strategies]
_MOST_TABLES_KEPT = 16


def _table_against(against: Strategies, rules: Rules) -> MatchConfig:
    opponents: list[Any] = list(against) if isinstance(against, list | tuple) else [against]
    if not 0 < len(opponents) < MAX_PLAYERS:
        raise InputError(
            f"Name from 1 to {MAX_PLAYERS - 1} opponents, one for each other seat, "
            f"not {len(opponents):,}."
        )
    return read_config([Agent, *opponents], len(opponents) + 1, None, rules, None)


class OneSeatEnv(gymnasium.Env[Observation, Any], EzPickle):
    """A Gymnasium environment with an agent in one seat.

    An episode is a game, in a seat drawn at random. A round's end rewards the agent's margin.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 (as Gymnasium's is)

    def __init__(
        self,
        against: Strategies | OpponentPool,
        rules: RulesLike,
        switches: Switches,
        render_mode: str | None,
    ) -> None:
        self.render_mode = render_mode
        self._rules = load_rules(rules, switches)
        EzPickle.__init__(self, against, self._rules, None, render_mode)
        is_pool = callable(against) and not isinstance(against, type | BaseStrategy)
        self._pool = cast("OpponentPool", against) if is_pool else None
        self._tables: dict[tuple[object, ...], Episodes] = {}
        first = self._pool(np.random.default_rng(0)) if self._pool else cast("Strategies", against)
        self._episodes, self._seat = self._episodes_against(first), 0
        self._points_in_box = sum(tile_points(self._rules, tile) for tile in tile_set(self._rules))
        #: The generator from which the present series of games came.
        self._seeded: np.random.Generator | None = None
        self.observation_space = observation_box(self._episodes)
        self.action_space = ActionSpace(self._episodes.action_count)

    __deepcopy__ = copy_of

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if seed is not None:
            seed = read_whole("seed", seed, 0, LARGEST_SEED)
            super().reset(seed=seed)
            self._seeded = self.np_random
        elif self.np_random is not self._seeded:  # the first game, or a generator was assigned
            seed, self._seeded = self.np_random_seed, self.np_random
            seed = int(self.np_random.integers(MAX_SEED)) if seed < 0 else seed
        if self._pool:
            self._episodes = self._episodes_against(self._pool(self.np_random))
            seed = int(self.np_random.integers(MAX_SEED))
        self._episodes.begin(seed)
        self._seat = self._episodes.seat
        return self._episodes.observation(self._seat), self._info()

    def _episodes_against(self, against: Strategies) -> Episodes:
        """Seating strategies is slow, so the last few tables are kept."""
        key = tuple(against) if isinstance(against, list | tuple) else (against,)
        found = self._tables.pop(key, None)
        self._tables[key] = found or Episodes(
            _table_against(against, self._rules), self.render_mode
        )
        if len(self._tables) > _MOST_TABLES_KEPT:
            del self._tables[next(iter(self._tables))]
        return self._tables[key]

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An illegal action forfeits the game. Gymnasium's own checks send some, so none raises."""
        episodes = self._episodes
        if not episodes.take(action):
            return self._forfeit(action)
        is_over = episodes.seat == NONE
        info = self._info() | (episodes.outcome(self._seat) if is_over else {})
        return episodes.observation(self._seat), self._reward(), is_over, False, info

    def _forfeit(self, action: object) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """End the game for an illegal action.

        It costs more than any way of playing on could, so that no agent learns to do it.
        """
        episodes = self._episodes
        reason = str(illegal_action(action, episodes.moves))
        reward = self._reward() - self._points_in_box * episodes.rounds_left
        episodes.seat = NONE
        info = self._info() | {"illegal_action": reason, "win": 0.0}
        return episodes.observation(self._seat), reward, True, False, info

    def _reward(self) -> float:
        margins, self._episodes.margins = self._episodes.margins, []
        return margins[self._seat] if margins else 0.0

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._episodes.mask(self._seat)}

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that libraries of maskable learners look for."""
        return self._episodes.mask(self._seat).astype(np.bool_)

    @property
    def moves(self) -> list[Move]:
        return list(self._episodes.moves.values())

    def view(self) -> View:
        return self._episodes.view(self._seat)

    def render(self) -> Any:
        return self._episodes.render(self._seat)
