"""The opponents that a strategy is measured against."""

import dataclasses
from collections.abc import Sequence

from mtsim.base.limits import read_seed
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players
from mtsim.strategy.loading.entrants import Entrant, resolve_all, with_distinct_labels
from mtsim.tournament.match.setup import USUAL_PLAYERS, Setup, Strategies, repeated

DEFAULT_OPPONENT = "planner"


def opponents(against: Strategies | None, seats: int) -> tuple[Entrant, ...]:
    """Entrants for the other seats. A short list repeats.

    With a longer one each game draws its table at random, so the strategy measured sits some out.
    """
    return repeated(resolve_all(against or DEFAULT_OPPONENT), seats - 1)


def table_for(
    measured: Sequence[Entrant],
    against: Strategies | None,
    players: int | None,
    seed: int | None,
    rules: RulesLike,
    switches: Switches,
) -> Setup:
    """Those to be measured, followed by their opponents."""
    ruleset, chosen_seed = load_rules(rules, switches), read_seed(seed)
    seats = read_players(ruleset, USUAL_PLAYERS if players is None else players)
    entrants = with_distinct_labels([*measured, *opponents(against, seats)])
    return Setup(tuple(entrants), ruleset, seats, chosen_seed)


def lineups_of(table: Setup, measured: int) -> list[Setup]:
    """Each of the table's first few entrants, with the rest as its opponents."""
    field = table.entrants[measured:]
    return [
        dataclasses.replace(table, entrants=(each, *field)) for each in table.entrants[:measured]
    ]


def against_flags(field: Sequence[Entrant]) -> list[str]:
    return [word for each in field for word in ("--against", each.spec)]
