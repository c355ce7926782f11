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
from mtsim.replay.wording import hand_text
from mtsim.rules.tiles import MEXICAN
from mtsim.store.manifest import Manifest
from mtsim.strategy.loading.blame import what_and_where
from mtsim.strategy.loading.entrants import Entrant
from mtsim.strategy.move import MOVES, Move, train_name
from mtsim.strategy.rng import Rng
from mtsim.strategy.sight.preparing import connect
from mtsim.strategy.sight.snapshots import snapshot_taker
from mtsim.strategy.view import View
from mtsim.tournament.match.host import Host, StrategyFailed
from mtsim.tournament.match.setup import Setup

#: How many guesses at the hidden tiles price a move, for a judge with no values of its own.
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
        if played == best or loss <= 0:
            return Verdict(choice, played, played, Estimate(0, math.nan, math.nan), "", _told(view))
        cost = Estimate(loss, math.nan, math.nan) if self._slip else _guessed(view, played, best)
        return Verdict(choice, played, best, cost, kind_of(view, played, best), _told(view))


def _guessed(view: View, played: Move, best: Move) -> Estimate:
    guesses = (view.sample() for _ in range(GUESSES))
    return mean_interval(np.array([each.rollout(best) - each.rollout(played) for each in guesses]))


def _told(view: View) -> str:
    mexican = [] if view.rules.mexican_opens == "never" else [MEXICAN]
    ends = (
        f"{train_name(train)} needs {view.ends[train]}{_train_note(view, train)}"
        for train in (*range(view.players), *mexican)
    )
    return f"I hold {hand_text(view.hand)}; {', '.join(ends)}"


def _train_note(view: View, train: int) -> str:
    notes = ["open double"] if train == view.open_double else []
    if train != MEXICAN and view.markers[train]:
        notes.append("marker")
    if train not in (0, MEXICAN):
        notes.append(f"holds {view.hand_sizes[train]}")
    return f" ({', '.join(notes)})" if notes else ""
