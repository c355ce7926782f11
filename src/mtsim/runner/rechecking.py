"""Playing a run's first games again, to catch a change in a plugin that nothing else shows.

A plugin can depend on what mtsim cannot see: an environment variable, say, or a file read by C.
"""

import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from mtsim._util.errors import InputError
from mtsim._util.messages import in_words
from mtsim._util.terminal import notify
from mtsim.game.config import MatchConfig
from mtsim.game.match import Match
from mtsim.plugins.entrants import Entrant
from mtsim.plugins.origins import Builtin
from mtsim.runner.pool import Piece, Pool
from mtsim.runner.work import Work
from mtsim.store.layout import Chunk
from mtsim.store.writer import RunWriter

WorkOf = Callable[[Sequence[MatchConfig]], Work]
ReplayChecksum = dict[str, Any]

_MOST_GAMES, _MOST_SECONDS = 100, 1.0


@dataclass(frozen=True)
class _Rechecking:
    """Work that gives every seat's score in each game, for as long as the time lasts."""

    lineups: Sequence[MatchConfig]
    most_games: int = _MOST_GAMES
    tables: Sequence[str] = ("games",)

    def perform(self, match: Match, steps: Iterable[Chunk]) -> list[int]:
        deadline = time.monotonic() + _MOST_SECONDS
        for step in steps:
            if time.monotonic() < deadline:
                list(match.play(*step))
        return match.log.games.score[: match.log.games.rows]


def recheck(config: MatchConfig, writer: RunWriter, pool: Pool) -> None:
    if not (_plugins([config]) and writer.game_count):
        return
    games, stored = writer.first_scores(_MOST_GAMES)
    first = pool.play_once(_Rechecking([config]), games)
    if (place := _first_difference(first, stored)) is not None:
        is_steady = _first_difference(first, pool.play_once(_Rechecking([config]), games)) is None
        _object(f"Game {games.start + place // config.players}", [config], is_steady)


def first_checksum(
    piece: Piece,
    played: Sequence[int],
    lineups: Sequence[MatchConfig],
    known: Sequence[ReplayChecksum],
) -> ReplayChecksum | None:
    """For a job that keeps only totals: a trace of this piece, if it is the first of a plugin."""
    codes = {each.code for each in _plugins([lineups[number] for number in played])}
    if codes <= {code for witness in known for code in witness["codes"]}:
        return None
    games, result = piece
    trace = {"games": list(games), "checksum": _checksum(result)}
    return {"codes": sorted(codes), "lineups": list(played), **trace}


def recheck_checksum(
    witness: ReplayChecksum, work_of: WorkOf, lineups: Sequence[MatchConfig], pool: Pool
) -> None:
    work, games = work_of([lineups[each] for each in witness["lineups"]]), Chunk(*witness["games"])
    first = _checksum(pool.play_once(work, games))
    if first != witness["checksum"]:
        is_steady = first == _checksum(pool.play_once(work, games))
        _object("One of the first games", work.lineups, is_steady)


def _checksum(arrays: Iterable[NDArray[Any]]) -> int:
    return zlib.crc32(b"".join(each.tobytes() for each in arrays))


def _plugins(lineups: Sequence[MatchConfig]) -> list[Entrant]:
    entrants = (each for lineup in lineups for each in lineup.entrants)
    return [each for each in entrants if not isinstance(each.origin, Builtin)]


def _object(game: str, lineups: Sequence[MatchConfig], is_steady: bool) -> None:
    """Report a game that has ended otherwise. `is_steady`: a second try ended as the first."""
    suspects = in_words(dict.fromkeys(f"'{each.label}'" for each in _plugins(lineups)), "or")
    if is_steady:
        raise InputError(
            f"{game} no longer ends as it did, so something that strategy {suspects} depends on "
            "has changed since this run began: a data file, a library or an environment variable. "
            "Put it back, or start a new run."
        )
    notify(
        f"Strategy {suspects} does not play the same game twice, so mtsim cannot confirm that "
        "it is unchanged. Take chance from view.rng, and keep nothing from game to game."
    )


def _first_difference(one: list[int], other: list[int]) -> int | None:
    return next(
        (i for i, pair in enumerate(zip(one, other, strict=False)) if len({*pair}) > 1), None
    )
