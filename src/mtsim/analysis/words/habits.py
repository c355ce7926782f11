"""What players do with each word. These figures describe, and do not show cause."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import WIN_PARTS, Array, Estimate, Sums, sum_terms
from mtsim.analysis.words.arrays import (
    ABSENT,
    ONE_MORE,
    DealtWords,
    WordEvents,
    over_rounds,
    running_sum,
    separate,
)
from mtsim.rules.ruleset import Rules
from mtsim.rules.tiles import ACTION_NAMES, MAX_PLAYERS, WORD_KINDS, WORD_NAMES

TARGET_HABITS = ("target_next", "target_fewest", "target_leader")
HABITS = ("played", "caught", "caught_cost", "plays", "turns_held", *TARGET_HABITS)
_MEANS = ("plays", "turns_held")


class Tally(NamedTuple):
    """The two sides of a ratio, by game, seat and word. For a target, `top` is in WIN_PARTS."""

    top: Array
    bottom: Array


class WordHabits:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        #: By habit and label: the fields of Sums, each by word.
        self._sums: dict[tuple[str, str], Array] = {}

    def add(self, hands: DealtWords, tallies: Mapping[str, Tally]) -> None:
        for habit, tally in tallies.items():
            for label, _, totals in hands.by_strategy(np.stack(tally, axis=2, dtype=float)):
                self._add((habit, label), sum_terms(*totals.transpose(1, 2, 0).copy()))

    def absorb(self, other: "WordHabits") -> None:
        for key, sums in other._sums.items():
            self._add(key, sums)

    def _add(self, key: tuple[str, str], sums: Array) -> None:
        self._sums[key] = self._sums.get(key, 0) + sums

    def estimate(self, habit: str, label: str, word: int) -> Estimate:
        terms = self._sums.get((habit, label))
        sums = Sums() if terms is None else Sums(*terms[:, word].tolist())
        if habit in _MEANS:
            mean = sums.mean()
            return mean._replace(low=max(mean.low, 0.0))
        if habit == "caught_cost":
            # A share of the most it could cost, as being caught can be too rare for a t interval.
            name = WORD_NAMES[word]
            most = self._rules.count[name] * self._rules.points[name]
            return Estimate(*(most * end for end in sums.share()))
        return sums.scaled(WIN_PARTS if habit in TARGET_HABITS else 1).share()


def round_tallies(hands: DealtWords, rules: Rules) -> dict[str, Tally]:
    """The habits that the rounds table shows."""
    dealt, kept = hands.dealt_in_game, over_rounds(np.minimum(hands.dealt, hands.left))
    copies = np.array([rules.count[word] for word in WORD_NAMES])
    return {
        "played": Tally(dealt - kept, dealt),
        "caught": Tally(over_rounds(np.sign(hands.left)), hands.rounds),
        "caught_cost": Tally(over_rounds(hands.left), hands.rounds * copies),
    }


_SKIP, _DRAW, _REVERSE = map(WORD_NAMES.index, ("skip", "draw", "reverse"))
_SKIPPED = ACTION_NAMES.index("skipped")
_TILES_GAINED = {"hunt": 1, "draw": 1, "open": -1, "place": -1, "word": -1}
#: By action and actor: how the counters of the hands' sizes change.
_SIZE_CHANGES = np.outer([_TILES_GAINED.get(name, 0) for name in ACTION_NAMES], ONE_MORE)


def turn_tallies(events: WordEvents, hand_size: int) -> dict[str, Tally]:
    """`hand_size` is how many tiles each player is dealt."""
    cells = _cells(events, slice(None), events.seat, events.word)
    plays = _total(events, cells, events.is_play)
    tallies = {
        "plays": Tally(plays, events.hands.rounds),
        "turns_held": _holding(events, cells, plays),
    }
    aimed = np.flatnonzero(events.target != ABSENT)
    actor, target, cells = events.seat.take(aimed), events.target.take(aimed), cells.take(aimed)
    credits = (
        WIN_PARTS * (target == _next_player(events, aimed)),
        _credit_if_least(_hand_sizes(events, aimed, hand_size), actor, target),
        _credit_if_least(_totals_before(events, aimed), actor, target),
    )
    count = _total(events, cells)
    for name, credit in zip(TARGET_HABITS, credits, strict=True):
        tallies[name] = Tally(_total(events, cells, credit), count)
    return tallies


def _cells(events: WordEvents, chosen: Array | slice, seat: Array, word: Array) -> Array:
    """Where these events belong in a table by game, seat and word."""
    seats = events.game[chosen] * events.hands.players + seat[chosen]
    return np.asarray(seats * WORD_KINDS + word[chosen])


def _total(events: WordEvents, cells: Array, weights: Array | None = None) -> Array:
    shape = (*events.hands.strategy.shape, WORD_KINDS)
    return np.bincount(cells, weights, int(np.prod(shape))).reshape(shape).astype(float, copy=False)


def _holding(events: WordEvents, cells: Array, plays: Array) -> Tally:
    """Time held is the sum of the turns at which copies left, less those at which they came."""
    hands, turn = events.hands, events.turn.astype(float)
    copies = hands.dealt_in_game + _total(events, cells) - plays
    held = np.einsum("gr,grsw->gsw", hands.turns.astype(np.int32), hands.left).astype(float)
    held += _total(events, cells, turn * (2 * events.is_play - 1))
    gave, got = np.flatnonzero(events.gave >= 0), np.flatnonzero(events.got >= 0)
    forced, traded = got[events.word[got] == _DRAW], got[events.word[got] != _DRAW]
    arrivals = [
        (forced, events.target, events.got),
        (traded, events.seat, events.got),
        (gave, events.target, events.gave),
    ]
    for chosen, seat, word in arrivals:
        places = _cells(events, chosen, seat, word)
        held -= _total(events, places, turn[chosen])
        copies += _total(events, places)
    for chosen, seat, word in (gave, events.seat, events.gave), (traded, events.target, events.got):
        held += _total(events, _cells(events, chosen, seat, word), turn[chosen])
    return Tally(held, copies)


def _so_far(changes: Array, places: Array, firsts: Array, rounds: Array) -> Array:
    """The sum of the changes before each place, from the first place of its round."""
    sums = running_sum(changes)
    return np.asarray(sums.take(places) - sums.take(firsts).take(rounds))


def _next_player(events: WordEvents, aimed: Array) -> Array:
    """By play: `timing`'s next player, who is `view.next_player`.

    When Skips bring the turn straight back to the player, it is their neighbour.
    """
    players, rounds = events.hands.players, events.round.take(aimed)
    actor = events.seat.take(aimed).astype(np.int16)
    is_skip = events.word.take(aimed) == _SKIP
    first_aimed = np.searchsorted(aimed, events.first_events)
    laid = ONE_MORE.take(events.target.take(aimed)) * is_skip
    skips = _so_far(laid, np.arange(len(aimed)), first_aimed, rounds)
    served = np.flatnonzero(events.actions == _SKIPPED)
    places, firsts = (served.searchsorted(at) for at in (events.row.take(aimed), events.first_rows))
    skips -= _so_far(ONE_MORE.take(events.actors.take(served)), places, firsts, rounds)
    reverses = (events.is_play & (events.word == _REVERSE)).astype(int)
    turned = _so_far(reverses, aimed, events.first_events, rounds).astype(np.int16)
    direction = 1 - 2 * (turned & 1)
    ahead = (np.arange(players, dtype=np.int16)[:, None] - actor) * direction
    seats_between = ahead - 1 + (ahead <= 0) * np.int16(players)
    soonest = (seats_between + players * separate(skips, players)).min(axis=0) % players
    steps = np.where(soonest == players - 1, 1, soonest + 1)
    return np.asarray((actor + direction * steps) % players)


def _credit_if_least(figures: Array, actor: Array, target: Array) -> Array:
    """By play, in WIN_PARTS: whether no opponent has a lower figure than the target.

    `figures` is by seat and play. Seats that tie share the credit, so aiming at random scores one
    in P - 1.
    """
    plays = np.arange(len(actor))
    figures[actor, plays] = np.iinfo(figures.dtype).max
    is_least = figures == figures.min(axis=0)
    return np.asarray(is_least[target, plays] * (WIN_PARTS / is_least.sum(axis=0, dtype=np.uint8)))


def _totals_before(events: WordEvents, aimed: Array) -> Array:
    score = events.hands.score
    totals = events.by_round(score.cumsum(axis=1, dtype=np.int32) - score)
    return totals.T.take(events.round.take(aimed), axis=1)


def _hand_sizes(events: WordEvents, aimed: Array, dealt: int) -> Array:
    """By seat and play, just before it. A Trade changes no size."""
    players = events.hands.players
    changes = _SIZE_CHANGES.take(events.actions * MAX_PLAYERS + events.actors)
    forced = np.flatnonzero((events.word == _DRAW) & (events.got != ABSENT))
    changes[events.row.take(forced)] += ONE_MORE.take(events.target.take(forced))
    gained = _so_far(changes, events.row.take(aimed), events.first_rows, events.round.take(aimed))
    return separate(gained + (dealt * ONE_MORE[:players]).sum(), players)
