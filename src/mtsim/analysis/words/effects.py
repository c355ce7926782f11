"""What being dealt a word, or drawing one, causes.

A draw's *luck* in a word is 1 if the tile was that word, less the chance that it would be. Nothing
before the draw can foretell it, so it serves as the instrument for drawing that word.
"""

import collections
from collections.abc import Iterator, Mapping

import numpy as np

from mtsim.analysis.stats.intervals import WIN_PARTS, Array
from mtsim.analysis.stats.regression import Batched, Fit, Regression, batch_sums, moments
from mtsim.analysis.words.arrays import DealtWords, over_rounds, running_sum
from mtsim.analysis.words.events import ABSENT, WordEvents
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import ACTION_NAMES, MAX_TILES


class WordEffects:
    """A regression on the words for each strategy, and one for all of them.

    Outcomes are summed as whole numbers, which is exact in any order. `scales` has each one's name,
    and what it is divided by at the end. If `batched`, it can be paired with another run's.
    """

    def __init__(self, scales: Mapping[str, int], words: int, batched: bool = False) -> None:
        self._scales, self._is_batched = scales, batched
        self._batches: dict[str, Array] = collections.defaultdict(lambda: np.zeros(()))
        self._regressions: dict[str, Regression] = collections.defaultdict(
            lambda: Regression(1 + words, len(scales))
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


def deal_scales(margin_scale: int) -> dict[str, int]:
    """The outcomes of `deal_moments`."""
    return {"value": margin_scale, "own_score": 1, "going_out": 1, "winning": WIN_PARTS}


def deal_moments(hands: DealtWords) -> Array:
    """By game and seat. Each round is a row."""
    exists = np.broadcast_to(hands.was_played[:, :, None], hands.score.shape)
    win = exists * np.round(hands.win * WIN_PARTS)[:, None, :]
    outcomes = np.stack([hands.margin, hands.score, hands.went_out, win], axis=-1)
    predictors = np.concatenate([exists[..., None], hands.dealt], axis=-1)
    return moments(predictors.swapaxes(1, 2), outcomes.swapaxes(1, 2))


_DREW = ACTION_NAMES.index("draw")
# Chances are whole numbers of 1/_CERTAIN, and a game's luck of 1/_LUCK_PARTS. Whole numbers sum
# exactly, so the result does not depend on how the games were split among files.
_CERTAIN, _LUCK_PARTS = 1 << 32, 1 << 8
#: By the tiles left after a draw: the chance that any one tile had of being drawn.
_CHANCES = np.round(_CERTAIN / np.arange(1, MAX_TILES + 1)).astype(np.int64)


def draw_moments(events: WordEvents, rules: Rules) -> Array:
    """By game and seat: Z'[X y] for a Regression, in which each draw is a row.

    Z is 1 and the luck in each word, X is 1 and whether the tile was each word, and y is the
    drawer's scaled margin in that round.
    """
    hands, boneyard = events.hands, _Boneyard(events, rules)
    own = np.flatnonzero(events.actions.take(boneyard.row) == _DREW)
    row, word, rounds = boneyard.row.take(own), boneyard.word.take(own), boneyard.round.take(own)
    seat, kinds = events.actors.take(row), hands.words
    draws, expected = _expected_words(events, boneyard)
    by_seat = events.slots.take(rounds) * hands.players + seat
    drawn = _summed(by_seat * kinds + word, None, hands.dealt.shape)
    luck, margin = drawn - expected / _CERTAIN, hands.margin.astype(float)

    moments = np.zeros((*hands.strategy.shape, 1 + kinds, 2 + kinds))
    moments[..., 0, 0] = over_rounds(draws)
    moments[..., 0, 1:-1] = over_rounds(drawn)
    moments[..., 0, -1] = over_rounds(draws * margin)
    moments[..., 1:, 0] = over_rounds(luck)
    moments[..., 1:, -1] = np.einsum("grsw,grs->gsw", luck, margin)
    cells = events.cells(rounds, seat, word)
    chance = _CHANCES.take(events.boneyards.take(row)) / _CERTAIN
    for each, copies in enumerate(boneyard.copies_before(own)):
        luck_here = (word == each) - copies * chance
        moments[..., 1 + each, 1:-1] = _summed(cells, luck_here, hands.dealt_in_game.shape)
    moments[..., 1:, :] *= _LUCK_PARTS
    return np.rint(moments, out=moments)


def _summed(cells: Array, weights: Array | None, shape: tuple[int, ...]) -> Array:
    return np.bincount(cells, weights, int(np.prod(shape))).reshape(shape)


class _Boneyard:
    """The words in it. They leave by a hunt, by a player's own draw, or through an effect."""

    def __init__(self, events: WordEvents, rules: Rules) -> None:
        drawn, gains = ~events.is_play, events.gains
        forced = gains.where((gains.giver == ABSENT) & (gains.word >= 0))
        rows = np.concatenate([events.row[drawn], forced.row])
        order = rows.argsort(kind="stable")
        #: For each word that leaves: the row, the word and the round.
        self.row = rows.take(order)
        self.word = np.concatenate([events.word[drawn], forced.word]).take(order)
        self._first_exits = self.row.searchsorted(events.first_rows)
        exits = np.diff(self._first_exits, append=len(rows))
        self.round = np.arange(len(exits)).repeat(exits)
        copies = np.array(list(rules.count.values()))
        #: By round and word: the copies that were not dealt.
        self.at_start = copies - np.einsum("rsw->rw", events.by_round(events.hands.dealt))

    @property
    def at_end(self) -> Array:
        gone = _summed(self.round * self.at_start.shape[1] + self.word, None, self.at_start.shape)
        return np.asarray(self.at_start - gone)

    def copies_before(self, exits: Array) -> Iterator[Array]:
        """For each word: its copies just before these of the exits."""
        rounds = self.round.take(exits)
        for word, at_start in enumerate(self.at_start.T):
            gone = running_sum((self.word == word).astype(np.int32))
            yield (at_start + gone.take(self._first_exits)).take(rounds) - gone.take(exits)


def _expected_words(events: WordEvents, boneyard: _Boneyard) -> tuple[Array, Array]:
    """By game, round and seat: its draws and, by word too, the sum of its chances of that word.

    One copy adds the chance of any one tile at each draw, until it leaves or the round ends.
    """
    rows = np.flatnonzero(events.actions == _DREW)
    drawer, chances = events.actors.take(rows), _CHANCES.take(events.boneyards.take(rows))
    edges = np.append(rows.searchsorted(events.first_rows), len(rows))
    until = rows.searchsorted(boneyard.row, "right")
    games, rounds, players, kinds = shape = events.hands.dealt.shape
    cells, at_end = boneyard.round * kinds + boneyard.word, boneyard.at_end
    expected = np.zeros((games * rounds, players, kinds))
    for seat in range(players):
        sums = running_sum(chances * (drawer == seat))
        starts = sums.take(edges)
        of_drawn = _summed(cells, sums.take(until) - starts.take(boneyard.round), at_end.shape)
        expected[events.slots, seat] = of_drawn + at_end * np.diff(starts)[:, None]
    by_seat = events.slots.repeat(np.diff(edges)) * players + drawer
    return _summed(by_seat, None, shape[:-1]), expected.reshape(shape)
