"""Positions and moves as arrays, and environments for reinforcement learning.

Only the two environments need the extra `rl`.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError
from mtsim.rl import v2
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.strategy.encoding.actions import ENCODING_VERSION
from mtsim.strategy.encoding.features import MOVE_NAMES, OBSERVATION_NAMES
from mtsim.strategy.encoding.functions import action_of, describe, move_of, observe
from mtsim.strategy.encoding.naming import name_of_action
from mtsim.strategy.encoding.versions import encoding_for

if TYPE_CHECKING:
    from mtsim.game.config import Strategies
    from mtsim.rl.environments import EverySeatEnv, OneSeatEnv

__all__ = [
    "ENCODING_VERSION",
    "MOVE_NAMES",
    "OBSERVATION_NAMES",
    "action_name",
    "action_of",
    "describe",
    "env",
    "move_of",
    "observe",
    "solo_env",
    "v2",
]


@shared_parameters
def action_name(action: int, rules: RulesLike = "deluxe", set: Switches = None) -> str:
    """Say what an action's number means, with no position.

    Parameters
    ----------
    action : int
        As the environments and `decisions` number it under these rules.
    {rules, set}

    Returns
    -------
    str

    Examples
    --------
    >>> mtsim.rl.action_name(46)
    '9-1 on my train'
    """
    ruleset = load_rules(rules, set)
    return name_of_action(encoding_for(ruleset), action, ruleset)


@shared_parameters
def env(
    players: int = 4,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    *,
    render_mode: str | None = None,
) -> EverySeatEnv:
    """Make a PettingZoo AEC environment, with an agent in every seat.

    Parameters
    ----------
    players : int
        Seats, from 2 to 8.
    {rules, set, render_mode}

    Returns
    -------
    pettingzoo.AECEnv

    Examples
    --------
    >>> mtsim.rl.env(2).possible_agents
    ['player_0', 'player_1']
    """
    with _needing_the_extra("env"):
        from mtsim.rl.environments import EverySeatEnv

    return EverySeatEnv(players, rules, set, render_mode)


@shared_parameters
def solo_env(
    against: Strategies | Callable[[Any], Strategies],
    rules: RulesLike = "deluxe",
    set: Switches = None,
    *,
    render_mode: str | None = None,
) -> OneSeatEnv:
    """Make a Gymnasium environment: one seat, against strategies.

    Parameters
    ----------
    against : strategy, list of strategies, or function
        One for each other seat. A function is called at each `reset`, with the environment's
        generator, and returns such a list.
    {rules, set, render_mode}

    Returns
    -------
    gymnasium.Env

    Examples
    --------
    >>> observation, info = mtsim.rl.solo_env("greedy").reset(seed=1)
    >>> bool(info["action_mask"].sum() > 1)
    True
    """
    with _needing_the_extra("solo_env"):
        from mtsim.rl.environments import OneSeatEnv

    return OneSeatEnv(against, rules, set, render_mode)


@contextlib.contextmanager
def _needing_the_extra(function: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"rl.{function} needs the extra mtsim[rl] ({error}). In mtsim's folder, run: "
            "pip install '.[rl]'"
        ) from None
