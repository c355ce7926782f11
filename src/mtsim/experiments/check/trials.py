"""The tables at which `check` seats a strategy, and playing at one for a while."""

import itertools
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtsim.rules.files import load_rules
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import MAX_COPIES, MAX_PIP, WORD_NAMES
from mtsim.store.layout import Chunk
from mtsim.strategy.loading.entrants import Entrant
from mtsim.tournament.match.host import Host
from mtsim.tournament.match.setup import USUAL_PLAYERS, Setup
from mtsim.tournament.match.work import Scoring
from mtsim.tournament.workers.pool import Pool


class Scenario(NamedTuple):
    players: int
    preset: str
    switches: dict[str, object]


_MANY_WORDS: dict[str, object] = {f"count.{word}": MAX_COPIES for word in WORD_NAMES}

#: The usual game first. Between them they have every player count.
_CHOSEN = (
    Scenario(USUAL_PLAYERS, "deluxe", {}),
    Scenario(2, "deluxe", {}),
    Scenario(8, "deluxe", {}),
    Scenario(4, "classic", {}),
    Scenario(3, "deluxe", {"must_play_words": False, "self_target": True}),
    Scenario(5, "deluxe", {"engine": "first_drawn", "first_turn": "own", "own_double": "mark"}),
    Scenario(6, "deluxe", {"engine": "highest", "first_turn": "chain", "out_on_double": False}),
    Scenario(7, "deluxe", {"skip_blocks_train": True, "count.skip": MAX_COPIES, "minutes": 60}),
    Scenario(2, "deluxe", {"max_pip": 6, "hand_size": 1}),
    Scenario(4, "deluxe", {"max_pip": 6, "hand_size": 10, "double_blank": 50}),
    Scenario(3, "deluxe", {"max_pip": MAX_PIP, "hand_size": "by_players"}),
    Scenario(5, "deluxe", {"max_pip": 9, "self_target": True} | _MANY_WORDS),
    Scenario(8, "classic", {"count.wild": 4, "points.wild": 0, "must_play_words": False}),
    Scenario(2, "classic", {"max_pip": 9}),
)


_TRIED = [load_rules(each.preset, each.switches) for each in _CHOSEN]
#: With one more for any option of a switch that none of those has.
SCENARIOS = _CHOSEN + tuple(
    Scenario(USUAL_PLAYERS, "deluxe", {key: value})
    for key, switch in SWITCHES.items()
    for value in switch.options or (() if switch.bounds else (True, False))
    if all(rules[key] != value for rules in _TRIED)
)


def seated(table: Scenario, entrants: Sequence[Entrant], seed: int, is_short: bool) -> Setup:
    """The first entrant, with the others in turn in the other seats."""
    rules = load_rules(table.preset, table.switches | ({"rounds": 1} if is_short else {}))
    opponents = itertools.islice(itertools.cycle(entrants[1:]), table.players - 1)
    return Setup((entrants[0], *opponents), rules, table.players, seed)


class Trial(NamedTuple):
    setup: Setup
    #: The first entrant's results, a row for each game from game 0.
    results: NDArray[np.float64]
    games_per_second: float


@dataclass(frozen=True)
class _TimedScoring(Scoring):
    """Timed on the worker, so that starting it and loading code do not count."""

    def perform(self, host: Host, steps: Iterable[Chunk]) -> Any:
        began = time.perf_counter()
        return super().perform(host, steps)[0], time.perf_counter() - began


def play_trial(pool: Pool, setup: Setup, games: int, seconds: float = math.inf) -> Trial:
    """Play `games` games, or as many as fit in about `seconds`, but at least one."""
    work, results = _TimedScoring([setup]), []
    played, spent, size = 0, 0.0, games if seconds == math.inf else 1
    while size > 0:
        pieces = sorted(pool.play(work, [Chunk(played, played + size)]), key=lambda each: each[0])
        results += [scores for _, (scores, _) in pieces]
        took = sum(elapsed for _, (_, elapsed) in pieces)
        played, spent, rate = played + size, spent + took, size / took
        size = int(min(games - played, (seconds - spent) * rate))
    return Trial(setup, np.concatenate(results), rate)
