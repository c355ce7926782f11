"""Games in which `expert` notes its choices, and the targets that it should have given them."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import Array
from mtsim.bots._expert.learner import IS_BEST, OTHERS_CHANCE, ROUND, TAG, Learner
from mtsim.bots._expert.network import POINTS_A_UNIT
from mtsim.bots._expert.records import (
    CUES_IN_NOTE,
    DEVIATION,
    ESTIMATE,
    INPUTS,
    INPUTS_IN_NOTE,
    NOTE_SIZE,
    OUTPUTS,
    RULE_INPUTS,
    SLOTS,
)
from mtsim.game.config import MatchConfig, repeated
from mtsim.game.match import Failure, Match, StrategyFailed
from mtsim.plugins.entrants import Entrant
from mtsim.plugins.origins import InMemory
from mtsim.rules.ruleset import MAX_MOVES, Rules
from mtsim.rules.tiles import MAX_PLAYERS, MIN_PLAYERS
from mtsim.strategy.weights import Block, Weights

_MOST_NOTES = 20_000  # a game of the largest set has about a third as many
_MOST_SURVEYED = 1_000
#: One note in this many also teaches what a round is like before its deal.
_NOTES_TO_A_DEAL = 100
#: How far a target trusts the round's outcome over the network's next estimate: TD(lambda).
_LAMBDA = 0.5
_GOING_OUT_SIZE = 2.0
#: An example that is expected to stray further than this tells less, and counts for less.
_CALM_DEVIATION = 1.5
# Outcomes by relative seat: the margin, each opponent's points less their mean, and who goes out.
_MARGIN, _OUT, _NOWHERE = 0, MAX_PLAYERS, 2 * MAX_PLAYERS
#: How much each output's error counts: the margin's most, and the noisy deviation's least.
_EMPHASIS = np.array([1.0] + [0.3] * (OUTPUTS - 2) + [0.05], np.float32)
#: A partner is in the middle slot, and their points are half of what decides a choice.
_TEAM_EMPHASIS = np.where(np.arange(OUTPUTS) == 1 + SLOTS // 2, np.float32(1.5), _EMPHASIS)


class BatchSpec(NamedTuple):
    """Games at one table."""

    rules: Rules
    players: int
    is_self_play: bool
    start: int
    stop: int


class Examples(NamedTuple):
    """Choices. `inputs` are those of the move made and of the one passed over, in fixed point.

    `contrasts` has the chance that the latter had, for each output that means the same for both.
    """

    inputs: Array
    targets: Array
    weights: Array
    contrasts: Array


class Surveys(NamedTuple):
    """Choices in which every move was valued, a row for each move."""

    cues: Array
    values: Array
    is_first: Array


class SelfPlay:
    """One thread's table. It plays with whatever `model` holds at the time."""

    def __init__(self, model: Weights, field: Sequence[Entrant], seed: int) -> None:
        arrays = {
            "estimates": np.zeros((_MOST_NOTES, 2, INPUTS_IN_NOTE), np.float32),
            "inputs": np.zeros((_MOST_NOTES, 2, INPUTS), np.int16),
            "marks": np.zeros((_MOST_NOTES, OTHERS_CHANCE + 1), np.float32),
            "latest": np.zeros((MAX_MOVES, NOTE_SIZE), np.float32),
            "surveyed": np.zeros((_MOST_SURVEYED, NOTE_SIZE), np.float32),
            "values": np.zeros(_MOST_SURVEYED, np.float32),
            "is_first": np.zeros(_MOST_SURVEYED, bool),
            "counts": np.zeros(2, int),
        }
        self._notes = Weights._of(Block(arrays, writable=True))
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

    def play(self, batch: BatchSpec) -> tuple[list[Examples], Surveys]:
        lineup = 2 * (batch.players - MIN_PLAYERS) + batch.is_self_play
        match, games, surveys = self._match, [], []
        match.set_table(batch.rules, batch.players)
        for game in range(batch.start, batch.stop):
            match.empty_log()
            self._notes.counts[:] = 0
            try:
                list(match.play(game, game + 1, lineup))
            except StrategyFailed as failed:
                config = dataclasses.replace(self._lineups[lineup], rules=batch.rules)
                raise Failure.of(match.state, config, failed).as_error(config) from None
            games += self._examples(batch.players, batch.rules.partners)
            surveys.append(self._surveys())
        return games, Surveys(*joined(surveys))

    def _surveys(self) -> Surveys:
        notes, rows = self._notes, slice(self._notes.counts[1])
        cues = notes.surveyed[rows, CUES_IN_NOTE:]
        return Surveys(cues.copy(), notes.values[rows].copy(), notes.is_first[rows].copy())

    def _examples(self, players: int, partners: bool) -> list[Examples]:
        """From the game just played."""
        log, rows = self._match.log.rounds, slice(self._notes.counts[0])
        score, went_out, entrant = (
            np.ctypeslib.as_array(column)[: log.rows].reshape(-1, players)
            for column in (log.score, log.went_out, log.entrant)
        )
        marks, inputs = self._notes.marks[rows], self._notes.inputs[rows].copy()
        made, other = self._notes.estimates[rows].view(ESTIMATE)[..., 0].T
        seat = np.argsort(entrant[0])[marks[:, TAG].astype(int)]
        played = marks[:, ROUND].astype(int) - 1
        around, unit = (seat[:, None] + np.arange(players)) % players, made["unit"]
        outcomes = _outcomes(
            score[played[:, None], around], went_out[played[:, None], around], unit
        )
        same, always = made["slots"] == other["slots"], np.ones((len(marks), 1), bool)
        is_alike = np.hstack([always, same, always, same, ~always])  # by output
        best = np.where(is_alike > marks[:, IS_BEST, None], other["outputs"], made["outputs"])
        choices = _Made(made["slots"], made["outputs"], best)
        targets = _targets(choices, outcomes, seat * len(score) + played)
        weights = (_CALM_DEVIATION / best[:, DEVIATION, None].clip(_CALM_DEVIATION)) ** 2
        weights = weights * (_TEAM_EMPHASIS if partners else _EMPHASIS)
        examples = Examples(inputs, targets, weights, marks[:, OTHERS_CHANCE, None] * is_alike)
        # What these rules bring before a deal is learned from another round than the note's own.
        some = slice(0, len(marks) * (len(score) > 1), _NOTES_TO_A_DEAL)
        elsewhere = played[some, None] - 1, around[some]
        margins = _outcomes(score[elsewhere], went_out[elsewhere], unit[some])[:, _MARGIN]
        return [examples, _undealt(inputs[some], margins)]


def joined(parts: Sequence[Any]) -> list[Array]:
    return list(map(np.concatenate, zip(*parts, strict=True)))


def _outcomes(scores: Array, went_out: Array, unit: Array) -> Array:
    players, points = scores.shape[1], scores / (POINTS_A_UNIT * unit[:, None])
    outcomes = np.zeros((len(scores), _NOWHERE + 1), np.float32)
    outcomes[:, :players] = points - points[:, 1:].mean(axis=1, keepdims=True)
    outcomes[:, _MARGIN] *= -1
    outcomes[:, _OUT : _OUT + players] = _GOING_OUT_SIZE * (went_out - 1 / players)
    return outcomes


def _undealt(inputs: Array, margins: Array) -> Examples:
    """Examples with the rules' inputs alone, in which nobody has an edge."""
    targets = np.zeros((len(inputs), OUTPUTS), np.float32)
    targets[:, DEVIATION] = abs(margins)
    inputs = inputs * (np.arange(INPUTS) < RULE_INPUTS)
    return Examples(inputs, targets, np.tile(_EMPHASIS, (len(inputs), 1)), np.zeros_like(targets))


class _Made(NamedTuple):
    """Choices. `best` has the outputs for the best move, made or not."""

    slots: Array
    outputs: Array
    best: Array


def _targets(made: _Made, outcomes: Array, episodes: Array) -> Array:
    """The TD(lambda) returns, and how far each choice's margin turned out to be off.

    `episodes` has one number for all of a seat's choices in a round.
    An opponent can change slots from one note to the next, so returns are kept by seat.
    """
    slots, surprises = made.slots.astype(int), abs(outcomes[:, _MARGIN] - made.outputs[:, 0])
    columns = np.full((len(slots), DEVIATION), _MARGIN)
    columns[:, 1 : 1 + SLOTS] = np.where(slots, slots, _NOWHERE)
    columns[:, 1 + SLOTS] = _OUT
    columns[:, 2 + SLOTS :] = np.where(slots, _OUT + slots, _NOWHERE)
    estimates = np.zeros_like(outcomes)
    corrected = (made.best - _LAMBDA * made.outputs)[:, :DEVIATION]
    np.put_along_axis(estimates, columns, corrected, axis=1)
    estimates[:, _NOWHERE] = 0
    order = np.argsort(episodes, kind="stable")
    is_last = np.diff(episodes[order], append=-1) != 0
    returns, later = outcomes, np.flatnonzero(is_last)
    while len(later := later[~is_last[later - 1]]):
        rows = order[later]
        later -= 1
        returns[order[later]] = estimates[rows] + _LAMBDA * returns[rows]
    return np.column_stack([np.take_along_axis(returns, columns, axis=1), surprises])
