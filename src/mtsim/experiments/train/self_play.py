"""Games in which `expert` notes its choices, and the targets that it should have given them."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import Array
from mtsim.bots._expert.learner import NOTE, Learner
from mtsim.bots._expert.network import POINTS_A_UNIT
from mtsim.bots._expert.records import SLOTS
from mtsim.game.config import MatchConfig, repeated
from mtsim.game.match import Failure, Match, StrategyFailed
from mtsim.plugins.entrants import Entrant
from mtsim.plugins.origins import InMemory
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import MAX_PLAYERS, MIN_PLAYERS
from mtsim.strategy.weights import Block, Weights

_MOST_NOTES = 20_000  # a game of the largest set has about a third as many
#: How far a target trusts the round's outcome over the network's next estimate: TD(lambda).
_LAMBDA = 0.5
_GOING_OUT_SIZE = 2.0
# Outcomes by relative seat: the margin, each opponent's points less their mean, and who goes out.
_MARGIN, _OUT, _NOWHERE = 0, MAX_PLAYERS, 2 * MAX_PLAYERS


class BatchSpec(NamedTuple):
    """Games at one table."""

    rules: Rules
    players: int
    is_self_play: bool
    start: int
    stop: int


class Examples(NamedTuple):
    inputs: Array
    targets: Array


class SelfPlay:
    """One thread's table. It plays with whatever `model` holds at the time."""

    def __init__(self, model: Weights, field: Sequence[Entrant], seed: int) -> None:
        rows = np.zeros((_MOST_NOTES, NOTE.itemsize // NOTE["tag"].itemsize), np.float32)
        self._notes = Weights._of(Block({"rows": rows, "count": np.zeros(1, int)}, writable=True))
        shared: dict[str, Any] = {"model": model, "notes": self._notes}
        learners = [
            Entrant("expert", "expert", shared | {"tag": tag}, InMemory(Learner), "", {}, {})
            for tag in range(MAX_PLAYERS)
        ]
        self._lineups = [
            MatchConfig(entrants, Rules(), players, seed)
            for players in range(MIN_PLAYERS, MAX_PLAYERS + 1)
            for entrants in (
                (learners[0], *repeated(field or learners[1:], players - 1)[: players - 1]),
                tuple(learners[:players]),
            )
        ]
        self._lineups[-2].prepare()
        self._match = Match(self._lineups, ("games", "rounds"))

    def play(self, batch: BatchSpec) -> Examples:
        lineup = 2 * (batch.players - MIN_PLAYERS) + batch.is_self_play
        match, games = self._match, []
        match.set_table(batch.rules, batch.players)
        match.state.asks_forced = batch.is_self_play  # forced moves are worth noting too
        for game in range(batch.start, batch.stop):
            match.empty_log()
            self._notes.count[0] = 0
            try:
                list(match.play(game, game + 1, lineup))
            except StrategyFailed as failed:
                config = dataclasses.replace(self._lineups[lineup], rules=batch.rules)
                raise Failure.of(match.state, config, failed).as_error(config) from None
            games.append(self._noted(batch.players))
        return _with_targets(*map(np.concatenate, zip(*games, strict=True)))

    def _noted(self, players: int) -> tuple[Array, Array, Array]:
        """A game's notes, by seat and round; how each round ended; which note is a round's last."""
        notes = self._notes.rows[: self._notes.count[0]].view(NOTE)[:, 0]
        log = self._match.log.rounds
        score, went_out, entrant = (
            np.ctypeslib.as_array(column)[: log.rows].reshape(-1, players)
            for column in (log.score, log.went_out, log.entrant)
        )
        seat = np.argsort(entrant[0])[notes["tag"].astype(int)]
        order = np.argsort(seat, kind="stable")
        notes, seat = notes[order], seat[order]
        place = (
            notes["round"].astype(int)[:, None] - 1,
            (seat[:, None] + np.arange(players)) % players,
        )
        points = score[place] / (POINTS_A_UNIT * notes["unit"][:, None])
        mean = points[:, 1:].mean(axis=1)
        outcomes = np.zeros((len(notes), _NOWHERE + 1), np.float32)
        outcomes[:, :players] = points - mean[:, None]
        outcomes[:, _MARGIN] *= -1
        outcomes[:, _OUT : _OUT + players] = _GOING_OUT_SIZE * (went_out[place] - 1 / players)
        is_last = np.diff(seat * len(score) + place[0][:, 0], append=-1) != 0
        return notes, outcomes, is_last


def _with_targets(notes: Array, outcomes: Array, is_last: Array) -> Examples:
    """Pair each note's inputs with its TD(lambda) targets.

    An opponent can change slots from one note to the next, so returns are kept by seat.
    """
    slots = notes["slots"].astype(int)
    columns = np.full((len(notes), 2 + 2 * SLOTS), _MARGIN)
    columns[:, 1 : 1 + SLOTS] = np.where(slots, slots, _NOWHERE)
    columns[:, 1 + SLOTS] = _OUT
    columns[:, 2 + SLOTS :] = np.where(slots, _OUT + slots, _NOWHERE)
    estimates = np.zeros_like(outcomes)
    np.put_along_axis(estimates, columns, notes["best"] - _LAMBDA * notes["outputs"], axis=1)
    estimates[:, _NOWHERE] = 0
    returns, later = outcomes, np.flatnonzero(is_last)
    while len(later := later[~is_last[later - 1]]):
        returns[later - 1] = estimates[later] + _LAMBDA * returns[later]
        later -= 1
    return Examples(notes["inputs"], np.take_along_axis(returns, columns, axis=1))
