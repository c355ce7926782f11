"""What players do with each word. These figures describe, and do not show cause."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mtsim.analysis.stats.intervals import WIN_PARTS, Array, Estimate, Sums, sum_terms
from mtsim.analysis.teams import team_sums
from mtsim.analysis.words.arrays import ONE_MORE, DealtWords, over_rounds, running_sum, separate
from mtsim.analysis.words.events import ABSENT, WordEvents
from mtsim.rules.effects import Verb, Who
from mtsim.rules.ruleset import Rules, tiles_each
from mtsim.rules.tiles import ACTION_NAMES, MAX_PLAYERS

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
            name = list(self._rules.words)[word]
            most = self._rules.count[name] * self._rules.points[name]
            return Estimate(*(most * end for end in sums.share()))
        return sums.scaled(WIN_PARTS if habit in TARGET_HABITS else 1).share()


def round_tallies(hands: DealtWords, rules: Rules) -> dict[str, Tally]:
    """The habits that the rounds table shows."""
    dealt, kept = hands.dealt_in_game, over_rounds(np.minimum(hands.dealt, hands.left))
    copies = np.array(list(rules.count.values()))
    return {
        "played": Tally(dealt - kept, dealt),
        "caught": Tally(over_rounds(np.sign(hands.left)), hands.rounds),
        "caught_cost": Tally(over_rounds(hands.left), hands.rounds * copies),
    }


_SKIPPED = ACTION_NAMES.index("skipped")
_TILES_GAINED = {"hunt": 1, "draw": 1, "open": -1, "place": -1, "word": -1}
#: By action and actor: how the counters of the hands' sizes change.
_SIZE_CHANGES = np.outer([_TILES_GAINED.get(name, 0) for name in ACTION_NAMES], ONE_MORE)


def turn_tallies(events: WordEvents, rules: Rules) -> dict[str, Tally]:
    """The habits that only the turn log shows."""
    cells, hand_size = (
        events.cells(events.round, events.seat, events.word),
        tiles_each(rules, events.hands.players),
    )
    plays = _total(events, cells, events.is_play)
    tallies = {
        "plays": Tally(plays, events.hands.rounds),
        "turns_held": _holding(events, cells, plays),
    }
    aimed = np.flatnonzero(events.target >= 0)
    actor, target, cells = events.seat.take(aimed), events.target.take(aimed), cells.take(aimed)
    credits = (
        WIN_PARTS * (target == _next_player(events, aimed, rules)),
        _credit_if_least(_hand_sizes(events, aimed, hand_size), actor, target, rules),
        _credit_if_least(_totals_before(events, aimed), actor, target, rules),
    )
    count = _total(events, cells)
    for name, credit in zip(TARGET_HABITS, credits, strict=True):
        tallies[name] = Tally(_total(events, cells, credit), count)
    return tallies


def _total(events: WordEvents, cells: Array, weights: Array | None = None) -> Array:
    shape = (*events.hands.strategy.shape, events.hands.words)
    return np.bincount(cells, weights, int(np.prod(shape))).reshape(shape).astype(float, copy=False)


def _holding(events: WordEvents, cells: Array, plays: Array) -> Tally:
    """Time held is the sum of the turns at which copies left, less those at which they came."""
    hands, turn = events.hands, events.turns.take(events.row).astype(float)
    copies = hands.dealt_in_game + _total(events, cells) - plays
    held = np.einsum("gr,grsw->gsw", hands.turns.astype(np.int32), hands.left).astype(float)
    held += _total(events, cells, turn * (2 * events.is_play - 1))
    gains = events.gains.where(events.gains.word >= 0)
    given = gains.where(gains.giver != ABSENT)
    arrivals = events.cells(events.rounds_of(gains.row), gains.taker, gains.word)
    departures = events.cells(events.rounds_of(given.row), given.giver, given.word)
    held += _total(events, departures, events.turns.take(given.row))
    held -= _total(events, arrivals, events.turns.take(gains.row))
    copies += _total(events, arrivals)
    return Tally(held, copies)


def _so_far(changes: Array, places: Array, firsts: Array, rounds: Array) -> Array:
    """The sum of the changes before each place, from the first place of its round."""
    sums = running_sum(changes)
    return np.asarray(sums.take(places) - sums.take(firsts).take(rounds))


def _directions(events: WordEvents, rules: Rules) -> Array:
    """By event: the direction of play just before it."""
    turnings = np.array([word.effects.count("play reverses") for word in rules.words.values()])
    changes, places = turnings.take(events.word) * events.is_play, np.arange(len(events.row))
    return 1 - 2 * (_so_far(changes, places, events.first_events, events.round) & 1).astype(
        np.int16
    )


def _skips_laid(events: WordEvents, directions: Array, rules: Rules) -> Array:
    """By event: counters of the Skips that it lays on each seat."""
    laid, players = np.zeros(len(events.row), ONE_MORE.dtype), events.hands.players
    everyone = ONE_MORE[:players].sum()
    for place, word in enumerate(rules.words.values()):
        if not any(effect.verb == Verb.SKIP for effect in word.effects):
            continue
        plays = np.flatnonzero(events.is_play & (events.word == place))
        actor, target, heading = (a.take(plays) for a in (events.seat, events.target, directions))
        for effect in word.effects:
            heading = -heading if effect.verb == Verb.REVERSE else heading
            you, partner = ONE_MORE[actor], ONE_MORE[(actor + players // 2) % players]
            subjects = {
                Who.TARGET: ONE_MORE[np.maximum(target, 0)] * (target >= 0),
                Who.YOU: you,
                Who.NEXT: ONE_MORE[(actor + heading) % players],
                Who.OTHERS: everyone - you - partner * rules.partners,
            }
            skipped = subjects.get(effect.who, everyone)
            laid[plays] += skipped * effect.amount * (effect.verb == Verb.SKIP)
    return laid


def _next_player(events: WordEvents, aimed: Array, rules: Rules) -> Array:
    """By play: `timing`'s next player, who is `view.next_player`.

    When Skips bring the turn straight back to the player, it is their neighbour.
    """
    players, rounds = events.hands.players, events.round.take(aimed)
    actor, directions = events.seat.take(aimed).astype(np.int16), _directions(events, rules)
    skips = _so_far(_skips_laid(events, directions, rules), aimed, events.first_events, rounds)
    served = np.flatnonzero(events.actions == _SKIPPED)
    places, firsts = (served.searchsorted(at) for at in (events.row.take(aimed), events.first_rows))
    skips -= _so_far(ONE_MORE.take(events.actors.take(served)), places, firsts, rounds)
    direction = directions.take(aimed)
    ahead = (np.arange(players, dtype=np.int16)[:, None] - actor) * direction
    seats_between = ahead - 1 + (ahead <= 0) * np.int16(players)
    soonest = (seats_between + players * separate(skips, players)).min(axis=0) % players
    steps = np.where(soonest == players - 1, 1, soonest + 1)
    return np.asarray((actor + direction * steps) % players)


def _credit_if_least(figures: Array, actor: Array, target: Array, rules: Rules) -> Array:
    """By play, in WIN_PARTS: whether no opponent has a lower figure than the target.

    `figures` is by seat and play. Seats that tie share the credit, so aiming at random scores one
    in P - 1.
    """
    plays = np.arange(len(actor))
    partner = (actor + len(figures) // 2 * rules.partners) % len(figures)
    figures[actor, plays] = figures[partner, plays] = np.iinfo(figures.dtype).max
    is_least = figures == figures.min(axis=0)
    return np.asarray(is_least[target, plays] * (WIN_PARTS / is_least.sum(axis=0, dtype=np.uint8)))


def _totals_before(events: WordEvents, aimed: Array) -> Array:
    score = team_sums(events.hands.score, events.hands.partners)
    totals = events.by_round(score.cumsum(axis=1, dtype=np.int32) - score)
    return totals.T.take(events.round.take(aimed), axis=1)


def _hand_sizes(events: WordEvents, aimed: Array, dealt: int) -> Array:
    """By seat and play, just before it."""
    players = events.hands.players
    changes = _SIZE_CHANGES.take(events.actions * MAX_PLAYERS + events.actors)
    gains, given = events.gains, events.gains.where(events.gains.giver != ABSENT)
    np.add.at(changes, gains.row, ONE_MORE.take(gains.taker))
    np.subtract.at(changes, given.row, ONE_MORE.take(given.giver))
    gained = _so_far(changes, events.row.take(aimed), events.first_rows, events.round.take(aimed))
    return separate(gained + (dealt * ONE_MORE[:players]).sum(), players)
