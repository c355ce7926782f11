"""`mtsim.compare`: is A better than B?"""

import contextlib

import numpy as np
import pandas as pd

from mtsim.analysis.stats.pairs import BY_MARGIN, BY_WINS, PairedTest
from mtsim.base.errors import InputError, suggest
from mtsim.base.limits import DEFAULT_GAMES, DEFAULT_MARGIN, DEFAULT_TIMEOUT, MAX_GAMES, read_games
from mtsim.base.messages import as_text, counted, in_words, interval, spellable
from mtsim.base.terminal import notify, progress
from mtsim.base.values import normal_name, read_number
from mtsim.experiments.opponents import DEFAULT_OPPONENT, against_flags, lineups_of, table_for
from mtsim.rules.files import RulesLike, Switches
from mtsim.store.layout import Chunk
from mtsim.strategy.loading.entrants import StrategyLike, resolve_all
from mtsim.tournament.keeping import LongJob, Out, table_flags
from mtsim.tournament.match.setup import Strategies
from mtsim.tournament.match.work import MARGIN, SCORE, WIN, Scoring
from mtsim.tournament.workers.pool import Pool

#: For each measure, the usual tolerance and the largest.
_TOLERANCES = {BY_WINS: (DEFAULT_MARGIN, 1), BY_MARGIN: (0.25, 1_000_000)}


class _NotGiven(float):
    """The released default of `margin`, which can be told from the same number given."""


_NO_MARGIN = _NotGiven(DEFAULT_MARGIN)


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
    margin: float = _NO_MARGIN,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    out: Out = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Seat A, then B, at the same deals against the same opponents, until the answer is known.

    The one row holds A's win rate and margin less B's, in intervals that are valid at any stopping
    time. `measure`, "wins" or "margin", decides the verdict: "a", "b", "equal" within `tolerance`,
    or "undecided" after `games` pairs. `margin` is an older name for `tolerance`.
    """
    most_pairs, pool = read_games(games), Pool(jobs, scheduler, timeout)
    measure = _read_measure(measure)
    within = _read_tolerance(measure, tolerance, margin)
    table = table_for(resolve_all([a, b]), against, players, seed, rules, set)
    flags = [*against_flags(table.entrants[2:]), "--measure", measure]
    job = LongJob.new(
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
    name = normal_name(str(spellable(given)))
    if name not in _TOLERANCES:
        raise InputError(f"Unknown measure '{name}'. {suggest(name, _TOLERANCES)}")
    return name


def _read_tolerance(measure: str, tolerance: object, margin: object) -> float:
    usual, largest = _TOLERANCES[measure]
    if margin is _NO_MARGIN:
        return read_number("tolerance", usual if tolerance is None else tolerance, 0, largest)
    if tolerance is not None:
        raise InputError("--margin is an older name for --tolerance. Give only --tolerance.")
    return read_number("margin", margin, 0, largest)


def play_comparison(job: LongJob) -> pd.DataFrame:
    options, seed, (a, b, *field) = job.plan.options, job.plan.seed, job.table.labels
    test, deal = PairedTest(options["tolerance"], job.plan.games, options["measure"]), 0
    if job.progress.totals:
        deal, totals = job.progress.totals
        test.restore(totals)
    with job.underway(*lineups_of(job.table, 2)):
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


def _play(job: LongJob, test: PairedTest, first_deal: int) -> None:
    # With more opponents than seats, A and B sit some games out, so more must be dealt.
    sit_out = len(job.table.entrants) - 1 > job.table.players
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
