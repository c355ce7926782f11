"""`rl.env`."""

from typing import Any

from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import AECEnv

from mtsim.rl.episodes import RENDER_MODES, Agent, Episodes, copy_of
from mtsim.rl.spaces import ActionSpace, observation_with_mask
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.tiles import NONE
from mtsim.strategy.encoding.extent import ENCODING_VERSION
from mtsim.strategy.encoding.functions import illegal_action
from mtsim.strategy.move import Move
from mtsim.strategy.view import View
from mtsim.tournament.match.setup import read_setup


class EverySeatEnv(AECEnv[str, Any, Any], EzPickle):
    """An episode is a game, and `player_N` has seat N. A round's end rewards each its margin."""

    metadata = {  # noqa: RUF012 (as PettingZoo declares it)
        "name": f"mexican_train_v{ENCODING_VERSION}",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(
        self, players: int, rules: RulesLike, switches: Switches, render_mode: str | None
    ) -> None:
        self.render_mode = render_mode
        setup = read_setup(Agent, players, None, rules, switches)
        EzPickle.__init__(self, setup.players, setup.rules, None, render_mode)
        self._episodes = Episodes(setup, render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(setup.players)]
        self.agent_selection = self.possible_agents[0]
        self.terminations: dict[str, bool] = {}
        self.truncations: dict[str, bool] = {}
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: observation_with_mask() for agent in self._seats}
        self.action_spaces = {agent: ActionSpace() for agent in self._seats}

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
        if any(self.terminations.values()) or any(self.truncations.values()):
            # The game cannot go on without one of its players, so the others retire too.
            if not any(self.terminations.values()):
                self.truncations = dict.fromkeys(self.agents, True)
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
        """Those of the agent to move."""
        return list(self._episodes.moves.values())

    def view(self) -> View:
        """What the agent to move can see."""
        return self._episodes.view(self._seats[self.agent_selection])

    def render(self) -> str | None:
        return self._episodes.render(self._seats[self.agent_selection])

    def close(self) -> None:
        """It holds nothing but memory."""
