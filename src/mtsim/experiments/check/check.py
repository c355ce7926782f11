"""`mtsim check`: is a strategy sound under many rules, repeatable, and how fast is it?"""

import dataclasses
import itertools
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtsim._jit.entries import JIT_IS_ON
from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError, RunError
from mtsim._util.limits import CHECK_TIMEOUT, MAX_GAMES, read_games, read_seed
from mtsim._util.terminal import notify
from mtsim.game.config import USUAL_PLAYERS, MatchConfig
from mtsim.game.match import Match
from mtsim.plugins.entrants import Entrant, StrategyLike, resolve_all
from mtsim.rules.files import load_rules
from mtsim.rules.switches import SWITCHES
from mtsim.rules.tiles import MAX_COPIES, MAX_PIP, WORD_NAMES
from mtsim.runner.pool import Pool
from mtsim.runner.task import overrun
from mtsim.runner.work import Scoring
from mtsim.store.layout import Chunk
from mtsim.strategy.classes import CompiledStrategy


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
    Scenario(4, "partners", {"after_double": "anywhere", "draws": 3, "target_score": 300}),
    Scenario(
        3, "short", {"others_cover": False, "mexican_opens": "after_lap", "draws": "until_able"}
    ),
)


_TRIED = [load_rules(each.preset, each.switches) for each in _CHOSEN]
#: With one more for any option of a switch that none of those has.
SCENARIOS = _CHOSEN + tuple(
    Scenario(USUAL_PLAYERS, "deluxe", {key: value})
    for key, switch in SWITCHES.items()
    for value in switch.options or (() if switch.bounds else (True, False))
    if all(rules[key] != value for rules in _TRIED)
)


def seated(table: Scenario, entrants: Sequence[Entrant], seed: int, is_short: bool) -> MatchConfig:
    """The first entrant, with the others in turn in the other seats."""
    rules = load_rules(table.preset, table.switches | ({"rounds": 1} if is_short else {}))
    opponents = itertools.islice(itertools.cycle(entrants[1:]), table.players - 1)
    return MatchConfig((entrants[0], *opponents), rules, table.players, seed)


class Trial(NamedTuple):
    config: MatchConfig
    #: The first entrant's results, a row for each game from game 0.
    results: NDArray[np.float64]
    games_per_second: float


@dataclass(frozen=True)
class _TimedScoring(Scoring):
    """Timed on the worker, so that starting it and loading code do not count."""

    def perform(self, match: Match, steps: Iterable[Chunk]) -> Any:
        began = time.perf_counter()
        return super().perform(match, steps)[0], time.perf_counter() - began


def play_trial(pool: Pool, config: MatchConfig, games: int, seconds: float = math.inf) -> Trial:
    """Play `games` games, or as many as fit in about `seconds`, but at least one."""
    work, results = _TimedScoring([config]), []
    played, spent, size = 0, 0.0, games if seconds == math.inf else 1
    while size > 0:
        pieces = sorted(pool.play(work, [Chunk(played, played + size)]), key=lambda each: each[0])
        results += [scores for _, (scores, _) in pieces]
        took = sum(elapsed for _, (_, elapsed) in pieces)
        played, spent, rate = played + size, spent + took, size / took
        size = int(min(games - played, (seconds - spent) * rate))
    return Trial(config, np.concatenate(results), rate)


CHECK_PASSED, CHECK_FAILED, CHECK_SKIPPED = "passed", "failed", "skipped"

_CHECKS = ("loads", "plays", "repeats", "uncompiled", "speed")
_OPPONENTS = ("builtin:greedy", "builtin:random")
#: Seconds of play at the usual table, where speed is measured, and at each of the others.
_USUAL_SECONDS, _TABLE_SECONDS = 0.4, 0.05
#: A strategy slower than this plays games of one round at the other tables.
_SLOW_GAMES_PER_SECOND = 10
#: Playing the games again starts no new table after this long.
_AGAIN_SECONDS = 5.0
#: Uncompiled code can be a thousand times slower, which is no fault.
_UNCOMPILED_TIMEOUT = 10.0

_USE_RNG = (
    "Take chance from view.rng alone, keep nothing from game to game (in a global or on the "
    "class), and do not depend on the clock or on the order of a set of strings."
)
_COMPILED_DIFFERS = (
    "Compiled integers wrap at 64 bits, an integer to a negative power is 0, and NumPy may round "
    "or order ties differently."
)


class _Finding(NamedTuple):
    status: str
    games: int
    detail: str
    games_per_second: float = math.nan


@shared_parameters
def check(
    strategy: StrategyLike,
    games: int | float | str | None = None,
    seed: int | None = None,
    *,
    jobs: int | None = 1,
    timeout: float = CHECK_TIMEOUT,
) -> pd.DataFrame:
    """Vet a strategy under many rule sets and player counts.

    Parameters
    ----------
    {strategy}
    games : int or str, optional
        Shared among the tables. By default, as many as fit in a few seconds.
    {seed, jobs, timeout}

    Returns
    -------
    DataFrame
        A row for each check, whose `status` is passed, failed or skipped.

    Examples
    --------
    >>> set(mtsim.check("greedy", 15, seed=1).status)
    {'passed'}
    """
    each_table = None if games is None else math.ceil(read_games(games) / len(SCENARIOS))
    checker = _Checker(resolve_all([strategy, *_OPPONENTS]), read_seed(seed), jobs, timeout)
    label = checker.entrants[0].label
    notify(f"Checking {label} with seed {checker.seed}.")
    findings = list(checker.findings(each_table))
    findings += [_Finding(CHECK_SKIPPED, 0, "")] * (len(_CHECKS) - len(findings))
    rows = [(label, name, *finding) for name, finding in zip(_CHECKS, findings, strict=True)]
    return pd.DataFrame(rows, columns=["strategy", "check", *_Finding._fields])


class _Checker:
    def __init__(
        self, entrants: Sequence[Entrant], seed: int, jobs: int | None, timeout: float
    ) -> None:
        self.entrants, self.seed, self._jobs = entrants, seed, jobs
        self._first_pool, self._timeout = Pool(jobs, timeout=timeout), timeout
        self._is_compiled = issubclass(entrants[0].origin.load(), CompiledStrategy)
        self._usual = seated(SCENARIOS[0], entrants, seed, False)
        self._trials: list[Trial] = []

    def findings(self, each_table: int | None) -> Iterator[_Finding]:
        """Run the checks in the order of `_CHECKS`, for as long as it makes sense to go on."""
        try:
            self._usual.prepare()
            yield _Finding(
                CHECK_PASSED, 0, "It compiles." if self._is_compiled else "It is Python."
            )
            yield self._plays(each_table)
        except (InputError, RunError) as error:
            yield _Finding(
                CHECK_FAILED, sum(len(trial.results) for trial in self._trials), str(error)
            )
            return
        repeats = self._repeats()
        yield repeats
        if self._is_compiled and repeats.status == CHECK_PASSED:
            yield self._uncompiled()
        else:
            yield _Finding(CHECK_SKIPPED, 0, "" if self._is_compiled else "It is never compiled.")
        yield self._speed()

    def _plays(self, each_table: int | None) -> _Finding:
        pool = self._first_pool
        with pool.ready_for(self._usual):
            for table in SCENARIOS:
                seconds = _TABLE_SECONDS if self._trials else _USUAL_SECONDS
                is_slow = any(t.games_per_second < _SLOW_GAMES_PER_SECOND for t in self._trials[:1])
                config = seated(table, self.entrants, self.seed, is_slow and not each_table)
                limits = (each_table, math.inf) if each_table else (MAX_GAMES, seconds)
                self._trials.append(play_trial(pool, config, *limits))
        played = sum(len(trial.results) for trial in self._trials)
        return _Finding(
            CHECK_PASSED, played, f"No error or illegal move at {len(SCENARIOS)} tables."
        )

    def _repeats(self) -> _Finding:
        return self._again(self.entrants[0], self._timeout, "when played again", _USE_RNG)

    def _uncompiled(self) -> _Finding:
        entrant = self.entrants[0].uncompiled()
        return self._again(entrant, _UNCOMPILED_TIMEOUT, "when run as Python", _COMPILED_DIFFERS)

    def _again(self, entrant: Entrant, timeout: float, how: str, advice: str) -> _Finding:
        """Play the games again on new workers and in another order, and compare them."""
        same, deadline = 0, math.inf
        try:
            with Pool(self._jobs, timeout=timeout) as pool:
                for first, results, _ in reversed(self._trials):
                    config = dataclasses.replace(first, entrants=(entrant, *first.entrants[1:]))
                    again = play_trial(pool, config, len(results), _TABLE_SECONDS).results
                    differing = np.flatnonzero((again != results[: len(again)]).any(axis=1))
                    if differing.size:
                        where = _difference(config, int(differing[0]), how)
                        return _Finding(CHECK_FAILED, same + len(again), f"{where} {advice}")
                    same += len(again)
                    deadline = min(deadline, time.monotonic() + _AGAIN_SECONDS)
                    if time.monotonic() > deadline:
                        break
        except RunError as error:
            if entrant.may_compile or overrun(timeout) not in str(error):
                return _Finding(CHECK_FAILED, same, str(error))
        if not same:
            return _Finding(CHECK_SKIPPED, 0, f"A game takes over {timeout:g} s {how}.")
        return _Finding(CHECK_PASSED, same, f"The same results {how}.")

    def _speed(self) -> _Finding:
        _, results, rate = self._trials[0]
        detail = f"About {_roughly(rate)} games a second on one core, in one seat of four."
        if not self._is_compiled and JIT_IS_ON:
            detail += f" {self._if_compiled()}"
        return _Finding(CHECK_PASSED, len(results), detail, rate)

    def _if_compiled(self) -> str:
        usual, results, rate = self._trials[0]
        twin = dataclasses.replace(self.entrants[0], must_compile=True)
        config = dataclasses.replace(usual, entrants=(twin, *usual.entrants[1:]))
        pool = Pool(self._jobs, timeout=self._timeout)
        try:
            with pool.ready_for(config):
                trial = play_trial(pool, config, MAX_GAMES, _USUAL_SECONDS)
        except (InputError, RunError) as error:
            return f"As a CompiledStrategy it would not work: {_cause(error)}"
        shared = min(len(results), len(trial.results))
        if (results[:shared] != trial.results[:shared]).any():
            return "It would compile, but would then play other games."
        return (
            "It would compile as it stands. Subclass CompiledStrategy, and it plays about "
            f"{_roughly(trial.games_per_second / rate)} times as fast."
        )


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def _cause(error: Exception) -> str:
    """A message's first sentence, and the line that it blames."""
    headline, *rest = str(error).splitlines()
    cause = headline.rpartition("does not compile: ")[2].partition(". ")[0].rstrip(".")
    place = next((line.strip() for line in rest if ", line " in line), "")
    return f"{cause} ({place})." if place else f"{cause}."


def _difference(config: MatchConfig, game: int, how: str) -> str:
    named = all(entrant.target for entrant in config.entrants)
    command = f" ({config.command('debug', '--game', game)})" if named else ""
    return f"Game {game} of seed {config.seed} had different results {how}{command}."
