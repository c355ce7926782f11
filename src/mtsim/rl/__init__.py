"""Positions and moves as arrays, and environments for reinforcement learning.

Only the two environments need the extra `rl`.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mtsim._util.errors import InputError
from mtsim.rules.files import RulesLike, Switches
from mtsim.strategy.encoding.actions import ENCODING_VERSION
from mtsim.strategy.encoding.features import MOVE_NAMES, OBSERVATION_NAMES
from mtsim.strategy.encoding.functions import action_of, describe, move_of, observe

if TYPE_CHECKING:
    from mtsim.game.config import Strategies
    from mtsim.rl.environments import EverySeatEnv, OneSeatEnv

__all__ = [
    "ENCODING_VERSION",
    "MOVE_NAMES",
    "OBSERVATION_NAMES",
    "action_of",
    "describe",
    "env",
    "move_of",
    "observe",
    "solo_env",
]


def env(
    players: int = 4,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    *,
    render_mode: str | None = None,
) -> EverySeatEnv:
    """A PettingZoo AEC environment, with an agent in every seat."""
    with _needing_the_extra("env"):
        from mtsim.rl.environments import EverySeatEnv

    return EverySeatEnv(players, rules, set, render_mode)


def solo_env(
    against: Strategies,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    *,
    render_mode: str | None = None,
) -> OneSeatEnv:
    """A Gymnasium environment: one seat, against a seat for each of these strategies."""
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
