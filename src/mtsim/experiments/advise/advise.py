"""`mtsim advise`: the legal moves in a position, ranked by rollouts."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtsim._util.docstrings import shared_parameters
from mtsim._util.errors import InputError
from mtsim._util.limits import DEFAULT_JUDGE, DEFAULT_ROLLOUTS, MAX_ROLLOUTS, read_seed
from mtsim._util.messages import counted, in_words
from mtsim._util.terminal import notify
from mtsim._util.values import read_count
from mtsim.analysis.stats.intervals import ALPHA, Estimate, Sums, mean_interval, t_critical
from mtsim.cli.options import Format
from mtsim.cli.output import Columns, print_data, print_notes, print_table, with_interval
from mtsim.experiments.advise.position_file import PositionLike, read_position
from mtsim.experiments.advise.rollouts import MARGIN, SCORE, WIN, TrialTable
from mtsim.experiments.advise.typed_table import TypedTable
from mtsim.experiments.opponents import seated_opponents
from mtsim.game.config import Strategies, repeated
from mtsim.game.game import Game
from mtsim.plugins.entrants import Entrant, StrategyLike, resolve
from mtsim.rules.files import RulesLike, Switches

BEST, CLOSE, WORSE = "best", "close", "worse"
#: Each move gets at least this many rollouts in each stage, whatever the budget.
MIN_ROLLOUTS = 50

_PILOT_SHARE = 0.25
#: A move that the pilot puts further behind than this many standard errors gets fewer rollouts,
_CLOSE_ERRORS = 2.0
#: but never under this share of a close move's.
_SMALLEST_SHARE = 1 / 16

Values = NDArray[np.float64]
#: See TrialTable.play_out.
PlayOut = Callable[[NDArray[np.int64]], list[Values]]


def rank_moves(
    moves: Sequence[str], play_out: PlayOut, rollouts: int, by_win: bool = False
) -> pd.DataFrame:
    """The pilot only shares out the rollouts. Figures come from fresh ones, and so are unbiased."""
    pilot = play_out(_shared_out(np.ones(len(moves)), _PILOT_SHARE * rollouts))
    shares = _shares([each[:, _measure(pilot, by_win)] for each in pilot])
    results = play_out(_shared_out(shares, (1 - _PILOT_SHARE) * rollouts))
    measure, means = _measure(results, by_win), [each.mean(axis=0) for each in results]
    order = sorted(
        range(len(moves)), key=lambda move: (-means[move][measure], -means[move][MARGIN])
    )
    # Whichever move is truly best, each of the others is a chance to rule it out wrongly.
    best, alpha, rows = results[order[0]], ALPHA / max(1, len(moves) - 1), []
    for index in order:
        result = results[index]
        is_worse = _behind_by(best[:, measure], result[:, measure], alpha).low > 0
        rows.append(
            {
                "move": moves[index],
                **mean_interval(result[:, MARGIN]).fields("value", ""),
                "verdict": BEST if result is best else WORSE if is_worse else CLOSE,
                **_behind_by(best[:, MARGIN], result[:, MARGIN], alpha).fields("behind"),
                **mean_interval(result[:, SCORE]).fields("score"),
                "rollouts": len(result),
                **_chance(result[:, WIN]).fields("win"),
            }
        )
    return pd.DataFrame(rows)


def _measure(results: Sequence[Values], by_win: bool) -> int:
    """The column that ranks the moves. In a game that is already decided, it is the margin."""
    return WIN if by_win and np.ptp(np.concatenate(results)[:, WIN]) else MARGIN


def _behind_by(best: Values, other: Values, alpha: float) -> Estimate:
    gap, error = _gap(best, other)
    reach = error * t_critical(min(len(best), len(other)), alpha)
    return Estimate(gap, gap - reach, gap + reach)


def _chance(wins: Values) -> Estimate:
    """Where rollouts end the game, a win may be too rare or too usual for a t interval."""
    sums = Sums.of(wins, np.ones(len(wins)))
    if np.isin(wins, (0, 1)).any():
        return sums.share()
    return Estimate(*np.clip(sums.mean(), 0, 1).tolist())


def _shared_out(shares: Values, rollouts: float) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = (rollouts * shares / shares.sum()).astype(np.int64)
    return counts.clip(MIN_ROLLOUTS)


def _shares(margins: Sequence[Values]) -> Values:
    """Telling a move from the best takes rollouts in inverse proportion to the gap squared."""
    best = max(margins, key=lambda each: float(each.mean()))
    gaps = [_gap(best, each) for each in margins]
    shares = [
        (_CLOSE_ERRORS * error / gap) ** 2 if gap > _CLOSE_ERRORS * error else 1.0
        for gap, error in gaps
    ]
    return np.maximum(shares, _SMALLEST_SHARE)


def _gap(one: Values, other: Values) -> tuple[float, float]:
    """The difference of two means and its standard error, where the first values are paired."""
    # Each guess adds one independent term to the difference.
    terms = np.zeros(max(len(one), len(other)))
    for sign, values in ((1, one), (-1, other)):
        size = len(values)
        terms[:size] += sign * (values - values.mean()) / math.sqrt(size * (size - 1))
    return float(one.mean() - other.mean()), float(np.linalg.norm(terms))


_MOST_MERITS = 2


@shared_parameters
def advise(
    position: PositionLike | Game,
    seed: int | None = None,
    *,
    rollouts: int | float | str = DEFAULT_ROLLOUTS,
    rules: RulesLike | None = None,
    set: Switches = None,
    judge: StrategyLike = DEFAULT_JUDGE,
    against: Strategies = (),
) -> pd.DataFrame:
    """Rank the legal moves in a position: by points or, with totals, by the chance of winning.

    Parameters
    ----------
    position : path, dict or Game
        A position file, a dict with the same keys, or a Game's seat to move.
    {seed}
    rollouts : int or str
        Rounds to play out, over all the moves.
    rules : str, path, dict or Rules, optional
        In place of any that the position names.
    {set}
    judge : strategy
        Who plays your later moves.
    against : strategy or list of strategies
        Who plays the other seats, from your left. By default, the judge.

    Returns
    -------
    DataFrame
        A row for each move, best first, with 95% intervals. `attrs["assumed"]` lists what was
        filled in, and `attrs["seed"]` is the seed.

    Examples
    --------
    >>> seen = {"hand": "9-4", "me": {"end": 9}, "opponent1": {"end": 7, "hand_size": 3}}
    >>> mtsim.advise(seen, 1, rollouts=100, judge="planner").move[0]
    '9-4 on my train'
    """
    budget, chosen_seed = read_count("rollouts", rollouts, MAX_ROLLOUTS), read_seed(seed)
    if isinstance(position, Game):
        _check_game(position, rules, set)
        players = _players(resolve(judge), against, position.players)
        table = TrialTable.of_game(position, chosen_seed, players)
    else:
        typed = read_position(position, rules, set)
        players = _players(resolve(judge), against, len(typed.seats))
        table = TypedTable(typed, chosen_seed, players)
    ranking = rank_moves(table.moves, table.play_out, budget, table.minds_totals)
    places = [table.moves.index(move) for move in ranking.move]
    ranking["chain"] = [table.plans[place] for place in places]
    ranking["why"] = [_why(table, place, places) for place in places]
    ranking.attrs = {"assumed": table.assumed, "seed": chosen_seed}
    ranking.attrs["players"] = [player.label for player in players]
    ranking.attrs["minds_totals"] = table.minds_totals
    return ranking


def _check_game(game: Game, rules: RulesLike | None, switches: Switches) -> None:
    if rules is not None or switches:
        raise InputError("A Game has its own rules. Leave out `rules` and `set`.")
    if game.over:
        raise InputError("The game is over, so nobody is to move. Give an earlier position.")


def _players(judge: Entrant, against: Strategies, seats: int) -> tuple[Entrant, ...]:
    others = seated_opponents(against, seats) or [judge]
    return (judge, *repeated(others, seats - 1))


def _why(table: TrialTable, place: int, ranked: list[int]) -> str:
    """What sets a move apart: the best from the second, and every other from the best."""
    rival = next((each for each in ranked if each != place), place)
    own = table.merits[place]
    sheds_less = table.points[place] < table.points[rival]  # which is no reason to prefer it
    apart = [each for each in (own[:-1] if sheds_less else own) if each not in table.merits[rival]]
    return " and ".join((apart or own)[:_MOST_MERITS])


_behind = with_interval("behind", ".1f")
_MOVE_COLUMNS: Columns = {
    "Move": lambda row: row["move"],
    "Verdict": lambda row: row["verdict"],
    "Expected points": with_interval("value", "+.1f", ""),
}
_WIN_COLUMN: Columns = {"Chance of winning": with_interval("win", ".1%")}
_MOVE_DETAILS: Columns = {
    "Behind the best": lambda row: "" if row["verdict"] == "best" else _behind(row),
    "Your own score": with_interval("score", ".1f"),
}
_MOST_NAMED = 3
ADVICE_NOTE = (
    "Expected points are the mean of your opponents' scores for this round less your own, "
    "so more is better. They come from {source}, in which {players}. Intervals are 95%, and the "
    "verdicts allow for the number of moves."
)
WIN_NOTE = (
    "The moves are ranked by the chance of winning the game, which takes all players to be equally "
    "good in any later rounds."
)
DETAILS_NOTE = "So do the intervals behind the best."


def who_plays(ranking: pd.DataFrame) -> str:
    me, *others = ranking.attrs["players"]
    if set(others) == {me}:
        return f"everyone goes on to play like {me}"
    return f"you go on to play like {me}, against {in_words(dict.fromkeys(others))}"


def plan(ranking: pd.DataFrame) -> list[str]:
    return [f"Your longest chain after it: {ranking.chain[0]}."] if ranking.chain[0] else []


def recommendation(ranking: pd.DataFrame) -> str:
    best, *others = ranking.move
    close = list(ranking.move[ranking.verdict == "close"])
    if not others:
        return f"Your only legal move: {best}."
    best += f". It {ranking.why[0]}"
    if not close:
        return f"Best: {best}. It is clearly ahead of every other move."
    if len(close) > _MOST_NAMED:
        close = [f"the {len(close)} moves marked close"]
    return f"Best guess: {best}. It cannot be told apart from {'; or '.join(close)}."


def print_advice(ranking: pd.DataFrame, output: Format, details: bool) -> None:
    """Print the ranked moves, and what the figures mean."""
    assumed = [" ".join(["Assumed:", *notes])] if (notes := ranking.attrs["assumed"]) else []
    source = f"{ranking.rollouts.sum():,} rollouts with seed {ranking.attrs['seed']}"
    if print_data(ranking, output):
        notify("\n".join([f"From {source}.", *assumed]))
        return
    # A word can be played in dozens of ways, and one that loses says as much as all of them.
    word = ranking.move.str.extract(r"^([^\W\d]+) ", expand=False)
    is_repeat = word.notna() & word.duplicated() & (ranking.verdict == WORSE) & (not details)
    by_win = ranking.attrs["minds_totals"]
    columns = {
        **_MOVE_COLUMNS,
        **(_WIN_COLUMN if by_win else {}),
        **(_MOVE_DETAILS if details else {}),
    }
    print_table(ranking[~is_repeat], columns, left=(0, 1))
    note = ADVICE_NOTE.format(source=source, players=who_plays(ranking))
    note = " ".join([note, *[DETAILS_NOTE] * details, *[WIN_NOTE] * by_win])
    hidden = int(is_repeat.sum())
    more = [f"--details also lists {counted(hidden, 'other way')} to play a word, all worse."]
    print_notes([*more[:hidden], recommendation(ranking), *plan(ranking), note, *assumed])
