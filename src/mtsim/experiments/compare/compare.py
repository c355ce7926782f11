"""`mtsim compare`: a sequential test between two strategies that play the same deals."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError, suggest
from mtsim._util.limits import DEFAULT_GAMES, DEFAULT_MARGIN, DEFAULT_TIMEOUT, MAX_GAMES, read_games
from mtsim._util.messages import as_text, command_line, counted, in_words, interval, safe_repr
from mtsim._util.terminal import notify, progress
from mtsim._util.values import normal_name, read_number
from mtsim.analysis.stats.intervals import UNKNOWN, WIN_PARTS, Array, Estimate, Sums
from mtsim.analysis.stats.sequential import (
    bounded_mean,
    is_surely_above,
    running_total,
    steady_margin,
    unbounded_mean,
)
from mtsim.cli import options as opt
from mtsim.cli.output import (
    Columns,
    Row,
    print_data,
    print_notes,
    print_table,
    rows_of,
    with_interval,
)
from mtsim.experiments.opponents import DEFAULT_OPPONENT, against_flags, lineups_of, table_for
from mtsim.game.config import Strategies
from mtsim.plugins.entrants import StrategyLike, resolve_all
from mtsim.rules.files import RulesLike, Switches
from mtsim.runner.pool import Pool
from mtsim.runner.studies import StudyJob, table_flags
from mtsim.runner.work import MARGIN, SCORE, WIN, Scoring
from mtsim.store.layout import Chunk, Out

UNDECIDED = "undecided"
BY_WINS, BY_MARGIN = "wins", "margin"
# The test looks after every ten pairs at first, and later whenever there are 2% more.
_FEWEST_BETWEEN_LOOKS, _GROWTH_BETWEEN_LOOKS = 10, 0.02


class PairedTest:
    """A sequential test on pairs of games.

    It looks at fixed numbers of pairs, so it stops in one place however they are handed in.
    """

    def __init__(self, tolerance: float, most_pairs: int, measure: str = BY_WINS) -> None:
        self.pairs = 0
        self._tolerance, self._most_pairs, self._measure = tolerance, most_pairs, measure
        self._next_look, self._found = _FEWEST_BETWEEN_LOOKS, UNDECIDED
        self._outcomes: collections.Counter[tuple[int, int]] = collections.Counter()
        self._scores = Sums()
        #: The sum of the differences in margin, and of their squares.
        self._margins = np.zeros(2)

    @property
    def totals(self) -> list[Any]:
        """All that has been taken in, as JSON values. They do not depend on `most_pairs`."""
        outcomes = [[*outcome, count] for outcome, count in sorted(self._outcomes.items())]
        return [self._next_look, self._found, outcomes, self._scores, self._margins.tolist()]

    def restore(self, totals: Sequence[Any]) -> None:
        self._next_look, self._found, outcomes, scores, margins = totals
        self._outcomes = collections.Counter({(a, b): count for a, b, count in outcomes})
        self._scores, self._margins = Sums(*scores), np.array(margins)
        self.pairs = self._outcomes.total()

    @property
    def is_over(self) -> bool:
        return self._found != UNDECIDED or self.pairs == self._most_pairs

    @property
    def verdict(self) -> str:
        """The test's verdict so far.

        The look at the last pair is not remembered, as a longer test would not take it.
        """
        return self._judge() if self.pairs == self._most_pairs else self._found

    def add(self, wins: Array, scores: Array, margins: Array) -> int:
        """The next pairs, as A's row above B's. Returns how many the test took before its end."""
        taken = 0
        while taken < wins.shape[1] and not self.is_over:
            part = slice(taken, taken + min(self._next_look, self._most_pairs) - self.pairs)
            taken += self._count(wins[:, part], scores[:, part], margins[:, part])
            if self.pairs == self._next_look:
                self._look()
        return taken

    def _count(self, wins: Array, scores: Array, margins: Array) -> int:
        count, leads = int(wins.shape[1]), margins[0] - margins[1]
        self._outcomes.update(zip(*np.rint(wins * WIN_PARTS).astype(int).tolist(), strict=True))
        self._scores = self._scores.plus(Sums.of(scores[0] - scores[1], np.ones(count)))
        self._margins = running_total(self._margins, np.array([leads, leads**2]))
        self.pairs += count
        return count

    def _look(self) -> None:
        self._found = self._judge()
        self._next_look += max(_FEWEST_BETWEEN_LOOKS, int(self.pairs * _GROWTH_BETWEEN_LOOKS))

    def _judge(self) -> str:
        if self._leads_by(0, 1):
            return "a"
        if self._leads_by(0, -1):
            return "b"
        is_close = all(self._leads_by(-self._tolerance, side) for side in (1, -1))
        return "equal" if is_close else UNDECIDED

    def _leads_by(self, bound: float, side: int) -> bool:
        """Whether A's lead, or B's for a `side` of -1, is surely above `bound`."""
        if self._measure == BY_MARGIN:
            _, low, high = self.margin_difference()
            return min(side * low, side * high) > bound
        a, b, counts = self._wins()
        return is_surely_above(bound, side * (a - b), counts, -1, 1)

    def _wins(self) -> tuple[Array, Array, Array]:
        """A's and B's share of the win in each distinct outcome, and how often it came."""
        outcomes = sorted(self._outcomes)
        a, b = np.array(outcomes).T / WIN_PARTS
        return a, b, np.array([self._outcomes[each] for each in outcomes], float)

    def difference(self) -> Estimate:
        """A's win rate less B's."""
        a, b, counts = self._wins()
        return bounded_mean(a - b, counts, -1, 1)

    def margin_difference(self) -> Estimate:
        """A's margin less B's, in points a round."""
        return steady_margin(self.pairs, *self._margins.tolist())

    def fields(self) -> dict[str, Any]:
        a, b, counts = self._wins()
        return {
            "games": self.pairs,
            **self.difference().fields("difference", ""),
            "verdict": self.verdict,
            **bounded_mean(a, counts, 0, 1).fields("a_win_rate"),
            **bounded_mean(b, counts, 0, 1).fields("b_win_rate"),
            **unbounded_mean(self._scores).fields("score_difference"),
            **self._games_saved().fields("games_saved"),
            **self.margin_difference().fields("margin_difference", "margin_"),
        }

    def _games_saved(self) -> Estimate:
        """How many more games each would need, on deals of its own, for the same precision."""
        a, b, counts = self._wins()
        if np.ptp(a - b) == 0:
            return UNKNOWN  # no number of unpaired games would match a variance of zero
        a, b = (wins - np.average(wins, weights=counts) for wins in (a, b))
        variance_ratio = Sums.of(a**2 + b**2, (a - b) ** 2, counts).mean()
        return Estimate(*(float(np.round((max(x, 0) - 1) * self.pairs)) for x in variance_ratio))


#: For each measure, the usual tolerance and the largest.
_TOLERANCES = {BY_WINS: (DEFAULT_MARGIN, 1), BY_MARGIN: (0.25, 1_000_000)}


@shared_parameters
def compare(
    a: StrategyLike,
    b: StrategyLike,
    against: Strategies = DEFAULT_OPPONENT,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    measure: str = BY_WINS,
    tolerance: float | None = None,
    margin: float | None = None,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    out: Out = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Find whether A is better than B, and stop once it is known.

    Each takes the same seat at the same deals against the same opponents. The intervals are
    valid wherever the test stops.

    Parameters
    ----------
    a, b : strategy
        Each a class, an instance or a STRATEGY string.
    {against}
    games : int or str
        The most pairs of games to play.
    {players, seed}
    measure : {"wins", "margin"}
        What decides the verdict.
    tolerance, margin : float, optional
        A difference this small counts as equal. The two names mean the same.
    {jobs, rules, set, out, timeout, scheduler}

    Returns
    -------
    DataFrame
        One row: A's win rate and margin less B's, and a `verdict` of "a", "b", "equal" or
        "undecided".

    Examples
    --------
    >>> mtsim.compare("planner", "random", seed=1).verdict[0]
    'a'
    """
    most_pairs, pool = read_games(games), Pool(jobs, scheduler, timeout)
    measure = _read_measure(measure)
    within = _read_tolerance(measure, tolerance, margin)
    table = table_for(resolve_all([a, b]), against, players, seed, rules, set)
    flags = [*against_flags(table.entrants[2:]), "--measure", measure]
    job = StudyJob.new(
        "compare",
        table,
        most_pairs,
        pool,
        out,
        options={"measure": measure, "tolerance": within},
        arguments=[each.spec for each in table.entrants[:2]],
        flags=[*flags, "--tolerance", as_text(within), *table_flags(table)],
        only_if_long=True,
    )
    return play_comparison(job)


def _read_measure(given: object) -> str:
    name = normal_name(str(safe_repr(given)))
    if name not in _TOLERANCES:
        raise InputError(f"Unknown measure '{name}'. {suggest(name, _TOLERANCES)}")
    return name


def _read_tolerance(measure: str, tolerance: object, margin: object) -> float:
    usual, largest = _TOLERANCES[measure]
    if margin is None:
        return read_number("tolerance", usual if tolerance is None else tolerance, 0, largest)
    if tolerance is not None:
        raise InputError("--margin is another name for --tolerance. Give only --tolerance.")
    return read_number("margin", margin, 0, largest)


def play_comparison(job: StudyJob) -> pd.DataFrame:
    options, seed, (a, b, *field) = job.plan.options, job.plan.seed, job.config.labels
    test, deal = PairedTest(options["tolerance"], job.plan.games, options["measure"]), 0
    if job.progress.totals:
        deal, totals = job.progress.totals
        test.restore(totals)
    with job.running(*lineups_of(job.config, 2)):
        if not test.is_over:
            notify(
                f"Comparing {a} with {b} against {in_words(dict.fromkeys(field))}, in up to "
                f"{counted(job.plan.games, 'pair')} of games with seed {seed}."
            )
            try:
                _play(job, test, deal)
            except KeyboardInterrupt:
                _say_so_far(test)
                raise
        return job.finish(pd.DataFrame([{"a": a, "b": b, **test.fields(), "seed": seed} | options]))


def _say_so_far(test: PairedTest) -> None:
    if test.pairs:
        notify(
            f"After {counted(test.pairs, 'pair')}, A's win rate less B's was "
            f"{interval(*test.difference(), '+.1%')}, and its margin less B's was "
            f"{interval(*test.margin_difference(), '+.2f')}."
        )


def _play(job: StudyJob, test: PairedTest, first_deal: int) -> None:
    # With more opponents than seats, A and B sit some games out, so more must be dealt.
    sit_out = len(job.config.entrants) - 1 > job.config.players
    deals = Chunk(first_deal, MAX_GAMES if sit_out else job.plan.games)
    with (
        progress("Comparing", job.plan.games, test.pairs) as advance,
        contextlib.closing(job.play(Scoring, deals, [0, 1])) as pieces,
    ):
        for chunk, results in pieces:
            seated = np.flatnonzero(~np.isnan(results[0, :, WIN]))
            taken = test.add(*(results[:, seated, column] for column in (WIN, SCORE, MARGIN)))
            next_deal = chunk.start + int(seated[taken]) if taken < len(seated) else chunk.stop
            job.keep([next_deal, test.totals], test.pairs)
            advance(taken)
            if test.is_over:
                return


_RARE_WINS = 0.05  # well under par at any table


_COMPARISON: Columns = {
    "A": itemgetter("a"),
    "B": itemgetter("b"),
    "Pairs": lambda row: f"{row['games']:,}",
    "Win rate, A less B": with_interval("difference", "+.1%", ""),
    "Margin, A less B": with_interval("margin_difference", "+.2f", "margin_"),
    "Score, A less B": with_interval("score_difference", "+.1f"),
}


def print_compare(result: pd.DataFrame, output: opt.Format) -> None:
    if not print_data(result, output):
        print_table(result, _COMPARISON, left=(0, 1))
        [row] = rows_of(result)
        verdict = _verdict(row, result.attrs["path"])
        print_notes([f"Verdict: {verdict}", *_outclassed(row), _details(row)])


def _verdict(row: Row, folder: str | None) -> str:
    if row["verdict"] == "undecided":
        return f"undecided after {counted(row['games'], 'pair')}. {_ways_on(row, folder)}"
    by_wins, tolerance = row["measure"] == "wins", row["tolerance"]
    if row["verdict"] == "equal":
        if by_wins:
            return f"equal. Their win rates differ by at most {100 * tolerance:g} in 100 games."
        return f"equal. Their margins differ by at most {tolerance:g} points a round."
    better, worse = (row[side] for side in ("ab" if row["verdict"] == "a" else "ba"))
    claim = "wins more often" if by_wins else "has a better margin"
    return f"{better} {claim} than {worse} against these opponents."


def _ways_on(row: Row, folder: str | None) -> str:
    quicker = "Try --measure margin, accept" if row["measure"] == "wins" else "Accept"
    if not folder:
        return f"{quicker} a wider --tolerance, or raise --games."
    more = command_line(["mtsim", "resume", folder, "--games", opt.MORE_GAMES * row["games"]])
    return f"{quicker} a wider --tolerance, or play on: {more}"


def _outclassed(row: Row) -> list[str]:
    """A warning if both strategies rarely win.

    Two strategies that hardly ever win look alike, however much better one of them is.
    """
    is_settled = row["verdict"] in ("a", "b") or row["measure"] != "wins"
    if is_settled or max(row["a_win_rate"], row["b_win_rate"]) >= _RARE_WINS:
        return []
    return [
        "Both rarely won against these opponents, which can hide a real difference. Use "
        "--measure margin, or try weaker opponents, as in --against greedy."
    ]


def _pairing(row: Row) -> str:
    if row["games_saved"] is None:
        return "Every pair gave the same difference, so what pairing saved cannot be measured."
    saved = with_interval("games_saved", ",.0f")(row)
    if row["games_saved_low"] is None or row["games_saved_low"] <= 0:
        return f"Sharing deals made no clear saving in games: {saved}."
    return f"Sharing deals saved each of them {saved} games."


def _details(row: Row) -> str:
    rates = [with_interval(f"{side}_win_rate", ".1%")(row) for side in "ab"]
    return (
        f"A won {rates[0]} and B {rates[1]}. {_pairing(row)} The margin is in points a round, "
        "and more is better. A low score is good. Brackets hold 95% intervals, and those for wins, "
        "margins and scores allow for stopping early."
    )
