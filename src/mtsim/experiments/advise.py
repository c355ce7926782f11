"""`mtsim.advise`: the legal moves in a position, ranked."""

import pandas as pd

from mtsim.analysis.stats.ranking import rank_moves
from mtsim.base.errors import InputError
from mtsim.base.limits import DEFAULT_JUDGE, DEFAULT_ROLLOUTS, MAX_ROLLOUTS, read_seed
from mtsim.base.values import read_count
from mtsim.experiments.opponents import seated_opponents
from mtsim.game.by_hand import Game
from mtsim.game.positions.rollouts import TrialTable
from mtsim.game.positions.typed import PositionLike, read_position
from mtsim.game.positions.typed_table import TypedTable
from mtsim.rules.files import RulesLike, Switches
from mtsim.strategy.loading.entrants import Entrant, StrategyLike, resolve
from mtsim.tournament.match.setup import Strategies, repeated

_MOST_MERITS = 2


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
    """Each legal move and its expected points, with 95% intervals, best first.

    `position` is a TOML file, or a dict with the same keys, and `rules` takes the place of any that
    it names. Or it is a Game, and the advice is for the seat to move, from what that seat can see.
    The table's `attrs["assumed"]` lists what was filled in, and `attrs["seed"]` is the seed.
    The round is played out with `judge` in your seat, and `against` from your left; by default,
    with the judge in theirs too.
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
    ranking = rank_moves(table.moves, table.play_out, budget)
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
