"""`rl.solo_env`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from mtsim.base.errors import InputError
from mtsim.base.limits import MAX_SEED
from mtsim.base.values import read_whole
from mtsim.rl.episodes import LARGEST_SEED, RENDER_MODES, Agent, Episodes, copy_of
from mtsim.rl.spaces import ActionSpace, observation_box
from mtsim.rules.files import RulesLike, Switches
from mtsim.rules.ruleset import tile_points, tile_set
from mtsim.rules.tiles import MAX_PLAYERS, NONE
from mtsim.strategy.encoding.functions import illegal_action
from mtsim.strategy.move import Move
from mtsim.strategy.view import View
from mtsim.tournament.match.setup import Strategies, read_setup

Observation = NDArray[np.float32]


class OneSeatEnv(gymnasium.Env[Observation, Any], EzPickle):
    """An episode is a game, in a seat drawn at random. A round's end rewards the agent's margin."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 (as Gymnasium's is)

    def __init__(
        self, against: Strategies, rules: RulesLike, switches: Switches, render_mode: str | None
    ) -> None:
        self.render_mode = render_mode
        opponents: list[Any] = list(against) if isinstance(against, list | tuple) else [against]
        if not 0 < len(opponents) < MAX_PLAYERS:
            raise InputError(
                f"Name from 1 to {MAX_PLAYERS - 1} opponents, one for each other seat, "
                f"not {len(opponents):,}."
            )
        setup = read_setup([Agent, *opponents], None, None, rules, switches)
        EzPickle.__init__(self, opponents, setup.rules, None, render_mode)
        self._episodes, self._seat = Episodes(setup, render_mode), 0
        self._points_in_box = sum(tile_points(setup.rules, tile) for tile in tile_set(setup.rules))
        #: The generator from which the present series of games came.
        self._seeded: np.random.Generator | None = None
        self.observation_space = observation_box()
        self.action_space = ActionSpace()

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
        self._episodes.begin(seed)
        self._seat = self._episodes.seat
        return self._episodes.observation(self._seat), self._info()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An illegal action forfeits the game. Gymnasium's own checks send some, so none raises."""
        episodes = self._episodes
        if not episodes.take(action):
            return self._forfeit(action)
        is_over = episodes.seat == NONE
        info = self._info() | (episodes.outcome(self._seat) if is_over else {})
        return episodes.observation(self._seat), self._reward(), is_over, False, info

    def _forfeit(self, action: object) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """It costs more than any way of playing on could, so that no agent learns to do it."""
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
