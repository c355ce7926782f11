"""`mtsim.advise`: the legal moves in a position, ranked."""

from collections.abc import Sequence

import pandas as pd

from mtsim.analysis.stats.ranking import rank_moves
from mtsim.base.errors import InputError, StrategyError
from mtsim.base.limits import DEFAULT_JUDGE, DEFAULT_ROLLOUTS, MAX_ROLLOUTS, read_seed
from mtsim.base.messages import counted
from mtsim.base.values import read_count
from mtsim.game.positions.rollouts import PlayerFailed, TrialTable
from mtsim.game.positions.typed import PositionLike, read_position
from mtsim.rules.files import RulesLike, Switches
from mtsim.strategy.classes import CompiledStrategy
from mtsim.strategy.loading.blame import what_and_where
from mtsim.strategy.loading.contenders import Contender
from mtsim.strategy.loading.entrants import Entrant, StrategyLike, resolve, resolve_all
from mtsim.tournament.match.setup import Strategies, repeated

_MOST_MERITS = 2


def advise(
    position: PositionLike,
    seed: int | None = None,
    *,
    rollouts: int | float | str = DEFAULT_ROLLOUTS,
    rules: RulesLike | None = None,
    set: Switches = None,
    judge: StrategyLike = DEFAULT_JUDGE,
    against: Strategies = (),
) -> pd.DataFrame:
    """Each legal move and its expected points, with 95% intervals, best first.

    `position` is a TOML file, or a dict with the same keys. `rules` takes the place of any that it
    names. The table's `attrs["assumed"]` lists what was filled in, and `attrs["seed"]` is the seed.
    The round is played out with `judge` in your seat, and `against` from your left; by default,
    with the judge in theirs too.
    """
    budget, chosen_seed = read_count("rollouts", rollouts, MAX_ROLLOUTS), read_seed(seed)
    typed = read_position(position, rules, set)
    players = _players(resolve(judge), against, len(typed.seats))
    table = TrialTable(typed, chosen_seed, _contenders(players))
    try:
        ranking = rank_moves(table.moves, table.play_out, budget)
    except PlayerFailed as failed:
        player = players[failed.args[0]]
        detail = what_and_where(failed.__cause__ or failed, player.origin.load())
        raise StrategyError(f"Strategy '{player.label}' failed in a rollout.\n{detail}") from None
    places = [table.moves.index(move) for move in ranking.move]
    ranking["chain"] = [table.plans[place] for place in places]
    ranking["why"] = _why([table.merits[place] for place in places])
    ranking.attrs = {"assumed": table.assumed, "seed": chosen_seed}
    ranking.attrs["players"] = [player.label for player in players]
    ranking.attrs["minds_totals"] = table.minds_totals
    return ranking


def _players(judge: Entrant, against: Strategies, seats: int) -> tuple[Entrant, ...]:
    others = resolve_all(against) if against else [judge]
    if len(others) >= seats:
        raise InputError(
            f"--against names {len(others)} strategies, but the position has "
            f"{counted(seats - 1, 'opponent')}. Name one for each at most, from your left."
        )
    return (judge, *repeated(others, seats - 1))


def _contenders(players: Sequence[Entrant]) -> list[Contender]:
    contenders = [player.contender() for player in players]
    for player, contender in zip(players, contenders, strict=True):
        if not issubclass(contender.cls, CompiledStrategy) or contender.samples:
            raise InputError(
                f"{player.label} cannot play a position out. That takes a CompiledStrategy that "
                "does not itself call view.sample(), such as expert or planner."
            )
    return contenders


def _why(merits: list[list[str]]) -> list[str]:
    """What sets each move apart: the best from the second, and every other from the best."""
    rivals = [merits[1] if len(merits) > 1 else [], *[merits[0]] * (len(merits) - 1)]
    return [
        " and ".join(([each for each in own if each not in theirs] or own)[:_MOST_MERITS])
        for own, theirs in zip(merits, rivals, strict=True)
    ]
