"""Judging the choices of one game, each from what its player could see."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import Estimate, mean_interval
from mtsim.base.errors import StrategyError
from mtsim.engine.chance import restart
from mtsim.engine.state import Stream
from mtsim.experiments.review.judges import Cast, following, slip_of
from mtsim.experiments.review.kinds import kind_of
from mtsim.game.stepping import Choice, Script, choices_of_round, deal
from mtsim.native.kernels import scramble
from mtsim.replay.wording import by_seat_number, hand_text
from mtsim.rules.tiles import MEXICAN
from mtsim.store.manifest import Manifest
from mtsim.strategy.loading.blame import what_and_where
from mtsim.strategy.loading.entrants import Entrant
from mtsim.strategy.move import MOVES, Move, train_name
from mtsim.strategy.ownership import BUILT_INS
from mtsim.strategy.position import Position
from mtsim.strategy.rng import Rng
from mtsim.strategy.sight.preparing import connect
from mtsim.strategy.sight.snapshots import snapshot_taker
from mtsim.strategy.view import View
from mtsim.tournament.match.host import Host, StrategyFailed
from mtsim.tournament.match.setup import Setup

#: How many guesses at the hidden tiles price a move that the judge puts no value on.
GUESSES = 200


class Verdict(NamedTuple):
    choice: Choice
    played: Move
    best: Move
    #: With no interval where it is the judge's own value.
    cost: Estimate
    kind: str
    position: str


class Critic:
    """A judge at the table of a stored run. It runs none of the strategies that played."""

    def __init__(self, manifest: Manifest, judge: Entrant, seed: int) -> None:
        self._judge, self._slip, self._seed = judge, slip_of(judge), seed
        players = manifest.players
        setup = Setup((judge,) * players, manifest.rules, players, manifest.seed)
        setup.prepare()
        self._host = Host([setup])
        self._snapshot = snapshot_taker(connect(self._host.state))
        self._sandbox = judge.contender().sandbox

    @property
    def has_values(self) -> bool:
        """Whether the judge puts a value on each move, as against only naming the best."""
        return self._slip is not None

    @property
    def playout(self) -> str:
        """The name of the strategy that plays guesses out."""
        cls = self._sandbox.playout.cls
        return cls.__name__.lower() if cls.__module__.startswith(BUILT_INS) else cls.__name__

    def verdicts(self, script: Script, is_wanted: Callable[[Choice], bool]) -> list[Verdict]:
        try:
            with following(self._host):
                return list(self._follow(script, is_wanted))
        except StrategyFailed as failed:
            cause = failed.__cause__ or failed
            raise StrategyError(
                f"The judge '{self._judge.label}' failed in game {script.game}, round "
                f"{self._host.state.round}.\n{what_and_where(cause, self._judge.origin.load())}"
            ) from None

    def _follow(self, script: Script, is_wanted: Callable[[Choice], bool]) -> Iterator[Verdict]:
        host = self._host
        judges = Cast(host, 0, script.game, range(host.state.players))
        seats = {choice.seat for choice in script.choices() if is_wanted(choice)}
        for _ in range(script.rounds):
            deal(host.state)
            host.call_hooks("on_round_start")
            for choice, played in choices_of_round(host.state, script):
                if choice.seat in seats:  # asked every time, as a judge may have a memory
                    best, loss = judges.appraise(played, self._slip)
                    if is_wanted(choice):
                        yield self._verdict(choice, MOVES[played], MOVES[best], loss)
            host.call_hooks("on_round_end")

    def _verdict(self, choice: Choice, played: Move, best: Move, loss: float) -> Verdict:
        luck = Stream()
        restart(luck, scramble(scramble(self._seed, choice.round), choice.step))
        view = View(self._snapshot(choice.seat), Rng(luck), self._sandbox)
        told = by_seat_number(_told(view), choice.seat, view.players)
        if played == best or loss <= 0 or view.goes_out(played):
            return Verdict(choice, played, played, Estimate(0, math.nan, math.nan), "", told)
        is_valued = not math.isnan(loss)
        cost = Estimate(loss, math.nan, math.nan) if is_valued else _guessed(view, played, best)
        return Verdict(choice, played, best, cost, kind_of(view, played, best), told)


def _guessed(view: View, played: Move, best: Move) -> Estimate:
    guesses = (view.sample() for _ in range(GUESSES))
    gains = [_margin(view, each, best) - each.rollout(played) for each in guesses]
    return mean_interval(np.array(gains))


def _margin(view: View, guess: Position, move: Move) -> float:
    """A way out of several moves is counted as taken, as the playout might miss the rest of it."""
    if len(view.hand) == 1 or not view.goes_out(move):
        return guess.rollout(move)
    tiles = (tile for seat in range(1, view.players) for tile in guess.hand(seat))
    return sum(map(view.points, tiles)) / (view.players - 1)


def _told(view: View) -> str:
    mexican = [] if view.rules.mexican_opens == "never" else [MEXICAN]
    ends = (
        f"{train_name(train)} needs {view.ends[train]}{_train_note(view, train)}"
        for train in (*range(view.players), *mexican)
    )
    return f"It holds {hand_text(view.hand)}; {', '.join(ends)}"


def _train_note(view: View, train: int) -> str:
    notes = ["open double"] if train == view.open_double else []
    if train != MEXICAN and view.markers[train]:
        notes.append("marker")
    if train not in (0, MEXICAN):
        notes.append(f"holds {view.hand_sizes[train]}")
    return f" ({', '.join(notes)})" if notes else ""
