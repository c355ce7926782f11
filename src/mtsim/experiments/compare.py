"""`mtsim.compare`: is A better than B?"""

import contextlib

import pandas as pd

from mtsim.analysis.stats.pairs import PairedTest
from mtsim.base.limits import (
    DEFAULT_GAMES,
    DEFAULT_MARGIN,
    DEFAULT_TIMEOUT,
    MAX_GAMES,
    read_games,
    read_seed,
)
from mtsim.base.messages import counted, in_words, interval
from mtsim.base.terminal import notify, progress
from mtsim.base.values import read_number
from mtsim.experiments.opponents import DEFAULT_OPPONENT, opponents
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.strategy.loading.entrants import StrategyLike, resolve_all, with_distinct_labels
from mtsim.tournament.match.setup import USUAL_PLAYERS, Setup, Strategies
from mtsim.tournament.match.work import SCORE, WIN, Scoring
from mtsim.tournament.workers.pool import Pool

#: Small chunks, so that few games are played past the point where the test stops.
_GAMES_A_CHUNK = 1_000


def compare(
    a: StrategyLike,
    b: StrategyLike,
    against: Strategies = DEFAULT_OPPONENT,
    games: int | float | str = DEFAULT_GAMES,
    players: int | None = None,
    seed: int | None = None,
    *,
    margin: float = DEFAULT_MARGIN,
    jobs: int | None = None,
    rules: RulesLike = "deluxe",
    set: Switches = None,
    timeout: float = DEFAULT_TIMEOUT,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Seat A, then B, at the same deals against the same opponents, until the answer is known.

    The one row holds A's win rate less B's, in an interval that is valid at any stopping time, and
    a verdict: "a", "b", "equal" within `margin`, or "undecided" after `games` pairs.
    """
    most_pairs, pool = read_games(games), Pool(jobs, scheduler, timeout)
    test = PairedTest(read_number("margin", margin, 0, 1), most_pairs)
    ruleset, chosen_seed = load_rules(rules, set), read_seed(seed)
    seats = read_players(ruleset, USUAL_PLAYERS if players is None else players)
    first, second, *field = with_distinct_labels([*resolve_all([a, b]), *opponents(against, seats)])
    lineups = [Setup((each, *field), ruleset, seats, chosen_seed) for each in (first, second)]
    with pool.ready_for(*lineups):
        notify(
            f"Comparing {first.label} with {second.label} against "
            f"{in_words(dict.fromkeys(each.label for each in field))}, in up to "
            f"{counted(most_pairs, 'pair')} of games with seed {chosen_seed}."
        )
        try:
            _play(lineups, most_pairs, pool, test)
        except KeyboardInterrupt:
            notify(f"Interrupted.{_so_far(test)}")
            raise
    return pd.DataFrame(
        [{"a": first.label, "b": second.label, **test.fields(), "seed": chosen_seed}]
    )


def _so_far(test: PairedTest) -> str:
    if not test.pairs:
        return ""
    difference = interval(*test.difference(), "+.1%")
    return f" After {counted(test.pairs, 'pair')}, A's win rate less B's was {difference}."


def _play(lineups: list[Setup], most_pairs: int, pool: Pool, test: PairedTest) -> None:
    # With more opponents than seats, A and B sit some games out, so more must be dealt.
    deals = most_pairs if len(lineups[0].entrants) == lineups[0].players else MAX_GAMES
    with (
        progress("Comparing", most_pairs) as advance,
        contextlib.closing(pool.play_in_order(Scoring(lineups, _GAMES_A_CHUNK), deals)) as pieces,
    ):
        for _, results in pieces:
            test.add(results[..., WIN], results[..., SCORE])
            advance(results.shape[1])
            if test.is_over:
                return
