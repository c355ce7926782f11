"""Playing a run's first games again, to catch a change in a plugin that nothing else shows.

A plugin can depend on what mtsim cannot see: an environment variable, say, or a file read by C.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mtsim.base.errors import InputError
from mtsim.base.messages import in_words
from mtsim.base.terminal import notify
from mtsim.store.layout import Chunk
from mtsim.store.writer import RunWriter
from mtsim.strategy.loading.origins import Builtin
from mtsim.tournament.match.host import Host
from mtsim.tournament.match.setup import Setup
from mtsim.tournament.workers.pool import Pool

_MOST_GAMES, _MOST_SECONDS = 100, 1.0


@dataclass(frozen=True)
class _Rechecking:
    """Returns every seat's score in each game, for as long as the time lasts."""

    lineups: Sequence[Setup]
    most_games: int = _MOST_GAMES
    tables: Sequence[str] = ("games",)

    def perform(self, host: Host, steps: Iterable[Chunk]) -> list[int]:
        deadline = time.monotonic() + _MOST_SECONDS
        for step in steps:
            if time.monotonic() < deadline:
                list(host.play(*step))
        return host.log.games.score[: host.log.games.rows]


def recheck(setup: Setup, writer: RunWriter, pool: Pool) -> None:
    plugins = [each.label for each in setup.entrants if not isinstance(each.origin, Builtin)]
    if not (plugins and writer.game_count):
        return
    games, stored = writer.first_scores(_MOST_GAMES)
    suspects = in_words([f"'{label}'" for label in dict.fromkeys(plugins)], "or")
    first = pool.play_once(_Rechecking([setup]), games)
    if (place := _first_difference(first, stored)) is None:
        return
    if _first_difference(first, pool.play_once(_Rechecking([setup]), games)) is not None:
        notify(
            f"Strategy {suspects} does not play the same game twice, so mtsim cannot confirm that "
            "it is unchanged. Take chance from view.rng, and keep nothing from game to game."
        )
        return
    raise InputError(
        f"Game {games.start + place // setup.players} no longer ends as it did, so something that "
        f"strategy {suspects} depends on has changed since this run began: a data file, a library "
        "or an environment variable. Put it back, or start a new run."
    )


def _first_difference(one: list[int], other: list[int]) -> int | None:
    return next(
        (i for i, pair in enumerate(zip(one, other, strict=False)) if len({*pair}) > 1), None
    )
