"""The review of one game: each choice, judged from what its player could see."""

import dataclasses
import math
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from mtsim._jit.kernels import scramble
from mtsim._util.errors import StrategyError
from mtsim._util.messages import interval
from mtsim._util.values import read_path, read_whole
from mtsim.analysis.stats.intervals import Estimate, mean_interval
from mtsim.analysis.teams import margin_scale, scaled_margins
from mtsim.engine.chance import restart
from mtsim.engine.loop import NEEDS_CHOICE
from mtsim.engine.state import Stream
from mtsim.experiments.replay.page import as_page
from mtsim.experiments.replay.replay import rebuilt
from mtsim.experiments.replay.scenes import Mark
from mtsim.experiments.review.judges import appraisal_of, appraise
from mtsim.experiments.review.kinds import kind_of
from mtsim.experiments.runs import PathLike
from mtsim.game.config import MatchConfig
from mtsim.game.following import CHOICES, GameLog, follow
from mtsim.game.logged import logs_of, read_round, turns_of
from mtsim.game.match import Match, StrategyFailed
from mtsim.plugins.entrants import Entrant
from mtsim.rules.tiles import MEXICAN, NONE, Seat
from mtsim.store.manifest import Manifest
from mtsim.store.own_files import check_replaceable, write_own
from mtsim.store.reader import StoredRun
from mtsim.strategy.introspection import BUILT_INS
from mtsim.strategy.move import Move
from mtsim.strategy.observation.engine_setup import connect
from mtsim.strategy.rng import Rng
from mtsim.strategy.view import Position, View
from mtsim.strategy.wording import STRATEGY_NAMES, Names, by_seat_number, hand_text, move_text

#: How many guesses at the hidden tiles price a move that the judge puts no value on.
GUESSES = 200


class Choice(NamedTuple):
    """A row of the turn log with two or more legal moves."""

    game: int
    round: int
    step: int
    seat: Seat


class Verdict(NamedTuple):
    choice: Choice
    played: Move
    best: Move
    #: With no interval where it is the judge's own value.
    cost: Estimate
    kind: str
    position: str


class GameReviewer:
    """A judge at the table of a stored run. It runs none of the strategies that played."""

    def __init__(
        self, manifest: Manifest, judge: Entrant, seed: int, names: Names | None = None
    ) -> None:
        """`names` words each kind of choice, if not as for a strategy."""
        self._names = names or STRATEGY_NAMES
        self._judge, self._appraisal, self._seed = judge, appraisal_of(judge), seed
        players = manifest.players
        config = MatchConfig((judge,) * players, manifest.rules, players, manifest.seed)
        config.prepare()
        self._match = Match([config])
        connect(self._match.state)
        self._rollouts = judge.loaded().rollouts

    @property
    def has_values(self) -> bool:
        """Whether the judge puts a value on each move, as against only naming the best."""
        return self._appraisal is not None

    @property
    def playout(self) -> str:
        """The name of the strategy that plays guesses out."""
        cls = self._rollouts.playout.cls
        return cls.__name__.lower() if cls.__module__.startswith(BUILT_INS) else cls.__name__

    def verdicts(
        self, log: GameLog, seats: Collection[Seat], is_wanted: Callable[[Choice], bool]
    ) -> list[Verdict]:
        """Judge the choices of these seats that are wanted."""
        match = self._match
        try:
            with match.playing():
                return list(self._follow(log, seats, is_wanted))
        except StrategyFailed as failed:
            label, detail = match.blame(failed)
            raise StrategyError(
                f"The judge '{label}' failed in game {log.game}, round {match.state.round}.\n"
                + detail
            ) from None

    def _follow(
        self, log: GameLog, seats: Collection[Seat], is_wanted: Callable[[Choice], bool]
    ) -> Iterator[Verdict]:
        match, state = self._match, self._match.state
        match.begin(log.game, seating=range(state.players))
        for status, played in follow(state, log, CHOICES):
            if status != NEEDS_CHOICE:
                match.handle_stop(status)
            elif state.seat in seats:  # asked every time, as a judge may have a memory
                best, loss = appraise(match, played, self._appraisal)
                choice = Choice(log.game, state.round, state.event_count, state.seat)
                if is_wanted(choice):
                    yield self._verdict(choice, state.move_of(played), state.move_of(best), loss)

    def _verdict(self, choice: Choice, played: Move, best: Move, loss: float) -> Verdict:
        rng = Stream()
        restart(rng, scramble(scramble(self._seed, choice.round), choice.step))
        view = self._match.state.view(choice.seat, Rng(rng), self._rollouts)
        told = _told(view, by_seat_number(choice.seat, view.players))
        if played == best or loss <= 0 or view.goes_out(played):
            return Verdict(choice, played, played, Estimate(0, math.nan, math.nan), "", told)
        is_valued = not math.isnan(loss)
        cost = Estimate(loss, math.nan, math.nan) if is_valued else _guessed(view, played, best)
        return Verdict(choice, played, best, cost, kind_of(view, played, best, self._names), told)


def _guessed(view: View, played: Move, best: Move) -> Estimate:
    guesses = (view.sample() for _ in range(GUESSES))
    gains = [_margin(view, each, best) - each.rollout(played) for each in guesses]
    return mean_interval(np.array(gains))


def _margin(view: View, guess: Position, move: Move) -> float:
    """A move's margin on one guess.

    A way out of several moves is counted as taken, as the playout might miss the rest of it.
    """
    if len(view.hand) == 1 or move.train == NONE or not view.goes_out(move):
        return guess.rollout(move)
    left = [0, *(sum(map(view.points, guess.hand(seat))) for seat in range(1, view.players))]
    partners = view.rules.partners
    return float(scaled_margins(np.array(left), partners)[0] / margin_scale(view.players, partners))


def _told(view: View, names: Names) -> str:
    mexican = [] if view.rules.mexican_opens == "never" else [MEXICAN]
    ends = (
        f"{names.train(train)} needs {view.ends[train]}{_train_note(view, train)}"
        for train in (*range(view.players), *mexican)
    )
    return f"It holds {hand_text(view.hand)}; {', '.join(ends)}"


def _train_note(view: View, train: int) -> str:
    notes = ["open double"] if train in view.open_doubles else []
    if train != MEXICAN and view.markers[train]:
        notes.append("marker")
    if train not in (0, MEXICAN):
        notes.append(f"holds {view.hand_sizes[train]}")
    return f" ({', '.join(notes)})" if notes else ""


#: A move is marked on the page if it gives up this many points.
COSTLY = 3.0
_COLUMNS = [
    *("round", "step", "seat", "strategy", "played", "best"),
    *("cost", "low", "high", "kind", "position"),
]


def review_game(
    stored: StoredRun,
    game: int,
    seat: int | None,
    round: int | None,
    html: PathLike | None,
    judge: Entrant,
    seed: int,
) -> pd.DataFrame:
    turns, players = turns_of(stored, game), stored.manifest.players
    seat = None if seat is None else read_whole("seat", seat, 0, players - 1)
    round = None if round is None else read_round(turns, round)
    page = None if html is None else read_path(html)
    if page:
        check_replaceable(page, "--html")
    [log] = logs_of(stored, turns)
    reviewer = GameReviewer(stored.manifest, judge, seed)
    seats = range(players) if seat is None else [seat]
    verdicts = reviewer.verdicts(log, seats, lambda choice: round in (None, choice.round))
    method = _method(verdicts, reviewer, judge)
    if page:
        replay = rebuilt(stored, log.game, round, seat, rerun=False)
        marks = {each.choice[1:3]: _mark(each, players) for each in verdicts if _is_costly(each)}
        note = f"Marked: each move that gives up {COSTLY:g} points or more. {method}"
        write_own(page, as_page(dataclasses.replace(replay, notes=[note], marks=marks)), "--html")
    labels = stored.seat_labels(log.game)
    rows = [
        (*choice[1:], labels[choice.seat], str(played), str(best), *map(float, cost), *words)
        for choice, played, best, cost, *words in verdicts
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.attrs = {"judge": judge.label, "seed": seed, "players": players, "method": method}
    table.attrs["moves_by_seat"] = [
        [_by_seat(move, each, players) for move in (each.played, each.best)] for each in verdicts
    ]
    return table


def _method(verdicts: list[Verdict], reviewer: GameReviewer, judge: Entrant) -> str:
    """A sentence that says what made the costs."""
    is_guessed = any(not math.isnan(each.cost.low) for each in verdicts)
    own = f"Costs are {judge.label}'s own estimates."
    if reviewer.has_values and not is_guessed:
        return own
    guessed = f"from playing {GUESSES} guesses at the hidden tiles out, with {reviewer.playout}"
    if reviewer.has_values:
        return f"{own} Those with a 95% interval come {guessed} in every seat."
    return (
        f"{judge.label} names the better move. Costs and their 95% intervals come {guessed} in "
        "every seat."
    )


def _by_seat(move: Move, verdict: Verdict, players: int) -> str:
    return move_text(move, by_seat_number(verdict.choice.seat, players))


def _is_costly(verdict: Verdict) -> bool:
    return verdict.cost.value >= COSTLY and not verdict.cost.low <= 0


def _mark(verdict: Verdict, players: int) -> Mark:
    """A verdict as the page marks it, with seats counted from 0."""

    def absolute(seat: int) -> int:
        return seat if seat in (NONE, MEXICAN) else (verdict.choice.seat + seat) % players

    best, cost = verdict.best, verdict.cost
    advice = f"Better: {_by_seat(best, verdict, players)}."
    points = interval(*cost, ".1f") if cost.low > 0 else f"{cost.value:.1f}"
    aim = absolute(best.target if best.train == NONE else best.train)
    return Mark(
        cost.value, f"Cost {points} points: {verdict.kind}.", advice, best.tile, best.gave, aim
    )
