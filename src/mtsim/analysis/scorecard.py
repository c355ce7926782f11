"""A run's scorecard: what a designer wants to know of a game, and what win rates hide."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from mtsim._util.limits import POOLED
from mtsim.analysis.patterns import minutes_a_turn
from mtsim.analysis.skill import split_of
from mtsim.analysis.stats.intervals import (
    ALPHA,
    UNKNOWN,
    WIN_PARTS,
    Array,
    Estimate,
    Sums,
    t_critical,
)
from mtsim.analysis.stats.regression import Fit
from mtsim.analysis.teams import par_of, team_sums
from mtsim.analysis.words.values import read_totals
from mtsim.rules.ruleset import words_in
from mtsim.store.arrays import read_arrays
from mtsim.store.frames import scan_files
from mtsim.store.reader import StoredRun

STUCK_TURNS, _LONG_GAME = 5, 0.95


class CardMeasure(NamedTuple):
    heading: str
    form: str
    #: The table of the log that it needs.
    log: str
    meaning: str


MEASURES = {
    "minutes": CardMeasure("Minutes a game", ",.1f", "rounds", "a game's mean length"),
    "minutes_long": CardMeasure(
        "Minutes, long game", ",.1f", "rounds", "the length that one game in twenty passes"
    ),
    "skill": CardMeasure(
        "Skill",
        ".1%",
        "games",
        "the share of the variance in a game's result that who is playing explains",
    ),
    "comeback": CardMeasure(
        "Comebacks", ".1%", "rounds", "the share of games that the leader at half-time does not win"
    ),
    "stuck": CardMeasure(
        "Someone stuck",
        ".1%",
        "turns",
        "the share of games in which someone cannot play for five of their turns running",
    ),
    "hunt": CardMeasure(
        "Tiles hunted", ".1f", "turns", "the tiles drawn in a round to find the engine"
    ),
    "blocked": CardMeasure(
        "Rounds blocked", ".1%", "rounds", "the share of rounds in which nobody goes out"
    ),
    "first_seat": CardMeasure(
        "First seat's edge",
        "+.1%",
        "games",
        "the first seat's win rate less par, which is an equal player's",
    ),
    "word_gap": CardMeasure(
        "Gap between words",
        ".1f",
        "rounds",
        "the points a round by which being dealt the best word beats being dealt the worst",
    ),
}
Scorecard = dict[str, Estimate]


def obstacle(stored: StoredRun, name: str) -> str:
    """Why a run cannot give a measure; empty if it can."""
    if not stored.has(MEASURES[name].log):
        return f"needs --log {MEASURES[name].log}"
    if name == "skill" and len(stored.manifest.labels) == 1:
        return "needs two strategies that differ"
    if name == "word_gap" and len(words_in(stored.manifest.rules)) < 2:
        return "needs two words"
    return ""


def scorecard(stored: StoredRun, wanted: Collection[str] = MEASURES) -> Scorecard:
    """Each wanted measure, in the usual order. One that the run cannot give is UNKNOWN."""
    stored.require("games")
    names = {name for name in wanted if not obstacle(stored, name)}
    found: Scorecard = {}
    with stored.suspecting_files():
        for read, gives in _READERS:
            if names.intersection(gives):
                found |= zip(gives, read(stored), strict=True)
    return {name: found[name] if name in names else UNKNOWN for name in MEASURES if name in wanted}


def scorecard_rows(stored: StoredRun) -> list[dict[str, object]]:
    return [
        {"measure": name, **each.fields("value", ""), "note": obstacle(stored, name)}
        for name, each in scorecard(stored).items()
    ]


def _first_seat(stored: StoredRun) -> Iterator[Estimate]:
    manifest, sums = stored.manifest, Sums()
    for chunks in stored.portions("games"):
        wins = read_arrays(stored.files("games", chunks), manifest, "win")["win"].values
        first = np.round(wins[:: manifest.players] * WIN_PARTS)
        sums = sums.plus(Sums.of(first, np.ones(len(first))))
    par = par_of(manifest.rules, manifest.players)
    yield Estimate(*(each - par for each in sums.scaled(WIN_PARTS).share()))


def _of_rounds(stored: StoredRun) -> Iterator[Estimate]:
    manifest, players = stored.manifest, stored.manifest.players
    lengths: Counter[int] = Counter()
    comebacks = blocked = Sums()
    for chunks in stored.portions("rounds"):
        wins = read_arrays(stored.files("games", chunks), manifest, "win")["win"].values
        read = read_arrays(
            stored.files("rounds", chunks), manifest, "round", "score", "went_out", "turns"
        )
        number, score, went_out, turns = (
            each.values.reshape(-1, players) for each in read.values()
        )
        starts = np.flatnonzero(number[:, 0] == 1)
        played = np.diff(starts, append=len(number))
        lengths.update(np.add.reduceat(turns[:, 0], starts, dtype=int).tolist())
        nobody_out = np.add.reduceat(~went_out.any(axis=1), starts, dtype=int)
        blocked = blocked.plus(Sums.of(nobody_out, played))
        so_far = np.vstack([np.zeros(players, int), score.cumsum(axis=0, dtype=int)])
        totals = team_sums(so_far[starts + played // 2] - so_far[starts], manifest.rules.partners)
        leads = totals == totals.min(axis=1, keepdims=True)
        held = (wins.reshape(-1, players) * leads).sum(axis=1) / leads.sum(axis=1)
        comebacks = comebacks.plus(Sums.of(np.round((1 - held) * WIN_PARTS**2), np.ones(len(held))))
    values, counts = np.array(sorted(lengths.items())).T
    for turns_a_game in (
        Sums.of(values, np.ones(len(values)), counts).mean(),
        quantile(lengths, _LONG_GAME),
    ):
        yield Estimate(*(each * minutes_a_turn(manifest.rules) for each in turns_a_game))
    yield comebacks.scaled(WIN_PARTS**2).share()
    yield blocked.share()


def quantile(counts: Mapping[int, int], share: float) -> Estimate:
    """A quantile of counted values. Its interval is two order statistics, by the binomial law."""
    values, times = np.array(sorted(counts.items())).T
    total, reached = int(times.sum()), times.cumsum()
    ends = (special.bdtrik(chance, total, share) for chance in (ALPHA / 2, 1 - ALPHA / 2))
    low, high = (math.ceil(each) for each in np.nan_to_num(list(ends)))
    ranks = (math.ceil(share * total), low, high + 1)
    return Estimate(
        *(float(values[reached.searchsorted(n)]) if 1 <= n <= total else math.nan for n in ranks)
    )


def _of_turns(stored: StoredRun) -> Iterator[Estimate]:
    stuck = hunted = Sums()
    for file in stored.files("turns", stored.chunks):
        actions = [(pl.col("action") == name).alias(name) for name in ("hunt", "mark")]
        read = scan_files("turns", [file], wide=False).select(
            "round", "step", "turn", "seat", *actions
        )
        number, step, turn, seat, is_hunt, is_mark = (each.to_numpy() for each in read.collect())
        rounds = np.flatnonzero(step == 0)
        games = rounds[number[rounds] == 1]
        tiles = np.add.reduceat(is_hunt, games, dtype=int)
        played = np.diff(rounds.searchsorted(games), append=len(rounds))
        hunted = hunted.plus(Sums.of(tiles, played))
        rows = _stuck_rows(rounds, turn, seat, is_mark)
        has_one = np.bincount(games.searchsorted(rows, "right") - 1, minlength=len(games)) > 0
        stuck = stuck.plus(Sums.of(has_one, np.ones(len(games))))
    yield stuck.share()
    yield hunted.mean()


def _stuck_rows(rounds: Array, turn: Array, seat: Array, is_mark: Array) -> Array:
    """The first row of each turn that begins a run of STUCK_TURNS in which its player is marked."""
    begins = np.append(True, turn[1:] != turn[:-1])
    begins[rounds] = True
    starts = np.flatnonzero(begins)
    is_marked, owner = np.logical_or.reduceat(is_mark, starts), seat[starts]
    order = owner.argsort(kind="stable")
    # A run must not cross from one seat's turns to another's, or from one round to the next.
    series = (rounds.searchsorted(starts, "right") * (int(owner.max()) + 1) + owner)[order]
    marks, span = np.append(0, is_marked[order].cumsum()), STUCK_TURNS - 1
    is_run = (marks[STUCK_TURNS:] - marks[:-STUCK_TURNS] == STUCK_TURNS) & (
        series[span:] == series[:-span]
    )
    return np.asarray(starts[order][:-span][is_run])


def slope_range(fit: Fit) -> Estimate:
    """The highest slope less the lowest.

    The widest of many noisy gaps is flattered, so the lower end holds for all pairs at once.
    """
    known = np.flatnonzero(~np.isnan(fit.slopes))
    if len(known) < 2:
        return UNKNOWN
    slopes, covariance = fit.slopes[known], fit.covariance[np.ix_(known, known)]
    gaps, variances = slopes[:, None] - slopes, covariance.diagonal()
    errors = np.sqrt(np.maximum(variances[:, None] + variances - 2 * covariance, 0))
    games, pairs = fit.games[known].min(), len(known) * (len(known) - 1)
    low, high = gaps - t_critical(games, ALPHA / pairs) * errors, gaps + t_critical(games) * errors
    return Estimate(float(gaps.max()), float(low.max()), float(high.max()))


def _word_gap(stored: StoredRun) -> Iterator[Estimate]:
    totals = read_totals(stored, read_turns=False, is_quiet=True, with_habits=False)
    fit = totals.when_dealt.fits(POOLED)["value"]
    is_whole = np.count_nonzero(~np.isnan(fit.slopes)) == len(words_in(stored.manifest.rules))
    yield slope_range(fit) if is_whole else UNKNOWN


_READERS: list[tuple[Callable[[StoredRun], Iterable[Estimate]], tuple[str, ...]]] = [
    (_first_seat, ("first_seat",)),
    (lambda stored: [split_of(stored).skill_estimate], ("skill",)),
    (_of_rounds, ("minutes", "minutes_long", "comeback", "blocked")),
    (_of_turns, ("stuck", "hunt")),
    (_word_gap, ("word_gap",)),
]
