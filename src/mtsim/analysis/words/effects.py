"""What being dealt a word, or drawing one, causes.

A draw's *luck* in a word is 1 if the tile was that word, less the chance that it would be. Nothing
before the draw can foretell it, so it serves as the instrument for drawing that word.
"""

import collections
from collections.abc import Mapping

import numpy as np

from mtsim.analysis.stats.intervals import WIN_PARTS, Array
from mtsim.analysis.stats.regression import Batched, Fit, Regression, batch_sums, moments
from mtsim.analysis.words.arrays import (
    ONE_MORE,
    DealtWords,
    WordEvents,
    over_rounds,
    running_sum,
    separate,
)
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import ACTION_NAMES, MAX_TILES, WORD_KINDS, WORD_NAMES


class WordEffects:
    """A regression on the words for each strategy, and one for all of them.

    Outcomes are summed as whole numbers, which is exact in any order. `scales` has each one's name,
    and what it is divided by at the end. If `batched`, it can be paired with another run's.
    """

    def __init__(self, scales: Mapping[str, int], batched: bool = False) -> None:
        self._scales, self._is_batched = scales, batched
        self._batches: dict[str, Array] = collections.defaultdict(lambda: np.zeros(()))
        self._regressions: dict[str, Regression] = collections.defaultdict(
            lambda: Regression(1 + WORD_KINDS, len(scales))
        )

    def add(self, hands: DealtWords, seat_moments: Array) -> None:
        for label, games, totals in hands.by_strategy(seat_moments):
            self._regressions[label].add(totals)
            if self._is_batched:
                self._batches[label] = self._batches[label] + batch_sums(games, totals)

    def absorb(self, other: "WordEffects") -> None:
        for label, regression in other._regressions.items():
            self._regressions[label].absorb(regression)
        for label, sums in other._batches.items():
            self._batches[label] = self._batches[label] + sums

    def batched(self, label: str) -> list[Batched]:
        """By word, for the first outcome."""
        scale = next(iter(self._scales.values()))
        return self._regressions[label].batched(self._batches[label], 0, scale)

    def fits(self, label: str) -> dict[str, Fit]:
        return {
            name: self._regressions[label].fit(index, scale)
            for index, (name, scale) in enumerate(self._scales.items())
        }


def deal_scales(players: int) -> dict[str, int]:
    """The outcomes of `deal_moments`."""
    return {"value": players - 1, "own_score": 1, "going_out": 1, "winning": WIN_PARTS}


def deal_moments(hands: DealtWords) -> Array:
    """By game and seat. Each round is a row."""
    exists = np.broadcast_to(hands.was_played[:, :, None], hands.score.shape)
    win = exists * np.round(hands.win * WIN_PARTS)[:, None, :]
    outcomes = np.stack([hands.margin, hands.score, hands.went_out, win], axis=-1)
    predictors = np.concatenate([exists[..., None], hands.dealt], axis=-1)
    return moments(predictors.swapaxes(1, 2), outcomes.swapaxes(1, 2))


_DREW, _DRAW_WORD = ACTION_NAMES.index("draw"), WORD_NAMES.index("draw")
# Chances are whole numbers of 1/_CERTAIN, and a game's luck of 1/_LUCK_PARTS. Whole numbers sum
# exactly, so the result does not depend on how the games were split among files.
_CERTAIN, _LUCK_PARTS = 1 << 32, 1 << 8
#: By the tiles left after a draw: the chance that any one tile had of being drawn.
_CHANCES = np.round(_CERTAIN / np.arange(1, MAX_TILES + 1)).astype(np.int64)


def draw_moments(events: WordEvents, rules: Rules) -> Array:
    """By game and seat: Z'[X y] for a Regression, in which each draw is a row.

    Z is 1 and the luck in each word, X is 1 and whether the tile was each word, and y is the
    drawer's margin in that round, times the number of opponents.
    """
    hands, boneyard = events.hands, _Boneyard(events, rules)
    own = np.flatnonzero(events.actions.take(events.row.take(boneyard.exits)) == _DREW)
    drew = boneyard.exits.take(own)
    seat, word = events.seat.take(drew), events.word.take(drew)
    draws, expected = _expected_words(events, boneyard)
    by_seat = events.slots.take(events.round.take(drew)) * hands.players + seat
    drawn = _summed(by_seat * WORD_KINDS + word, None, hands.dealt.shape)
    luck, margin = drawn - expected / _CERTAIN, hands.margin.astype(float)

    moments = np.zeros((*hands.strategy.shape, 1 + WORD_KINDS, 2 + WORD_KINDS))
    moments[..., 0, 0] = over_rounds(draws)
    moments[..., 0, 1:-1] = over_rounds(drawn)
    moments[..., 0, -1] = over_rounds(draws * margin)
    moments[..., 1:, 0] = over_rounds(luck)
    moments[..., 1:, -1] = np.einsum("grsw,grs->gsw", luck, margin)
    cells = (events.game.take(drew) * hands.players + seat) * WORD_KINDS + word
    chance = _CHANCES.take(events.boneyards.take(events.row.take(drew))) / _CERTAIN
    for each, copies in enumerate(boneyard.copies_before(own)):
        luck_here = (word == each) - copies * chance
        moments[..., 1 + each, 1:-1] = _summed(cells, luck_here, hands.dealt_in_game.shape)
    moments[..., 1:, :] *= _LUCK_PARTS
    return np.rint(moments, out=moments)


def _summed(cells: Array, weights: Array | None, shape: tuple[int, ...]) -> Array:
    return np.bincount(cells, weights, int(np.prod(shape))).reshape(shape)


class _Boneyard:
    """The words in it. They leave by a hunt, by a player's own draw, or by the word Draw."""

    def __init__(self, events: WordEvents, rules: Rules) -> None:
        is_forced = (events.word == _DRAW_WORD) & (events.got >= 0)
        #: The events in which one leaves, and for each, the word and the round.
        self.exits = np.flatnonzero(~events.is_play | is_forced)
        self.word = np.where(is_forced, events.got, events.word).take(self.exits)
        self.round = events.round.take(self.exits)
        copies = np.array([rules.count[word] for word in WORD_NAMES])
        #: By round and word: the copies that were not dealt.
        self.at_start = copies - np.einsum("rsw->rw", events.by_round(events.hands.dealt))
        self._first_exits = self.exits.searchsorted(events.first_events)

    @property
    def at_end(self) -> Array:
        gone = _summed(self.round * WORD_KINDS + self.word, None, self.at_start.shape)
        return np.asarray(self.at_start - gone)

    def copies_before(self, exits: Array) -> Array:
        """By word, and by these places in `exits`."""
        gone = running_sum(ONE_MORE.take(self.word))
        origins = self.at_start @ ONE_MORE[:WORD_KINDS] + gone.take(self._first_exits)
        return separate(origins.take(self.round.take(exits)) - gone.take(exits), WORD_KINDS)


def _expected_words(events: WordEvents, boneyard: _Boneyard) -> tuple[Array, Array]:
    """By game, round and seat: its draws and, by word too, the sum of its chances of that word.

    One copy adds the chance of any one tile at each draw, until it leaves or the round ends.
    """
    rows = np.flatnonzero(events.actions == _DREW)
    drawer, chances = events.actors.take(rows), _CHANCES.take(events.boneyards.take(rows))
    edges = np.append(rows.searchsorted(events.first_rows), len(rows))
    until = rows.searchsorted(events.row.take(boneyard.exits), "right")
    games, rounds, players, _ = shape = events.hands.dealt.shape
    cells, at_end = boneyard.round * WORD_KINDS + boneyard.word, boneyard.at_end
    expected = np.zeros((games * rounds, players, WORD_KINDS))
    for seat in range(players):
        sums = running_sum(chances * (drawer == seat))
        starts = sums.take(edges)
        of_drawn = _summed(cells, sums.take(until) - starts.take(boneyard.round), at_end.shape)
        expected[events.slots, seat] = of_drawn + at_end * np.diff(starts)[:, None]
    by_seat = events.slots.repeat(np.diff(edges)) * players + drawer
    return _summed(by_seat, None, shape[:-1]), expected.reshape(shape)
