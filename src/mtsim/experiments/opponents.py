"""The opponents that a strategy is measured against."""

import dataclasses
from collections.abc import Sequence

from mtsim._util.errors import InputError
from mtsim._util.limits import read_seed
from mtsim._util.messages import counted
from mtsim.game.config import USUAL_PLAYERS, MatchConfig, Strategies, repeated
from mtsim.plugins.entrants import Entrant, resolve_all, with_distinct_labels
from mtsim.rules.files import RulesLike, Switches, load_rules
from mtsim.rules.ruleset import read_players, team_size

DEFAULT_OPPONENT = "planner"


def seated_opponents(against: Strategies, seats: int) -> list[Entrant]:
    """Resolve the opponents named, if any, for a table at which nobody can sit out."""
    named = resolve_all(against) if against else []
    if len(named) >= seats:
        raise InputError(
            f"--against names {len(named)} strategies, but a table of {seats} has "
            f"{counted(seats - 1, 'opponent')}. Name one for each at most."
        )
    return named


def table_for(
    measured: Sequence[Entrant],
    against: Strategies | None,
    players: int | None,
    seed: int | None,
    rules: RulesLike,
    switches: Switches,
) -> MatchConfig:
    """Seat those to be measured, followed by their opponents. A short list of those repeats.

    With a longer one each game draws its table at random, so the strategy measured sits some out.
    """
    ruleset, chosen_seed = load_rules(rules, switches), read_seed(seed)
    seats = read_players(ruleset, USUAL_PLAYERS if players is None else players)
    field = repeated(resolve_all(against or DEFAULT_OPPONENT), seats - team_size(ruleset))
    if ruleset.partners and len(field) > seats - team_size(ruleset):
        raise InputError(
            f"--against names {len(field)} strategies, but a team at a table of {seats} has "
            f"{seats - team_size(ruleset)} opponents. Name one for each at most."
        )
    return MatchConfig(
        tuple(with_distinct_labels([*measured, *field])), ruleset, seats, chosen_seed
    )


def lineup_with(table: MatchConfig, measured: Entrant, field: Sequence[Entrant]) -> MatchConfig:
    """One strategy against a field. With partners it takes both seats of a team."""
    entrants = [measured, *field]
    if table.rules.partners:
        entrants.insert(table.players // 2, measured)
    return dataclasses.replace(table, entrants=tuple(entrants))


def lineups_of(table: MatchConfig, measured: int) -> list[MatchConfig]:
    """Each of the table's first few entrants, with the rest as its opponents."""
    field = table.entrants[measured:]
    return [lineup_with(table, each, field) for each in table.entrants[:measured]]


def against_flags(field: Sequence[Entrant]) -> list[str]:
    return [word for each in field for word in ("--against", each.spec)]
